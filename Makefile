VERSION := 1.0.0
BUILD ?= build
CFLAGS ?= -O2 -g
CXXFLAGS ?= -O2 -g

WARNINGS := -Wall -Wextra -Wshadow -Wformat=2 -Wundef -Wvla
C_WARNINGS := $(WARNINGS) -Wstrict-prototypes -Wmissing-prototypes
# A shadow stack would fault on a context switch; a large frame must not jump a guard page.
HARDENING := -fcf-protection=none -fstack-clash-protection
COMMON := -D_GNU_SOURCE -DSCHEDLAB_VERSION='"$(VERSION)"' -Iruntime -Ipolicies -Iworkloads -Ibench \
	-Itests -pthread -MMD -MP $(HARDENING) $(VARIANT_FLAGS)

sources = $(sort $(shell find $(1) -name '*.c' -o -name '*.S' -o -name '*.cpp' 2>/dev/null))
objects = $(patsubst %,$(BUILD)/obj/%.o,$(1))

RUNTIME := $(call objects,$(call sources,runtime policies))
HARNESS := $(call objects,$(filter-out workloads/peers/% bench/main.c,$(call sources,workloads bench)))
CONTRACT := $(call objects,$(call sources,bench/contract))
TEST_SUPPORT := $(call objects,$(call sources,tests/support))
RUNTIME_LIBS := -ljemalloc -luring -lm
HARNESS_LIBS := $(RUNTIME_LIBS) -ljansson -lbenchmark -lstdc++ -ldl
CHECK_LIBS = $(shell pkg-config --libs check)
LINK = $(CC) -pthread -rdynamic $(VARIANT_FLAGS) $(LDFLAGS) -o $@ $^

$(BUILD)/schedlab: $(call objects,bench/main.c) $(HARNESS) $(RUNTIME)
	$(LINK) $(HARNESS_LIBS)

$(BUILD)/test-runtime: $(call objects,$(call sources,tests/runtime)) $(TEST_SUPPORT) $(CONTRACT) $(RUNTIME)
	$(LINK) $(RUNTIME_LIBS) $(CHECK_LIBS)

$(BUILD)/test-harness: $(call objects,$(call sources,tests/harness)) $(TEST_SUPPORT) $(HARNESS) $(RUNTIME)
	$(LINK) $(HARNESS_LIBS) $(CHECK_LIBS)

$(BUILD)/obj/%.c.o: %.c
	@mkdir -p $(@D)
	$(CC) -std=gnu11 $(C_WARNINGS) $(COMMON) $(CFLAGS) -c -o $@ $<

$(BUILD)/obj/%.S.o: %.S
	@mkdir -p $(@D)
	$(CC) $(COMMON) -c -o $@ $<

$(BUILD)/obj/%.cpp.o: %.cpp
	@mkdir -p $(@D)
	$(CXX) -std=c++17 $(WARNINGS) $(COMMON) $(CXXFLAGS) -c -o $@ $<

-include $(shell find $(BUILD)/obj -name '*.d' 2>/dev/null)
