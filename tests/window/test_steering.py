"""Stopping, adding to and answering a task while it runs."""

from threading import Event

import pytest
from support import eventually
from support.replies import run, say, write
from support.window import ENTER

HAS_FOCUS = "return document.activeElement.matches('.task-box textarea')"
FOCUS = "[...document.querySelectorAll('main button')].findLast((it) => it.innerText.trim() === arguments[0]).focus()"


def holding(window, model, folder, task="Write the menu"):
    """Starts a task whose first reply waits for the event that is returned."""
    go_on = Event()
    model.will(say("Let me begin", hold=go_on))
    window.open(folder).ask(task)
    window.sees("Let me begin")
    return go_on


def test_a_stopped_reply_stays_and_is_marked(window, model, folder):
    holding(window, model, folder)
    window.click("Stop", ".task-box")
    window.sees("You stopped this task")
    assert window.text(".reply").split() == "Let me begin Stopped here".split()
    window.review("stopped-reply")

    window.restart(folder).click("Write the menu")
    window.sees("Stopped here", ".reply")
    model.will(say("Here is the rest."))
    window.click("Continue")
    window.sees("Here is the rest.")
    assert window.text(".transcript").count("Let me begin") == 1


def test_a_double_click_on_start_or_add_acts_once_and_stops_nothing(window, display, model, folder):
    go_on = Event()
    model.will(say("Hello."), say("Let me begin", hold=go_on), say("It is in Turkish."))
    # The box has moved to the bottom by the second task, so the pointer stays on it.
    window.open(folder).ask("Hi")
    window.sees("Done", ".transcript")
    window.type("textarea", "Write the menu")
    display.click(window, "Start", ".task-box", times=2)
    window.sees("Let me begin")
    window.type("textarea", "In Turkish")
    display.click(window, "Add", ".task-box", times=2)
    window.sees("Joins at the next step")
    go_on.set()
    window.sees("It is in Turkish.")
    assert "You stopped" not in window.text() and len(model.requests) == 3
    assert [model.requests[-1].text.count(words) for words in ["Write the menu", "In Turkish"]] == [1, 1]


def test_a_queued_message_outlives_a_crash_and_its_task_is_offered(window, model, folder):
    holding(window, model, folder)
    window.ask("In Turkish, please")
    window.sees("Joins at the next step")
    window.restart().sees("This task was interrupted")
    window.sees("In Turkish, please", ".transcript")
    window.review("interrupted")
    model.will(say("Buyurun."))
    window.click("Continue")
    window.sees("Buyurun.")
    assert model.requests[-1].text.count("In Turkish, please") == 1


def test_only_what_still_waits_shows_as_queued_with_its_attachments(window, model, folder):
    (folder / "prices.txt").write_text("simit 20")
    go_on = holding(window, model, folder)
    model.will(*[write(f"{number}.txt", "") for number in range(38)], say("All are written."))
    window.ask("The early wish")
    window.sees("The early wish", ".queued")
    go_on.set()
    window.sees("38 new files", ".receipt")

    window.click("New task")
    window.click("Write the menu", ".conversations")
    window.sees("Show earlier messages")
    model.will(say("One more thing", hold=Event()))
    window.ask("Go on")
    window.sees("One more thing")
    assert window.text(".queued") == ""
    window.ask("Use @prices.txt for it")
    window.sees("prices.txt", ".queued + .attachments")
    window.review("queued-attachment")

    window.click("New task")
    window.click("Write the menu", ".conversations")
    window.sees("prices.txt", ".queued + .attachments")
    assert window.text(".queued").split() == "Use @prices.txt for it Joins at the next step".split()


def test_a_background_job_shows_how_it_ended(window, model, folder):
    failing = "until [ -e go ]; do sleep 0.05; done; echo no $((6 * 7))nd oven >&2; exit 3"
    model.will(run(failing, wait_seconds=1), say("It is baking."))
    window.open(folder).ask("Bake")
    window.sees("It is baking.")
    window.sees("It goes on in the background.")
    (folder / "go").touch()
    window.sees("It ended with an error", ".job-fate")
    window.sees("no 42nd oven", ".job-fate")
    window.review("job-failed")

    model.will(run("sleep 86432", wait_seconds=1), say("It is resting."))
    window.ask("Rest")
    window.sees("It is resting.")
    window.click("Stop this command")
    window.sees("It was stopped.")
    assert "goes on" not in window.text()
    window.review("job-stopped")

    window.restart(folder).click("Bake")
    window.sees("It is resting.")
    assert "goes on" not in window.text()


