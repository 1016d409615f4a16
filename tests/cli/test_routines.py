import os
import shutil
from datetime import datetime
from threading import Event

import pytest
from support import eventually
from support.disk import files
from support.replies import Refusal, run, say, write

SUNDAY = "2027-03-07T12:00+03:00"
MONDAYS = ["--cron", "0 9 * * 1"]
COUNT = 'fs.appendFileSync("runs.txt", "x")'
FILE_AWAY = 'for (const name of newFiles) fs.renameSync(name, `done/${fs.globSync("done/*").length} ${path.basename(name)}`)'


class Routines:
    def __init__(self, cli, scratch):
        self.cli, self.scratch = cli, scratch

    def __call__(self, *arguments):
        return self.cli("routine", *arguments, "--json")

    def add(self, *options, script=None, name="Report", now=SUNDAY):
        if script:
            (self.scratch / "script.js").write_text(script)
            options = *options, "--script", self.scratch / "script.js"
        ended = self("add", name, "--now", now, *options, "Make the report")
        assert ended.code == 0, ended.err

    def due(self, *times):
        """The receipts of each look."""
        return [[line for line in self("due", "--now", now).lines if line["type"] == "receipt"] for now in times]

    def counts(self, *times):
        return [len(receipts) for receipts in self.due(*times)]

    def listed(self, now=SUNDAY):
        (routine,) = self("list", "--now", now).lines
        return routine


@pytest.fixture
def routines(cli, scratch, environment):
    environment["TZ"] = "Europe/Istanbul"
    return Routines(cli, scratch)


def arrive(path, at="2020-01-01T00:00+00:00", content="x"):
    path.parent.mkdir(exist_ok=True)
    path.write_text(content)
    os.utime(path, (datetime.fromisoformat(at).timestamp(),) * 2)


def test_a_replay_needs_no_key_costs_nothing_and_is_undone(routines, cli, model, folder, environment):
    routines.add(*MONDAYS, script=COUNT)
    del environment["ANTHROPIC_API_KEY"]
    assert routines.listed()["next"] == "2027-03-08T09:00:00+03:00"
    [[receipt]] = routines.due("2027-03-08T09:00+03:00")
    assert (receipt["status"], receipt["cost_usd"], receipt["steps"], receipt["routine"]) == ("done", 0, 0, "Report") and not model.requests
    assert cli.conversations()[0]["title"] == "Report" and files(folder) == {"runs.txt": b"x"}
    assert cli("undo", receipt["task"]).code == 0 and not files(folder)


def test_the_model_steps_in_with_the_script_and_its_error_under_the_routines_ceiling(routines, model, folder):
    routines.add("--budget", "0.05", script=f'{COUNT}; throw new Error("no Amount in May")')
    model.always = write("a.txt", "x")
    model.always.output_tokens = 2000
    ended = routines("run", "Report")
    assert all(part in model.requests[0].text for part in ["Make the report", "appendFileSync", "no Amount in May"])
    assert (ended.receipt["status"], ended.code, list(files(folder))) == ("budget", 3, ["a.txt"]) and ended.receipt["cost_usd"] <= 0.05
    assert routines.listed()["cost_usd"] == ended.receipt["cost_usd"]


@pytest.mark.parametrize("mode", ["ask", "read-only"])
def test_a_replay_is_held_to_its_mode_and_no_model_is_paid_to_get_round_it(routines, model, folder, mode):
    routines.add("--mode", mode, script=COUNT)
    assert "mode doesn't allow" in routines("run", "Report").receipt["error"] and not files(folder) and not model.requests


def test_sleep_is_made_up_once_and_a_clock_set_back_doubles_nothing(routines):
    routines.add(*MONDAYS, script=COUNT)
    times = ["08T08:59", "30T15:00", "30T15:01", "29T08:00", "29T09:00", "22T09:00"]
    assert routines.counts(*(f"2027-03-{time}+03:00" for time in times), "2027-04-05T09:00+03:00") == [0, 1, 0, 0, 0, 0, 1]


