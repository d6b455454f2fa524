//! Both programs, on a project of several files.

use std::os::unix::fs::symlink;

use serde_json::json;

use crate::support::Sandbox;

const MAIN: &str = "protocol \"watched\";

use \"base.mph\";
use \"../lib/limits.mph\";

// expect: safe
// expect with MOST=1: a counterexample of 2 events violating Small
invariant Small: at_most(Counter.count, MOST);
";

const BASE: &str = "protocol \"base\";

use \"../lib/limits.mph\";

// expect: 3 states
node Counter {
    stable count: int = 0;
    action Add when count < 2 { count += 1; }
}

invariant Natural: count_of(Counter.count) >= 0;
";

const LIMITS: &str = "library \"limits\";

const MOST = 2;
const BROKEN = false;

fn at_most<T>(value: T, most: T) -> bool { value <= most }
fn count_of(n: int) -> int { n / (if BROKEN { 0 } else { 1 }) }
";

fn project() -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.write("p/models/main.mph", MAIN);
    sandbox.write("p/models/base.mph", BASE);
    sandbox.write("p/lib/limits.mph", LIMITS);
    sandbox
}

#[test]
fn a_certificate_covers_every_file_wherever_the_project_lies() {
    let sandbox = project();
    let claim = |script: &str| sandbox.shell(script).exits(0).json()["claim"].clone();
    let first = claim("murphy check p/models/main.mph --out out --json -");
    assert!(first.is_string());
    assert_eq!(claim("cp -r p q; cd q/models; murphy check main.mph --json -"), first);
    assert_eq!(claim("cd q/models; murphy check - --json - < main.mph"), first);

    let demand = "murphy-check --model q/models/main.mph --complete out";
    sandbox.run(demand).exits(0).says("uses: base.mph, ../lib/limits.mph");
    sandbox.write("q/lib/limits.mph", format!("\u{feff}{}", LIMITS.replace('\n', "\r\n")));
    sandbox.run(demand).exits(0);
    sandbox.write("q/lib/limits.mph", format!("{LIMITS}// An edit.\n"));
    sandbox.run(demand).exits(1).says("another source");
    assert_ne!(claim("murphy check q/models/main.mph --json -"), first);
    std::fs::remove_file(sandbox.path("q/lib/limits.mph")).unwrap();
    sandbox.run(demand).exits(2).says("base.mph:3:5: cannot use `../lib/limits.mph`");
    sandbox.run("murphy-check out").exits(0);
}

#[test]
fn reports_name_the_used_file() {
    let sandbox = project();
    let check = "murphy check p/models/main.mph --set BROKEN=true --out out";
    sandbox.run(check).exits(1).says("p/models/../lib/limits.mph:7:30");
    sandbox.run("murphy pack out -o all.wpk").exits(0);
    sandbox.run("murphy report all.wpk").exits(0).says(" ../lib/limits.mph:7:30");

    let down = "settled Any: true;\nbounds { crashes: 1 }\n";
    sandbox.write("p/models/base.mph", format!("{BASE}{down}"));
    sandbox.run("murphy check p/models/main.mph").exits(0).says("WARNING: p/models/base.mph:13:10");
}

#[test]
fn reports_list_the_used_files() {
    let sandbox = project();
    let both = json!(["base.mph", "../lib/limits.mph"]);
    let uses = |command: &str| sandbox.run(command).exits(0).json()["uses"].clone();
    assert_eq!(uses("murphy check p/models/main.mph --out out --json -"), both);
    sandbox.run("murphy pack out -o all.wpk").exits(0);
    assert_eq!(uses("murphy replay all.wpk --json -"), both);
    assert_eq!(uses("murphy check corpus/two_phase.mph --json -"), json!([]));
    sandbox.run("murphy check p/models/main.mph").exits(0).says("base.mph, ../lib/limits.mph");
}

#[test]
fn a_library_may_leave_names_to_its_users_but_no_other_error() {
    let sandbox = Sandbox::new();
    let open = "library \"open\";
        fn fits(a: Size, b: Size) -> bool { weigh(a) < LIMIT && b != Kind::Big }
        monitor Watch { on Seen(x) { assert Pair(left: x) in Server.pairs; } }";
    sandbox.write("open.mph", open);
    let listed = sandbox.run("murphy list open.mph").exits(0);
    let needed: &str = "Left for its users to declare\n  enum `Kind`\n  function `weigh`\n  \
        message `Seen`\n  name `LIMIT`\n  name `Server`\n  struct `Pair`\n  type `Size`\n";
    assert!(listed.stdout.ends_with(needed) && listed.stderr.is_empty(), "{listed:?}");

    sandbox.write("user.mph", "protocol \"user\"; use \"open.mph\"; node Other {}");
    sandbox.run("murphy list user.mph").exits(2).says("unknown type `Size`");
    sandbox.write("open.mph", format!("{open}\nconst WRONG = 1 + true;"));
    let refused = sandbox.run("murphy list open.mph").exits(2).says("open.mph:4:");
    assert!(!refused.stderr.contains("unknown"), "{refused:?}");
}

