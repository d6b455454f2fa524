//! What share of the race's work an engine gets.
//!
//! A share depends on the race's clock, which counts work, on whether a timeline is known, and on the
//! progress that the engines have reported. It never depends on real time.

use std::ops::Range;

use super::outlook::{Outlook, Reading};
use crate::base::meter::MILLISECOND;
use crate::search::engines::EntryPoint;
use crate::search::{Depth, Unit};

/// An engine of this weight does one unit of work for each of the race's clock.
pub const FULL: u64 = 32;
/// A search's weight falls to the least as its frontier gets this many thousandths behind the best.
const FAR_BEHIND: u64 = 70;
const LEAST_WEIGHT: u64 = 3;
/// From this far behind, it has only a token weight.
const HOPELESSLY_BEHIND: u64 = 140;
const TOKEN_WEIGHT: u64 = 1;
/// The weight that the searches with a frontier share.
const POOL: u64 = 38;
/// The pool falls to a half after this many milliseconds, unless a frontier is shrinking.
const POOL_HALVES_AFTER_MS: u64 = 10_000;
/// Beside a promising diagram, the pool is whole up to the first frontier and least from the second.
const NEAR_FRONTIER: u64 = 350;
const FAR_FRONTIER: u64 = 650;
/// Diagrams are promising while they take no more work than this for each state of a node, since
/// most of it then goes into the chart, which every engine needs.
const WORK_PER_NODE_STATE: u64 = 4_000;
/// The work that diagrams get for closing the chart before they are judged.
const TRIAL_WORK: u64 = 20 * MILLISECOND;
/// The hunts get at least one unit of work for so many of the other engines.
const PROVING_PER_HUNTING: u64 = 6;
/// The same while a search of single states is in the lead and closing. That is a hunt itself.
const PROVING_PER_HUNTING_AT_THE_END: u64 = 20;
/// They get what a second core has to spare from the first time on, which small models never reach.
/// After the second it fades.
const SPARE_FROM_MS: u64 = 40;
const SPARE_UNTIL_MS: u64 = 1_500;
/// They get none of that once a frontier is this small.
const CLOSING_FRONTIER: u64 = 250;
/// They are the likeliest to find a witness. They begin with the ratio of these two times the work
/// of the others, which halves after the second.
const WITNESS_HEAD_START: u64 = 80;
const WITNESS_FADES_AFTER_MS: u64 = 20;

/// An engine with its share of the work.
#[derive(Clone, Copy, Debug)]
pub struct EngineConfig {
    /// What to call it if it fails.
    pub name: &'static str,
    /// What it runs.
    pub entry: EntryPoint,
    /// What its tally counts.
    pub unit: Unit,
    /// Whether it proves one depth after another.
    pub goes_by_depth: bool,
    /// When it joins the race.
    pub joins_at_ms: u64,
    /// Its weight while no timeline to the goal is known.
    pub weight: u64,
    /// Its weight once one is, and all that is left is to find or rule out a shorter one.
    pub weight_once_found: u64,
    /// How its weight changes.
    pub schedule: WeightSchedule,
    /// Whether the race ends without waiting for it. Left alone, a long shot could run for ever.
    pub is_long_shot: bool,
}

/// How an engine's weight changes while no timeline is known.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum WeightSchedule {
    /// It does not.
    Steady,
    /// For an engine that wins early or not at all. The weight falls to a half after this many
    /// milliseconds, to a third after twice as many, and so on down to one part in [`FULL`].
    HalvesAfterMs(u64),
    /// For a search with a frontier. These share one pool, most of which goes to the one whose
    /// frontier is smallest.
    ByFrontier,
    /// For saturation. It has the weight while it is promising, and otherwise an eighth.
    ByChart,
    /// For an engine that needs a bound on `events` to finish. It has a quarter of the weight until
    /// it is half way there.
    ByDepth,
    /// For a hunt, which shows no progress. These share a part of all the work, by their weights.
    Hunts,
}

