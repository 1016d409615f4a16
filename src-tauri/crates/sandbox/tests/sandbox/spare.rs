//! A sandbox that was set up ahead must be as good as a new one.

use std::fs;
use std::time::Duration;

use kalfa_protocol::Exceeded;
use kalfa_protocol::SandboxChoice::Native;
use kalfa_sandbox::{Ending, Job, LONGEST_COMMAND, Progress};
use tokio::time::{sleep, timeout};

use crate::Setup;

/// A spare's shell got no command among its arguments.
const SAY_WHICH: &str = r#"mapfile -d '' given < /proc/1/cmdline; [ "${given[-1]}" ] && echo new || echo spare"#;

impl Setup {
    async fn next(&self, command: &str) -> Job {
        let job = self.sandbox.start_one_of_many(&self.network, &self.policy, command).await.unwrap();
        job.ended().await;
        job
    }

    async fn next_output(&self, command: &str) -> String {
        self.next(command).await.take_output().text(10_000)
    }

    /// The processes that wait in the folder, with everything mounted.
    fn waiting(&self) -> usize {
        let is_here = |entry: &fs::DirEntry| {
            fs::read_link(entry.path().join("cwd")).is_ok_and(|folder| folder == self.policy.folder)
                && fs::read(entry.path().join("comm")).is_ok_and(|name| name == b"bash\n")
        };
        fs::read_dir("/proc").unwrap().flatten().filter(is_here).count()
    }

    async fn until_spare_waits(&self) {
        self.next("true").await;
        self.until_waiting(1).await;
        // Kalfa has yet to hear of it.
        sleep(Duration::from_millis(200)).await;
    }

    async fn until_waiting(&self, count: usize) {
        let looking = async {
            while self.waiting() != count {
                sleep(Duration::from_millis(20)).await;
            }
        };
        timeout(Duration::from_secs(30), looking).await.unwrap();
    }
}

async fn with_spare(protected: &[&str]) -> Setup {
    let mut setup = Setup::below("/var/tmp", &Native).await;
    for name in protected {
        let path = setup.policy.folder.join(name);
        fs::write(&path, "first").unwrap();
        setup.policy.protected.push(path);
    }
    setup.until_spare_waits().await;
    setup
}

#[tokio::test]
async fn a_command_reaches_it_unchanged_and_finds_the_same_surroundings() {
    let setup = with_spare(&[]).await;
    let text = " ğ\\n \u{1} \u{7f} $HOME `id` \"\n\t";
    let command =
        format!("{SAY_WHICH}; printf %s '{text}'; cat; env | sort; ls /proc/self/fd; echo \"$0 $#\"; exit 7 #");
    let command = format!("{command}{}", "x".repeat(LONGEST_COMMAND - command.len()));
    let job = setup.next(&command).await;
    assert_eq!(job.progress(), Progress::Ended(Ending::Exited(7)));
    let (spare, new) = (job.take_output().text(10_000), setup.output(&command).await);
    assert_eq!(spare.strip_prefix("spare\n").unwrap(), new.strip_prefix("new\n").unwrap());
}

#[tokio::test]
async fn it_keeps_the_limits() {
    let mut setup = Setup::below("/var/tmp", &Native).await;
    setup.policy.limits.processes = 10;
    setup.until_spare_waits().await;
    let job = setup.next(&format!("{SAY_WHICH}; for n in $(seq 20); do sleep 30 & done; wait")).await;
    assert_eq!(job.take_output().text(100), "spare\n");
    assert_eq!(job.progress(), Progress::Ended(Ending::Exceeded(Exceeded::Processes)));
}

#[tokio::test]
async fn a_stricter_policy_holds_at_once() {
    let mut setup = with_spare(&[]).await;
    setup.policy.writable = false;
    assert!(setup.next_output("touch made").await.contains("Read-only"));
}

#[tokio::test]
async fn a_protected_file_stays_so_after_someone_saves_over_it() {
    let setup = with_spare(&["big"]).await;
    let [big, saved] = ["big", "saved"].map(|name| setup.policy.folder.join(name));
    fs::write(&saved, "second").unwrap();
    fs::rename(saved, &big).unwrap();
    assert!(setup.next_output("echo third > big").await.contains("Read-only"));
    assert_eq!(fs::read_to_string(big).unwrap(), "second");
}

#[tokio::test]
async fn a_folder_that_was_moved_away_is_left_alone() {
    let setup = with_spare(&[]).await;
    let moved = setup.root.path().join("moved");
    fs::rename(&setup.policy.folder, &moved).unwrap();
    fs::create_dir(&setup.policy.folder).unwrap();
    setup.next("touch made").await;
    assert_eq!([&setup.policy.folder, &moved].map(|folder| folder.join("made").exists()), [true, false]);
}

#[tokio::test]
async fn there_is_none_where_a_running_command_could_move_a_mount_point() {
    let mut nested = Setup::below("/var/tmp", &Native).await;
    nested.policy.protected.push(nested.policy.folder.join("inner/big"));
    fs::create_dir_all(&nested.policy.protected[0]).unwrap();
    for setup in [nested, Setup::below("/tmp", &Native).await] {
        setup.next("true").await;
        assert_eq!(setup.next_output(SAY_WHICH).await, "new\n");
    }
}

#[tokio::test]
async fn it_ends_with_the_network() {
    let mut setup = with_spare(&[]).await;
    setup.network = setup.sandbox.network(std::sync::Arc::new(crate::Nowhere)).await.unwrap();
    setup.until_waiting(0).await;
}

#[tokio::test]
async fn a_protected_file_stays_so_if_it_is_saved_over_during_the_set_up() {
    let setup = with_spare(&["big"]).await;
    let [big, saved] = ["big", "saved"].map(|name| setup.policy.folder.join(name));
    for millis in 0..40 {
        fs::write(&saved, "kept").unwrap();
        let job = setup.sandbox.start_one_of_many(&setup.network, &setup.policy, "true").await.unwrap();
        sleep(Duration::from_millis(millis)).await;
        fs::rename(&saved, &big).unwrap();
        job.ended().await;
        setup.next("echo lost > big").await;
        assert_eq!(fs::read_to_string(&big).unwrap(), "kept");
    }
}
