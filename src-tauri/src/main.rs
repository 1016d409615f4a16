//! The shell: a window, the native dialog and IPC. Everything else is the engine's.
#![cfg_attr(not(debug_assertions), windows_subsystem = "windows")]

mod commands;

use std::path::PathBuf;

use clap::Parser;
use kalfa_engine::App;
use tauri::{Manager, RunEvent, Url, WebviewWindowBuilder};

/// A desktop AI agent that works in one folder.
#[derive(Parser)]
#[command(name = "kalfa", version)]
struct Args {
    /// The folder to open [default: the last one]
    folder: Option<PathBuf>,
}

fn main() -> tauri::Result<()> {
    let shell = tauri::Builder::default()
        .manage(App::new(Args::parse().folder))
        .invoke_handler(tauri::generate_handler![
            commands::subscribe,
            commands::request,
            commands::choose_folder,
            commands::export_spend,
            commands::open_file,
            commands::open_link
        ])
        .setup(|shell| {
            let handle = shell.handle().clone();
            WebviewWindowBuilder::from_config(shell, &shell.config().app.windows[0])?
                .on_navigation(move |url| {
                    is_own_page(url) || (url.scheme() == "http" && handle.state::<App>().is_preview(url.authority()))
                })
                .build()?;
            Ok(())
        })
        .build(tauri::generate_context!())?;
    shell.run(|shell, event| {
        if let RunEvent::Exit = event {
            tauri::async_runtime::block_on(shell.state::<App>().quit());
        }
    });
    Ok(())
}

/// A CSP doesn't stop a page from navigating away. The preview's frame passes the same check.
fn is_own_page(url: &Url) -> bool {
    url.scheme() == "tauri" || (cfg!(windows) && url.host_str() == Some("tauri.localhost"))
}
