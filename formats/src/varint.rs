//! Unsigned integers, seven bits a byte, lowest first, with the top bit set on all but the last.

use crate::{Error, Result, reject, require};

/// Appends the shortest encoding of `value`.
pub fn put(bytes: &mut Vec<u8>, mut value: u64) {
    while value >= 0x80 {
        bytes.push(value as u8 | 0x80);
        value >>= 7;
    }
    bytes.push(value as u8);
}

/// The bytes that are still to be read. Only the shortest encoding of a number is accepted.
#[derive(Clone, Copy, Debug)]
pub struct Reader<'a>(pub &'a [u8]);

impl<'a> Reader<'a> {
    /// The next number. It is the innermost loop of checking a binary proof.
    #[inline(always)]
    pub fn u64(&mut self) -> Result<u64> {
        let (mut low, mut end): (u64, usize) = (0, 0);
        while let Some(&byte @ 0x80..) = self.0.get(end).filter(|_| end < 9) {
            (low, end) = (low | u64::from(byte & 0x7f) << (7 * end), end + 1);
        }
        let Some(&last) = self.0.get(end) else { reject!("the data ends before a number does") };
        // Only a lone byte may be 0, and a tenth holds just the 64th bit.
        let is_canonical: bool = last >= u8::from(end > 0) && (end < 9 || last == 1);
        require!(is_canonical, "a number is padded or overflows 64 bits");
        self.0 = &self.0[end + 1..];
        Ok(low | u64::from(last) << (7 * end))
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
        self.u64().and_then(|length| self.take(length))
    }

    /// Refuses any bytes that are left.
    pub fn finish(self) -> Result {
        require!(self.0.is_empty(), "unused bytes follow");
        Ok(())
    }
}
