//! What conforms, where a log diverges, and what else the report tells.

use serde_json::json;

use super::{ECHO, echo_log, report, with_echo};
use crate::support::Sandbox;

#[test]
fn a_log_conforms_with_its_timeline_and_a_certificate() {
    let sandbox = with_echo("Asked:1 Asked:2 Served:2 Served");
    sandbox
        .run("murphy conform echo.mph log")
        .exits(0)
        .says("THE LOG CONFORMS")
        .says("explains log:4");
    let json = report(&sandbox, "echo.mph log", 0);
    assert_eq!((&json["verdict"], &json["line"]), (&json!("conforms"), &json!(null)));
    assert_eq!(json["timeline"][3]["text"], "deliver #0 Request(1) from Client to Server");
    assert_eq!(json["left_out"], json!({ "Served.number": 1 }));
    sandbox.run("murphy-check murphy-out").exits(0).says("reachable");
    sandbox.run(&format!("murphy replay {}", json["package"])).exits(0);
}

#[test]
fn a_divergence_has_its_line_a_timeline_and_what_was_possible() {
    let sandbox = with_echo("Asked:1 Served:1 Total:1 Asked:2 Served:2 Total:3 Asked:3");
    sandbox.run("murphy conform echo.mph log").exits(1).says("DIVERGES AT log:6");
    let json = report(&sandbox, "echo.mph log", 1);
    assert_eq!(
        (&json["line"], &json["explained"], &json["length"]),
        (&json!(6), &json!(5), &json!(4))
    );
    assert_eq!(json["expected"][0]["text"], "Total(count: 2)");
    assert_eq!(json["too_tight"], json!([]));
    sandbox.run("murphy-check murphy-out").exits(0).says("unreachable");
    sandbox.run(&format!("murphy replay {}", json["package"])).exits(1);
}

#[test]
fn only_the_observed_kinds_count() {
    let sandbox = with_echo("Served:2 Served:1");
    report(&sandbox, "echo.mph log", 0);
    assert_eq!(report(&sandbox, "echo.mph log --observe Served,Asked", 1)["line"], 1);
    sandbox.write("log", echo_log("Asked:7 Served:1"));
    assert_eq!(
        report(&sandbox, "echo.mph log --observe Served", 0)["passed_over"]["unobserved"],
        1
    );
}

#[test]
fn a_log_may_end_within_a_step_only_if_it_is_open_ended() {
    let sandbox = with_echo("Asked:1 Served:1 Total:1 Asked:2 Served:2");
    sandbox.run("murphy conform echo.mph log").exits(1).says("--open-ended");
    let json = report(&sandbox, "echo.mph log", 1);
    assert_eq!((&json["line"], &json["ends_within_a_step"]), (&json!(6), &json!(true)));
    report(&sandbox, "echo.mph log --open-ended", 0);
}

#[test]
fn a_divergence_that_a_bound_causes_says_so() {
    for (words, bound, wider, names) in [
        ("Asked:1 Served:1 Served:1", "", "duplicates=1", json!(["duplicates"])),
        ("Asked:1 Asked:2 Asked:3", "--bound events=2", "events=3", json!(["events"])),
        ("Asked:1 Asked:2 Served:1", "--bound messages=1", "messages=2", json!(["messages"])),
        ("Asked:1 Asked:2 Served:2", "--network fifo", "drops=1", json!(["drops"])),
        ("Asked:1 Asked:2 Back", "--bound crashes=1", "restarts=1", json!(["crashes", "restarts"])),
    ] {
        let sandbox = with_echo(words);
        let json = report(&sandbox, &format!("echo.mph log {bound}"), 1);
        assert_eq!(json["too_tight"], names, "{words}");
        report(&sandbox, &format!("echo.mph log {bound} --bound {wider}"), 0);
    }
}

