//! Other people's formulas and proofs: solving, importing and exporting.

mod assignment;
mod detect;
mod diagnose;
mod drat;
pub mod drat_trim;
mod input;
mod recorder;
mod renaming;

use std::path::Path;

use murphy_checker::Limits;
use murphy_formats::container::Kind;
use murphy_formats::dimacs::{self, Scanner};
use murphy_formats::manifest::{Answer, Digest, Question};

use crate::Error;
use crate::base::watch::Watch;
use crate::certify::Draft;
use crate::sat::trace::Trace;
use crate::sat::{self, Effort, Solved};
pub use detect::Format;
use input::Input;
use recorder::Recorder;
use renaming::Renaming;

/// Why a proof was not imported.
#[derive(Debug)]
pub enum Failure {
    /// The proof is wrong, for this reason.
    BadProof(String),
    /// Something else went wrong, which says nothing about the proof.
    Other(Error),
}

impl From<Error> for Failure {
    fn from(error: Error) -> Self {
        Self::Other(error)
    }
}

impl From<murphy_checker::Error> for Failure {
    fn from(error: murphy_checker::Error) -> Self {
        match error {
            murphy_checker::Error::Rejected(reason) => Self::BadProof(reason),
            other => Self::Other(other.into()),
        }
    }
}

/// A formula from a DIMACS file.
pub struct Formula {
    /// The header's number of variables.
    pub variables: u32,
    /// The number of clauses.
    pub count: u64,
    /// The question that it asks.
    pub question: Question,
    clauses: Vec<i32>,
    section: Vec<u8>,
}

impl Formula {
    /// Reads a DIMACS file, which may be compressed.
    pub fn read(path: &Path, watch: Watch) -> Result<Self, Error> {
        let invalid =
            |error: murphy_formats::Error| Error::Invalid(format!("{}: {error}", path.display()));
        let mut input = Input::open(path, watch)?;
        let section = dimacs::encode(&mut input);
        input.finish()?;
        let section: Vec<u8> = section.map_err(invalid)?;
        let dimacs::Cnf { header, literals: clauses } =
            dimacs::decode(&section).map_err(invalid)?;
        let dimacs::Header { variables, clauses: count } = header;
        let question = Question::Formula(Digest::of(&section));
        Ok(Self { variables, count, question, clauses, section })
    }

    fn draft(&self, answer: Answer, kind: Kind, evidence: Vec<u8>) -> Draft {
        let sections = vec![(Kind::Cnf, self.section.clone()), (kind, evidence)];
        Draft { question: self.question.clone(), answer, sections }
    }

    /// What the kernel finds wrong with a draft's refutation. drat-trim accepts some bad proofs, and
    /// asking only once the checker has objected saves checking every good one twice.
    pub fn fault(&self, draft: &Draft, limits: &Limits) -> Option<String> {
        let (_, proof) = draft.sections.iter().find(|(kind, _)| *kind == Kind::Lrat)?;
        match murphy_checker::rules::lrat::refute(&self.clauses, proof, limits) {
            Err(murphy_checker::Error::Rejected(reason)) => Some(reason),
            _ => None,
        }
    }

    /// Solves the formula. If it is satisfiable, this also gives a true literal of each variable
    /// that occurs, in ascending order.
    pub fn solve(&self, watch: Watch) -> Result<(Draft, Option<Vec<i32>>), Error> {
        let mut renaming = Renaming::new(&self.clauses);
        let dense: Vec<i32> = self.clauses.iter().map(|&literal| renaming.dense(literal)).collect();
        match sat::solve(&dense, &mut Effort::default(), move |_| watch.check())? {
            Solved::Satisfiable(values) => {
                let mut literals: Vec<i32> = assignment::variables(&self.clauses);
                for literal in &mut literals {
                    *literal *= if values[renaming.dense(*literal) as usize] { 1 } else { -1 };
                }
                let bits: Vec<u8> = assignment::section(&literals);
                literals.sort_unstable_by_key(|literal| literal.abs());
                Ok((self.draft(Answer::Satisfiable, Kind::Assignment, bits), Some(literals)))
            }
            Solved::Unsatisfiable(mut proof) => {
                if dense != self.clauses {
                    proof = recorder::restore(&proof, self.count, &renaming)
                        .map_err(|error| Error::Refuted(error.to_string()))?;
                }
                Ok((self.draft(Answer::Unsatisfiable, Kind::Lrat, proof), None))
            }
            Solved::OutOfDecisions => Err(Error::Stopped("the solver gave up".into())),
        }
    }
}

/// A proof file that is open, and whose format is known.
pub struct Proof {
    /// What it is read as.
    pub format: Format,
    binary: bool,
    input: Input,
}

impl Proof {
    /// Opens a proof of `formula`. Unless `format` is given, it is told from the first bytes.
    pub fn open(
        path: &Path,
        formula: &Formula,
        format: Option<Format>,
        watch: Watch,
    ) -> Result<Self, Error> {
        let mut input = Input::open(path, watch)?;
        let start: &[u8] = input.look_ahead(detect::SAMPLE_BYTES)?;
        let binary: bool = detect::is_binary(start);
        let format = format.unwrap_or_else(|| detect::format(start, binary, formula.count));
        Ok(Self { format, binary, input })
    }

    /// What it is read as, in words.
    pub fn description(&self) -> String {
        let encoding: &str = if self.binary { "binary" } else { "text" };
        match self.format {
            Format::Drat => format!("{encoding} DRAT"),
            Format::Lrat => format!("{encoding} LRAT"),
            Format::Assignment => "an assignment".into(),
        }
    }

    /// Turns the proof into a certificate's evidence. If the checker rejects that of a DRAT proof,
    /// ask [`Formula::fault`] why.
    pub fn import(
        mut self,
        formula: &Formula,
        limits: &Limits,
        watch: Watch,
    ) -> Result<Draft, Failure> {
        let input: &mut Input = &mut self.input;
        let refuted = |proof: Vec<u8>| formula.draft(Answer::Unsatisfiable, Kind::Lrat, proof);
        let draft = match self.format {
            Format::Drat => drat::import(formula, input, self.binary, watch).map(refuted),
            Format::Lrat => import_lrat(formula, input, limits).map(refuted),
            Format::Assignment => assignment::import(formula, input)
                .map(|bits| formula.draft(Answer::Satisfiable, Kind::Assignment, bits)),
        };
        self.input.finish()?;
        draft
    }
}

/// Checks every step, needed or not, and gives the trimmed proof.
fn import_lrat(formula: &Formula, input: &mut Input, limits: &Limits) -> Result<Vec<u8>, Failure> {
    let mut recorder = Recorder::new(formula.count);
    let cnf = Scanner::new(formula.section.as_slice(), true)?;
    let mut checker = murphy_checker::rules::lrat::ProofChecker::for_formula(cnf, limits)?;
    let mut proof = murphy_formats::lrat::open(input)?;
    while let Some(line) = checker.check_next_line(&mut proof)? {
        recorder.record(line);
    }
    checker.require_empty_clause()?;
    Ok(Trace::trivial(&formula.clauses).map_or_else(|| recorder.finish(), Ok)?)
}
