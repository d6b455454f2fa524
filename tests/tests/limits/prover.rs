//! `--timeout` and `--memory`, in each phase of a command.

use std::fs::File;
use std::process::Stdio;

use serde_json::Value;

use super::{sandbox, write_script};
use crate::support::Sandbox;

const MEBIBYTE: u64 = 1 << 20;

/// A model that takes minutes to load, once the limits on steps are lifted.
const SLOW_TO_LOAD: &str = r#"protocol "slow";
const SUM = sum(sum(i % 7 + j for i in 0..100000) for j in 0..100000);
node A { }
invariant P: SUM > 0;
// expect: safe
"#;
const NO_STEP_LIMITS: &str = "--limit steps=1000000000000 --limit items=1000000000000";

/// The exit code of a command, and the peak memory of it or any of its children.
#[expect(clippy::zombie_processes, reason = "`wait4` reaps it")]
fn measure(sandbox: &Sandbox, line: &str) -> (i32, u64) {
    let child = sandbox.command(line).stdout(Stdio::null()).stderr(Stdio::null()).spawn().unwrap();
    let id = child.id() as libc::pid_t;
    let mut status = 0;
    // SAFETY: zeros are a valid `rusage`, and both pointers are valid.
    let usage = unsafe {
        let mut usage: libc::rusage = std::mem::zeroed();
        assert_eq!(libc::wait4(id, &mut status, 0, &mut usage), id);
        usage
    };
    assert!(libc::WIFEXITED(status), "{line}");
    (libc::WEXITSTATUS(status), usage.ru_maxrss as u64 * 1024)
}

#[track_caller]
fn assert_inconclusive(report: &Value, reason: &str) {
    assert_eq!(report["verdict"], "inconclusive", "{report}");
    assert!(report["reason"].as_str().unwrap().contains(reason), "{report}");
}

#[test]
fn memory_is_kept_within_a_quarter() {
    let sandbox = sandbox();
    sandbox.write("wide.mph", "protocol \"wide\"; const ALL = [0; 40000000]; node A { }");
    sandbox.write("huge.wpk", murphy_formats::container::MAGIC);
    File::options().write(true).open(sandbox.path("huge.wpk")).unwrap().set_len(1 << 30).unwrap();
    for command in [
        "replay huge.wpk",
        "check cases/nodes.mph --set N=2000 --jobs 1",
        "check cases/nodes.mph --set N=300 --jobs 4",
        "count cases/nodes.mph --set N=2000",
        "sample cases/nodes.mph --set N=2000",
        "oracle cases/nodes.mph --set N=2000 --length 2",
        "check cases/clock.mph --set T=86400000 --timeout 1",
        // One allocation, in which nothing looks at the limits.
        "check wide.mph --limit steps=100000000",
    ] {
        let (code, peak) =
            measure(&sandbox, &format!("murphy {command} --memory 64M --json r.json"));
        assert!(peak <= 80 * MEBIBYTE, "{command} took {peak} bytes");
        let report: Value = serde_json::from_str(&sandbox.read("r.json")).unwrap();
        // Deciding the model within the limit is as good.
        if code != 0 {
            assert_eq!(code, 3, "{command}");
            assert_inconclusive(&report, "");
        }
        std::fs::remove_file(sandbox.path("r.json")).unwrap();
    }
}

#[test]
fn the_time_limit_covers_loading_and_counting() {
    let sandbox = sandbox();
    sandbox.write("slow.mph", SLOW_TO_LOAD);
    let options = format!("{NO_STEP_LIMITS} --timeout 0.01 --json -");
    for command in ["check slow.mph", "count cases/repeat.mph --set K=10000000"] {
        let report = sandbox.run(&format!("murphy {command} {options}")).exits(3).json();
        assert_inconclusive(&report, "time limit");
    }

    sandbox.write("then.mph", "protocol \"quick\"; node A { }\n// expect: 1 states");
    let options = options.replace("0.01", "1");
    let report = sandbox.run(&format!("murphy test slow.mph then.mph {options}")).exits(3).json();
    assert!(report["results"][0]["found"].as_str().unwrap().contains("time limit"), "{report}");
    assert_eq!(report["results"][1]["file"], "then.mph");
}

#[test]
fn the_library_stops_while_it_loads() {
    let mut options = murphy::model::Options::default();
    options.memory = Some(1);
    let error =
        murphy::model::check(&murphy::model::Model::new(SLOW_TO_LOAD), &options).unwrap_err();
    assert!(
        matches!(&error, murphy::Error::Stopped(why) if why.contains("memory limit")),
        "{error}"
    );
}

#[test]
fn a_run_that_waits_for_ever_is_ended_with_its_report() {
    let sandbox = sandbox();
    sandbox.write("f.cnf", "p cnf 1 2\n1 0\n-1 0\n");
    let mut command = sandbox.command("murphy import f.cnf - --timeout 0.1 --json -");
    let report = File::create(sandbox.path("r.json")).unwrap();
    let mut child =
        command.stdin(Stdio::piped()).stdout(report).stderr(Stdio::null()).spawn().unwrap();
    let _silent_pipe = child.stdin.take();
    assert_eq!(child.wait().unwrap().code(), Some(3));
    assert_inconclusive(&serde_json::from_str(&sandbox.read("r.json")).unwrap(), "time limit");
}

#[test]
fn the_checker_is_held_to_the_time_and_the_memory() {
    let sandbox = sandbox();
    let line = "murphy check corpus/counter.mph --set ATOMIC=true --checker ./script --json -";
    write_script(&sandbox, "exec sleep 600");
    let report = sandbox.run(&format!("{line} --timeout 1")).exits(3).json();
    assert_inconclusive(&report, "time limit");

    write_script(&sandbox, "exec tail /dev/zero");
    let report = sandbox.run(&format!("{line} --memory 64M")).exits(3).json();
    assert_inconclusive(&report, "memory limit was reached while the checker ran");
}

#[test]
fn a_command_without_the_limits_refuses_them() {
    let sandbox = sandbox();
    for command in ["pack a", "export a b", "report a", "inspect a", "list a", "fmt a"] {
        for option in ["--timeout", "--memory"] {
            sandbox.run(&format!("murphy {command} {option} 1")).exits(2).says(option);
        }
    }
}
