//! What progress means, one point at a time, and that the corpus gets its expected results.

use murphy::model::{Ending, Model, Status};

use super::{decide, example};
use crate::support::{Sandbox, repository};

#[test]
fn the_corpus_meets_its_expectations_and_passes_the_gate() {
    let sandbox = Sandbox::new();
    sandbox.run("murphy test corpus/progress --out proofs").exits(0);
    for entry in std::fs::read_dir(repository("corpus/progress")).unwrap() {
        let name: String = entry.unwrap().file_name().into_string().unwrap();
        sandbox.run(&format!("murphy gate corpus/progress/{name} proofs")).exits(0);
        assert_eq!(sandbox.run(&format!("murphy list corpus/progress/{name}")).exits(0).stderr, "");
    }
}

/// How the property `G` is violated, with the lengths of the way in and of the loop.
type Violation = Option<(Ending, usize, usize)>;

#[track_caller]
fn violation(model: &Model, property: &str) -> Violation {
    let result = decide(model, property);
    assert_eq!(result.status() == Status::Holds, result.stall().is_none());
    let stall = result.stall()?;
    Some((stall.ending(), result.timeline().unwrap().events().len(), stall.repeated().len()))
}

/// The same for a node `N` with the field `done` and these `members`, beside the `rest`.
#[track_caller]
fn of_node(members: &str, rest: &str) -> Violation {
    let goal: &str = if rest.contains(" G") { "" } else { "eventually G: N.done;" };
    let source = format!(
        "protocol \"p\"; message M; message Other; \
         node N {{ stable done: bool = false; stable n: 0..3 = 0; {members} }} {rest} {goal}"
    );
    violation(&Model::new(&source), "G")
}

const STOPS_AT_ONCE: Violation = Some((Ending::Stop, 0, 0));

#[test]
fn only_a_fair_or_strong_action_must_happen() {
    assert_eq!(of_node("action A { done = true; }", ""), STOPS_AT_ONCE);
    assert_eq!(of_node("fair action A { done = true; }", ""), None);
    let flickers = "fair action Flip { n = 1 - n; } $ action A when n == 1 { done = true; }";
    assert_eq!(of_node(&flickers.replace('$', "fair"), ""), Some((Ending::Loop, 0, 2)));
    assert_eq!(of_node(&flickers.replace('$', "strong"), ""), None);
}

#[test]
fn each_argument_is_an_obligation_and_no_choice_is() {
    assert_eq!(of_node("fair action A(v in 0..2) { done = v == 1; }", ""), None);
    assert_eq!(
        of_node("strong action A { done = choose([false, true]); }", ""),
        Some((Ending::Loop, 0, 1))
    );
    assert_eq!(of_node("action A { done = choose([false, true]); }", "possible G: N.done;"), None);
}

#[test]
fn a_step_that_changes_nothing_meets_only_its_own_obligation() {
    assert_eq!(of_node("fair action Idle {}", ""), Some((Ending::Loop, 0, 1)));
    assert_eq!(of_node("fair action Idle {} fair action A { done = true; }", ""), None);
}

#[test]
fn what_cannot_happen_without_a_fault_is_not_enabled() {
    for block in [
        "assume false;",
        "n = choose(0..0);",
        "crashpoint; assume false;",
        "send M to [self, self];",
    ] {
        let members = format!("on M {{}} strong action A {{ done = true; {block} }}");
        assert_eq!(
            of_node(&members, "bounds { crashes: 1, messages: 1 }"),
            STOPS_AT_ONCE,
            "{block}"
        );
    }
    let monitor = "monitor W { on M { assume false; } }";
    assert_eq!(of_node("strong action A { done = true; emit M; }", monitor), STOPS_AT_ONCE);
}

#[test]
fn copies_of_a_message_are_one_obligation() {
    let echo = "on start { send M to [self, self]; } on M { send M to self; }";
    assert_eq!(of_node(echo, ""), Some((Ending::Loop, 0, 1)));
    let both = "on start { send M to self; send Other to self; } on M { send M to self; } on Other { done = true; }";
    for network in ["unordered", "fifo", "persistent"] {
        assert_eq!(of_node(both, &format!("network {network};")), None);
    }
}

#[test]
fn a_head_that_cannot_be_delivered_blocks_its_queue() {
    let blocked = "on start { send M to self; send Other to self; } on M { assume false; } on Other { done = true; }";
    assert_eq!(of_node(blocked, "network unordered;"), None);
    assert_eq!(of_node(blocked, "network fifo;"), STOPS_AT_ONCE);
}

#[test]
fn a_persistent_network_delivers_again_and_again() {
    let counts = "on start { send M to self; } on M { n = min(n + 1, 2); done = n == 2; }";
    assert_eq!(of_node(counts, "network persistent;"), None);
    assert_eq!(of_node(counts, ""), Some((Ending::Stop, 1, 0)));
}

