//! A Tauri window that holds only a text box.

fn main() -> tauri::Result<()> {
    tauri::Builder::default().run(tauri::generate_context!("tests/empty-window/tauri.conf.json", capabilities = []))
}
