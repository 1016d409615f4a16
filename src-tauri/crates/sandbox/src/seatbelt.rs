//! The macOS sandbox. Its profile names paths only through parameters, so no name can change a rule.

use std::collections::BTreeSet;
use std::ffi::OsString;
use std::fmt::Write;
use std::io;
use std::path::{Path, PathBuf};

use kalfa_protocol::NoSandbox;

use crate::network::{Loopback, proxy_variables};
use crate::process::Launch;
use crate::{Job, Policy, Sandbox};

const PROGRAM: &str = "/usr/bin/sandbox-exec";

pub(crate) async fn probe() -> Sandbox {
    let trial = async { Job::try_out(sandboxed(&Policy::within(Path::new("/usr/bin")), &[], "true")?).await };
    trial.await.map_or_else(|error| Sandbox::missing(NoSandbox::Blocked, error), |_| Sandbox::Seatbelt)
}

/// The loopback is the computer's own, so a command reaches only the proxy and the servers of earlier commands.
pub(crate) fn launch(loopback: &Loopback, policy: &Policy, command: &str) -> io::Result<Launch> {
    let proxy = loopback.proxy.as_ref().ok_or(io::ErrorKind::NotConnected)?.0;
    let mut launch = sandboxed(policy, &[loopback.ports(), vec![proxy]].concat(), command)?;
    launch.command.envs(proxy_variables(proxy));
    // To Seatbelt, "localhost" is every address of this computer.
    launch.checks_ports = true;
    Ok(launch)
}

fn sandboxed(policy: &Policy, ports: &[u16], command: &str) -> io::Result<Launch> {
    let (profile, mut launch) = (Profile::of(policy, ports), Launch::on_host(Path::new(PROGRAM), policy)?);
    launch.command.arg("-p").arg(profile.rules);
    for (number, path) in profile.paths.iter().enumerate() {
        launch.command.arg([format!("-DP{number}=").as_ref(), path.as_os_str()].into_iter().collect::<OsString>());
    }
    launch.command.args(["--", "/bin/bash"]);
    Ok(launch.running(command, "", ""))
}

struct Profile {
    rules: String,
    paths: Vec<PathBuf>,
}

impl Profile {
    /// Later rules override earlier ones.
    fn of(policy: &Policy, ports: &[u16]) -> Self {
        let mut profile = Self { rules: include_str!("seatbelt.sb").to_owned(), paths: Vec::new() };
        let own = [&policy.home, &policy.tmp, &policy.folder];
        // Rules are matched against real paths.
        let shown: Vec<_> = policy.toolchains.shown_for(policy).filter_map(|path| path.canonicalize().ok()).collect();
        let masked = policy.toolchains.masked.iter().filter_map(|path| path.canonicalize().ok());
        let above = |path: &PathBuf| path.ancestors().skip(1).map(Path::to_owned).collect::<Vec<_>>();

        profile.add("deny file-read*", "subpath", &policy.hidden);
        let on_the_way = shown.iter().chain(&policy.toolchains.shown).chain(own).flat_map(above);
        profile.add("allow file-read-metadata", "literal", on_the_way.collect::<BTreeSet<_>>());
        profile.add("allow file-read* file-map-executable", "subpath", &shown);
        profile.add("deny file-read*", "subpath", masked);
        profile.add("allow file-read* file-map-executable", "subpath", own);
        profile.add("allow file-write*", "subpath", &own[..if policy.writable { 3 } else { 2 }]);
        profile.add("deny file-write*", "subpath", &policy.protected);
        for port in ports {
            writeln!(profile.rules, "(allow network-outbound (remote tcp \"localhost:{port}\"))").ok();
        }
        // Renaming a folder would take what it holds out from under its rule.
        let holders = policy.protected.iter().flat_map(above).filter(|path| path.starts_with(&policy.folder));
        profile.add("deny file-write-unlink", "literal", holders.chain(own.map(Clone::clone)).collect::<BTreeSet<_>>());
        profile
    }

    fn add(&mut self, rule: &str, filter: &str, paths: impl IntoIterator<Item: AsRef<Path>>) {
        for path in paths {
            writeln!(self.rules, "({rule} ({filter} (param \"P{}\")))", self.paths.len()).ok();
            self.paths.push(path.as_ref().to_owned());
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const FOLDER: &str = "/Users/me/\")) (allow default) ;";

    fn policy() -> Policy {
        Policy {
            writable: true,
            protected: vec![Path::new(FOLDER).join("site/.git")],
            hidden: vec!["/Users/me".into()],
            home: "/data/home".into(),
            tmp: "/data/tmp".into(),
            ..Policy::within(FOLDER.as_ref())
        }
    }

    /// Where the rule for that path stands.
    fn place(profile: &Profile, rule: &str, path: &str) -> Option<usize> {
        let numbers = (0..profile.paths.len()).filter(|number| profile.paths[*number] == Path::new(path));
        numbers.filter_map(|number| profile.rules.find(&format!("({rule} (param \"P{number}\")))"))).max()
    }

    #[test]
    fn no_path_is_in_the_rules_and_only_the_given_ports_are_open() {
        let rules = Profile::of(&policy(), &[4000]).rules;
        assert!(rules.contains("(deny default)") && !rules.contains("Users") && !rules.contains("allow default"));
        assert_eq!(rules.matches('(').count(), rules.matches(')').count());
        let outbound: Vec<_> = rules.lines().filter(|rule| rule.contains("network-outbound")).collect();
        assert_eq!(outbound, ["(allow network-outbound (remote tcp \"localhost:4000\"))"]);
    }

    #[test]
    fn protection_follows_what_it_overrides() {
        let profile = Profile::of(&policy(), &[]);
        let order = [
            ("deny file-read* (subpath", "/Users/me"),
            ("allow file-write* (subpath", FOLDER),
            ("deny file-write* (subpath", &format!("{FOLDER}/site/.git")),
            ("deny file-write-unlink (literal", &format!("{FOLDER}/site")),
        ];
        assert!(order.map(|(rule, path)| place(&profile, rule, path).unwrap()).is_sorted());
    }

    #[test]
    fn a_listener_counts_as_open_unless_it_is_on_the_loopback() {
        let own = [(std::process::id(), 0)];
        let _private = std::net::TcpListener::bind("127.0.0.1:0").unwrap();
        assert!(!crate::family::listens_openly(&own));
        let _open = std::net::TcpListener::bind("0.0.0.0:0").unwrap();
        assert!(crate::family::listens_openly(&own));
    }

    #[test]
    fn looking_only_leaves_the_folder_read_only() {
        let profile = Profile::of(&Policy { writable: false, ..policy() }, &[]);
        let is_writable = |path| place(&profile, "allow file-write* (subpath", path).is_some();
        assert_eq!([FOLDER, "/data/tmp"].map(is_writable), [false, true]);
    }
}
