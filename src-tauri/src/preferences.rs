//! What must be known before the window exists, and so before the history is opened.

use std::fs;
use std::path::{Path, PathBuf};

use kalfa_protocol::{Language, Look};
use parking_lot::{Mutex, MutexGuard};
use serde::{Deserialize, Serialize};

use crate::words::{ENGLISH, TURKISH, Words};

#[derive(Clone, Copy, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Chosen {
    pub look: Look,
    /// In logical pixels, while it isn't maximised.
    pub size: Option<(f64, f64)>,
    pub is_maximised: bool,
    pub zoom: Option<f64>,
    pub safe_graphics: bool,
    /// Beside the stage, in pixels.
    pub conversation_width: Option<u32>,
    /// `None` until the person has said.
    pub checks_updates: Option<bool>,
    /// The restart repeats the first start's arguments, and `--tray` among them must not hide the window.
    pub restarts_for_update: bool,
}

pub struct Preferences {
    file: Option<PathBuf>,
    chosen: Mutex<Chosen>,
}

impl Preferences {
    /// Nothing here is worth an error, so a file that can't be read gives the defaults.
    pub fn load(data: Option<&Path>) -> Self {
        let file = data.map(|data| data.join("window.json"));
        let stored = file.as_ref().and_then(|file| serde_json::from_slice(&fs::read(file).ok()?).ok());
        Self { file, chosen: Mutex::new(stored.unwrap_or_default()) }
    }

    pub fn get(&self) -> Chosen {
        *self.chosen.lock()
    }

    pub fn change(&self) -> MutexGuard<'_, Chosen> {
        self.chosen.lock()
    }

    pub fn save(&self) {
        self.file.iter().for_each(|file| drop(fs::write(file, serde_json::json!(self.get()).to_string())));
    }

    /// English keeps the system's region, for its dates.
    pub fn locale(&self) -> String {
        let system = sys_locale::get_locale().unwrap_or_default();
        let region = system
            .strip_prefix("en-")
            .filter(|region| region.len() == 2 && region.bytes().all(|byte| byte.is_ascii_uppercase()));
        let usual = if system.split('-').next() == Some("tr") { Language::Tr } else { Language::En };
        match self.get().look.language.unwrap_or(usual) {
            Language::Tr => "tr-TR".to_owned(),
            Language::En => format!("en-{}", region.unwrap_or("US")),
        }
    }

    pub fn words(&self) -> &'static Words {
        if self.locale().starts_with("tr") { &TURKISH } else { &ENGLISH }
    }
}
