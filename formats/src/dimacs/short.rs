//! Reading a short number quickly. Each function gives the number at the start of a window with
//! the bytes that it takes, exactly as the scanner would. It gives nothing for a number that is
//! long, unusual or wrong, which the scanner then reads by itself.

use super::scanner::Number;

/// The next bytes of a file. They have room for a sign, eight digits and a blank.
pub(super) type Window = [u8; 10];

/// A word with this byte in each of its places.
const fn each(byte: u8) -> u64 {
    u64::from_le_bytes([byte; 8])
}

/// A varint of up to four bytes.
#[inline(always)]
pub(super) fn binary(window: &Window) -> Option<(Number, usize)> {
    let bits = |place: usize, shift: u32| u32::from(window[place] & 0x7f).strict_shl(shift);
    let is_last = |place: usize| window[place] < 0x80;
    let (code, length, least) = if is_last(0) {
        (bits(0, 0), 1, 0)
    } else if is_last(1) {
        (bits(0, 0) | bits(1, 7), 2, 1 << 7)
    } else if is_last(2) {
        (bits(0, 0) | bits(1, 7) | bits(2, 14), 3, 1 << 14)
    } else if is_last(3) {
        (bits(0, 0) | bits(1, 7) | bits(2, 14) | bits(3, 21), 4, 1 << 21)
    } else {
        return None;
    };
    // A code that fits in fewer bytes is padded, and the code 1 would be -0.
    if code < least || code == 1 {
        return None;
    }
    Some((Number { negative: code & 1 == 1, magnitude: u64::from(code >> 1) }, length))
}

/// Up to eight digits before a space, or the 0 that ends a line. The digits are taken all at once,
/// as the bytes of a word, since a loop over them would end where no processor can predict.
#[inline(always)]
pub(super) fn text(window: &Window) -> Option<(Number, usize)> {
    let negative = window[0] == b'-';
    let sign = usize::from(negative);
    // This turns exactly the digits into the bytes 0 to 9.
    let word = u64::from_le_bytes(*window[sign..].first_chunk()?) ^ each(b'0');
    // A byte is above 9 if it is above 15, or becomes so by adding 6. No digit causes a carry.
    let others = (word | word.wrapping_add(each(6))) & each(0xf0);
    let digits = others.trailing_zeros() / 8;
    let end = sign.strict_add(digits as usize);
    if digits == 0 || window[end] != b' ' {
        let zero = Number { negative: false, magnitude: 0 };
        return matches!(window, [b'0', b'\n' | b'\r', ..]).then_some((zero, 1));
    }
    // The shift drops what follows the number, and puts zeros before it.
    let singles = word.strict_shl(8_u32.strict_sub(digits).strict_mul(8));
    let pairs = join(singles, 8, 10) & 0x00ff_00ff_00ff_00ff;
    let fours = join(pairs, 16, 100) & 0x0000_ffff_0000_ffff;
    let magnitude = join(fours, 32, 10_000) & 0xffff_ffff;
    // A minus sign needs a magnitude of at least 1. Comparing so avoids a branch on each sign.
    (magnitude >= u64::from(negative))
        .then_some((Number { negative, magnitude }, end.strict_add(1)))
}

/// Makes each field of a word `base` times itself plus the next field. The fields are `width` bits
/// wide and below `base`, whose square fits in one, so nothing carries from one to another.
#[inline(always)]
fn join(fields: u64, width: u32, base: u64) -> u64 {
    fields.wrapping_mul(base).wrapping_add(fields.strict_shr(width))
}
