//! `--model`, `--claim` and `--expect`: whether true claims are also the claims that were wanted.

use super::options::Options;
use super::{Failure, Line, Status};
use crate::Verdict;

/// Each verdict that may be expected, with those on other questions that do not say otherwise.
///
/// A witness takes nothing from any verdict. One broken property takes nothing from another, and
/// nor does one that holds. But beside a pass there may be no failure, and no partial proof of
/// another question, which is what an inconclusive run leaves behind.
pub(super) const EXPECTATIONS: [(&str, &[&str]); 13] = [
    ("safe", &["reachable"]),
    ("counterexample", &["reachable", "unreachable"]),
    ("minimal", &["reachable", "unreachable", "holds", "consistent"]),
    ("no-shorter-timeline", &["reachable"]),
    ("reachable", &["safe"]),
    ("unreachable", &["safe", "reachable"]),
    ("satisfiable", &[]),
    ("unsatisfiable", &[]),
    ("holds", &["consistent"]),
    ("inconsistent", &[]),
    ("consistent", &["holds"]),
    ("countermodel", &["holds", "consistent"]),
    ("no-earlier-frame", &["consistent"]),
];

fn is_expected(verdict: &Verdict, expected: &str) -> bool {
    verdict.word() == expected || (expected == "minimal" && verdict.minimal)
}

/// Why `verdict`, which is one of `all`, is not wanted. `model` is the hash of `--model`'s source.
fn objection(
    verdict: &Verdict,
    all: &[Verdict],
    options: &Options,
    model: Option<&str>,
) -> Option<String> {
    let is_witness = matches!(verdict.word(), "reachable" | "consistent");
    if model.is_some_and(|hash| hash != verdict.source) {
        return Some("it is about another source than --model".into());
    } else if model.is_some() && verdict.scope.altered {
        return Some("it overrides --model or leaves a property out".into());
    } else if !options.claims.is_empty() && !options.claims.contains(&verdict.claim) && !is_witness
    {
        return Some(format!("its claim id is {}, which is not --claim", verdict.claim));
    }
    let (expected, beside) =
        EXPECTATIONS.iter().find(|row| Some(row.0) == options.expect.as_deref())?;
    // Two accepted answers to one question are both true, so neither says otherwise.
    let settled =
        all.iter().any(|other| other.claim == verdict.claim && is_expected(other, expected));
    (!settled && !beside.contains(&verdict.word())).then(|| format!("{expected} was expected"))
}

/// Rejects each line that is true but not wanted, and adds a line for each demand that none meets.
pub(super) fn apply(lines: &mut Vec<Line>, options: &Options, model: Option<&str>) {
    let all: Vec<Verdict> = lines.iter().flat_map(|line| &line.result).cloned().collect();
    for line in lines.iter_mut() {
        if let Ok(verdict) = &line.result
            && let Some(why) = objection(verdict, &all, options, model)
        {
            line.result = Err(Failure(Status::Rejected, format!("{why}; it shows {verdict}")));
        }
    }
    // A file that gave no verdict may hold what is missing, and already fails the run.
    if lines.iter().any(|line| line.result.is_err()) {
        return;
    }
    // A witness that `--claim` merely tolerates must not stand in for the claim's own verdict.
    let is_claimed = |v: &Verdict| options.claims.is_empty() || options.claims.contains(&v.claim);
    let establishes = |word: &str| all.iter().any(|v| is_claimed(v) && is_expected(v, word));
    let claims = options.claims.iter().filter(|&id| all.iter().all(|v| v.claim != *id));
    for demand in claims.chain(options.expect.iter().filter(|word| !establishes(word))) {
        let failure = Failure(Status::Rejected, format!("no file establishes `{demand}`"));
        lines.push(Line { file: String::new(), reports: None, result: Err(failure) });
    }
}
