//! The instances. Their sizes were chosen on the peers' cost alone.

use crate::timing::murphy::{Deadline, Expected};

/// One model of the corpus, which each peer has under the same name.
pub struct Protocol {
    pub name: &'static str,
    /// What its cases start from: constants in upper case and bounds in lower case.
    settings: &'static str,
    /// The states that Spin counts before its process has set the initial state up.
    pub spin_offset: u64,
    cases: &'static [Instance],
}

/// Its size, its changes to the protocol's settings, its number of states, and the room that Spin's
/// network needs, which the Promela asserts to be enough.
struct Instance(Size, &'static str, u64, u8);

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Size {
    /// Safe, and small enough to be held against `murphy count`.
    Small,
    /// A variant in which every tool must find a violation. Its states are not counted.
    Broken,
    /// Safe, and hard enough for the targets.
    Large,
}

use Size::{Broken, Large, Small};

/// The bounds of every case, unless it says otherwise.
const BOUNDS: &str =
    "events=unlimited crashes=0 restarts=0 drops=0 duplicates=0 partitions=0 messages=unlimited";

pub const PROTOCOLS: [Protocol; 6] = [
    Protocol {
        name: "two_phase",
        settings: "",
        spin_offset: 0,
        cases: &[
            Instance(Small, "MANAGERS=5", 8_832, 0),
            Instance(Large, "MANAGERS=8", 1_745_408, 0),
            Instance(Large, "MANAGERS=9", 10_340_352, 0),
        ],
    },
    Protocol {
        name: "paxos",
        settings: "PROPOSERS=2 ACCEPTORS=3 ROUNDS=1 DURABLE_PROMISE=true",
        spin_offset: 0,
        cases: &[
            Instance(Small, "ACCEPTORS=2 crashes=1 restarts=1 drops=1 duplicates=1", 131_760, 6),
            Instance(Broken, "DURABLE_PROMISE=false crashes=1 restarts=1", 0, 8),
            Instance(Large, "ACCEPTORS=4", 1_945_556, 10),
            Instance(Large, "ACCEPTORS=3 crashes=1 restarts=1 drops=1", 3_484_273, 8),
        ],
    },
    Protocol {
        name: "raft_election",
        settings: "SERVERS=3 TERMS=2 DURABLE_VOTE=true timers=unlimited",
        spin_offset: 0,
        cases: &[
            Instance(Small, "SERVERS=3 TERMS=2 crashes=1 restarts=1", 176_595, 12),
            Instance(Broken, "DURABLE_VOTE=false crashes=1 restarts=1", 0, 12),
            Instance(Large, "SERVERS=3 TERMS=3", 2_812_204, 18),
            Instance(Large, "SERVERS=5 TERMS=1", 2_809_342, 20),
            Instance(
                Large,
                "SERVERS=3 TERMS=2 crashes=1 restarts=1 drops=1 duplicates=1",
                3_532_901,
                13,
            ),
        ],
    },
    Protocol {
        name: "ledger",
        settings: "REPLICAS=3 TRANSFERS=1 ATOMIC_APPLY=true crashes=1 restarts=1 timers=1",
        spin_offset: 1,
        cases: &[
            Instance(Small, "REPLICAS=3 TRANSFERS=2", 98_057, 10),
            Instance(Broken, "ATOMIC_APPLY=false REPLICAS=5", 0, 12),
            Instance(Large, "REPLICAS=4 TRANSFERS=1 timers=2", 910_508, 13),
            Instance(Large, "REPLICAS=3 TRANSFERS=2 timers=2 drops=1", 2_580_134, 13),
            Instance(Large, "REPLICAS=5 TRANSFERS=1", 3_884_712, 12),
        ],
    },
    Protocol {
        name: "kafka_truncation",
        settings: "RECORDS=2 LAST_EPOCH=2 FIXED=true crashes=2 restarts=2",
        spin_offset: 1,
        cases: &[
            Instance(Small, "RECORDS=2", 126_958, 5),
            Instance(Broken, "FIXED=false", 0, 5),
            Instance(Large, "RECORDS=5", 2_442_781, 5),
            Instance(Large, "RECORDS=6", 5_082_669, 5),
        ],
    },
    Protocol {
        name: "raft_replication",
        settings: "SERVERS=3 TERMS=2 ENTRIES=2 FIXED=true drops=unlimited messages=2",
        spin_offset: 0,
        cases: &[
            Instance(Small, "ENTRIES=2 drops=0", 145_303, 2),
            Instance(Broken, "FIXED=false", 0, 2),
            Instance(Large, "ENTRIES=2", 1_122_564, 2),
            Instance(Large, "ENTRIES=1 messages=3", 2_683_518, 3),
            Instance(Large, "ENTRIES=3", 4_163_718, 2),
        ],
    },
];

/// The case that has a target of its own.
pub const HEADLINE: &str = "two_phase MANAGERS=9";

/// The instances that Murphy alone is timed on, at the bounds in their files.
pub const FIXED: [Deadline; 9] = [
    check("check corpus/ledger.mph", 5.0, Expected::Safe),
    check("check corpus/ledger.mph --set ATOMIC_APPLY=false", 5.0, Expected::Minimal(7)),
    check("check corpus/two_phase.mph --set MANAGERS=14", 60.0, Expected::Safe),
    check("check corpus/paxos.mph --set PROPOSERS=3", 60.0, Expected::Safe),
    check("check corpus/paxos.mph --set ACCEPTORS=5", 60.0, Expected::Safe),
    check("check corpus/paxos.mph --set DURABLE_PROMISE=false", 60.0, Expected::Minimal(20)),
    check("check corpus/raft_election.mph --set SERVERS=5", 60.0, Expected::Safe),
    check("check corpus/paxos.mph --set ROUNDS=2", 60.0, Expected::Safe),
    check(
        "check corpus/raft_election.mph --set SERVERS=5 --set DURABLE_VOTE=false",
        60.0,
        Expected::Minimal(12),
    ),
];

const fn check(arguments: &'static str, seconds: f64, expected: Expected) -> Deadline {
    Deadline { arguments, seconds, expected }
}

/// One instance, as all three tools are given it.
pub struct Case {
    pub protocol: &'static Protocol,
    pub name: String,
    pub size: Size,
    /// The number of reachable states, unless the case is broken.
    pub states: Option<u64>,
    pub slots: u8,
    pub settings: Vec<(&'static str, &'static str)>,
}

pub fn all() -> impl Iterator<Item = Case> {
    PROTOCOLS
        .iter()
        .flat_map(|protocol| protocol.cases.iter().map(|case| Case::new(protocol, case)))
}

impl Case {
    fn new(
        protocol: &'static Protocol,
        &Instance(size, changes, states, slots): &Instance,
    ) -> Self {
        let mut settings: Vec<(&str, &str)> = Vec::new();
        for setting in
            [BOUNDS, protocol.settings, changes].into_iter().flat_map(str::split_whitespace)
        {
            let (name, value) = setting.split_once('=').unwrap();
            settings.retain(|&(earlier, _)| earlier != name);
            settings.push((name, value));
        }
        settings.sort();
        let name: String = format!("{} {changes}", protocol.name);
        Self { protocol, name, size, states: (size != Broken).then_some(states), slots, settings }
    }

    /// The arguments of `murphy check` and `murphy count`.
    pub fn murphy_arguments(&self) -> String {
        let options = self.settings.iter().map(|(name, value)| {
            let flag: &str = if name.starts_with(char::is_uppercase) { "set" } else { "bound" };
            format!(" --{flag} {name}={value}")
        });
        format!("corpus/{}.mph{}", self.protocol.name, options.collect::<String>())
    }

    /// Whether the filter `word` is this case's size or a part of its name.
    pub fn matches(&self, word: &str) -> bool {
        let size: &str = match self.size {
            Small => "small",
            Broken => "broken",
            Large => "large",
        };
        word == size || self.name.contains(word)
    }
}
