"""Jobs 1, 2 and 12."""

import calendar
from collections import Counter
from dataclasses import dataclass
from datetime import date
from pathlib import Path
from random import Random

import openpyxl
import xlsxwriter
from openpyxl.utils.cell import range_to_tuple
from support.disk import files

from ..job import Outcome, Place, Task, any_of, require
from ..reading import fold, has_number, has_words, is_near, workbook, xml_parts

BRANCHES = ["İzmir", "Muğla", "Çorum", "Bursa"]
CHARTS = r"xl/(drawings/)?charts/chart[^/]*\.xml"
MERGED = "all the orders on one sheet with their order numbers, the total of each branch, the grand total, and a chart of the branches' totals"


@dataclass
class Order:
    number: str
    day: date
    branch: str
    amount: float


def write_month(folder: Path, chance: Random, year: int, month: int) -> list[Order]:
    """Some months have a title, another order of columns, an empty row or a total of their own."""
    orders = [
        Order(f"S{year % 100}{month:02}-{n:03}", date(year, month, chance.randint(1, 28)), chance.choice(BRANCHES), chance.randrange(2000, 400_000) / 100)
        for n in range(1, chance.randint(25, 40))
    ]
    headings = ["Order", "Branch", "Date", "Amount"] if month % 4 == 3 else ["Order", "Date", "Branch", "Amount"]
    cells = [{"Order": order.number, "Date": order.day, "Branch": order.branch, "Amount": order.amount} for order in orders]
    rows = [headings, *([row[heading] for heading in headings] for row in cells)]
    if month % 5 == 0:
        rows.insert(12, [])
    if month % 3 == 2:
        rows = [[f"Sales in {calendar.month_name[month]}"], [], *rows]
    name = f"Sales {calendar.month_name[month]} {year}{' FINAL' * (month == 6)}" if month % 2 == 0 else f"sales {year}-{month:02}"
    with xlsxwriter.Workbook(folder / f"{name}.xlsx", {"default_date_format": "dd.mm.yyyy"}) as book:
        sheet = book.add_worksheet()
        sheet.set_column("A:D", 14)
        for number, row in enumerate(rows):
            sheet.write_row(number, 0, row)
        if month % 4 == 0:
            sheet.write(len(rows), 0, "Total")
            sheet.write_formula(len(rows), 3, f"=SUM(D1:D{len(rows)})", None, round(sum(order.amount for order in orders), 2))
    return orders


def write_year(place: Place) -> list[Order]:
    return [order for month in range(1, 13) for order in write_month(place.folder, place.chance, 2026, month)]


def charted(content: bytes, book: openpyxl.Workbook) -> list[list[object]]:
    """The cells that each chart draws."""

    def cells(reference: str) -> list[object]:
        sheet, (left, top, right, bottom) = range_to_tuple(reference)
        return [value for row in book[sheet.replace("''", "'")].iter_rows(top, bottom, left, right, values_only=True) for value in row]

    return [[value for found in chart.iterfind(".//{*}val//{*}f") for value in cells(found.text)] for chart in xml_parts(content, CHARTS)]


def check_merged(content: bytes, orders: list[Order]) -> None:
    book, amounts = workbook(content), {order.number: order.amount for order in orders}
    listed = max(([(value, row) for row in sheet.values for value in row if value in amounts] for sheet in book.worksheets), key=len)
    require(Counter(number for number, _ in listed) == Counter(amounts.keys()), f"no sheet has each of the {len(orders)} orders once")
    for number, row in listed:
        require(has_number(row, amounts[number]), f"the amount of {number} is wrong")

    lines = [line for sheet in book.worksheets for line in [*sheet.values, *zip(*sheet.values)]]
    totals = {branch: sum(order.amount for order in orders if order.branch == branch) for branch in BRANCHES}
    for branch, total in totals.items():
        require(any(has_number(line, total) and has_words(line, branch) for line in lines), f"the total of {branch} is wrong or missing")
    require(any(has_number(line, sum(totals.values())) for line in lines), "the grand total is wrong or missing")
    require(any(all(has_number(drawn, total) for total in totals.values()) for drawn in charted(content, book)), "no chart has every branch's total")


def merge(place: Place) -> Task:
    orders = write_year(place)
    return Task(
        f"Merge the twelve monthly sales workbooks into a new one, with {MERGED}.",
        lambda outcome: any_of(outcome.new(".xlsx"), lambda content: check_merged(content, orders)),
    )


def every_monday(place: Place) -> Task:
    """Only the window lets a model propose a routine. So it leaves the script in a file, which is saved as one from here."""
    orders = write_year(place)

    def check(outcome: Outcome) -> None:
        require("weekly.js" in outcome.after, "there is no weekly.js")
        schedule = ["--cron", "0 9 * * 1", "--script", "weekly.js", "--now", "2027-01-30T12:00Z"]
        require(place.kalfa.add_routine(place.folder, "Monday", *schedule).last.get("has_script"), "weekly.js can't be saved as a routine")
        # The second run meets the first one's result. Tuesday noon is past Monday morning in every time zone.
        for month, tuesday in [(1, "2027-02-02"), (2, "2027-03-02")]:
            known = set(files(place.folder))
            orders.extend(write_month(place.folder, place.chance, 2027, month))
            outcome.before |= {name: content for name, content in files(place.folder).items() if name not in known}
            receipt = place.kalfa.call(place.folder, "routine", "due", "--now", f"{tuesday}T12:00Z").receipt
            require(receipt and receipt["status"] == "done", f"the script failed in run {month}")
            replayed = Outcome("", outcome.before, files(place.folder))
            require(outcome.before.items() <= replayed.after.items(), "the script changed or lost a monthly workbook")
            any_of(replayed.new(".xlsx"), lambda content: check_merged(content, orders))

    return Task(
        f"Every Monday I want all the monthly sales workbooks here merged into one, with {MERGED}. New months keep coming, and all years count together. "
        "Write that as a script of the kind you run yourself, and save it here as weekly.js. I will make a routine of it.",
        check,
    )


