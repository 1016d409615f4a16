"""Every stored format in `tests/formats` must keep opening. A file there never changes."""

import shutil
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest
from support.replies import say, write

FORMATS = sorted(Path(__file__).parents[1].glob("formats/*/"))


def execute(database, *statements):
    with closing(sqlite3.connect(database, isolation_level=None)) as db:
        for statement in statements:
            db.execute(statement)


@pytest.fixture(params=FORMATS, ids=lambda path: path.name)
def stored(request, data, folder):
    shutil.copytree(request.param / "data", data)
    shutil.copytree(request.param / "folder", folder, dirs_exist_ok=True)
    for path in folder.rglob("*"):
        path.chmod(0o755 if path.is_dir() else 0o644)
    moved = f"UPDATE conversations SET folder = '{folder}', summary = json_set(summary, '$.folder', '{folder}')"
    execute(data / "history.db", moved)
    execute(data / "undo/undo.db", f"UPDATE folders SET root = '{folder}'")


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
