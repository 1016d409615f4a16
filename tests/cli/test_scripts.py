"""Scripts on a computer with no programs and no sandbox."""

import io
import json
import os
import re
import shutil
import subprocess
import zipfile
from pathlib import Path

import pytest
import xlsxwriter
from support import PROGRAMS, eventually
from support.disk import files, size_of
from support.model import KEY
from support.office import budget, document, write_form
from support.replies import call, read, say, script
from support.scripts import value

HELP = Path(__file__).parents[2] / "src-tauri/crates/engine/help"
CHANGES = 'fs.writeFileSync("a.txt", "new"); fs.renameSync("b.txt", "old/b.txt"); fs.rmSync("c.txt");'


@pytest.fixture(autouse=True)
def office_laptop(environment):
    environment.update(PATH="", SHELL="/nonexistent", KALFA_BWRAP="/nonexistent")


@pytest.fixture
def before(folder):
    for name in "abc":
        (folder / f"{name}.txt").write_text(name)
    return files(folder)


def worker_of(process):
    """The script's process, once it has confined itself."""

    def find():
        tasks = Path(f"/proc/{process.pid}/task")
        for child in " ".join(path.read_text() for path in tasks.glob("*/children")).split():
            status = Path(f"/proc/{child}/status").read_text()
            if "kalfa-work" in status and re.search(r"Seccomp:\s+2", status) and re.search(r"Threads:\s+3", status):
                return Path(f"/proc/{child}")

    def find_unless_it_ended():
        try:
            return find()
        except OSError:
            return None

    return eventually(find_unless_it_ended, "the worker")


def test_the_result_has_the_output_the_notes_and_the_changes(cli, model, folder, before):
    (folder / "t.csv").write_text("Report\n\nName,Sum,Day\nx,1,2026-01-31\n")
    [result] = cli.results(model, script(f'console.log(table("t.csv"), 1n); {CHANGES} fs.mkdirSync("empty")'))
    assert result.splitlines() == [
        '[ { Name: "x", Sum: 1, Day: "2026-01-31" } ] 1',
        '[t.csv: row 3 was taken for the header, and what is above it was skipped: row 1 "Report". {header: N} picks another.]',
        '[Created 1: "empty/"]',
        '[Changed 1: "a.txt"]',
        '[Moved 1: "b.txt" → "old/b.txt"]',
        '[Deleted 1: "c.txt"]',
    ]
    assert cli("undo", cli.receipt["task"]).code == 0
    assert set(os.listdir(folder)) == {*before, "t.csv"}
    assert {name: files(folder)[name] for name in before} == before


@pytest.mark.parametrize(
    ("ending", "said"),
    [
        ("\n\nnull.x", "line 3: TypeError"),
        ("\nPromise.reject(new Error('nobody waits'))", "line 2: nobody waits"),
        ("setTimeout(() => { throw new Error('late') }, 20)", "late"),
        ("await new Promise(() => {})", "nothing will ever settle"),
        ("const f = () => f(); f()", "RangeError"),
        ("fs.readFileSync('../x')", "outside the folder"),
        ("(async () => null.x)().catch(console.error)", "TypeError"),
        ("process.exit(1)", "process.exit(1)"),
        ("fs.renameSync('a.txt', 'new/')", "needs the file's name"),
        ("fs.slurp('a')", "readFileSync"),
        ("require('left-pad')", "crypto"),
        ("for (;;);", "time limit of 4 seconds"),
        ("sql('WITH RECURSIVE n(x) AS (SELECT 1 UNION ALL SELECT x FROM n) SELECT count(*) FROM n')", "time limit"),
        ("try { const all = []; for (;;) all.push(new Uint8Array(1e7)) } catch {}", "memory limit of 200 MB"),
        ("sql('SELECT length(zeroblob(5e8) || 1)')", "memory"),
        ("sql(\"ATTACH 'x.db' AS other\")", "not authorized"),
        ("sql.load('t', [{a: 1}]); sql('SELECT sum(\"b\") FROM t')", 'There is t("a")'),
        ("sql.load('t', [{a: NaN}])", "can't be stored"),
    ],
)
def test_a_script_that_ends_badly_says_why_and_changes_nothing(cli, environment, model, folder, before, ending, said):
    environment.update(KALFA_SCRIPT_SECONDS="4" if "time limit" in said else "60", KALFA_SCRIPT_MB="200")
    [result] = cli.results(model, script(CHANGES + ending))
    assert result.startswith("Error:") and said in result and "Nothing was changed" in result
    assert files(folder) == before


