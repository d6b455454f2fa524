/* corpus/paxos.mph, for up to 3 proposers, 5 acceptors and 7 ballots. Proposers are the first nodes.
 * A vote is 0 for none, or else 4 * ballot + value, which keeps the order of votes. */

#define BALLOTS (ROUNDS * PROPOSERS)
#if BALLOTS < 4
#define Word short
#define BALLOT_BITS 2
#else
#define Word int
#define BALLOT_BITS 3
#endif
#include "unordered.pml"

#define Prepare 0
#define Promise 1
#define Accept 2
#define Accepted 3

#define Idle 0
#define Preparing 1
#define Accepting 2

typedef Proposer {
    unsigned round : 3;
    unsigned decided : 3; /* the value's bit */
    unsigned phase : 2;
    unsigned held : 5; /* the best vote while preparing, the value while accepting */
    unsigned replies : 5
};
Proposer proposer[PROPOSERS];
byte promised[ACCEPTORS], vote[ACCEPTORS];

hidden byte peer, ballot, carried;

#define CURRENT(p) ((proposer[p].round - 1) * PROPOSERS + p + 1)
#define me proposer[to]
#define acceptor (to - PROPOSERS)

inline enter(p, next, value) {
    proposer[p].phase = next;
    proposer[p].held = value;
    proposer[p].replies = 0
}

inline broadcast(message, p, body) {
    for (peer : PROPOSERS .. PROPOSERS + ACCEPTORS - 1) { send(message, p, peer, body) };
    skip
}

inline receive() {
    ballot = payload & (BIT(BALLOT_BITS) - 1);
    carried = payload >> BALLOT_BITS;
    if
    :: kind == Prepare && ballot > promised[acceptor] ->
        promised[acceptor] = ballot;
        send(Promise, to, from, ballot | vote[acceptor] << BALLOT_BITS)
    :: kind == Accept && ballot >= promised[acceptor] ->
        promised[acceptor] = ballot;
        vote[acceptor] = 4 * ballot + carried;
        send(Accepted, to, from, ballot)
    :: kind == Promise && ballot == CURRENT(to) && me.phase == Preparing ->
        me.held = (carried > me.held -> carried : me.held);
        me.replies = me.replies | BIT(from - PROPOSERS);
        if
        :: 2 * SIZE(me.replies) > ACCEPTORS ->
            carried = (me.held -> me.held & 3 : to);
            enter(to, Accepting, carried);
            broadcast(Accept, to, ballot | carried << BALLOT_BITS)
        :: else
        fi
    :: kind == Accepted && ballot == CURRENT(to) && me.phase == Accepting ->
        me.replies = me.replies | BIT(from - PROPOSERS);
        if
        :: 2 * SIZE(me.replies) > ACCEPTORS -> me.decided = BIT(me.held); enter(to, Idle, 0)
        :: else
        fi
    :: else
    fi
}

#define PROPOSER(p) \
    :: d_step { UP(p) && proposer[p].round < ROUNDS && !proposer[p].decided -> \
        proposer[p].round++; enter(p, Preparing, 0); broadcast(Prepare, p, CURRENT(p)) } \
    CRASH(p, enter(p, Idle, 0)) \
    RESTART(p, skip)

#define ACCEPTOR(a) \
    CRASH(PROPOSERS + a, skip) \
    RESTART(PROPOSERS + a, promised[a] = (DURABLE_PROMISE -> promised[a] : vote[a] / 4))

#define DECISION(p) | proposer[p].decided
#define DECISIONS (0 TIMES(PROPOSERS, DECISION))

active proctype cluster() {
    do
    :: DECISIONS & (DECISIONS - 1) -> assert(false)
    TIMES(PROPOSERS, PROPOSER)
    TIMES(ACCEPTORS, ACCEPTOR)
    NETWORK
    od
}
