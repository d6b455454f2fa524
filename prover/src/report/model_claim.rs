//! One claim about a model, in the words that every kind of report uses.

use murphy_authoring::Diagnostics;
use murphy_checker::claims::model::prefix_in_words;
use murphy_checker::claims::scope::Topic;
use murphy_checker::rules::timeline::NO_FAILURE;
use murphy_checker::semantics::mph::{Model, PropertyKind};
use murphy_formats::manifest::{Goal, ModelQuestion};
use murphy_formats::mph;
use murphy_formats::text::escape;
use murphy_formats::timeline::length;

use super::account::Telling;
use super::outcome::Outcome;
use super::places::Places;
use super::progress;
use super::warnings::Notice;
use crate::Error;
use crate::base::words::counted;
use crate::certify::Facts;
use crate::model::timeline::account::Instance;
use crate::model::timeline::{Explanation, Replay};
use crate::model::{Decided, Ending, Status, Warning};
use crate::walk::event_word;

/// A claim, its result and its timeline. What the checker has said is taken from the checker.
pub struct ModelClaim<'m> {
    pub model: &'m Model,
    /// The claim id. A written timeline that violates nothing claims nothing, and has none.
    pub id: Option<String>,
    /// The result, which such a timeline lacks too.
    pub status: Option<Status>,
    /// Whether the counterexample is minimal, if there is one.
    pub minimal: Option<bool>,
    /// What the claim is about.
    pub facts: Facts,
    /// The result, as a headline.
    pub headline: String,
    /// What the result does and does not mean, sentence by sentence.
    pub meaning: Vec<String>,
    /// The timeline, if there is one. For a violation of progress it is the way in and then any loop.
    pub explanation: Option<Explanation<'m>>,
    /// The instances of a progress property that hold only since their trigger is never true.
    pub never_triggered: Vec<String>,
    /// The static checker's warnings. The text leaves them out, since they are printed first.
    pub diagnostics: Diagnostics,
    /// Why the result may be worth less than it seems.
    pub warnings: Vec<Warning>,
}

impl<'m> ModelClaim<'m> {
    /// What became of a claim.
    pub fn new(model: &'m Model, decided: &Decided) -> Result<Self, Error> {
        let mut claim = Self::brief(model, decided);
        if let Some(events) = &decided.timeline {
            let met = [claim.facts.on(Topic::Violated), claim.facts.on(Topic::Reached)].concat();
            let replay = Replay::of(model, &[events, decided.repeated()].concat())?;
            claim.explanation = Some(match decided.property(model).zip(decided.stall.as_ref()) {
                Some((property, stall)) => {
                    let instance = Instance { property, position: stall.instance as usize };
                    let (ending, way_in) = (Ending::of(&stall.sequel), length(events) as usize);
                    Explanation::of_stall(replay, instance, ending, way_in)?
                }
                None => Explanation::new(replay, &met)?,
            });
        }
        Ok(claim)
    }

    /// The same, without replaying the timeline.
    pub fn brief(model: &'m Model, decided: &Decided) -> Self {
        let status: Status = decided.status();
        let facts: Facts = match decided.accepted.first() {
            Some(accepted) => accepted.facts.clone(),
            None => asked(model, &decided.question),
        };
        Self {
            model,
            id: Some(decided.claim()),
            status: Some(status),
            minimal: (status == Status::Counterexample).then(|| decided.is_minimal()),
            headline: headline(model, decided).into(),
            meaning: meaning(model, decided, &facts),
            facts,
            explanation: None,
            never_triggered: decided.never_triggered(model),
            diagnostics: Diagnostics::default(),
            warnings: Vec::new(),
        }
    }

    /// A claim whose certificates were given, not searched for.
    pub fn given(model: &'m Model, decided: &Decided) -> Result<Self, Error> {
        let mut claim = Self::new(model, decided)?;
        if claim.minimal == Some(false) && decided.proved_depth().is_none() {
            claim.headline = "VERIFIED COUNTEREXAMPLE".into();
            claim.meaning = vec!["Nothing here shows that no shorter one exists.".into()];
        }
        Ok(claim)
    }

