import os
import time
from threading import Event

import pytest
from support import eventually
from support.disk import files, on_a_small_disk
from support.replies import call, run, say, write


def test_the_receipt_undo_and_redo_agree_and_the_model_is_told(cli, model, folder):
    (folder / "a.txt").write_text("a")
    (folder / "b.txt").write_text("b")
    before = files(folder)
    model.will(write("new/c.txt", "c"), run("mv a.txt moved.txt; rm b.txt; mkdir -p node_modules/x"), say("Done."))
    receipt, after = cli.run().receipt, files(folder)
    assert receipt["changes"] == [
        {"path": "b.txt", "kind": "deleted"},
        {"path": "moved.txt", "kind": "moved", "from": "a.txt"},
        {"path": "new/c.txt", "kind": "created"},
        {"path": "node_modules", "kind": "created"},
    ]
    assert "Remove: node_modules" in cli("undo", "--dry-run", receipt["task"]).out
    assert files(folder) == after
    assert cli("undo", receipt["task"]).code == 0
    assert (files(folder), len(os.listdir(folder))) == (before, 2)

    model.will(say("I see."))
    cli.run("--resume", receipt["conversation"])
    assert "undid work of an earlier task" in model.requests[-1].text
    assert cli("redo", "--json", receipt["task"]).receipt["skipped"] == []
    assert files(folder) == after


def test_a_conflict_exits_with_3_until_it_is_resolved(cli, model, folder):
    model.will(write("a.txt", "task"), say("Done."))
    task = cli.run().receipt["task"]
    (folder / "a.txt").write_text("mine")
    ended = cli("undo", "--json", task)
    assert (ended.code, ended.receipt["conflicts"]) == (3, ["a.txt"])
    assert (cli("undo", "--conflicts", "restore", task).code, files(folder)) == (0, {})
    assert (cli("redo", task).code, files(folder)) == (0, {"a.txt": b"mine"})
    assert "There is no task" in cli("undo", "nothing").err


def test_the_next_task_hears_once_of_files_changed_by_hand(cli, model, folder):
    names = ["edited", "removed", "saved-again", "by-command"]
    for name in names:
        (folder / name).write_text("old")
    model.will(*[call("read_file", path=name) for name in names], run("echo new > by-command"), *[say("Yes.")] * 3)
    again = ["--resume", cli.run().receipt["conversation"]]
    (folder / "edited").write_text("new")
    (folder / "removed").unlink()
    (folder / "saved-again").write_text("old")
    time.sleep(0.05)
    cli.run(*again)
    cli.run(*again)
    assert model.requests[-1].text.count("read them again first") == 1
    assert r'first: \"edited\", \"removed\""' in model.requests[-1].text


def test_files_beyond_the_quota_are_protected_from_tools_and_commands(cli, environment, model, folder):
    environment["KALFA_UNDO_MB"] = "1"
    (folder / "big.txt").write_text("text\n" * 400_000)
    before = files(folder)
    model.will(call("read_file", path="big.txt", limit=1), write("big.txt", ""), run("rm big.txt; : > big.txt"), run("rm big.txt", unprotect="."), say("No."))
    assert (cli.run().receipt["changes"], files(folder)) == ([], before)
    assert ["needs approval" in result for result in model.results] == [False, True, False, True]
    assert all('"big.txt" (undo\'s space is full)' in result for result in model.results[1:])


def test_a_call_does_not_run_when_its_snapshot_fails(cli, model, folder, data):
    (folder / "a.txt").write_text("a")
    (data / "undo").mkdir(parents=True)
    (data / "undo" / "undo.db").write_bytes(b"rubbish " * 1000)
    model.will(run("rm a.txt"))
    assert "store for undo" in cli.run().receipt["error"]
    assert (folder / "a.txt").exists()


def test_a_stopped_task_has_a_receipt(cli, model, folder):
    model.will(run("touch made; sleep 600"))
    process = cli.start("run", "--json", "Go")
    eventually((folder / "made").exists)
    process.terminate()
    assert cli.finish(process).receipt["changes"] == [{"path": "made", "kind": "created"}]


def test_an_undo_that_is_killed_halfway_is_finished_by_the_next_use(cli, model, folder):
    (folder / "notes").mkdir()
    for number in range(3000):
        (folder / "notes" / f"{number}.txt").write_text(str(number))
    before = files(folder)
    model.will(run("rm -r notes; echo in the way > notes"), say("Done."))
    task = cli.run().receipt["task"]
    process = cli.start("undo", task)
    while not (folder / "notes" / "10.txt").exists() and process.poll() is None:
        pass
    process.kill()
    process.wait()
    assert (cli("redo", task).code, files(folder)) == (0, {"notes": b"in the way\n"})
    assert (cli("undo", task).code, files(folder)) == (0, before)


def test_a_disk_that_fills_before_a_snapshot_loses_nothing(environment, model, folder, data):
    (folder / "a.bin").write_bytes(os.urandom(1_000_000))
    before = files(folder)
    model.will(write("first", ""), say("Done."), run("rm a.bin first"))
    script = f'"$0" run One; cat /dev/zero > {data}/undo/filler; "$0" run Two'
    ended = on_a_small_disk(data / "undo", script, environment, folder)
    assert "The disk is full" in ended.stderr
    assert files(folder) == {**before, "first": b""}


def test_a_disk_that_fills_before_a_restore_loses_nothing(environment, model, folder):
    model.will(run("echo short > a.bin"), say("Done."))
    script = """
        head -c 3000000 /dev/urandom > a.bin; sum=$(cksum a.bin)
        task=$("$0" run Go | sed -n 's/.*kalfa-cli undo //p')
        cat /dev/zero > filler
        "$0" undo "$task"; echo "exit $? with $(cat a.bin) beside $(ls -A | wc -l)"
        rm filler
        "$0" undo "$task" && [ "$(cksum a.bin)" = "$sum" ] && echo whole again
    """
    ended = on_a_small_disk(folder, script, environment, folder)
    assert "The disk is full" in ended.stderr
    assert "exit 1 with short beside 2" in ended.stdout and "whole again" in ended.stdout


@pytest.mark.parametrize("holds_code", [True, False])
def test_the_first_snapshot_is_taken_while_the_model_thinks_only_where_a_command_is_likely(cli, model, data, folder, holds_code):
    (folder / ("package.json" if holds_code else "letter.txt")).write_text("{}")
    model.will(say("Hm", hold=(thinking := Event())))
    process = cli.start("run", "Look")
    eventually(lambda: model.requests)
    if holds_code:
        eventually(lambda: (data / "undo/locks/open").exists() and b"package.json" in b"".join(files(data / "undo").values()))
    thinking.set()
    assert cli.finish(process).code == 0
    assert (data / "undo/undo.db").exists() == holds_code
