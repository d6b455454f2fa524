/* corpus/vsr.mph on a persistent network, for 3 replicas and up to 3 values and 3 view changes. Two
 * replicas are a quorum, so one never holds more than one report or one vote for a view change, and
 * one acknowledgement commits. Logs and payloads are vectors of two-bit fields. A report is the
 * last normal view, the commit number and then the log. */

#if REPLICAS != 3
#error the number of replicas is fixed
#endif

#define Word int
#include "persistent.pml"
#include "logs.pml"

#define Prepare 0
#define PrepareOk 1
#define StartViewChange 2
#define DoViewChange 3
#define StartView 4
#define GetState 5
#define NewState 6

#define Normal 0
#define ViewChange 1
#define StateTransfer 2

typedef Replica {
    unsigned status : 2;
    unsigned view : 2;
    unsigned last_normal : 2;
    unsigned log : 6;
    unsigned commit : 2;
    unsigned changer : 2; /* 0 for nobody, or else one more than the replica's number */
    unsigned reporter : 2; /* likewise */
    unsigned report : 10
};
Replica replica[REPLICAS];
byte acked[REPLICAS];
byte requested, committed;

hidden int offered;
hidden byte through, latest;

#define me replica[to]
#define VIEW GET(payload, 0)
#define PRIMARY(v) ((v) % REPLICAS)
#define MAX(x, y) ((x) > (y) -> (x) : (y))
/* Reports compare by their views, then by their logs' lengths, and then entry by entry. */
#define RANK(r) \
    (GET(r, 0) << 8 | LENGTH((r >> 4)) << 6 | GET(r, 2) << 4 | GET(r, 3) << 2 | GET(r, 4))

inline tell_others(what, content) {
    send(what, to, (to + 1) % REPLICAS, content);
    send(what, to, (to + 2) % REPLICAS, content)
}

inline enter(next, as_status) {
    me.view = next;
    me.status = as_status;
    me.last_normal = (as_status == Normal -> me.view : me.last_normal);
    me.changer = 0;
    me.reporter = 0;
    me.report = 0;
    acked[to] = 0
}

inline commit_through(op) {
    if
    :: op > me.commit ->
        me.commit = op;
        assert(me.commit <= LENGTH(me.log));
        if
        :: me.commit > LENGTH(committed) ->
            assert(IS_PREFIX(committed, me.log));
            committed = PREFIX(me.log, me.commit)
        :: else -> assert(!PREFIX(me.log ^ committed, me.commit))
        fi
    :: else
    fi
}

inline begin_view_change(next) {
    enter(next, ViewChange);
    tell_others(StartViewChange, me.view)
}

inline collect(author) {
    if
    :: !me.reporter || me.reporter == author + 1 -> me.reporter = author + 1; me.report = offered
    :: else ->
        me.log = (RANK(me.report) > RANK(offered) -> me.report : offered) >> 4;
        through = MAX(GET(me.report, 1), GET(offered, 1));
        enter(VIEW, Normal);
        commit_through(through);
        tell_others(StartView, me.view | me.commit << 2 | me.log << 4)
    fi
}

inline catch_up(known) {
    commit_through(known);
    if
    :: LENGTH(me.log) > me.commit ->
        send(PrepareOk, to, PRIMARY(me.view), me.view | LENGTH(me.log) << 2)
    :: else
    fi
}

inline prepare() {
    if
    :: VIEW > me.view ->
#if TRUNCATE_BUG
        me.log = PREFIX(me.log, me.commit);
        enter(VIEW, Normal);
#else
        enter(VIEW, StateTransfer);
#endif
        send(GetState, to, from, me.view | me.commit << 2)
    :: VIEW == me.view && GET(payload, 1) > LENGTH(me.log) + 1 ->
        send(GetState, to, from, me.view | LENGTH(me.log) << 2)
    :: VIEW == me.view && GET(payload, 1) == LENGTH(me.log) + 1 ->
        me.log = me.log | GET(payload, 2) << 2 * LENGTH(me.log);
        commit_through(GET(payload, 3));
        send(PrepareOk, to, from, PREFIX(payload, 2))
    :: else
    fi
}

inline receive() {
    if
    :: VIEW > me.view && (kind == StartViewChange || kind == DoViewChange) ->
        begin_view_change(VIEW)
    :: else
    fi;
    if
    :: kind == Prepare && me.status == Normal -> prepare()
    :: kind == PrepareOk && VIEW == me.view && me.status == Normal ->
        through = MAX(GET(payload, 1), GET(acked[to], from));
        PUT(acked[to], from, through);
        commit_through(GET(payload, 1))
    :: kind == StartViewChange && VIEW == me.view && me.status == ViewChange && !me.changer ->
        me.changer = from + 1;
        offered = me.last_normal | me.commit << 2 | me.log << 4;
        if
        :: PRIMARY(me.view) == to -> collect(to)
        :: else -> send(DoViewChange, to, PRIMARY(me.view), me.view | offered << 2)
        fi
    :: kind == DoViewChange && VIEW == me.view && me.status == ViewChange ->
        offered = payload >> 2;
        collect(from)
    :: kind == StartView && (VIEW > me.view || VIEW == me.view && me.status != Normal) ->
        me.log = payload >> 4;
        enter(VIEW, Normal);
        catch_up(GET(payload, 1))
    :: kind == GetState && VIEW == me.view && me.status == Normal &&
        GET(payload, 1) <= LENGTH(me.log) ->
        send(NewState, to, from, payload | me.commit << 4 | me.log >> 2 * GET(payload, 1) << 6)
    :: kind == NewState && VIEW == me.view && (me.status == StateTransfer ||
        me.status == Normal && GET(payload, 1) + LENGTH((payload >> 6)) > LENGTH(me.log)) ->
        assert(GET(payload, 1) <= LENGTH(me.log));
        me.log = PREFIX(me.log, GET(payload, 1)) | payload >> 6 << 2 * GET(payload, 1);
        if
        :: me.status == StateTransfer -> enter(VIEW, Normal)
        :: else
        fi;
        catch_up(GET(payload, 2))
    :: else
    fi
}

inline request(value) {
    requested = requested | BIT(value);
    me.log = me.log | value << 2 * LENGTH(me.log);
    tell_others(Prepare, me.view | LENGTH(me.log) << 2 | value << 4 | me.commit << 6)
}

#define LEADS(r) (replica[r].status == Normal && PRIMARY(replica[r].view) == r)
#define WITHIN_LOG(r) && replica[r].commit <= LENGTH(replica[r].log)

inline check_invariants() {
    latest = MAX(replica[0].view, replica[1].view);
    latest = MAX(latest, replica[2].view);
    to = PRIMARY(latest);
    assert((me.view != latest || me.status != Normal || IS_PREFIX(committed, me.log))
        TIMES(REPLICAS, WITHIN_LOG))
}

#define REQUEST(r, value) \
    :: d_step { value <= VALUES && LEADS(r) && !(requested & BIT(value)) -> \
        to = r; request(value); skip }
#define REPLICA(r) \
    REQUEST(r, 1) REQUEST(r, 2) REQUEST(r, 3) \
    :: d_step { !LEADS(r) && replica[r].view < LAST_VIEW -> \
        to = r; begin_view_change(me.view + 1); skip }

active proctype cluster() {
    do
    :: d_step { check_invariants() }
    TIMES(REPLICAS, REPLICA)
    NETWORK
    od
}
