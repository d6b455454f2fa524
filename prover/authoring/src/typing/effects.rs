//! What code may do where it stands, directly or through the functions that it calls.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;

use murphy_formats::mph::{Group, GroupKind, Name};

use super::Checker;
use crate::problem::Spanned;

/// Where code stands.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Site {
    /// A constant, a size or a bound.
    #[default]
    Constant,
    Initial,
    Property,
    /// The range of a progress property's parameter.
    Instances,
    /// A `when` guard or an argument's range.
    Guard,
    Start,
    Crash,
    Ensure,
    /// Any other handler, a timer, an action or a step.
    Body,
    Function,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Effect {
    /// Changing a field or a timer.
    Change,
    /// Sending or emitting.
    Send,
    Choose,
    Assume,
    Crashpoint,
    Clock,
    ReadShared,
    /// Reading any node, as a property does.
    Observe,
}

impl Effect {
    fn verb(self) -> &'static str {
        match self {
            Self::Change | Self::Send => "change the state",
            Self::Choose => "use `choose`",
            Self::Assume => "use `assume`",
            Self::Crashpoint => "use `crashpoint`",
            Self::Clock => "read `now`",
            Self::ReadShared => "read a shared field",
            Self::Observe => "read the state of another node, strand or monitor",
        }
    }
}

/// One declaration's mention of another. Declarations go by where their names stand.
pub struct Mention<'a> {
    from: Option<usize>,
    to: &'a Name,
    span: Range<usize>,
    site: Site,
    group: Option<&'a Group>,
    is_call: bool,
}

/// If code at `site` may not have `effect`, what such code is called.
fn forbidder(site: Site, group: Option<&Group>, effect: Effect) -> Option<&'static str> {
    use Effect::{Assume, Change, Choose, Crashpoint, Observe, Send};
    match (site, group.map(|group| group.kind), effect) {
        (Site::Constant, ..) => Some("a constant, size or bound"),
        (Site::Initial, ..) => Some("an initial value"),
        (Site::Instances, ..) => Some("the range of a property's parameter"),
        (Site::Property, _, Change | Send | Choose | Assume | Crashpoint) => Some("a property"),
        (Site::Guard, _, Change | Send | Choose | Assume | Crashpoint | Observe) => {
            Some("a guard or range")
        }
        (Site::Ensure, _, Change | Send | Choose | Assume | Crashpoint | Observe) => {
            Some("an `ensure`")
        }
        (Site::Start, _, Assume | Crashpoint | Observe) => Some("`on start`"),
        (Site::Crash, _, Change | Choose | Assume | Crashpoint | Observe) => Some("`on crash`"),
        (Site::Function, None, Change | Send | Assume | Crashpoint) => Some("a top-level function"),
        (_, Some(GroupKind::Monitor), Choose | Crashpoint) => Some("a monitor"),
        (_, Some(GroupKind::Strand), Choose | Assume | Crashpoint | Observe) => Some("a step"),
        (Site::Body, _, Observe) => Some("a handler, timer or action"),
        _ => None,
    }
}

impl<'a> Checker<'a> {
    pub(super) fn effect(&mut self, effect: Effect, place: &impl Spanned) {
        if let Some(who) = forbidder(self.frame.site, self.frame.group, effect) {
            let is_crash: bool = self.frame.site == Site::Crash;
            self.error(place, format!("{who} cannot {}", effect.verb())).help =
                is_crash.then(|| "it may only send and emit; recover in `on restart`".into());
        } else if let Some(owner) = self.frame.owner {
            self.effects.entry(owner).or_default().insert(effect);
        }
    }

    pub(super) fn mention(&mut self, to: &'a Name, place: &impl Spanned, is_call: bool) {
        let (from, site, group) = (self.frame.owner, self.frame.site, self.frame.group);
        self.mentions.push(Mention { from, to, span: place.span(), site, group, is_call });
    }

    /// Reports cycles, and calls whose effects their site forbids.
    pub(super) fn follow_mentions(&mut self) {
        let mentions: Vec<Mention> = std::mem::take(&mut self.mentions);
        self.spread_effects(&mentions);
        for call in mentions.iter().filter(|mention| mention.is_call) {
            let mut effects = self.effects.get(&call.to.at).into_iter().flatten().copied();
            let Some((who, effect)) = effects
                .find_map(|effect| Some((forbidder(call.site, call.group, effect)?, effect)))
            else {
                continue;
            };
            let message = format!("{who} cannot {}, and `{}` can", effect.verb(), call.to.text);
            self.error(&call.span, message);
        }
    }

    /// A depth-first search with its own stack, for a chain of declarations can be of any length.
    fn spread_effects(&mut self, mentions: &[Mention<'a>]) {
        let mut unvisited: BTreeMap<usize, Vec<&Mention>> = BTreeMap::new();
        for mention in mentions.iter().rev() {
            mention.from.into_iter().for_each(|at| unvisited.entry(at).or_default().push(mention));
        }
        while let Some((first, edges)) = unvisited.pop_first() {
            let mut path: Vec<(usize, Vec<&Mention>)> = vec![(first, edges)];
            let mut on_path: BTreeSet<usize> = BTreeSet::from([first]);
            while let Some((at, edges)) = path.last_mut() {
                let at: usize = *at;
                let Some(&edge) = edges.last() else {
                    on_path.remove(&at);
                    path.pop();
                    continue;
                };
                if let Some(further) = unvisited.remove(&edge.to.at) {
                    on_path.insert(edge.to.at);
                    path.push((edge.to.at, further));
                    continue;
                }
                edges.pop();
                if on_path.contains(&edge.to.at) {
                    let message = format!("`{}` depends on itself", edge.to.text);
                    self.error(&edge.span, message)
                        .help("constants, types and functions cannot form a cycle");
                } else if edge.is_call {
                    let gained = self.effects.get(&edge.to.at).cloned().unwrap_or_default();
                    self.effects.entry(at).or_default().extend(gained);
                }
            }
        }
    }
}
