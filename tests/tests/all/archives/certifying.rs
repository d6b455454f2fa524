//! A certificate is written only whole, and only once the checker has accepted it.

use std::fs;
use std::io::{BufRead as _, BufReader};
use std::os::fd::FromRawFd as _;
use std::os::unix::fs::PermissionsExt as _;
use std::os::unix::process::CommandExt as _;
use std::process::Stdio;
use std::ptr::{null, null_mut};
use std::time::Duration;

use murphy::Error;
use murphy::certify::Certifier;

use super::names;
use crate::formulas::{assigning, package};
use crate::support::Sandbox;

fn certifier(sandbox: &Sandbox, checker: &str) -> Certifier {
    let checker = Some(sandbox.path(checker));
    Certifier { out: sandbox.path("out"), checker, limits: Default::default() }
}

/// Makes `fake` a program. Another process writes it, since a file that one of this process's
/// children has inherited open cannot be run.
fn fake_checker(sandbox: &Sandbox, script: &str) {
    sandbox.write("fake.txt", format!("#!/bin/sh\ncd \"$(dirname \"$0\")\"\n{script}\n"));
    sandbox.shell("cp fake.txt fake; chmod +x fake").exits(0);
}

#[test]
fn a_certificate_gets_its_name_only_once_it_is_accepted() {
    let sandbox = Sandbox::new();
    let mut certifier = certifier(&sandbox, "bin/murphy-check");
    let error = certifier.certify(&[assigning(1, true), assigning(2, false)]).unwrap_err();
    assert!(matches!(&error, Error::Refuted(why) if why.contains("falsifies")), "{error}");
    assert_eq!(names(&sandbox, "out"), [""; 0]);

    let accepted = certifier.certify(&[assigning(2, true), assigning(1, true)]).unwrap();
    let id = assigning(2, true).question.id().to_string();
    assert_eq!((&accepted[0].claim, accepted[0].answer.word()), (&id, "satisfiable"));
    assert_eq!(accepted[0].path, sandbox.path(&format!("out/satisfiable-{}.wcert", &id[..16])));
    assert_eq!(accepted[0].facts.iter().next(), Some(("variables", &["2".to_owned()][..])));
    let package = certifier.package(&accepted, "a report\x1b[0m\n").unwrap();
    assert_eq!(package, accepted[0].path.with_extension("wpk"));
    sandbox.run("murphy-check out").exits(0).says("OK: 4 accepted");

    certifier.limits.file_bytes = 10;
    assert!(matches!(certifier.certify(&[assigning(3, true)]), Err(Error::Stopped(_))));
    assert_eq!(names(&sandbox, "out").len(), 3);
}

#[test]
fn a_missing_lying_or_dying_checker_establishes_nothing() {
    let sandbox = Sandbox::new();
    let certify = || certifier(&sandbox, "fake").certify(&[assigning(1, true)]);
    assert!(matches!(certify(), Err(Error::Invalid(why)) if why.contains("cannot run")));
    sandbox.write("other.wcert", assigning(2, true).to_bytes());
    for script in [
        "exit 0",
        "echo ACCEPTED",
        "exit 1",
        "kill -SEGV $$",
        "bin/murphy-check --json other.wcert",
        "bin/murphy-check \"$@\"; exit 1",
        "bin/murphy-check \"$@\" other.wcert",
        "bin/murphy-check \"$@\" | sed s/satisfiable/unsatisfiable/",
        "bin/murphy-check \"$@\" | sed s/null/3/",
    ] {
        fake_checker(&sandbox, script);
        assert!(matches!(certify(), Err(Error::Refuted(_))), "{script}");
    }
    for script in ["kill -TERM $$", "kill -KILL $$", "exit 130", "exit 3"] {
        fake_checker(&sandbox, script);
        assert!(matches!(certify(), Err(Error::Stopped(_))), "{script}");
    }
    assert_eq!(names(&sandbox, "out"), [""; 0]);
    fake_checker(&sandbox, "bin/murphy-check \"$@\"");
    certify().unwrap();
}

#[test]
fn without_a_checker_beside_it_the_prover_runs_itself_and_says_so_once() {
    let sandbox = Sandbox::new();
    sandbox.write("good.wcert", assigning(1, true).to_bytes());
    sandbox.write("bad.wcert", assigning(1, false).to_bytes());
    assert_eq!(sandbox.run("murphy pack good.wcert").exits(0).stderr, "");
    fs::remove_file(sandbox.path("bin/murphy-check")).unwrap();
    let ended = sandbox.run("murphy pack good.wcert").exits(0);
    assert_eq!(ended.stderr.matches("fresh process").count(), 1);
    sandbox.run("murphy pack bad.wcert").exits(2).says("falsifies");
}

