"""What Kalfa itself adds to a task, against a scripted model that answers at once."""

import statistics
import subprocess
import time
from pathlib import Path

from support.replies import call, run, say, write

from . import fill, in_scratch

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
    out, _ = cli.start("run", "--json", "--max-steps", str(len(replies) + 1), "Go").communicate()
    assert '"status":"done"' in out, out[-500:]
    return [after - before for before, after in zip(asked, asked[1:])], peak[-1]


def find_seconds(folder):
    started = time.monotonic()
    subprocess.run(["find", folder, "-printf", "%s %T@\n"], stdout=subprocess.DEVNULL, check=True)
    return time.monotonic() - started


def steps(cli, model, files):
    fill(cli.folder, files)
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


def first_request(cli, model):
    model.will(say("Hi"))
    cli.run(task="say hi")
    print(f"The first request: {model.requests[0].size} bytes")


def main():
    in_scratch(first_request)
    for count in [20_000, 200_000]:
        in_scratch(steps, count)
    in_scratch(long_line)
