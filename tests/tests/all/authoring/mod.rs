//! `new`, `list` and `fmt`, and the errors that every command on a model shows.

mod expectations;

use std::path::Path;

use murphy::authoring::{self, layout};
use murphy_formats::manifest::Subject;
use murphy_formats::mph::files;
use murphy_tests::random_model;

use crate::support::{Sandbox, repository};

fn starter(kind: &str) -> (Sandbox, String) {
    let sandbox = Sandbox::new();
    let source = sandbox.run(&format!("murphy new {kind} -")).exits(0).stdout;
    (sandbox, source)
}

fn first_lines(stderr: &str) -> Vec<&str> {
    stderr.lines().filter(|line| line.starts_with(['m', '-'])).collect()
}

#[test]
fn one_run_shows_every_error_with_its_place_and_an_excerpt() {
    let sandbox = Sandbox::new();
    let source = "protocol \"p\";\nconst LIMIT = 2;\nnode N {\n\tstable total: int = LIMT;\n\
        // é\n    action A when false { total = true; }\n}";
    sandbox.write("m.mph", source);
    let ended = sandbox.run("murphy list m.mph").exits(2).says(" 6 │     action A when");
    assert_eq!(
        first_lines(&ended.stderr),
        [
            "m.mph:4:22: unknown name `LIMT`; did you mean `LIMIT`?",
            "m.mph:6:35: expected `int`, found `bool`"
        ]
    );
    assert!(!ended.stderr.contains('\u{1b}') && ended.stdout.is_empty());

    sandbox.write("m.mph", "protocol \"p\";\nconst A = 1\n\n");
    sandbox.run("murphy list m.mph").exits(2).says("m.mph:2:12: expected `;`");
    sandbox.write("m.mph", "");
    sandbox.run("murphy list m.mph").exits(2).says("m.mph:1:1: expected one of `protocol`");
    sandbox.write("m.mph", "protocol \"p\";\nconst A = 1 / 0;");
    sandbox.run("murphy list m.mph").exits(2).says("m.mph:2:11: ").says(" 2 │ const A = 1 / 0;");
    sandbox.write("m.mph", format!("protocol \"p\"; const A = [{}];", "b, ".repeat(500)));
    sandbox.run("murphy list m.mph").exits(2).says("and 480 more");
}

#[test]
fn bad_overrides_are_placed_in_their_options() {
    let sandbox = Sandbox::new();
    for (options, message) in [
        ("--set FIXD=false", "--set:1:1: unknown constant `FIXD`; did you mean `FIXED`?"),
        ("--set drops=1", "use `--bound`"),
        ("--set ITEMS=1+", "--set:1:9: expected an expression"),
        ("--set FIXED=False", "--set:1:7: unknown name `False`; did you mean `false`?"),
        ("--set FIXED=0", "`FIXED` is overridden with `0`"),
        ("--set ITEMS=ITEMS+1", "--set:1:7: `ITEMS` depends on itself"),
        ("--bound drop=1", "--bound:1:1: unknown bound `drop`; did you mean `drops`?"),
        ("--bound drops=true", "--bound:1:7: expected `int`, found `bool`"),
        ("--bound time=unlimited", "`time` cannot be unlimited"),
        ("--network persistent", "a persistent network"),
    ] {
        let line = format!("murphy list corpus/alternating_bit_fifo.mph {options}");
        sandbox.run(&line).exits(2).says(message);
    }
    sandbox.run("murphy list corpus/counter.mph --bound events=1").exits(2).says("no bounds");
}

#[test]
fn list_shows_what_is_in_force_and_warns() {
    let sandbox = Sandbox::new();
    let options = "--set FIXED=false --bound timers=unlimited --network unordered";
    (sandbox.run(&format!("murphy list corpus/alternating_bit_fifo.mph {options}")).exits(0))
        .says("  FIXED = false  (overridden)\n  TAGS = 1\n")
        .says("Nodes\n  Sender\n  Receiver\n\nNetwork\n  unordered  (overridden)\n")
        .says("  drops = 2\n")
        .says("  timers = unlimited  (overridden)\n")
        .says("  settled Complete\n");
    sandbox
        .run("murphy list corpus/counter.mph --set ROUNDS=2")
        .exits(0)
        .says("Worker[2]  (4 steps)");
    let source = "protocol \"p\"; node N { ghost g: int = 0; action A when g > 0 { } }";
    sandbox.write("m.mph", source);
    sandbox.run("murphy list m.mph").exits(0).says("m.mph:1:56: warning: the ghost field `g`");
}

#[test]
fn an_editor_s_habits_change_nothing() {
    let (sandbox, source) = starter("protocol");
    let wrong = source.replace("balance += amount", "balanse += amount");
    let habits: [fn(&str) -> String; 3] =
        [|it| format!("\u{feff}{it}"), |it| it.replace('\n', "\r\n"), |it| it.trim_end().into()];
    let list = |text: &str| {
        sandbox.write("m.mph", text);
        sandbox.run("murphy list m.mph")
    };
    let (listed, refused) = (list(&source).exits(0), list(&wrong).exits(2));
    let expectations = |text: &str| {
        sandbox.write("m.mph", text);
        let path = sandbox.path("m.mph");
        let all =
            authoring::expectation::read(&path, &murphy::base::files::read_source(&path).unwrap());
        all.unwrap().into_iter().map(|it| (it.line, it.text, it.outcome)).collect::<Vec<_>>()
    };
    assert!(!expectations(&source).is_empty());
    for habit in habits {
        assert_eq!(list(&habit(&source)).exits(0), listed);
        assert_eq!(list(&habit(&wrong)).exits(2), refused);
        assert_eq!(expectations(&habit(&source)), expectations(&source));
    }
    assert_eq!(list(&source.replace("    ", "\t")).exits(0), listed);
    assert_eq!(expectations(&source.replace(' ', "\t")), expectations(&source));
}

