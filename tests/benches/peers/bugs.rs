//! The time until `murphy check` shows a counterexample that the checker has accepted.

use crate::timing::murphy::report_of;
use crate::timing::{Run, measure_until, print_table, sandbox};

/// How `murphy check` announces one, before it goes on to look for a shorter one.
const ANNOUNCEMENT: &str = "Found a verified counterexample of";

pub fn print<'a>(commands: impl Iterator<Item = &'a str>) {
    let rows: Vec<Vec<String>> = commands.map(row).collect();
    let columns: [&str; 4] = ["murphy", "Wall s", "Peak MiB", "Events"];
    print_table("Until a certified counterexample is shown", &columns, &rows);
}

fn row(arguments: &str) -> Vec<String> {
    eprintln!("murphy {arguments}");
    let sandbox = sandbox();
    let command = sandbox.command(&format!("murphy {arguments} --json -"));
    let run: Run = measure_until(ANNOUNCEMENT, command);
    let events: Option<String> = match run.stderr.split_once(ANNOUNCEMENT) {
        Some((_, rest)) => rest.split_whitespace().next().map(String::from),
        // A short run has only its report.
        None => report_of(&run, "counterexample").map(|report| report["length"].to_string()),
    };
    let [_, wall, memory] = run.cells();
    vec![format!("`{arguments}`"), wall, memory, events.unwrap_or("none found".into())]
}
