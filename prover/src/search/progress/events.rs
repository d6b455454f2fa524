//! From steps of the graph to events, by running them on the cluster semantics.

use murphy_checker::cells::exact::{Cause, Mechanics};
use murphy_checker::rules::progress::listing::parts_of;
use murphy_checker::semantics::cluster::{Cluster, Partition};
use murphy_checker::semantics::fairness::Conduct;
use murphy_formats::timeline::Event;

use super::edges::Edge;
use super::graph::Graph;
use super::pace::Pace;
use crate::Error;
use crate::walk::{self, EventKind, Kinds};

/// Finding an event takes about as long as going through so many steps of the graph.
const EVENT_WORK: usize = 2_000;

/// The events of `hops`, which `cluster` goes through.
pub fn follow(
    graph: &Graph,
    cluster: &mut Cluster,
    hops: &[Edge],
    pace: &Pace,
) -> Result<Vec<Event>, Error> {
    let mut events: Vec<Event> = Vec::new();
    for &hop in hops {
        pace.spend(EVENT_WORK)?;
        let event: Event = match hop.cause() {
            Cause::Heal => Event::Heal,
            Cause::Tick => Event::AdvanceTime { ticks: graph.now(hop.to) - cluster.now },
            Cause::Partition(number) => {
                let Partition { first, second } = graph.mechanics.partition(number);
                Event::Partition { first, second }
            }
            Cause::Drop(_) => find(graph, cluster, hop, Kinds::only(EventKind::Drop))?,
            Cause::Duplicate(_) => find(graph, cluster, hop, Kinds::only(EventKind::Duplicate))?,
            Cause::Step(_) => {
                use EventKind::{AdvanceTime, Drop, Duplicate, Heal};
                let others = [AdvanceTime, Drop, Duplicate, Heal].into_iter();
                find(graph, cluster, hop, others.fold(Kinds::NO_PARTITIONS, Kinds::without))?
            }
        };
        cluster.apply(graph.chart.model, &event)?;
        events.push(event);
    }
    Ok(events)
}

/// The first event of some `kinds` that leads where `hop` does, and means the same for fairness.
fn find(graph: &Graph, cluster: &Cluster, hop: Edge, kinds: Kinds) -> Result<Event, Error> {
    let (chart, cause) = (&graph.chart, hop.cause());
    let wanted = Conduct {
        is_fault: cause.is_fault(&chart.labels),
        serves: cause.serves(&chart.labels).map(|id| chart.obligations[id].clone()),
        resets: cause
            .resets(&chart.labels)
            .iter()
            .map(|&id| chart.obligations[id].clone())
            .collect(),
    };
    let (_, flight) = Mechanics::split(graph.network(hop.to));
    let is_target = |next: &Cluster| {
        let network: Option<Vec<u32>> = graph.mechanics.state_of(chart, next);
        network.is_some_and(|network| Mechanics::split(&network).1 == flight)
            && parts_of(chart, next).is_some_and(|parts| parts == graph.parts(hop.to))
    };
    let mut found: Option<Event> = None;
    walk::successors(chart.model, cluster, kinds, &mut |event, next| {
        if found.is_none()
            && next.is_ok_and(is_target)
            && Conduct::of(chart.model, cluster, &event)? == wanted
        {
            found = Some(event);
        }
        Ok(())
    })?;
    found.ok_or_else(|| Error::Refuted(format!("{cause} has no event, which is a bug in Murphy")))
}