@pytest.mark.parametrize("end", ["terminate", "kill"])
@pytest.mark.unix
def test_the_worker_has_no_key_or_file_and_ends_with_the_task(cli, model, folder, before, end):
    model.will(script(CHANGES + "for (;;);"))
    process = cli.start("run", "--json", "Go")
    worker = worker_of(process)
    assert KEY not in (worker / "environ").read_text()
    assert all(os.readlink(link).startswith("pipe:") for link in (worker / "fd").iterdir())
    getattr(process, end)()
    process.wait()
    eventually(lambda: not worker.exists() or "zombie" in (worker / "status").read_text())
    assert files(folder) == before


@pytest.mark.unix
def test_a_file_that_is_saved_meanwhile_stops_all_of_the_changes(cli, model, folder, before):
    model.will(script(CHANGES + 'while (fs.readdirSync(".").every((name) => name !== "go"));'), say("Done"))
    process = cli.start("run", "--json", "Go")
    worker_of(process)
    eventually(lambda: list((folder.parent / "data/staged").glob("*/1")))
    (folder / "a.txt").write_text("by hand")
    (folder / "go").touch()
    assert cli.finish(process).receipt["changes"] == []
    assert '"a.txt" was changed by somebody else' in model.results[0]
    assert files(folder) == {**before, "a.txt": b"by hand", "go": b""}


def test_a_batch_that_fails_halfway_is_taken_back(cli, model, folder, before):
    # The drive refuses so long a name only when it is asked to make it, which is the last step.
    [result] = cli.results(model, script(CHANGES + f'fs.writeFileSync("new/{"x" * 300}", "")'))
    assert result.startswith("Error:") and "Nothing was changed" in result
    assert (files(folder), cli.receipt["changes"], (folder / "old").exists()) == (before, [], False)


def test_a_batch_that_is_killed_halfway_is_taken_back_before_the_next_task(cli, model, folder):
    for number in range(3000):
        (folder / f"{number}.txt").write_text(str(number))
    before = files(folder)
    model.will(script('for (const name of fs.globSync("*")) fs.renameSync(name, `old/${name}`)'))
    process = cli.start("run", "Go")
    while (folder / "100.txt").exists() and process.poll() is None:
        pass
    process.kill()
    process.wait()
    assert value(cli, model, 'fs.readdirSync(".").length') in [1, 3000]
    assert sorted(files(folder).values()) == sorted(before.values())


