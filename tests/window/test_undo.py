import os
import random
import struct
import zlib

from support import eventually
from support.disk import files
from support.replies import call, run, say, write


def picture(seed):
    def chunk(kind, data):
        return struct.pack(">I", len(data)) + kind + data + struct.pack(">I", zlib.crc32(kind + data))

    row = b"\0" + random.Random(seed).randbytes(3) * 120
    header = struct.pack(">IIBBBBB", 120, 80, 8, 2, 0, 0, 0)
    return b"\x89PNG\r\n\x1a\n" + chunk(b"IHDR", header) + chunk(b"IDAT", zlib.compress(row * 80)) + chunk(b"IEND", b"")


def contents(folder):
    return {path: (path.read_bytes(), path.stat().st_mtime_ns) for path in folder.rglob("*") if path.is_file()}


def test_undo_brings_back_the_photos_that_a_command_deleted(window, model, folder):
    (folder / "photos").mkdir()
    for number in range(12):
        (folder / "photos" / f"düğün {number}.png").write_bytes(picture(number))
    before = contents(folder)
    window.open(folder).sees("All 12 files can be restored")
    model.will(run("rm -r photos"), say("I tidied up."))
    window.ask("Tidy up")
    window.sees("12 files deleted", ".receipt")
    window.sees("This folder is empty", ".panel")
    window.click("Review")
    window.click("Deleted", ".panel")
    eventually(lambda: window.script("return document.querySelector('.stage img')?.naturalWidth") == 120)
    window.review("receipt")

    window.click("Undo", ".receipt")
    window.sees("Bring back", "dialog")
    window.review("undo-preview")
    assert contents(folder) == {}
    window.click("Undo")
    window.sees("12 changes undone", ".receipt")
    window.sees("Undone", ".conversations")
    window.review("undone")
    assert contents(folder) == before

    window.click("Redo", ".receipt")
    window.sees("Remove", "dialog")
    window.click("Redo")
    window.sees("12 files deleted", ".receipt")
    assert list(folder.iterdir()) == []


def test_changes_shows_words_and_pictures_and_a_conflict_is_the_persons_choice(window, model, folder):
    (folder / "menu.html").write_text("<ul>\n<li>Simit <b>₺20</b></li>\n<li>Açma <b>₺35</b></li>\n</ul>\n")
    (folder / "logo.png").write_bytes(picture(1))
    (folder / "new-logo.png").write_bytes(picture(2))
    model.will(
        call("read_file", path="menu.html"),
        call("edit_file", path="menu.html", old_text="₺20", new_text="₺25"),
        run("cp new-logo.png logo.png"),
        write("prices.csv", "simit,25\n"),
        say("I updated the price and the logo."),
    )
    window.open(folder).ask("Update the menu")
    window.sees("+1 −1", ".receipt")
    window.click("Review")
    window.click("Changed\nlogo.png", ".panel")
    eventually(lambda: window.script("return document.querySelectorAll('.sides img').length") == 2)
    window.review("pictures")
    window.click("Undo this file")
    window.sees("logo.png", "dialog")
    window.click("Undo")
    window.sees("3 files changed, 1 undone", ".receipt")
    assert (folder / "logo.png").read_bytes() == picture(1)

    window.click("Close this view")
    window.click("Changed\nmenu.html", ".panel")
    window.sees("25", ".added mark")
    assert "Simit" not in window.text("mark")
    window.review("diff")

    (folder / "menu.html").write_text("my own menu")
    window.click("Undo", ".receipt")
    window.sees("1 file was changed again since", "dialog")
    window.click("Keep both")
    window.review("conflict")
    window.click("Undo")
    window.sees("3 changes undone", ".receipt")
    assert "₺20" in (folder / "menu.html").read_text()
    assert (folder / "menu (mine).html").read_text() == "my own menu"


def test_what_cannot_be_undone_is_named_first_and_needs_a_yes(window, model, folder):
    for name in ["a.mp4", "b.mp4", "c.mp4"]:
        (folder / name).touch()
        os.truncate(folder / name, 3_000_000_000)
    window.open(folder).sees("3 videos are too large", ".protection")
    model.will(run("rm a.mp4"), run("rm *.mp4", unprotect="a.mp4"), say("One is gone."))
    window.ask("Delete a video")
    window.sees("Change 1 file that can’t be restored?")
    window.review("irreversible")
    assert "unprotect" in model.results[0] and (folder / "a.mp4").exists()
    window.click("Allow")
    window.sees("can’t be undone", ".receipt")
    assert sorted(path.name for path in folder.iterdir()) == ["b.mp4", "c.mp4"]
    window.sees("2 videos are too large", ".protection")


