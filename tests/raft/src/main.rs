//! Runs three nodes of the `raft` crate under a seeded network that loses, delays and reorders
//! messages, crashes them now and then, and writes a log that `raft.mph` should explain.
//!
//! `raft-logs [--seed N] [--lines N] [--forget-vote]`. The last option plants a fault: the vote is
//! left out of what a node writes to its disk.

mod log;
mod server;

use std::collections::BTreeMap;
use std::error::Error;

use raft::eraftpb::Message;
use rand::{Rng, SeedableRng};
use rand_chacha::ChaCha8Rng;

use crate::log::Log;
use crate::server::{ELECTION_TICKS, SERVERS, Server};

type Fallible<T = ()> = Result<T, Box<dyn Error>>;

/// The chances of what may happen to a message.
const LOSS: f64 = 0.05;
const LONG_DELAY: f64 = 0.03;
/// The chances of what may happen to a server in one tick.
const CRASH: f64 = 0.02;
const RESTART: f64 = 0.5;
const PROPOSAL: f64 = 0.2;

struct Simulation {
    dice: ChaCha8Rng,
    now: u64,
    servers: Vec<Server>,
    /// The messages in flight, by the tick at which they arrive.
    network: BTreeMap<u64, Vec<Message>>,
    log: Log,
}

impl Simulation {
    fn tick(&mut self) -> Fallible {
        self.now += 1;
        for message in self.network.remove(&self.now).unwrap_or_default() {
            let sent = self.servers[message.to as usize - 1].receive(message, &mut self.log)?;
            self.post(sent);
        }
        for position in 0..self.servers.len() {
            let server = &mut self.servers[position];
            if !server.is_up() {
                if self.dice.gen_bool(RESTART) {
                    server.restart(&mut self.log)?;
                }
            } else if self.dice.gen_bool(CRASH) {
                server.crash();
            } else {
                // Time-outs that are close together make for contested elections.
                let timeout = self.dice.gen_range(ELECTION_TICKS..ELECTION_TICKS + 3);
                let mut sent = server.tick(timeout as usize, &mut self.log)?;
                if self.dice.gen_bool(PROPOSAL) {
                    sent.extend(server.propose(&mut self.log)?);
                }
                self.post(sent);
            }
        }
        Ok(())
    }

    fn post(&mut self, messages: Vec<Message>) {
        for message in messages {
            let longest: u64 = if self.dice.gen_bool(LONG_DELAY) { 20 } else { 3 };
            let arrival: u64 = self.now + self.dice.gen_range(1..=longest);
            if !self.dice.gen_bool(LOSS) {
                self.network.entry(arrival).or_default().push(message);
            }
        }
    }
}

fn main() -> Fallible {
    let mut arguments = pico_args::Arguments::from_env();
    let seed: u64 = arguments.opt_value_from_str("--seed")?.unwrap_or(1);
    let lines: u64 = arguments.opt_value_from_str("--lines")?.unwrap_or(1_000);
    let forgets_vote: bool = arguments.contains("--forget-vote");
    if let Some(unknown) = arguments.finish().first() {
        return Err(format!("unknown argument {}", unknown.display()).into());
    }

    let mut simulation = Simulation {
        dice: ChaCha8Rng::seed_from_u64(seed),
        now: 0,
        servers: SERVERS
            .map(|id| Server::new(id, forgets_vote))
            .into_iter()
            .collect::<Fallible<_>>()?,
        network: BTreeMap::new(),
        log: Log::new(),
    };
    while simulation.log.lines() < lines {
        simulation.tick()?;
    }
    simulation.log.finish()
}
