"""Workbooks that XlsxWriter wrote, changed by a script and read by openpyxl."""

from datetime import datetime

import openpyxl
import pytest
from support.disk import files
from support.office import ENCRYPTED, add_chart, budget, changed, parts, png, sign
from support.replies import read
from support.scripts import done, unrefused, value

OPEN = 'const book = xlsx.open("a.xlsx"), sheet = book.getWorksheet("Budget"), cell = (at) => sheet.getCell(at);'


@pytest.fixture
def path(folder):
    return folder / "a.xlsx"


@pytest.fixture
def edit(cli, model):
    return lambda code: done(cli, model, f"{OPEN} {code}; book.save()")


@pytest.fixture
def plain(path):
    with budget(path):
        return path


@pytest.fixture
def rich(path):
    with budget(path) as (book, sheet):
        book.add_worksheet("Year end").write_formula("A1", "=Budget!$B$5*2", None, 1200)
        book.define_name("Plans", "=Budget!$B$2:$B$4")
        sheet.merge_range("A7:C7", "Checked", book.add_format())
        sheet.conditional_format("D2:D4", {"type": "formula", "criteria": "=$D2>$B$5", "format": book.add_format({"bold": True})})
        sheet.data_validation("A8", {"validate": "list", "source": "=$A$2:$A$4"})
        sheet.add_table("A20:B22", {"name": "Staff", "columns": [{"header": "Who"}, {"header": "Pay"}], "data": [["Ali", 1], ["Can", 2]]})
        sheet.write_comment("B4", "Ask again")
        sheet.insert_image("P1", "logo.png", {"image_data": png()})
        sheet.protect()
        add_chart(book, sheet)
    return path


def cells(path, *addresses, sheet="Budget", formulas=False):
    own = openpyxl.load_workbook(path, data_only=not formulas)[sheet]
    return [own[address].value for address in addresses]


def test_a_cell_edit_keeps_the_other_parts_and_undo_gives_the_old_bytes(cli, edit, rich):
    before, file = parts(rich), rich.read_bytes()
    edit('cell("C2").value = 45')
    assert changed(before, rich) - {"xl/workbook.xml"} == {"xl/worksheets/sheet1.xml"}
    assert cells(rich, "C2", "D2", "C5", "D5") == [45, 55, 155, 445]
    sheet = openpyxl.load_workbook(rich)["Budget"]
    assert sheet["C2"].font.i and sheet.protection.sheet
    assert (cli("undo", cli.receipt["task"]).code, rich.read_bytes()) == (0, file)


def test_each_kind_of_value_keeps_its_kind_in_any_time_zone(cli, environment, model, edit, plain):
    environment["TZ"] = "America/Lima"
    edit('sheet.addRows([[-1.5, " Işık <&>\\nİz ", true, new Date("2026-01-31"), "=1+1", "007"]]); cell("A2").value = null')
    row = openpyxl.load_workbook(plain)["Budget"][6]
    assert [cell.value for cell in row] == [-1.5, " Işık <&>\nİz ", True, datetime(2026, 1, 31), "=1+1", "007"]
    assert (row[4].data_type, cells(plain, "A2")) == ("s", [None])
    assert value(cli, model, '[cell("D6").value, cell("B5").value, cell("B5").text]', after=OPEN) == [
        "2026-01-31T00:00:00.000Z",
        {"formula": "SUM(B2:B4)", "result": 600},
        "600.00",
    ]


def test_a_format_changes_only_what_it_names(edit, plain):
    edit('cell("B2").font = {bold: true}; cell("B2").fill = {fgColor: {argb: "FFDDEBF7"}}; cell("C2").numFmt = "0.0%"')
    sheet = openpyxl.load_workbook(plain)["Budget"]
    looks = [(cell.font.b, cell.font.i, cell.number_format) for cell in [sheet["B2"], sheet["C2"], sheet["B3"]]]
    assert looks == [(True, True, "#,##0.00"), (False, True, "0.0%"), (False, True, "#,##0.00")]
    assert (sheet["B2"].fill.fgColor.rgb, sheet["B3"].fill.patternType) == ("FFDDEBF7", None)


