//! With some Linux drivers the page never paints. Kalfa then starts again with safe graphics, once.

use std::path::Path;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;
use std::{env, thread};

use kalfa_engine::Config;
use tauri::{AppHandle, Manager};

use crate::preferences::Preferences;

const USUAL_PATIENCE: Duration = Duration::from_secs(20);
const SWITCHES: [&str; 2] = ["WEBKIT_DISABLE_DMABUF_RENDERER", "WEBKIT_DISABLE_COMPOSITING_MODE"];
const CARDS: [&str; 2] = ["/dev/dri", "/dev/nvidia0"];

pub struct Graphics {
    pub is_safe: bool,
    patience: Duration,
    has_painted: AtomicBool,
}

impl Graphics {
    /// Safe graphics that were needed once are used from the start. Call it before any thread starts.
    pub fn start(config: &Config, preferences: &Preferences) -> Self {
        let is_safe = cfg!(target_os = "linux") && (preferences.get().safe_graphics || config.safe_graphics);
        // Without a graphics card, WebKit would emulate one, at several times the cost of plain drawing.
        let lacks_card = cfg!(target_os = "linux") && !CARDS.iter().any(|device| Path::new(device).exists());
        for switch in SWITCHES.iter().filter(|_| is_safe || lacks_card) {
            // SAFETY: No other thread exists yet.
            #[expect(unsafe_code)]
            unsafe {
                env::set_var(switch, "1")
            };
        }
        Self { is_safe, patience: config.paint_patience.unwrap_or(USUAL_PATIENCE), has_painted: AtomicBool::new(false) }
    }

    pub fn note_paint(&self, preferences: &Preferences) {
        self.has_painted.store(true, Ordering::Relaxed);
        if self.is_safe {
            preferences.change().safe_graphics = true;
            preferences.save();
        }
    }
}

pub fn watch(shell: AppHandle) {
    thread::spawn(move || {
        let graphics = shell.state::<Graphics>();
        thread::sleep(graphics.patience);
        if !cfg!(target_os = "linux") || graphics.has_painted.load(Ordering::Relaxed) {
            return;
        }
        if !graphics.is_safe {
            tauri_plugin_single_instance::destroy(&shell);
            start_again_safely();
        }
        let words = shell.state::<Preferences>().words();
        let error = rfd::AsyncMessageDialog::new().set_level(rfd::MessageLevel::Error).set_title(words.not_drawn_title);
        tauri::async_runtime::block_on(error.set_description(words.not_drawn).show());
        if !graphics.has_painted.load(Ordering::Relaxed) {
            shell.exit(1);
        }
    });
}

/// Returns only if that can't be done.
fn start_again_safely() {
    #[cfg(target_os = "linux")]
    if let Ok(program) = env::current_exe() {
        use std::os::unix::process::CommandExt;
        // During `exec`, Linux lets no thread that shares this one's working folder start another, and GLib then aborts.
        #[expect(unsafe_code)]
        // SAFETY: It only gives this thread its own copy of the working folder, root and umask.
        unsafe {
            libc::unshare(libc::CLONE_FS)
        };
        let error =
            std::process::Command::new(program).args(env::args_os().skip(1)).env(Config::SAFE_GRAPHICS, "1").exec();
        eprintln!("Kalfa could not start again with safe graphics: {error}");
    }
}
