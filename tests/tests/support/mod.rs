//! Runs the two programs in a scratch folder, as a user would.

// Each test program and benchmark uses only some of these.
#![allow(dead_code)]

use std::os::unix::process::ExitStatusExt as _;
use std::path::{Path, PathBuf};
use std::process::{Command, ExitStatus};

use tempfile::TempDir;

/// A path in the repository.
pub fn repository(path: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).parent().unwrap().join(path)
}

/// The text of a page of the manual, such as `guide/tutorial.md`.
pub fn page(name: &str) -> String {
    let path = repository("docs").join(name);
    std::fs::read_to_string(&path).unwrap_or_else(|error| panic!("{}: {error}", path.display()))
}

/// A scratch folder that holds `corpus`, and `bin` with both programs under their real names.
pub struct Sandbox(TempDir);

/// A program that has run. What it printed is reached only by saying how it must have exited, so
/// no test can pass on a crash, or on another verdict than it meant.
#[must_use]
pub struct Ran {
    command: String,
    status: ExitStatus,
    ended: Ended,
}

/// What a program printed.
#[derive(Debug, PartialEq, Eq)]
pub struct Ended {
    pub stdout: String,
    pub stderr: String,
}

impl Sandbox {
    pub fn new() -> Self {
        let murphy = Path::new(env!("CARGO_BIN_EXE_test-murphy"));
        // Beside the programs, so that they can be linked rather than copied.
        let sandbox = Self(TempDir::new_in(murphy.parent().unwrap()).unwrap());
        std::fs::create_dir(sandbox.path("bin")).unwrap();
        std::fs::hard_link(murphy, sandbox.path("bin/murphy")).unwrap();
        let checker = env!("CARGO_BIN_EXE_test-murphy-check");
        std::fs::hard_link(checker, sandbox.path("bin/murphy-check")).unwrap();
        std::os::unix::fs::symlink(repository("corpus"), sandbox.path("corpus")).unwrap();
        sandbox
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    pub fn write(&self, name: &str, content: impl AsRef<[u8]>) {
        std::fs::create_dir_all(self.path(name).parent().unwrap()).unwrap();
        std::fs::write(self.path(name), content).unwrap();
    }

    pub fn read(&self, name: &str) -> String {
        std::fs::read_to_string(self.path(name)).unwrap()
    }

    /// A command line such as `murphy check corpus/ledger.mph`, split as a shell would.
    pub fn command(&self, line: &str) -> Command {
        let words = shlex::split(line).unwrap();
        let mut command = Command::new(self.path("bin").join(&words[0]));
        command.args(&words[1..]).current_dir(self.0.path());
        command
    }

    pub fn run(&self, line: &str) -> Ran {
        Ran::of(&mut self.command(line))
    }

    /// Runs a shell script, with both programs on the `PATH`.
    pub fn shell(&self, script: &str) -> Ran {
        let path = format!("{}:{}", self.path("bin").display(), std::env::var("PATH").unwrap());
        Ran::of(Command::new("sh").args(["-ec", script]).env("PATH", path).current_dir(&self.0))
    }
}

impl Ran {
    pub fn of(command: &mut Command) -> Self {
        let output = command.output().unwrap();
        let ended = Ended {
            stdout: String::from_utf8_lossy(&output.stdout).into(),
            stderr: String::from_utf8_lossy(&output.stderr).into(),
        };
        Self { command: format!("{command:?}"), status: output.status, ended }
    }

    #[track_caller]
    pub fn exits(self, code: i32) -> Ended {
        assert!(self.status.code() == Some(code), "expected the exit code {code}: {self}");
        self.ended
    }

    #[track_caller]
    pub fn dies_of(self, signal: i32) -> Ended {
        assert!(self.status.signal() == Some(signal), "expected the signal {signal}: {self}");
        self.ended
    }
}

impl std::fmt::Display for Ran {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let Ended { stdout, stderr } = &self.ended;
        write!(f, "{}\n{}\n{stdout}\n{stderr}", self.command, self.status)
    }
}

impl Ended {
    /// Asserts that either stream holds `text`.
    #[track_caller]
    pub fn says(self, text: &str) -> Self {
        let found = self.stdout.contains(text) || self.stderr.contains(text);
        assert!(found, "no `{text}` in:\n{}\n{}", self.stdout, self.stderr);
        self
    }

    #[track_caller]
    pub fn json(&self) -> serde_json::Value {
        serde_json::from_str(&self.stdout).unwrap_or_else(|error| panic!("{error}: {self:?}"))
    }
}
