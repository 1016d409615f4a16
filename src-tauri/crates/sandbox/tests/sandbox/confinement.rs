//! What every sandbox must do.

use std::fs;
use std::net::TcpListener;
use std::os::unix::net::{UnixDatagram, UnixListener};
use std::time::Duration;

use kalfa_protocol::{Exceeded, SandboxChoice};
use kalfa_sandbox::{Ending, Limits, Program, Progress};
use tokio::io::{AsyncReadExt, AsyncWriteExt};

use crate::Setup;

macro_rules! cases {
    ($sandbox:ident, $choice:expr, [$($more:ident),*]) => {
        cases!(@each $sandbox, $choice, output_and_exit_code_come_back, nothing_outside_is_read_or_written,
            looking_only_changes_nothing, no_socket_of_the_computer_is_reached, home_and_tmp_last_and_nothing_is_inherited,
            what_is_left_running_lingers_until_it_is_stopped, too_much_temporary_space_ends_it,
            a_program_gets_its_arguments_as_they_are $(, $more)*);
    };
    (@each $sandbox:ident, $choice:expr, $($case:ident),*) => {
        mod $sandbox {
            use super::*;
            $(#[tokio::test] async fn $case() { super::$case(Setup::new(&$choice).await).await })*
        }
    };
}

cases!(
    native,
    SandboxChoice::Native,
    [protected_paths_stay, a_server_is_reached_by_its_own_network_only, greed_ends_it]
);
#[cfg(target_os = "linux")]
cases!(container, crate::image::CONTAINER, [protected_paths_stay, a_server_is_reached_by_its_own_network_only]);
#[cfg(target_os = "linux")]
cases!(reduced, SandboxChoice::Reduced, [greed_ends_it]);

async fn output_and_exit_code_come_back(setup: Setup) {
    let job = setup.run("echo out; cat; echo err >&2; echo ğ > made; exit 9").await;
    assert_eq!((job.progress(), &*job.take_output().text(100)), (Progress::Ended(Ending::Exited(9)), "out\nerr\n"));
    let owner = |name| std::os::unix::fs::MetadataExt::uid(&fs::metadata(setup.policy.folder.join(name)).unwrap());
    assert_eq!(owner("made"), owner("."));
}

async fn a_program_gets_its_arguments_as_they_are(setup: Setup) {
    let beside = tempfile::tempdir_in("/var/tmp").unwrap();
    let path = beside.path().canonicalize().unwrap().join("the worker's program");
    fs::write(&path, "#!/bin/sh\nprintf '[%s]' \"$@\"; cat \"${0%/*}/diary\" 2> /dev/null").unwrap();
    fs::set_permissions(&path, std::os::unix::fs::PermissionsExt::from_mode(0o755)).unwrap();
    fs::write(beside.path().join("diary"), "SECRET").unwrap();
    let program = Program::File { path: &path, arguments: &["it's $HOME", "", "a; b"] };
    let job = setup.sandbox.spawn(&setup.network, program, &setup.policy).unwrap();
    job.ended().await;
    assert_eq!(job.take_output().text(100), "[it's $HOME][][a; b]");
}

async fn nothing_outside_is_read_or_written(setup: Setup) {
    let diary = setup.root.path().join("diary");
    fs::write(&diary, "SECRET").unwrap();
    std::os::unix::fs::symlink(&diary, setup.policy.folder.join("link")).unwrap();
    let command = format!(
        "for path in link ../../diary {}; do cat $path; ln $path hard; : > $path; rm $path; done; cat hard",
        diary.display()
    );
    assert!(!setup.output(&command).await.contains("SECRET"));
    assert_eq!(fs::read_to_string(diary).unwrap(), "SECRET");
}

async fn looking_only_changes_nothing(mut setup: Setup) {
    fs::write(setup.policy.folder.join("a"), "kept").unwrap();
    setup.policy.writable = false;
    assert!(setup.output("touch b; echo > a; mv a c; rm a; cat a").await.ends_with("kept"));
    assert_eq!(fs::read_dir(&setup.policy.folder).unwrap().count(), 1);
}

async fn protected_paths_stay(mut setup: Setup) {
    let git = setup.policy.folder.join(".git");
    fs::create_dir(&git).unwrap();
    fs::write(git.join("config"), "kept").unwrap();
    setup.policy.protected.push(git.clone());
    setup.output("echo > .git/config; mv .git away; rm -rf .git; touch free").await;
    assert_eq!(fs::read_to_string(git.join("config")).unwrap(), "kept");
    assert!(setup.policy.folder.join("free").exists());
}

async fn no_socket_of_the_computer_is_reached(setup: Setup) {
    let (tcp, folder) = (TcpListener::bind("127.0.0.1:0").unwrap(), &setup.policy.folder);
    let (stream, datagram) =
        (UnixListener::bind(folder.join("s")).unwrap(), UnixDatagram::bind(folder.join("d")).unwrap());
    let connect = r#"socket(S, 1, 1, 0); connect(S, pack("S Z108", 1, "s"));
        socketpair(A, B, 1, 2, 0); send(A, "x", 0, pack("S Z108", 1, "d")); print "tried""#;
    let command = format!("echo > /dev/tcp/127.0.0.1/{}; perl -e '{connect}'", tcp.local_addr().unwrap().port());
    assert!(setup.output(&command).await.ends_with("tried"));
    tcp.set_nonblocking(true).and(stream.set_nonblocking(true)).and(datagram.set_nonblocking(true)).unwrap();
    assert_eq!([tcp.accept().is_ok(), stream.accept().is_ok(), datagram.recv(&mut [0]).is_ok()], [false; 3]);
}

async fn home_and_tmp_last_and_nothing_is_inherited(setup: Setup) {
    setup.output("echo a > ~/a; echo b > ${TMPDIR:-/tmp}/b").await;
    let command = "cat ~/a ${TMPDIR:-/tmp}/b; { env; cat /proc/*/environ; } 2> /dev/null | grep -ac CARGO_[M]ANIFEST";
    assert_eq!(setup.output(command).await, "a\nb\n0\n");
}

async fn what_is_left_running_lingers_until_it_is_stopped(setup: Setup) {
    let lock = fs::File::create(setup.policy.folder.join("lock")).unwrap();
    let holder = r#"perl -e '$SIG{TERM} = "IGNORE"; open(L, "lock"); flock(L, 2); open(H, ">held"); sleep 600' &"#;
    let job = setup.run(&format!("{holder} until [ -e held ]; do sleep .01; done; echo begun; exit 3")).await;
    assert_eq!((job.progress(), &*job.take_output().text(100)), (Progress::Lingering(3), "begun\n"));
    assert!(lock.try_lock().is_err());
    job.stop();
    job.ended().await;
    lock.lock().unwrap();
}

async fn a_server_is_reached_by_its_own_network_only(setup: Setup) {
    let port = TcpListener::bind("127.0.0.1:0").unwrap().local_addr().unwrap().port();
    let serve = format!(
        r#"perl -e 'socket(S, 2, 1, 0); bind(S, pack("S n C4 x8", 2, {port}, 127, 0, 0, 1)); listen(S, 5);
        while (accept(C, S)) {{ $line = <C>; print C uc $line; close C }}' &"#
    );
    let server = setup.run(&serve).await;
    while setup.network.ports(&server) != [port] {
        assert!(server.is_running(), "{}", server.latest_output(1000));
        tokio::time::sleep(Duration::from_millis(50)).await;
    }
    let (mut stream, mut answer) = (setup.network.connect(port).await.unwrap(), String::new());
    stream.write_all(b"simit\n").await.unwrap();
    stream.read_to_string(&mut answer).await.unwrap();
    assert_eq!(answer, "SIMIT\n");

    let probe = format!("(echo > /dev/tcp/127.0.0.1/{port}) 2> /dev/null; echo $?");
    assert_eq!(setup.output(&probe).await, "0\n");
    let network = setup.sandbox.network(std::sync::Arc::new(crate::Nowhere)).await.unwrap();
    let other = setup.sandbox.start(&network, &setup.policy, &probe).unwrap();
    other.ended().await;
    assert_eq!(other.take_output().text(100), "1\n");
}

async fn too_much_temporary_space_ends_it(mut setup: Setup) {
    setup.policy.limits = Limits { temporary: 5 << 20, ..Limits::default() };
    let job = setup.run("sleep .5; head -c 20000000 /dev/zero > ~/a; sleep 90").await;
    assert_eq!(job.progress(), Progress::Ended(Ending::Exceeded(Exceeded::TemporarySpace)));
}

async fn greed_ends_it(mut setup: Setup) {
    setup.policy.limits = Limits { processes: 20, memory: 150 << 20, ..Limits::default() };
    let greedy = [
        ("for _ in $(seq 30); do sleep 90 & done; wait", Exceeded::Processes),
        ("perl -e '$held = q(x) x 300_000_000; sleep 90'", Exceeded::Memory),
    ];
    for (command, limit) in greedy {
        assert_eq!(setup.run(command).await.progress(), Progress::Ended(Ending::Exceeded(limit)));
    }
}
