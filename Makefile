# `make help` lists the targets. Each file in make/ owns one group of them.

VERSION := 1.0.0

.DEFAULT_GOAL := all
.DELETE_ON_ERROR:
MAKEFLAGS += --no-builtin-rules --no-print-directory

# The make that the user started does the set-up and sets the job count for those that it starts.
# It builds on every core, but takes goals such as `clean bench claims` one after another.
ifndef SCHEDLAB_MAKE
export SCHEDLAB_MAKE := running
OUTERMOST := yes
# Tests wait for samples much of the time, so two more jobs keep the cores busy.
MAKEFLAGS += -j$(shell echo $$(($$(nproc) + $(if $(filter test,$(MAKECMDGOALS)),2,0))))
ifneq ($(word 2,$(filter-out build/%,$(MAKECMDGOALS))),)
.NOTPARALLEL:
endif
endif

# The others use what build.mk defines.
include make/build.mk
include make/simulator.mk
include $(filter-out make/build.mk make/simulator.mk,$(sort $(wildcard make/*.mk)))

.PHONY: all programs clean help

all: programs ## build the command (build/schedlab), the peers and the library
	@$(MAKE) VARIANT=shared build/shared/$(SONAME)

# A new make, because which peers can be built depends on what the set-up has just installed.
programs: setup
	@$(MAKE) --silent $(BUILD)/schedlab $(BUILD)/schedlab-sim $(BUILD)/scenes.html peers

clean: ## remove what was built; results and the data file stay
	rm -rf build

help: ## show this list
	@echo 'Targets:'
	@sed -n 's/^\([a-z0-9-]*\):.* ## /\1\t/p' Makefile make/*.mk | \
		awk -F '\t' '{ printf "  %-18s %s\n", $$1, $$2 }'
	@echo 'Variables, as in `make bench WORKLOADS=cpu,blocking PROCS=1,2,128`:'
	@sed -n 's/^## //p' make/*.mk | sed 's/^/  /'
