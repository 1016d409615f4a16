import json
import threading

from support import eventually
from support.model import KEY
from support.replies import Refusal, read, say, write


def test_a_sample_folder_and_a_suggestion_start_a_first_task(window, model, scratch):
    window.open().sees("Where should Kalfa work?")
    window.review("choose-folder")
    window.click("Try a sample folder")
    window.sees("Merge the tables")
    window.review("suggestions")
    model.will(read("invoices/invoice-102.docx"), say("Here it is"))
    window.click("Make a spreadsheet of the documents")
    window.sees("Here it is")
    assert "| Butter, 20 kg | 168.00 |" in model.results[0] and (scratch / "home/Kalfa sample/budget.xlsx").exists()


def test_conversations_are_searched_renamed_exported_and_deleted(window, display, cli, model, folder, data, scratch):
    model.will(say("Flour is dearer"), write("a.txt", "x"), say("IŞIK söndü <img src=x> `<b>`"))
    cli.run(task="Prices")
    cli.run(task="Lamps *now*")
    window.open(folder).type("nav [type=search]", "isik lamps")
    window.stops_seeing("Prices", "nav")
    window.click("Lamps")
    window.click("This conversation")
    window.review("conversation-menu")
    window.click("Rename")
    window.type("[name=title]", "Shop lights")
    window.review("rename")
    window.click("Save")
    window.sees("Shop lights", "h1")

    for kind, name in [("Markdown", "out.md"), ("JSON", "out.json")]:
        window.click("This conversation")
        window.click(f"Export as {kind}")
        display.save_file(scratch / name, "Export conversation")
        eventually((scratch / name).exists)
    exported = (scratch / "out.md").read_text()
    assert all(part in exported for part in ["# Shop lights", r"> Lamps \*now\*", "- Created a.txt", r"\<img src=x> `<b>`"])
    assert json.loads((scratch / "out.json").read_text())["entries"][0]["event"]["text"] == "Lamps *now*"

    window.click("This conversation")
    window.click("Delete")
    window.review("delete")
    window.click("Delete", ".buttons")
    window.sees("No conversation in this folder has these words")
    assert [conversation["title"] for conversation in cli.conversations()] == ["Prices"]
    assert (folder / "a.txt").exists() and not any("söndü".encode() in file.read_bytes() for file in data.glob("history*"))


def test_a_draft_survives_a_crash(window, folder, data):
    window.open(folder).type("textarea", "Half a thought")
    eventually(lambda: any(b"Half a thought" in file.read_bytes() for file in data.glob("history*")))
    window.restart(folder)
    eventually(lambda: window.script("return document.querySelector('textarea').value") == "Half a thought")


def test_code_is_highlighted_and_copied_and_text_keeps_its_direction(window, display, model, folder):
    model.will(say('مرحبا بالعالم\n\n```python\nif "<b>":\n    print(12)  # twelve\n```\n\n| a | b |\n|---|---|\n| 1 | 2 |'))
    window.open(folder).ask("Show code")
    window.sees("if", ".hljs-keyword")
    window.review("code")
    window.click("Copy", ".code-block")
    eventually(lambda: display.clipboard() == 'if "<b>":\n    print(12)  # twelve')
    assert window.script("return getComputedStyle(document.querySelector('.markdown p')).direction") == "rtl"


def test_diagnostics_name_a_failure_and_nothing_private(window, display, model, folder, scratch):
    model.will(Refusal(400, "my diary says"))
    window.open(folder).ask("Secret plan")
    window.sees("Try again")
    window.click("Settings")
    window.click("About")
    window.review("about")
    window.click("Copy diagnostics")
    copied = eventually(lambda: "failures: rejected" in display.clipboard() and display.clipboard())
    window.click("Save a report…")
    display.save_file(scratch / "report.txt", "Save a report")
    window.sees("Saved.", "dialog")
    report = (scratch / "report.txt").read_text()
    assert report.startswith(copied) and "rejected" in report.removeprefix(copied).lower()
    assert not any(private in report for private in [KEY, "diary", "Secret", folder.name, "127.0.0.1"])


