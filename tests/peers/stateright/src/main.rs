//! `stateright-peers PROTOCOL SEARCH NAME=VALUE...` checks one of the benchmark's protocols, and
//! prints the number of states and whether an invariant is violated. The search is `dfs`, `bfs`,
//! or `symmetry`, which is depth-first with symmetry reduction. `audit` tests that reduction.
//!
//! The models implement `Model` over flat, copyable states. Stateright's actor library would be
//! shorter to write, but it allocates for every state.

mod cluster;
mod kafka_truncation;
mod ledger;
mod network;
mod packed;
mod paxos;
mod raft_election;
mod raft_replication;
mod symmetry;
mod two_phase;
mod vsr;

use std::collections::HashMap;
use std::hash::Hash;

use stateright::{Checker, Model};

use cluster::{Cluster, Protocol};
use symmetry::Symmetric;

/// The value of a bound that is `unlimited`.
const UNLIMITED: u8 = u8::MAX;

/// The model's constants and bounds, by the names that they have in the corpus.
struct Settings(HashMap<String, u8>);

impl Settings {
    fn parse(arguments: &[String]) -> Self {
        let setting = |argument: &String| -> (String, u8) {
            let (name, value) = argument.split_once('=').expect("a setting is NAME=VALUE");
            let value: u8 = match value {
                "false" => 0,
                "true" => 1,
                "unlimited" => UNLIMITED,
                number => number.parse().expect("a value is a small number"),
            };
            (name.into(), value)
        };
        Self(arguments.iter().map(setting).collect())
    }

    fn get(&self, name: &str) -> u8 {
        *self.0.get(name).unwrap_or_else(|| panic!("{name} is not set"))
    }

    /// A constant for which the packed state has room up to `most`.
    fn at_most(&self, name: &str, most: u8) -> u8 {
        assert!(self.get(name) <= most, "{name} can be at most {most}");
        self.get(name)
    }
}

/// One thread, since more add CPU time.
fn check<M>(model: M, search: &str) -> !
where
    M: Symmetric + Send + Sync + 'static,
    M::State: Clone + Hash + Eq + Send + Sync,
    M::Action: Clone + PartialEq,
{
    match search {
        "dfs" => report(&model.checker().threads(1).spawn_dfs().join()),
        "bfs" => report(&model.checker().threads(1).spawn_bfs().join()),
        "symmetry" => {
            let representative = model.representative();
            report(&model.checker().threads(1).symmetry_fn(representative).spawn_dfs().join())
        }
        "audit" => {
            println!("{} states, errors: 0", symmetry::audit(&model));
            std::process::exit(0)
        }
        _ => panic!("no search is called {search}"),
    }
}

/// A state is copied whole, so it gets little more room than the case needs.
fn check_persistent<P: Protocol<Nodes: Send + Sync> + Send + Sync>(
    settings: &Settings,
    search: &str,
) -> ! {
    if settings.at_most("slots", 96) <= 32 {
        check(Cluster::<P, 32>::new(settings), search)
    } else {
        check(Cluster::<P, 96>::new(settings), search)
    }
}

/// Exits without freeing the visited states.
fn report<M: Model>(checker: &impl Checker<M>) -> !
where
    M::State: Clone + PartialEq,
    M::Action: Clone + PartialEq,
{
    println!("{} states, errors: {}", checker.unique_state_count(), checker.discoveries().len());
    std::process::exit(0)
}

fn main() {
    let arguments: Vec<String> = std::env::args().skip(1).collect();
    let [protocol, search, settings @ ..] = &arguments[..] else {
        panic!("usage: stateright-peers PROTOCOL SEARCH NAME=VALUE...")
    };
    let settings = &Settings::parse(settings);
    match protocol.as_str() {
        "two_phase" => check(two_phase::TwoPhase::new(settings), search),
        "paxos" => check(Cluster::<paxos::Paxos, 20>::new(settings), search),
        "raft_election" => check(Cluster::<raft_election::Election, 24>::new(settings), search),
        "ledger" => check(Cluster::<ledger::Ledger, 24>::new(settings), search),
        "kafka_truncation" => check(Cluster::<kafka_truncation::Kafka, 12>::new(settings), search),
        "vsr" => check_persistent::<vsr::Vsr>(settings, search),
        "raft_replication" if settings.get("persistent") != 0 => {
            check_persistent::<raft_replication::Raft>(settings, search)
        }
        "raft_replication" => check(Cluster::<raft_replication::Raft, 4>::new(settings), search),
        _ => panic!("no protocol is called {protocol}"),
    }
}
