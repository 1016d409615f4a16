//! Looks for a signed update, with the person's consent, and installs it between tasks.

use std::thread;
use std::time::{Duration, SystemTime};

use kalfa_engine::App;
use kalfa_protocol::{UpdateFault, UpdateState, UpdateWish, Updates};
use parking_lot::Mutex;
use serde_json::json;
use tauri::async_runtime::block_on;
use tauri::{AppHandle, Manager, Url};
use tauri_plugin_updater::{Error, Update, UpdaterExt};

use crate::preferences::Preferences;
use crate::window;

const CHECK_EVERY: Duration = Duration::from_hours(24);
/// A sleep stands still while the computer does, so the clock is looked at more often.
const WAKE_EVERY: Duration = Duration::from_hours(1);
const LONGEST_SILENCE: Duration = Duration::from_secs(60);
const LOOK_FOR_IDLE_EVERY: Duration = Duration::from_millis(300);

pub struct Updater {
    /// The address of the list of releases, and the key that signs them.
    source: Option<(Url, String)>,
    state: Mutex<UpdateState>,
    downloaded: Mutex<Option<(Update, Vec<u8>)>>,
}

impl Updater {
    /// Both come from the build. Only a debug build takes them from the environment too, for its tests.
    pub fn new() -> Self {
        let setting = |name, built: Option<&str>| {
            let given = std::env::var(name).ok().filter(|_| cfg!(debug_assertions));
            given.or(built.map(str::to_owned)).filter(|text| !text.is_empty())
        };
        let address = setting("KALFA_UPDATE_URL", option_env!("KALFA_UPDATE_URL")).and_then(|text| text.parse().ok());
        let source = address.zip(setting("KALFA_UPDATE_KEY", option_env!("KALFA_UPDATE_KEY")));
        let state = if source.is_some() { UpdateState::Unchecked } else { UpdateState::Unavailable };
        Self { source, state: Mutex::new(state), downloaded: Mutex::default() }
    }
}

pub fn keep_current(shell: &AppHandle) -> tauri::Result<()> {
    if shell.state::<Updater>().source.is_none() {
        return Ok(());
    }
    shell.plugin(tauri_plugin_updater::Builder::new().build())?;
    let shell = shell.clone();
    thread::spawn(move || {
        let mut last = SystemTime::UNIX_EPOCH;
        loop {
            let is_due = !last.elapsed().is_ok_and(|since| since < CHECK_EVERY);
            if is_due && shell.state::<Preferences>().get().checks_updates == Some(true) {
                check(&shell);
                // At login the network may not be up yet, so that doesn't count as the day's check.
                if !matches!(standing(&shell).state, UpdateState::Failed { fault: UpdateFault::NoAnswer }) {
                    last = SystemTime::now();
                }
            }
            thread::sleep(WAKE_EVERY);
        }
    });
    Ok(())
}

/// Without a wish, it only says how things stand.
pub fn answer(shell: &AppHandle, wish: Option<UpdateWish>) -> Updates {
    if let Some(answer @ (UpdateWish::Allow | UpdateWish::Refuse)) = wish {
        let preferences = shell.state::<Preferences>();
        preferences.change().checks_updates = Some(answer == UpdateWish::Allow);
        preferences.save();
    }
    let own = shell.clone();
    match wish {
        Some(UpdateWish::Allow | UpdateWish::Check) => drop(thread::spawn(move || check(&own))),
        Some(UpdateWish::Install) => drop(thread::spawn(move || install(&own))),
        Some(UpdateWish::Refuse) | None => {}
    }
    standing(shell)
}

fn standing(shell: &AppHandle) -> Updates {
    let state = shell.state::<Updater>().state.lock().clone();
    Updates { consent: shell.state::<Preferences>().get().checks_updates, state }
}

fn publish(shell: &AppHandle, state: UpdateState) {
    *shell.state::<Updater>().state.lock() = state;
    window::dispatch(shell, "updates", &json!(standing(shell)));
}

fn check(shell: &AppHandle) {
    let updater = shell.state::<Updater>();
    let mut state = updater.state.lock();
    let is_idle = matches!(*state, UpdateState::Unchecked | UpdateState::Current | UpdateState::Failed { .. });
    let Some(source) = updater.source.as_ref().filter(|_| is_idle) else { return };
    *state = UpdateState::Checking;
    drop(state);
    publish(shell, UpdateState::Checking);
    publish(shell, block_on(fetch(shell, source)).unwrap_or_else(|fault| UpdateState::Failed { fault }));
}

async fn fetch(shell: &AppHandle, (address, key): &(Url, String)) -> Result<UpdateState, UpdateFault> {
    let ask = async {
        let builder = shell.updater_builder().pubkey(key).endpoints(vec![address.clone()])?;
        let patient =
            builder.configure_client(|client| client.connect_timeout(LONGEST_SILENCE).read_timeout(LONGEST_SILENCE));
        patient.build()?.check().await
    };
    let Some(update) = ask.await.map_err(|_| UpdateFault::NoAnswer)? else { return Ok(UpdateState::Current) };
    let version = update.version.clone();
    publish(shell, UpdateState::Downloading { version: version.clone() });
    let bytes = update.download(|_, _| {}, || {}).await.map_err(|error| match error {
        Error::Reqwest(_) | Error::Network(_) | Error::Io(_) => UpdateFault::Cut,
        _ => UpdateFault::BadSignature,
    })?;
    *shell.state::<Updater>().downloaded.lock() = Some((update, bytes));
    Ok(UpdateState::Ready { version })
}

fn install(shell: &AppHandle) {
    let Some((update, bytes)) = shell.state::<Updater>().downloaded.lock().take() else { return };
    let wait_for_idle = || {
        while block_on(shell.state::<App>().is_busy()) {
            thread::sleep(LOOK_FOR_IDLE_EVERY);
        }
    };
    publish(shell, UpdateState::Waiting { version: update.version.clone() });
    wait_for_idle();
    publish(shell, UpdateState::Installing { version: update.version.clone() });
    let expect_restart = |is_expected| {
        let preferences = shell.state::<Preferences>();
        preferences.change().restarts_for_update = is_expected;
        preferences.save();
    };
    // On Windows, the installer ends this process at once.
    expect_restart(true);
    if update.install(bytes).is_err() {
        expect_restart(false);
        return publish(shell, UpdateState::Failed { fault: UpdateFault::NotInstalled });
    }
    // A routine may have begun while the system asked for a password.
    wait_for_idle();
    shell.request_restart();
}
