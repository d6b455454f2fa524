//! The reasons to stop a search early: a deadline, a memory limit or an interrupt.

use std::sync::atomic::{AtomicBool, Ordering};
use std::time::{Duration, Instant};

use sysinfo::{MemoryRefreshKind, Pid, Process, ProcessRefreshKind, ProcessesToUpdate, System};

use crate::Error;

static INTERRUPTED: AtomicBool = AtomicBool::new(false);

/// Makes every watch in the process say stop.
pub fn interrupt() {
    INTERRUPTED.store(true, Ordering::Relaxed);
}

/// The outer limits of one job. The default has none but an interrupt.
#[derive(Clone, Copy, Debug, Default)]
pub struct Watch {
    /// When the job must end.
    pub deadline: Option<Instant>,
    /// The most resident bytes that the process may hold.
    pub memory: Option<u64>,
}

impl Watch {
    /// A watch whose time starts now.
    pub fn new(timeout: Option<Duration>, memory: Option<u64>) -> Self {
        Self { deadline: timeout.and_then(|timeout| Instant::now().checked_add(timeout)), memory }
    }

    /// Fails with the reason to stop, if there is one. With a memory limit this reads a file, so
    /// call it about once a millisecond at most.
    pub fn check(&self) -> Result<(), Error> {
        let reason = if INTERRUPTED.load(Ordering::Relaxed) {
            "interrupted"
        } else if self.deadline.is_some_and(|deadline| Instant::now() >= deadline) {
            "the time limit was reached"
        } else if self.memory.is_some_and(|limit| resident_bytes() > limit) {
            "the memory limit was reached"
        } else {
            return Ok(());
        };
        Err(Error::Stopped(reason.into()))
    }
}

/// The memory that the process holds, or 0 where the system does not say.
pub fn resident_bytes() -> u64 {
    memory_stats::memory_stats().map_or(0, |stats| stats.physical_mem as u64)
}

/// The memory that another process holds, or 0 where the system does not say.
pub fn resident_bytes_of(id: u32) -> u64 {
    let Ok(mut system) = System::new() else { return 0 };
    process(&mut system, id).map_or(0, Process::memory)
}

/// Three quarters of the memory that this process may use, where the system says. Running out must
/// give "inconclusive", and not the system's kill.
pub fn default_memory_limit() -> Option<u64> {
    let mut system = System::new().ok()?;
    system.refresh_memory_specifics(MemoryRefreshKind::nothing().with_ram());
    let machine: u64 = Some(system.total_memory()).filter(|&bytes| bytes > 0)?;
    let group: u64 = cgroup_memory(&mut system).unwrap_or(machine);
    Some(machine.min(group) / 4 * 3)
}

/// The memory that this process's control group allows, which is how a container is limited.
fn cgroup_memory(system: &mut System) -> Option<u64> {
    let own = process(system, std::process::id())?.cgroup_limits();
    own.or_else(|| system.cgroup_limits()).map(|limits| limits.total_memory)
}

fn process(system: &mut System, id: u32) -> Option<&Process> {
    let id = Pid::from_u32(id);
    let details = ProcessRefreshKind::nothing().without_tasks().with_memory();
    system.refresh_processes_specifics(ProcessesToUpdate::Some(&[id]), false, details);
    system.process(id)
}