def test_five_thousand_changes_come_in_pages_and_settings_frees_the_space(window, model, folder):
    (folder / "archive.bin").write_bytes(os.urandom(3_000_000))
    model.will(run("rm archive.bin; for n in $(seq 4999); do echo $n > $n.txt; done"), say("Made."))
    window.open(folder).ask("Make files")
    window.sees("4,999 new files, 1 file deleted", ".receipt")
    window.click("Review")
    window.click("Show more (4,800 left)")
    window.sees("4,600 left", ".panel")

    window.click("Settings")
    window.click("General")
    window.sees("MB of 5 GB used")
    window.click("Delete all copies…")
    window.review("undo-space")
    window.click("Delete all copies")
    window.sees("can no longer be undone", ".receipt")


def test_a_home_folder_gets_a_warning_and_no_scan(window, environment, data):
    window.open(environment["HOME"]).sees("This is a home folder or a whole drive")
    window.review("vast")
    assert not (data / "undo").exists()
    window.click("Use it anyway")
    eventually(lambda: "can be" in window.text(".protection"))


def test_a_task_waits_visibly_for_another_in_its_folder(window, cli, model, folder):
    model.will(run("touch started; until [ -e go ]; do sleep 0.1; done; echo first >> order"))
    window.open(folder).sees("Every change can be undone")
    other = cli.start("run", "--max-steps", "1", "First")
    eventually((folder / "started").exists)
    model.will(run("echo second >> order"), say("My turn came."))
    window.ask("Second")
    window.sees("Waiting for another task in this folder")
    (folder / "go").touch()
    window.sees("My turn came.")
    assert (cli.finish(other).code, (folder / "order").read_text()) == (3, "first\nsecond\n")


def test_undoing_a_new_file_that_was_edited_offers_choices_that_say_what_they_do(window, model, folder):
    model.will(write("menu.txt", "simit"), write("notes.txt", "flour"), say("Written."))
    window.open(folder).ask("Write")
    window.sees("2 new files", ".receipt")
    (folder / "menu.txt").write_text("simit, by hand")
    window.click("Undo", ".receipt")
    window.sees("1 new file was edited since", "dialog")
    assert window.text(".conflicts button").split("\n") == ["Keep it", "Remove it"]
    window.review("edited-new-file")
    window.click("Keep it")
    window.click("Undo")
    window.sees("1 undone", ".receipt")
    assert files(folder) == {"menu.txt": b"simit, by hand"}

    window.click("Undo", ".receipt")
    window.click("Remove it")
    window.click("Undo")
    window.sees("2 changes undone", ".receipt")
    assert files(folder) == {}
    window.click("Redo", ".receipt")
    window.sees("menu.txt", "dialog")
    window.click("Redo")
    eventually(lambda: window.text("dialog") == "", lambda: window.text("dialog"))
    assert files(folder) == {"menu.txt": b"simit, by hand", "notes.txt": b"flour"}


def test_a_receipt_names_each_kind_of_change_and_keep_both_speaks_turkish(window, environment, model, folder):
    for name in ["eski.txt", "fazla.txt", "menü.txt", "not.txt"]:
        (folder / name).write_text(name)
    model.will(run("rm eski.txt fazla.txt; echo simit > menü.txt; mv not.txt notlar.txt; echo un > liste.txt"), say("Done."))
    window.open(folder).ask("Tidy up")
    window.sees("1 new file, 1 file changed, 1 file renamed, 2 files deleted", ".receipt h2")
    window.review("receipt-of-every-kind")

    environment["LANGUAGE"] = "tr_TR"
    window.restart(folder).click("Tidy up")
    window.sees("1 yeni dosya, 1 dosya değişti, 1 dosyanın adı değişti, 2 dosya silindi", ".receipt h2")
    (folder / "menü.txt").write_text("elle")
    window.click("Geri al", ".receipt")
    window.click("İkisi de kalsın")
    window.sees("“(benim)”", "dialog")
    window.review("keep-both-tr")
    window.click("Geri al")
    window.sees("5 değişiklik geri alındı", ".receipt")
    assert [(folder / name).read_text() for name in ["menü.txt", "menü (benim).txt"]] == ["menü.txt", "elle"]
