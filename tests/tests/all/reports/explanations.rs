//! The values under a violated property: their scopes, and what a `count` counted.

use serde_json::{Value, json};

use super::check;

/// The report on a property that is false in the initial state.
fn explained(declarations: &str, property: &str) -> (String, Value) {
    let source = format!(
        r#"protocol "p";
        node N[3] {{
            stable v: int = self.index + 4;
            stable votes: [bool; 3] = [true, false, true];
            fn over(k: int) -> bool {{ v > k }}
            fn backers(k: int) -> int {{ count(votes[i] && over(k) for i in 0..3) }}
        }}
        {declarations}
        invariant P: {property};"#
    );
    let (text, report) = check(&source, "", 1);
    (text, report["explanations"][0].clone())
}

/// Each value of an expression, after the headings of the scopes around it.
fn values_of(explanation: &Value, expression: &str) -> Vec<String> {
    let path = |seen: &Value| {
        let mut path: String = seen["value"].as_str().unwrap().into();
        let mut scope: &Value = &seen["scope"];
        while let Some(position) = scope.as_u64() {
            let around: &Value = &explanation["scopes"][position as usize];
            path = format!("{}: {path}", around["heading"].as_str().unwrap());
            scope = &around["parent"];
        }
        path
    };
    let values = explanation["values"].as_array().unwrap().iter();
    values.filter(|seen| seen["expression"] == expression).map(path).collect()
}

fn counted(count: &str) -> Value {
    let (_, explanation) = explained("", &format!("{count} < 0"));
    assert_eq!(explanation["values"][0]["expression"], count);
    explanation["values"][0]["counted"].clone()
}

#[test]
fn each_call_has_a_scope_of_its_own() {
    let functions = "fn le(a: int, b: int) -> bool { a <= b }
        fn same(a: int, b: int) -> bool { le(a, b) == le(b, a) && le(a, b) }";
    let (text, explanation) = explained(functions, "same(N[0].v, N[1].v)");
    let outer = "in same(N[0].v, N[1].v)";
    assert_eq!(
        values_of(&explanation, "a"),
        [": 4", ": in le(a, b): 4", ": in le(b, a): 5"].map(|rest| format!("{outer}{rest}"))
    );
    assert!(
        text.contains("      in le(b, a)\n        a       is  5\n        b       is  4\n"),
        "{text}"
    );
}

#[test]
fn a_name_with_a_second_value_has_a_scope_of_its_own() {
    let (_, loops) = explained("", "all(a.v > 4 for a in N) || all(a.v < 6 for a in N)");
    assert_eq!(values_of(&loops, "a.v"), ["4", "with another a: 6"]);
    let (_, lets) = explained("fn f(k: int) -> int { let k = k + 1; k }", "f(1) == 0");
    assert_eq!(values_of(&lets, "k"), ["in f(1): 1", "in f(1): with another k: 2"]);
}

#[test]
fn a_count_says_what_it_counted() {
    assert_eq!(counted("count(n.v != 5 for n in N)"), json!(["N[0]", "N[2]"]));
    assert_eq!(counted("count([n.v != 5 for n in N if n.index > 0])"), json!(["N[2]"]));
    assert_eq!(
        counted("count(a.v == i for a in N for i in 5..7)"),
        json!(["(N[1], 5)", "(N[2], 6)"])
    );
    assert_eq!(
        counted("count(b for (_, b) in map([(1, false), (2, true)]))"),
        json!(["(2, true)"])
    );
    assert_eq!(counted("count(N[0].votes)"), json!(["N[0].votes[0]", "N[0].votes[2]"]));
    assert_eq!(counted("count([N[0].v > 4, N[1].v > 4])"), json!(["N[1].v > 4"]));

    let (text, _) = explained("", "count(i > 9 for i in 0..2000) < count(n.v > 9 for n in N)");
    assert!(
        text.contains("it counted 10, 11, ") && text.contains(" 21 and 1,978 more\n"),
        "{text}"
    );
    assert!(text.contains("it counted nothing\n"), "{text}");
}

#[test]
fn the_cases_of_a_count_are_followed_into_a_role() {
    let (text, explanation) = explained("", "count(n.backers(4) >= 2 for n in N) <= 1");
    assert!(
        text.contains("it counted N[1], N[2]\n") && text.contains("it counted 0, 2\n"),
        "{text}"
    );
    let fields: Vec<String> = values_of(&explanation, "v");
    let last: &str = fields.last().unwrap();
    assert!(last.starts_with("in case 2 of the 2") && last.ends_with("in over(k): 6"), "{last}");
}

#[test]
fn a_false_assertion_is_explained_in_the_state_where_it_was_tested() {
    let model = |condition: &str| {
        format!(
            r#"protocol "p"; node N {{ stable seen: Set<int> = set();
                action go(k in [2]) {{ seen.insert(k); assert {condition}; }} }}"#
        )
    };
    let (text, _) = check(&model("count(i in seen for i in 0..4) > k"), "", 1);
    assert!(text.contains("  because\n") && text.contains("it counted 2\n"), "{text}");
    let (_, report) = check(&model("choose([1, 3]) > k"), "", 1);
    assert_eq!(report["explanations"][0]["assertion"], Value::Null);
}
