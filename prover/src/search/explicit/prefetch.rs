//! Hints to the processor. A large search spends most of its time waiting for memory.

/// Asks the processor to start fetching what lies at `place`, and does not wait for it.
#[inline(always)]
#[cfg_attr(not(target_arch = "x86_64"), expect(unused_variables))]
pub fn prefetch<T>(place: *const T) {
    #[cfg(target_arch = "x86_64")]
    // SAFETY: a prefetch is only a hint. It reads nothing, and cannot fault at any address.
    unsafe {
        std::arch::x86_64::_mm_prefetch::<{ std::arch::x86_64::_MM_HINT_T0 }>(place.cast());
    }
}

/// Fetches the items of the list at `soon`, and the head of the one at `later` so that it is at hand
/// in its turn. Either may be out of range.
#[inline(always)]
pub fn prefetch_list<T>(lists: &[Vec<T>], soon: usize, later: usize) {
    prefetch(lists.as_ptr().wrapping_add(later));
    if let Some(list) = lists.get(soon) {
        prefetch(list.as_ptr());
        prefetch(list.as_ptr().wrapping_add(list.len() / 2));
        prefetch(list.as_ptr().wrapping_add(list.len().saturating_sub(1)));
    }
}
