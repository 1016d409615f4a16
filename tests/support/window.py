"""Drives the real window through WebKit's WebDriver, by what a person sees."""

import base64
import json
import os
import signal
import socket
import subprocess
import time
import urllib.error
import urllib.request
from pathlib import Path

from . import PATIENCE, PROGRAMS, eventually

ENTER = "\ue007"
CONTROL = "\ue009"
SEEN = "body > :not(.unseen)"

AXE = Path(__file__).parents[1] / "node_modules/axe-core/axe.min.js"

SET_THEME = """__TAURI_INTERNALS__.invoke("shell_facts")
  .then(({ look }) => __TAURI_INTERNALS__.invoke("set_look", { look: { ...look, theme: arguments[0] } }))"""

# Without compositing, a screenshot waits for the next repaint, which a still page never has.
KEEP_REPAINTING = """
if (window.repainted) return;
window.repainted = document.documentElement.appendChild(document.createElement("div"));
Object.assign(repainted.style, { position: "fixed", top: 0, left: 0, width: "1px", height: "1px" });
setInterval(() => (repainted.style.background = repainted.style.background ? "" : "var(--hover)"), 500);
"""

FIND_VIOLATIONS = """axe.run({ runOnly: ["wcag2a", "wcag2aa", "wcag21a", "wcag21aa", "wcag22aa"], iframes: false, preload: false })
  .then(({ violations }) => violations.flatMap(({ id, nodes }) => nodes.map((it) => `${id} ${it.html} ${it.failureSummary}`)), String)"""

FIND_CONTROL = """
const [name, within] = arguments;
const scope = document.querySelector("dialog[open]") ?? document;
const controls = [...scope.querySelectorAll(`${within} :is(button, a, summary, label)`)].filter((it) => !it.disabled);
const names = (control) => [control.innerText.trim(), control.ariaLabel ?? ""];
return controls.findLast((control) => names(control).includes(name))
  ?? controls.findLast((control) => names(control).some((text) => text.startsWith(name)));
"""


class DriverError(Exception):
    pass


