//! Hover, definitions, references and outlines.

use super::*;

/// The model as it is, and with a half-typed line that moves no other.
fn whole_and_broken() -> [String; 2] {
    let broken: String = edited(VOTES, "START;\n", "START; volatile x: Set<\n");
    [VOTES.into(), edited(&broken, "log.push(entry); }", "log.push(entry); } send Vote(1, log.")]
}

#[test]
fn names_lead_to_their_declarations() {
    let cases = [
        ("use \"lib/$logs", "logs:1"),
        ("with $SERVERS=2", "votes:8"),
        ("START=Mood::$Calm", "votes:11"),
        ("violating $Sane", "votes:54"),
        ("0..=SERVERS$;", "votes:8"),
        ("entry: $Entry", "logs:4"),
        ("old($term)", "votes:17"),
        ("$is_prefix", "logs:6"),
        ("arm $Tick", "votes:33"),
        ("emit $Gone", "votes:14"),
        ("on $Vote", "votes:13"),
        ("when $term >=", "votes:26"),
        ("self.$term = term", "votes:17"),
        ("if $size", "votes:28"),
        ("Entry($term:", "logs:4"),
        ("value: $round", "votes:33"),
        ("$Watch.lost", "votes:49"),
        ("Watch.$lost", "votes:50"),
        ("s.$leads()", "votes:42"),
        ("s.log[0].$term", "logs:4"),
        ("<= s.$term", "votes:17"),
        ("~> $who", "votes:55"),
        ("on $crash", ""),
        ("log.$len()", ""),
    ];
    for text in whole_and_broken() {
        let mut workspace: Workspace = votes();
        workspace.open(&path("votes.mph"), &text);
        for (marked, expected) in cases {
            let found = workspace.definition(&path("votes.mph"), offset(&text, marked));
            assert_eq!(Vec::from_iter(found.iter().map(place)).join(" "), expected, "{marked}");
        }
    }
    let found = votes().definition(&path("lib/logs.mph"), offset(LOGS, "$SERVERS"));
    assert_eq!(place(&found[0]), "votes:8");
}

#[test]
fn hover_shows_types_and_comments() {
    let cases = [
        ("const $SERVERS", "const SERVERS: int = 3"),
        ("Mood = $START", "const START: Mood = Mood::Calm"),
        ("self.$term = term", "// It only grows.\nstable term: Term = 0"),
        ("entry: $Entry", "// What a log holds.\nstruct Entry { term: Term, value: int }"),
        ("$is_prefix", "fn is_prefix<T>(short: Seq<T>, long: Seq<T>) -> bool"),
        ("on $Vote", "message Vote(term: Term, entry: Entry)"),
        ("let $size", "size: int"),
        ("push($entry)", "entry: Entry"),
        ("log.$len()", "len(…) -> int"),
        ("to $others", "others: Seq<Server>"),
        ("Mood::$Keen(since)", "Keen(Term)"),
        ("for s in $Server", "node Server[SERVERS]"),
        ("who.$up", "up: bool"),
        ("size $< 2", "bool"),
        ("action $Rouse", "fair action Rouse(goal in 1..=SERVERS) when goal > term"),
        ("// It $only", ""),
    ];
    for text in whole_and_broken() {
        let mut workspace: Workspace = votes();
        workspace.open(&path("votes.mph"), &text);
        for (marked, expected) in cases {
            let hover = workspace.hover(&path("votes.mph"), offset(&text, marked));
            assert_eq!(hover.map(|it| it.code).unwrap_or_default(), expected, "{marked}");
        }
    }
}

#[test]
fn references_cross_files_and_tell_namesakes_apart() {
    let other: &str = "protocol \"other\"; use \"votes.mph\";\nreachable Many: majority() > 1;";
    let mut workspace =
        workspace(&[("votes.mph", VOTES), ("lib/logs.mph", LOGS), ("b.mph", other)]);
    let mut lines = |marked: &str, with_declaration: bool| {
        let found =
            workspace.references(&path("votes.mph"), offset(VOTES, marked), with_declaration);
        Vec::from_iter(found.iter().map(place)).join(" ").replace("votes:", "")
    };
    assert_eq!(lines("$majority", true), "b:2 logs:10 42");
    assert_eq!(lines("$majority", false), "b:2 42");
    assert_eq!(lines("stable $term", true), "17 22 22 26 27 40 54");
    assert_eq!(lines("Vote($term, entry)", true), "26 26 27");
    assert_eq!(lines("Entry($term", true), "logs:4 36 54");
    assert_eq!(lines("message $Gone", true), "14 25 51");
}

#[test]
fn the_outline_holds_every_declaration() {
    let document = votes().document(&path("votes.mph")).unwrap();
    let names: Vec<&str> = document.outline().iter().map(|it| &*it.name).collect();
    let expected: &str = "SERVERS START Term Mood Calm Keen Vote term entry Gone Server term log mood \
        votes Grows start crash Vote Tick Rouse leads Client term Watch lost Gone Sane Elected";
    assert_eq!(names.join(" "), expected);
    let text_of = |name: &str| {
        &VOTES[document.outline().iter().find(|it| it.name == name).unwrap().span.clone()]
    };
    assert_eq!(text_of("Client"), "reliable node Client {\n    stable term: Term = 0;\n}");
    assert_eq!(text_of("votes"), "volatile votes: Map<Server, bool> = map();");
    assert_eq!((text_of("Calm"), text_of("entry")), ("Calm", "entry: Entry"));
}

#[test]
fn a_source_that_holds_its_files_is_read() {
    let text: String = format!("{VOTES}\n#file lib/logs.mph\n{LOGS}");
    let mut workspace: Workspace = workspace(&[("all.mph", &text)]);
    assert_eq!(faults(&mut workspace, "all.mph"), [""; 0]);
    let found = workspace.definition(&path("all.mph"), offset(&text, "$majority"));
    assert_eq!(found[0].span.start, offset(&text, "fn $majority"));
}
