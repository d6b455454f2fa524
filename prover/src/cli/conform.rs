//! `conform`.

use std::path::PathBuf;

use clap::Args;
use murphy_checker::cli::files::find;
use murphy_formats::text::escape;

use super::options::Job;
use super::overrides::{Overrides, assignment};
use super::status_line::StatusLine;
use super::{model, output};
use crate::Error;
use crate::certify::{self, Accepted, Certifier, Draft};
use crate::model::conform::{self, Account, Conformance, Format, Grouping, Log, Reader};
use crate::model::{Decided, Session};
use crate::report::conform::{ConformReport, Run};
use crate::report::model_claim::ModelClaim;
use crate::report::outcome::Outcome;
use crate::report::places::Places;

#[derive(Args)]
pub(super) struct Conform {
    /// The protocol
    model: PathBuf,
    /// A file of JSON Lines for each run or for each node, a folder of such files, or -
    #[arg(value_name = "LOG", required = true)]
    logs: Vec<PathBuf>,
    /// Test only this property on the way; repeat it for several [default: all]
    #[arg(long, value_name = "NAME")]
    property: Vec<String>,
    /// Exit with 1 if a property is violated on the way, even if the log conforms
    #[arg(long)]
    strict: bool,
    /// Only confirm the verdict that this certificate, package or folder has on these logs
    #[arg(long, value_name = "PATH")]
    confirm: Vec<PathBuf>,
    #[command(flatten)]
    pub(super) job: Job,
    #[command(flatten)]
    overrides: Overrides,
    #[command(flatten)]
    logging: Logging,
}

#[derive(Args)]
#[command(next_help_heading = "Logs")]
struct Logging {
    /// Observe these events, and pass over the lines of others [default: those that a log names]
    #[arg(long, value_name = "EVENT,...", value_delimiter = ',')]
    observe: Vec<String>,
    /// Pass over the lines of these events, which the model need not have
    #[arg(long, value_name = "EVENT,...", value_delimiter = ',')]
    ignore: Vec<String>,
    /// Take the files as one run, in which only each node's own order counts
    #[arg(long)]
    per_node: bool,
    /// Take each file as a run of its own, even if each has the lines of another node
    #[arg(long, conflicts_with = "per_node")]
    separate: bool,
    /// Let anything follow the last line, or each node's last, as when a log was cut short
    #[arg(long)]
    open_ended: bool,
    /// Observe nothing of these nodes
    #[arg(long, value_name = "NODE,...", value_delimiter = ',')]
    unlogged: Vec<String>,
    /// Take this name in the log for a node of the model, such as n1=Server[0]
    #[arg(long, value_name = "NAME=NODE", value_parser = assignment)]
    node: Vec<(String, String)>,
    /// Read an argument from this key
    #[arg(long, value_name = "ARGUMENT=KEY", value_parser = assignment)]
    key: Vec<(String, String)>,
    /// Read the node from this key
    #[arg(long, value_name = "KEY", default_value = "node")]
    node_key: String,
    /// Read the event from this key
    #[arg(long, value_name = "KEY", default_value = "event")]
    event_key: String,
}

impl Logging {
    fn format(&self) -> Format {
        Format {
            node_key: self.node_key.clone(),
            event_key: self.event_key.clone(),
            keys: self.key.clone(),
            nodes: self.node.clone(),
            observe: self.observe.clone(),
            ignore: self.ignore.clone(),
            unlogged: self.unlogged.clone(),
            grouping: match (self.per_node, self.separate) {
                (true, _) => Grouping::PerNode,
                (_, true) => Grouping::Separate,
                (false, false) => Grouping::Inferred,
            },
            is_open_ended: self.open_ended,
        }
    }
}

pub(super) fn conform(arguments: &Conform) -> Result<Outcome, Error> {
    let Conform { model: file, logs, property, strict, confirm, job, overrides, logging } =
        arguments;
    let session: Session = model::open(file, overrides, &model::options(job, property), job)?;
    let model = &session.model;
    let goal = session.violation_only("only violations are looked for on the way")?;
    let status = StatusLine::start("reading");
    let logs: Vec<Log> = Reader::new(model, &logging.format(), session.watch)?.read(logs)?;
    let given: Vec<Draft> = certificates_in(confirm)?;

    let (certifier, verifier) = (job.certifier(), job.verifier());
    let judge = |draft: &Draft| {
        if confirm.is_empty() { verifier.certify_one(draft) } else { verify(&certifier, draft) }
    };
    let conformance = Conformance {
        session: &session,
        properties: goal.properties(),
        judge: &judge,
        progress: &status,
    };
    let mut runs: Vec<Run> = Vec::new();
    for log in &logs {
        if !confirm.is_empty() {
            runs.push(Run { checked: conformance.confirm(log, &given)?, package: None });
            continue;
        }
        let checked = conformance.check(log)?;
        let certificates: Vec<Accepted> = checked.certificates();
        let pack = || certifier.package(&certificates, &ConformReport::archived(&checked));
        let package: Option<PathBuf> = (!certificates.is_empty()).then(pack).transpose()?;
        runs.push(Run { checked, package });
    }
    drop(status);

    let name: String = file.display().to_string();
    let accounts: Vec<&Account> = runs.iter().flat_map(|run| &run.checked.account).collect();
    let mut heading =
        ModelClaim::brief(model, &Decided::open(session.safety_question()?)).heading();
    heading.retain(|(label, _)| *label != "Claim");
    let report = ConformReport {
        model,
        places: Places { source: &model.subject.source, file: Some(&name) },
        heading,
        coverage: conform::coverage(model, &accounts)?,
        runs,
    };
    // A long timeline takes much memory as JSON.
    let json = if job.json.is_some() { report.json() } else { serde_json::Value::Null };
    output::report(&report.text(), &json, job.json.as_deref())?;
    Ok(report.outcome(*strict))
}

fn certificates_in(paths: &[PathBuf]) -> Result<Vec<Draft>, Error> {
    let mut drafts: Vec<Draft> = Vec::new();
    for (file, usable) in paths.iter().flat_map(|path| find(path)) {
        usable.map_err(|why| Error::Invalid(escape(&format!("{}: {why}", file.display()))))?;
        drafts.extend(certify::read(&file)?);
    }
    Ok(drafts)
}

/// Has the checker verify a certificate that was given. It writes nothing in the output folder.
fn verify(certifier: &Certifier, draft: &Draft) -> Result<Accepted, Error> {
    let certifier = Certifier { out: std::env::temp_dir(), ..certifier.clone() };
    match certifier.demand(&[], std::slice::from_ref(draft)) {
        Ok(mut accepted) => Ok(accepted.remove(0)),
        Err(Error::Refuted(why)) => Err(Error::Invalid(why)),
        Err(error) => Err(error),
    }
}
