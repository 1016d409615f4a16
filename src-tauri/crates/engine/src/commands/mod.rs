//! What a conversation's commands share: a loopback, the hosts that they may reach, and the jobs among them.
//!
//! This lasts while a task or a job of the conversation runs, and is never stored.

mod hosts;
pub(crate) mod sandbox;

use std::io;
use std::sync::{Arc, Weak};
use std::time::Duration;

use hosts::Hosts;
use kalfa_folder::Folder;
use kalfa_protocol::{CommandsView, Failure, HostAnswer, HostQuestion, JobEnding, JobView, Update};
use kalfa_sandbox::{Ending, Job, Network, Policy, Progress, Sandbox};
use kalfa_undo::JobWatch;
use parking_lot::Mutex;
use tokio::sync::{Notify, OnceCell};

use crate::diagnostics::OrLog;
use crate::{Engine, blocking, new_id};

pub(crate) const MOST_JOBS: usize = 8;
const LOOK_EVERY: Duration = Duration::from_millis(250);
const SHOWN_OUTPUT: usize = 8 << 10;

pub(crate) struct Commands {
    engine: Weak<Engine>,
    conversation: String,
    pub folder: String,
    pub hosts: Arc<Hosts>,
    network: OnceCell<Network>,
    /// Held while a command is on its way into `started`, where stopping would miss it.
    starting: tokio::sync::Mutex<()>,
    started: Mutex<Vec<Started>>,
    changed: Arc<Notify>,
    /// What the screen was last sent.
    shown: Mutex<CommandsView>,
}

/// The task and the call that start a command.
#[derive(Clone, Default)]
pub(crate) struct Origin {
    pub task: String,
    pub call: String,
}

struct Started {
    origin: Origin,
    command: String,
    job: Arc<Job>,
    /// Given once it has outlasted its call.
    id: Option<String>,
    watch: Option<JobWatch>,
}

impl Commands {
    /// The conversation's own, or a new one. Whoever holds it keeps it, and so does a running job.
    pub fn of(engine: &Arc<Engine>, conversation: &str, folder: &str) -> Arc<Self> {
        let mut all = engine.commands.lock();
        all.retain(|_, commands| commands.strong_count() > 0);
        all.get(conversation).and_then(Weak::upgrade).unwrap_or_else(|| {
            let (network, starting, started, changed, shown): (_, _, _, Arc<Notify>, _) = Default::default();
            let hosts = Arc::new(Hosts::new(engine, folder, changed.clone()));
            let (id, folder, engine) = (conversation.to_owned(), folder.to_owned(), Arc::downgrade(engine));
            let commands =
                Arc::new(Self { engine, conversation: id, folder, hosts, network, starting, started, changed, shown });
            all.insert(conversation.to_owned(), Arc::downgrade(&commands));
            commands
        })
    }

    pub async fn start(
        self: &Arc<Self>,
        sandbox: &Sandbox,
        policy: &Policy,
        command: &str,
        origin: Origin,
    ) -> io::Result<Arc<Job>> {
        let _starting = self.starting.lock().await;
        let network = self.network.get_or_try_init(|| sandbox.network(self.hosts.clone())).await?;
        let job = Arc::new(sandbox.start_one_of_many(network, policy, command).await?);
        self.started.lock().push(Started {
            origin,
            command: command.to_owned(),
            job: job.clone(),
            id: None,
            watch: None,
        });
        tokio::spawn(self.clone().follow(job.clone()));
        Ok(job)
    }

    /// Makes a job of a command that has outlasted its call, and gives its id. `None` if there are too many.
    pub fn make_job(&self, job: &Arc<Job>, origin: Origin) -> Option<String> {
        let mut started = self.started.lock();
        if started.iter().filter(|other| other.id.is_some() && other.job.is_running()).count() >= MOST_JOBS {
            return None;
        }
        // Random, so that an id from before a restart never names another job.
        let id = format!("j{}", &new_id()[..5]);
        match started.iter_mut().find(|other| Arc::ptr_eq(&other.job, job)) {
            Some(own) => own.id = Some(id.clone()),
            // It ended just now.
            None => started.push(Started {
                origin,
                command: String::new(),
                job: job.clone(),
                id: Some(id.clone()),
                watch: None,
            }),
        }
        drop(started);
        // Before the call's result, which would otherwise read as that of a job that is gone.
        self.publish(false);
        Some(id)
    }

    /// Has undo follow the newest job until it ends.
    pub fn attach(&self, watch: JobWatch) {
        if let Some(newest) = self.started.lock().last_mut().filter(|newest| newest.job.is_running()) {
            newest.watch = Some(watch);
        }
    }

    pub fn job(&self, id: &str) -> Option<Arc<Job>> {
        self.started.lock().iter().find(|started| started.id.as_deref() == Some(id)).map(|started| started.job.clone())
    }

