//! Long logs over a lossy network, within limits that a quadratic table would pass.

use super::{report, with_echo};

/// So many requests, of which every fiftieth is lost.
fn requests(count: u32) -> String {
    let served = |number: u32| {
        if number.is_multiple_of(50) { String::new() } else { format!("Served:{number} ") }
    };
    (1..=count).map(|number| format!("Asked:{number} {}", served(number))).collect()
}

#[test]
fn lost_messages_do_not_pile_up_and_an_old_one_may_still_arrive() {
    let sandbox = with_echo(&(requests(2_500) + "Served:50"));
    // Of the 49 that never arrive, the last 32 may stay.
    for (budget, dropped) in [("unlimited", 17), ("5", 5)] {
        let json = report(
            &sandbox,
            &format!("echo.mph log --bound drops={budget} --property NoFailure"),
            0,
        );
        let timeline = json["timeline"].as_array().unwrap();
        assert_eq!(timeline.iter().filter(|event| event["kind"] == "drop").count(), dropped);
    }
}

#[test]
fn a_second_delivery_is_refuted_thousands_of_lines_in() {
    let sandbox = with_echo(&(requests(2_500) + "Served:51"));
    let options = "--bound drops=unlimited --property NoFailure --limit items=4000000";
    let json = report(&sandbox, &format!("echo.mph log {options}"), 1);
    assert_eq!(json["line"], 4_951);
    assert_eq!(json["too_tight"][0], "duplicates");
}

#[test]
fn a_message_that_was_never_sent_is_refuted_where_any_may_repeat() {
    let sandbox = with_echo(&(requests(150) + "Served:1 Served:151"));
    let json =
        report(&sandbox, "echo.mph log --bound duplicates=unlimited --property NoFailure", 1);
    assert_eq!(json["line"], 299);
}
