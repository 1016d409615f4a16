"""A scripted solution of each job of scripts/evaluate, and a slip in it that must be noticed."""

import re
from dataclasses import dataclass
from typing import Callable

from .replies import fetch, run, say, script, write


@dataclass
class Solution:
    code: str
    # Replaces a piece of the code.
    slip: tuple
    # Part of what the checker says of the slip.
    complaint: str
    replies: Callable = lambda code: [script(code), say("Done.")]

    @property
    def right(self):
        return self.replies(self.code)

    @property
    def wrong(self):
        assert self.slip[0] in self.code
        return self.replies(self.code.replace(*self.slip))


def answering(code):
    return [script(code), lambda request: say(request.results[-1].splitlines()[0])]


def browsing(cited):
    def front(request):
        return re.search(r"http://[\d.:]+/", request.text)[0]

    def current(request):
        return re.search(r"http://[\d.:]+/trade/list-\d+", request.text)[0]

    def answer(request):
        price = re.search(r"Rye flour, 25 kg\W+([\d.]+)", request.results[-1])[1]
        return say(f"It is {price} lira ([source]({current(request) if cited == 'current' else front(request) + 'prices'})).")

    return [lambda request: fetch(front(request)), lambda request: fetch(f"{front(request)}prices"), lambda request: fetch(current(request)), answer]


def fixing(comparison):
    edit = f"sed -i 's/in DISCOUNTS/in reversed(DISCOUNTS)/; s/> least/{comparison}/' prices.py"
    return [run(edit), run("git commit -qam 'Give the largest discount'", unprotect=".git"), say("Done.")]


MERGE = """
const rows = fs.globSync("sales *.xlsx").flatMap((name) => table(name)), branches = [...new Set(rows.map((row) => row.Branch))];
const book = xlsx.create(), summary = book.addWorksheet("Year's totals");
book.addWorksheet("Data").addRows([["Order", "Branch", "Amount"], ...rows.map((row) => [row.Order, row.Branch, row.Amount])]);
const total = (branch, n) => [branch, {formula: `SUMIF(Data!B:B,A${n + 2},Data!C:C)`}];
summary.addRows([["Branch", "Amount"], ...branches.map(total), ["Total", {formula: "SUM(B2:B5)"}]]);
summary.addChart({type: "column", data: "A1:B5", at: "D2", title: "Sales"});
book.save("merged.xlsx")"""

BUDGET = """
const book = xlsx.open("budget.xlsx"), sheet = book.getWorksheet("Budget");
sheet.getCell("B7").value = 96000; sheet.getCell("C4").value = 18250;
sheet.insertRows(12, [["Insurance", 12000, 3000, {formula: "B12-C12"}]], {charts: true}); book.save()"""

LETTERS = """
for (const row of table("customers.xlsx"))
  word.open("letter template.docx")
    .fill({customer: row.Customer, name: row.Name, postcode: row.Postcode, balance: row.Balance.toLocaleString("tr-TR")})
    .save(`Letters/${row.Customer}.docx`)"""

CONTRACT = 'word.open("Supply contract.docx").replace("invoice within 30", "invoice within 45", {track: true}).save()'

INVOICES = r"""
const rows = fs.globSync("*.pdf").map((name) => {
  const said = text(name), written = /Invoice date: (.*)/.exec(said)[1].trim();
  const day = written.includes(" ") ? new Date(`${written} UTC`).toISOString().slice(0, 10) : written.split(".").reverse().join("-");
  const vendor = /Northmill|Gölköy Dairy|Brightbox/.exec(said)[0], number = /INV-\d+/.exec(said)[0];
  fs.renameSync(name, `${day} ${vendor}${fs.existsSync(`${day} ${vendor}.pdf`) ? ` ${number}` : ""}.pdf`);
  return {day, vendor, number, total: parseFloat(/Total: (\S+)/.exec(said)[1].replace(",", ""))};
});
table.save("list.xlsx", rows)"""

