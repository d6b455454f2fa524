//! The cell system, one state at a time.
//!
//! A state is a pair of numbers: of its *tuple*, which is the value of every part, and of its
//! *surroundings*, which are all the other cells. Each half has far fewer values than there are
//! states, so what depends on one half alone is worked out once.

mod export;
mod guide;
mod inspector;
mod network;
mod nodes;
mod rows;
mod seen;
mod space;

pub use export::export;
pub use inspector::Inspector;
pub use seen::Seen;
pub use space::{Obstacle, Space, State};

/// Asks the processor to start fetching what lies at `place`, and does not wait for it.
#[inline(always)]
#[cfg_attr(not(target_arch = "x86_64"), expect(unused_variables))]
fn fetch<T>(place: *const T) {
    #[cfg(target_arch = "x86_64")]
    // SAFETY: a prefetch is only a hint. It reads nothing, and cannot fault at any address.
    unsafe {
        std::arch::x86_64::_mm_prefetch::<{ std::arch::x86_64::_MM_HINT_T0 }>(place.cast());
    }
}

/// Fetches the list at `near`, and the head of the one at `far` so that it is at hand in its turn.
#[inline(always)]
fn fetch_list<T>(lists: &[Vec<T>], near: u32, far: u32) {
    fetch(lists.as_ptr().wrapping_add(far as usize));
    if let Some(list) = lists.get(near as usize) {
        fetch(list.as_ptr());
        fetch(list.as_ptr().wrapping_add(list.len() / 2));
        fetch(list.as_ptr().wrapping_add(list.len().saturating_sub(1)));
    }
}
