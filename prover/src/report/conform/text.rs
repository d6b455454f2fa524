//! The report of `murphy conform`, for a terminal.

use std::collections::BTreeMap;

use murphy_checker::claims::scope::Topic;
use murphy_formats::text::escape;

use super::{ConformReport, Run};
use crate::base::files::shown;
use crate::base::words::{counted, grouped};
use crate::model::conform::{Account, Checked, Log, Spot, Verdict, Violation};
use crate::report::text::{files, heading, result, section};

/// A timeline is shown whole if it has no more events than this.
const LONGEST_TIMELINE: usize = 60;
/// Of a longer one, so many of the last are shown.
const LAST_EVENTS: usize = 12;
/// So many items of any other list are shown.
const MOST_ITEMS: usize = 10;

fn place(log: &Log, spot: Spot) -> String {
    format!("{}:{}", shown(&log.files[spot.file]), spot.number)
}

/// The first few of `items`, and then how many more there are.
fn abridged(items: impl Iterator<Item = String>) -> Vec<String> {
    let mut items: Vec<String> = items.collect();
    if items.len() > MOST_ITEMS {
        let more: usize = items.drain(MOST_ITEMS..).count();
        items.push(format!("and {more} more"));
    }
    items
}

fn tallies(counts: &BTreeMap<String, u64>) -> String {
    let each =
        counts.iter().map(|(name, count)| format!("{name} ({})", grouped(&count.to_string())));
    escape(&abridged(each).join(", "))
}

