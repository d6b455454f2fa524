//! The HTML report, in a real browser.
//!
//! `cargo test` leaves this out, since it needs Chromium. `scripts/test-browser.sh` runs it.

mod support;

use std::process::Command;

use serde_json::{Value, json};
use support::{Ran, Sandbox};

/// Chromium prints the document once its scripts have run, and stays off the network.
const FLAGS: [&str; 8] = [
    "--headless",
    "--dump-dom",
    "--disable-gpu",
    "--disable-quic",
    "--no-first-run",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
];

/// What a driver may use.
const OPENING: &str = "<script>const one = (selector) => document.querySelector(selector);";
/// Leaves what a driver has `seen` in the document, as JSON. That is written as a list of bytes, in
/// which HTML escapes nothing.
const CLOSING: &str = "document.documentElement.dataset.seen = \
    [...new TextEncoder().encode(JSON.stringify(seen))].join();</script>";

/// A driver that uses the page's controls.
const STEPS: &str = r#"
const look = () => [
  one("output").textContent,
  one(".effects:not([hidden]) h3").textContent,
  [...document.querySelectorAll(".changed")].map((row) => row.cells[0].textContent + "=" + row.cells[1].textContent),
];
const seen = [look()];
for (const go of ["next", "last", "back"]) { one(`[data-go=${go}]`).click(); seen.push(look()); }
document.dispatchEvent(new KeyboardEvent("keydown", { key: "ArrowLeft" }));
seen.push(look()[0]);
one(".event.drop").dispatchEvent(new MouseEvent("click"));
seen.push(look()[0], document.title, document.images.length, document.scripts.length, one(".card h2").textContent);
"#;

/// What the driver sees in this page.
fn drive(sandbox: &Sandbox, page: &str, driver: &str) -> Value {
    sandbox.write(
        "driven.html",
        page.replace("</body>", &format!("{OPENING}{driver}{CLOSING}</body>")),
    );
    let browser = std::env::var_os("CHROMIUM").expect("scripts/test-browser.sh sets CHROMIUM");
    let mut command = Command::new(browser);
    command.args(FLAGS).arg(format!("--user-data-dir={}", sandbox.path("profile").display()));
    // SAFETY: `geteuid` has no preconditions.
    if unsafe { libc::geteuid() } == 0 {
        // Chromium does not start as root without this.
        command.arg("--no-sandbox");
    }
    let document = Ran::of(command.arg(sandbox.path("driven.html"))).exits(0).stdout;
    let (_, rest) = document.split_once("data-seen=\"").expect("the driver ran to its end");
    let (list, _) = rest.split_once('"').unwrap();
    let bytes: Vec<u8> = list.split(',').map(|byte| byte.parse().unwrap()).collect();
    serde_json::from_slice(&bytes).unwrap()
}

#[test]
fn the_page_frames_a_loop_and_says_why_it_is_fair() {
    let sandbox = Sandbox::new();
    sandbox
        .run("murphy check corpus/progress/silent_server.mph --set FIXED=false --html page.html")
        .exits(1);
    let looks = r#"
        const frame = one(".sequel rect").getBoundingClientRect();
        const isFramed = (row) => row.getBoundingClientRect().top >= frame.top - 2;
        const seen = [[...one(".timeline").querySelectorAll(".row")].map(isFramed), one(".sequel text").textContent];
        one("[data-go=last]").click();
        seen.push(one(".effects:not([hidden]) h3").textContent);
        seen.push([...one(".account").querySelectorAll("caption")].map((caption) => caption.textContent));"#;
    let expected = json!([
        [false, false, false, false, true, true],
        "events 4 to 5 repeat for ever",
        "5. deliver #2 Request from Client to Server (in the loop)",
        ["what is owed", "why the loop is fair", "what to try (unverified)"],
    ]);
    assert_eq!(drive(&sandbox, &sandbox.read("page.html"), looks), expected);
}

#[test]
fn the_page_steps_and_keeps_text_as_text() {
    let sandbox = Sandbox::new();
    sandbox.write("m.mph", include_str!("models/every_event.mph"));
    sandbox.write("every.txt", include_str!("models/every_event.txt"));
    sandbox.run("murphy replay m.mph every.txt --set LIMIT=3 --html page.html").exits(1);
    let expected = json!([
        ["0 / 10", "The initial state", []],
        [
            "1 / 10",
            "1. act go(1) at Client",
            ["tries=1", "(timers)=Retry, due at 2", "in flight=#0 Ping(1) from Client to Server"]
        ],
        ["10 / 10", "10. deliver #2 Ping(2) from Client to Server", []],
        ["9 / 10", "9. restart Server", ["up=true", "last=Some(0)"]],
        "8 / 10",
        "7 / 10",
        "</title></script><img src=x onerror=document.title=1>&amp; · Murphy",
        0,
        2,
        "Violated: NoFailure, since a step fails at m.mph:39:9: <script>document.title=2</script>",
    ]);
    assert_eq!(drive(&sandbox, &sandbox.read("page.html"), STEPS), expected);
}
