//! The manual's commands do what it says, and its links lead somewhere.
//!
//! Every `console` block is run, page by page, in a folder that holds `corpus`. A line that begins
//! with `$` is a command for the shell. It must exit with 0, unless it ends in `# exits with N`.
//! Each other line must occur in what the command before it prints.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use pulldown_cmark::{CodeBlockKind, Event, Options, Parser, Tag, TagEnd};

use crate::support::{Sandbox, repository};

const TUTORIAL: &str = "docs/guide/tutorial.md";
const READMES: [&str; 3] =
    ["README.md", "certificates/README.md", "checker/tests/golden/README.md"];

fn pages() -> Vec<PathBuf> {
    let mut pages = Vec::from(READMES.map(repository));
    let mut folders = vec![repository("docs")];
    while let Some(folder) = folders.pop() {
        for entry in std::fs::read_dir(folder).unwrap() {
            let path = entry.unwrap().path();
            if path.is_dir() {
                folders.push(path);
            } else if path.extension().is_some_and(|extension| extension == "md") {
                pages.push(path);
            }
        }
    }
    assert!(pages.contains(&repository(TUTORIAL)), "the pages in subfolders were not found");
    pages.sort();
    pages
}

#[derive(Default)]
struct Page {
    blocks: Vec<Block>,
    links: Vec<String>,
    anchors: BTreeSet<String>,
}

/// A fenced block.
struct Block {
    /// The source of the paragraph before it.
    introduction: String,
    language: String,
    text: String,
}

impl Page {
    fn read(path: &Path) -> Self {
        let source = std::fs::read_to_string(path).unwrap();
        let mut page = Self::default();
        // The text of the heading or block that is being read.
        let mut text = String::new();
        let (mut paragraph, mut language) = ("", String::new());
        for (event, span) in Parser::new_ext(&source, Options::ENABLE_TABLES).into_offset_iter() {
            match event {
                Event::Text(piece) | Event::Code(piece) => text += &piece,
                Event::Start(Tag::Paragraph) => paragraph = &source[span],
                Event::Start(Tag::Link { dest_url, .. } | Tag::Image { dest_url, .. }) => {
                    page.links.push(dest_url.into_string());
                }
                Event::Start(Tag::Heading { .. }) => text.clear(),
                Event::End(TagEnd::Heading(_)) => page.add_anchor(&text),
                Event::Start(Tag::CodeBlock(CodeBlockKind::Fenced(name))) => {
                    text.clear();
                    language = name.into_string();
                }
                Event::End(TagEnd::CodeBlock) => page.blocks.push(Block {
                    introduction: std::mem::take(&mut paragraph).into(),
                    language: std::mem::take(&mut language),
                    text: std::mem::take(&mut text),
                }),
                _ => {}
            }
        }
        page
    }

    /// Names a heading as GitHub does: without punctuation, and numbered if the name is taken.
    fn add_anchor(&mut self, heading: &str) {
        let mut name = heading.to_lowercase().replace(' ', "-");
        name.retain(|character| character.is_alphanumeric() || "-_".contains(character));
        let (mut anchor, mut repeats) = (name.clone(), 0);
        while !self.anchors.insert(anchor) {
            repeats += 1;
            anchor = format!("{name}-{repeats}");
        }
    }
}

/// Runs a `console` block, and counts its commands.
fn run_transcript(sandbox: &Sandbox, transcript: &str) -> usize {
    let commands = transcript.strip_prefix("$ ").expect("a transcript begins with a command");
    let commands: Vec<&str> = commands.split("\n$ ").collect();
    for command in &commands {
        let mut lines = command.lines();
        let line = lines.next().unwrap();
        let code = line.split_once("# exits with ").map_or(0, |(_, code)| code.parse().unwrap());
        lines.fold(sandbox.shell(line).exits(code), |ended, expected| ended.says(expected));
    }
    commands.len()
}

/// The tutorial's model grows by each `rust` block, unless that is said to replace a line.
fn edit(model: &mut String, block: &Block) {
    let introduction = block.introduction.replace('\n', " ");
    match introduction.split_once("replace the line that starts with `") {
        Some((_, rest)) => {
            let start = rest.split('`').next().unwrap();
            let old = model.lines().find(|line| line.trim().starts_with(start)).expect(start);
            *model = model.replace(old, block.text.trim_end());
        }
        None => model.push_str(&block.text),
    }
}

#[test]
fn the_tutorial_finds_the_bug_and_archives_the_fix() {
    let (sandbox, mut model, mut commands) = (Sandbox::new(), String::new(), 0);
    for block in Page::read(&repository(TUTORIAL)).blocks {
        if block.language == "rust" {
            edit(&mut model, &block);
            sandbox.write("lock.mph", &model);
        } else if block.language == "console" {
            commands += run_transcript(&sandbox, &block.text);
        }
    }
    assert!(commands >= 6, "only {commands} commands were found");
    // The tutorial ends by saying that a third client breaks the fixed model.
    sandbox.write("three.mph", model.replace("Client[2]", "Client[3]"));
    sandbox.run("murphy check three.mph").exits(1).says("OneHolder");
}

#[test]
fn the_other_pages_commands_exit_and_print_as_they_say() {
    let mut commands = 0;
    for path in pages().into_iter().filter(|path| *path != repository(TUTORIAL)) {
        println!("{}", path.display());
        let sandbox = Sandbox::new();
        for block in Page::read(&path).blocks.iter().filter(|block| block.language == "console") {
            commands += run_transcript(&sandbox, &block.text);
        }
    }
    assert!(commands >= 10, "only {commands} commands were found");
}

/// A block that is introduced with the path of a corpus model quotes it, with `…` for a gap.
#[test]
fn excerpts_are_in_the_corpus() {
    let words = |text: &str| text.split_whitespace().collect::<Vec<_>>().join(" ");
    let mut excerpts = 0;
    for page in ["docs/guide/cookbook.md", "docs/guide/tla.md"] {
        for block in Page::read(&repository(page)).blocks.iter().filter(|it| it.language == "rust")
        {
            let mut quoted = block.introduction.split('`');
            let path = quoted.rfind(|it| it.starts_with("corpus/")).expect(&block.introduction);
            let model: String = words(&std::fs::read_to_string(repository(path)).unwrap());
            for piece in block.text.split('…') {
                assert!(model.contains(&words(piece)), "{page}: {path} lacks\n{piece}");
            }
            excerpts += 1;
        }
    }
    assert!(excerpts >= 9, "only {excerpts} excerpts were found");
}

fn leads_somewhere(from: &Path, link: &str) -> bool {
    let (file, anchor) = link.split_once('#').unwrap_or((link, ""));
    let target = if file.is_empty() { from.into() } else { from.with_file_name(file) };
    target.exists() && (anchor.is_empty() || Page::read(&target).anchors.contains(anchor))
}

#[test]
fn links_lead_to_files_and_headings() {
    let (mut links, mut broken) = (0, Vec::new());
    for path in pages() {
        for link in Page::read(&path).links.iter().filter(|link| !link.contains("://")) {
            links += 1;
            if !leads_somewhere(&path, link) {
                broken.push(format!("{}: {link}", path.display()));
            }
        }
    }
    assert!(broken.is_empty(), "\n{}", broken.join("\n"));
    assert!(links >= 50, "only {links} links were found");
    assert!(!leads_somewhere(&repository(TUTORIAL), "#no-such-heading"));
    assert!(!leads_somewhere(&repository(TUTORIAL), "no-such-page.md"));
}
