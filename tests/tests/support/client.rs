//! A client of `murphy lsp`, for its tests and its benchmark.

// Each of those uses only a part of this.
#![allow(dead_code)]

use std::io::{BufRead, BufReader, Read, Write};
use std::process::{Child, ChildStdin, ChildStdout, Command, Stdio};

use serde_json::{Value, json};

pub struct Client {
    server: Child,
    input: ChildStdin,
    output: BufReader<ChildStdout>,
    requests: u64,
    /// The server's own messages that came while a response was awaited.
    pub heard: Vec<Value>,
}

/// The position of a byte offset, in a text whose lines end in LF or CRLF.
pub fn position(text: &str, at: usize) -> Value {
    let line: &str = text[..at].rsplit('\n').next().unwrap();
    json!({"line": text[..at].matches('\n').count(), "character": line.encode_utf16().count()})
}

impl Client {
    pub fn start(mut command: Command) -> Self {
        command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
        let mut server: Child = command.spawn().unwrap();
        let (input, output) = (server.stdin.take().unwrap(), server.stdout.take().unwrap());
        Self { server, input, output: BufReader::new(output), requests: 0, heard: Vec::new() }
    }

    pub fn initialize(&mut self, root: &str, capabilities: Value) -> Value {
        let result = self.ask("initialize", json!({"rootUri": root, "capabilities": capabilities}));
        self.notify("initialized", json!({}));
        result
    }

    pub fn write(&mut self, bytes: &[u8]) {
        self.input.write_all(bytes).unwrap();
    }

    pub fn frame(&mut self, body: &[u8]) {
        self.write(&[format!("Content-Length: {}\r\n\r\n", body.len()).as_bytes(), body].concat());
    }

    pub fn notify(&mut self, method: &str, params: Value) {
        let message = json!({"jsonrpc": "2.0", "method": method, "params": params});
        self.frame(message.to_string().as_bytes());
    }

    pub fn open(&mut self, uri: &str, text: &str) {
        let document = json!({"uri": uri, "languageId": "murphy", "version": 1, "text": text});
        self.notify("textDocument/didOpen", json!({"textDocument": document}));
    }

    pub fn change(&mut self, uri: &str, version: usize, changes: Value) {
        let document = json!({"uri": uri, "version": version});
        self.notify(
            "textDocument/didChange",
            json!({"textDocument": document, "contentChanges": changes}),
        );
    }

    pub fn receive(&mut self) -> Value {
        let mut header = String::new();
        while !header.ends_with("\r\n\r\n") {
            assert!(self.output.read_line(&mut header).unwrap() > 0, "the server has ended");
        }
        let length: usize =
            header.trim().strip_prefix("Content-Length: ").unwrap().parse().unwrap();
        let mut body: Vec<u8> = vec![0; length];
        self.output.read_exact(&mut body).unwrap();
        serde_json::from_slice(&body).unwrap()
    }

    /// The whole response to a request.
    pub fn request(&mut self, method: &str, params: Value) -> Value {
        self.requests += 1;
        let message =
            json!({"jsonrpc": "2.0", "id": self.requests, "method": method, "params": params});
        self.frame(message.to_string().as_bytes());
        loop {
            let message: Value = self.receive();
            if message["id"] == self.requests && message["method"].is_null() {
                return message;
            }
            self.heard.push(message);
        }
    }

    /// The result of a request that must succeed.
    #[track_caller]
    pub fn ask(&mut self, method: &str, params: Value) -> Value {
        let mut response: Value = self.request(method, params);
        assert!(response.get("result").is_some(), "{method}: {response}");
        response["result"].take()
    }

    /// Ends the session with `exit` or else by closing the input, and gives the exit code and what
    /// the server has written to standard error.
    pub fn finish(mut self, says_exit: bool) -> (Option<i32>, String) {
        if says_exit {
            self.notify("exit", Value::Null);
            // It must end while its input is still open.
            self.server.wait().unwrap();
        }
        drop(self.input);
        let ended = self.server.wait_with_output().unwrap();
        (ended.status.code(), String::from_utf8_lossy(&ended.stderr).into())
    }
}
