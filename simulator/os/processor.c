/* What the program asks of the processor, besides loads and stores. */
#include "cache.h"
#include "os/os.h"
#include "schedlab.h"
#include "support/rounds.h"

enum { LOOK_UP_ACCESSES = 4 /* a guess: a call that reads a table */ };

int64_t sl_now(void)
{
    engine_work(machine.clock_read);
    return engine.now / NANOSECOND;
}

void os_pause(int times)
{
    engine_work(times * machine.pause);
}

void sl_os_pause(int times)
{
    os_pause(times);
}

int sl_os_current_cpu(void)
{
    engine_work(LOOK_UP_ACCESSES * machine.access);
    return (int)os_current_cpu();
}

struct sl_os_place sl_os_cpu_place(int cpu)
{
    engine_work(LOOK_UP_ACCESSES * machine.access);
    if (cpu < 0 || cpu >= machine.cpus)
        return (struct sl_os_place){-1, -1, -1};
    const struct place *place = &machine.places[cpu];
    return (struct sl_os_place){place->core, place->cluster, place->socket};
}

void os_prefetch_to_read(const void *address)
{
    cache_access(address, PREFETCH_TO_READ);
}

void os_prefetch_to_write(const void *address)
{
    cache_access(address, PREFETCH_TO_WRITE);
}

/* The rounds are paid for and not run. The state still counts them, so a workload's check of its
 * answer still finds work that was lost or done twice. */
uint64_t compute_rounds(uint64_t state, int64_t rounds)
{
    engine_work(rounds * machine.round);
    return state + (uint64_t)rounds;
}

/* The switch is in assembly, which has no hooks. Registers are saved on one stack and restored from
 * another. */
void os_stack_changes(void **save_sp, void *sp)
{
    enum { SAVED_BYTES = 128, ACCESSES = 8 };
    cache_access_range(__builtin_frame_address(0), SAVED_BYTES, STORE);
    cache_access(save_sp, STORE);
    cache_access_range(sp, SAVED_BYTES, LOAD);
    engine_work(ACCESSES * machine.access);
}
