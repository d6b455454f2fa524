//! Faults are injected before the strands are declared, so a faulty command is an ordinary one.
//!
//! A client's request is sent twice, as after a lost reply. A server that remembers only the last
//! request that it saw applies the copy again when another client's request comes between the two.

use murphy::strands::{Claim, Contract, Exploration, Plan, Refusal, Strand, StrandSet, explore};

#[derive(Clone, Copy)]
struct Credit {
    request: u32,
    amount: u64,
}

#[derive(Clone, Copy, Debug)]
enum Fault {
    Lose(usize),
    Repeat(usize),
}

fn inject(mut commands: Vec<Credit>, faults: &[Fault]) -> Vec<Credit> {
    for fault in faults {
        match *fault {
            Fault::Lose(place) => _ = commands.remove(place),
            Fault::Repeat(place) => commands.insert(place, commands[place]),
        }
    }
    commands
}

#[derive(Clone, Default)]
struct Server {
    balance: u64,
    applied: Vec<u32>,
}

/// Explores two clients, the first of them faulty, against a server that recalls `memory` requests.
fn run(faults: &[Fault], memory: usize) -> Result<Exploration, Refusal> {
    let credits = |requests: [u32; 2]| requests.map(|request| Credit { request, amount: 10 });
    let strands = StrandSet::new([
        Strand::new("faulty client", inject(credits([1, 2]).to_vec(), faults))?,
        Strand::new("sound client", credits([3, 4]))?,
    ])?;
    let apply = |server: &mut Server, credit: &Credit| {
        if !server.applied.iter().rev().take(memory).any(|&seen| seen == credit.request) {
            server.applied.push(credit.request);
            server.balance += credit.amount;
        }
    };
    let claims = [
        Claim::never("paid twice", |server: &Server| server.balance > 40),
        Claim::never_decreases("balance", |server: &Server| server.balance),
    ];
    let contract = Contract::new(Server::default(), apply, claims)?;
    Ok(explore(&strands, &contract, &Plan::new(10_000, 1_000)?))
}

pub fn main() -> Result<(), Refusal> {
    let cases: [(&[Fault], usize, bool); 4] = [
        (&[], 1, false),
        (&[Fault::Lose(0)], 1, false),
        (&[Fault::Repeat(0)], 1, true),
        (&[Fault::Repeat(0)], usize::MAX, false),
    ];
    for (faults, memory, breaks) in cases {
        let exploration: Exploration = run(faults, memory)?;
        let recalls: &str = if memory == 1 { "the last request" } else { "every request" };
        println!("{faults:?}, recalling {recalls}\n  {exploration}");
        assert_eq!(exploration.counterexample().is_some(), breaks);
    }
    Ok(())
}
