//! `murphy conform`.

mod confirming;
mod logs;
mod long;
mod random;
mod verdicts;

use serde_json::Value;

use crate::support::Sandbox;

/// A client that numbers its requests, and a server that tells of each that it gets.
const ECHO: &str = r#"protocol "echo";
message Request(number: int);
message Asked(number: int);
message Served(number: int);
message Total(count: int);
message Back;

node Client {
    stable next: int = 0;
    action Ask { next += 1; emit Asked(next); send Request(next) to Server; }
}
node Server {
    volatile count: int = 0;
    on Request(number) { count += 1; emit Served(number); emit Total(count); }
    on restart { emit Back; }
}
invariant Few: Server.count < 4;
"#;

/// A log of [`ECHO`] from words such as `Asked:1`.
fn echo_log(words: &str) -> String {
    let line = |word: &str| {
        let (event, number) = word.split_once(':').unwrap_or((word, ""));
        let node: &str = if event == "Asked" { "Client" } else { "Server" };
        let key: &str = if event == "Total" { "count" } else { "number" };
        let argument =
            if number.is_empty() { String::new() } else { format!(",\"{key}\":{number}") };
        format!("{{\"node\":\"{node}\",\"event\":\"{event}\"{argument}}}\n")
    };
    words.split_whitespace().map(line).collect()
}

/// A folder with `echo.mph`, and `log` made of these words.
fn with_echo(words: &str) -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.write("echo.mph", ECHO);
    sandbox.write("log", echo_log(words));
    sandbox
}

#[track_caller]
fn report(sandbox: &Sandbox, arguments: &str, code: i32) -> Value {
    sandbox.run(&format!("murphy conform {arguments} --json -")).exits(code).json()
}
