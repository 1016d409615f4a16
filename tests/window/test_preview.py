"""A page works in Preview as it would in a browser."""

from contextlib import contextmanager
from threading import Event
from urllib.parse import urlsplit

from support import eventually, is_running
from support.replies import run, say, write
from support.window import DriverError

SERVER = "python3 -m http.server 5873 --bind 127.0.0.1"


def preview(window, model, folder, page):
    model.will(write("index.html", f"<h1>Bakery</h1>{page}"), say("Made."))
    window.open(folder).ask("Make a page")
    window.click("Preview", ".receipt")
    shows(window, "Bakery")


def shows(window, text):
    eventually(lambda: text in window.preview_text(), lambda: f"{text!r} in the preview:\n{window.preview_text()}")


@contextmanager
def in_frame(window):
    window.command("/frame", {"id": 0})
    try:
        yield
    finally:
        window.command("/frame", {"id": None})


def press(window, name):
    with in_frame(window):
        window.click(name)


def test_stop_stays_in_reach_beside_a_preview_in_the_smallest_window(window, display, model, folder):
    (folder / "index.html").write_text("<h1>Bakery</h1>")
    model.will(run(SERVER, wait_seconds=1), say("Now the prices", hold=Event()))
    window.open(folder)
    display.resize(800, 600)
    eventually(lambda: window.script("return innerWidth") == 800)
    window.ask("Serve it")
    shows(window, "Bakery")
    window.sees("Now the prices")
    window.review("preview-smallest")
    display.click(window, "Stop", ".task-box")
    window.sees("You stopped this task")


def test_an_edit_reloads_the_subpage_that_is_on_view(window, model, folder):
    (folder / "menü.html").write_text("Simit 20")
    preview(window, model, folder, "<a href=menü.html>Menu</a>")
    press(window, "Menu")
    shows(window, "Simit 20")
    (folder / "menü.html").write_text("Simit 25")
    shows(window, "Simit 25")

    model.will(run("echo Simit 30 > menü.html"), say("Raised."))
    window.ask("Raise the price")
    window.sees("Raised.")
    shows(window, "Simit 30")


def test_a_page_can_ask_for_a_confirmation(window, model, folder):
    def question():
        try:
            return window.command("/alert/text")
        except DriverError:
            return None

    # The question comes once the driver has left the frame, since any command would dismiss it.
    preview(window, model, folder, "<script>onmessage = () => document.body.append(confirm('Order it?') ? 'Ordered' : 'Not ordered')</script>")
    window.script("frames[0].postMessage('', '*')")
    assert eventually(question, "the page's question") == "Order it?"
    window.command("/alert/accept", {})
    shows(window, "Ordered")


def test_a_link_to_a_new_tab_leads_to_its_page(window, opened, model, folder):
    (folder / "menu.html").write_text("Simit 20")
    preview(window, model, folder, "<a href=menu.html target=_blank>Menu</a>")
    press(window, "Menu")
    in_browser = lambda: opened.exists() and urlsplit(opened.read_text()).path == "/menu.html"
    eventually(lambda: "Simit 20" in window.preview_text() or in_browser(), "the linked page")


def test_a_link_to_another_site_opens_in_the_browser_after_a_yes(window, opened, model, folder, index):
    preview(window, model, folder, f"<a href={index.url}/map target=_blank rel=noopener>Map</a>")
    press(window, "Map")
    window.sees(f"{index.url}/map", "dialog")
    assert not opened.exists()
    window.click("Open link")
    eventually(lambda: opened.exists() and opened.read_text() == f"{index.url}/map")
    shows(window, "Bakery")
    assert index.visits == []


def test_what_a_page_stores_outlasts_an_edit_and_a_look_at_another_page(window, model, folder):
    page = """<button onclick="localStorage.basket = 'two simits'; show()">Buy</button><p id=basket></p>
        <script>const show = () => (basket.textContent = localStorage.basket ?? "empty"); show()</script>"""
    (folder / "about.html").write_text("Since 1984")
    preview(window, model, folder, page)
    shows(window, "empty")
    press(window, "Buy")
    shows(window, "two simits")
    (folder / "index.html").write_text(f"<h1>Pastry shop</h1>{page}")
    shows(window, "Pastry shop")
    shows(window, "two simits")

    for name, text in [("about.html", "Since 1984"), ("index.html", "two simits")]:
        window.click("Files", ".panel")
        window.click(name, ".file-rows")
        window.click("Preview", ".stage")
        shows(window, text)


def test_stopping_a_later_reply_leaves_an_earlier_server_running(window, model, folder):
    (folder / "index.html").write_text("<h1>Bakery</h1>")
    model.will(run(SERVER, wait_seconds=1), say("It is served."))
    window.open(folder).ask("Serve it")
    window.sees("Done", ".transcript")
    window.sees("Server on port 5873")
    model.will(run("sleep 86431", wait_seconds=1), say("Thinking it over", hold=Event()))
    window.ask("What next?")
    window.sees("Thinking it over")
    window.click("Stop", ".task-box")
    window.sees("You stopped this task")
    assert not is_running("86431")
    (folder / "index.html").write_text("<h1>Still open</h1>")
    window.click("Reload")
    shows(window, "Still open")
