//! From a circuit to the checker's word on it. The library and the program both go through this.

use std::path::Path;

use murphy_checker::base::meter::Meter;
use murphy_formats::aiger::{self, Aig, File, Pair};
use murphy_formats::container::SectionKind;
use murphy_formats::manifest::{Answer, CircuitQuestion};

use super::bounded::{self, Search};
use super::options::Options;
use super::result::Report;
use super::source::{Circuit, in_file, read_whole};
use super::trace::{self, Trace, Written};
use super::witness::{Candidate, Proved};
use super::{invariant, mapping, simulate};
use crate::Error;
use crate::base::files::shown;
use crate::base::watch::Watch;
use crate::certify::{Draft, Verifier};

/// One job on a circuit.
pub(crate) struct Session {
    properties: Vec<String>,
    verifier: Verifier,
    watch: Watch,
}

/// What another tool's file holds.
enum Imported {
    Circuit { witness: Aig, mapping: Vec<Pair> },
    Traces(Vec<Written>),
}

impl Imported {
    /// It, and what it was read as.
    fn read(bytes: &[u8], model: &Circuit) -> Result<(Self, &'static str), Error> {
        if aiger::has_header(bytes) {
            let file = File::read(bytes)?;
            let mapping: Vec<Pair> = mapping::read(&file, model)?;
            Ok((Self::Circuit { witness: file.aig, mapping }, "witness circuit"))
        } else if invariant::is_invariant(bytes) {
            let witness: Aig = invariant::witness(bytes, &model.aig)?;
            let mapping: Vec<Pair> = mapping::by_position(&witness, &model.aig);
            Ok((Self::Circuit { witness, mapping }, "invariant"))
        } else {
            Ok((Self::Traces(trace::read(bytes, &model.aig)?), "trace"))
        }
    }
}

impl Session {
    /// The time limit starts now.
    pub fn new(options: &Options, verifier: Verifier) -> Self {
        let watch = Watch::new(options.timeout, options.memory);
        Self { properties: options.properties.clone(), verifier, watch }
    }

    /// Reads a circuit within the job's limits.
    pub fn load(&self, path: &Path) -> Result<Circuit, Error> {
        Circuit::read(path, self.watch)
    }

    pub fn check(&self, circuit: &Circuit, events: u64) -> Result<Report, Error> {
        let asked: Vec<usize> = circuit.positions(&self.properties)?;
        let mut report = Report::new(circuit.question(Some(events), &asked));
        let mut search = Search::new(&circuit.aig, &asked, self.verifier.limits(), self.watch);
        report.stopped = reason_to_stop(self.watch.during(|| search.run(events)))?;

        let Search { clear_states, proof, trace, .. } = search;
        let mut drafts =
            Vec::from_iter(trace.iter().map(|trace| refuting(circuit, &report.question, trace)));
        if let Some(proof) = proof {
            let is_whole: bool = clear_states > events;
            let answer = if is_whole { Answer::Safe } else { Answer::NoneShorter(clear_states) };
            drafts.push(circuit.draft(&report.question, answer, [(SectionKind::Lrat, proof)]));
        }
        report.trace = trace;
        self.certify(circuit, &drafts, report)
    }

    pub fn import_file(&self, circuit: &Circuit, path: &Path) -> Result<Report, Error> {
        self.import(circuit, &shown(path), &read_whole(path, self.watch)?)
    }

    /// Imports the `bytes` of the file that has this `name`.
    pub fn import(&self, circuit: &Circuit, name: &str, bytes: &[u8]) -> Result<Report, Error> {
        if !self.properties.is_empty() {
            return Err(Error::Invalid("an import is about every property; choose none".into()));
        }
        let (imported, read_as) = Imported::read(bytes, circuit).map_err(|it| in_file(name, it))?;
        let mut report = Report::new(circuit.question(None, &circuit.positions(&[])?));
        report.read_as = Some(read_as);
        let mut drafts: Vec<Draft> = Vec::new();
        let found = self.watch.during(|| match imported {
            Imported::Circuit { witness, mapping } => {
                self.prove(circuit, &witness, &mapping, &mut report)
            }
            Imported::Traces(traces) => self.follow(circuit, traces, &mut report),
        });
        report.stopped = reason_to_stop(found.map(|draft| drafts.extend(draft)))?;
        self.certify(circuit, &drafts, report)
    }

    /// The certificate from a witness circuit. If there is none, the report says why.
    fn prove(
        &self,
        circuit: &Circuit,
        witness: &Aig,
        mapping: &[Pair],
        report: &mut Report,
    ) -> Result<Option<Draft>, Error> {
        let (model, limits) = (&circuit.aig, self.verifier.limits());
        match (Candidate { model, witness, limits, watch: self.watch }).prove(mapping)? {
            Ok(Proved { evidence, needless }) => {
                report.warnings.extend(needless.map(|failure| {
                    format!("the proof does without part of the mapping, with which {failure}")
                }));
                Ok(Some(circuit.draft(&report.question, Answer::Safe, evidence)))
            }
            Err(failure) => {
                report.failure = Some(failure);
                Ok(None)
            }
        }
    }

    /// The certificate from the shortest of some traces, which must all be valid.
    fn follow(
        &self,
        circuit: &Circuit,
        traces: Vec<Written>,
        report: &mut Report,
    ) -> Result<Option<Draft>, Error> {
        let meter = Meter::new(self.verifier.limits());
        let mut valid: Vec<Trace> = Vec::new();
        for written in traces {
            match simulate::follow(&circuit.aig, written, &meter)? {
                Ok(trace) => valid.push(trace),
                Err(failure) => {
                    report.failure = Some(failure);
                    return Ok(None);
                }
            }
        }
        report.trace = valid.into_iter().min_by_key(Trace::length);
        Ok(report.trace.as_ref().map(|trace| refuting(circuit, &report.question, trace)))
    }

    /// Adds the checker's word on the drafts to the report.
    fn certify(
        &self,
        circuit: &Circuit,
        drafts: &[Draft],
        mut report: Report,
    ) -> Result<Report, Error> {
        let Some(first) = drafts.first() else { return Ok(report) };
        if first.answer == Answer::Safe {
            report.warnings.extend(self.vacuity(&circuit.aig).map(String::from));
        }
        let certified = self.verifier.certify(drafts).map(|accepted| report.accepted = accepted);
        report.stopped = reason_to_stop(certified)?.or(report.stopped);
        Ok(report)
    }

    /// Why the circuit would be safe whatever it computes, if that is so.
    fn vacuity(&self, aig: &Aig) -> Option<&'static str> {
        if aig.properties().is_empty() {
            return Some("the circuit has no bad state and no output, so nothing was tested");
        }
        let has_no_run = || bounded::has_no_run(aig, self.verifier.limits(), self.watch);
        self.watch.during_extras(has_no_run).then_some(
            "the resets and the constraints allow no first state, so any property would pass",
        )
    }
}

/// The certificate that `trace` violates a property.
fn refuting(circuit: &Circuit, question: &CircuitQuestion, trace: &Trace) -> Draft {
    let evidence = [(SectionKind::Trace, trace.section())];
    circuit.draft(question, Answer::Counterexample(trace.length()), evidence)
}

/// Takes a limit for a result, and leaves any other error as it is.
fn reason_to_stop(result: Result<(), Error>) -> Result<Option<String>, Error> {
    match result {
        Err(Error::Stopped(reason)) => Ok(Some(reason)),
        other => other.map(|()| None),
    }
}
