//! What a pass did not cover: code that never runs, and timelines that were cut off.

use murphy_formats::text::Span;

use super::obstacles::obstacle;
use super::survey::Survey;
use crate::model::timeline::excerpt;
use crate::report::places::Places;

const CUT_OFF: &str = "cut timelines off, and the result says nothing about those";

/// A line for each handler, timer and action that can never run.
pub fn never_run(survey: &Survey, places: Places, has_prefix: bool) -> Vec<String> {
    let scope: &str = if has_prefix { "after the given timeline" } else { "within these bounds" };
    let mut lines: Vec<String> = Vec::new();
    for site in survey.sites.all.iter().filter(|site| survey.ruled_out.contains(&site.id)) {
        let why: Option<&str> = obstacle(survey.model, &survey.sites.usage, site);
        let why: String = why.map(|why| format!(": {why}")).unwrap_or_default();
        let place: String = places.of(site.name.at);
        let site: String = site.describe(survey.model);
        lines.push(format!("{place}: {site} can never run {scope}{why}"));
    }
    lines
}

/// A line for each `assume` that was seen to be false.
pub fn false_assumes(survey: &Survey, places: Places) -> Vec<String> {
    let seen = survey.sites.usage.assumes.iter().filter(|span| survey.false_assumes.contains(span));
    let line = |&Span { start, end }: &Span| {
        let statement: String = excerpt(survey.model, start, end);
        format!("{}: `{}` {CUT_OFF}", places.of(start), statement.trim_end_matches(';'))
    };
    seen.map(line).collect()
}

/// What the cap on messages did, if anything. `holds_uncapped` says that the proof does not need it.
pub fn cap(survey: &Survey, holds_uncapped: bool) -> Option<String> {
    let cap = format!("the cap messages={}", survey.model.bounds.messages?);
    match (survey.is_capped, holds_uncapped) {
        (true, true) => {
            Some(format!("{cap} cut timelines off, though the safety proof holds without it"))
        }
        (true, false) => Some(format!("{cap} {CUT_OFF}")),
        (false, false) if !survey.is_exhaustive => {
            Some(format!("the proof relies on {cap}, which may have cut timelines off"))
        }
        (false, _) => None,
    }
}
