"""A reading has all that a document says, or names what it left out."""

import io
import re
import subprocess
from email.message import EmailMessage

import pytest
import xlsxwriter
from PIL import Image
from reportlab.pdfgen.canvas import Canvas
from support.office import (
    add_chart,
    add_markup,
    budget,
    document,
    pack,
    parts,
    patch,
    png,
    text_box,
    words,
    write_form,
    write_pdf,
)
from support.replies import call, read


@pytest.fixture
def lines(cli, model):
    """Reads a file, and gives its lines without their numbers. The first is the inventory."""

    def look(path, **selection):
        [result] = cli.results(model, read(path, **selection))
        assert not result.startswith("Error"), result
        return [line.split("\t", 1)[-1] for line in result.splitlines()]

    return look


def missing(text, *expected):
    return [part for part in expected if part not in text]


def write_open_document(path, kind, body):
    names = " ".join(f'xmlns:{name}="urn:oasis:names:tc:opendocument:xmlns:{name}:1.0"' for name in ["office", "text", "table"])
    content = f"<office:document-content {names}><office:body><office:{kind}>{body}</office:{kind}></office:body></office:document-content>"
    pack(path, {"mimetype": f"application/vnd.oasis.opendocument.{kind}", "content.xml": content})


def test_a_workbook_opens_with_an_inventory_and_shows_what_lies_around_its_cells(folder, lines):
    with budget(folder / "a.xlsx") as (book, sheet):
        add_chart(book, sheet)
        sheet.insert_image("P1", "logo.png", {"image_data": png()})
        sheet.write_comment("B3", "Rises in May")
        sheet.set_row(3, options={"hidden": True})
        sheet.merge_range("A7:C7", "Checked", book.add_format())
        book.add_worksheet("Old").hide()
    inventory, *rest = lines("a.xlsx")
    assert missing(inventory, '"Budget" (A1:D7)', '"Old" (no cells, hidden)', "1 chart", "1 picture", "1 comment") == []
    assert missing(rest, "1: Item | Plan | Spent | Left", "[Merged: A7:C7]", "[comment on B3] Rises in May") == []
    assert missing("\n".join(rest), "4 (hidden): Şeker | 300", "SUM(B2:B4)") == []


def test_a_number_keeps_the_format_that_gives_it_meaning(folder, lines):
    with xlsxwriter.Workbook(folder / "a.xlsx") as book:
        sheet = book.add_worksheet()
        for column, (number, look) in enumerate([(0.18, "0%"), (6100, "00000"), (46053, "dd.mm.yyyy"), (12.5, '0.00 "₺"')]):
            sheet.write(4, column, number, book.add_format({"num_format": look}))
        sheet.write("E5", 900, book.add_format({"font_strikeout": True}))
    assert lines("a.xlsx")[-1] == "5: 18% | 06100 | 2026-01-31 | 12.50 ₺ | ~~900~~"


def test_a_sheet_a_range_or_pages_can_be_asked_for(cli, model, documents, lines):
    with budget(documents / "a.xlsx") as (book, _):
        book.add_worksheet("Şubat").write("A1", "Short month")
    write_pdf(documents / "a.pdf", "One", "Two", "Three", "Four")
    assert lines("a.xlsx", sheet="şubat")[2:] == ["1: Short month"]
    assert lines("a.xlsx", range="Budget!A3:B4")[2:] == ["3: Rent | 200", "4: Şeker | 300"]
    inventory, *pages = lines("a.pdf", pages="1,3-4")
    assert "4 pages" in inventory and pages == ["[Page 1]", "One", "[Page 3]", "Three", "[Page 4]", "Four"]
    absent, cells, numbers = cli.results(model, read("a.xlsx", sheet="Mart"), read("a.xlsx", range="top"), read("a.pdf", pages="3-1"))
    assert "no such sheet" in absent and "A1:D20" in cells and "2-4,9" in numbers


def test_words_are_marked_where_their_look_changes_their_meaning(folder, lines):
    deleted = '<w:del w:id="1" w:author="Ali"><w:r><w:delText>May</w:delText></w:r></w:del>'
    with document(folder / "a.docx") as made:
        add_markup(made, words("900", "<w:strike/>") + words("750"))
        add_markup(made, words("10") + words("3", '<w:vertAlign w:val="superscript"/>'))
        add_markup(made, words("Offer") + words("floor price", "<w:vanish/>"))
        add_markup(made, f'{words("Due in ")}{deleted}<w:ins w:id="2" w:author="Ali">{words("June")}</w:ins>')
    inventory, *rest = lines("a.docx")
    assert rest == ["~~900~~750", "10^3^", "Offer[hidden: floor price]", "Due in [-May-][+June+] [once accepted: Due in June]"]
    assert missing(inventory, "2 tracked changes", "struck out", "raised", "proposed insertion") == []


def test_tick_boxes_equations_text_boxes_and_headers_are_read(folder, lines):
    field = '<w:r><w:fldChar w:fldCharType="begin"><w:ffData><w:checkBox><w:default w:val="{}"/></w:checkBox></w:ffData></w:fldChar></w:r>'
    field += '<w:r><w:instrText>FORMCHECKBOX</w:instrText></w:r><w:r><w:fldChar w:fldCharType="end"/></w:r>'
    with document(folder / "a.docx") as made:
        add_markup(made, field.format(1) + words(" Rye ") + field.format(0) + words(" Wheat"))
        add_markup(made, "<m:oMath><m:f><m:num><m:r><m:t>a+b</m:t></m:r></m:num><m:den><m:r><m:t>2</m:t></m:r></m:den></m:f></m:oMath>")
        add_markup(made, text_box("Closed on Sunday"))
        made.sections[0].header.paragraphs[0].text = "Draft three"
        made.add_picture(png())
    inventory, *rest = lines("a.docx")
    assert missing("\n".join(rest), "☒ Rye ☐ Wheat", "(a+b)/", "Draft three") == []
    assert "\n".join(rest).count("Closed on Sunday") == 1 and "1 picture" in inventory


