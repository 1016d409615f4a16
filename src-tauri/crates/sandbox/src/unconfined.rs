//! Commands where there is no sandbox. They still get a clean environment, so no key reaches them.

use tokio::process::Command;

use crate::Policy;
use crate::process::{Launch, clean_environment, shell};

pub(crate) fn launch(policy: &Policy, text: &str) -> Launch {
    let [program, arguments @ ..] = shell(text);
    let mut command = Command::new(program);
    command.args(arguments).current_dir(&policy.folder);
    clean_environment(&mut command, &policy.home, &policy.tmp);
    Launch { command, inherited: Vec::new() }
}
