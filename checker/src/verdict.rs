//! From a certificate to its verdict.

use std::{collections::BTreeMap, fmt};

use murphy_formats::manifest::{Answer, AnswerKind};
use murphy_formats::package::{self, Certificate};
use murphy_formats::{Error, Result, within};

use crate::base::threads;
use crate::claims::scope::Scope;
use crate::{Limits, claims};

/// The units of work that a certificate earns with each of its bytes, so that large evidence can
/// be checked however many others are checked with it.
const WORK_PER_BYTE: u64 = 1 << 12;
/// What `Limits::file_bytes` counts.
pub(crate) const FILE_BYTES: &str = "bytes in a file (--max-file-bytes)";

/// What an accepted certificate establishes. Only verifying one makes a `Verdict`.
///
/// It is displayed as the sentence that `murphy-check` prints.
#[derive(Clone, Debug)]
pub struct Verdict {
    pub(crate) claim: String,
    pub(crate) source: String,
    pub(crate) answer: Answer,
    pub(crate) scope: Scope,
    pub(crate) minimal: bool,
}

impl Verdict {
    /// Verifies a certificate, with this `share` of the total work.
    fn of(certificate: &Certificate, limits: &Limits, share: u64) -> Result<Self> {
        let Certificate { claim, sections, bytes } = certificate;
        let most: u64 = share.saturating_add(WORK_PER_BYTE * bytes.len() as u64);
        // Constants and single events are held by the limits on steps and items, not that on work.
        let [steps, items, work] = [limits.steps, limits.items, limits.work].map(|n| n.min(most));
        let scope = claims::verify(claim, sections, &Limits { steps, items, work, ..*limits });
        if let (Err(Error::Limit(why)), true) = (&scope, work < limits.work) {
            return Err(Error::Limit(format!("{why}, given its share of --max-total-work")));
        }
        let (question, answer) = (&claim.question, claim.answer);
        let (claim, source) = (question.id().to_string(), question.source_hash().to_string());
        Ok(Self { claim, source, answer, scope: scope?, minimal: false })
    }

    /// The word that `murphy-check --expect` takes, such as `safe` or `counterexample`.
    pub fn word(&self) -> &'static str {
        self.answer.word()
    }

    /// The answer.
    pub fn answer(&self) -> AnswerKind {
        self.answer.kind()
    }

    /// The number of events in a counterexample or a witness, or below which there is none.
    pub fn length(&self) -> Option<u64> {
        let is_frame = matches!(self.answer, Answer::Countermodel(_) | Answer::NoEarlierFrame(_));
        self.answer.number().filter(|_| !is_frame)
    }

    /// The SHA-256 of the source, in hexadecimal.
    pub fn source_hash(&self) -> &str {
        &self.source
    }

    /// Whether the claim overrides the source, follows a prefix or leaves a property out.
    pub fn is_altered(&self) -> bool {
        self.scope.altered
    }

    /// The claim id, in hexadecimal. It fixes the source, the overrides and the properties.
    pub fn claim(&self) -> &str {
        &self.claim
    }

    /// The items of one labelled list of the scope, such as `bounds`, `violated` or `property`, as
    /// `murphy-check --json` gives them. They may hold any text from the certificate. A label
    /// that this kind of claim does not have gives none.
    pub fn fact(&self, label: &str) -> &[String] {
        self.scope
            .facts()
            .iter()
            .find(|fact| fact.topic.label() == label)
            .map_or(&[], |fact| &fact.items)
    }

    /// Whether this is a counterexample or countermodel, and none is shorter or earlier.
    pub fn is_minimal(&self) -> bool {
        self.minimal
    }
}

impl fmt::Display for Verdict {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let minimal = match self.answer {
            _ if self.minimal => ", minimal",
            Answer::Counterexample(_) | Answer::Countermodel(_) => ", the least known",
            _ => "",
        };
        let altered = if self.scope.altered { ", with overrides or omissions" } else { "" };
        write!(f, "{}{minimal}{altered}", self.answer)
    }
}

