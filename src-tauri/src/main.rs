//! The shell: a window with its menus, native dialogs and IPC. Everything else is the engine's.
#![cfg_attr(not(debug_assertions), windows_subsystem = "windows")]

mod commands;
mod graphics;
mod instance;
mod launch;
mod menu;
mod preferences;
mod relay;
mod window;
mod words;

use std::path::PathBuf;

use clap::Parser;
use kalfa_engine::{App, Config};
use tauri::{Manager, RunEvent};

use crate::graphics::Graphics;
use crate::preferences::Preferences;

/// A desktop AI agent that works in one folder.
#[derive(Parser)]
#[command(name = "kalfa", version)]
struct Args {
    /// The folder to open [default: the last one]
    folder: Option<PathBuf>,
}

fn main() -> tauri::Result<()> {
    let Args { folder } = Args::parse();
    // Without a data folder, the window still opens, to say why.
    let data = kalfa_engine::data_folder().ok();
    let preferences = Preferences::load(data.as_deref());
    let config = Config::from_environment();
    let graphics = Graphics::start(&config, &preferences);

    let shell = tauri::Builder::default()
        .plugin(instance::plugin(&config))
        .manage(App::with_config(config, folder))
        .manage(preferences)
        .manage(graphics)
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
            commands::quit
        ])
        .on_window_event(window::follow)
        .on_menu_event(menu::act)
        .setup(|shell| {
            // Only now, since a second start must end without having opened anything.
            let early = shell.state::<App>().inner().clone();
            tauri::async_runtime::spawn(async move { early.warm_up().await });
            window::open(shell.handle())?;
            graphics::watch(shell.handle().clone());
            Ok(())
        })
        .build(tauri::generate_context!())?;
    shell.run(|shell, event| {
        if let RunEvent::Exit = event {
            shell.state::<Preferences>().save();
            tauri::async_runtime::block_on(shell.state::<App>().quit());
        }
    });
    Ok(())
}
