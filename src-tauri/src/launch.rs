//! What Kalfa hands to the system's other programs.

use std::ffi::OsStr;
use std::io;

use kalfa_protocol::Provider;

/// Hands it to the system's own program for it, which gets no key.
pub fn open(target: impl AsRef<OsStr>) -> io::Result<()> {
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

/// `title` is plain text everywhere. Linux takes `body` for markup, so it holds only Kalfa's own words.
#[cfg(not(target_os = "macos"))]
pub fn notify(title: &str, body: &str) {
    let mut notification = notify_rust::Notification::new();
    #[cfg(windows)]
    notification.app_id("app.kalfa.desktop");
    notification.appname("Kalfa").icon("kalfa").summary(title).body(body).show().ok();
}

#[cfg(target_os = "macos")]
pub fn notify(title: &str, body: &str) {
    let script =
        "on run given_texts\ndisplay notification (item 1 of given_texts) with title (item 2 of given_texts)\nend run";
    std::process::Command::new("/usr/bin/osascript").env_clear().args(["-e", script, body, title]).status().ok();
}
