//! Sharing the total work among certificates, so that their number does not multiply the time.
//!
//! All get an equal share. Most need little of it, so the whole is then shared out once more among
//! those that reached a limit. No share depends on the threads or on the order of the work, so
//! neither does any result. Soundness does not rest on this, as a share can only cause a limit.

use std::collections::BTreeMap;

use murphy_formats::package::Certificate;
use murphy_formats::{Error, Result};

use super::Verdict;
use crate::base::limits::Limits;
use crate::base::{lookout, threads};

/// How often the total work is shared out.
const ROUNDS: usize = 2;

/// The units of work that a certificate earns with each of its bytes, so that large evidence can
/// be checked however many others are checked with it.
const WORK_PER_BYTE: u64 = 1 << 12;

/// The result on each certificate, by its bytes.
pub type Results<'a> = BTreeMap<&'a [u8], Result<Verdict>>;

/// Verifies certificates together, within twice the total work and twice what their bytes earn.
pub fn verify_each<'a>(mut waiting: Vec<&Certificate<'a>>, limits: &Limits) -> Results<'a> {
    // A folder often holds one certificate both loose and packed.
    waiting.sort_by_key(|certificate| certificate.bytes);
    waiting.dedup_by_key(|certificate| certificate.bytes);

    let mut results = Results::new();
    for _ in 0..ROUNDS {
        let sharers = waiting.len();
        let Some(share) = limits.total_work.checked_div(sharers as u64) else { break };
        let found = threads::map(&waiting, limits.jobs, |each| verify_within(share, each, limits));
        results.extend(waiting.iter().map(|certificate| certificate.bytes).zip(found));
        waiting.retain(|certificate| matches!(results[certificate.bytes], Err(Error::Limit(_))));

        let could_have_more = share < limits.work && waiting.len() < sharers;
        if !could_have_more || lookout::ask().is_err() {
            break;
        }
    }
    results
}

fn verify_within(share: u64, certificate: &Certificate, limits: &Limits) -> Result<Verdict> {
    lookout::ask()?;
    let earned = WORK_PER_BYTE.saturating_mul(certificate.bytes.len() as u64);
    let most = share.saturating_add(earned);
    // Constants and single events are held by the limits on steps and items, not by that on work.
    let reduced = Limits {
        steps: limits.steps.min(most),
        items: limits.items.min(most),
        work: limits.work.min(most),
        ..*limits
    };
    match Verdict::of(certificate, &reduced) {
        Err(Error::Limit(why)) if most < limits.work && lookout::ask().is_ok() => {
            Err(Error::Limit(format!("{why}, given its share of --max-total-work")))
        }
        result => result,
    }
}
