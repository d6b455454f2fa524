//! Reading another solver's proof or assignment into the evidence of a certificate.

use std::fmt;
use std::path::Path;

use murphy_checker::Limits;
use murphy_checker::rules::lrat::{self, ProofChecker};
use murphy_formats::Error::Rejected;
use murphy_formats::dimacs::Scanner;
use murphy_formats::foreign::{Form, SAMPLE_BYTES};
use murphy_formats::lrat::Dialect;

use super::detect::{self, Format};
use super::drat::{self, Normalised};
use super::failure::Failure;
use super::input::Input;
use super::recorder::Recorder;
use super::source::{Formula, Refutation};
use super::{assignment, dpr, frat};
use crate::base::watch::Watch;
use crate::certify::Draft;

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
            Format::Frat => write!(f, "{encoding} FRAT"),
            Format::Dpr => write!(f, "{encoding} DPR"),
            Format::Lpr => write!(f, "{encoding} LPR"),
            Format::Assignment => f.write_str("an assignment"),
        }
    }
}

/// What reading a proof takes, beside the proof.
#[derive(Clone, Copy)]
pub(super) struct Setting<'a> {
    pub formula: &'a Formula,
    pub limits: &'a Limits,
    /// What runs drat-trim.
    pub program: Option<&'a Path>,
    pub watch: Watch,
}

/// A proof file that is open.
pub(super) struct Proof {
    /// DRAT becomes DPR, and LRAT becomes LPR, once a witness proves to matter.
    pub kind: ProofKind,
    /// If `--format` names a format that the file does not look like, what to say should it fail.
    doubt: Option<String>,
    input: Input,
}

impl Proof {
    /// Opens a proof. Unless `format` is given, it is told from the first bytes.
    pub fn open(path: &Path, format: Option<Format>, setting: Setting) -> Result<Self, Failure> {
        let mut input = Input::open(path, setting.watch)?;
        let start: &[u8] = input.look_ahead(SAMPLE_BYTES)?;
        let premises: u64 = setting.formula.count;
        // What looks like a substitution may be literals that the solver merely repeats.
        let form: Option<Form> = match Form::of_proof(start, premises) {
            Some(Form::Dsr) => Some(Form::Drat),
            other => other,
        };
        let is_binary: bool = detect::is_binary(start, form);
        let detected: Result<Format, Form> = detect::format(start, form, premises);
        let doubt = format.filter(|given| !given.suits(form)).map(|_| match detected {
            Ok(format) => {
                format!("looks like {}; leave out --format", ProofKind { format, is_binary })
            }
            Err(form) => form.to_string(),
        });
        let format =
            format.map_or(detected, Ok).map_err(|form| Failure::Unread(form.to_string()))?;
        Ok(Self { kind: ProofKind { format, is_binary }, doubt, input })
    }

    /// The certificate that holds the proof, and what the proof was read as.
    pub fn into_draft(mut self, setting: Setting) -> (Result<Draft, Failure>, ProofKind) {
        let draft = match (self.read(setting), self.doubt) {
            (Err(Failure::BadProof(_) | Failure::Unread(_)), Some(doubt)) => {
                Err(Failure::Unread(doubt))
            }
            (draft, _) => draft,
        };
        // A failure to read is the cause of any fault in what was read.
        (self.input.finish().map_err(Failure::from).and(draft), self.kind)
    }

    fn read(&mut self, setting: Setting) -> Result<Draft, Failure> {
        let Setting { formula, watch, .. } = setting;
        let refutation: Refutation = match self.kind.format {
            Format::Drat | Format::Dpr => self.read_without_hints(setting)?,
            Format::Lrat | Format::Lpr => self.read_with_hints(setting)?,
            Format::Frat => frat::import(formula, &mut self.input, self.kind.is_binary, watch)?,
            Format::Assignment => {
                return Ok(formula.satisfied_by(assignment::import(formula, &mut self.input)?));
            }
        };
        Ok(formula.refuted_by(refutation))
    }

    /// A lemma of DRAT may repeat its first literal too, so DPR is tried only once DRAT has failed.
    fn read_without_hints(&mut self, setting: Setting) -> Result<Refutation, Failure> {
        let Setting { formula, limits, program, watch } = setting;
        let proof = Normalised::read(formula, &mut self.input, self.kind.is_binary)?;
        if let Some(trivial) = formula.trivial_refutation() {
            return Ok(trivial);
        }
        if self.kind.format == Format::Dpr {
            return dpr::import(formula, &proof, watch);
        }
        let as_drat = drat::import(formula, &proof, program, watch);
        let is_right = |it: &Refutation| lrat::refute(&formula.clauses, &it.proof, limits).is_ok();
        if !proof.has_witness || as_drat.as_ref().is_ok_and(is_right) {
            return as_drat;
        }
        self.kind.format = Format::Dpr;
        match (dpr::import(formula, &proof, watch), as_drat) {
            // The proof is wrong only if it is wrong in both readings.
            (Err(Failure::BadProof(_)), undecided @ Err(Failure::Other(_))) => undecided,
            (as_dpr, _) => as_dpr,
        }
    }

    /// Checks every step, needed or not, and gives the trimmed proof.
    fn read_with_hints(&mut self, setting: Setting) -> Result<Refutation, Failure> {
        let formula: &Formula = setting.formula;
        let cnf = Scanner::new(formula.section.as_slice(), true)?;
        let given = (self.kind.format == Format::Lpr).then_some(Dialect::Lpr);
        let mut checker = ProofChecker::for_formula(cnf, given, setting.limits)?;
        let mut recorder = Recorder::new(formula.count);
        let checked = record_checked(&mut self.input, &mut checker, &mut recorder);
        let dialect: Dialect = checker.dialect();
        if dialect == Dialect::Lpr {
            self.kind.format = Format::Lpr;
        }
        if checker.failed_at_substitution() && matches!(checked, Err(Rejected(_))) {
            return Err(Failure::Unread(Form::Lsr.to_string()));
        }
        checked?;
        match formula.trivial_refutation() {
            Some(trivial) => Ok(trivial),
            None => Ok(Refutation { dialect, proof: recorder.finish()? }),
        }
    }
}

fn record_checked(
    input: &mut Input,
    checker: &mut ProofChecker,
    recorder: &mut Recorder,
) -> murphy_formats::Result {
    let mut proof = murphy_formats::lrat::open(input)?;
    while let Some(line) = checker.check_next_line(&mut proof)? {
        recorder.record(line);
    }
    checker.require_empty_clause()
}
