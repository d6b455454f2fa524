//! `on M when guard`.

use super::{assert_refused, with_model};

const ORDERED: &str = "
message Put(n: int);
node Writer { on start { send Put(1) to Log; send Put(0) to Log; } }
node Log {
    stable next: int = 0;
    on Put(n) when n == next { next += 1; }
}
settled Done: Log.next == 2;
reachable Both: Log.next == 2;
// expect: safe
// expect: 3 states
// expect with network fifo: unreachable Both";

#[test]
fn a_message_waits_in_flight_and_holds_up_its_queue() {
    let sandbox = with_model(ORDERED);
    sandbox.run("murphy test m.mph").exits(0);
    sandbox.write("early.txt", "deliver Put(1)");
    sandbox.run("murphy replay m.mph early.txt").exits(2).says("guard is false, at m.mph:7:20");
}

#[test]
fn a_message_that_waits_for_ever_gets_a_warning() {
    let sandbox = with_model(ORDERED);
    let stuck = sandbox.run("murphy check m.mph --network fifo --property Done").exits(0);
    stuck.says("a message is left waiting at the guard `n == next`");
    assert!(!sandbox.run("murphy check m.mph").exits(0).stdout.contains("WARNING"));
}

#[test]
fn a_guard_that_fails_is_a_failure() {
    let sandbox = with_model(&ORDERED.replace("n == next", "1 / n == next"));
    sandbox.run("murphy check m.mph").exits(1).says("Violated: NoFailure").says("1 / n");
}

#[test]
fn a_guard_only_reads() {
    assert_refused("on M when { x = 1; true } {}", "a guard or range cannot", "may not change");
    assert_refused("on M when choose([true]) {}", "a guard or range cannot", "may not choose");
    assert_refused("on M when { send M to self; true } {}", "a guard or range", "may not send");
    assert_refused("on restart when true {}", "only a node's handler", "only a node's handler");
    let haunted = with_model("message M; node A { ghost g: bool = true; on M when g {} }");
    haunted.run("murphy list m.mph").exits(0).says("affects when this message can be handled");
}
