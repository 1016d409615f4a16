"""PDFs that ReportLab wrote, changed by a script and read by pypdf and Poppler."""

import io

import pypdf
import pytest
from PIL import Image
from pypdf.generic import IndirectObject, StreamObject
from reportlab.pdfgen.canvas import Canvas
from support.office import add_markup, budget, document, pdf_pages, words, write_form, write_pdf
from support.replies import read, script
from support.scripts import done, unrefused

LOAD = """const { PDFDocument, StandardFonts } = require("pdf-lib"), load = (name) => PDFDocument.load(fs.readFileSync(name));
    const save = async (pdf) => fs.writeFileSync("out.pdf", await pdf.save());"""
LETTERS = "Çağrı Işık İĞŞ öü"


def streams(path):
    """All that the file holds in streams, whether a page uses it or not."""
    reader = pypdf.PdfReader(path)
    objects = [IndirectObject(number, generation, reader).get_object() for generation, own in reader.xref.items() for number in own if number]
    return b"".join(own.get_data() for own in objects if isinstance(own, StreamObject))


def test_pages_are_merged_in_the_order_given(cli, model, folder):
    write_pdf(folder / "a.pdf", "One", "Two")
    write_pdf(folder / "b.pdf", "Three")
    code = """const all = await PDFDocument.create();
        for (const [name, pages] of [["b.pdf", [0]], ["a.pdf", [1, 0]]])
          for (const page of await all.copyPages(await load(name), pages)) all.addPage(page);
        await save(all)"""
    done(cli, model, LOAD + code)
    assert pdf_pages(folder / "out.pdf") == ["Three", "Two", "One"]


@pytest.mark.parametrize("has_bookmarks", [False, True])
def test_a_removed_pages_text_is_gone_from_the_file(cli, model, folder, has_bookmarks):
    canvas = Canvas(str(folder / "a.pdf"))
    for number, text in enumerate(["Prices", "Salaries"]):
        canvas.drawString(72, 700, text)
        if has_bookmarks:
            canvas.bookmarkPage(f"page{number}")
            canvas.addOutlineEntry(f"Part {number}", f"page{number}")
        canvas.showPage()
    canvas.save()
    done(cli, model, LOAD + 'const pdf = await load("a.pdf"); pdf.removePage(1); await save(pdf)')
    assert pdf_pages(folder / "out.pdf") == ["Prices"]
    assert [word in streams(folder / "out.pdf") for word in [b"Prices", b"Salaries"]] == [True, False]


def test_what_was_filled_in_on_a_removed_page_goes_with_it(cli, model, folder):
    write_form(folder / "a.pdf", name="Deniz Kaya")
    done(cli, model, LOAD + 'const pdf = await load("a.pdf"); pdf.addPage(); pdf.removePage(0); await save(pdf)')
    assert [field.value for field in (pypdf.PdfReader(folder / "out.pdf").get_fields() or {}).values()] == []
    assert b"Deniz Kaya" not in streams(folder / "out.pdf")


def test_turkish_letters_survive_in_a_form_and_on_a_page(cli, model, folder):
    write_form(folder / "a.pdf")
    code = f"""const pdf = await load("a.pdf");
        pdf.getForm().getTextField("name").setText("{LETTERS}"); pdf.getForm().getCheckBox("agreed").check();
        pdf.addPage().drawText("{LETTERS}", {{x: 72, y: 700, font: await pdf.embedFont(StandardFonts.TimesRomanBold)}});
        await save(pdf)"""
    done(cli, model, LOAD + code)
    assert {name: field.value for name, field in pypdf.PdfReader(folder / "out.pdf").get_fields().items()} == {"name": LETTERS, "agreed": "/Yes"}
    assert [LETTERS in page for page in pdf_pages(folder / "out.pdf")] == [True, True]


