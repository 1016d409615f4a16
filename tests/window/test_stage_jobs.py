"""The result of each everyday job can be checked in the window, in both languages."""

import pytest
import xlsxwriter
from PIL import Image, ImageDraw
from support import eventually
from support.office import add_chart, budget, document, write_form, write_pdf
from support.replies import say, script

CLAUSE = "The tenant keeps the shop clean and insured. " * 30 + "The rent is paid within 30 days of the invoice. " + "Late payment bears interest. " * 30
LOAD = 'const { PDFDocument } = require("pdf-lib"), load = (path) => PDFDocument.load(fs.readFileSync(path));'


@pytest.fixture(params=["en", "tr"])
def said(request, environment):
    """Picks the text in the window's language."""
    environment["LANGUAGE"] = {"en": "en_US", "tr": "tr_TR"}[request.param]
    return lambda english, turkish: english if request.param == "en" else turkish


@pytest.fixture
def job(window, model, folder, said):
    def run(name, code):
        model.will(script(code), say("Done."))
        window.open(folder).ask(name)
        window.sees(said("Review", "İncele"), ".receipt")
        assert not model.results[0].startswith("Error"), model.results[0]

    return run


@pytest.fixture
def review(window, said):
    return lambda name: window.review(f"job-{name}{said('', '-tr')}")


def pictures(window, selector):
    return window.script("return [...document.querySelectorAll(arguments[0])].filter((it) => it.naturalWidth > 0).length", f"{selector} img")


def test_merged_workbooks_show_their_totals_and_chart(window, folder, job, said, review):
    for month in range(1, 13):
        with xlsxwriter.Workbook(folder / f"sales {month}.xlsx") as book:
            sheet = book.add_worksheet()
            for row, values in enumerate([["City", "Amount"], ["İzmir", 1000.5 * month], ["Muğla", 400 + month], ["Çorum", 2500]]):
                sheet.write_row(row, 0, values)
    job("Merge the months", """
        const rows = fs.globSync("sales *").flatMap((name) => table(name)), book = xlsx.create(), summary = book.addWorksheet("Summary");
        book.addWorksheet("Data").addRows([["City", "Amount"], ...rows.map((row) => [row.City, row.Amount])]);
        const total = (city, n) => [city, {formula: `SUMIF(Data!A:A,A${n + 2},Data!B:B)`}];
        summary.addRows([["City", "Amount"], ...["İzmir", "Muğla", "Çorum"].map(total), ["Total", {formula: "SUM(B2:B4)"}]]);
        summary.getColumn("B").numFmt = "#,##0.00";
        summary.getRow(1).style = {font: {bold: true, color: {argb: "FFFFFFFF"}}, fill: {fgColor: {argb: "FF2F5D8A"}}};
        summary.getRow(5).style = {font: {bold: true}, border: {top: {style: "thin"}}};
        summary.addChart({type: "column", data: "A1:B4", at: "D2", title: "Sales by city"});
        book.save("year.xlsx")""")
    window.sees(said("1 new file", "1 yeni dosya"), ".receipt")
    eventually(lambda: window.script("return document.querySelector('.file-card [data-text=İzmir]')"), "the card's thumbnail")
    review("1-receipt")
    window.click(said("New\nyear.xlsx", "Yeni\nyear.xlsx"))
    window.sees("112,917.00", ".sheet")
    window.press_on("[data-row='4'][data-column='1']")
    window.sees("=SUM(B2:B4)", ".entry")
    eventually(lambda: window.script("return document.querySelector('canvas')?.ariaLabel?.endsWith('Sales by city')"), "the chart")
    review("1")
    window.click("Data", ".sheet-tabs")
    window.sees(said("37 rows", "37 satır"), ".stage")


def test_a_changed_budget_tells_typed_values_from_totals_that_followed(window, folder, job, said, review):
    with budget(folder / "budget.xlsx") as (book, sheet):
        add_chart(book, sheet)
    job("Update the budget", """
        const book = xlsx.open("budget.xlsx"), sheet = book.getWorksheet("Budget");
        sheet.getCell("B2").value = 150; sheet.getCell("C4").value = 65;
        sheet.insertRows(3, [["Insurance", 1000, 400, {formula: "B3-C3"}]]); book.save()""")
    window.click(said("Review", "İncele"))
    window.sees(said("1 row added\n2 values changed\n5 results followed", "1 satır eklendi\n2 değer değişti\n5 sonuç güncellendi"), ".legend")
    window.sees("Insurance", ".sheet .added")
    assert window.text(".sheet .typed").split() == ["100.00150.00", "60.0065.00"]
    assert "600.001,650.00" in window.text(".sheet .followed")
    review("2")
    window.click(said("Before", "Önce"), ".versions")
    window.sees("600.00", ".sheet")
    window.stops_seeing("Insurance", ".sheet")


