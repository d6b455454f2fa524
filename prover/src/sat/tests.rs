use murphy_checker::Limits;
use murphy_checker::rules::lrat;
use rand::{Rng, SeedableRng};
use rand_chacha::ChaCha8Rng;

use super::{Effort, Solved, solve, split};
use crate::Error;

fn pigeons(holes: i32) -> Vec<i32> {
    let seat = |pigeon: i32, hole: i32| pigeon * holes + hole + 1;
    let mut clauses = Vec::new();
    for pigeon in 0..=holes {
        clauses.extend((0..holes).map(|hole| seat(pigeon, hole)).chain([0]));
        for (other, hole) in (0..pigeon).flat_map(|other| (0..holes).map(move |h| (other, h))) {
            clauses.extend([-seat(pigeon, hole), -seat(other, hole), 0]);
        }
    }
    clauses
}

#[test]
fn every_answer_on_random_formulas_has_evidence() {
    let mut random = ChaCha8Rng::seed_from_u64(1);
    let (mut satisfiable, mut refuted) = (0, 0);
    for round in 0..1500 {
        let variables = random.random_range(1..if round % 50 == 0 { 150 } else { 12 });
        let mut clauses = Vec::new();
        for _ in 0..random.random_range(0..variables * 8) {
            let length = if variables > 12 { 3 } else { random.random_range(0..200) % 67 };
            for _ in 0..if length == 0 { 0 } else { 1 + (length + 3) % 4 } {
                clauses
                    .push(random.random_range(1..=variables) * [1, -1][random.random_range(0..2)]);
            }
            clauses.push(0);
        }
        match solve(&clauses, &mut Effort::default(), |_| Ok(())).unwrap() {
            Solved::Satisfiable(values) => {
                let holds =
                    |literal: &i32| values[literal.unsigned_abs() as usize] == (*literal > 0);
                assert!(split(&clauses).all(|clause| clause.iter().any(holds)));
                satisfiable += 1;
            }
            Solved::Unsatisfiable(proof) => {
                lrat::refute(&clauses, &proof, &Limits::default()).unwrap();
                refuted += 1;
            }
            Solved::OutOfDecisions => panic!("there is no budget"),
        }
    }
    assert!(satisfiable > 300 && refuted > 300, "{satisfiable} {refuted}");
}

#[test]
fn proofs_and_polls_are_the_same_on_every_thread() {
    let run = || {
        let (sender, polls) = std::sync::mpsc::channel();
        let solved = solve(&pigeons(7), &mut Effort::default(), move |work| {
            sender.send(work).unwrap();
            Ok(())
        });
        (solved.unwrap(), polls.iter().collect::<Vec<_>>())
    };
    let other = std::thread::spawn(run);
    let (solved, polls) = run();
    assert!(polls.len() > 5);
    assert_eq!((solved.clone(), polls), other.join().unwrap());
    let Solved::Unsatisfiable(proof) = solved else { panic!("{solved:?}") };
    lrat::refute(&pigeons(7), &proof, &Limits::default()).unwrap();
}

#[test]
fn a_budget_or_a_poll_ends_a_hard_search() {
    let mut effort = Effort { max_decisions: Some(500), decisions: 7 };
    assert_eq!(solve(&pigeons(14), &mut effort, |_| Ok(())), Ok(Solved::OutOfDecisions));
    assert!((507..1000).contains(&effort.decisions), "{effort:?}");
    let stop = || Error::Stopped("enough".into());
    assert_eq!(solve(&pigeons(14), &mut Effort::default(), move |_| Err(stop())), Err(stop()));
}