@pytest.mark.parametrize(
    ("code", "by", "total"), [('sheet.insertRows(3, [["Salt", 5], ["Eggs", 7]])', 2, 612), ("sheet.deleteRows(3, 1)", -1, 400)]
)
def test_all_that_points_at_rows_follows_them(edit, rich, code, by, total):
    edit(code)
    book, after = openpyxl.load_workbook(rich), parts(rich)
    sheet, last = book["Budget"], 4 + by
    assert [sheet[f"D{last}"].value, sheet[f"B{last + 1}"].value] == [f"=B{last}-C{last}", f"=SUM(B2:B{last})"]
    assert (book["Year end"]["A1"].value, cells(rich, "A1", sheet="Year end")) == (f"=Budget!$B${last + 1}*2", [total * 2])
    assert f">Budget!$B$2:$B${last}</definedName>" in after["xl/workbook.xml"].decode()
    assert str(sheet.merged_cells) == f"A{7 + by}:C{7 + by}"
    assert [(str(own.sqref), own.rules[0].formula) for own in sheet.conditional_formatting] == [(f"D2:D{last}", [f"$D2>$B${last + 1}"])]
    assert [(str(own.sqref), own.formula1) for own in sheet.data_validations.dataValidation] == [(f"A{8 + by}", f"$A$2:$A${last}")]
    assert sheet.tables["Staff"].ref == f"A{20 + by}:B{22 + by}"
    assert sheet[f"B{last}"].comment.text == "Ask again"
    assert f"Budget!$B$2:$B${last}<" in after["xl/charts/chart1.xml"].decode()
    assert f"<xdr:row>{9 + by}</xdr:row>" in after["xl/drawings/drawing1.xml"].decode()


def test_a_row_right_above_a_total_is_counted_and_looks_like_the_one_above(edit, rich):
    result = edit('sheet.insertRows(5, [["Salt", 5, 1]])')
    assert cells(rich, "B6", formulas=True) + cells(rich, "B6") == ["=SUM(B2:B5)", 605]
    assert openpyxl.load_workbook(rich)["Budget"]["B5"].number_format == "#,##0.00"
    assert "end right above the new rows" in result and "the row above has a formula" in result


def test_a_reference_to_a_deleted_row_becomes_an_error_that_is_named(edit, rich):
    result = edit("sheet.deleteRows(5, 1)")
    assert cells(rich, "A1", sheet="Year end") == ["#REF!"]
    assert "now show an error" in result and "Year end" in result


def test_an_edit_that_would_harm_is_refused_with_its_cause(cli, model, path):
    with budget(path) as (book, sheet):
        sheet.write_array_formula("F2:F4", "{=B2:B4*2}", None, 200)
        sheet.merge_range("A7:C7", "Checked", book.add_format())
        sheet.add_table("A20:B22")
        book.add_worksheet("Other")
        book.add_worksheet("Sums").write_formula("A1", "=SUM(Budget:Other!B30)")
    causes = {
        "sheet.insertRows(3, [[1]])": "array formula",
        'cell("F3").value = 1': "array formula",
        "sheet.insertRows(25, [[1]])": "several sheets",
        "sheet.deleteRows(20, 1)": "headings",
        "sheet.deleteRows(0, 1)": "count from 1",
        'cell("B7").value = 1': "merged",
        'sheet.mergeCells("A1:B1")': "would hide",
        'cell("A1").value = NaN': "not NaN",
        'cell("A1").value = "x".repeat(40000)': "at most",
        'cell("A1").colour = "red"': "numFmt",
        'book.save("a.pdf")': "convert",
    }
    assert unrefused(cli, model, causes, each=OPEN) == {}


def test_a_formula_that_excel_would_not_take_is_refused(cli, model, folder, plain):
    before = files(folder)
    causes = {"SUM(B2:B4": "parse", "SUM(B2;B3)": "commas", "B2+": "parse", "TOPLA(B2:B4)": "English", "B2*rate": "no name", "IF()": "arguments"}
    attempts = {f'cell("F1").value = {{formula: "{formula}"}}; book.save()': cause for formula, cause in causes.items()}
    assert unrefused(cli, model, attempts, each=OPEN) == {}
    assert files(folder) == before


@pytest.mark.parametrize(("formula", "stored"), [("=B2*2", 999), ('=B2+INFO("numfile")', 101)], ids=["disagrees", "unknown"])
def test_a_result_that_cannot_be_verified_is_absent_and_stays_so(edit, path, formula, stored):
    with budget(path) as (_, sheet):
        sheet.write_formula("F1", formula, None, stored)
        sheet.write_formula("F2", "=F1+C2", None, stored + 40)
    result = edit('cell("B2").value = 110')
    assert cells(path, "F1", "F2", "B5") == [None, None, 610]
    assert "could not calculate or verify" in result and "F1" in result
    edit('cell("C2").value = 41')
    assert cells(path, "F1", "F2", "D5") == [None, None, 459]
    assert cells(path, "F1", formulas=True) == [formula]


def test_a_new_function_gets_its_prefix_and_its_result(edit, plain):
    edit("""cell("F1").value = {formula: 'XLOOKUP("Rent",A2:A4,B2:B4)'}; cell("F2").value = {formula: 'TEXTJOIN("+",TRUE,A3:A4)'}""")
    assert cells(plain, "F1", "F2") == [200, "Rent+Şeker"]
    assert all(formula in parts(plain)["xl/worksheets/sheet1.xml"] for formula in [b">_xlfn.XLOOKUP(", b">_xlfn.TEXTJOIN("])


