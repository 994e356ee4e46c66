/* The race for a P in a blocking call: runtime/sched/blocking.c, `retake` in monitor.c and
 * `p_hand_off` in wake.c. Two Gs make calls on one P, with three Ms.
 *
 * The monitor's timing is left out: it may retake any call, at any moment. The P must never have
 * two holders, and in the end both Gs must have finished and the P must be idle.
 *
 * Mutant BLIND_RETAKE: the monitor takes the P with a store in place of the CAS.
 * Mutant BLIND_RETURN: the returning M does the same.
 * Mutant DROP_P: the monitor makes a P with no work neither idle nor busy.
 */
#define PROCS 1
#define MS 3
#include "scheduler.inc"

#define GS 2
byte calls_left = 2, finished;

inline seize(as_state) {
    d_step {
        yes = p_state[0] == P_IN_CALL;
        if
        :: yes -> p_state[0] = as_state; hold(0)
        :: else
        fi
    }
}

inline seize_blindly(as_state) {
    yes = p_state[0] == P_IN_CALL;
    if
    :: yes -> d_step { p_state[0] = as_state; hold(0) }
    :: else
    fi
}

inline block_begin() {
    d_step { m_p[me] = NO_P; p_held[0] = false; p_state[0] = P_IN_CALL }
}

/* take_back, take_idle and g_wait_for_p. Leaves the M without a P if the G was queued. */
inline block_end() {
#ifdef BLIND_RETURN
    seize_blindly(P_RUNNING);
#else
    seize(P_RUNNING);
#endif
    if
    :: d_step { yes -> yes = false; m_p[me] = 0 }
    :: else ->
       if
       :: idle_p_count > 0 -> sched_lock(); bind_idle_p(); sched_unlock()
       :: else
       fi
    fi;
    if
    :: m_p[me] == NO_P -> put_global(); wake_spinner()
    :: else
    fi
}

inline p_hand_off() {
    if
    :: WORK_WAITS -> m_start(p, false)
#ifdef DROP_P
    :: !WORK_WAITS
#endif
    :: else ->
       become_only_spinner();
       if
       :: yes -> need_spinning = false; m_start(p, true)
       :: else ->
          sched_lock(); idle_p_push(0); sched_unlock();
          if
          :: WORK_WAITS -> wake_spinner()
          :: else
          fi
       fi
    fi
}

proctype m(byte me) {
    byte i, p;
    bool yes, found, at_other_ps;
    m_awake[me];
    do
    :: find_work();
       do
       :: d_step { m_p[me] != NO_P && calls_left > 0 -> calls_left-- } block_begin(); block_end()
       :: m_p[me] != NO_P -> finished++; break
       :: m_p[me] == NO_P -> break
       od
    od
}

proctype monitor() {
    byte i, p;
    bool yes;
    do
    :: p_state[0] == P_IN_CALL ->
#ifdef BLIND_RETAKE
       seize_blindly(P_IDLE);
#else
       seize(P_IDLE);
#endif
       if
       :: yes -> p_hand_off(); yes = false
       :: else
       fi
    od
}

init {
    byte i, p;
    bool yes;
    atomic { make_ps_idle(); global = GS; run m(0); run m(1); run m(2); run monitor() }
    wake_spinner();
    timeout;
    assert(finished == GS && idle_p_count == PROCS && spinning == 0)
}
