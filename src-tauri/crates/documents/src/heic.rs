//! An iPhone's photos, through the system's own decoder. No library for them has a licence that Kalfa can ship.

use std::path::Path;
use std::process::{Command, Stdio};
use std::time::{Duration, Instant};
use std::{env, fs, thread};

const PATIENCE: Duration = Duration::from_secs(30);
/// The paths come as variables, so that they stay text.
const WINDOWS_SCRIPT: &str = "Add-Type -AssemblyName PresentationCore; \
    $from = [Windows.Media.Imaging.BitmapDecoder]::Create([IO.File]::OpenRead($env:FROM), 'None', 'OnLoad'); \
    $to = New-Object Windows.Media.Imaging.JpegBitmapEncoder; \
    $to.Frames.Add([Windows.Media.Imaging.BitmapFrame]::Create([Windows.Media.Imaging.BitmapSource]$from.Frames[0], $null, $null, $null)); \
    $file = [IO.File]::Create($env:TO); $to.Save($file); $file.Close()";

/// Nothing if the file is of another kind, or this computer has no decoder.
pub(crate) fn as_jpeg(file: &[u8], stop: &dyn Fn() -> bool) -> Option<Vec<u8>> {
    infer::image::is_heif(file).then_some(())?;
    let folder = tempfile::tempdir().ok()?;
    let (from, to) = (folder.path().join("photo.heic"), folder.path().join("photo.jpg"));
    fs::write(&from, file).ok()?;
    let mut decoder =
        command(&from, &to)?.stdin(Stdio::null()).stdout(Stdio::null()).stderr(Stdio::null()).spawn().ok()?;
    let started = Instant::now();
    while decoder.try_wait().is_ok_and(|ended| ended.is_none()) && !stop() && started.elapsed() < PATIENCE {
        thread::sleep(Duration::from_millis(20));
    }
    decoder.kill().and_then(|()| decoder.wait()).ok().filter(std::process::ExitStatus::success)?;
    // One that holds several pictures gives a file for each.
    fs::read(&to).or_else(|_| fs::read(folder.path().join("photo-1.jpg"))).ok()
}

fn command(from: &Path, to: &Path) -> Option<Command> {
    let program = match env::consts::OS {
        "windows" => Path::new(&env::var_os("SystemRoot")?).join(r"System32\WindowsPowerShell\v1.0\powershell.exe"),
        "macos" => "/usr/bin/sips".into(),
        _ => ["/usr/bin/heif-dec", "/usr/bin/heif-convert"].into_iter().map(Path::new).find(|own| own.exists())?.into(),
    };
    let mut command = kalfa_sandbox::bare_command(&program);
    match env::consts::OS {
        "windows" => {
            command.args(["-NoProfile", "-NonInteractive", "-Command", WINDOWS_SCRIPT]).env("FROM", from).env("TO", to)
        }
        "macos" => command.args(["-s", "format", "jpeg"]).arg(from).arg("--out").arg(to),
        _ => command.arg(from).arg(to),
    };
    Some(command)
}
