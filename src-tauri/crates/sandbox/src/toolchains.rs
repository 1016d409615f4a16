//! The programs on the login shell's `PATH`, and the least that they need beside them.
//!
//! An app that is started from the desktop has none of the shell's settings, so the shell is asked once.

use std::collections::BTreeSet;
use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::process::Stdio;
use std::time::Duration;
use std::{env, fs};

use tokio::io::{AsyncBufReadExt, AsyncReadExt, BufReader};
use tokio::process::Command;

use crate::process::{Group, SYSTEM_PATH, isolate};

const SHELL_WAIT: Duration = Duration::from_secs(5);
const MARK: &str = "kalfa-path";
/// Always visible, so they need no mount.
const SYSTEM: [&str; 4] = ["/usr", "/bin", "/sbin", "/lib"];
/// A folder with more than this that isn't programs is not a folder of programs.
const MOST_MASKED: usize = 100;

/// Where macOS has the real `git` and `python3`, if at all.
const DEVELOPER_TOOLS: [&str; 2] =
    ["/Library/Developer/CommandLineTools/usr/bin", "/Applications/Xcode.app/Contents/Developer/usr/bin"];
/// These only look for the real ones, which a sandbox keeps them from, or offer to install them.
const MACOS_SHIMS: [&str; 2] = ["/usr/bin/git", "/usr/bin/python3"];

/// Beside a `bin`: Node, Python, Homebrew, Go and Java. Never all of `etc`, where npm and pip keep their tokens.
const BESIDE_BIN: &[&str] = &[
    "lib",
    "lib64",
    "libexec",
    "include",
    "share",
    "pyvenv.cfg",
    "Cellar",
    "opt",
    "pkg/tool",
    "go.env",
    "conf/security",
    "Frameworks",
    "etc/ca-certificates",
    "etc/openssl@3",
];
/// Beside a `shims`: pyenv, rbenv, nodenv and asdf.
const BESIDE_SHIMS: &[&str] =
    &["bin", "lib", "libexec", "versions", "version", "installs", "plugins", "pyenv.d", "rbenv.d"];

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Toolchains {
    path: Vec<PathBuf>,
    rustup: Option<PathBuf>,
    /// Files and folders to show, read-only, at these same paths.
    pub(crate) shown: BTreeSet<PathBuf>,
    /// What lies among programs and isn't one.
    pub(crate) masked: Vec<PathBuf>,
}

impl Toolchains {
    /// Nothing that is or holds one of the `private` folders is shown. The first of those is the home folder.
    pub async fn find(private: Vec<PathBuf>) -> Self {
        let named = tokio::time::timeout(SHELL_WAIT, login_path()).await.ok().flatten();
        let path = named.map(OsString::from).or_else(|| env::var_os("PATH")).unwrap_or_default();
        tokio::task::spawn_blocking(move || Self::on(env::split_paths(&path), &private)).await.unwrap_or_default()
    }

    pub fn on(path: impl Iterator<Item = PathBuf>, private: &[PathBuf]) -> Self {
        let mut found = Self::default();
        for folder in path.filter(|folder| folder.is_absolute() && folder.is_dir()) {
            if !found.path.contains(&folder) && (is_system(&folder) || found.show_programs(&folder, private, true)) {
                found.path.push(folder);
            }
        }
        if found.program("rustup").is_some() {
            found.rustup = private.first().map(|home| home.join(".rustup")).filter(|rustup| rustup.is_dir());
            found.shown.extend(
                found.rustup.iter().flat_map(|rustup| ["toolchains", "settings.toml"].map(|name| rustup.join(name))),
            );
        }
        found.shown.retain(|path| path.exists() && !holds_any(path, private));
        found
    }

    /// Where a command would find it.
    pub fn program(&self, name: &str) -> Option<PathBuf> {
        let name = format!("{name}{}", env::consts::EXE_SUFFIX);
        self.search_path().map(|folder| folder.join(&name)).find(|file| is_program(file) && !is_shim(file))
    }

    /// Leaves out what is reached through the folder, where a command could have made it a link to anywhere.
    #[cfg(unix)]
    pub(crate) fn shown_for(&self, policy: &crate::Policy) -> impl Iterator<Item = &PathBuf> {
        let is_inside = |above: &Path| above.canonicalize().is_ok_and(|real| real.starts_with(&policy.folder));
        self.shown.iter().filter(move |path| !path.ancestors().any(is_inside))
    }

    /// These and one more program, which isn't put on `PATH`.
    pub(crate) fn with(&self, program: &Path) -> Self {
        let mut all = self.clone();
        all.shown.insert(program.to_owned());
        all
    }

    /// The value for `PATH`.
    pub fn path(&self) -> OsString {
        env::join_paths(self.search_path()).unwrap_or_else(|_| SYSTEM_PATH.into())
    }

