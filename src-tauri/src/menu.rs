use kalfa_protocol::Shortcut;
use serde::{Deserialize, Serialize};
use serde_json::json;
use tauri::menu::{Menu, MenuEvent, MenuItem, Submenu, SubmenuBuilder};
use tauri::{AppHandle, Manager, Wry};

use crate::preferences::Preferences;
use crate::window;
use crate::words::Words;

const ZOOMS: [f64; 8] = [0.8, 0.9, 1.0, 1.1, 1.25, 1.5, 1.75, 2.0];

/// An item's id is this, as JSON.
#[derive(Serialize, Deserialize)]
enum Item {
    Page(Shortcut),
    /// So many steps, or none for the actual size.
    Zoom(isize),
    /// One of WebKit's editing commands.
    Edit(String),
    Open,
    Quit,
}

fn item(shell: &AppHandle, item: Item, label: &str, key: &str) -> tauri::Result<MenuItem<Wry>> {
    MenuItem::with_id(
        shell,
        json!(item).to_string(),
        label,
        true,
        (!key.is_empty()).then(|| format!("CmdOrCtrl+{key}")),
    )
}

pub fn build(shell: &AppHandle) -> tauri::Result<Menu<Wry>> {
    let words = shell.state::<Preferences>().words();
    let page = |shortcut, label, key| item(shell, Item::Page(shortcut), label, key);
    let (settings, quit) = (page(Shortcut::Settings, words.settings, ",")?, item(shell, Item::Quit, words.quit, "Q")?);
    let (menu, about) = (Menu::new(shell)?, page(Shortcut::About, words.about, "")?);
    let mut file = SubmenuBuilder::new(shell, words.file)
        .item(&page(Shortcut::NewTask, words.new_task, "N")?)
        .item(&page(Shortcut::Stop, words.stop, ".")?)
        .item(&page(Shortcut::ChooseFolder, words.choose_folder, "O")?);
    if cfg!(target_os = "macos") {
        menu.append(&SubmenuBuilder::new(shell, "Kalfa").item(&settings).separator().hide().item(&quit).build()?)?;
        file = file.separator().close_window();
    } else {
        file = file.separator().item(&settings).item(&quit);
    }
    let edit = edit(shell, words)?;
    edit.append(&page(Shortcut::Search, words.search, "F")?)?;
    let view = SubmenuBuilder::new(shell, words.view)
        .item(&page(Shortcut::SidePanel, words.side_panel, "B")?)
        .item(&page(Shortcut::Routines, words.routines, "")?)
        .separator()
        .item(&item(shell, Item::Zoom(1), words.zoom_in, "=")?)
        .item(&item(shell, Item::Zoom(-1), words.zoom_out, "-")?)
        .item(&item(shell, Item::Zoom(0), words.actual_size, "0")?);
    let help = SubmenuBuilder::new(shell, words.help).item(&about);
    menu.append_items(&[&file.build()?, &edit, &view.build()?, &help.build()?])?;
    Ok(menu)
}

pub fn for_tray(shell: &AppHandle) -> tauri::Result<Menu<Wry>> {
    let words = shell.state::<Preferences>().words();
    Menu::with_items(shell, &[&item(shell, Item::Open, words.open, "")?, &item(shell, Item::Quit, words.quit, "")?])
}

fn edit(shell: &AppHandle, words: &Words) -> tauri::Result<Submenu<Wry>> {
    let menu = SubmenuBuilder::new(shell, words.edit);
    if !cfg!(target_os = "linux") {
        let menu = menu.undo_with_text(words.undo).redo_with_text(words.redo).separator().cut_with_text(words.cut);
        return menu
            .copy_with_text(words.copy)
            .paste_with_text(words.paste)
            .select_all_with_text(words.select_all)
            .separator()
            .build();
    }
    // The ready-made items fake key presses there, which needs X11, and have no Undo.
    let command = |name: &str, label, key| item(shell, Item::Edit(name.to_owned()), label, key);
    menu.items(&[&command("Undo", words.undo, "Z")?, &command("Redo", words.redo, "Shift+Z")?])
        .separator()
        .items(&[
            &command("Cut", words.cut, "X")?,
            &command("Copy", words.copy, "C")?,
            &command("Paste", words.paste, "V")?,
        ])
        .item(&command("SelectAll", words.select_all, "A")?)
        .separator()
        .build()
}

pub fn act(shell: &AppHandle, event: MenuEvent) {
    serde_json::from_str(event.id().as_ref()).map(|item| carry_out(shell, item)).ok();
}

/// WebView2 keeps the menu's keys for the page, which hands them back.
pub fn act_on_key(shell: &AppHandle, key: &str) {
    match key {
        "q" => carry_out(shell, Item::Quit),
        "=" | "+" => carry_out(shell, Item::Zoom(1)),
        "-" => carry_out(shell, Item::Zoom(-1)),
        "0" => carry_out(shell, Item::Zoom(0)),
        _ => {}
    }
}

fn carry_out(shell: &AppHandle, item: Item) {
    match (item, window::main(shell)) {
        (Item::Quit, _) => window::quit_or_ask(shell),
        (Item::Open, _) | (_, None) => window::raise(shell),
        (Item::Page(shortcut), Some(_)) => window::tell_page(shell, shortcut),
        (Item::Zoom(steps), Some(window)) => {
            let preferences = shell.state::<Preferences>();
            let now = ZOOMS.partition_point(|zoom| *zoom < preferences.get().zoom.unwrap_or(1.0));
            let zoom = (steps != 0).then(|| ZOOMS[now.saturating_add_signed(steps).min(ZOOMS.len() - 1)]);
            preferences.change().zoom = zoom;
            window.set_zoom(zoom.unwrap_or(1.0)).ok();
        }
        #[cfg(target_os = "linux")]
        (Item::Edit(command), Some(window)) => {
            use webkit2gtk::WebViewExt;
            window.with_webview(move |view| view.inner().execute_editing_command(&command)).ok();
        }
        #[cfg(not(target_os = "linux"))]
        (Item::Edit(_), Some(_)) => {}
    }
}
