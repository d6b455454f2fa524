//! The symbols of a document, and of the workspace.

use lsp_types::{CompletionItemKind, SymbolKind};
use serde_json::{Value, json};

use super::lines::Lines;
use super::session::Session;
use crate::authoring::editor::{Declaration, Document, Kind};

/// The protocol's nearest kinds, for a symbol and for a completion.
pub fn kinds(kind: Kind) -> (SymbolKind, CompletionItemKind) {
    match kind {
        Kind::Constant => (SymbolKind::CONSTANT, CompletionItemKind::CONSTANT),
        Kind::Alias => (SymbolKind::TYPE_PARAMETER, CompletionItemKind::TYPE_PARAMETER),
        Kind::Struct => (SymbolKind::STRUCT, CompletionItemKind::STRUCT),
        Kind::Enum => (SymbolKind::ENUM, CompletionItemKind::ENUM),
        Kind::Variant => (SymbolKind::ENUM_MEMBER, CompletionItemKind::ENUM_MEMBER),
        Kind::Function => (SymbolKind::FUNCTION, CompletionItemKind::FUNCTION),
        Kind::Property => (SymbolKind::PROPERTY, CompletionItemKind::PROPERTY),
        Kind::Message | Kind::Timer => (SymbolKind::EVENT, CompletionItemKind::EVENT),
        Kind::Group => (SymbolKind::CLASS, CompletionItemKind::CLASS),
        Kind::Field | Kind::Parameter => (SymbolKind::FIELD, CompletionItemKind::FIELD),
        Kind::Handler | Kind::Action | Kind::Step => {
            (SymbolKind::METHOD, CompletionItemKind::METHOD)
        }
    }
}

/// The declarations that are symbols, with their positions in the outline.
fn shown(document: &Document) -> impl Iterator<Item = (usize, &Declaration)> {
    let all = document.outline().iter().enumerate();
    all.filter(|(_, it)| !it.name.is_empty() && it.kind != Kind::Parameter)
}

fn name(declaration: &Declaration) -> String {
    let keyword: &str = if declaration.kind == Kind::Handler { "on " } else { "" };
    format!("{keyword}{}", declaration.name)
}

pub fn of_document(session: &Session, document: &Document) -> Value {
    if session.capability("/textDocument/documentSymbol/hierarchicalDocumentSymbolSupport") != true
    {
        return flat(session, document, shown(document).map(|(_, it)| it).collect()).into();
    }
    let lines: Lines = session.lines(document);
    // Each symbol at top level, with its position in the outline and its children.
    let mut tree: Vec<(usize, Value, Vec<Value>)> = Vec::new();
    for (position, declaration) in shown(document) {
        let symbol = json!({
            "name": name(declaration),
            "detail": declaration.signature(document),
            "kind": kinds(declaration.kind).0,
            "range": lines.range(&declaration.span),
            "selectionRange": lines.range(&declaration.name_span),
        });
        match tree.last_mut() {
            Some((owner, _, children)) if declaration.owner == Some(*owner) => {
                children.push(symbol)
            }
            _ => tree.push((position, symbol, Vec::new())),
        }
    }
    let nested = tree.into_iter().map(|(_, mut symbol, children)| {
        symbol["children"] = children.into();
        symbol
    });
    nested.collect()
}

/// The symbols whose names have the letters of `query` in order, in either case.
pub fn of_workspace(session: &mut Session, query: &str) -> Value {
    let matches = |declaration: &&Declaration| {
        let mut letters = declaration.name.chars();
        declaration.kind != Kind::Handler
            && query.chars().all(|wanted| letters.any(|it| it.eq_ignore_ascii_case(&wanted)))
    };
    let mut symbols: Vec<Value> = Vec::new();
    for document in session.workspace.documents() {
        let found = shown(&document).map(|(_, declaration)| declaration).filter(matches);
        symbols.extend(flat(session, &document, found.collect()));
    }
    symbols.into()
}

fn flat(session: &Session, document: &Document, declarations: Vec<&Declaration>) -> Vec<Value> {
    let (uri, lines) = (session.uri(document), session.lines(document));
    let symbol = |declaration: &Declaration| {
        let mut symbol = json!({
            "name": name(declaration),
            "kind": kinds(declaration.kind).0,
            "location": {"uri": uri, "range": lines.range(&declaration.name_span)},
        });
        if let Some(owner) = declaration.owner {
            symbol["containerName"] = document.outline()[owner].name.clone().into();
        }
        symbol
    };
    declarations.into_iter().map(symbol).collect()
}