def test_a_formula_spills_and_leaves_nothing_behind_when_it_shrinks(edit, plain):
    edit('cell("F1").value = {formula: "FILTER(A2:A4,B2:B4>150)"}')
    assert cells(plain, "F1", "F2", "F3") == ["Rent", "Şeker", None]
    assert b"_xlfn._xlws.FILTER(" in parts(plain)["xl/worksheets/sheet1.xml"] and b"XLDAPR" in parts(plain)["xl/metadata.xml"]
    edit('cell("B3").value = 1')
    assert cells(plain, "F1", "F2") == ["Şeker", None]


def test_sheets_are_added_renamed_and_removed(edit, rich):
    edit("""sheet.name = "Ali'nin bütçesi"; book.addWorksheet("Şubat").addRows([[{formula: "SUM(Plans)"}]])""")
    assert cells(rich, "A1", sheet="Year end", formulas=True) == ["='Ali''nin bütçesi'!$B$5*2"]
    assert cells(rich, "A1", sheet="Şubat") == [600]
    assert not any(b"Budget!" in part for part in parts(rich).values())
    edit('book.removeWorksheet("Year end")')
    assert openpyxl.load_workbook(rich).sheetnames == ["Ali'nin bütçesi", "Şubat"]
    assert "xl/worksheets/sheet2.xml" not in parts(rich)


def test_a_sheet_gets_no_name_that_excel_refuses_and_stays_while_it_is_read(cli, model, rich):
    causes = {
        'book.addWorksheet("History")': "keeps the name History",
        'sheet.name = "history"': "keeps the name History",
        'book.addWorksheet("YEAR END")': "already",
        'book.addWorksheet("1/2")': "can't be a sheet's name",
        'book.addWorksheet("x".repeat(32))': "31",
        'book.removeWorksheet("Budget")': "reads the sheet",
    }
    assert unrefused(cli, model, causes, each=OPEN) == {}


def test_each_kind_of_chart_is_excels_own(edit, plain):
    edit('["column", "bar", "line", "pie", "scatter"].forEach((type, n) => sheet.addChart({type, data: "B1:C4", at: `F${1 + 20 * n}`}))')
    charts = openpyxl.load_workbook(plain)["Budget"]._charts
    assert [chart.tagname for chart in charts] == ["barChart", "barChart", "lineChart", "pieChart", "scatterChart"]
    assert [chart.barDir for chart in charts[:2]] == ["col", "bar"] and charts[0].series[0].val.numRef.f.endswith("!$C$2:$C$4")


def test_a_signed_or_encrypted_workbook_is_named_as_such(cli, model, folder, plain):
    sign(plain)
    (folder / "locked.xlsx").write_bytes(ENCRYPTED)
    causes = {f'{OPEN} cell("B2").value = 1; book.save()': "digitally signed", 'xlsx.open("locked.xlsx")': "password"}
    assert unrefused(cli, model, causes) == {}
    assert cli.receipt["changes"] == []


def test_a_chart_takes_a_new_row_in_when_asked_and_is_read_as_its_cells_are(cli, model, edit, rich):
    result = edit('sheet.insertRows(5, [["Salt", 5, 1]], {charts: true})')
    chart = parts(rich)["xl/charts/chart1.xml"].decode()
    assert "Budget!$B$2:$B$5<" in chart and "a chart's" not in result
    edit('cell("B2").value = 4321')
    assert "4321" in cli.results(model, read("a.xlsx"))[0].split("chart]")[1].split("\n1: ")[0]


def test_a_row_above_a_range_is_named_as_left_out(edit, plain):
    result = edit('sheet.insertRows(2, [["Salt", 5, 1]])')
    assert "start right below the new rows" in result and "Budget!B6" in result


def test_ranges_that_must_match_grow_together_or_not_at_all(edit, path):
    with budget(path) as (book, sheet):
        book.add_worksheet("Rates").write_column("A1", [1, 2, 3])
        sheet.write_formula("F5", "=SUMPRODUCT(B2:B4,Rates!A1:A3)", None, 1400)
    result = edit('sheet.insertRows(5, [["Salt", 5, 1]])')
    assert cells(path, "F6") == [1400] and "Budget!F6" in result


def test_a_table_keeps_its_totals_in_step_and_holds_no_spill(edit, path):
    with budget(path) as (_, sheet):
        columns = [{"header": "Who", "total_string": "Total"}, {"header": "Pay", "total_function": "sum"}]
        sheet.add_table("A20:B23", {"name": "Staff", "columns": columns, "data": [["Ali", 1], ["Can", 2]], "total_row": True})
    edit('cell("A23").value = "Most"; cell("B23").value = {formula: "MAX(Staff[Pay])"}; cell("B22").value = {formula: "SUM(B2:B4*2)"}')
    who, pay = openpyxl.load_workbook(path)["Budget"].tables["Staff"].tableColumns
    assert (who.totalsRowLabel, pay.totalsRowFunction, pay.totalsRowFormula.attr_text) == ("Most", "custom", "MAX(Staff[Pay])")
    assert cells(path, "B23") == [1200] and b" cm=" not in parts(path)["xl/worksheets/sheet1.xml"]
