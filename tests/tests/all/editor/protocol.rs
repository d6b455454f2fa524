//! `murphy lsp` over its standard streams.

use serde_json::{Value, json};

use super::client::{Client, position};
use super::{LOGS, VOTES, edited, offset};
use crate::support::Sandbox;

/// A server in a workspace whose folder's name needs escaping.
struct Editor {
    client: Client,
    sandbox: Sandbox,
    root: String,
}

impl Editor {
    fn new(capabilities: Value) -> Self {
        let sandbox = Sandbox::new();
        sandbox.write("my é/votes.mph", VOTES);
        sandbox.write("my é/lib/logs.mph", format!("\u{feff}{}", LOGS.replace('\n', "\r\n")));
        let root: String = format!("file://{}%20%C3%A9", sandbox.path("my").display());
        let mut client = Client::start(sandbox.command("murphy lsp --stdio"));
        assert_eq!(client.initialize(&root, capabilities)["capabilities"]["hoverProvider"], true);
        Self { client, sandbox, root }
    }

    fn uri(&self, name: &str) -> String {
        format!("{}/{name}", self.root)
    }

    /// The latest diagnostics of a document. The server publishes them before it answers a request.
    fn diagnostics(&mut self, uri: &str) -> Vec<Value> {
        self.client.request("no/such/method", Value::Null);
        let latest = self.client.heard.iter().rfind(|message| message["params"]["uri"] == uri);
        latest.unwrap()["params"]["diagnostics"].as_array().unwrap().clone()
    }

    fn finish(mut self) {
        assert_eq!(self.client.ask("shutdown", Value::Null), Value::Null);
        assert_eq!(self.client.finish(true), (Some(0), String::new()));
    }
}

fn at(uri: &str, text: &str, marked: &str) -> Value {
    json!({"textDocument": {"uri": uri}, "position": position(text, offset(text, marked))})
}

/// The range of `length` bytes from the `$`.
fn range(text: &str, marked: &str, length: usize) -> Value {
    let start: usize = offset(text, marked);
    json!({"start": position(text, start), "end": position(text, start + length)})
}

#[test]
fn every_request_is_answered() {
    let nested = json!({"documentSymbol": {"hierarchicalDocumentSymbolSupport": true}});
    let mut editor = Editor::new(json!({"textDocument": nested}));
    let (votes, logs) = (editor.uri("votes.mph"), editor.uri("lib/logs.mph"));
    editor.client.open(&votes, VOTES);
    assert_eq!(editor.diagnostics(&votes), [Value::Null; 0]);
    let client: &mut Client = &mut editor.client;

    let mut params: Value = at(&votes, VOTES, "$majority");
    let declaration = json!({"uri": logs, "range": range(LOGS, "$majority", 8)});
    let hover: Value = client.ask("textDocument/hover", params.clone());
    assert_eq!(hover["contents"]["value"], "```murphy\nfn majority() -> int\n```");
    assert_eq!(client.ask("textDocument/definition", params.clone()), json!([declaration]));
    let here: Value = range(VOTES, "$majority", 8);
    assert_eq!(client.ask("textDocument/prepareRename", params.clone()), here);
    assert_eq!(
        client.ask("textDocument/documentHighlight", params.clone()),
        json!([{"range": here}])
    );
    params["context"] = json!({"includeDeclaration": true});
    let both = json!([declaration, {"uri": votes, "range": here}]);
    assert_eq!(client.ask("textDocument/references", params.clone()), both);
    params["newName"] = "most".into();
    let changes: Value = client.ask("textDocument/rename", params.clone())["changes"].take();
    assert_eq!(changes[&logs], json!([{"range": declaration["range"], "newText": "most"}]));
    assert_eq!(changes[&votes][0]["range"], here);
    params["newName"] = "is_prefix".into();
    assert_eq!(client.request("textDocument/rename", params.clone())["error"]["code"], -32803);

    let items: Value = client.ask("textDocument/completion", at(&votes, VOTES, "Watch.$lost"));
    assert_eq!((&items[0]["label"], &items[1]), (&json!("lost"), &Value::Null));
    let mut colon: Value = at(&votes, VOTES, "stable term:$");
    colon["context"] = json!({"triggerKind": 2, "triggerCharacter": ":"});
    assert_eq!(client.ask("textDocument/completion", colon), json!([]));

    let symbols: Value = client.ask("textDocument/documentSymbol", params);
    assert_eq!(symbols[3]["children"][1]["name"], "Keen");
    let found: Value = client.ask("workspace/symbol", json!({"query": "MAJty"}));
    assert_eq!(found, json!([{"name": "majority", "kind": 12, "location": declaration}]));
    editor.finish();
}

