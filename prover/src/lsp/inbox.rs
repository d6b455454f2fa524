//! Reading a client's messages.
//!
//! A thread of its own reads them, so that a client can always write, even while it is not reading.

use std::io::{self, BufRead, BufReader, Read, Write};
use std::string::FromUtf8Error;
use std::sync::mpsc::{self, Receiver};

use lsp_server::{ErrorCode, Message};
use serde_json::json;

use crate::Error;

/// The reader allocates whatever a header says, so a length of more digits than this is refused.
const MOST_DIGITS: usize = 9;

pub enum Incoming {
    Message(Message),
    /// A frame that holds no message. The next can still be read.
    Malformed,
    /// It is no longer known where a frame begins.
    Lost(String),
}

/// The messages in `input`. The channel closes when that ends.
pub fn open(input: impl Read + Send + 'static) -> Result<Receiver<Incoming>, Error> {
    let (sender, receiver) = mpsc::channel();
    let read_all = move || {
        let mut input = BufReader::new(input);
        while let Some(incoming) = read(&mut input) {
            let is_lost: bool = matches!(incoming, Incoming::Lost(_));
            if sender.send(incoming).is_err() || is_lost {
                break;
            }
        }
    };
    match std::thread::Builder::new().spawn(read_all) {
        Ok(_) => Ok(receiver),
        Err(error) => Err(Error::Stopped(format!("cannot start a thread: {error}"))),
    }
}

fn read(input: &mut impl BufRead) -> Option<Incoming> {
    let ahead: &[u8] = input.fill_buf().ok()?;
    let header: &[u8] = ahead.split(|byte| *byte == b'{').next().unwrap_or_default();
    if header.windows(MOST_DIGITS + 1).any(|run| run.iter().all(u8::is_ascii_digit)) {
        return Some(Incoming::Lost("a message is too long".into()));
    }
    match Message::read(input) {
        Ok(message) => message.map(Incoming::Message),
        Err(error) if error.kind() != io::ErrorKind::InvalidData => None,
        Err(error) => {
            let is_in_body: bool = error.to_string().starts_with("malformed LSP payload")
                || error.get_ref().is_some_and(|cause| cause.is::<FromUtf8Error>());
            Some(if is_in_body { Incoming::Malformed } else { Incoming::Lost(error.to_string()) })
        }
    }
}

/// Answers a frame whose id is not known, which the library's own responses cannot.
pub fn refuse_malformed(output: &mut impl Write) -> io::Result<()> {
    let error = json!({"code": ErrorCode::ParseError as i32, "message": "this is no message"});
    let body: String = json!({"jsonrpc": "2.0", "id": null, "error": error}).to_string();
    write!(output, "Content-Length: {}\r\n\r\n{body}", body.len())?;
    output.flush()
}