impl ConformReport<'_> {
    pub fn text(&self) -> String {
        let mut text = format!("MURPHY CONFORMANCE\n\n{}", heading(&self.heading));
        for run in &self.runs {
            text += &self.run_text(run);
        }
        if self.runs.len() > 1 {
            let count = |it| self.runs.iter().filter(|run| run.checked.verdict() == it).count();
            let [conform, diverge, open] =
                [Verdict::Conforms, Verdict::Diverges, Verdict::Inconclusive].map(count);
            let all: usize = self.runs.len();
            text += &format!(
                "\nOf {all} logs, conforming: {conform}, diverging: {diverge}, inconclusive: {open}.\n"
            );
        }
        let unexercised = self.coverage.iter().filter(|routine| routine.runs == 0);
        text += &format!(
            "\nCoverage: the timelines ran {} of {} handlers, timers and actions.\n",
            self.coverage.len() - unexercised.clone().count(),
            self.coverage.len()
        );
        let named =
            unexercised.map(|it| format!("{}: {}, at {}", it.role, it.name, self.places.of(it.at)));
        text + &section("Never exercised", named)
    }

    /// What goes in the package of a run. It holds no path, so its bytes are reproducible.
    pub fn archived(checked: &Checked) -> String {
        let (verdict, explained, all) =
            (checked.verdict(), checked.explained(), checked.log.length);
        format!(
            "MURPHY CONFORMANCE\n\nThe verdict on the log: {verdict}. Lines explained: {explained} of {all}.\n"
        )
    }

    fn run_text(&self, Run { checked, package }: &Run) -> String {
        let log: &Log = checked.log;
        let mut text = format!("\n{}", heading(&self.about_log(checked)));
        text += &result(&headline(checked), &self.meaning(checked));
        for violation in &checked.violations {
            text += &self.violation_text(log, violation);
        }
        if checked.verdict() != Verdict::Conforms {
            let lines = checked.unexplained().into_iter().map(|line| {
                format!(
                    "{}: {} emits {}",
                    place(log, line.spot),
                    self.node(line.node),
                    self.logged(line)
                )
            });
            text += &section("The log goes on with", abridged(lines).into_iter());
            let each = checked.alternatives.iter();
            let each = each.map(|it| format!("{} emits {}", self.node(it.node), self.emitted(it)));
            text += &section("The model could go on with (unverified)", abridged(each).into_iter());
        }
        let is_of_interest = self.runs.len() == 1 || checked.verdict() != Verdict::Conforms;
        if let (Some(account), true) = (&checked.account, is_of_interest) {
            text += &self.timeline_text(log, account);
        }
        if let Some(package) = package {
            let certificates = checked.certificates();
            text += &files("Certificates", certificates.iter().map(|it| it.path.as_path()));
            text += &files("Replay package", [package.as_path()]);
        }
        text
    }

    fn about_log(&self, checked: &Checked) -> Vec<(&'static str, String)> {
        let log: &Log = checked.log;
        let names: Vec<String> = abridged(log.files.iter().map(|path| shown(path)));
        let end: &str = if log.is_open_ended { ", after which anything may follow" } else { "" };
        let mut passed: Vec<String> = Vec::new();
        let passed_over = &log.passed_over;
        for (count, why) in
            [(passed_over.without_event, "with no event"), (passed_over.unobserved, "not observed")]
        {
            if count > 0 {
                passed.push(format!("{} {why}", counted(count, "line")));
            }
        }
        if !passed_over.keys.is_empty() {
            passed.push(format!("the keys {}", tallies(&passed_over.keys)));
        }
        let unlogged = log.stream_of.with_ids().filter(|(_, stream)| stream.is_none());
        let lines = [
            ("Log", names.join(", ")),
            ("Lines", format!("{}{end}", grouped(&log.length.to_string()))),
            ("Order", order(log).into()),
            ("Observed", self.observed(checked).join(", ")),
            ("Unlogged", abridged(unlogged.map(|(node, _)| self.node(node))).join(", ")),
            ("Skipped", passed.join("; ")),
            ("Not given", tallies(&passed_over.arguments)),
        ];
        lines.into_iter().filter(|(_, text)| !text.is_empty()).collect()
    }

    fn meaning(&self, checked: &Checked) -> Vec<String> {
        let (log, explained) = (checked.log, counted(checked.explained(), "line"));
        let mut meaning: Vec<String> = Vec::new();
        match (checked.verdict(), &checked.proof) {
            (Verdict::Conforms, _) if log.is_open_ended => {
                meaning.push("A timeline within the bounds emits its lines first.".into());
            }
            (Verdict::Conforms, _) => {
                meaning.push("A timeline within the bounds emits exactly its lines.".into());
            }
            (Verdict::Diverges, Some(proof)) => {
                meaning.push(if checked.explained() == log.length {
                    "Every timeline that emits all its lines emits more in the same step.".into()
                } else {
                    format!(
                        "A timeline explains {explained}, and none within the bounds explains more."
                    )
                });
                if checked.is_line_a_guess() {
                    let guess = checked.impossible().map(|spot| place(log, spot));
                    meaning.push(format!(
                        "Which line is at fault is a guess (unverified): {}.",
                        guess.unwrap_or("one that is missing, from a node that has none".into())
                    ));
                }
                if log.is_inferred && (log.is_per_node || self.runs.len() > 1) {
                    meaning.push(format!("The order that counts is {}.", order(log)));
                }
                for (topic, opening) in [
                    (Topic::AnyValue, "The proof holds at any value of"),
                    (Topic::StillBinding, "These bounds still bind"),
                ] {
                    let names: &[String] = proof.facts.on(topic);
                    meaning.extend(
                        (!names.is_empty()).then(|| format!("{opening}: {}.", names.join(", "))),
                    );
                }
                meaning.extend(self.hints(checked));
            }
            (Verdict::Diverges | Verdict::Inconclusive, _) => {
                let mark: &str = if checked.witness.is_some() { "" } else { " (unverified)" };
                meaning
                    .push(format!("A timeline explains {explained}{mark}. One may explain more."));
            }
        }
        meaning
            .extend(checked.stopped.iter().map(|reason| format!("Stopped: {}.", escape(reason))));
        meaning
    }

    /// The reasons why a divergence may be no fault of the system's.
    fn hints(&self, checked: &Checked) -> Vec<String> {
        let (log, mut hints) = (checked.log, Vec::<String>::new());
        if !checked.too_tight.is_empty() {
            hints.push(format!(
                "The bounds are the cause: a timeline gets further with more of {} (unverified). \
                 --bound raises one.",
                checked.too_tight.join(", ")
            ));
        }
        let Some(Account { cursor, .. }) = &checked.account else { return hints };
        let mut emitters = checked.alternatives.iter().filter_map(|it| log.stream_of[it.node]);
        let has_ended = |stream: usize| log.next_line(cursor, stream).is_none();
        if !log.is_open_ended && emitters.any(has_ended) {
            hints
                .push("If a file was cut short, --open-ended lets anything follow its end.".into());
        }
        let mut is_silent = log.stream_of.iter().map(Option::is_some).collect::<Vec<bool>>();
        for line in log.streams.iter().flatten() {
            is_silent[line.node.0 as usize] = false;
        }
        let is_heard = |node: &_| checked.alternatives.iter().any(|it| it.node == *node);
        let silent =
            self.model.nodes.ids().filter(|node| is_silent[node.0 as usize]).filter(is_heard);
        let silent: Vec<String> = abridged(silent.map(|node| self.node(node)));
        if !silent.is_empty() {
            hints.push(format!(
                "No line is from {}, so nothing observed may be. If a file is missing, use --unlogged.",
                silent.join(", ")
            ));
        }
        hints
    }

    fn violation_text(&self, log: &Log, violation: &Violation) -> String {
        let Violation { property, length, after, failure, certificate } = violation;
        let mark: &str = if certificate.is_some() { "" } else { " (unverified)" };
        let when =
            after.map_or("before the first line".into(), |it| format!("after {}", place(log, it)));
        let mut text = format!(
            "\nViolated on the way{mark}: {property}, {when}, in {}\n",
            counted(*length, "event")
        );
        if let Some(failure) = failure {
            let place: String = self.places.of(failure.span.start);
            text += &format!("  A step fails at {place}: {}\n", escape(&failure.message));
        }
        text
    }

    fn timeline_text(&self, log: &Log, account: &Account) -> String {
        let count: usize = account.events.len();
        let hidden: usize = if count > LONGEST_TIMELINE { count - LAST_EVENTS } else { 0 };
        let mut text = format!("\nTimeline: {}", counted(count as u64, "event"));
        if hidden > 0 {
            text += &format!(", of which these are the last {LAST_EVENTS}");
        }
        text += "\n\n";
        let width: usize = count.to_string().len() + 2;
        let explains = |lines: &[Spot]| {
            let places: Vec<String> = abridged(lines.iter().map(|&spot| place(log, spot)));
            (!lines.is_empty()).then(|| format!("explains {}", places.join(", ")))
        };
        let detail = |line: String| format!("{:width$}    | {line}\n", "");
        if hidden == 0 {
            text.extend(account.start.iter().map(|line| format!("{:width$}  {line}\n", "")));
            text.extend(explains(&account.start_lines).map(|it| detail(format!("the start {it}"))));
        }
        for (number, told) in (1..).zip(&account.events).skip(hidden) {
            text += &format!("{number:width$}. {}\n", told.phrase.display(self.model));
            text.extend(told.emitted.iter().map(|emitted| detail(format!("emits {emitted}"))));
            text.extend(explains(&told.lines).map(detail));
        }
        format!("{}\n", text.trim_end())
    }
}

