/* A P's ring and runnext slot: policies/ring.h, ring.c, slot.h and gmp_runnext.c.
 *
 * The owner puts and takes in any order, against a thief and an observer. Each statement is one
 * atomic access of the C code. Every G must come out exactly once, and a P that was never empty
 * must never look empty.
 *
 * Mutant BLIND_CLAIM: a taker advances the head with a store in place of the CAS.
 * Mutant BLIND_REPLACE: the owner overwrites a full slot with a store in place of the exchange.
 * Mutant NO_SECOND_LOOK: the observer does not read the tail again.
 */
#define CAPACITY 4
#define NONE 0

byte head, tail, slots[CAPACITY], slot;

byte gs;       /* how many the owner puts, numbered from 1 */
byte came_out; /* a bit for each G */
bool observing, was_empty;

inline come_out(which) {
    atomic { assert(which != NONE && !(came_out & 1 << which)); came_out = came_out | 1 << which }
}

inline note_if_empty() {
    was_empty = was_empty || (observing && head == tail && slot == NONE)
}

/* sl_ring_claim */
inline claim(from, count) {
    atomic {
#ifdef BLIND_CLAIM
        won = true;
#else
        won = head == from;
#endif
        head = (won -> from + count : head);
        note_if_empty()
    }
}

/* sl_ring_put, and sl_global_overflow with sl_ring_take_half. Only the owner writes `tail`, so its
 * own reads of it need no step. */
inline ring_put() {
    do
    :: h = head;
       if
       :: tail - h < CAPACITY -> slots[tail % CAPACITY] = g; tail++; break
       :: else ->
          h = tail - CAPACITY;
          claim(h, CAPACITY / 2);
          if
          :: won ->
             for (i : 0 .. CAPACITY / 2 - 1) { come_out(slots[(h + i) % CAPACITY]) }
             come_out(g);
             break
          :: else
          fi
       fi
    od
}

/* runnext_put, with sl_slot_replace */
inline put_in_slot() {
    seen = slot;
    if
#ifdef BLIND_REPLACE
    :: seen != NONE -> slot = g; g = seen
#else
    :: seen != NONE -> atomic { seen = slot; slot = g; g = seen }
#endif
    :: else -> slot = g; g = NONE
    fi;
    if
    :: g != NONE -> ring_put()
    :: else
    fi
}

/* runnext_take, with sl_slot_take and sl_ring_get */
inline take() {
    if
    :: slot != NONE -> atomic { g = slot; slot = NONE; note_if_empty() }
    :: else -> g = NONE
    fi;
    do
    :: g != NONE -> come_out(g); break
    :: else ->
       h = head;
       if
       :: h == tail -> break
       :: else -> g = slots[h % CAPACITY]; claim(h, 1); g = (won -> g : NONE)
       fi
    od
}

proctype owner() {
    byte made, g, h, i, seen;
    bool won;
    do
    :: made < gs -> made++; g = made; put_in_slot(); atomic { g = 0; h = 0; i = 0; seen = 0; won = 0 }
    :: made == 1 -> made++; g = made; ring_put() /* as from the poller */
    :: made > 0 -> take(); atomic { g = 0; h = 0; won = 0 }
    :: made == gs -> break
    od
}

/* runnext_steal on its last pass, with sl_ring_steal and sl_slot_steal */
proctype thief() {
    byte h, length, count, i, seen, copied[CAPACITY / 2];
    bool won;
    do
    :: h = head;
       length = tail - h;
       if
       :: length > CAPACITY
       :: length > 0 && length <= CAPACITY ->
          count = length - length / 2;
          for (i : 0 .. count - 1) { copied[i] = slots[(h + i) % CAPACITY] }
          claim(h, count);
          if
          :: won -> for (i : 0 .. count - 1) { come_out(copied[i]) } break
          :: else -> atomic { copied[0] = 0; copied[1] = 0; count = 0; i = 0 }
          fi
       :: length == 0 ->
          seen = slot;
          if
          :: seen == NONE -> break
          :: else -> atomic { won = slot == seen; slot = (won -> NONE : slot); note_if_empty() }
          fi;
          if
          :: won -> come_out(seen); break
          :: else -> seen = NONE
          fi
       fi
    od
}

/* runnext_queued */
proctype observer() {
    byte first_tail, h;
    bool any;
    atomic { observing = true; note_if_empty() }
    do
    :: first_tail = tail;
       h = head;
       any = tail != h;
       any = any || slot != NONE;
       if
#ifndef NO_SECOND_LOOK
       :: !any && first_tail != tail
#endif
       :: else -> break
       fi
    od;
    atomic { assert(any || was_empty); observing = false; was_empty = false; first_tail = 0; h = 0 }
}

init {
    atomic {
        if
        :: gs = CAPACITY + 2 /* enough to overflow */
        :: gs = 3; run observer()
        fi;
        run owner(); run thief()
    }
    _nr_pr == 1;
    do
    :: slot != NONE -> come_out(slot); slot = NONE
    :: head < tail && slot == NONE -> come_out(slots[head % CAPACITY]); head++
    :: else -> break
    od;
    assert(came_out == (1 << (gs + 1)) - 2)
}
