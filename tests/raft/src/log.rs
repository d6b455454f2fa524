//! The log, as JSON Lines on standard output. Each event is a message of `raft.mph`.

use std::collections::BTreeMap;
use std::io::{BufWriter, Stdout, Write as _, stdout};

use raft::StateRole;
use raft::eraftpb::{Message, MessageType};
use serde_json::{Value, json};

use crate::Fallible;

/// What a server tells of its state. The vote is no part of that.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Summary {
    pub role: StateRole,
    pub term: u64,
    pub length: u64,
    pub commit: u64,
}

pub struct Log {
    out: BufWriter<Stdout>,
    lines: u64,
    /// For each server and term, the candidate that it first voted for.
    votes: BTreeMap<(u64, u64), u64>,
}

impl Log {
    pub fn new() -> Self {
        Self { out: BufWriter::new(stdout()), lines: 0, votes: BTreeMap::new() }
    }

    pub fn lines(&self) -> u64 {
        self.lines
    }

    pub fn finish(mut self) -> Fallible {
        Ok(self.out.flush()?)
    }

    pub fn changed(
        &mut self,
        id: u64,
        Summary { role, term, length, commit }: Summary,
    ) -> Fallible {
        let name: String = format!("{role:?}");
        let fields = json!({ "role": name, "term": term, "length": length, "commit": commit });
        self.write(id, "Changed", fields)?;
        if role == StateRole::Candidate {
            self.note_vote(id, term, id);
        }
        Ok(())
    }

    pub fn restarted(
        &mut self,
        id: u64,
        Summary { term, length, commit, .. }: Summary,
    ) -> Fallible {
        self.write(id, "Restarted", json!({ "term": term, "length": length, "commit": commit }))
    }

    pub fn received(&mut self, message: &Message) -> Fallible {
        let &Message { term, index, log_term, commit, commit_term, reject, .. } = message;
        let from: String = name(message.from);
        let (event, fields) = match message.get_msg_type() {
            MessageType::MsgRequestVote => (
                "RequestVote",
                json!({
                    "from": from, "term": term, "length": index, "last_term": log_term,
                    "commit": commit, "commit_term": commit_term,
                }),
            ),
            MessageType::MsgRequestVoteResponse => (
                "Vote",
                json!({
                    "from": from, "term": term, "granted": !reject,
                    "commit": commit, "commit_term": commit_term,
                }),
            ),
            MessageType::MsgAppend => {
                let entries: Vec<u64> = message.entries.iter().map(|entry| entry.term).collect();
                let fields = json!({
                    "from": from, "term": term, "previous": index, "previous_term": log_term,
                    "entries": entries, "commit": commit,
                });
                ("Append", fields)
            }
            MessageType::MsgAppendResponse if reject => (
                "Refused",
                json!({
                    "from": from, "term": term, "previous": index,
                    "hint": message.reject_hint, "hint_term": log_term,
                }),
            ),
            MessageType::MsgAppendResponse => {
                ("Accepted", json!({ "from": from, "term": term, "through": index }))
            }
            MessageType::MsgHeartbeat => {
                ("Heartbeat", json!({ "from": from, "term": term, "commit": commit }))
            }
            MessageType::MsgHeartbeatResponse => ("Alive", json!({ "from": from, "term": term })),
            other => return Err(format!("this configuration sends no {other:?}").into()),
        };
        self.write(message.to, event, fields)
    }

    /// Logs the messages that a server decides to send. The others follow from what it received.
    pub fn sent(&mut self, message: &Message) -> Fallible {
        let &Message { from, to, term, index, reject, .. } = message;
        match message.get_msg_type() {
            MessageType::MsgRequestVoteResponse => {
                let fields = json!({ "candidate": name(to), "term": term, "granted": !reject });
                self.write(from, "Voted", fields)?;
                if !reject {
                    self.note_vote(from, term, to);
                }
                Ok(())
            }
            MessageType::MsgAppend => {
                self.write(from, "Replicated", json!({ "peer": name(to), "previous": index }))
            }
            MessageType::MsgHeartbeat => self.write(from, "Pinged", json!({ "peer": name(to) })),
            _ => Ok(()),
        }
    }

    /// Tells of a second vote in one term, so that a test knows the faulty line without Murphy.
    fn note_vote(&mut self, voter: u64, term: u64, candidate: u64) {
        if *self.votes.entry((voter, term)).or_insert(candidate) != candidate {
            eprintln!("line {}: {} votes twice in term {term}", self.lines, name(voter));
        }
    }

    fn write(&mut self, id: u64, event: &str, fields: Value) -> Fallible {
        let mut line: Value = json!({ "node": name(id), "event": event });
        for (key, value) in fields.as_object().into_iter().flatten() {
            line[key] = value.clone();
        }
        self.lines += 1;
        Ok(writeln!(self.out, "{line}")?)
    }
}

/// The crate numbers its nodes from 1.
fn name(id: u64) -> String {
    format!("Server[{}]", id - 1)
}
