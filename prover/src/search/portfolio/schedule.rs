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
/// An engine waits until it has saved up this much work, which pays for waking or starting it.
pub const SHORTEST_TURN: u64 = MILLISECOND / 4;
/// A search that may end the race at once gets this much as soon as it joins.
const FIRST_TURN: u64 = MILLISECOND / 2;
/// The leading search is the *favourite* if its frontier is below the first, and has fallen by the
/// second since an eighth of its work. A search that is thin but endless soon stops falling.
const FAVOURITE_FRONTIER: u64 = 450;
const FAVOURITE_FALL: u64 = 30;
/// It counts as leading while it is less than this behind the best.
const LEVEL: u64 = 20;
/// Beside a favourite, the shares of the other provers are divided by this.
const OUTSIDER_DIVISOR: u64 = 8;
/// Saturation shows no progress once its chart is closed, so then its share is divided only by this.
const SATURATION_DIVISOR: u64 = 2;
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
/// The same early in a race. Any search finds a shallow bug, and a deep one takes longer than this.
const PROVING_PER_HUNTING_AT_FIRST: u64 = 16;
/// The same while a search of single states is the favourite. That is a hunt itself, and a unit of
/// its work takes a third as long as one of theirs.
const PROVING_PER_HUNTING_AT_THE_END: u64 = 40;
/// The work that each hunt gets even if all the other engines give up at once.
const LEAST_HUNT: u64 = 20 * MILLISECOND;
/// They get what a second core has to spare from the first time on, which small models never reach.
/// After the second it fades.
const SPARE_FROM_MS: u64 = 120;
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
    /// The thousandths that are added to its frontier, where that promises more than it holds.
    pub handicap: u64,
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
    /// The same for an engine that only closes the chart. It has a token weight once saturation has
    /// done that, and may be the favourite once the chart has turned out to be large.
    ClosesChart { halves_after_ms: u64 },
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
            handicap: 0,
            is_long_shot: false,
        }
    }

    /// Whether it is worth keeping the race going for.
    pub fn is_awaited(&self, is_timeline_known: bool) -> bool {
        self.base_weight(is_timeline_known) > 0 && !self.is_long_shot
    }

    /// Whether it is a hunt that has had too little work to be given up.
    pub fn is_starved(&self, quota: u64, is_timeline_known: bool) -> bool {
        let is_hunting: bool =
            self.schedule == WeightSchedule::Hunts && self.base_weight(is_timeline_known) > 0;
        is_hunting && quota < LEAST_HUNT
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

impl Standing<'_> {
    fn is(&self, other: Standing) -> bool {
        std::ptr::eq(self.outlook, other.outlook)
    }

    fn frontier(&self) -> u64 {
        self.outlook.latest().frontier() + self.config.handicap
    }

    /// Whether its frontier is small, and still falling.
    fn is_closing_in(&self) -> bool {
        self.frontier() < FAVOURITE_FRONTIER
            && self.outlook.latest().frontier() + FAVOURITE_FALL <= self.outlook.earlier_frontier()
    }

    fn has_closed_chart(&self) -> bool {
        let Reading { tally, .. } = self.outlook.latest();
        self.config.schedule == WeightSchedule::ByChart && tally.stored > 0 && tally.waiting == 0
    }

    /// Whether it is closing the chart, and has found that to be large.
    fn has_large_chart(&self) -> bool {
        matches!(self.config.schedule, WeightSchedule::ClosesChart { .. })
            && self.outlook.latest().work > TRIAL_WORK
    }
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
        let is_due: bool = round.clock.start / MILLISECOND >= standing.config.joins_at_ms
            || (round.is_for_witness && standing.config.schedule == WeightSchedule::Hunts);
        is_due && standing.config.base_weight(round.is_timeline_known) > 0
    };
    let running = standings.iter().flatten().copied().filter(is_running).collect();
    let mut field = Field { running, round, favourite: None };
    field.favourite = field.find_favourite();
    let share =
        |standing: &Option<Standing>| standing.filter(is_running).map_or(0, |it| field.share(it));
    standings.iter().map(share).collect()
}

/// The engines that run in one round.
struct Field<'a> {
    running: Vec<Standing<'a>>,
    round: &'a Round,
    /// The search that is expected to end soon.
    favourite: Option<Standing<'a>>,
}

impl<'a> Field<'a> {
    fn share(&self, engine: Standing) -> u64 {
        let Round { clock, is_timeline_known, .. } = self.round;
        let weight: u64 = engine.config.base_weight(*is_timeline_known);
        let whole: u64 = (clock.end - clock.start) * weight / FULL;
        if *is_timeline_known {
            return if self.is_outdistanced(engine) { whole / 4 } else { whole };
        }
        let usual: u64 = self.usual_share(engine, whole);
        let is_new: bool = engine.outlook.latest().work == 0;
        match (engine.config.schedule, self.favourite) {
            (WeightSchedule::Hunts, _) => usual,
            (WeightSchedule::ClosesChart { .. }, _) if self.is_chart_closed() => usual / FULL,
            (WeightSchedule::ByFrontier, Some(it)) if it.is(engine) => whole * POOL / FULL,
            (_, Some(favourite)) if favourite.is(engine) => usual,
            (WeightSchedule::ByFrontier | WeightSchedule::ClosesChart { .. }, _) if is_new => {
                usual.max(FIRST_TURN)
            }
            (_, Some(_)) if engine.has_closed_chart() => usual / SATURATION_DIVISOR,
            (_, Some(_)) => usual / OUTSIDER_DIVISOR,
            (_, None) => usual,
        }
    }

