"""The ceiling and the mode that the window shows are the ones that hold."""

from threading import Event

import pytest
from support.disk import execute
from support.replies import Refusal, Reply, say, write
from support.window import ENTER


def ten_cents(model):
    """Always writes another file, for 10 cents or what the output limit allows."""
    return lambda request: Reply(
        calls=write(f"{len(model.requests)}.txt", "x").calls, output_tokens=min(10_000, request.limit), input_tokens=1
    )


def spent(data):
    return execute(data / "history.db", "SELECT sum(cost) / 1e9 FROM ledger")[0][0]


@pytest.mark.parametrize("button", ["Continue", "Try again"])
def test_a_ceiling_chosen_between_two_runs_holds_lower_or_higher(window, model, folder, data, button):
    window.open(folder).choose("Ceiling", "$10")
    model.will(say("Thinking it over", hold=Event()) if button == "Continue" else Refusal(400, "no"))
    window.ask("Write files")
    if button == "Continue":
        window.sees("Thinking it over")
        window.click("Stop", ".task-box")
    window.sees(button, ".ending")
    window.choose("Ceiling", "$0.25")
    window.sees("of $0.25", ".meter")
    model.always = ten_cents(model)
    window.click(button, ".ending")
    window.sees("Paused at this task’s ceiling")
    assert 0.15 < spent(data) <= 0.25

    window.choose("Ceiling", "Another amount")
    window.type("[name=amount]", "0.60")
    window.review("another-amount")
    window.type("[name=amount]", "0.60" + ENTER)
    window.stops_seeing("Add $1", ".ending")
    window.click("Continue", ".ending")
    window.sees("Add $1", ".ending")
    assert 0.5 < spent(data) <= 0.6
    window.click("New task")
    window.sees("Up to $10", ".task-box")


def test_another_amount_replaces_the_old_one(window, display, folder):
    window.open(folder).choose("Ceiling", "Another amount")
    window.sees("Save", "dialog")
    display.press("5", "Return")
    window.sees("Up to $5.00", ".task-box")


def test_a_ceiling_that_is_lowered_holds_for_the_running_task(window, model, folder, data):
    go_on = Event()
    model.will(say("Starting", calls=write("a.txt", "a").calls, hold=go_on))
    model.always = ten_cents(model)
    window.open(folder).ask("Write files")
    window.sees("Starting")
    window.click("Ceiling:")
    window.review("ceiling-while-running")
    window.click("$0.25", ".menu-list")
    window.sees("Up to $0.25", ".task-box")
    go_on.set()
    window.sees("Paused at this task’s ceiling")
    assert spent(data) <= 0.25


def test_each_conversation_has_its_own_mode_after_a_restart_too(window, model, folder):
    window.open(folder).choose("Mode", "Ask first")
    model.will(write("a.txt", "a"))
    window.ask("Careful work")
    window.sees("May Kalfa")
    window.click("Stop", ".task-box")
    window.sees("You stopped this task")
    window.click("New task")
    window.choose("Mode", "Works on its own")
    window.sees("Works on its own", ".task-box")

    window.restart(folder).click("Careful work")
    window.sees("Ask first", ".task-box")
    model.will(write("a.txt", "a"))
    window.click("Continue")
    window.sees("May Kalfa")
    assert list(folder.iterdir()) == []


def test_look_only_holds_for_the_running_task(window, model, folder):
    go_on = Event()
    model.will(say("About to write", calls=write("a.txt", "a").calls, hold=go_on), say("I may only look."))
    window.open(folder).ask("Write")
    window.sees("About to write")
    window.choose("Mode", "Look only")
    window.sees("Look only", ".task-box")
    go_on.set()
    window.sees("I may only look.")
    assert list(folder.iterdir()) == [] and "Look only" in model.results[0]


def test_a_bill_past_the_ceiling_is_said(window, model, folder):
    model.will(say("Here you are.", output_tokens=300_000))
    window.open(folder).ask("Think hard")
    window.sees("cost more than its ceiling of $2.00")
    window.review("over-ceiling")
