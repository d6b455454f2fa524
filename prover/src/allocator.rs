//! An allocator that asks for huge pages under large tables.
//!
//! Searches read their tables at random, and with 4 KiB pages most of those reads also miss the
//! processor's cache of addresses. It also makes a failure, as under `ulimit -v`, an inconclusive
//! result and not a crash.

use std::alloc::{GlobalAlloc, Layout, System};

/// The system's allocator, with that advice.
pub struct HugePages;

/// Advises huge pages for a new block if it is large, and gives the block back.
#[cfg_attr(not(target_os = "linux"), expect(unused_variables))]
fn advised(block: *mut u8, size: usize) -> *mut u8 {
    if block.is_null() {
        murphy::cli::allocation_failed();
    }
    #[cfg(target_os = "linux")]
    if size >= 4 << 20 && !block.is_null() {
        // Advice on part of a mapping would split it, and then it could not grow without a copy.
        let lead = block.addr() % 4096;
        // SAFETY: this advice changes no byte and no permission, and a refusal is harmless.
        unsafe { libc::madvise(block.wrapping_sub(lead).cast(), lead + size, libc::MADV_HUGEPAGE) };
    }
    block
}

// SAFETY: each method passes its arguments to `System`, and returns what that returns.
unsafe impl GlobalAlloc for HugePages {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        advised(unsafe { System.alloc(layout) }, layout.size())
    }

    unsafe fn alloc_zeroed(&self, layout: Layout) -> *mut u8 {
        advised(unsafe { System.alloc_zeroed(layout) }, layout.size())
    }

    unsafe fn realloc(&self, block: *mut u8, layout: Layout, size: usize) -> *mut u8 {
        advised(unsafe { System.realloc(block, layout, size) }, size)
    }

    unsafe fn dealloc(&self, block: *mut u8, layout: Layout) {
        unsafe { System.dealloc(block, layout) }
    }
}
