//! What commands do, and what is claimed of the states that they pass through.

use std::fmt;

use super::refusal::require_distinct;
use super::{Refusal, StrandSet};

/// The form of a claim. A schedule's states are the opening one and the one after each step.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum ClaimKind {
    /// True in every state.
    Always,
    /// True in no state.
    Never,
    /// True in some state of each schedule.
    Eventually,
    /// Once true, true in every later state.
    StaysTrue,
    /// A measure that is at least what it was a step before.
    NeverDecreases,
    /// True in the last state, as a strand file's `settled` is.
    Settled,
}

/// A named claim about the states of every schedule.
pub struct Claim<'a, S> {
    name: String,
    kind: ClaimKind,
    rule: Box<dyn Rule<S> + 'a>,
}

/// Takes the state after a number of steps, and whether it is the last, and says whether the claim
/// still holds. Given a number that it has seen before, it forgets that state and the later ones.
type Watcher<'a, S> = Box<dyn FnMut(&S, usize, bool) -> bool + 'a>;

trait Rule<S> {
    fn watcher(&self) -> Watcher<'_, S>;
}

/// A rule on each state alone, given whether it is the last.
struct OnState<F>(F);

impl<S, F: Fn(&S, bool) -> bool> Rule<S> for OnState<F> {
    fn watcher(&self) -> Watcher<'_, S> {
        Box::new(|state, _, last| self.0(state, last))
    }
}

struct Sometime<F>(F);

impl<S, F: Fn(&S) -> bool> Rule<S> for Sometime<F> {
    fn watcher(&self) -> Watcher<'_, S> {
        let mut first_true: Option<usize> = None;
        Box::new(move |state, steps, last| {
            first_true = first_true.filter(|&first| first < steps);
            first_true = first_true.or_else(|| self.0(state).then_some(steps));
            first_true.is_some() || !last
        })
    }
}

struct Rising<'a, S, M>(Box<dyn Fn(&S) -> M + 'a>);

impl<S, M: PartialOrd> Rule<S> for Rising<'_, S, M> {
    fn watcher(&self) -> Watcher<'_, S> {
        let mut measures: Vec<M> = Vec::new();
        Box::new(move |state, steps, _| {
            measures.truncate(steps);
            let measure: M = self.0(state);
            let holds: bool = measures.last().is_none_or(|before| *before <= measure);
            measures.push(measure);
            holds
        })
    }
}

impl<'a, S: 'a> Claim<'a, S> {
    fn new(name: impl Into<String>, kind: ClaimKind, rule: impl Rule<S> + 'a) -> Self {
        Self { name: name.into(), kind, rule: Box::new(rule) }
    }

    /// `test` is true in the opening state and after every step.
    pub fn always(name: impl Into<String>, test: impl Fn(&S) -> bool + 'a) -> Self {
        Self::new(name, ClaimKind::Always, OnState(move |state: &S, _| test(state)))
    }

    /// `test` is false in the opening state and after every step.
    pub fn never(name: impl Into<String>, test: impl Fn(&S) -> bool + 'a) -> Self {
        Self::new(name, ClaimKind::Never, OnState(move |state: &S, _| !test(state)))
    }

    /// In each schedule, `test` is true in the opening state or after some step.
    pub fn eventually(name: impl Into<String>, test: impl Fn(&S) -> bool + 'a) -> Self {
        Self::new(name, ClaimKind::Eventually, Sometime(test))
    }

    /// Once `test` is true, it stays true. It need never become true.
    pub fn stays_true(name: impl Into<String>, test: impl Fn(&S) -> bool + 'a) -> Self {
        Self::new(name, ClaimKind::StaysTrue, Rising(Box::new(test)))
    }

    /// No step lowers `measure`, or changes it to a value that cannot be compared, such as NaN.
    pub fn never_decreases<M: PartialOrd + 'a>(
        name: impl Into<String>,
        measure: impl Fn(&S) -> M + 'a,
    ) -> Self {
        Self::new(name, ClaimKind::NeverDecreases, Rising(Box::new(measure)))
    }

    /// `test` is true after the last step.
    pub fn settled(name: impl Into<String>, test: impl Fn(&S) -> bool + 'a) -> Self {
        let rule = OnState(move |state: &S, last: bool| !last || test(state));
        Self::new(name, ClaimKind::Settled, rule)
    }
}

impl<S> fmt::Debug for Claim<'_, S> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("Claim").field(&self.name).field(&self.kind).finish()
    }
}

