//! The tour: the theories of the corpus, experiments on them, and the outcome expected of each.
//! The verdicts are those that 3μQL Explorer publishes for the same scenarios.

use crate::Error;
use crate::theory::{Bounds, Notation, Options, Report, Status, Task, Theory, format_theory};

/// A file of the corpus: its stem and its text.
type Source = (&'static str, &'static str);

macro_rules! corpus {
    ($stem:literal) => {
        ($stem, include_str!(concat!("../../../corpus/", $stem, ".md")))
    };
}

const VOTING: Source = corpus!("voting");
const BRACHA: Source = corpus!("bracha");
const CRUSADER: Source = corpus!("crusader");
const RELIABLE: Source = corpus!("simple_reliable");
const PAXOS: Source = corpus!("paxos");
const SIMPLER: Source = corpus!("paxos_simpler");

/// Edits that shrink Simpler Paxos to one point and one stage.
const ALONE: &[(&str, &str)] = &[
    ("points a b c", "points a"),
    ("stages 3", "stages 1"),
    ("quorums {a,b} {a,c} {b,c}", "quorums {a}"),
];

/// One check or search, with its expected outcome.
#[derive(Clone, Copy, Default)]
pub(super) struct Scenario {
    pub key: &'static str,
    /// What it shows.
    pub about: &'static str,
    source: Source,
    /// Pieces of the source's text, with what stands in their place.
    edits: &'static [(&'static str, &'static str)],
    dropped: &'static [&'static str],
    replaced: &'static [(&'static str, &'static str)],
    /// If empty, every property.
    selected: &'static [&'static str],
    pub search: Option<Search>,
    /// The number of properties that hold.
    hold: usize,
    refuted: &'static [&'static str],
    inconsistent: bool,
}

/// The size of a frame.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
struct Size {
    points: usize,
    values: usize,
    stages: usize,
}

/// The bounds of a search, and what it should find.
#[derive(Clone, Copy)]
pub(super) struct Search {
    most: Size,
    frames: usize,
    consistent_frames: usize,
    /// The frame of the minimal countermodel.
    found: Option<Size>,
}

impl Search {
    fn bounds(self) -> Bounds {
        Bounds {
            max_points: self.most.points as u32,
            max_values: Some(self.most.values as u32),
            max_stages: self.most.stages as u32,
            ..Bounds::default()
        }
    }

    fn surprise(self, report: &Report) -> Option<String> {
        let Self { frames, consistent_frames, found, .. } = self;
        let minimal = report.properties().iter().find(|result| result.is_minimal());
        let size = minimal.and_then(|result| result.countermodel()).map(|model| Size {
            points: model.points().len(),
            values: model.values().len(),
            stages: model.stages(),
        });
        let counts = &report.statistics;
        if counts.frames == frames && counts.consistent_frames == consistent_frames && size == found
        {
            return None;
        }
        Some(format!(
            "{consistent_frames} of {frames} frames should be consistent, \
             with a least countermodel of {found:?}"
        ))
    }
}

impl Scenario {
    fn plain(source: Source, hold: usize, about: &'static str) -> Self {
        Self { key: source.0, about, source, hold, ..Self::default() }
    }

