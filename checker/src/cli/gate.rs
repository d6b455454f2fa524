//! `--model`, `--claim` and `--expect`: whether true claims are also the claims that were wanted.

use super::*;

/// An expected verdict, and the verdicts on other questions that do not say otherwise.
pub(super) type Expectation = (String, &'static [&'static str]);

/// A witness takes nothing from any verdict. One broken property takes nothing from another, and
/// nor does one that holds. But beside a pass there may be no failure, and no partial proof of
/// another question, which is what an inconclusive run leaves behind.
pub(super) fn expectation(word: &str) -> Result<Expectation, String> {
    let beside: &[&str] = match word {
        "safe" | "no-shorter-timeline" | "reachable" | "unreachable" => &["safe", "reachable"],
        "holds" | "consistent" | "no-earlier-frame" => &["holds", "consistent"],
        "counterexample" | "countermodel" | "minimal" => {
            &["reachable", "unreachable", "holds", "consistent"]
        }
        "satisfiable" | "unsatisfiable" | "inconsistent" => &[],
        _ => return Err("--expect needs a verdict that --help lists".into()),
    };
    Ok((word.into(), beside))
}

fn shows(verdict: &Verdict, word: &str) -> bool {
    verdict.word() == word || (word == "minimal" && verdict.minimal)
}

/// Why `it`, which is one of `all`, is not wanted.
fn objection(it: &Verdict, all: &[Verdict], options: &Options) -> Option<String> {
    let Options { model, claims, expect, .. } = options;
    let is_witness = shows(it, "reachable") || shows(it, "consistent");
    // Each property of a theory and each `reachable` has its own certificate, which the prover could
    // withhold. So a theory's pass needs the others too, and a model's does if witnesses are expected.
    let expects_witnesses = expect.as_ref().is_some_and(|(word, _)| word == "reachable");
    let needs_witnesses = expects_witnesses && (shows(it, "safe") || shows(it, "reachable"));
    let is_pass = model.is_some() && (shows(it, "holds") || needs_witnesses);
    let decided = all.iter().filter(|v| shows(v, "holds") || shows(v, "countermodel"));
    let settled = decided.map(|v| v.fact("property")).chain(all.iter().map(|v| v.fact("reached")));
    let is_open = |name: &&String| !settled.clone().any(|names| names.contains(name));
    let is_sweeping = shows(it, "holds") || shows(it, "inconsistent");
    let is_search = is_sweeping && !it.fact("class").is_empty();
    let why = if model.as_ref().is_some_and(|hash| *hash != it.source) {
        "it is about another source than --model"
    } else if model.is_some() && it.scope.altered {
        "it overrides --model or leaves a property out"
    } else if is_pass && let Some(name) = it.fact("other_properties").iter().find(is_open) {
        &format!("no certificate decides the property {name} of --model")
    } else if model.is_some() && expect.is_some() && claims.is_empty() && is_search {
        // The prover chose the sizes, so they may be too small to mean anything.
        "it is about a search's frames, which --model does not fix; add --claim"
    } else if !claims.is_empty() && !claims.contains(&it.claim) && !is_witness {
        &format!("its claim id is {}, which is not --claim", it.claim)
    } else {
        let (word, beside) = expect.as_ref()?;
        // Two accepted answers to one question are both true, so neither says otherwise.
        let is_settled = all.iter().any(|v| v.claim == it.claim && shows(v, word));
        &(!is_settled && !beside.contains(&it.word())).then(|| format!("{word} was expected"))?
    };
    Some(format!("{why}; it shows {it}"))
}

/// Rejects each line that is true but not wanted, and adds a line for each demand that none meets.
pub(super) fn apply(lines: &mut Vec<Line>, options: &Options) {
    let all: Vec<Verdict> = lines.iter().flat_map(|line| &line.result).cloned().collect();
    for Line { result, .. } in lines.iter_mut() {
        if let Some(why) = result.as_ref().ok().and_then(|it| objection(it, &all, options)) {
            *result = Err(Error::Rejected(why));
        }
    }
    // A file that gave no verdict may hold what is missing, and already fails the run.
    if lines.iter().any(|line| line.result.is_err()) {
        return;
    }
    // A witness that `--claim` merely tolerates must not stand in for the claim's own verdict.
    let is_claimed = |v: &Verdict| options.claims.is_empty() || options.claims.contains(&v.claim);
    let is_unmet = |word: &&String| !all.iter().any(|v| is_claimed(v) && shows(v, word));
    let claims = options.claims.iter().filter(|&id| all.iter().all(|v| v.claim != *id));
    for demand in claims.chain(options.expect.iter().map(|(word, _)| word).filter(is_unmet)) {
        let result = Err(Error::Rejected(format!("no file establishes `{demand}`")));
        lines.push(Line { file: String::new(), reports: None, result });
    }
}
