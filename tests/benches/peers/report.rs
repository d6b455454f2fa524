//! The tables of the comparison.

use crate::cases::{Case, Size};
use crate::timing::murphy::Attempt;
use crate::timing::{Run, figure, print_table};

/// What the selected tools did with one case.
pub struct Row {
    pub case: Case,
    pub murphy: Option<Attempt>,
    /// With its compile time.
    pub spin: Option<(Run, f64)>,
    /// With its search.
    pub stateright: Option<(Run, &'static str)>,
    /// Stateright with symmetry reduction, and the states that it stored.
    pub reduced: Option<(Run, Option<u64>)>,
}

/// Which runs of the peers Murphy is compared with.
#[derive(Clone, Copy)]
enum Rivals {
    WithoutSymmetry,
    WithSymmetry,
}

/// How many times faster Murphy is than the fastest of those runs.
#[derive(Clone, Copy)]
struct Speedup {
    times: f64,
    /// Whether that run was stopped early, which favours the peer.
    is_lower_bound: bool,
}

impl Speedup {
    fn cell(self) -> String {
        format!("{}{}", if self.is_lower_bound { "> " } else { "" }, figure(self.times))
    }
}

impl Row {
    /// Absent unless all the rivals ran and Murphy gave a verdict.
    fn speedup(&self, rivals: Rivals) -> Option<Speedup> {
        let murphy: &Attempt = self.murphy.as_ref().filter(|murphy| murphy.result.is_some())?;
        let mut runs: Vec<&Run> = vec![&self.spin.as_ref()?.0, &self.stateright.as_ref()?.0];
        if matches!(rivals, Rivals::WithSymmetry) && self.case.protocol.symmetric {
            runs.push(&self.reduced.as_ref()?.0);
        }
        let fastest: &Run = runs.into_iter().min_by(|a, b| a.cpu.total_cmp(&b.cpu))?;
        Some(Speedup { times: fastest.cpu / murphy.run.cpu, is_lower_bound: fastest.capped })
    }

    fn peer_cells(&self) -> Option<Vec<String>> {
        let uncounted: &str = if self.case.size == Size::Broken { "broken" } else { "unknown" };
        let states: String = self.case.states.map_or(uncounted.into(), |states| states.to_string());
        let spin = self.spin.as_ref().map(|(run, compiling)| (run, figure(*compiling)));
        let stateright = self.stateright.as_ref().map(|(run, how)| (run, how.to_uppercase()));
        let reduced = (self.reduced.as_ref()).map(|(run, stored)| {
            (run, stored.map(|states| states.to_string()).unwrap_or_default())
        });
        let peers: [Option<(&Run, String)>; 3] = [spin, stateright, reduced];
        if peers.iter().all(Option::is_none) {
            return None;
        }
        let mut cells: Vec<String> = vec![self.case.name.clone(), states];
        for peer in peers {
            let ([cpu, _, memory], note) =
                peer.map(|(run, note)| (run.cells(), note)).unwrap_or_default();
            cells.extend([cpu, memory, note]);
        }
        Some(cells)
    }

    fn murphy_cells(&self) -> Option<Vec<String>> {
        let mut cells: Vec<String> = vec![self.case.name.clone()];
        cells.extend(self.murphy.as_ref()?.cells());
        for rivals in [Rivals::WithoutSymmetry, Rivals::WithSymmetry] {
            cells.push(self.speedup(rivals).map(Speedup::cell).unwrap_or_default());
        }
        Some(cells)
    }
}

pub fn print(rows: &[Row]) {
    let columns: [&str; 11] = [
        "Case",
        "States",
        "Spin CPU s",
        "Peak MiB",
        "Compiling s",
        "Stateright CPU s",
        "Peak MiB",
        "Search",
        "With symmetry CPU s",
        "Peak MiB",
        "States stored",
    ];
    let peers: Vec<Vec<String>> = rows.iter().filter_map(Row::peer_cells).collect();
    print_table("The peers", &columns, &peers);

    let ratios: [&str; 2] = ["Times faster", "With symmetry"];
    let columns: Vec<&str> = [&["Case"][..], &Attempt::COLUMNS, &ratios].concat();
    print_table("Murphy", &columns, &rows.iter().filter_map(Row::murphy_cells).collect::<Vec<_>>());

    let large: Vec<&Row> = rows.iter().filter(|row| row.case.size == Size::Large).collect();
    let summaries = [
        summary("without symmetry", Rivals::WithoutSymmetry, &large),
        summary("with symmetry where it applies", Rivals::WithSymmetry, &large),
    ];
    print_table(
        &format!("Times faster, over the large cases ({})", large.len()),
        &["Against the fastest peer", "Geometric mean", "Lowest", "Highest"],
        &summaries.into_iter().flatten().collect::<Vec<_>>(),
    );
}

/// Absent unless every case has a ratio, since leaving one out would flatter the mean.
fn summary(label: &str, rivals: Rivals, rows: &[&Row]) -> Option<Vec<String>> {
    let all: Vec<Speedup> = rows.iter().map(|row| row.speedup(rivals)).collect::<Option<_>>()?;
    let order = |a: &&Speedup, b: &&Speedup| a.times.total_cmp(&b.times);
    let (lowest, highest) = (all.iter().min_by(order)?, all.iter().max_by(order)?);
    let logarithms: f64 = all.iter().map(|speedup| speedup.times.ln()).sum();
    let mean = Speedup {
        times: (logarithms / all.len() as f64).exp(),
        is_lower_bound: all.iter().any(|speedup| speedup.is_lower_bound),
    };
    Some(vec![label.into(), mean.cell(), lowest.cell(), highest.cell()])
}
