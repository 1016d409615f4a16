import csv
from datetime import date, timedelta
from threading import Event

from support import eventually
from support.disk import execute
from support.replies import Reply, call, say, write
from support.window import ENTER


def costly(path):
    """Writes a file in a reply of 20 cents, unless the output limit cuts it."""
    calls = [("write_file", {"path": path, "content": path})]

    def reply(request):
        ending = "cut" if request.limit < 20_000 else "whole"
        return Reply(calls=calls, output_tokens=min(20_000, request.limit), ending=ending)

    return reply


def test_a_task_pauses_at_its_ceiling_and_finishes_with_a_dollar_more(window, model, folder):
    window.open(folder).choose("Ceiling", "$0.50")
    window.sees("Up to $0.50", ".task-box")
    model.will(*[costly(f"{number}.txt") for number in [1, 2, 3, 3, 4]], say("All four are written."))
    window.ask("Write four files")
    window.sees("Paused at this task’s ceiling")
    assert [label in window.text(".ending") for label in ["Stop and keep", "Undo"]] == [True, True]
    window.review("ceiling")
    assert len(list(folder.iterdir())) == 2

    window.click("Add $1 and continue")
    window.sees("All four are written.")
    window.sees("of $1.50", ".meter")
    window.sees("4 new files", ".receipt")


def test_the_month_has_its_own_ceiling_and_a_pause_can_be_kept(window, model, folder):
    window.open(folder).click("Settings")
    window.type("[name=month_cost]", "lots")
    window.sees("Enter an amount", "dialog")
    window.type("[name=month_cost]", "0,15" + ENTER)
    window.review("ceilings")
    window.click("Close")
    window.sees("Limit $0.15", ".sidebar")
    model.will(costly("a.txt"))
    window.ask("Write")
    window.sees("Paused at this month’s ceiling")
    window.click("Stop and keep")
    window.sees("You stopped this task")
    # What is left buys only the start of a reply.
    model.will(costly("a.txt"))
    window.click("Continue")
    window.sees("Paused at this month’s ceiling")
    model.replies.clear()
    model.will(say("Finished."))
    window.click("Add $1 to this month and continue")
    window.sees("Finished.")
    window.sees("Limit $1.15", ".sidebar")


def test_spend_is_reported_and_exported_as_text(window, display, model, folder, scratch):
    model.will(say("Hi.", cached_tokens=90_000), say("Hi again."))
    window.open(folder).ask("Hi")
    window.sees("Hi.")
    window.choose("Model", "All models")
    window.type("dialog [type=search]", "=cmd()")
    window.click("Use “=cmd()”")
    window.sees("can’t keep a ceiling in dollars")
    window.sees("Up to 1M tokens", ".task-box")
    window.review("no-price")
    window.click("Enter its price")
    window.type("[name=input]", "100")
    window.type("[name=output]", "1000" + ENTER)
    window.stops_seeing("can’t keep a ceiling")
    window.ask("Hi")
    window.sees("This task $0.20", ".meter")

    window.click("This month")
    for text in ["$0.21", "Caching saved $0.17", "bakery", "claude-sonnet-5-6"]:
        window.sees(text, ".spend")
    window.click("Model:")
    window.review("spend")
    window.click("Export as CSV…")
    display.save_file(scratch / "spend.csv", "Export spend")
    window.sees("Exported.")
    rows = list(csv.DictReader((scratch / "spend.csv").read_text("utf-8-sig").splitlines()))
    assert [(row["model"], row["cost_usd"]) for row in rows] == [("claude-sonnet-5-6", "0.012000"), ("'=cmd()", "0.200000")]


def test_a_message_joins_the_running_task_and_a_result_shows_on_its_receipt(window, model, folder):
    go_on = Event()
    report = {"summary": "The menu is in Turkish.", "changed_files": ["menü.txt"], "confidence": 85}
    model.will(say("I would write it in English.", hold=go_on), write("menü.txt", "simit"), call("submit_result", **report))
    window.open(folder).click("Model:")
    window.click("High")
    window.sees("High", ".efforts [aria-pressed=true]")
    window.review("model-menu")
    window.click("Model:")
    window.ask("Write the menu")
    window.sees("in English")
    window.ask("In Turkish, please")
    window.sees("Joins at the next step")
    window.review("queued")
    go_on.set()
    window.sees("The model’s own confidence: 85%", ".receipt")
    window.review("result")
    assert ["In Turkish" in request.text for request in model.requests] == [False, True, True]
    assert model.requests[0].body["output_config"] == {"effort": "high"}
    assert window.text(".transcript").count("In Turkish, please") == 1


