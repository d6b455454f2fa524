//! What an unfinished job has found so far, kept so that the same command can go on from it.
//!
//! Each job has a file of its own and holds a lock on it while it runs. So a file that can be locked
//! belongs to a job that has ended, and two runs never write to one file. The checksums only detect
//! damage: whoever reads a record must verify it again.

use std::fs::{self, File};
use std::hash::{BuildHasher as _, RandomState};
use std::io::{self, Read as _, Seek as _, SeekFrom, Write as _};
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant, SystemTime};

use murphy_formats::container::VERSION;
use murphy_formats::manifest::Digest;
use murphy_formats::varint::{self, Reader};

use crate::Error;
use crate::base::{allowance, files};

const MAGIC: &[u8; 8] = b"\x89MURPHJ\n";
/// A killed process loses nothing. A power cut loses at most the records of this long a burst.
const SYNC_INTERVAL: Duration = Duration::from_secs(1);

/// The folder that holds journals, and whether to go on from those that are there.
#[derive(Clone, Debug)]
pub struct Journals {
    /// The folder.
    pub out: PathBuf,
    /// Whether each job starts anew, ignoring what an unfinished one recorded.
    pub retry: bool,
}

impl Journals {
    /// The journal of the job on `claim`. Verifying its records takes from the time for checking.
    pub fn open(&self, claim: Digest) -> Journal {
        if self.retry {
            return Journal::fresh(&self.out, claim);
        }
        let journal = Journal::open(&self.out, claim);
        if !journal.records.is_empty() {
            allowance::set_handing_in(true);
        }
        journal
    }
}

/// An append-only list of records about one claim.
#[derive(Debug)]
pub struct Journal {
    out: PathBuf,
    claim: Digest,
    job: String,
    records: Vec<Vec<u8>>,
    /// Locked. There is none until there is a record.
    file: Option<File>,
    /// The length of the file's intact part.
    length: u64,
    synced: Instant,
}

impl Journal {
    /// The journal of the latest job on `claim` in `out` that ended without finishing, or else that
    /// of a new job. One that cannot be read is passed over, since the work can be done again.
    pub fn open(out: &Path, claim: Digest) -> Self {
        let resumed = jobs(out, claim).into_iter().find_map(|job| Self::resume(out, claim, job));
        resumed.unwrap_or_else(|| Self::fresh(out, claim))
    }

    /// The journal of a new job, with a new identity and no records.
    pub fn fresh(out: &Path, claim: Digest) -> Self {
        let job = RandomState::new().hash_one((SystemTime::now(), std::process::id()));
        let (job, synced) = (format!("{job:016x}"), Instant::now());
        Self { out: out.into(), claim, job, records: Vec::new(), file: None, length: 0, synced }
    }

    /// The job's identity. Resuming keeps it.
    pub fn job(&self) -> &str {
        &self.job
    }

    /// The records that were there when the journal was opened, oldest first.
    pub fn records(&self) -> &[Vec<u8>] {
        &self.records
    }

    /// The same, which the journal then no longer holds in memory.
    pub fn take_records(&mut self) -> Vec<Vec<u8>> {
        std::mem::take(&mut self.records)
    }

    /// Adds a record. After a failure the journal is as it was before.
    pub fn append(&mut self, record: &[u8]) -> Result<(), Error> {
        let mut bytes: Vec<u8> = Vec::new();
        varint::put(&mut bytes, record.len() as u64);
        bytes.extend(record);
        bytes.extend(Digest::of(record).0);
        self.write(&bytes).map_err(|error| Error::io(&self.path(), &error))
    }

    /// Removes the journal, and those of other ended jobs on the claim: the question is answered.
    /// One that cannot be removed is harmless.
    pub fn finish(mut self) {
        if self.file.is_some() {
            let _ = fs::remove_file(self.path());
        }
        for job in jobs(&self.out, self.claim) {
            self.job = job;
            if let Some(_lock) = self.lock() {
                let _ = fs::remove_file(self.path());
            }
        }
    }

    fn resume(out: &Path, claim: Digest, job: String) -> Option<Self> {
        let mut journal = Self { job, ..Self::fresh(out, claim) };
        let file = journal.lock()?;
        let mut bytes: Vec<u8> = Vec::new();
        files::InPieces(&file).read_to_end(&mut bytes).ok()?;
        let mut reader = Reader(bytes.strip_prefix(journal.header().as_slice())?);
        loop {
            journal.length = (bytes.len() - reader.0.len()) as u64;
            match (reader.block(), reader.take(32)) {
                (Ok(record), Ok(hash)) if hash == Digest::of(record).0 => {
                    journal.records.push(record.into());
                }
                _ => return Some(Self { file: Some(file), ..journal }),
            }
        }
    }

    fn lock(&self) -> Option<File> {
        let file = File::options().read(true).write(true).open(self.path()).ok()?;
        file.try_lock().ok().map(|()| file)
    }

    fn write(&mut self, bytes: &[u8]) -> io::Result<()> {
        let file = match self.file.take() {
            Some(file) => file,
            None => self.create()?,
        };
        let file = self.file.insert(file);
        // Whatever a torn or failed write left behind goes first.
        file.set_len(self.length)?;
        file.seek(SeekFrom::Start(self.length))?;
        file.write_all(bytes)?;
        if self.synced.elapsed() >= SYNC_INTERVAL {
            file.sync_data()?;
            self.synced = Instant::now();
        }
        self.length += bytes.len() as u64;
        Ok(())
    }