#[test]
fn buffers_overlay_the_disk_and_refresh_their_users() {
    let watches = json!({"workspace": {"didChangeWatchedFiles": {"dynamicRegistration": true}}});
    let mut editor = Editor::new(watches);
    assert_eq!(editor.client.receive()["method"], "client/registerCapability");
    let (votes, logs) = (editor.uri("votes.mph"), editor.uri("lib/logs.mph"));
    editor.client.open(&votes, VOTES);
    editor.client.open(&logs, LOGS);
    assert!(editor.diagnostics(&logs).is_empty());
    let without: String = edited(LOGS, "majority", "most");
    editor.client.change(&logs, 2, json!([{"text": without}]));
    assert_eq!(editor.diagnostics(&votes)[0]["range"], range(VOTES, "$majority", 8));
    editor.client.notify("textDocument/didClose", json!({"textDocument": {"uri": logs}}));
    assert!(editor.diagnostics(&votes).is_empty());
    editor.sandbox.write("my é/lib/logs.mph", &without);
    editor.client.notify("workspace/didChangeWatchedFiles", json!({"changes": []}));
    assert_eq!(editor.diagnostics(&votes).len(), 1);

    // A file that has never been saved can be used.
    editor.client.change(&votes, 2, json!([{"text": edited(VOTES, "lib/logs", "new")}]));
    assert_eq!(editor.diagnostics(&votes).len(), 1);
    editor.client.open(&editor.uri("new.mph"), LOGS);
    assert!(editor.diagnostics(&votes).is_empty());
    editor.finish();
}

#[test]
fn positions_count_utf_16_units_however_the_text_is_saved() {
    let mut editor = Editor::new(json!({}));
    let uris: [String; 2] = ["untitled:Untitled-1".into(), editor.uri("m.mph")];
    for (uri, (mark, end)) in uris.iter().zip([("", "\n"), ("\u{feff}", "\r\n")]) {
        let text =
            format!("{mark}protocol \"é😀\"; const A = B;{end}node N {{}} // 😀{end}const  C = A;");
        editor.client.open(uri, &text);
        assert_eq!(editor.diagnostics(uri)[0]["range"], range(&text, "= $B", 1));
        let past_the_end = json!({"line": 1, "character": 999});
        let changes = json!([
            {"range": range(&text, "= $B", 1), "text": "1"},
            {"range": {"start": past_the_end, "end": past_the_end}, "text": "!"},
        ]);
        editor.client.change(uri, 2, changes);
        assert!(editor.diagnostics(uri).is_empty());
        let found: Value = editor.client.ask("textDocument/definition", at(uri, &text, "C = $A"));
        assert_eq!(found, json!([{"uri": uri, "range": range(&text, "const $A", 1)}]));

        let whole = json!({"textDocument": {"uri": uri}});
        let edits: Value = editor.client.ask("textDocument/formatting", whole.clone());
        let new: &str = edits[0]["newText"].as_str().unwrap();
        assert!(new.ends_with(&format!("😀!{end}const C = A;{end}")), "{new:?}");
        editor.client.change(uri, 3, json!([{"range": edits[0]["range"], "text": new}]));
        assert_eq!(editor.client.ask("textDocument/formatting", whole.clone()), json!([]));
        editor.client.change(uri, 4, json!([{"text": "protocol"}]));
        assert_eq!(editor.client.ask("textDocument/formatting", whole), Value::Null);
    }
    editor.client.open(&editor.uri("a [b].mph"), "");
    assert_eq!(editor.diagnostics(&editor.uri("a%20%5Bb%5D.mph")).len(), 1);
    editor.finish();
}

#[test]
fn malformed_messages_are_refused_and_the_session_goes_on() {
    let mut editor = Editor::new(json!({}));
    let missing: Value = at(&editor.uri("missing.mph"), "a", "$a");
    let client: &mut Client = &mut editor.client;
    for body in [&b"{\"id\": "[..], b"[]", b"\xff\xfe", b""] {
        client.frame(body);
        assert_eq!(client.receive()["error"]["code"], -32700);
    }
    let mut code =
        |method: &str, params: Value| client.request(method, params)["error"]["code"].take();
    assert_eq!(code("textDocument/hover", json!({"position": 3})), -32602);
    assert_eq!(code("workspace/symbol", Value::Null), -32602);
    assert_eq!(code("textDocument/hover", missing), -32803);
    assert_eq!(code("textDocument/codeLens", json!({})), -32601);
    assert_eq!(code("initialize", json!({})), -32600);
    client.notify("$/cancelRequest", json!({"id": 1}));
    client.change("untitled:never-opened", 2, json!([{"text": ""}]));
    client.notify("textDocument/didOpen", json!(7));
    assert_eq!(client.receive()["method"], "window/logMessage");
    let deep: String = format!("protocol \"p\"; const X = {};", "[".repeat(20_000));
    client.open("untitled:deep", &deep);
    assert!(!editor.diagnostics("untitled:deep").is_empty());
    editor.finish();
}

#[test]
fn it_starts_and_ends_as_the_protocol_says() {
    let sandbox = Sandbox::new();
    let start = || Client::start(sandbox.command("murphy lsp"));
    let mut client: Client = start();
    assert_eq!(client.request("shutdown", Value::Null)["error"]["code"], -32002);
    client.ask("initialize", json!({}));
    client.ask("shutdown", Value::Null);
    assert_eq!(client.request("workspace/symbol", json!({"query": ""}))["error"]["code"], -32600);
    assert_eq!(client.finish(false).0, Some(0));
    assert_eq!(start().finish(true).0, Some(1));
    assert_eq!(start().finish(false).0, Some(1));
    for header in ["hello\r\n", "Content-Length: 99999999999999\r\n\r\n"] {
        let mut client: Client = start();
        client.write(header.as_bytes());
        let (code, said) = client.finish(false);
        assert!(code == Some(2) && said.contains("cannot be read"), "{code:?}: {said}");
    }
}
