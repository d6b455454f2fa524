//! What the server keeps of one client: its folders, its open documents and their diagnostics.

use std::collections::{BTreeMap, BTreeSet};
use std::mem;
use std::path::{Path, PathBuf};

use lsp_server::{ErrorCode, Message, Notification, Request};
use lsp_types::{
    Diagnostic, DiagnosticSeverity, DidChangeTextDocumentParams, DidCloseTextDocumentParams,
    DidOpenTextDocumentParams, TextDocumentContentChangeEvent, Uri,
};
use serde::de::DeserializeOwned;
use serde_json::{Value, json};

use super::lines::Lines;
use super::{Refusal, disk, uri};
use crate::authoring::editor::{Document, Fault, Workspace};

/// An open document, as the client has it.
struct Buffer {
    uri: Uri,
    /// What the workspace calls it. One that is no file goes by its URI, which is a relative path.
    path: PathBuf,
    text: String,
    version: i32,
    /// The diagnostics that were published since it last changed.
    published: Option<Vec<Diagnostic>>,
}

/// A folder of the workspace.
struct Root {
    /// As the client names it, which may be through a link.
    given: PathBuf,
    real: PathBuf,
}

pub struct Session {
    pub workspace: Workspace,
    capabilities: Value,
    roots: Vec<Root>,
    /// By their URIs.
    buffers: BTreeMap<String, Buffer>,
    /// Whether some diagnostics may be out of date.
    has_news: bool,
    /// Whether the list of the files on disk may be.
    must_search: bool,
    outbox: Vec<Message>,
}

/// The parameters of a message.
pub fn read<P: DeserializeOwned>(mut params: Value) -> Result<P, Refusal> {
    uri::mend(&mut params);
    serde_json::from_value(params)
        .map_err(|it| Refusal::new(ErrorCode::InvalidParams, it.to_string()))
}

fn folders(list: &Value) -> impl Iterator<Item = PathBuf> {
    list.as_array().into_iter().flatten().filter_map(|it| uri::to_path(it["uri"].as_str()?))
}

impl Session {
    /// Reads of `initialize` only what is needed, so that nothing else in it can be a mistake.
    pub fn new(params: &Value) -> Self {
        let mut session = Self {
            workspace: Workspace::new(disk::Files),
            capabilities: params["capabilities"].clone(),
            roots: Vec::new(),
            buffers: BTreeMap::new(),
            has_news: false,
            must_search: true,
            outbox: Vec::new(),
        };
        session.add_roots(folders(&params["workspaceFolders"]));
        if session.roots.is_empty() {
            let root: Option<PathBuf> = params["rootUri"].as_str().and_then(uri::to_path);
            session.add_roots(root.or(params["rootPath"].as_str().map(PathBuf::from)));
        }
        session
    }

    fn add_roots(&mut self, folders: impl IntoIterator<Item = PathBuf>) {
        let root = |given: PathBuf| Root { real: disk::identity(&given), given };
        self.roots.extend(folders.into_iter().map(root));
    }

    /// What the client has said of itself, under a path such as `/textDocument/hover`.
    pub fn capability(&self, path: &str) -> &Value {
        self.capabilities.pointer(path).unwrap_or(&Value::Null)
    }

    /// Takes in a notification. One that is malformed can only be logged.
    pub fn hear(&mut self, method: &str, params: Value) {
        let heard: Result<(), Refusal> = match method {
            "textDocument/didChange" => read(params).map(|params| self.change(params)),
            "textDocument/didOpen" => read(params).map(|params| self.open(params)),
            "textDocument/didClose" => read(params).map(|params| self.close(&params)),
            "textDocument/didSave" | "workspace/didChangeWatchedFiles" => Ok(()),
            "workspace/didChangeWorkspaceFolders" => {
                let removed: Vec<PathBuf> = folders(&params["event"]["removed"]).collect();
                self.roots.retain(|root| !removed.contains(&root.given));
                self.add_roots(folders(&params["event"]["added"]));
                Ok(())
            }
            "initialized" => return self.ask_to_watch(),
            _ => return,
        };
        if let Err(Refusal { reason, .. }) = heard {
            let message: String = format!("{method} was ignored: {reason}");
            self.notify("window/logMessage", json!({"type": 1, "message": message}));
        }
        self.has_news = true;
        self.must_search |= method != "textDocument/didChange";
    }

    fn ask_to_watch(&mut self) {
        if self.capability("/workspace/didChangeWatchedFiles/dynamicRegistration") == true {
            let params = json!({"registrations": [{
                "id": "models",
                "method": "workspace/didChangeWatchedFiles",
                "registerOptions": {"watchers": [{"globPattern": "**/*.mph"}]},
            }]});
            let request = Request::new(0.into(), "client/registerCapability".into(), params);
            self.outbox.push(request.into());
        }
    }

    fn notify(&mut self, method: &str, params: Value) {
        self.outbox.push(Notification { method: method.into(), params }.into());
    }

    fn open(&mut self, DidOpenTextDocumentParams { text_document: it }: DidOpenTextDocumentParams) {
        let path: PathBuf = self.path(&it.uri);
        self.workspace.open(&path, &it.text);
        let buffer =
            Buffer { uri: it.uri, path, text: it.text, version: it.version, published: None };
        self.buffers.insert(buffer.uri.as_str().into(), buffer);
    }

