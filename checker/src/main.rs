//! The `murphy-check` binary.

#![forbid(unsafe_code)]

fn main() -> std::process::ExitCode {
    murphy_checker::cli::run(std::env::args_os().skip(1).collect()).into()
}
