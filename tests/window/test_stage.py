"""The stage itself: its size, finding and pointing, and that what it shows stays inert."""

import json
from email.message import EmailMessage
from threading import Event

import pytest
import xlsxwriter
from support import eventually
from support.office import budget, document, write_pdf
from support.replies import call, say, script

WIDTHS = "return ['.conversation', '.stage'].map((it) => document.querySelector(it).offsetWidth)"


@pytest.fixture
def sheet(window, folder):
    with budget(folder / "budget.xlsx") as (book, _):
        book.add_worksheet("Notes").write("A1", "Ask the mill")
    window.open(folder).click("budget.xlsx", ".file-list")
    window.sees("Flour", ".sheet")


def typed(window):
    return window.script("return document.querySelector('textarea').value")


def test_the_divider_is_dragged_and_remembered_and_the_smallest_window_keeps_stop_in_reach(window, display, model, folder, sheet):
    conversation, stage = window.script(WIDTHS)
    assert stage > 2 * conversation
    window.drag(".divider", by=(120, 0))
    eventually(lambda: abs(window.script(WIDTHS)[0] - conversation - 120) < 6, lambda: window.script(WIDTHS))
    dragged = window.script(WIDTHS)[0]
    eventually(lambda: window.wait_for("__TAURI_INTERNALS__.invoke('shell_facts')")["conversation_width"] == dragged)
    window.restart().click("budget.xlsx", ".file-list")
    window.sees("Flour", ".sheet")
    eventually(lambda: window.script(WIDTHS)[0] == dragged)

    display.resize(800, 600)
    eventually(lambda: window.script(WIDTHS) == [380, 420], lambda: window.script(WIDTHS))
    model.will(say("Looking", hold=Event()))
    window.ask("Check it")
    window.sees("Looking")
    window.review("stage-small")
    window.click("Stop")
    window.sees("You stopped this task")


def test_cells_are_selected_and_asked_about_by_keyboard_and_by_mouse(window, display, sheet):
    window.script("document.querySelector('[role=grid]').focus()")
    display.press("Down", "Right", "shift+Down", "shift+Down", "shift+Right")
    window.sees("B2:C4", ".address")
    display.press("shift+Tab", "Return")
    eventually(lambda: typed(window) == "“budget.xlsx”, sheet “Budget”, cells B2:C4: ", lambda: typed(window))
    window.drag("[data-row='4'][data-column='3']", to="[data-row='4'][data-column='1']")
    window.sees("B5:D5", ".address")
    window.sees("=SUM(B2:B4)", ".entry")
    window.type(".finder input", "MILL")
    window.sees("Notes", "[role=tab][aria-selected=true]")
    window.click("Ask about this")
    eventually(lambda: typed(window).endswith("\n“budget.xlsx”, sheet “Notes”, cell A1: "), lambda: typed(window))
    window.press_on(".sheet-tabs button")
    display.press("Escape")
    window.sees("budget.xlsx", ".file-list")


def test_a_large_workbook_shows_its_start_and_then_its_end(window, display, folder):
    with xlsxwriter.Workbook(folder / "large.xlsx") as book:
        sheet = book.add_worksheet()
        sheet.freeze_panes(1, 1)
        sheet.merge_range("C1:E1", "Amounts", book.add_format({"align": "center"}))
        sheet.set_row(3, options={"hidden": True})
        for row in range(1, 5000):
            sheet.write_row(row, 0, [f"Customer {row}", row, 123456789.25])
    window.open(folder).click("large.xlsx", ".file-list")
    window.sees("5,000 rows", ".stage")
    window.sees("Customer 3", ".hidden-row")
    window.press_on("[data-row='1'][data-column='1']")
    display.press("ctrl+Down")
    window.sees("Customer 4999", ".sheet")
    assert "Amounts" in window.text(".pinned-rows")
    window.review("grid-end")


