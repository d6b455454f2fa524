//! Times `murphy check` beside Spin and Stateright, and on its own, and prints Markdown tables.
//! `docs/reference/performance.md` has the method and the filters.

mod bugs;
mod cases;
mod engines;
mod progress;
mod report;
mod tasks;
#[path = "../timing/mod.rs"]
mod timing;
mod tools;

use std::process::ExitCode;

use cases::{Case, Size};
use report::Row;
use timing::murphy::{self, Attempt, Task};
use tools::Stateright;

const SECTIONS: [&str; 7] =
    ["compare", "fixed", "protocols", "hard", "bugs", "engines", "progress"];
const TOOLS: [&str; 4] = ["murphy", "spin", "stateright", "symmetry"];

/// The words after `--`.
struct Filter(Vec<String>);

impl Filter {
    /// Naming none of a group selects all of it.
    fn selects(&self, group: &[&str], name: &str) -> bool {
        let named = || self.0.iter().filter(|word| group.contains(&word.as_str()));
        named().count() == 0 || named().any(|word| word == name)
    }

    /// Whether `name` holds every word that belongs to no group.
    fn matches(&self, name: &str) -> bool {
        let reserved: Vec<&str> = [&SECTIONS[..], &TOOLS, &Size::WORDS].concat();
        self.0.iter().all(|word| reserved.contains(&word.as_str()) || name.contains(word))
    }

    fn selects_case(&self, case: &Case) -> bool {
        self.selects(&SECTIONS, "compare")
            && self.selects(&Size::WORDS, case.size.word())
            && self.matches(&case.name)
    }

    /// Only the comparison has other tools and kinds of case.
    fn selects_command(&self, section: &str, arguments: &str) -> bool {
        let is_named: bool = self.0.iter().any(|word| word == section);
        let names_a_kind: bool = self.0.iter().any(|word| Size::WORDS.contains(&word.as_str()));
        let is_implied: bool =
            self.selects(&SECTIONS, section) && self.selects(&TOOLS, "murphy") && !names_a_kind;
        (is_named || is_implied) && self.matches(arguments)
    }

    fn tasks(&self, section: &str, tasks: &'static [Task]) -> Vec<&'static Task> {
        tasks.iter().filter(|task| self.selects_command(section, task.arguments)).collect()
    }

    fn commands(&self, section: &str, commands: &[&'static str]) -> Vec<&'static str> {
        commands.iter().copied().filter(|command| self.selects_command(section, command)).collect()
    }
}

fn main() -> ExitCode {
    let Some(filter) = timing::filters().map(Filter) else { return ExitCode::SUCCESS };
    let cases: Vec<Case> = cases::all().filter(|case| filter.selects_case(case)).collect();
    let tables: [(&str, Vec<&Task>); 3] = [
        ("Larger instances of the compared protocols", filter.tasks("fixed", &tasks::FIXED)),
        ("Protocols at their real bounds", filter.tasks("protocols", &tasks::PROTOCOLS)),
        ("The hardest instances", filter.tasks("hard", &tasks::HARD)),
    ];
    let broken: Vec<&str> = filter.commands("bugs", &tasks::BUGS);
    let raced: Vec<&str> = filter.commands("engines", &tasks::ENGINES);
    let is_selected = |it: &&progress::Protocol| filter.selects_command("progress", it.name);
    let lively: Vec<&progress::Protocol> = progress::PROTOCOLS.iter().filter(is_selected).collect();
    let has_tasks: bool = tables.iter().any(|(_, tasks)| !tasks.is_empty()) || !lively.is_empty();
    if cases.is_empty() && !has_tasks && broken.is_empty() && raced.is_empty() {
        eprintln!("no case matches {:?}", filter.0);
        return ExitCode::FAILURE;
    }

    report::print(&compare(cases, &filter));
    for (heading, tasks) in tables {
        murphy::print_tasks(heading, tasks.into_iter());
    }
    bugs::print(broken.into_iter());
    engines::print(raced.into_iter());
    progress::print(&lively);
    ExitCode::SUCCESS
}

fn compare(cases: Vec<Case>, filter: &Filter) -> Vec<Row> {
    let uses = |tool: &str| filter.selects(&TOOLS, tool);
    let mut stateright: Option<Stateright> = None;
    let run_tools = |case: Case| Row {
        spin: uses("spin").then(|| tools::spin(&case)),
        stateright: uses("stateright")
            .then(|| stateright.get_or_insert_with(Stateright::new).run(&case)),
        reduced: (uses("symmetry") && case.protocol.symmetric)
            .then(|| stateright.get_or_insert_with(Stateright::new).run_reduced(&case)),
        murphy: uses("murphy").then(|| check(&case)),
        case,
    };
    cases.into_iter().map(run_tools).collect()
}

fn check(case: &Case) -> Attempt {
    let arguments: String = case.murphy_arguments();
    if let (Size::Small, Some(states)) = (case.size, case.states) {
        let line = format!("murphy count {arguments} --json -");
        let report = timing::sandbox().run(&line).exits(0).json();
        assert_eq!(report["states"], states.to_string(), "{line}");
    }
    let expected: &str = if case.size == Size::Broken { "counterexample" } else { "safe" };
    murphy::attempt(&format!("check {arguments}"), expected)
}
