//! Reading files of JSON Lines, and gathering them into the logs of runs.

use std::collections::{BTreeMap, BTreeSet};
use std::io::{BufRead as _, BufReader, Read as _};
use std::path::{Path, PathBuf};

use murphy_checker::semantics::mph::{MessageKind, Model};
use murphy_formats::ids::{Id as _, PartId};
use murphy_formats::text::escape;
use serde_json::{Map, Value as Json};

use super::log::{Line, Log, PassedOver, Spot};
use super::repeated::Repeated;
use super::values::{Converted, Values, shown, tally};
use crate::Error;
use crate::base::files;
use crate::base::input::Input;
use crate::base::watch::Watch;
use crate::model::timeline::phrase::lane_names;

/// No line comes near this size, and a device may never end one.
const MOST_LINE_BYTES: u64 = 16 << 20;

/// What several files are.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Grouping {
    /// As `PerNode` if each has the lines of one node, and no two of the same. Otherwise `Separate`.
    Inferred,
    /// One run, in which only each node's own order counts.
    PerNode,
    /// A run each.
    Separate,
}

/// How logs are written.
#[derive(Clone, Debug)]
pub struct Format {
    pub node_key: String,
    pub event_key: String,
    /// Arguments, each with the key that the log has for it.
    pub keys: Vec<(String, String)>,
    /// The log's names for nodes, each with the model's.
    pub nodes: Vec<(String, String)>,
    /// The events that are observed. With none, they are those that a log names.
    pub observe: Vec<String>,
    /// The events whose lines are passed over, whether or not the model has them.
    pub ignore: Vec<String>,
    /// The nodes whose emissions are not observed.
    pub unlogged: Vec<String>,
    pub grouping: Grouping,
    pub is_open_ended: bool,
}

impl Default for Format {
    fn default() -> Self {
        Self {
            node_key: "node".into(),
            event_key: "event".into(),
            keys: Vec::new(),
            nodes: Vec::new(),
            observe: Vec::new(),
            ignore: Vec::new(),
            unlogged: Vec::new(),
            grouping: Grouping::Inferred,
            is_open_ended: false,
        }
    }
}

/// Reads logs of one model.
pub struct Reader<'a> {
    model: &'a Model,
    format: &'a Format,
    watch: Watch,
    nodes: BTreeMap<String, PartId>,
    kinds: BTreeMap<&'a str, MessageKind>,
    observed: BTreeSet<MessageKind>,
    unlogged: BTreeSet<PartId>,
}

/// One file, as read.
struct File {
    path: PathBuf,
    lines: Vec<Line>,
    passed_over: PassedOver,
}

impl<'a> Reader<'a> {
    /// It refuses a `format` that names what the model does not have.
    pub fn new(model: &'a Model, format: &'a Format, watch: Watch) -> Result<Self, Error> {
        let refuse = |option: &str, name: &str, why: &str| {
            Error::Invalid(format!("--{option} {}: {why}", escape(name)))
        };
        if model.strands {
            return Err(Error::Invalid("strands emit nothing, so only a protocol has logs".into()));
        }
        if format.node_key == format.event_key {
            return Err(refuse("node-key", &format.node_key, "that is the key of the event"));
        }
        let own: BTreeMap<String, PartId> =
            lane_names(model).into_iter().zip(model.nodes.ids()).collect();
        let mut nodes = own.clone();
        let mut renamed: BTreeSet<&str> = BTreeSet::new();
        for (name, node) in &format.nodes {
            let &node =
                own.get(node).ok_or_else(|| refuse("node", node, "there is no such node"))?;
            if !renamed.insert(name) {
                return Err(refuse("node", name, "this name is given twice"));
            }
            nodes.insert(name.clone(), node);
        }
        for (argument, _) in &format.keys {
            if !model.messages.iter().any(|message| message.params.contains(argument)) {
                let why = "no message has such an argument; see also --node-key and --event-key";
                return Err(refuse("key", argument, why));
            }
        }
        let kinds: BTreeMap<&str, MessageKind> =
            model.messages.with_ids().map(|(kind, it)| (it.name.as_str(), kind)).collect();
        let kind = |name: &String| match kinds.get(name.as_str()) {
            Some(_) if format.ignore.contains(name) => {
                Err(refuse("observe", name, "it is ignored"))
            }
            Some(&kind) => Ok(kind),
            None => Err(refuse("observe", name, "the model has no such message")),
        };
        let node = |name: &String| {
            nodes
                .get(name)
                .copied()
                .ok_or_else(|| refuse("unlogged", name, "there is no such node"))
        };
        let observed = format.observe.iter().map(kind).collect::<Result<_, _>>()?;
        let unlogged = format.unlogged.iter().map(node).collect::<Result<_, _>>()?;
        Ok(Self { model, format, watch, nodes, kinds, observed, unlogged })
    }