def test_summer_time_neither_skips_nor_doubles_a_run(routines, environment):
    environment["TZ"] = "Europe/Berlin"
    routines.add("--cron", "30 2 * * 0", script=COUNT, now="2027-03-27T12:00+01:00")
    assert routines.listed("2027-03-27T12:00+01:00")["next"] == "2027-03-28T03:00:00+02:00"
    assert routines.counts("2027-03-28T01:59+01:00", "2027-03-28T03:00+02:00", "2027-03-28T03:30+02:00") == [0, 1, 0]
    assert routines.counts("2027-10-30T12:00+02:00", "2027-10-31T02:30+02:00", "2027-10-31T02:00+01:00", "2027-10-31T02:30+01:00") == [1, 1, 0, 0]


def test_a_journey_west_does_not_repeat_the_day_and_the_new_zone_holds(routines, environment):
    routines.add("--cron", "0 9 * * *", script=COUNT)
    assert routines.counts("2027-03-08T09:00+03:00") == [1]
    environment["TZ"] = "America/New_York"
    assert routines.counts("2027-03-08T09:00-05:00", "2027-03-09T09:00+03:00", "2027-03-09T09:00-05:00") == [0, 0, 1]


def test_programs_that_ask_at_once_run_it_once(routines, cli, folder):
    routines.add(*MONDAYS, script=COUNT)
    for process in [cli.start("routine", "due", "--now", "2027-03-08T09:00+03:00") for _ in range(4)]:
        assert cli.finish(process).code == 0
    assert files(folder) == {"runs.txt": b"x"}


def test_a_run_that_is_killed_is_reported_and_not_repeated(routines, cli, model, folder):
    routines.add(*MONDAYS, "--when-new", "*.txt")
    model.will(write("half.txt", "x"), say("More", hold=Event()))
    process = cli.start("routine", "due", "--now", "2027-03-08T09:00+03:00")
    eventually(lambda: len(model.requests) == 2)
    process.kill(), process.wait()
    ended = routines("due", "--now", "2027-03-08T09:05+03:00")
    assert not ended.lines and "interrupted" in ended.err and len(model.requests) == 2
    assert [run["status"] for run in routines.listed()["runs"]] == ["interrupted"]
    assert cli("undo", cli.conversations()[0]["tasks"][0]).code == 0 and not files(folder)


def test_it_waits_for_a_busy_folder(routines, cli, model, folder):
    routines.add(script=COUNT)
    model.will(write("a.txt", "x"), say("Done", hold=(done := Event())))
    task = cli.start("run", "Do it")
    eventually(lambda: len(model.requests) == 2)
    waiting = cli.start("routine", "run", "Report")
    eventually(lambda: len(cli.conversations()) == 2)
    assert list(files(folder)) == ["a.txt"]
    done.set()
    assert (cli.finish(task).code, cli.finish(waiting).code, sorted(files(folder))) == (0, 0, ["a.txt", "runs.txt"])


@pytest.mark.unix
def test_it_follows_a_renamed_folder_and_leaves_a_stranger_alone(routines, cli, folder, scratch):
    routines.add(script=COUNT)
    cli.folder = scratch
    renamed = folder.rename(scratch / "bakery 2027")
    folder.mkdir()
    assert routines("run", "Report").code == 0 and (files(renamed), files(folder)) == ({"runs.txt": b"x"}, {})
    assert routines.listed()["folder"] == str(renamed)
    shutil.rmtree(renamed)
    assert "is not there" in routines("run", "Report").receipt["error"]


def test_three_failures_in_a_row_pause_it_until_it_is_resumed(routines, model):
    routines.add("--cron", "0 9 * * *")
    model.will(Refusal(401, "no"), Refusal(401, "no"), say("Done"), *[Refusal(401, "no")] * 3, say("Done"))
    assert routines.counts(*(f"2027-03-{day}T09:00+03:00" for day in range(10, 17))) == [1] * 6 + [0]
    assert routines.listed()["paused"] and routines.listed()["next"] is None
    routines("resume", "Report", "--now", "2027-03-20T12:00+03:00")
    assert routines.counts("2027-03-20T12:01+03:00", "2027-03-21T09:00+03:00") == [0, 1]


