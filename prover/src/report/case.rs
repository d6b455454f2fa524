//! One claim about a model, in the words that every kind of report uses.

use murphy_checker::rules::timeline::NO_FAILURE;
use murphy_checker::semantics::mph::{Budget, Model, PropertyKind};
use murphy_formats::manifest::{Goal, ModelQuestion};
use murphy_formats::text::escape;
use serde_json::{Value, json};

use crate::Error;
use crate::base::words::counted;
use crate::model::Decided;
use crate::model::timeline::Replay;
use crate::report::Places;
use crate::report::narration::Explanation;

/// A claim, its result and its timeline. What the checker has said is taken from the checker.
pub struct Case<'m> {
    /// The model.
    pub model: &'m Model,
    /// The claim id, unless this is a written timeline, which claims nothing.
    pub claim: Option<String>,
    /// The result, as one word for programs.
    pub verdict: &'static str,
    /// The result, as a headline.
    pub result: String,
    /// What the result does and does not mean, sentence by sentence.
    pub meaning: Vec<String>,
    /// The timeline, if there is one.
    pub explanation: Option<Explanation<'m>>,
    facts: Vec<(String, Vec<String>)>,
    /// Whether a counterexample is minimal.
    minimal: Option<bool>,
}

impl<'m> Case<'m> {
    /// What became of a claim.
    pub fn new(model: &'m Model, decided: &Decided) -> Result<Self, Error> {
        let mut case = Self::brief(model, decided);
        if let Some(events) = &decided.timeline {
            let met: Vec<String> = [case.fact("violated"), case.fact("reached")].concat();
            case.explanation = Some(Explanation::new(Replay::of(model, events)?, &met)?);
        }
        Ok(case)
    }

    /// The same, without an explanation of the timeline.
    pub fn brief(model: &'m Model, decided: &Decided) -> Self {
        let first = decided.accepted.first();
        let verdict = ["counterexample", "safe", "reachable", "unreachable"]
            .into_iter()
            .find(|word| decided.is(word));
        let mut case = Self {
            model,
            claim: Some(decided.claim()),
            verdict: verdict.unwrap_or("inconclusive"),
            result: String::new(),
            meaning: Vec::new(),
            explanation: None,
            facts: first
                .map_or_else(|| asked(model, &decided.question), |first| first.facts.clone()),
            minimal: first.filter(|_| decided.is("counterexample")).map(|first| first.minimal),
        };
        (case.result, case.meaning) = case.words(decided);
        case
    }

    /// A claim whose certificates were given, not searched for.
    pub fn replayed(model: &'m Model, decided: &Decided) -> Result<Self, Error> {
        let mut case = Self::new(model, decided)?;
        if case.minimal == Some(false) && decided.proved_depth.is_none() {
            case.result = "VERIFIED COUNTEREXAMPLE".into();
            case.meaning = vec!["Nothing here shows that no shorter one exists.".into()];
        }
        Ok(case)
    }

    /// A timeline that violates nothing, at whose end the named `reachable`s are true.
    pub fn clean(
        replay: Replay<'m>,
        question: &ModelQuestion,
        reached: &[String],
    ) -> Result<Self, Error> {
        Ok(Self {
            model: replay.model,
            claim: None,
            verdict: "replayed",
            result: "NO VIOLATION IN THIS ONE TIMELINE".into(),
            meaning: vec!["That says nothing about any other timeline; `murphy check` can.".into()],
            facts: asked(replay.model, question),
            explanation: Some(Explanation::new(replay, reached)?),
            minimal: None,
        })
    }

    /// One of the checker's lists, such as `bounds`.
    pub fn fact(&self, label: &str) -> &[String] {
        self.facts.iter().find(|fact| fact.0 == label).map_or(&[], |fact| &fact.1)
    }

    fn words(&self, decided: &Decided) -> (String, Vec<String>) {
        let unit: &str = if self.model.strands { "step" } else { "event" };
        let length: u64 = decided.timeline.as_ref().map_or(0, Vec::len) as u64;
        let timeline: String = match decided.question.after.len() as u64 {
            0 => "timeline".into(),
            prefix => format!("timeline that begins with the given {}", counted(prefix, unit)),
        };
        let proved: String = match decided.proved_depth {
            Some(depth) => format!(
                "Proved so far: no {timeline} violates a property within {}.",
                counted(depth, unit)
            ),
            None => "No depth has been proved.".into(),
        };
        let within: &str = if self.model.strands { "" } else { " within the bounds" };
        let name: String = self.fact("properties").join(", ");
        let (result, mut meaning): (String, Vec<String>) = match self.verdict {
            "counterexample" if self.minimal == Some(true) => (
                "VERIFIED MINIMAL COUNTEREXAMPLE".into(),
                vec![format!("No shorter {timeline} violates any of the properties{within}.")],
            ),
            "counterexample" => (
                "VERIFIED COUNTEREXAMPLE, SHORTEST KNOWN".into(),
                vec!["It is the shortest known: a shorter one may exist.".into(), proved],
            ),
            "safe" => (
                format!("VERIFIED SAFE{}", within.to_uppercase()),
                vec![format!("No {timeline} violates any of the properties{within}.")],
            ),
            "reachable" => (
                "VERIFIED REACHABLE".into(),
                vec![format!("{name} is reached in {}.", counted(length, unit))],
            ),
            "unreachable" => (
                "VERIFIED UNREACHABLE".into(),
                vec![format!("{name} is unreachable: no {timeline} makes it true{within}.")],
            ),
            _ if matches!(decided.question.goal, Goal::Reach(_)) => (
                "INCONCLUSIVE".into(),
                vec![format!(
                    "{name} is undecided: it was neither reached nor proved out of reach."
                )],
            ),
            _ => (
                "INCONCLUSIVE".into(),
                vec![proved, "A longer timeline may still violate one.".into()],
            ),
        };
        if let ("safe" | "unreachable", lifted @ [_, ..]) = (self.verdict, self.fact("any_value")) {
            meaning.push(format!("The proof holds at any value of: {}.", lifted.join(", ")));
        }
        (result, meaning)
    }

