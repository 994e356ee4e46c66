# `make test`. All variants are built first; then the parts run side by side, the longest first, so
# that they end together. To run one suite: CK_RUN_SUITE=name build/test-harness

# A process that exits with live threads would otherwise pause for a second under TSan.
export TSAN_OPTIONS ?= atexit_sleep_ms=0 halt_on_error=1

TEST_PARTS := test-runtime-variants test-harness-asan test-harness-slow test-harness-plain \
	test-harness-tsan test-install test-models test-scripts test-browser test-simulator \
	reference-check test-compat

.PHONY: test test-runtime test-harness test-shipped test-package test-programs $(TEST_PARTS)
.PHONY: test-build-checked test-build-asan test-build-tsan

# The variants share the simulator's objects, which the plain build therefore makes beforehand.
test: setup ## run the tests: plain, under ASan with UBSan, under TSan, the models, the install
	@$(MAKE) peers test-build-checked $(BUILD)/scenes.html $(BUILD)/test-harness $(SIMULATOR_TESTS)
	@$(MAKE) test-build-asan test-build-tsan
	@$(MAKE) --keep-going --output-sync=line $(TEST_PARTS)

test-build-checked:
	@$(MAKE) VARIANT=checked build/checked/test-runtime

test-build-asan test-build-tsan: test-build-%:
	@$(MAKE) VARIANT=$* test-programs

test-programs: $(BUILD)/schedlab $(BUILD)/schedlab-sim $(BUILD)/test-runtime $(BUILD)/test-harness

test-runtime: test-runtime-variants test-models test-simulator
test-harness: test-harness-plain test-harness-slow test-harness-asan test-harness-tsan
test-shipped: test-package test-compat test-browser reference-check
test-package: test-install test-scripts

test-runtime-variants:
	build/checked/test-runtime
	build/asan/test-runtime
	build/tsan/test-runtime

test-harness-plain:
	CK_EXCLUDE_TAGS=slow $(BUILD)/test-harness

test-harness-asan test-harness-tsan: test-harness-%:
	CK_EXCLUDE_TAGS=slow build/$*/test-harness

# The slow suites run once, under ASan, and as a part of their own so that no core waits for them.
test-harness-slow:
	CK_INCLUDE_TAGS=slow build/asan/test-harness

test-install: setup
	sh tests/package/install.sh

test-scripts: setup $(BUILD)/schedlab $(BUILD)/scenes.html
	sh tests/package/setup.sh
	sh tests/package/variables.sh
	sh tests/package/layers.sh
	sh tests/package/links.sh
	sh tests/package/reference.sh $(BUILD)/schedlab
	sh tests/package/documented.sh $(BUILD)/schedlab

test-browser: setup $(BUILD)/schedlab $(BUILD)/schedlab-sim $(BUILD)/scenes.html
	SCHEDLAB=$(BUILD)/schedlab /usr/bin/python3 -B -m unittest discover -s tests/browser -p '*_test.py'

test-compat: $(BUILD)/schedlab
	@$(MAKE) VARIANT=shared build/shared/$(SONAME)
	sh tests/compat/run.sh $(BUILD)/schedlab build/shared/$(SONAME)
