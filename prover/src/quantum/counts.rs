//! Measurements from outside, in Qiskit's counts format.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use murphy_formats::text::escape;
use num_bigint::BigUint;
use serde_json::Value;

use super::Encoding;
use super::evidence::Sample;
use crate::Error;
use crate::base::words::counted;
use crate::walk::sample::{Proposal, Source, Trail};

/// The work of decoding one event.
const DECODE_WORK: u64 = 200;

/// Each schedule in a counts file with its count, the commonest first, or what is wrong with the file.
pub fn read(text: &str, bits: u32) -> Result<Vec<(String, u64)>, String> {
    let json: Value =
        serde_json::from_str(text).map_err(|error| format!("this is not JSON: {error}"))?;
    // Qiskit gives a list for several circuits, and a result's data has the counts as a member.
    let tables: &[Value] = json.as_array().map_or(std::slice::from_ref(&json), Vec::as_slice);
    let mut counts: BTreeMap<String, u64> = BTreeMap::new();
    let mut total: u64 = 0;
    for table in tables {
        let Some(table) = table.get("counts").unwrap_or(table).as_object() else {
            return Err(r#"expected an object of counts, such as {"0110": 12}"#.into());
        };
        for (key, count) in table {
            let refuse = |cause: &str| format!("the key \"{:.80}\" {cause}", escape(key));
            let schedule: String = schedule(key, bits as usize).map_err(|cause| refuse(&cause))?;
            let count: u64 =
                whole(count).ok_or_else(|| refuse("needs a whole number of shots as its count"))?;
            total = total.checked_add(count).ok_or_else(|| refuse("makes too many shots"))?;
            *counts.entry(schedule).or_default() += count;
        }
    }
    let mut counts: Vec<(String, u64)> =
        counts.into_iter().filter(|&(_, count)| count > 0).collect();
    counts.sort_by_key(|&(_, count)| Reverse(count));
    Ok(counts)
}

fn whole(count: &Value) -> Option<u64> {
    let float = count.as_f64().filter(|float| float.fract() == 0.0 && (0.0..1e15).contains(float));
    count.as_u64().or(float.map(|float| float as u64))
}

/// The bits that a key stands for, with bit 0 rightmost.
fn schedule(key: &str, bits: usize) -> Result<String, String> {
    let key: String = key.replace([' ', '_'], "").to_ascii_lowercase();
    let (radix, digits): (u32, &str) = match key.split_at_checked(2) {
        Some(("0x", digits)) => (16, digits),
        Some(("0b", digits)) => (2, digits),
        _ => (2, &key),
    };
    let is_plain: bool = digits.chars().all(|digit| digit.is_digit(radix));
    let Some(number) = BigUint::parse_bytes(digits.as_bytes(), radix).filter(|_| is_plain) else {
        return Err("is neither a string of 0 and 1 nor hexadecimal with 0x".into());
    };
    // A number drops its leading zeros, but a bit string of another width is from another circuit.
    let is_number: bool = digits.len() < key.len();
    let width: usize = if is_number { bits.max(number.bits() as usize) } else { digits.len() };
    if width != bits {
        return Err(format!(
            "has {}, but a schedule has {bits}; measure only the schedule register, \
             and give the length and overrides that the circuit was made with",
            counted(width as u64, "bit")
        ));
    }
    let digits: String = number.to_str_radix(2);
    Ok("0".repeat(bits.saturating_sub(digits.len())) + &digits)
}

/// Measured schedules as candidates.
pub struct Measurements<'a> {
    /// What they are schedules of.
    pub encoding: &'a Encoding<'a>,
    /// Those that have not been proposed, with their counts.
    pub waiting: std::vec::IntoIter<(String, u64)>,
    /// Those that have.
    pub samples: Vec<Sample>,
}

impl Source for Measurements<'_> {
    fn propose(&mut self, trail: &mut Trail) -> Result<Proposal, Error> {
        trail.charge(DECODE_WORK * self.encoding.length())?;
        let Some((schedule, count)) = self.waiting.next() else { return Ok(Proposal::Exhausted) };
        let (sample, proposal) = Sample::decode(self.encoding, schedule, count, None)?;
        self.samples.push(sample);
        Ok(proposal)
    }
}

#[cfg(test)]
mod tests {
    use super::read;

    #[test]
    fn every_spelling_of_a_schedule_adds_to_its_count() {
        let text = r#"[{"00110": 1, "0 01 10": 2, "0x6": 4, "0b110": 8.0, "00000": 0},
                       {"counts": {"0X1F": 20, "0_0001": 1}}]"#;
        let expected = [("11111", 20), ("00110", 15), ("00001", 1)];
        assert_eq!(read(text, 5).unwrap(), expected.map(|(key, count)| (key.to_owned(), count)));
    }

    #[test]
    fn anything_else_is_refused_with_its_cause() {
        for (text, cause) in [
            ("{'01': 1}", "line 1 column 2"),
            ("3", "expected an object"),
            (r#"["01"]"#, "expected an object"),
            (r#"{"011": 1}"#, "has 3 bits, but a schedule has 2"),
            (r#"{"1": 1}"#, "has 1 bit,"),
            (r#"{"0x4": 1}"#, "has 3 bits"),
            (r#"{"+1": 1}"#, "neither"),
            (r#"{"0x": 1}"#, "neither"),
            (r#"{"0é": 1}"#, "neither"),
            (r#"{"01": 0.5}"#, "whole number"),
            (r#"{"01": -1}"#, "whole number"),
            (r#"{"01": 18446744073709551615, "10": 1}"#, "too many"),
        ] {
            let error = read(text, 2).unwrap_err();
            assert!(error.contains(cause), "{text}: {error}");
        }
    }
}