    /// The runs in these files and folders. No run has files from both, or from two folders.
    pub fn read(&self, paths: &[PathBuf]) -> Result<Vec<Log>, Error> {
        let (folders, loose): (Vec<PathBuf>, Vec<PathBuf>) =
            paths.iter().cloned().partition(|path| path.is_dir());
        let mut logs: Vec<Log> = self.runs(&loose)?;
        for folder in folders {
            logs.extend(self.runs(&files_in(&folder)?)?);
        }
        Ok(logs)
    }

    fn runs(&self, paths: &[PathBuf]) -> Result<Vec<Log>, Error> {
        let files: Vec<File> =
            paths.iter().map(|path| self.file(path)).collect::<Result<_, _>>()?;
        let is_one_run: bool = match self.format.grouping {
            Grouping::Inferred => has_a_file_for_each_node(&files),
            Grouping::PerNode => !files.is_empty(),
            Grouping::Separate => false,
        };
        if is_one_run {
            return Ok(vec![self.log(files, true)?]);
        }
        files.into_iter().map(|file| self.log(vec![file], false)).collect()
    }

    fn log(&self, read: Vec<File>, is_per_node: bool) -> Result<Log, Error> {
        let stream = |node: PartId| if is_per_node { node.index() } else { 0 };
        let is_logged = |node: &PartId| !self.unlogged.contains(node);
        let mut log = Log {
            files: Vec::new(),
            streams: vec![Vec::new(); if is_per_node { self.model.nodes.len() } else { 1 }],
            stream_of: self
                .model
                .nodes
                .ids()
                .map(|it| is_logged(&it).then(|| stream(it)))
                .collect(),
            length: 0,
            observed: self.observed.clone(),
            is_per_node,
            is_inferred: self.format.grouping == Grouping::Inferred,
            is_open_ended: self.format.is_open_ended,
            passed_over: PassedOver::default(),
        };
        for File { path, lines, passed_over } in read {
            for mut line in lines {
                line.spot.file = log.files.len();
                log.length += 1;
                log.observed.insert(line.kind);
                log.streams[stream(line.node)].push(line);
            }
            log.files.push(path);
            add(&mut log.passed_over, passed_over);
        }
        if log.length == 0 {
            let names: Vec<String> = log.files.iter().map(|path| files::shown(path)).collect();
            let why: String = match log.passed_over {
                PassedOver { unobserved: 1.., .. } => "none of its events is observed".into(),
                PassedOver { without_event: 1.., .. } => format!(
                    "no line has the key `{}`, and --event-key names another",
                    escape(&self.format.event_key)
                ),
                _ => "it has no line".into(),
            };
            return Err(Error::Invalid(format!("{}: the log is empty: {why}", names.join(", "))));
        }
        Ok(log)
    }

    fn file(&self, path: &Path) -> Result<File, Error> {
        let mut file =
            File { path: path.into(), lines: Vec::new(), passed_over: Default::default() };
        let mut input = BufReader::new(Input::open(path, self.watch)?);
        let mut bytes: Vec<u8> = Vec::new();
        for number in 1.. {
            bytes.clear();
            // The input keeps the cause of a read that fails.
            let Ok(1..) = input.by_ref().take(MOST_LINE_BYTES).read_until(b'\n', &mut bytes) else {
                break;
            };
            self.add_line(&mut file, &bytes, number)
                .map_err(|why| Error::Invalid(format!("{}:{number}: {why}", files::shown(path))))?;
        }
        input.into_inner().finish()?;
        Ok(file)
    }

