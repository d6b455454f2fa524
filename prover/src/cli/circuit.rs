//! `check` and `import` on a circuit.

use std::path::Path;

use super::formula::Import;
use super::options::Job;
use super::output;
use super::status_line::StatusLine;
use crate::Error;
use crate::base::files::shown;
use crate::circuit::{Circuit, Options, Report, Session, Status};
use crate::report::circuit::{json, rejection, text};
use crate::report::outcome::Outcome;

pub(super) fn check(arguments: &super::Check) -> Result<Outcome, Error> {
    let super::Check { file, property, job, overrides, .. } = arguments;
    let events: Option<u64> = overrides.events()?;
    let session: Session = session(job, property);
    let status = StatusLine::start("checking the circuit");
    let circuit: Circuit = session.load(file)?;
    let Some(events) = events else {
        return Err(Error::Invalid(format!(
            "{}: a circuit is checked to a depth, so give --bound events=N; for every depth, \
             give a witness circuit to `murphy import`",
            shown(file)
        )));
    };
    let report: Report = session.check(&circuit, events)?;
    drop(status);
    let package = match &report.accepted[..] {
        [] => None,
        accepted => Some(job.certifier().package(accepted, &text(&circuit, &report))?),
    };
    show(&circuit, &report, package.as_deref(), job)?;
    Ok(match report.status() {
        Status::Safe => Outcome::Success,
        Status::Counterexample | Status::Rejected => Outcome::Violated,
        Status::Inconclusive => Outcome::Inconclusive,
    })
}

pub(super) fn import(arguments: &Import) -> Result<Outcome, Error> {
    let Import { cnf: model, proof: witness, format, job } = arguments;
    if format.is_some() {
        return Err(Error::Invalid("--format is for proofs about formulas, not circuits".into()));
    }
    let session: Session = session(job, &[]);
    let status = StatusLine::start("checking the witness");
    let circuit: Circuit = session.load(model)?;
    let report: Report = session.import_file(&circuit, witness)?;
    drop(status);
    if let Some(failure) = report.failure() {
        output::note(&format!("{}: rejected: {}", shown(witness), rejection(failure)));
    }
    show(&circuit, &report, None, job)?;
    // The claim under test is the other tool's, whichever it is.
    Ok(match report.status() {
        Status::Safe | Status::Counterexample => Outcome::Success,
        Status::Rejected => Outcome::Violated,
        Status::Inconclusive => Outcome::Inconclusive,
    })
}

fn session(job: &Job, properties: &[String]) -> Session {
    let (timeout, memory, jobs) = (job.timeout, job.memory, job.limits().jobs);
    Session::new(&Options { properties: properties.into(), timeout, memory, jobs }, job.verifier())
}

fn show(
    circuit: &Circuit,
    report: &Report,
    package: Option<&Path>,
    job: &Job,
) -> Result<(), Error> {
    let (mut text, mut json) = (text(circuit, report), json(circuit, report));
    for accepted in &report.accepted {
        text += &format!("  certificate: {}\n", shown(&accepted.path));
    }
    if let Some(path) = package {
        text += &format!("  package: {}\n", shown(path));
        json["package"] = path.display().to_string().into();
    }
    output::report(&text, &json, job.json.as_deref())
}
