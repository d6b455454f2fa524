//! The instances that all three tools are given. Their sizes were chosen on the peers' cost alone.

/// One model of the corpus, which each peer has under the same name.
pub struct Protocol {
    pub name: &'static str,
    /// What its cases start from: constants in upper case and bounds in lower case.
    settings: &'static str,
    /// The states that Spin counts before its process has set the initial state up.
    pub spin_offset: u64,
    /// Whether the network is a set that only grows, in place of the model's own.
    pub persistent: bool,
    /// Whether it has interchangeable nodes, which Stateright is told about.
    pub symmetric: bool,
    cases: &'static [Instance],
}

/// Its size, its changes to the protocol's settings, its number of states or 0 if that is not
/// known, and the room that the peers' networks need, which their models assert to be enough.
struct Instance(Size, &'static str, u64, u8);

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Size {
    /// Safe, and small enough to be held against `murphy count`.
    Small,
    /// A variant in which every tool must find a violation. Its states are not counted.
    Broken,
    /// Safe, and just under a second for the faster peer.
    Medium,
    /// Safe, and a second or more for the faster peer. The geometric mean is over these.
    Large,
    /// Safe, with no cap on messages, and small enough for the peers to finish.
    Uncapped,
    /// The same at the bounds that an author would want, where the states have not been counted.
    Huge,
}

use Size::{Broken, Huge, Large, Medium, Small, Uncapped};

impl Size {
    pub const WORDS: [&str; 6] = ["small", "broken", "medium", "large", "uncapped", "huge"];

    /// The word that selects it.
    pub fn word(self) -> &'static str {
        Self::WORDS[self as usize]
    }
}

/// The bounds of every case, unless it says otherwise.
const BOUNDS: &str =
    "events=unlimited crashes=0 restarts=0 drops=0 duplicates=0 partitions=0 messages=unlimited";

pub const PROTOCOLS: [Protocol; 8] = [
    Protocol {
        name: "two_phase",
        settings: "",
        spin_offset: 0,
        persistent: false,
        symmetric: true,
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
        persistent: false,
        symmetric: true,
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
        persistent: false,
        symmetric: true,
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
        persistent: false,
        symmetric: true,
        cases: &[
            Instance(Small, "REPLICAS=3 TRANSFERS=2", 98_057, 10),
            Instance(Broken, "ATOMIC_APPLY=false REPLICAS=5", 0, 12),
            Instance(Medium, "REPLICAS=4 TRANSFERS=1 timers=2", 910_508, 13),
            Instance(Large, "REPLICAS=3 TRANSFERS=2 timers=2 drops=1", 2_580_134, 13),
            Instance(Large, "REPLICAS=5 TRANSFERS=1", 3_884_712, 12),
        ],
    },
    Protocol {
        name: "kafka_truncation",
        settings: "RECORDS=2 LAST_EPOCH=2 FIXED=true crashes=2 restarts=2",
        spin_offset: 1,
        persistent: false,
        symmetric: false,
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
        persistent: false,
        symmetric: true,
        cases: &[
            Instance(Small, "ENTRIES=2 drops=0", 145_303, 2),
            Instance(Broken, "FIXED=false", 0, 2),
            Instance(Medium, "ENTRIES=2", 1_122_564, 2),
            Instance(Large, "ENTRIES=1 messages=3", 2_683_518, 3),
            Instance(Large, "ENTRIES=3", 4_163_718, 2),
        ],
    },
    Protocol {
        name: "raft_replication",
        settings: "SERVERS=3 TERMS=2 ENTRIES=2 FIXED=true",
        spin_offset: 0,
        persistent: true,
        symmetric: true,
        cases: &[
            Instance(Small, "SERVERS=2", 5_643, 32),
            Instance(Small, "TERMS=1 ENTRIES=1", 13_928, 32),
            Instance(Broken, "FIXED=false TERMS=1", 0, 48),
            Instance(Uncapped, "TERMS=1 ENTRIES=2", 427_163, 32),
            Instance(Uncapped, "SERVERS=2 TERMS=3", 402_298, 40),
            Instance(Huge, "TERMS=2 ENTRIES=1", 0, 64),
            Instance(Huge, "TERMS=3", 0, 96),
        ],
    },
    Protocol {
        name: "vsr",
        settings: "REPLICAS=3 LAST_VIEW=2 VALUES=2 TRUNCATE_BUG=false",
        spin_offset: 0,
        persistent: true,
        symmetric: false,
        cases: &[
            Instance(Small, "VALUES=1", 33_164, 32),
            Instance(Small, "VALUES=1 TRUNCATE_BUG=true", 31_880, 32),
            Instance(Broken, "TRUNCATE_BUG=true", 0, 48),
            Instance(Uncapped, "LAST_VIEW=1", 372_194, 32),
            Instance(Uncapped, "LAST_VIEW=3 VALUES=1", 1_016_479, 40),
            Instance(Huge, "VALUES=2", 0, 64),
        ],
    },
];

/// One instance, as all three tools are given it.
pub struct Case {
    pub protocol: &'static Protocol,
    pub name: String,
    pub size: Size,
    /// The number of reachable states, if they have been counted.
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
        let network: &str = if protocol.persistent { " persistent" } else { "" };
        let name: String = format!("{}{network} {changes}", protocol.name);
        Self { protocol, name, size, states: (states != 0).then_some(states), slots, settings }
    }

    /// The arguments of `murphy check` and `murphy count`.
    pub fn murphy_arguments(&self) -> String {
        let options = self.settings.iter().map(|(name, value)| {
            let flag: &str = if name.starts_with(char::is_uppercase) { "set" } else { "bound" };
            format!(" --{flag} {name}={value}")
        });
        let network: &str = if self.protocol.persistent { " --network persistent" } else { "" };
        format!("corpus/{}.mph{network}{}", self.protocol.name, options.collect::<String>())
    }
}