/// How the files were grouped, and how to change that.
fn order(log: &Log) -> &'static str {
    match (log.is_per_node, log.is_inferred) {
        (true, true) => {
            "each node's own: the files are taken as ONE run, since each is from one node; --separate makes each a run"
        }
        (true, false) => "each node's own, in one run",
        (false, true) => {
            "the file's, as a run of its own; --per-node takes all files as one run, in each node's own order"
        }
        (false, false) => "the file's, as a run of its own",
    }
}

fn headline(checked: &Checked) -> String {
    let names: Vec<&str> = checked.violations.iter().map(|it| it.property.as_str()).collect();
    match (checked.verdict(), checked.impossible()) {
        (Verdict::Conforms, _) if names.is_empty() => "VERIFIED: THE LOG CONFORMS".into(),
        (Verdict::Conforms, _) => {
            format!("VERIFIED: THE LOG CONFORMS, BUT ITS TIMELINE VIOLATES {}", names.join(", "))
        }
        (Verdict::Diverges, _) if checked.is_line_a_guess() => "VERIFIED: THE LOG DIVERGES".into(),
        (Verdict::Diverges, Some(spot)) => {
            format!("VERIFIED: THE LOG DIVERGES AT {}", place(checked.log, spot))
        }
        (Verdict::Diverges | Verdict::Inconclusive, _) => "INCONCLUSIVE".into(),
    }
}
