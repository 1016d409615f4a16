//! Builds the UI, so that `cargo run` and `cargo install` need no other step.

use std::error::Error;
use std::fs;
use std::process::Command;

use tauri_build::{AppManifest, Attributes};

const INPUTS: [&str; 7] = [
    "ui/src",
    "ui/index.html",
    "ui/package.json",
    "ui/package-lock.json",
    "ui/vite.config.ts",
    "src-tauri/capabilities",
    "src-tauri/permissions",
];

fn main() -> Result<(), Box<dyn Error>> {
    for input in INPUTS {
        println!("cargo:rerun-if-changed={input}");
    }
    let modified = |path| fs::metadata(path).and_then(|found| found.modified()).ok();
    if modified("ui/node_modules/.package-lock.json") < modified("ui/package-lock.json") {
        npm(&["ci", "--include=dev"])?;
    }
    npm(&["run", "build"])?;

    let attributes = Attributes::new()
        .capabilities_path_pattern("src-tauri/capabilities/*")
        .app_manifest(AppManifest::new().permissions_path_pattern("src-tauri/permissions/*"));
    Ok(tauri_build::try_build(attributes)?)
}

fn npm(arguments: &[&str]) -> Result<(), String> {
    let program = if cfg!(windows) { "npm.cmd" } else { "npm" };
    match Command::new(program).args(arguments).current_dir("ui").status() {
        Ok(status) if status.success() => Ok(()),
        Ok(status) => Err(format!("npm {} failed: {status}", arguments.join(" "))),
        Err(error) => Err(format!("building the UI needs Node.js 20.19 or newer, with npm: {error}")),
    }
}
