//! What an auditor is told beside the answer.
//!
//! An answer such as "safe" means little without the bounds, the overrides and the properties that
//! it is about. The code that verifies a claim lists those here. The report prints the lists and the
//! gate reads the very same ones, so the two cannot disagree.

use super::obligation::Obligation;
use super::overrides::Overrides;

/// What a verified claim is about.
#[derive(Clone, Debug, Default)]
pub struct Scope {
    /// Whether the claim follows a prefix, leaves a property out, or drops or replaces an axiom.
    pub is_narrowed: bool,
    /// What replaces a model's own constants, bounds and network.
    pub overrides: Overrides,
    /// All that the source states.
    pub stated: Vec<Obligation>,
    /// What the answer establishes of that, if the claim is not narrowed.
    pub established: Option<Obligation>,
    facts: Vec<Fact>,
}

/// What a scope says on one topic.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Fact {
    /// What is listed.
    pub topic: Topic,
    /// The list. It may hold any text from the certificate.
    pub items: Vec<String>,
}

impl Scope {
    /// A scope with no facts yet.
    pub fn new(is_narrowed: bool) -> Self {
        Self { is_narrowed, ..Self::default() }
    }

    /// Whether the claim is about anything but the source as it is written.
    pub fn is_altered(&self) -> bool {
        self.is_narrowed || !self.overrides.is_empty()
    }

    /// Adds a list, which is printed after those before it, even if it is empty.
    pub fn add(&mut self, topic: Topic, items: impl IntoIterator<Item = impl ToString>) {
        let items = items.into_iter().map(|item| item.to_string()).collect();
        self.facts.push(Fact { topic, items });
    }

    /// Adds a list of one item.
    pub fn add_one(&mut self, topic: Topic, item: impl ToString) {
        self.add(topic, [item]);
    }

    /// The facts, in the order in which they were added.
    pub fn facts(&self) -> &[Fact] {
        &self.facts
    }

    /// The list on a topic. It is empty if this kind of claim does not have that topic.
    pub fn items(&self, topic: Topic) -> &[String] {
        let fact = self.facts.iter().find(|fact| fact.topic == topic);
        fact.map_or(&[], |fact| &fact.items)
    }
}

/// What a fact lists.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Topic {
    /// A model's title.
    Model,
    /// The files that a model uses, by their paths from its folder.
    Uses,
    /// The constants, bounds and network that replace the source's, and any fixed prefix.
    Overrides,
    /// The network in force.
    Network,
    /// The bounds in force.
    Bounds,
    /// The properties of a model or a circuit that the claim covers.
    Properties,
    /// The safety properties that a claim about safety does not cover.
    LeftOut,
    /// The properties that a counterexample violates.
    Violated,
    /// The `reachable` that a witness makes true.
    Reached,
    /// The bounds at any value of which the answer holds.
    AnyValue,
    /// The other bounds that have a limit, each with that limit. The answer says nothing beyond them.
    StillBinding,
    /// The source's properties that need certificates of their own: a model's other `reachable`s,
    /// or a theory's other properties.
    OtherProperties,
    /// A model's progress properties that the claim is not about. Each is a claim of its own.
    OtherProgress,
    /// What a progress property assumes of a timeline.
    Fairness,
    /// That the clock stops at the bound `time`, if the model of a progress claim uses the clock.
    ClockStops,
    /// The nodes that have a timer in a loop that is due after that, and so cannot fire.
    LateTimers,
    /// How many instances a progress property has.
    Instances,
    /// That it has none, and so holds whatever it says.
    Vacuous,
    /// The positions of some whose trigger is never true, so that they hold for nothing. There may
    /// be more.
    NeverTriggered,
    /// The position of the instance that is violated.
    Instance,
    /// The number of events in the loop that violates it.
    Loop,
    /// A theory's name.
    Theory,
    /// The property of a theory that is asked about, if any is.
    Property,
    /// The axioms that are left out.
    Dropped,
    /// The axioms that are replaced, with their new formulas.
    Replaced,
    /// Whether a theory's time is finite or stutters.
    Time,
    /// The sizes of the frames that a search covers. Only a search has this.
    Class,
    /// The frame on which a search found its model or countermodel.
    Frame,
    /// The frame that the theory declares.
    DeclaredFrame,
    /// The number of frames that were checked.
    Frames,
    /// Where a theory, rendered as Markdown, looks different from what was read.
    Markdown,
    /// The number of variables in a formula.
    Variables,
    /// The number of its clauses.
    Clauses,
    /// The sizes of a circuit.
    Circuit,
}

impl Topic {
    /// Its key in JSON. In text it has spaces for the underscores.
    pub fn label(self) -> &'static str {
        match self {
            Self::Model => "model",
            Self::Uses => "uses",
            Self::Overrides => "overrides",
            Self::Network => "network",
            Self::Bounds => "bounds",
            Self::Properties => "properties",
            Self::LeftOut => "left_out",
            Self::Violated => "violated",
            Self::Reached => "reached",
            Self::AnyValue => "any_value",
            Self::StillBinding => "still_binding",
            Self::OtherProperties => "other_properties",
            Self::OtherProgress => "other_progress",
            Self::Fairness => "fairness",
            Self::ClockStops => "clock_stops",
            Self::LateTimers => "late_timers",
            Self::Instances => "instances",
            Self::Vacuous => "vacuous",
            Self::NeverTriggered => "never_triggered",
            Self::Instance => "instance",
            Self::Loop => "loop",
            Self::Theory => "theory",
            Self::Property => "property",
            Self::Dropped => "dropped",
            Self::Replaced => "replaced",
            Self::Time => "time",
            Self::Class => "class",
            Self::Frame => "frame",
            Self::DeclaredFrame => "scope",
            Self::Frames => "frames",
            Self::Markdown => "markdown",
            Self::Variables => "variables",
            Self::Clauses => "clauses",
            Self::Circuit => "circuit",
        }
    }
}
