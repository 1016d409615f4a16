"""Kalfa never says that all is well when it isn't."""

import os
import shutil

import pytest
from support.disk import damage_database, execute, files, on_a_small_disk, remove_database
from support.model import KEY
from support.replies import Reply, call, read, run, say, write


@pytest.mark.parametrize("loss", [shutil.rmtree, lambda store: remove_database(store / "undo.db")])
def test_undo_without_its_records_fails(cli, model, folder, data, loss):
    model.will(write("a.txt", "a"), say("Done."))
    task = cli.run().receipt["task"]
    loss(data / "undo")
    ended = cli("undo", task)
    assert (ended.code, "records of them are gone" in ended.err) == (1, True)


@pytest.mark.parametrize(("lost", "back"), [("path = CAST('b' AS BLOB)", ["a"]), ("true", [])])
def test_undo_with_a_part_of_its_records_does_that_part_and_fails(cli, model, folder, data, lost, back):
    for name in "ab":
        (folder / name).write_text(name)
    model.will(run("rm a b"), say("Done."))
    task = cli.run().receipt["task"]
    execute(data / "undo/undo.db", f"DELETE FROM changes WHERE {lost}")
    ended = cli("undo", task)
    assert (ended.code, "records of them are gone" in ended.err, list(files(folder))) == (1, True, back)


def test_a_file_in_place_of_the_stores_folder_is_damage(cli, model, data):
    (data / "undo").mkdir(parents=True)
    (data / "undo/blobs").touch()
    model.will(write("a.txt", "a"))
    assert "is damaged" in cli.run().receipt["error"]


@pytest.mark.parametrize("damage", ["DELETE FROM events WHERE seq = 2", "UPDATE events SET event = replace(event, 'auto', 'autp')"])
def test_a_conversation_with_a_hole_does_not_go_on(cli, model, data, damage):
    model.always = say("Hi.")
    conversation = cli.run().receipt["conversation"]
    execute(data / "history.db", damage)
    assert "is damaged" in cli.run("--resume", conversation).receipt["error"]


def test_a_search_says_when_it_may_have_missed_a_match(cli, model, folder):
    (folder / "long.txt").write_text("x" * 20_000 + "begin" + "y" * 8500 + "end" + "x" * 20_000)
    model.will(call("search_files", pattern="begin.{0,9000}end"), call("search_files", pattern="begin.*end"), say("."))
    cli.run()
    assert "may be missed" in model.results[0] and "long.txt" in model.results[1] and "missed" not in model.results[1]


@pytest.mark.parametrize("loss", [os.unlink, lambda blob: os.truncate(blob, 1000)])
def test_a_lost_copy_is_named_and_the_rest_comes_back(cli, model, folder, data, loss):
    (folder / "large.bin").write_bytes(os.urandom(1_000_000))
    (folder / "small.txt").write_text("small")
    model.will(run("rm large.bin small.txt"), say("Done."))
    task = cli.run().receipt["task"]
    for blob in (data / "undo/blobs").iterdir():
        loss(blob)
    ended = cli("undo", "--json", task)
    assert (ended.code, ended.receipt["failed"], files(folder)) == (1, ["large.bin"], {"small.txt": b"small"})
    assert "missing or damaged" in ended.receipt["error"]


def test_a_lost_copy_is_made_again_before_it_is_needed(cli, model, folder, data):
    (folder / "large.bin").write_bytes(os.urandom(1_000_000))
    before = files(folder)
    model.will(run("true"), say("Done."), run("rm large.bin"), say("Done."))
    cli.run()
    for blob in (data / "undo/blobs").iterdir():
        blob.unlink()
    assert (cli("undo", cli.run().receipt["task"]).code, files(folder)) == (0, before)


def test_a_receipt_that_cannot_be_told_is_not_an_empty_one(cli, model, data):
    def after_damage(_):
        execute(data / "undo/undo.db", "DROP TABLE changes")
        return say("Done.")

    model.will(write("a.txt", "a"), after_damage)
    assert cli.run().receipt["changes"] is None


