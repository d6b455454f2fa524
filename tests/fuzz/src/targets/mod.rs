//! What each fuzz target does with an input. The test `fuzz_inputs` includes this module too.
//!
//! A target returns an error if its input is refused. It panics if the trusted base does, or if
//! what was accepted is shown to be wrong by a simpler method.

mod circuit;
#[path = "../../../../prover/src/encode/container.rs"]
pub mod container;
mod formula;
mod model;
mod theory;

use murphy_checker::{Error, Limits};
use murphy_formats::container::{Container, SectionKind};
use murphy_formats::manifest::{Answer, Question};
use murphy_formats::{dimacs, package};

/// A target's name and its body.
pub type Target = (&'static str, fn(&[u8]) -> Result<(), Error>);

pub const TARGETS: [Target; 7] = [
    ("container", container),
    ("model", model::run),
    ("theory", theory::run),
    ("dimacs", formula::dimacs),
    ("lrat", formula::lrat),
    ("aiger", circuit::run),
    ("checker", checker),
];

/// Seeded choices.
pub struct Dice(pub u64);

impl Dice {
    /// A number below `count`, from the high bits of Knuth's linear congruential generator.
    pub fn below(&mut self, count: usize) -> usize {
        self.0 = self.0.wrapping_mul(6364136223846793005).wrapping_add(1442695040888963407);
        (self.0 >> 33) as usize % count
    }
}

/// Limits so small that an input which takes seconds has found work that nothing counts.
fn limits() -> Limits {
    let mut limits = Limits::default();
    (limits.steps, limits.items, limits.work) = (5_000, 50_000, 1_000_000);
    (limits.mu_contexts, limits.jobs) = (3, 1);
    limits
}

fn source(input: &[u8]) -> String {
    murphy_formats::text::normalise(&String::from_utf8_lossy(input))
}

/// A container has one encoding.
fn container(input: &[u8]) -> Result<(), Error> {
    assert!(container::seal(&Container::parse(input)?) == input, "a second encoding was accepted");
    package::open(input)?;
    Ok(())
}

/// Verifies each certificate, and looks for a refutation of what was accepted.
fn checker(input: &[u8]) -> Result<(), Error> {
    for package::Certificate { claim, sections, .. } in package::open(input)?.certificates {
        // `verify` would turn a panic into a rejection.
        murphy_checker::claims::verify(&claim, &sections, &limits())?;
        match (&claim.question, claim.answer, &sections[..]) {
            (Question::Model(question), answer, _) => model::challenge(question, answer),
            (Question::Formula(_), answer, [(SectionKind::Cnf, cnf), ..]) => {
                let truth: Option<bool> = formula::is_satisfiable(&dimacs::decode(cnf)?.literals);
                assert_ne!(truth, Some(answer != Answer::Satisfiable), "{answer} was accepted");
            }
            (Question::Circuit(question), answer, [(_, model), ..]) => {
                circuit::challenge(question, answer, model);
            }
            _ => {}
        }
    }
    Ok(())
}
