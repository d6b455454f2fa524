//! A formula, as it was read.

use std::path::Path;

use murphy_formats::container::SectionKind;
use murphy_formats::dimacs::{self, Cnf};
use murphy_formats::foreign::{Compression, Form};
use murphy_formats::lrat::Dialect;
use murphy_formats::manifest::{Answer, Digest, Question};

use super::input::Input;
use crate::Error;
use crate::base::files;
use crate::base::watch::Watch;
use crate::certify::Draft;
use crate::encode::lrat::Trace;

/// A proof in binary, as a certificate holds it.
pub(super) struct Refutation {
    pub dialect: Dialect,
    pub proof: Vec<u8>,
}

impl Refutation {
    pub fn lrat(proof: Vec<u8>) -> Self {
        Self { dialect: Dialect::Lrat, proof }
    }
}

/// A formula in conjunctive normal form.
#[derive(Clone, Debug)]
pub struct Formula {
    /// The header's number of variables.
    pub(super) variables: u32,
    /// The number of clauses.
    pub(super) count: u64,
    /// The literals, with a 0 after each clause.
    pub(super) clauses: Vec<i32>,
    /// The formula as a certificate holds it.
    pub(super) section: Vec<u8>,
    question: Question,
}

impl Formula {
    /// The formula in this DIMACS text.
    ///
    /// # Errors
    ///
    /// [`Error::Invalid`], with the line, if the text is not DIMACS or does not match its header.
    pub fn parse(dimacs: &str) -> Result<Self, Error> {
        let formula = dimacs::encode(dimacs.as_bytes()).and_then(Self::from_section);
        formula.map_err(|error| Error::Invalid(error.to_string()))
    }

    /// The formula in a DIMACS file, which may be compressed with gzip, xz, bzip2 or zstd. The path
    /// `-` is standard input.
    ///
    /// # Errors
    ///
    /// [`Error::Invalid`] if the file cannot be read, and as for [`parse`](Self::parse).
    pub fn load(path: impl AsRef<Path>) -> Result<Self, Error> {
        Self::read(path.as_ref(), Watch::default())
    }

    /// The same, for as long as `watch` allows.
    pub(super) fn read(path: &Path, watch: Watch) -> Result<Self, Error> {
        let mut input = Input::open(path, watch)?;
        if let Some(form) = Form::of_wrapping(input.look_ahead(Compression::MAGIC_BYTES as usize)?)
        {
            return Err(Error::Invalid(format!("{}: the formula {form}", files::shown(path))));
        }
        let section = dimacs::encode(&mut input);
        // A failure to read is the cause of any error in what was read.
        input.finish()?;
        let formula = section.and_then(Self::from_section);
        formula.map_err(|error| Error::Invalid(format!("{}: {error}", files::shown(path))))
    }

    fn from_section(section: Vec<u8>) -> murphy_formats::Result<Self> {
        let Cnf { header, literals } = dimacs::decode(&section)?;
        Ok(Self {
            variables: header.variables,
            count: header.clauses,
            clauses: literals,
            question: Question::Formula(Digest::of(&section)),
            section,
        })
    }

    /// The number of variables, as the header gives it.
    pub fn variables(&self) -> u64 {
        self.variables.into()
    }

    /// The number of clauses.
    pub fn clauses(&self) -> u64 {
        self.count
    }

    /// The id of every claim about this formula, in hexadecimal. Comments and layout do not change it.
    pub fn claim(&self) -> String {
        self.question.id().to_string()
    }

    /// The certificate that an assignment, in the form of its section, satisfies the formula.
    pub(super) fn satisfied_by(&self, assignment: Vec<u8>) -> Draft {
        self.draft(Answer::Satisfiable, SectionKind::Assignment, assignment)
    }

    /// The certificate that a proof refutes the formula.
    pub(super) fn refuted_by(&self, Refutation { dialect, proof }: Refutation) -> Draft {
        let kind: SectionKind = match dialect {
            Dialect::Lrat => SectionKind::Lrat,
            Dialect::Lpr => SectionKind::Lpr,
        };
        self.draft(Answer::Unsatisfiable, kind, proof)
    }

    /// The proof of a formula that holds the empty clause, if it does.
    pub(super) fn trivial_refutation(&self) -> Option<Refutation> {
        Trace::trivial(&self.clauses).map(Refutation::lrat)
    }

    fn draft(&self, answer: Answer, kind: SectionKind, evidence: Vec<u8>) -> Draft {
        let sections = vec![(SectionKind::Cnf, self.section.clone()), (kind, evidence)];
        Draft { question: self.question.clone(), answer, sections }
    }
}
