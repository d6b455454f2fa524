//! The answers to requests.

use std::ops::Range;
use std::path::PathBuf;
use std::rc::Rc;

use lsp_server::ErrorCode;
use lsp_types::{
    CompletionItem, CompletionItemKind, CompletionTextEdit, ReferenceParams, RenameParams,
    TextDocumentIdentifier, TextDocumentPositionParams, TextEdit,
};
use serde::Deserialize;
use serde_json::{Map, Value, json};

use super::disk::MOST_ENTRIES;
use super::lines::Lines;
use super::session::{Session, read};
use super::{Answer, Refusal, symbols};
use crate::authoring::editor::{Completion, Document, Hover, Location, Offered};

/// The result of `initialize`.
pub fn capabilities() -> Value {
    const INCREMENTAL: u8 = 2;
    json!({
        "serverInfo": {"name": "murphy", "version": env!("CARGO_PKG_VERSION")},
        "capabilities": {
            "positionEncoding": "utf-16",
            "textDocumentSync": {"openClose": true, "change": INCREMENTAL, "save": true},
            "hoverProvider": true,
            "definitionProvider": true,
            "referencesProvider": true,
            "documentHighlightProvider": true,
            "renameProvider": {"prepareProvider": true},
            "completionProvider": {"triggerCharacters": [".", ":"]},
            "documentSymbolProvider": true,
            "workspaceSymbolProvider": true,
            "documentFormattingProvider": true,
            "workspace": {"workspaceFolders": {"supported": true, "changeNotifications": true}},
        },
    })
}

/// The parameters of a request about a whole document.
#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct About {
    text_document: TextDocumentIdentifier,
}

/// The place that a request is about.
struct Cursor {
    path: PathBuf,
    document: Rc<Document>,
    lines: Lines,
    at: usize,
}

fn failed(reason: impl Into<String>) -> Refusal {
    Refusal::new(ErrorCode::RequestFailed, reason)
}

impl Session {
    pub fn answer(&mut self, method: &str, params: Value) -> Answer {
        match method {
            "textDocument/hover" => self.hover(&read(params)?),
            "textDocument/definition" => {
                let Cursor { path, at, .. } = self.cursor(&read(params)?)?;
                let found: Vec<Location> = self.workspace.definition(&path, at);
                Ok(if found.is_empty() { Value::Null } else { self.locations(&found) })
            }
            "textDocument/references" => {
                let params: ReferenceParams = read(params)?;
                let Cursor { path, at, .. } = self.cursor(&params.text_document_position)?;
                let found =
                    self.workspace.references(&path, at, params.context.include_declaration);
                Ok(self.locations(&found))
            }
            "textDocument/documentHighlight" => {
                let Cursor { path, at, lines, .. } = self.cursor(&read(params)?)?;
                let spans: Vec<Range<usize>> = self.workspace.highlights(&path, at);
                Ok(spans.iter().map(|span| json!({"range": lines.range(span)})).collect())
            }
            "textDocument/prepareRename" => {
                let Cursor { path, at, lines, .. } = self.cursor(&read(params)?)?;
                Ok(json!(lines.range(&self.workspace.renamable(&path, at).map_err(failed)?)))
            }
            "textDocument/rename" => self.rename(&read(params)?),
            "textDocument/completion" => {
                let is_triggered: bool = params["context"]["triggerCharacter"].is_string();
                self.complete(&read(params)?, is_triggered)
            }
            "textDocument/documentSymbol" => {
                let document = self.document(&read::<About>(params)?.text_document)?;
                Ok(symbols::of_document(self, &document))
            }
            "textDocument/formatting" => {
                let document = self.document(&read::<About>(params)?.text_document)?;
                Ok(json!(document.formatted().map(|text| self.edits(&document, &text))))
            }
            "workspace/symbol" => match params["query"].as_str() {
                Some(query) => Ok(symbols::of_workspace(self, query)),
                None => Err(Refusal::new(ErrorCode::InvalidParams, "missing field `query`")),
            },
            _ => Err(Refusal::new(ErrorCode::MethodNotFound, format!("there is no `{method}`"))),
        }
    }

    fn document(&mut self, which: &TextDocumentIdentifier) -> Result<Rc<Document>, Refusal> {
        let path: PathBuf = self.path(&which.uri);
        self.workspace
            .document(&path)
            .map_err(|why| failed(format!("{}: {why}", which.uri.as_str())))
    }

    fn cursor(&mut self, params: &TextDocumentPositionParams) -> Result<Cursor, Refusal> {
        let document: Rc<Document> = self.document(&params.text_document)?;
        let lines: Lines = self.lines(&document);
        let at: usize = lines.offset(document.text(), params.position);
        Ok(Cursor { path: document.path().into(), document, lines, at })
    }

