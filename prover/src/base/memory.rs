//! How much memory the process holds, and how much it may.

use std::path::Path;
use std::sync::LazyLock;
use std::time::Duration;

use sysinfo::{MemoryRefreshKind, Pid, Process, ProcessRefreshKind, ProcessesToUpdate, System};

use super::cgroup;

/// The program's own code and buffers take some of this, so no lower ceiling could be kept.
const LOWEST_CEILING: u64 = 32 << 20;
/// About as fast as a process can fill fresh pages.
const BYTES_PER_MICROSECOND: u64 = 10_000;

/// The memory that the process holds, or 0 where the system does not say. It allocates nothing, so
/// a signal's handler may call it.
pub fn resident_bytes() -> u64 {
    usage().map_or(0, |usage| usage.resident)
}

/// The part of that which is not code or other files, and so cannot be given up to another process.
pub fn private_bytes() -> u64 {
    usage().map_or(0, |usage| usage.resident.saturating_sub(usage.in_files))
}

struct Usage {
    resident: u64,
    in_files: u64,
}

#[cfg(target_os = "linux")]
fn usage() -> Option<Usage> {
    use std::io::Read as _;
    let mut line = [0u8; 128];
    let length = std::fs::File::open("/proc/self/statm").ok()?.read(&mut line).ok()?;
    // SAFETY: this only reads a constant of the system.
    let page_bytes = unsafe { libc::sysconf(libc::_SC_PAGESIZE) } as u64;
    let fields = str::from_utf8(&line[..length]).ok()?.split(' ').skip(1);
    let mut sizes = fields.map_while(|pages| Some(pages.parse::<u64>().ok()? * page_bytes));
    Some(Usage { resident: sizes.next()?, in_files: sizes.next()? })
}

#[cfg(not(target_os = "linux"))]
fn usage() -> Option<Usage> {
    Some(Usage { resident: memory_stats::memory_stats()?.physical_mem as u64, in_files: 0 })
}

/// The memory that another process holds, or 0 where the system does not say.
pub fn resident_bytes_of(id: u32) -> u64 {
    let Ok(mut system) = System::new() else { return 0 };
    let id = Pid::from_u32(id);
    let details = ProcessRefreshKind::nothing().without_tasks().with_memory();
    system.refresh_processes_specifics(ProcessesToUpdate::Some(&[id]), false, details);
    system.process(id).map_or(0, Process::memory)
}

/// Three quarters of the memory that this process may use, where the system says. Running out must
/// give "inconclusive", and not the system's kill.
pub fn default_limit() -> Option<u64> {
    static LIMIT: LazyLock<Option<u64>> = LazyLock::new(|| {
        let memory = machine_bytes().into_iter().chain(cgroup::memory_limit(Path::new("/")));
        // Stacks and the spare room in tables take address space too.
        let addressable = address_space().map(|bytes| bytes / 2);
        memory.map(|bytes| bytes / 4 * 3).chain(addressable).min()
    });
    *LIMIT
}

fn machine_bytes() -> Option<u64> {
    let mut system = System::new().ok()?;
    system.refresh_memory_specifics(MemoryRefreshKind::nothing().with_ram());
    Some(system.total_memory()).filter(|&bytes| bytes > 0)
}

/// The limit of `ulimit -v`, if there is one.
pub fn address_space() -> Option<u64> {
    let mut limit = libc::rlimit { rlim_cur: 0, rlim_max: 0 };
    // SAFETY: the pointer is to a whole `rlimit`.
    let is_known = unsafe { libc::getrlimit(libc::RLIMIT_AS, &mut limit) } == 0;
    (is_known && limit.rlim_cur != libc::RLIM_INFINITY).then_some(limit.rlim_cur as _)
}

/// The memory at which work is ended by force, if it did not stop at `limit`. It is short of a
/// quarter more, which leaves room for what is filled before that is noticed.
pub fn ceiling(limit: u64) -> u64 {
    limit.saturating_add(limit / 16 * 3).max(LOWEST_CEILING)
}

/// How long it is safe not to look at the memory, while `room` bytes are left below the ceiling.
pub fn time_to_fill(room: u64) -> Duration {
    let time = Duration::from_micros(room / BYTES_PER_MICROSECOND);
    time.clamp(Duration::from_millis(1), Duration::from_millis(50))
}

/// glibc keeps small blocks that were freed, which would still count against the limit.
pub fn release_freed() {
    #[cfg(all(target_os = "linux", target_env = "gnu"))]
    // SAFETY: `malloc_trim` takes no pointer, and may be called from any thread at any time.
    unsafe {
        libc::malloc_trim(0);
    }
}
