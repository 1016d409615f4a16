"""What Windows does every day."""

import os
import subprocess
from contextlib import contextmanager
from pathlib import Path

import openpyxl
import pytest
from support import PROGRAMS
from support.disk import files
from support.replies import call, read, say, script, write
from support.scripts import done, unrefused, value
from support.solutions import SOLUTIONS

pytestmark = pytest.mark.windows

EVALUATE = Path(__file__).parents[2] / "scripts/evaluate"
SET_PRICE = 'const book = xlsx.open("prices.xlsx"); book.getWorksheet("Sheet").getCell("B1").value = 25; book.save()'


def on_windows(path):
    return "Z:" + str(path).replace("/", "\\")


def undo(cli):
    return cli("undo", cli.receipt["task"])


def attrib(environment, *arguments):
    return subprocess.check_output(["wine", "attrib", *arguments[:-1], arguments[-1].name], env=environment, cwd=arguments[-1].parent, text=True)


@contextmanager
def in_excel(environment, path):
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    with subprocess.Popen(["wine", PROGRAMS / "hold.exe", on_windows(path)], env=environment, text=True, **pipes) as excel:
        assert excel.stdout.readline() == "open\n"
        yield


@pytest.fixture
def prices(folder):
    book = openpyxl.Workbook()
    book.active.append(["Simit", 20])
    book.save(folder / "prices.xlsx")
    return folder / "prices.xlsx"


def price(path):
    return openpyxl.load_workbook(path).active["B1"].value


def test_a_file_that_excel_has_open_is_read_and_changed_once_it_is_closed(cli, environment, model, folder, prices):
    before = files(folder)
    with in_excel(environment, prices):
        reading, *changes = cli.results(
            model,
            read("prices.xlsx"),
            script(f'fs.writeFileSync("note.txt", "x"); {SET_PRICE}'),
            script('fs.renameSync("prices.xlsx", "old.xlsx")'),
            script('fs.rmSync("prices.xlsx")'),
            call("write_document", path="prices.xlsx", content="[[1]]"),
        )
    assert "Simit" in reading and files(folder) == before
    assert all('"prices.xlsx" is open in Excel' in result for result in changes), changes
    model.will(script(SET_PRICE), say("Done"))
    assert cli.run("--resume", cli.receipt["conversation"]).receipt["status"] == "done" and price(prices) == 25


def test_undo_names_an_open_file_and_works_once_it_is_closed(cli, environment, model, folder, prices):
    done(cli, model, SET_PRICE)
    with in_excel(environment, prices):
        ended = undo(cli)
    assert ended.code != 0 and "prices.xlsx is open in another program" in ended.out + ended.err
    assert (price(prices), list(files(folder))) == (25, ["prices.xlsx"])
    assert (undo(cli).code, price(prices)) == (0, 20)


def test_reserved_names_are_refused_with_their_cause(cli, model, folder):
    names = ["CON", "nul.txt", "out/aux.csv", "a.txt:stream", "end.", "end ", "what?.txt", "COM1"]
    assert unrefused(cli, model, {f'fs.writeFileSync("{name}", "x")': "Windows doesn't allow" for name in names}) == {}
    assert all("Windows doesn't allow" in result for result in cli.results(model, *(write(name, "x") for name in names)))
    assert list(folder.iterdir()) == []


def test_names_that_differ_only_in_case_are_one_file(cli, model, folder):
    (folder / "Report.txt").write_text("mine")
    unread, _, written = cli.results(model, write("REPORT.TXT", "x"), read("report.txt"), write("report.TXT", "new"))
    assert "haven't read it" in unread and "Wrote Report.txt" in written and files(folder) == {"Report.txt": b"new"}
    assert (undo(cli).code, files(folder)) == (0, {"Report.txt": b"mine"})


def test_a_file_and_a_folder_can_change_their_case_and_undo_changes_it_back(cli, model, folder):
    (folder / "scans").mkdir()
    for name in ["report.txt", "scans/a.txt"]:
        (folder / name).write_text(name)
    before = files(folder)
    done(cli, model, 'fs.renameSync("report.txt", "Report.txt"); fs.renameSync("scans", "Scans")')
    assert files(folder) == {"Report.txt": b"report.txt", "Scans/a.txt": b"scans/a.txt"}
    assert (undo(cli).code, files(folder)) == (0, before)


def test_two_new_names_that_differ_only_in_case_lose_nothing(cli, model, folder):
    for name in ["1.txt", "2.txt"]:
        (folder / name).write_text(name)
    cli.results(model, script('fs.renameSync("1.txt", "Acme.txt"); fs.renameSync("2.txt", "ACME.txt")'))
    assert sorted(files(folder).values()) == [b"1.txt", b"2.txt"]


