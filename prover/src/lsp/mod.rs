//! A server for the Language Server Protocol.
//!
//! The answers come from `murphy-authoring`, in byte offsets. This module speaks the protocol:
//! `inbox` reads messages, `session` keeps the open documents and publishes their diagnostics, and
//! `requests` answers the rest. `lines` and `uri` convert positions and names, and `disk` finds files.

mod disk;
mod inbox;
mod lines;
mod requests;
mod session;
mod symbols;
mod uri;

use std::io::{self, Read, Write};
use std::panic::{AssertUnwindSafe, catch_unwind};

use lsp_server::{ErrorCode, Message, Notification, Request, Response};
use serde_json::Value;

use crate::Error;
use inbox::Incoming;
use session::Session;

/// Why a request gets no result.
struct Refusal {
    code: ErrorCode,
    reason: String,
}

impl Refusal {
    fn new(code: ErrorCode, reason: impl Into<String>) -> Self {
        Self { code, reason: reason.into() }
    }
}

type Answer = Result<Value, Refusal>;

/// How a client left.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Parting {
    /// It asked the server to shut down first.
    Orderly,
    /// It did not.
    Abrupt,
}

enum Phase {
    Uninitialised,
    Serving(Box<Session>),
    ShutDown,
}

/// Serves one client until it says `exit`, or closes either stream.
pub fn serve(input: impl Read + Send + 'static, mut output: impl Write) -> Result<Parting, Error> {
    let inbox = inbox::open(input)?;
    let mut phase = Phase::Uninitialised;
    loop {
        // Edits that are already waiting are all made before any is checked.
        let waiting: Option<Incoming> = inbox.try_recv().ok();
        let is_edit: bool = matches!(waiting, Some(Incoming::Message(Message::Notification(_))));
        if !is_edit && phase.publish(&mut output).is_err() {
            break;
        }
        let written: io::Result<()> = match waiting.or_else(|| inbox.recv().ok()) {
            None => break,
            Some(Incoming::Lost(why)) => {
                return Err(Error::Invalid(format!("the editor's messages cannot be read: {why}")));
            }
            Some(Incoming::Malformed) => inbox::refuse_malformed(&mut output),
            Some(Incoming::Message(Message::Request(request))) => {
                Message::from(phase.respond(request)).write(&mut output)
            }
            Some(Incoming::Message(Message::Notification(Notification { method, params }))) => {
                match &mut phase {
                    _ if method == "exit" => break,
                    Phase::Serving(session) => _ = guarded(|| session.hear(&method, params)),
                    Phase::Uninitialised | Phase::ShutDown => {}
                }
                Ok(())
            }
            Some(Incoming::Message(Message::Response(_))) => Ok(()),
        };
        if written.is_err() {
            break;
        }
    }
    Ok(if matches!(phase, Phase::ShutDown) { Parting::Orderly } else { Parting::Abrupt })
}

/// A bug in one answer must not cost the user the whole session.
fn guarded<T>(work: impl FnOnce() -> T) -> Result<T, Refusal> {
    catch_unwind(AssertUnwindSafe(work))
        .map_err(|_| Refusal::new(ErrorCode::InternalError, "this is a bug in Murphy"))
}

impl Phase {
    fn publish(&mut self, output: &mut impl Write) -> io::Result<()> {
        let Self::Serving(session) = self else { return Ok(()) };
        let news: Vec<Message> = guarded(|| session.news()).unwrap_or_default();
        news.iter().try_for_each(|message| message.write(output))
    }

    fn respond(&mut self, Request { id, method, params }: Request) -> Response {
        let answer: Answer = match (&mut *self, &*method) {
            (Self::Uninitialised, "initialize") => {
                *self = Self::Serving(Box::new(Session::new(&params)));
                Ok(requests::capabilities())
            }
            (Self::Uninitialised, _) => {
                Err(Refusal::new(ErrorCode::ServerNotInitialized, "`initialize` must come first"))
            }
            (Self::Serving(_), "initialize") => {
                Err(Refusal::new(ErrorCode::InvalidRequest, "the server is initialized already"))
            }
            (Self::Serving(_), "shutdown") => {
                *self = Self::ShutDown;
                Ok(Value::Null)
            }
            (Self::Serving(session), _) => guarded(|| session.answer(&method, params)).flatten(),
            (Self::ShutDown, _) => {
                Err(Refusal::new(ErrorCode::InvalidRequest, "the server has shut down"))
            }
        };
        match answer {
            Ok(result) => Response { id, response_result: Ok(result) },
            Err(Refusal { code, reason }) => Response::new_err(id, code as i32, reason),
        }
    }
}
