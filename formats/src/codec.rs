//! The only use of bincode, made canonical.
//!
//! bincode alone accepts padded integers and trailing bytes, and allocates whatever a length says.
//! So decoding has a size limit, and the value must encode back to the very same bytes.

use bincode::{Decode, Encode, config::standard};

use crate::{Error, Result, require};

/// The most memory that one decoded value may claim.
pub const MAX_BYTES: usize = 64 << 20;

/// The one encoding of `value`.
pub fn encode<T: Encode>(value: &T) -> Vec<u8> {
    bincode::encode_to_vec(value, standard()).expect("writing to a vector cannot fail")
}

/// The value whose one encoding is `bytes`; `what` names it in errors.
pub fn decode<T: Encode + Decode<()>>(bytes: &[u8], what: &str) -> Result<T> {
    let (value, _) = bincode::decode_from_slice(bytes, standard().with_limit::<MAX_BYTES>())
        .map_err(|error| Error::Rejected(format!("the {what} cannot be decoded: {error}")))?;
    require!(encode(&value) == bytes, "the {what} is not in its canonical encoding");
    Ok(value)
}
