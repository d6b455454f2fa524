//! Logs as systems write them.

use serde_json::json;

use super::{echo_log, report, with_echo};
use crate::support::Sandbox;

const VALUES: &str = r#"protocol "values";
enum Vote { Blank, For(A), Split(int, bool) }
struct Entry { term: 0..4, votes: Seq<Vote, 3> }
message All(big: int, entry: Entry, who: Set<A>, terms: Map<A, int>, pairs: Map<(int, bool), Option<int>>,
    maybe: Option<Option<int>>, row: [bool; 2], node: B);
node A[2] {}
node B {
    action Go {
        let entry = Entry(term: 3, votes: [Vote::Blank, Vote::For(A[1]), Vote::Split(-1, true)]);
        emit All(-100000000000000000000, entry, set(A), map([(A[0], 1), (A[1], 2)]),
            map([((1, true), None), ((0, true), Some(4))]), Some(None), [true, false], B);
    }
}
"#;

fn all_values() -> serde_json::Value {
    json!({
        "node": "B", "event": "All", "big": "-100000000000000000000",
        "entry": { "votes": ["Vote::Blank", { "For": "A[1]" }, { "Split": [-1, true] }], "term": 3 },
        "who": ["A[1]", "A[0]"], "terms": { "A[1]": 2, "A[0]": 1 },
        "pairs": [[[1, true], null], [[0, true], 4]], "maybe": { "Some": null }, "row": [true, false],
    })
}

#[test]
fn every_kind_of_value_is_read_and_compared() {
    let sandbox = Sandbox::new();
    sandbox.write("values.mph", VALUES);
    sandbox.write("log", format!("{}\n{{\"node\":\"B\",\"event\":\"All\"}}", all_values()));
    let json = report(&sandbox, "values.mph log", 0);
    assert_eq!(json["left_out"]["All.node"], 2);
    // This holds the generated source to the typing rules.
    sandbox.run(&format!("murphy replay {}", json["package"])).exits(0);
    for (key, other) in
        [("big", json!(1)), ("who", json!([])), ("terms", json!({})), ("maybe", json!(null))]
    {
        let mut line = all_values();
        line[key] = other;
        sandbox.write("log", format!("{}\n{line}", all_values()));
        assert_eq!(report(&sandbox, "values.mph log", 1)["line"], 2, "{key}");
    }
}

#[test]
fn a_value_outside_its_type_is_named_with_its_place() {
    let sandbox = Sandbox::new();
    sandbox.write("values.mph", VALUES);
    for (key, value, why) in [
        ("big", json!(1.5), "expected an integer"),
        ("big", json!("1); assume false; //"), "expected an integer"),
        ("big", json!(null), "expected an integer"),
        ("entry", json!({ "term": 4, "votes": [] }), "`term`: 4 is outside 0..=3"),
        ("entry", json!({ "term": 0 }), "the field `votes` of `Entry` is missing"),
        (
            "entry",
            json!({ "term": 0, "votes": ["Maybe"] }),
            "`votes`: expected a variant of `Vote`",
        ),
        ("entry", json!({ "term": 0, "votes": ["For"] }), "`votes`: `For` holds a value"),
        ("who", json!(["B"]), "\"B\" is not a `A`"),
        ("who", json!(["A[2]"]), "\"A[2]\" is no node"),
        ("who", json!(["A[0]", "A[0]"]), "[\"A[0]\",\"A[0]\"] holds A[0] twice"),
        ("row", json!([true]), "[true] has 1 items, in a type of 2"),
    ] {
        let mut line = all_values();
        line[key] = value;
        sandbox.write("log", format!("\n{line}\n"));
        sandbox
            .run("murphy conform values.mph log")
            .exits(2)
            .says(&format!("log:2: `{key}`: {why}"));
    }
}

#[test]
fn a_bad_line_is_named_and_an_empty_log_is_no_pass() {
    let sandbox = with_echo("");
    let first: String = echo_log("Asked:1");
    for (log, why) in [
        (format!("{first}{{\"node\":"), "log:2: the line is malformed"),
        (format!("{first}[1]"), "log:2: the line is malformed"),
        (
            format!("{first}{{\"event\":\"Gone\\u001b\"}}"),
            "log:2: the event \"Gone\\u001b\" is unknown",
        ),
        (format!("{first}{{\"event\":\"Back\"}}"), "log:2: the line has no key `node`"),
        (first.replace("Client", "c"), "log:1: \"c\" is no node"),
        (first.chars().flat_map(|it| [it, '\0']).collect(), "log:1: this is not UTF-8"),
        (first.replace("}", ",\"number\":1}"), "log:1: the line is malformed: `number`"),
        (first.replace(":1}", ":[{\"a\":1,\"a\":2}]}"), "log:1: the line is malformed: `number`"),
        (String::new(), "log: the log is empty"),
        (first.replace("event", "msg"), "the log is empty: no line has the key `event`"),
    ] {
        sandbox.write("log", log);
        sandbox.run("murphy conform echo.mph log").exits(2).says(why);
    }
    sandbox.write("log", first);
    sandbox.run("murphy conform echo.mph log --observe Back").exits(2).says("the log is empty");
    for option in ["--observe Gone", "--node a=Gone", "--key gone=g", "--unlogged Gone"] {
        sandbox.run(&format!("murphy conform echo.mph log {option}")).exits(2).says("one");
    }
    sandbox.run("murphy conform corpus/counter.mph log").exits(2).says("only a protocol");
}

#[test]
fn other_keys_names_and_lines_give_the_same_claim() {
    let sandbox = with_echo("Asked:1 Served:1");
    let plain = report(&sandbox, "echo.mph log", 0);
    let noisy = "\u{feff}{\"at\":1,\"host\":7,\"msg\":\"Asked\",\"n\":\"1\"}\r\n\r\n{\"at\":2,\"text\":\"hello\"}\r\n\
        {\"msg\":\"Debug\"}\r\n{\"at\":3,\"host\":\"s\",\"msg\":\"Served\",\"n\":1}";
    sandbox.write("noisy", noisy);
    let options = "--node-key host --event-key msg --key number=n --node 7=Client --node s=Server --ignore Debug";
    let json = sandbox
        .shell(&format!("cat noisy | murphy conform echo.mph - {options} --json -"))
        .exits(0)
        .json();
    assert_eq!(json["claim"], plain["claim"]);
    assert_eq!(
        json["passed_over"],
        json!({ "without_event": 1, "unobserved": 1, "keys": { "at": 2 } })
    );
    assert_eq!(json["timeline"][1]["lines"][0]["line"], 5);
}

#[test]
fn a_file_may_be_named_after_its_node() {
    let sandbox = with_echo("");
    sandbox.write("run/Client.jsonl", "{\"event\":\"Asked\"}");
    sandbox.write("run/s.jsonl", "{\"event\":\"Served\",\"number\":1}");
    report(&sandbox, "echo.mph run --node s=Server", 0);
}
