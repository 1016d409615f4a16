"""Kills at random moments, and a very long task."""

import json
import random
import time
from pathlib import Path

from support import eventually
from support.replies import read, run, say, write

from . import in_scratch

KILLS = 200
STEPS = 1000
NO_CEILING = ["--budget", "1000", "--month-budget", "1000"]


def state(folder):
    return {str(path): (path.is_file() and path.read_bytes(), path.stat().st_mode) for path in folder.rglob("*")}


def kills(cli, model):
    chance = random.Random(1)
    for name in "abcdef":
        (cli.folder / name).write_text(name * 100_000)

    def change(_):
        one, other = chance.sample("abcdef", 2)
        commands = [f"echo more >> {one}", f"mv {one} {other}", f"rm {one}", f"mkdir -p x/{one}; seq 30000 > x/{one}/y"]
        return chance.choice([write(one, other * 5000), *map(run, commands), run(f"chmod 600 {one}")])

    model.always, before, known, changed = change, state(cli.folder), [], 0
    for number in range(KILLS):
        asked = len(model.requests)
        process = cli.start("run", "--json", *NO_CEILING, "--max-steps", "999", f"Task {number}")
        # A tenth of the kills come while it starts.
        if number % 10:
            eventually(lambda: len(model.requests) > asked)
        time.sleep(chance.uniform(0, 0.3 if number % 10 else 0.05))
        process.kill()
        process.communicate()
        listed = cli.conversations()
        assert [entry["title"] for entry in listed][: len(known)] == known, "a conversation was lost"
        assert len(listed) > len(known) or len(model.requests) == asked, "a started task was lost"
        changed += state(cli.folder) != before
        for entry in listed[len(known) :]:
            undone = cli("undo", entry["tasks"][0])
            assert undone.code == 0, undone
            known.append(entry["title"])
        assert state(cli.folder) == before, f"kill {number} could not be undone"
    print(f"{KILLS} kills: {len(known)} tasks had started and {changed} had changed files; none lost, all undone exactly")


def long_task(cli, model):
    (cli.folder / "long.txt").write_text("a line of ordinary words\n" * 2000)
    memory = []

    def answer(request):
        model.requests.clear()
        if request.is_summary:
            return say("Go on reading and writing.")
        status = Path(f"/proc/{cli.started[-1].pid}/status").read_text()
        memory.append(int(status.split("VmRSS:")[1].split()[0]) / 1024)
        step = len(memory)
        replies = [read("long.txt", offset=step), write(f"{step % 50}.txt", f"{step} " * 2000), run(f"seq {step} 3000")]
        reply = replies[step % 3] if step < STEPS else say("Done")
        reply.input_tokens = request.size // 4
        return reply

    model.always = answer
    out, _ = cli.start("run", "--json", *NO_CEILING, "--max-steps", STEPS, "Go").communicate()
    assert json.loads(out.splitlines()[-1])["status"] == "done", out[-500:]
    peaks = [f"{max(memory[start : start + 200]):.0f}" for start in range(0, STEPS, 200)]
    print(f"{STEPS} steps: the most memory in each fifth was {', '.join(peaks)} MiB")


def main():
    in_scratch(kills)
    in_scratch(long_task)
