//! The blocks that Markdown shows, against those that Murphy reads.

use std::collections::BTreeMap;

use murphy::theory::Theory;
use murphy_formats::theory::DoubtKind::{EndsElsewhere, Hidden, Skipped, TooDeep};
use murphy_formats::theory::{DoubtKind, doubts};
use murphy_tests::forge::questions::seeds;
use pulldown_cmark::{CodeBlockKind, Event, Parser, Tag, TagEnd};
use rand::seq::IndexedRandom;
use rand::{Rng, SeedableRng};
use rand_chacha::ChaCha8Rng;

use crate::support::repository;

fn found(source: &str) -> Vec<(usize, DoubtKind)> {
    doubts(source).iter().map(|doubt| (doubt.line, doubt.kind)).collect()
}

#[test]
fn ordinary_markdown_raises_no_doubt() {
    for source in [
        "text\n```muql\nx\n```\n~~~~ muql\nx\n~~~~\n",
        "1. item\n\n   ```muql\n   x\n   ```\n- item\n```muql\nx\n```\n",
        "````markdown\n```muql\nx\n```\n````\n> ~~~\n> ```muql\n> ~~~\n",
        "An example:\n\n    ```muql\n    x\n    ```\n",
        "<!-- a note -->\n```muql\n<!--\n```\n`<!--` is code\n```muql\nx\n```\n",
        "<details>\n<summary>More</summary>\n\n```muql\nx\n```\n\n</details>\n",
        "<b>Bold</b> text\n```muql\nx\n```\n",
        "<!--\n> ```muql\n> x\n> ```\n-->\n",
        "```sh title=\"muql\"\nx\n```\n```muql-output\nx\n```\n",
    ] {
        assert_eq!(found(source), [], "{source}");
    }
    let mut theories = 0;
    for folder in ["corpus", "corpus/theories", "prover/authoring/src/starters"] {
        for entry in std::fs::read_dir(repository(folder)).into_iter().flatten() {
            let Ok(theory) = Theory::load(entry.unwrap().path()) else { continue };
            assert_eq!(theory.warnings(), [""; 0]);
            theories += 1;
        }
    }
    assert!(theories > 3);
}

#[test]
fn each_kind_of_disagreement_is_named_by_its_line() {
    for (source, line, kind) in [
        ("```MuQL\nx\n```\n", 1, Skipped),
        ("```muql,ignore\nx\n```\n", 1, Skipped),
        ("``` {.muql}\nx\n```\n", 1, Skipped),
        ("```&#109;uql\nx\n```\n", 1, Skipped),
        ("- ~~~muql\n  x\n  ~~~\n", 1, Skipped),
        ("-\titem\n\n\t```muql\n\tx\n\t```\n", 3, Skipped),
        ("[^1]: note\n\n    ```muql\n    x\n    ```\n", 3, Skipped),
        ("<pre><code class=\"language-muql\">x</code></pre>\n", 1, Skipped),
        ("```code``` in a line\n\n```muql\nx\n```\n", 3, Skipped),
        ("<!--\n```\n-->\n```muql\nx\n```\n", 4, Skipped),
        ("<!--\n\n```muql\nx\n```\n\n-->\n", 3, Hidden),
        ("<div><!--\n\n```muql\nx\n```\n\n<p>--></div>\n", 3, Hidden),
        ("<details>\n```muql\nx\n```\n", 2, Hidden),
        ("<SCRIPT>\n\n```muql\nx\n```\n</script>\n", 3, Hidden),
        ("<img src='a.png' alt=a>\n```muql\nx\n```\n", 2, Hidden),
        ("- item\n  ```muql\n  x\ny\n  ```\n", 2, EndsElsewhere),
        ("```muql\nx\n```\u{a0}\ny\n", 1, EndsElsewhere),
        (&">".repeat(100_000), 1, TooDeep),
    ] {
        assert_eq!(found(source), [(line, kind)], "{source:.100}");
    }
}

#[test]
fn an_error_comes_with_the_block_that_may_be_its_cause() {
    let error =
        Theory::parse("# Title\n> ```muql\n> predicate P/0\n> ```\n").unwrap_err().to_string();
    assert!(error.contains("no fenced") && error.contains("\n<string>:2: warning: "), "{error}");
}

