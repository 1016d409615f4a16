//! Real commands in each real sandbox.
#![cfg(unix)]

mod confinement;
#[cfg(target_os = "linux")]
mod image;
#[cfg(target_os = "linux")]
mod linux;
#[cfg(target_os = "linux")]
mod spare;

use std::fs;
use std::pin::Pin;
use std::sync::Arc;

use kalfa_protocol::SandboxChoice;
use kalfa_sandbox::{Destination, Job, Network, Policy, Sandbox, Warden};
use tempfile::TempDir;

struct Nowhere;

impl Warden for Nowhere {
    fn admits<'a>(&'a self, _: &'a Destination) -> Pin<Box<dyn Future<Output = bool> + Send + 'a>> {
        Box::pin(async { false })
    }

    fn allows(&self, _: &Destination) -> bool {
        false
    }

    fn misled(&self, _: &Destination) {}
}

struct Setup {
    root: TempDir,
    policy: Policy,
    sandbox: Sandbox,
    network: Network,
}

impl Setup {
    async fn new(choice: &SandboxChoice) -> Self {
        Self::below("/tmp", choice).await
    }

    async fn below(place: &str, choice: &SandboxChoice) -> Self {
        let root = tempfile::tempdir_in(place).unwrap();
        let [folder, home, tmp] =
            ["work/a, \"ğ\" folder", "home", "tmp"].map(|name| root.path().canonicalize().unwrap().join(name));
        [&folder, &home, &tmp].into_iter().for_each(|path| fs::create_dir_all(path).unwrap());
        let (protected, hidden, toolchains, limits) = Default::default();
        let policy = Policy { folder, writable: true, protected, hidden, home, tmp, toolchains, limits };
        let sandbox = Sandbox::probe(choice).await;
        assert!(sandbox.confines(), "{sandbox:?}");
        let network = sandbox.network(Arc::new(Nowhere)).await.unwrap();
        Self { root, policy, sandbox, network }
    }

    async fn run(&self, command: &str) -> Job {
        let job = self.sandbox.start(&self.network, &self.policy, command).unwrap();
        job.exited().await;
        job
    }

    async fn output(&self, command: &str) -> String {
        self.run(command).await.take_output().text(10_000)
    }
}
