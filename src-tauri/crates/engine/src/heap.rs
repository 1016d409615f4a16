//! Keeps the process's memory from growing with its threads, and from slowing the start of commands.

use std::alloc::{GlobalAlloc, Layout, System};

/// The system's allocator, with huge pages for large blocks. Starting a command copies the table of all pages, so the
/// index of a large folder would otherwise slow every one.
pub struct Allocator;

impl Allocator {
    fn advised(block: *mut u8, size: usize) -> *mut u8 {
        #[cfg(target_os = "linux")]
        if size >= 8 << 20 && !block.is_null() {
            #[expect(unsafe_code)]
            // SAFETY: This advice changes neither the content nor the validity of any page.
            unsafe {
                libc::madvise(block.map_addr(|at| at & !0xFFF).cast(), size, libc::MADV_HUGEPAGE)
            };
        }
        let _ = size;
        block
    }
}

#[expect(unsafe_code)]
// SAFETY: Every call is passed on to `System` as it came.
unsafe impl GlobalAlloc for Allocator {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        // SAFETY: As above.
        Self::advised(unsafe { System.alloc(layout) }, layout.size())
    }

    unsafe fn alloc_zeroed(&self, layout: Layout) -> *mut u8 {
        // SAFETY: As above.
        unsafe { System.alloc_zeroed(layout) }
    }

    unsafe fn realloc(&self, block: *mut u8, layout: Layout, size: usize) -> *mut u8 {
        // SAFETY: As above.
        unsafe { System.realloc(block, layout, size) }
    }

    unsafe fn dealloc(&self, block: *mut u8, layout: Layout) {
        // SAFETY: As above.
        unsafe { System.dealloc(block, layout) }
    }
}

/// glibc gives threads up to eight heaps a core, and each keeps what it once held. A task moves between threads.
pub(crate) fn share_among_threads() {
    #[cfg(all(target_os = "linux", target_env = "gnu"))]
    {
        let cores = std::thread::available_parallelism().map_or(1, usize::from);
        // SAFETY: the call takes no pointers, and locks the heap itself.
        #[allow(unsafe_code)]
        unsafe {
            libc::mallopt(libc::M_ARENA_MAX, cores.try_into().unwrap_or(1))
        };
    }
}

/// The allocator keeps what has been freed, for a next time that may be days away.
pub(crate) fn give_back() {
    #[cfg(all(target_os = "linux", target_env = "gnu"))]
    #[expect(unsafe_code)]
    // SAFETY: It takes no pointer, and touches only memory that is free.
    unsafe {
        libc::malloc_trim(0);
    }
}
