import pytest
from support.disk import files
from support.replies import say, script

RENAME = 'for (const name of fs.globSync("scan*")) fs.renameSync(name, `${text(name)}.txt`);'


@pytest.fixture
def before(environment, folder):
    environment.update(SHELL="/nonexistent", KALFA_BWRAP="/nonexistent")
    for number in range(60):
        (folder / f"scan{number:03}.txt").write_text(f"2026-{number % 12 + 1:02}-{number // 12 + 10} Işık Un")
    return files(folder)


def test_sixty_renames_are_shown_approved_and_undone(window, model, folder, before):
    model.will(script('console.log(fs.globSync("*").length)'), script(RENAME), say("They are renamed."))
    window.open(folder).choose("Mode", "Ask first")
    window.sees("Ask first", ".task-box")
    window.ask("Rename the invoices")
    window.sees("May Kalfa rename 60 files?")
    window.sees("Worked something out")
    assert window.text(".old-and-new").strip().split("\n")[-3:] == ["scan059.txt", "→", "2026-12-14 Işık Un.txt"]
    assert "renameSync" not in window.text(".question") and files(folder) == before
    window.review("script-question")
    window.click("Allow")
    window.sees("Renamed 60 files", ".calls")
    window.sees("60 files renamed", ".receipt")
    assert not any(name.startswith("scan") for name in files(folder))
    window.click("Renamed 60 files")
    window.sees("renameSync", ".calls")
    window.review("script-details")
    window.click("Undo", ".receipt")
    window.sees("Move to", "dialog")
    window.click("Undo")
    window.sees("60 changes undone", ".receipt")
    assert files(folder) == before


def test_deletions_and_differences_are_shown_in_turkish_and_a_no_changes_nothing(window, environment, model, folder, before):
    environment["LANGUAGE"] = "tr_TR"
    mixed = 'fs.rmSync("scan000.txt"); fs.rmSync("scan001.txt"); fs.appendFileSync("scan002.txt", " ödendi"); fs.writeFileSync("liste.csv", "a")'
    model.will(script(mixed), say("Dokunmadım."))
    window.open(folder).choose("Çalışma şekli", "Önce sor")
    window.sees("Önce sor", ".task-box")
    window.ask("Topla")
    window.sees("2 dosya silinsin, scan002.txt değiştirilsin, liste.csv oluşturulsun mu?")
    window.sees("scan001.txt", ".proposed.deleted")
    window.sees("ödendi", ".proposed .added")
    window.review("script-question-tr")
    window.click("İzin verme")
    window.sees("Dokunmadım.")
    assert files(folder) == before


def test_a_long_script_shows_its_output_and_stop_ends_it(window, model, folder, before):
    model.will(script(RENAME + 'console.log("halfway there"); for (;;);'))
    window.open(folder).ask("Rename")
    window.sees("halfway there", ".live-output")
    window.click("Stop", ".task-box")
    window.sees("Stopped working something out")
    assert files(folder) == before
