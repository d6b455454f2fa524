//! The options that several commands share.

use std::path::PathBuf;
use std::time::Duration;

use clap::Args;
use murphy_checker::Limits;

use crate::archive::Notary;
use crate::watch::Watch;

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
}

impl Job {
    /// The kernel's limits, with the number of threads.
    pub fn limits(&self) -> Limits {
        let mut limits = Limits::default();
        limits.jobs = self.jobs.map_or(limits.jobs, usize::from);
        limits
    }

    /// A watch whose time starts now.
    pub fn watch(&self) -> Watch {
        Watch::new(self.timeout, self.memory)
    }

    /// Where certificates go, and which checker judges them.
    pub fn notary(&self) -> Notary {
        Notary { out: self.out.clone(), checker: self.checker.clone(), limits: self.limits() }
    }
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
