import json
import subprocess
import zipfile

import openpyxl
import pytest
import xlsxwriter
from support import PROGRAMS, eventually
from support.replies import call, read, say, script, write

SUNDAY, MONDAY = "2027-03-07T12:00+03:00", "2027-03-08T09:01+03:00"
SAVE = """const book = xlsx.create(), sheet = book.addWorksheet("Year");
sheet.addRows([["City", "Amount"], ...rows.map((row) => [row.City, row.Amount]), ["Total", {formula: `SUM(B2:B${rows.length + 1})`}]]);
book.save("year.xlsx")"""
ONCE = f"const rows = Array.from({{length: 12}}, (_, n) => table(`sales ${{n + 1}}.xlsx`)).flat(); {SAVE}"
GENERAL = f"""const rows = fs.globSync("sales *.xlsx").flatMap((name) => table(name));
if (rows.some((row) => typeof row.Amount !== "number")) throw new Error("a row has no Amount"); {SAVE}"""
REPAIRED = GENERAL.replace("table(name))", "table(name)).map((row) => ({Amount: row.Tutar, ...row}))")


@pytest.fixture(autouse=True)
def clock(environment):
    environment.update(TZ="Europe/Istanbul", KALFA_NOW=SUNDAY, KALFA_ROUTINE_SECONDS="0.5")


@pytest.fixture
def add(cli, scratch):
    def add(name, *options, code=None):
        (scratch / "script.js").write_text(code or "")
        assert cli("routine", "add", name, *options, *["--script", scratch / "script.js"] * bool(code), "Do the work").code == 0

    return add


def sales(folder, month, heading="Amount"):
    with xlsxwriter.Workbook(folder / f"sales {month}.xlsx") as book:
        for row, values in enumerate([["City", heading], ["İzmir", 100]]):
            (book.worksheets() or [book.add_worksheet()])[0].write_row(row, 0, values)


def total(folder):
    return list(openpyxl.load_workbook(folder / "year.xlsx", data_only=True).active.values)[-1][1]


def propose(code, **more):
    return call("propose_routine", **{"name": "Sales", "task": "Merge all sales workbooks into year.xlsx", "script": code, **more})


@pytest.mark.parametrize("language", ["en", "tr"])
def test_job_12_replays_for_free_until_an_input_breaks(window, environment, model, folder, language):
    def said(english, turkish):
        return english if language == "en" else turkish

    def next_monday(day):
        environment["KALFA_NOW"] = f"2027-03-{day:02}T09:01+03:00"
        window.restart(folder).click(said("Routines", "Rutinler"))

    environment["LANGUAGE"] = language
    for month in range(1, 13):
        sales(folder, month)
    model.will(script(ONCE), say("Merged."), read("help:routines"), propose(GENERAL), say("It is ready to save."))
    window.open(folder).ask("Merge the months")
    window.click(said("Do this again…", "Bunu rutin yap…"))
    window.sees(said("Monday, March 22", "22 Mart Pazartesi"), ".next-times")
    assert "* *" not in window.text()
    window.review(f"routine-new-{language}")
    before = (folder / "year.xlsx").stat().st_mtime_ns
    window.click(said("Prepare the replay", "Tekrarı hazırla"))
    window.sees(said("Tried on a copy", "Bir kopyada"), "dialog")
    window.review(f"routine-tried-{language}")
    window.click(said("Save the routine", "Rutini kaydet"))
    window.sees(said("Next: Monday, March 8", "Sonraki: 8 Mart Pazartesi"))
    assert (folder / "year.xlsx").stat().st_mtime_ns == before

    sales(folder, 13)
    next_monday(8)
    window.sees(said("Done · $0.00", "· $0,00"), ".routine .call-line")
    window.review(f"routines-{language}")
    window.press_on(".routine .call-line")
    window.sees(said("$0.00", "$0,00"), ".receipt")
    window.review(f"job-12-{language}")
    assert (total(folder), len(model.requests)) == (1300, 5)

    sales(folder, 14, "Tutar")
    model.will(script(REPAIRED), say("The new file calls its column Tutar."), propose(REPAIRED), say("Proposed."))
    next_monday(15)
    window.sees(said("The model stepped in", "Model devreye girdi"), ".routine")
    assert total(folder) == 1400 and "a row has no Amount" in model.requests[5].text
    window.press_on(".routine .call-line")
    window.sees("Tutar.")
    window.review(f"routine-stepped-in-{language}")
    window.click(said("Use this repair", "Bu onarımı"))
    window.click(said("Prepare the replay", "Tekrarı hazırla"))
    window.click(said("Save the routine", "Rutini kaydet"))
    window.sees(said("Run now", "Şimdi çalıştır"))

    sales(folder, 15, "Tutar")
    next_monday(22)
    window.sees(said("2 earlier runs", "Önceki 2 çalışma"))
    window.sees(said("Done · $0.00", "· $0,00"), ".routine > .call-line")
    assert (total(folder), len(model.requests)) == (1500, 9)


