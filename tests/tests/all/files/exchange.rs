//! What Murphy writes can be read again, by itself and by other programs.

use murphy_formats::text::require_plain;
use serde_json::{Value, json};

use super::sandbox_with;
use crate::support::Sandbox;

fn integer(number: i64) -> Value {
    json!({ "#bigint": number.to_string() })
}

#[test]
fn a_countermodel_replays_whatever_its_names_hold() {
    let sandbox = sandbox_with("bidi_name.md");
    sandbox.run("murphy check bidi_name.md --countermodels found").exits(1);
    let written: String = sandbox.read("found/01-P.json");
    require_plain(&written).unwrap();
    // An earlier release, or another program, leaves the character as it is.
    sandbox.write("raw.json", written.replace("\\u202e", "\u{202e}"));
    assert_ne!(sandbox.read("raw.json"), written);
    for witness in ["found/01-P.json", "raw.json"] {
        sandbox.run(&format!("murphy replay bidi_name.md {witness}")).exits(0).says("VALIDATED");
    }
    sandbox.run("murphy search bidi_name.md --countermodels more").exits(1);
    sandbox.run("murphy replay more/01-P.md more/01-P.json").exits(0);
}

#[test]
fn theories_that_muql_accepts_are_accepted() {
    let sandbox = sandbox_with("label_next_line.md");
    sandbox.run("murphy check label_next_line.md --property Same?").exits(0);
    let sandbox = sandbox_with("many_macro_uses.md");
    sandbox.run("murphy check many_macro_uses.md --property G24").exits(0);
}

#[test]
fn a_reachable_that_fails_at_an_earlier_node_is_not_reached() {
    let sandbox = sandbox_with("reach_earlier_fails.mph");
    sandbox.run("murphy check reach_earlier_fails.mph").exits(1).says("R is unreachable");
}

#[test]
fn a_formula_that_was_saved_wrongly_is_refused_with_the_cause() {
    let sandbox = Sandbox::new();
    sandbox.write("cr.cnf", "c why\rp cnf 1 1\r1 0\r");
    sandbox.write("wide.cnf", b"\xff\xfep\0 \0c\0n\0f\0");
    sandbox.run("murphy check cr.cnf").exits(2).says("carriage return");
    sandbox.run("murphy check wide.cnf").exits(2).says("UTF-16");
}

#[test]
fn the_solvers_variables_change_no_certificate() {
    let sandbox = Sandbox::new();
    let check = "murphy check corpus/voting.md --property Agreement";
    let variables = "CADICAL_PHASE=0 CADICAL_SHRINK=0 CADICAL_MINIMIZE=0 CADICAL_LUCKY=0 \
        CADICAL_REVERSE=1 CADICAL_CHECK=1 CADICAL_LIDRUP_TRACE=trace";
    let script = format!("{check} --out a; {variables} {check} --out b; cmp a/*.wcert b/*.wcert");
    sandbox.shell(&script).exits(0);
    assert!(!sandbox.path("trace").exists());
}

#[test]
fn a_long_timeline_that_grows_a_sequence_takes_linear_room() {
    let sandbox = sandbox_with("longlog.mph");
    let sizes = [150, 300].map(|length: usize| {
        sandbox.write("all.txt", "act append at A\n".repeat(length));
        let outputs = "--json r.json --html r.html";
        let line = format!("murphy replay longlog.mph all.txt --set N={length} {outputs}");
        let text = sandbox.run(&line).exits(1).says("A.log[99]: absent -> 99").stdout;
        [text.len(), sandbox.read("r.json").len(), sandbox.read("r.html").len()]
    });
    for (half, whole) in sizes[0].into_iter().zip(sizes[1]) {
        assert!(whole < half * 21 / 10, "{sizes:?}");
    }
}

