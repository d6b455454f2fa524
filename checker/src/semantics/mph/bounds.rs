//! The network and the bounds in force, and overrides.

use super::{Budget::*, *};

/// The bounds in force. `None` is `unlimited`.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Bounds {
    pub events: Option<u64>,
    pub messages: Option<u32>,
    pub time: u32,
    pub budgets: PerBudget<Option<u32>>,
}

impl Bounds {
    /// Whether a timeline may use this budget at all.
    pub fn allows(&self, budget: Budget) -> bool {
        self.budgets[budget] != Some(0)
    }
}

/// One `T` for each [`Budget`].
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct PerBudget<T>([T; Budget::ALL.len()]);

impl<T> PerBudget<T> {
    /// The items, in the order of [`Budget::ALL`].
    pub fn values(self) -> [T; Budget::ALL.len()] {
        self.0
    }
}

impl<T> std::ops::Index<Budget> for PerBudget<T> {
    type Output = T;

    fn index(&self, budget: Budget) -> &T {
        &self.0[budget as usize]
    }
}

impl<T> std::ops::IndexMut<Budget> for PerBudget<T> {
    fn index_mut(&mut self, budget: Budget) -> &mut T {
        &mut self.0[budget as usize]
    }
}

/// A kind of event of which a timeline may hold only so many.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Budget {
    Crashes,
    Restarts,
    Drops,
    Duplicates,
    Partitions,
    Timers,
}

impl Budget {
    pub const ALL: [Self; 6] = [Crashes, Restarts, Drops, Duplicates, Partitions, Timers];

    /// Its name in `bounds`.
    pub fn name(self) -> &'static str {
        ["crashes", "restarts", "drops", "duplicates", "partitions", "timers"][self as usize]
    }
}

impl Resolver<'_> {
    pub fn configure(&mut self, file: &syntax::File) -> Outcome {
        let (overrides, network) = (self.model.subject.bounds.clone(), self.model.subject.network);
        let overridden: bool = network.is_some() || !overrides.is_empty();
        ensure!(!(file.strands && overridden), Invalid, "strands have no network or bounds");
        self.model.bounds.budgets =
            PerBudget(Budget::ALL.map(|budget| (budget != Timers).then_some(0)));
        let (mut network_at, mut bounds_at, mut stated) = (0, 0, Set::<&str>::default());
        for item in &file.items {
            if let Item::Network(at, network) = item {
                ensure!(network_at == 0, Invalid(*at), "`network` stands twice");
                (network_at, self.model.network) = (*at, *network);
            } else if let Item::Bounds(at, bounds) = item {
                ensure!(bounds_at == 0, Invalid(*at), "`bounds` stands twice");
                bounds_at = *at;
                for (Name { at, text }, limit) in bounds {
                    ensure!(stated.insert(text), Invalid(*at), "`{text}` is bounded twice");
                    if overrides.iter().all(|(name, _)| name != text) {
                        self.bound(text, limit.as_ref()).map_err(|stop| stop.within((*at, *at)))?;
                    }
                }
            }
        }
        for replaced @ (name, text) in &overrides {
            let limited: bool = text != "unlimited";
            overriding(replaced, bounds_at, &mut |it| self.bound(name, limited.then_some(it)))?;
            stated.insert(name);
        }
        if let (Some(at), false) = (self.clock_at, stated.contains("time")) {
            halt!(Invalid(at), "this uses the clock, so state the bound `time`");
        }
        self.model.network = network.unwrap_or(self.model.network);
        let Model { network, bounds, properties, .. } = &self.model;
        let lossy = [Drops, Duplicates].iter().any(|it| bounds.budgets[*it] != Some(0));
        let settles = properties.iter().any(|property| property.kind == PropertyKind::Settled);
        if *network == Network::Persistent && (lossy || settles || bounds.messages.is_some()) {
            let refused = "`settled`, limit on `messages`, `drops` or `duplicates`";
            halt!(Invalid(network_at), "a persistent network allows no {refused}");
        }
        Ok(())
    }

    fn bound(&mut self, name: &str, limit: Option<&Expr>) -> Outcome {
        match (name, Budget::ALL.into_iter().find(|budget| budget.name() == name)) {
            ("events", _) => self.model.bounds.events = self.limit(limit)?,
            ("messages", _) => self.model.bounds.messages = self.limit(limit)?,
            ("time", _) if let Some(limit) = limit => self.model.bounds.time = self.size(limit)?,
            ("time", _) => halt!(Invalid, "`time` must be finite"),
            (_, Some(budget)) => self.model.bounds.budgets[budget] = self.limit(limit)?,
            (_, None) => halt!(Invalid, "there is no bound `{name}`"),
        }
        Ok(())
    }
}

/// A name, and the text of the expression that replaces its own.
type Override = (String, String);
type Resolve<'r, T> = &'r mut dyn FnMut(&Expr) -> Outcome<T>;

/// Resolves an override. Its text is not in the source, so an error is placed `at`.
pub fn overriding<T>(new: &Override, at: usize, with: Resolve<T>) -> Outcome<T> {
    let cause = |error: &SourceError| if error.is_limit { Cause::Limit } else { Cause::Invalid };
    let parsed = syntax::parse_expression(&new.1).map_err(|it| Stop::new(cause(&it), it.message));
    parsed.and_then(|expr| with(&expr)).map_err(|stop| {
        let Halt { cause, message, .. } = stop.open();
        Stop::new(cause, format!("in the override of `{}`: {message}", new.0)).within((at, at))
    })
}
