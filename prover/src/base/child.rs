//! Child processes that keep to the job's limits, and never outlive the process that started them.

use std::fs::File;
use std::io::{self, Read as _};
use std::os::fd::{AsRawFd as _, OwnedFd};
use std::os::unix::process::CommandExt as _;
use std::process::{Child, Command, ExitStatus, Output, Stdio};
use std::time::{Duration, Instant};

use super::watch::{OUT_OF_MEMORY, OUT_OF_TIME, Watch};
use super::{memory, progress};

/// A child that is killed when this is dropped, or when the thread that started it ends.
pub struct Tethered(Child);

/// How a child ended.
pub enum Ending {
    /// By itself.
    Exited(Output),
    /// It was killed, for this reason.
    Stopped(&'static str),
}

/// One of a child's streams, and what has come through it.
struct Stream {
    /// It is `None` once the child has closed it.
    pipe: Option<File>,
    bytes: Vec<u8>,
}

impl Tethered {
    /// Starts `command`.
    pub fn spawn(command: &mut Command) -> io::Result<Self> {
        let parent: u32 = std::process::id();
        let tether = move || {
            #[cfg(target_os = "linux")]
            // SAFETY: this only sets an attribute of the process.
            unsafe {
                libc::prctl(libc::PR_SET_PDEATHSIG, libc::SIGKILL);
            }
            // No signal comes for a parent that has died already.
            let is_orphan = std::os::unix::process::parent_id() != parent;
            if is_orphan { Err(io::ErrorKind::NotFound.into()) } else { Ok(()) }
        };
        // SAFETY: the closure makes two system calls, and neither allocates nor takes a lock.
        unsafe { command.pre_exec(tether) }.spawn().map(Self)
    }

    /// The child's status, if it has ended.
    pub fn try_wait(&mut self) -> io::Result<Option<ExitStatus>> {
        self.0.try_wait()
    }

    /// The memory that the child and this process hold together.
    pub fn joint_bytes(&self) -> u64 {
        memory::private_bytes() + memory::resident_bytes_of(self.0.id())
    }
}

impl Drop for Tethered {
    fn drop(&mut self) {
        // Both fail only if the child has already gone.
        let _ = (self.0.kill(), self.0.wait());
    }
}

/// Runs `command` and gathers its output, unless `watch` has run out of time or the two processes
/// reach the ceiling of its memory. An interrupt does not end the wait.
pub fn output(command: &mut Command, watch: Watch) -> io::Result<Ending> {
    watch.tidy();
    let mut child = Tethered::spawn(command.stdout(Stdio::piped()).stderr(Stdio::piped()))?;
    let pipes =
        [child.0.stdout.take().map(OwnedFd::from), child.0.stderr.take().map(OwnedFd::from)];
    let mut streams = pipes.map(|pipe| Stream { pipe: pipe.map(File::from), bytes: Vec::new() });
    let ceiling: u64 = watch.memory.map_or(u64::MAX, memory::ceiling);
    let mut next_look = Instant::now() + memory::time_to_fill(ceiling / 2);
    loop {
        let mut pause: Duration = next_look.saturating_duration_since(Instant::now());
        if streams.iter().all(|stream| stream.pipe.is_none()) {
            if let Some(status) = child.try_wait()? {
                let [stdout, stderr] = streams.map(|stream| stream.bytes);
                return Ok(Ending::Exited(Output { status, stdout, stderr }));
            }
            // A process closes its streams a moment before it has ended.
            pause = pause.min(Duration::from_micros(100));
        }
        read_for(pause, &mut streams)?;

        let now = Instant::now();
        if now >= next_look {
            progress::pulse();
            if watch.deadline.is_some_and(|deadline| now >= deadline) {
                return Ok(Ending::Stopped(OUT_OF_TIME));
            }
            let Some(room) = ceiling.checked_sub(child.joint_bytes()) else {
                return Ok(Ending::Stopped(OUT_OF_MEMORY));
            };
            next_look = now + memory::time_to_fill(room);
        }
    }
}

/// Waits at most `pause` for something to read, and reads it.
fn read_for(pause: Duration, streams: &mut [Stream; 2]) -> io::Result<()> {
    if streams.iter().all(|stream| stream.pipe.is_none()) {
        std::thread::sleep(pause);
        return Ok(());
    }
    let mut polled = streams.each_ref().map(|stream| {
        // A negative descriptor is passed over.
        let fd = stream.pipe.as_ref().map_or(-1, File::as_raw_fd);
        libc::pollfd { fd, events: libc::POLLIN, revents: 0 }
    });
    // SAFETY: the pointer is to two entries. If the call fails, as at a signal, neither is marked.
    unsafe { libc::poll(polled.as_mut_ptr(), 2, pause.as_millis().max(1) as libc::c_int) };
    for (stream, polled) in streams.iter_mut().zip(polled) {
        let Some(pipe) = stream.pipe.as_mut().filter(|_| polled.revents != 0) else { continue };
        let mut buffer = [0u8; 1 << 16];
        match pipe.read(&mut buffer)? {
            0 => stream.pipe = None,
            length => stream.bytes.extend(&buffer[..length]),
        }
    }
    Ok(())
}
