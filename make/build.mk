# Compiling and linking. A variant is the same sources with other flags, in its own folder:
# `make VARIANT=asan build/asan/test-runtime`.

VARIANT :=
BUILD := build$(if $(VARIANT),/$(VARIANT))
CFLAGS ?= -O2 -g
CXXFLAGS ?= -O2 -g

# SL_CHECKED turns on the runtime's own assertions and its race points. A sanitizer's report needs
# only the line numbers of -g1, which compiles a sixth faster.
checked_FLAGS := -DSL_CHECKED
asan_FLAGS := -DSL_CHECKED -O1 -g1 -fsanitize=address,undefined -fno-sanitize-recover=all \
	-fno-omit-frame-pointer
tsan_FLAGS := -DSL_CHECKED -O1 -g1 -fsanitize=thread
aarch64_FLAGS := -DSL_CHECKED
shared_FLAGS := -fPIC -ftls-model=initial-exec -fno-semantic-interposition
VARIANT_FLAGS := $($(VARIANT)_FLAGS)

# gcc's TSan spends 830 KiB on each G, and dies at about 8,000 of them.
ifeq ($(VARIANT),tsan)
override CC := clang
override CXX := clang++
endif
ifeq ($(VARIANT),aarch64)
override CC := aarch64-linux-gnu-gcc
endif

WARNINGS := -Wall -Wextra -Wshadow -Wformat=2 -Wundef -Wvla $(if $(WERROR),-Werror)
C_DIALECT := -std=gnu11 $(WARNINGS) -Wstrict-prototypes -Wmissing-prototypes
CXX_DIALECT := -std=c++17 $(WARNINGS)
PREPROCESS := -D_GNU_SOURCE -DSL_BUILT_IN -DSCHEDLAB_VERSION='"$(VERSION)"' -Iruntime -Ipolicies \
	-Iworkloads -Ibench -Isimulator -Itests $(CPPFLAGS)
# A shadow stack would fault on a context switch; a large frame must not jump a guard page.
HARDENING := -fcf-protection=none -fstack-clash-protection
COMMON := $(PREPROCESS) -pthread -MMD -MP $(HARDENING) $(VARIANT_FLAGS)

sources = $(sort $(shell find $(1) -name '*.c' -o -name '*.S' -o -name '*.cpp' 2>/dev/null))
objects = $(patsubst %,$(BUILD)/obj/%.o,$(1))

RUNTIME := $(call objects,$(call sources,runtime policies))
HARNESS := $(call objects,$(filter-out workloads/peers/% bench/runners/simulated/% bench/main.c,$(call sources,workloads bench)) \
	simulator/profile.c $(if $(filter tsan,$(VARIANT)),,simulator/hooks.c))
CONTRACT := $(call objects,$(call sources,bench/contract) $(addprefix bench/util/,process.c alloc.c status.c))
TEST_SUPPORT := $(call objects,$(call sources,tests/support))
RUNTIME_LIBS := -ljemalloc -luring -lm
# libstdc++ comes first: memory from jemalloc's own operator new would reach TSan's free.
HARNESS_LIBS := -ljansson -lz -lbenchmark -lstdc++ $(RUNTIME_LIBS) -ldl
CHECK_LIBS = $(shell pkg-config --libs check)

# Prints one short line for each step, or with V=1 the whole command.
step = $(if $(V),,@echo '  $(1) $@' && )mkdir -p $(@D) &&
LINK = $(call step,link) $(CC) -pthread -rdynamic $(VARIANT_FLAGS) $(LDFLAGS) -o $@ $^

ABI_VERSION := $(shell sed -n 's/.*define SL_ABI_VERSION //p' runtime/settings.h)
SONAME := libschedlab.so.$(ABI_VERSION)

# The command holds the runtime itself, and answers to the library's name: a loaded policy that
# was linked with -lschedlab then gets this runtime, and not a second one.
$(BUILD)/schedlab: $(call objects,bench/main.c) $(HARNESS) $(RUNTIME)
	$(LINK) -Wl,-soname,$(SONAME) $(HARNESS_LIBS)

$(BUILD)/$(SONAME): $(RUNTIME)
	$(LINK) -shared -Wl,-soname,$(SONAME) -Wl,--no-undefined $(RUNTIME_LIBS)

$(BUILD)/test-runtime: $(call objects,$(call sources,tests/runtime)) $(TEST_SUPPORT) $(CONTRACT) $(RUNTIME)
	$(LINK) -Wl,--wrap=os_task_is_asleep $(RUNTIME_LIBS) $(CHECK_LIBS)

# TSan has nothing to find in these. They test code with one thread, and any sample or trial
# that they take is simulated, or of a kind that the other suites take too.
ONE_THREAD_TESTS := tests/harness/check/check.c $(patsubst %,tests/harness/%_test.c,analysis/% report/% util/% \
	$(addprefix experiments/,ablation claims dgraph plans scaling tune_choice tune_command tuned) \
	gotrace/explain gotrace/reader runners/command_output runners/simulated sweep/resume sweep/rounds)
HARNESS_TESTS := $(filter-out $(if $(filter tsan,$(VARIANT)),$(ONE_THREAD_TESTS)),$(call sources,tests/harness))

$(BUILD)/test-harness: $(call objects,$(HARNESS_TESTS)) $(TEST_SUPPORT) $(HARNESS) $(RUNTIME)
	$(LINK) $(HARNESS_LIBS) $(CHECK_LIBS)

# With any sanitizer on, gcc has declarations of its own for the functions that this file defines.
$(call objects,simulator/hooks.c): COMMON += -fno-sanitize=all

# Only one file knows the commit, so a new one compiles little. A source archive has none.
COMMIT := $(if $(wildcard .git),$(shell git describe --always --dirty --abbrev=40 --exclude='*' 2>/dev/null))
$(call objects,bench/sweep/manifest.c): COMMON += $(if $(COMMIT),-DSCHEDLAB_COMMIT='"$(COMMIT)"')
$(call objects,bench/sweep/manifest.c): $(if $(COMMIT),$(BUILD)/commit/$(COMMIT))

$(BUILD)/commit/%:
	@rm -rf $(@D) && mkdir -p $(@D) && touch $@

$(BUILD)/obj/%.c.o: %.c
	$(call step,compile) $(CC) $(C_DIALECT) $(CFLAGS) $(COMMON) -c -o $@ $<

$(BUILD)/obj/%.S.o: %.S
	$(call step,compile) $(CC) $(COMMON) -c -o $@ $<

$(BUILD)/obj/%.cpp.o: %.cpp
	$(call step,compile) $(CXX) $(CXX_DIALECT) $(CXXFLAGS) $(COMMON) -c -o $@ $<

-include $(shell find $(BUILD)/obj -name '*.d' 2>/dev/null)
