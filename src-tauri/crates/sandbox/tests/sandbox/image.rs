use std::process::Command;
use std::sync::LazyLock;

use kalfa_protocol::SandboxChoice;

pub static CONTAINER: LazyLock<SandboxChoice> = LazyLock::new(|| {
    let made =
        Command::new(concat!(env!("CARGO_MANIFEST_DIR"), "/../../../tests/support/make-image")).output().unwrap();
    assert!(made.status.success(), "{}", String::from_utf8_lossy(&made.stderr));
    SandboxChoice::Container { image: String::from_utf8(made.stdout).unwrap().trim().to_owned() }
});