    /// Each document among `found`, with the ranges in it.
    fn by_document(&self, found: &[Location]) -> Vec<(lsp_types::Uri, Vec<lsp_types::Range>)> {
        let in_one_file = found.chunk_by(|a, b| a.document.path() == b.document.path());
        let convert = |all: &[Location]| {
            let lines: Lines = self.lines(&all[0].document);
            (self.uri(&all[0].document), all.iter().map(|it| lines.range(&it.span)).collect())
        };
        in_one_file.map(convert).collect()
    }

    fn locations(&self, found: &[Location]) -> Value {
        let mut locations: Vec<Value> = Vec::new();
        for (uri, ranges) in self.by_document(found) {
            locations.extend(ranges.iter().map(|range| json!({"uri": uri, "range": range})));
        }
        locations.into()
    }

    fn hover(&mut self, params: &TextDocumentPositionParams) -> Answer {
        let Cursor { path, at, lines, .. } = self.cursor(params)?;
        let Some(Hover { span, code, note }) = self.workspace.hover(&path, at) else {
            return Ok(Value::Null);
        };
        let formats = self.capability("/textDocument/hover/contentFormat").as_array();
        // The user's comments stay in the block, where they are only text.
        let (kind, mut value) = if formats.is_none_or(|all| all.iter().any(|it| it == "markdown")) {
            ("markdown", format!("```murphy\n{code}\n```"))
        } else {
            ("plaintext", code)
        };
        value.extend(note.map(|note| format!("\n\n{note}")));
        Ok(json!({"contents": {"kind": kind, "value": value}, "range": lines.range(&span)}))
    }

    fn rename(&mut self, params: &RenameParams) -> Answer {
        // A file that was missed would be left with the old name.
        if !self.search() {
            let reason = format!("the workspace has over {MOST_ENTRIES} files; open a smaller one");
            return Err(failed(reason));
        }
        let Cursor { path, at, .. } = self.cursor(&params.text_document_position)?;
        let found = self.workspace.rename(&path, at, &params.new_name).map_err(failed)?;
        let mut changes: Map<String, Value> = Map::new();
        for (uri, ranges) in self.by_document(&found) {
            let edits =
                ranges.into_iter().map(|it| json!(TextEdit::new(it, params.new_name.clone())));
            changes.insert(uri.as_str().into(), edits.collect());
        }
        Ok(json!({"changes": changes}))
    }

    fn complete(&mut self, params: &TextDocumentPositionParams, is_triggered: bool) -> Answer {
        let Cursor { path, document, lines, at } = self.cursor(params)?;
        let before: &str = &document.text()[..at];
        // Nobody wants a menu at each `:` of a declaration, or each `..` of a range.
        if is_triggered
            && (before.ends_with("..") || before.ends_with(':') != before.ends_with("::"))
        {
            return Ok(json!([]));
        }
        let (span, completions) = self.workspace.complete(&path, at);
        let item = |(rank, Completion { label, offered, detail }): (usize, Completion)| {
            // A client finds the start of a word by itself, but not that of a path.
            let edit = TextEdit::new(lines.range(&span), label.clone());
            CompletionItem {
                text_edit: (offered == Offered::File).then_some(CompletionTextEdit::Edit(edit)),
                kind: Some(match offered {
                    Offered::Declared(kind) => symbols::kinds(kind).1,
                    Offered::Variable => CompletionItemKind::VARIABLE,
                    Offered::BuiltIn => CompletionItemKind::FUNCTION,
                    Offered::Type => CompletionItemKind::TYPE_PARAMETER,
                    Offered::Keyword => CompletionItemKind::KEYWORD,
                    Offered::File => CompletionItemKind::FILE,
                }),
                sort_text: Some(format!("{rank:05}")),
                label,
                detail,
                ..CompletionItem::default()
            }
        };
        Ok(json!(completions.into_iter().enumerate().map(item).collect::<Vec<CompletionItem>>()))
    }

    /// The edit that turns a document into `text`. It leaves the lines at both ends that are the
    /// same, so that the cursor stays where it is.
    fn edits(&self, document: &Document, text: &str) -> Vec<TextEdit> {
        fn same<'t>(a: impl Iterator<Item = &'t str>, b: impl Iterator<Item = &'t str>) -> usize {
            a.zip(b).take_while(|(a, b)| a == b).map(|(line, _)| line.len()).sum()
        }
        let old: &str = document.text();
        if old == text {
            return Vec::new();
        }
        let start: usize = same(old.split_inclusive('\n'), text.split_inclusive('\n'));
        let [old_rest, rest] = [old, text].map(|it| it[start..].split_inclusive('\n').rev());
        let kept: usize = same(old_rest, rest);
        let middle: &str = &text[start..text.len() - kept];
        let new: String =
            if self.has_crlf(document) { middle.replace('\n', "\r\n") } else { middle.into() };
        vec![TextEdit::new(self.lines(document).range(&(start..old.len() - kept)), new)]
    }
}
