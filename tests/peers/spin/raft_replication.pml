/* corpus/raft_replication.mph, for up to 4 servers, 3 terms and 3 entries. Logs, a leader's indices
 * and payloads are vectors of two-bit fields. No entry has term 0, so 0 stands for no entry. On an
 * unordered network SLOTS is the bound on messages; a handler never sends more than it takes. */

#define Word int
#if PERSISTENT
#include "persistent.pml"
#else
#include "unordered.pml"
#define HAS_ROOM(count) (in_flight + (count) <= SLOTS)
#endif
#include "logs.pml"

#define RequestVote 0
#define Vote 1
#define Append 2
#define Appended 3
#define Refused 4

#define Follower 0
#define Candidate 1
#define Leader 2

typedef Server {
    unsigned term : 2;
    unsigned voted_for : 3; /* 0 for nobody, or else one more than the server's number */
    unsigned role : 2;
    unsigned votes : 4;
    unsigned commit : 2;
    unsigned log : 6;
    unsigned applied : 6
};
Server server[SERVERS];
/* `before` holds each next index less one. */
byte before[SERVERS], matched[SERVERS];

hidden byte peer, a, b, tally, previous, through, entry;

#define me server[to]
#define TERM_AT(log, i) GET(log << 2, i)
/* Of two logs, the one with the greater rank is the more up to date. */
#define RANK(log) (TERM_AT(log, LENGTH(log)) << 2 | LENGTH(log))

inline become(s, next) {
    server[s].role = next;
    server[s].votes = 0;
    before[s] = 0;
    matched[s] = 0
}

inline commit_through() {
    if
    :: through > me.commit ->
        me.commit = through;
        me.applied = me.applied | PREFIX(me.log, through) & ~PREFIX(63, LENGTH(me.applied))
    :: else
    fi
}

inline stand(s) {
    server[s].term++;
    server[s].role = Candidate;
    server[s].voted_for = s + 1;
    server[s].votes = BIT(s);
    for (peer : 0 .. SERVERS - 1) {
        if
        :: peer != s -> send(RequestVote, s, peer, server[s].term | RANK(server[s].log) << 2)
        :: else
        fi
    };
    skip
}

inline replicate(s, other) {
    previous = GET(before[s], other);
    send(Append, s, other, server[s].term | previous << 2 | TERM_AT(server[s].log, previous) << 4 |
        GET(server[s].log, previous) << 6 | server[s].commit << 8)
}

inline append() {
    entry = GET(payload, 3);
    if
    :: !FIXED || entry && GET(me.log, previous) != entry ->
        me.log = PREFIX(me.log, previous) | entry << 2 * previous
    :: else
    fi;
    through = previous + (entry != 0);
    send(Appended, to, from, me.term | through << 2);
    through = (GET(payload, 4) < through -> GET(payload, 4) : through);
    commit_through()
}

inline receive() {
    previous = GET(payload, 1);
    if
    :: GET(payload, 0) > me.term -> me.term = GET(payload, 0); me.voted_for = 0; become(to, Follower)
    :: else
    fi;
    if
    :: GET(payload, 0) < me.term ->
        if
        :: kind == Append -> send(Refused, to, from, me.term | previous << 2)
        :: else
        fi
    :: else ->
        if
        :: kind == RequestVote && payload >> 2 >= RANK(me.log) &&
            (!me.voted_for || me.voted_for == from + 1) ->
            me.voted_for = from + 1;
            send(Vote, to, from, me.term)
        :: kind == Vote && me.role == Candidate ->
            me.votes = me.votes | BIT(from);
            if
            :: 2 * SIZE(me.votes) > SERVERS ->
                become(to, Leader);
                before[to] = PREFIX(85 * LENGTH(me.log), SERVERS); /* 85 is 1 in every field */
                PUT(before[to], to, 0)
            :: else
            fi
        :: kind == Append ->
            become(to, Follower);
            if
            :: previous <= LENGTH(me.log) && TERM_AT(me.log, previous) == GET(payload, 2) -> append()
            :: else -> send(Refused, to, from, me.term | previous << 2)
            fi
        :: kind == Appended && me.role == Leader && GET(payload, 1) > GET(matched[to], from) ->
            through = GET(payload, 1);
            PUT(matched[to], from, through);
            PUT(before[to], from, through);
            tally = 1;
            for (peer : 0 .. SERVERS - 1) { tally = tally + (GET(matched[to], peer) >= through) };
            if
            :: 2 * tally > SERVERS && TERM_AT(me.log, through) == me.term -> commit_through()
            :: else
            fi
        :: kind == Refused && me.role == Leader && previous == GET(before[to], from) &&
            previous > GET(matched[to], from) ->
            PUT(before[to], from, previous - 1)
        :: else
        fi
    fi
}

#define A server[a]
#define B server[b]
#define MATCHING(n) \
    (!TERM_AT(A.log, n) || TERM_AT(A.log, n) != TERM_AT(B.log, n) || !PREFIX(A.log ^ B.log, n))

inline check_invariants() {
    for (a : 0 .. SERVERS - 1) {
        tally = 0;
        for (b : 0 .. SERVERS - 1) {
            tally = tally + IS_PREFIX(A.applied, B.log);
            assert((B.role != Leader || B.term < A.term || IS_PREFIX(A.applied, B.log)) &&
                (a >= b || (A.role != Leader || B.role != Leader || A.term != B.term) &&
                    MATCHING(2) && MATCHING(3) &&
                    (IS_PREFIX(A.applied, B.applied) || IS_PREFIX(B.applied, A.applied))))
        };
        assert(2 * tally > SERVERS)
    };
    skip
}

#define REPLICATE(s, offset) \
    :: d_step { server[s].role == Leader && HAS_ROOM(1) -> \
        replicate(s, (s + offset) % SERVERS); skip }
#if SERVERS == 2
#define REPLICATIONS(s) REPLICATE(s, 1)
#elif SERVERS == 3
#define REPLICATIONS(s) REPLICATE(s, 1) REPLICATE(s, 2)
#else
#define REPLICATIONS(s) REPLICATE(s, 1) REPLICATE(s, 2) REPLICATE(s, 3)
#endif

#define SERVER(s) \
    :: d_step { UP(s) && server[s].role != Leader && server[s].term < TERMS \
        && HAS_ROOM(SERVERS - 1) -> stand(s) } \
    :: d_step { server[s].role == Leader && LENGTH(server[s].log) < ENTRIES -> \
        server[s].log = server[s].log | server[s].term << 2 * LENGTH(server[s].log) } \
    REPLICATIONS(s) \
    CRASH(s, become(s, Follower); server[s].commit = 0) \
    RESTART(s, skip)

active proctype cluster() {
    do
    :: d_step { check_invariants() }
    TIMES(SERVERS, SERVER)
    NETWORK
    od
}
