//! Ubuntu lets a program make namespaces only if an AppArmor profile says so.

use std::path::Path;
use std::process::Stdio;
use std::{env, fs, io};

use tokio::process::Command;

const SWITCH: &str = "/proc/sys/kernel/apparmor_restrict_unprivileged_userns";
const SYMPTOMS: [&str; 2] = ["RTM_NEWADDR", "setting up uid map"];
/// A profile that doesn't load is not kept, as it would fail again at every boot.
const INSTALL: &str = "printf %s \"$1\" | apparmor_parser --replace && printf %s \"$1\" > /etc/apparmor.d/kalfa-local";

pub(super) fn is_cause(error: &str) -> bool {
    fs::read_to_string(SWITCH).is_ok_and(|state| state.trim() == "1")
        || SYMPTOMS.iter().any(|words| error.contains(words))
}

/// Installs a profile for this program, after the desktop has asked for a password. It holds from the next start.
pub async fn allow_namespaces() -> io::Result<()> {
    let mut command = Command::new("pkexec");
    let kept =
        ["PATH", "DISPLAY", "XAUTHORITY", "LANG"].into_iter().filter_map(|name| Some((name, env::var_os(name)?)));
    command.env_clear().envs(kept).args(["--disable-internal-agent", "/bin/sh", "-c", INSTALL, "sh"]);
    let output = command.arg(profile(&env::current_exe()?)?).stdin(Stdio::null()).output().await?;
    if output.status.success() { Ok(()) } else { Err(io::Error::other(String::from_utf8_lossy(&output.stderr))) }
}

/// It names Kalfa and not bubblewrap, since a second profile for one program would disable both.
fn profile(program: &Path) -> io::Result<String> {
    let is_literal =
        |path: &&str| !path.contains(|letter: char| letter.is_control() || "\"\\*?[]{}^@,#".contains(letter));
    let folder = program.parent().and_then(Path::to_str).filter(is_literal);
    let folder = folder.ok_or_else(|| io::Error::other("Kalfa is in a folder whose name AppArmor would misread"))?;
    Ok(format!(
        "abi <abi/4.0>,\nprofile kalfa-local \"{folder}/kalfa{{,-cli}}\" flags=(unconfined) {{\n  userns,\n}}\n"
    ))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_profile_names_both_programs_and_no_others() {
        assert!(profile("/opt/Ağaç ev/kalfa".as_ref()).unwrap().contains("\"/opt/Ağaç ev/kalfa{,-cli}\" flags"));
        for folder in ["/**", "/a\" {}", "/a\n", "/@{HOME}"] {
            assert!(profile(&Path::new(folder).join("kalfa")).is_err(), "{folder}");
        }
    }
}