    pub(crate) fn environment(&self) -> Vec<(&'static str, OsString)> {
        let path = ("PATH", self.path());
        [path].into_iter().chain(self.rustup.clone().map(|rustup| ("RUSTUP_HOME", rustup.into()))).collect()
    }

    fn search_path(&self) -> impl Iterator<Item = PathBuf> {
        let all = self.path.iter().cloned();
        let all = all.chain(env::split_paths(SYSTEM_PATH).filter(|folder| !self.path.contains(folder)));
        let real = DEVELOPER_TOOLS.iter().map(PathBuf::from).find(|tools| cfg!(target_os = "macos") && tools.is_dir());
        all.flat_map(move |folder| real.clone().filter(|_| folder == Path::new("/usr/bin")).into_iter().chain([folder]))
    }

    /// Returns whether the folder can be shown.
    fn show_programs(&mut self, folder: &Path, private: &[PathBuf], follows_links: bool) -> bool {
        let entries: Vec<_> = fs::read_dir(folder).into_iter().flatten().flatten().map(|entry| entry.path()).collect();
        let others: Vec<_> = entries.iter().filter(|path| !path.is_symlink() && !is_program(path)).cloned().collect();
        if others.len() > MOST_MASKED || holds_any(folder, private) {
            return false;
        }
        if self.shown.insert(folder.to_owned()) {
            self.masked.extend(others);
            self.show_companions(folder, private);
        }
        // pipx and the like put a link here, to a program that lives elsewhere.
        let links = entries.iter().filter(|path| follows_links && path.is_symlink() && is_program(path));
        for target in links.filter_map(|link| link.canonicalize().ok()).filter(|target| !is_system(target)) {
            if !self.shown.iter().any(|shown| target.starts_with(shown)) {
                let bin = target.parent().filter(|parent| parent.ends_with("bin"));
                if !bin.is_some_and(|bin| self.show_programs(bin, private, false)) {
                    self.shown.insert(target);
                }
            }
        }
        true
    }

    fn show_companions(&mut self, folder: &Path, private: &[PathBuf]) {
        // In a home folder and its `.local`, these names hold the person's own data.
        let Some(top) = folder.parent().filter(|top| !holds_any(top, private)) else { return };
        let names = match folder.file_name().and_then(|name| name.to_str()) {
            _ if top.ends_with(".local") => &[],
            Some("bin" | "sbin") => BESIDE_BIN,
            Some("shims") => BESIDE_SHIMS,
            _ => &[],
        };
        self.shown.extend(names.iter().map(|name| top.join(name)));
        if top.join("go.env").is_file() {
            self.shown.extend(["src", "pkg", "VERSION"].map(|name| top.join(name)));
        }
    }
}

fn is_system(path: &Path) -> bool {
    cfg!(windows) || SYSTEM.iter().any(|root| path.starts_with(root))
}

fn is_shim(path: &Path) -> bool {
    cfg!(target_os = "macos") && MACOS_SHIMS.iter().any(|shim| path == Path::new(shim))
}

fn is_program(path: &Path) -> bool {
    #[cfg(unix)]
    let may_run = |found: fs::Metadata| std::os::unix::fs::MetadataExt::mode(&found) & 0o111 != 0;
    // The Store's stand-in for a missing Python is empty.
    #[cfg(not(unix))]
    let may_run = |found: fs::Metadata| found.len() > 0;
    path.metadata().is_ok_and(|found| found.is_file() && may_run(found))
}

fn holds_any(path: &Path, private: &[PathBuf]) -> bool {
    path.canonicalize().is_ok_and(|real| private.iter().any(|private| private.starts_with(&real)))
}

/// Profiles print banners and export secrets, so only the line after a mark is taken.
async fn login_path() -> Option<String> {
    let mut command = Command::new(env::var_os("SHELL").filter(|_| cfg!(unix))?);
    let kept = ["HOME", "USER", "LOGNAME", "SHELL", "LANG", "PATH", "ZDOTDIR", "XDG_CONFIG_HOME"];
    command.env_clear().envs(kept.into_iter().filter_map(|name| Some((name, env::var_os(name)?))));
    command
        .args(["-i", "-l", "-c", &format!("echo; echo {MARK}; /usr/bin/printenv PATH")])
        .current_dir(env::var_os("HOME")?);
    isolate(command.stdin(Stdio::null()).stdout(Stdio::piped()).stderr(Stdio::null()));
    let mut shell = command.spawn().ok()?;
    let _group = Group::of(&shell).ok()?;
    let mut lines = BufReader::new(shell.stdout.take()?.take(1 << 20)).split(b'\n');
    while lines.next_segment().await.ok()?? != MARK.as_bytes() {}
    String::from_utf8(lines.next_segment().await.ok()??).ok()
}
