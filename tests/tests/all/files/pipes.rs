//! A pipe works wherever a file does, and the checker's command line limits nothing.

use super::sandbox;
use crate::formulas::assigning;
use crate::support::Sandbox;

/// Scripts that run a command with `file`'s bytes in the place of `{}`.
fn piped(line: &str, file: &str) -> [String; 4] {
    let with = |path: &str| line.replace("{}", path);
    [
        format!("cat {file} | {}", with("/dev/stdin")),
        format!("{} <{file}", with("/dev/stdin")),
        format!("cat {file} | {} 3<&0 </dev/null", with("/dev/fd/3")),
        format!("rm -f fifo; mkfifo fifo; cat {file} >fifo & {}", with("fifo")),
    ]
}

#[test]
fn every_input_may_be_a_pipe() {
    let sandbox = sandbox();
    sandbox.run("murphy check theory.md --countermodels found").exits(1);
    sandbox.shell("murphy import f.cnf f.lrat --out u; cp u/*.wcert u.wcert").exits(0);
    for (line, file, code, text) in [
        ("murphy check {}", "broken.mph", 1, "MINIMAL COUNTEREXAMPLE"),
        ("murphy check {} --max-nodes 999", "theory.md", 1, "COUNTEREXAMPLE  Always"),
        ("murphy check {}", "f.cnf", 0, "unsatisfiable"),
        ("murphy check broken.mph --after {}", "c.wcert", 1, "act go at A"),
        ("murphy list {}", "theory.md", 0, "property Always"),
        ("murphy test {}", "safe.mph", 0, "1 met"),
        ("murphy fmt {}", "broken.mph", 0, "    stable x"),
        ("murphy replay {}", "p.wpk", 1, "MINIMAL COUNTEREXAMPLE"),
        ("murphy replay {} go.txt", "broken.mph", 1, "Violated: Zero"),
        ("murphy replay broken.mph {}", "go.txt", 1, "Violated: Zero"),
        ("murphy replay theory.md {}", "found/02-Always.json", 0, "VALIDATED"),
        ("murphy report {} --mermaid", "p.wpk", 0, "sequenceDiagram"),
        ("murphy pack u.wcert {} c.wcert", "p.wpk", 0, "accepted: 3"),
        ("murphy inspect {}", "p.wpk", 0, "claim of counterexample"),
        ("murphy import f.cnf {}", "f.lrat", 0, "unsatisfiable"),
        ("murphy export {} exported", "u.wcert", 0, ".drat"),
        ("murphy-check {} --expect minimal", "p.wpk", 0, "OK: 2"),
        ("murphy-check p.wpk --model {}", "broken.mph", 0, "OK: 2"),
    ] {
        for script in piped(line, file) {
            sandbox.shell(&script).exits(code).says(text);
        }
    }
    sandbox.shell("cat theory.md | murphy check -").exits(1).says("COUNTEREXAMPLE");
    sandbox.shell("cat broken.mph | murphy replay - /dev/stdin").exits(2).says("only one");
    sandbox.shell("true | murphy replay broken.mph -").exits(0).says("holds no event");

    sandbox.write("wrong.wcert", assigning(1, false).to_bytes());
    let line = "cat wrong.wcert | murphy pack p.wpk /dev/stdin -o never.wpk";
    sandbox.shell(line).exits(2).says("evidence: /dev/stdin: ");
}

#[test]
fn every_output_may_be_a_pipe() {
    let sandbox = sandbox();
    for (line, text) in [
        ("murphy check safe.mph --json {}", "murphy-report-v1"),
        ("murphy report p.wpk --itf {}", "mbt::actionTaken"),
        ("murphy new theory {}", "```muql"),
        ("murphy-check p.wpk --json={}", "murphy-check-v1"),
    ] {
        let with = |path: &str| line.replace("{}", path);
        let fifo = format!("rm -f fifo; mkfifo fifo; cat fifo & {} >&2; wait", with("fifo"));
        for script in [format!("{} 3>&1 >&2 | cat", with("/dev/fd/3")), fifo] {
            assert!(sandbox.shell(&script).exits(0).stdout.contains(text), "{script}");
        }
    }
    for output in ["-", "/dev/stdout"] {
        let line = format!("murphy pack p.wpk -o {output} | murphy-check /dev/stdin");
        sandbox.shell(&line).exits(0).says("OK: 2");
    }
    sandbox.shell("echo first >log; murphy-check p.wpk --json /dev/stdout >>log").exits(0);
    let log: String = sandbox.read("log");
    assert!(log.starts_with("first\nACCEPTED") && log.contains("murphy-check-v1"));
    // A pipe that is open for reading holds a certificate, as it always did.
    let read = sandbox.shell("cat p.wpk | murphy-check --json /dev/fd/3 3<&0").exits(0);
    assert_eq!(read.json()["ok"], true);
}

#[test]
fn pack_takes_thirty_thousand_files() {
    let sandbox = Sandbox::new();
    let name = |number: u32| format!("in/{}{number}.wcert", "long-name".repeat(10));
    for number in 0..30_000 {
        if number < 300 {
            sandbox.write(&name(number), assigning(number + 1, true).to_bytes());
        } else {
            // A link spares the disk.
            std::fs::hard_link(sandbox.path(&name(number % 300)), sandbox.path(&name(number)))
                .unwrap();
        }
    }
    sandbox.run("murphy pack in").exits(0).says("accepted: 300");

    // A good proof of the same claim does not excuse a bad one.
    sandbox.write("wrong.wcert", assigning(1, false).to_bytes());
    let line = "murphy pack in/*e1???.wcert wrong.wcert -o never.wpk";
    sandbox.shell(line).exits(2).says("wrong.wcert or in/").says("falsifies");
}

#[test]
fn a_checker_that_cannot_start_has_rejected_nothing() {
    let sandbox = sandbox();
    for script in [
        "#!/absent/interpreter\n",
        "#!/bin/sh\nexec absent-program \"$@\"\n",
        "#!/bin/sh\nexec ./go.txt\n",
        "#!/bin/sh\necho \"version GLIBC_9 not found\" >&2; exit 1\n",
    ] {
        sandbox.write("fake.txt", script);
        sandbox.shell("cp fake.txt fake; chmod +x fake").exits(0);
        for command in ["check safe.mph", "check theory.md", "import f.cnf f.lrat", "pack p.wpk"] {
            let ended = sandbox.run(&format!("murphy {command} --checker ./fake")).exits(2);
            assert!(ended.stderr.contains(" run") && !ended.stderr.contains("reject"), "{ended:?}");
        }
    }
}
