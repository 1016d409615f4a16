"""Where Stop, Continue, a crash, a hand edit, damaged data and Undo meet."""

import os
import shutil
from threading import Event

from support import eventually
from support.disk import damage_database, execute, files
from support.replies import Reply, read, run, say, write


def undo(window, *choices, button="Undo"):
    window.click(button, ".receipt")
    window.stops_seeing("Checking the folder", "dialog")
    for choice in choices:
        window.click(choice)
    window.click("Redo" if button == "Redo" else "Undo")
    eventually(lambda: window.text("dialog") == "", lambda: window.text("dialog"))


def test_a_hand_edit_outlives_undo_and_continue(window, model, folder):
    file = folder / "a.txt"
    file.write_text("original")
    model.will(read("a.txt"), write("a.txt", "first try"), say("And now", hold=Event()))
    window.open(folder).ask("Rewrite it")
    window.sees("And now")
    window.click("Stop", ".task-box")
    window.sees("1 file changed", ".receipt")
    file.write_text("by hand")
    undo(window, "Restore")
    assert file.read_text() == "original"

    model.will(read("a.txt"), write("a.txt", "second try"), say("Rewritten."))
    window.click("Continue")
    window.sees("Rewritten.")
    window.sees("also keeps an earlier version of 1 file", ".receipt")
    undo(window)
    assert file.read_text() == "original"
    window.review("earlier-version")
    window.click("Go further back")
    window.sees("1 file has an earlier version", "dialog")
    window.review("go-further-back")
    window.click("Undo")
    eventually(lambda: file.read_text() == "by hand")


def test_a_task_that_was_killed_in_a_command_and_continued_has_its_receipt(window, model, folder):
    (folder / "a.txt").write_text("a")
    model.will(run("rm a.txt; sleep 600"))
    window.open(folder).ask("Clean up")
    eventually(lambda: files(folder) == {})
    window.restart(folder).click("Clean up")
    model.will(say("It is clean."))
    window.click("Continue")
    window.sees("It is clean.")
    window.sees("1 file deleted", ".receipt")
    undo(window)
    assert files(folder) == {"a.txt": b"a"}


def test_what_came_after_a_crash_stays_unless_the_person_says_otherwise(window, environment, model, folder, scratch):
    environment["KALFA_UNDO_MB"] = "1"
    (scratch / "wedding").mkdir()
    (scratch / "wedding/film.mp4").write_bytes(os.urandom(3_000_000))
    (scratch / "wedding/guests.txt").write_text("guests")
    model.will(run("touch made; sleep 600"))
    window.open(folder).ask("Make it")
    eventually((folder / "made").exists)
    window.close()
    (scratch / "wedding").rename(folder / "wedding")

    window.open(folder).click("Make it")
    window.click("Undo", ".receipt")
    window.sees("1 change may be your own", "dialog")
    window.sees("1 file can only be removed for good", "dialog")
    window.review("may-be-yours")
    window.click("Undo")
    window.sees("1 undone", ".receipt")
    assert sorted(files(folder)) == ["wedding/film.mp4", "wedding/guests.txt"]
    undo(window, "Remove for good")
    assert list(files(folder)) == ["wedding/guests.txt"]


def test_undoing_a_move_under_a_later_move_leaves_no_twin(window, model, folder):
    (folder / "a.txt").write_text("only one")
    model.will(run("mv a.txt b.txt"), say("Moved."))
    window.open(folder).ask("Move")
    window.sees("1 file renamed", ".receipt")
    (folder / "b.txt").rename(folder / "c.txt")
    window.click("Undo", ".receipt")
    window.sees("changed again since", "dialog")
    window.click("Undo")
    eventually(lambda: window.text("dialog") == "", lambda: window.text("dialog"))
    assert list(files(folder)) == ["c.txt"]


