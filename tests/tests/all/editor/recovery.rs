//! Each mistake gives one error, wherever the others are.

use super::*;

fn faults_after(edits: &[(&str, &str)]) -> Vec<String> {
    let text = edits.iter().fold(VOTES.to_owned(), |text, (old, new)| edited(&text, old, new));
    let mut workspace: Workspace = votes();
    workspace.open(&path("votes.mph"), &text);
    faults(&mut workspace, "votes.mph")
}

#[test]
fn valid_models_have_no_fault() {
    let mut models = corpus();
    models.extend([("votes.mph".into(), VOTES.into()), ("lib/logs.mph".into(), LOGS.into())]);
    let mut workspace: Workspace = workspace_of(&models);
    for (name, _) in &models {
        let errors = workspace.faults(&path(name)).into_iter().filter(|it| !it.is_warning);
        assert_eq!(errors.map(|it| it.message).collect::<Vec<_>>(), [""; 0], "{name}");
    }
}

#[test]
fn one_mistake_gives_one_error() {
    let cases = [
        ("protocol \"votes\";", "", "6: expected one of `protocol`"),
        ("\"votes\";", "\"votes;", "4: this string does not end"),
        ("const SERVERS = 3;", "const SERVERS = 3", "9: expected `;`, found `const`"),
        ("const SERVERS = 3;", "const SERVERS =", "9: expected an expression, found `const`"),
        ("const SERVERS = 3;", "cnst SERVERS = 3;", "8: expected one of `const`"),
        ("Keen(Term) }", "Keen(Term)", "13: expected `}`, found `message`"),
        ("entry: Entry);", "entry: );", "13: expected a type"),
        ("node Server[SERVERS] {", "node Server[SERVERS]", "17: expected `{`, found `stable`"),
        ("stable log:", "stble log:", "18: expected one of `stable`"),
        ("Seq<Entry, 2> = [];", "Seq<", "19: expected a type, found `volatile`"),
        ("old(log), log);", "old(log), log;", "22: expected `,` or `)`"),
        ("let size = log.len();", "let mut size = log.len();", "28: expected `=`"),
        ("let size = log.len();", "let size = log.", "29: expected a name"),
        ("let size = log.len();", "let size = log.len()?;", "28: unexpected character"),
        ("if size < 2 { log.push(entry); }", "if size < 2 { log.push(entry);", "33: expected `}`"),
        ("if size < 2 { log.push(entry); }", "if size <", "30: expected `{`"),
        ("if size < 2 {", "while size < 2 {", "29: expected `;`"),
        ("votes[sender] = true;", "send Gone", "31: expected `to`"),
        ("votes[sender] = true;", "votes[sender] = true; }", "31: this `}` ends the group"),
        ("Mood::Calm => cancel", "Mood::Calm cancel", "35: expected `=>`"),
        ("fair action Rouse", "fair Rouse", "40: expected `action`"),
        ("majority() }\n}", "majority() }\n", "45: expected `}`, found `reliable`"),
        ("who.up ~> who.leads();", "who.up ~>", "57: expected an expression, found `bounds`"),
        ("heals: 0 }", "heals: 0", "57: expected `}`, found nothing more"),
        ("lib/logs.mph", "lib/log.mph", "6: cannot use `lib/log.mph`: there is no such file"),
        ("use \"lib/logs.mph\";", "use \"votes.mph\"; use \"lib/logs.mph\";", "6: cannot use"),
        ("const SERVERS = 3;", "const SERVERS = 3 / 0;", "8: "),
        ("violating Sane", "violating Sne", "3: in this expectation, `Sne` is not a property"),
    ];
    let mut wrong: Vec<String> = Vec::new();
    for (old, new, expected) in cases {
        let found: Vec<String> = faults_after(&[(old, new)]);
        if !matches!(&found[..], [only] if only.starts_with(&format!("votes:{expected}"))) {
            wrong.push(format!("{new}: {found:?}"));
        }
    }
    assert!(wrong.is_empty(), "{}", wrong.join("\n"));
}

#[test]
fn lines_that_end_in_a_carriage_return_are_named_as_the_cause() {
    let found = faults(&mut workspace(&[("m.mph", &VOTES.replace('\n', "\r"))]), "m.mph");
    assert!(matches!(&found[..], [only] if only.contains("a carriage return")), "{found:?}");
}

#[test]
fn errors_of_syntax_and_of_types_are_shown_together() {
    let found: Vec<String> = faults_after(&[
        ("message Gone;", "message Gone(;"),
        ("self.term = term;", "self.term = ;"),
        ("log.push(entry);", "log.push(entry entry);"),
        ("votes[sender] = true;", "votes[sender] = 1;"),
        ("Watch.lost <= 1", "Watch.lsot <= 1"),
    ]);
    let lines: Vec<&str> = found.iter().map(|it| it.split(':').nth(1).unwrap()).collect();
    assert_eq!(lines, ["14", "27", "29", "30", "54"], "{found:?}");
}

#[test]
fn syntax_from_other_languages_gets_its_hint() {
    let mut workspace: Workspace = votes();
    let text: String = edited(&edited(VOTES, "let size", "let mut size"), "lost += 1", "lost' = 1");
    workspace.open(&path("votes.mph"), &text);
    let helps = workspace.faults(&path("votes.mph")).into_iter().map(|it| it.help.unwrap());
    let helps: Vec<String> = helps.collect();
    assert!(helps[0].contains("leave `mut` out") && helps[1].contains("primed"), "{helps:?}");
}

#[test]
fn a_library_is_read_with_its_user_and_its_errors_show_at_the_use() {
    let mut workspace: Workspace = votes();
    workspace.open(&path("lib/logs.mph"), &edited(LOGS, "/ 2 + 1", "/ 2 +"));
    let error: &str = "logs:10: expected an expression, found `}`";
    assert_eq!(faults(&mut workspace, "lib/logs.mph"), [error]);
    let at_use: String = error.replace("logs", "votes:6: logs.mph");
    assert_eq!(faults(&mut workspace, "votes.mph"), [at_use]);
    workspace.close(&path("lib/logs.mph"));
    assert_eq!(faults(&mut workspace, "votes.mph"), [""; 0]);

    let alone = super::workspace(&[("logs.mph", LOGS)]).faults(&path("logs.mph"));
    assert!(alone[0].help.as_ref().unwrap().contains("no model here uses"));
}