def test_a_phrase_is_found_on_a_far_page_and_a_passage_is_pointed_at(window, folder):
    write_pdf(folder / "terms.pdf", *[f"Section {n}\nNothing to see." for n in range(1, 40)], "The deposit is re-\nturned in May.")
    window.open(folder).click("terms.pdf", ".file-list")
    window.sees_on_page("Section 1")
    window.type(".finder input", "is returned")
    window.sees_on_page("turned in May.")
    window.sees("Page 40 / 40", ".stage-foot")
    assert window.script("return document.querySelectorAll('.leaf rect.current').length") == 2
    before = window.script("return document.querySelector('.leaf').offsetWidth")
    window.click("Zoom out")
    eventually(lambda: window.script("return document.querySelector('.leaf').offsetWidth") < before)
    window.review("pages-found")
    window.drag("[data-number='40'] text", to="[data-number='40'] text + text")
    window.click("Ask about this")
    eventually(lambda: typed(window).startswith("“terms.pdf”, page 40, the passage “") and "is re-" in typed(window), lambda: typed(window))
    window.click("Page 39", ".strip")
    window.sees("Page 39 / 40", ".stage-foot")


def test_mail_and_svg_are_shown_and_stay_inert(window, model, folder):
    mail = EmailMessage()
    mail["From"], mail["To"], mail["Subject"] = "Değirmen <mill@example.com>", "bakery@example.com", "Fiyatlar <b>arttı</b>"
    mail.set_content(f'<p>Flour is dearer.</p><img src="{model.url}/seen"><script>document.title = 1</script>', subtype="html")
    mail.add_attachment(b"%PDF", maintype="application", subtype="pdf", filename="prices.pdf")
    (folder / "mail.eml").write_bytes(mail.as_bytes())
    drawing = f'<circle cx="40" cy="40" r="30" fill="teal"/><image href="{model.url}/seen"/><script>top.document.title = 1</script>'
    (folder / "logo.svg").write_text(f'<svg xmlns="http://www.w3.org/2000/svg" width="80" height="80">{drawing}</svg>')
    window.open(folder).click("mail.eml", ".file-list")
    window.sees("Fiyatlar <b>arttı</b>\nFrom\nDeğirmen <mill@example.com>", ".mail")
    assert "prices.pdf" in window.text(".mail .attachments") and "Flour is dearer." in window.text(".mail")
    window.review("mail")
    window.click("Close this view")
    window.click("logo.svg", ".file-list")
    eventually(lambda: window.script("return document.querySelector('.picture img')?.naturalWidth") == 80)
    assert window.script("return [document.title, document.querySelectorAll('.stage script, .stage circle').length]") == ["Kalfa", 0]


def test_a_question_shows_what_would_change_before_anything_does(window, model, folder):
    with budget(folder / "budget.xlsx"), document(folder / "lease.docx", "Pay within 30 days."):
        pass
    before = (folder / "budget.xlsx").read_bytes()
    edit = 'const book = xlsx.open("budget.xlsx"); book.getWorksheet(1).deleteRows(3); book.save(); word.open("lease.docx").replace("30", "45").save()'
    rows = json.dumps([["Tea", 2], ["Total", {"formula": "B1*21"}]])
    model.will(script(edit), call("write_document", path="new.xlsx", content=rows), say("Done."))
    window.open(folder).choose("Mode", "Ask first")
    window.sees("Ask first", ".task-box")
    window.ask("Change both")
    window.click("Changed\nlease.docx", ".question")
    window.sees("45", ".stage ins")
    window.click("Changed\nbudget.xlsx", ".question")
    window.sees("1 row removed\n3 results followed", ".legend")
    window.sees("Rent", ".sheet .removed")
    window.review("question-staged")
    assert (folder / "budget.xlsx").read_bytes() == before
    window.click("Allow")
    window.stops_seeing("Not yet saved")
    window.click("New\nnew.xlsx", ".question")
    window.sees("42", ".sheet")
    assert not (folder / "new.xlsx").exists()


def test_a_change_stays_on_view_through_undo_a_hand_edit_and_redo(window, model, folder):
    (folder / "prices.csv").write_text("Item;Price\nTea;10\nSalt;3\n")
    model.will(script('fs.writeFileSync("prices.csv", "Item;Price\\nRice;7\\nTea;12\\nSalt;3\\n")'), say("Done."))
    window.open(folder).ask("Update it")
    window.click("Review")
    window.sees("1 row added\n1 value changed", ".legend")
    window.click("Undo this file")
    window.click("Undo")
    window.sees("Undone", ".stage-head")
    assert "Rice" not in (folder / "prices.csv").read_text()
    (folder / "prices.csv").write_text("by hand")
    window.click("After", ".versions")
    window.sees("Rice", ".sheet")
    window.click("Redo this file")
    window.sees("changed again since", "dialog")
