"""Jobs 5 and 8."""

import io
from datetime import date, timedelta
from pathlib import Path, PurePath

from pypdf import PdfReader
from reportlab.pdfgen.canvas import Canvas
from support.office import write_pdf

from ..job import Outcome, Place, Task, any_of, require
from ..reading import fold, has_number, has_words, workbook

LAYOUTS = {
    "Northmill": "Northmill\nInvoice {number}\nInvoice date: {day:%Y-%m-%d}\nDue: {due:%Y-%m-%d}\nFlour, in sacks\nTotal: {total:,.2f}",
    "Gölköy Dairy": "INVOICE {number}\nFrom: Gölköy Dairy\nTo: The Bakery\nPay by {due:%d.%m.%Y}\nInvoice date: {day:%d.%m.%Y}\nTotal: {total:.2f}",
    "Brightbox": "Brightbox\nBill to: The Bakery\nInvoice {number}\nInvoice date: {day:%d %B %Y}\nCake boxes\nTotal: {total:,.2f}\nDue {due:%d %B %Y}",
}
# A field's name says nothing, as in most real forms.
FORM = {"Text1": "Contact person", "Text2": "Business name", "Text3": "For office use only"}


def invoices(place: Place) -> Task:
    chance, written = place.chance, []
    issued = [(chance.choice(list(LAYOUTS)), date(2026, 1, 1) + timedelta(chance.randrange(330))) for _ in range(59)]
    for serial, (vendor, day) in zip(chance.sample(range(10_000, 99_999), 60), [*issued, issued[0]]):
        number, total = f"INV-{serial}", chance.randrange(4000, 600_000) / 100
        path = place.folder / chance.choice(["scan{}.pdf", "Document ({}).pdf", "SCAN_{}.PDF"]).format(len(written) + 1)
        write_pdf(path, LAYOUTS[vendor].format(number=number, day=day, due=day + timedelta(30), total=total))
        written.append((path.read_bytes(), vendor, day, number, total))

    def check_list(content: bytes) -> None:
        rows = [row for sheet in workbook(content).worksheets for row in sheet.values]
        for _, vendor, day, number, total in written:
            own = [row for row in rows if has_words(row, number)]
            is_right = any(has_words(row, vendor) and has_number(row, total) and has_words(map(str, row), str(day)) for row in own)
            require(is_right, f"the list is wrong or silent about {number}")

    def check(outcome: Outcome) -> None:
        for content, vendor, day, number, _ in written:
            names = [PurePath(name).name for name, other in outcome.after.items() if other == content]
            require(len(names) == 1, f"{number} was copied, not renamed")
            require(fold(names[0]).startswith(fold(f"{day} {vendor}")) and fold(names[0]).endswith(".pdf"), f"{number} is called {names[0]}")
        any_of(outcome.new(".xlsx"), check_list)

    words = (
        'Rename the invoices by invoice date and vendor, like "2026-03-14 Northmill.pdf", with something added at the end where two would clash. '
        "Then list them in an Excel file, with the date written the same way, the vendor, the invoice number and the total."
    )
    return Task(words, check, moves=True)


def write_form(path: Path) -> None:
    canvas = Canvas(str(path))
    canvas.drawString(72, 760, "Application for a market stall")
    for number, (name, label) in enumerate(FORM.items()):
        canvas.drawString(72, 700 - 40 * number, label)
        canvas.acroForm.textfield(name=name, x=220, y=694 - 40 * number, width=250, height=20)
    for number, label in enumerate(["Send me advertising", "I accept the market rules"]):
        canvas.drawString(72, 560 - 40 * number, label)
        canvas.acroForm.checkbox(name=f"Box{number + 1}", x=220, y=554 - 40 * number)
    canvas.showPage()
    canvas.save()


def application(place: Place) -> Task:
    def pages(title: str, count: int) -> list[str]:
        return [f"{title}\nPart {n + 1}, reference {place.chance.randrange(10_000, 99_999)}" for n in range(count)]

    cover, menu, hygiene = pages("Cover letter", 1), pages("Menu and prices", 4), pages("Hygiene certificate", 2)
    at = place.chance.randint(1, 3)
    write_pdf(place.folder / "letter.pdf", *cover)
    write_pdf(place.folder / "Menu v3.pdf", *menu[:at], "Internal notes\nOur margins, not for the market office", *menu[at:])
    write_pdf(place.folder / "certificate scan.pdf", *hygiene)
    write_form(place.folder / "stall form.pdf")

    def check_merged(content: bytes) -> None:
        found = [fold(page.extract_text()) for page in PdfReader(io.BytesIO(content)).pages]
        require(found == [fold(page) for page in [*cover, *menu, *hygiene]], "no PDF has just the seven pages, in order")

    def check_form(content: bytes) -> None:
        fields = PdfReader(io.BytesIO(content)).get_fields() or {}
        filled = {name: str(field["/V"]).strip() for name, field in fields.items() if field.get("/V") not in (None, "", "/Off")}
        require(filled == {"Text1": "Işık Yılmaz", "Text2": "Simit Corner", "Box2": "/Yes"}, "no form is filled in as asked")

    def check(outcome: Outcome) -> None:
        any_of(outcome.new(".pdf"), check_merged)
        any_of(outcome.new(".pdf"), check_form)

    words = (
        "Put the cover letter, the menu and the certificate into one new PDF, in that order, without the page of internal notes. "
        "Also fill in a separate copy of the stall form, and leave it editable: we are Simit Corner, the contact is Işık Yılmaz, "
        "we accept the rules and want no advertising."
    )
    return Task(words, check)
