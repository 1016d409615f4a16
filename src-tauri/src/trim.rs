//! Gives back what only a window needs, once Kalfa is in the tray on Linux.

use std::fs;

/// WebKit starts the process again for the next page, and the system reads the libraries again as they are used.
pub fn give_back() {
    end_network_process();
    for line in fs::read_to_string("/proc/self/maps").unwrap_or_default().lines() {
        if let Some((start, end)) = unwritten_file(line) {
            #[expect(unsafe_code)]
            // SAFETY: This advice changes the content of no page, and fails for one that is no longer mapped.
            unsafe {
                libc::madvise(std::ptr::without_provenance_mut(start), end - start, libc::MADV_PAGEOUT)
            };
        }
    }
}

/// WebKit keeps it after the last page has closed, and has no call that ends it.
fn end_network_process() {
    let threads = fs::read_dir("/proc/self/task").into_iter().flatten().flatten();
    let children: String = threads.flat_map(|thread| fs::read_to_string(thread.path().join("children"))).collect();
    for child in children.split_whitespace().flat_map(str::parse) {
        if fs::read_link(format!("/proc/{child}/exe")).is_ok_and(|program| program.ends_with("WebKitNetworkProcess")) {
            #[expect(unsafe_code)]
            // SAFETY: It takes no pointer.
            unsafe {
                libc::kill(child, libc::SIGTERM)
            };
        }
    }
}

/// The range of a line of `maps`, if that is a file which is only read or run.
fn unwritten_file(line: &str) -> Option<(usize, usize)> {
    let [range, "r--p" | "r-xp", _, _, _, path, ..] = line.split_whitespace().collect::<Vec<_>>()[..] else {
        return None;
    };
    let (start, end) = range.split_once('-').filter(|_| path.starts_with('/'))?;
    usize::from_str_radix(start, 16).ok().zip(usize::from_str_radix(end, 16).ok())
}
