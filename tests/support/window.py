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
        with socket.create_server(("127.0.0.1", 0)) as probe:
            port = probe.getsockname()[1]
        environment = {**self.environment, "TAURI_WEBVIEW_AUTOMATION": "true"}
        self.driver = subprocess.Popen(["WebKitWebDriver", f"--port={port}"], env=environment, start_new_session=True)
        self.url = f"http://127.0.0.1:{port}"
        eventually(lambda: is_listening(port), "WebDriver")
        options = {"binary": str(PROGRAMS / "kalfa"), "args": [str(argument) for argument in arguments]}
        session = self.command("/session", {"capabilities": {"alwaysMatch": {"webkitgtk:browserOptions": options}}})
        self.url += f"/session/{session['sessionId']}"
        eventually(self.text, "the page")
        return self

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

    def text(self, within="body"):
        source = "return [...document.querySelectorAll(arguments[0])].map((it) => it.innerText).join('\\n')"
        return self.script(source, within)

    def preview_text(self):
        """What the preview's frame shows. It is empty while the frame is being replaced."""
        try:
            self.command("/frame", {"id": 0})
            return self.text()
        except DriverError:
            return ""
        finally:
            self.command("/frame", {"id": None})

    def sees(self, text, within="body"):
        eventually(lambda: text in self.text(within), lambda: f"{text!r} in:\n{self.text(within)}")

    def stops_seeing(self, text, within="body"):
        eventually(lambda: text not in self.text(within), lambda: f"{text!r} to leave:\n{self.text(within)}")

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

    def type(self, selector, text):
        source = "return document.querySelector(arguments[0] + ':not([readonly])')"
        self.act(lambda: self.script(source, selector), "clear", {}, selector)
        self.act(lambda: self.script(source, selector), "value", {"text": text}, selector)

    def ask(self, task):
        self.type("textarea", task + ENTER)

    def choose(self, menu, item):
        self.click(f"{menu}:")
        self.click(item, ".menu-list")

    def screenshot(self, name):
        """Saves the window's picture if `KALFA_SCREENSHOTS` names a folder."""
        if folder := os.environ.get("KALFA_SCREENSHOTS"):
            drawn = "setTimeout(() => requestAnimationFrame(() => requestAnimationFrame(arguments[0])), 300)"
            self.command("/execute/async", {"script": drawn, "args": []})
            time.sleep(0.2)
            Path(folder, f"{name}.png").write_bytes(self.picture())

    def picture(self):
        return base64.b64decode(self.command("/screenshot"))


def is_listening(port):
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0
