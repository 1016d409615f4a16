//! All that the page can call.

use std::ffi::OsStr;
use std::io;

use kalfa_engine::App;
use kalfa_protocol::{Failure, Opening, Problem, Provider, Request, Response, Update};
use tauri::ipc::Channel;
use tauri::{State, Url};

#[tauri::command]
pub async fn subscribe(app: State<'_, App>, channel: Channel<Update>) -> Result<(), Failure> {
    // Sending fails only when the page is gone, and the next one subscribes anew.
    app.subscribe(Box::new(move |update| drop(channel.send(update)))).await
}

#[tauri::command]
pub async fn request(app: State<'_, App>, request: Request) -> Result<Response, Failure> {
    app.request(request).await
}

/// The path goes straight to the engine, so the page can't name a folder that the person didn't pick.
#[tauri::command]
pub async fn choose_folder(app: State<'_, App>, title: String) -> Result<(), Failure> {
    match rfd::AsyncFileDialog::new().set_title(title).pick_folder().await {
        Some(folder) => app.open_folder(folder.path().to_owned()).await,
        None => Ok(()),
    }
}

#[tauri::command]
pub async fn choose_attachments(app: State<'_, App>, title: String) -> Result<(), Failure> {
    let files = rfd::AsyncFileDialog::new().set_title(title).pick_files().await.unwrap_or_default();
    app.attach(files.iter().map(|file| file.path().to_owned()).collect()).await
}

#[tauri::command]
pub async fn export_spend(app: State<'_, App>, title: String) -> Result<bool, Failure> {
    match rfd::AsyncFileDialog::new().set_title(title).set_file_name("kalfa-spend.csv").save_file().await {
        Some(file) => app.export_spend(file.path().to_owned()).await.map(|()| true),
        None => Ok(false),
    }
}

#[tauri::command]
pub async fn open_link(url: String) -> Result<(), Failure> {
    let url = Url::parse(&url).ok().filter(|url| matches!(url.scheme(), "http" | "https" | "mailto"));
    launch(url.ok_or(Problem::LinkNotOpened)?.as_str()).map_err(|error| Problem::LinkNotOpened.because(error))
}

#[tauri::command]
pub async fn open_file(app: State<'_, App>, path: String, opening: Opening) -> Result<(), Failure> {
    launch(app.path_to_open(path.clone(), opening).await?).map_err(|error| Problem::NotOpened { path }.because(error))
}

/// Hands it to the system's own program for it, which gets no key.
fn launch(target: impl AsRef<OsStr>) -> io::Result<()> {
    let mut last_error = io::ErrorKind::NotFound.into();
    for mut opener in open::commands(target) {
        for provider in Provider::ALL {
            opener.env_remove(provider.key_variable());
        }
        match opener.spawn() {
            Ok(mut child) => {
                // Some openers last as long as the program that they start.
                std::thread::spawn(move || child.wait());
                return Ok(());
            }
            Err(error) => last_error = error,
        }
    }
    Err(last_error)
}