@pytest.mark.parametrize(
    ("name", "texts"),
    [
        ("notes.md", [f"{LETTERS} City Count Muğla 7"]),
        ("letter.docx", [f"Dear {LETTERS}, thank you."]),
        ("budget.xlsx", ["Şeker 300.00 60.00 240.00 Total 600.00"]),
        ("talk.pptx", ["Spring", "Çörek"]),
    ],
)
def test_office_files_and_markdown_become_pdfs(cli, model, documents, name, texts):
    (documents / "notes.md").write_text(f"# {LETTERS}\n\n| City | Count |\n|---|--:|\n| Muğla | 7 |\n")
    with budget(documents / "budget.xlsx"), document(documents / "letter.docx", f"Dear {LETTERS}, thank you."):
        pass
    done(cli, model, f'convert("{name}", "out.pdf")')
    pages = pdf_pages(documents / "out.pdf")
    assert all(text in page for text, page in zip(texts, pages, strict=True)), pages


def test_a_paragraph_that_is_marked_as_not_right_to_left_keeps_its_order(cli, model, folder):
    # LibreOffice marks its paragraphs so.
    with document(folder / "a.docx") as made:
        add_markup(made, '<w:pPr><w:bidi w:val="0"/></w:pPr>' + words("Let for a year."))
    done(cli, model, 'convert("a.docx", "a.pdf")')
    assert pdf_pages(folder / "a.pdf") == ["Let for a year."]


def test_pages_are_shown_as_pictures_from_an_offset(cli, environment, model, documents):
    environment["PATH"] = ""
    canvas = Canvas(str(documents / "a.pdf"), (400, 100))
    for colour in ["red", "lime", "blue", "black"]:
        canvas.setFillColor(colour)
        canvas.rect(0, 0, 400, 100, fill=True)
        canvas.showPage()
    canvas.save()
    middle, beyond, word = cli.results(
        model, read("a.pdf", as_pictures=True, offset=2, limit=2), read("a.pdf", as_pictures=True, offset=5), read("lease.docx", as_pictures=True)
    )
    assert "[2, 3]" in middle and "offset=4" in middle and "only 4 pages" in beyond and "close to Office's" in word
    *pages, lease = [Image.open(io.BytesIO(file)).convert("RGB") for file in model.requests[-1].media]
    assert [[level > 127 for level in page.getpixel((50, 50))] for page in pages] == [[False, True, False], [False, False, True]]
    darkest, lightest = lease.convert("L").getextrema()
    assert lease.height > lease.width and darkest < 100 and lightest > 240


def test_a_signed_or_encrypted_pdf_is_named_as_such(cli, model, folder):
    write_pdf(folder / "locked.pdf", "Private", encrypt="secret")
    write_form(folder / "signed.pdf", name="x" * 30)
    # Of the same length, so that the file's offsets stay right.
    signed = (folder / "signed.pdf").read_bytes().replace(b"/V (%s)" % (b"x" * 30), b"/V <</ByteRange [0 1 2 3]>>".ljust(35))
    (folder / "signed.pdf").write_bytes(signed.replace(b"/FT /Tx", b"/FT/Sig"))
    causes = {'await load("locked.pdf")': "encrypted", 'await save(await load("signed.pdf"))': "digitally signed"}
    assert unrefused(cli, model, causes, each=LOAD) == {}
    assert cli.receipt["changes"] == []


def test_a_pdf_with_a_password_is_read_as_its_error_and_the_help_say(cli, model, folder):
    write_pdf(folder / "locked.pdf", "Private", encrypt="secret")
    code = """const pdf = await require("pdf-lib").PDFDocument.load(fs.readFileSync("locked.pdf"), { password: "secret" });
    fs.writeFileSync("copy.pdf", await pdf.save()); console.log(text("copy.pdf")); fs.rmSync("copy.pdf")"""
    refusal, found = cli.results(model, read("locked.pdf"), script(code))
    assert "help:pdf" in refusal and "Private" in found
    assert cli.receipt["changes"] == []


def test_a_removed_page_that_is_put_back_stays_whole(cli, model, folder):
    write_pdf(folder / "a.pdf", "One", "Two")
    done(cli, model, LOAD + 'const pdf = await load("a.pdf"), page = pdf.getPage(0); pdf.removePage(0); pdf.addPage(page); await save(pdf)')
    assert pdf_pages(folder / "out.pdf") == ["Two", "One"]
