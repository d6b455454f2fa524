//! Cases that are too long to write out, or whose text no file of cases can hold.

use crate::case::Case;

#[track_caller]
pub fn expect(settings: &[(&str, &str)], beginning: &str, reason: &str) {
    let mut case = Case::default();
    settings.iter().for_each(|(key, value)| case.set(key, value));
    let outcome: String = case.outcome("");
    assert!(outcome.starts_with(beginning) && outcome.contains(reason), "{outcome:.300}");
}

pub fn each<T: IntoIterator>(items: T, text: impl Fn(T::Item) -> String) -> String {
    items.into_iter().map(text).collect()
}

/// The table of clauses is seeded afresh in each run. With this many scattered ids, some share a
/// bucket whatever the seed.
#[test]
fn deleting_a_clause_leaves_the_others_in_its_bucket() {
    let ids = |keep: fn(&u64) -> bool| (1..=400).filter(keep).map(|n| (n * n) << 33);
    let list = |keep: fn(&u64) -> bool| each(ids(keep), |id| format!("{id} "));
    let add = |keep: fn(&u64) -> bool| each(ids(keep), |id| format!("{id} 1 0 1 2 0\n"));
    let (all, gone, kept) = (add(|_| true), list(|n| n % 3 != 0), list(|n| n % 3 == 0));
    let again: String = add(|n| n % 3 != 0);
    let proof = format!("{all} 5 d {gone} 0\n5 2 0 {kept} 3 0\n{again} 6 0 {gone} {kept} 3 4 0");
    let square: &str = "p cnf 2 4\n1 2 0 1 -2 0 -1 2 0 -1 -2 0";
    let singly: String = each(ids(|_| true).rev(), |id| format!("5 d {id} 0 {id} 1 0 1 2 0\n"));
    for proof in [proof, format!("{all} {singly} 6 0 {kept} 3 4 0")] {
        expect(&[("source", square), ("ask", "files"), ("evidence", &proof)], "accepted", "");
    }
}

/// What comes of the claim that a model with these declarations has a first state.
#[track_caller]
fn load(declarations: &str, constants: &str, beginning: &str, reason: &str) {
    let source: String = format!("protocol \"large\"; {declarations} reachable Start: true;");
    let claim = [("ask", "reach Start"), ("answer", "reachable 0"), ("evidence", "events")];
    let subject = [("source", source.as_str()), ("constants", constants)];
    expect(&[&claim[..], &subject].concat(), beginning, reason);
}

#[test]
fn an_override_is_one_plain_line_within_the_limits() {
    load("const A = 1;", "A=1 // \u{202e}", "rejected", "one plain line");
    load("const A = 1;", "A\u{202e}=1", "rejected", "one plain line");
    load("const A = 1;", &format!("A={}1", "-".repeat(300)), "limit", "in the override");
}

#[test]
fn declarations_nest_only_so_deep() {
    let chain = |last: u32| each(0..last, |n| format!("const C{n} = C{};", n + 1));
    load(&(chain(100) + "const C100 = 0;"), "", "accepted", "");
    load(&(chain(200) + "const C200 = 0;"), "", "limit", "nests");
    let calls = |last: u32| each(0..last, |n| format!("fn f{}() {{ f{n}() }}", n + 1));
    load(&format!("fn f0() {{}} {} const C = f100();", calls(100)), "", "accepted", "");
    load(&format!("fn f0() {{}} {} const C = f200();", calls(200)), "", "limit", "calls nest");
    let downwards: String = each((0..60).rev(), |n| format!("fn f{}() {{ f{n}() }}", n + 1));
    load(&format!("const C = f60(); {downwards} fn f0() {{}}"), "", "accepted", "");
    let loops: String = each(0..110, |n| format!(" for a{n} in [0]"));
    load(&format!("{} const C100 = [0{loops}];", chain(100)), "", "limit", "nests");
    let place: String = "[0]".repeat(110);
    load(
        &format!("{} const C100 = {{ let a = 0; a{place} = 0; }};", chain(100)),
        "",
        "limit",
        "nests",
    );
}

#[test]
fn what_stands_side_by_side_does_not_nest() {
    load(&each(0..310, |n| format!("const C{n} = 0;")), "", "accepted", "");
    load(&format!("const C = [{}];", "0, ".repeat(310)), "", "accepted", "");
}

#[test]
fn a_model_has_only_so_many_declarations_of_a_kind() {
    load(&each(0..4097, |n| format!("message M{n};")), "", "limit", "of one kind");
}

#[test]
fn a_frame_has_only_so_many_quorums() {
    let (points, quorums) =
        (each(0..13, |n| format!(" p{n}")), each(0..13, |n| format!(" {{p{n}}}")));
    let source = format!("```muql\npoints{points}\nquorums{quorums}\nstages 1\nvalues u\n```");
    expect(&[("source", &source), ("ask", "clauses")], "limit", "quorums in the union closure");
}

/// The limit that stops a closed `sets` argument, with these settings, that a FIFO model is safe.
#[track_caller]
fn argue(nodes: &str, argument: &[(&str, &str)], reason: &str) {
    let source = format!("protocol \"large\"; network fifo; message M; {nodes}");
    let claim =
        [("source", &*source), ("ask", "safety"), ("answer", "safe"), ("bounds", "drops=1")];
    let evidence = [("evidence", "argument"), ("rule", "sets closed")];
    expect(&[&claim[..], &evidence, argument].concat(), "limit", reason);
}

#[test]
fn a_queue_with_faults_is_only_so_long() {
    let nodes: &str = "node A { on start { send M to [self; 4001]; } on M { assume false; } }";
    let argument = [
        ("cells", "queue(0,0) part(0) part(1)"),
        ("queues", "[0*4001]"),
        ("chart", "part 0, states 0, stimuli 0..=1"),
        ("sets", "full"),
        ("diagram", "full = queue(0,0): 1 -> end"),
    ];
    argue(nodes, &argument, "messages in a queue");
}

#[test]
fn a_diagram_has_only_so_many_cells() {
    let parts = each(0..=317, |part| format!("part({part}) "));
    let queues = each(0..317, |from| each(0..317, |to| format!("queue({from},{to}) ")));
    argue(
        "node A[317] {}",
        &[("cells", &(parts + &queues)), ("sets", "end")],
        "cells in a diagram",
    );
}
