//! What a certificate claims: a question and its answer.

use std::fmt;

use bincode::{Decode, Encode};
use sha2::{Digest as _, Sha256};

use crate::{codec, mph::Network, theory::TheoryQuestion, timeline::Event};

/// The version of the semantics that claims are made in.
pub const SEMANTICS: u32 = 1;

/// A SHA-256 hash. It is shown in hexadecimal.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Encode, Decode)]
pub struct Digest(pub [u8; 32]);

impl Digest {
    /// The hash of `bytes`.
    pub fn of(bytes: &[u8]) -> Self {
        Self(Sha256::digest(bytes).into())
    }
}

impl fmt::Display for Digest {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.iter().try_for_each(|byte| write!(f, "{byte:02x}"))
    }
}

/// The head of a container.
#[derive(Clone, Debug, PartialEq, Eq, Encode, Decode)]
pub enum Manifest {
    /// A `.wcert`: one claim, whose evidence is in the sections.
    Certificate(Box<Claim>),
    /// A `.wpk`: the name and the claim id of each certificate section, in order.
    Package(Vec<(String, Digest)>),
}

/// A question with its answer.
#[derive(Clone, Debug, PartialEq, Eq, Encode, Decode)]
pub struct Claim {
    /// The version of the semantics.
    pub semantics: u32,
    /// What is asked.
    pub question: Question,
    /// What the evidence is to establish.
    pub answer: Answer,
}

impl Claim {
    /// The name of its certificate in a package.
    pub fn file_name(&self) -> String {
        let prefix = if self.answer == Answer::Safe { "bounded-" } else { "" };
        format!("{prefix}{}-{:.16}.wcert", self.answer.parts().0, self.question.id().to_string())
    }
}

/// What is asked.
#[derive(Clone, Debug, PartialEq, Eq, Encode, Decode)]
pub enum Question {
    /// About a protocol or a set of strands.
    Model(ModelQuestion),
    /// About a three-valued modal theory.
    Theory(TheoryQuestion),
    /// Whether the formula in the `Cnf` section, which has this hash, is satisfiable.
    Formula(Digest),
}

impl Question {
    /// The claim id: the same for every answer, engine and container version.
    pub fn id(&self) -> Digest {
        Digest::of(&[b"murphy claim, semantics 1\0".as_slice(), &codec::encode(self)].concat())
    }

    /// The hash of the normalised source, or of a formula's `Cnf` section.
    pub fn source_hash(&self) -> Digest {
        match self {
            Self::Model(question) => Digest::of(question.subject.source.as_bytes()),
            Self::Theory(question) => Digest::of(question.source.as_bytes()),
            Self::Formula(hash) => *hash,
        }
    }
}

/// A model with its overrides.
#[derive(Clone, Debug, Default, PartialEq, Eq, Encode, Decode)]
pub struct Subject {
    /// The normalised source.
    pub source: String,
    /// Constants with the expressions that replace theirs, strictly ascending by name.
    pub constants: Vec<(String, String)>,
    /// Bounds with the expressions (or `unlimited`) that replace theirs, strictly ascending by name.
    pub bounds: Vec<(String, String)>,
    /// The network that replaces the model's.
    pub network: Option<Network>,
}

/// A question about a model.
#[derive(Clone, Debug, PartialEq, Eq, Encode, Decode)]
pub struct ModelQuestion {
    /// The model.
    pub subject: Subject,
    /// Only timelines that begin with these events are asked about. They count towards every bound.
    pub after: Vec<Event>,
    /// What is looked for.
    pub goal: Goal,
}

/// What a question about a model looks for.
#[derive(Clone, Debug, PartialEq, Eq, Encode, Decode)]
pub enum Goal {
    /// A violation of `NoFailure` or of one of these properties, which are in declared order.
    Safety(Vec<String>),
    /// A state in which this `reachable` is true.
    Reach(String),
}

/// What a certificate answers.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Encode, Decode)]
pub enum Answer {
    /// No timeline within the bounds violates the properties.
    Safe,
    /// A timeline of this length violates one.
    Counterexample(u64),
    /// No timeline shorter than this violates one. It says nothing about the others.
    NoneShorter(u64),
    /// A timeline of this length ends where the `reachable` is true.
    Reachable(u64),
    /// No timeline within the bounds does.
    Unreachable,
    /// The formula has a satisfying assignment.
    Satisfiable,
    /// It has none.
    Unsatisfiable,
    /// The axioms have a model, and the property is valid in all of them, on every frame asked about.
    Holds,
    /// The axioms have no model on any frame asked about.
    Inconsistent,
    /// The axioms have a model. No property was asked about.
    Consistent,
    /// The frame at this position of the class (0 for a declared frame) has a countermodel.
    Countermodel(u64),
    /// No frame before this position has one. It says nothing about the others.
    NoEarlierFrame(u64),
}

impl Answer {
    /// The answer's word, its number if it has one, and what it means, with `#` for the number.
    pub fn parts(self) -> (&'static str, Option<u64>, &'static str) {
        use Answer::*;
        match self {
            Safe => ("safe", None, "no violation within the stated bounds"),
            Counterexample(n) => ("counterexample", Some(n), "a violation at length #"),
            NoneShorter(n) => ("no-shorter-timeline", Some(n), "only lengths below # are clear"),
            Reachable(n) => ("reachable", Some(n), "a witness of length #"),
            Unreachable => ("unreachable", None, "no witness within the stated bounds"),
            Satisfiable => ("satisfiable", None, "an assignment makes every clause true"),
            Unsatisfiable => ("unsatisfiable", None, "no assignment makes every clause true"),
            Holds => ("holds", None, "the property is valid in the stated scope"),
            Inconsistent => ("inconsistent", None, "the axioms have no model in the stated scope"),
            Consistent => ("consistent", None, "the axioms have a model"),
            Countermodel(n) => ("countermodel", Some(n), "the property fails on frame #"),
            NoEarlierFrame(n) => ("no-earlier-frame", Some(n), "only frames below # are clear"),
        }
    }
}

impl fmt::Display for Answer {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (word, number, meaning) = self.parts();
        write!(f, "{word}: {}", meaning.replace('#', &number.unwrap_or(0).to_string()))
    }
}
