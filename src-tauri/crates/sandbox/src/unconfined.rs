//! Commands where there is no sandbox. They still get a clean environment, so no key reaches them.

use std::io;
use std::path::Path;

use crate::Policy;
use crate::process::Launch;

/// Ends the group once Kalfa is gone, as nothing else would after a crash.
const WATCH_PARENT: &str = "(while kill -0 $PPID; do sleep 0.3; done; kill -9 0) &> /dev/null &";

pub(crate) fn launch(policy: &Policy, text: &str) -> io::Result<Launch> {
    let mut launch = Launch::new(Path::new("/bin/bash"), &policy.home, &policy.tmp)?;
    let arguments = launch.shell(text, WATCH_PARENT, "")?;
    launch.command.args(arguments).current_dir(&policy.folder).envs(policy.toolchains.environment());
    Ok(launch)
}
