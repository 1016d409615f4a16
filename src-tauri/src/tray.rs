//! Keeps routines going without a window: an icon in the tray, and notifications.

use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use kalfa_engine::App;
use kalfa_protocol::RoutineNews;
use tauri::async_runtime::spawn;
use tauri::tray::{MouseButton, MouseButtonState, TrayIconBuilder, TrayIconEvent};
use tauri::{AppHandle, Manager};

use crate::preferences::Preferences;
use crate::{launch, menu, window};

const ID: &str = "kalfa";
/// At login, the desktop's tray can come after Kalfa.
const TRAY_WAIT_SECONDS: u32 = 30;

static HAS_EXPLAINED: AtomicBool = AtomicBool::new(false);

/// Windows and macOS always have one. GNOME needs an extension.
#[cfg(not(target_os = "linux"))]
pub fn exists() -> bool {
    true
}

#[cfg(target_os = "linux")]
pub fn exists() -> bool {
    use gtk::gio::{BusType, Cancellable, DBusCallFlags, bus_get_sync};
    use gtk::glib::variant::ToVariant;
    let (bus_itself, name) = ("org.freedesktop.DBus", ("org.kde.StatusNotifierWatcher",).to_variant());
    let answer = bus_get_sync(BusType::Session, Cancellable::NONE).and_then(|bus| {
        bus.call_sync(
            Some(bus_itself),
            "/",
            bus_itself,
            "NameHasOwner",
            Some(&name),
            None,
            DBusCallFlags::NONE,
            2000,
            Cancellable::NONE,
        )
    });
    answer.is_ok_and(|answer| answer.get() == Some((true,)))
}

pub fn is_shown(shell: &AppHandle) -> bool {
    shell.tray_by_id(ID).is_some()
}

/// Returns whether Kalfa can be reached there.
pub fn show(shell: &AppHandle) -> bool {
    let build = || {
        let tray = TrayIconBuilder::with_id(ID).tooltip("Kalfa").menu(&menu::for_tray(shell)?);
        let tray = shell.default_window_icon().cloned().into_iter().fold(tray, TrayIconBuilder::icon);
        let tray = tray.show_menu_on_left_click(cfg!(target_os = "macos")).on_tray_icon_event(|tray, event| {
            if let TrayIconEvent::Click { button: MouseButton::Left, button_state: MouseButtonState::Up, .. } = event
                && !cfg!(target_os = "macos")
            {
                window::raise(tray.app_handle());
            }
        });
        tray.build(shell)
    };
    exists() && (is_shown(shell) || build().is_ok())
}

/// Waits for the web view to have gone. It runs on the main thread, so no window can open meanwhile.
pub fn slim_down(shell: AppHandle) {
    #[cfg(target_os = "linux")]
    gtk::glib::timeout_add_once(Duration::from_secs(2), move || {
        if window::main(&shell).is_none() {
            crate::trim::give_back();
        }
    });
    #[cfg(not(target_os = "linux"))]
    drop(shell);
}

/// Says once that Kalfa is still there.
pub fn explain(shell: &AppHandle) {
    if !HAS_EXPLAINED.swap(true, Ordering::Relaxed) {
        notify("Kalfa".to_owned(), shell.state::<Preferences>().words().stays);
    }
}

pub fn remove(shell: &AppHandle) {
    shell.remove_tray_by_id(ID);
}

/// Kalfa never runs where it can't be seen, so without a tray it opens its window.
pub fn start_in(shell: AppHandle) {
    std::thread::spawn(move || {
        (0..TRAY_WAIT_SECONDS).take_while(|_| !exists()).for_each(|_| std::thread::sleep(Duration::from_secs(1)));
        if window::main(&shell).is_none() && !show(&shell) {
            window::raise(&shell);
        }
        slim_down(shell);
    });
}

pub fn keep_routines(shell: AppHandle) {
    spawn(async move {
        let app = shell.state::<App>();
        app.warm_up().await;
        let tell = |name: &str, news| {
            let words = shell.state::<Preferences>().words();
            let text = match news {
                RoutineNews::Failed => words.routine_failed,
                RoutineNews::Paused => words.routine_paused,
                RoutineNews::NeededModel => words.routine_needed_model,
                RoutineNews::Waiting => words.routine_waiting,
                RoutineNews::Blind => words.routine_blind,
            };
            notify(name.to_owned(), text);
        };
        app.keep_routines(tell).await;
    });
}

fn notify(title: String, text: &'static str) {
    std::thread::spawn(move || launch::notify(&title, text));
}