    /// A timeline that violates nothing, at whose end the named `reachable`s are true.
    pub fn clean(
        replay: Replay<'m>,
        question: &ModelQuestion,
        reached: &[String],
    ) -> Result<Self, Error> {
        Ok(Self {
            model: replay.model,
            id: None,
            status: None,
            minimal: None,
            facts: asked(replay.model, question),
            headline: "NO VIOLATION IN THIS ONE TIMELINE".into(),
            meaning: vec!["That says nothing about any other timeline; `murphy check` can.".into()],
            explanation: Some(Explanation::new(replay, reached)?),
            never_triggered: Vec::new(),
            diagnostics: Diagnostics::default(),
            warnings: Vec::new(),
        })
    }

    /// The account of its stall, if it has one.
    pub(super) fn telling<'a>(&'a self, places: Places<'a>) -> Option<Telling<'a>> {
        Telling::of(self.explanation.as_ref()?, places)
    }

    /// All that a trace says of the result.
    pub fn description(&self, places: Places) -> String {
        let mut text = format!("{}. {}", self.headline, self.meaning.join(" "));
        if let Some(telling) = self.telling(places) {
            text += &format!(" Why: {}.", telling.sentences().join("; "));
        }
        text
    }

    /// The result, as one word for programs.
    pub fn word(&self) -> &'static str {
        self.status.map_or("replayed", Status::word)
    }

    pub fn outcome(&self) -> Outcome {
        self.status.map_or(Outcome::Success, Outcome::from)
    }

    /// The bounds at any value of which the claim is proved.
    pub fn lifted_bounds(&self) -> &[String] {
        self.status.map_or(&[], |status| of_proof(status, &self.facts, Topic::AnyValue))
    }

    /// The bounds, each as `name=limit`, beyond which that proof says nothing.
    pub fn binding_bounds(&self) -> &[String] {
        self.status.map_or(&[], |status| of_proof(status, &self.facts, Topic::StillBinding))
    }

    /// The paths of the files that the model uses, from its own folder.
    pub fn used_files(&self) -> Vec<&str> {
        mph::files(&self.model.subject.source).iter().filter_map(|file| file.name).collect()
    }

    /// The static checker's warnings, and then the others.
    pub fn notices(&self, places: Places) -> Vec<Notice> {
        let mut notices: Vec<Notice> = Notice::of_diagnostics(&self.diagnostics);
        notices.extend(self.warnings.iter().map(|warning| Notice::of(warning, places)));
        notices
    }

    /// The model, the claim and its scope, as labelled lines.
    pub fn heading(&self) -> Vec<(&'static str, String)> {
        let model: &Model = self.model;
        let (kind, members) =
            if model.strands { ("Model", "Strands") } else { ("Protocol", "Nodes") };
        let listed = |topic: Topic| self.facts.on(topic).join(", ");
        let lines = [
            (kind, model.title.clone()),
            ("Uses", self.used_files().join(", ")),
            ("Claim", self.id.clone().unwrap_or_default()),
            ("Overrides", listed(Topic::Overrides)),
            ("Properties", listed(Topic::Properties)),
            ("Left out", listed(Topic::LeftOut)),
            (members, roles(model).join(", ")),
            ("Network", listed(Topic::Network)),
            ("Bounds", listed(Topic::Bounds)),
        ];
        let filled = lines.into_iter().filter(|(_, text)| !text.is_empty());
        filled.map(|(label, text)| (label, escape(&text))).collect()
    }
}