#[test]
fn arming_a_timer_again_meets_its_obligation() {
    let timer = "on start { arm T(0); } timer T(v: 0..2) { done = done || v == 0; }";
    assert_eq!(
        of_node(&format!("{timer} action Kick {{ arm T(0); }}"), ""),
        Some((Ending::Loop, 0, 1))
    );
    assert_eq!(of_node(&format!("{timer} action Kick {{ arm T(1); }}"), ""), None);
}

#[test]
fn the_clock_runs_to_its_bound_and_may_skip_times() {
    let timer = "on start { arm T after 2; } timer T { done = true; }";
    assert_eq!(of_node(timer, "bounds { time: 2 }"), None);
    assert_eq!(of_node(timer, "bounds { time: 1 }"), Some((Ending::Stop, 1, 0)));
    assert_eq!(of_node("", "bounds { time: 5 } eventually G: now == 0 ~> now == 5;"), None);
    let skipped = "bounds { time: 5 } eventually G: now == 0 ~> now in 1..5;";
    assert_eq!(of_node("", skipped), Some((Ending::Stop, 1, 0)));
}

#[test]
fn faults_stop_even_if_they_are_unlimited() {
    let retries = "on start { arm T; } on restart { arm T; } timer T { send M to self; arm T; } on M { done = true; }";
    let faults = "bounds { messages: 2, crashes: unlimited, restarts: $, drops: unlimited, duplicates: unlimited }";
    assert_eq!(of_node(retries, &faults.replace('$', "unlimited")), None);
    assert_eq!(of_node(retries, &faults.replace('$', "1")), Some((Ending::Stop, 3, 0)));
}

#[test]
fn a_partition_lasts_only_once_the_heals_are_used_up() {
    let with = |partitions: &str, heals: &str| {
        let mut model: Model = example("lasting_faults");
        model.bound("crashes", 0).bound("partitions", partitions).bound("heals", heals);
        violation(&model, "Answered").map(|(_, length, _)| length)
    };
    assert_eq!(with("unlimited", "unlimited"), None);
    assert_eq!(with("2", "2"), None);
    assert_eq!(with("1", "0"), Some(1));
    assert_eq!(with("2", "1"), Some(3));
    assert_eq!(with("unlimited", "2"), Some(5));
}

#[test]
fn a_goal_counts_at_once_and_a_trigger_is_remembered() {
    let steps = "fair action A when n < 2 { n += 1; }";
    assert_eq!(of_node(steps, "eventually G: N.n == 1 ~> N.n == 1;"), None);
    assert_eq!(of_node(steps, "eventually G: N.n == 1 ~> N.n == 0;"), Some((Ending::Stop, 2, 0)));
    assert_eq!(of_node(steps, "eventually G: N.n == 1;"), Some((Ending::Stop, 2, 0)));
    assert_eq!(of_node(steps, "possible G: N.n == 0 ~> N.n == 1;"), None);
    assert_eq!(of_node(steps, "possible G: N.n == 1;"), Some((Ending::Trap, 2, 0)));
    let cycles = "fair action A { n = (n + 1) % 3; }";
    assert_eq!(of_node(cycles, "eventually G: N.n < 2;"), None);
    assert_eq!(of_node(cycles, "stabilizes G: N.n < 2;"), Some((Ending::Loop, 2, 3)));
}

#[test]
fn a_possible_may_not_lean_on_a_fault() {
    let revived = "on restart { done = true; }";
    let rest = "bounds { crashes: unlimited, restarts: unlimited } possible G: N.done;";
    assert_eq!(of_node(revived, rest), Some((Ending::Trap, 0, 0)));
}

#[test]
fn an_evaluation_that_fails_is_a_violation() {
    let steps = "fair action A when n < 2 { n += 1; }";
    for claim in [
        "eventually G: 2 / (2 - N.n) > 0",
        "stabilizes G: 2 / (2 - N.n) > 0",
        "possible G: 2 / (2 - N.n) < 0 ~> true",
    ] {
        assert_eq!(of_node(steps, &format!("{claim};")), Some((Ending::Failure, 2, 0)));
    }
}

#[test]
fn the_instance_that_is_violated_is_named() {
    let model = Model::new(
        "protocol \"p\"; node N[2] { stable n: 0..3 = 0; fair action A when n < 2 - self.index { n += 1; } }
         eventually G(a in N, least in 1..=a.index + 1): a.n >= least;",
    );
    assert_eq!(decide(&model, "G").stall().unwrap().instance(), "G(N[1], 2)");
}

#[test]
fn every_strand_runs_to_its_end() {
    let model = Model::new(
        "strands \"s\"; shared total: int = 0;
         strand W[2] { local seen: int = 0; step read { seen = total; } step write { total = seen + 1; } }
         eventually Some1: total >= 1; stabilizes Both: total == 2;",
    );
    assert_eq!(violation(&model, "Some1"), None);
    assert_eq!(violation(&model, "Both"), Some((Ending::Stop, 4, 0)));
}
