# `make test`. All variants are built first; then the runtime's tests run beside those of the
# harness, which mostly wait. To run one suite: CK_RUN_SUITE=name build/test-harness

# A process that exits with live threads would otherwise pause for a second under TSan.
export TSAN_OPTIONS ?= atexit_sleep_ms=0 halt_on_error=1

.PHONY: test test-runtime test-harness test-shipped test-programs test-package test-compat
.PHONY: test-browser

test: setup ## run the tests: plain, under ASan with UBSan, under TSan, the models, the install
	@$(MAKE) peers $(BUILD)/schedlab $(BUILD)/scenes.html $(BUILD)/test-harness $(SIMULATOR_TESTS)
	@$(MAKE) VARIANT=checked build/checked/test-runtime
	@$(MAKE) VARIANT=asan test-programs
	@$(MAKE) VARIANT=tsan test-programs
	@$(MAKE) --keep-going --output-sync=line test-runtime test-harness test-shipped

test-runtime:
	build/checked/test-runtime
	build/asan/test-runtime
	build/tsan/test-runtime
	@$(MAKE) test-models test-simulator

test-harness:
	$(BUILD)/test-harness
	build/asan/test-harness
	build/tsan/test-harness

# Apart from the harness's tests, which take longest, so that a core that is free can run these.
test-shipped:
	@$(MAKE) test-package
	@$(MAKE) test-compat
	@$(MAKE) test-browser
	@$(MAKE) reference-check

test-programs: $(BUILD)/schedlab $(BUILD)/schedlab-sim $(BUILD)/test-runtime $(BUILD)/test-harness

test-package: setup $(BUILD)/schedlab $(BUILD)/scenes.html
	sh tests/package/setup.sh
	sh tests/package/variables.sh
	sh tests/package/layers.sh
	sh tests/package/links.sh
	sh tests/package/reference.sh $(BUILD)/schedlab
	sh tests/package/documented.sh $(BUILD)/schedlab
	sh tests/package/install.sh

test-browser: setup $(BUILD)/schedlab $(BUILD)/schedlab-sim $(BUILD)/scenes.html
	SCHEDLAB=$(BUILD)/schedlab /usr/bin/python3 -B -m unittest discover -s tests/browser -p '*_test.py'

test-compat: $(BUILD)/schedlab
	@$(MAKE) VARIANT=shared build/shared/$(SONAME)
	sh tests/compat/run.sh $(BUILD)/schedlab build/shared/$(SONAME)
