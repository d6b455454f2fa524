//! The tour, and Bracha's broadcast over every frame of up to five points, each with all checking.
//!
//! `cargo bench --workspace --bench theories`. Each command runs several times in an empty folder.
//! CPU time includes the checker's process.

mod timing;

use std::time::Instant;

/// A name, a command, what it must say, and the number of runs.
const CASES: [(&str, &str, &str, usize); 2] = [
    ("tour", "murphy demo --brief", "30 scenarios, 81 property results, 22 countermodels", 9),
    (
        "bracha",
        "murphy search corpus/bracha.md --max-points 5 --max-values 2 --max-stages 1 --timeout 600",
        "Frames: 1094 checked (263 consistent, 831 inconsistent, 0 undecided)",
        3,
    ),
];

/// The user and system time of every process that this one has waited for.
fn children_seconds() -> f64 {
    let mut usage = std::mem::MaybeUninit::<libc::rusage>::uninit();
    // SAFETY: the call fills `usage` in, and says that it has.
    let usage: libc::rusage = unsafe {
        assert_eq!(libc::getrusage(libc::RUSAGE_CHILDREN, usage.as_mut_ptr()), 0);
        usage.assume_init()
    };
    [usage.ru_utime, usage.ru_stime]
        .iter()
        .map(|time| time.tv_sec as f64 + time.tv_usec as f64 / 1e6)
        .sum()
}

fn median(mut samples: Vec<f64>) -> f64 {
    samples.sort_by(f64::total_cmp);
    samples[samples.len() / 2]
}

fn main() {
    // `cargo test --all-targets` runs this too, without the flag.
    if !std::env::args().any(|argument| argument == "--bench") {
        return;
    }
    for (name, command, expected, runs) in CASES {
        let (mut walls, mut processors): (Vec<f64>, Vec<f64>) = (Vec::new(), Vec::new());
        let mut bytes: u64 = 0;
        for _ in 0..runs {
            let sandbox = timing::sandbox();
            let (started, before) = (Instant::now(), children_seconds());
            sandbox.run(command).exits(0).says(expected);
            walls.push(started.elapsed().as_secs_f64());
            processors.push(children_seconds() - before);
            let written =
                std::fs::read_dir(sandbox.path("murphy-out")).unwrap().map(Result::unwrap);
            let certificates =
                written.filter(|entry| entry.path().extension() == Some("wcert".as_ref()));
            bytes = certificates.map(|entry| entry.metadata().unwrap().len()).sum();
        }
        let (wall, processor, megabytes) = (median(walls), median(processors), bytes as f64 / 1e6);
        println!(
            "{name}: {wall:.2} s wall, {processor:.2} s CPU (medians of {runs}), \
             {megabytes:.1} MB of certificates"
        );
    }
}
