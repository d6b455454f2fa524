//! Importing DRAT. drat-trim converts it to LRAT and is trusted with nothing: it sees only files
//! that are written here, and the kernel checks what comes back.

use std::fs::File;
use std::io::{BufWriter, Read, Write};
use std::path::Path;

use murphy_formats::Error::Rejected;
use murphy_formats::dimacs::{self, Scanner};

use super::diagnose;
use super::drat_trim::{self, Conversion, Workspace};
use super::failure::Failure;
use super::recorder::Recorder;
use super::renaming::Renaming;
use super::source::Formula;
use crate::Error;
use crate::base::watch::Watch;
use crate::encode;
use crate::encode::lrat::Trace;

/// drat-trim guesses the encoding from the first ten bytes. This deletion of the empty clause, which
/// it ignores, makes it guess binary.
pub const PREAMBLE: &[u8] = b"d\0";

/// Reads a step into `literals`, and says whether it is a deletion.
pub fn read_step(scanner: &mut Scanner, literals: &mut Vec<i32>) -> murphy_formats::Result<bool> {
    let deletion: bool = scanner.eat(b"d")?;
    if scanner.binary && !deletion && !scanner.eat(b"a")? {
        return Err(Rejected("a binary step must begin with `a` or `d`".into()));
    }
    scanner.clause(literals).map(|()| deletion)
}

/// Gives a DRAT proof as trimmed LRAT, which the kernel has not seen yet.
pub fn import(
    formula: &Formula,
    input: impl Read,
    binary: bool,
    program: &Path,
    watch: Watch,
) -> Result<Vec<u8>, Failure> {
    let workspace = Workspace::new()?;
    let mut renaming = Renaming::new(&formula.clauses);
    let dense: Vec<i32> = formula.clauses.iter().map(|&literal| renaming.dense(literal)).collect();
    // drat-trim takes `p cnf 0 0` for a missing header.
    let cnf: Vec<u8> = encode::dimacs(renaming.variables().max(1), &dense);
    std::fs::write(&workspace.cnf, cnf).map_err(|error| Error::io(&workspace.cnf, &error))?;
    let empty_step = normalise(Scanner::new(input, binary)?, &mut renaming, &workspace.drat)?;
    if let Some(proof) = Trace::trivial(&formula.clauses) {
        return Ok(proof);
    }
    let reason: String = match drat_trim::convert(program, &workspace, watch)? {
        Conversion::Converted => return collect(formula, &workspace.lrat, &renaming),
        Conversion::NoConflict => match empty_step {
            Some(step) => {
                format!(
                    "step {step} of the proof: the empty clause does not follow by unit propagation"
                )
            }
            None => "the proof never derives the empty clause".into(),
        },
        Conversion::BadLemma(position) => {
            diagnose::bad_lemma(&dense, open(&workspace.drat)?, position, &renaming)?
        }
    };
    Err(Failure::BadProof(reason))
}

fn open(path: &Path) -> Result<File, Error> {
    File::open(path).map_err(|error| Error::io(path, &error))
}

/// Writes the steps before the empty clause in binary, and gives that clause's step if there is
/// one. It is left out because drat-trim reads past its end, and finds the conflict without it.
fn normalise(
    mut proof: Scanner,
    renaming: &mut Renaming,
    path: &Path,
) -> Result<Option<u64>, Failure> {
    let failed = |error: std::io::Error| Error::io(path, &error);
    let mut file = BufWriter::with_capacity(1 << 16, File::create(path).map_err(failed)?);
    file.write_all(PREAMBLE).map_err(failed)?;
    let mut literals: Vec<i32> = Vec::new();
    let mut bytes: Vec<u8> = Vec::new();
    let mut number: u64 = 0;
    let mut empty_step: Option<u64> = None;
    while proof.peek()?.is_some() {
        number += 1;
        let is_deletion: bool = read_step(&mut proof, &mut literals).map_err(|error| {
            Rejected(format!("step {number} of the proof{}: {error}", proof.place()))
        })?;
        if !is_deletion && literals.is_empty() {
            empty_step = Some(number);
            break;
        }
        for literal in &mut literals {
            *literal = renaming.dense(*literal);
        }
        bytes.clear();
        bytes.push(if is_deletion { b'd' } else { b'a' });
        dimacs::put_clause(&mut bytes, &literals);
        file.write_all(&bytes).map_err(failed)?;
    }
    file.flush().map_err(failed)?;
    Ok(empty_step)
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
