//! Importing DRAT. drat-trim converts it to LRAT and is trusted with nothing: it sees only files
//! that are written here, and the kernel checks what comes back.

use std::fs::File;
use std::io::{BufWriter, Read, Write};
use std::path::Path;

use murphy_formats::Error::Rejected;
use murphy_formats::dimacs::{self, Scanner};
use murphy_formats::foreign::has_substitution;
use murphy_formats::lrat::Dialect;

use super::diagnose;
use super::drat_trim::{self, Conversion, Workspace};
use super::failure::Failure;
use super::recorder::Recorder;
use super::renaming::Renaming;
use super::source::{Formula, Refutation};
use crate::Error;
use crate::base::watch::Watch;
use crate::encode;

/// drat-trim guesses the encoding from the first ten bytes. This deletion of the empty clause, which
/// it ignores, makes it guess binary.
const PREAMBLE: &[u8] = b"d\0";

/// Glucose begins a proof on its standard output with this line.
const GLUCOSE_HEADER: &[u8] = b"o proof DRUP";

/// Reads a step into `literals`, and says whether it is a deletion.
pub fn read_step(scanner: &mut Scanner, literals: &mut Vec<i32>) -> murphy_formats::Result<bool> {
    let deletion: bool = scanner.eat(b"d")?;
    if scanner.binary && !deletion && !scanner.eat(b"a")? {
        return Err(Rejected("a binary step must begin with `a` or `d`".into()));
    }
    scanner.clause(literals).map(|()| deletion)
}

/// A formula and its DRAT or DPR proof, with dense variables. The proof is in a temporary file.
pub struct Normalised {
    workspace: Workspace,
    pub renaming: Renaming,
    pub clauses: Vec<i32>,
    /// The step that adds the empty clause, if one does. The file ends before it, because drat-trim
    /// reads past its end, and finds the conflict without it.
    pub empty_step: Option<u64>,
    /// Whether some lemma would mean something else in DPR.
    pub has_witness: bool,
    /// Whether some lemma would mean something else again in DSR.
    pub has_substitution: bool,
}

impl Normalised {
    /// Reads a proof as far as its empty clause.
    pub fn read(formula: &Formula, input: impl Read, binary: bool) -> Result<Self, Failure> {
        let mut renaming = Renaming::new(&formula.clauses);
        let clauses = formula.clauses.iter().map(|&literal| renaming.dense(literal)).collect();
        let workspace = Workspace::new()?;
        let mut proof = Self {
            workspace,
            renaming,
            clauses,
            empty_step: None,
            has_witness: false,
            has_substitution: false,
        };
        proof.copy_steps(Scanner::new(input, binary)?)?;
        Ok(proof)
    }

    fn copy_steps(&mut self, mut proof: Scanner) -> Result<(), Failure> {
        let path: &Path = &self.workspace.drat;
        let failed = |error: std::io::Error| Error::io(path, &error);
        let mut file = BufWriter::with_capacity(1 << 16, File::create(path).map_err(failed)?);
        file.write_all(PREAMBLE).map_err(failed)?;
        proof.eat(GLUCOSE_HEADER)?;
        let mut literals: Vec<i32> = Vec::new();
        let mut bytes: Vec<u8> = Vec::new();
        let mut number: u64 = 0;
        while proof.peek()?.is_some() {
            number += 1;
            let is_deletion: bool = read_step(&mut proof, &mut literals).map_err(|error| {
                Rejected(format!("step {number} of the proof{}: {error}", proof.place()))
            })?;
            if !is_deletion && literals.is_empty() {
                self.empty_step = Some(number);
                break;
            }
            for literal in &mut literals {
                *literal = self.renaming.dense(*literal);
            }
            let (_, witness) = Dialect::Lpr.split(&literals);
            self.has_witness |= !is_deletion && witness.iter().any(|&other| other != witness[0]);
            self.has_substitution |=
                !is_deletion && !witness.is_empty() && has_substitution(&literals);
            bytes.clear();
            bytes.push(if is_deletion { b'd' } else { b'a' });
            dimacs::put_clause(&mut bytes, &literals);
            file.write_all(&bytes).map_err(failed)?;
        }
        Ok(file.flush().map_err(failed)?)
    }

    /// A scanner at the first step.
    pub fn steps(&self) -> Result<Scanner<'static>, Error> {
        let mut steps = Scanner::new(open(&self.workspace.drat)?, true)?;
        steps.eat(PREAMBLE)?;
        Ok(steps)
    }
}

/// Gives a DRAT proof as trimmed LRAT, which the kernel has not seen yet.
pub fn import(
    formula: &Formula,
    proof: &Normalised,
    program: Option<&Path>,
    watch: Watch,
) -> Result<Refutation, Failure> {
    let Some(program) = program else {
        let why = "importing DRAT needs the `murphy` program; set `Options::program`";
        return Err(Error::Invalid(why.into()).into());
    };
    let Normalised { workspace, renaming, clauses, .. } = proof;
    // drat-trim takes `p cnf 0 0` for a missing header.
    let variables: u32 = dimacs::greatest_variable(clauses).max(1);
    let cnf: Vec<u8> = encode::dimacs(variables as usize, clauses);
    std::fs::write(&workspace.cnf, cnf).map_err(|error| Error::io(&workspace.cnf, &error))?;
    match drat_trim::convert(program, workspace, watch)? {
        Conversion::Converted => collect(formula, &workspace.lrat, renaming).map(Refutation::lrat),
        Conversion::NoConflict => Err(Failure::no_conflict(proof.empty_step)),
        Conversion::BadLemma(position) => Err(Failure::BadProof(diagnose::bad_lemma(
            clauses,
            proof.steps()?,
            position,
            renaming,
        )?)),
    }
}

fn open(path: &Path) -> Result<File, Error> {
    File::open(path).map_err(|error| Error::io(path, &error))
}

/// Reads drat-trim's LRAT.
fn collect(formula: &Formula, path: &Path, renaming: &Renaming) -> Result<Vec<u8>, Failure> {
    let (mut recorder, file) = (Recorder::new(formula.count), open(path)?);
    let recorded = Scanner::new(file, false).and_then(|mut lrat| {
        // For two opposite unit clauses it writes text, whatever was asked for.
        lrat.binary = matches!(lrat.peek()?, Some(b'a' | b'd'));
        recorder.record_renamed(&mut lrat, renaming)
    });
    // drat-trim does not notice when its writes fail.
    let proof: Vec<u8> = recorded.and_then(|()| recorder.finish()).map_err(|error| {
        let path = crate::base::files::shown(path);
        Error::Invalid(format!(
            "{path}: drat-trim's output is cut short; is the disk full? {error}"
        ))
    })?;
    Ok(proof)
}
