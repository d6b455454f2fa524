//! What a certificate claims: a question and its answer.
//!
//! The questions of every logic are here, whichever logics are built in. So a checker that lacks
//! one can still open such a certificate, and say what it lacks.

use std::fmt;

use bincode::{Decode, Encode};
use sha2::{Digest as _, Sha256};

pub use crate::answer::{Answer, AnswerKind, UnknownWord};
use crate::codec;
use crate::timeline::Event;

/// The version of the semantics that claims are made in.
pub const SEMANTICS: u32 = 1;

/// What is hashed before a question, so that a claim id is the hash of nothing else.
const CLAIM_ID_PREFIX: &[u8] = b"murphy claim, semantics 1\0";

/// How many hexadecimal digits of its claim id stand in a certificate's file name.
const ID_DIGITS_IN_A_NAME: usize = 16;

/// A SHA-256 hash. It is shown in hexadecimal.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Encode, Decode)]
pub struct Digest(pub [u8; Digest::BYTES]);

impl Digest {
    /// The bytes in a hash.
    pub const BYTES: usize = 32;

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
        let is_unbounded = matches!(&self.question, Question::Circuit(it) if it.events.is_none());
        let prefix = if self.answer == Answer::Safe && !is_unbounded { "bounded-" } else { "" };
        let id = self.question.id().to_string();
        format!("{prefix}{}-{id:.ID_DIGITS_IN_A_NAME$}.wcert", self.answer.word())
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
    /// About a circuit.
    Circuit(CircuitQuestion),
}

impl Question {
    /// The claim id: the same for every answer, engine and container version.
    pub fn id(&self) -> Digest {
        Digest::of(&[CLAIM_ID_PREFIX, &codec::encode(self)].concat())
    }

    /// The hash of the normalised source, or of the section that holds a formula or a circuit.
    pub fn source_hash(&self) -> Digest {
        match self {
            Self::Model(question) => Digest::of(question.subject.source.as_bytes()),
            Self::Theory(question) => Digest::of(question.source.as_bytes()),
            Self::Formula(hash) => *hash,
            Self::Circuit(question) => question.circuit,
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

/// How a model's messages travel.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Encode, Decode)]
pub enum Network {
    /// Messages arrive in any order.
    #[default]
    Unordered,
    /// Messages from one node to another arrive in the order in which they were sent.
    Fifo,
    /// A message that was sent can arrive any number of times.
    Persistent,
}

impl Network {
    /// Its name in a model, and after `--network`.
    pub fn name(self) -> &'static str {
        match self {
            Self::Unordered => "unordered",
            Self::Fifo => "fifo",
            Self::Persistent => "persistent",
        }
    }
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
    /// A settled state.
    Settled,
    /// A violation of some instance of this progress property.
    Progress(String),
}

/// A question about a theory.
#[derive(Clone, Debug, Default, PartialEq, Eq, Encode, Decode)]
pub struct TheoryQuestion {
    /// The normalised source.
    pub source: String,
    /// The axioms that are left out, strictly ascending.
    pub dropped: Vec<String>,
    /// Axioms with the formulas that replace theirs, strictly ascending by label.
    pub replaced: Vec<(String, String)>,
    /// The property asked about. Without one, the question is whether the axioms have a model.
    pub property: Option<String>,
    /// The frames asked about. Without a class, the question is about the declared frame.
    pub class: Option<Class>,
}

/// Every frame up to these sizes, which are inclusive.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Encode, Decode)]
pub struct Class {
    /// The most points.
    pub points: u32,
    /// The most values. The least is the number declared, or 1.
    pub values: u32,
    /// The most stages.
    pub stages: u32,
    /// The most quorums, the whole set of points among them.
    pub quorums: u32,
}

/// Whether a run of a circuit violates a property.
#[derive(Clone, Debug, PartialEq, Eq, Encode, Decode)]
pub struct CircuitQuestion {
    /// The hash of the first `Circuit` section.
    pub circuit: Digest,
    /// The most steps in a run. Without it, runs of every length are asked about.
    pub events: Option<u64>,
    /// The positions of the properties that are not asked about, strictly ascending.
    pub left_out: Vec<u32>,
}