    pub fn running_ids(&self) -> Vec<String> {
        self.started
            .lock()
            .iter()
            .filter(|started| started.job.is_running())
            .filter_map(|started| started.id.clone())
            .collect()
    }

    /// Returns once all of their processes are gone.
    pub async fn stop_all(&self) {
        self.stop_those_of(None).await;
    }

    /// Those of one task, or of all.
    pub async fn stop_those_of(&self, task: Option<&str>) {
        drop(self.starting.lock().await);
        let is_chosen = |started: &&Started| task.is_none_or(|task| task == started.origin.task);
        let jobs: Vec<_> = self.started.lock().iter().filter(is_chosen).map(|started| started.job.clone()).collect();
        jobs.iter().for_each(|job| job.stop());
        for job in jobs {
            job.ended().await;
        }
        self.let_ended_go();
    }

    pub fn network(&self) -> Option<&Network> {
        self.network.get()
    }

    /// Tells the screen what has changed, or everything.
    pub fn publish(&self, even_unchanged: bool) {
        let Some(engine) = self.engine.upgrade() else { return };
        let mut shown = self.shown.lock();
        let view = self.view();
        if even_unchanged || *shown != view {
            *shown = view.clone();
            engine.feed.send(Update::Commands { conversation: self.conversation.clone(), view });
        }
    }

    fn view(&self) -> CommandsView {
        let started = self.started.lock();
        let running = || started.iter().filter(|started| started.job.is_running());
        let shown = |Started { id, origin, command, job, .. }: &Started| {
            Some(JobView {
                id: id.clone()?,
                call: origin.call.clone(),
                command: command.clone(),
                output: job.latest_output(SHOWN_OUTPUT),
            })
        };
        let ended = started
            .iter()
            .rev()
            .filter_map(|own| Some((ending(&own.job)?, shown(own)?)))
            .map(|(ending, job)| (job, ending));
        let questions = self.hosts.questions().into_iter().map(|destination| HostQuestion {
            host: destination.rule().to_string(),
            is_private: destination.is_private(),
            commands: running().map(|started| started.command.clone()).collect(),
        });
        let ports = running()
            .find(|started| started.id.is_some())
            .zip(self.network())
            .map(|(any, network)| network.ports(&any.job));
        CommandsView {
            jobs: running().filter_map(shown).collect(),
            ended: ended.take(MOST_JOBS).collect(),
            questions: questions.collect(),
            ports: ports.unwrap_or_default(),
        }
    }

    async fn follow(self: Arc<Self>, job: Arc<Job>) {
        while job.is_running() {
            tokio::select! {
                () = job.ended() => {}
                () = self.changed.notified() => self.publish(false),
                () = tokio::time::sleep(LOOK_EVERY) => self.publish(false),
            }
        }
        if self.let_ended_go()
            && let Some(engine) = self.engine.upgrade()
        {
            // Holding the folder records the job's last changes. If a task has it, that task does.
            let (store, root) = (engine.undo.clone(), self.folder.clone());
            blocking(move || {
                store.hold(&Folder::open(root.as_ref()).ok()?).or_log("recording a job's changes").map(drop)
            })
            .await;
            engine.feed.send(Update::JobsRecorded);
        }
    }

    /// Returns whether undo was following one of them. A job's last output is kept for the model.
    fn let_ended_go(&self) -> bool {
        let mut started = self.started.lock();
        // Each watch ends under the lock, or an undo that stopped the job could still find it held.
        let ended = started.iter_mut().filter(|started| !started.job.is_running());
        let watched = ended.filter_map(|started| started.watch.take()).count();
        started.retain(|started| started.id.is_some() || started.job.is_running());
        if !started.iter().any(|started| started.job.is_running()) {
            self.hosts.withdraw_questions();
        }
        drop(started);
        self.publish(false);
        watched > 0
    }
}

fn ending(job: &Job) -> Option<JobEnding> {
    let Progress::Ended(ending) = job.progress() else { return None };
    Some(match ending {
        Ending::Exited(0) => JobEnding::Finished,
        Ending::Exited(_) | Ending::NotStarted => JobEnding::Failed,
        Ending::Stopped => JobEnding::Stopped,
        Ending::Exceeded(limit) => JobEnding::Exceeded { limit },
    })
}

impl Engine {
    pub(crate) fn commands_of(&self, conversation: &str) -> Option<Arc<Commands>> {
        self.commands.lock().get(conversation)?.upgrade()
    }

    pub(crate) fn all_commands(&self) -> Vec<Arc<Commands>> {
        self.commands.lock().values().filter_map(Weak::upgrade).collect()
    }

    pub fn answer_host(&self, conversation: &str, host: &str, answer: HostAnswer) -> Result<(), Failure> {
        self.commands_of(conversation).map_or(Ok(()), |commands| commands.hosts.answer(host, answer))
    }
}