def test_a_screen_reader_hears_a_reply_once_it_is_whole(window, model, folder):
    finish = threading.Event()
    model.will(say("All **three** add up", hold=finish))
    window.open(folder).ask("Add")
    window.sees("add up")
    assert window.text("[role=log]") == "" and window.text("[aria-live], [role=status], [role=alert]") == ""
    finish.set()
    window.sees("All three add up\nDone", "[role=log]")


def test_the_enter_that_confirms_ime_text_does_not_send(window, model, folder):
    model.will(say("Hello"))
    window.open(folder).type("textarea", "konnichi")
    for how in [{"isComposing": True}, {"keyCode": 229}]:
        send = "return document.activeElement.dispatchEvent(new KeyboardEvent('keydown', {key: 'Enter', cancelable: true, ...arguments[0]}))"
        assert window.script(send, how), "the page took the key"
    window.ask("konnichiwa")
    window.sees("Hello")
    assert len(model.requests) == 1


def test_a_long_conversation_opens_at_its_end_and_never_jumps(window, cli, model, folder):
    model.always = lambda _: say(f"Answer {len(model.requests)}.")
    again = ["--resume", cli.run().receipt["conversation"]]
    for _ in range(39):
        cli.run(*again)
    window.open(folder).click("Do it")
    window.sees("Answer 40.")
    assert "Answer 1." not in window.text()

    top = "return [...document.querySelectorAll('.reply')].find((it) => it.innerText.includes('Answer 17.')).getBoundingClientRect().top"
    eventually(lambda: window.script("return document.querySelector('.transcript').scrollTop"))
    window.script("document.querySelector('.transcript').scrollTop = 0")
    window.sees("Jump to the latest")
    before = window.script(top)
    window.click("Show earlier messages")
    window.sees("Answer 1.")
    assert abs(window.script(top) - before) < 2

    finish = threading.Event()
    model.will(say("Long\n\n" * 60, hold=finish))
    window.ask("More")
    window.sees("Long")
    window.script("document.querySelector('.transcript').scrollTop = 900")
    window.sees("Jump to the latest")
    before = window.script(top)
    finish.set()
    window.stops_seeing("Working", "nav")
    assert window.script(top) == before


def test_a_task_is_started_allowed_and_undone_by_keyboard_alone(window, display, model, folder):
    focused = "const it = document.activeElement; return [it.ariaLabel ?? it.innerText, getComputedStyle(it).outlineStyle]"

    def reach(name, key="shift+Tab"):
        for _ in range(40):
            display.press(key)
            label, outline = window.script(focused)
            if label.startswith(name):
                assert outline == "solid" or name == "Task"
                return
        raise AssertionError(f"{name} can't be reached")

    model.will(write("a.txt", "x"), say("Written"))
    window.open(folder).sees("Works on its own")
    reach("Mode:", "Tab")
    display.press("Return")
    window.sees("Ask first")
    reach("Ask first", "Down")
    display.press("Return")
    window.sees("Ask first", ".task-controls")
    window.ask("Write")
    window.sees("May Kalfa")
    reach("Allow")
    display.press("space")
    window.sees("1 new file", ".receipt")
    reach("Undo", "Tab")
    display.press("Return")
    window.sees("Remove", "dialog")
    reach("Undo", "Tab")
    display.press("Return")
    eventually(lambda: not (folder / "a.txt").exists())


def test_turkish_follows_the_system_and_can_be_changed(window, environment, model, folder):
    environment["LANGUAGE"] = "tr_TR"
    model.will(write("not.txt", "x" * 1500), say("Yazdım.", output_tokens=20_000))
    window.open(folder).sees("ne yapsın?")
    window.review("turkish-start")
    window.ask("Bir not yaz")
    for text in ["not.txt oluşturuldu", "1 yeni dosya", "$0,21", "Bugün", "1,5 KB"]:
        window.sees(text)
    window.review("turkish")
    window.click("Ayarlar")
    window.click("Genel")
    window.review("turkish-settings")
    window.click("English")
    window.sees("Appearance")
    window.restart(folder).sees("New task")
