"""Measures what Kalfa itself adds to a task, against a scripted model that answers at once.

Usage: scripts/bench [FILES ...]
"""

import os
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from support.cli import Cli
from support.model import KEY, Model
from support.replies import call, run, say, write

STEPS = 15


def measure(cli, model, replies):
    """The seconds that each call took, and the program's peak memory in MiB."""
    asked, peak = [], []

    def answering(reply):
        def answer(_):
            asked.append(time.monotonic())
            status = Path(f"/proc/{cli.started[-1].pid}/status").read_text()
            peak.append(int(status.split("VmHWM:")[1].split()[0]) / 1024)
            return reply

        return answer

    model.will(*map(answering, [*replies, say("Done.")]))
    out, _ = cli.start("run", "--json", "Go").communicate()
    assert '"status":"done"' in out, out[-500:]
    return [after - before for before, after in zip(asked, asked[1:])], peak[-1]


def find_seconds(folder):
    started = time.monotonic()
    subprocess.run(["find", folder, "-printf", "%s %T@\n"], stdout=subprocess.DEVNULL, check=True)
    return time.monotonic() - started


def steps(cli, model, files):
    for number in range(files):
        path = cli.folder / f"{number // 100}" / f"{number}.txt"
        path.parent.mkdir(exist_ok=True)
        path.write_text(f"file {number}\n" + "a line of ordinary words\n" * 20)
    os.sync()
    find = statistics.median(find_seconds(cli.folder) for _ in range(7))
    print(f"{files} files: one find pass {find * 1000:.0f} ms")
    kinds = {
        "first snapshot": [run("true")],
        "command step": [run(f"echo {step} > out{step}.txt") for step in range(STEPS)],
        "write step": [write(f"new{step}.txt", "x") for step in range(STEPS)],
        "read step": [call("read_file", path=f"0/{step}.txt") for step in range(STEPS)],
    }
    for name, replies in kinds.items():
        seconds, peak = measure(cli, model, replies)
        usual = statistics.median(seconds)
        print(f"  {name}: {usual * 1000:.1f} ms, {usual / find:.2f} x find, peak {peak:.0f} MiB")


def long_line(cli, model):
    (cli.folder / "short.txt").write_text("x")
    with open(cli.folder / "long.txt", "wb") as file:
        file.writelines(b"x" * (1 << 20) for _ in range(1024))
    short, long = (measure(cli, model, [call("read_file", path=name)])[1] for name in ["short.txt", "long.txt"])
    print(f"Reading a 1 GiB line: {long - short:.0f} MiB of extra memory")


def in_scratch(work, *arguments):
    with tempfile.TemporaryDirectory(prefix="kalfa", dir="/var/tmp") as scratch, Model() as model:
        folder = Path(scratch, "folder")
        folder.mkdir()
        environment = {"HOME": f"{scratch}/home", "KALFA_HOME": f"{scratch}/data", "ANTHROPIC_API_KEY": KEY}
        work(Cli({**environment, **model.environment}, folder), model, *arguments)
        model.shutdown()


if __name__ == "__main__":
    for count in map(int, sys.argv[1:] or [20_000, 200_000]):
        in_scratch(steps, count)
    in_scratch(long_line)
