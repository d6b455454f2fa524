//! Unsigned integers, seven bits a byte, lowest first, with the top bit set on all but the last.

use crate::{Error, Result};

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
    /// The next number.
    #[inline]
    pub fn u64(&mut self) -> Result<u64> {
        let mut value: u64 = 0;
        for (position, &byte) in self.0.iter().enumerate() {
            if (position == 9 && byte > 1) || (position > 0 && byte == 0) {
                return Err(Error::Rejected("a number is padded or exceeds 64 bits".into()));
            }
            value |= u64::from(byte & 0x7f) << (7 * position);
            if byte < 0x80 {
                self.0 = &self.0[position + 1..];
                return Ok(value);
            }
        }
        Err(Error::Rejected("the data ends where a number should be".into()))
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

    /// Refuses any bytes that are left.
    pub fn finish(self) -> Result<()> {
        if self.0.is_empty() { Ok(()) } else { Err(Error::Rejected("unused bytes follow".into())) }
    }
}
