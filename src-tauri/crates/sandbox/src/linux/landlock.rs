//! Reduced protection, for a Linux that allows no namespaces: Landlock for files, and seccomp for the rest.
//!
//! Its rules can only grant, so nothing inside a writable folder can be kept read-only.

use std::os::fd::{AsRawFd, OwnedFd};
use std::path::{Path, PathBuf};
use std::{fs, io};

use kalfa_protocol::NoSandbox;
use landlock::{
    ABI, Access, AccessFs, CompatLevel, Compatible, Ruleset, RulesetAttr, RulesetCreated, RulesetCreatedAttr,
    RulesetError, Scope, path_beneath_rules,
};

use super::{seccomp, system};
use crate::process::Launch;
use crate::{Job, Policy, Sandbox};

/// Before Linux 6.2, any file could be truncated.
const NEEDED: ABI = ABI::V3;
/// Landlock itself keeps a process from the memory and environment of those outside.
const READABLE: [&str; 7] = [
    "/proc",
    "/sys/devices/system/cpu",
    "/etc/passwd",
    "/etc/group",
    "/etc/nsswitch.conf",
    "/dev/random",
    "/dev/urandom",
];

pub(crate) fn is_supported() -> bool {
    ruleset().is_ok()
}

pub(crate) async fn probe() -> Sandbox {
    let trial = async {
        let scratch = tempfile::tempdir()?;
        Job::try_out(launch(&Policy::within(scratch.path()), "true")?).await
    };
    trial.await.map_or_else(|error| Sandbox::missing(NoSandbox::UnsupportedSystem, error), |_| Sandbox::Landlock)
}

#[allow(unsafe_code)]
pub(crate) fn launch(policy: &Policy, command: &str) -> io::Result<Launch> {
    let rules: Option<OwnedFd> = rules(policy).map_err(io::Error::other)?.into();
    let (rules, filters) =
        (rules.ok_or(io::ErrorKind::Unsupported)?, seccomp::for_landlock().map_err(io::Error::other)?);
    let mut launch = Launch::on_host(Path::new("/bin/bash"), policy)?;
    let confine = move || {
        // Root would otherwise keep rights that no file rule covers.
        let none = rustix::thread::CapabilitySet::empty();
        let sets = rustix::thread::CapabilitySets { effective: none, permitted: none, inheritable: none };
        rustix::thread::set_capabilities(None, sets)?;
        rustix::thread::set_no_new_privs(true)?;
        // SAFETY: the call takes no pointers.
        if unsafe { libc::syscall(libc::SYS_landlock_restrict_self, rules.as_raw_fd(), 0) } < 0 {
            return Err(io::Error::last_os_error());
        }
        filters.iter().try_for_each(|filter| seccompiler::apply_filter(filter).map_err(|_| io::Error::last_os_error()))
    };
    // SAFETY: between fork and exec the closure only makes system calls, and allocates nothing.
    unsafe { launch.command.pre_exec(confine) };
    Ok(launch.running(command, "", ""))
}

fn ruleset() -> Result<RulesetCreated, RulesetError> {
    let needed = Ruleset::default().set_compatibility(CompatLevel::HardRequirement);
    // Signals can be confined from Linux 6.12 on.
    needed
        .handle_access(AccessFs::from_all(NEEDED))?
        .set_compatibility(CompatLevel::BestEffort)
        .scope(Scope::Signal)?
        .create()
}

fn rules(policy: &Policy) -> Result<RulesetCreated, RulesetError> {
    let private: Vec<_> = policy.hidden.iter().chain(&policy.toolchains.masked).collect();
    let shown =
        system::visible().chain(policy.toolchains.shown_for(policy).cloned()).chain(READABLE.map(PathBuf::from));
    let readable = shown.flat_map(|path| without(path, &private)).chain([policy.folder.clone()]);
    let own = [Path::new("/dev/null"), Path::new("/dev/zero"), &policy.home, &policy.tmp];
    let writable = own.into_iter().chain(policy.writable.then_some(&*policy.folder));
    ruleset()?
        .add_rules(path_beneath_rules(readable, AccessFs::from_read(NEEDED)))?
        .add_rules(path_beneath_rules(writable, AccessFs::from_all(NEEDED)))
}

/// The path, or else all of its parts that hold nothing private. A rule on a link would grant what it leads to.
fn without(path: PathBuf, private: &[&PathBuf]) -> Vec<PathBuf> {
    if private.contains(&&path) {
        Vec::new()
    } else if private.iter().any(|private| private.starts_with(&path)) {
        let inner = fs::read_dir(path).into_iter().flatten().flatten().map(|entry| entry.path());
        inner.filter(|inner| !inner.is_symlink()).flat_map(|inner| without(inner, private)).collect()
    } else {
        vec![path]
    }
}
