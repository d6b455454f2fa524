/* corpus/two_phase.mph, for up to 15 managers. Sets of managers are bit masks. A broadcast stays in
 * the network for ever, so the coordinator's phase stands for it. Deliveries that change nothing
 * are left out. */

#include "times.pml"

#define BIT(n) (1 << (n))
#define ALL (BIT(MANAGERS) - 1)

mtype = { Working, Committed, Aborted };

mtype coordinator = Working;
short heard, voted, committed, aborted;

#define WORKING(m) (!((voted | committed | aborted) & BIT(m)))

#define MANAGER(m) \
    :: d_step { WORKING(m) -> voted = voted | BIT(m) } \
    :: d_step { WORKING(m) -> aborted = aborted | BIT(m) } \
    :: d_step { coordinator == Working && (voted & ~heard & BIT(m)) -> heard = heard | BIT(m) } \
    :: d_step { coordinator == Committed && !(committed & BIT(m)) -> \
        committed = committed | BIT(m); aborted = aborted & ~BIT(m) } \
    :: d_step { coordinator == Aborted && !(aborted & BIT(m)) -> aborted = aborted | BIT(m) }

active proctype cluster() {
    do
    :: committed && aborted -> assert(false)
    :: d_step { coordinator == Working && heard == ALL -> coordinator = Committed }
    :: d_step { coordinator == Working -> coordinator = Aborted }
    TIMES(MANAGERS, MANAGER)
    od
}
