//! What `cap-std` does by path on Windows. It cuts `\\?\` off a folder's real path first, which leaves nothing usable of
//! `\\?\UNC\server\share`, so none of it works on a share or a mapped drive. These work on both.

#[cfg_attr(unix, path = "unix.rs")]
#[cfg_attr(windows, path = "windows.rs")]
mod system;

#[cfg(windows)]
pub use system::set_read_only;
pub use system::{entries, hard_link, is_placeholder, make_folder, remove_file, remove_folder, rename};

use std::io::{self, ErrorKind};
use std::path::Path;

use cap_std::fs::Dir;

/// With those above it. It may be there already.
pub fn make_folders(dir: &Dir, path: &Path) -> io::Result<()> {
    let is_missing = |above: &&Path| !above.as_os_str().is_empty() && !dir.is_dir(above);
    for missing in path.ancestors().take_while(is_missing).collect::<Vec<_>>().into_iter().rev() {
        match make_folder(dir, missing) {
            Err(error) if error.kind() == ErrorKind::AlreadyExists && dir.is_dir(missing) => {}
            Err(error) if error.kind() == ErrorKind::AlreadyExists && missing != path => {
                return Err(ErrorKind::NotADirectory.into());
            }
            other => other?,
        }
    }
    Ok(())
}