def test_letters_are_stepped_through_as_pages(window, folder, job, said, review):
    with document(folder / "letter.docx", "Dear {{name}},", "Your order comes to {{amount}} a week from April.", "The bakery"):
        pass
    job("Write the letters", 'for (let n = 10; n < 50; n++) word.open("letter.docx").fill({name: `Customer ${n}`, amount: n * 3}).save(`Letters/${n}.docx`)')
    window.sees(said("40 new files", "40 yeni dosya"), ".receipt")
    eventually(lambda: pictures(window, ".file-card") == 3, "three thumbnails")
    review("3-receipt")
    window.click(said("New\n10.docx", "Yeni\n10.docx"))
    window.sees_on_page("Dear Customer 10,")
    window.sees(said("The layout is approximate.", "Sayfa düzeni yaklaşıktır."), ".stage")
    window.click(said("Next file", "Sonraki dosya"))
    window.sees_on_page("Your order comes to 33 a week")
    review("3")


def test_a_tracked_clause_is_marked_in_its_whole_paragraph(window, folder, job, said, review):
    with document(folder / "lease.docx", "Lease", *[f"Clause {n} stays as it is." for n in range(9)], CLAUSE, "Signed in İzmir."):
        pass
    job("Make it 45 days", 'word.open("lease.docx").replace("within 30 days", "within 45 days", {track: true}).comment("45 days", "As agreed.").save()')
    window.click(said("Review", "İncele"))
    window.sees(said("1 paragraph changed as a tracked change, 1 comment added", "1 paragraf izlenen değişiklik olarak değişti"), ".stage")
    assert (window.text(".stage del"), window.text(".stage ins")) == ("30", "45")
    assert window.text(".stage .changed") == CLAUSE.replace("30", "3045") and "Clause 2" not in window.text(".stage")
    review("4")


def test_renamed_invoices_and_their_list_are_both_shown(window, folder, job, said, review):
    for number in range(60):
        write_pdf(folder / f"scan{number:03}.pdf", f"Invoice {number}")
    job("Rename the invoices", """
        const rows = fs.globSync("*.pdf").map((old, n) => [old, `2026-${10 + n % 3}-${10 + (n / 3 | 0)} Işık Un.pdf`]);
        rows.forEach(([old, name]) => fs.renameSync(old, name));
        const book = xlsx.create(); book.addWorksheet("Invoices").addRows([["Was", "Is"], ...rows]); book.save("list.xlsx")""")
    window.sees(said("1 new file, 60 files renamed", "1 yeni dosya, 60 dosyanın adı değişti"), ".receipt")
    review("5-receipt")
    window.click(said("Renamed", "Yeni ad"), ".change-rows")
    window.sees("scan059.pdf\n→\n2026-12-29 Işık Un.pdf", ".moves")
    review("5")
    window.click("scan059.pdf", ".moves")
    window.sees_on_page("Invoice 59")


def test_an_answer_is_checked_against_a_large_export(window, model, folder, said, review):
    rows = "".join(f"{n};Müşteri {n % 977};{n % 500},50\n" for n in range(1, 100_001))
    (folder / "export.csv").write_text(f"No;Ad;Tutar\n{rows}", encoding="cp1254")
    window.open(folder).click("export.csv", ".file-list")
    window.sees(said("100,001 rows", "100.001 satır"), ".stage")
    window.type(".finder input", "99999")
    window.sees("Müşteri 345", ".sheet")
    assert window.text(".address") == "A100000" and "Tutar" in window.text(".pinned-rows")
    assert window.script("return document.querySelectorAll('[role=row]').length") < 60
    review("6")


