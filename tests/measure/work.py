"""Scripts, tables and Office files, each beside the usual tool in the same run. It needs openpyxl and LibreOffice."""

import os
import random
import re
import statistics
import subprocess
import sys
import time
from datetime import date
from pathlib import Path

from support import PROGRAMS
from support.replies import call, read, say, script

from . import fill, in_scratch
from .steps import STEPS, find_seconds, measure

ROWS = 100_000
ROUNDS = 3
GROUP = 'sql.load("t", "%s"); console.log(sql("SELECT city, sum(count * price) FROM t GROUP BY 1").length)'
GROUP_IN_PYTHON = """
import collections, csv, datetime, sys
if sys.argv[1].endswith("csv"):
    lines = csv.reader(open(sys.argv[1]))
    names, kinds = next(lines), [int, datetime.date.fromisoformat, str, str, int, float]
    lines = ([kind(cell) for kind, cell in zip(kinds, line)] for line in lines)
else:
    import openpyxl
    lines = openpyxl.load_workbook(sys.argv[1], read_only=True).active.values
    names = next(lines)
sums = collections.Counter()
for row in [dict(zip(names, line)) for line in lines]:
    sums[row["city"]] += row["count"] * row["price"]
"""
EDIT = """const book = xlsx.open("sales.xlsx"), sheet = book.worksheets[0];
sheet.getCell("E2").value = 1000; book.save("by Kalfa.xlsx"); console.log(sheet.getCell("H1").result > 1000)"""
EDIT_IN_PYTHON = """import openpyxl
book = openpyxl.load_workbook("sales.xlsx"); book.active["E2"] = 1000; book.save("by openpyxl.xlsx")"""
PDF = """const { PDFDocument } = require("pdf-lib"), pdf = await PDFDocument.create(), one = await PDFDocument.load(fs.readFileSync("page.pdf"));
for (const page of await pdf.copyPages(one, Array(%d).fill(0))) pdf.addPage(page);
fs.writeFileSync("%d.pdf", await pdf.save())"""


def sales(count):
    chance = random.Random(1)
    yield ["number", "day", "city", "product", "count", "price"]
    for number in range(count):
        day, city = date(2026, 1 + number % 12, 1 + number % 28), chance.choice(["Adana", "Çanakkale", "İzmir", "Uşak"])
        yield [number, day, city, f"item {chance.randrange(400)}", chance.randint(1, 20), chance.randrange(50_000) / 100]


def write_workbook(path):
    import xlsxwriter

    with xlsxwriter.Workbook(path, {"default_date_format": "yyyy-mm-dd"}) as book:
        sheet, total = book.add_worksheet(), 0
        for number, row in enumerate(sales(ROWS)):
            sheet.write_row(number, 0, row)
            total += row[4] if number else 0
        sheet.write_formula("H1", "=SUM(E:E)", None, total)


def spent(folder, command, environment=None):
    """Seconds, and the peak MiB of its largest process."""
    started = time.monotonic()
    process = subprocess.Popen(command, cwd=folder, env=environment, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
    _, status, usage = os.wait4(process.pid, 0)
    assert status == 0, command
    return time.monotonic() - started, usage.ru_maxrss / 1024


def step(cli, model, reply, expected):
    seconds = measure(cli, model, [reply])[0][0]
    assert expected in model.results[-1], model.results[-1]
    return seconds


def compare(name, ours, theirs, other):
    mine, usual = map(statistics.median, zip(*[(ours(), theirs()) for _ in range(ROUNDS)]))
    print(f"{name}: {mine:.2f} against {usual:.2f}, {mine / usual:.2f} x {other}")


def small_scripts(cli, model):
    fill(cli.folder, 20_000)
    find = statistics.median(find_seconds(cli.folder) for _ in range(7))
    for name, code in {"A trivial script": "console.log(%d)", "A script that writes": 'fs.writeFileSync("%d.txt", "x")'}.items():
        seconds = statistics.median(measure(cli, model, [script(code % number) for number in range(STEPS)])[0])
        print(f"{name}: {seconds * 1000:.1f} ms, {seconds / find:.2f} x find")


def tables(cli, model):
    for name, count in {"sales.csv": ROWS, "more.csv": 10 * ROWS}.items():
        with open(cli.folder / name, "w") as file:
            file.writelines(",".join(map(str, row)) + "\n" for row in sales(count))
    # In a process of its own, since a child starts with its parent's peak memory.
    making = f"from measure.work import write_workbook; write_workbook({str(cli.folder / 'sales.xlsx')!r})"
    subprocess.run([sys.executable, "-c", making], cwd=Path(__file__).parents[1], check=True)

    def grouping(name):
        return lambda: step(cli, model, script(GROUP % name), "4")

    def python(*arguments):
        return spent(cli.folder, [sys.executable, "-c", *arguments])

    def whole_task():
        model.will(script(EDIT), say("Done."))
        return spent(cli.folder, [PROGRAMS / "kalfa-cli", "run", "Go"], cli.environment)[1]

    compare("Grouping a CSV, s", grouping("sales.csv"), lambda: python(GROUP_IN_PYTHON, "sales.csv")[0], "Python's csv")
    compare("Grouping ten times the rows, s", grouping("more.csv"), grouping("sales.csv"), "the smaller")
    compare("Grouping a workbook, s", grouping("sales.xlsx"), lambda: python(GROUP_IN_PYTHON, "sales.xlsx")[0], "openpyxl")
    theirs = [python(EDIT_IN_PYTHON) for _ in range(ROUNDS)]
    seconds, peaks = map(list, zip(*theirs))
    compare("Changing a cell, s", lambda: step(cli, model, script(EDIT), "true"), seconds.pop, "openpyxl")
    compare("Changing a cell, MiB", lambda: whole_task() + measure(cli, model, [script(EDIT)])[1], peaks.pop, "openpyxl")


def pages(cli, model):
    words = "The tenant keeps the flat in good order, and pays the rent on the first day of each month. " * 5
    text = "".join(f"# Part {number}\n\n" + f"{words}\n\n" * 7 for number in range(20))
    cli.results(model, call("write_document", path="lease.docx", content=text))
    profile = f"-env:UserInstallation={(cli.folder.parent / 'office').as_uri()}"

    def libreoffice():
        return spent(cli.folder, ["soffice", profile, "--headless", "--convert-to", "pdf", "lease.docx"])[0]

    libreoffice()  # makes its profile
    first_page = read("lease.docx", as_pictures=True, limit=1)
    compare("A Word file's first page, s", lambda: step(cli, model, first_page, "You are shown [1]"), libreoffice, "LibreOffice")
    print(f"  {model.results[-1].splitlines()[0]}")

    (cli.folder / "lease.pdf").rename(cli.folder / "page.pdf")
    cli.results(model, script(PDF % (50, 50)), script(PDF % (500, 500)))

    def paging(count):
        [hit] = cli.results(model, call("search_files", pattern=rf"^\[Page {count}\]", path=f"{count}.pdf"))
        last = int(re.search(r":(\d+):", hit)[1])
        return lambda: sum(measure(cli, model, [read(f"{count}.pdf", offset=line, limit=1) for line in range(1, last, 400)])[0])

    compare("Paging through 500 PDF pages, s", paging(500), paging(50), "50 pages")


def main():
    for work in [small_scripts, tables, pages]:
        in_scratch(work)
