"""Writes and reads Office files and PDFs with libraries that share nothing with Kalfa."""

import io
import subprocess
import zipfile
from contextlib import contextmanager

import docx
import xlsxwriter
from docx.oxml import parse_xml
from docx.oxml.ns import nsdecls
from PIL import Image
from reportlab.pdfgen.canvas import Canvas

# Only the marks of an encrypted Office file: its container's first bytes, and its stream's name.
ENCRYPTED = bytes.fromhex("d0cf11e0a1b11ae1").ljust(1024, b"\0") + "EncryptedPackage".encode("utf-16-le").ljust(512, b"\0")


def parts(path):
    with zipfile.ZipFile(path) as package:
        return {name: package.read(name) for name in package.namelist()}


def changed(before, path):
    """The names of the parts that differ, came or went."""
    after = parts(path)
    return {name for name in {*before, *after} if before.get(name) != after.get(name)}


def pack(path, entries):
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as package:
        for name, content in entries.items():
            package.writestr(name, content)


def patch(path, part, old, new):
    entries = parts(path)
    assert old.encode() in entries[part]
    pack(path, {**entries, part: entries[part].replace(old.encode(), new.encode())})


def sign(path):
    """Adds a signature's part, with nothing in it."""
    pack(path, {**parts(path), "_xmlsignatures/sig1.xml": '<Signature xmlns="http://www.w3.org/2000/09/xmldsig#"/>'})


def png():
    file = io.BytesIO()
    Image.new("RGB", (40, 20), "teal").save(file, "png")
    file.seek(0)
    return file


@contextmanager
def budget(path):
    """Gives the workbook and its first sheet to add to. Rows 2 to 4 are items, and row 5 has their totals."""
    with xlsxwriter.Workbook(path) as book:
        sheet, money = book.add_worksheet("Budget"), book.add_format({"num_format": "#,##0.00", "italic": True})
        sheet.write_row("A1", ["Item", "Plan", "Spent", "Left"])
        for row, (item, plan, spent) in enumerate([("Flour", 100, 40), ("Rent", 200, 50), ("Şeker", 300, 60)], 2):
            sheet.write(f"A{row}", item)
            sheet.write_row(f"B{row}", [plan, spent], money)
            sheet.write_formula(f"D{row}", f"=B{row}-C{row}", money, plan - spent)
        sheet.write("A5", "Total")
        for column, total in zip("BCD", [600, 150, 450]):
            sheet.write_formula(f"{column}5", f"=SUM({column}2:{column}4)", money, total)
        yield book, sheet


def add_chart(book, sheet):
    chart = book.add_chart({"type": "column"})
    chart.add_series({"categories": "=Budget!$A$2:$A$4", "values": "=Budget!$B$2:$B$4"})
    sheet.insert_chart("F10", chart)


@contextmanager
def document(path, *paragraphs):
    """Gives the Word document to add to."""
    made = docx.Document()
    for text in paragraphs:
        made.add_paragraph(text)
    yield made
    made.save(path)


def add_markup(made, markup):
    """Adds a paragraph that holds this XML."""
    names = f'{nsdecls("w", "m")} xmlns:v="urn:schemas-microsoft-com:vml" xmlns:w14="http://schemas.microsoft.com/office/word/2010/wordml"'
    made.add_paragraph()._p.extend(parse_xml(f"<w:p {names}>{markup}</w:p>"))


def add_table(made, rows):
    table = made.add_table(len(rows), len(rows[0]))
    for row, texts in zip(table.rows, rows):
        for cell, text in zip(row.cells, texts):
            cell.text = text
    return table


def words(text, look=""):
    return f'<w:r><w:rPr>{look}</w:rPr><w:t xml:space="preserve">{text}</w:t></w:r>'


def text_box(text):
    content = f"<w:txbxContent><w:p>{words(text)}</w:p></w:txbxContent>"
    return f"<w:r><w:pict><v:shape><v:textbox>{content}</v:textbox></v:shape></w:pict></w:r>"


def write_pdf(path, *pages, **options):
    canvas = Canvas(str(path), **options)
    for page in pages:
        for number, line in enumerate(page.splitlines()):
            canvas.drawString(72, 760 - 14 * number, line)
        canvas.showPage()
    canvas.save()


def write_form(path, name="", agreed=False):
    canvas = Canvas(str(path))
    canvas.drawString(72, 700, "Your name")
    canvas.acroForm.textfield(name="name", value=name, x=160, y=694, width=200, height=20)
    canvas.drawString(72, 660, "I agree")
    canvas.acroForm.checkbox(name="agreed", checked=agreed, x=160, y=654)
    canvas.showPage()
    canvas.save()


def pdf_pages(path):
    """Each page's text, with single spaces."""
    text = subprocess.check_output(["pdftotext", "-layout", path, "-"], text=True)
    return [" ".join(page.split()) for page in text.split("\f")[:-1]]
