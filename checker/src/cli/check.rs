//! Reading what the command line names, and handing it to the library.

use std::io::{self, Read as _};
use std::path::{Path, PathBuf};

use murphy_formats::Result;
use murphy_formats::foreign::Form;

use super::options::Options;
use super::process::Timed;
use super::report::{Line, Report};
use super::{Fatal, files, place};
use crate::base::limits::Limits;
use crate::base::lookout;
use crate::demands::Demands;
use crate::verdict::Verdict;
use crate::verdict::files::{Entry, Member, verify_each};

/// Files are read until this many bytes are held, and are then checked together.
const BATCH_BYTES: usize = 1 << 30;

/// A file's name, and its bytes or the reason that it could not be read.
struct Input {
    name: String,
    bytes: Result<Vec<u8>>,
}

pub fn run(options: &Options) -> Result<Report, Fatal> {
    let Options { paths, cnf, lrat, model, limits, .. } = options;
    let inputs = paths.iter().chain(model).chain(cnf).chain(lrat);
    if inputs.filter(|path| files::is_standard_input(path)).count() > 1 {
        return Err(Fatal("only one of the inputs can be `-`, which is standard input".into()));
    }
    let demands = demands(options)?;
    let lines = match (paths.as_slice(), cnf, lrat) {
        ([_, ..], None, None) => check_certificates(paths, limits),
        ([], Some(cnf), Some(proof)) if model.is_none() => {
            vec![check_refutation(cnf, proof, limits)?]
        }
        _ => return Err(Fatal("give certificates, or only --cnf and --lrat; see --help".into())),
    };
    Ok(Report::new(lines, &demands))
}

fn demands(options: &Options) -> Result<Demands, Fatal> {
    let mut demands = Demands::new().limits(&options.limits);
    if let Some(path) = &options.model {
        let mut bytes: Vec<u8> = Vec::new();
        let read = files::open(path).and_then(|mut file| file.read_to_end(&mut bytes));
        read.map_err(|error| Fatal::at(path, error))?;
        let read_used = |used: &str| {
            let bytes = files::read(&place::of_used_file(path, used)?, &options.limits);
            String::from_utf8(bytes.map_err(io::Error::other)?).map_err(io::Error::other)
        };
        demands =
            demands.source_bytes(&bytes, read_used).map_err(|error| {
                match Form::of_wrapping(&bytes) {
                    Some(form) => Fatal::at(path, format!("the file {form}")),
                    None => Fatal::at(path, error),
                }
            })?;
    }
    if options.complete {
        demands = demands.complete();
    }
    for (constant, expression) in &options.overrides.constants {
        demands = demands.set(constant, expression);
    }
    for (bound, value) in &options.overrides.bounds {
        demands = demands.bound(bound, value);
    }
    if let Some(network) = options.overrides.network {
        demands = demands.network(network);
    }
    for id in &options.claims {
        demands = demands.claim(id);
    }
    if let Some(expectation) = options.expectation {
        demands = demands.expect(expectation);
    }
    demands.require_possible().map_err(|reason| Fatal(reason.to_string()))?;
    Ok(demands)
}

fn check_refutation(cnf: &Path, proof: &Path, limits: &Limits) -> Result<Line, Fatal> {
    let open = |path: &Path| files::open(path).map_err(|error| Fatal::at(path, error));
    let result = Verdict::of_refutation(Timed(open(cnf)?), Timed(open(proof)?), limits);
    let result = result.map_err(|error| lookout::ask().err().unwrap_or(error));
    Ok(Line { file: cnf.display().to_string(), reports: None, result })
}

fn check_certificates(paths: &[PathBuf], limits: &Limits) -> Vec<Line> {
    let found = paths.iter().flat_map(|path| files::find(path));
    let mut inputs = found.map(|(path, usable)| Input {
        name: path.display().to_string(),
        bytes: usable.and_then(|()| files::read(&path, limits)),
    });
    let mut lines: Vec<Line> = Vec::new();
    while let Some(batch) = next_batch(&mut inputs) {
        lines.extend(check_batch(&batch, limits));
    }
    lines
}

fn next_batch(inputs: impl Iterator<Item = Input>) -> Option<Vec<Input>> {
    let mut batch: Vec<Input> = Vec::new();
    let mut held: usize = 0;
    for input in inputs {
        held = held.saturating_add(input.bytes.as_ref().map_or(0, Vec::len));
        batch.push(input);
        if held >= BATCH_BYTES {
            break;
        }
    }
    if batch.is_empty() { None } else { Some(batch) }
}

fn check_batch(batch: &[Input], limits: &Limits) -> Vec<Line> {
    let contents: Vec<Result<&[u8]>> =
        batch.iter().map(|input| input.bytes.as_deref().map_err(Clone::clone)).collect();
    let mut lines: Vec<Line> = Vec::new();
    for (input, entries) in batch.iter().zip(verify_each(&contents, limits)) {
        for Entry { member, result } in entries {
            lines.push(match member {
                Some(Member { name, reports }) => {
                    Line { file: format!("{}/{name}", input.name), reports: Some(reports), result }
                }
                None => Line { file: input.name.clone(), reports: None, result },
            });
        }
    }
    lines
}
