//! This test changes the environment of its process, so it has a program of its own.

use murphy::sat::{Effort, solve};

/// More pigeons than holes, each pigeon in a hole of its own.
fn pigeons(holes: i32) -> Vec<i32> {
    let seats = |pigeon: i32| (1..=holes).map(move |hole| pigeon * holes + hole);
    let mut clauses: Vec<i32> = (0..=holes).flat_map(|pigeon| seats(pigeon).chain([0])).collect();
    for (one, other) in (0..=holes).flat_map(|one| (0..one).map(move |other| (one, other))) {
        clauses.extend(seats(one).zip(seats(other)).flat_map(|(one, other)| [-one, -other, 0]));
    }
    clauses
}

#[test]
fn the_solvers_variables_change_no_proof_of_the_library() {
    let refute = || solve(&pigeons(6), &mut Effort::default(), |_| Ok(()));
    // SAFETY: this is the only test in the process, and it starts no thread.
    let set = |name: &str, value: &str| unsafe { std::env::set_var(name, value) };
    let usual = refute().unwrap();
    for (name, value) in [("PHASE", "0"), ("REVERSE", "1"), ("MINIMIZE", "0"), ("CHECK", "1")] {
        set(&format!("CADICAL_{name}"), value);
    }
    assert!(refute().unwrap() == usual);
    set("CADICAL_LIDRUP_TRACE", "/dev/null");
    assert!(refute().unwrap_err().to_string().contains("CADICAL_LIDRUP_TRACE"));
}
