//! What is particular to the sandboxes of Linux.

use std::fs;
use std::os::unix::fs::{PermissionsExt, symlink};
use std::sync::Arc;
use std::time::Duration;

use kalfa_protocol::SandboxChoice::{Native, Reduced};
use kalfa_sandbox::{Ending, Progress, Toolchains};

use crate::Setup;

#[tokio::test]
async fn a_failed_set_up_is_not_taken_for_an_exit_code() {
    let mut setup = Setup::new(&Native).await;
    setup.policy.protected.push(setup.policy.folder.join("absent"));
    assert_eq!(setup.run("touch ran").await.progress(), Progress::Ended(Ending::NotStarted));
    assert!(!setup.policy.folder.join("ran").exists());
}

#[tokio::test]
async fn private_system_files_are_absent_and_the_rest_is_read_only() {
    let mut setup = Setup::new(&Native).await;
    setup.policy.hidden.push("/usr/share".into());
    let command = "ls /etc/shadow /root /home /run 2>&1 | grep -c 'No such'; ls /usr/share | wc -l; touch /x /usr/x 2>&1 | grep -c Read-only";
    assert_eq!(setup.output(command).await, "4\n0\n2\n");
}

#[tokio::test]
async fn threads_and_its_own_loopback_work_but_new_namespaces_do_not() {
    let script = "import socket as s, threading as t; l = s.create_server(('localhost', 0)); \
                  t.Thread(target=lambda: s.create_connection(l.getsockname())).start(); l.accept(); print('served')";
    let output = Setup::new(&Native)
        .await
        .output(&format!("python3 -c \"{script}\"; unshare -U true 2>/dev/null; echo $?"))
        .await;
    assert_eq!(output, "served\n1\n");
}

#[tokio::test]
async fn a_link_left_in_tmp_does_not_move_the_folders_mount() {
    let setup = Setup::new(&Native).await;
    let work = setup.root.path().join("work");
    assert_eq!(
        setup.output(&format!("mv {0} {0}-moved && ln -s /usr {0} && echo linked", work.display())).await,
        "linked\n"
    );
    assert_eq!(setup.output("pwd -P").await.trim_end(), setup.policy.folder.to_str().unwrap());
}

#[tokio::test]
async fn toolchains_work_read_only_without_what_is_kept_beside_them() {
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
    let toolchains = Arc::new(Toolchains::on(path.into_iter(), &[home.path().to_owned()]));

    let command = format!(
        "snake; tool; rustup; cd {}; grep -Rs SECRET . .local/bin/token.txt .local/bin/diary; touch .cargo/bin/x 2> /dev/null; echo $?",
        home.path().display()
    );
    for choice in [Native, Reduced] {
        let mut setup = Setup::new(&choice).await;
        setup.policy.toolchains = toolchains.clone();
        assert_eq!(setup.output(&command).await, "hiss\nfrom its library\nstable\n1\n", "{choice:?}");
    }
}

#[tokio::test(flavor = "multi_thread")]
async fn a_command_outlives_the_thread_that_started_it() {
    let (setup, runtime) = (Setup::new(&Native).await, tokio::runtime::Handle::current());
    let [begun, go_on] = ["begun", "go-on"].map(|name| setup.policy.folder.join(name));
    let start = || {
        let _entered = runtime.enter();
        let command = "touch begun; until [ -e go-on ]; do sleep 0.05; done";
        let job = setup.sandbox.start(&setup.network, &setup.policy, command).unwrap();
        while job.is_running() && !begun.exists() {
            std::thread::sleep(Duration::from_millis(10));
        }
        job
    };
    let job = std::thread::scope(|scope| scope.spawn(start).join().unwrap());
    fs::write(go_on, "").unwrap();
    job.ended().await;
    assert_eq!(job.progress(), Progress::Ended(Ending::Exited(0)));
}
