//! Completion, in lines that are still being typed.

use super::*;

const IN_HANDLER: &str = "        if size < 2";
const IN_ROLE: &str = "    on start";
const AT_TOP: &str = "monitor Watch";

/// The completions at the `$` of a new line, which stands before `next_line`.
fn labels(next_line: &str, line: &str) -> Vec<String> {
    let indent: &str = &next_line[..next_line.len() - next_line.trim_start().len()];
    let marked: String = edited(VOTES, next_line, &format!("{indent}{line}\n{next_line}"));
    let mut workspace: Workspace = votes();
    workspace.open(&path("votes.mph"), &marked.replace('$', ""));
    let (_, found) = workspace.complete(&path("votes.mph"), marked.find('$').unwrap());
    found.into_iter().map(|completion| completion.label).collect()
}

#[test]
fn some_places_take_only_a_few_names() {
    let cases = [
        (IN_HANDLER, "entry.$", "term value"),
        (IN_HANDLER, "let x = max(1, log[0].va$", "term value"),
        (IN_HANDLER, "if votes.$", "get keys values remove len is_empty clear"),
        (IN_HANDLER, "log.get(0).$", "unwrap unwrap_or"),
        (IN_HANDLER, "(1, true).$", "0 1"),
        (IN_HANDLER, "self.$", "log mood term votes leads index"),
        (IN_HANDLER, "sender.$", "index"),
        (IN_HANDLER, "mood = Mood::$", "Calm Keen"),
        (IN_HANDLER, "match mood { Mood::$", "Calm Keen"),
        (IN_HANDLER, "send $", "Vote Gone"),
        (IN_HANDLER, "emit G$", "Vote Gone"),
        (IN_HANDLER, "arm $", "Tick"),
        (IN_HANDLER, "log.push(Entry($", "term value"),
        (IN_HANDLER, "log.push(Entry(term: 1, $", "term value"),
        (IN_HANDLER, "let $", ""),
        (IN_HANDLER, "// log.$", ""),
        (IN_HANDLER, "assert true, \"log.$\";", ""),
        (IN_ROLE, "on $", "Vote Gone start restart crash"),
        (IN_ROLE, "strong $", "action"),
        (IN_ROLE, "stable $", ""),
        (AT_TOP, "invariant I: all(s.$ for s in Server);", "log mood term votes leads index up"),
        (AT_TOP, "invariant I: Watch.$", "lost"),
        (AT_TOP, "possible P(s in Server): s.up ~> Client.$", "term index up"),
        ("    on Gone { lost", "fn f() { self.$", "lost f"),
        (AT_TOP, "network $", "unordered fifo persistent"),
        (AT_TOP, "timely $", "eventually stabilizes"),
        (AT_TOP, "use \"$", "lib/logs.mph"),
        (AT_TOP, "// expect with $", "SERVERS START Grows Sane Elected"),
    ];
    let found = cases.map(|(next_line, line, _)| (line, labels(next_line, line).join(" ")));
    let wrong = found.iter().zip(cases).filter(|((_, found), case)| found != case.2);
    assert_eq!(wrong.map(|it| it.0).collect::<Vec<_>>(), Vec::<&(&str, String)>::new());
}

#[test]
fn other_places_take_what_is_in_scope() {
    let cases = [
        (IN_HANDLER, "$", "size entry log sender leads majority SERVERS all send let", "round old"),
        (IN_HANDLER, "let y = si$", "size Mood true", "y send stable"),
        (IN_HANDLER, "for each in log { assert any($ for e in log);", "each e size", "goal"),
        (IN_HANDLER, "send Gone to $", "sender others Server", "let"),
        (IN_HANDLER, "send Gone t$", "to", "let"),
        (IN_ROLE, "$", "stable on ensure fair strong action", "const log"),
        (IN_ROLE, "ensure E: $", "old term", "sender size"),
        (IN_ROLE, "on Gone when $", "sender term", "size"),
        (IN_ROLE, "on Vote($", "term entry", "size"),
        (IN_ROLE, "stable x: Set<$", "Entry Term Server int Option", "majority Watch"),
        (AT_TOP, "$", "const invariant eventually stabilizes node use", "stable strand"),
        (AT_TOP, "fn f<T>(a: $", "T bool", "a"),
        (AT_TOP, "bounds { drops: 1, $", "crashes heals", "SERVERS"),
    ];
    let mut wrong: Vec<String> = Vec::new();
    for (next_line, line, wanted, unwanted) in cases {
        let found: Vec<String> = labels(next_line, line);
        let is_found = |name: &str| found.iter().any(|label| label == name);
        if !wanted.split(' ').all(is_found) || unwanted.split(' ').any(is_found) {
            wrong.push(format!("{line}: {found:?}"));
        }
    }
    assert!(wrong.is_empty(), "{}", wrong.join("\n"));
}
