//! A file's name and an option's value stay text in every message.

use std::fs;

use murphy_formats::text::require_plain;

use super::sandbox;

const NAME: &str = "x\nFORGED \x1b[2K\r\u{9b}\u{202e}";

#[test]
fn no_name_or_option_can_begin_a_line_or_reach_the_terminal() {
    let sandbox = sandbox();
    for file in ["safe.mph", "broken.mph", "theory.md", "f.cnf", "f.lrat", "go.txt", "p.wpk"] {
        fs::copy(sandbox.path(file), sandbox.path(&format!("{NAME}{file}"))).unwrap();
    }
    for ending in ["mph", "md", "cnf", "lrat", "json"] {
        sandbox.write(&format!("{NAME}bad.{ending}"), "nonsense");
    }
    sandbox.write(&format!("{NAME}bare.mph"), "protocol \"no expectation\";");
    sandbox.write(&format!("{NAME}open.md"), "```muql\npredicate P/0\n```\n");
    for (line, code) in [
        ("check @", 2),
        ("check @bad.mph", 2),
        ("check @bad.md", 2),
        ("check @bad.cnf", 2),
        ("check @open.md", 2),
        ("check @p.wpk", 2),
        ("check @broken.mph --out @out", 1),
        ("check @broken.mph --out @out --json -", 1),
        ("check @theory.md --out @out --countermodels @found", 1),
        ("check @theory.md --out @out --json -", 1),
        ("check @f.cnf --out @out", 0),
        ("check @theory.md --html page", 2),
        ("check @theory.md --set N=1", 2),
        ("check @safe.mph --drop A", 2),
        ("check safe.mph --json @safe.mph", 2),
        ("check safe.mph --json @ --itf @", 2),
        ("check safe.mph --out @go.txt", 2),
        ("check safe.mph --checker @", 2),
        ("check safe.mph --property @", 2),
        ("check safe.mph --set @=1", 2),
        ("check safe.mph --bound @=1", 2),
        ("check safe.mph --set @", 2),
        ("check safe.mph --engine @", 2),
        ("check safe.mph --timeout @", 2),
        ("check safe.mph --@", 2),
        ("check theory.md --property @", 2),
        ("check theory.md --drop @", 2),
        ("check theory.md --replace @=t", 2),
        ("@", 2),
        ("list @theory.md", 0),
        ("test @safe.mph", 0),
        ("test @bare.mph", 2),
        ("test @theory.md", 2),
        ("fmt --check @broken.mph", 1),
        ("fmt @broken.mph", 0),
        ("fmt @bad.mph", 2),
        ("new protocol @new", 0),
        ("new protocol @new", 2),
        ("new protocol @new.md", 2),
        ("replay broken.mph @bad.mph", 2),
        ("replay theory.md @bad.json", 2),
        ("replay @p.wpk --json -", 1),
        ("sample corpus/counter.mph --length 4 --candidates @bad.json", 2),
        ("report @p.wpk --claim @", 2),
        ("import @f.cnf @f.lrat --out @out", 0),
        ("import f.cnf @bad.lrat --format lrat", 2),
        ("export @p.wpk @exported", 0),
        ("export @bad.json exported", 2),
        ("pack @p.wpk -o @packed", 0),
        ("inspect p.wpk --extract @to", 0),
        ("oracle broken.mph --length 1 --qasm @qasm", 0),
    ] {
        let mut command = sandbox.command("murphy");
        command.args(line.split(' ').map(|word| word.replace('@', NAME)));
        let ended = crate::support::Ran::of(&mut command).exits(code);
        let text: String = ended.stdout + &ended.stderr;
        let is_forged: bool = text.lines().any(|line| line.trim_start().starts_with("FORGED"));
        assert!(text.contains("FORGED") && !is_forged, "{line}: {text}");
        assert_eq!(require_plain(&text), Ok(()), "{line}");
    }
    sandbox.run("murphy new protocol 'a; b'").exits(0).says("murphy check 'a; b.mph'");
}
