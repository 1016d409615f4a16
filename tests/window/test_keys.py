import pytest
from support.model import KEY
from support.replies import say
from support.window import ENTER


@pytest.fixture(autouse=True)
def no_key_in_the_environment(environment):
    del environment["ANTHROPIC_API_KEY"]


@pytest.mark.parametrize("keyring", ["absent", "locked with a key", "locked and empty"])
def test_without_a_usable_keyring_a_key_lasts_until_quit(window, bus, model, folder, scratch, keyring):
    if keyring != "absent":
        bus.start_keyring()
    if keyring == "locked with a key":
        window.open(folder).type("[name=key]", KEY + ENTER)
        window.sees("What should Kalfa do")
    if keyring != "absent":
        bus.lock_keyring()
    # An empty keyring shows that it is locked only when something is to be saved.
    window.restart(folder).type("[name=key]", KEY + (ENTER if keyring == "locked and empty" else ""))
    window.sees("has no keyring" if keyring == "absent" else "keyring is locked")
    window.review(f"keyring {keyring}")
    window.click("Use until I quit")
    model.will(say("Hello there."))
    window.ask("Hi")
    window.sees("Hello there.")

    window.restart().sees("Welcome to Kalfa")
    assert not any(KEY.encode() in path.read_bytes() for path in scratch.rglob("*") if path.is_file())


def test_keys_share_one_item_that_the_cli_uses_and_can_be_removed(window, bus, cli, model, folder):
    bus.start_keyring()
    window.open(folder).type("[name=key]", KEY + ENTER)
    window.sees("What should Kalfa do")
    window.click("Settings")
    window.click("Connect…", ".provider:nth-child(2)")
    window.type("dialog [name=key]", KEY + ENTER)
    window.sees("Key saved", ".provider:nth-child(2)")
    assert [secret.count(KEY) for secret in bus.secrets()] == [2]

    model.will(say("Hello"))
    assert cli.run("--provider", "anthropic").receipt["status"] == "done"

    window.click("Remove", ".provider:nth-child(1)")
    window.sees("Not connected", ".provider:nth-child(1)")
    assert [secret.count(KEY) for secret in bus.secrets()] == [1]


def test_a_server_on_this_computer_needs_no_key(window, model, folder):
    model.needs_key = False
    window.open(folder).click("Other server")
    window.click("Connect")
    model.will(say("Hello from here."))
    window.ask("Hi")
    window.sees("Hello from here.")
    assert model.requests[0].body["model"] == "test-model"
    window.sees("On this computer", ".meter")
