//! Keeps the process's memory from growing with its threads.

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
