/* corpus/kafka_truncation.mph, for up to 7 records and a last epoch of 2. A log packs its records'
 * epochs, each plus one, in two bits apiece. The brokers are nodes 0 and 1 and the controller is 2.
 * Nothing is lost, so the controller's queue to a broker is the epochs that the broker lacks. */

#include "faults.pml"

#define AskEnd 0
#define End 1
#define Fetch 2
#define Fetched 3

#define Reconciling 0
#define Leader 1
#define Follower 2

typedef Broker {
    unsigned epoch : 2;
    unsigned length : 3;
    unsigned high_water : 3;
    unsigned role : 2;
    unsigned fetching : 1;
    unsigned log : 14
};
Broker broker[2];
short acknowledged[2];
byte controller;

/* A message packs its kind, an epoch, an offset or epoch, a mark and records. */
chan inbox[2] = [SLOTS] of { int };

hidden int word;
hidden byte kind, at, offset, ending;

#define me broker[b]
#define RECORD(log, i) ((log) >> 2 * (i) & 3)
#define PREFIX(log, n) ((log) & (BIT(2 * (n)) - 1))
#define LENGTH(log) \
    ((log > 0) + (log > 3) + (log > 15) + (log > 63) + (log > 255) + (log > 1023) + (log > 4095))
#define MIN(x, y) ((x) < (y) -> (x) : (y))

inline send(b, what, number, mark, records) {
    assert(len(inbox[1 - b]) < SLOTS);
    inbox[1 - b] ! what | me.epoch << 2 | (number) << 4 | (mark) << 7 | (records) << 10
}

inline truncate(b, n) {
    me.length = MIN(me.length, n);
    me.log = PREFIX(me.log, me.length)
}

inline take_role(b) {
    me.fetching = 0;
    if
    :: me.epoch % 2 == b -> me.role = Leader
    :: me.epoch % 2 != b && FIXED && me.length > 0 ->
        me.role = Reconciling;
        send(b, AskEnd, RECORD(me.log, me.length - 1) - 1, 0, 0)
    :: else -> truncate(b, me.high_water); me.role = Follower
    fi;
    skip
}

inline receive(b) {
    inbox[b] ? word;
    kind = word & 3;
    at = word >> 2 & 3;
    offset = word >> 4 & 7;
    if
    :: at == me.epoch && kind == AskEnd ->
        ending = 0;
        for (at : 0 .. me.length - 1) { ending = ending + (RECORD(me.log, at) - 1 <= offset) };
        send(b, End, ending, 0, 0)
    :: at == me.epoch && kind == End && me.role == Reconciling ->
        truncate(b, offset);
        me.role = Follower
    :: at == me.epoch && kind == Fetch && offset <= me.length ->
        if
        :: offset > me.high_water -> me.high_water = offset; acknowledged[b] = PREFIX(me.log, offset)
        :: else
        fi;
        send(b, Fetched, offset, me.high_water, me.log >> 2 * offset)
    :: at == me.epoch && kind == Fetched && me.fetching ->
        me.fetching = 0;
        if
        :: offset == me.length ->
            me.log = me.log | (word >> 10) << 2 * offset;
            me.length = LENGTH(me.log);
            me.high_water = MIN(word >> 7 & 7, me.length)
        :: else
        fi
    :: else
    fi;
    skip
}

inline produce(b) {
    me.log = me.log | (me.epoch + 1) << 2 * me.length;
    me.length++
}

inline poll(b) {
    me.fetching = 1;
    send(b, Fetch, me.length, 0, 0)
}

inline forget(b) {
    me.role = Reconciling;
    me.fetching = 0
}

#define BROKER(n) \
    :: d_step { UP(n) && len(inbox[n]) > 0 -> receive(n) } \
    :: d_step { UP(n) && broker[n].epoch < controller -> broker[n].epoch++; take_role(n) } \
    :: d_step { broker[n].role == Leader && broker[n].length < RECORDS -> produce(n) } \
    :: d_step { broker[n].role == Follower && !broker[n].fetching -> poll(n) } \
    CRASH(n, forget(n)) \
    RESTART(n, take_role(n))

#define LOST(a, n) (broker[n].role == Leader && broker[n].epoch >= broker[a].epoch \
    && PREFIX(broker[n].log, LENGTH(acknowledged[a])) != acknowledged[a])

active proctype cluster() {
    d_step { broker[0].role = Leader; broker[1].role = Follower };
    do
    :: LOST(0, 0) || LOST(0, 1) || LOST(1, 0) || LOST(1, 1) -> assert(false)
    :: d_step { UP(2) && controller < LAST_EPOCH -> controller++ }
    CRASH(2, skip)
    RESTART(2, skip)
    TIMES(2, BROKER)
    od
}
