//! A certificate's clausal obligations as DIMACS, DRAT and LRAT, for other checkers.

use std::io::Write as _;
use std::path::{Path, PathBuf};

use murphy_checker::Limits;
use murphy_checker::base::intern::Map;
use murphy_formats::Error::Rejected;
use murphy_formats::container::{Container, Section, SectionKind};
use murphy_formats::dimacs::{self, Scanner};
use murphy_formats::lrat::{Dialect, ProofLine};
use murphy_formats::manifest::{Claim, Manifest, Question};

use crate::base::files;
use crate::encode;
use crate::{Error, certify, circuit, sat, search, theory};

/// A formula that a certificate says is unsatisfiable, with the refutation that it gives.
struct Obligation {
    variables: usize,
    clauses: Vec<i32>,
    dialect: Dialect,
    proof: Vec<u8>,
}

/// Writes three files for each obligation of a certificate or package, and gives their paths.
/// That is no verdict on the file: a second opinion is what they are exported for.
pub fn export(file: &Path, folder: &Path, limits: &Limits) -> Result<Vec<[PathBuf; 3]>, Error> {
    let invalid =
        |error: murphy_formats::Error| Error::Invalid(format!("{}: {error}", files::shown(file)));
    let bytes: Vec<u8> = certify::read_bytes(file)?;
    let container = Container::parse(&bytes).map_err(invalid)?;
    let certificates: Vec<Container> = match container.manifest {
        Manifest::Certificate(_) => vec![container],
        Manifest::Package(_) => (container.sections.iter())
            .filter(|(kind, _)| *kind == SectionKind::Certificate)
            .map(|(_, bytes)| Container::parse(bytes).map_err(invalid))
            .collect::<Result<_, _>>()?,
    };
    std::fs::create_dir_all(folder).map_err(|error| Error::io(folder, &error))?;
    // Two certificates of a package can answer the same question, so numbers run on.
    let mut counts: Map<String, usize> = Map::default();
    let mut written: Vec<[PathBuf; 3]> = Vec::new();
    for Container { manifest, sections } in &certificates {
        let Manifest::Certificate(claim) = manifest else {
            return Err(invalid(Rejected("a package holds another package".into())));
        };
        let id: String = format!("{:.16}", claim.question.id().to_string());
        let found = obligations(claim, sections, limits).map_err(|error| match error {
            Error::Invalid(reason) => invalid(Rejected(reason)),
            other => other,
        })?;
        for Obligation { variables, clauses, dialect, proof } in found {
            let count: &mut usize = counts.entry(id.clone()).or_default();
            *count += 1;
            let extensions: [&str; 3] = match dialect {
                Dialect::Lrat => ["cnf", "drat", "lrat"],
                Dialect::Lpr => ["cnf", "dpr", "lpr"],
            };
            let paths =
                extensions.map(|extension| folder.join(format!("{id}-{count}.{extension}")));
            let [formula, bare, hinted] = &paths;
            files::write(bare, &without_hints(dialect, &clauses, &proof).map_err(invalid)?)?;
            let premises = sat::split(&clauses).count() as u64;
            files::write(hinted, &lrat(premises, &proof).map_err(invalid)?)?;
            files::write(formula, &encode::dimacs(variables, &clauses))?;
            written.push(paths);
        }
    }
    Ok(written)
}

fn obligations(
    claim: &Claim,
    sections: &[Section],
    limits: &Limits,
) -> Result<Vec<Obligation>, Error> {
    let found: Vec<(Vec<i32>, Vec<u8>)> = match (&claim.question, sections) {
        (
            Question::Formula(_),
            &[(SectionKind::Cnf, cnf), (kind @ (SectionKind::Lrat | SectionKind::Lpr), proof)],
        ) => {
            let dialect = if kind == SectionKind::Lpr { Dialect::Lpr } else { Dialect::Lrat };
            let dimacs::Cnf { header, literals: clauses } =
                dimacs::decode(cnf).map_err(|e| Error::Invalid(e.to_string()))?;
            let (variables, proof) = (header.variables as usize, proof.to_vec());
            return Ok(vec![Obligation { variables, clauses, dialect, proof }]);
        }
        (Question::Formula(_), _) => Vec::new(),
        (Question::Circuit(question), _) => {
            circuit::obligations(question, claim.answer, sections, limits)?
        }
        (Question::Model(question), _) => {
            search::obligations(question, claim.answer, sections, limits)?
        }
        (Question::Theory(question), _) => {
            theory::obligations(question, claim.answer, sections, limits)?
        }
    };
    let obligation = |(clauses, proof): (Vec<i32>, Vec<u8>)| {
        let variables = clauses.iter().map(|literal| literal.unsigned_abs() as usize).max();
        Obligation { variables: variables.unwrap_or(0), clauses, dialect: Dialect::Lrat, proof }
    };
    Ok(found.into_iter().map(obligation).collect())
}

/// Appends each number and a blank.
fn put<N: std::fmt::Display>(text: &mut Vec<u8>, numbers: impl IntoIterator<Item = N>) {
    for number in numbers {
        write!(text, "{number} ").expect("writing to a vector cannot fail");
    }
}

fn for_each_step(proof: &[u8], mut visit: impl FnMut(&ProofLine)) -> murphy_formats::Result<()> {
    let (mut scanner, mut step) = (Scanner::new(proof, true)?, ProofLine::default());
    while scanner.peek()?.is_some() {
        step.read(&mut scanner)?;
        visit(&step);
    }
    Ok(())
}

/// A binary LRAT or LPR proof of a formula with so many clauses, as text.
pub fn lrat(premises: u64, proof: &[u8]) -> murphy_formats::Result<Vec<u8>> {
    let (mut text, mut latest): (Vec<u8>, u64) = (Vec::new(), premises);
    for_each_step(proof, |step| {
        latest = step.id.map_or(latest, |id| id.0);
        put(&mut text, [latest]);
        put(&mut text, &step.literals);
        text.extend(if step.id.is_some() { b"0 " } else { b"d " });
        put(&mut text, step.own_hints());
        for (candidate, group) in step.groups() {
            put(&mut text, [-i128::from(candidate.0)]);
            put(&mut text, group);
        }
        text.extend(b"0\n");
    })?;
    Ok(text)
}

/// A binary LRAT proof of `clauses` as text DRAT.
pub fn drat(clauses: &[i32], proof: &[u8]) -> murphy_formats::Result<Vec<u8>> {
    without_hints(Dialect::Lrat, clauses, proof)
}

/// The same for either dialect, so that LPR becomes DPR.
pub fn without_hints(
    dialect: Dialect,
    clauses: &[i32],
    proof: &[u8],
) -> murphy_formats::Result<Vec<u8>> {
    let mut live: Map<u64, Vec<i32>> = (1..).zip(sat::split(clauses).map(Vec::from)).collect();
    let mut text: Vec<u8> = Vec::new();
    for_each_step(proof, |step| match step.id {
        Some(id) => {
            put(&mut text, &step.literals);
            text.extend(b"0\n");
            live.insert(id.0, dialect.split(&step.literals).0.to_vec());
        }
        None => {
            for clause in step.hints.iter().filter_map(|id| live.remove(&id.0)) {
                text.extend(b"d ");
                put(&mut text, clause);
                text.extend(b"0\n");
            }
        }
    })?;
    Ok(text)
}
