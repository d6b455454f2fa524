//! Reading another solver's proof or assignment into the evidence of a certificate.

use std::fmt;
use std::path::Path;

use murphy_checker::Limits;
use murphy_checker::rules::lrat::ProofChecker;
use murphy_formats::dimacs::Scanner;

use super::detect::{self, Format};
use super::failure::Failure;
use super::input::Input;
use super::recorder::Recorder;
use super::source::Formula;
use super::{assignment, drat};
use crate::Error;
use crate::base::watch::Watch;
use crate::certify::Draft;
use crate::encode::lrat::Trace;

/// What a proof is read as.
#[derive(Clone, Copy, Debug)]
pub(super) struct ProofKind {
    pub format: Format,
    is_binary: bool,
}

impl fmt::Display for ProofKind {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let encoding: &str = if self.is_binary { "binary" } else { "text" };
        match self.format {
            Format::Drat => write!(f, "{encoding} DRAT"),
            Format::Lrat => write!(f, "{encoding} LRAT"),
            Format::Assignment => f.write_str("an assignment"),
        }
    }
}

/// A proof file that is open, and whose format is known.
pub(super) struct Proof {
    pub kind: ProofKind,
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
        let is_binary: bool = detect::is_binary(start);
        let format = format.unwrap_or_else(|| detect::format(start, is_binary, formula.count));
        Ok(Self { kind: ProofKind { format, is_binary }, input })
    }

    /// The certificate that holds the proof. `program` is what runs drat-trim.
    pub fn into_draft(
        self,
        formula: &Formula,
        limits: &Limits,
        program: Option<&Path>,
        watch: Watch,
    ) -> Result<Draft, Failure> {
        let Self { kind, mut input } = self;
        let draft = match kind.format {
            Format::Drat => {
                let Some(program) = program else {
                    let why = "importing DRAT needs the `murphy` program; set `Options::program`";
                    return Err(Error::Invalid(why.into()).into());
                };
                let proof = drat::import(formula, &mut input, kind.is_binary, program, watch);
                proof.map(|proof| formula.refuted_by(proof))
            }
            Format::Lrat => {
                import_lrat(formula, &mut input, limits).map(|proof| formula.refuted_by(proof))
            }
            Format::Assignment => {
                assignment::import(formula, &mut input).map(|bits| formula.satisfied_by(bits))
            }
        };
        // A failure to read is the cause of any fault in what was read.
        input.finish()?;
        draft
    }
}

/// Checks every step, needed or not, and gives the trimmed proof.
fn import_lrat(formula: &Formula, input: &mut Input, limits: &Limits) -> Result<Vec<u8>, Failure> {
    let mut recorder = Recorder::new(formula.count);
    let cnf = Scanner::new(formula.section.as_slice(), true)?;
    let mut checker = ProofChecker::for_formula(cnf, limits)?;
    let mut proof = murphy_formats::lrat::open(input)?;
    while let Some(line) = checker.check_next_line(&mut proof)? {
        recorder.record(line);
    }
    checker.require_empty_clause()?;
    Ok(Trace::trivial(&formula.clauses).map_or_else(|| recorder.finish(), Ok)?)
}