def test_a_move_copies_nothing_and_a_later_change_is_still_undone(cli, model, folder, data):
    (folder / "photo.raw").write_bytes(os.urandom(20_000_000))
    (folder / "note.txt").write_text("note")
    (folder / "film.mp4").touch()
    os.truncate(folder / "film.mp4", 3_000_000_000)
    # Windows counts time in steps of 100 ns.
    note = (folder / "note.txt").stat().st_mtime_ns // 100
    moves = script('for (const name of fs.globSync("*")) fs.renameSync(name, `old/${name}`)')
    cli.results(model, moves, script('fs.writeFileSync("old/note.txt", "rewritten")'))
    assert size_of(data / "undo") < 5_000_000
    assert cli("undo", cli.receipt["task"]).code == 0
    assert sorted(os.listdir(folder)) == ["film.mp4", "note.txt", "photo.raw"]
    assert ((folder / "note.txt").read_text(), (folder / "note.txt").stat().st_mtime_ns // 100) == ("note", note)


def test_a_text_keeps_the_encoding_of_the_file_that_it_joins(cli, model, folder):
    (folder / "a.csv").write_bytes("Şehir\r\nIğdır\r\n".encode("cp1254"))
    (folder / "b.txt").write_bytes("ş".encode("utf-16"))
    cli.results(model, script('fs.appendFileSync("a.csv", "Muğla\\r\\n"); fs.appendFileSync("b.txt", "ğ")'))
    assert files(folder) == {"a.csv": "Şehir\r\nIğdır\r\nMuğla\r\n".encode("cp1254"), "b.txt": "şğ".encode("utf-16")}


def test_a_saved_table_keeps_text_from_running_as_a_formula(cli, model, folder):
    cli.results(model, script('table.save("t.csv", [{a: "=1+1", b: -1.5, c: "x;y"}], {separator: ";", decimal: ","})'))
    assert (folder / "t.csv").read_bytes().decode() == '\ufeffa;b;c\r\n\'=1+1;-1,5;"x;y"\r\n'


def test_a_saved_workbook_reads_back_the_same(cli, model):
    rows = [{"Ad": "=1+1", "Gün": "2026-01-31", "Tutar": 1250.5}, {"Ad": "Işık", "Gün": None, "Tutar": 3}]
    assert value(cli, model, f'(table.save("t.xlsx", {json.dumps(rows)}), table("t.xlsx"))') == rows


def test_a_saved_table_replaces_a_workbook_only_if_asked_and_no_other_sheet_goes(cli, model, folder):
    two_sheets = 'const book = xlsx.create(); book.addWorksheet("A"); book.addWorksheet("Notes"); book.save("two.xlsx");'
    _, unasked, other_sheets, replaced = cli.results(
        model,
        script(f'table.save("t.xlsx", [{{a: 1}}]); {two_sheets}'),
        script('table.save("t.xlsx", [{a: 2}])'),
        script('table.save("two.xlsx", [{a: 2}], {replace: true})'),
        script('console.log(table("t.xlsx")); table.save("t.xlsx", [{a: 3}], {replace: true}); console.log(table("t.xlsx"))'),
    )
    assert unasked.startswith("Error") and "xlsx.open" in unasked and "{replace: true}" in unasked
    assert other_sheets.startswith("Error") and "A, Notes" in other_sheets
    assert replaced.splitlines()[:2] == ["[ { a: 1 } ]", "[ { a: 3 } ]"]


def test_a_saved_table_does_not_respell_the_persons_csv_unasked(cli, model, folder):
    (folder / "a.csv").write_text(theirs := "No;Gün;Tutar\nZ-9;31.10.2026;1.200,50\n")
    [refused] = cli.results(model, script('table.save("a.csv", [...table("a.csv"), {No: "Z-10"}])'))
    assert "appendFileSync" in refused and (folder / "a.csv").read_text() == theirs
    assert value(cli, model, '(table.save("a.csv", [{a: 1}], {replace: true}), table("a.csv"))') == [{"a": 1}]


def test_nodes_ways_to_start_and_end_work(cli, model, folder):
    code = """import fs from "node:fs"; import { join as j } from "path";
        const { createHash } = await import("crypto");
        if (require.main === module) fs.writeFileSync(j("a", "b"), createHash("md5").update("").digest("hex"));
        process.exit(0); fs.rmSync("a/b")"""
    cli.results(model, script(code))
    assert files(folder) == {"a/b": b"d41d8cd98f00b204e9800998ecf8427e"}


def test_a_structured_clone_is_deep_and_keeps_its_kinds(cli, model):
    cloning = "const a = {day: new Date(5), map: new Map([[1, [2]]])}; a.self = a; const b = structuredClone(a); a.map.get(1).pop()"
    assert value(cli, model, "[b.day.getTime(), b.map.get(1), b.self === b]", after=cloning) == [5, [2], True]


def test_a_decoder_knows_older_encodings(cli, model):
    assert value(cli, model, f'new TextDecoder("windows-1254").decode(new Uint8Array({list("Iğdır İŞ".encode("cp1254"))}))') == "Iğdır İŞ"


def test_a_moved_file_that_an_editor_saved_since_moves_back_on_a_yes(cli, model, folder, before):
    cli.results(model, script('fs.renameSync("a.txt", "z.txt")'))
    (folder / "saving").write_text("edited")
    (folder / "saving").rename(folder / "z.txt")
    assert (cli("undo", cli.receipt["task"]).code, (folder / "a.txt").exists()) == (3, False)
    assert cli("undo", "--conflicts", "restore", cli.receipt["task"]).code == 0
    assert files(folder) == {**before, "a.txt": b"edited"}


@pytest.mark.parametrize("name", ["costs.xlsx", "costs.xls", "costs.ods"])
def test_every_kind_of_workbook_gives_typed_rows(cli, model, documents, name):
    assert ["Elektrik", "2026-01-31", 1250.5] == list(value(cli, model, f'table("{name}", {{header: 0}})[0]').values())[:3]


def test_an_archive_from_windows_keeps_its_names_and_none_leaves_its_folder(cli, model, folder):
    def archive(name):
        packed = io.BytesIO()
        with zipfile.ZipFile(packed, "w") as entries:
            entries.writestr("x" * len(name), "content")
        return packed.getvalue().replace(b"x" * len(name), name)

    (folder / "windows.zip").write_bytes(archive("Belgeler\\Işık çğ.txt".encode("cp857")))
    (folder / "bad.zip").write_bytes(archive(b"..\\outside.txt"))
    _, bad, _ = cli.results(
        model, script('zip.unpack("windows.zip", "in")'), script('zip.unpack("bad.zip", "in")'), script('zip.pack("out.zip", "in")')
    )
    assert "would leave the folder" in bad and not (folder / "outside.txt").exists()
    assert zipfile.ZipFile(folder / "out.zip").read("in/Belgeler/Işık çğ.txt") == b"content"


def test_a_picture_is_saved_upright_and_smaller(cli, model, documents):
    sizes = value(
        cli,
        model,
        '["png", "webp", "jpg"].map((kind) => (picture.open("sideways.jpg").fit(100).save(`small.${kind}`), picture.open(`small.${kind}`)))'
        '.concat(picture.open("sideways.jpg")).map(({width, height}) => [width, height])',
    )
    *small, (width, height) = sizes
    assert small == [[round(100 * side / max(width, height)) for side in (width, height)]] * 3


LOCALISED = """["tr-TR", "en-US", "en-GB"].flatMap((locale) => [
  ...[0, -0.5, 1.005, 999.9996, -1234567.891, 1e21, 12345678901234567890n].flatMap((number) =>
    [{}, {style: "currency", currency: "TRY"}, {style: "currency", currency: "USD"}, {style: "percent"}, {maximumFractionDigits: 0},
     {minimumFractionDigits: 2, maximumFractionDigits: 2}, {minimumIntegerDigits: 3, useGrouping: false}, {signDisplay: "exceptZero"}]
      .map((options) => number.toLocaleString(locale, options))),
  ...[new Date(Date.UTC(2026, 2, 4, 5, 6, 7)), new Date(Date.UTC(2026, 11, 25, 23, 59))].flatMap((date) => [
    date.toLocaleString(locale), date.toLocaleTimeString(locale), date.toLocaleTimeString(locale, {hour: "2-digit", minute: "2-digit"}),
    ...[{}, {month: "long"}, {month: "short", year: "numeric"}, {weekday: "long"}, {day: "numeric", month: "long"},
        {day: "2-digit", month: "2-digit", year: "numeric"}, {dateStyle: "long"}, {dateStyle: "medium"}, {dateStyle: "short"}, {timeZone: "UTC"}]
      .map((options) => date.toLocaleDateString(locale, options))]),
  ["ılık", "Işık", "İz", "iğne", "çay", "Cem", "a10", "a9", "Öz", "oy"].sort(new Intl.Collator(locale, {numeric: true}).compare).join(),
  "İI iı".toLocaleUpperCase(locale), "I iı".toLocaleLowerCase(locale), "a".localeCompare("A", locale, {sensitivity: "base"}),
]).map((text) => String(text).replace("\\u202f", " "))"""


def test_numbers_dates_and_sorting_agree_with_nodes(cli, environment, model):
    environment["TZ"] = "Europe/Istanbul"
    command = [shutil.which("node"), "-p", f"JSON.stringify({LOCALISED})"]
    assert value(cli, model, LOCALISED) == json.loads(subprocess.check_output(command, env={"TZ": "Europe/Istanbul"}))


EXAMPLES = [(page.stem, code) for page in sorted(HELP.iterdir()) for code in re.findall(r"```js\n(.*?)```", page.read_text(), re.DOTALL)]


@pytest.mark.parametrize(("topic", "code"), EXAMPLES, ids=[topic for topic, _ in EXAMPLES])
def test_each_example_in_the_help_does_something(cli, model, documents, topic, code):
    (documents / "sales").mkdir()
    (documents / "sales/january.csv").write_text("Day;City;Amount\n31.01.2026;İzmir;1.250,50\n")
    (documents / "sales 1.csv").write_text("City,Amount\nİzmir,5\n")
    (documents / "people.csv").write_text("Name,Amount\nIşıl,12.5\n")
    (documents / "new.csv").write_text("Order,Amount\nA-2,5\n")
    with xlsxwriter.Workbook(documents / "orders.xlsx") as orders:
        sheet = orders.add_worksheet()
        sheet.write_row("A1", ["Order", "Amount"])
        sheet.write_row("A2", ["A-1", 4])
    write_form(documents / "form.pdf")
    with (
        budget(documents / "budget.xlsx"),
        document(documents / "contract.docx", "Pay within 30 days."),
        document(documents / "letter.docx", "Dear {{name}}, you owe {{amount}}."),
    ):
        pass
    # A routine meets its own output the next time.
    runs = [f"const newFiles = {files};{code}" for files in (["new.csv"], [])] if topic == "routines" else [code]
    page, first, *later = cli.results(model, read(f"help:{topic}"), *map(script, runs))
    assert code in page and not first.startswith(("Error", "(It printed and changed nothing")), first
    assert not any(result.startswith("Error") for result in later), later


def test_the_first_request_is_small_and_a_list_has_dates(cli, model, folder):
    (folder / "a.txt").touch()
    os.utime(folder / "a.txt", (0, 1_700_000_000))
    assert cli.results(model, call("list_files")) == ["a.txt (0 bytes) 2023-11-14\n"]
    assert model.requests[0].size <= 8500


@pytest.mark.unix
def test_without_its_worker_kalfa_says_so(model, scratch, environment, folder):
    shutil.copy(PROGRAMS / "kalfa-cli", scratch)
    model.will(script("1"), say("Done"))
    subprocess.run([scratch / "kalfa-cli", "run", "Go"], env=environment, cwd=folder, capture_output=True, check=True)
    assert "kalfa-work is missing" in model.results[0]


def test_each_script_starts_fresh_however_the_last_one_ended(cli, model):
    leave = 'globalThis.left = 1; sql("CREATE TABLE t (a)"); console.log("made");'
    look = 'console.log(typeof left, sql("SELECT count(*) AS n FROM sqlite_master")[0].n);'
    endings = ["", "process.exit(0)", "throw Error('no')", "await new Promise((done) => setTimeout(done, 200))"]
    results = cli.results(model, *[script(look + ending) for ending in endings], *[script(code) for ending in endings for code in [leave + ending, look]])
    assert all("undefined 0" in result for result in results[:4] + results[5::2]), results
    assert all("made" in result for result in results[4::2]), results