def test_a_deck_is_shown_as_slides_and_a_change_to_it_before_and_after(window, model, job, said, review):
    job("Make a deck", """
        const deck = new (require("pptxgenjs"))(), title = (text) => deck.addSlide().addText(text, {x: 0.5, y: 0.3, w: 9, h: 0.8, fontSize: 30, bold: true, color: "2F5D8A"});
        title("Third quarter");
        title("September was the best month").addChart("bar", [{name: "Sales", labels: ["July", "August", "September"], values: [12, 18, 30]}], {x: 0.5, y: 1.2, w: 9, h: 4, chartColors: ["2F5D8A"]});
        title("İzmir leads"); await deck.writeFile({fileName: "quarter.pptx"})""")
    window.click(said("Review", "İncele"))
    window.sees_on_page("September was the best month")
    eventually(lambda: pictures(window, ".strip") == 3, "the slides' thumbnails")
    review("7")
    model.will(script('slides.open("quarter.pptx").replace("İzmir", "Muğla").remove(1).save()'), say("Changed."))
    window.ask("It is Muğla")
    window.click(said("Changed\nquarter.pptx", "Değişti\nquarter.pptx"))
    window.sees(said("1 slide changed, 1 slide removed", "1 slayt değişti, 1 slayt kaldırıldı"), ".stage")
    eventually(lambda: pictures(window, ".pair") == 3, "the slides before and after")
    review("7-changed")


def test_a_filled_form_stands_beside_the_empty_one(window, folder, job, said, review):
    write_form(folder / "form.pdf")
    write_pdf(folder / "report.pdf", "Prices", "Salaries", "Stock")
    job("Fill and trim them", LOAD + """
        const form = await load("form.pdf"), report = await load("report.pdf");
        form.getForm().getTextField("name").setText("Işık Yılmaz"); form.getForm().getCheckBox("agreed").check(); report.removePage(1);
        fs.writeFileSync("form.pdf", await form.save()); fs.writeFileSync("report.pdf", await report.save())""")
    window.click(said("Changed\nform.pdf", "Değişti\nform.pdf"))
    window.sees(said("1 page changed", "1 sayfa değişti"), ".stage")
    eventually(lambda: pictures(window, ".pair") == 2, "both pages")
    review("8")
    window.click(said("After", "Sonra"), ".versions")
    window.sees_on_page("Işık Yılmaz")
    window.click(said("Next file", "Sonraki dosya"))
    window.sees(said("Removed · Page 2", "Kaldırıldı · Sayfa 2"), ".stage")


def test_tidied_downloads_are_grouped_by_their_new_folders(window, folder, job, said, review):
    for number in range(314):
        (folder / f"file {number}.{['pdf', 'zip', 'txt', 'mp3', 'exe', 'ics'][number % 6]}").write_text(str(number))
    job("Tidy these", """
        ["file 312.pdf", "file 313.zip"].forEach((name) => fs.rmSync(name));
        for (const name of fs.globSync("*.*")) { const to = name.split(".")[1].toUpperCase(); fs.mkdirSync(to, {recursive: true}); fs.renameSync(name, `${to}/${name}`) }""")
    window.sees(said("312 files moved into 6 folders, 2 files deleted", "312 dosya 6 klasöre taşındı, 2 dosya silindi"), ".receipt")
    review("9-receipt")
    window.click(said("3 more folders", "3 klasör daha"))
    window.click("MP3", ".moves")
    window.sees("file 3.mp3", ".moves")
    assert "file 2.txt" not in window.text(".moves")
    review("9")


def test_a_shrunk_photo_stands_before_and_after(window, folder, job, said, review):
    for number, colour in enumerate(["teal", "tomato", "goldenrod"]):
        photo = Image.new("RGB", (1600, 1200), colour)
        ImageDraw.Draw(photo).ellipse((500, 300, 1100, 900), "white")
        photo.save(folder / f"IMG_{number}.jpg")
    job("Shrink and sort them", """
        picture.open("IMG_0.jpg").fit(800).save("IMG_0.jpg");
        fs.mkdirSync("2026-08"); for (const name of ["IMG_1.jpg", "IMG_2.jpg"]) fs.renameSync(name, `2026-08/${name}`)""")
    window.click(said("Changed\nIMG_0.jpg", "Değişti\nIMG_0.jpg"))
    eventually(lambda: pictures(window, ".sides") == 2, "both pictures")
    review("10")
    window.click(said("Moved", "Taşındı"), ".change-rows")
    eventually(lambda: pictures(window, ".moves") == 2, "the moved photos")
    review("10-moves")
