//! How each operator is written, and how tightly it binds.

use super::tree::Modality::{Earlier, Later, Member, Next, Previous, Quorum, SoFar};
use super::tree::Unary::{All, Any, Is, Not};
use super::tree::{Binary, Binder, Truth, TruthTest, Unary};

/// The words that begin a statement.
pub const KEYWORDS: &[&str] = &[
    "theory",
    "points",
    "values",
    "stages",
    "time",
    "quorums",
    "predicate",
    "let",
    "axiom",
    "property",
];

/// The ways to write `=` between terms.
pub const EQUAL: &[&str] = &["=", "=="];
/// The ways to write its negation.
pub const UNEQUAL: &[&str] = &["≠", "!="];

/// The reserved words and the signs that are in no other table. `=>` is here only to be refused.
const OTHERS: &[&str] = &["latest", "twined", "=>", "(", ")", "{", "}", ",", ".", ":", ";", "/"];

/// The ways to write one thing.
#[derive(Clone, Copy, Debug)]
pub struct Spelled<T> {
    /// The usual ones come first.
    pub spellings: &'static [&'static str],
    /// What they stand for.
    pub meaning: T,
}

const fn spelled<T>(spellings: &'static [&'static str], meaning: T) -> Spelled<T> {
    Spelled { spellings, meaning }
}

/// The unary operators. One spelling may stand for several, of which the outermost comes first.
pub const UNARY: &[Spelled<&[Unary]>] = &[
    spelled(&["¬", "!", "not"], &[Not]),
    spelled(&["◇", "⋄", "diamond", "somewhere"], &[Any(Member)]),
    spelled(&["□", "box", "everywhere"], &[All(Member)]),
    spelled(&["∃ꟴ", "∃Q", "existsQ"], &[Any(Quorum)]),
    spelled(&["∀ꟴ", "∀Q", "forallQ"], &[All(Quorum)]),
    spelled(&["quorum", "someQuorumEveryPoint"], &[Any(Quorum), All(Member)]),
    spelled(&["contra", "everyQuorumSomePoint"], &[All(Quorum), Any(Member)]),
    spelled(&["someQuorumSomePoint"], &[Any(Quorum), Any(Member)]),
    spelled(&["everyQuorumEveryPoint"], &[All(Quorum), All(Member)]),
    spelled(&["T"], &[Is(TruthTest::True)]),
    spelled(&["F"], &[Is(TruthTest::False)]),
    spelled(&["B"], &[Is(TruthTest::Both)]),
    spelled(&["TB"], &[Is(TruthTest::TrueOrBoth)]),
    spelled(&["TF"], &[Is(TruthTest::TrueOrFalse)]),
    spelled(&["FB"], &[Is(TruthTest::FalseOrBoth)]),
    spelled(&["yesterday"], &[Any(Previous)]),
    spelled(&["tomorrow"], &[Any(Next)]),
    spelled(&["once"], &[Any(Earlier)]),
    spelled(&["historically"], &[All(Earlier)]),
    spelled(&["past"], &[Any(SoFar)]),
    spelled(&["sometime"], &[Any(Later)]),
    spelled(&["forever"], &[All(Later)]),
    spelled(&["infinitely"], &[All(Later), Any(Later)]),
    spelled(&["ultimately"], &[Any(Later), All(Quorum), All(Member), All(Later)]),
];

/// The binary operators.
pub const BINARY: &[Spelled<Binary>] = &[
    spelled(&["∧", "&", "&&", "and"], Binary::And),
    spelled(&["⊕", "^", "xor"], Binary::Xor),
    spelled(&["∨", "|", "||", "or"], Binary::Or),
    spelled(&["→", "->"], Binary::WeakImplies),
    spelled(&["⇀", "-\\"], Binary::StrongImplies),
    spelled(&["≤", "<="], Binary::Below),
    spelled(&["≡", "<=>"], Binary::Same),
];

/// Each binder but `latest`.
pub const BINDERS: &[Spelled<Binder>] = &[
    spelled(&["∀", "forall"], Binder::Forall),
    spelled(&["∃", "exists"], Binder::Exists),
    spelled(&["∃⁰¹", "∃01", "affine"], Binder::Affine),
    spelled(&["∃¹", "∃1", "∃!", "unique"], Binder::Unique),
    spelled(&["μ", "µ", "mu"], Binder::Least),
    spelled(&["ν", "nu"], Binder::Greatest),
];

/// How tightly an operator binds, from the loosest.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Strength {
    /// `≡`
    Same,
    /// `≤`
    Below,
    /// `→` and `⇀`, which alone group to the right.
    Implication,
    /// `∨`
    Or,
    /// `⊕`
    Xor,
    /// `∧`
    And,
    /// `¬` and the other signs that stand before their operand.
    Prefix,
}

impl Strength {
    /// The strength of a binary operator.
    pub fn of(operator: Binary) -> Self {
        match operator {
            Binary::Same => Self::Same,
            Binary::Below => Self::Below,
            Binary::WeakImplies | Binary::StrongImplies => Self::Implication,
            Binary::Or => Self::Or,
            Binary::Xor => Self::Xor,
            Binary::And => Self::And,
        }
    }

    /// The next tighter one. Nothing is tighter than a prefix.
    pub fn tighter(self) -> Self {
        match self {
            Self::Same => Self::Below,
            Self::Below => Self::Implication,
            Self::Implication => Self::Or,
            Self::Or => Self::Xor,
            Self::Xor => Self::And,
            Self::And | Self::Prefix => Self::Prefix,
        }
    }
}

/// What `text` spells in `table`.
pub(super) fn meaning<T: Copy>(table: &[Spelled<T>], text: &str) -> Option<T> {
    table.iter().find(|row| row.spellings.contains(&text)).map(|row| row.meaning)
}

/// Every sign, and every reserved word but the keywords.
pub(super) fn signs_and_words() -> impl Iterator<Item = &'static str> {
    let unary = UNARY.iter().flat_map(|row| row.spellings);
    let binary = BINARY.iter().flat_map(|row| row.spellings);
    let binders = BINDERS.iter().flat_map(|row| row.spellings);
    let tabled = unary.chain(binary).chain(binders).chain(EQUAL).chain(UNEQUAL).chain(OTHERS);
    tabled.copied().chain(Truth::ALL.map(Truth::letter))
}