/// The first violation in a schedule. Of claims violated at the same step, the first declared counts.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Finding {
    claim: String,
    kind: ClaimKind,
    steps: usize,
}

impl Finding {
    /// The violated claim's name.
    pub fn claim(&self) -> &str {
        &self.claim
    }

    /// The violated claim's form.
    pub fn kind(&self) -> ClaimKind {
        self.kind
    }

    /// How many steps had run: 0 in the opening state.
    pub fn steps(&self) -> usize {
        self.steps
    }
}

impl fmt::Display for Finding {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let form: &str = match self.kind {
            ClaimKind::Always => "always",
            ClaimKind::Never => "never",
            ClaimKind::Eventually => "eventually",
            ClaimKind::StaysTrue => "stays true",
            ClaimKind::NeverDecreases => "never decreases",
            ClaimKind::Settled => "settled",
        };
        write!(f, "claim `{}` ({form}) is violated ", self.claim)?;
        match self.steps {
            0 => f.write_str("in the opening state"),
            steps => write!(f, "after step {steps}"),
        }
    }
}

type Step<'a, S, C> = Box<dyn Fn(&mut S, &C) + 'a>;

/// An opening state of type `S`, what a command of type `C` does to a state, and the claims.
///
/// The closures must depend on their arguments alone, and a clone of a state must share nothing
/// mutable with it: exploration resumes from clones. A panic in a closure reaches the caller.
pub struct Contract<'a, S, C> {
    pub(super) opening: S,
    pub(super) step: Step<'a, S, C>,
    claims: Vec<Claim<'a, S>>,
}

impl<'a, S: Clone, C> Contract<'a, S, C> {
    /// A contract with at least one claim, and a distinct name for each.
    pub fn new(
        opening: S,
        step: impl Fn(&mut S, &C) + 'a,
        claims: impl IntoIterator<Item = Claim<'a, S>>,
    ) -> Result<Self, Refusal> {
        let claims: Vec<Claim<S>> = claims.into_iter().collect();
        if claims.is_empty() {
            return Err(Refusal::NoClaim);
        }
        require_distinct(claims.iter().map(|claim| claim.name.as_str()))?;
        Ok(Self { opening, step: Box::new(step), claims })
    }

    /// Runs the schedule that `material` stands for, and gives its finding if it has one.
    pub fn replay(&self, strands: &StrandSet<C>, material: &[u8]) -> Option<Finding> {
        self.judge(strands).run(strands.space().interpret(material).choices()).err()
    }

    pub(super) fn judge<'b>(&'b self, strands: &'b StrandSet<C>) -> Judge<'b, S, C> {
        let watchers = self.claims.iter().map(|claim| claim.rule.watcher()).collect();
        Judge { contract: self, strands, watchers }
    }
}

impl<S: fmt::Debug, C> fmt::Debug for Contract<'_, S, C> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut fields = f.debug_struct("Contract");
        fields.field("opening", &self.opening).field("claims", &self.claims).finish_non_exhaustive()
    }
}

/// Holds the states of one schedule after another to a contract's claims.
pub(super) struct Judge<'a, S, C> {
    contract: &'a Contract<'a, S, C>,
    strands: &'a StrandSet<C>,
    watchers: Vec<Watcher<'a, S>>,
}

impl<S: Clone, C> Judge<'_, S, C> {
    /// Judges the state after `steps` steps. The states before it must have been judged.
    pub fn observe(&mut self, state: &S, steps: usize) -> Result<(), Finding> {
        let last: bool = steps == self.strands.space().steps();
        let violated = self.watchers.iter_mut().position(|holds| !holds(state, steps, last));
        match violated.map(|index| &self.contract.claims[index]) {
            Some(claim) => Err(Finding { claim: claim.name.clone(), kind: claim.kind, steps }),
            None => Ok(()),
        }
    }

    /// Runs lawful choices from the opening state.
    pub fn run(&mut self, choices: &[u8]) -> Result<(), Finding> {
        let mut state: S = self.contract.opening.clone();
        let mut positions: Vec<usize> = vec![0; self.strands.strands().len()];
        self.observe(&state, 0)?;
        for (steps, &strand) in (1..).zip(choices) {
            (self.contract.step)(&mut state, self.strands.take(strand, &mut positions));
            self.observe(&state, steps)?;
        }
        Ok(())
    }
}
