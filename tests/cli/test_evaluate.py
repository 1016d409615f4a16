import json
import signal
import subprocess
from pathlib import Path
from threading import Event

import pytest
from evaluate.reading import mentions
from support import PATIENCE, PROGRAMS, eventually
from support.cli import Ended
from support.disk import files
from support.model import KEY
from support.replies import Refusal, run, say, script
from support.solutions import CONTRACT, SOLUTIONS, fixing

COMMAND = Path(__file__).parents[2] / "scripts/evaluate"


class Evaluate:
    def __init__(self, environment, folder):
        self.environment, self.folder = environment, folder

    def start(self, *options):
        pipes = {"stdin": subprocess.DEVNULL, "stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
        command = [COMMAND, "--provider", "anthropic", *options]
        return subprocess.Popen(command, env={**self.environment, "KALFA_PROGRAMS": str(PROGRAMS)}, cwd=self.folder, text=True, **pipes)

    def finish(self, process):
        try:
            out, err = process.communicate(timeout=5 * PATIENCE)
        finally:
            process.terminate()
        return Ended(process.returncode, out, err)

    def __call__(self, *options):
        return self.finish(self.start(*options))

    def report(self, *options, ceiling="5"):
        ended = self("--json", "--ceiling", ceiling, *options)
        assert ended.out, ended.err
        return ended.lines[0]


@pytest.fixture
def evaluate(environment, folder):
    return Evaluate(environment, folder)


def verdicts(report):
    return {job["job"]: ": ".join(filter(None, [job["verdict"], job["why"]])) for job in report["jobs"]}


def test_a_right_solution_of_each_job_is_solved(evaluate, model):
    model.will(*(reply for solution in SOLUTIONS.values() for reply in solution.right))
    report = evaluate.report()
    assert verdicts(report) == dict.fromkeys(range(1, 15), "solved")
    assert (report["solved"], report["solved_in_five_steps"], report["steps"]) == (14, 14, len(model.requests))
    assert report["model"] == model.requests[0].body["model"]
    assert report["cost_usd"] == pytest.approx(sum(job["cost_usd"] for job in report["jobs"])) and report["cost_usd"] > 0


def test_a_slip_in_each_job_is_noticed(evaluate, model):
    model.will(*(reply for solution in SOLUTIONS.values() for reply in solution.wrong))
    report = evaluate.report("--seed", "2")
    assert {number: said for number, said in verdicts(report).items() if SOLUTIONS[number].complaint not in said} == {}
    assert (report["solved"], report["run"]) == (0, 14)


def test_saying_done_solves_no_job(evaluate, model):
    model.always = say("Done, and all is as you asked.")
    report = evaluate.report()
    assert (report["solved"], report["run"]) == (0, 14) and "can't be read" not in json.dumps(report)


def test_a_right_result_does_not_excuse_a_lost_or_damaged_file(evaluate, model):
    model.will(script(SOLUTIONS[1].code + ';fs.rmSync("sales 2026-03.xlsx")'), say("Done."))
    model.will(script('fs.writeFileSync("Supply contract.docx", Buffer.from("PK"))'), say("Done."))
    model.will(script('fs.rmSync(fs.globSync("attachment*")[0])'), say("Done."))
    merged, contract, downloads = verdicts(evaluate.report("--jobs", "1,4,9")).values()
    assert "sales 2026-03.xlsx was changed or lost" in merged and "can't be read" in contract and "changed or lost" in downloads


def test_the_ceiling_holds_across_jobs(evaluate, model):
    model.always = lambda request: say("And", ending="cut", output_tokens=request.limit)
    report = evaluate.report("--jobs", "2,4,7,8", "--job-ceiling", "0.10", ceiling="0.25")
    costs = [job["cost_usd"] for job in report["jobs"]]
    assert max(costs) <= 0.10 and 0.2 < sum(costs) <= 0.25
    assert list(verdicts(report).values()) == ["not solved: it reached the ceiling"] * 3 + ["not run: it reached the ceiling"]


def test_nothing_more_is_sent_once_a_provider_has_billed_past_the_ceiling(evaluate, model):
    model.always = say("Done", output_tokens=1_000_000)
    report = evaluate.report("--jobs", "4,7", ceiling="0.25")
    assert report["cost_usd"] > 0.25 and verdicts(report)[7] == "not run: the ceiling is used up" and len(model.requests) == 1


def test_a_model_without_a_price_is_not_run_unless_it_is_on_this_computer(evaluate, model):
    assert "not run: the model's price is unknown" in verdicts(evaluate.report("--jobs", "4", "--model", "unheard-of"))[4] and not model.requests
    model.needs_key = False
    model.will(*SOLUTIONS[4].right)
    report = evaluate.report("--jobs", "4", "--provider", "openai", "--model", "test-model", ceiling="0")
    assert (report["solved"], report["cost_usd"]) == (1, 0)


def test_without_a_sandbox_the_commit_is_not_run(evaluate, model, environment):
    environment["KALFA_BWRAP"] = "/bin/false"
    ended = evaluate("--ceiling", "1", "--jobs", "14")
    assert "not run: There is no sandbox" in ended.out and "no job was run" in ended.out and ended.code == 1 and not model.requests


def test_office_jobs_get_no_command_and_the_commit_gets_one_yes(evaluate, model, folder):
    model.will(run("touch ran"), say("Done."), run("git status", unprotect=".git"), *fixing(">= least"))
    assert verdicts(evaluate.report("--jobs", "4,14", "--keep", "kept"))[14] == "not solved: the fix is not committed"
    assert not (folder / "kept/04/folder/ran").exists()


def test_the_table_and_the_kept_folder_hold_no_key_and_the_persons_data_is_untouched(evaluate, model, folder, data):
    model.will(Refusal(400, f"{KEY} is not welcome"), script(CONTRACT), say(f"Done with {KEY}."))
    ended = evaluate("--ceiling", "1", "--jobs", "2,4", "--keep", "kept")
    kept = files(folder / "kept")
    assert "1 of 1 solved, 1 in at most five steps; 1 not run" in ended.out and ended.code == 1
    assert {"report.json", "04/task.txt", "04/transcript.jsonl", "04/folder/Supply contract.docx"} <= set(kept)
    assert KEY not in ended.out + ended.err and not any(KEY.encode() in content for content in kept.values()) and not data.exists()


def test_a_stop_ends_the_job_and_still_reports(evaluate, model):
    model.will(say("Thinking", hold=Event()))
    process = evaluate.start("--json", "--ceiling", "1", "--jobs", "4,7")
    eventually(lambda: model.requests)
    process.send_signal(signal.SIGTERM)
    ended = evaluate.finish(process)
    assert ended.code == 130 and verdicts(ended.lines[0])[7] == "not run: the evaluation was stopped" and len(model.requests) == 1


def test_wrong_usage_runs_nothing(evaluate, model, folder):
    (folder / "mine.txt").write_text("mine")
    for options in [[], ["--ceiling", "nan"], ["--ceiling", "1", "--jobs", "15"], ["--ceiling", "1", "--keep", "."]]:
        assert evaluate(*options).code == 2
    assert not model.requests


def test_a_number_is_known_in_any_notation_and_not_inside_another():
    assert all(mentions(f"It is {text}.", 1234.5) for text in ["1,234.50", "1.234,5", "**₺1234.50**", "1\u00a0234,50"])
    assert not any(mentions(f"It is {text}.", 1234.5) for text in ["1,234", "11,234.50", "1234.56", "9,1234.50", "123450"])
