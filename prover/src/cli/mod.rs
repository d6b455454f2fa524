//! The `murphy` program: its commands, and which module runs each.

mod authoring;
mod backstop;
mod bulletin;
mod circuit;
mod conform;
mod engine;
mod exit;
mod expectation;
mod file_kind;
mod formula;
mod gate;
mod inspect;
mod interrupt;
mod lsp;
mod model;
mod options;
mod oracle;
mod output;
mod overrides;
mod pack;
mod paths;
mod quantum;
mod replay;
mod replay_progress;
mod report;
mod sample;
mod status_line;
mod test;
mod theory;
mod views;

use std::ffi::OsString;
use std::path::PathBuf;

use clap::{Args, CommandFactory, FromArgMatches as _, Parser, Subcommand};
use murphy_checker::base::lookout;
use murphy_formats::text::escape;

use crate::Error;
use crate::base::threads::on_big_stack;
use crate::base::{allowance, watch};
use crate::certify::AS_CHECKER;
use crate::formula::drat_trim;
use crate::report::outcome::Outcome;
pub use backstop::allocation_failed;
use exit::exit_code;
use file_kind::FileKind;
use options::Job;
use overrides::Overrides;
use paths::Paths;

/// Checks protocols, strands, theories, formulas and circuits. Every verdict is a certificate that
/// a separate checker has accepted.
#[derive(Parser)]
#[command(name = "murphy", version)]
#[command(after_help = "Examples:\n  murphy new protocol payments.mph\n  \
    murphy check payments.mph\n  murphy-check murphy-out")]
struct Program {
    #[command(subcommand)]
    command: Command,
}

#[derive(Subcommand)]
enum Command {
    /// Decide a model (.mph), a theory (.md), a formula (.cnf) or a circuit (.aig)
    #[command(after_help = "Examples:\n  \
        murphy check ledger.mph\n  \
        murphy check ledger.mph --set REPLICAS=3 --bound crashes=1 --html bug.html\n  \
        murphy check voting.md --drop Correct\n  \
        murphy check formula.cnf\n  \
        murphy check design.aig --bound events=20")]
    Check(Check),
    /// Count a protocol's reachable states, or a strand set's schedules
    #[command(after_help = "Example:\n  murphy count ledger.mph --bound events=3")]
    Count(model::Count),
    /// Look for a counterexample in seeded random schedules; never says "safe"
    #[command(after_help = "Example:\n  murphy sample ledger.mph --samples 100000 --seed 7")]
    Sample(sample::Sample),
    /// Replay a certificate, a package, a written timeline or a theory's countermodel
    #[command(after_help = "Examples:\n  \
        murphy replay release.wpk\n  \
        murphy replay ledger.mph timeline.txt\n  \
        murphy replay voting.md 01-Agreement.json")]
    Replay(Replay),
    /// Check that a real system's logs are timelines of a model
    #[command(after_help = "Examples:\n  \
        murphy conform raft.mph run.jsonl\n  \
        murphy conform raft.mph --per-node n1.jsonl n2.jsonl --node n1='Server[0]' --node n2='Server[1]'\n  \
        murphy conform raft.mph run.jsonl --confirm release.wpk")]
    Conform(conform::Conform),
    /// Turn a certificate or package into a page, a trace or a diagram
    #[command(after_help = "Example:\n  murphy report bug.wpk --html bug.html --itf bug.json")]
    Report(report::Report),
    /// Show a model's constants, bounds and properties, or a theory's formulas
    #[command(after_help = "Examples:\n  \
        murphy list ledger.mph\n  \
        murphy list voting.md --notation ascii")]
    List(List),
    /// Write a commented starter file
    New(authoring::New),
    /// Lay models out in the standard way
    Fmt(authoring::Fmt),
    /// Serve an editor: errors as you type, types, navigation, renaming and completion
    Lsp(lsp::Lsp),
    /// Run the expectations written in models' comments
    Test(test::Test),
    /// Verify that given certificates establish every expectation of a model
    Gate(gate::Gate),
    /// Look for a theory's countermodels in every frame up to given sizes
    #[command(after_help = "Example:\n  \
        murphy search voting.md --drop Correct --max-points 4 --countermodels found")]
    Search(theory::Search),
    /// Run the tour of built-in theories
    #[command(after_help = "Example:\n  murphy demo --brief")]
    Demo(theory::Demo),
    /// Turn a solver's proof or assignment, or a circuit's witness, into a certificate
    #[command(after_help = "Examples:\n  \
        murphy import formula.cnf.xz proof.drat\n  \
        murphy import design.aig witness.aig")]
    Import(formula::Import),
    /// Write a certificate's clausal obligations as DIMACS, DRAT and LRAT
    #[command(after_help = "Example:\n  murphy export release.wpk obligations")]
    Export(formula::Export),
    /// Gather certificates and packages into one package
    Pack(pack::Pack),
    /// Show what a file claims, unverified, or extract its contents
    Inspect(inspect::Inspect),
    /// Compile a model's schedules to a reversible circuit, and give its size
    #[command(after_help = "Example:\n  murphy oracle counter.mph --length 4 --qasm oracle.qasm")]
    Oracle(oracle::Oracle),
    /// Print completions for a shell
    #[command(after_help = "Example:\n  \
        murphy completions bash > ~/.local/share/bash-completion/completions/murphy")]
    Completions { shell: clap_complete::Shell },
}

