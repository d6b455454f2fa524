/* Crashes, restarts and budgets, for up to 8 nodes. A budget counts its uses only if it is limited. */

#include "times.pml"

#define UNLIMITED 255
#define LEFT(used, limit) (limit == UNLIMITED || used < limit)
#define SPEND(used, limit) used = used + (limit != UNLIMITED)

#define BIT(n) (1 << (n))
#define SIZE(set) ((set & 1) + (set >> 1 & 1) + (set >> 2 & 1) + (set >> 3 & 1) + (set >> 4 & 1))
#define UP(n) (!(down & BIT(n)))

byte down;
unsigned crashes : 4;
unsigned restarts : 4;

/* CRASH(n, code) and RESTART(n, code) are options that also run the node's own code. */
#if CRASHES
#define CRASH(n, code) \
    :: d_step { UP(n) && LEFT(crashes, CRASHES) -> \
        SPEND(crashes, CRASHES); down = down | BIT(n); code }
#define RESTART(n, code) \
    :: d_step { !UP(n) && LEFT(restarts, RESTARTS) -> \
        SPEND(restarts, RESTARTS); down = down & ~BIT(n); code }
#else
#define CRASH(n, code)
#define RESTART(n, code)
#endif
