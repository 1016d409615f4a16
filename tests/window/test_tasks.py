from threading import Event

from support import PATIENCE, eventually, is_running
from support.replies import Refusal, call, run, say, write


def test_ask_first_shows_the_facts_and_obeys_the_answer(window, model, folder):
    (folder / "menu.html").write_text("<li>Simit ₺20</li>\n")
    window.open(folder).choose("Mode", "Ask first")
    window.sees("Ask first", ".task-box")
    model.will(
        call("read_file", path="menu.html"),
        call("edit_file", path="menu.html", old_text="₺20", new_text="₺25"),
        run("rm menu.html"),
        say("I changed the price."),
    )
    window.ask("Raise the price")
    window.sees("May Kalfa change menu.html?", ".question")
    window.sees("Waiting for you", ".conversations")
    window.review("question")
    assert "₺20" in (folder / "menu.html").read_text()
    window.click("Allow")
    window.sees("rm menu.html", ".question")
    window.click("Don’t allow")
    window.sees("I changed the price.")
    window.sees("Didn’t run a command")
    assert (folder / "menu.html").read_text() == "<li>Simit ₺25</li>\n"


def test_output_is_live_and_stop_ends_every_process(window, model, folder):
    model.will(run("echo started $((6 * 7)); setsid sleep 86411 & trap '' TERM; sleep 86411"))
    window.open(folder).ask("Wait")
    window.sees("started 42", ".live-output")
    window.review("live-output")
    window.click("Stop")
    window.sees("You stopped this task")
    assert not is_running("86411")

    model.will(say("Half a thou", hold=Event()))
    window.click("Continue")
    window.sees("Half a thou")
    window.click("Stop")
    assert model.hung_up.wait(PATIENCE)


def test_the_step_limit_pauses_until_continue(window, model, folder):
    model.will(*[write(f"{number}.txt", "") for number in range(50)], say("All fifty are there."))
    window.open(folder).ask("Make files")
    window.sees("Paused at the step limit")
    window.review("step-limit")
    assert len(model.requests) == 50
    window.click("Continue")
    window.sees("All fifty are there.")
    window.stops_seeing("Paused")


def test_a_retry_counts_down_and_a_retired_model_can_be_replaced(window, model, folder):
    model.listed = [{"id": "claude-opus-5-6"}, {"id": "claude-newer", "display_name": "Claude Newer"}]
    model.will(Refusal(429, "slow down", {"retry-after": "200"}))
    window.open(folder).ask("Hi")
    window.sees("Too many requests went to Anthropic in a short time. Trying again in")
    window.review("retry")
    window.click("Stop")

    model.will(Refusal(404, "model: not found"), say("Hello again."))
    window.click("Continue")
    window.sees("has been retired")
    assert "404" not in window.text(".transcript")
    window.sees("Switch to Claude Haiku 5.5 and continue")
    window.review("failure")
    window.click("Choose a model")
    window.sees("Claude Newer", "dialog")
    window.review("models")
    window.click("Claude Newer")
    window.sees("Claude Newer", ".task-box")
    window.click("Try again")
    window.sees("Hello again.")
    assert model.requests[-1].body["model"] == "claude-newer"


def test_after_a_crash_the_conversation_goes_on_and_no_call_runs_twice(window, model, folder):
    model.will(run("echo once >> count.txt; sleep 86412"), say("Carrying on."))
    window.open(folder).ask("Count")
    eventually((folder / "count.txt").exists)
    window.restart().sees("This task was interrupted")
    window.click("Continue")
    window.sees("Carrying on.")
    assert (folder / "count.txt").read_text() == "once\n"
    assert not is_running("86412")


def test_a_task_of_the_cli_shows_in_the_open_window(window, cli, model, folder):
    window.open(folder).sees("What should Kalfa do")
    model.will(write("note.txt", "hi"), say("Written from a script."))
    assert cli.run(task="Write a note").code == 0
    window.click("Write a note", ".conversations")
    window.sees("Written from a script.")


def test_without_a_sandbox_the_window_says_so_and_asks(window, environment, model, folder):
    environment["KALFA_BWRAP"] = "/nowhere/bwrap"
    window.open(folder).sees("Commands are not sandboxed", ".dock")
    model.will(run("echo hi > hi.txt"), say("Finished."))
    window.ask("Go")
    window.sees("Run a command without the sandbox?")
    window.review("no-sandbox")
    window.click("Allow")
    window.sees("Finished.")
    assert (folder / "hi.txt").exists()


def test_a_damaged_history_is_explained_and_kept(window, data, folder):
    data.mkdir()
    (data / "history.db").write_bytes(b"not a database " * 100)
    window.open(folder).sees("history is damaged")
    window.review("damaged-history")
    window.click("Start a new history")
    window.sees("What should Kalfa do in bakery?")
    assert [path.read_bytes() for path in data.glob("history-damaged-*.db")] == [b"not a database " * 100]