def test_a_pdf_gives_its_form_values_comments_and_columns(folder, lines):
    write_form(folder / "form.pdf", name="Deniz Kaya", agreed=True)
    canvas = Canvas(str(folder / "a.pdf"))
    for x, column in [(72, ["Rye bread", "Bun"]), (220, ["12", "7"]), (280, ["500", "250"])]:
        for row, text in enumerate(column):
            canvas.drawString(x, 700 - 16 * row, text)
    canvas.textAnnotation("Count these again", Rect=(400, 690, 420, 710))
    canvas.save()
    name, agreed = lines("form.pdf")[-2:]
    assert missing(name, "Your name", "{name: Deniz Kaya}") + missing(agreed, "I agree", "{agreed: ☒") == []
    inventory, _, *rows, comment = lines("a.pdf")
    assert [re.split(" {2,}", row) for row in rows] == [["Rye bread", "12", "500"], ["Bun", "7", "250"]]
    assert "1 comment" in inventory and "Count these again" in comment


def test_open_documents_rich_text_and_mail_read_with_their_letters(folder, lines):
    write_open_document(folder / "a.odt", "text", '<text:h text:outline-level="1">Başlık</text:h><text:p>Ilık<text:s/>süt</text:p>')
    (folder / "a.rtf").write_text(r"{\rtf1\ansi\ansicpg1254{\fonttbl{\f0 Arial;}}I\'f0d\'fdr \u350?ubesi\par {\strike 900}750\par}")
    mail = EmailMessage()
    mail["From"], mail["Subject"] = "ali@example.com", "Şubat siparişi"
    mail.set_content("Üç çuval buğday", charset="iso-8859-9", cte="base64")
    mail.add_attachment(b"12345", "application", "pdf", filename="fiş.pdf")
    (folder / "a.eml").write_bytes(bytes(mail))
    assert lines("a.odt")[1:] == ["# Başlık", "Ilık süt"]
    assert lines("a.rtf")[1:] == ["Iğdır Şubesi", "~~900~~750"]
    inventory, *rest = lines("a.eml")
    assert "1 attachment, not read" in inventory
    assert rest == ["From: ali@example.com", "Subject: Şubat siparişi", "Üç çuval buğday", "[attachment] fiş.pdf (5 bytes)"]


@pytest.mark.unix
def test_a_heic_photo_is_shown(cli, model, folder):
    Image.new("RGB", (128, 64), "red").save(folder / "a.png")
    subprocess.run(["heif-enc", "-o", "a.heic", "a.png"], cwd=folder, check=True, capture_output=True)
    assert "128×64" in cli.results(model, read("a.heic"))[0]
    [shown] = model.requests[-1].media
    assert [level > 127 for level in Image.open(io.BytesIO(shown)).getpixel((9, 9))] == [True, False, False]


def test_a_search_finds_a_phrase_however_it_is_broken_or_capitalised(cli, model, folder):
    write_pdf(folder / "wrapped.pdf", "Either side may give written\nnotice at any time.")
    write_pdf(folder / "hyphen.pdf", "Either side may give writ-\nten notice at any time.")
    with document(folder / "spaces.docx", "Give writ\u00adten\u00a0notice."), document(folder / "other.docx", "It is written. No notice."):
        pass
    exact, capitals = cli.results(model, *[call("search_files", pattern=pattern) for pattern in ["written notice", "Written Notice"]])
    for found in [exact, capitals]:
        assert missing(found, "wrapped.pdf:", "hyphen.pdf:", "spaces.docx:") == [] and "other.docx" not in found
    assert ["another letter case" in found for found in [exact, capitals]] == [False, True]


def test_a_small_file_that_swells_is_refused_with_its_limit(cli, model, folder, documents):
    cell = '<table:table-cell table:number-columns-repeated="16000" office:value-type="float" office:value="1"/>'
    rows = f'<table:table table:name="A"><table:table-row table:number-rows-repeated="1000000">{cell}</table:table-row></table:table>'
    write_open_document(folder / "cells.ods", "spreadsheet", rows)
    [slide] = re.findall("<p:sldIdLst>(<.*?>)", parts(folder / "talk.pptx")["ppt/presentation.xml"].decode())
    patch(folder / "talk.pptx", "ppt/presentation.xml", slide, slide * 2000)
    patch(folder / "talk.pptx", "ppt/slides/slide1.xml", "Spring menu", "x" * 1_000_000)
    with xlsxwriter.Workbook(folder / "texts.xlsx") as book:
        book.add_worksheet().write_column("A1", ["many"] * 2000)
    patch(folder / "texts.xlsx", "xl/sharedStrings.xml", "many", "x" * 30_000)
    for name in ["cells.ods", "talk.pptx", "texts.xlsx"]:
        [answer] = cli.results(model, read(name))
        assert answer.startswith("Error:") and "limit of" in answer and "memory" not in answer, answer[:300]
