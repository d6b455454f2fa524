//! Progress: its meaning, its rules against forgeries, its engine against a plain search, and the
//! commands that know of it.

mod accounts;
mod caveats;
mod commands;
mod forgeries;
mod language;
mod limits;
mod listing;
mod meaning;
mod narrowing;
mod random;
mod written;

use murphy::certify::Draft;
use murphy::model::{self, ClaimResult, Model, Options};
use murphy_checker::Error;
use murphy_formats::container::Container;
use murphy_formats::manifest::Manifest;

use crate::support::repository;

/// A model of `corpus/progress`.
fn example(name: &str) -> Model {
    Model::load(repository(&format!("corpus/progress/{name}.mph"))).unwrap()
}

fn one_job() -> Options {
    let mut options = Options::default();
    options.jobs = 1;
    options
}

/// The result on one progress property of a model that is safe.
#[track_caller]
fn decide(model: &Model, property: &str) -> ClaimResult {
    let mut options: Options = one_job();
    options.properties = Some(vec![property.into()]);
    let report = model::check(model, &options).unwrap();
    assert_eq!((report.safety().status(), report.reason()), (model::Status::Safe, None));
    report.progress()[0].clone()
}

/// The certificate of a result, ready to be edited.
fn draft_of(result: &ClaimResult) -> Draft {
    parse(result.certificates().next().unwrap().1)
}

fn parse(bytes: &[u8]) -> Draft {
    let Container { manifest: Manifest::Certificate(claim), sections } =
        Container::parse(bytes).unwrap()
    else {
        panic!("a result has no package");
    };
    let sections = sections.into_iter().map(|(kind, bytes)| (kind, bytes.to_vec())).collect();
    Draft { question: claim.question, answer: claim.answer, sections }
}

/// Why the checker rejects a certificate, unless it accepts it.
#[track_caller]
fn rejection(draft: &Draft) -> Option<String> {
    match murphy_checker::verify(&draft.to_bytes(), &Default::default()) {
        Ok(_) => None,
        Err(Error::Rejected(reason)) if !reason.contains("which is a bug") => Some(reason),
        Err(other) => panic!("{other}"),
    }
}
