//! Claims about models.
//!
//! That a timeline exists is shown by replaying it. That none does goes through three steps: the
//! [`chart`] tabulates the handlers, the cell [`system`] turns the table into [`moves`] and the
//! properties into boxes ([`split`]), and one of three rules ([`sets`], [`states`], [`unrolled`])
//! shows that the moves lead into no box.

pub mod chart;
pub mod diagram;
pub mod inspector;
pub mod moves;
pub mod replay;
mod scope;
pub mod sets;
pub mod split;
pub mod states;
pub mod successors;
pub mod system;
pub mod unrolled;

use murphy_formats::argument::{Argument, Rule};
use murphy_formats::codec;
use murphy_formats::container::{Kind, Section};
use murphy_formats::manifest::{Answer, Goal, ModelQuestion};
use murphy_formats::mph::PropertyKind;
use murphy_formats::timeline::Event;

use crate::error::{reject, require};
use crate::lang::{Model, Truth};
use crate::verdict::Scope;
use crate::{Error, Limits};
use chart::Chart;
use system::System;

/// What a question looks for.
#[derive(Clone, Debug)]
pub struct Aim {
    /// The positions of the properties.
    pub properties: Vec<usize>,
    /// True to look for a violation or a failed step, false for a state where a `reachable` holds.
    pub safety: bool,
}

impl Aim {
    /// The aim of `goal`, whose properties must exist, be of its kind and stand in declared order.
    pub fn new(model: &Model, goal: &Goal) -> Result<Self, Error> {
        let (names, safety) = match goal {
            Goal::Safety(names) => (names.as_slice(), true),
            Goal::Reach(name) => (std::slice::from_ref(name), false),
        };
        let mut properties: Vec<usize> = Vec::new();
        for (position, property) in model.properties.iter().enumerate() {
            let fits = (property.kind != PropertyKind::Reachable) == safety;
            if fits && names.get(properties.len()) == Some(&property.name) {
                properties.push(position);
            }
        }
        if let Some(name) = names.get(properties.len()) {
            reject!("the property {name} is unknown, out of order or of the wrong kind");
        }
        Ok(Self { properties, safety })
    }

    /// Whether a property that evaluates to `truth` is what is looked for.
    pub fn is_met_by(&self, truth: &Truth) -> bool {
        matches!(truth, Truth::True) != self.safety
    }
}

pub(crate) fn verify(
    question: &ModelQuestion,
    answer: Answer,
    sections: &[Section],
    limits: &Limits,
) -> Result<Scope, Error> {
    let model = Model::load(&question.subject, limits)?;
    let aim = Aim::new(&model, &question.goal)?;
    let mut scope = scope::of(question, &model, &aim);
    let prefix = question.after.len() as u64;
    let (last_depth, bytes) = match (answer, aim.safety, sections) {
        (Answer::Counterexample(length), true, [(Kind::Timeline, bytes)])
        | (Answer::Reachable(length), false, [(Kind::Timeline, bytes)]) => {
            let events: Vec<Event> = codec::decode(bytes, "timeline")?;
            require!(prefix + events.len() as u64 == length, "the timeline has another length");
            let met = replay::witness(&model, &aim, &question.after, &events)?;
            scope.facts.push((if aim.safety { "violated" } else { "reached" }, met));
            return Ok(scope);
        }
        // No timeline that begins with the prefix is shorter than it.
        (Answer::NoneShorter(length), true, []) if length == prefix && length > 0 => {
            return replay::start(&model, &aim, &question.after).map(|_| scope);
        }
        (Answer::NoneShorter(length), true, [(Kind::Argument, bytes)]) if length > prefix => {
            (Some(length - 1), bytes)
        }
        (Answer::Safe, true, [(Kind::Argument, bytes)])
        | (Answer::Unreachable, false, [(Kind::Argument, bytes)]) => (model.bounds.events, bytes),
        _ => reject!("the answer, the question and the kinds of evidence do not fit together"),
    };
    let argument = Argument::parse(bytes)?;
    let (chart, system) = prepare(&model, &aim, &question.after, &argument, limits)?;
    let depth = match last_depth {
        _ if argument.head.closed => None,
        Some(last) => Some(last - prefix),
        None => reject!("`events` is unlimited, and the argument does not cover every depth"),
    };
    let any_value = scope::any_value(&model, &system, argument.head.closed);
    match &argument.head.rule {
        Rule::Sets => sets::check(&chart, &system, &aim, &argument, depth, limits)?,
        Rule::States => states::check(&chart, system, &aim, &argument, depth, limits)?,
        Rule::Unrolled(_) => unrolled::check(&chart, &system, &aim, &argument, depth, limits)?,
    }
    scope.facts.push(("any_value", any_value));
    Ok(scope)
}

/// Runs an argument's chart from the end of the prefix, and checks its relaxation.
pub fn prepare<'m>(
    model: &'m Model,
    aim: &Aim,
    prefix: &[Event],
    argument: &Argument,
    limits: &Limits,
) -> Result<(Chart<'m>, System), Error> {
    let mut chart = Chart::new(model, replay::start(model, aim, prefix)?, limits);
    argument.chart.iter().try_for_each(|run| chart.run(run))?;
    let system = System::new(&chart, &argument.head)?;
    Ok((chart, system))
}

/// Stops with a limit if `count` of `what` is more than `limit`.
fn within(count: usize, limit: u64, what: &str) -> Result<(), Error> {
    if count as u64 > limit {
        return Err(Error::Limit(format!("more than {limit} {what}")));
    }
    Ok(())
}
