//! Real commands in the real sandbox.
#![cfg(target_os = "linux")]

use std::fs;
use std::os::unix::fs::{PermissionsExt, symlink};
use std::os::unix::net::UnixDatagram;
use std::pin::Pin;
use std::sync::Arc;

use kalfa_protocol::Exceeded;
use kalfa_sandbox::{Destination, Ending, Job, Limits, Network, Policy, Progress, Sandbox, Toolchains, Warden};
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
    async fn new() -> Self {
        let root = tempfile::tempdir_in("/tmp").unwrap();
        let [folder, home, tmp] = ["work/folder", "home", "tmp"].map(|name| root.path().join(name));
        [&folder, &home, &tmp].into_iter().for_each(|path| fs::create_dir_all(path).unwrap());
        let (protected, hidden, toolchains, limits) = Default::default();
        let policy = Policy { folder, writable: true, protected, hidden, home, tmp, toolchains, limits };
        let sandbox = Sandbox::probe().await;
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

#[tokio::test]
async fn output_and_exit_code_come_back() {
    let job = Setup::new().await.run("echo out; echo err >&2; exit 9").await;
    assert_eq!((job.progress(), &*job.take_output().text(100)), (Progress::Ended(Ending::Exited(9)), "out\nerr\n"));
}

#[tokio::test]
async fn a_failed_set_up_is_not_taken_for_an_exit_code() {
    let mut setup = Setup::new().await;
    setup.policy.protected.push(setup.policy.folder.join("absent"));
    assert_eq!(setup.run("touch ran").await.progress(), Progress::Ended(Ending::NotStarted));
    assert!(!setup.policy.folder.join("ran").exists());
}

#[tokio::test]
async fn private_system_files_are_absent_and_the_rest_is_read_only() {
    let mut setup = Setup::new().await;
    setup.policy.hidden.push("/usr/share".into());
    let command = "ls /etc/shadow /root /home /run 2>&1 | grep -c 'No such'; ls /usr/share | wc -l; touch /x /usr/x 2>&1 | grep -c Read-only";
    assert_eq!(setup.output(command).await, "4\n0\n2\n");
}

#[tokio::test]
async fn a_datagram_pair_cannot_reach_a_socket_in_the_folder() {
    let setup = Setup::new().await;
    let listener = UnixDatagram::bind(setup.policy.folder.join("log")).unwrap();
    listener.set_nonblocking(true).unwrap();
    let script =
        "import socket as s; s.socketpair(); print('stream'); s.socketpair(type=s.SOCK_DGRAM)[0].sendto(b'x', 'log')";
    let output = setup.output(&format!("python3 -c \"{script}\"")).await;
    assert!(output.starts_with("stream\n") && output.contains("PermissionError"), "{output}");
    assert!(listener.recv(&mut [0]).is_err());
}

#[tokio::test]
async fn threads_and_its_own_loopback_work_but_new_namespaces_do_not() {
    let script = "import socket as s, threading as t; l = s.create_server(('localhost', 0)); \
                  t.Thread(target=lambda: s.create_connection(l.getsockname())).start(); l.accept(); print('served')";
    let output =
        Setup::new().await.output(&format!("python3 -c \"{script}\"; unshare -U true 2>/dev/null; echo $?")).await;
    assert_eq!(output, "served\n1\n");
}

#[tokio::test]
async fn a_link_left_in_tmp_does_not_move_the_folders_mount() {
    let setup = Setup::new().await;
    let work = setup.root.path().join("work");
    assert_eq!(
        setup.output(&format!("mv {0} {0}-moved && ln -s /usr {0} && echo linked", work.display())).await,
        "linked\n"
    );
    assert_eq!(setup.output("pwd -P").await.trim_end(), setup.policy.folder.to_str().unwrap());
}

#[tokio::test]
async fn what_a_command_left_running_lingers_until_it_is_stopped() {
    let setup = Setup::new().await;
    let lock = fs::File::create(setup.policy.folder.join("lock")).unwrap();
    let holder = "setsid flock lock sh -c 'trap \"\" TERM; touch held; sleep 600' &";
    let job = setup.run(&format!("{holder} until [ -e held ]; do sleep .01; done; echo begun; exit 3")).await;
    assert_eq!((job.progress(), &*job.take_output().text(100)), (Progress::Lingering(3), "begun\n"));
    assert!(lock.try_lock().is_err());
    job.stop();
    job.ended().await;
    lock.lock().unwrap();
}

#[tokio::test]
async fn a_server_is_reached_by_the_next_command_and_by_kalfa_but_not_from_another_network() {
    let (setup, other) = (Setup::new().await, Setup::new().await);
    let probe = "(echo > /dev/tcp/127.0.0.1/8123) 2> /dev/null";
    let server = setup.run(&format!("python3 -m http.server 8123 & until {probe}; do sleep .05; done")).await;
    assert_eq!(setup.network.ports(&server), [8123]);
    assert!(setup.network.connect(8123).await.is_ok());
    assert_eq!(
        [setup.output(&format!("{probe}; echo $?")).await, other.output(&format!("{probe}; echo $?")).await],
        ["0\n", "1\n"]
    );
}

#[tokio::test]
async fn a_command_that_takes_too_much_is_ended() {
    let mut setup = Setup::new().await;
    setup.policy.limits = Limits { processes: 20, memory: 50 << 20, temporary: 5 << 20, keep_free: 0 };
    let greedy = [
        ("for _ in $(seq 30); do sleep 90 & done; wait", Exceeded::Processes),
        ("python3 -c 'import time; held = b\"x\" * (100 << 20); time.sleep(90)'", Exceeded::Memory),
        ("sleep .5; head -c 20M /dev/zero > /tmp/a; sleep 90", Exceeded::TemporarySpace),
    ];
    for (command, limit) in greedy {
        assert_eq!(setup.run(command).await.progress(), Progress::Ended(Ending::Exceeded(limit)));
    }
}

#[tokio::test]
async fn toolchains_work_read_only_without_what_is_kept_beside_them() {
    let mut setup = Setup::new().await;
    let home = tempfile::tempdir_in("/var/tmp").unwrap();
    let put = |name: &str, content: &str, mode| {
        let path = home.path().join(name);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(&path, content).unwrap();
        fs::set_permissions(path, fs::Permissions::from_mode(mode)).unwrap();
    };
    put(".pyenv/shims/snake", "#!/bin/sh\nexec \"${0%/*}/../versions/3/bin/snake\"", 0o755);
    put(".pyenv/versions/3/bin/snake", "#!/bin/sh\necho hiss", 0o755);
    put(
        ".local/share/pipx/tool/bin/tool",
        "#!/bin/sh\ncat \"$(dirname \"$(readlink -f \"$0\")\")/../lib/words\"",
        0o755,
    );
    put(".local/share/pipx/tool/lib/words", "from its library\n", 0o644);
    put(".cargo/bin/rustup", "#!/bin/sh\ncat \"$RUSTUP_HOME/settings.toml\"", 0o755);
    put(".rustup/settings.toml", "stable\n", 0o644);
    for secret in
        [".cargo/credentials.toml", ".local/bin/token.txt", ".local/bin/old/key", ".local/share/keyring", "diary"]
    {
        put(secret, "SECRET", 0o644);
    }
    symlink(home.path().join(".local/share/pipx/tool/bin/tool"), home.path().join(".local/bin/tool")).unwrap();
    symlink(home.path().join("diary"), home.path().join(".local/bin/diary")).unwrap();
    let path = [".pyenv/shims", ".local/bin", ".cargo/bin", ""].map(|folder| home.path().join(folder));
    setup.policy.toolchains = Arc::new(Toolchains::on(path.into_iter(), &[home.path().to_owned()]));

    let command = format!(
        "snake; tool; rustup; cd {}; grep -Rs SECRET .; touch .cargo/bin/x 2> /dev/null; echo $?",
        home.path().display()
    );
    assert_eq!(setup.output(&command).await, "hiss\nfrom its library\nstable\n1\n");
}