    /// The file is locked before it has its name, so that no other run can take it for an ended job's.
    fn create(&mut self) -> io::Result<File> {
        let header = self.header();
        let staged = files::stage(&self.out, &header)?;
        // Where locks do not work, no other run can lock the file and take it over either.
        let _ = staged.as_file().try_lock();
        self.length = header.len() as u64;
        Ok(staged.persist(self.path())?)
    }

    fn header(&self) -> Vec<u8> {
        let mut header: Vec<u8> = MAGIC.to_vec();
        varint::put(&mut header, VERSION);
        [&header, self.claim.0.as_slice(), self.job.as_bytes()].concat()
    }

    fn path(&self) -> PathBuf {
        self.out.join(format!("{}{}.journal", prefix(self.claim), self.job))
    }
}

fn prefix(claim: Digest) -> String {
    format!("job-{:.16}-", claim.to_string())
}

/// The jobs on `claim` that have a journal in `out`, the last to be written first.
fn jobs(out: &Path, claim: Digest) -> Vec<String> {
    let prefix = prefix(claim);
    let job = |entry: fs::DirEntry| {
        let name = entry.file_name().into_string().ok()?;
        let job = name.strip_prefix(&prefix)?.strip_suffix(".journal")?.to_owned();
        Some((entry.metadata().ok().filter(fs::Metadata::is_file)?.modified().ok()?, job))
    };
    let entries = fs::read_dir(out).into_iter().flatten().flatten();
    let mut jobs: Vec<(SystemTime, String)> = entries.filter_map(job).collect();
    jobs.sort();
    jobs.into_iter().rev().map(|(_, job)| job).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    const CLAIM: Digest = Digest([7; 32]);
    const RECORDS: [&[u8]; 3] = [b"depth 1", b"", b"depth 2"];

    /// The path of a journal that holds `RECORDS`, whose job has ended.
    fn ended(out: &Path) -> PathBuf {
        let mut journal = Journal::fresh(out, CLAIM);
        RECORDS.iter().for_each(|record| journal.append(record).unwrap());
        // A child that another test is starting may share the descriptor for a moment.
        journal.file.as_ref().unwrap().unlock().unwrap();
        journal.path()
    }

    #[test]
    fn a_job_resumes_with_its_identity_and_a_retry_does_not() {
        let folder = tempfile::tempdir().unwrap();
        let out = folder.path().join("out");
        Journal::open(&out, CLAIM).finish();
        assert!(!out.exists());

        let path = ended(&out);
        let mut retry = Journal::fresh(&out, CLAIM);
        let resumed = Journal::open(&out, CLAIM);
        assert_eq!((resumed.records(), resumed.path()), (&RECORDS.map(Vec::from)[..], path));
        assert!(retry.records().is_empty() && retry.job() != resumed.job());
        resumed.file.as_ref().unwrap().unlock().unwrap();
        retry.append(b"again").unwrap();
        retry.finish();
        assert_eq!(fs::read_dir(&out).unwrap().count(), 0);
    }

    #[test]
    fn damage_drops_the_tail_and_the_journal_goes_on() {
        let folder = tempfile::tempdir().unwrap();
        let path = ended(folder.path());
        let whole = fs::read(&path).unwrap();
        for at in 0..whole.len() {
            let mut flipped = whole.clone();
            flipped[at] ^= 0x40;
            let intact = [97, 130].iter().filter(|&&end| end <= at).count();
            for bytes in [&whole[..at], &flipped] {
                let out = tempfile::tempdir().unwrap();
                fs::write(out.path().join(path.file_name().unwrap()), bytes).unwrap();
                let mut journal = Journal::open(out.path(), CLAIM);
                assert_eq!(journal.records(), &RECORDS[..intact], "at {at}");
                journal.append(b"next").unwrap();
                journal.file.as_ref().unwrap().unlock().unwrap();
                let expected = [&RECORDS[..intact], &[b"next"]].concat();
                assert_eq!(Journal::open(out.path(), CLAIM).records(), expected, "at {at}");
            }
        }
    }

    #[test]
    fn another_claims_journal_is_not_used_even_under_this_claims_name() {
        let folder = tempfile::tempdir().unwrap();
        ended(folder.path());
        let mut other = CLAIM;
        other.0[31] = 8;
        assert!(Journal::open(folder.path(), other).records().is_empty());
    }

    #[test]
    fn a_running_job_is_left_alone() {
        let folder = tempfile::tempdir().unwrap();
        let mut running = Journal::open(folder.path(), CLAIM);
        running.append(b"mine").unwrap();
        let mut second = Journal::open(folder.path(), CLAIM);
        assert!(second.records().is_empty());
        second.append(b"yours").unwrap();
        second.finish();
        running.append(b"still mine").unwrap();
        running.file.as_ref().unwrap().unlock().unwrap();
        assert_eq!(Journal::open(folder.path(), CLAIM).records(), [&b"mine"[..], b"still mine"]);
    }
}
