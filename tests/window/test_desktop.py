"""What Kalfa asks of the desktop: its dialogs, its menu bar, its theme and its other programs."""

import json
from threading import Event

from support import eventually
from support.replies import Refusal, say, write

BRIGHTNESS = "return Number(getComputedStyle(document.documentElement).backgroundColor.match(/\\d+/)[0])"


def test_a_dialog_that_is_dismissed_changes_nothing(window, display, folder, scratch):
    window.open(folder).click("This month")
    window.click("Export as CSV…")
    display.dismiss("Export spend")
    window.choose("Folder", "Choose a folder…")
    display.dismiss("Choose a folder")
    window.click("Attach files")
    display.dismiss("Attach files")
    assert "What should Kalfa do in bakery?" in window.text() and "Exported." not in window.text()
    assert window.text(".danger, .attachments") == "" and list(scratch.rglob("*.csv")) == []


def test_the_menu_bar_opens_a_folder_hides_the_panel_and_shows_about(window, display, folder, scratch):
    (scratch / "florist").mkdir()
    window.open(folder).sees("This folder is empty.", ".panel")
    # The third item of File, then the first of View and of Help.
    display.choose_from_menu_bar(0, 2)
    display.pick_folder(scratch / "florist")
    window.sees("What should Kalfa do in florist?")
    display.choose_from_menu_bar(2, 0)
    eventually(lambda: window.text(".panel") == "")
    display.choose_from_menu_bar(3, 0)
    window.sees("Copy diagnostics", "dialog")


def test_a_chosen_theme_outlasts_a_restart(window, folder):
    window.open(folder).click("Settings")
    window.click("General")
    assert window.script(BRIGHTNESS) > 192
    window.click("Dark")
    eventually(lambda: window.script(BRIGHTNESS) < 64)
    window.restart(folder)
    eventually(lambda: window.script(BRIGHTNESS) < 64)
    window.click("Settings")
    window.click("General")
    window.click("Automatic", "[aria-label=Theme]")
    eventually(lambda: window.script(BRIGHTNESS) > 192)


def test_the_theme_follows_a_dark_desktop_until_light_is_chosen(window, environment, folder, scratch):
    (scratch / "home/.config/gtk-3.0").mkdir(parents=True)
    (scratch / "home/.config/gtk-3.0/settings.ini").write_text("[Settings]\ngtk-application-prefer-dark-theme=true\n")
    window.open(folder)
    eventually(lambda: window.script(BRIGHTNESS) < 64, "the desktop's theme")
    window.click("Settings")
    window.click("General")
    window.click("Light")
    eventually(lambda: window.script(BRIGHTNESS) > 192, "the chosen theme")
    window.click("Automatic", "[aria-label=Theme]")
    eventually(lambda: window.script(BRIGHTNESS) < 64, "the desktop's theme again")


def test_a_failure_in_the_background_is_notified_in_turkish(window, display, environment, bus, model, folder):
    environment["LANGUAGE"] = "tr_TR"
    notifications, away = bus.start_notifications(), Event()
    model.will(lambda _: away.wait() and Refusal(400, "no"))
    window.open(folder).ask("Kirayı hesapla")
    window.sees("Kirayı hesapla", ".conversations")
    display.output("xdotool", "windowminimize", "--sync", display.find("Kalfa"))
    eventually(lambda: not window.script("return document.hasFocus()"))
    away.set()
    assert json.loads(notifications.stdout.readline()) == ["Kirayı hesapla", "Başarısız"]


def test_a_made_file_opens_in_the_program_that_its_button_names(window, opened, model, folder, scratch):
    programs = scratch / "home/.local/share/applications"
    programs.mkdir(parents=True)
    (programs / "abacus.desktop").write_text("[Desktop Entry]\nType=Application\nName=Abacus\nExec=true %f\nMimeType=text/csv;\n")
    (programs / "mimeapps.list").write_text("[Default Applications]\ntext/csv=abacus.desktop\n")
    model.will(write("2026 ığ/-prices.csv", "simit,25\n"), say("Written."))
    window.open(folder).ask("List the prices")
    window.click("New", ".receipt")
    window.click("Open in Abacus", ".stage")
    eventually(lambda: opened.exists() and opened.read_text() == str(folder / "2026 ığ/-prices.csv"))
    window.click("Show in folder", ".stage")
    eventually(lambda: opened.read_text() == str(folder / "2026 ığ"))


def test_quitting_keeps_a_queued_message_for_when_the_task_goes_on(window, display, cli, model, folder):
    model.will(say("Let me begin", hold=Event()))
    window.open(folder).ask("Write the menu")
    window.sees("Let me begin")
    window.ask("In Turkish, please")
    window.sees("Joins at the next step")
    display.press("ctrl+q")
    window.sees("Quit while Kalfa is working?")
    display.click(window, "Stop and quit", "dialog")
    eventually(lambda: not display.find("Kalfa"), "the window to close")
    assert "Stopped" in cli("list").out

    window.restart(folder).click("Write the menu")
    window.sees("In Turkish, please", ".transcript")
    model.will(say("Buyurun."))
    window.click("Continue")
    window.sees("Buyurun.")
    assert model.requests[-1].text.count("In Turkish, please") == 1
