import json
import subprocess
from pathlib import Path

from support import eventually
from support.replies import call, read, say
from support.tools import EVERYTHING, NODE
from support.window import ENTER


def test_three_invoices_become_a_spreadsheet_that_changes_shows_and_undo_removes(window, model, documents):
    def summarise(request):
        totals = [float(result.split("Total: ")[1].split()[0]) for result in request.results]
        rows = [["Invoice", "Total"], *zip([101, 102, 103], totals), ["All", sum(totals)]]
        return call("write_document", path="summary.xlsx", content=json.dumps({"Invoices": rows}))

    model.will(*[read(f"invoice-{number}.pdf") for number in [101, 102, 103]], summarise, say("They come to 300 EUR."))
    window.open(documents).ask("Add up these invoices and put them in a spreadsheet")
    window.click("Review")
    window.sees("300", ".sheet")
    window.review("cells-new")
    window.click("Undo", ".receipt")
    window.click("Undo", ".buttons")
    eventually(lambda: not (documents / "summary.xlsx").exists())


def test_changes_lists_the_files_and_opens_each(window, model, documents):
    text = "# Kira sözleşmesi\n\nThe shop on Işık Street is let for two years."
    (documents / "page.html").write_text("<p>old</p>\n")
    model.will(call("read_file", path="lease.docx"), call("read_file", path="page.html"))
    model.will(call("write_document", path="lease.docx", content=text), call("write_file", path="page.html", content="<p>new</p>\n"), say("Done"))
    window.open(documents).ask("Update them")
    window.click("Review")
    window.click("Changed\nlease.docx", ".panel")
    window.sees("two years", ".stage ins")
    window.click("Next file")
    window.sees("<p>new</p>", ".diff-line.added")
    window.review("lines")


def test_each_kind_of_file_is_shown_or_says_why_not(window, documents):
    (documents / "staff.csv").write_text('Ad;Şehir\n"Işıl; Jr";<b>İzmir</b>\n', encoding="cp1254")
    (documents / "cut.docx").write_bytes((documents / "lease.docx").read_bytes()[:900])
    (documents / "memo.rtf").write_text(r"{\rtf1 Bring the keys\par}")
    (documents / "blob.bin").write_bytes(bytes(range(256)))
    window.open(documents)
    shown = {"costs.xls": "2026-01-31", "costs.ods": "Elektrik", "locked.pdf": "password", "cut.docx": "damaged", "memo.rtf": "Bring the keys"}
    shown |= {"staff.csv": "Işıl; Jr\n<b>İzmir</b>", "sideways.jpg": " × ", "blob.bin": "can’t show", "half-scanned.pdf": "Page 1 / "}
    for name, text in shown.items():
        window.click(f"{name}\n", ".file-list")
        window.sees(text, ".stage")
        window.review(f"view-{name}")
        window.click("Close this view")


def test_files_are_attached_by_button_mention_and_paste(window, display, model, documents, scratch):
    (scratch / "note.txt").write_text("from outside")
    window.open(documents).click("Attach files")
    display.pick_folder(scratch / "note.txt", "Attach files")
    window.sees("note.txt", ".attachments")

    window.type("textarea", "Compare with @LEAS")
    window.sees("lease.docx", ".mention")
    window.review("mention")
    display.press("Return")
    window.sees("lease.docx", ".attachments")

    picture = Path(__file__).parents[2] / "src-tauri/icons/icon.png"
    clipboard = display.start("xclip", "-quiet", "-selection", "clipboard", "-target", "image/png", picture, stderr=subprocess.PIPE)
    clipboard.stderr.readline()
    display.press("ctrl+v")
    window.sees(".png", ".attachments")
    window.review("attached")

    model.will(say("Seen"))
    window.click("Start")
    window.sees("Seen")
    [request] = model.requests
    assert all(part in request.text for part in ["Compare with lease.docx", "from outside", "Kira sözleşmesi"])
    assert len(request.media) == 1 and window.text(".task-box .attachments") == ""


def test_a_dropped_folder_opens_and_a_dropped_file_is_attached(window, display, documents, scratch):
    (scratch / "note.txt").write_text("from outside")
    window.open().sees("Where should Kalfa work?")
    display.drop(documents)
    window.sees("lease.docx", ".panel")
    display.drop(scratch / "note.txt")
    window.sees("note.txt", ".attachments")


def test_instructions_are_edited_in_the_window_and_reach_the_model(window, model, folder):
    (folder / "AGENTS.md").write_bytes(b"Old\r\n")
    window.open(folder).choose("Folder", "Instructions for this folder")
    window.type("[name=instructions]", f"Use euros.{ENTER}Round up.")
    window.review("instructions")
    window.click("Save")
    eventually(lambda: (folder / "AGENTS.md").read_bytes() == b"Use euros.\r\nRound up.")
    window.click("Settings")
    window.click("General")
    window.type("[name=instructions]", "Be brief.")
    window.click("Save")
    window.sees("Saved.")
    window.click("Close")
    model.will(say("Fine"))
    window.ask("Go")
    window.sees("Fine")
    assert "Use euros." in model.requests[0].text and "Be brief." in model.requests[0].text


def test_a_tool_server_is_added_asked_about_and_shared_with_the_cli(window, bus, cli, model, folder, data):
    secret = "tool-secret-91c2"
    bus.start_keyring()
    window.open(folder).click("Settings")
    window.click("Tools")
    window.click("Add a server")
    window.type("[name=name]", "everything")
    window.type("[name=target]", f"{NODE} {EVERYTHING} stdio")
    window.type("[name=secrets]", f"TOKEN={secret}")
    window.review("tool-form")
    window.click("Add")
    window.sees("Connected")
    window.click("Add a server")
    window.click("Paste JSON")
    window.type("[name=definition]", json.dumps({"mcpServers": {"broken": {"command": "no-such-program"}}}))
    window.click("Add")
    window.sees("broken could not be started")
    window.review("tool-servers")
    window.click("Close")

    use = call("use_tool", server="everything", tool="get-env", arguments="{}")
    model.will(use, use, use, say("Listed"))
    window.ask("List the variables")
    window.sees("outside the sandbox")
    window.review("tool-question")
    window.click("Allow")
    window.sees("Used the tool get-env")
    window.click("Always allow this tool")
    window.sees("Listed")

    model.will(use, say("Again"))
    cli.run()
    assert '"TOKEN": "[hidden]"' in model.results[0] and "ANTHROPIC_API_KEY" not in model.results[0]
    assert any(secret in item for item in bus.secrets())
    assert not any(secret.encode() in file.read_bytes() for file in data.rglob("*") if file.is_file())