impl EngineConfig {
    /// An engine that has the full weight from start to end.
    pub const fn full(name: &'static str, entry: EntryPoint) -> Self {
        Self {
            name,
            entry,
            unit: Unit::NodeState,
            goes_by_depth: false,
            joins_at_ms: 0,
            weight: FULL,
            weight_once_found: FULL,
            schedule: WeightSchedule::Steady,
            is_long_shot: false,
        }
    }

    /// Whether it is worth keeping the race going for.
    pub fn is_awaited(&self, is_timeline_known: bool) -> bool {
        self.base_weight(is_timeline_known) > 0 && !self.is_long_shot
    }

    fn base_weight(&self, is_timeline_known: bool) -> u64 {
        if is_timeline_known { self.weight_once_found } else { self.weight }
    }
}

/// An engine that is still in the race.
#[derive(Clone, Copy)]
pub struct Standing<'a> {
    pub config: &'a EngineConfig,
    pub outlook: &'a Outlook,
}

/// A round that is about to begin.
pub struct Round {
    /// The span of the race's clock that it takes.
    pub clock: Range<u64>,
    /// The depth whose proof would end the race.
    pub needed: Depth,
    pub is_timeline_known: bool,
    /// Whether the goal is one that is expected to be reached.
    pub is_for_witness: bool,
}

/// The work that each engine may do in `round`. One that has left has no standing.
pub fn shares(standings: &[Option<Standing>], round: &Round) -> Vec<u64> {
    let is_running = |standing: &Standing| {
        round.clock.start / MILLISECOND >= standing.config.joins_at_ms
            && standing.config.base_weight(round.is_timeline_known) > 0
    };
    let field =
        Field { running: standings.iter().flatten().copied().filter(is_running).collect(), round };
    let share =
        |standing: &Option<Standing>| standing.filter(is_running).map_or(0, |it| field.share(it));
    standings.iter().map(share).collect()
}

/// The engines that run in one round.
struct Field<'a> {
    running: Vec<Standing<'a>>,
    round: &'a Round,
}

