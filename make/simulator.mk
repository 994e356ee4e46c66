# The simulator. The code under test is compiled again with TSan's instrumentation, whose calls
# simulator/hooks.c answers, and is linked to simulator/os in place of runtime/os. No sanitizer can
# be mixed with that, so every variant but the cross build shares one copy.

SIM := $(if $(filter aarch64,$(VARIANT)),$(BUILD),build)/sim
SIM_CC := $(if $(filter tsan,$(VARIANT)),cc,$(CC))

# The simulator's own os/inline.h must be found first. Fixed addresses make runs repeatable.
SIM_COMMON := -Isimulator $(PREPROCESS) -DSL_SIMULATED -pthread -MMD -MP $(HARDENING) -fno-pie
INSTRUMENT = -fsanitize=thread $(if $(findstring clang,$(shell $(SIM_CC) --version)),\
	-mllvm -tsan-instrument-func-entry-exit=0,--param tsan-instrument-func-entry-exit=0 -Wno-tsan)

sim_objects = $(patsubst %,$(SIM)/$(1)/%.o,$(2))

SIM_RUNTIME_SOURCES := $(filter-out runtime/os/% %.S,$(call sources,runtime policies))
SIM_RUNTIME := $(call sim_objects,timed,$(SIM_RUNTIME_SOURCES))
SIM_WORKLOADS := $(call sim_objects,timed,$(filter-out workloads/peers/% workloads/support/rounds.c,\
	$(call sources,workloads)))
SIM_TRIALS := $(call sim_objects,timed,$(addprefix bench/contract/,promises.c trial.c waits.c))
SIM_MACHINE := $(call sim_objects,plain,$(call sources,simulator) runtime/os/process.c \
	$(filter %.S,$(call sources,runtime)))
SIM_HARNESS := $(call sim_objects,plain,$(call sources,bench/runners/simulated) \
	$(addprefix bench/runners/,job.c per_cpu.c registry.c runtime.c scenes/programs.c) \
	$(addprefix bench/sample/,limits.c meter.c op_watch.c rate_history.c services.c timeslice.c \
		warm_up.c window.c) \
	runtime/os/kernel_file.c bench/util/alloc.c bench/util/status.c)

SIM_LINK = $(call step,link) $(SIM_CC) -pthread -rdynamic -no-pie $(LDFLAGS) -o $@ $^ \
	-Wl,-soname,$(SONAME) -lm -ldl

$(BUILD)/schedlab-sim: $(SIM_HARNESS) $(SIM_WORKLOADS) $(SIM_RUNTIME) $(SIM_MACHINE) $(SIM_TRIALS)
	$(SIM_LINK)

# The scenes of the built-in policies. Each report gets a copy.
$(BUILD)/scenes.html: $(BUILD)/schedlab $(BUILD)/schedlab-sim $(wildcard plot/scenes/*)
	$(call step,record) $< scene --html $@ >/dev/null

$(SIM)/timed/%.c.o: %.c
	$(call step,compile) $(SIM_CC) $(C_DIALECT) $(CFLAGS) $(SIM_COMMON) $(INSTRUMENT) -c -o $@ $<

$(SIM)/plain/%.c.o: %.c
	$(call step,compile) $(SIM_CC) $(C_DIALECT) $(CFLAGS) $(SIM_COMMON) -c -o $@ $<

$(SIM)/plain/%.S.o: %.S
	$(call step,compile) $(SIM_CC) $(SIM_COMMON) -c -o $@ $<

-include $(shell find $(SIM) -name '*.d' 2>/dev/null)

## SIMULATED_CPUS the CPU counts of test-simulated-workloads (default: 1,64)
SIMULATED_CPUS ?= 1,64

.PHONY: test-simulated-workloads

test-simulated-workloads: $(BUILD)/schedlab $(BUILD)/schedlab-sim ## simulate every workload under every policy; slow
	sh tests/simulator/workloads.sh $(BUILD)/schedlab '$(SIMULATED_CPUS)'