    fn add_line(&self, file: &mut File, bytes: &[u8], number: u64) -> Converted<()> {
        let Some((object, repeated)) = object_in(bytes)? else { return Ok(()) };
        let read = |key: &String| match object.get(key) {
            _ if repeated.0.contains(key) => Err(format!(
                "the line is malformed: `{}`, or a key within it, is there twice",
                escape(key)
            )),
            json => Ok(json),
        };
        let Format { node_key, event_key, ignore, .. } = self.format;
        let passed_over: &mut PassedOver = &mut file.passed_over;
        let Some(event) = read(event_key)?.filter(|event| !event.is_null()) else {
            passed_over.without_event += 1;
            return Ok(());
        };
        if ignore.iter().any(|name| event == name) {
            passed_over.unobserved += 1;
            return Ok(());
        }
        let Some(&kind) = event.as_str().and_then(|name| self.kinds.get(name)) else {
            return Err(format!(
                "the event {} is unknown: it is no message of the model; --ignore passes over it",
                shown(event)
            ));
        };
        if !self.observed.is_empty() && !self.observed.contains(&kind) {
            passed_over.unobserved += 1;
            return Ok(());
        }
        let mut values =
            Values { model: self.model, nodes: &self.nodes, other_keys: &mut passed_over.keys };
        let node: PartId = match read(node_key)? {
            Some(name) => values.node(name)?,
            None => self.node_of_file(&file.path)?,
        };
        if self.unlogged.contains(&node) {
            passed_over.unobserved += 1;
            return Ok(());
        }

        let signature = &self.model.messages[kind];
        let mut used: Vec<&String> = vec![node_key, event_key];
        let mut arguments: Vec<Option<_>> = Vec::new();
        for (argument, &declared) in signature.params.iter().zip(&signature.types) {
            let renamed = self.format.keys.iter().rfind(|(name, _)| name == argument);
            let key: &String = renamed.map_or(argument, |(_, key)| key);
            // An argument that is called `node` need not be the node that emits.
            let is_taken: bool = renamed.is_none() && (key == node_key || key == event_key);
            let given = read(key)?.filter(|_| !is_taken);
            if given.is_none() {
                tally(&mut passed_over.arguments, &format!("{}.{argument}", signature.name));
            }
            let value = given.map(|json| values.value(json, declared)).transpose();
            arguments.push(value.map_err(|why| format!("`{}`: {why}", escape(key)))?);
            used.push(key);
        }
        for key in object.keys().filter(|key| !used.contains(key)) {
            tally(&mut passed_over.keys, key);
        }
        file.lines.push(Line { node, kind, arguments, spot: Spot { file: 0, number } });
        Ok(())
    }

    /// The node of a line that names none: the only one, or the one that its file is named after.
    fn node_of_file(&self, path: &Path) -> Converted<PartId> {
        let prefix = path.file_prefix().and_then(|prefix| self.nodes.get(prefix.to_str()?));
        let only = (self.model.nodes.len() == 1).then_some(PartId(0));
        prefix.copied().or(only).ok_or_else(|| {
            let key: String = escape(&self.format.node_key);
            format!("the line has no key `{key}`; --node-key names another")
        })
    }
}

/// The object that a line holds and the keys that it repeats, unless the line is blank.
fn object_in(bytes: &[u8]) -> Converted<Option<(Map<String, Json>, Repeated)>> {
    if bytes.len() as u64 == MOST_LINE_BYTES {
        return Err(format!("a line may have at most {} MiB", MOST_LINE_BYTES >> 20));
    }
    let Some(text) = str::from_utf8(bytes).ok().filter(|text| !text.contains('\0')) else {
        return Err("this is not UTF-8 text; if the file is in UTF-16 or another encoding, \
                    save it as UTF-8"
            .into());
    };
    // Files that were joined may have a byte-order mark on any line.
    let text: &str = text.trim_start_matches('\u{feff}').trim_end();
    if text.is_empty() {
        return Ok(None);
    }
    match serde_json::from_str(text) {
        Ok(Json::Object(object)) => {
            Ok(Some((object, serde_json::from_str(text).unwrap_or_default())))
        }
        Ok(other) => Err(format!("the line is malformed: {} is no JSON object", shown(&other))),
        Err(error) => Err(format!(
            "the line is malformed: {}; a log has one JSON object on each line, which ends in LF or CRLF",
            error.to_string().replace("at line 1 column", "at column")
        )),
    }
}

/// The files in a folder that are not hidden, in order of name.
fn files_in(folder: &Path) -> Result<Vec<PathBuf>, Error> {
    let entries = folder.read_dir().and_then(Iterator::collect::<Result<Vec<_>, _>>);
    let entries = entries.map_err(|error| Error::io(folder, &error))?.into_iter();
    let visible = entries.filter(|entry| !entry.file_name().as_encoded_bytes().starts_with(b"."));
    let mut paths: Vec<PathBuf> = visible.map(|it| it.path()).filter(|it| it.is_file()).collect();
    if paths.is_empty() {
        return Err(Error::Invalid(format!("{}: this folder holds no log", files::shown(folder))));
    }
    paths.sort();
    Ok(paths)
}

fn has_a_file_for_each_node(files: &[File]) -> bool {
    let mut nodes: BTreeSet<PartId> = BTreeSet::new();
    for File { lines, .. } in files {
        if let Some(first) = lines.first()
            && (!nodes.insert(first.node) || lines.iter().any(|line| line.node != first.node))
        {
            return false;
        }
    }
    files.len() > 1 && !nodes.is_empty()
}

fn add(sum: &mut PassedOver, more: PassedOver) {
    sum.without_event += more.without_event;
    sum.unobserved += more.unobserved;
    for (counts, more) in [(&mut sum.keys, more.keys), (&mut sum.arguments, more.arguments)] {
        for (name, count) in more {
            *counts.entry(name).or_default() += count;
        }
    }
}
