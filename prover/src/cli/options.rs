//! The options that several commands share.

use std::path::{Path, PathBuf};
use std::sync::Once;
use std::time::Duration;

use clap::Args;
use murphy_checker::Limits;
use murphy_formats::manifest::Digest;

use super::output;
use crate::base::watch::Watch;
use crate::certify::{Certifier, Journal, checker_beside};

/// Where results go, and what a job may spend.
#[derive(Args, Clone, Debug)]
pub struct Job {
    /// Write certificates to this folder
    #[arg(long, value_name = "DIR", default_value = "murphy-out")]
    pub out: PathBuf,
    /// Write the report as JSON to this file, or with - to standard output alone
    #[arg(long, value_name = "PATH")]
    pub json: Option<PathBuf>,
    /// Stop, without a verdict, after this long
    #[arg(long, value_name = "SECONDS", value_parser = seconds)]
    pub timeout: Option<Duration>,
    /// Stop, without a verdict, rather than use more memory than this, such as 4G or 512M
    #[arg(long, value_name = "SIZE", value_parser = size)]
    pub memory: Option<u64>,
    /// Use this many threads; the certificates are the same at any number [default: every core]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u16).range(1..))]
    pub jobs: Option<u16>,
    /// Run this checker instead of the murphy-check beside murphy
    #[arg(long, value_name = "PATH")]
    pub checker: Option<PathBuf>,
    /// Start a new job, ignoring what an unfinished one recorded in the output folder
    #[arg(long)]
    pub retry: bool,
    /// Raise or lower a limit that murphy-check has as --max-NAME, such as work=50000000000
    #[arg(long, value_name = "NAME=N", value_parser = limit)]
    pub limit: Vec<(String, u64)>,
}

impl Job {
    /// The kernel's limits, with the number of threads.
    pub fn limits(&self) -> Limits {
        limits(self.jobs, &self.limit)
    }

    /// A watch whose time starts now.
    pub fn watch(&self) -> Watch {
        Watch::new(self.timeout, self.memory)
    }

    /// Where certificates go, and which checker judges them.
    pub fn certifier(&self) -> Certifier {
        let checker = choose_checker(self.checker.as_deref());
        Certifier { out: self.out.clone(), checker, limits: self.limits() }
    }

    /// The journal of the job on `claim`: an unfinished job's, unless this is a retry.
    pub fn journal(&self, claim: Digest) -> Journal {
        if self.retry { Journal::fresh(&self.out, claim) } else { Journal::open(&self.out, claim) }
    }
}

/// The kernel's limits, after `--jobs` and each `--limit`.
pub(super) fn limits(jobs: Option<u16>, given: &[(String, u64)]) -> Limits {
    let mut limits = Limits::default();
    limits.jobs = jobs.map_or(limits.jobs, usize::from);
    for (flag, field) in limits.flags() {
        *field = given.iter().rfind(|given| given.0 == flag).map_or(*field, |given| given.1);
    }
    limits
}

/// The checker that was `given`, or the one beside this program, or else this program itself.
pub(super) fn choose_checker(given: Option<&Path>) -> Option<PathBuf> {
    static SAID: Once = Once::new();
    given.map(Path::to_path_buf).or_else(checker_beside).or_else(|| {
        SAID.call_once(|| {
            output::note(
                "note: there is no murphy-check beside murphy, \
                 so the same kernel runs in a fresh process of murphy",
            );
        });
        std::env::current_exe().ok()
    })
}

/// The value of `--limit`, as a flag of the checker and its number.
pub(super) fn limit(text: &str) -> Result<(String, u64), String> {
    let (name, number) = text.split_once('=').ok_or("expected NAME=N")?;
    let flag = format!("--max-{}", name.trim_start_matches("--").trim_start_matches("max-"));
    let mut limits = Limits::default();
    let flags: Vec<&str> = limits.flags().into_iter().map(|(flag, _)| flag).collect();
    if !flags.contains(&flag.as_str()) {
        return Err(format!("the limits are {}", flags.join(", ").replace("--max-", "")));
    }
    let number = number.parse::<u64>().ok().filter(|&number| number > 0);
    Ok((flag, number.ok_or("expected a positive integer")?))
}

fn seconds(text: &str) -> Result<Duration, String> {
    let seconds = text.parse::<f64>().ok().filter(|&seconds| seconds > 0.0 && seconds.is_finite());
    let seconds = seconds.ok_or("expected a positive, finite number of seconds")?;
    Ok(Duration::try_from_secs_f64(seconds).unwrap_or(Duration::MAX))
}

fn size(text: &str) -> Result<u64, String> {
    let (number, unit) = text.split_at(text.find(char::is_alphabetic).unwrap_or(text.len()));
    let power: i32 = match unit.to_ascii_uppercase().as_str() {
        "" | "B" => 0,
        "K" | "KB" | "KIB" => 1,
        "M" | "MB" | "MIB" => 2,
        "G" | "GB" | "GIB" => 3,
        "T" | "TB" | "TIB" => 4,
        _ => return Err(format!("unknown unit `{unit}`; use K, M, G or T")),
    };
    let bytes = number.trim().parse::<f64>().map(|number| number * 1024f64.powi(power));
    let bytes = bytes.ok().filter(|&bytes| bytes >= 1.0);
    bytes.map(|bytes| bytes as u64).ok_or_else(|| "expected a size such as 4G or 512M".into())
}
