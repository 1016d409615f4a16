//! Carries updates to the page. Each message costs the window's thread a script, so fragments travel together.

use std::sync::mpsc;
use std::thread;
use std::time::Duration;

use kalfa_engine::Screen;
use kalfa_protocol::Update;
use serde_json::json;
use tauri::ipc::Channel;

const GATHER: Duration = Duration::from_millis(40);

/// Its thread ends when the next page replaces the screen.
pub fn to_page(channel: Channel<Vec<Update>>) -> Screen {
    let (sender, updates) = mpsc::channel();
    thread::spawn(move || {
        while let Ok(first) = updates.recv() {
            if matches!(first, Update::Live { .. }) {
                thread::sleep(GATHER);
            }
            // Sending fails only when the page is gone.
            channel.send([first].into_iter().chain(updates.try_iter()).collect()).ok();
        }
    });
    Box::new(move |update| drop(sender.send(update)))
}

/// Spares the first screen a round trip. With every `<` escaped, no name in them can end the element.
pub fn write_into_page(updates: &[Update], page: &mut Vec<u8>) {
    let data = json!(updates).to_string().replace('<', "\\u003c");
    page.extend(format!(r#"<script id="first-updates" type="application/json">{data}</script>"#).bytes());
}