#[test]
fn new_writes_each_starter_and_never_overwrites() {
    let sandbox = Sandbox::new();
    sandbox.run("murphy new protocol").exits(0).says("protocol.mph");
    sandbox.run("murphy new strands deep/seats").exits(0).says("deep/seats.mph");
    sandbox.run("murphy new theory deep").exits(0).says("deep/theory.md");
    sandbox.run("murphy fmt --check protocol.mph deep").exits(0);
    sandbox.write("mine.mph", "precious");
    sandbox.run("murphy new protocol mine.mph").exits(2).says("already exists");
    assert_eq!(sandbox.read("mine.mph"), "precious");
    sandbox.run("murphy new theory other.mph").exits(2).says("use `.md`");
    sandbox.run("murphy new sonnet").exits(2);
}

#[test]
fn fmt_rewrites_only_what_it_should() {
    let (sandbox, tidy) = starter("strands");
    let messy = tidy.replace("\n    ", "\n\t").replace("free: int = ", "free:int=");
    let windows = |text: &str| format!("\u{feff}{}", text.replace('\n', "\r\n"));
    sandbox.write("a/tidy.mph", windows(&tidy));
    sandbox.write("a/b/messy.mph", &messy);
    sandbox.write("a/windows.mph", windows(messy.trim_end()));
    sandbox.write("a/.hidden/messy.mph", &messy);
    sandbox.write("a/notes.txt", &messy);

    let ended = sandbox.run("murphy fmt --check a").exits(1);
    assert_eq!(ended.stdout, "Would change a/b/messy.mph\nWould change a/windows.mph\n");
    assert_eq!(sandbox.read("a/b/messy.mph"), messy);

    sandbox.write("a/a_broken.mph", "strands \"s\"; const");
    sandbox.run("murphy fmt a").exits(2).says("a/a_broken.mph:1:19: expected a name");
    assert_eq!(sandbox.read("a/a_broken.mph"), "strands \"s\"; const");
    assert_eq!(sandbox.read("a/b/messy.mph"), tidy);
    assert_eq!(sandbox.read("a/windows.mph"), windows(&tidy));
    assert_eq!(
        (sandbox.read("a/.hidden/messy.mph"), sandbox.read("a/notes.txt")),
        (messy.clone(), messy)
    );
    sandbox.run("murphy fmt --check a/b a/windows.mph").exits(0);
    sandbox.run("murphy fmt bin").exits(2).says("no model");
    sandbox.run("murphy fmt absent.mph").exits(2).says("absent.mph");
}

#[test]
fn random_models_pass_the_static_checker_and_survive_fmt() {
    for seed in 0..60 {
        for source in [random_model::protocol(seed), random_model::strands(seed)] {
            let subject = Subject { source: source.clone(), ..Subject::default() };
            let checked = authoring::check(Path::new("random.mph"), &subject);
            checked.unwrap_or_else(|error| panic!("{error}\n{source}"));
            let once = layout::format(&source).unwrap();
            for (after, before) in files(&once).iter().zip(files(&source)) {
                assert_eq!(
                    layout::meaning(after.text).unwrap(),
                    layout::meaning(before.text).unwrap()
                );
            }
            assert_eq!(layout::format(&once).unwrap(), once);
        }
    }
}

/// Whatever token is deleted or swapped in, there is an answer and no panic.
#[test]
fn damaged_models_never_cause_a_panic() {
    let source = std::fs::read_to_string(repository("corpus/ledger.mph")).unwrap();
    let tokens = murphy_formats::mph::tokens(&source).unwrap();
    let mut refused = 0;
    for (position, token) in tokens.iter().enumerate() {
        let other =
            if position % 4 == 0 { "" } else { tokens[position * 7919 % tokens.len()].text };
        let (before, after) = (&source[..token.at], &source[token.at + token.text.len()..]);
        let subject = Subject { source: format!("{before} {other} {after}"), ..Subject::default() };
        if let Err(error) = authoring::load(Path::new("m.mph"), &subject, &Default::default()) {
            assert!(error.to_string().starts_with("m.mph:"), "{error}");
            refused += 1;
        }
    }
    assert!(refused > tokens.len() / 2);
}

#[test]
fn every_starter_does_what_its_comments_say() {
    let sandbox = Sandbox::new();
    for kind in ["protocol", "progress", "strands", "theory"] {
        sandbox.run(&format!("murphy new {kind}")).exits(0);
    }
    for file in ["protocol.mph", "progress.mph", "strands.mph", "theory.md"] {
        let source = sandbox.read(file);
        let commands: Vec<_> = source.lines().filter(|line| line.contains(" FILE ")).collect();
        assert_eq!(commands.len(), 3);
        for line in commands {
            let (command, result) = line.trim_start_matches(['/', ' ']).split_once("  ").unwrap();
            let code = i32::from(result.trim().starts_with("finds"));
            sandbox.run(&command.replace("FILE", file)).exits(code);
        }
    }
}
