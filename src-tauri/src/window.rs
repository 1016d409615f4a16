use std::sync::OnceLock;

use kalfa_engine::App;
use kalfa_protocol::{Shortcut, Theme};
use serde_json::{Value, json};
use tauri::async_runtime::spawn;
use tauri::webview::NewWindowResponse;
use tauri::{
    AppHandle, DragDropEvent, Manager, Url, WebviewUrl, WebviewWindow, WebviewWindowBuilder, Window, WindowEvent,
};

use crate::preferences::Preferences;
use crate::{graphics, menu, relay, tray};

/// Some desktops say so only in GTK's settings, which a chosen theme overwrites.
static GTK_WAS_DARK: OnceLock<bool> = OnceLock::new();

pub fn main(shell: &AppHandle) -> Option<WebviewWindow> {
    shell.get_webview_window("main")
}

pub fn open(shell: &AppHandle) -> tauri::Result<()> {
    let (preferences, mut config) = (shell.state::<Preferences>(), shell.config().app.windows[0].clone());
    let (chosen, handle, opener) = (preferences.get(), shell.clone(), shell.clone());
    let app = shell.state::<App>().inner().clone();
    let locale = preferences.locale();
    config.url = WebviewUrl::App(format!("{}/index.html?locale={locale}", &locale[..2]).into());
    let (width, height) = chosen.size.unwrap_or((config.width, config.height));
    // GTK's menu and window are made while WebKit's processes start. On Windows a late menu would shrink the page.
    let is_dressed_late = cfg!(target_os = "linux");
    if !is_dressed_late {
        shell.set_menu(menu::build(shell)?)?;
    }
    // WebKit's caret never stops blinking, which is most of an idle window's work. Turning that off makes it spin.
    #[cfg(target_os = "linux")]
    if let Some(settings) = gtk::Settings::default() {
        use gtk::prelude::GtkSettingsExt;
        settings.set_gtk_cursor_blink_time(i32::MAX);
        GTK_WAS_DARK.get_or_init(|| settings.is_gtk_application_prefer_dark_theme());
    }
    let window = WebviewWindowBuilder::from_config(shell, &config)?
        .inner_size(width, height)
        .visible(!is_dressed_late)
        .prevent_overflow()
        .maximized(chosen.is_maximised)
        .theme(native_theme(chosen.look.theme))
        .on_web_resource_request(move |request, response| {
            if request.uri().path().ends_with("/index.html") {
                relay::write_into_page(&app.first_updates(), response.body_mut().to_mut());
            }
        })
        .on_navigation(move |url| {
            let is_allowed =
                is_own_page(url) || (url.scheme() == "http" && handle.state::<App>().is_preview(url.authority()));
            if !is_allowed {
                offer_link(&handle, url);
            }
            is_allowed
        })
        .on_new_window(move |url, _| {
            offer_link(&opener, &url);
            NewWindowResponse::Deny
        })
        .build()?;
    if is_dressed_late {
        shell.set_menu(menu::build(shell)?)?;
        window.show()?;
    }
    graphics::watch(shell.clone());
    chosen.zoom.map_or(Ok(()), |zoom| window.set_zoom(zoom))
}

pub fn native_theme(chosen: Option<Theme>) -> Option<tauri::Theme> {
    match chosen {
        Some(Theme::Light) => Some(tauri::Theme::Light),
        Some(Theme::Dark) => Some(tauri::Theme::Dark),
        None => (GTK_WAS_DARK.get() == Some(&true)).then_some(tauri::Theme::Dark),
    }
}

/// A CSP doesn't stop a page from navigating away. The preview's frame passes the same check.
fn is_own_page(url: &Url) -> bool {
    url.scheme() == "tauri" || (cfg!(windows) && url.host_str() == Some("tauri.localhost"))
}

pub fn follow(window: &Window, event: &WindowEvent) {
    let shell = window.app_handle().clone();
    match event {
        WindowEvent::DragDrop(DragDropEvent::Drop { paths, .. }) => {
            let paths = paths.clone();
            spawn(async move { shell.state::<App>().take_dropped(paths).await });
        }
        WindowEvent::CloseRequested { api, .. } => {
            api.prevent_close();
            close(shell);
        }
        // A minimised window has no size on Windows.
        WindowEvent::Resized(size) if size.width > 0 => {
            let (is_maximised, scale) =
                (window.is_maximized().unwrap_or_default(), window.scale_factor().unwrap_or(1.0));
            let preferences = window.state::<Preferences>();
            let mut chosen = preferences.change();
            chosen.is_maximised = is_maximised;
            if !is_maximised {
                chosen.size = Some(size.to_logical::<f64>(scale).into());
            }
        }
        _ => {}
    }
}

/// With routines to run, Kalfa stays in the tray. The web view goes, since it is most of the memory.
fn close(shell: AppHandle) {
    spawn(async move {
        let app = shell.state::<App>();
        if !app.has_routines().await {
            quit_or_ask(&shell);
        } else if tray::show(&shell) {
            shell.state::<Preferences>().save();
            main(&shell).map(|window| window.destroy());
            app.hide().await;
            tray::explain(&shell);
            tray::slim_down(shell.clone());
        } else {
            tell_page(&shell, Shortcut::AskToClose);
        }
    });
}

pub fn quit_or_ask(shell: &AppHandle) {
    let shell = shell.clone();
    spawn(async move {
        if shell.state::<App>().is_busy().await {
            // Without a page, the window that opens shows what is running.
            raise(&shell);
            tell_page(&shell, Shortcut::AskToQuit);
        } else {
            shell.exit(0);
        }
    });
}

pub fn raise(shell: &AppHandle) {
    if let Some(window) = main(shell) {
        return drop(window.unminimize().and_then(|()| window.set_focus()));
    }
    let (sender, shell) = (shell.clone(), shell.clone());
    let reopen = move || {
        if main(&shell).is_some() || open(&shell).is_ok() {
            tray::remove(&shell);
        }
    };
    // WebView2 can't be made from within an event's handler, and GTK only on its own thread.
    spawn(async move { sender.run_on_main_thread(reopen).ok() });
}

/// A link in the preview that can't be followed there. The page decides what becomes of it.
fn offer_link(shell: &AppHandle, url: &Url) {
    if matches!(url.scheme(), "http" | "https" | "mailto") {
        dispatch(shell, "link", &json!(url.as_str()));
    }
}

pub fn tell_page(shell: &AppHandle, shortcut: Shortcut) {
    dispatch(shell, "shortcut", &json!(shortcut));
}

/// Tauri's own events would need a permission that the page doesn't have.
pub fn dispatch(shell: &AppHandle, name: &str, detail: &Value) {
    if let Some(window) = main(shell) {
        window.eval(format!("dispatchEvent(new CustomEvent('{name}', {{ detail: {detail} }}))")).ok();
    }
}
