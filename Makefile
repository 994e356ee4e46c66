# `make help` lists the targets. Each file in make/ owns one group of them.

VERSION := 1.0.0

.DEFAULT_GOAL := all
.DELETE_ON_ERROR:
MAKEFLAGS += --no-builtin-rules --no-print-directory

# Build on every core, but take goals such as `clean bench claims` one after another.
ifeq ($(MAKELEVEL),0)
MAKEFLAGS += -j$(shell nproc)
ifneq ($(word 2,$(filter-out build/%,$(MAKECMDGOALS))),)
.NOTPARALLEL:
endif
endif

# The others use what build.mk defines.
include make/build.mk
include $(filter-out make/build.mk,$(sort $(wildcard make/*.mk)))

.PHONY: all clean help

all: $(BUILD)/schedlab ## build the command, as build/schedlab

clean: ## remove what was built; results and the data file stay
	rm -rf build

help: ## show this list
	@echo 'Targets:'
	@sed -n 's/^\([a-z0-9-]*\):.* ## /\1\t/p' Makefile make/*.mk | \
		awk -F '\t' '{ printf "  %-14s %s\n", $$1, $$2 }'
	@echo 'Variables, as in `make bench WORKLOADS=cpu,blocking PROCS=1,2,128`:'
	@sed -n 's/^## //p' make/*.mk | sed 's/^/  /'
