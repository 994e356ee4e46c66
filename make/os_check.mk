# The part of `make lint` that keeps runtime/os/ the only door to the system.

# The context switch is in assembly, but is the same on a simulated machine.
OS_CHECKED = $(filter-out runtime/os/% runtime/base/jump.h workloads/peers/%, \
	$(filter runtime/% policies/% workloads/%,$(LINT_C) $(LINT_HEADERS)))
OS_CHECK = COMPILE='gcc -std=gnu11 -D_GNU_SOURCE -DSL_CHECKED -Iruntime -Ipolicies -Iworkloads'

.PHONY: lint-os

lint-all: lint-os

lint-os:
	@$(OS_CHECK) sh tests/runtime/os_check.sh
	@$(OS_CHECK) sh scripts/os-check.sh $(OS_CHECKED)
