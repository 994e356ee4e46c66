/* Parking and waking, with two Ps and three Ms.
 *
 * An idle runtime gets two spawns, or one with a G on each P gets one, from outside or from a G.
 * A G may end, or keep its P for ever, so no later event repairs a lost wake-up. Once nothing can
 * move, no G may be waiting while a P is idle.
 *
 * Mutant NO_LAST_LOOK: an M parks without looking at the queues after it stops spinning.
 * Mutant IGNORE_NEED_SPINNING: an M gives up its P although a producer has found none idle.
 * Mutant NO_SUCCESSOR: a spinner that finds work wakes no other.
 */
#define PROCS 2
#define MS 3
#include "scheduler.inc"

byte spawns_left;

inline start_with_a_g() { idle_p_pop(p); ring[p] = 1; m_start(p, false) }

inline may_spawn() { d_step { spawns_left > 0 -> spawns_left-- } }

proctype m(byte me) {
    byte i, p;
    bool yes, found, at_other_ps;
    m_awake[me];
    do
    :: find_work();
       do
       :: may_spawn(); ring[m_p[me]]++; wake_spinner()
       :: break
       :: goto computing_for_ever
       od
    od;
computing_for_ever:
    false
}

init {
    byte i, p;
    bool yes;
    atomic {
        make_ps_idle();
        if
        :: spawns_left = 2
        :: spawns_left = 1; start_with_a_g(); start_with_a_g()
        fi;
        run m(0); run m(1); run m(2)
    }
    do
    :: may_spawn(); put_global(); wake_spinner()
    :: break
    od;
    timeout;
    assert(!locked && spinning == 0);
    assert(!(WORK_WAITS && idle_p_count > 0))
}