#[derive(Args)]
struct Check {
    /// The model, theory, formula or circuit
    file: PathBuf,
    /// Check only this property; repeat it for several [default: all]
    #[arg(long, value_name = "NAME")]
    property: Vec<String>,
    #[command(flatten)]
    job: Job,
    #[command(flatten)]
    overrides: Overrides,
    #[command(flatten)]
    model: model::CheckModel,
    #[command(flatten)]
    theory: theory::CheckTheory,
}

#[derive(Args)]
struct Replay {
    /// A certificate, a package, a model or a theory
    file: PathBuf,
    /// For a model, a file with a written timeline; for a theory, a countermodel's JSON
    witness: Option<PathBuf>,
    #[command(flatten)]
    job: Job,
    #[command(flatten)]
    overrides: Overrides,
    #[command(flatten)]
    timeline: replay::ReplayTimeline,
    #[command(flatten)]
    theory: theory::ReplayTheory,
}

#[derive(Args)]
struct List {
    /// The model or theory
    file: PathBuf,
    #[command(flatten)]
    overrides: Overrides,
    #[command(flatten)]
    theory: theory::ListTheory,
}

impl Command {
    /// Its limits, if it takes any. The others have only the default limit on memory.
    fn job(&self) -> Option<&Job> {
        match self {
            Self::Check(Check { job, .. })
            | Self::Count(model::Count { job, .. })
            | Self::Sample(sample::Sample { job, .. })
            | Self::Replay(Replay { job, .. })
            | Self::Conform(conform::Conform { job, .. })
            | Self::Search(theory::Search { job, .. })
            | Self::Demo(theory::Demo { job, .. })
            | Self::Import(formula::Import { job, .. })
            | Self::Oracle(oracle::Oracle { job, .. })
            | Self::Test(test::Test { job, .. }) => Some(job),
            Self::Report(_)
            | Self::List(_)
            | Self::New(_)
            | Self::Fmt(_)
            | Self::Lsp(_)
            | Self::Gate(_)
            | Self::Export(_)
            | Self::Pack(_)
            | Self::Inspect(_)
            | Self::Completions { .. } => None,
        }
    }

    /// Whether it looks for interrupts, and has something to say after one.
    fn watches(&self) -> bool {
        !matches!(self, Self::List(_) | Self::New(_) | Self::Fmt(_) | Self::Inspect(_))
    }
}

/// Runs the program on the process's arguments and gives the exit code.
pub fn run() -> u8 {
    if std::env::args_os().nth(1).is_some_and(|first| first == AS_CHECKER) {
        return murphy_checker::cli::run(std::env::args_os().skip(2).collect());
    }
    if std::env::args_os().nth(1).is_some_and(|first| first == drat_trim::AS_DRAT_TRIM) {
        return drat_trim::run(std::env::args_os().skip(1));
    }
    let (command, _emptied) = match begin() {
        Ok(begun) => begun,
        Err(error) => {
            output::note(&error.to_string());
            return exit_code(Outcome::from(&error));
        }
    };
    let outcome = on_big_stack(|| within_limits(&command)).unwrap_or_else(|error| {
        output::note(&error.to_string());
        Outcome::from(&error)
    });
    exit_code(outcome)
}

