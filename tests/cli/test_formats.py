"""Every stored format in `tests/formats` must keep opening. A file there never changes."""

import os
import random
import shutil
import time
from pathlib import Path

import pytest
from support import eventually
from support.disk import execute, files
from support.replies import read, say, write

FORMATS = Path(__file__).parents[1] / "formats"
LEDGER = b"simit,20\n" * 600_000


def unpack(name, data, folder):
    shutil.copytree(FORMATS / name / "data", data)
    shutil.copytree(FORMATS / name / "folder", folder, dirs_exist_ok=True)
    for path in folder.rglob("*"):
        path.chmod(0o755 if path.is_dir() else 0o644)
    moved = f"UPDATE conversations SET folder = '{folder}', summary = json_set(summary, '$.folder', '{folder}')"
    execute(data / "history.db", moved)
    execute(data / "undo/undo.db", f"UPDATE folders SET root = '{folder}'")


@pytest.fixture(params=sorted(path.name for path in FORMATS.iterdir() if path.name.isdigit()))
def stored(request, data, folder):
    unpack(request.param, data, folder)


@pytest.fixture
def eventful(data, folder):
    """Format 1 after four tasks: one deleted a large file, one made a virtual environment, one was undone, one crashed."""
    unpack("1-eventful", data, folder)


def tasks_by_title(cli):
    return {conversation["title"]: conversation["tasks"][0] for conversation in cli.conversations()}


def test_a_stored_conversation_is_listed_undone_and_continued(cli, model, folder, stored):
    [conversation] = cli.conversations()
    assert (conversation["title"], conversation["cost_usd"]) == ("Tidy up the menü", 0.015)
    assert cli("undo", conversation["tasks"][0]).code == 0
    assert sorted(path.name for path in folder.iterdir()) == ["menü.txt", "old.bin", "prices.csv"]
    assert (folder / "menü.txt").read_text() == "Simit 20\n" and (folder / "old.bin").stat().st_size == 300_000

    model.will(say("Yes"))
    assert cli.run("--resume", conversation["conversation"]).receipt["status"] == "done"
    assert all(part in model.requests[0].text for part in ["Simit 20", "signed by", "from outside"])
    assert len(model.requests[0].media) == 1


@pytest.mark.parametrize("name", ["history.db", "undo/undo.db"])
def test_a_newer_store_is_refused_untouched(cli, model, data, folder, stored, name):
    execute(data / name, "PRAGMA user_version = 1000")
    before = (data / name).read_bytes()
    model.will(write("more.txt", "x"))
    assert "newer Kalfa" in cli.run().receipt["error"]
    assert (data / name).read_bytes() == before and not (folder / "more.txt").exists()


def test_format_1_undoes_large_files_program_folders_and_a_crash(cli, folder, eventful):
    tasks, at_first = tasks_by_title(cli), files(folder)
    for title in ["Rewrite the notes", "Remove the ledger"]:
        assert cli("undo", tasks[title]).code == 0, title
    # Format 1 knew such a folder by its inode, which unpacking has changed.
    assert cli("undo", "--conflicts", "restore", tasks["Install"]).code == 0
    assert files(folder) == {"ledger.csv": LEDGER, "notes.txt": b"first\n", "todo.txt": b"bake\n"}
    assert [cli("redo", task).code for task in tasks.values()] == [0] * 4
    assert files(folder) == {**at_first, "todo.txt": b"done\n"}


def test_a_file_saved_in_a_folder_that_format_1_never_copied_is_not_lost(cli, folder, eventful):
    (folder / "env/thesis.txt").write_text("mine")
    task = tasks_by_title(cli)["Install"]
    assert (cli("undo", task).code, (folder / "env/thesis.txt").exists()) == (3, True)
    assert (cli("undo", "--conflicts", "restore", task).code, (folder / "env").exists()) == (0, False)
    assert (cli("redo", task).code, (folder / "env/thesis.txt").read_text()) == (0, "mine")


def test_a_conversation_of_format_1_keeps_its_ceiling(cli, data, eventful):
    cli.conversations()
    costs = execute(data / "history.db", "SELECT json_extract(allowance, '$.cost') / 1e9 FROM conversations ORDER BY updated_at")
    assert costs == [(0.75,), (2,), (2,), (2,)]


MANY = "WITH RECURSIVE numbers(n) AS (SELECT 1 UNION ALL SELECT n + 1 FROM numbers WHERE n < 100000)"
BALLAST = {
    "history.db": [
        f"{MANY} INSERT INTO conversations SELECT n, '/' || (n % 100), 0, summary FROM numbers, (SELECT summary FROM conversations LIMIT 1)"
    ],
    "undo/undo.db": [
        "INSERT INTO folders (id, root, used_at) VALUES (99, '/elsewhere', 0)",
        f"{MANY} INSERT INTO files SELECT 99, CAST(n AS BLOB), entry FROM numbers, (SELECT entry FROM files LIMIT 1)",
    ],
}


@pytest.mark.parametrize(("name", "lock"), [("history.db", "locks/history"), ("undo/undo.db", "undo/locks/open")])
def test_a_migration_that_is_killed_starts_again(cli, data, folder, eventful, name, lock):
    [(task,)] = execute(data / "undo/undo.db", "SELECT id FROM tasks ORDER BY used_at LIMIT 1")
    # The ballast makes the migration last long enough to be met.
    execute(data / name, *BALLAST[name])
    moments, versions = random.Random(3), []
    for _ in range(5):
        (data / lock).unlink(missing_ok=True)
        process = cli.start("undo", "--dry-run", task)
        eventually((data / lock).exists)
        time.sleep(moments.uniform(0.01, 0.1))
        process.kill()
        process.wait()
        versions += execute(data / name, "PRAGMA user_version")
    assert versions[0] == (1,)
    execute(data / "history.db", "DELETE FROM conversations WHERE updated_at = 0")
    assert (cli("undo", task).code, (folder / "ledger.csv").read_bytes()) == (0, LEDGER)


def test_format_3_keeps_its_routines_their_runs_and_its_skills(cli, environment, model, data, folder):
    environment["TZ"] = "Europe/Istanbul"
    unpack("3-routines", data, folder)
    execute(data / "history.db", f"UPDATE routines SET folder = '{folder}', identity = NULL")
    execute(data / "history.db", "UPDATE conversations SET identity = NULL")
    assert (cli("undo", cli.conversations()[0]["tasks"][0]).code, list(files(folder))) == (0, ["old.pdf"])

    (folder / "new.pdf").write_text("new")
    os.utime(folder / "new.pdf", (0, 0))
    for day, runs in [("09", None), ("15", b"x")]:
        assert cli("routine", "due", "--now", f"2027-03-{day}T09:00+03:00").code == 0
        assert (files(folder).get("runs.txt"), files(folder)["new.txt"]) == (runs, b"new.pdf")
    assert "Be brief." in cli.results(model, read("skill:letters"))[0]
