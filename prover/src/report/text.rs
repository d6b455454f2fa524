//! Reports for a terminal.

use std::path::Path;

use murphy_checker::claims::scope::Topic;
use murphy_formats::text::escape;

use super::account::Telling;
use super::input::ReportInput;
use super::investigation::InvestigationReport;
use super::logic_claim::LogicClaim;
use super::model_claim::ModelClaim;
use super::narration;
use super::particulars::{self, Content, Row, Table};
use super::places::Places;
use super::warnings::Notice;
use crate::base::words::counted;
use crate::model::timeline::Explanation;
use crate::model::timeline::phrase::start_line;
use crate::model::{Resumed, Status};
use crate::walk::event_word;

/// An expression longer than this does not widen the column of values.
const WIDEST_COLUMN: usize = 44;
/// The width of the line between two claims.
const RULE_WIDTH: usize = 76;

/// The report on an investigation.
pub fn investigation(report: &InvestigationReport) -> String {
    let investigation = report.investigation;
    let mut text: String = findings(report, report.places, investigation.stopped());
    text += &section("Effort (unverified)", super::efforts::lines(investigation).into_iter());
    text += &section("Advice (unverified)", report.advice.iter().map(|line| format!("- {line}")));
    let certificates = investigation.certificates();
    text += &files("Certificates", certificates.iter().map(|accepted| accepted.path.as_path()));
    text += &files("Replay package", report.package.as_deref());
    if let Some(Resumed { job, proved_depth }) = &investigation.resumed {
        text += &format!("\nResumed job {}", escape(job));
        if let Some(depth) = *proved_depth {
            text += &format!(", which had proved {}", counted(depth, "event"));
        }
        text += ".\n";
    }
    text
}

/// The report for a package. It holds nothing about this run, so its bytes are reproducible.
pub fn archived(report: &InvestigationReport) -> String {
    findings(report, Places { file: None, ..report.places }, None)
}

/// One claim after another.
pub fn claims(input: ReportInput) -> String {
    let models = input.models.iter().map(|claim| model_claim(claim, input.places(claim)));
    let texts: Vec<String> = models.chain(input.logic.iter().map(logic_claim)).collect();
    texts.join(&format!("\n{}\n\n", "-".repeat(RULE_WIDTH)))
}

/// A list of files under a title, or nothing if there are none.
pub fn files<'a>(title: &str, paths: impl IntoIterator<Item = &'a Path>) -> String {
    section(title, paths.into_iter().map(|path| path.display().to_string()))
}

pub(super) fn section(title: &str, lines: impl Iterator<Item = String>) -> String {
    let body: String = lines.map(|line| format!("  {}\n", escape(&line))).collect();
    if body.is_empty() { body } else { format!("\n{title}:\n{body}") }
}

fn findings(report: &InvestigationReport, places: Places, stopped: Option<&str>) -> String {
    let InvestigationReport { investigation, safety, reachable, settled, progress, .. } = report;
    let mut meaning: Vec<String> = safety.meaning.clone();
    meaning
        .extend(reachable.iter().chain(settled).filter_map(|claim| claim.meaning.first().cloned()));
    meaning.extend(progress.iter().filter_map(|claim| claim.meaning.first().cloned()));
    let unasked: Vec<&str> = report.unasked_progress();
    if !unasked.is_empty() {
        meaning.push(format!("Progress was not decided for: {}.", unasked.join(", ")));
    }
    if let Some(reason) = stopped {
        meaning.push(format!("Stopped: {}.", escape(reason)));
    }
    let mut text = format!("MURPHY INVESTIGATION {:.16}\n\n", investigation.safety.claim());
    text += &heading(&safety.heading());
    text += &result(report.headline(), &meaning);
    text += &warnings(safety, places);
    text += &timeline(safety, places);
    for claim in progress.iter().filter(|claim| claim.status != Some(Status::Inconclusive)) {
        let name: String = claim.facts.on(Topic::Properties).join(", ");
        text += &format!("\nPROGRESS: {}\n{}", escape(&name), sentences(&claim.meaning));
        text += &timeline(claim, places);
    }
    text
}

fn model_claim(claim: &ModelClaim, places: Places) -> String {
    let mut text: String = heading(&claim.heading()) + &result(&claim.headline, &claim.meaning);
    text += &warnings(claim, places);
    text + &timeline(claim, places)
}

