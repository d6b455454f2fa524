//! One server: a `RawNode` with its disk, driven as the `raft` crate asks.

use raft::eraftpb::{ConfState, Message};
use raft::storage::MemStorage;
use raft::{Config, INVALID_ID, NO_LIMIT, RawNode, StateRole};

use crate::Fallible;
use crate::log::{Log, Summary};

pub const SERVERS: [u64; 3] = [1, 2, 3];
pub const ELECTION_TICKS: u32 = 10;

type Node = RawNode<MemStorage>;

pub struct Server {
    id: u64,
    /// What survives a crash.
    disk: MemStorage,
    /// What does not.
    node: Option<Node>,
    forgets_vote: bool,
}

impl Server {
    pub fn new(id: u64, forgets_vote: bool) -> Fallible<Self> {
        let disk = MemStorage::new_with_conf_state(ConfState::from((SERVERS, [])));
        Ok(Self { id, node: Some(boot(id, &disk)?), disk, forgets_vote })
    }

    pub fn is_up(&self) -> bool {
        self.node.is_some()
    }

    /// A process that dies logs nothing.
    pub fn crash(&mut self) {
        self.node = None;
    }

    pub fn restart(&mut self, log: &mut Log) -> Fallible {
        let node: &Node = self.node.insert(boot(self.id, &self.disk)?);
        log.restarted(self.id, summary(node))
    }

    /// The crate draws its time-outs from the system's randomness, so each tick overrides that.
    pub fn tick(&mut self, timeout: usize, log: &mut Log) -> Fallible<Vec<Message>> {
        self.drive(log, |node| {
            node.raft.set_randomized_election_timeout(timeout);
            node.tick();
            Ok(())
        })
    }

    pub fn propose(&mut self, log: &mut Log) -> Fallible<Vec<Message>> {
        self.drive(log, |node| match node.raft.state {
            StateRole::Leader => node.propose(Vec::new(), b"command".to_vec()),
            _ => Ok(()),
        })
    }

    /// A message to a server that is down is lost.
    pub fn receive(&mut self, message: Message, log: &mut Log) -> Fallible<Vec<Message>> {
        if self.is_up() {
            log.received(&message)?;
        }
        self.drive(log, |node| node.step(message))
    }

    /// Makes one call on the node, stores what that asks to be stored, and gives what it sends.
    fn drive(
        &mut self,
        log: &mut Log,
        call: impl FnOnce(&mut Node) -> raft::Result<()>,
    ) -> Fallible<Vec<Message>> {
        let Some(node) = &mut self.node else { return Ok(Vec::new()) };
        let before: Summary = summary(node);
        call(node)?;
        let mut sent: Vec<Message> = Vec::new();
        while node.has_ready() {
            let mut ready = node.ready();
            sent.extend(ready.take_messages());
            self.disk.wl().append(ready.entries())?;
            if let Some(mut state) = ready.hs().cloned() {
                if self.forgets_vote {
                    state.vote = INVALID_ID;
                }
                self.disk.wl().set_hardstate(state);
            }
            sent.extend(ready.take_persisted_messages());
            let mut light = node.advance(ready);
            if let Some(commit) = light.commit_index() {
                self.disk.wl().mut_hard_state().commit = commit;
            }
            sent.extend(light.take_messages());
            node.advance_apply();
        }
        if summary(node) != before {
            log.changed(self.id, summary(node))?;
        }
        sent.iter().try_for_each(|message| log.sent(message))?;
        Ok(sent)
    }
}

fn boot(id: u64, disk: &MemStorage) -> raft::Result<Node> {
    let config = Config {
        id,
        election_tick: ELECTION_TICKS as usize,
        heartbeat_tick: 3,
        applied: disk.rl().hard_state().commit,
        max_size_per_msg: NO_LIMIT,
        ..Config::default()
    };
    RawNode::new(&config, disk.clone(), &slog::Logger::root(slog::Discard, slog::o!()))
}

fn summary(node: &Node) -> Summary {
    let raft = &node.raft;
    let (length, commit) = (raft.raft_log.last_index(), raft.raft_log.committed);
    Summary { role: raft.state, term: raft.term, length, commit }
}