/// Keeps a proof of safety from passing for more than it is: its headline names what the other
/// `claims` leave wanting of its model's progress.
pub fn qualify_safety(claims: &mut [ModelClaim]) {
    for position in 0..claims.len() {
        let safe: &ModelClaim = &claims[position];
        if safe.status != Some(Status::Safe) {
            continue;
        }
        let status_of = |name: &String| {
            let is_about = |other: &&ModelClaim| {
                other.model.subject == safe.model.subject
                    && other.facts.on(Topic::Overrides) == safe.facts.on(Topic::Overrides)
                    && other.facts.on(Topic::Properties) == std::slice::from_ref(name)
            };
            claims.iter().find(is_about).and_then(|other| other.status)
        };
        let names = safe.model.progress.iter().map(|property| property.name.clone());
        let wanting: Vec<String> =
            names.filter(|it| status_of(it) != Some(Status::Holds)).collect();
        if wanting.is_empty() {
            continue;
        }
        let is_violated: bool = wanting.iter().any(|it| status_of(it) == Some(Status::Violated));
        let safe: &mut ModelClaim = &mut claims[position];
        safe.headline +=
            if is_violated { ", BUT PROGRESS IS VIOLATED" } else { ", BUT PROGRESS IS NOT SHOWN" };
        safe.meaning.push(format!("Nothing here shows that these hold: {}.", wanting.join(", ")));
    }
}

/// Each role that has members, such as `3 Replica` or `Client`.
fn roles(model: &Model) -> Vec<String> {
    let mut roles: Vec<String> = Vec::new();
    for role in model.roles.iter().filter(|role| !role.numbers.is_empty() && !role.name.is_empty())
    {
        let count = if role.indexed { format!("{} ", role.numbers.len()) } else { String::new() };
        roles.push(count + &role.name);
    }
    roles
}

/// What the checker lists on a topic, if the result is a whole proof.
fn of_proof(status: Status, facts: &Facts, topic: Topic) -> &[String] {
    match status {
        Status::Safe | Status::Unreachable | Status::Holds => facts.on(topic),
        Status::Counterexample | Status::Reachable | Status::Violated | Status::Inconclusive => &[],
    }
}

fn headline(model: &Model, decided: &Decided) -> &'static str {
    match decided.status() {
        Status::Counterexample if decided.is_minimal() => "VERIFIED MINIMAL COUNTEREXAMPLE",
        Status::Counterexample => "VERIFIED COUNTEREXAMPLE, SHORTEST KNOWN",
        Status::Safe if model.strands => "VERIFIED SAFE",
        Status::Safe => "VERIFIED SAFE WITHIN THE BOUNDS",
        Status::Reachable if decided.question.goal == Goal::Settled => {
            "VERIFIED: A STATE IS SETTLED"
        }
        Status::Reachable => "VERIFIED REACHABLE",
        Status::Unreachable => "VERIFIED UNREACHABLE",
        Status::Holds if model.strands => "VERIFIED PROGRESS",
        Status::Holds => "VERIFIED PROGRESS WITHIN THE BOUNDS",
        Status::Violated => "VERIFIED VIOLATION OF PROGRESS",
        Status::Inconclusive => "INCONCLUSIVE",
    }
}

fn meaning(model: &Model, decided: &Decided, facts: &Facts) -> Vec<String> {
    let mut meaning: Vec<String> = match decided.property(model) {
        Some(property) => progress::meaning(model, property, decided, facts),
        None => meaning_of_search(model, decided, facts),
    };
    // A summary shows only the first sentence, and a verdict must not stand there without this.
    if let Some((verdict, caveat)) = meaning.first_mut().zip(progress::clock_caveat(facts)) {
        *verdict += &format!(" {caveat}");
    }
    let lifted: &[String] = of_proof(decided.status(), facts, Topic::AnyValue);
    if !lifted.is_empty() {
        meaning.push(format!("The proof holds at any value of: {}.", lifted.join(", ")));
    }
    let binding: &[String] = of_proof(decided.status(), facts, Topic::StillBinding);
    if !binding.is_empty() {
        meaning.push(format!("These bounds still bind: {}.", binding.join(", ")));
    }
    meaning
}

