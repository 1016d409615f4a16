//! Confines a program of Kalfa's own that needs nothing but its pipes and memory.

use std::io;
use std::path::{Path, PathBuf};
use std::process::Command;

/// Seatbelt can only be entered at a program's start. Its libraries and the time zone lie outside the closed folders.
const PROFILE: &str = r#"(version 1) (allow default) (deny network*) (deny file-write*) (deny process-fork)
    (deny file-read* (subpath "/Users") (subpath "/Volumes")) (allow file-read* (literal (param "PROGRAM")))"#;
const SEATBELT: &str = "/usr/bin/sandbox-exec";

/// `kalfa-work`, which lies beside the running program.
pub fn worker_program() -> io::Result<PathBuf> {
    let mut folder = std::env::current_exe()?.with_file_name("");
    // Cargo keeps test programs one folder further down.
    if folder.ends_with("deps") {
        folder.pop();
    }
    let program = folder.join(format!("kalfa-work{}", std::env::consts::EXE_SUFFIX));
    if program.exists() {
        Ok(program)
    } else {
        Err(io::Error::other("kalfa-work is missing, so Kalfa must be installed again"))
    }
}

pub fn worker_command(program: &Path) -> Command {
    let has_seatbelt = cfg!(target_os = "macos") && Path::new(SEATBELT).exists();
    let mut command = bare_command(if has_seatbelt { Path::new(SEATBELT) } else { program });
    if has_seatbelt {
        command.args(["-p", PROFILE, "-D"]).arg(format!("PROGRAM={}", program.display())).arg(program);
    }
    // It needs no console, not even a hidden one, which would be a second process.
    #[cfg(windows)]
    std::os::windows::process::CommandExt::creation_flags(
        &mut command,
        windows_sys::Win32::System::Threading::DETACHED_PROCESS,
    );
    command
}

/// It gets no window, and no variable but the time zone and what Windows needs to start a program.
pub fn bare_command(program: &Path) -> Command {
    let mut command = Command::new(program);
    command.env_clear().envs(["TZ", "SystemRoot"].iter().filter_map(|name| Some((name, std::env::var_os(name)?))));
    #[cfg(windows)]
    std::os::windows::process::CommandExt::creation_flags(
        &mut command,
        windows_sys::Win32::System::Threading::CREATE_NO_WINDOW,
    );
    command
}

/// From here on, on Linux, the process can open no file or socket and start no program. It must have one thread.
pub fn confine_self() -> io::Result<()> {
    #[cfg(target_os = "linux")]
    crate::linux::allow_only_computing()?;
    Ok(())
}

#[cfg(all(test, target_os = "linux"))]
mod tests {
    use std::fs;
    use std::net::TcpListener;

    use super::*;

    #[test]
    fn a_confined_thread_opens_no_file_or_socket_and_starts_no_program() {
        let scratch = tempfile::tempdir().unwrap();
        let file = scratch.path().join("a");
        fs::write(&file, "a").unwrap();
        let attempts = move || {
            let program = Command::new("/bin/true").status();
            [
                fs::read(&file).is_ok(),
                fs::rename(&file, &file).is_ok(),
                TcpListener::bind("127.0.0.1:0").is_ok(),
                program.is_ok(),
            ]
        };
        assert_eq!(attempts(), [true; 4]);
        // The filter binds the thread that asks for it, and those that it starts.
        let confined = std::thread::spawn(move || confine_self().map(|()| attempts()).unwrap());
        assert_eq!(confined.join().unwrap(), [false; 4]);
    }
}