    /// A scenario that selects only properties which it refutes.
    fn refuting(
        key: &'static str,
        source: Source,
        refuted: &'static [&'static str],
        about: &'static str,
    ) -> Self {
        Self { key, about, source, selected: refuted, refuted, ..Self::default() }
    }

    fn without(self, dropped: &'static [&'static str]) -> Self {
        Self { dropped, ..self }
    }

    fn searching(self, search: Search) -> Self {
        Self { search: Some(search), ..self }
    }

    pub fn task(&self, options: &Options) -> Result<Task, Error> {
        let edit = |text: String, &(old, new): &(&str, &str)| text.replace(old, new);
        let mut theory = Theory::parse(&self.edits.iter().fold(self.source.1.into(), edit))?;
        if !self.edits.is_empty() {
            // The prose describes the original, and must not go into a certificate for this one.
            theory = Theory::parse(&format_theory(&theory, Notation::Unicode))?;
        }
        for label in self.dropped {
            theory.drop_axiom(label)?;
        }
        for (label, formula) in self.replaced {
            theory.replace_axiom(label, formula)?;
        }
        let selected: Vec<String> = self.selected.iter().map(|&label| label.into()).collect();
        let options = Options {
            properties: Some(selected).filter(|labels| !labels.is_empty()),
            ..options.clone()
        };
        Task::new(&theory, self.search.map(Search::bounds).as_ref(), &options)
    }

    /// The command that does the same in Murphy's repository, unless the source is edited.
    pub fn command(&self) -> Option<String> {
        let verb: &str = if self.search.is_some() { "search" } else { "check" };
        let mut words: Vec<String> = vec![format!("murphy {verb} corpus/{}.md", self.source.0)];
        let quoted = |text: &str| {
            if text.contains(['!', '?', ' ']) { format!("'{text}'") } else { text.into() }
        };
        words.extend(self.dropped.iter().map(|label| format!("--drop {}", quoted(label))));
        words.extend(
            self.replaced.iter().map(|(label, formula)| format!("--replace '{label}={formula}'")),
        );
        words.extend(self.selected.iter().map(|label| format!("--property {}", quoted(label))));
        if let Some(Search { most: Size { points, values, stages }, .. }) = self.search {
            words
                .push(format!("--max-points {points} --max-values {values} --max-stages {stages}"));
        }
        self.edits.is_empty().then(|| words.join(" "))
    }

    /// How `report` differs from what is expected, if it does.
    pub fn surprise(&self, report: &Report) -> Option<String> {
        let with = |status: Status| {
            report.properties().iter().filter(move |result| result.status() == status)
        };
        let refuted: Vec<&str> = with(Status::Counterexample).map(|result| result.name()).collect();
        if report.status() == Status::Unknown {
            return Some(format!("it is undecided: {}", report.reason()));
        }
        if self.inconsistent != (report.status() == Status::Inconsistent) {
            return Some(format!(
                "the axioms should {}have a model",
                if self.inconsistent { "not " } else { "" }
            ));
        }
        if refuted != self.refuted || with(Status::Holds).count() != self.hold {
            return Some(format!(
                "{} properties should hold, and {:?} fail",
                self.hold, self.refuted
            ));
        }
        self.search?.surprise(report)
    }
}

pub(super) fn scenarios() -> Vec<Scenario> {
    [theories(), experiments(), searches()].concat()
}

fn theories() -> Vec<Scenario> {
    let plain = Scenario::plain;
    vec![
        Scenario {
            refuted: &[
                "BrokenIsTrue",
                "CrispExcludedMiddle",
                "StrongCurrying",
                "UniqueIsCrisp",
                "TrueWitness",
            ],
            ..plain(
                corpus!("basics"),
                7,
                "Three truth values, two of them valid, and two implications.",
            )
        },
        Scenario {
            refuted: &["UnfoldingRequiresMonotonicity"],
            ..plain(corpus!("fixedpoints"), 7, "Fixed points express time, and need not unfold.")
        },
        Scenario {
            refuted: &["CurrentBoxIsGlobal"],
            ..plain(corpus!("semitopology"), 9, "The modalities on the current quorum and on all.")
        },
        plain(VOTING, 3, "Observers of a vote agree when any three quorums meet."),
        plain(BRACHA, 5, "Bracha's broadcast, with one faulty participant in four."),
        plain(CRUSADER, 4, "Crusader agreement, with one faulty participant in four."),
        plain(RELIABLE, 2, "Propose, accept and decide, with no failures."),
        plain(corpus!("simple_crashes"), 2, "The same when participants may crash."),
        plain(corpus!("simple_eventual"), 2, "The same when progress is only eventual."),
        plain(
            corpus!("simple_eventual_crashes"),
            2,
            "The same with crashes and eventual progress.",
        ),
        plain(PAXOS, 4, "Paxos over three rounds."),
        plain(SIMPLER, 3, "Paxos without its send phase."),
    ]
}

