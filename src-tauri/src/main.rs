//! The shell: a window, the native dialog and IPC. Everything else is the engine's.
#![cfg_attr(not(debug_assertions), windows_subsystem = "windows")]

mod commands;

use std::path::PathBuf;

use clap::Parser;
use kalfa_engine::App;
use tauri::{DragDropEvent, Manager, RunEvent, Url, WebviewWindowBuilder, WindowEvent};

/// A desktop AI agent that works in one folder.
#[derive(Parser)]
#[command(name = "kalfa", version)]
struct Args {
    /// The folder to open [default: the last one]
    folder: Option<PathBuf>,
}

fn main() -> tauri::Result<()> {
    kalfa_engine::read_documents_if_asked();
    let shell = tauri::Builder::default()
        .manage(App::new(Args::parse().folder))
        .invoke_handler(tauri::generate_handler![
            commands::subscribe,
            commands::request,
            commands::choose_folder,
            commands::choose_attachments,
            commands::export_spend,
            commands::open_file,
            commands::open_link
        ])
        .on_window_event(|window, event| {
            if let WindowEvent::DragDrop(DragDropEvent::Drop { paths, .. }) = event {
                let (shell, paths) = (window.app_handle().clone(), paths.clone());
                tauri::async_runtime::spawn(async move { shell.state::<App>().take_dropped(paths).await });
            }
        })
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
