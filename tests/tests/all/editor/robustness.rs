//! No text makes the editor panic or hang. `MURPHY_SCALE=64` tries every prefix of the whole corpus.

use murphy::base::threads::on_big_stack;
use murphy_formats::mph;
use rand::{Rng, SeedableRng};
use rand_chacha::ChaCha8Rng;

use super::*;

fn scale() -> usize {
    std::env::var("MURPHY_SCALE").map_or(1, |scale| scale.parse().unwrap())
}

/// Opens `text`, and requires an error if it does not parse.
fn check(workspace: &mut Workspace, file: &Path, text: &str) {
    workspace.open(file, text);
    let faults = workspace.faults(file);
    let document = workspace.document(file).unwrap();
    let text: &str = document.text();
    assert!(mph::parse_file(text).is_ok() || faults.iter().any(|it| !it.is_warning), "{text}");
    assert!(faults.iter().all(|fault| text.get(fault.location.span.clone()).is_some()), "{text}");
    for it in document.outline() {
        assert!(it.span.start <= it.name_span.start && it.name_span.end <= it.span.end, "{text}");
        assert_eq!(text[it.name_span.clone()], it.name, "{text}");
    }
}

fn ask_everything(workspace: &mut Workspace, file: &Path, at: usize) {
    let document = workspace.document(file).unwrap();
    let at: usize = document.text().floor_char_boundary(at);
    let mut spans = vec![workspace.complete(file, at).0];
    spans.extend(workspace.hover(file, at).map(|hover| hover.span));
    spans.extend(workspace.highlights(file, at));
    assert!(spans.into_iter().all(|span| document.text().get(span).is_some()));
    let mut found: Vec<Location> = workspace.definition(file, at);
    found.extend(workspace.references(file, at, true));
    found.extend(workspace.rename(file, at, "fresh").unwrap_or_default());
    assert!(found.iter().all(|it| it.document.text().get(it.span.clone()).is_some()));
    for declaration in document.outline() {
        assert!(declaration.signature(&document).len() < 500);
    }
}

#[test]
fn every_prefix_keeps_the_declarations_that_it_holds() {
    let mut models = corpus();
    models.extend([("votes.mph".into(), VOTES.into()), ("lib/logs.mph".into(), LOGS.into())]);
    let mut workspace: Workspace = workspace_of(&models);
    for (name, text) in &models {
        let file: PathBuf = path(name);
        let whole = workspace.document(&file).unwrap();
        let is_small: bool = text.len() < 700 || text == VOTES;
        let stride: usize = if is_small { 1 } else { 64_usize.div_ceil(scale()) };
        for end in (0..text.len()).step_by(stride).filter(|&end| text.is_char_boundary(end)) {
            check(&mut workspace, &file, &text[..end]);
            let prefix = workspace.document(&file).unwrap();
            for done in whole.outline().iter().filter(|it| it.span.end <= end) {
                let is_kept = prefix.outline().iter().any(|it| it.name_span == done.name_span);
                assert!(is_kept, "`{}` is lost in:\n{}", done.name, &text[..end]);
            }
            if end % 17 == 0 {
                ask_everything(&mut workspace, &file, end);
            }
        }
        workspace.close(&file);
    }
}

#[test]
fn seeded_mutations_are_survived() {
    const PIECES: [&str; 22] = [
        "{",
        "}",
        "(",
        ")",
        "[",
        "\"",
        "//",
        "\n",
        "\r",
        "\r\n",
        "é",
        "😀",
        "\u{feff}",
        "\0",
        ";",
        ".",
        "::",
        " fn ",
        " node ",
        ">=",
        "\n#file a.mph\n",
        "use \"votes.mph\";",
    ];
    let small = corpus().into_iter().map(|(_, text)| text).filter(|text| text.len() < 2100);
    let texts: Vec<String> = small.collect();
    for seed in 0..200 * scale() as u64 {
        let mut random = ChaCha8Rng::seed_from_u64(seed);
        let (name, mut text): (&str, String) = match seed % 4 {
            0 => ("lib/logs.mph", LOGS.into()),
            1 => ("other.mph", texts[random.random_range(0..texts.len())].clone()),
            _ => ("votes.mph", VOTES.into()),
        };
        let mut at: usize = 0;
        for _ in 0..random.random_range(1..6) {
            at = text.floor_char_boundary(random.random_range(0..=text.len()));
            let end: usize = text.floor_char_boundary(at + random.random_range(0..30));
            let from: usize = random.random_range(0..VOTES.len() - 30);
            match random.random_range(0..3) {
                0 => text.replace_range(at..end, ""),
                1 => text.insert_str(at, PIECES[random.random_range(0..PIECES.len())]),
                _ => text.insert_str(at, &VOTES[from..from + random.random_range(0..30)]),
            }
        }
        let mut workspace: Workspace = votes();
        println!("seed {seed}");
        check(&mut workspace, &path(name), &text);
        ask_everything(&mut workspace, &path(name), at);
        ask_everything(&mut workspace, &path(name), random.random_range(0..=text.len()));
    }
}

#[test]
fn extreme_texts_are_survived() {
    let repeated = [
        "(",
        "{",
        "}",
        "[1, ",
        "a.",
        "1 + ",
        "if a {",
        "é",
        "\"\n",
        "fn f(",
        "on M {\n",
        "use \"x.mph\";",
    ];
    on_big_stack(|| {
        for piece in repeated {
            for opening in ["", "const X = ", "node N { on start { "] {
                let text: String = format!("protocol \"p\"; {opening}{}", piece.repeat(600));
                let mut workspace: Workspace = votes();
                check(&mut workspace, &path("m.mph"), &text);
                ask_everything(&mut workspace, &path("m.mph"), text.len());
            }
        }
    });
}

#[test]
fn what_would_take_too_long_is_left_to_the_program() {
    let endless = [
        "sum(1 for a in 0..9999 for b in 0..9999 for c in 0..9999)",
        "subsets(0..19)",
        "[[0; 1000000]; 1000000]",
        "0..1000000000000",
    ];
    for value in endless {
        let text: String = format!("protocol \"p\"; const X = {value}; node N {{}}");
        assert_eq!(faults(&mut workspace(&[("m.mph", &text)]), "m.mph"), [""; 0], "{value}");
    }
    let huge: String = "// A comment.\n".repeat(100_000);
    let found: Vec<String> = faults(&mut workspace(&[("m.mph", &huge)]), "m.mph");
    assert_eq!(found, ["m:1: the editor reads no file of more than 1 MiB"]);
}