    /// What an engine's schedule leaves it of the `whole` share that its weight stands for.
    fn usual_share(&self, engine: Standing, whole: u64) -> u64 {
        match engine.config.schedule {
            WeightSchedule::Steady => whole,
            WeightSchedule::HalvesAfterMs(period)
            | WeightSchedule::ClosesChart { halves_after_ms: period } => {
                whole / (1 + self.now_ms() / period).min(FULL)
            }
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
                self.for_hunts() * engine.config.weight / weights.sum::<u64>()
            }
        }
    }

    fn find_favourite(&self) -> Option<Standing<'a>> {
        let leading = self.with(WeightSchedule::ByFrontier).filter(|&it| self.lag(it) < LEVEL);
        let closing = self.running.iter().copied().filter(Standing::has_large_chart);
        leading.chain(closing).filter(Standing::is_closing_in).min_by_key(Standing::frontier)
    }

    fn is_chart_closed(&self) -> bool {
        self.running.iter().any(Standing::has_closed_chart)
    }

    /// The work for all the hunts together.
    fn for_hunts(&self) -> u64 {
        let provers = self.running.iter().filter(|it| it.config.schedule != WeightSchedule::Hunts);
        let shares: Vec<u64> = provers.map(|&prover| self.share(prover)).collect();
        if shares.is_empty() {
            return self.round.clock.end - self.round.clock.start;
        }
        let all: u64 = shares.iter().sum();
        let least: u64 = all / PROVING_PER_HUNTING;
        if self.round.is_for_witness {
            return least + all * WITNESS_HEAD_START / (WITNESS_FADES_AFTER_MS + self.now_ms());
        }
        if self.favourite.is_some_and(|it| it.config.unit == Unit::State) {
            return all / PROVING_PER_HUNTING_AT_THE_END;
        }
        if self.now_ms() < SPARE_FROM_MS {
            return all / PROVING_PER_HUNTING_AT_FIRST;
        }
        // A census keeps two cores busy, and a search of single states is a hunt itself.
        if self.favourite.is_some_and(|it| it.has_large_chart())
            || (self.leader().is_some_and(|it| it.config.unit == Unit::State)
                && !self.with(WeightSchedule::ByChart).any(|it| self.is_promising(it)))
        {
            return least;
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
    fn leader(&self) -> Option<Standing<'a>> {
        self.with(WeightSchedule::ByFrontier).min_by_key(Standing::frontier)
    }

    fn least_frontier(&self) -> u64 {
        self.leader().map_or(FAR_FRONTIER, |it| it.frontier())
    }

    /// Whether saturation is likely to win: it is new, its chart is closed, or its diagrams are cheap.
    fn is_promising(&self, saturation: Standing) -> bool {
        let Reading { work, tally, .. } = saturation.outlook.latest();
        let is_growing_well: bool = work < TRIAL_WORK || work < tally.stored * WORK_PER_NODE_STATE;
        // While another engine is at work on the whole chart, saturation would only repeat that.
        saturation.has_closed_chart()
            || (is_growing_well && !self.running.iter().any(Standing::has_large_chart))
    }

    fn now_ms(&self) -> u64 {
        self.round.clock.start / MILLISECOND
    }

    fn with(&self, schedule: WeightSchedule) -> impl Iterator<Item = Standing<'a>> {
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

    /// A search's claim on the pool.
    fn merit(&self, engine: Standing) -> u64 {
        // A bound on depth ends a search however large its frontier is.
        if self.is_half_way(engine) {
            return FULL;
        }
        let lag: u64 = self.lag(engine);
        if lag >= HOPELESSLY_BEHIND {
            return TOKEN_WEIGHT;
        }
        (FULL * FAR_BEHIND.saturating_sub(lag) / FAR_BEHIND).max(LEAST_WEIGHT)
    }

    /// How far a search's frontier is behind the best, at equal work.
    fn lag(&self, engine: Standing) -> u64 {
        let behind = |other: Standing| {
            let [own, others] = engine.outlook.beside(other.outlook);
            (own.frontier() + engine.config.handicap)
                .saturating_sub(others.frontier() + other.config.handicap)
        };
        let has_begun = |other: &Standing| other.outlook.latest().work > 0;
        self.with(WeightSchedule::ByFrontier).filter(has_begun).map(behind).max().unwrap_or(0)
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
        let shares = |waiting| shares_of(&[(ByFrontier, &[[1, 100, waiting]]), (Hunts, &[])], 200);
        let (open, closing) = (shares(60), shares(10));
        assert!(open[1] >= open[0] && 4 * closing[1] < closing[0], "{open:?} {closing:?}");
    }

    #[test]
    fn a_search_is_the_favourite_only_while_its_frontier_falls() {
        let rival = |reports: &[[u64; 3]]| {
            let behind: &[[u64; 3]] = &[[1, 1_000, 600]];
            shares_of(&[(ByFrontier, reports), (ByFrontier, behind)], 100)[1]
        };
        let beside_falling: u64 = rival(&[[1, 1_000, 500], [100, 10_000, 2_000]]);
        let beside_level: u64 = rival(&[[1, 1_000, 500], [10, 1_000, 200], [100, 10_000, 2_000]]);
        assert!(beside_falling > 0 && 4 * beside_falling < beside_level, "{beside_level}");
    }

    #[test]
    fn the_hunt_keeps_its_part_for_ever() {
        for now_ms in [200, 1_000, 100_000_000] {
            let shares = shares_of(&[(ByFrontier, &[[1, 100, 10]]), (Hunts, &[])], now_ms);
            assert!(shares[1] > 0 && shares[1] == shares[0] / PROVING_PER_HUNTING, "{shares:?}");
        }
    }
}