def test_a_data_disk_that_fills_during_a_command_still_leaves_an_undo(environment, model, folder, data):
    (folder / "a.txt").write_text("a")
    model.will(run("rm a.txt; touch made; until [ ! -e made ]; do sleep 0.05; done"), say("Done."))
    script = f"""
        "$0" run Go &
        until [ -e made ]; do sleep 0.05; done
        cat /dev/zero > {data}/filler; rm made; wait; rm {data}/filler
        "$0" undo "$("$0" list --json | sed 's/.*"tasks":\\["\\([^"]*\\).*/\\1/')"
    """
    ended = on_a_small_disk(data, script, environment, folder)
    assert "No files changed" not in ended.stdout
    assert (ended.returncode, files(folder)) == (0, {"a.txt": b"a"}), ended


@pytest.mark.parametrize(("event", "said"), [("rubbish", "is damaged"), ('{"type":"dreamed"}', "newer Kalfa")])
def test_one_unreadable_conversation_blocks_no_other_and_can_be_undone(cli, model, folder, data, event, said):
    model.will(write("a.txt", "a"), say("Done."), say("Hi."))
    receipt = cli.run().receipt
    execute(data / "history.db", f"UPDATE events SET event = '{event}' WHERE seq = 2", "UPDATE conversations SET summary = '{'")
    assert cli.run().code == 0 and len(cli.conversations()) == 2
    assert said in cli.run("--resume", receipt["conversation"]).receipt["error"]
    assert (cli("undo", receipt["task"]).code, files(folder)) == (0, {})


def test_a_damaged_store_stops_changes_but_not_looking(cli, model, folder, data):
    (folder / "a.txt").write_text("words")
    (data / "undo").mkdir(parents=True)
    damage_database(data / "undo/undo.db")
    model.will(read("a.txt"), say("It says words."))
    assert cli.run().receipt["status"] == "done"


@pytest.mark.parametrize("nothing", [Reply(), Reply(thinking="Hmm."), say(" \n")], ids=["empty", "thinking", "blank"])
def test_a_reply_of_nothing_is_not_done(cli, model, nothing):
    model.will(nothing, say("Here it is."))
    assert cli.run().receipt["text"] == "Here it is."
    model.always = nothing
    receipt = cli.run().receipt
    assert (receipt["status"], "answered with nothing" in receipt["error"]) == ("failed", True)


def test_a_summary_that_was_cut_off_is_not_used(cli, model, folder):
    (folder / "a.txt").write_text("some words in a line\n" * 400)
    model.listed = [{"id": "claude-sonnet-5-6", "max_input_tokens": 10_000}]
    model.will(read("a.txt"), Reply(calls=read("a.txt").calls, input_tokens=8000))
    model.always = lambda request: say("So far I ha", ending="cut") if request.is_summary else say("Done.")
    assert cli.run().receipt["status"] == "done"
    assert any(request.is_summary for request in model.requests) and "So far I ha" not in model.requests[-1].text


def test_the_log_holds_no_key_path_or_content(cli, model, folder, data):
    (folder / "diary.txt").write_text("dear diary")
    model.will(read("diary.txt"), run("rm diary.txt"), read("missing diary"))
    cli.run(task="Read my diary")
    log = (data / "logs/kalfa.log").read_text()
    assert log and not any(private in log for private in [KEY, "diary", folder.name])


def test_with_nobody_to_ask_the_model_hears_that_a_file_seems_open(cli, model, folder):
    (folder / "prices.csv").write_text("")
    (folder / ".~lock.prices.csv#").write_text("")
    [result] = cli.results(model, write("prices.csv", "Simit,20"))
    assert '"prices.csv" is open in LibreOffice' in result and (folder / "prices.csv").read_text() == "Simit,20"
