//! Advice on what a result is worth, and on what to try when there is none. Nothing verifies it.
//!
//! That something happens is shown by seeing it happen ([`survey`]). That it never does is said
//! only where the source ([`sites`]), the proof's chart or an exhaustive search rules it out. What
//! is neither seen nor ruled out goes unmentioned. The work is counted, so the advice is the same
//! on every run.

mod growth;
mod sites;
mod survey;

use murphy_checker::cells::sought::Sought;
use murphy_checker::claims::scope::Topic;
use murphy_checker::rules::timeline as timeline_rule;
use murphy_checker::semantics::cluster::Cluster;
use murphy_checker::semantics::mph::{Budget, GroupKind, Model, Network, PropertyKind, RoleId};
use murphy_formats::mph;

use crate::model::timeline::excerpt;
use crate::model::{Investigation, Status};
use crate::report::places::Places;
use crate::search::SECOND;
use sites::{Entry, Sites};
use survey::Survey;

/// The work that advice on a pass may always take. It gets a tenth of the search's on top.
const ALLOWANCE: u64 = SECOND / 200;
/// The work of advice on an inconclusive result, which comes when time is already up.
const INCONCLUSIVE_ALLOWANCE: u64 = SECOND / 50;

/// Advice on an investigation, sentence by sentence.
pub fn advise(model: &Model, investigation: &Investigation, places: Places) -> Vec<String> {
    let is_inconclusive: bool = investigation.status() == Status::Inconclusive;
    let is_pass: bool = investigation.safety.status() == Status::Safe && !model.strands;
    let question = &investigation.safety.question;
    let prepared = (is_inconclusive || is_pass).then(|| {
        let aim: Sought = Sought::new(model, &question.goal).ok()?;
        let start: Cluster = timeline_rule::start(model, &aim, &question.after).ok()?;
        Some((Sites::new(model, &mph::parse(&model.subject.source).ok()?), aim, start))
    });
    let Some((sites, aim, start)) = prepared.flatten() else { return Vec::new() };
    let depth =
        model.bounds.events.map(|events| events.saturating_sub(question.after.len() as u64));
    let mut advice: Vec<String> = Vec::new();
    if is_pass {
        let mut survey = Survey::new(model, &sites, &start, depth);
        survey.settle(ALLOWANCE + investigation.clock / 10, investigation.argument.as_deref());
        let accepted = investigation.safety.accepted.iter();
        let mut lifted = accepted.flat_map(|accepted| accepted.facts.on(Topic::AnyValue));
        let is_uncapped: bool = lifted.any(|bound| bound == "messages");
        advice.extend(never_run(&survey, places, !question.after.is_empty()));
        advice.extend(cuts(&survey, places, is_uncapped));
        advice.extend(idle_budgets(&survey, &aim, is_uncapped));
    }
    if is_inconclusive {
        advice.extend(growth::advise(
            Survey::new(model, &sites, &start, depth),
            INCONCLUSIVE_ALLOWANCE,
            investigation,
        ));
    }
    advice
}

fn never_run(survey: &Survey, places: Places, has_prefix: bool) -> Vec<String> {
    let scope: &str = if has_prefix { "after the given timeline" } else { "within these bounds" };
    let dead = survey.sites.all.iter().filter(|site| survey.ruled_out.contains(&site.id));
    let lines = dead.map(|site| {
        let (role, place) = (&survey.model.roles[RoleId(site.id.0)].name, places.of(site.at));
        let why: String = site.obstacle.map(|why| format!(": {why}")).unwrap_or_default();
        format!("{place}: {} of {role} can never run {scope}{why}", site.name)
    });
    lines.collect()
}

fn cuts(survey: &Survey, places: Places, is_uncapped: bool) -> Vec<String> {
    let assumes = survey.sites.assumes.iter().filter(|span| survey.false_assumes.contains(span));
    let mut lines: Vec<String> = assumes
        .map(|&(at, end)| {
            let statement: String = excerpt(survey.model, at, end);
            format!(
                "{}: `{}` cut timelines off, and the result says nothing about those",
                places.of(at),
                statement.trim_end_matches(';')
            )
        })
        .collect();
    if let Some(cap) = survey.model.bounds.messages {
        lines.extend(match (survey.is_capped, is_uncapped) {
            (true, true) => Some(format!(
                "the cap messages={cap} cut timelines off, though the safety proof holds without it"
            )),
            (true, false) => Some(format!(
                "the cap messages={cap} cut timelines off, and the result says nothing about those"
            )),
            (false, false) if !survey.is_exhaustive => Some(format!(
                "the proof relies on the cap messages={cap}, which may have cut timelines off"
            )),
            (false, _) => None,
        });
    }
    lines
}

fn idle_budgets(survey: &Survey, aim: &Sought, is_uncapped: bool) -> Vec<String> {
    let (model, bounds) = (survey.model, &survey.model.bounds);
    let limit = |budget: Budget| bounds.budgets[budget];
    let may_run = |is_kind: fn(Entry) -> bool| {
        survey
            .sites
            .all
            .iter()
            .any(|site| is_kind(site.id.1) && !survey.ruled_out.contains(&site.id))
    };
    let is_sturdy: bool =
        model.nodes.iter().all(|node| model.role(node.id).kind == GroupKind::ReliableNode);
    let is_silent: bool = !survey.sites.sends;
    let settles = aim
        .properties
        .iter()
        .any(|&property| model.properties[property].kind == PropertyKind::Settled);
    let reason = |budget: Budget| match budget {
        Budget::Crashes | Budget::Restarts if is_sturdy => Some("every node is reliable"),
        Budget::Restarts if limit(Budget::Crashes) == Some(0) => {
            Some("with crashes=0 no node is ever down")
        }
        Budget::Drops | Budget::Duplicates | Budget::Partitions if is_silent => {
            Some("no message is ever sent")
        }
        Budget::Drops
            if model.network == Network::Unordered
                && !settles
                && (is_uncapped || bounds.messages.is_none()) =>
        {
            Some("only a `settled` property can tell a lost message from a late one")
        }
        Budget::Partitions => {
            Some("a partition only delays messages, which the network may do anyway")
        }
        Budget::Timers
            if limit(budget).is_some() && !may_run(|entry| matches!(entry, Entry::Timer(_))) =>
        {
            Some("no timer can fire")
        }
        _ => None,
    };
    let shown = |budget: Budget| {
        format!(
            "{}={}",
            budget.name(),
            limit(budget).map_or("unlimited".into(), |most| most.to_string())
        )
    };
    let granted = Budget::ALL.into_iter().filter(|&budget| limit(budget) != Some(0));
    let mut lines: Vec<String> = granted
        .filter_map(|budget| {
            Some(format!(
                "the budget {} cannot matter to safety: {}",
                shown(budget),
                reason(budget)?
            ))
        })
        .collect();
    if let (Some(crashes @ 1..), Some(restarts), false) =
        (limit(Budget::Crashes), limit(Budget::Restarts), is_sturdy)
        && restarts > crashes
    {
        lines.push(format!(
            "the budget restarts={restarts} cannot matter beyond {crashes}, since crashes={crashes}"
        ));
    }
    if bounds.time > 0 && !survey.sites.reads_clock {
        lines
            .push(format!("the bound time={} cannot matter: nothing reads the clock", bounds.time));
    }
    lines
}