#[test]
fn a_violation_on_the_way_is_certified() {
    let sandbox = with_echo("Served:1 Served:2 Served:3 Served:4 Served:5");
    sandbox.run("murphy conform echo.mph log").exits(0).says("VIOLATES Few").says("after log:4");
    sandbox.run("murphy-check murphy-out").exits(0).says("counterexample");
    assert_eq!(report(&sandbox, "echo.mph log --strict", 1)["violations"][0]["line"], 4);
    report(&sandbox, "echo.mph log --strict --property NoFailure", 0);
}

#[test]
fn a_step_that_fails_explains_nothing_and_is_reported() {
    let sandbox = with_echo("Asked:1 Served:1 Asked:2 Served:2");
    sandbox.write(
        "echo.mph",
        format!("{ECHO} monitor One {{ on Total(n) {{ assert n < 2, \"again\"; }} }}"),
    );
    let json = report(&sandbox, "echo.mph log", 1);
    assert_eq!(
        (&json["line"], &json["violations"][0]["property"]),
        (&json!(4), &json!("NoFailure"))
    );
    assert!(json["violations"][0]["failure"]["cause"].as_str().unwrap().contains("again"));
    sandbox.write("echo.mph", format!("{ECHO} monitor One {{ on Total(n) {{ assume n < 2; }} }}"));
    let json = report(&sandbox, "echo.mph log", 1);
    assert_eq!((&json["line"], &json["violations"]), (&json!(4), &json!([])));
}

#[test]
fn the_start_emits_lines_too() {
    let sandbox = Sandbox::new();
    let model = "protocol \"p\"; message Up(v: int);
        node A[2] { stable x: 0..2 = 0; on start { x = choose(0..2); emit Up(x); } }";
    sandbox.write("p.mph", model);
    let line = |node: u32, v: u32| {
        format!("{}\n", json!({ "node": format!("A[{node}]"), "event": "Up", "v": v }))
    };
    sandbox.write("log", line(0, 1) + &line(1, 0));
    assert_eq!(report(&sandbox, "p.mph log", 0)["start"]["text"], "start choosing [1, 0]");
    for (log, impossible) in [(line(1, 0), 1), (line(0, 1) + &line(1, 2), 2), (line(0, 1), 2)] {
        sandbox.write("log", log);
        assert_eq!(report(&sandbox, "p.mph log", 1)["line"], impossible);
    }
}

#[test]
fn the_models_names_do_not_clash_with_the_monitors() {
    let sandbox = with_echo("Asked:1 Served:1");
    let names = "const THROUGH = 0; const SPARE = 9; const stream = 1; fn see() {} enum Line { End }
        const PAGE_0 = 0; const explained = 7; const matches = 1; message End; reachable Explained: true;
        monitor Log { ghost missed: int = 0; }";
    sandbox.write("model.mph", ECHO.to_owned() + names);
    sandbox.write("top.mph", "protocol \"top\"; use \"model.mph\";");
    let json = report(&sandbox, "top.mph log --set THROUGH=0", 0);
    sandbox.run(&format!("murphy replay {}", json["package"])).exits(0);
    sandbox.write("log", echo_log("Asked:2"));
    assert_eq!(report(&sandbox, "top.mph log --set THROUGH=0", 1)["line"], 1);
}

#[test]
fn a_limit_says_how_far_the_search_got() {
    // The client may ask for ever, unobserved, so there is no finite proof.
    let sandbox = with_echo("Served:1 Served:0");
    let json = report(&sandbox, "echo.mph log --timeout 2", 3);
    assert_eq!((&json["verdict"], &json["line"]), (&json!("inconclusive"), &json!(null)));
    assert_eq!((&json["explained"], &json["unexplained"][0]["line"]), (&json!(1), &json!(2)));
    assert_eq!(json["reason"], "the time limit was reached");
    assert_eq!(json["certificates"].as_array().unwrap().len(), 1);
}

