//! Times `murphy check` beside Spin and Stateright, and prints Markdown tables.
//! `docs/reference/performance.md` has the method and the filters.

mod cases;
mod report;
#[path = "../timing/mod.rs"]
mod timing;
mod tools;

use std::process::ExitCode;

use cases::{Case, Size};
use report::Row;
use timing::murphy::{self, Attempt, Deadline};
use timing::support::Sandbox;
use tools::Stateright;

const SECTIONS: [&str; 2] = ["compare", "fixed"];
const TOOLS: [&str; 3] = ["murphy", "spin", "stateright"];

fn main() -> ExitCode {
    let Some(words) = timing::filters() else { return ExitCode::SUCCESS };
    let words: Vec<&str> = words.iter().map(String::as_str).collect();
    // Naming none of a group selects all of it.
    let selects = |group: &[&str], name: &str| -> bool {
        words.contains(&name) || !words.iter().any(|word| group.contains(word))
    };
    let parts = || words.iter().filter(|word| !SECTIONS.contains(word) && !TOOLS.contains(word));
    let cases: Vec<Case> = cases::all()
        .filter(|case| selects(&SECTIONS, "compare") && parts().all(|word| case.matches(word)))
        .collect();
    let fixed: Vec<&Deadline> = (cases::FIXED.iter())
        .filter(|_| selects(&SECTIONS, "fixed") && selects(&TOOLS, "murphy"))
        .filter(|deadline| parts().all(|word| deadline.arguments.contains(word)))
        .collect();
    if cases.is_empty() && fixed.is_empty() {
        eprintln!("no case matches {words:?}");
        return ExitCode::FAILURE;
    }

    let mut stateright: Option<Stateright> = None;
    let run_tools = |case: Case| Row {
        spin: selects(&TOOLS, "spin").then(|| tools::spin(&case)),
        stateright: selects(&TOOLS, "stateright")
            .then(|| stateright.get_or_insert_with(Stateright::build).run(&case)),
        murphy: selects(&TOOLS, "murphy").then(|| check(&case)),
        case,
    };
    report::print(&cases.into_iter().map(run_tools).collect::<Vec<Row>>());
    murphy::print_deadlines("Murphy alone, at the bounds in the files", fixed.into_iter());
    ExitCode::SUCCESS
}

fn check(case: &Case) -> Attempt {
    let arguments: String = case.murphy_arguments();
    if let (Size::Small, Some(states)) = (case.size, case.states) {
        let line = format!("murphy count {arguments} --timeout {} --json -", timing::TIME_CAP);
        let report = Sandbox::new().run(&line).exits(0).json();
        assert_eq!(report["states"], states.to_string(), "{line}");
    }
    let expected: &str = if case.size == Size::Broken { "counterexample" } else { "safe" };
    murphy::attempt(&format!("check {arguments}"), expected)
}
