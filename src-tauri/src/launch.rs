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

/// The name of the program that opens such files.
#[cfg(target_os = "linux")]
pub fn program_for(extension: &str) -> Option<String> {
    use gtk::gio::prelude::AppInfoExt;
    let (kind, _) = gtk::gio::content_type_guess(Some(format!("a.{extension}")), None);
    Some(gtk::gio::AppInfo::default_for_type(&kind, false)?.name().into())
}

#[cfg(windows)]
pub fn program_for(extension: &str) -> Option<String> {
    use windows_sys::Win32::UI::Shell::{ASSOCF_INIT_IGNOREUNKNOWN, ASSOCSTR_FRIENDLYAPPNAME, AssocQueryStringW};
    let key: Vec<u16> = format!(".{extension}\0").encode_utf16().collect();
    let mut name = [0; 260];
    let mut length = name.len() as u32;
    #[expect(unsafe_code)]
    // SAFETY: `key` ends in a zero, and `length` is that of `name`.
    let status = unsafe {
        AssocQueryStringW(
            ASSOCF_INIT_IGNOREUNKNOWN,
            ASSOCSTR_FRIENDLYAPPNAME,
            key.as_ptr(),
            std::ptr::null(),
            name.as_mut_ptr(),
            &mut length,
        )
    };
    (status == 0).then(|| String::from_utf16_lossy(&name).trim_end_matches('\0').to_owned())
}

/// The button then says just "Open".
#[cfg(target_os = "macos")]
pub fn program_for(_: &str) -> Option<String> {
    None
}
