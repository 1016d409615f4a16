//! One window for a data folder. A second start hands its folder to the first, and ends.

use std::path::Path;

use clap::Parser;
use kalfa_engine::{App, Config};
use tauri::plugin::TauriPlugin;
use tauri::{AppHandle, Manager, Wry};

use crate::{Args, window};

pub fn plugin(config: &Config) -> TauriPlugin<Wry> {
    let builder = tauri_plugin_single_instance::Builder::new().callback(take_over);
    match config.home_name() {
        Some(name) => builder.dbus_id(format!("app.kalfa.desktop.home{name}")).build(),
        None => builder.build(),
    }
}

fn take_over(shell: &AppHandle, arguments: Vec<String>, current_folder: String) {
    let Ok(Args { folder, tray: false }) = Args::try_parse_from(arguments) else { return };
    window::raise(shell);
    if let Some(folder) = folder {
        let (shell, folder) = (shell.clone(), Path::new(&current_folder).join(folder));
        tauri::async_runtime::spawn(async move { shell.state::<App>().take_dropped(vec![folder]).await });
    }
}
