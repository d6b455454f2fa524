//! How long `murphy lsp` takes to answer on a model of 2,000 lines, as its client sees it.

#[path = "../tests/support/client.rs"]
mod client;
mod timing;

use std::time::Instant;

use client::{Client, position};
use serde_json::{Value, json};
use timing::{figure, print_table};

const LINES: usize = 2000;
const ROUNDS: usize = 15;

const LIBRARY: &str = r#"library "shared";

struct Entry { term: int, value: int }

fn is_quorum(votes: Set<node>) -> bool { 2 * votes.len() > SIZE }
"#;

/// A role and what goes with it. Each copy has its number in place of `#`.
const PART: &str = r#"
enum Phase# { Idle, Asking(int), Leading }

message Ask#(term: int, last: Option<Entry>);
message Grant#(term: int);

// A server that asks the others for their votes.
node Server#[SIZE] {
    stable term: 0..=9 = 0;
    stable log: Seq<Entry, 4> = [];
    volatile phase: Phase# = Phase#::Idle;
    volatile votes: Set<node> = set();

    timer Timeout {
        assume term < 9;
        term += 1;
        phase = Phase#::Asking(term);
        send Ask#(term, log.get(log.len() - 1)) to others;
    }

    on Ask#(asked, last) {
        let is_fresh = match last {
            Some(entry) => all(e.term <= entry.term for e in log),
            None => log.is_empty(),
        };
        if asked > term && is_fresh {
            term = asked;
            send Grant#(asked) to sender;
        }
    }

    on Grant#(granted) {
        if phase == Phase#::Asking(granted) { votes.insert(sender); }
        if is_quorum(votes) { log.push(Entry(term: term, value: self.index)); }
    }
}

invariant Sorted#: all(s.log[i].term <= s.term for s in Server# for i in 0..s.log.len());
"#;

struct Bench {
    client: Client,
    version: usize,
    rows: Vec<Vec<String>>,
}

impl Bench {
    /// Sends a text, and gives the number of diagnostics of the document `watched`.
    fn edit(&mut self, uri: &str, text: &str, watched: &str) -> usize {
        self.version += 1;
        self.client.change(uri, self.version, json!([{"text": text}]));
        loop {
            let message: Value = self.client.receive();
            if message["params"]["uri"] == watched {
                return message["params"]["diagnostics"].as_array().unwrap().len();
            }
        }
    }

    /// Times `work`, each time after `prepare`, so that it cannot reuse its last answer.
    fn row(&mut self, name: &str, prepare: impl Fn(&mut Self), work: impl Fn(&mut Self)) {
        let mut milliseconds: Vec<f64> = Vec::new();
        for _ in 0..ROUNDS {
            prepare(self);
            let start = Instant::now();
            work(self);
            milliseconds.push(start.elapsed().as_secs_f64() * 1e3);
        }
        milliseconds.sort_by(f64::total_cmp);
        let figures = [milliseconds[ROUNDS / 2], milliseconds[ROUNDS - 1]].map(figure);
        self.rows.push([&[name.to_owned()][..], &figures].concat());
    }
}

fn main() {
    if timing::filters().is_none() {
        return;
    }
    let mut model: String = "protocol \"large\";\nuse \"shared.mph\";\nconst SIZE = 3;\n".into();
    for number in 0..LINES.div_ceil(PART.lines().count()) {
        model += &PART.replace('#', &number.to_string());
    }
    let sandbox = timing::sandbox();
    sandbox.write("models/shared.mph", LIBRARY);
    sandbox.write("models/large.mph", &model);
    let root: String = format!("file://{}", sandbox.path("models").display());
    let (large, shared) = (format!("{root}/large.mph"), format!("{root}/shared.mph"));
    let mut client = Client::start(sandbox.command("murphy lsp"));
    let nested = json!({"documentSymbol": {"hierarchicalDocumentSymbolSupport": true}});
    client.initialize(&root, json!({"textDocument": nested}));
    client.open(&large, &model);
    client.receive();
    let mut bench = Bench { client, version: 1, rows: Vec::new() };

    let half_typed: String = model.replacen("term = asked;", "log.", 1);
    let texts: [(&str, String, usize); 4] = [
        ("no error", model.clone(), 0),
        ("a type error", model.replacen("term += 1", "term += true", 1), 1),
        ("a half-typed line", half_typed.clone(), 1),
        ("20 syntax errors", model.replacen("term += 1;", "term += (1", 20), 20),
    ];
    for (name, text, errors) in &texts {
        let edit = |bench: &mut Bench| assert_eq!(bench.edit(&large, text, &large), *errors);
        bench.row(&format!("From an edit to diagnostics, with {name}"), |_| {}, edit);
    }

    let about = |text: &str, words: &str| {
        json!({
            "textDocument": {"uri": large},
            "position": position(text, text.rfind(words).unwrap() + words.len()),
            "context": {"includeDeclaration": true, "triggerKind": 1},
            "newName": "fresh",
            "query": "Server",
        })
    };
    // Dropping a comma is the slower case, in which the formatter compares the trees.
    let untidy: String = model.replacen("Leading }", "Leading, }", 1);
    let requests: [(&str, &str, &str, &str); 9] = [
        ("Hover", "textDocument/hover", &model, "&& is_fresh"),
        ("Definition", "textDocument/definition", &model, "is_quorum"),
        ("References", "textDocument/references", &model, "Entry"),
        ("Rename", "textDocument/rename", &model, "Entry"),
        ("Completion after a dot", "textDocument/completion", &half_typed, "    log."),
        ("Completion of a name", "textDocument/completion", &model, "term = ask"),
        ("Symbols of the file", "textDocument/documentSymbol", &model, "protocol"),
        ("Symbols of the workspace", "workspace/symbol", &model, "protocol"),
        ("Formatting", "textDocument/formatting", &untidy, "protocol"),
    ];
    for (name, method, text, words) in requests {
        let params: Value = about(text, words);
        let ask = |bench: &mut Bench| {
            let result: Value = bench.client.ask(method, params.clone());
            assert!(!result.is_null() && result != json!([]), "{name} gave nothing");
        };
        bench.row(name, |bench| _ = bench.edit(&large, text, &large), ask);
    }

    bench.client.open(&shared, LIBRARY);
    let broken: String = LIBRARY.replace("-> bool", "-> int");
    bench.edit(&shared, &broken, &large);
    bench.row(
        "From an edit of its library to diagnostics",
        |bench| assert_eq!(bench.edit(&shared, LIBRARY, &large), 0),
        |bench| assert!(bench.edit(&shared, &broken, &large) > 0),
    );
    let heading: String = format!("A model of {} lines", model.lines().count());
    print_table(&heading, &["Answer", "Median ms", "Slowest ms"], &bench.rows);
    bench.client.ask("shutdown", Value::Null);
    assert_eq!(bench.client.finish(true).0, Some(0));
}
