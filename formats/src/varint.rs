//! Unsigned integers, seven bits a byte, lowest first, with the top bit set on all but the last.
//!
//! For example, 5 is `05` and 300 is `ac 02`. Only the shortest encoding is read, so `85 00` is not 5.

use crate::{Error, Result, reject, require};

/// The bit that says that another byte follows.
const MORE: u8 = 0x80;
/// The bits of the number in each byte.
const BITS_PER_BYTE: usize = 7;
/// The most bytes before the last. Nine hold 63 bits, which leaves one bit for the tenth.
const MOST_LEADING_BYTES: usize = 9;

/// Appends the shortest encoding of `value`.
pub fn put(bytes: &mut Vec<u8>, mut value: u64) {
    while value >= u64::from(MORE) {
        bytes.push(value as u8 | MORE);
        value >>= BITS_PER_BYTE;
    }
    bytes.push(value as u8);
}

/// The bytes that are still to be read.
#[derive(Clone, Copy, Debug)]
pub struct Reader<'a>(pub &'a [u8]);

impl<'a> Reader<'a> {
    /// The next number.
    #[inline(always)]
    #[expect(
        clippy::arithmetic_side_effects,
        reason = "`leading` is at most 9, so a shift is at most 63"
    )]
    pub fn u64(&mut self) -> Result<u64> {
        let mut low_bits: u64 = 0;
        let mut leading: usize = 0;
        while leading < MOST_LEADING_BYTES
            && let Some(&byte @ MORE..) = self.0.get(leading)
        {
            low_bits |= u64::from(byte & !MORE) << (BITS_PER_BYTE * leading);
            leading += 1;
        }
        let Some(&last) = self.0.get(leading) else {
            reject!("the data ends before a number does");
        };
        let is_padded = last == 0 && leading > 0;
        let overflows = leading == MOST_LEADING_BYTES && last > 1;
        require!(!is_padded && !overflows, "a number is padded or overflows 64 bits");
        self.0 = &self.0[leading + 1..];
        Ok(low_bits | u64::from(last) << (BITS_PER_BYTE * leading))
    }

    /// The next number, which must fit in 32 bits.
    #[inline]
    pub fn u32(&mut self) -> Result<u32> {
        u32::try_from(self.u64()?).map_err(|_| Error::Rejected("a number exceeds 32 bits".into()))
    }

    /// The next `length` bytes.
    pub fn take(&mut self, length: u64) -> Result<&'a [u8]> {
        let taken = usize::try_from(length).ok().and_then(|length| self.0.split_off(..length));
        taken.ok_or_else(|| Error::Rejected("the data is shorter than its stated length".into()))
    }

    /// A length, and then that many bytes.
    pub fn block(&mut self) -> Result<&'a [u8]> {
        let length = self.u64()?;
        self.take(length)
    }

    /// Whether every byte has been read.
    #[inline]
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// Refuses any bytes that are left.
    pub fn finish(self) -> Result {
        require!(self.is_empty(), "unused bytes follow");
        Ok(())
    }
}