#[test]
fn ctrl_c_during_the_check_is_no_rejection() {
    let sandbox = Sandbox::new();
    sandbox.write("a.wcert", assigning(1, true).to_bytes());
    fake_checker(&sandbox, "touch started; exec sleep 60");
    let mut command = sandbox.command("murphy pack a.wcert --checker ./fake");
    let mut child = command.process_group(0).stderr(Stdio::piped()).spawn().unwrap();
    while !sandbox.path("started").exists() && child.try_wait().unwrap().is_none() {
        std::thread::sleep(Duration::from_millis(5));
    }
    // SAFETY: it takes no pointer, and the group is the one made above.
    unsafe { libc::killpg(child.id() as i32, libc::SIGINT) };
    let output = child.wait_with_output().unwrap();
    assert_eq!(output.status.code(), Some(3));
    assert!(String::from_utf8_lossy(&output.stderr).contains("interrupted"));
}

#[test]
fn a_full_disk_or_a_kill_in_mid_write_leaves_the_old_file() {
    let sandbox = Sandbox::new();
    sandbox.write("big.wpk", package(&[assigning(1, true)], &"long ".repeat(1000)));
    let old = package(&[assigning(2, true)], "");
    sandbox.write("out/release.wpk", &old);
    let pack = "ulimit -c 0; ulimit -f 1; exec murphy pack big.wpk -o out/release.wpk";
    sandbox.shell(&format!("trap '' XFSZ; {pack}")).exits(2).says("out/release.wpk");
    assert_eq!(names(&sandbox, "out"), ["release.wpk"]);
    // Left to itself, the signal ends the process with the file half written.
    sandbox.shell(pack).dies_of(libc::SIGXFSZ);
    assert_eq!(names(&sandbox, "out").len(), 2);
    assert_eq!(fs::read(sandbox.path("out/release.wpk")).unwrap(), old);
    sandbox.run("murphy-check out").exits(0);
}

#[test]
fn files_follow_the_umask_and_streams_are_added_to() {
    let sandbox = Sandbox::new();
    sandbox.write("a.wcert", assigning(1, true).to_bytes());
    sandbox.shell("umask 027; (echo first; murphy pack a.wcert --json /dev/stdout) >log").exits(0);
    let mode = fs::metadata(sandbox.path("release.wpk")).unwrap().permissions().mode();
    assert_eq!(mode & 0o777, 0o640);
    let log = sandbox.read("log");
    assert!(log.starts_with("first\n") && log.contains("Wrote") && log.contains("murphy-pack-v1"));
    sandbox.run("murphy pack a.wcert --json /dev/stderr").exits(0).says("murphy-pack-v1");
    sandbox.shell("murphy pack a.wcert --json /dev/fd/3 3>>log").exits(0);
    assert_eq!(sandbox.read("log").matches("murphy-pack-v1").count(), 2);
}

#[test]
fn runs_in_one_folder_do_not_harm_each_other() {
    let sandbox = Sandbox::new();
    let certifier = &certifier(&sandbox, "bin/murphy-check");
    std::thread::scope(|scope| {
        for run in 0..6 {
            scope.spawn(move || {
                for _ in 0..5 {
                    let drafts = [assigning(1, true), assigning(2 + run, true)];
                    certifier.package(&certifier.certify(&drafts).unwrap(), "report").unwrap();
                    let refused = certifier.certify(&[assigning(1, false)]);
                    assert!(matches!(refused, Err(Error::Refuted(_))));
                }
            });
        }
    });
    // Each run's package proves something that the others lack.
    assert_eq!(names(&sandbox, "out").len(), 7 + 6);
    sandbox.run("murphy-check out").exits(0);
}

#[test]
fn slow_work_shows_progress_only_on_a_terminal() {
    let sandbox = Sandbox::new();
    sandbox.write("a.wcert", assigning(1, true).to_bytes());
    // The checker goes on only once the status line has been seen.
    fake_checker(&sandbox, "until [ -e go ]; do sleep 0.05; done; bin/murphy-check \"$@\"");
    let pack = || sandbox.command("murphy pack a.wcert --checker ./fake");
    let piped = pack().stdout(Stdio::null()).stderr(Stdio::piped()).spawn().unwrap();

    let (mut screen, mut terminal) = (0, 0);
    let size = libc::winsize { ws_row: 24, ws_col: 80, ws_xpixel: 0, ws_ypixel: 0 };
    // SAFETY: the pointers are valid or null, and each new descriptor gets one owner.
    let (screen, terminal) = unsafe {
        assert_eq!(libc::openpty(&mut screen, &mut terminal, null_mut(), null(), &size), 0);
        (fs::File::from_raw_fd(screen), fs::File::from_raw_fd(terminal))
    };
    let mut command = pack();
    command.env("TERM", "xterm").env("NO_COLOR", "1").stdout(Stdio::null()).stderr(terminal);
    let mut child = command.spawn().unwrap();
    let (sender, receiver) = std::sync::mpsc::channel();
    std::thread::spawn(move || sender.send(BufReader::new(screen).split(b'\r').next()));
    let shown = receiver.recv_timeout(Duration::from_secs(60));
    sandbox.write("go", "");

    let shown = String::from_utf8(shown.unwrap().unwrap().unwrap()).unwrap();
    assert!(shown.contains("verifying") && !shown.contains("\x1b[36m"), "{shown:?}");
    assert!(child.wait().unwrap().success());
    assert_eq!(piped.wait_with_output().unwrap().stderr, b"");
}