fn experiments() -> Vec<Scenario> {
    let refuting = Scenario::refuting;
    vec![
        Scenario {
            edits: &[
                ("points alice bob carol dave", "points alice"),
                (
                    "quorums {alice,bob,carol} {alice,bob,dave} {alice,carol,dave} {bob,carol,dave}",
                    "quorums {alice}",
                ),
                (
                    "axiom BrDeliver!:",
                    "axiom BrDeliverExistential!: (∃v. ∃Q□ready(v)) → ∃v. dlvr(v)\nproperty OriginalDeliverForward:",
                ),
            ],
            ..refuting(
                "bracha_weakened",
                BRACHA,
                &["OriginalDeliverForward", "BrValidity"],
                "On one point, delivering some value is weaker than delivering each ready one.",
            )
        },
        refuting(
            "voting_without_correct",
            VOTING,
            &["Agreement"],
            "Agreement needs a quorum of correct voters.",
        )
        .without(&["Correct"]),
        Scenario {
            replaced: &[("Observe!", "∃Q□vote → observe"), ("ObserveNot!", "∃Q□¬vote → ¬observe")],
            selected: &["Agreement", "UnanimousTrueDelivery"],
            hold: 1,
            ..refuting(
                "voting_unreliable",
                VOTING,
                &["UnanimousTrueDelivery"],
                "Observers that may fail still agree, but may miss the result.",
            )
        },
        refuting(
            "bracha_without_echo_affine",
            BRACHA,
            &["BrConsistency"],
            "Echoing two values lets two be delivered.",
        )
        .without(&["BrEchoAffine"]),
        refuting(
            "bracha_without_relay",
            BRACHA,
            &["BrTotality"],
            "Without relaying, one participant may deliver alone.",
        )
        .without(&["BrReady!!"]),
        Scenario {
            replaced: &[("CaEcho1?", "∀v. echo1(v) → ∃Q◇input(v)")],
            ..refuting(
                "crusader_weak_echo_back",
                CRUSADER,
                &["CaValid2"],
                "With a weak implication, an output need not be a correct input.",
            )
        },
        refuting(
            "crusader_without_echo_affine",
            CRUSADER,
            &["CaAgree"],
            "Two second echoes break agreement.",
        )
        .without(&["CaEcho2Affine"]),
        refuting(
            "simple_without_progress",
            RELIABLE,
            &["ProposerDecides"],
            "Backward rules alone force no decision.",
        )
        .without(&["SimpDecide!"]),
        Scenario {
            key: "paxos_unused_axioms",
            ..Scenario::plain(PAXOS, 4, "In this frame, two axioms of Paxos are not needed.")
        }
        .without(&["PaxSend?", "PaxPropose01"]),
        Scenario {
            edits: ALONE,
            ..refuting(
                "spax_without_write_affine",
                SIMPLER,
                &["Agreement"],
                "On one point, two writes give two decisions.",
            )
            .without(&["SPaxWrite01"])
        },
        Scenario {
            edits: ALONE,
            ..refuting(
                "spax_without_accept_back",
                SIMPLER,
                &["Validity"],
                "On one point, a value that nobody wrote can be decided.",
            )
            .without(&["SPaxAccept?"])
        },
        Scenario {
            edits: &[(
                "property CaLive:",
                "property OutputAffine: ∃⁰¹v. output(v)\nproperty CaLive:",
            )],
            ..refuting(
                "crusader_output_not_unique",
                CRUSADER,
                &["OutputAffine"],
                "One participant may output two values.",
            )
        },
        Scenario {
            key: "paxos_finite_boundary",
            edits: &[("time stutter", "time finite")],
            inconsistent: true,
            ..Scenario::plain(PAXOS, 0, "When time ends, nothing happens ultimately.")
        },
    ]
}

fn searches() -> Vec<Scenario> {
    let refuting = Scenario::refuting;
    vec![
        refuting(
            "search_choices",
            corpus!("choices"),
            &["AtMostOne"],
            "A correct participant may choose twice.",
        )
        .searching(Search {
            most: Size { points: 1, values: 2, stages: 1 },
            frames: 2,
            consistent_frames: 2,
            found: Some(Size { points: 1, values: 2, stages: 1 }),
        }),
        Scenario {
            key: "search_voting",
            ..Scenario::plain(VOTING, 3, "Voting works in every small frame.")
        }
        .searching(Search {
            most: Size { points: 3, values: 2, stages: 2 },
            frames: 72,
            consistent_frames: 36,
            found: None,
        }),
        refuting(
            "search_voting_without_correct",
            VOTING,
            &["Agreement"],
            "Two faulty voters are the fewest that split observers.",
        )
        .without(&["Correct"])
        .searching(Search {
            most: Size { points: 3, values: 2, stages: 2 },
            frames: 4,
            consistent_frames: 4,
            found: Some(Size { points: 2, values: 1, stages: 1 }),
        }),
        Scenario {
            key: "search_paxos_simpler",
            selected: &["Agreement"],
            ..Scenario::plain(SIMPLER, 1, "Simpler Paxos agrees in every small frame.")
        }
        .searching(Search {
            most: Size { points: 2, values: 2, stages: 3 },
            frames: 12,
            consistent_frames: 12,
            found: None,
        }),
        refuting(
            "search_paxos_simpler_without_write_affine",
            SIMPLER,
            &["Agreement"],
            "The very first frame shows why a leader writes once.",
        )
        .without(&["SPaxWrite01"])
        .searching(Search {
            most: Size { points: 2, values: 2, stages: 3 },
            frames: 1,
            consistent_frames: 1,
            found: Some(Size { points: 1, values: 2, stages: 1 }),
        }),
    ]
}
