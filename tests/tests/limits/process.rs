//! Threads, address space, signals and children.

use std::os::unix::process::CommandExt as _;
use std::process::{Child, Command, Stdio};

use libc::{BPF_ABS, BPF_JEQ, BPF_JMP, BPF_JSET, BPF_LD, BPF_RET, BPF_W, sock_filter};

use super::{eventually, sandbox, write_script};
use crate::support::{Ran, Sandbox, repository};

const SMALL_JOBS: [(&str, i32); 7] = [
    ("murphy check corpus/counter.mph", 1),
    ("murphy check corpus/counter.mph --set ATOMIC=true --timeout 600 --memory 1G", 0),
    ("murphy count corpus/two_phase.mph --bound events=2", 0),
    ("murphy sample corpus/counter.mph", 1),
    ("murphy check corpus/voting.md", 0),
    ("murphy search corpus/voting.md --max-points 2 --max-stages 1", 0),
    ("murphy-check murphy-out --timeout 600", 0),
];

/// Has the system kill the command, or any child of it, that starts a thread.
fn forbid_threads(command: &mut Command) -> &mut Command {
    let rule = |code: u32, k: u32, jt: u8, jf: u8| sock_filter { code: code as u16, jt, jf, k };
    let load = |offset: usize| rule(BPF_LD | BPF_W | BPF_ABS, offset as u32, 0, 0);
    let mut rules = [
        load(std::mem::offset_of!(libc::seccomp_data, nr)),
        // A filter cannot see this call's flags. Without it, the C library uses the older one.
        rule(BPF_JMP | BPF_JEQ, libc::SYS_clone3 as u32, 0, 1),
        rule(BPF_RET, libc::SECCOMP_RET_ERRNO | libc::ENOSYS as u32, 0, 0),
        rule(BPF_JMP | BPF_JEQ, libc::SYS_clone as u32, 0, 3),
        load(std::mem::offset_of!(libc::seccomp_data, args)),
        rule(BPF_JMP | BPF_JSET, libc::CLONE_THREAD as u32, 0, 1),
        rule(BPF_RET, libc::SECCOMP_RET_KILL_PROCESS, 0, 0),
        rule(BPF_RET, libc::SECCOMP_RET_ALLOW, 0, 0),
    ];
    // SAFETY: the closure makes two system calls, on memory that it owns.
    unsafe {
        command.pre_exec(move || {
            let program = libc::sock_fprog { len: rules.len() as u16, filter: rules.as_mut_ptr() };
            libc::prctl(libc::PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0);
            match libc::prctl(libc::PR_SET_SECCOMP, libc::SECCOMP_MODE_FILTER, &program) {
                0 => Ok(()),
                _ => Err(std::io::Error::last_os_error()),
            }
        })
    }
}

fn signal(child: &Child, signal: i32) {
    // SAFETY: the child has not been reaped, so the id is still its own.
    assert_eq!(unsafe { libc::kill(child.id() as i32, signal) }, 0);
}

/// The id that the script has written to the file `id`.
fn id_from_script(sandbox: &Sandbox) -> u32 {
    eventually(|| std::fs::read_to_string(sandbox.path("id")).ok()?.trim().parse().ok())
}

fn is_running(id: u32) -> bool {
    std::fs::read_to_string(format!("/proc/{id}/stat")).is_ok_and(|stat| !stat.contains(") Z "))
}

#[test]
fn one_job_starts_no_thread() {
    let sandbox = sandbox();
    for (line, code) in SMALL_JOBS {
        Ran::of(forbid_threads(&mut sandbox.command(&format!("{line} --jobs 1")))).exits(code);
    }
    let mut two_jobs = sandbox.command("murphy check corpus/counter.mph --jobs 2");
    Ran::of(forbid_threads(&mut two_jobs)).dies_of(libc::SIGSYS);
}

#[test]
fn small_jobs_fit_a_small_address_space_at_any_number_of_cores() {
    let sandbox = sandbox();
    for (line, code) in SMALL_JOBS {
        sandbox.shell(&format!("ulimit -v 1000000; {line} --jobs 128")).exits(code);
    }
}

#[test]
fn running_out_of_address_space_is_inconclusive() {
    let sandbox = sandbox();
    sandbox.write("wide.mph", "protocol \"wide\"; const ALL = [0; 100000000]; node A { }");
    let line = "ulimit -v 1000000; murphy check wide.mph --limit steps=900000000 --json -";
    let report = sandbox.shell(line).exits(3).says("no more memory").json();
    assert_eq!(report["verdict"], "inconclusive");
}

#[test]
fn a_hang_up_interrupts_a_run_unless_it_was_started_by_nohup() {
    let sandbox = sandbox();
    write_script(
        &sandbox,
        "echo $$ >id; until [ -e go ]; do sleep 0.02; done; exec bin/murphy-check \"$@\"",
    );
    // The first expectation is held at the checker until the signal is sent.
    let twice = "protocol \"p\"; node A { } invariant P: true;\n// expect: safe\n// expect: safe";
    sandbox.write("m.mph", twice);
    for (starter, code) in [("nohup", 0), ("env", 3)] {
        let mut command = Command::new(starter);
        command.args(["bin/murphy", "test", "m.mph", "--checker", "./script"]);
        // SAFETY: this is one system call. The tests may themselves be running under `nohup`.
        unsafe {
            command.pre_exec(|| {
                libc::signal(libc::SIGHUP, libc::SIG_DFL);
                Ok(())
            })
        };
        let mut child =
            command.current_dir(sandbox.path("")).stdout(Stdio::null()).spawn().unwrap();
        id_from_script(&sandbox);
        signal(&child, libc::SIGHUP);
        sandbox.write("go", "");
        assert_eq!(child.wait().unwrap().code(), Some(code), "{starter}");
        sandbox.shell("rm id go").exits(0);
    }
}

#[test]
fn the_checker_does_not_outlive_a_killed_prover() {
    let slow = repository("tests/cases/limits/tup.wcert");
    let slow = format!("bin/murphy-check --max-steps 100000000 '{}'", slow.display());
    // The second is the child of a script, which no signal from the system reaches. It says that it
    // has begun by opening the pipe.
    let behind_script = format!("mkfifo pipe; {slow} pipe & : >pipe; echo $! >id; wait");
    for body in ["echo $$ >id; exec sleep 600", &behind_script] {
        let sandbox = sandbox();
        write_script(&sandbox, body);
        let line = "murphy check corpus/counter.mph --checker ./script";
        let mut prover = sandbox.command(line).spawn().unwrap();
        let checker: u32 = id_from_script(&sandbox);
        assert!(is_running(checker));
        signal(&prover, libc::SIGKILL);
        prover.wait().unwrap();
        eventually(|| (!is_running(checker)).then_some(()));
    }
}
