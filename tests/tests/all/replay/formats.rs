//! A timeline as ITF, Mermaid and HTML.

use serde_json::{Value, json};

use super::{LEDGER, package, sandbox};

#[test]
fn the_itf_crate_reads_a_trace() {
    let sandbox = sandbox();
    let package = package(&sandbox, LEDGER, 1);
    sandbox.run(&format!("murphy report {package} --itf ledger.json")).exits(0);
    sandbox.run("murphy replay m.mph every.txt --set LIMIT=3 --itf every.json").exits(1);
    sandbox.run("murphy check corpus/counter.mph --itf counter.json").exits(1);
    let last = |file: &str, states: usize, path: &str| {
        let trace = serde_json::from_str::<itf::Trace<itf::Value>>(&sandbox.read(file)).unwrap();
        assert_eq!(trace.states.len(), states);
        assert_eq!(trace.states[states - 1].meta.index, Some(states as u64 - 1));
        let raw: Value = serde_json::from_str(&sandbox.read(file)).unwrap();
        assert_eq!(raw["states"][0].as_object().unwrap().len(), trace.vars.len() + 1);
        raw["states"][states - 1].pointer(path).unwrap().clone()
    };
    let total = |replica: usize| -> i64 {
        let balance = last("ledger.json", 8, &format!("/Replica/#map/{replica}/1/balance"));
        itf::from_value::<Vec<i64>>(balance).unwrap().into_iter().sum()
    };
    assert_eq!((0..5).map(total).max(), Some(1_000_040));
    assert_eq!(itf::from_value::<i64>(last("counter.json", 5, "/total")).unwrap(), 1);
    assert_eq!(
        itf::from_value::<(i64,)>(last("every.json", 11, "/murphy::event/arguments")).unwrap(),
        (2,)
    );
    assert_eq!(last("every.json", 11, "/murphy::event/failed"), true);
    assert_eq!(
        last("every.json", 11, "/Server/last"),
        json!({"tag": "Some", "value": {"#bigint": "0"}})
    );
}

#[test]
fn a_mermaid_diagram_has_a_line_for_each_event() {
    let sandbox = sandbox();
    let ended = sandbox.run("murphy replay m.mph every.txt --mermaid").exits(0);
    let ended = ended.says("n0--xn1: 7. drop Ping(1)").says("3. partition #123;Client#125;");
    assert!(ended.stdout.starts_with("sequenceDiagram\n    participant n0 as Client\n"));
    assert!((1..=10).all(|number| ended.stdout.contains(&format!(": {number}. "))));
    sandbox.run("murphy replay m.mph every.txt --mermaid diagram.md").exits(0);
    assert_eq!(sandbox.read("diagram.md"), format!("```mermaid\n{}```\n", ended.stdout));
    sandbox.run("murphy replay m.mph every.txt --json - --mermaid").exits(2).says("two outputs");
}

#[test]
fn the_page_loads_nothing_and_keeps_text_as_text() {
    let sandbox = sandbox();
    sandbox.run("murphy replay m.mph every.txt --set LIMIT=3 --html page.html").exits(1);
    let page = sandbox.read("page.html");
    assert!(page.contains("default-src 'none'") && !page.contains("://") && !page.contains("<img"));
    assert_eq!(page.matches("<script>").count(), 1);
}
