# `make test`. All variants are built first; then the suites run one at a time, since many of
# their tests start threads by the hundred. CK_RUN_SUITE=name picks one Check suite.

# A process that exits with live threads would otherwise pause for a second under TSan.
export TSAN_OPTIONS ?= atexit_sleep_ms=0 halt_on_error=1

.PHONY: test test-programs test-package

test: setup ## run the tests: plain, under ASan with UBSan, under TSan, the models, the install
	@$(MAKE) peers $(BUILD)/schedlab $(BUILD)/test-harness
	@$(MAKE) VARIANT=checked build/checked/test-runtime
	@$(MAKE) VARIANT=asan test-programs
	@$(MAKE) VARIANT=tsan test-programs
	build/checked/test-runtime
	$(BUILD)/test-harness
	build/asan/test-runtime
	build/asan/test-harness
	build/tsan/test-runtime
	build/tsan/test-harness
	@$(MAKE) test-models
	@$(MAKE) test-package

test-programs: $(BUILD)/schedlab $(BUILD)/test-runtime $(BUILD)/test-harness

test-package: setup
	sh tests/package/setup.sh
	sh tests/package/variables.sh
	sh tests/package/install.sh
