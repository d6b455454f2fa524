//! Progress properties, beside Spin's search for acceptance cycles with the same fairness.

use std::path::PathBuf;
use std::process::Command;

use crate::timing::murphy::{self, Attempt};
use crate::timing::support::repository;
use crate::timing::{Run, figure, measure, print_table, sandbox, time_cap};
use crate::tools::{build, printed_number};

/// A model of `tests/peers/progress`, in both languages.
pub struct Protocol {
    pub name: &'static str,
    /// The `SIZE` that is timed, and its number of states.
    size: u32,
    states: u64,
    /// How many processes Spin must be fair to. It needs no fairness for a model without cycles.
    fair_processes: Option<u32>,
    /// A depth that Spin's search stays within.
    depth: u64,
    /// A `SIZE` at which Murphy alone is timed too, if it gets much further than Spin.
    beyond: Option<u32>,
}

pub const PROTOCOLS: [Protocol; 3] = [
    Protocol {
        name: "atomic_commit",
        size: 7,
        states: 1_833_727,
        fair_processes: None,
        depth: 1_000,
        beyond: Some(11),
    },
    Protocol {
        name: "philosophers",
        size: 6,
        states: 1_298_554,
        fair_processes: Some(13),
        depth: 6_000_000,
        beyond: Some(16),
    },
    Protocol {
        name: "go_back_n",
        size: 8,
        states: 3_506_460,
        fair_processes: Some(5),
        depth: 4_000_000,
        beyond: None,
    },
];

/// The `SIZE` at which the tools are held to each other.
const SMALL: u32 = 4;

/// What Spin is asked.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Question {
    States,
    Cycle { is_fixed: bool },
}

impl Protocol {
    fn path(&self, extension: &str) -> PathBuf {
        repository(&format!("tests/peers/progress/{}.{extension}", self.name))
    }

    fn arguments(&self, size: u32) -> String {
        format!("'{}' --set SIZE={size}", self.path("mph").display())
    }

    fn spin(&self, size: u32, question: Question) -> Run {
        eprintln!("spin {} SIZE={size}", self.name);
        let folder = tempfile::tempdir().unwrap();
        let is_fixed: bool = question != Question::Cycle { is_fixed: false };
        let mut generate = Command::new("spin");
        generate.arg(format!("-DSIZE={size}")).arg(format!("-DFIXED={}", u8::from(is_fixed)));
        build(generate.arg("-a").arg(self.path("pml")).current_dir(&folder));

        let (flags, options): (String, &[&str]) = match (question, self.fair_processes) {
            (Question::States, _) => ("-DSAFETY -DNOCLAIM".into(), &["-E"]),
            (Question::Cycle { .. }, None) => ("-DNOFAIR".into(), &["-a"]),
            // Each byte of Spin's counters serves four processes, among which are the claim and a spare.
            (Question::Cycle { .. }, Some(processes)) => {
                (format!("-DNFAIR={}", (processes + 3).div_ceil(4)), &["-a", "-f"])
            }
        };
        let mut compile = Command::new("gcc");
        compile.arg(if size == SMALL { "-O0" } else { "-O3" }).args(flags.split(' '));
        compile.args(["-w", "-DNOBOUNDCHECK", "-DNOREDUCE", "-o", "pan", "pan.c"]);
        build(compile.current_dir(&folder));
        let run: Run = measure(time_cap(), || {
            let mut command = Command::new(folder.path().join("pan"));
            command.args(options).args(["-n", &format!("-m{}", self.depth)]);
            command.arg(format!("-w{}", self.states.ilog2() + 2)).current_dir(&folder);
            command
        });
        assert!(!run.stdout.contains("too small"), "the search was cut short: {run:?}");
        if !run.capped {
            assert_eq!(
                printed_number(&run, "errors:", 1),
                Some(u8::from(!is_fixed).into()),
                "{run:?}"
            );
            assert_eq!(run.stdout.contains("acceptance cycle (at"), !is_fixed, "{run:?}");
        }
        run
    }

    fn count(&self, size: u32) -> u64 {
        let line = format!("murphy count {} --json -", self.arguments(size));
        let report = sandbox().run(&line).exits(0).json();
        report["states"].as_str().unwrap().parse().unwrap()
    }

    /// Asserts that the tools have the same states, and that both find the broken variant to stall.
    fn confirm(&self) {
        let states = printed_number(&self.spin(SMALL, Question::States), "states,", 0);
        assert_eq!(states, Some(self.count(SMALL) as f64), "states of {}", self.name);
        self.spin(SMALL, Question::Cycle { is_fixed: false });
        let line = format!("murphy check {} --set FIXED=false --json -", self.arguments(SMALL));
        let report = sandbox().run(&line).exits(1).json();
        assert_eq!(report["progress"][0]["verdict"], "violated", "{line}");
        assert_eq!(self.count(self.size), self.states, "states of {}", self.name);
    }

    fn check(&self, size: u32) -> Attempt {
        let attempt: Attempt = murphy::attempt(&format!("check {}", self.arguments(size)), "safe");
        if let Some(result) = &attempt.result {
            assert_eq!(result.report["progress"][0]["verdict"], "holds", "{}", self.name);
        }
        attempt
    }

    fn compared(&self) -> Vec<String> {
        self.confirm();
        let spin: Run = self.spin(self.size, Question::Cycle { is_fixed: true });
        let attempt: Attempt = self.check(self.size);
        let [cpu, _, memory] = spin.cells();
        let mark: &str = if spin.capped { "> " } else { "" };
        let faster = attempt.result.as_ref().map(|_| figure(spin.cpu / attempt.run.cpu));
        let faster: String = faster.map_or(String::new(), |times| format!("{mark}{times}"));
        let case = format!("`{}` SIZE={}", self.name, self.size);
        [vec![case, self.states.to_string(), cpu, memory, faster], attempt.cells()].concat()
    }

    fn alone(&self) -> Option<Vec<String>> {
        let size: u32 = self.beyond?;
        Some([vec![format!("`{}` SIZE={size}", self.name)], self.check(size).cells()].concat())
    }
}

/// Times the protocols, and prints their tables.
pub fn print(protocols: &[&Protocol]) {
    let columns = ["Case", "States", "Spin s", "Spin MiB", "Times faster"];
    let rows: Vec<Vec<String>> = protocols.iter().map(|protocol| protocol.compared()).collect();
    print_table("Progress, beside Spin", &[&columns[..], &Attempt::COLUMNS].concat(), &rows);
    let rows: Vec<Vec<String>> = protocols.iter().filter_map(|protocol| protocol.alone()).collect();
    print_table("Progress at larger sizes", &[&["Case"][..], &Attempt::COLUMNS].concat(), &rows);
}
