import json
import subprocess
import threading
from pathlib import Path

from support import PATIENCE, PROGRAMS, eventually
from support.replies import say, write

SIZE = "return [innerWidth, innerHeight]"


def test_a_notification_comes_only_in_the_background(window, display, bus, model, folder):
    notifications, away = bus.start_notifications(), threading.Event()
    model.will(say("Seen"), lambda _: away.wait() and write("a.txt", "x"), say("Written"))
    window.open(folder).choose("Mode", "Ask first")
    window.ask("Rent <b>")
    window.sees("Seen")
    window.ask("Write it")
    display.output("xdotool", "windowminimize", "--sync", display.find("Kalfa"))
    eventually(lambda: not window.script("return document.hasFocus()"))
    away.set()
    assert json.loads(notifications.stdout.readline()) == ["Rent <b>", "Waiting for you"]
    window.script("document.querySelector('.question .primary').click()")
    assert json.loads(notifications.stdout.readline()) == ["Rent <b>", "Done"]


def test_quitting_during_a_task_asks_first_and_the_size_is_remembered(window, display, cli, model, folder):
    model.will(say("Thinking it over", hold=threading.Event()))
    window.open(folder).ask("Go")
    window.sees("Thinking it over")
    display.resize(900, 700)
    size = eventually(lambda: window.script(SIZE)[0] == 900 and window.script(SIZE))
    display.press("alt+F4")
    window.sees("Quit while Kalfa is working?")
    window.review("quit")
    window.click("Keep working")
    window.stops_seeing("Quit while")
    display.press("ctrl+q")
    window.sees("Quit while")
    window.script("setTimeout(() => document.querySelector('dialog .buttons button').click(), 500)")
    eventually(lambda: "Stopped" in cli("list").out)
    window.restart(folder)
    eventually(lambda: window.script(SIZE) == size, lambda: f"{size}, not {window.script(SIZE)}")


def test_a_still_window_can_be_pictured(window, folder):
    window.open(folder).sees("can be undone")
    assert all(window.picture().startswith(b"\x89PNG") for _ in range(3))


def test_a_second_start_hands_its_folder_to_the_first(window, environment, folder, scratch):
    (scratch / "florist").mkdir()
    window.open(folder).sees("bakery")
    second = subprocess.run([PROGRAMS / "kalfa", "florist"], cwd=scratch, env=environment, timeout=PATIENCE)
    assert second.returncode == 0
    window.sees("What should Kalfa do in florist?")


def test_the_menus_shortcuts_work(window, display, model, folder):
    typed = "return document.querySelector('textarea').value"
    model.will(say("Hello"), say("Slowly", hold=threading.Event()))
    window.open(folder).ask("Hi")
    window.sees("Hello")
    window.type("textarea", "ab")
    for keys, text in [(["ctrl+a", "ctrl+x"], ""), (["ctrl+v", "ctrl+v"], "abab"), (["ctrl+z"], "ab")]:
        display.press(*keys)
        eventually(lambda: window.script(typed) == text, text)
    display.press("Return")
    window.sees("Slowly")
    display.press("ctrl+period")
    window.sees("You stopped this task")
    display.press("ctrl+n")
    window.sees("What should Kalfa do")
    display.press("ctrl+f")
    eventually(lambda: window.script("return document.activeElement.type") == "search")
    display.press("ctrl+comma")
    window.sees("Model providers")


def test_the_smallest_window_is_usable_at_double_size(window, display, model, folder):
    def fits(selector):
        source = "return [...document.querySelectorAll(arguments[0])].map((it) => it.getBoundingClientRect().toJSON())"
        (width, height), boxes = window.script(SIZE), window.script(source, selector)
        return boxes and all(0 <= box["left"] and box["right"] < width + 1 and 0 <= box["top"] < box["bottom"] < height + 1 for box in boxes)

    def press(selector):
        window.script("document.querySelector(arguments[0]).click()", selector)

    model.will(write("a.txt", "x"), say("Written"))
    window.open(folder).ask("Write it")
    window.sees("1 new file", ".receipt")
    display.resize(800, 600)
    eventually(lambda: window.script(SIZE)[0] == 800)
    window.review("smallest")
    display.press(*["ctrl+equal"] * 5)
    eventually(lambda: window.script(SIZE)[0] == 400)
    assert fits(".task-box button, .bar button") and window.script("return document.querySelector('.transcript').clientHeight") > 120
    window.review("zoomed")
    press("[aria-label^=Mode\\:]")
    assert eventually(lambda: fits(".menu-list"))
    window.review("zoomed-menu")
    press(".sidebar-toggle")
    assert eventually(lambda: fits(".sidebar"))
    window.review("zoomed-sidebar")
    display.press("ctrl+comma")
    assert eventually(lambda: fits("dialog"))
    window.review("zoomed-settings")


def test_a_page_that_never_paints_gets_safe_graphics_and_then_an_error(window, display, environment):
    app = subprocess.Popen([PROGRAMS / "kalfa"], env={**environment, "KALFA_PAINT_SECONDS": "0"})
    try:
        eventually(lambda: display.find("Kalfa can.*t draw its window"), "the error")
        assert b"KALFA_SAFE_GRAPHICS=1" in Path(f"/proc/{app.pid}/environ").read_bytes()
    finally:
        app.kill()
        app.wait()


def test_a_name_with_markup_stays_text_in_the_first_screen(window, scratch):
    (folder := scratch / "<" / "script><b>").mkdir(parents=True)
    window.open(folder).sees("What should Kalfa do in script><b>?")
    assert window.script("return document.querySelectorAll('b').length") == 0
