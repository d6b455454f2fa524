//! The model language, sentence by sentence. Most tests are tables, with a case on each row.

mod declarations;
mod events;
mod expressions;
mod properties;

use murphy::model::timeline::inspect;
use murphy::walk::show;
use murphy_checker::semantics::cluster::Cluster;
use murphy_checker::semantics::mph::Model;
use murphy_checker::{Error, Limits};
use murphy_formats::manifest::Subject;
use murphy_formats::mph::parse_expression;
use murphy_tests::brute_force;

/// Declarations that the tables below may use.
const PRELUDE: &str = "
    const TEN = 10;
    type Small = 0..3;
    struct Point { x: Small, y: int }
    struct Blank {}
    enum Shape { Dot, Line(Small), Box(int, int) }
    fn double(n: Small) -> int { 2 * n }
    fn shrink(n: int) -> Small { if n < 0 { return 0; } n }
    message Ping(n: Small);
    message Note;
    node Peer[2] { stable term: int = self.index; on Ping(_) {} fn next() -> int { term + 1 } }
    reliable node Boss {}
";

fn subject(declarations: &str) -> Subject {
    Subject { source: format!("protocol \"test\";\n{declarations}"), ..Subject::default() }
}

fn model(declarations: &str) -> Model {
    brute_force::load(&subject(declarations).source)
}

fn start(model: &Model) -> Cluster {
    Cluster::initial(model).unwrap().unwrap()
}

/// The value of an expression in a property's context.
fn look(model: &Model, cluster: &Cluster, expression: &str) -> String {
    let value = inspect(model, cluster, &parse_expression(expression).unwrap(), &[]);
    show::value(model, &value.unwrap_or_else(|error| panic!("{expression}: {error}")))
}

/// The rows of a table, each split at its last `-->`.
fn rows(table: &str) -> impl Iterator<Item = (&str, &str)> {
    let lines = table.lines().map(str::trim).filter(|line| !line.is_empty());
    lines
        .map(|line| line.rsplit_once("-->").unwrap())
        .map(|(left, right)| (left.trim(), right.trim()))
}

/// Runs every row, and reports all whose result does not hold the expected text.
#[track_caller]
fn check_table(table: &str, exact: bool, run: impl Fn(&str) -> String) {
    assert!(rows(table).count() > 0 && rows(table).all(|(_, expected)| !expected.is_empty()));
    let agrees = |found: &str, expected: &str| {
        if exact { found == expected } else { found.contains(expected) }
    };
    let wrong: Vec<String> = rows(table)
        .map(|(input, expected)| (input, expected, run(input)))
        .filter(|(_, expected, found)| !agrees(found, expected))
        .map(|(input, expected, found)| {
            format!("{input}\n    expected {expected}\n    found    {found}")
        })
        .collect();
    assert!(wrong.is_empty(), "\n{}", wrong.join("\n"));
}

fn describe(error: Error) -> String {
    match error {
        Error::Limit(reason) => format!("limit: {reason}"),
        other => format!("rejected: {other}"),
    }
}

fn load(subject: &Subject) -> String {
    let loaded =
        Model::load(subject, &Limits::default()).and_then(|model| Cluster::initial(&model));
    loaded.map_or_else(describe, |_| "accepted".into())
}