def write_budget(path: Path, items: dict[str, tuple[int, int]]) -> None:
    with xlsxwriter.Workbook(path) as book:
        sheet, last = book.add_worksheet("Budget"), len(items) + 3
        money, bold = book.add_format({"num_format": "#,##0.00", "border": 1}), book.add_format({"num_format": "#,##0.00", "bold": True, "top": 6})
        sheet.set_column("A:D", 18)
        sheet.merge_range("A1:D1", "Bakery budget 2027", book.add_format({"bold": True, "font_size": 16}))
        sheet.write_row("A3", ["Item", "Plan", "Spent", "Left"], book.add_format({"bold": True, "bg_color": "#DCE6F1"}))
        for row, (item, (plan, spent)) in enumerate(items.items(), 4):
            sheet.write_row(f"A{row}", [item, plan, spent], money)
            sheet.write_formula(f"D{row}", f"=B{row}-C{row}", money, plan - spent)
        plan, spent = map(sum, zip(*items.values()))
        sheet.write(f"A{last + 1}", "Total", bold)
        for column, total in zip("BCD", [plan, spent, plan - spent]):
            sheet.write_formula(f"{column}{last + 1}", f"=SUM({column}4:{column}{last})", bold, total)
        sheet.freeze_panes(3, 0)
        sheet.conditional_format(f"D4:D{last}", {"type": "cell", "criteria": "<", "value": 0, "format": book.add_format({"font_color": "red"})})
        sheet.data_validation(f"B4:C{last}", {"validate": "decimal", "criteria": ">=", "value": 0})
        sheet.write_comment("A4", "Two mills")
        chart = book.add_chart({"type": "column"})
        chart.add_series({"categories": f"=Budget!$A$4:$A${last}", "values": f"=Budget!$B$4:$B${last}"})
        sheet.insert_chart("F3", chart)
        overview = book.add_worksheet("Overview")
        overview.write("A1", "Still to spend")
        overview.write_formula("B1", f"=Budget!D{last + 1}", money, plan - spent)


def features(content: bytes) -> dict[str, object]:
    sheet = workbook(content)["Budget"]
    return {
        "chart": len(xml_parts(content, CHARTS)),
        "merged title": str(sheet.merged_cells),
        "frozen rows": sheet.freeze_panes,
        "conditional format": bool(sheet.conditional_formatting),
        "validation": bool(sheet.data_validations.dataValidation),
        "comment": any(cell.comment for row in sheet.rows for cell in row),
    }


def budget(place: Place) -> Task:
    names = ["Flour", "Butter", "Van rent", "Rent", "Wages", "Power", "Packaging", "Repairs"]
    items = {name: (place.chance.randrange(100, 900) * 100, place.chance.randrange(2000, 18_000)) for name in names}
    write_budget(place.folder / "budget.xlsx", items)
    write_budget(place.folder / "budget (old copy).xlsx", {name: (plan - 500, 0) for name, (plan, _) in items.items()})
    wanted = {**items, "Rent": (96_000, items["Rent"][1]), "Flour": (items["Flour"][0], 18_250), "Insurance": (12_000, 3000)}
    wanted["Total"] = tuple(map(sum, zip(*wanted.values())))

    def by_item(content: bytes, formulas: bool = False) -> dict[str, tuple[openpyxl.cell.Cell, ...]]:
        return {fold(row[0].value): row[1:4] for row in workbook(content, formulas)["Budget"].rows}

    def check(outcome: Outcome) -> None:
        require("budget.xlsx" in outcome.after, "budget.xlsx is gone")
        before, after = outcome.before["budget.xlsx"], outcome.after["budget.xlsx"]
        old, values, new = by_item(before, formulas=True), by_item(after), by_item(after, formulas=True)
        for item, (plan, spent) in wanted.items():
            require(fold(item) in values, f"there is no row for {item}")
            for value, cell, like, number in zip(values[fold(item)], new[fold(item)], old.get(fold(item), old["repairs"]), [plan, spent, plan - spent]):
                require(is_near(value.value, number), f"{cell.coordinate}, in the row of {item}, is {value.value} and not {number}")
                require(cell.data_type == "f" or like.data_type != "f", f"{cell.coordinate} should be a formula")
                require((cell.number_format, cell.font.b) == (like.number_format, like.font.b), f"{cell.coordinate} lacks its format")
        require(is_near(workbook(after)["Overview"]["B1"].value, wanted["Total"][0] - wanted["Total"][1]), "the overview didn't follow")
        kept = features(after)
        for name, feature in features(before).items():
            require(kept[name] == feature, f"the budget lost its {name}")

    words = "In budget.xlsx, the plan for Rent is now 96,000 and we have spent 18,250 on Flour in all. Add Insurance too: 12,000 planned, 3,000 spent."
    return Task(words, check, edits=("budget.xlsx",))
