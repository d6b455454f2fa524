//! The tables of the comparison, and its targets.

use crate::cases::{Case, HEADLINE};
use crate::timing::murphy::{Attempt, Proof};
use crate::timing::{Run, figure, mark, print_table};

/// What the selected tools did with one case.
pub struct Row {
    pub case: Case,
    pub murphy: Option<Attempt>,
    /// With its compile time.
    pub spin: Option<(Run, f64)>,
    /// With its search.
    pub stateright: Option<(Run, &'static str)>,
}

impl Row {
    /// The faster peer's CPU time. For a capped run that is a lower bound, which favours the peer.
    fn peer_time(&self) -> Option<f64> {
        Some(self.spin.as_ref()?.0.cpu.min(self.stateright.as_ref()?.0.cpu))
    }

    /// How many times faster Murphy is than that, if it gave a verdict.
    fn speedup(&self) -> Option<f64> {
        let murphy: &Attempt = self.murphy.as_ref().filter(|murphy| murphy.result.is_some())?;
        Some(self.peer_time()? / murphy.run.cpu)
    }

    fn has_targets(&self) -> bool {
        self.murphy.is_some() && self.peer_time().is_some_and(|seconds| seconds >= 1.0)
    }

    fn checks_in_time(&self) -> Option<bool> {
        let murphy: &Attempt = self.murphy.as_ref()?;
        let proofs: &[Proof] = &murphy.result.as_ref()?.proofs;
        let plain =
            proofs.iter().all(|proof| matches!(proof, Proof::PerNode | Proof::StateByState));
        Some(murphy.checking_ratio()? <= if plain { 1.0 } else { 1.0 / 3.0 })
    }

    fn peer_cells(&self) -> Option<Vec<String>> {
        let states: String = self.case.states.map_or("broken".into(), |states| states.to_string());
        let spin = self.spin.as_ref().map(|(run, compiling)| (run.cells(), figure(*compiling)));
        let stateright =
            self.stateright.as_ref().map(|(run, how)| (run.cells(), how.to_uppercase()));
        spin.as_ref().or(stateright.as_ref())?;
        let mut cells: Vec<String> = vec![self.case.name.clone(), states];
        for (usage, note) in [spin, stateright].map(Option::unwrap_or_default) {
            cells.extend(usage.into_iter().chain([note]));
        }
        Some(cells)
    }

    fn murphy_cells(&self) -> Option<Vec<String>> {
        let judged = |met: bool| if self.has_targets() { mark(met) } else { String::new() };
        let mut cells: Vec<String> = vec![self.case.name.clone()];
        cells.extend(self.murphy.as_ref()?.cells());
        cells.push(judged(self.checks_in_time() == Some(true)));
        cells.extend([self.peer_time(), self.speedup()].map(|n| n.map(figure).unwrap_or_default()));
        cells.push(judged(self.speedup().is_some_and(|speedup| speedup >= 1.0)));
        Some(cells)
    }
}

pub fn print(rows: &[Row]) {
    let columns: [&str; 10] = [
        "Case",
        "States",
        "Spin CPU s",
        "Wall s",
        "Peak MiB",
        "Compiling s",
        "Stateright CPU s",
        "Wall s",
        "Peak MiB",
        "Search",
    ];
    print_table(
        "The peers",
        &columns,
        &rows.iter().filter_map(Row::peer_cells).collect::<Vec<_>>(),
    );
    let judgements = ["Checking target", "Faster peer CPU s", "Times faster", "Never slower"];
    let columns: Vec<&str> = [&["Case"][..], &Attempt::COLUMNS, &judgements].concat();
    print_table("Murphy", &columns, &rows.iter().filter_map(Row::murphy_cells).collect::<Vec<_>>());
    let judged: Vec<&Row> = rows.iter().filter(|row| row.has_targets()).collect();
    if !judged.is_empty() {
        let heading =
            format!("Targets, on the {} cases where the faster peer needs 1 s", judged.len());
        print_table(&heading, &["Target", "Measured", "Result"], &targets(&judged));
    }
}

/// A case without a verdict misses every target that it counts towards.
fn targets(rows: &[&Row]) -> Vec<Vec<String>> {
    let at_least = |target: &str, measured: Option<f64>, least: f64| -> Vec<String> {
        let met: bool = measured.is_some_and(|measured| measured >= least);
        vec![target.into(), measured.map_or("no verdict".into(), figure), mark(met)]
    };
    let speedups: Option<Vec<f64>> = rows.iter().map(|row| row.speedup()).collect();
    let lowest: Option<f64> = speedups.iter().flatten().copied().reduce(f64::min);
    let mean: Option<f64> = speedups
        .map(|all| (all.iter().map(|speedup| speedup.ln()).sum::<f64>() / all.len() as f64).exp());
    let mut table: Vec<Vec<String>> = vec![
        at_least("Never slower: the lowest ratio is at least 1", lowest, 1.0),
        at_least("The ratios' geometric mean is at least 20", mean, 20.0),
    ];
    if let Some(row) = rows.iter().find(|row| row.case.name == HEADLINE) {
        table.push(at_least(
            &format!("The ratio on {HEADLINE} is at least 50"),
            row.speedup(),
            50.0,
        ));
    }
    let in_time: usize = rows.iter().filter(|row| row.checks_in_time() == Some(true)).count();
    table.push(vec![
        "Checking/search is at most 1/3, or 1 for per-node and state-by-state proofs".into(),
        format!("in {in_time} of {}", rows.len()),
        mark(in_time == rows.len()),
    ]);
    table
}