def test_the_transcript_keeps_what_was_compacted(window, model, folder):
    (folder / "a.txt").write_text("some words in a line\n" * 400)
    model.listed = [{"id": "claude-sonnet-5-6", "max_input_tokens": 10_000}]
    read = [("read_file", {"path": "a.txt"})]
    model.will(say("First look.", calls=read), Reply(calls=read, input_tokens=8000), say("It was read twice."))
    model.will(say("Finished.", input_tokens=2400))
    window.open(folder).ask("Read")
    window.click("Earlier steps were summarised")
    for text in ["First look.", "It was read twice.", "Finished.", "Context 25% full"]:
        window.sees(text)


def test_tasks_in_two_folders_run_side_by_side(window, model, folder, scratch):
    (scratch / "invoices").mkdir()
    window.open(scratch / "invoices").sees("What should Kalfa do")
    go_on = Event()
    model.will(say("Baking", calls=[("write_file", {"path": "bread", "content": ""})], hold=go_on))
    window.restart(folder).ask("Bake")
    window.sees("Baking")
    window.choose("Folder", "invoices")
    window.sees("What should Kalfa do in invoices?")
    model.will(write("sum", ""), say("Added up."), say("Baked."))
    window.ask("Add up")
    window.sees("Added up.")
    go_on.set()
    eventually((folder / "bread").exists)
    assert (scratch / "invoices" / "sum").exists()


def test_a_double_click_adds_one_dollar(window, display, model, folder):
    finish = Event()
    window.open(folder).choose("Ceiling", "$0.25")
    window.sees("Up to $0.25", ".task-box")
    model.will(costly("a.txt"), costly("b.txt"))
    window.ask("Write two files")
    window.sees("Paused at this task’s ceiling")
    window.sees("1 new file", ".receipt")
    model.replies.clear()
    model.will(say("Nearly there", hold=finish))
    display.click(window, "Add $1", ".ending", times=2)
    window.sees("Nearly there")
    finish.set()
    window.sees("Done", "[role=log]")
    window.sees("of $1.25", ".meter")
    assert window.text(".danger, dialog") == ""


def test_a_pause_for_the_month_gives_its_figures_and_goes_on_once_the_ceiling_is_raised(window, model, folder):
    window.open(folder).click("Settings")
    window.type("[name=month_cost]", "0.25" + ENTER)
    window.click("Close")
    window.sees("Limit $0.25", ".sidebar")
    model.will(costly("a.txt"), costly("b.txt"))
    window.ask("Write")
    window.sees("Paused at this month’s ceiling")
    spent = window.text(".month strong")
    window.sees(f"This month: {spent} of $0.25.", ".ending")
    assert spent.startswith("$0.2") and "Continue" not in window.text(".ending")
    window.review("month-paused")

    window.click("Change the ceiling")
    window.type("[name=month_cost]", "5" + ENTER)
    window.click("Close")
    window.sees(f"This month: {spent} of $5.00.", ".ending")
    window.review("month-raised")
    model.replies.clear()
    model.will(say("Finished."))
    window.click("Continue", ".ending")
    window.sees("Finished.")
    assert "Limit $5.00" in window.text(".sidebar")


def test_an_earlier_month_is_listed_by_task_and_exported_alone(window, display, cli, model, folder, data, scratch):
    model.will(say("Added up.", output_tokens=20_000), say("Sorted."), say("Written."))
    cli.run(task="Add up the invoices")
    cli.run(task="=Sort the photos")
    day = date.today().replace(day=1) - timedelta(days=10)
    execute(data / "history.db", f"UPDATE ledger SET day = '{day}', at = strftime('%s', '{day} 12:00') * 1000")
    cli.run(task="Write the menu")

    window.open(folder).click("This month")
    window.sees("Write the menu", ".spend")
    assert "invoices" not in window.text(".spend")
    window.click("Earlier month")
    window.sees("By task\nAdd up the invoices\n21K tokens\n$0.20\n=Sort the photos", ".spend")
    assert "Write the menu" not in window.text(".spend")
    window.review("spend-by-task")
    window.click("Export as CSV…")
    display.save_file(scratch / "spend.csv", "Export spend")
    window.sees("Exported.")
    rows = csv.DictReader((scratch / "spend.csv").read_text("utf-8-sig").splitlines())
    assert [(row["time"][:7], row["title"]) for row in rows] == [(f"{day:%Y-%m}", title) for title in ["Add up the invoices", "'=Sort the photos"]]
