"""No content goes without a copy, whoever removes it."""

import os
import random
import time

import pytest
from support import eventually
from support.disk import files, size_of
from support.replies import call, read, run, say, write


@pytest.mark.parametrize("marker", ["node_modules/x.js", "cache/CACHEDIR.TAG", "env/pyvenv.cfg"])
def test_a_file_in_a_folder_that_looks_rebuildable_comes_back(cli, model, folder, marker):
    inside = (folder / marker).parent
    inside.mkdir()
    (folder / marker).write_text("Signature: 8a477f597d28d172789f06886806bc55")
    (inside / "thesis.txt").write_text("years of work")
    before = files(folder)
    model.will(run(f"rm -r {inside.name}"), say("Cleaned."))
    assert (cli("undo", cli.run().receipt["task"]).code, files(folder)) == (0, before)


def test_a_repository_comes_back_where_the_sandbox_cannot_guard_it(cli, environment, model, folder):
    environment["KALFA_SANDBOX"] = "reduced"
    (folder / ".git").mkdir()
    (folder / ".git/HEAD").write_text("ref: refs/heads/main")
    before = files(folder)
    model.will(run("rm -r .git"), say("Gone."))
    task = cli.run().receipt["task"]
    assert files(folder) == {}
    assert (cli("undo", task).code, files(folder)) == (0, before)


def test_what_came_while_kalfa_was_down_is_not_taken_for_the_tasks(cli, environment, model, folder, scratch):
    environment["KALFA_UNDO_MB"] = "1"
    (scratch / "wedding").mkdir()
    (scratch / "wedding/film.mp4").write_bytes(os.urandom(3_000_000))
    model.will(run("touch made; sleep 600"))
    [task] = cli.crash_in((folder / "made").exists)["tasks"]
    (scratch / "wedding").rename(folder / "wedding")
    for choice in ["keep_mine", "restore"]:
        assert cli("undo", "--conflicts", choice, task).code == 3
        assert list(files(folder)) == ["wedding/film.mp4"]
    assert (cli("undo", "--conflicts", "remove_for_good", task).code, files(folder)) == (0, {})


def test_write_file_replaces_only_what_was_read_and_is_unchanged(cli, model, folder):
    (folder / "a.txt").write_text("mine")

    def after_a_hand_edit(_):
        assert (folder / "a.txt").read_text() == "mine"
        (folder / "a.txt").write_text("mine, edited")
        return write("a.txt", "second try")

    model.will(write("a.txt", "first try"), read("a.txt"), after_a_hand_edit, say("I couldn't."))
    assert (cli.run().receipt["changes"], files(folder)) == ([], {"a.txt": b"mine, edited"})
    assert [result.startswith("Error") for result in model.results] == [True, False, True]


def test_tags_and_hard_links_outlast_an_edit_and_its_undo(cli, model, folder):
    (folder / "a.txt").write_text("old")
    os.setxattr(folder / "a.txt", "user.xdg.tags", b"urgent")
    os.link(folder / "a.txt", folder / "twin.txt")
    model.will(read("a.txt"), call("edit_file", path="a.txt", old_text="old", new_text="new"), say("Done."))
    task = cli.run().receipt["task"]
    for text in ["new", "old"]:
        assert (folder / "twin.txt").read_text() == text and (folder / "twin.txt").samefile(folder / "a.txt")
        assert os.getxattr(folder / "a.txt", "user.xdg.tags") == b"urgent"
        assert cli("undo", task).code == 0


def test_a_command_cannot_write_through_a_hard_link_to_outside(cli, model, folder, scratch):
    (scratch / "outside.txt").write_text("outside")
    os.link(scratch / "outside.txt", folder / "inside.txt")
    model.will(run("echo changed >> inside.txt"), say("Done."))
    cli.run()
    assert (scratch / "outside.txt").read_text() == "outside"


def test_a_task_in_an_inner_folder_waits_for_the_outer_one(cli, model, folder):
    (folder / "inner").mkdir()
    model.will(run("touch started; until [ -e go ]; do sleep 0.05; done"), run("echo inner > own.txt"), say("."), say("."))
    outer = cli.start("run", "--json", "Outer")
    eventually((folder / "started").exists)
    inner = cli.start("run", "--json", "--folder", folder / "inner", "Inner")
    eventually(lambda: len(model.requests) == 2)
    time.sleep(0.3)
    (folder / "go").touch()
    task = cli.finish(outer).receipt["task"]
    assert cli.finish(inner).code == 0
    cli("undo", task)
    assert (folder / "inner/own.txt").exists()


def test_a_large_file_that_grows_is_stored_about_once(cli, model, folder, data):
    content = random.Random(1).randbytes(20_000_000)
    (folder / "log.bin").write_bytes(content)
    model.will(*[run(f"echo {number} >> log.bin") for number in range(8)], say("Done."))
    task = cli.run().receipt["task"]
    assert size_of(data / "undo") < 1.5 * len(content)
    assert (cli("undo", task).code, (folder / "log.bin").read_bytes() == content) == (0, True)