def test_paths_beyond_260_letters_work(cli, model, folder):
    # Wine can't name a folder whose own path is longer.
    deep = "/".join(["Müşteri yazışmaları ve faturalar 2027"] * 5) + "/Acme Ltd" + ", and others" * 15
    moving = script(f'fs.renameSync("{deep} 1.txt", "{deep} 2.txt")')
    results = cli.results(model, write(f"{deep} 1.txt", "simit"), moving, call("search_files", pattern="simit"))
    assert files(folder) == {f"{deep} 2.txt": b"simit"} and "2.txt:1:simit" in results[2], results
    assert (undo(cli).code, list(folder.iterdir())) == (0, [])


def test_backslashes_and_drive_letters_stay_in_the_folder(cli, model, folder, scratch):
    (scratch / "secret.txt").write_text("secret")
    inside = ["out\\a.txt", on_windows(folder / "b.txt"), on_windows(folder).upper() + "/c.txt"]
    outside = ["..\\secret.txt", on_windows(scratch / "secret.txt"), "C:\\windows\\win.ini", "C:win.ini", "\\secret.txt"]
    results = cli.results(model, *(write(path, "x") for path in inside), *(read(path) for path in outside))
    assert sorted(files(folder)) == ["b.txt", "c.txt", "out/a.txt"]
    assert all("is outside the folder" in result for result in results[3:]), results
    assert value(cli, model, r'[fs.readFileSync("out\\a.txt", "utf8"), fs.globSync("out\\*.txt")]') == ["x", ["out/a.txt"]]


def test_a_folder_on_a_share_is_listed_changed_and_undone(cli, environment, model, folder, scratch):
    server = Path(os.environ["WINEPREFIX"], "dosdevices/unc", scratch.name)
    server.mkdir(parents=True)
    (server / "office").symlink_to(folder)
    (folder / "a.txt").write_text("a")
    moving = script('fs.renameSync("a.txt", "done/a.txt"); fs.writeFileSync("b.txt", "b")')
    listed, _ = cli.results(model, call("list_files"), moving, options=["--folder", rf"\\{scratch.name}\office"])
    assert "a.txt" in listed and files(folder) == {"done/a.txt": b"a", "b.txt": b"b"}
    assert (undo(cli).code, files(folder)) == (0, {"a.txt": b"a"})


def test_a_hidden_file_stays_hidden_through_an_edit_and_its_undo(cli, environment, model, folder):
    (folder / "notes.txt").write_text("old")
    attrib(environment, "+h", folder / "notes.txt")
    is_hidden = lambda: "H" in attrib(environment, folder / "notes.txt").split("Z:")[0]
    assert is_hidden()
    cli.results(model, call("edit_file", path="notes.txt", old_text="old", new_text="new"))
    assert (files(folder), is_hidden()) == ({"notes.txt": b"new"}, True)
    assert (undo(cli).code, files(folder), is_hidden()) == (0, {"notes.txt": b"old"}, True)


def test_a_read_only_file_is_not_changed_and_comes_back_read_only(cli, environment, model, folder):
    (folder / "signed.txt").write_text("old")
    (folder / "signed.txt").chmod(0o444)
    edit, _ = cli.results(model, call("edit_file", path="signed.txt", old_text="old", new_text="new"), script('fs.renameSync("signed.txt", "2027/signed.txt")'))
    assert "read-only" in edit and files(folder) == {"2027/signed.txt": b"old"}
    assert (undo(cli).code, files(folder), (folder / "signed.txt").stat().st_mode & 0o222) == (0, {"signed.txt": b"old"}, 0)


def test_a_command_is_asked_about_and_the_model_is_told_of_powershell(cli, model, folder):
    [result] = cli.results(model, call("run_command", command="New-Item a.txt"))
    assert "needs approval" in result and "PowerShell" in model.requests[0].text and not files(folder)


def test_the_data_stays_out_of_the_folder_that_kalfa_is_installed_in(cli, environment):
    del environment["KALFA_HOME"]
    assert cli("list").code == 0
    [local] = Path(os.environ["WINEPREFIX"]).glob("drive_c/users/*/AppData/Local")
    assert (local / "app.kalfa.desktop/data/history.db").exists() and not (local / "kalfa").exists()


def test_jobs_1_to_13_need_no_question(environment, model, folder):
    """Nobody is there to answer one."""
    jobs = range(1, 14)
    model.will(*(reply for job in jobs for reply in SOLUTIONS[job].right))
    command = [EVALUATE, "--provider", "anthropic", "--ceiling", "5", "--jobs", ",".join(map(str, jobs))]
    ended = subprocess.run(command, env={**environment, "KALFA_PROGRAMS": str(PROGRAMS)}, cwd=folder, capture_output=True, text=True)
    assert ended.returncode == 0, ended.stdout + ended.stderr
