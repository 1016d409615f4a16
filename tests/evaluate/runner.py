"""Runs jobs one after another, each with at most what is left of the ceiling."""

import shutil
from collections import Counter
from contextlib import ExitStack
from dataclasses import dataclass
from decimal import ROUND_DOWN, Decimal
from pathlib import Path
from random import Random
from typing import Literal

from support.disk import files

from .job import Job, Outcome, Place, Task, Wrong, require
from .kalfa import MOST_SECONDS, NO_PRICE, NO_REQUEST, NO_SANDBOX, Kalfa, Run

ENDINGS = {
    "budget": "it reached the ceiling",
    "step_limit": "it reached the step limit",
    "stuck": "it went in circles",
    "stopped": f"it was stopped, by you or after {MOST_SECONDS // 60} minutes",
}


@dataclass
class Result:
    job: Job
    verdict: Literal["solved", "not solved", "not run"]
    why: str | None = None
    steps: int = 0
    cost: Decimal = Decimal(0)
    is_cost_estimated: bool = False


@dataclass
class Readiness:
    model: str | None = None
    obstacle: str | None = None
    no_sandbox: str | None = None


def probe(kalfa: Kalfa, folder: Path) -> Readiness:
    """Learns the model's name and what Kalfa can't promise, without a request to the model."""
    folder.mkdir()
    run = kalfa.task(folder, "Nothing", *NO_REQUEST, has_commands=True)
    if not run.receipt or run.receipt["status"] != "budget":
        return Readiness(obstacle=ending(run))
    model = kalfa.add_routine(folder, "Nothing").last.get("model")
    no_price = run.remark(NO_PRICE) and "the model's price is unknown, so the ceiling couldn't hold"
    return Readiness(model, no_price, run.remark(NO_SANDBOX))


def ending(run: Run) -> str:
    if not run.receipt:
        return "kalfa-cli gave no receipt: " + (run.remark("error") or "it crashed or was killed")
    return run.receipt["error"] or ENDINGS.get(run.receipt["status"], run.receipt["status"])


def require_nothing_lost(task: Task, outcome: Outcome) -> None:
    left = Counter(outcome.after.values())
    for name, content in outcome.before.items():
        if task.moves:
            left[content] -= 1
            require(left[content] >= 0, f"{name} was changed or lost")
        elif not name.startswith(task.edits):
            require(outcome.after.get(name) == content, f"{name} was changed or lost")


def fault_in(task: Task, outcome: Outcome) -> str | None:
    try:
        require_nothing_lost(task, outcome)
        task.check(outcome)
    except Wrong as wrong:
        return str(wrong)
    except Exception as error:  # Each library has errors of its own for a damaged file.
        return f"the result can't be read: {error!r}"
    return None


class Runner:
    def __init__(self, kalfa: Kalfa, scratch: Path, ceiling: Decimal, job_ceiling: Decimal, seed: int, keep: Path | None) -> None:
        self.kalfa, self.scratch, self.seed, self.keep = kalfa, scratch, seed, keep
        self.ceiling, self.job_ceiling, self.spent = ceiling, job_ceiling, Decimal(0)
        self.readiness = probe(kalfa, scratch / "probe")

    def run(self, job: Job) -> Result:
        if obstacle := self.obstacle_to(job):
            return Result(job, "not run", obstacle)
        folder = self.scratch / f"{job.number:02}"
        folder.mkdir()
        allowed = min(self.job_ceiling, self.ceiling - self.spent).quantize(Decimal("0.000001"), ROUND_DOWN)
        # All jobs share one ledger, so the month's ceiling is a second guard on the total.
        ceilings = ["--budget", f"{allowed:f}", "--month-budget", f"{self.ceiling:f}"]
        with ExitStack() as cleanup:
            task = job.make(Place(folder, Random(f"{self.seed}/{job.number}"), self.kalfa, cleanup))
            before = files(folder)
            run = self.kalfa.task(folder, task.words, *ceilings, *task.options, has_commands=job.has_commands)
            if run.receipt and run.receipt["status"] == "done":
                why = fault_in(task, Outcome(run.receipt["text"], before, files(folder)))
                result = Result(job, "not solved" if why else "solved", why, run.receipt["steps"])
            else:
                steps = run.receipt["steps"] if run.receipt else 0
                result = Result(job, "not run" if run.receipt and not steps else "not solved", ending(run), steps)
        if not run.receipt or run.remark(NO_PRICE):
            result.cost, result.is_cost_estimated = allowed, True
        else:
            # A model on this computer has no cost.
            result.cost, result.is_cost_estimated = Decimal(run.receipt["cost_usd"] or 0), "cost_estimated" in run.receipt
        self.spent += result.cost
        if self.keep:
            keep(self.keep / folder.name, folder, task, run)
        return result

    def obstacle_to(self, job: Job) -> str | None:
        if self.kalfa.is_stopped:
            return "the evaluation was stopped"
        if self.spent and self.spent >= self.ceiling:
            return "the ceiling is used up"
        return self.readiness.obstacle or (self.readiness.no_sandbox if job.has_commands else None) or job.obstacle()


def keep(place: Path, folder: Path, task: Task, run: Run) -> None:
    place.mkdir()
    shutil.move(folder, place / "folder")
    for name, text in {"task.txt": f"{task.words}\n", "transcript.jsonl": run.out, "remarks.txt": run.err}.items():
        (place / name).write_text(text, encoding="utf-8")