def test_a_proposal_is_saved_only_by_a_click_and_then_waits_for_files(window, cli, model, folder):
    (folder / "Inbox").mkdir()
    code = 'for (const name of newFiles) fs.renameSync(name, name.replace("Inbox", "Filed"))'
    model.will(propose('throw new Error("not yet")'), propose(code, when_new="*.pdf"), say("Here it is."))
    window.open(folder).ask("File each new invoice")
    window.sees("Here it is.")
    assert "not yet" in model.results[0] and window.text(".offer h2") == "Sales" and not cli("routine", "list", "--json").lines
    window.review("routine-offer")
    window.click("Review and save…")
    window.select("When a file comes to", "Inbox")
    window.review("routine-new-file")
    window.click("Save the routine")
    window.sees("For new files in Inbox (PDFs)")
    (folder / "Inbox/a.pdf").write_text("x")
    eventually((folder / "Filed/a.pdf").exists)


def test_a_routine_is_edited_paused_run_removed_and_brought_back(window, cli, add, model, folder, scratch):
    (scratch / "florist").mkdir()
    add("Roses", "--folder", scratch / "florist", "--cron", "0 9 * * 1")
    window.open(folder).click("Routines")
    window.click("Edit")
    window.click("Monthly")
    window.select("Day", "The last")
    window.select("Time", "5:30 PM")
    window.select("Mode", "Ask first")
    window.sees("Friday, April 30")
    window.click("Save the routine")
    window.click("Pause")
    window.click("Remove")
    window.click("Undo")
    window.click("Resume")
    window.sees("Next: Wednesday, March 31")
    (saved,) = cli("routine", "list", "--json").lines
    assert (saved["cron"], saved["mode"]) == ("30 17 L * *", "ask")

    model.will(write("a.txt", "x"), say("Written."))
    window.click("Run now")
    window.sees("Waiting for you", ".routine")
    window.press_on(".routine .call-line")
    window.click("Allow")
    window.sees("Written.")
    assert (scratch / "florist/a.txt").exists()


def test_a_locked_keyring_holds_up_no_replay_and_a_failure_stays_visible(window, environment, bus, add, model, folder):
    add("Free", "--cron", "0 9 * * 1", code='fs.writeFileSync("free.txt", "")')
    add("Paid", "--cron", "0 9 * * 1")
    del environment["ANTHROPIC_API_KEY"]
    environment["KALFA_NOW"] = MONDAY
    bus.start_keyring(), bus.lock_keyring()
    notifications = bus.start_notifications()
    window.open(folder)
    assert json.loads(notifications.stdout.readline()) == ["Paid", "This routine didn’t finish. Open Routines in Kalfa to see why."]
    assert (folder / "free.txt").exists()
    window.restart(folder).sees("Have a look", "nav")
    window.click("Routines")
    window.sees("key", "[aria-label=Paid] .danger")
    window.review("routines-failed")


def test_without_a_tray_closing_asks_and_starting_at_login_is_a_choice(window, display, add, folder, scratch):
    add("Report", "--cron", "0 9 * * 1")
    window.open(folder).click("Routines")
    window.sees("This desktop has no tray")
    window.click("Start Kalfa when I sign in")
    entries = eventually(lambda: list((scratch / "home/.config/autostart").glob("*.desktop")))
    assert "--tray" in entries[0].read_text()
    window.click("Start Kalfa when I sign in")
    eventually(lambda: not entries[0].exists())
    display.close_window("Kalfa")
    window.sees("Quit, and stop your routines?")