/// The opening line of each `muql` block that another parser finds, with its number of lines.
fn shown(source: &str) -> BTreeMap<usize, usize> {
    let mut blocks = BTreeMap::new();
    let mut open: Option<(usize, String)> = None;
    for (event, range) in Parser::new(source).into_offset_iter() {
        match (event, &mut open) {
            (Event::Start(Tag::CodeBlock(CodeBlockKind::Fenced(info))), _)
                if info.split_whitespace().next() == Some("muql") =>
            {
                open = Some((source[..range.start].matches('\n').count() + 1, String::new()));
            }
            (Event::Text(text), Some((_, code))) => *code += &text,
            (Event::End(TagEnd::CodeBlock), Some((line, code))) => {
                blocks.insert(*line, code.lines().count());
                open = None;
            }
            _ => {}
        }
    }
    blocks
}

/// The same for the blocks that are read, as the grammar's page says.
fn read(source: &str) -> BTreeMap<usize, usize> {
    let mut blocks = BTreeMap::new();
    let mut open: Option<(usize, &str)> = None;
    for (number, line) in (1..).zip(source.lines()) {
        let text: &str = line.trim_start_matches(' ');
        let mark: char = if text.starts_with('~') { '~' } else { '`' };
        let (marks, info) = text.split_at(text.len() - text.trim_start_matches(mark).len());
        let is_fence: bool = line.len() - text.len() <= 3 && marks.len() >= 3;
        match open {
            Some((_, own)) if is_fence && marks.starts_with(own) && info.trim().is_empty() => {
                open = None
            }
            Some((opening, _)) => drop(blocks.entry(opening).and_modify(|lines| *lines += 1)),
            None if is_fence => {
                open = Some((number, marks));
                blocks.extend((info.trim() == "muql").then_some((number, 0)));
            }
            None => {}
        }
    }
    blocks
}

fn random_markdown(seed: u64) -> String {
    const PREFIXES: &[&str] =
        &[" ", "  ", "   ", "    ", "\t", "> ", "- ", "* ", "-\t", "+     ", "1. ", "2) ", "10.  "];
    const LINES: &[&str] = &[
        "```muql",
        "```muql",
        "```muql",
        "~~~ muql",
        "````muql",
        "```muql x",
        "```",
        "```",
        "```",
        "~~~",
        "````",
        "```sh",
        "```a`b",
        "",
        "",
        "text",
        "text",
        "# head",
        "#no",
        "===",
        "---",
        "* * *",
        "-",
        "<!--",
        "-->",
        "<!-- a -->",
        "<div>",
        "</div> a",
        "<pre>",
        "</pre>",
        "<a href='x' b>",
        "</a>",
        "<b>bold</b>",
        "<?",
        "?>",
        "<!A",
        "<![CDATA[",
        "]]>",
    ];
    let mut dice = ChaCha8Rng::seed_from_u64(seed);
    let mut source = String::new();
    for _ in 0..dice.random_range(1..12) {
        while dice.random_bool(0.4) {
            source += PREFIXES.choose(&mut dice).unwrap();
        }
        source = format!("{source}{}", LINES.choose(&mut dice).unwrap())
            .trim_end_matches([' ', '\t'])
            .into();
        source.push('\n');
    }
    // The other parser lets a tab before `>` go on with a quote, which CommonMark does not.
    source.replace("\t>", ">") + "end\n"
}

#[test]
fn the_doubts_are_exactly_where_another_parser_disagrees_with_what_is_read() {
    let mut seen: BTreeMap<DoubtKind, u32> = BTreeMap::new();
    for seed in seeds(20_000) {
        let source: String = random_markdown(seed);
        let (shown, read) = (shown(&source), read(&source));
        let mut expected: Vec<(usize, DoubtKind)> = Vec::new();
        for line in 1..=source.lines().count() {
            match (shown.get(&line), read.get(&line)) {
                (Some(_), None) => expected.push((line, Skipped)),
                (None, Some(_)) => expected.push((line, Hidden)),
                (one, other) if one != other => expected.push((line, EndsElsewhere)),
                _ => {}
            }
        }
        let found = found(&source);
        if source.contains("<!--\n") {
            // A comment that outlasts its block hides more from a browser than that parser knows.
            let is_named = |&(line, _): &(usize, _)| found.iter().any(|doubt| doubt.0 == line);
            assert!(expected.iter().all(is_named), "seed {seed}: {source:?}");
        } else {
            assert_eq!(found, expected, "seed {seed}: {source:?}");
        }
        for (_, kind) in expected {
            *seen.entry(kind).or_default() += 1;
        }
    }
    assert!(seen.len() == 3 && seen.values().all(|&count| count >= 20), "{seen:?}");
}
