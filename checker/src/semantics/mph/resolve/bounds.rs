//! The network and the bounds, as the source states them and the overrides replace them.

use murphy_formats::mph::{Bound, Expr, File, Item, Name, Network, PropertyKind};

use super::{Resolved, Resolver};
use crate::base::intern::Set;
use crate::semantics::mph::bounds::Budget;
use crate::semantics::mph::stop::Stop;

/// Places a stop at a declaration, if the source has it.
fn at_declaration(stop: Stop, declaration: Option<usize>) -> Stop {
    match declaration {
        Some(at) => stop.at(at),
        None => stop,
    }
}

/// Notes where `network` or `bounds` stands, which it may do only once.
fn note_once(seen_at: &mut Option<usize>, at: usize, keyword: &str) -> Resolved {
    if seen_at.is_some() {
        return Err(Stop::invalid(format!("`{keyword}` stands twice")).at(at));
    }
    *seen_at = Some(at);
    Ok(())
}

impl Resolver<'_> {
    pub(super) fn configure(&mut self, file: &File) -> Resolved {
        let overrides = self.model.subject.bounds.clone();
        let network_override = self.model.subject.network;
        if file.strands && (network_override.is_some() || !overrides.is_empty()) {
            return Err(Stop::invalid("strands have no network or bounds"));
        }

        let mut network_at = None;
        let mut bounds_at = None;
        let mut stated: Set<&str> = Set::default();
        for item in &file.items {
            if let Item::Network { at, network } = item {
                note_once(&mut network_at, *at, "network")?;
                self.model.network = *network;
            }
            if let Item::Bounds { at, bounds } = item {
                note_once(&mut bounds_at, *at, "bounds")?;
                self.written_bounds(bounds, &mut stated)?;
            }
        }

        for (name, text) in &overrides {
            let is_limited = text != "unlimited";
            let set = |this: &mut Self, limit: &Expr| this.bound(name, is_limited.then_some(limit));
            self.with_override(name, text, set).map_err(|stop| at_declaration(stop, bounds_at))?;
            stated.insert(name);
        }
        if let Some(network) = network_override {
            self.model.network = network;
        }

        self.model.uses_clock = self.clock_reader.is_some();
        // A clock that stood still by default would make every claim about time hold in silence.
        if let Some(at) = self.clock_reader
            && !stated.contains("time")
        {
            return Err(Stop::invalid("this uses the clock, so state the bound `time`").at(at));
        }
        self.require_fit_for_network().map_err(|stop| at_declaration(stop, network_at))
    }

    /// Sets the bounds that the source states. The expression of an overridden one is not resolved.
    fn written_bounds<'f>(&mut self, bounds: &'f [Bound], stated: &mut Set<&'f str>) -> Resolved {
        for Bound { name: Name { at, text }, limit } in bounds {
            if !stated.insert(text) {
                return Err(Stop::invalid(format!("`{text}` is bounded twice")).at(*at));
            }
            let is_overridden = self.model.subject.bounds.iter().any(|(name, _)| name == text);
            if !is_overridden {
                self.bound(text, limit.as_ref()).map_err(|stop| stop.at(*at))?;
            }
        }
        Ok(())
    }

    /// Sets one bound. Without a limit it is `unlimited`.
    fn bound(&mut self, name: &str, limit: Option<&Expr>) -> Resolved {
        match name {
            "events" => self.model.bounds.events = self.optional_size(limit)?,
            "messages" => self.model.bounds.messages = self.optional_size(limit)?,
            "time" => {
                let limit = limit.ok_or_else(|| Stop::invalid("`time` must be finite"))?;
                self.model.bounds.time = self.size(limit)?;
            }
            _ => {
                let Some(budget) = Budget::ALL.into_iter().find(|it| it.name() == name) else {
                    return Err(Stop::invalid(format!("there is no bound `{name}`")));
                };
                self.model.bounds.budgets[budget] = self.optional_size(limit)?;
            }
        }
        Ok(())
    }

    /// A persistent network only grows, so nothing is lost from it and it never comes to rest.
    fn require_fit_for_network(&self) -> Resolved {
        let model = &self.model;
        let is_lossy =
            model.bounds.allows(Budget::Drops) || model.bounds.allows(Budget::Duplicates);
        let is_capped = model.bounds.messages.is_some();
        let settles = model.properties.iter().any(|it| it.kind == PropertyKind::Settled);
        if model.network == Network::Persistent && (is_lossy || is_capped || settles) {
            return Err(Stop::invalid(
                "a persistent network allows no `settled`, limit on `messages`, `drops` or `duplicates`",
            ));
        }
        if model.network == Network::Persistent && model.progress.iter().any(|it| it.timely) {
            return Err(Stop::invalid(
                "a persistent network can always deliver, so it allows no `timely` property",
            ));
        }
        Ok(())
    }
}
