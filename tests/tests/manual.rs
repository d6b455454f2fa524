//! The manual's commands do what it says, and its links lead somewhere.

mod support;

use std::path::PathBuf;

use support::{Sandbox, repository};

fn pages() -> Vec<PathBuf> {
    ["docs", "docs/guide", "docs/reference", "docs/specification", "docs/developing"]
        .into_iter()
        .flat_map(|folder| std::fs::read_dir(repository(folder)).unwrap())
        .map(|entry| entry.unwrap().path())
        .filter(|path| path.extension().is_some_and(|ending| ending == "md"))
        .chain([repository("README.md"), repository("certificates/README.md")])
        .collect()
}

/// Each fenced block, as the prose before it, its language and its text.
fn blocks(page: &str) -> Vec<(&str, &str, &str)> {
    let pieces: Vec<&str> = page.split("\n```").collect();
    let fenced =
        pieces.chunks_exact(2).filter_map(|pair| Some((pair[0], pair[1].split_once('\n')?)));
    fenced.map(|(prose, (language, text))| (prose, language, text)).collect()
}

/// Runs a `console` block: `$` starts a command, and each line after it is part of its output.
fn run_transcript(sandbox: &Sandbox, transcript: &str) -> usize {
    let commands: Vec<&str> = transcript.strip_prefix("$ ").unwrap().split("\n$ ").collect();
    for command in &commands {
        let mut lines = command.lines();
        let line = lines.next().unwrap();
        let code = line.split_once("# exits with ").map_or(0, |(_, code)| code.parse().unwrap());
        lines.fold(sandbox.run(line).exits(code), |ended, expected| ended.says(expected));
    }
    commands.len()
}

#[test]
fn the_tutorial_finds_the_bug_and_archives_the_fix() {
    let (sandbox, page) =
        (Sandbox::new(), std::fs::read_to_string(repository("docs/guide/tutorial.md")).unwrap());
    let (mut model, mut commands) = (String::new(), 0);
    for (prose, language, text) in blocks(&page) {
        match language {
            "console" => commands += run_transcript(&sandbox, text),
            "rust"
                if let Some((_, start)) =
                    prose.split_once("replace the line that starts with `") =>
            {
                let start = start.split('`').next().unwrap();
                let old = model.lines().find(|line| line.trim().starts_with(start)).unwrap();
                model = model.replace(old, text);
            }
            "rust" => model += &format!("{text}\n"),
            _ => {}
        }
        sandbox.write("lock.mph", &model);
    }
    assert_eq!(commands, 6);
    // The tutorial ends by saying that a third client breaks the fixed model.
    sandbox.write("three.mph", model.replace("Client[2]", "Client[3]"));
    sandbox.run("murphy check three.mph").exits(1).says("OneHolder");
}

#[test]
fn the_other_pages_commands_run() {
    let mut commands = 0;
    for path in pages().into_iter().filter(|path| !path.ends_with("tutorial.md")) {
        let (sandbox, page) = (Sandbox::new(), std::fs::read_to_string(&path).unwrap());
        for (_, language, text) in blocks(&page) {
            if language == "console" && text.starts_with("$ murphy") {
                commands += run_transcript(&sandbox, text);
            }
            // A shell block is run if it is about the corpus. The others name the reader's files.
            let runs = language == "sh" && text.starts_with("murphy ") && text.contains(" corpus/");
            for line in text.lines().filter(|_| runs) {
                let echoed = line.strip_prefix("echo '").and_then(|rest| rest.split_once("' > "));
                echoed.into_iter().for_each(|(content, file)| sandbox.write(file, content));
            }
            for line in text.lines().filter(|line| runs && line.starts_with("murphy")) {
                let ended = sandbox.run(line);
                assert!([0, 1, 3].contains(&ended.code), "{}: {line}: {ended:?}", path.display());
                commands += 1;
            }
        }
    }
    assert!(commands >= 10, "only {commands} commands were found");
}

#[test]
fn links_lead_to_files_and_headings() {
    let anchor = |heading: &str| {
        heading
            .trim_start_matches('#')
            .trim()
            .to_lowercase()
            .replace(' ', "-")
            .replace(['`', ','], "")
    };
    for path in pages() {
        let page = std::fs::read_to_string(&path).unwrap();
        let prose = page.split("\n```").step_by(2).flat_map(|prose| prose.split('`').step_by(2));
        for link in prose
            .flat_map(|prose| prose.split("](").skip(1))
            .filter_map(|rest| rest.split(')').next())
        {
            let (file, heading) = link.split_once('#').unwrap_or((link, ""));
            let target = if file.is_empty() { path.clone() } else { path.with_file_name(file) };
            assert!(link.starts_with("http") || target.exists(), "{}: {link}", path.display());
            if !heading.is_empty() && !link.starts_with("http") {
                let text = std::fs::read_to_string(target).unwrap();
                let found =
                    text.lines().any(|line| line.starts_with('#') && anchor(line) == heading);
                assert!(found, "{}: {link}", path.display());
            }
        }
    }
}
