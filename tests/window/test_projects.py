import urllib.error
import urllib.request
from urllib.parse import urlsplit

import pytest
from support import eventually, is_running
from support.replies import run, say, write

APP = """import greeting
from flask import Flask

app = Flask(__name__)


@app.get("/")
def home():
    return f"<h1>{greeting.TEXT}</h1>"
"""


def test_a_package_is_installed_with_a_yes_and_its_server_is_previewed_and_stopped(window, model, folder, index):
    model.will(
        run(index.pip_install),
        write("app.py", APP),
        run(".venv/bin/python -m flask run --port 5871", wait_seconds=1),
        say("Your site is running."),
    )
    window.open(folder).ask("Make a site for my bakery")
    window.sees(f"Allow a connection to {index.host}?")
    window.review("host")
    assert index.visits == []
    window.click("Always for this folder")
    window.sees("Your site is running.")
    eventually(lambda: "Fresh simit today" in window.preview_text())
    window.click("Running", ".jobs")
    window.sees('"GET / HTTP/1.1" 200', ".jobs")
    window.review("preview")

    window.click("Stop this command")
    window.sees("The server has stopped.")
    eventually(lambda: not is_running("5871"))

    window.click("Settings")
    window.click("Commands")
    window.click("Remove", ".hosts")
    window.sees("None.", ".hosts")
    window.click("Close")
    model.will(run(f"curl -s {index.url}/greeting"), say("I wasn't allowed."))
    window.ask("Fetch it again")
    window.click("Don’t allow")
    window.sees("I wasn't allowed.")
    assert "/greeting" not in index.visits


def test_undo_stops_a_job_and_takes_back_what_it_did_after_the_task(window, model, folder):
    (folder / "menu.txt").write_text("simit")
    model.will(run("(until rm go; do sleep 0.05; done; rm menu.txt; sleep 86417) & touch made"), say("Started."))
    window.open(folder).ask("Start")
    window.sees("1 new file", ".receipt")
    (folder / "go").touch()
    eventually(lambda: not (folder / "menu.txt").exists())
    window.click("Undo", ".receipt")
    window.sees("menu.txt", "dialog")
    window.click("Undo")
    window.sees("2 changes undone", ".receipt")
    assert ([path.name for path in folder.iterdir()], is_running("86417")) == (["menu.txt"], False)


def test_a_page_is_previewed_live_and_reaches_neither_kalfa_nor_another_host(window, opened, model, folder, scratch, index):
    (scratch / "diary.txt").write_text("private")
    page = f"""<link rel=stylesheet href=css/style.css><h1>Poğaça</h1><img src="{index.url}/picture">
        <script>
          const tried = (name, work) => Promise.resolve().then(work).then(() => name + " worked", () => name + " refused");
          Promise.all([
            tried("host", () => fetch("{index.url}/fetch", {{mode: "no-cors"}})),
            tried("window", () => parent.document.title),
            tried("ipc", () => fetch("ipc://localhost/request", {{method: "POST"}})),
            tried("outside", async () => {{ if (!(await fetch("/%2e%2e%2fdiary.txt")).ok) throw 1 }}),
            tried("own", () => fetch("css/style.css")),
          ]).then((all) => document.body.append(all.join(", ")));
        </script>"""
    model.will(write("css/style.css", "h1 { color: teal }"), write("menü.html", page), say("Made."))
    window.open(folder).ask("Make a page")
    window.click("Preview", ".receipt")
    eventually(lambda: "own worked" in window.preview_text())
    assert "Poğaça host refused, window refused, ipc refused, outside refused" in " ".join(window.preview_text().split())

    (folder / "css/style.css").write_text("h1 { display: none }")
    eventually(lambda: (text := window.preview_text()) and "Poğaça" not in text)

    window.click("Open in browser")
    eventually(opened.exists)
    address = urlsplit(opened.read_text())
    direct = urllib.request.build_opener(urllib.request.ProxyHandler({}))
    by_number = f"http://127.0.0.1:{address.port}{address.path}"
    assert b"<h1>" in direct.open(urllib.request.Request(by_number, headers={"host": address.netloc})).read()
    with pytest.raises(urllib.error.HTTPError):
        direct.open(by_number)

    (folder / "menü.html").write_text(f"Leaving<script>location = '{index.url}/away'; document.write(' now')</script>")
    eventually(lambda: "Poğaça" not in (text := window.preview_text()) and "refused" not in text)
    window.review("page")
    assert index.visits == []


def test_a_document_opens_at_once_and_a_script_only_after_a_warning(window, opened, folder):
    (folder / "notes.txt").write_text("notes")
    (folder / "setup.sh").write_text("echo")
    (folder / "disguised.txt").symlink_to("setup.sh")
    window.open(folder).click("disguised.txt", ".file-rows")
    window.click("Open", ".stage")
    window.sees("is a program, or can hold one", "dialog")
    assert not opened.exists()
    window.click("Open anyway")
    eventually(lambda: opened.exists() and opened.read_text() == str(folder / "setup.sh"))
    window.click("Show in folder")
    eventually(lambda: opened.read_text() == str(folder))
    window.click("Close this view")
    window.click("notes.txt", ".file-rows")
    window.click("Open", ".stage")
    eventually(lambda: opened.read_text() == str(folder / "notes.txt"))


def test_a_missing_program_is_explained(window, model, folder):
    model.will(run("python2.1 script.py"), say("It is missing."))
    window.open(folder).ask("Run it")
    window.sees("Kalfa found no program called python2.1 on this computer.")
