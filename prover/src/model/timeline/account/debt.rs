//! What a stalled timeline owes, and since when.

use std::cell::Cell;

use murphy_checker::semantics::cluster::Cluster;
use murphy_checker::semantics::mph::{Failure, Model, ProgressKind, PropertyKind, Read, Truth};
use murphy_formats::mph::{self, Expr, File, Item};

use super::Instance;
use crate::Error;
use crate::model::Ending;
use crate::model::timeline::evaluator::Scope;
use crate::model::timeline::probe::observe;
use crate::model::timeline::stack::Unwinding;
use crate::model::timeline::{Evaluation, Observations, Replay, excerpt};

/// The goal that does not come. A moment is the number of events that have happened.
pub struct Debt {
    /// The goal's text.
    pub goal: String,
    /// The moment from which it is owed without a break. A `stabilizes` whose goal comes and goes has
    /// none, and neither has a failure.
    pub since: Option<usize>,
    /// The trigger's text, if one is written, and why it was true at that moment.
    pub trigger: Option<(String, Observations)>,
    /// The moment at which the goal is shown to be false, or at which the evaluation fails.
    pub shown: usize,
    /// Whether the trigger or the goal reads the clock at that moment.
    pub reads_clock: bool,
}

impl Instance<'_> {
    /// The trigger and the goal in a state.
    pub(super) fn truth(
        self,
        model: &Model,
        cluster: &Cluster,
    ) -> Result<Result<Truth, Failure>, murphy_checker::Error> {
        model.truth(self.property, self.position, &|read| cluster.read(read))
    }

    fn reads_clock(self, model: &Model, cluster: &Cluster) -> bool {
        let is_read: Cell<bool> = Cell::new(false);
        let world = |read: Read| {
            is_read.set(is_read.get() || matches!(read, Read::Clock));
            cluster.read(read)
        };
        model.truth(self.property, self.position, &world).is_ok() && is_read.get()
    }
}

impl Debt {
    /// The debt, and the evaluation of the goal or of whatever fails.
    pub(super) fn of(
        replay: &Replay,
        file: &File,
        instance: Instance,
        ending: Ending,
        way_in: usize,
    ) -> Result<(Self, Evaluation), Error> {
        let (model, property) = (replay.model, instance.property);
        let syntax: &mph::Progress = declaration(file, &property.name);
        let truths = (0..=replay.events.len()).map(|at| instance.truth(model, replay.state(at)));
        let truths: Vec<Result<Truth, Failure>> = truths.collect::<Result<_, _>>()?;
        let (since, shown) = if ending == Ending::Failure {
            (None, truths.iter().position(Result::is_err).unwrap_or(way_in))
        } else {
            let lacks_goal = |at: &usize| truths[*at].as_ref().is_ok_and(|truth| !truth.goal);
            let shown: usize = (way_in..truths.len()).find(lacks_goal).unwrap_or(way_in);
            (owed_since(&truths, property.kind).filter(|&since| since <= way_in), shown)
        };

        let names = syntax.ranges.iter().map(|range| range.name.text.clone());
        let arguments = property.instances[instance.position].iter().cloned();
        let scope = Scope { me: None, names: names.zip(arguments).collect() };
        let text = |expr: &Expr| excerpt(model, expr.at, expr.end);
        let values = |expr: &Expr, at: usize| observe(model, file, replay.state(at), expr, &scope);

        let failure: Option<Failure> = truths[shown].clone().err();
        let evaluate = || instance.truth(model, replay.state(shown));
        let stack = Unwinding::of_condition(model, file, evaluate)?.frames();
        // The outermost frame says which of the two expressions fails.
        let fails =
            |expr: &&Expr| stack.last().is_some_and(|it| (expr.at..expr.end).contains(&it.at));
        let culprit: &Expr = syntax.trigger.as_ref().filter(fails).unwrap_or(&syntax.goal);
        let evaluation = Evaluation {
            property: property.name.clone(),
            kind: PropertyKind::Invariant,
            at: syntax.name.at,
            source: excerpt(
                model,
                syntax.trigger.as_ref().unwrap_or(&syntax.goal).at,
                syntax.goal.end,
            ),
            failure,
            assertion: Observations::default(),
            values: values(culprit, shown),
            stack,
        };
        let trigger = syntax.trigger.as_ref().zip(since);
        let debt = Self {
            goal: text(&syntax.goal),
            since,
            trigger: trigger.map(|(trigger, since)| (text(trigger), values(trigger, since))),
            shown,
            reads_clock: instance.reads_clock(model, replay.state(shown)),
        };
        Ok((debt, evaluation))
    }
}

fn declaration<'f>(file: &'f File, name: &str) -> &'f mph::Progress {
    let found = file.items.iter().find_map(|item| match item {
        Item::Progress(progress) if progress.name.text == name => Some::<&mph::Progress>(progress),
        _ => None,
    });
    found.expect("a model's properties come from its source")
}

/// The first moment from which the goal is owed up to the last. A failed evaluation changes nothing.
fn owed_since(truths: &[Result<Truth, Failure>], kind: ProgressKind) -> Option<usize> {
    let mut since: Option<usize> = None;
    for (moment, truth) in truths.iter().enumerate() {
        if let Ok(truth) = truth {
            since = truth.owes(kind, since.is_some()).then_some(since.unwrap_or(moment));
        }
    }
    since
}
