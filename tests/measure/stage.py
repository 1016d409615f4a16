"""How soon the stage shows a large file beside a small one, and what scrolling a large folder costs."""

import re
import tempfile
import time
from contextlib import closing
from statistics import median

import xlsxwriter
from support.desktop import Bus, Display
from support.office import write_pdf
from support.window import Window

from . import in_scratch
from .window import FRAMES, processes

RUNS = 11
FILES = 100_000
FIRST_SCREEN = f"""(async () => {{ {FRAMES}
  document.querySelector(".stage-head button")?.click();
  await new Promise((done) => setTimeout(done, 700));
  const started = performance.now();
  document.querySelector(`.file-row[title="${{arguments[0]}}"]`).click();
  while (!document.querySelector("[role=gridcell] span") && !document.querySelector(".leaf img")?.naturalWidth) await frame();
  await frame(); await frame();
  return performance.now() - started; }})()"""
SCROLL = f"""(async () => {{ {FRAMES}
  const list = document.querySelector(".file-rows");
  for (let step = 0; step < 100; step++) {{
    list.scrollTop += list.scrollHeight / 1000;
    const place = Math.floor(list.scrollTop / 32) + 1;
    while (!list.querySelector(`[aria-posinset="${{place}}"]`)) await frame();
  }} }})()"""


def prepare(folder):
    for name, rows in [("small", 40), ("large", 100_000)]:
        table = [[f"Customer {row}", f"City {row % 81}", row, row * 1.25, row % 7, f"note {row % 900}"] for row in range(rows)]
        (folder / f"{name}.csv").write_text("\n".join(",".join(map(str, row)) for row in table))
        with xlsxwriter.Workbook(folder / f"{name}.xlsx") as book:
            sheet = book.add_worksheet()
            for number, row in enumerate(table):
                sheet.write_row(number, 0, row)
    for name, pages in [("small", 2), ("large", 500)]:
        write_pdf(folder / f"{name}.pdf", *["\n".join(f"Page {page}, line {line} of ordinary words" for line in range(45)) for page in range(pages)])
    (folder / "many").mkdir()
    for number in range(FILES):
        (folder / "many" / f"file {number}.txt").touch()


def page_memory(window):
    """In MiB."""
    [page] = [path for path in processes(window) if "WebKitWebProces" in (path / "comm").read_text()]
    return int(re.search(r"Pss: +(\d+)", (page / "smaps_rollup").read_text())[1]) / 1024


def measure(cli, _model, display):
    prepare(cli.folder)
    cli.environment.update(DISPLAY=display.name, NO_AT_BRIDGE="1", GSETTINGS_BACKEND="memory")
    with closing(Bus(cli.environment)), closing(Window(cli.environment)) as window:
        window.open(cli.folder).sees("files can be restored")
        for kind in ["xlsx", "csv", "pdf"]:
            times = [[window.wait_for(FIRST_SCREEN, f"{size}.{kind}") for size in ["small", "large"]] for _ in range(RUNS)]
            small, large = map(median, zip(*times))
            print(f"First screen of a large {kind}: {large:.0f} ms, of a small one {small:.0f} ms, {large / small:.2f} x")

        window.restart().click("many", ".file-list")
        window.sees("file 0.txt", ".file-list")
        memory = []
        for _ in range(9):
            window.wait_for(SCROLL)
            time.sleep(1)
            memory.append(f"{page_memory(window):.0f}")
        print(f"The page's memory after each tenth of {FILES:,} files: {', '.join(memory)} MiB")


def main():
    with tempfile.TemporaryDirectory() as home, closing(Display(home)) as display:
        in_scratch(measure, display)
