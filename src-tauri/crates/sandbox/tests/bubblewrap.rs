//! Real commands in the real sandbox.
#![cfg(target_os = "linux")]

use std::fs;
use std::os::unix::net::UnixDatagram;
use std::time::Duration;

use kalfa_sandbox::{Ending, Finished, Policy, Sandbox, Supervision};
use tempfile::TempDir;
use tokio_util::sync::CancellationToken;

struct Setup {
    root: TempDir,
    policy: Policy,
    sandbox: Sandbox,
}

impl Setup {
    async fn new() -> Self {
        let root = tempfile::tempdir_in("/tmp").unwrap();
        let [folder, home, tmp] = ["work/folder", "home", "tmp"].map(|name| root.path().join(name));
        [&folder, &home, &tmp].into_iter().for_each(|path| fs::create_dir_all(path).unwrap());
        let policy = Policy { folder, writable: true, protected: Vec::new(), hidden: Vec::new(), home, tmp };
        let sandbox = Sandbox::probe().await;
        assert!(sandbox.confines(), "{sandbox:?}");
        Self { root, policy, sandbox }
    }

    async fn try_run(&self, command: &str) -> std::io::Result<Finished> {
        let supervision =
            Supervision { wait: Duration::from_secs(60), stop: &CancellationToken::new(), show: &mut |_| {} };
        self.sandbox.run(&self.policy, command, supervision).await
    }

    async fn output(&self, command: &str) -> String {
        self.try_run(command).await.unwrap().output.text(10_000)
    }
}

#[tokio::test]
async fn output_and_exit_code_come_back() {
    let finished = Setup::new().await.try_run("echo out; echo err >&2; exit 9").await.unwrap();
    assert_eq!((finished.ending, finished.output.text(100).as_str()), (Ending::Exited(9), "out\nerr\n"));
}

#[tokio::test]
async fn a_failed_set_up_is_an_error_and_not_an_exit_code() {
    let mut setup = Setup::new().await;
    setup.policy.protected.push(setup.policy.folder.join("absent"));
    assert!(setup.try_run("touch ran").await.unwrap_err().to_string().contains("absent"));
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
async fn nothing_that_a_command_started_outlives_it() {
    let setup = Setup::new().await;
    let lock = fs::File::create(setup.policy.folder.join("lock")).unwrap();
    setup
        .output(
            "setsid flock lock sh -c 'touch held; sleep 600' >/dev/null 2>&1 & until [ -e held ]; do sleep .01; done",
        )
        .await;
    assert!(lock.try_lock().is_ok());
}

#[tokio::test]
async fn stop_ends_a_command_and_keeps_what_it_printed() {
    let setup = Setup::new().await;
    let stop = CancellationToken::new();
    let supervision = Supervision { wait: Duration::from_secs(600), stop: &stop, show: &mut |_| stop.cancel() };
    let finished = setup.sandbox.run(&setup.policy, "trap '' TERM; echo begun; sleep 600", supervision).await.unwrap();
    assert_eq!((finished.ending, finished.output.text(100).as_str()), (Ending::Stopped, "begun\n"));
}