fn warnings(claim: &ModelClaim, places: Places) -> String {
    let notices = claim.warnings.iter().map(|warning| Notice::of(warning, places));
    notices.map(|notice| format!("\n{}\n", notice.lines().join("\n"))).collect()
}

fn logic_claim(claim: &LogicClaim) -> String {
    let mut text: String =
        heading(&claim.heading()) + &result(&claim.headline(), &[claim.meaning()]);
    if let Some(countermodel) = &claim.countermodel {
        text += &format!("\n{countermodel}");
    }
    text
}

pub(super) fn heading(lines: &[(impl AsRef<str>, String)]) -> String {
    let line = |label: &str, text: &str| format!("{:11} {text}\n", format!("{label}:"));
    lines.iter().map(|(label, text)| line(label.as_ref(), text)).collect()
}

pub(super) fn result(headline: &str, meaning: &[String]) -> String {
    format!("\nRESULT: {headline}\n{}", sentences(meaning))
}

fn sentences(meaning: &[String]) -> String {
    meaning.iter().map(|sentence| format!("  {sentence}\n")).collect()
}

/// The numbered events, why the last state matters, and the faults or the schedule.
fn timeline(claim: &ModelClaim, places: Places) -> String {
    let Some(explanation) = &claim.explanation else { return String::new() };
    let telling: Option<Telling> = claim.telling(places);
    let mut text: String = events(explanation, telling, places);
    for evaluation in &explanation.evaluations {
        text += &format!("\n{}\n", narration::headline(evaluation, places));
        text += &format!("  {}\n", escape(&evaluation.source));
        text.extend(particulars::tables(evaluation, places).iter().map(table));
    }
    if let Some(telling) = telling {
        text.extend(telling.state_table().iter().chain(&telling.tables()).map(table));
    }
    if let Some(schedule) = explanation.schedule() {
        text += &format!("\nChoices:  {:?}\n", schedule.choices());
        text += &format!("Material: {:?}\n", schedule.material());
    } else if !explanation.replay.model.strands {
        text += &format!("\nFaults used: {}\n", narration::faults(&explanation.replay));
    }
    text
}

/// If they stall, a line says how after the way in.
fn events(
    Explanation { replay, .. }: &Explanation,
    telling: Option<Telling>,
    places: Places,
) -> String {
    let unit: &str = event_word(replay.model);
    let mut text = format!("\nTimeline: {}\n\n", counted(replay.events.len() as u64, unit));
    let width: usize = replay.events.len().to_string().len() + 2;
    let detail = |line: &String| format!("{:width$}    | {line}\n", "");
    text.extend(start_line(&replay.choices).map(|line| format!("{:width$}  {line}\n", "")));
    text.extend(narration::opening(replay).iter().map(detail));
    let sequel = |moment: usize| {
        let telling: Telling = telling.filter(|it| it.account.way_in == moment)?;
        Some(format!(
            "{:width$}  {}  // {}\n",
            "",
            telling.account.ending.word(),
            telling.sequel()?
        ))
    };
    text.extend(sequel(0));
    for (position, event) in replay.events.iter().enumerate() {
        text += &format!("{:width$}. {}\n", position + 1, event.phrase.display(replay.model));
        text.extend(narration::effects(replay, position, places).iter().map(detail));
        text.extend(sequel(position + 1));
    }
    format!("{}\n", text.trim_end())
}

/// A call stack, or sub-expressions and their values. The values under one heading line up.
fn table(Table { title, rows }: &Table) -> String {
    let mut text = format!("  {title}\n");
    for group in rows.chunk_by(|_, next| !matches!(next.content, Content::Heading(_))) {
        let widths = group.iter().filter_map(|row| match &row.content {
            Content::Value { label, .. } => Some(label.len()),
            Content::Heading(_) | Content::Remark(_) => None,
        });
        let width: usize = widths.filter(|&width| width <= WIDEST_COLUMN).max().unwrap_or(0);
        for Row { depth, content } in group {
            let line: String = match content {
                Content::Value { label, value } => format!("{:width$}  is  {value}", escape(label)),
                Content::Heading(words) | Content::Remark(words) => escape(words),
            };
            text += &format!("    {}{line}\n", "  ".repeat(*depth));
        }
    }
    text
}