#[test]
fn a_long_value_is_shown_by_its_change() {
    let sandbox = Sandbox::new();
    for (statement, expected) in [
        ("log.push(7);", "A.log[20]: absent -> 7"),
        ("log.truncate(19);", "A.log[19]: 19 -> absent"),
        ("log.truncate(17);", "A.log[17..20]: [17, 18, 19] -> []"),
        ("log.remove(4);", "A.log[4..5]: [4] -> []"),
        ("log = [7] + log;", "A.log[0..0]: [] -> [7]"),
        ("log[2] = 3; log[3] = 4;", "A.log[2]: 2 -> 3; A.log[3]: 3 -> 4"),
        ("log[0] = 5; log.push(7);", "A.log[0]: 0 -> 5; A.log[20]: absent -> 7"),
        ("log.remove(0); log.push(7);", "A.log[0..1]: [0] -> []; A.log[19]: absent -> 7"),
        (
            "seen.remove(3); seen.insert(30);",
            "3 in A.seen: true -> false; 30 in A.seen: false -> true",
        ),
        ("inner = Some((0, log + [7]));", "A.inner.unwrap().1[20]: absent -> 7"),
        ("short.push(7);", "A.short: [1] -> [1, 7]"),
    ] {
        let model = format!(
            "protocol \"long\"; node A {{
                stable log: Seq<int> = seq(0..20);
                stable seen: Set<int> = set(0..20);
                stable inner: Option<(int, Seq<int>)> = Some((0, seq(0..20)));
                stable short: Seq<int> = [1];
                action go() {{ {statement} }}
            }}"
        );
        sandbox.write("m.mph", model);
        let text = sandbox.shell("echo act go at A | murphy replay m.mph -").exits(0).stdout;
        let changes = text.lines().filter_map(|line| line.trim_start().strip_prefix("| "));
        assert_eq!(changes.collect::<Vec<&str>>().join("; "), expected, "{statement}");
    }
}

/// Asserts that Quint reads `value` as it is meant: only a variant has a `tag`, no tag is `UNIT`,
/// and no key begins with `__`.
fn assert_unambiguous(value: &Value) {
    if let Some(record) = value.as_object() {
        if let Some(tag) = record.get("tag") {
            assert!(tag.is_string() && tag != "UNIT" && record.len() == 2, "{value}");
        }
        assert!(record.keys().all(|key| !key.starts_with("__")), "{value}");
        record.values().for_each(assert_unambiguous);
    }
    value.as_array().into_iter().flatten().for_each(assert_unambiguous);
}

#[test]
fn no_name_makes_quint_misread_a_trace() {
    let sandbox = sandbox_with("tagged.mph");
    let trace = sandbox.run("murphy check tagged.mph --itf -").exits(1).json();
    assert_unambiguous(&trace);
    let cell = json!({ "murphy::tag": integer(1), "value": integer(7) });
    assert_eq!(trace["states"][1]["Store"]["cell"], cell);

    for model in [
        "protocol \"p\"; enum Kind { UNIT }
         node __C { stable __x: Kind = Kind::UNIT; }
         node A { stable tag: 0..2 = 0; action go(__y in 0..2) { tag = 1; } }
         node B { action go(tag in 0..2) {} }
         invariant Never: A.tag == 0;",
        "strands \"s\"; shared tag: 0..2 = 0; strand S[2] { step go { tag = 1; } }
         invariant Never: tag == 0;",
    ] {
        sandbox.write("m.mph", model);
        assert_unambiguous(&sandbox.run("murphy check m.mph --itf -").exits(1).json());
    }
}

#[test]
fn each_state_has_the_picks_that_quint_connect_reads() {
    let sandbox = Sandbox::new();
    sandbox.write("m.mph", include_str!("../../models/every_event.mph"));
    sandbox.write("every.txt", include_str!("../../models/every_event.txt"));
    let trace = sandbox.run("murphy replay m.mph every.txt --itf -").exits(0).json();
    assert!(trace["vars"].as_array().unwrap().contains(&"mbt::nondetPicks".into()));
    let picked = |state: usize| -> Value {
        let picks = trace["states"][state]["mbt::nondetPicks"].as_object().unwrap();
        assert_eq!(picks.len(), 6);
        let some = picks.iter().filter(|(_, pick)| pick["tag"] == "Some");
        some.map(|(name, pick)| (name.clone(), pick["value"].clone())).collect()
    };
    assert_eq!(picked(0), json!({ "crashing": false }));
    assert_eq!(picked(1), json!({ "node": "Client", "n": integer(1), "crashing": false }));
    assert_eq!(picked(8), json!({ "node": "Client", "choices": [integer(1)], "crashing": false }));
    let delivery = json!({
        "node": "Server", "sender": "Client", "message": integer(2), "n": integer(2),
        "choices": [integer(0)], "crashing": false,
    });
    assert_eq!(picked(10), delivery);
}
