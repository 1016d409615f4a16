//! The shell: a window with its menus, native dialogs and IPC. Everything else is the engine's.
#![cfg_attr(not(debug_assertions), windows_subsystem = "windows")]

mod commands;
mod graphics;
mod instance;
mod launch;
mod menu;
mod preferences;
mod relay;
mod tray;
#[cfg(target_os = "linux")]
mod trim;
mod updates;
mod window;
mod words;

use std::path::PathBuf;

use clap::Parser;
use kalfa_engine::{App, Config};
use tauri::{Manager, RunEvent};

use crate::graphics::Graphics;
use crate::preferences::Preferences;

#[global_allocator]
static ALLOCATOR: kalfa_engine::Allocator = kalfa_engine::Allocator;

/// A desktop AI agent that works in one folder.
#[derive(Parser)]
#[command(name = "kalfa", version)]
struct Args {
    /// The folder to open [default: the last one]
    folder: Option<PathBuf>,
    /// Start in the tray, without a window
    #[arg(long, conflicts_with = "folder")]
    tray: bool,
}

fn main() -> tauri::Result<()> {
    let Args { folder, tray: wants_tray } = Args::parse();
    // Without a data folder, the window still opens, to say why.
    let data = kalfa_engine::data_folder().ok();
    let preferences = Preferences::load(data.as_deref());
    let was_updated = std::mem::take(&mut preferences.change().restarts_for_update);
    if was_updated {
        preferences.save();
    }
    // The restart repeats the first start's arguments, but should go on where the person was.
    let (starts_hidden, folder) = (wants_tray && !was_updated, folder.filter(|_| !was_updated));
    let config = Config::from_environment();
    let graphics = Graphics::start(&config, &preferences);

    let shell = tauri::Builder::default()
        .plugin(instance::plugin(&config))
        .plugin(tauri_plugin_autostart::Builder::new().arg("--tray").build())
        .manage(App::with_config(config, folder).starting_hidden(starts_hidden))
        .manage(preferences)
        .manage(graphics)
        .manage(updates::Updater::new())
        .invoke_handler(tauri::generate_handler![
            commands::subscribe,
            commands::request,
            commands::painted,
            commands::shell_facts,
            commands::set_look,
            commands::set_conversation_width,
            commands::program_for,
            commands::choose_folder,
            commands::choose_attachments,
            commands::export_spend,
            commands::export_text,
            commands::open_file,
            commands::open_link,
            commands::notify,
            commands::background,
            commands::add_skill,
            commands::press_menu_key,
            commands::updates,
            commands::quit
        ])
        .on_window_event(window::follow)
        .on_menu_event(menu::act)
        .setup(move |shell| {
            // Only now, since a second start must end without having opened anything.
            tray::keep_routines(shell.handle().clone());
            if starts_hidden {
                tray::start_in(shell.handle().clone())
            } else {
                window::open(shell.handle())?
            }
            Ok(updates::keep_current(shell.handle())?)
        })
        .build(tauri::generate_context!())?;
    shell.run(|shell, event| match event {
        // Without a code, the last window has gone.
        RunEvent::ExitRequested { code: None, api, .. } if tray::is_shown(shell) => api.prevent_exit(),
        #[cfg(target_os = "macos")]
        RunEvent::Reopen { .. } => window::raise(shell),
        RunEvent::Exit => {
            shell.state::<Preferences>().save();
            tauri::async_runtime::block_on(shell.state::<App>().quit());
        }
        _ => {}
    });
    Ok(())
}
