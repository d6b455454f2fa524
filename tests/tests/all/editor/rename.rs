//! Renaming changes all that it must, and nothing else.

use super::*;

/// The texts of the files that change, by their paths.
fn renamed(
    workspace: &mut Workspace,
    name: &str,
    at: usize,
    new: &str,
) -> Result<BTreeMap<PathBuf, String>, String> {
    let mut texts: BTreeMap<PathBuf, String> = BTreeMap::new();
    for Location { document, span } in workspace.rename(&path(name), at, new)?.into_iter().rev() {
        let text = texts.entry(document.path().into()).or_insert_with(|| document.text().into());
        text.replace_range(span, new);
    }
    Ok(texts)
}

#[test]
fn a_name_changes_in_every_file_and_in_expectations() {
    for old in ["SERVERS", "Calm", "Sane", "Entry", "Gone", "Tick", "is_prefix", "Grows", "who"] {
        let at: usize = VOTES.rfind(old).unwrap();
        let texts = renamed(&mut votes(), "votes.mph", at, "Fresh").unwrap();
        for (name, text) in [("votes.mph", VOTES), ("lib/logs.mph", LOGS)] {
            let after: &str = texts.get(&path(name)).map_or(text, String::as_str);
            assert_eq!(after, text.replace(old, "Fresh"), "{old}");
        }
    }
}

#[test]
fn a_field_and_the_argument_that_hides_it_are_renamed_apart() {
    let after = |marked: &str| {
        let texts = renamed(&mut votes(), "votes.mph", offset(VOTES, marked), "t").unwrap();
        let text: &str = &texts[&path("votes.mph")];
        text.lines().skip(25).take(2).map(str::trim).collect::<Vec<&str>>().join(" ")
    };
    assert_eq!(after("stable $term"), "on Vote(term, entry) when term >= self.t { self.t = term;");
    assert_eq!(after("when $term"), "on Vote(t, entry) when t >= self.term { self.term = t;");
}

#[test]
fn what_would_break_or_change_the_model_is_refused() {
    let cases = [
        ("const $SERVERS", "START", "duplicate declaration `START`"),
        ("const $START", "majority", "duplicate declaration"),
        ("let $size", "log", "already a field's name"),
        ("let $size", "entry", "cannot be renamed"),
        ("Vote(term, $entry)", "votes", "cannot be renamed"),
        ("fn $leads", "majority", "cannot be renamed"),
        ("ensure $Grows", "Sane", "duplicate property"),
        ("stable $log", "up", "no field may be named `up`"),
        ("message $Gone", "crash", "is a keyword"),
        ("let $size", "match", "is a keyword"),
        ("let $size", "stabilizes", "is a keyword"),
        ("fn $leads", "max", "is built in"),
        ("fn $leads", "old", "is built in"),
        ("type $Term", "int", "is built in"),
        ("let $size", "a b", "only ASCII letters"),
        ("let $size", "", "only ASCII letters"),
        ("log.$len", "size", "a built-in cannot be renamed"),
        ("$let size", "x", "no declared name"),
    ];
    for (marked, new, reason) in cases {
        let refusal: String =
            renamed(&mut votes(), "votes.mph", offset(VOTES, marked), new).unwrap_err();
        assert!(refusal.contains(reason), "{marked} to {new}: {refusal}");
    }
}

#[test]
fn a_capture_that_is_well_typed_is_refused() {
    let cases = [
        ("fn f(a: int) -> int { let $b = 1; a + b }", "a"),
        ("message M(n: int); node N { stable x: int = 0; on M($n) { assert x == n; } }", "x"),
        (
            "fn one() -> int { 1 } node N { fn $two() -> int { 2 } on start { assert one() > 0; } }",
            "one",
        ),
        ("type A = bool; fn f<$T>(t: T, a: A) -> T { t }", "A"),
    ];
    for (marked, new) in cases {
        let text: String = format!("protocol \"p\"; node Z {{}} {}", marked.replace('$', ""));
        let mut workspace: Workspace = workspace(&[("m.mph", &text)]);
        let refusal = renamed(&mut workspace, "m.mph", offset(&text, marked), new).unwrap_err();
        assert!(refusal.contains("would mean something else"), "{marked}: {refusal}");
    }
}

#[test]
fn declarations_that_share_an_occurrence_are_renamed_together() {
    let other: &str = "protocol \"b\"; use \"lib/logs.mph\"; const SERVERS = 1; type Term = int;";
    let mut workspace =
        workspace(&[("votes.mph", VOTES), ("lib/logs.mph", LOGS), ("b.mph", other)]);
    let texts = renamed(&mut workspace, "b.mph", offset(other, "$SERVERS"), "N").unwrap();
    assert_eq!(texts.len(), 3);
    assert!(texts.values().all(|text| !text.contains("SERVERS")));

    let text: String = format!("{VOTES}fn term_of(n: node) -> int {{ n.term }}");
    workspace.open(&path("votes.mph"), &text);
    let texts = renamed(&mut workspace, "votes.mph", offset(&text, "stable $term"), "t").unwrap();
    assert_eq!(texts[&path("votes.mph")].matches("stable t:").count(), 2);
}

#[test]
fn a_name_whose_meaning_is_not_known_stops_it() {
    let untyped: &str = "fn f() -> int { let es = []; sum(e.value for e in es) }";
    for rest in [untyped, "cnst X = Entry(term: 0, value: 1);"] {
        let text: String = format!("{VOTES}{rest}");
        let mut workspace: Workspace = votes();
        workspace.open(&path("votes.mph"), &text);
        let refusal =
            renamed(&mut workspace, "votes.mph", offset(&text, "$value:"), "v").unwrap_err();
        assert!(refusal.contains("not known what `value` means at votes.mph:58"), "{refusal}");
        assert!(renamed(&mut workspace, "votes.mph", offset(&text, "$Tick"), "Tock").is_ok());
    }
}

/// A use that the index missed would be an unknown name afterwards.
#[test]
fn every_declaration_of_some_real_models_can_be_renamed() {
    let models = corpus();
    for name in ["counter.mph", "ledger.mph", "paxos.mph"] {
        let mut workspace =
            workspace_of(&Vec::from_iter(models.iter().find(|it| it.0 == name).cloned()));
        let document = workspace.document(&path(name)).unwrap();
        for declaration in document.outline() {
            if !matches!(&*declaration.name, "start" | "restart" | "crash") {
                let texts = renamed(&mut workspace, name, declaration.name_span.start, "fresh_1");
                let after: &str = &texts.unwrap()[&path(name)];
                assert_eq!(after.replace("fresh_1", &declaration.name), document.text());
            }
        }
    }
}