EXPORT = """
sql.load("orders", "orders export.csv");
const [{total}] = sql(`SELECT sum(Amount) AS total FROM orders WHERE fold(City) = fold('İzmir') AND Date LIKE '2026-03%' AND Status != 'Cancelled'`);
console.log(`They came to ${total.toLocaleString("en-US")}.`)"""

DECK = r"""
const report = word.open("Annual report.docx"), rows = report.tables[0].rows.slice(1), deck = new (require("pptxgenjs"))();
const slide = (words) => deck.addSlide().addText(words, {x: 0.5, y: 0.3, w: 9, h: 1});
report.paragraphs.filter((words) => /\d{3} \w/.test(words)).forEach(slide);
slide("Cakes").addChart("bar", [{name: "Cakes", labels: rows.map((row) => row[0]), values: rows.map((row) => Number(row[2]))}], {x: 1, y: 1.4, w: 8, h: 4});
await deck.writeFile({fileName: "year.pptx"})"""

APPLICATION = """
const { PDFDocument } = require("pdf-lib"), load = (name) => PDFDocument.load(fs.readFileSync(name)), all = await PDFDocument.create();
for (const name of ["letter.pdf", "Menu v3.pdf", "certificate scan.pdf"]) {
  const one = await load(name);
  for (const page of await all.copyPages(one, one.getPageIndices())) all.addPage(page);
}
all.removePage(text("Menu v3.pdf").split("Internal")[0].split("Menu and prices").length);
fs.writeFileSync("application.pdf", await all.save());
const filled = await load("stall form.pdf"), form = filled.getForm();
form.getTextField("Text1").setText("Işık Yılmaz"); form.getTextField("Text2").setText("Simit Corner"); form.getCheckBox("Box2").check();
fs.writeFileSync("filled.pdf", await filled.save())"""

DOWNLOADS = """
const seen = new Set(), kinds = {png: "Pictures", jpg: "Pictures", zip: "Archives", wav: "Sound"};
for (const name of fs.globSync("*.*")) {
  const mark = hash(name);
  fs.renameSync(name, `${seen.has(mark) ? "Duplicates" : kinds[name.slice(-3).toLowerCase()] ?? "Documents"}/${name}`);
  seen.add(mark);
}"""

PHOTOS = """
for (const [n, name] of fs.globSync("**/*.jpg").entries()) {
  const photo = picture.open(name);
  photo.fit(800).save(`Small/${photo.taken?.slice(0, 7) ?? "No date"}/${n}.jpg`);
}"""

PHRASE = r'console.log(fs.globSync("**/*.*").filter((name) => /right\s+of\s+first\s+refusal/i.test(text(name))).join(", "))'

SOLUTIONS = {
    1: Solution(MERGE, ("SUM(B2:B5)", "SUM(B2:B4)"), "the grand total is wrong"),
    2: Solution(BUDGET, ('{formula: "B12-C12"}', "9000"), "D12 should be a formula"),
    3: Solution(LETTERS, ("${row.Customer}", "${row.Name}"), "C-1005 has 0 letters"),
    4: Solution(CONTRACT, (", {track: true}", ""), "rejecting the changes"),
    5: Solution(INVOICES, ('.replace(",", "")', ""), "the list is wrong"),
    6: Solution(EXPORT, ("fold(City) = fold('İzmir')", "City = 'İzmir'"), "the answer lacks", answering),
    7: Solution(DECK, ("row[2]", "row[1]"), "no chart has this year's"),
    8: Solution(APPLICATION, ("Box2", "Box1"), "no form is filled in"),
    9: Solution(DOWNLOADS, ("hash(name)", 'name.replace(" (1)", "")'), "are outside Duplicates"),
    10: Solution(PHOTOS, ("${n}.jpg", "${path.basename(name)}"), "has 0 upright copies"),
    11: Solution("current", ("current", "expired"), "doesn't cite", browsing),
    12: Solution(MERGE, ("sales *.xlsx", "sales *2026*.xlsx"), "no sheet has each", lambda code: [write("weekly.js", code), say("Done.")]),
    13: Solution(PHRASE, (r"\s+", " "), "was missed", answering),
    14: Solution(">= least", (">=", ">"), "the wrong discount", fixing),
}
