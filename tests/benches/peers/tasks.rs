//! The commands that Murphy alone is timed on. None has an option that tunes the search.

use crate::timing::murphy::{Expected, Task};

/// Larger instances of the compared protocols, at the bounds in their files.
pub const FIXED: [Task; 8] = [
    minimal("check corpus/ledger.mph --set ATOMIC_APPLY=false", 7),
    safe("check corpus/two_phase.mph --set MANAGERS=14"),
    safe("check corpus/paxos.mph --set PROPOSERS=3"),
    safe("check corpus/paxos.mph --set ACCEPTORS=5"),
    minimal("check corpus/paxos.mph --set DURABLE_PROMISE=false", 20),
    safe("check corpus/raft_election.mph --set SERVERS=5"),
    safe("check corpus/paxos.mph --set ROUNDS=2"),
    minimal("check corpus/raft_election.mph --set SERVERS=5 --set DURABLE_VOTE=false", 12),
];

/// Protocols at the bounds that their authors want.
pub const PROTOCOLS: [Task; 10] = [
    safe("check corpus/raft_replication.mph --bound messages=unlimited --set TERMS=3"),
    safe(
        "check corpus/raft_replication.mph --bound messages=unlimited \
         --bound crashes=unlimited --bound restarts=unlimited",
    ),
    safe(
        "check corpus/raft_replication.mph --bound messages=unlimited \
         --set SERVERS=5 --set ENTRIES=1",
    ),
    safe("check corpus/vsr.mph"),
    safe("check corpus/vsr.mph --set VALUES=3"),
    safe("check corpus/raft_membership.mph"),
    safe("check corpus/pbft_view0.mph"),
    safe("check corpus/ewd998_one.mph"),
    safe("check corpus/ring.mph --set N=500"),
    safe("check corpus/ledger.mph"),
];

/// The instances that the engines find hardest.
pub const HARD: [Task; 6] = [
    safe("check corpus/paxos_commit.mph"),
    safe("check corpus/chain.mph --set SERVERS=4"),
    safe("check corpus/outbox.mph --set ORDERS=4 --set STOCK=2"),
    safe("check corpus/multipaxos.mph"),
    safe("check corpus/ewd998.mph"),
    safe("check corpus/lease_skew.mph"),
];

/// Broken protocols, in which a counterexample comes long before the proof that it is minimal.
pub const BUGS: [&str; 3] = [
    "check corpus/vsr.mph --set TRUNCATE_BUG=true",
    "check corpus/raft_membership.mph --set COMMIT_FIRST=false",
    "check corpus/multipaxos.mph --set ACCEPT_RAISES_PROMISE=false",
];

/// Safe instances that suit different engines.
pub const ENGINES: [&str; 8] = [
    "check corpus/raft_replication.mph --bound messages=unlimited --set TERMS=3",
    "check corpus/vsr.mph",
    "check corpus/paxos.mph --set PROPOSERS=3",
    "check corpus/two_phase.mph --set MANAGERS=12",
    "check corpus/kafka_truncation.mph --set RECORDS=5",
    "check corpus/raft_replication.mph --bound drops=unlimited --set ENTRIES=3",
    "check corpus/chain.mph",
    "check corpus/ledger.mph",
];

const fn safe(arguments: &'static str) -> Task {
    Task { arguments, expected: Expected::Safe }
}

const fn minimal(arguments: &'static str, length: u64) -> Task {
    Task { arguments, expected: Expected::Minimal(length) }
}