/// For a claim on whether some timeline ends in what is sought.
fn meaning_of_search(model: &Model, decided: &Decided, facts: &Facts) -> Vec<String> {
    let within: &str = if model.strands { "" } else { " within the bounds" };
    let events = |count: u64| counted(count, event_word(model));
    let timeline: String = match length(&decided.question.after) {
        0 if decided.question.after.is_empty() => "timeline".into(),
        0 => "timeline from the given start".into(),
        prefix => format!("timeline that begins with the given {}", events(prefix)),
    };
    let proved: String = match decided.proved_depth() {
        Some(depth) => {
            let depth: String = counted(depth, event_word(model));
            format!("Proved so far: no {timeline} violates a property within {depth}.")
        }
        None => "No depth has been proved.".into(),
    };
    let name: String = match decided.question.goal {
        Goal::Safety(_) | Goal::Reach(_) | Goal::Progress(_) => {
            facts.on(Topic::Properties).join(", ")
        }
        Goal::Settled => "A settled state".into(),
    };
    match decided.status() {
        Status::Holds | Status::Violated => {
            unreachable!("only a progress property has this status")
        }
        Status::Counterexample if decided.is_minimal() => {
            vec![format!("No shorter {timeline} violates any of the properties{within}.")]
        }
        Status::Counterexample => {
            vec!["It is the shortest known: a shorter one may exist.".into(), proved]
        }
        Status::Safe => vec![format!("No {timeline} violates any of the properties{within}.")],
        Status::Reachable => {
            let length: String = events(decided.timeline.as_deref().map_or(0, length));
            vec![format!("{name} is reached in {length}.")]
        }
        Status::Unreachable => {
            vec![format!("{name} is unreachable: no {timeline} makes it true{within}.")]
        }
        Status::Inconclusive => match decided.question.goal {
            Goal::Safety(_) => vec![proved, "A longer timeline may still violate one.".into()],
            Goal::Settled => vec![no_settled_state(decided)],
            Goal::Reach(_) | Goal::Progress(_) => {
                vec![format!(
                    "{name} is undecided: it was neither reached nor proved out of reach."
                )]
            }
        },
    }
}

fn no_settled_state(decided: &Decided) -> String {
    let mut sentence = String::from("`murphy-check --complete` fails without a settled state.");
    if decided.stopped.is_some() {
        sentence += " The search for one did not finish; --until-settled lifts its limit on work.";
    }
    sentence
}

/// What was asked, as the checker would list it, for when the checker has accepted nothing.
fn asked(model: &Model, question: &ModelQuestion) -> Facts {
    let network: String = format!("{:?}", model.network).to_lowercase();
    let mut facts = Facts::default();
    facts.add(Topic::Overrides.label(), overrides(question, &network));
    match &question.goal {
        Goal::Reach(name) | Goal::Progress(name) => {
            facts.add(Topic::Properties.label(), vec![name.clone()])
        }
        Goal::Settled => {}
        Goal::Safety(names) => {
            let safety = model.properties.iter().filter(|it| it.kind != PropertyKind::Reachable);
            let left_out = safety.map(|it| it.name.clone()).filter(|name| !names.contains(name));
            facts.add(Topic::Properties.label(), [&names[..], &[NO_FAILURE.into()]].concat());
            facts.add(Topic::LeftOut.label(), left_out.collect());
        }
    }
    if !model.strands {
        facts.add(Topic::Network.label(), vec![network]);
        facts.add(Topic::Bounds.label(), bounds(model));
    }
    facts
}

fn overrides(ModelQuestion { subject, after, .. }: &ModelQuestion, network: &str) -> Vec<String> {
    let constants = subject.constants.iter().map(|(name, value)| format!("{name}={value}"));
    let bounds = subject.bounds.iter().map(|(name, value)| format!("bound {name}={value}"));
    let mut overrides: Vec<String> = constants.chain(bounds).collect();
    if subject.network.is_some() {
        overrides.push(format!("network {network}"));
    }
    overrides.extend(prefix_in_words(after));
    overrides
}

fn bounds(Model { bounds, .. }: &Model) -> Vec<String> {
    let shown = |name: &str, limit: Option<u64>| match limit {
        Some(limit) => format!("{name}={limit}"),
        None => format!("{name}=unlimited"),
    };
    let mut all: Vec<String> = vec![shown("events", bounds.events)];
    for budget in bounds.listed_budgets() {
        all.push(shown(budget.name(), bounds.budgets[budget].map(u64::from)));
    }
    all.push(shown("messages", bounds.messages.map(u64::from)));
    all.push(shown("time", Some(bounds.time.into())));
    all
}
