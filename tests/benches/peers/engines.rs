//! The CPU time of the default search, beside that of the best engine on its own.

use crate::timing::murphy::decide;
use crate::timing::{figure, print_table, sandbox, time_cap};

/// Those that win most often come first, since a winner shortens the runs after it.
const ENGINES: [&str; 8] =
    ["closure", "cover", "bfs", "saturation", "products", "list", "layers", "unrolled"];

pub fn print<'a>(commands: impl Iterator<Item = &'a str>) {
    let rows: Vec<Vec<String>> = commands.map(row).collect();
    let columns: [&str; 5] = ["murphy", "Default CPU s", "Best engine", "Its CPU s", "Ratio"];
    print_table("The default against the best single engine", &columns, &rows);
}

/// The CPU time of a run that proves every claim within this wall time.
fn time_to_prove(arguments: &str, seconds: f64) -> Option<f64> {
    let (run, report) = decide(&sandbox(), arguments, "safe", seconds);
    report.map(|_| run.cpu)
}

fn row(arguments: &str) -> Vec<String> {
    let default: Option<f64> = time_to_prove(arguments, time_cap());
    let mut best: Option<(&str, f64)> = None;
    let mut to_beat: f64 = default.unwrap_or(f64::INFINITY);
    for engine in ENGINES {
        // A search never waits, so one that has run this long has also used that much CPU time.
        let seconds: f64 = to_beat.min(time_cap());
        let cpu: Option<f64> = time_to_prove(&format!("{arguments} --engine {engine}"), seconds);
        if let Some(cpu) = cpu.filter(|&cpu| cpu < to_beat) {
            best = Some((engine, cpu));
            to_beat = cpu;
        }
    }
    let ratio: Option<f64> = default.zip(best).map(|(default, (_, cpu))| default / cpu);
    let nobody: &str = if default.is_some() { "none is faster" } else { "none finished" };
    vec![
        format!("`{arguments}`"),
        default.map_or("no verdict".into(), figure),
        best.map_or(nobody, |(engine, _)| engine).into(),
        best.map(|(_, cpu)| figure(cpu)).unwrap_or_default(),
        ratio.map(figure).unwrap_or_default(),
    ]
}