def test_with_a_tray_it_goes_on_without_a_window_and_comes_back(window, environment, display, bus, add, model, folder):
    add("Inbox", "--when-new", "*.pdf", "--mode", "ask", code='fs.writeFileSync("list.txt", newFiles.join())')
    tray, notifications = bus.start_tray(), bus.start_notifications()
    kalfa = bus.start(PROGRAMS / "kalfa", folder)
    eventually(lambda: display.find("Kalfa"))
    display.close_window("Kalfa")
    owner, path = tray.stdout.readline().split()
    assert "stays in the tray" in notifications.stdout.readline()
    eventually(lambda: not display.find("Kalfa") and "WebKit" not in bus.output("ps", "-o", "comm=", "--ppid", str(kalfa.pid)))
    (folder / "a.pdf").write_text("x")
    assert json.loads(notifications.stdout.readline()) == ["Inbox", "This routine is waiting for your answer."]
    bus.output("dbus-send", "--print-reply", f"--dest={owner}", path, "org.kde.StatusNotifierItem.Activate", "int32:0", "int32:0")
    eventually(lambda: display.find("Kalfa"))
    assert kalfa.poll() is None and not (folder / "list.txt").exists()


def test_started_at_login_it_makes_up_a_run_and_opens_at_a_second_start(window, environment, display, bus, add, folder):
    add("Report", "--cron", "0 9 * * 1", code='fs.writeFileSync("report.txt", "")')
    environment["KALFA_NOW"] = MONDAY
    tray = bus.start_tray()
    bus.start(PROGRAMS / "kalfa", "--tray")
    tray.stdout.readline()
    eventually((folder / "report.txt").exists)
    assert not display.find("Kalfa")
    assert subprocess.run([PROGRAMS / "kalfa", folder], env=environment).returncode == 0
    eventually(lambda: display.find("Kalfa"))


def test_skills_are_added_picked_removed_and_shown_with_their_faults(window, display, model, folder, scratch, data):
    (scratch / "letters").mkdir()
    (scratch / "letters/SKILL.md").write_text("---\nname: letters\ndescription: How we write to customers\n---\nBe brief.")
    with zipfile.ZipFile(scratch / "vat.zip", "w") as archive:
        archive.writestr("vat/SKILL.md", "---\nname: vat\ndescription: How VAT is booked\n---\n")
    (folder / ".agents/skills/broken").mkdir(parents=True)
    (folder / ".agents/skills/broken/SKILL.md").write_text("---\nname: broken\n---\n")
    window.open(folder).click("Settings")
    window.click("Skills")
    window.sees("has no description")
    window.click("Add from a folder…")
    display.pick_folder(scratch / "letters", "Choose a skill’s folder")
    window.click("Add from a zip…")
    display.pick_folder(scratch / "vat.zip", "Choose a skill’s zip")
    window.sees("How VAT is booked")
    window.review("skills")
    window.click("Remove")
    window.sees("vat was removed.")
    window.click("Close")

    model.will(read("skill:letters"), say("Dear customer."))
    window.type("textarea", "/")
    window.sees("Remember that…", "#mention")
    assert "vat" not in window.text("#mention")
    window.review("skill-menu")
    window.click("letters", "#mention")
    window.click("Start")
    window.sees("Read the skill letters")
    assert "/letters" in model.requests[0].text and "Be brief." in model.results[0]


def test_a_conversation_becomes_a_skill_after_it_has_been_read_and_edited(window, model, folder, data):
    model.will(say("Written."), call("propose_skill", name="Müşteri mektubu", description="Letters: ours", instructions="1. Greet"), say("Have a look."))
    window.open(folder).ask("Write a letter")
    window.sees("Written.")
    window.click("This conversation")
    window.click("Save as a skill…")
    window.click("Read and save…")
    assert not list(data.glob("skills/*"))
    window.type("textarea[name=instructions]", "1. Greet warmly")
    window.review("skill-new")
    window.click("Save")
    window.sees("Letters: ours", "dialog .rows")
    assert (data / "skills/musteri-mektubu/SKILL.md").read_text().endswith("---\n\n1. Greet warmly\n")
