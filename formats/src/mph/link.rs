//! `use`: from a model's files to one source, and to one tree.
//!
//! One walk does both. It follows each `use` depth first, and appends each file to the source when
//! it first meets its name. [`gather`] lets it read from anywhere. [`parse`] lets it read only from
//! a source, and requires that it builds that very source again. So a set of files has one source,
//! in which none is missing, unused, repeated or out of order.

use std::collections::{BTreeMap, BTreeSet};
use std::{io, mem};

use super::source::{files, heading};
use super::tree::{File, Group, GroupKind, Item, Visibility};
use super::{FILE_LIMIT, PATH_LIMIT, USE_LIMIT, parse_file, parse_file_at, settings, token};
use crate::cursor::Parsed;
use crate::manifest::Digest;
use crate::text::{SourceError, normal_path, normalise};

/// Parses a normalised source. The declarations of each used file stand in place of its first `use`.
pub fn parse(source: &str) -> Result<File, SourceError> {
    parse_comparing(source, |_, _| Ok(()))
}

/// The same, where `compare` may refuse the source's copy of the file at a path.
fn parse_comparing(
    source: &str,
    mut compare: impl FnMut(&str, &str) -> Result<(), String>,
) -> Parsed<File> {
    let files = files(source);
    let own = parse_file(files[0].text)?;
    if files.len() == 1 && !has_use(&own) {
        return Ok(own);
    }
    let texts: BTreeMap<&str, &str> =
        files.iter().filter_map(|file| Some((file.name?, file.text))).collect();
    let mut linker = Linker::new(|path: &str| {
        let name = normal_path(path);
        let copy: &str = texts.get(name.as_str()).ok_or("the source does not hold that file")?;
        // Past a link, or a folder that is missing, the two lead to different places.
        compare(path, copy)?;
        if name != path {
            compare(&name, copy)?;
        }
        Ok(copy)
    });
    let file = linker.link(files[0].text, own)?;
    if linker.source != source {
        let at = source.bytes().zip(linker.source.bytes()).take_while(|(a, b)| a == b).count();
        let message = "the source must hold each used file once, in order, and no other";
        return Err(SourceError::new(at, message));
    }
    Ok(file)
}

/// Why a used file cannot be read.
#[derive(Debug)]
pub struct Unread {
    /// The reason, for a person.
    pub reason: String,
    /// Whether it is known that there is no such file.
    pub is_absent: bool,
}

impl From<String> for Unread {
    fn from(reason: String) -> Self {
        Self { reason, is_absent: false }
    }
}

impl From<io::Error> for Unread {
    fn from(error: io::Error) -> Self {
        Self { reason: error.to_string(), is_absent: error.kind() == io::ErrorKind::NotFound }
    }
}

/// Why files make no source.
#[derive(Debug)]
pub struct Ungathered {
    /// The files that were read, as a source.
    pub source: String,
    /// What is wrong, with its place there.
    pub error: SourceError,
}

/// The source of the model whose own file has this normalised text. `read` gives the text at a path
/// from the model's folder, or else the reason that it cannot.
///
/// A text that is no model, or has a syntax error of its own, is its own source. So is one that
/// holds its files already, if each of them is absent or is read with the same text.
pub fn gather<E: Into<Unread>>(
    text: &str,
    mut read: impl FnMut(&str) -> Result<String, E>,
) -> Result<String, Ungathered> {
    let mut read = |path: &str| read(path).map_err(Into::<Unread>::into);
    // A formula can be huge, and is all tokens.
    if !token::begins_as_a_model(text) {
        return Ok(text.into());
    }
    let held = files(text);
    let Some(own) = parse_file(held[0].text).ok().filter(has_use) else { return Ok(text.into()) };
    if held.len() == 1 {
        let mut linker = Linker::new(|path: &str| read(path).map_err(|unread| unread.reason));
        return match linker.link(text, own) {
            Ok(_) => Ok(linker.source),
            Err(error) => Err(Ungathered { source: linker.source, error }),
        };
    }
    // Whoever reads the files beside this one must not be misled by a copy at its end.
    let compare = |path: &str, copy: &str| match read(path) {
        Ok(beside) if normalise(&beside) == copy => Ok(()),
        Ok(_) => Err("the model holds a copy of this file, which differs from it".into()),
        Err(Unread { is_absent: true, .. }) => Ok(()),
        Err(Unread { reason, .. }) => Err(reason),
    };
    parse_comparing(text, compare).map_err(|error| Ungathered { source: text.into(), error })?;
    Ok(text.into())
}

fn has_use(file: &File) -> bool {
    file.items.iter().any(|item| matches!(item, Item::Use { .. }))
}

/// What is kept of a file that has been taken in.
struct Linked {
    /// Where the first file with its text starts. Only that one's declarations are taken, so a file
    /// that is reached under two names does not clash with itself.
    original: usize,
    strands: bool,
    library: bool,
}

