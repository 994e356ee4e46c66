/* Finding work, parking and waking, as gmp does them: runtime/sched/find_work.c, wake.c and m.c.
 * Each inline has the name of its C function. A model defines PROCS and MS before including this.
 *
 * Queues are only counts, since ring.pml checks their contents. An M that is not yet created is
 * the same as a parked one. */
#define NO_P 255
#ifndef VICTIM
#define VICTIM (PROCS - 1 - m_p[me])
#endif

mtype = { P_IDLE, P_RUNNING, P_IN_CALL };

byte global, ring[PROCS];
byte spinning;
bool need_spinning, locked;
byte idle_ps[PROCS], idle_p_count;
mtype p_state[PROCS] = P_IDLE;
bool p_held[PROCS]; /* only for the assertion in hold */

byte m_p[MS] = NO_P;
bool m_spinning[MS], m_awake[MS];

inline sched_lock() { atomic { !locked -> locked = true } }
inline sched_unlock() { locked = false }

inline hold(which) { assert(!p_held[which]); p_held[which] = true }

inline idle_p_push(which) {
    d_step {
        p_held[which] = false; p_state[which] = P_IDLE;
        idle_ps[idle_p_count] = which; idle_p_count++
    }
}

inline idle_p_pop(into) {
    d_step {
        if
        :: idle_p_count > 0 ->
           idle_p_count--; into = idle_ps[idle_p_count]; idle_ps[idle_p_count] = 0; hold(into)
        :: else -> into = NO_P
        fi
    }
}

/* Waits for a parked M, where the runtime would create one more than MS. */
inline m_start(which, as_spinner) {
    d_step {
        !locked && !(m_awake[0] && m_awake[1] && m_awake[MS - 1]) ->
        i = (!m_awake[0] -> 0 : (!m_awake[1] -> 1 : MS - 1));
        p_state[which] = P_RUNNING;
        m_p[i] = which; m_spinning[i] = as_spinner; m_awake[i] = true;
        i = 0; which = 0
    }
}

inline become_only_spinner() {
    d_step { yes = spinning == 0; spinning = (yes -> 1 : spinning) }
}

inline wake_spinner() {
    yes = spinning == 0;
    if
    :: yes && need_spinning -> yes = idle_p_count > 0 /* busy_wake=skip */
    :: skip
    fi;
    if
    :: yes -> become_only_spinner()
    :: else
    fi;
    if
    :: yes ->
       sched_lock();
       idle_p_pop(p);
       if
       :: p == NO_P ->
#ifdef FLAG_FIRST
          need_spinning = true; spinning--;
#else
          spinning--; need_spinning = true;
#endif
          d_step { sched_unlock(); p = 0; yes = 0 }
       :: else -> sched_unlock(); m_start(p, true); yes = false
       fi
    :: else
    fi
}

inline put_global() { atomic { !locked -> global++ } }

inline start_spinning() {
    d_step { m_spinning[me] = true; spinning++ }
    if
    :: need_spinning -> need_spinning = false
    :: else
    fi
}

inline stop_spinning() { d_step { m_spinning[me] = false; spinning-- } }

inline take_from(queue) { d_step { found = queue > 0; queue = queue - found } }

/* One pass over the victims stands for all four: the last is the one that matters. */
inline search_for_work() {
    take_from(ring[m_p[me]]);
    if
    :: !found && global > 0 -> atomic { !locked -> take_from(global) }
    :: else
    fi;
    if
    :: !found && !m_spinning[me] ->
       i = spinning;
       if
       :: d_step { 2 * i < PROCS - idle_p_count -> i = 0 } start_spinning()
       :: d_step { 2 * i >= PROCS - idle_p_count -> i = 0 }
       fi
    :: else
    fi;
    if
    :: PROCS > 1 && !found && m_spinning[me] -> take_from(ring[VICTIM])
    :: else
    fi
}

inline give_up_p() {
    sched_lock();
    if
#ifndef IGNORE_NEED_SPINNING
    :: !m_spinning[me] && need_spinning -> start_spinning()
#endif
    :: else ->
       if
       :: global == 0 -> atomic { idle_p_push(m_p[me]); m_p[me] = NO_P }
       :: else
       fi
    fi;
    sched_unlock()
}

inline bind_idle_p() {
    idle_p_pop(m_p[me]);
    if
    :: m_p[me] != NO_P -> p_state[m_p[me]] = P_RUNNING
    :: else
    fi
}

inline take_idle_p_to_spin() {
    sched_lock();
    bind_idle_p();
    if
    :: m_p[me] != NO_P -> start_spinning()
    :: else -> need_spinning = true
    fi;
    sched_unlock()
}

inline or_work_is_stealable() {
    yes = yes || ring[0] > 0;
    yes = yes || ring[PROCS - 1] > 0
}

inline look_once_more() {
    if
    :: m_spinning[me] -> stop_spinning()
    :: else
    fi;
#ifndef NO_LAST_LOOK
    yes = global > 0;
    if
    :: at_other_ps -> or_work_is_stealable()
    :: else
    fi;
#endif
    if
    :: d_step { yes -> yes = false; at_other_ps = false } take_idle_p_to_spin()
    :: d_step { !yes -> at_other_ps = false }
    fi
}

/* Returns with a P and a G. An M that comes with no P parks at once, unless the rules are prompt. */
inline find_work() {
    if
    :: m_p[me] == NO_P -> atomic { !locked -> m_awake[me] = false } m_awake[me]
    :: skip
    fi;
    do
    :: if
       :: m_p[me] == NO_P -> at_other_ps = true
       :: else ->
          search_for_work();
          if
          :: found -> break
          :: else -> at_other_ps = m_spinning[me]; give_up_p()
          fi
       fi;
       if
       :: m_p[me] == NO_P -> look_once_more()
       :: else -> at_other_ps = false
       fi;
       if
       :: m_p[me] == NO_P -> atomic { !locked -> m_awake[me] = false } m_awake[me]
       :: else
       fi
    od;
    found = false;
    if
    :: m_spinning[me] ->
       stop_spinning();
#ifndef NO_SUCCESSOR
       wake_spinner()
#endif
    :: else
    fi
}

inline make_ps_idle() {
    for (i : 0 .. PROCS - 1) { idle_p_push(PROCS - 1 - i) }
    i = 0
}

#define WORK_WAITS (global > 0 || ring[0] > 0 || ring[PROCS - 1] > 0)
