//! What a command may do to the folder's repositories, and in whose name.

use std::io;
use std::path::PathBuf;
use std::process::Stdio;
use std::time::Duration;

use kalfa_folder::{Folder, OpenRepository};
use kalfa_sandbox::Unconfined;
use tokio::time::timeout;

use super::Grant;
use crate::task::Task;

/// The sandbox hides the person's own settings, and a commit needs these.
const LENT: [(&str, &str); 3] = [("user", "name"), ("user", "email"), ("core", "autocrlf")];
/// Packing would rewrite the whole repository, in the background.
const NO_UPKEEP: &str = "[gc]\nauto = 0\n[maintenance]\nauto = false\n";
const PATIENCE: Duration = Duration::from_secs(5);

impl Grant<'_> {
    /// Gives what stays read-only of git's data, and the repositories whose rest is open.
    pub(super) async fn open_git(&self) -> io::Result<(Vec<PathBuf>, Vec<OpenRepository<'_>>)> {
        let (folder, mut closed, mut open) = (&self.task.folder, Vec::new(), Vec::new());
        if self.may_commit() {
            lend_settings(self.task).await;
        }
        let opens = self.may_commit() && self.task.sandbox.protects_paths();
        for data in folder.git_data(&self.guards.git) {
            match opens.then(|| folder.open_repository(&data)).transpose()?.flatten() {
                Some(repository) => {
                    closed.extend(repository.closed.iter().cloned());
                    open.push(repository);
                }
                None => closed.push(data.path().to_owned()),
            }
        }
        Ok((closed, open))
    }
}

/// Asks the person's own git, outside the sandbox. So it must not be one that a task could have put there.
async fn lend_settings(Task { engine, folder, toolchains, .. }: &Task) -> Option<()> {
    let mut found = which::which_in_global("git", Some(toolchains.path())).ok()?;
    let git = found.find(|git| dunce::canonicalize(git).is_ok_and(|real| !real.starts_with(folder.root())))?;
    let mut settings = NO_UPKEEP.to_owned();
    for (section, name) in LENT {
        let mut command = Unconfined::command(&git);
        command.args(["config", "--get", &format!("{section}.{name}")]).current_dir(folder.root()).stdin(Stdio::null());
        let said = timeout(PATIENCE, command.kill_on_drop(true).output()).await.ok()?.ok()?.stdout;
        if let Some(value) = String::from_utf8_lossy(&said).lines().next() {
            settings += &format!("[{section}]\n{name} = {}\n", serde_json::json!(value));
        }
    }
    // Commands can write there, so it is written through a handle that no link leads out of.
    let home = Folder::open(&engine.home.sandbox_home(folder).ok()?).ok()?;
    home.write_bytes(&home.locate(".config/git/config").ok()?, settings.as_bytes(), None).ok().map(drop)
}
