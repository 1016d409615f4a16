import shlex

import pytest
from support import eventually
from support.model import KEY
from support.replies import say
from support.tools import UNRELIABLE
from support.window import ENTER

CHIP = "[aria-label^=Model\\:]"


@pytest.fixture
def connected(window, environment, bus, folder):
    """The open window, with Anthropic's key in the keyring."""
    del environment["ANTHROPIC_API_KEY"]
    bus.start_keyring()
    window.open(folder).type("[name=key]", KEY + ENTER)
    window.sees("What should Kalfa do")
    return window


@pytest.fixture
def server(scratch):
    """The command of a tool server that starts only with `OVEN=hot`."""
    (scratch / "server.py").write_text(f"import os\nassert os.environ.get('OVEN') == 'hot'\n{UNRELIABLE}")
    return shlex.join(["/usr/bin/python3", str(scratch / "server.py")])


@pytest.fixture
def tools(window, bus, folder):
    """The window, at its tool servers."""
    bus.start_keyring()
    window.open(folder).click("Settings")
    window.click("Tools")
    return window


def add_server(window, name, command, variables="OVEN=hot"):
    window.click("Add a server…")
    for field, text in [("name", name), ("target", command), ("secrets", variables)]:
        window.type(f"[name={field}]", text)
    window.click("Add", "form")


def servers(window):
    return window.text("dialog .rows > * > .row strong").split()


def test_a_second_provider_leaves_the_model_alone_and_the_chip_names_its_provider(connected, model):
    window, before = connected, connected.text(CHIP).strip()
    window.click("Settings")
    window.click("Connect…", ".provider:nth-child(2)")
    window.type("dialog [name=key]", KEY + ENTER)
    window.sees("Key saved", ".provider:nth-child(2)")
    window.click("Close")
    window.sees(f"{before} · Anthropic", CHIP)
    window.review("two-providers")
    model.will(say("Hello."))
    window.ask("Hi")
    window.sees("Hello.")
    assert model.requests[0].body["model"] == "claude-sonnet-5-6"


def test_a_task_without_a_key_asks_for_one(connected, model):
    window = connected
    model.will(say("Hello."), say("Hello again."))
    window.ask("Hi")
    window.sees("Done", ".transcript")
    window.click("Settings")
    window.click("Remove", ".provider:nth-child(1)")
    window.sees("Not connected", ".provider:nth-child(1)")
    window.click("Close")
    window.ask("Still there?")
    window.sees("Kalfa has no key for Anthropic")
    window.review("no-key")
    window.click("Add a key")
    window.click("Connect…", ".provider:nth-child(1)")
    window.type("dialog [name=key]", KEY + ENTER)
    window.sees("Key saved", ".provider:nth-child(1)")
    window.click("Close")
    window.click("Start", ".task-box")
    window.sees("Hello again.")
    assert "Still there?" in model.requests[-1].text and "has no key" not in window.text()


def test_a_used_server_name_is_asked_about_before_it_is_replaced(tools, bus, server):
    add_server(tools, "oven", f"{server} first")
    tools.sees("3 tools")
    add_server(tools, "oven", f"{server} second")
    tools.sees("There is already a server named oven")
    tools.review("server-name-used")
    assert "first" in "".join(bus.secrets()) and "second" not in "".join(bus.secrets())
    tools.click("Replace it")
    tools.sees("Add a server…")
    assert servers(tools) == ["oven"]
    assert "second" in "".join(bus.secrets()) and "first" not in "".join(bus.secrets())


def test_a_server_that_fails_is_edited_until_it_works(tools, server):
    add_server(tools, "oven", server, "OVEN=cold")
    tools.sees("Not working")
    advice = tools.text("dialog")
    tools.click("Edit")
    tools.type("[name=secrets]", "OVEN=hot")
    tools.review("server-edit")
    tools.click("Save")
    tools.sees("3 tools")
    assert servers(tools) == ["oven"] and "Not working" not in tools.text("dialog")
    assert "add it again" not in advice


def test_a_double_click_removes_one_server_and_that_can_be_undone(tools, display, server):
    for count, name in enumerate(["oven", "till"], 1):
        add_server(tools, name, server)
        eventually(lambda: tools.text("dialog").count("3 tools") == count, tools.text)
    display.click(tools, "Remove", "dialog .rows > :first-child", times=2)
    tools.sees("oven was removed.")
    tools.review("server-removed")
    assert servers(tools) == ["till"]
    tools.click("Undo")
    eventually(lambda: servers(tools) == ["oven", "till"], tools.text)
    # It starts only if its variable came back too.
    tools.click("Check", ".rows > :first-child")
    tools.sees("Connected", "dialog .rows > :first-child")


def test_instructions_are_saved_when_they_are_left(window, display, model, folder):
    typed = "return document.querySelector('[name=instructions]')?.value"
    window.open(folder).click("Settings")
    window.click("General")
    window.type("[name=instructions]", "Write amounts in euros.")
    window.click("About")
    window.sees("Diagnostics")
    window.click("General")
    eventually(lambda: window.script(typed) == "Write amounts in euros.")
    window.click("Close")

    window.choose("Folder", "Instructions for this folder")
    window.type("[name=instructions]", "Never touch the recipes.")
    display.press("Escape")
    eventually((folder / "AGENTS.md").exists)
    model.will(say("Understood."))
    window.ask("Hi")
    window.sees("Understood.")
    assert all(words in str(model.requests[0].body) for words in ["amounts in euros", "Never touch the recipes"])


def test_a_change_of_language_keeps_the_conversation_and_what_was_typed(window, model, folder):
    value = "return document.querySelector(arguments[0])?.value"
    model.will(say("Hello there."))
    window.open(folder).ask("Hi")
    window.sees("Done", ".transcript")
    window.type("textarea", "Half a thought")
    window.click("Settings")
    window.click("General")
    window.type("[name=instructions]", "Be brief.")
    window.click("Türkçe")
    window.sees("Ayarlar", "dialog")
    eventually(lambda: window.script(value, "[name=instructions]") == "Be brief.", "the instructions")
    window.click("Kapat")
    window.sees("Hello there.", ".transcript")
    eventually(lambda: window.script(value, ".task-box textarea") == "Half a thought", "the draft")


def test_welcome_offers_the_languages(window, environment):
    del environment["ANTHROPIC_API_KEY"]
    window.open().sees("Welcome to Kalfa")
    window.click("Türkçe")
    window.sees("Kalfa’ya hoş geldiniz")
    assert window.text("dialog") == ""
    window.review("welcome-tr")
    window.restart().sees("Kalfa’ya hoş geldiniz")
    window.click("English")
    window.sees("Welcome to Kalfa")
