//! How each operator is written. Of an operator's spellings, the usual ones come first.

use super::{Modality::*, Truth::*, Unary::*, *};

/// The words that begin a statement, with a space between each two.
pub const KEYWORDS: &str = "theory points values stages time quorums predicate let axiom property";

/// The truth values, in ascending order.
pub const CONSTANTS: [(&str, Truth); 3] = [("f", False), ("b", Both), ("t", True)];

/// Each unary operator's spellings, with the operators that it stands for, outermost first.
pub const UNARY: [(&[&str], &[Unary]); 24] = [
    (&["¬", "!", "not"], &[Not]),
    (&["◇", "⋄", "diamond", "somewhere"], &[Any(Member)]),
    (&["□", "box", "everywhere"], &[All(Member)]),
    (&["∃ꟴ", "∃Q", "existsQ"], &[Any(Quorum)]),
    (&["∀ꟴ", "∀Q", "forallQ"], &[All(Quorum)]),
    (&["quorum", "someQuorumEveryPoint"], &[Any(Quorum), All(Member)]),
    (&["contra", "everyQuorumSomePoint"], &[All(Quorum), Any(Member)]),
    (&["someQuorumSomePoint"], &[Any(Quorum), Any(Member)]),
    (&["everyQuorumEveryPoint"], &[All(Quorum), All(Member)]),
    (&["T"], &[Is(&[True])]),
    (&["F"], &[Is(&[False])]),
    (&["B"], &[Is(&[Both])]),
    (&["TB"], &[Is(&[True, Both])]),
    (&["TF"], &[Is(&[True, False])]),
    (&["FB"], &[Is(&[False, Both])]),
    (&["yesterday"], &[Any(Previous)]),
    (&["tomorrow"], &[Any(Next)]),
    (&["once"], &[Any(Earlier)]),
    (&["historically"], &[All(Earlier)]),
    (&["past"], &[Any(SoFar)]),
    (&["sometime"], &[Any(Later)]),
    (&["forever"], &[All(Later)]),
    (&["infinitely"], &[All(Later), Any(Later)]),
    (&["ultimately"], &[Any(Later), All(Quorum), All(Member), All(Later)]),
];

/// The strength of the implications, which alone associate to the right.
pub const IMPLICATION: u8 = 2;
/// The strength of a prefix operator.
pub const PREFIX: u8 = 6;

/// Each binary operator's spellings, and how tightly it binds.
pub const BINARY: [(&[&str], (Binary, u8)); 7] = [
    (&["∧", "&", "&&", "and"], (Binary::And, 5)),
    (&["⊕", "^", "xor"], (Binary::Xor, 4)),
    (&["∨", "|", "||", "or"], (Binary::Or, 3)),
    (&["→", "->"], (Binary::Weak, IMPLICATION)),
    (&["⇀", "-\\"], (Binary::Strong, IMPLICATION)),
    (&["≤", "<="], (Binary::Below, 1)),
    (&["≡", "<=>"], (Binary::Same, 0)),
];

/// The spellings of each binder but `latest`.
pub const BINDERS: [(&[&str], Binder); 6] = [
    (&["∀", "forall"], Binder::Forall),
    (&["∃", "exists"], Binder::Exists),
    (&["∃⁰¹", "∃01", "affine"], Binder::Affine),
    (&["∃¹", "∃1", "∃!", "unique"], Binder::Unique),
    (&["μ", "µ", "mu"], Binder::Least),
    (&["ν", "nu"], Binder::Greatest),
];

/// What `text` spells in `table`.
pub(super) fn meaning<T: Copy>(table: &[(&[&str], T)], text: &str) -> Option<T> {
    table.iter().find(|(spellings, _)| spellings.contains(&text)).map(|&(_, meaning)| meaning)
}

/// Every sign, and every reserved word but the keywords.
pub(super) fn all() -> impl Iterator<Item = &'static str> {
    let others = "t b f latest twined = == ≠ != => ( ) { } , . : ; /".split(' ');
    let operators = UNARY.iter().flat_map(|row| row.0).chain(BINARY.iter().flat_map(|row| row.0));
    operators.chain(BINDERS.iter().flat_map(|row| row.0)).copied().chain(others)
}
