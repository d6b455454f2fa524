/* corpus/ledger.mph, for up to 5 replicas. A transfer is named by its place in REQUESTS. Balances
 * follow from the credits and the applied transfers, so they are computed rather than stored. Only
 * replica 0 ever has replies, timers or committed transfers. */

#define Word short
#include "unordered.pml"

#define BeginTransfer 0
#define Prepare 1
#define Prepared 2
#define Commit 3
#define Abort 4
#define Acknowledge 5

#define Unknown 0
#define Reserved 1
#define Applied 2
#define Rejected 3

#define OPENING 125000
#define PAYER(t) (t == 2)
#define AMOUNT(t) (t == 0 -> 40 : (t == 1 -> 124990 : 500))

/* Two bits for each transfer. */
byte status[REPLICAS], credits[REPLICAS];
byte replies[TRANSFERS];
unsigned committed : 3;
unsigned armed : 3;
unsigned timers : 4;

hidden byte peer, id, targets;

#define STATUS(r, t) (status[r] >> 2 * (t) & 3)
#define SET_STATUS(r, t, value) status[r] = status[r] & ~(3 << 2 * (t)) | value << 2 * (t)
#define CREDITS(r, t) (credits[r] >> 2 * (t) & 3)
#define UNDECIDED(r, t) (STATUS(r, t) == Reserved && !(r == 0 && (committed & BIT(t))))

/* What the account pays in the transfers that have this status. Only accounts 0 and 1 pay. */
#define PAYS(r, account, state) (account == 0 -> \
    (STATUS(r, 0) == state) * AMOUNT(0) + (STATUS(r, 1) == state) * AMOUNT(1) : \
    (STATUS(r, 2) == state) * AMOUNT(2))
#define BALANCE(r, account) \
    (OPENING + (account == 1) * CREDITS(r, 0) * AMOUNT(0) - PAYS(r, account, Applied))
#define SURPLUS(r, t) ((CREDITS(r, t) - (STATUS(r, t) == Applied)) * AMOUNT(t))

/* MoneyConserved, AtMostOnce (42 masks the credits' high bits) and NoOverdraft. */
#define BROKEN(r) || UP(r) && (SURPLUS(r, 0) + SURPLUS(r, 1) + SURPLUS(r, 2) != 0 \
    || (credits[r] & 42) || BALANCE(r, 0) < 0 || BALANCE(r, 1) < 0)

#define ALL (BIT(REPLICAS) - 1)

inline broadcast(message, set) {
    targets = set;
    for (peer : 0 .. REPLICAS - 1) {
        if
        :: targets & BIT(peer) -> send(message, 0, peer, id)
        :: else
        fi
    };
    skip
}

inline reserve() {
    if
    :: STATUS(to, id) == Unknown &&
        BALANCE(to, PAYER(id)) - PAYS(to, PAYER(id), Reserved) >= AMOUNT(id) ->
        SET_STATUS(to, id, Reserved)
    :: else
    fi
}

inline receive() {
    id = payload;
    if
    :: kind == BeginTransfer && STATUS(0, id) == Unknown ->
        reserve();
        if
        :: STATUS(0, id) == Reserved ->
            replies[id] = 1;
            armed = armed | BIT(id);
            broadcast(Prepare, ALL - 1)
        :: else -> SET_STATUS(0, id, Rejected)
        fi
    :: kind == Prepare ->
        reserve();
        if
        :: STATUS(to, id) == Reserved -> send(Prepared, to, 0, id)
        :: else
        fi
    :: kind == Prepared && UNDECIDED(0, id) ->
        replies[id] = replies[id] | BIT(from);
        if
        :: 2 * SIZE(replies[id]) > REPLICAS ->
            committed = committed | BIT(id);
            replies[id] = 0;
            broadcast(Commit, ALL)
        :: else
        fi
    :: kind == Commit && (STATUS(to, id) == Reserved || STATUS(to, id) == Applied) ->
        credits[to] = credits[to] + ((STATUS(to, id) == Reserved) << 2 * id);
        SET_STATUS(to, id, Applied);
        send(Acknowledge, to, 0, id)
    :: kind == Abort && STATUS(to, id) != Applied -> SET_STATUS(to, id, Rejected)
    :: kind == Acknowledge && (committed & BIT(id)) -> replies[id] = replies[id] | BIT(from)
    :: else
    fi
}

inline retry(t) {
    id = t;
    SPEND(timers, TIMERS);
    if
    :: UNDECIDED(0, id) ->
        SET_STATUS(0, id, Rejected);
        replies[id] = 0;
        armed = armed & ~BIT(id);
        broadcast(Abort, ALL - 1)
    :: !UNDECIDED(0, id) && replies[id] != ALL -> broadcast(Commit, ALL & ~replies[id])
    :: else -> armed = armed & ~BIT(id)
    fi;
    skip
}

inline forget(r) {
    if
    :: r == 0 -> armed = 0; for (id : 0 .. TRANSFERS - 1) { replies[id] = 0 }
    :: else
    fi;
    skip
}

inline recover(r) {
    if
    :: r == 0 -> armed = committed | UNDECIDED(0, 0) | UNDECIDED(0, 1) << 1 | UNDECIDED(0, 2) << 2
    :: else
    fi;
    skip
}

#define RETRY(t) :: d_step { (armed & BIT(t)) && LEFT(timers, TIMERS) -> retry(t) }
#define REPLICA(r) CRASH(r, forget(r)) RESTART(r, recover(r))

/* The crash point between the credit and the debit. */
#define CRASH_IN_COMMIT(slot) \
    :: d_step { DISTINCT(slot) && UP(TO(slot)) && LEFT(crashes, CRASHES) && KIND(slot) == Commit \
        && STATUS(TO(slot), network[slot] >> 9) == Reserved -> \
        take(slot); credits[to] = credits[to] + BIT(2 * payload); \
        SPEND(crashes, CRASHES); down = down | BIT(to); forget(to) }

active proctype cluster() {
    d_step { for (id : 0 .. TRANSFERS - 1) { send(BeginTransfer, 0, 0, id) }; skip };
    do
    :: false TIMES(REPLICAS, BROKEN) -> assert(false)
    TIMES(TRANSFERS, RETRY)
    TIMES(REPLICAS, REPLICA)
    NETWORK
#if !ATOMIC_APPLY
    TIMES(SLOTS, CRASH_IN_COMMIT)
#endif
    od
}
