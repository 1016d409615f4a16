"""Conversations and undo belong to a folder, not to its name."""

import shutil

import pytest
from support.disk import files
from support.replies import read, say, write


@pytest.fixture
def receipt(cli, model, folder, scratch):
    """Of a task that changed `a.txt` from "old" to "new"."""
    (folder / "a.txt").write_text("old")
    model.will(read("a.txt"), write("a.txt", "new"), say("Done."))
    receipt, cli.folder = cli.run().receipt, scratch
    return receipt


@pytest.mark.parametrize("place", ["pastry", "archive/2026/bakery"])
def test_a_renamed_or_moved_folder_keeps_its_conversations_and_undo(cli, model, folder, scratch, receipt, place):
    moved = scratch / place
    moved.parent.mkdir(parents=True, exist_ok=True)
    folder.rename(moved)
    assert (cli("undo", receipt["task"]).code, files(moved)) == (0, {"a.txt": b"old"})
    model.will(write("b.txt", "b"), say("Done."))
    assert cli.run("--resume", receipt["conversation"]).code == 0
    assert (moved / "b.txt").exists() and cli.conversations()[0]["folder"] == str(moved)


def test_another_folder_that_took_the_name_is_left_alone(cli, folder, scratch, receipt):
    folder.rename(scratch / "pastry")
    folder.mkdir()
    (folder / "a.txt").write_text("new")
    assert cli("undo", receipt["task"]).code == 0
    assert (files(folder), files(scratch / "pastry")) == ({"a.txt": b"new"}, {"a.txt": b"old"})


def test_a_restored_backup_needs_the_persons_word(cli, model, folder, scratch, receipt):
    shutil.copytree(folder, scratch / "backup")
    shutil.rmtree(folder)
    (scratch / "backup").rename(folder)
    for refused in [cli("undo", receipt["task"]), cli("run", "--resume", receipt["conversation"], "More")]:
        assert (refused.code, "--same-folder" in refused.err) == (1, True)
    assert files(folder) == {"a.txt": b"new"}
    assert (cli("undo", "--same-folder", receipt["task"]).code, files(folder)) == (0, {"a.txt": b"old"})
    assert (cli("redo", receipt["task"]).code, files(folder)) == (0, {"a.txt": b"new"})


def test_a_folder_that_is_gone_is_named(cli, folder, receipt):
    shutil.rmtree(folder)
    ended = cli("undo", receipt["task"])
    assert (ended.code, str(folder) in ended.err, folder.exists()) == (1, True, False)
