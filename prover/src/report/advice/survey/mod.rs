//! Seeing which code runs and what cuts timelines off, for a fixed amount of counted work.
//!
//! A survey has three stages. Random walks see most sites run. The chart of the proof, if there is
//! one, rules some of the others out. If the space is small, a visit to every state decides the rest.

mod chart;
mod events;
mod states;

use std::collections::BTreeSet;

use murphy_checker::semantics::cluster::Cluster;
use murphy_checker::semantics::mph::{Emission, GroupKind, Model, Step};
use murphy_checker::semantics::start::Start;
use murphy_formats::argument::Argument;
use murphy_formats::text::Span;
use murphy_formats::timeline::Event;
use rand::SeedableRng as _;
use rand_chacha::ChaCha8Rng;
use rustc_hash::FxHashSet;

use super::obstacles::obstacle;
use crate::model::sites::{Entry, SiteId, Sites};
use crate::walk::{self, Key, Ration};

/// The work of an event apart from the model's own code, in the search's units of about 10 ns.
const EVENT_WORK: u64 = 100;

/// What is known of a model's behaviour from some state on.
pub struct Survey<'a> {
    pub model: &'a Model,
    pub sites: &'a Sites,
    /// The sites that can never run.
    pub ruled_out: BTreeSet<SiteId>,
    /// Each statement that was seen to disable a step.
    pub false_assumes: BTreeSet<Span>,
    /// Whether `messages` was seen to disable an event.
    pub is_capped: bool,
    /// Whether every state was visited.
    pub is_exhaustive: bool,
    starts: &'a [Start],
    /// The most events after a start.
    depth: Option<u64>,
    /// The sites that were seen to run.
    ran: BTreeSet<SiteId>,
    random: ChaCha8Rng,
    /// The work that the current stage may take.
    ration: Ration<'a>,
}

impl<'a> Survey<'a> {
    /// Knows only what the source rules out. `depth` is the most events after a start.
    pub fn new(
        model: &'a Model,
        sites: &'a Sites,
        starts: &'a [Start],
        depth: Option<u64>,
    ) -> Self {
        let dead = sites.all.iter().filter(|site| obstacle(model, &sites.usage, site).is_some());
        let mut ran: BTreeSet<SiteId> = BTreeSet::new();
        for node in model.nodes.ids() {
            let mut note = |_: &[u32], step: Step| {
                ran.extend(watchers(model, &step.emits));
                Ok(())
            };
            // The starts have been listed, so these end. An error would only leave sites undecided.
            let _ = if starts[0].choices.is_empty() {
                model.start(node, &[]).and_then(|step| note(&[], step))
            } else {
                model.each_start(node, &mut note)
            };
        }
        Self {
            model,
            sites,
            ruled_out: dead.map(|site| site.id).collect(),
            false_assumes: BTreeSet::new(),
            is_capped: false,
            is_exhaustive: false,
            starts,
            depth,
            ran,
            random: ChaCha8Rng::seed_from_u64(0),
            ration: Ration::new(model),
        }
    }

    /// Finds out as much as `work` pays for. A stage that runs out of work rules nothing out.
    /// The `witnesses` are timelines from the start, which often run what a walk rarely gets to.
    pub fn settle(&mut self, work: u64, witnesses: &[&[Event]], argument: Option<&[u8]>) {
        let end: u64 = self.ration.spent() + work;

        self.ration.grant(work / 3);
        for witness in witnesses {
            // One that the work does not suffice for has still shown what it ran so far.
            let _ = self.retrace(witness);
        }
        let least_to_exhaust: u64 = self.walk_until_decided();

        if !self.undecided().is_empty()
            && let Some(bytes) = argument
            && let Ok(argument) = Argument::parse(bytes)
        {
            self.ration.grant(work / 3);
            let uncharted = self.absent_from_chart(&argument).unwrap_or_default();
            self.ruled_out.extend(uncharted);
        }

        // A space that outgrows the fixed allowance is unlikely to fit in a little more.
        self.ration.limit = end.min(self.ration.spent() + 2 * super::ALLOWANCE);
        if !self.is_decided() && self.ration.covers(least_to_exhaust) && self.exhaust().is_ok() {
            self.is_exhaustive = true;
            self.ruled_out.extend(self.undecided());
        }
    }

    /// Walks at random for as long as `work` lasts. `visit` is shown each state, and gives the work
    /// that it took.
    pub fn sample(&mut self, work: u64, visit: &mut dyn FnMut(&Cluster) -> u64) {
        self.ration.grant(work);
        self.walk(&mut |survey, cluster| {
            survey.ration.add(visit(cluster));
            true
        });
    }

    /// Walks at random while there is something to learn. Gives the least work that a visit to every
    /// state would take, going by the states that it met.
    fn walk_until_decided(&mut self) -> u64 {
        let mut seen: FxHashSet<Key> = FxHashSet::default();
        let mut least: u64 = 0;
        self.walk(&mut |survey, cluster| {
            if seen.insert(walk::key(survey.model, cluster)) {
                least += 3 * EVENT_WORK * (1 + cluster.flight.len() as u64);
            }
            !survey.is_decided()
        });
        least
    }

    /// The sites that were neither seen to run nor ruled out.
    fn undecided(&self) -> BTreeSet<SiteId> {
        let ids = self.sites.all.iter().map(|site| site.id);
        ids.filter(|&id| !self.knows(id)).collect()
    }

    fn knows(&self, site: SiteId) -> bool {
        self.ran.contains(&site) || self.ruled_out.contains(&site)
    }

    /// Whether there is nothing more to learn.
    fn is_decided(&self) -> bool {
        self.sites.all.iter().all(|site| self.knows(site.id))
            && self.sites.usage.assumes.iter().all(|span| self.false_assumes.contains(span))
            && (self.is_capped || self.model.bounds.messages.is_none())
    }
}

/// The handlers that monitors may have for some emissions.
fn watchers<'a>(model: &'a Model, emits: &'a [Emission]) -> impl Iterator<Item = SiteId> + 'a {
    let monitors = model.roles.ids().filter(|&role| model.roles[role].kind == GroupKind::Monitor);
    monitors.flat_map(move |role| {
        emits.iter().map(move |emit| SiteId { role, entry: Entry::Handler(emit.kind) })
    })
}
