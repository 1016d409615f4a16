//! All that the page can call.

use std::env::consts::{ARCH, OS};

use kalfa_engine::App;
use kalfa_protocol::{
    Background, Failure, Look, Opening, Problem, Request, Response, ShellFacts, Update, UpdateWish, Updates,
};
use tauri::ipc::Channel;
use tauri::{AppHandle, Manager, State, Url, WebviewWindow};
use tauri_plugin_autostart::ManagerExt;

use crate::graphics::Graphics;
use crate::preferences::Preferences;
use crate::{launch, menu, relay, tray, updates, window};

#[tauri::command]
pub async fn subscribe(app: State<'_, App>, channel: Channel<Vec<Update>>) -> Result<(), Failure> {
    app.subscribe(relay::to_page(channel)).await
}

#[tauri::command]
pub async fn request(app: State<'_, App>, request: Request) -> Result<Response, Failure> {
    app.request(request).await
}

#[tauri::command]
pub fn painted(graphics: State<'_, Graphics>, preferences: State<'_, Preferences>) {
    graphics.note_paint(&preferences);
}

#[tauri::command]
pub fn shell_facts(graphics: State<'_, Graphics>, preferences: State<'_, Preferences>) -> ShellFacts {
    ShellFacts {
        look: preferences.get().look,
        locale: preferences.locale(),
        version: env!("CARGO_PKG_VERSION").to_owned(),
        system: format!("{OS} {ARCH}, web view {}", tauri::webview_version().unwrap_or_default()),
        safe_graphics: graphics.is_safe,
        conversation_width: preferences.get().conversation_width,
    }
}

#[tauri::command]
pub fn set_look(shell: AppHandle, window: WebviewWindow, look: Look) -> tauri::Result<()> {
    let preferences = shell.state::<Preferences>();
    let before = std::mem::replace(&mut preferences.change().look, look);
    preferences.save();
    if before.language != look.language {
        shell.set_menu(menu::build(&shell)?)?;
    }
    window.set_theme(window::native_theme(look.theme))
}

#[tauri::command]
pub fn set_conversation_width(preferences: State<'_, Preferences>, width: u32) {
    preferences.change().conversation_width = Some(width);
    preferences.save();
}

/// Only while the window is in the background.
#[tauri::command]
pub fn notify(window: WebviewWindow, title: String, body: String) {
    if !window.is_focused().unwrap_or_default() {
        std::thread::spawn(move || launch::notify(&title, &body));
    }
}

/// Sets whether Kalfa starts at login, if that is given.
#[tauri::command]
pub async fn background(shell: AppHandle, starts_at_login: Option<bool>) -> Result<Background, Failure> {
    let login = shell.autolaunch();
    let changed = starts_at_login.map_or(Ok(()), |starts| if starts { login.enable() } else { login.disable() });
    changed.map_err(|error| Problem::Unexpected.because(error))?;
    Ok(Background { has_tray: tray::exists(), starts_at_login: login.is_enabled().unwrap_or(false) })
}

#[tauri::command]
pub async fn add_skill(app: State<'_, App>, title: String, is_zip: bool) -> Result<(), Failure> {
    let dialog = rfd::AsyncFileDialog::new().set_title(title);
    let picked =
        if is_zip { dialog.add_filter("zip", &["zip", "skill"]).pick_file().await } else { dialog.pick_folder().await };
    match picked {
        Some(source) => app.add_skill(source.path().to_owned()).await,
        None => Ok(()),
    }
}

#[tauri::command]
pub fn press_menu_key(shell: AppHandle, key: String) {
    menu::act_on_key(&shell, &key);
}

#[tauri::command]
pub fn updates(shell: AppHandle, wish: Option<UpdateWish>) -> Updates {
    updates::answer(&shell, wish)
}

#[tauri::command]
pub fn quit(shell: AppHandle) {
    shell.exit(0);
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
pub async fn export_spend(app: State<'_, App>, title: String, month: String) -> Result<bool, Failure> {
    match rfd::AsyncFileDialog::new().set_title(title).set_file_name(format!("kalfa-{month}.csv")).save_file().await {
        Some(file) => app.export_month(month, file.path().to_owned()).await.map(|()| true),
        None => Ok(false),
    }
}

#[tauri::command]
pub async fn export_text(title: String, name: String, text: String) -> Result<bool, Failure> {
    let Some(file) = rfd::AsyncFileDialog::new().set_title(title).set_file_name(name).save_file().await else {
        return Ok(false);
    };
    let written = std::fs::write(file.path(), text);
    written.map(|()| true).map_err(|error| Problem::NotSaved { path: file.path().display().to_string() }.because(error))
}

#[tauri::command]
pub async fn open_link(url: String) -> Result<(), Failure> {
    let url = Url::parse(&url).ok().filter(|url| matches!(url.scheme(), "http" | "https" | "mailto"));
    launch::open(url.ok_or(Problem::LinkNotOpened)?.as_str()).map_err(|error| Problem::LinkNotOpened.because(error))
}

#[tauri::command]
pub async fn open_file(app: State<'_, App>, path: String, opening: Opening) -> Result<(), Failure> {
    launch::open(app.path_to_open(path.clone(), opening).await?)
        .map_err(|error| Problem::NotOpened { path }.because(error))
}

#[tauri::command]
pub async fn program_for(path: String) -> Option<String> {
    launch::program_for(std::path::Path::new(&path).extension()?.to_str()?)
}