def test_only_whole_new_files_start_it_whatever_their_case_and_date(routines, folder):
    arrive(folder / "GİRİŞ/old.pdf")
    routines.add("--when-new", "giriş/*.pdf", script=FILE_AWAY)
    for name in ["~$lock.pdf", "a.pdf.crdownload", "b.pdf.part", "other.txt"]:
        arrive(folder / "GİRİŞ" / name)
    arrive(folder / "GİRİŞ/b.pdf", content="")
    arrive(folder / "GİRİŞ/Copying.PDF", "2027-03-07T13:00+03:00")
    arrive(folder / "GİRİŞ/ahead.pdf", "2040-01-01T00:00+00:00")
    assert routines.counts("2027-03-07T13:00:02+03:00") == [0]
    arrive(folder / "GİRİŞ/Copying.PDF", "2027-03-07T13:00:06+03:00", "xx")
    arrive(folder / "GİRİŞ/backdated.pdf")
    [first], [second], none = routines.due(*(f"2027-03-07T13:00:{second}+03:00" for second in ["08", "11", "30"]))
    assert sorted(change["from"] for change in first["changes"]) == ["GİRİŞ/ahead.pdf", "GİRİŞ/backdated.pdf"]
    assert [change["from"] for change in second["changes"]] == ["GİRİŞ/Copying.PDF"] and not none


def test_a_name_that_a_run_has_freed_is_new_again_but_not_what_undo_puts_back(routines, cli, folder):
    routines.add("--when-new", "**/*.pdf", script=FILE_AWAY)
    for content in ["first", "second"]:
        arrive(folder / "scan.pdf", content=content)
        [[receipt]] = routines.due(SUNDAY)
    assert cli("undo", receipt["task"]).code == 0
    assert routines.counts(SUNDAY) == [0] and files(folder) == {"done/0 scan.pdf": b"first", "scan.pdf": b"second"}


def test_files_are_not_new_because_their_drive_was_away(routines, cli, folder, scratch):
    arrive(folder / "old.pdf")
    routines.add("--when-new", "*.pdf", script=FILE_AWAY)
    cli.folder = scratch
    (scratch / "a/b/c/d/.away").mkdir(parents=True)
    away = folder.rename(scratch / "a/b/c/d/.away/drive")
    assert "can't be looked at" in routines("due").err and "is not there" in routines.listed()["error"]
    away.rename(folder)
    assert routines.counts(SUNDAY) == [0] and routines.listed()["error"] is None


def test_a_run_keeps_its_hosts_and_cannot_make_a_routine(routines, model, index):
    routines.add("--allow-host", f"127.0.0.1:{index.server_port}")
    model.will(run(f"curl -s --noproxy '' -o /dev/null -w '%{{http_code}}' http://127.0.0.1:{index.server_port}/"), say("Done"))
    routines("run", "Report")
    assert "not allowed" not in model.results[0] and "exit code 0" in model.results[0]
    assert not any("routine" in tool["name"] for tool in model.requests[0].body["tools"])


@pytest.mark.parametrize("options", [["--cron", "0 9 30 2 *"], ["--cron", "* * * * * *"], ["--when-new", "../*"], ["--when-new", "[a"], ["--script", "none.js"]])
def test_what_could_never_run_is_wrong_usage(routines, options):
    assert routines("add", "Report", *options, "Task").code == 2 and not routines("list").lines


def test_a_name_is_used_once_and_an_unknown_one_is_an_error(routines):
    routines.add()
    assert "already there" in routines("add", "Report", "Other").receipt["error"] and routines.listed()["task"] == "Make the report"
    assert [routines(command, "None").code for command in ["run", "remove", "pause"]] == [1, 1, 1]
