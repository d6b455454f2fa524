//! What `use` takes in, and what it refuses.

use murphy_checker::semantics::mph::{Budget, Network};
use murphy_formats::mph;
use murphy_tests::brute_force::load;

use super::{complaints, gathered};

const BASE: &str =
    "protocol \"base\"; network fifo; node A {}\nbounds { crashes: 1, drops: 2, events: 5 }";

#[test]
fn a_diamond_holds_each_file_once_however_it_is_spelled_or_saved() {
    let source = |shared: &str| {
        let model = gathered(&[
            (
                "p/m.mph",
                "protocol \"m\"; use \"./a/left.mph\"; use \"right.mph\"; const C = L + R;",
            ),
            ("p/a/left.mph", "library \"left\"; use \"../a/../shared.mph\"; const L = S;"),
            ("p/right.mph", "library \"right\"; const R = S; use \"shared.mph\";"),
            ("p/shared.mph", shared),
        ]);
        model.unwrap().source().to_owned()
    };
    let clean: String = source("library \"s\";\nconst S = 1; // no line end");
    let names: Vec<&str> = mph::files(&clean).iter().filter_map(|file| file.name).collect();
    assert_eq!(names, ["a/left.mph", "shared.mph", "right.mph"]);
    let constants: Vec<String> = load(&clean).constants.into_iter().map(|it| it.name).collect();
    assert_eq!(constants, ["S", "L", "R", "C"]);
    assert_eq!(source("\u{feff}library \"s\";\r\nconst S = 1; // no line end"), clean);
}

#[test]
fn one_text_under_two_names_is_declared_once_unless_it_uses_other_files() {
    let main = ("m.mph", "protocol \"m\"; use \"a/x.mph\"; use \"b/x.mph\";");
    let same: &str = "library \"x\"; use \"y.mph\"; const X = 1;";
    let with = |other: &str| {
        let first = ("a/y.mph", "library \"y\"; const Y = 1;");
        complaints(&[main, ("a/x.mph", same), ("b/x.mph", same), first, ("b/y.mph", other)])
    };
    assert_eq!(with("library \"y\"; const Y = 1;"), "");
    assert!(with("library \"y\"; const Z = 1;").starts_with("b/x.mph:1:1: another file has"));
}

#[test]
fn a_file_replaces_the_network_and_the_bounds_of_those_that_it_uses() {
    let main = "protocol \"m\"; bounds { drops: 0, duplicates: 3 } use \"base.mph\"; node B {}";
    let model = load(gathered(&[("m.mph", main), ("base.mph", BASE)]).unwrap().source());
    let budgets = [Budget::Crashes, Budget::Drops, Budget::Duplicates];
    assert_eq!(budgets.map(|it| model.bounds.budgets[it]), [Some(1), Some(0), Some(3)]);
    assert_eq!((&*model.title, model.network, model.bounds.events), ("m", Network::Fifo, Some(5)));
    assert_eq!(model.role(model.nodes.iter().next().unwrap().id).name, "A");

    let other = ("other.mph", "protocol \"other\"; network unordered;\nbounds { drops: 1 }");
    let both = "protocol \"m\"; use \"base.mph\"; use \"other.mph\";";
    let errors: String = complaints(&[("m.mph", both), ("base.mph", BASE), other]);
    assert!(errors.contains("other.mph:1:19: duplicate `network`"), "{errors}");
    assert!(errors.contains("2:10: duplicate bound `drops`; the other is at base.mph:2:22"));
    let decided = format!("{both} network unordered; bounds {{ drops: 7 }}");
    let model = load(gathered(&[("m.mph", &decided), ("base.mph", BASE), other]).unwrap().source());
    assert_eq!((model.network, model.bounds.budgets[Budget::Drops]), (Network::Unordered, Some(7)));
}