/// Marks each counterexample or countermodel that is minimal: nothing can come before it, or
/// another verdict on the same question rules out all that does.
pub(crate) fn derive_minimal(verdicts: Vec<&mut Verdict>) {
    let known: Vec<_> = verdicts.iter().map(|v| (v.claim.clone(), v.answer)).collect();
    for verdict in verdicts {
        let has = |answer: Answer| known.contains(&(verdict.claim.clone(), answer));
        verdict.minimal = match verdict.answer {
            Answer::Counterexample(n) => n == 0 || has(Answer::NoneShorter(n)),
            Answer::Countermodel(n) => n == 0 || has(Answer::NoEarlierFrame(n)),
            _ => false,
        };
    }
}

/// The result on each certificate, by its bytes. A folder often holds one both loose and packed,
/// and it is then checked once.
pub(crate) type Results<'a> = BTreeMap<&'a [u8], Result<Verdict>>;

/// Verifies certificates together, within twice the total work and what their bytes earn.
///
/// All have an equal share. Most need little of it, so the whole is then shared out once more among
/// those that reached a limit. No share depends on the threads, or on the order of the work.
pub(crate) fn verify_all<'a>(mut waiting: Vec<&Certificate<'a>>, limits: &Limits) -> Results<'a> {
    waiting.sort_by_key(|each| each.bytes);
    waiting.dedup_by_key(|each| each.bytes);
    let mut results = Results::new();
    for _ in 0..2 {
        let count: usize = waiting.len();
        let share: u64 = limits.total_work / count.max(1) as u64;
        let found = threads::map(&waiting, limits.jobs, |each| Verdict::of(each, limits, share));
        results.extend(waiting.iter().map(|each| each.bytes).zip(found));
        waiting.retain(|each| matches!(results[each.bytes], Err(Error::Limit(_))));
        // A second try is of use only with more work.
        if share >= limits.work || waiting.len() == count {
            break;
        }
    }
    results
}

/// Verifies the bytes of a certificate or a package, and gives a verdict for each certificate.
///
/// ```
/// use murphy_checker::{Error, Limits, verify};
///
/// # let hex = "894d55525048590a0124000102fb3b9929cf13b5b12928daa5549ea81d85818010cc3bf94aec02\
/// # a92e95c9b16505030402020200fb3b9929cf13b5b12928daa5549ea81d85818010cc3bf94aec02\
/// # a92e95c9b1650501014bf5122f344554c53bde2ebb8cd2b7e3d1600ad631c385a5d7cce23c7785\
/// # 459a616026cc85c8ceaefcfee3fd11c8e6290848e83056f32feb2170b6cb79e28bfc";
/// # let byte = |at: usize| u8::from_str_radix(&hex[at..at + 2], 16).unwrap();
/// # let bytes: Vec<u8> = (0..hex.len()).step_by(2).map(byte).collect();
/// // `bytes` are those of a .wcert file.
/// let verdicts = verify(&bytes, &Limits::default())?;
/// assert_eq!(verdicts[0].word(), "satisfiable");
/// assert_eq!(verdicts[0].fact("clauses"), ["1"]);
///
/// let truncated = verify(&bytes[..40], &Limits::default());
/// assert!(matches!(truncated, Err(Error::Rejected(_))));
/// # Ok::<(), Error>(())
/// ```
///
/// # Errors
///
/// The first certificate that is not accepted gives the error. Its text may come from the file.
pub fn verify(bytes: &[u8], limits: &Limits) -> Result<Vec<Verdict>, Error> {
    within(bytes.len(), limits.file_bytes, FILE_BYTES)?;
    let certificates = package::open(bytes)?.certificates;
    let results: Results = verify_all(certificates.iter().collect(), limits);
    let in_order = certificates.iter().map(|each| results[each.bytes].clone());
    let mut verdicts: Vec<Verdict> = in_order.collect::<Result<_>>()?;
    derive_minimal(verdicts.iter_mut().collect());
    Ok(verdicts)
}
