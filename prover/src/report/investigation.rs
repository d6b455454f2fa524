//! An investigation's report, as text and as JSON.

use std::fmt::Write as _;
use std::path::PathBuf;

use murphy_checker::semantics::mph::Model;
use murphy_formats::text::escape;
use serde_json::{Value, json};

use super::case::Case;
use crate::Error;
use crate::base::words::counted;
use crate::certify::Accepted;
use crate::model::{Decided, Investigation, Verdict};
use crate::report::Places;

/// The `schema` of a model's JSON reports.
pub const SCHEMA: &str = "murphy-report-v1";

const NOTHING_SETTLES: &str =
    "no settled state was found, so the `settled` properties may hold for nothing";

/// All that is told of an investigation.
pub struct Report<'a> {
    investigation: &'a Investigation,
    /// The safety claim.
    pub safety: Case<'a>,
    reachable: Vec<Case<'a>>,
    /// The model's file, for naming places in it.
    pub file: Option<String>,
    /// The package that was written.
    pub package: Option<PathBuf>,
    /// The static checker's warnings. The text leaves them out, since they are printed first.
    pub warnings: Vec<String>,
    /// What a result may be worth, or what to try next. Nothing verifies it.
    pub advice: Vec<String>,
}

impl<'a> Report<'a> {
    /// Replays and explains the timeline of the safety claim.
    pub fn new(model: &'a Model, investigation: &'a Investigation) -> Result<Self, Error> {
        let reachable = investigation.reachable.iter().map(|decided| Case::brief(model, decided));
        Ok(Self {
            investigation,
            safety: Case::new(model, &investigation.safety)?,
            reachable: reachable.collect(),
            file: None,
            package: None,
            warnings: Vec::new(),
            advice: Vec::new(),
        })
    }

    /// Replays and explains the witnesses too, which only a page or a trace shows.
    pub fn explain_witnesses(&mut self) -> Result<(), Error> {
        let cases = self
            .investigation
            .reachable
            .iter()
            .map(|decided| Case::new(self.safety.model, decided));
        self.reachable = cases.collect::<Result<_, _>>()?;
        Ok(())
    }

    /// The claims, and the warnings and advice that go with them on a page.
    pub fn into_parts(self) -> (Vec<Case<'a>>, Vec<String>) {
        let unsettled = (self.investigation.settles == Some(false)).then(|| NOTHING_SETTLES.into());
        let stopped = self.reason().map(|reason| format!("the search stopped: {}", escape(reason)));
        let notes: Vec<String> = unsettled.into_iter().chain(stopped).chain(self.advice).collect();
        ([self.safety].into_iter().chain(self.reachable).collect(), notes)
    }

    fn places(&self) -> Places<'_> {
        Places { source: &self.safety.model.subject.source, file: self.file.as_deref() }
    }

    /// Why some search ended early.
    fn reason(&self) -> Option<&str> {
        let mut claims =
            [&self.investigation.safety].into_iter().chain(&self.investigation.reachable);
        claims.find_map(|decided| decided.stopped.as_deref())
    }

    /// The report for a package. It holds nothing about this run, so its bytes are reproducible.
    pub fn archived(&self) -> String {
        self.findings(Places { file: None, ..self.places() }, None)
    }

    fn findings(&self, places: Places, reason: Option<&str>) -> String {
        let Self { investigation, safety, .. } = self;
        let mut text = format!(
            "MURPHY INVESTIGATION {:.16}\n\n{}",
            investigation.safety.claim(),
            safety.heading_text()
        );
        let mut result: &str = &safety.result;
        let mut meaning: Vec<String> = safety.meaning.clone();
        let reachable = self.reachable.iter().map(|case| case.meaning[0].clone());
        match (investigation.verdict(), safety.verdict) {
            (Verdict::Unreachable, _) => result = "UNREACHABLE",
            (Verdict::Inconclusive, "safe") => result = "INCONCLUSIVE",
            _ => {}
        }
        meaning.extend(reachable);
        meaning.extend(reason.map(|reason| format!("Stopped: {}.", escape(reason))));
        let _ = writeln!(text, "\nRESULT: {result}");
        text.extend(meaning.iter().map(|line| format!("  {line}\n")));
        if investigation.settles == Some(false) {
            let _ = writeln!(text, "\nWARNING: {NOTHING_SETTLES}.");
        }
        text.extend(
            safety
                .explanation
                .as_ref()
                .map(|explanation| format!("\n{}", explanation.text(places))),
        );
        text
    }

    /// The report for a terminal.
    pub fn text(&self) -> String {
        let mut text: String = self.findings(self.places(), self.reason());
        let mut section = |title: &str, lines: Vec<String>| {
            text.extend((!lines.is_empty()).then(|| format!("\n{title}:\n")));
            text.extend(lines.iter().map(|line| format!("  {}\n", escape(line))));
        };
        section(
            "Advice (unverified)",
            self.advice.iter().map(|line| format!("- {line}")).collect(),
        );
        section("Certificates", paths(&self.investigation.certificates()));
        section(
            "Replay package",
            self.package.iter().map(|path| path.display().to_string()).collect(),
        );
        if let Some((job, depth)) = &self.investigation.resumed {
            let proved =
                depth.map(|depth| format!(", which had proved {}", counted(depth, "event")));
            let _ = writeln!(text, "\nResumed job {}{}.", escape(job), proved.unwrap_or_default());
        }
        text
    }

    /// The report for programs.
    pub fn json(&self) -> Value {
        let investigation: &Investigation = self.investigation;
        let reachable = self.reachable.iter().zip(&investigation.reachable);
        let reachable = reachable.map(|(case, Decided { timeline, accepted, stopped, .. })| {
            json!({
                "property": case.fact("properties").first(),
                "verdict": case.verdict,
                "claim": case.claim,
                "length": timeline.as_ref().map(Vec::len),
                "certificates": paths(accepted),
                "reason": stopped,
            })
        });
        let mut warnings: Vec<&str> =
            self.warnings.iter().filter_map(|warning| warning.lines().next()).collect();
        warnings.extend((investigation.settles == Some(false)).then_some(NOTHING_SETTLES));
        let mut report: Value = self.safety.json(self.places());
        report["schema"] = SCHEMA.into();
        report["verdict"] = investigation.verdict().word().into();
        report["certificates"] = paths(&investigation.certificates()).into();
        report["package"] = json!(self.package.as_ref().map(|path| path.display().to_string()));
        report["reachable"] = reachable.collect();
        report["proved_depth"] = json!(investigation.safety.proved_depth);
        report["reason"] = json!(self.reason());
        report["resumed"] = json!(
            investigation
                .resumed
                .as_ref()
                .map(|(job, depth)| json!({ "job": job, "proved_depth": depth }))
        );
        report["warnings"] = warnings.into();
        report["advice"] = json!(self.advice);
        report
    }
}

/// The files of some certificates.
pub fn paths(certificates: &[Accepted]) -> Vec<String> {
    certificates.iter().map(|accepted| accepted.path.display().to_string()).collect()
}
