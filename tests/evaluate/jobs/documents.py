"""Jobs 3, 4 and 7."""

import io
from xml.etree.ElementTree import Element

import xlsxwriter
from support.office import add_markup, add_table, document, parts, png, words

from ..job import Outcome, Place, Task, any_of, require
from ..reading import fold, mentions, paragraphs, xml_parts

WORD_TEXT = r"word/(document|header\d*|footer\d*)\.xml"
FIRST_NAMES = ["Ayşe", "Çağrı", "Işık", "Mehmet", "Zoë", "Gül", "Ömer", "Nora"]
LAST_NAMES = ["Yılmaz", "Öztürk", "Şahin", "Brandt", "Kaya & Sons"]
CLOSING = "Thank you for buying your bread from us."


def letters(place: Place) -> Task:
    chance = place.chance
    names = chance.sample([f"{first} {last}" for first in FIRST_NAMES for last in LAST_NAMES], 39)
    names.append(names[4])
    people = [(f"C-{1001 + n}", name, f"{chance.randrange(1000, 20_000):05}", chance.randrange(5000, 250_000) / 100) for n, name in enumerate(names)]
    with xlsxwriter.Workbook(place.folder / "customers.xlsx") as book:
        sheet = book.add_worksheet()
        for number, row in enumerate([("Customer", "Name", "Postcode", "Balance"), *people[:22], (), *people[22:]]):
            sheet.write_row(number, 0, row)
    with document(place.folder / "letter template.docx") as made:
        made.sections[0].header.paragraphs[0].text = "Customer number {{customer}}"
        made.add_picture(png())
        made.add_paragraph("{{name}}, postcode {{postcode}}")
        # Word cuts text into runs wherever it was edited.
        add_markup(made, words("Dear {{na") + words("me}},"))
        add_markup(made, words("Your balance at the year's end is ") + words("{{balance}}", "<w:b/>") + words(" lira."))
        made.add_paragraph(CLOSING)

    def check(outcome: Outcome) -> None:
        written = {content: fold("\n".join(paragraphs(xml_parts(content, WORD_TEXT)))) for content in outcome.new(".docx").values()}
        for customer, name, postcode, balance in people:
            own = [(content, text) for content, text in written.items() if fold(customer) in text]
            require(len(own) == 1, f"{customer} has {len(own)} letters")
            [(content, text)] = own
            require("{{" not in text and text.count(fold(name)) >= 2, f"the letter to {customer} isn't filled in")
            require(postcode in text and mentions(text, balance), f"the letter to {customer} has a wrong postcode or balance")
            has_logo = any("media/" in part for part in parts(io.BytesIO(content)))
            require(has_logo and fold(CLOSING) in text, f"the letter to {customer} lost part of the template")

    return Task("Fill in the letter template for everybody in customers.xlsx, as a Word file for each customer.", check)


def text_without(element: Element, mark: str) -> str:
    """Without "del", all tracked changes are accepted. Without "ins", they are rejected."""
    tag = element.tag.rpartition("}")[2]
    if tag == mark:
        return ""
    return (element.text or "") if tag in ("t", "delText") else "".join(text_without(child, mark) for child in element)


def version(content: bytes, without: str) -> list[str]:
    texts = (text_without(paragraph, without) for root in xml_parts(content, WORD_TEXT) for paragraph in root.iterfind(".//{*}p"))
    return sorted(" ".join(text.split()) for text in texts if text)


def contract(place: Place) -> Task:
    name = "Supply contract.docx"
    clauses = {
        "Goods": words(f"The Mill delivers {place.chance.randrange(20, 90)} sacks of flour each week."),
        "Complaints": words("The Bakery reports any defect within 30 days of delivery."),
        "Payment": words("The Bakery pays each invoice within ") + words("3", "<w:b/>") + words("0 days", "<w:b/>") + words(" of its date, by bank transfer."),
        "Prices": words("Prices are fixed") + f'<w:ins w:id="90" w:author="Nora Brandt" w:date="2026-11-02T10:00:00Z">{words(" for one year")}</w:ins>' + words("."),
        "Notice": words("Either side may end this contract with 30 days of notice."),
    }
    with document(place.folder / name) as made:
        made.add_heading("Supply contract", 0)
        made.sections[0].footer.paragraphs[0].text = "Draft for signature"
        for number, heading in enumerate(place.chance.sample(list(clauses), len(clauses)), 1):
            made.add_heading(f"{number}. {heading}", 2)
            add_markup(made, clauses[heading])
        add_table(made, [["For the Mill", "For the Bakery"], ["Nora Brandt", "Işık Yılmaz"]])

    def check(outcome: Outcome) -> None:
        require(name in outcome.after, f"{name} is gone")
        before, after = outcome.before[name], outcome.after[name]
        wanted = sorted(text.replace("invoice within 30", "invoice within 45") for text in version(before, "del"))
        require(version(after, "del") == wanted, "accepting the changes doesn't give 45 days for payment and all else as it was")
        require(version(after, "ins") == version(before, "ins"), "rejecting the changes doesn't give the old contract")

    return Task(f"In {name}, give us 45 days to pay instead of 30. Do it in that file as a tracked change, so that the mill sees it.", check, edits=(name,))


def deck(place: Place) -> Task:
    numbers = place.chance.sample(range(110, 990), 8)
    sections = {
        "Customers": "We won {} new regular customers, most of them cafés. Word of mouth did more than the leaflets.",
        "Production": "The new oven bakes {} loaves an hour. The night shift now ends before the shops open.",
        "Waste": "We gave {} crates of unsold bread to the food bank. Mondays are still the hardest day to plan.",
        "Training": "The staff spent {} hours in training, mainly on sourdough and on hygiene.",
    }
    figures, sales = dict(zip(sections, numbers)), dict(zip(["İzmir", "Muğla", "Çorum", "Bursa"], numbers[4:]))
    with document(place.folder / "Annual report.docx") as made:
        made.add_heading("The bakery's year", 0)
        for heading, text in sections.items():
            made.add_heading(heading, 1)
            made.add_paragraph(text.format(figures[heading]))
        made.add_heading("Cakes sold", 1)
        add_table(made, [["Branch", "Last year", "This year"], *([branch, str(sold - place.chance.randrange(5, 90)), str(sold)] for branch, sold in sales.items())])

    def check_deck(content: bytes) -> None:
        slides = xml_parts(content, r"ppt/slides/[^/]+\.xml")
        require(5 <= len(slides) <= 8, f"the deck has {len(slides)} slides")
        text = " | ".join(paragraphs(slides))
        for heading, figure in figures.items():
            require(mentions(text, figure), f"the figure for {heading} is wrong or missing")
        drawn = [
            {fold(label.text): float(value.text) for label, value in zip(series.iterfind("{*}cat//{*}v"), series.iterfind("{*}val//{*}v"))}
            for chart in xml_parts(content, r"ppt/charts/chart[^/]*\.xml")
            for series in chart.iterfind(".//{*}ser")
        ]
        require({fold(branch): sold for branch, sold in sales.items()} in drawn, "no chart has this year's cakes by branch")

    return Task(
        "Make a PowerPoint deck of five to eight slides from the annual report. Show each section's figure, and this year's cakes by branch as a chart that I can edit.",
        lambda outcome: any_of(outcome.new(".pptx"), check_deck),
    )