def test_a_task_that_waits_in_another_folder_marks_the_folder_menu(window, model, folder, scratch):
    mark = "return document.querySelector('[aria-label^=Folder] .dot')?.parentElement.ariaLabel"
    (scratch / "invoices").mkdir()
    window.open(scratch / "invoices").sees("What should Kalfa do")
    go_on = Event()
    model.will(say("Baking", calls=write("bread", "").calls, hold=go_on), say("Baked."))
    window.restart(folder).choose("Mode", "Ask first")
    window.ask("Bake")
    window.sees("Baking")
    window.choose("Folder", "invoices")
    window.sees("What should Kalfa do in invoices?")
    assert window.script(mark) is None
    go_on.set()
    assert "A task in another folder is waiting for you" in eventually(lambda: window.script(mark), "the mark")
    window.click("Folder:")
    window.sees("bakery\nWaiting for you", ".menu-list")
    window.review("folder-waiting")

    window.click("bakery", ".menu-list")
    window.click("Bake", ".conversations")
    window.click("Allow")
    window.sees("Done", "[role=log]")
    window.choose("Folder", "invoices")
    window.sees("What should Kalfa do in invoices?")
    assert window.script(mark) is None


def test_the_focus_returns_to_the_task_box_after_stop_continue_and_allow(window, display, model, folder):
    def press(name, key, outcome):
        window.script(FOCUS, name)
        assert not window.script(HAS_FOCUS)
        display.press(key)
        window.sees(outcome)
        eventually(lambda: window.script(HAS_FOCUS), f"the focus after {name}")

    model.will(say("Let me begin", hold=Event()), write("a.txt", "a"), write("b.txt", "b"), say("Written."))
    window.open(folder).choose("Mode", "Ask first")
    window.ask("Write")
    window.sees("Let me begin")
    press("Stop", "Return", "You stopped this task")
    press("Continue", "space", "May Kalfa create a.txt?")
    press("Allow", "Return", "May Kalfa create b.txt?")
    press("Don’t allow", "space", "Written.")
    display.write("Thanks")
    eventually(lambda: window.script("return document.querySelector('textarea').value") == "Thanks")


@pytest.mark.parametrize("task", ["Add up @Budget 2026 for me", "Add up @Budget 2026.csv, please"])
def test_a_name_typed_after_an_at_sign_is_attached(window, model, folder, task):
    (folder / "Budget 2025.csv").write_text("flour,1111\n")
    (folder / "Budget 2026.csv").write_text("flour,2222\n")
    model.will(say("Added up."))
    window.open(folder).ask(task)
    window.sees("Added up.")
    assert window.text(".transcript .attachments").strip() == "Budget 2026.csv"
    assert "2222" in model.requests[0].text and "1111" not in model.requests[0].text


def test_the_list_of_files_follows_a_name_past_its_space(window, display, folder):
    for name in ["Budget 2025.csv", "Budget 2026.csv"]:
        (folder / name).write_text("flour,1\n")
    window.open(folder).type("textarea", "Add up @Budget 2026")
    eventually(lambda: window.text(".mention").strip() == "Budget 2026.csv", lambda: window.text(".mention"))
    window.review("mention")
    display.press("Return")
    window.sees("Budget 2026.csv", ".task-box .attachments")


def test_a_conversation_is_found_by_its_attachment(window, model, folder):
    (folder / "Işık invoice.txt").write_text("flour")
    model.will(say("Hello."), say("It is for flour."))
    window.open(folder).ask("Greet me")
    window.sees("Hello.")
    window.click("New task")
    window.type("textarea", "@invoice")
    window.click("Işık invoice.txt", ".mention")
    window.sees("Işık invoice.txt", ".task-box .attachments")
    window.ask("What is this for?")
    window.sees("It is for flour.")
    window.type("nav [type=search]", "isik")
    window.stops_seeing("Greet me", "nav")
    assert "What is this for?" in window.text(".conversations")


def test_a_running_conversation_is_renamed_and_keeps_the_name(window, model, folder):
    go_on = holding(window, model, folder)
    window.click("This conversation")
    window.click("Rename")
    window.type("[name=title]", "Spring menu" + ENTER)
    window.sees("Spring menu", "h1")
    assert "Working" in window.text(".conversations")
    go_on.set()
    window.sees("Done", ".transcript")
    assert window.text("h1") == "Spring menu"
    window.restart(folder).sees("Spring menu", ".conversations")
    window.type("nav [type=search]", "nothing like it")
    window.stops_seeing("Spring menu", ".conversations")
    window.type("nav [type=search]", "spring")
    window.sees("Spring menu", ".conversations")
