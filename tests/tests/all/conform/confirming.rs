//! `--confirm`: a certificate counts only for its own log, model and options.

use murphy::certify::{self, Draft};
use murphy_formats::manifest::Question;

use super::{ECHO, echo_log, report, with_echo};

#[test]
fn both_verdicts_are_confirmed_without_a_search() {
    for (words, code) in [("Asked:1 Served:1", 0), ("Asked:1 Served:2", 1)] {
        let sandbox = with_echo(words);
        let found = report(&sandbox, "echo.mph log", code);
        std::fs::rename(sandbox.path("log"), sandbox.path("renamed")).unwrap();
        let arguments = format!("echo.mph renamed --confirm {} --out unused", found["package"]);
        let confirmed = report(&sandbox, &arguments, code);
        assert_eq!((&confirmed["claim"], &confirmed["line"]), (&found["claim"], &found["line"]));
        assert!(!sandbox.path("unused").exists());
    }
}

#[test]
fn another_log_model_or_option_is_refused() {
    let sandbox = with_echo("Asked:1 Served:1");
    report(&sandbox, "echo.mph log", 0);
    sandbox.write("longer", echo_log("Asked:1 Served:1 Asked:2"));
    sandbox.write("other.mph", ECHO.replace("< 4", "< 5"));
    for (arguments, why) in [
        ("echo.mph longer", "another log"),
        ("other.mph log", "another model"),
        ("echo.mph log --observe Asked,Served,Total", "other options"),
        ("echo.mph log --open-ended", "other options"),
        ("echo.mph log --per-node", "other options"),
        ("echo.mph log --bound drops=1", "other constants, bounds or network"),
    ] {
        sandbox.run(&format!("murphy conform {arguments} --confirm murphy-out")).exits(2).says(why);
    }
}

#[test]
fn half_of_a_divergence_confirms_nothing() {
    let sandbox = with_echo("Asked:1 Served:2");
    let json = report(&sandbox, "echo.mph log", 1);
    let [proof, witness] = [0, 1].map(|at| json["certificates"][at].as_str().unwrap());
    report(&sandbox, &format!("echo.mph log --confirm {witness}"), 3);
    sandbox.run(&format!("murphy conform echo.mph log --confirm {proof}")).exits(2);

    // The timeline for one line, passed off as one for the whole log.
    let mut forged: Draft = certify::read(&sandbox.path(witness)).unwrap().remove(0);
    let Question::Model(question) = &mut forged.question else { panic!("it is about a model") };
    question.subject.constants.clear();
    sandbox.write("forged.wcert", forged.to_bytes());
    sandbox
        .run("murphy conform echo.mph log --confirm forged.wcert")
        .exits(2)
        .says("does not end in");
}