#[test]
fn the_files_come_back_out_of_a_package() {
    let sandbox = project();
    sandbox
        .shell(
            "murphy check p/models/main.mph --out out; murphy pack out -o all.wpk
            murphy inspect all.wpk --source > whole.mph
            murphy-check --model whole.mph --complete all.wpk
            murphy inspect all.wpk --extract x
            cmp x/*.files/lib/limits.mph p/lib/limits.mph
            murphy-check --model x/*.files/source-*/source-*.mph --complete all.wpk",
        )
        .exits(0);
    sandbox.write("base.mph", "protocol \"another\";");
    sandbox.run("murphy-check --model whole.mph all.wpk").exits(2).says("holds a copy");
    sandbox.run("murphy list whole.mph").exits(2).says("holds a copy");
}

#[test]
fn libraries_are_listed_and_formatted_but_only_models_are_tested() {
    let sandbox = project();
    sandbox.run("murphy fmt --check p").exits(0);
    let tested = sandbox.run("murphy test p --out out").exits(0);
    assert!(tested.stdout.ends_with("\n3 met\n") && tested.stderr.is_empty(), "{tested:?}");
    sandbox.run("murphy gate p/models/main.mph out").exits(0).says("2 established");
    sandbox.run("murphy list p/models/main.mph").exits(0).says("Uses\n  base.mph\n");
    sandbox.run("murphy list p/lib/limits.mph").exits(0).says("fn at_most");
    sandbox.run("murphy check p/lib/limits.mph").exits(2).says("this is a library");
    sandbox.run("murphy test p/lib").exits(2).says("only libraries");
    sandbox.run("murphy test p/lib/limits.mph p/models/base.mph").exits(0);
    sandbox.run("murphy check p/models/main.mph --json p/lib/limits.mph").exits(2);
    sandbox.write("p/lib/limits.mph", format!("{LIMITS}// expect: safe\n"));
    sandbox.run("murphy test p").exits(2).says("limits.mph:8:1: a library has no result");
    sandbox.run("murphy gate p/models/main.mph out").exits(1);
}

#[test]
fn a_path_that_leaves_a_link_is_not_taken_for_another() {
    let sandbox = Sandbox::new();
    sandbox.write("p/m.mph", "protocol \"m\"; use \"x.mph\"; use \"linked/l.mph\";");
    sandbox.write("p/x.mph", "library \"near\";");
    sandbox.write("far/x.mph", "library \"far\";");
    sandbox.write("far/lib/l.mph", "library \"l\";");
    symlink("../far/lib", sandbox.path("p/linked")).unwrap();
    sandbox.run("murphy check p/m.mph --out out").exits(0);
    sandbox.write("far/lib/l.mph", "library \"l\"; use \"../x.mph\";");
    for command in ["murphy list p/m.mph", "murphy-check --model p/m.mph out"] {
        sandbox.run(command).exits(2).says("leaves a symbolic link");
    }
}

#[test]
fn a_held_copy_stands_in_only_for_a_file_that_is_absent() {
    let strong: &str = "library \"l\"; const OK = false;";
    for (path, change, reason) in [
        ("l.mph", "cp latin1 p/l.mph", "utf-8"),
        ("l.mph", "mkdir p/l.mph", "not a regular file"),
        ("d/../l.mph", "cp strong p/l.mph", "holds a copy"),
        ("d/../l.mph", "mkdir d; ln -s ../d p/d; cp strong l.mph", "leaves a symbolic link"),
    ] {
        let sandbox = Sandbox::new();
        let own = format!("protocol \"m\"; use \"{path}\"; node N {{}} invariant I: OK;");
        sandbox.write("p/m.mph", format!("{own}\n#file l.mph\nlibrary \"l\"; const OK = true;"));
        sandbox.write("strong", strong);
        sandbox.write("latin1", [strong.as_bytes(), b" // caf\xe9"].concat());
        sandbox.shell("murphy check p/m.mph --out out; murphy-check --model p/m.mph out").exits(0);
        sandbox.shell(change).exits(0);
        for command in ["murphy-check --model p/m.mph out", "murphy list p/m.mph"] {
            let said: String = sandbox.run(command).exits(2).stderr.to_lowercase();
            assert!(said.contains(reason), "{command}, after {change}: {said}");
        }
    }
}
