//! A link that keeps its order is a strand of deliveries, and the schedules are the orders in which
//! a network can deliver them.
//!
//! Two writers each send their writes to two replicas. If a replica keeps whichever write arrives
//! last, the replicas can end up different. If it keeps the newest version, they cannot.

use std::collections::BTreeMap;

use murphy::strands::{Claim, Contract, Plan, Refusal, Strand, StrandSet, explore};

#[derive(Clone, Copy, Debug)]
struct Delivery {
    writer: char,
    replica: usize,
    version: u32,
}

/// The version that each replica holds.
type Replicas = [u32; 2];

/// Makes a strand of each link's deliveries, in the order in which they were sent.
fn by_link(sent: impl Iterator<Item = Delivery>) -> Result<StrandSet<Delivery>, Refusal> {
    let mut links: BTreeMap<String, Vec<Delivery>> = BTreeMap::new();
    for delivery in sent {
        let link: String = format!("{} to {}", delivery.writer, delivery.replica);
        links.entry(link).or_default().push(delivery);
    }
    let strands = links.into_iter().map(|(link, deliveries)| Strand::new(link, deliveries));
    StrandSet::new(strands.collect::<Result<Vec<_>, _>>()?)
}

fn contract(keep: fn(u32, u32) -> u32) -> Result<Contract<'static, Replicas, Delivery>, Refusal> {
    let deliver = move |held: &mut Replicas, delivery: &Delivery| {
        held[delivery.replica] = keep(held[delivery.replica], delivery.version);
    };
    Contract::new([0, 0], deliver, [Claim::settled("agreed", |held: &Replicas| held[0] == held[1])])
}

pub fn main() -> Result<(), Refusal> {
    let writes: [(char, u32); 4] = [('a', 1), ('b', 2), ('a', 3), ('b', 4)];
    let strands = by_link(writes.into_iter().flat_map(|(writer, version)| {
        [0, 1].map(|replica| Delivery { writer, replica, version })
    }))?;
    let plan = Plan::new(10_000, 1_000)?;

    let last_wins = contract(|_, arrived| arrived)?;
    let exploration = explore(&strands, &last_wins, &plan);
    println!("the last write wins\n  {exploration}");
    let found = exploration.counterexample().expect("the replicas can differ");
    let reduced = last_wins.reduce(&strands, found.material(), 1_000).expect("it replays");
    println!("  {reduced}");
    for (link, delivery) in strands.merge(reduced.material()) {
        println!("    {link}: version {}", delivery.version);
    }

    let exploration = explore(&strands, &contract(u32::max)?, &plan);
    println!("the newest write wins\n  {exploration}");
    assert_eq!((exploration.counterexample(), exploration.explored()), (None, 2_520));
    Ok(())
}