#[test]
fn each_mistake_is_an_error_at_its_place() {
    let uses: &str = "protocol \"m\";\nuse \"l.mph\";";
    let with = |more: &str| format!("{uses}\n{more}");
    for (own, used, error) in [
        (with("use \"absent.mph\";"), "library \"l\";", "m.mph:3:5: cannot use `absent.mph`"),
        (with("use \"/l.mph\";"), "library \"l\";", "m.mph:3:5: cannot use `/l.mph`: the path"),
        (with("use \"a\\l.mph\";"), "library \"l\";", "m.mph:3:5: cannot use `a\\l.mph`: the path"),
        (with("use \"l\";"), "library \"l\";", "m.mph:3:5: cannot use `l`: the name must end"),
        (
            with("use \"m.mph\";"),
            "library \"l\";",
            "m.mph:3:5: cannot use `m.mph`: that leads back",
        ),
        (
            with(""),
            "protocol \"l\";\n\n use \"m.mph\";",
            "l.mph:3:6: cannot use `m.mph`: that leads",
        ),
        (with(""), "strands \"l\";", "m.mph:2:5: cannot use `l.mph`: a protocol and a strands"),
        (
            with(""),
            "library \"l\"; use \"base.mph\";",
            "l.mph:1:18: cannot use `base.mph`: a library",
        ),
        (with(""), "library \"l\";\nnode A {}", "l.mph:2:1: expected one of"),
        (
            with(""),
            "library \"l\";\n#file x.mph\n",
            "m.mph:2:5: cannot use `l.mph`: it holds other",
        ),
        (with(""), "", "l.mph:1:1: expected one of `protocol`"),
        (with(""), "library \"l\";\nconst A = tru;", "l.mph:2:11: unknown name `tru`"),
        (with(""), "library \"l\";\nconst A = 1 / 0;", "l.mph:2:11: "),
        (
            with("const A = 1;"),
            "library \"l\"; fn A() {}",
            "m.mph:3:7: duplicate declaration `A`; the other is at l.mph:1:17",
        ),
        (
            with("fn min(a: int, b: int) -> int { a }"),
            "library \"l\"; const A = min(2, 1);",
            "l.mph:1:24: another file hides the built-in `min` from this one; the other is at m.mph:3:4",
        ),
        (
            with("node N { on start { let x = choose([1, 2]); } }"),
            "library \"l\"; fn choose(s: Seq<int>) -> int { s[0] }",
            "m.mph:3:29: another file hides the built-in `choose` from this one; the other is at l.mph:1:17",
        ),
        (
            with("const A = set();"),
            "library \"l\"; struct set {}",
            "m.mph:3:11: another file hides the built-in `set`",
        ),
        (
            with("node N { on crash {} }"),
            "library \"l\"; message crash;",
            "m.mph:3:13: another file's message hides `on crash`; the other is at l.mph:1:22",
        ),
        (
            with("message crash;"),
            "protocol \"l\"; node N { on crash {} }",
            "l.mph:1:27: another file's message hides `on crash`",
        ),
        (
            "strands \"m\"; use \"l.mph\"; strand S[2] { step s {} }".into(),
            "library \"l\"; monitor W {}",
            "l.mph:1:22: strands cannot use a message or a monitor",
        ),
    ] {
        let found: String = complaints(&[("m.mph", &own), ("l.mph", used), ("base.mph", BASE)]);
        assert!(found.starts_with(error), "{error}\n{found}");
    }
}

#[test]
fn a_library_may_name_its_users_declarations_and_its_locals_do_not_clash_with_them() {
    let library =
        "library \"l\"; fn f(Watch: Seq<int>, size: int) -> int { Watch.len() + size + N }";
    let main =
        "protocol \"m\"; use \"l.mph\"; const N = 1; const size = f([0], 2); monitor Watch {}";
    assert_eq!(complaints(&[("m.mph", main), ("l.mph", library)]), "");
}

#[test]
fn there_is_a_limit_on_files() {
    let chain = |length: usize| {
        murphy::model::Model::with_files("0.mph", |path| {
            let number: usize = path.file_stem().unwrap().to_str().unwrap().parse().unwrap();
            let next =
                if number < length { format!("use \"{}.mph\";", number + 1) } else { "".into() };
            Ok(format!("protocol \"{number}\"; {next}"))
        })
    };
    chain(mph::FILE_LIMIT).unwrap().validate().unwrap();
    assert!(matches!(chain(mph::FILE_LIMIT + 1), Err(murphy::Error::Stopped(_))));
}

#[test]
fn a_file_may_take_a_built_in_name_for_itself() {
    let library =
        "library \"l\"; fn sum(a: int) -> int { a } const A = sum(1); message crash(n: int);";
    let main = "protocol \"m\"; use \"l.mph\"; fn min(a: int) -> int { a } const B = min(A);
        node N { on crash(n) {} }";
    let mut model = gathered(&[("m.mph", main), ("l.mph", library)]).unwrap();
    model.set("A", "min(2)").validate().unwrap();
    let error: String = model.set("A", "sum(2)").validate().unwrap_err().to_string();
    assert!(error.contains("hides the built-in `sum`"), "{error}");
}

#[test]
fn there_are_limits_on_paths_and_on_uses() {
    // Neither `use` is long, but the second starts from the folder of the first.
    let nested = |bytes: usize| {
        let folder: String = "d".repeat(500);
        let name: String = "n".repeat(bytes - folder.len() - "/.mph".len());
        format!(
            "protocol \"m\"; use \"{folder}/a.mph\";\n#file {folder}/a.mph\n\
             library \"a\"; use \"{name}.mph\";\n#file {folder}/{name}.mph\nlibrary \"b\";"
        )
    };
    let repeated = |uses: usize| {
        format!("protocol \"m\"; {}\n#file a.mph\nlibrary \"a\";", "use \"a.mph\";".repeat(uses))
    };
    for (within, past) in [
        (nested(mph::PATH_LIMIT), nested(mph::PATH_LIMIT + 1)),
        (repeated(mph::USE_LIMIT), repeated(mph::USE_LIMIT + 1)),
    ] {
        mph::parse(&within).unwrap();
        assert!(mph::parse(&past).unwrap_err().is_limit);
    }
}