    /// The model, the claim and its scope, as labelled lines.
    pub fn heading(&self) -> Vec<(&'static str, String)> {
        let model: &Model = self.model;
        let (kind, members) =
            if model.strands { ("Model", "Strands") } else { ("Protocol", "Nodes") };
        let groups =
            model.roles.iter().filter(|role| !role.numbers.is_empty() && !role.name.is_empty());
        let groups = groups.map(|role| {
            if role.indexed {
                format!("{} {}", role.numbers.len(), role.name)
            } else {
                role.name.clone()
            }
        });
        let listed = |label: &str| self.fact(label).join(", ");
        let lines = [
            (kind, model.title.clone()),
            ("Claim", self.claim.clone().unwrap_or_default()),
            ("Overrides", listed("overrides")),
            ("Properties", listed("properties")),
            ("Left out", listed("left_out")),
            (members, Vec::from_iter(groups).join(", ")),
            ("Network", listed("network")),
            ("Bounds", listed("bounds")),
        ];
        lines
            .into_iter()
            .filter(|line| !line.1.is_empty())
            .map(|(label, text)| (label, escape(&text)))
            .collect()
    }

    /// The heading, as text.
    pub fn heading_text(&self) -> String {
        self.heading()
            .iter()
            .map(|(label, text)| format!("{:12}{text}\n", format!("{label}:")))
            .collect()
    }

    /// The heading, the result and the timeline.
    pub fn text(&self, places: Places) -> String {
        let meaning: String = self.meaning.iter().map(|line| format!("  {line}\n")).collect();
        let timeline =
            self.explanation.as_ref().map(|explanation| format!("\n{}", explanation.text(places)));
        format!(
            "{}\nRESULT: {}\n{meaning}{}",
            self.heading_text(),
            self.result,
            timeline.unwrap_or_default()
        )
    }

    /// The same, as the members of a JSON report.
    pub fn json(&self, places: Places) -> Value {
        let bounds = self.fact("bounds").iter().filter_map(|bound| bound.split_once('='));
        let bounds = bounds
            .map(|(name, limit)| (name, limit.parse::<u64>().map_or(json!(limit), Value::from)));
        let is_proof: bool = matches!(self.verdict, "safe" | "unreachable");
        let mut report = json!({
            "verdict": self.verdict,
            "claim": self.claim,
            "model": self.model.title,
            "overrides": self.fact("overrides"),
            "properties": self.fact("properties"),
            "left_out": self.fact("left_out"),
            "network": self.fact("network").first(),
            "bounds": bounds.collect::<Value>(),
            "any_value": if is_proof { self.fact("any_value") } else { &[] },
        });
        if let Some(minimal) = self.minimal {
            report["minimal"] = minimal.into();
            report["violated"] = self.fact("violated").into();
        }
        self.explanation.iter().for_each(|explanation| explanation.extend(&mut report, places));
        report
    }
}

/// What was asked, under the checker's labels, for when the checker has accepted nothing.
fn asked(model: &Model, question: &ModelQuestion) -> Vec<(String, Vec<String>)> {
    let subject = &question.subject;
    let network = format!("{:?}", model.network).to_lowercase();
    let mut overrides: Vec<String> =
        subject.constants.iter().map(|(name, value)| format!("{name}={value}")).collect();
    overrides.extend(subject.bounds.iter().map(|(name, value)| format!("bound {name}={value}")));
    overrides.extend(subject.network.map(|_| format!("network {network}")));
    let prefix: usize = question.after.len();
    overrides.extend((prefix > 0).then(|| format!("after a fixed prefix of {prefix} events")));
    let (properties, left_out): (Vec<String>, Vec<String>) = match &question.goal {
        Goal::Reach(name) => (vec![name.clone()], Vec::new()),
        Goal::Safety(names) => {
            let all =
                model.properties.iter().filter(|property| property.kind != PropertyKind::Reachable);
            let left_out =
                all.map(|property| property.name.clone()).filter(|name| !names.contains(name));
            ([&names[..], &[NO_FAILURE.into()]].concat(), left_out.collect())
        }
    };
    let mut facts =
        vec![("overrides", overrides), ("properties", properties), ("left_out", left_out)];
    if !model.strands {
        let bounds = &model.bounds;
        let mut limits: Vec<(&str, Option<u64>)> = vec![("events", bounds.events)];
        limits.extend(
            Budget::ALL.map(|budget| (budget.name(), bounds.budgets[budget].map(u64::from))),
        );
        limits.extend([
            ("messages", bounds.messages.map(u64::from)),
            ("time", Some(bounds.time.into())),
        ]);
        let shown = limits.iter().map(|(name, limit)| {
            format!("{name}={}", limit.map_or("unlimited".into(), |limit| limit.to_string()))
        });
        facts.extend([("network", vec![network]), ("bounds", shown.collect())]);
    }
    facts.into_iter().map(|(label, items)| (label.into(), items)).collect()
}
