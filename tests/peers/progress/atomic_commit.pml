/* atomic_commit.mph, for up to 15 managers. Sets of managers are bit masks.
 *
 * Fairness needs no help here. The model has no cycle, and a state has no step just if no obligation
 * is enabled in it. Spin repeats such a state for ever. */

#include "../spin/times.pml"

#define BIT(n) (1 << (n))
#define ALL (BIT(SIZE) - 1)

mtype = { Working, Committed, Aborted };

mtype coordinator = Working;
short agreed, prepared, committed, aborted;
/* The messages in flight. Which decision it is follows from the coordinator's phase. */
short yes, no, decision;

#define WORKING(m) (!((prepared | committed | aborted) & BIT(m)))

#define MANAGER(m) \
    :: d_step { WORKING(m) -> prepared = prepared | BIT(m); yes = yes | BIT(m) } \
    :: d_step { WORKING(m) -> aborted = aborted | BIT(m); no = no | BIT(m) } \
    :: d_step { yes & BIT(m) -> yes = yes & ~BIT(m); \
        if \
        :: coordinator == Working -> agreed = agreed | BIT(m); \
            if :: agreed == ALL -> coordinator = Committed; decision = ALL :: else fi \
        :: else \
        fi } \
    :: d_step { no & BIT(m) -> no = no & ~BIT(m); \
        if \
        :: FIXED && coordinator == Working -> coordinator = Aborted; agreed = 0; decision = ALL \
        :: else \
        fi } \
    :: d_step { decision & BIT(m) -> decision = decision & ~BIT(m); prepared = prepared & ~BIT(m); \
        if \
        :: coordinator == Committed -> committed = committed | BIT(m) \
        :: else -> aborted = aborted | BIT(m) \
        fi }

active proctype cluster() {
    do
    :: committed && aborted -> assert(false)
    TIMES(SIZE, MANAGER)
    od
}

never {
accept:
    do
    :: (committed | aborted) != ALL
    od
}
