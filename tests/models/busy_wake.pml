/* A wake-up that finds no idle P, with three Ps and three Ms.
 *
 * The G on P 0 spawns two others, just as the other two Ps run out of work. Every G keeps its P for
 * ever. Once nothing can move, no G may be waiting while a P is idle.
 *
 * Mutant FLAG_FIRST: the waker sets need_spinning while it still counts as a spinner, as Go does.
 */
#define PROCS 3
#define MS 3
#define VICTIM 0
#include "scheduler.inc"

proctype m(byte me) {
    byte i, p;
    bool yes, found, at_other_ps;
    m_awake[me];
    find_work()
}

init {
    byte i, p;
    bool yes;
    atomic {
        make_ps_idle();
        idle_p_pop(p);
        idle_p_pop(p); m_start(p, false);
        idle_p_pop(p); m_start(p, false);
        run m(0); run m(1); run m(2)
    }
    ring[0]++; wake_spinner();
    ring[0]++; wake_spinner();
    timeout;
    assert(!locked && spinning == 0);
    assert(!(WORK_WAITS && idle_p_count > 0))
}
