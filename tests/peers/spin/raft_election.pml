/* corpus/raft_election.mph with unlimited timers, for up to 5 servers and 7 terms. The election
 * timer is armed exactly when its server is up and does not lead, so it is not stored. */

#define Word short
#include "unordered.pml"

#define RequestVote 0
#define Vote 1

#define Follower 0
#define Candidate 1
#define Leader 2

typedef Server {
    unsigned term : 3;
    unsigned voted_for : 3; /* 0 for nobody, or else one more than the server's number */
    unsigned role : 2;
    unsigned votes : 5
};
Server server[SERVERS];

hidden byte peer;

#define me server[to]

inline become(s, next) {
    server[s].role = next;
    server[s].votes = 0
}

inline stand(s) {
    server[s].term++;
    server[s].role = Candidate;
    server[s].voted_for = s + 1;
    server[s].votes = BIT(s);
    for (peer : 0 .. SERVERS - 1) {
        if
        :: peer != s -> send(RequestVote, s, peer, server[s].term)
        :: else
        fi
    };
    skip
}

inline receive() {
    if
    :: kind == RequestVote && payload > me.term ->
        me.term = payload;
        me.voted_for = 0;
        become(to, Follower)
    :: else
    fi;
    if
    :: kind == RequestVote && payload == me.term && (!me.voted_for || me.voted_for == from + 1) ->
        me.voted_for = from + 1;
        send(Vote, to, from, payload)
    :: kind == Vote && payload == me.term && me.role == Candidate ->
        me.votes = me.votes | BIT(from);
        if
        :: 2 * SIZE(me.votes) > SERVERS -> become(to, Leader)
        :: else
        fi
    :: else
    fi
}

#define SERVER(s) \
    :: d_step { UP(s) && server[s].role != Leader && server[s].term < TERMS -> stand(s) } \
    CRASH(s, become(s, Follower)) \
    RESTART(s, server[s].voted_for = (DURABLE_VOTE -> server[s].voted_for : 0))

/* The sum of the leaders' term bits equals their union unless two are the same. */
#define LED(s) ((server[s].role == Leader) << server[s].term)
#define PLUS_LED(s) + LED(s)
#define OR_LED(s) | LED(s)

active proctype cluster() {
    do
    :: (0 TIMES(SERVERS, PLUS_LED)) != (0 TIMES(SERVERS, OR_LED)) -> assert(false)
    TIMES(SERVERS, SERVER)
    NETWORK
    od
}
