"""A very long task."""

import json
from pathlib import Path

from support.replies import read, run, say, write

from . import NO_CEILING, in_scratch

STEPS = 1000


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
    in_scratch(long_task)