    fn change(&mut self, params: DidChangeTextDocumentParams) {
        let Some(buffer) = self.buffers.get_mut(params.text_document.uri.as_str()) else { return };
        for TextDocumentContentChangeEvent { range, text, .. } in params.content_changes {
            if let Some(range) = range {
                let lines = Lines::new(&buffer.text, false);
                let [start, end] =
                    [range.start, range.end].map(|it| lines.offset(&buffer.text, it));
                buffer.text.replace_range(start.min(end)..start.max(end), &text);
            } else {
                buffer.text = text;
            }
        }
        (buffer.version, buffer.published) = (params.text_document.version, None);
        self.workspace.open(&buffer.path, &buffer.text);
    }

    fn close(&mut self, params: &DidCloseTextDocumentParams) {
        let Some(closed) = self.buffers.remove(params.text_document.uri.as_str()) else { return };
        // One file may be open under two names.
        match self.buffers.values().find(|other| other.path == closed.path) {
            Some(other) => self.workspace.open(&other.path, &other.text),
            None => self.workspace.close(&closed.path),
        }
        self.notify(
            "textDocument/publishDiagnostics",
            json!({"uri": closed.uri, "diagnostics": []}),
        );
    }

    /// Finds the files on disk again, and says whether it found them all.
    pub fn search(&mut self) -> bool {
        let open = self.buffers.values().filter(|buffer| buffer.path.is_absolute());
        let folders: BTreeSet<PathBuf> =
            open.filter_map(|buffer| Some(buffer.path.parent()?.into())).collect();
        let search = disk::search(folders, self.roots.iter().map(|root| root.real.clone()));
        self.workspace.know(search.found);
        self.must_search = false;
        search.is_whole
    }

    /// What the client has not been told yet. An edit to one file may change another's diagnostics.
    pub fn news(&mut self) -> Vec<Message> {
        if self.must_search {
            self.search();
        }
        if mem::take(&mut self.has_news) {
            let mut names: Vec<String> = self.buffers.keys().cloned().collect();
            // The user is waiting for those of the document that has changed.
            names.sort_by_key(|name| self.buffers[name].published.is_some());
            names.iter().for_each(|name| self.publish(name));
        }
        mem::take(&mut self.outbox)
    }

    fn publish(&mut self, name: &str) {
        let faults: Vec<Fault> = self.workspace.faults(&self.buffers[name].path);
        let mut diagnostics: Vec<Diagnostic> = Vec::new();
        if let Some(first) = faults.first() {
            let lines: Lines = self.lines(&first.location.document);
            diagnostics.extend(faults.iter().map(|fault| diagnostic(fault, &lines)));
        }
        if let Some(buffer) = self.buffers.get_mut(name)
            && buffer.published.as_ref() != Some(&diagnostics)
        {
            let Buffer { uri, version, .. } = &*buffer;
            let params = json!({"uri": uri, "version": version, "diagnostics": diagnostics});
            buffer.published = Some(diagnostics);
            self.notify("textDocument/publishDiagnostics", params);
        }
    }

    fn buffer_at(&self, path: &Path) -> Option<&Buffer> {
        self.buffers.values().find(|buffer| buffer.path == path)
    }

    /// What the workspace calls the document that the client calls `uri`.
    pub fn path(&self, uri: &Uri) -> PathBuf {
        match (self.buffers.get(uri.as_str()), uri::to_path(uri.as_str())) {
            (Some(buffer), _) => buffer.path.clone(),
            (None, Some(file)) => disk::identity(&file),
            (None, None) => uri.as_str().into(),
        }
    }

    /// What the client calls a document.
    pub fn uri(&self, document: &Document) -> Uri {
        let path: &Path = document.path();
        if let Some(buffer) = self.buffer_at(path) {
            return buffer.uri.clone();
        }
        let within = |root: &Root| Some(root.given.join(path.strip_prefix(&root.real).ok()?));
        uri::of_path(self.roots.iter().find_map(within).as_deref().unwrap_or(path))
    }

    /// A document's lines. Editors take the byte-order mark off a file, but a client may send one.
    pub fn lines(&self, document: &Document) -> Lines {
        let buffer: Option<&Buffer> = self.buffer_at(document.path());
        Lines::new(document.text(), buffer.is_some_and(|it| it.text.starts_with('\u{feff}')))
    }

    /// Whether the first line of a document ends in CRLF.
    pub fn has_crlf(&self, document: &Document) -> bool {
        let first_line = self.buffer_at(document.path()).and_then(|it| it.text.split_once('\n'));
        first_line.is_some_and(|(line, _)| line.ends_with('\r'))
    }
}

fn diagnostic(fault: &Fault, lines: &Lines) -> Diagnostic {
    let severity: DiagnosticSeverity =
        if fault.is_warning { DiagnosticSeverity::WARNING } else { DiagnosticSeverity::ERROR };
    Diagnostic {
        range: lines.range(&fault.location.span),
        severity: Some(severity),
        source: Some("murphy".into()),
        message: match &fault.help {
            Some(help) => format!("{}\n{help}", fault.message),
            None => fault.message.clone(),
        },
        ..Diagnostic::default()
    }
}
