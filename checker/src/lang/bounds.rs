//! The network and the bounds in force, and overrides.

use super::*;

impl Resolver<'_> {
    /// Resolves an override. Its text is not in the source, so an error is placed `at`.
    pub fn overriding<T>(
        &mut self,
        (name, text): &(String, String),
        at: usize,
        resolve: impl FnOnce(&mut Self, &Expr) -> Outcome<T>,
    ) -> Outcome<T> {
        let parsed = syntax::parse_expression(text).map_err(Stop::from);
        parsed.and_then(|expr| resolve(self, &expr)).map_err(|stop| {
            let (cause, failure) = stop.open();
            Stop::new(cause, format!("in the override of `{name}`: {}", failure.message))
                .within((at, at))
        })
    }

    pub fn configure(&mut self, file: &syntax::File) -> Outcome {
        let (overrides, network) = (self.model.subject.bounds.clone(), self.model.subject.network);
        let overridden: bool = network.is_some() || !overrides.is_empty();
        valid!(!(file.strands && overridden), 0, "strands have no network or bounds");
        self.model.bounds.budgets =
            Budget::ALL.map(|budget| (budget != Budget::Timers).then_some(0));
        let (mut network_at, mut bounds_at) = (None, None);
        let mut stated: Set<&str> = Set::default();
        for item in &file.items {
            if let Item::Network(at, network) = item {
                valid!(network_at.replace(*at).is_none(), *at, "`network` stands twice");
                self.model.network = *network;
            } else if let Item::Bounds(at, bounds) = item {
                valid!(bounds_at.replace(*at).is_none(), *at, "`bounds` stands twice");
                for (Name { at, text }, limit) in bounds {
                    valid!(stated.insert(text), *at, "`{text}` is bounded twice");
                    if overrides.iter().all(|(name, _)| name != text) {
                        self.bound(text, limit.as_ref()).map_err(|stop| stop.within((*at, *at)))?;
                    }
                }
            }
        }
        for replaced @ (name, text) in &overrides {
            let limited: bool = text != "unlimited";
            self.overriding(replaced, bounds_at.unwrap_or(0), |this, limit| {
                this.bound(name, limited.then_some(limit))
            })?;
            stated.insert(name);
        }
        if let Some(at) = self.clock_at {
            valid!(stated.contains("time"), at, "this uses the clock, so state the bound `time`");
        }
        self.model.network = network.unwrap_or(self.model.network);
        let Model { network, bounds, properties, .. } = &self.model;
        let allows = |budget: Budget| bounds.budgets[budget as usize] != Some(0);
        let lossy: bool = allows(Budget::Drops) || allows(Budget::Duplicates);
        let settles: bool =
            properties.iter().any(|property| property.kind == PropertyKind::Settled);
        if *network == Network::Persistent && (lossy || settles || bounds.messages.is_some()) {
            let refused = "`settled`, limit on `messages`, `drops` or `duplicates`";
            invalid!(network_at.unwrap_or(0), "a persistent network allows no {refused}");
        }
        Ok(())
    }

    fn bound(&mut self, name: &str, limit: Option<&Expr>) -> Outcome {
        match (name, Budget::ALL.iter().position(|budget| budget.name() == name)) {
            ("events", _) => self.model.bounds.events = self.limit(limit)?,
            ("messages", _) => self.model.bounds.messages = self.limit(limit)?,
            ("time", _) if let Some(limit) = limit => self.model.bounds.time = self.size(limit)?,
            ("time", _) => halt!(Invalid, "`time` must be finite"),
            (_, Some(budget)) => self.model.bounds.budgets[budget] = self.limit(limit)?,
            (_, None) => halt!(Invalid, "there is no bound `{name}`"),
        }
        Ok(())
    }

    fn limit<T: TryFrom<num_bigint::BigInt>>(
        &mut self,
        limit: Option<&Expr>,
    ) -> Outcome<Option<T>> {
        limit.map(|limit| self.size(limit)).transpose()
    }
}