impl Field<'_> {
    fn share(&self, engine: Standing) -> u64 {
        let Round { clock, is_timeline_known, .. } = self.round;
        let weight: u64 = engine.config.base_weight(*is_timeline_known);
        let whole: u64 = (clock.end - clock.start) * weight / FULL;
        if *is_timeline_known {
            return if self.is_outdistanced(engine) { whole / 4 } else { whole };
        }
        match engine.config.schedule {
            WeightSchedule::Steady => whole,
            WeightSchedule::HalvesAfterMs(period) => whole / (1 + self.now_ms() / period).min(FULL),
            WeightSchedule::ByFrontier => {
                let all: u64 = self.with(WeightSchedule::ByFrontier).map(|it| self.merit(it)).sum();
                whole * self.pool() / FULL * self.merit(engine) / all
            }
            WeightSchedule::ByChart if !self.is_promising(engine) => whole / 8,
            WeightSchedule::ByChart if self.is_any_frontier_shrinking() => whole / 2,
            WeightSchedule::ByChart => whole,
            WeightSchedule::ByDepth if self.is_half_way(engine) => whole,
            WeightSchedule::ByDepth => whole / 4,
            WeightSchedule::Hunts => {
                let weights = self.with(WeightSchedule::Hunts).map(|hunt| hunt.config.weight);
                self.for_hunts() * weight / weights.sum::<u64>()
            }
        }
    }

    /// The work for all the hunts together.
    fn for_hunts(&self) -> u64 {
        let provers = self.running.iter().filter(|it| it.config.schedule != WeightSchedule::Hunts);
        let shares: Vec<u64> = provers.map(|&prover| self.share(prover)).collect();
        let all: u64 = shares.iter().sum();
        let least: u64 = all / PROVING_PER_HUNTING;
        if self.round.is_for_witness {
            return least + all * WITNESS_HEAD_START / (WITNESS_FADES_AFTER_MS + self.now_ms());
        }
        if self.now_ms() < SPARE_FROM_MS {
            return least;
        }
        if let Some(leader) = self.leader().filter(|it| it.config.unit == Unit::State)
            && !self.with(WeightSchedule::ByChart).any(|it| self.is_promising(it))
        {
            let is_closing: bool = leader.outlook.latest().frontier() < NEAR_FRONTIER;
            return if is_closing { all / PROVING_PER_HUNTING_AT_THE_END } else { least };
        }
        // Where one engine has most of the work, a second core would stand idle.
        let largest: u64 = shares.iter().copied().max().unwrap_or(0);
        let spare: u64 = (largest * 9 / 4).saturating_sub(all);
        // A search that has all but closed has found nothing, and soon says so.
        let frontier: u64 = self.least_frontier().clamp(CLOSING_FRONTIER, NEAR_FRONTIER);
        let wanted: u64 =
            spare * (frontier - CLOSING_FRONTIER) / (NEAR_FRONTIER - CLOSING_FRONTIER);
        least.max(wanted * SPARE_UNTIL_MS / self.now_ms().max(SPARE_UNTIL_MS))
    }

    /// The search with the smallest frontier.
    fn leader(&self) -> Option<Standing<'_>> {
        self.with(WeightSchedule::ByFrontier).min_by_key(|it| it.outlook.latest().frontier())
    }

    fn least_frontier(&self) -> u64 {
        self.leader().map_or(FAR_FRONTIER, |it| it.outlook.latest().frontier())
    }

    /// Whether saturation is likely to win: it is new, its chart is closed, or its diagrams are cheap.
    fn is_promising(&self, saturation: Standing) -> bool {
        let Reading { work, tally, .. } = saturation.outlook.latest();
        let is_closed: bool = tally.stored > 0 && tally.waiting == 0;
        // An engine that fades is still at work on the whole chart, so saturation would repeat that.
        let is_ahead = |other: &Standing| {
            matches!(other.config.schedule, WeightSchedule::HalvesAfterMs(_))
                && !other.config.is_long_shot
                && other.outlook.latest().work > TRIAL_WORK
        };
        let is_growing_well: bool = work < TRIAL_WORK || work < tally.stored * WORK_PER_NODE_STATE;
        is_closed || (is_growing_well && !self.running.iter().any(is_ahead))
    }

    fn now_ms(&self) -> u64 {
        self.round.clock.start / MILLISECOND
    }

    fn with(&self, schedule: WeightSchedule) -> impl Iterator<Item = Standing<'_>> {
        self.running.iter().copied().filter(move |engine| engine.config.schedule == schedule)
    }

    /// The weight of all the searches with a frontier.
    fn pool(&self) -> u64 {
        if self.is_any_frontier_shrinking() {
            return POOL;
        }
        let mut pool: u64 = POOL * POOL_HALVES_AFTER_MS / (POOL_HALVES_AFTER_MS + self.now_ms());
        if self.with(WeightSchedule::ByChart).any(|it| self.is_promising(it)) {
            let least: u64 = self.least_frontier().clamp(NEAR_FRONTIER, FAR_FRONTIER);
            pool = pool * (FAR_FRONTIER - least) / (FAR_FRONTIER - NEAR_FRONTIER);
        }
        pool.max(POOL / 4)
    }

    /// A search's claim on the pool, by how far its frontier is behind the best at equal work.
    fn merit(&self, engine: Standing) -> u64 {
        // A bound on depth ends a search however large its frontier is.
        if self.is_half_way(engine) {
            return FULL;
        }
        let lag = |other: Standing| {
            let [own, others] = engine.outlook.beside(other.outlook);
            own.frontier().saturating_sub(others.frontier())
        };
        let lag: u64 = self.with(WeightSchedule::ByFrontier).map(lag).max().unwrap_or(0);
        if lag >= HOPELESSLY_BEHIND {
            return TOKEN_WEIGHT;
        }
        (FULL * FAR_BEHIND.saturating_sub(lag) / FAR_BEHIND).max(LEAST_WEIGHT)
    }

    /// A frontier of a few states shrinks by chance, so only one that is a small part counts.
    fn is_any_frontier_shrinking(&self) -> bool {
        self.with(WeightSchedule::ByFrontier).any(|Standing { outlook, .. }| {
            outlook.is_shrinking() && outlook.latest().frontier() < NEAR_FRONTIER
        })
    }

    fn is_half_way(&self, engine: Standing) -> bool {
        engine.outlook.latest().depths() > self.round.needed.next() / 2
    }

    /// Whether another engine proved clearly more depths with the same work.
    fn is_outdistanced(&self, engine: Standing) -> bool {
        let is_ahead = |other: &Standing| {
            let [own, others] = engine.outlook.beside(other.outlook);
            own.work > TRIAL_WORK && own.depths() + 1 < others.depths()
        };
        self.running.iter().any(is_ahead)
    }
}

