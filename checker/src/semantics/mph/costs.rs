//! The prices of the interpreter's operations, in steps.
//!
//! A price can only decide whether a limit is reached, so soundness rests on none of them. Time and
//! memory are charged before they are spent.
//!
//! Code is not charged one expression at a time. The resolver adds up the size of each routine and
//! each loop, and a call or a turn pays for all of it, whichever branches it takes.

use num_bigint::BigInt;

/// What an expression or statement adds to the size of its code.
pub const EXPRESSION: usize = 1;

/// What a pattern, or a part of one, adds.
pub const PATTERN: usize = 1;

/// The work on so few items is covered by the price of the code that does it.
const FEW: usize = 16;

/// A large integer takes two blocks of memory, which are as large as this many values.
const LARGE_INTEGER_BLOCKS: usize = 6;

/// What the fields and indices on the way to a place add. They are not resolved as expressions.
pub fn path(steps: usize) -> usize {
    steps
}

/// Building, copying, checking or visiting items is a step for each.
#[inline]
pub fn items(count: usize) -> usize {
    count
}

/// A write to a collection may shift all of it, which is much quicker than visiting it.
#[inline]
pub fn write(items: usize) -> usize {
    items / 16
}

/// A write to a collection that is shared copies it first, and two values are an item of memory.
#[inline]
pub fn copy(items: usize) -> usize {
    items.saturating_sub(FEW) / 2
}

/// A value is compared once for each halving of those that it is sorted or looked for among. The
/// first few comparisons are covered by weighing it.
#[inline]
pub fn extra_comparisons(among: usize) -> u32 {
    (among / FEW).checked_ilog2().unwrap_or(0)
}

/// Comparing or hashing a large integer is a step for each of its whole 64-bit words.
pub fn large_integer(number: &BigInt) -> usize {
    number.bits() as usize / 64
}

fn words(number: &BigInt) -> usize {
    large_integer(number).saturating_add(1)
}

fn blocks(number: &BigInt) -> usize {
    if i64::try_from(number).is_ok() { 0 } else { LARGE_INTEGER_BLOCKS }
}

/// Multiplication and division take the product of the lengths, and no operation takes longer.
pub fn arithmetic(left: &BigInt, right: &BigInt) -> usize {
    let product = words(left).saturating_mul(words(right));
    product.saturating_add(blocks(left).max(blocks(right)))
}

/// Every item of a range is about as long as its first.
pub fn range(first: &BigInt, length: usize) -> usize {
    let is_small =
        i64::try_from(first).is_ok_and(|first| first.checked_add(length as i64).is_some());
    let blocks = if is_small { 0 } else { LARGE_INTEGER_BLOCKS };
    length.saturating_mul(words(first).saturating_add(blocks))
}

/// A set of `items` has two to that many subsets. Each is a block of memory, which is as large as
/// three values, and on average it has half of the items.
pub fn subsets(items: usize) -> Option<usize> {
    let count = 1_usize.checked_shl(items.try_into().ok()?)?;
    count.checked_mul((items / 2).saturating_add(4))
}

/// The message of a guard's failure is kept with its offer, and a value has 16 bytes.
pub fn kept_message(message: &str) -> usize {
    message.len() / 16
}

/// For each emission, every role is looked at to see whether it is a monitor.
#[inline]
pub fn emission(roles: usize) -> usize {
    roles
}

/// An `ensure` has a slot in each node of its role, and its invariant has a list of those nodes.
pub fn ensure(nodes: usize) -> usize {
    nodes.saturating_mul(2)
}