def test_a_lost_copy_and_lost_records_are_named(window, model, folder, data):
    (folder / "film.bin").write_bytes(os.urandom(1_000_000))
    (folder / "note.txt").write_text("note")
    model.will(run("rm film.bin note.txt"), say("Removed."))
    window.open(folder).ask("Remove")
    window.sees("2 files deleted", ".receipt")
    for blob in (data / "undo/blobs").iterdir():
        blob.unlink()
    window.click("Undo", ".receipt")
    window.sees("No copy", "dialog")
    window.click("Undo")
    window.sees("copies of some files are missing or damaged", "dialog")
    window.review("copy-lost")
    assert list(files(folder)) == ["note.txt"]
    assert "Undone" not in window.text(".conversations")

    window.close()
    shutil.rmtree(data / "undo")
    window.open(folder).click("Remove", ".conversations")
    window.sees("records of them are gone", ".transcript")
    window.review("records-lost")


def test_a_damaged_store_can_be_set_aside(window, model, folder, data):
    (data / "undo").mkdir(parents=True)
    damage_database(data / "undo/undo.db")
    window.open(folder).sees("store for undo is damaged")
    window.review("store-damaged")
    window.click("Start a new store…")
    window.review("new-store")
    window.click("Start a new store")
    window.sees("Every change can be undone")
    model.will(write("a.txt", "a"), say("Written."))
    window.ask("Write")
    window.sees("1 new file", ".receipt")
    assert [path.read_bytes()[:7] for path in data.glob("undo-*/undo.db")] == [b"rubbish"]


def test_a_damaged_conversation_says_so_and_blocks_no_other(window, cli, model, folder, data):
    model.will(write("a.txt", "a"), say("Written."), say("Hello there."))
    cli.run(task="Damaged one")
    execute(data / "history.db", "UPDATE events SET event = 'rubbish' WHERE seq = 2")
    window.open(folder).click("Damaged one")
    window.sees("A part of this conversation is damaged")
    window.ask("More")
    window.sees("so it can’t go on")
    window.review("conversation-damaged")
    undo(window)
    assert files(folder) == {}
    window.click("New conversation")
    window.ask("Hello")
    window.sees("Hello there.")


def test_replies_of_nothing_end_as_a_failure(window, model, folder):
    model.always = Reply(thinking="Hmm.")
    window.open(folder).ask("Add up")
    window.sees("kept answering with nothing", ".ending")


def written(window, model, folder):
    model.will(write("a.txt", "a"), say("Written."))
    window.open(folder).ask("Write a note")
    window.sees("1 new file", ".receipt")


def test_a_folder_that_is_renamed_is_found_with_its_conversations(window, model, folder, scratch):
    written(window, model, folder)
    folder.rename(scratch / "pastry")
    window.click("Look for it")
    window.sees("pastry", ".sidebar")
    window.click("Write a note")
    undo(window)
    assert files(scratch / "pastry") == {}


def restore_from_a_backup(folder):
    shutil.copytree(folder, folder.with_name("backup"))
    shutil.rmtree(folder)
    folder.with_name("backup").rename(folder)


def test_a_restored_backup_gets_its_conversations_on_a_yes(window, model, folder):
    written(window, model, folder)
    restore_from_a_backup(folder)
    window.click("Undo", ".receipt")
    window.sees("can’t tell whether", "dialog")
    window.click("Open it again")
    window.sees("Is this the folder that you worked in before?")
    window.review("same-folder")
    assert list(files(folder)) == ["a.txt"]
    window.click("It is the same folder")
    window.click("Write a note", ".conversations")
    undo(window)
    assert files(folder) == {}


def test_a_no_is_remembered_and_is_asked_in_turkish_too(window, environment, model, folder):
    written(window, model, folder)
    window.close()
    restore_from_a_backup(folder)
    environment["LANGUAGE"] = "tr_TR"
    window.open(folder).sees("Daha önce çalıştığınız klasör bu mu?")
    window.review("same-folder-tr")
    window.click("Başka bir klasör")
    window.stops_seeing("klasör bu mu?")
    window.restart(folder).sees("Her değişiklik geri alınabilir")
    assert "klasör bu mu?" not in window.text() and "Write a note" not in window.text()
