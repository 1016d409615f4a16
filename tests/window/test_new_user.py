from threading import Event

from support.model import KEY
from support.replies import call, run, say, write
from support.window import ENTER

APP = """from flask import Flask, jsonify

app = Flask(__name__)


@app.get("/")
def home():
    return jsonify(bakery="open")
"""
TEST = """from app import app


def test_home_returns_json():
    assert app.test_client().get("/").get_json() == {"bakery": "open"}
"""
TASK = "Make a Flask app whose / returns JSON, with a pytest test"


def test_a_new_user_gets_a_tested_flask_app_and_finds_it_after_a_restart(
    window, environment, bus, display, model, folder, data
):
    del environment["ANTHROPIC_API_KEY"]
    bus.start_keyring()
    window.open().sees("Welcome to Kalfa")
    window.review("welcome")

    window.type("[name=key]", "sk-mistyped-key" + ENTER)
    window.sees("The key was not accepted by Anthropic")
    window.review("wrong-key")
    assert bus.secrets() == []
    window.type("[name=key]", f"  {KEY} ")
    window.click("Connect")
    window.sees("Where should Kalfa work?")
    window.review("no-folder")

    window.click("Choose a folder…")
    display.pick_folder(folder)
    window.sees("What should Kalfa do in bakery?")
    window.sees("This folder is empty.", ".panel")
    window.review("empty-folder")

    finish = Event()
    model.will(
        say("I’ll look at the folder first.", thinking="It may be empty.", calls=[("list_files", {})]),
        write("app.py", APP),
        write("tests/test_app.py", TEST),
        run("/usr/bin/python3 -m pytest -q"),
        say("Your app is in `app.py`, and **its test passes**.", hold=finish),
    )
    window.ask(TASK)
    window.sees("its test passes", ".live strong")
    for line in ["Looked through the folder", "Created app.py", "Created tests/test_app.py", "Ran a command"]:
        window.sees(line, ".calls")
    assert "1 passed" in model.results[-1]
    window.sees("app.py", ".file-rows")
    window.click("tests", ".file-rows")
    window.sees("test_app.py", ".file-rows")
    window.click("Back from tests")
    window.stops_seeing("test_app.py", ".file-rows")
    # Each reply is 1,000 tokens at $2 a million and 100 at $10.
    window.sees("This task $0.01of $2.00\n4.4K tokens", ".meter")
    window.review("running")

    finish.set()
    window.sees("This task $0.02of $2.00\n5.5K tokens", ".meter")
    window.click("Ran a command")
    window.sees("1 passed", ".calls")
    window.click("app.py", ".file-rows")
    window.sees('jsonify(bakery="open")', ".stage")
    window.review("done")
    assert (folder / "app.py").read_text() == APP

    window.restart()
    window.click(TASK, ".conversations")
    window.sees("its test passes", ".transcript")
    model.will(call("read_file", path="app.py"), say("It answers with JSON."))
    window.ask("What does it do?")
    window.sees("It answers with JSON.")
    window.sees("Conversation $0.02, 7.7K tokens", ".meter")
    assert TASK in model.requests[-1].text

    window.click("Settings")
    window.sees("Key saved in the keyring")
    window.review("settings")
    assert [KEY in secret for secret in bus.secrets()] == [True]
    assert KEY not in window.script("return document.documentElement.outerHTML")
    files = [path for path in data.parent.rglob("*") if path.is_file()]
    assert [path for path in files if KEY.encode() in path.read_bytes()] == []