class Window:
    def __init__(self, environment):
        self.environment = environment
        self.driver = None

    def open(self, *arguments):
        self.start(PROGRAMS / "kalfa", *arguments)
        eventually(lambda: self.script("return document.querySelector('main:not(.starting)') !== null"), "the page")
        return self

    def start(self, program, *arguments):
        with socket.create_server(("127.0.0.1", 0)) as probe:
            port = probe.getsockname()[1]
        environment = {**self.environment, "TAURI_WEBVIEW_AUTOMATION": "true"}
        self.driver = subprocess.Popen(["WebKitWebDriver", f"--port={port}"], env=environment, start_new_session=True)
        self.url = f"http://127.0.0.1:{port}"
        eventually(lambda: is_listening(port), "WebDriver")
        options = {"binary": str(program), "args": [str(argument) for argument in arguments]}
        session = self.command("/session", {"capabilities": {"alwaysMatch": {"webkitgtk:browserOptions": options}}})
        self.url += f"/session/{session['sessionId']}"

    def close(self):
        """Kills the app without warning, as a crash would."""
        if self.driver:
            os.killpg(self.driver.pid, signal.SIGKILL)
            self.driver.wait()
            self.driver = None

    def restart(self, *arguments):
        self.close()
        return self.open(*arguments)

    def command(self, path, body=None):
        data = None if body is None else json.dumps(body).encode()
        try:
            direct = urllib.request.build_opener(urllib.request.ProxyHandler({}))
            with direct.open(self.url + path, data, timeout=PATIENCE) as response:
                return json.load(response)["value"]
        except urllib.error.HTTPError as error:
            raise DriverError(json.load(error)["value"]) from None

    def script(self, source, *arguments):
        return self.command("/execute/sync", {"script": source, "args": arguments})

    def text(self, within=SEEN):
        source = "return [...document.querySelectorAll(arguments[0])].map((it) => it.innerText).join('\\n')"
        return self.script(source, within)

    def preview_text(self):
        """What the preview's frame shows. It is empty while the frame is being replaced."""
        try:
            self.command("/frame", {"id": 0})
            return self.text("body")
        except DriverError:
            return ""
        finally:
            self.command("/frame", {"id": None})

    def sees(self, text, within=SEEN):
        eventually(lambda: text in self.text(within), lambda: f"{text!r} in {within} of:\n{self.text()}")

    def sees_on_page(self, text):
        """In the text that lies over the pictures of a document's pages."""
        shown = lambda: self.script("return [...document.querySelectorAll('.leaf text')].map((it) => it.textContent).join('')")
        eventually(lambda: text in shown(), lambda: f"{text!r} in:\n{shown()}\n{self.text()}")

    def stops_seeing(self, text, within=SEEN):
        eventually(lambda: text not in self.text(within), lambda: f"{text!r} to leave {within} of:\n{self.text()}")

    def act(self, find, action, body, what):
        def attempt():
            try:
                element = find()
                return element and self.command(f"/element/{next(iter(element.values()))}/{action}", body) is None
            except DriverError as error:
                # The page was drawn again in between.
                if error.args[0]["error"] not in ["stale element reference", "element not interactable"]:
                    raise

        eventually(attempt, lambda: f"{what!r} in:\n{self.text()}")

    def click(self, name, within=""):
        self.act(lambda: self.script(FIND_CONTROL, name, within), "click", {}, name)

    def press_on(self, selector):
        self.act(lambda: self.script("return document.querySelector(arguments[0])", selector), "click", {}, selector)

    def drag(self, selector, by=(0, 0), to=None):
        """From the middle of an element, by so many pixels or to the middle of another."""
        middle = "const box = document.querySelector(arguments[0]).getBoundingClientRect(); return [box.x + box.width / 2, box.y + box.height / 2]"
        start = self.script(middle, selector)
        end = self.script(middle, to) if to else [start[0] + by[0], start[1] + by[1]]
        first, half, last = ({"type": "pointerMove", "x": int(x), "y": int(y)} for x, y in [start, [(a + b) / 2 for a, b in zip(start, end)], end])
        steps = [first, {"type": "pointerDown", "button": 0}, half, last, {"type": "pointerUp", "button": 0}]
        self.command("/actions", {"actions": [{"type": "pointer", "id": "mouse", "actions": steps}]})

    def type(self, selector, text):
        """Types over what the field holds. The driver's own "clear" doesn't tell the page, which may draw the old text again."""
        source = "return document.querySelector(arguments[0] + ':not([readonly])')"
        for keys in [CONTROL + "a", text]:
            self.act(lambda: self.script(source, selector), "value", {"text": keys}, selector)

    def ask(self, task):
        self.type("textarea", task + ENTER)

    def choose(self, menu, item):
        self.click(f"{menu}:")
        self.click(item, ".menu-list")

    def select(self, label, option):
        source = """const list = [...document.querySelectorAll("label > select")].find((it) => it.parentNode.innerText.startsWith(arguments[0]));
            return [...(list?.options ?? [])].find((it) => it.text.replace(/\\s/g, " ") === arguments[1])"""
        self.act(lambda: self.script(source, label, option), "click", {}, option)

    def wait_for(self, promise, *arguments):
        return self.command("/execute/async", {"script": f"({promise}).then([...arguments].at(-1))", "args": arguments})

    def review(self, name):
        """Checks the screen against WCAG 2.2 AA in both themes. Pictures are saved if `KALFA_SCREENSHOTS` names a folder."""
        if not self.script("return 'axe' in window"):
            self.script(AXE.read_text())
        for theme in ["dark", "light"]:
            self.wait_for(SET_THEME, theme)
            eventually(lambda: self.script(f"return matchMedia('(prefers-color-scheme: {theme})').matches"), theme)
            violations = self.wait_for(FIND_VIOLATIONS)
            if folder := os.environ.get("KALFA_SCREENSHOTS"):
                time.sleep(0.3)
                Path(folder, f"{name}{'-dark' if theme == 'dark' else ''}.png").write_bytes(self.picture())
            assert violations == [], f"{name}, {theme}: {violations}"

    def picture(self):
        self.script(KEEP_REPAINTING)
        return base64.b64decode(self.command("/screenshot"))


def is_listening(port):
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0
