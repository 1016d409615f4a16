//! Bundles the scripts' library, and compiles QuickJS to machine code so that the worker needs no compiler.

use std::error::Error;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fs};

const RUNTIME: &str = "../../../runtime";

fn main() -> Result<(), Box<dyn Error>> {
    // Windows doesn't come with Visual C++'s runtime. Tauri links it into the window alone.
    static_vcruntime::metabuild();

    let (runtime, out) = (Path::new(RUNTIME), PathBuf::from(env::var("OUT_DIR")?));
    for input in ["src", "package.json", "package-lock.json"] {
        println!("cargo:rerun-if-changed={RUNTIME}/{input}");
    }
    let modified = |path: &Path| fs::metadata(path).and_then(|found| found.modified()).ok();
    let lock = runtime.join("package-lock.json");
    if modified(&runtime.join("node_modules/.package-lock.json")) < modified(&lock) {
        npm(&["ci", "--include=dev"])?;
    }
    npm(&["run", "build", "--", &format!("--outdir={}", out.display())])?;

    // It takes long, and a change to the library doesn't touch it.
    let compiled = out.join("quickjs.cwasm");
    if modified(&compiled) < modified(&lock).max(modified(&env::current_exe()?)) {
        let mut config = wasmtime::Config::new();
        // A named target also keeps out the instructions that only this computer has.
        config.target(&env::var("TARGET")?)?.memory_init_cow(false);
        let module = fs::read(runtime.join("node_modules/quickjs-wasi/quickjs.wasm"))?;
        fs::write(compiled, wasmtime::Engine::new(&config)?.precompile_module(&module)?)?;
    }
    Ok(())
}

fn npm(arguments: &[&str]) -> Result<(), String> {
    let program = if cfg!(windows) { "npm.cmd" } else { "npm" };
    match Command::new(program).args(arguments).current_dir(RUNTIME).status() {
        Ok(status) if status.success() => Ok(()),
        Ok(status) => Err(format!("npm {} failed: {status}", arguments.join(" "))),
        Err(error) => Err(format!("building the scripts' library needs Node.js 20.19 or newer, with npm: {error}")),
    }
}