#[cfg(test)]
mod tests {
    use super::WeightSchedule::{ByChart, ByFrontier, Hunts};
    use super::*;
    use crate::search::Tally;

    /// The shares of engines that have each made these reports of work in ms, states and waiting states.
    fn shares_of(engines: &[(WeightSchedule, &[[u64; 3]])], now_ms: u64) -> Vec<u64> {
        let mut entrants: Vec<(EngineConfig, Outlook)> = Vec::new();
        for &(schedule, reports) in engines {
            let mut outlook = Outlook::default();
            for &[work_ms, stored, waiting] in reports {
                outlook.note(work_ms * MILLISECOND, Some(Tally { stored, waiting }), None);
            }
            let config = EngineConfig { schedule, ..EngineConfig::full("", |_| Ok(())) };
            entrants.push((config, outlook));
        }
        let standings = entrants.iter().map(|(config, outlook)| Some(Standing { config, outlook }));
        let clock: Range<u64> = now_ms * MILLISECOND..(now_ms + 1) * MILLISECOND;
        let round =
            Round { clock, needed: Depth::Every, is_timeline_known: false, is_for_witness: false };
        shares(&Vec::from_iter(standings), &round)
    }

    #[test]
    fn frontiers_are_compared_at_equal_work() {
        // The first has the smaller frontier now, but only because it has had more work.
        let ahead: &[[u64; 3]] = &[[10, 1_000, 600], [100, 10_000, 400]];
        let better: &[[u64; 3]] = &[[10, 1_000, 500]];
        let shares: Vec<u64> = shares_of(&[(ByFrontier, ahead), (ByFrontier, better)], 100);
        assert!(shares[0] > 0 && shares[1] > 8 * shares[0], "{shares:?}");
    }

    #[test]
    fn saturation_keeps_its_share_only_while_it_is_promising() {
        let share = |reports: &[[u64; 3]]| shares_of(&[(ByChart, reports)], 100)[0];
        assert_eq!(share(&[[100, 200, 0]]), MILLISECOND);
        assert_eq!(share(&[[100, 8_000, 2_000]]), MILLISECOND);
        assert_eq!(share(&[[100, 200, 50]]), MILLISECOND / 8);
    }

    #[test]
    fn the_hunt_gets_the_spare_core_only_while_no_end_is_in_sight() {
        let shares = |waiting| shares_of(&[(ByFrontier, &[[1, 100, waiting]]), (Hunts, &[])], 100);
        let (open, closing) = (shares(60), shares(10));
        assert!(open[1] >= open[0] && 4 * closing[1] < closing[0], "{open:?} {closing:?}");
    }

    #[test]
    fn the_hunt_keeps_its_part_for_ever() {
        for now_ms in [1, 1_000, 100_000_000] {
            let shares = shares_of(&[(ByFrontier, &[[1, 100, 10]]), (Hunts, &[])], now_ms);
            assert!(shares[1] > 0 && shares[1] == shares[0] / PROVING_PER_HUNTING, "{shares:?}");
        }
    }
}