/// Reads the command line and prepares its paths. Help and usage errors end the process.
fn begin() -> Result<(Command, paths::Emptied), Error> {
    let arguments: Vec<OsString> = std::env::args_os().collect();
    let mut program = Program::command();
    let matches = program.try_get_matches_from_mut(&arguments).unwrap_or_else(|error| {
        if error.use_stderr() {
            paths::discard_earlier_results(&arguments);
        }
        // The parser repeats an argument as it is, so the error is made again from escaped ones.
        let escaped = arguments.iter().map(|argument| escape(&argument.to_string_lossy()));
        Program::command().try_get_matches_from(escaped).err().unwrap_or(error).exit()
    });
    let Program { command } = Program::from_arg_matches(&matches).unwrap_or_else(|it| it.exit());
    let emptied = Paths::new(&program, &matches).prepare();
    Ok((command, emptied.inspect_err(|_| paths::discard_earlier_results(&arguments))?))
}

/// Runs a command, and holds every part of it to its limits.
fn within_limits(command: &Command) -> Result<Outcome, Error> {
    // A server is no job: it mostly waits, and the timer would keep waking it.
    if let Command::Lsp(_) = command {
        return dispatch(command);
    }
    let job: Option<&Job> = command.job();
    let json = job.and_then(|job| job.json.as_deref());
    let (timeout, memory) = job.map_or((None, None), |job| (job.timeout, job.memory));
    backstop::begin(timeout, memory, json, backstop::inconclusive);
    backstop::install();
    if command.watches() {
        interrupt::catch();
    }
    let overdue = || allowance::for_work().overdue(allowance::is_handing_in());
    let result = lookout::during(Some(watch::lookout_for(overdue)), || dispatch(command));
    backstop::finish();
    if let (Err(Error::Stopped(reason)), Some(path)) = (&result, json)
        && backstop::withdraw_report()
    {
        let plain: String = anstream::adapter::strip_str(reason).to_string();
        let reason: &str = plain.trim_start_matches("inconclusive: ");
        output::write(path, crate::base::json::pretty(&backstop::inconclusive(reason)))?;
    }
    result
}

fn dispatch(command: &Command) -> Result<Outcome, Error> {
    theory::refuse_stray_flags(command)?;
    match command {
        Command::Check(check) => match FileKind::of(&check.file) {
            FileKind::Model => model::check(check),
            _ if check.model.any() => Err(views::only_for_models(&check.file)),
            FileKind::Theory => theory::check(check),
            FileKind::Formula => formula::check(check),
            FileKind::Circuit => circuit::check(check),
        },
        Command::Replay(replay) => match FileKind::of(&replay.file) {
            FileKind::Theory if replay.timeline.any() => Err(views::only_for_models(&replay.file)),
            FileKind::Theory => theory::replay(replay),
            _ => replay::replay(replay),
        },
        Command::List(list) => match FileKind::of(&list.file) {
            FileKind::Theory => theory::list(list),
            _ => authoring::list(list),
        },
        Command::Count(count) => model::count(count),
        Command::Sample(sample) => sample::sample(sample),
        Command::Conform(arguments) => conform::conform(arguments),
        Command::Report(report) => report::report(report),
        Command::New(new) => authoring::new(new),
        Command::Fmt(fmt) => authoring::fmt(fmt),
        Command::Lsp(_) => lsp::lsp(),
        Command::Test(test) => test::test(test),
        Command::Gate(gate) => gate::gate(gate),
        Command::Search(search) => theory::search(search),
        Command::Demo(demo) => theory::demo(demo),
        Command::Import(import) if file_kind::is_circuit(&import.cnf) => circuit::import(import),
        Command::Import(import) => formula::import(import),
        Command::Export(export) => formula::export(export),
        Command::Pack(pack) => pack::pack(pack),
        Command::Inspect(inspect) => inspect::inspect(inspect),
        Command::Oracle(oracle) => oracle::oracle(oracle),
        Command::Completions { shell } => {
            let mut script: Vec<u8> = Vec::new();
            clap_complete::generate(*shell, &mut Program::command(), "murphy", &mut script);
            output::print(&String::from_utf8_lossy(&script)).map(|()| Outcome::Success)
        }
    }
}
