//! Commands on Windows, where there is no sandbox. They still get a clean environment, so no key reaches them.

use std::path::PathBuf;
use std::{env, io};

use base64::Engine;
use base64::prelude::BASE64_STANDARD;

use crate::Policy;
use crate::process::Launch;

/// Many programs don't start without these.
const KEPT: [&str; 9] = [
    "SystemRoot",
    "SystemDrive",
    "windir",
    "ComSpec",
    "PATHEXT",
    "ProgramFiles",
    "ProgramFiles(x86)",
    "ProgramData",
    "PROCESSOR_ARCHITECTURE",
];

/// The command comes through the input as Base64, so neither quoting, a code page nor a length limit can alter it.
/// UTF-8 then replaces the console's code page, and the UTF-16 that `>` would write. `Get-Content` and `Set-Content`
/// keep the computer's code page, in which any file passes through them unharmed.
const BOOTSTRAP: &str = "$utf8 = New-Object Text.UTF8Encoding $false; \
    $text = $utf8.GetString([Convert]::FromBase64String([Console]::In.ReadToEnd())); \
    [Console]::OutputEncoding = $OutputEncoding = $utf8; \
    $PSDefaultParameterValues['Out-File:Encoding'] = 'utf8'; \
    $TMPDIR = $env:TEMP; \
    $ProgressPreference = 'SilentlyContinue'; \
    . ([ScriptBlock]::Create($text)) | Out-Default; \
    if ($kalfaWorked) { exit 0 } elseif ($LASTEXITCODE) { exit $LASTEXITCODE } else { exit 1 }";

pub(crate) fn launch(policy: &Policy, text: &str) -> io::Result<Launch> {
    let windows = PathBuf::from(env::var_os("SystemRoot").ok_or(io::ErrorKind::NotFound)?);
    launch_with(windows.join(r"System32\WindowsPowerShell\v1.0\powershell.exe"), policy, text)
}

fn launch_with(program: PathBuf, policy: &Policy, text: &str) -> io::Result<Launch> {
    let mut launch = Launch::on_host(&program, policy)?;
    let command = &mut launch.command;
    command.envs(KEPT.into_iter().filter_map(|name| Some((name, env::var_os(name)?))));
    command.envs(["USERPROFILE", "APPDATA", "LOCALAPPDATA"].map(|name| (name, &policy.home)));
    command.envs(["TEMP", "TMP"].map(|name| (name, &policy.tmp)));
    command.envs([("POWERSHELL_TELEMETRY_OPTOUT", "1"), ("POWERSHELL_UPDATECHECK", "Off")]);
    // npm and a virtual environment's `activate` are scripts.
    command.args(["-NoProfile", "-NonInteractive", "-ExecutionPolicy", "Bypass", "-Command", BOOTSTRAP]);
    launch.script = Some(BASE64_STANDARD.encode(format!("{text}\n$global:kalfaWorked = $?")));
    Ok(launch)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::{Ending, Job, Progress};

    #[test]
    fn the_bootstrap_has_nothing_that_a_command_line_would_alter() {
        assert!(BOOTSTRAP.is_ascii() && !BOOTSTRAP.contains(['"', '\\', '\n', '%']));
    }

    #[tokio::test]
    #[cfg_attr(not(windows), ignore = "set KALFA_TEST_PWSH to the path of PowerShell")]
    async fn text_and_exit_codes_pass_whole() {
        let scratch = tempfile::tempdir().unwrap();
        let policy = Policy::within(scratch.path());
        let long = format!("# {}\n'İğne \"ş\" 100%'", "x".repeat(50_000));
        for (text, output, code) in [
            (&*long, "İğne \"ş\" 100%", 0),
            ("'a'; exit 7", "a", 7),
            ("Get-Item nope", "nope", 1),
            ("Test-Path $TMPDIR", "True", 0),
        ] {
            let launch = match env::var_os("KALFA_TEST_PWSH") {
                Some(program) => launch_with(program.into(), &policy, text),
                None => launch(&policy, text),
            };
            let job = Job::start(launch.unwrap(), None).unwrap();
            job.ended().await;
            assert!(job.take_output().text(2000).contains(output), "{output}");
            assert_eq!(job.progress(), Progress::Ended(Ending::Exited(code)));
        }
    }
}
