//! Times strand files, sampling and the library's walk, and prints Markdown tables. The filters are
//! `commands` and `library`.

mod timing;

use std::collections::BTreeMap;
use std::hint::black_box;
use std::process::ExitCode;
use std::time::Instant;

use murphy::strands::{Claim, Contract, Halt, Plan, Schedule, Strand, StrandSet, explore};
use timing::murphy::{Expected, Task, print_tasks};
use timing::{figure, print_table};

const COMMANDS: [Task; 2] = [
    Task {
        arguments: "check corpus/counter.mph --set ROUNDS=16 --set ATOMIC=true",
        expected: Expected::Safe,
    },
    Task {
        arguments: "sample corpus/ledger.mph --set ATOMIC_APPLY=false",
        expected: Expected::Found,
    },
];

fn main() -> ExitCode {
    let Some(words) = timing::filters() else { return ExitCode::SUCCESS };
    if let Some(word) = words.iter().find(|word| !["commands", "library"].contains(&word.as_str()))
    {
        eprintln!("the filters are `commands` and `library`, not `{word}`");
        return ExitCode::FAILURE;
    }
    let selects = |name: &str| words.is_empty() || words.iter().any(|word| word == name);
    if selects("commands") {
        print_tasks("Strand files and sampling", COMMANDS.iter());
    }
    if selects("library") {
        library();
    }
    ExitCode::SUCCESS
}

fn library() {
    let add = |total: &mut u64, amount: &u64| *total += amount;
    let total = Contract::new(0, add, [Claim::never_decreases("total", |total| *total)]).unwrap();
    // Here the clone at each fork of the walk costs more than a step does.
    let opening: BTreeMap<u64, u64> = (0..16).map(|account| (account, 100)).collect();
    let pay = |balances: &mut BTreeMap<u64, u64>, payer: &u64| {
        *balances.entry(payer % 16).or_default() -= 1;
        *balances.entry((payer + 5) % 16).or_default() += 1;
    };
    let conserved = |balances: &BTreeMap<u64, u64>| balances.values().sum::<u64>() == 1_600;
    let accounts = Contract::new(opening, pay, [Claim::always("conserved", conserved)]).unwrap();
    let shapes: [&[u64]; 2] = [&[3, 3, 3, 3], &[10, 10]];
    let rows =
        shapes.map(|shape| [race("an integer", shape, &total), race("a map", shape, &accounts)]);
    let columns: [&str; 8] = [
        "State",
        "Lengths",
        "Schedules",
        "Steps walked",
        "Steps replayed",
        "Walk s",
        "Replay s",
        "Times faster",
    ];
    print_table("The library's walk, against replaying each schedule", &columns, &rows.concat());
}

fn race<S: Clone>(state: &str, lengths: &[u64], contract: &Contract<S, u64>) -> Vec<String> {
    let strand =
        |(index, &length): (u64, &u64)| Strand::new(index.to_string(), index..index + length);
    let strands = StrandSet::new((0..).zip(lengths).map(strand).map(Result::unwrap)).unwrap();
    let plan = Plan::new(u64::MAX, 1).unwrap();
    let exploration = explore(&strands, contract, &plan);
    assert_eq!(exploration.halt(), Halt::SpaceExhausted);
    let walk: f64 = best_time(|| drop(black_box(explore(&strands, contract, &plan))));
    // Listing the schedules is not counted against replaying them.
    let schedules: Vec<Schedule> = strands.space().schedules().collect();
    let holds = |schedule: &Schedule| contract.replay(&strands, schedule.material()).is_none();
    let replay: f64 = best_time(|| assert!(schedules.iter().all(holds)));
    vec![
        state.into(),
        format!("{lengths:?}"),
        exploration.explored().to_string(),
        exploration.census().steps.to_string(),
        (schedules.len() * strands.space().steps()).to_string(),
        figure(walk),
        figure(replay),
        figure(replay / walk),
    ]
}

/// The least wall time of three runs on this thread.
fn best_time(work: impl Fn()) -> f64 {
    let time = |_| {
        let start = Instant::now();
        work();
        start.elapsed().as_secs_f64()
    };
    (0..3).map(time).fold(f64::INFINITY, f64::min)
}
