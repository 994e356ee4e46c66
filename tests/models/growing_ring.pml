/* A ring that grows under thieves: policies/growing_ring.c, with ring.h and ring.c.
 *
 * The owner puts and takes in any order, and outgrows its first array. One thief takes half of the
 * ring and another the oldest G. Each statement is one atomic access of the C code. Every G must
 * come out exactly once, and no thief may read beyond an array.
 *
 * Mutant NO_CLAIM: the owner moves the Gs to their new places first, and claims them afterwards.
 * Mutant MASK_FIRST: the owner publishes the larger mask before the larger array.
 * Mutant WHOLE_BATCH: a thief keeps its whole copy, though others took the first of it.
 */
#define SMALL 2
#define LARGE 4
#define GS 4
#define NONE 0

/* Both arrays lie in `cells`, and `slots` is where the current one begins. */
byte head, tail, slots, size = SMALL, cells[SMALL + LARGE];

byte came_out; /* a bit for each G, numbered from 1 */

inline come_out(which) {
    atomic { assert(which != NONE && !(came_out & 1 << which)); came_out = came_out | 1 << which }
}

/* sl_ring_claim, of one G */
inline claim_first() {
    atomic {
        if
        :: head == h -> head++; come_out(g); won = true
        :: else -> won = false
        fi;
        h = 0; g = 0
    }
}

/* sl_ring_view. `size` stands for the mask. */
inline view() {
    seen_size = size;
    atomic { seen_slots = slots; assert(seen_slots == SMALL || seen_size == SMALL) }
}

/* move_into. Only the owner writes `tail`, `slots` and `size`, so its reads need no step. */
inline grow() {
#ifdef NO_CLAIM
    h = head;
#else
    atomic { h = head; head = tail }
#endif
    for (i : 1 .. tail - h) { cells[SMALL + (tail + i - 1) % LARGE] = cells[(h + i - 1) % SMALL] }
#ifdef NO_CLAIM
    head = tail;
#endif
#ifdef MASK_FIRST
    size = LARGE; slots = SMALL;
#else
    slots = SMALL; size = LARGE;
#endif
    atomic { tail = tail + tail - h; h = 0; i = 0 }
}

proctype owner() {
    byte made, g, h, i;
    bool won;
    do
    :: made < GS -> /* put_in */
       if
       :: tail - head < size
       :: else -> grow()
       fi;
       atomic { made++; cells[slots + tail % size] = made }
       tail++
    :: size == SMALL -> grow() /* sl_ring_reserve, ahead of need */
    :: atomic { head != tail -> h = head } /* sl_ring_get */
       g = cells[slots + h % size];
       claim_first()
    :: made == GS -> break
    od
}

/* sl_ring_take_oldest */
proctype taker() {
    byte g, h, seen_size, seen_slots;
    bool won;
    do
    :: h = head;
       if
       :: tail <= h -> break
       :: else
       fi;
       view();
       atomic { g = cells[seen_slots + h % seen_size]; seen_size = 0; seen_slots = 0 }
       claim_first();
       if
       :: won -> break
       :: else
       fi
    od
}

/* sl_ring_steal_many */
proctype thief() {
    byte h, length, count, claimed, i, seen_size, seen_slots, copied[LARGE / 2];
    do
    :: h = head;
       length = tail - h;
       if
       :: length == 0 -> break
       :: else -> view()
       fi;
       if
       :: length > seen_size
       :: else ->
          count = length - length / 2;
          for (i : 0 .. count - 1) { copied[i] = cells[seen_slots + (h + i) % seen_size] }
          atomic { /* claim_up_to */
              claimed = (head < h + count -> h + count - head : 0);
              head = head + claimed;
#ifdef WHOLE_BATCH
              claimed = (claimed > 0 -> count : 0);
#endif
              for (i : count - claimed .. count - 1) { come_out(copied[i]) }
          }
       fi;
       atomic {
           h = 0; length = 0; count = 0; i = 0; seen_size = 0; seen_slots = 0;
           copied[0] = 0; copied[1] = 0;
           if
           :: claimed > 0 -> claimed = 0; break
           :: else
           fi
       }
    od
}

init {
    atomic { run owner(); run taker(); run thief() }
    _nr_pr == 1;
    atomic {
        do
        :: head < tail -> come_out(cells[slots + head % size]); head++
        :: else -> break
        od;
        assert(came_out == (1 << (GS + 1)) - 2)
    }
}