#[test]
fn only_each_nodes_own_order_counts_among_its_files() {
    let sandbox = with_echo("Served:2 Served:1 Asked:1 Asked:2");
    report(&sandbox, "echo.mph log", 1);
    report(&sandbox, "echo.mph log --per-node", 0);
    sandbox.write("run/client", echo_log("Asked:1 Asked:2"));
    sandbox.write("run/server", echo_log("Served:2 Served:1"));
    assert_eq!(report(&sandbox, "echo.mph run/server run/client", 0)["per_node"], true);
    report(&sandbox, "echo.mph run", 0);
    report(&sandbox, "echo.mph run/server run/client --separate --observe Asked,Served", 1);

    sandbox.write("run/server", echo_log("Served:2 Served:3"));
    let json = report(&sandbox, "echo.mph run", 1);
    assert_eq!((&json["file"], &json["line"]), (&json!("run/server"), &json!(2)));
    // The client's file may have been cut short, or be missing.
    report(&sandbox, "echo.mph run --open-ended", 0);
    let alone = "murphy conform echo.mph run/server --per-node --observe Asked,Served";
    sandbox.run(alone).exits(1).says("No line is from Client");
    sandbox.run(&format!("{alone} --unlogged Client")).exits(0);
}

#[test]
fn coverage_is_over_all_the_logs() {
    let sandbox = with_echo("Asked:1");
    sandbox.write("more", echo_log("Asked:1 Served:1"));
    sandbox.write("wrong", echo_log("Asked:2"));
    let json = report(&sandbox, "echo.mph log", 0);
    assert_eq!(json["never_exercised"], json!(["Server: on Request", "Server: on restart"]));
    let json = report(&sandbox, "echo.mph log wrong more", 1);
    assert_eq!(
        (&json["never_exercised"], &json["file"]),
        (&json!(["Server: on restart"]), &json!("wrong"))
    );
    assert_eq!(
        json["coverage"][0],
        json!({ "role": "Client", "name": "action Ask", "place": "echo.mph:10:12", "runs": 2 })
    );
    let verdicts: Vec<&str> =
        json["runs"].as_array().unwrap().iter().map(|it| it["verdict"].as_str().unwrap()).collect();
    assert_eq!(verdicts, ["conforms", "diverges", "conforms"]);
}

#[test]
fn the_report_tells_how_files_were_grouped_and_a_mixed_file_keeps_its_order() {
    let sandbox = with_echo("");
    sandbox.write("run/client", echo_log("Asked:1"));
    sandbox.write("run/server", echo_log("Served:2"));
    sandbox
        .run("murphy conform echo.mph run")
        .exits(1)
        .says("The order that counts")
        .says("--separate");
    let json = report(&sandbox, "echo.mph run --separate", 0);
    assert_eq!(
        (json["runs"].as_array().unwrap().len(), &json["grouping_inferred"]),
        (2, &json!(false))
    );
    sandbox.write("mixed/log", echo_log("Served:1 Asked:1"));
    assert_eq!(report(&sandbox, "echo.mph mixed", 1)["line"], 1);
}

#[test]
fn among_several_files_the_line_is_a_guess_and_may_be_the_end_of_one() {
    let sandbox = with_echo("");
    sandbox.write("server", echo_log("Served:1 Total:1 Served:2"));
    sandbox.write("client", echo_log("Asked:1 Asked:2 Asked:3"));
    let command = "murphy conform echo.mph server client";
    sandbox.run(command).exits(1).says("THE LOG DIVERGES\n").says("a guess (unverified): server:4");
    let json = report(&sandbox, "echo.mph server client", 1);
    assert_eq!(
        (&json["line_is_a_guess"], &json["ends_within_a_step"]),
        (&json!(true), &json!(true))
    );
}

#[test]
fn a_step_that_contradicts_the_log_violates_nothing_on_the_way() {
    let sandbox = with_echo("Asked:1 Served:1 Total:0");
    sandbox.write("echo.mph", ECHO.replace("< 4", "< 1"));
    assert_eq!(report(&sandbox, "echo.mph log", 1)["violations"], json!([]));
}
