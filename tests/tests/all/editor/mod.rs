//! The language server. `protocol` runs the program, and the rest ask its library.

#[path = "../../support/client.rs"]
mod client;
mod completion;
mod grammar;
mod navigation;
mod protocol;
mod recovery;
mod rename;
mod robustness;

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use murphy::authoring::editor::{Disk, Location, Workspace};
use murphy_formats::text::{line_and_column, normal_path};

const VOTES: &str = include_str!("../../../cases/editor/votes.mph");
const LOGS: &str = include_str!("../../../cases/editor/lib/logs.mph");

struct Memory(BTreeMap<PathBuf, String>);

impl Disk for Memory {
    fn read(&self, path: &Path) -> Result<String, String> {
        self.0.get(path).cloned().ok_or_else(|| "there is no such file".into())
    }

    fn locate(&self, user: &Path, used: &str) -> Result<PathBuf, String> {
        Ok(path(&normal_path(user.with_file_name(used).to_str().unwrap())))
    }
}

fn path(name: &str) -> PathBuf {
    Path::new("/").join(name)
}

/// A workspace with these files on disk, by their names and texts.
fn workspace(files: &[(&str, &str)]) -> Workspace {
    let texts = files.iter().map(|(name, text)| (path(name), text.to_string()));
    let mut workspace = Workspace::new(Memory(texts.collect()));
    workspace.know(files.iter().map(|(name, _)| path(name)).collect());
    workspace
}

fn votes() -> Workspace {
    workspace(&[("votes.mph", VOTES), ("lib/logs.mph", LOGS)])
}

/// The offset of the `$` in `marked`, whose other characters must stand in `text`.
#[track_caller]
fn offset(text: &str, marked: &str) -> usize {
    let found = text.find(&marked.replace('$', "")).unwrap_or_else(|| panic!("no `{marked}`"));
    found + marked.find('$').unwrap()
}

/// `text`, with the first `old` in it replaced.
#[track_caller]
fn edited(text: &str, old: &str, new: &str) -> String {
    assert!(text.contains(old), "no `{old}`");
    text.replacen(old, new, 1)
}

/// `name:line`.
fn place(Location { document, span }: &Location) -> String {
    let name = document.path().file_stem().unwrap().display();
    format!("{name}:{}", line_and_column(document.text(), span.start).0)
}

/// Each as `name:line: message`.
fn faults(workspace: &mut Workspace, name: &str) -> Vec<String> {
    let faults = workspace.faults(&path(name));
    faults.iter().map(|fault| format!("{}: {}", place(&fault.location), fault.message)).collect()
}

/// The names and texts of the corpus's models.
fn corpus() -> Vec<(String, String)> {
    let mut models: Vec<(String, String)> = Vec::new();
    let root: PathBuf = crate::support::repository("corpus");
    let mut folders: Vec<PathBuf> = vec![root.clone()];
    while let Some(folder) = folders.pop() {
        for path in std::fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path()) {
            if path.is_dir() {
                folders.push(path);
            } else if path.extension().is_some_and(|ending| ending == "mph") {
                let name: &str = path.strip_prefix(&root).unwrap().to_str().unwrap();
                models.push((name.into(), std::fs::read_to_string(&path).unwrap()));
            }
        }
    }
    assert!(models.len() > 20);
    models.sort();
    models
}

fn workspace_of(models: &[(String, String)]) -> Workspace {
    workspace(&Vec::from_iter(models.iter().map(|(name, text)| (&**name, &**text))))
}