struct Linker<R> {
    read: R,
    source: String,
    /// The declarations so far, each with the start of its file.
    items: Vec<(usize, Item)>,
    finished: BTreeMap<String, Linked>,
    originals: BTreeMap<Digest, usize>,
    /// The texts whose `use`s are being followed.
    open: Vec<Digest>,
    seen_by: BTreeMap<usize, BTreeSet<usize>>,
    /// How many `use`s have been met.
    uses: usize,
}

impl<T: AsRef<str>, R: FnMut(&str) -> Result<T, String>> Linker<R> {
    fn new(read: R) -> Self {
        Self {
            read,
            source: String::new(),
            items: Vec::new(),
            finished: BTreeMap::new(),
            originals: BTreeMap::new(),
            open: Vec::new(),
            seen_by: BTreeMap::new(),
            uses: 0,
        }
    }

    /// The whole model, given the text and the tree of its own file.
    fn link(&mut self, text: &str, mut own: File) -> Parsed<File> {
        self.source += text;
        self.take_in("", 0, Digest::of(text.as_bytes()), &mut own)?;
        let seen_by = mem::take(&mut self.seen_by);
        own.visibility = Visibility { seen_by, end: self.source.len() };
        own.items = settings::merge(mem::take(&mut self.items), &own.visibility);
        if own.strands {
            own.items.iter().try_for_each(require_fit_for_strands)?;
        }
        Ok(own)
    }

    /// Moves the declarations out of a file in `folder`, which is empty or ends in `/`.
    fn take_in(
        &mut self,
        folder: &str,
        start: usize,
        hash: Digest,
        file: &mut File,
    ) -> Parsed<Linked> {
        let original = *self.originals.entry(hash).or_insert(start);
        let mut seen = BTreeSet::from([original]);
        self.open.push(hash);
        for item in mem::take(&mut file.items) {
            if let Item::Use { at, path } = &item {
                let used = self.follow(file, folder, *at, path)?;
                seen.extend(&self.seen_by[&used]);
            } else if original == start {
                self.items.push((start, item));
            }
        }
        self.open.pop();
        if *self.seen_by.entry(original).or_insert_with(|| seen.clone()) != seen {
            let message = "another file has the same text as this one, but uses other files";
            return Err(SourceError::new(start, message));
        }
        Ok(Linked { original, strands: file.strands, library: file.library })
    }

    /// Follows a `use` in `user`, and gives the start of the file whose declarations that takes in.
    fn follow(&mut self, user: &File, folder: &str, at: usize, path: &str) -> Parsed<usize> {
        let refuse = |why: &str| SourceError::new(at, format!("cannot use `{path}`: {why}"));
        if path.starts_with('/') || path.contains(['\\', ':']) {
            return Err(refuse("the path must be relative, with `/` between folders"));
        }
        if !path.to_ascii_lowercase().ends_with(".mph") {
            return Err(refuse("the name must end in `.mph`"));
        }
        let spelled = format!("{folder}{path}");
        // No meter runs here, so these two limits are what keeps the walk short.
        SourceError::within(at, spelled.len(), PATH_LIMIT, "bytes in the path of a used file")?;
        self.uses = self.uses.strict_add(1);
        SourceError::within(at, self.uses, USE_LIMIT, "`use`s")?;
        // Every spelling is read, even of a known name, so that a reader can refuse one that leads elsewhere.
        let text = (self.read)(&spelled).map_err(|why| refuse(&why))?;
        let name = normal_path(&spelled);
        if !self.finished.contains_key(&name) {
            let text = normalise(text.as_ref());
            if files(&text).len() > 1 {
                return Err(refuse("it holds other files, after a line that begins with `#file`"));
            }
            let hash = Digest::of(text.as_bytes());
            if self.open.contains(&hash) {
                return Err(refuse("that leads back to this file, and uses cannot form a cycle"));
            }
            let count = self.finished.len().strict_add(self.open.len());
            SourceError::within(at, count, FILE_LIMIT, "used files")?;
            let linked = self.append(&name, &text, hash)?;
            self.finished.insert(name.clone(), linked);
        }
        let used = &self.finished[&name];
        if !used.library && user.library {
            return Err(refuse("a library can use only libraries"));
        }
        if !used.library && used.strands != user.strands {
            return Err(refuse("a protocol and a strands file cannot use each other"));
        }
        Ok(used.original)
    }

    fn append(&mut self, name: &str, text: &str, hash: Digest) -> Parsed<Linked> {
        self.source += &heading(name);
        let start = self.source.len();
        self.source += text;
        let mut file = parse_file_at(text, start)?;
        self.take_in(name.trim_end_matches(|c| c != '/'), start, hash, &mut file)
    }
}

/// A library may hold what only a protocol can have.
fn require_fit_for_strands(item: &Item) -> Parsed<()> {
    if let Item::Message { name, .. } | Item::Group(Group { kind: GroupKind::Monitor, name, .. }) =
        item
    {
        return Err(SourceError::new(name.at, "strands cannot use a message or a monitor"));
    }
    Ok(())
}
