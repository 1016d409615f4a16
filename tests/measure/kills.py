"""Kills tasks, undos and redos at random moments, and checks after each that nothing was lost."""

import os
import random
import time
from collections import Counter

from support import eventually
from support.replies import Reply, run, script

from . import NO_CEILING, in_scratch

KILLS = int(os.environ.get("KALFA_KILLS", 2000))
# A new history after so many keeps `list` quick.
KILLS_IN_A_HISTORY = 250
NAMES = "abcdef"


def state(folder):
    return {str(path): (path.is_file() and path.read_bytes(), path.stat().st_mode) for path in folder.rglob("*")}


class Trial:
    def __init__(self, cli, model, chance, counts):
        self.cli, self.model, self.chance, self.counts = cli, model, chance, counts
        self.titles = []
        # How long the last whole undo and redo took, so that kills spread over the next ones.
        self.seconds = {"undo": 0.05, "redo": 0.05}
        model.always = self.change
        for name in NAMES:
            (cli.folder / name).write_text(name * 100_000)
        (cli.folder / "large").write_bytes(chance.randbytes(5_000_000))
        (cli.folder / "many").mkdir()
        for number in range(150):
            (cli.folder / "many" / str(number)).write_text(str(number))

    def change(self, _):
        self.counts["requests"] += 1
        self.model.requests.clear()
        one, other = self.chance.sample(NAMES, 2)
        rewrite = Reply(calls=[("read_file", {"path": one}), ("write_file", {"path": one, "content": other * 5000})])
        commands = [f"echo more >> {one}", f"mv {one} {other}", f"rm {one}", f"chmod 600 {one}", "echo more >> large"]
        commands += [f"mkdir -p x/{one}; seq 30000 > x/{one}/y", "rm -r many", f"mv many {one}{other}", "sed -i s/$/x/ many/*"]
        scripts = [
            f'for (const name of fs.globSync("many/*")) fs.renameSync(name, `${{name}}{one}`)',
            f'fs.renameSync("{one}", "t"); fs.renameSync("{other}", "{one}"); fs.renameSync("t", "{other}"); fs.cpSync("many", "x/many")',
        ]
        return self.chance.choice([rewrite, rewrite, *map(run, commands), *map(script, scripts)])

    def kill(self, process, kind, seconds):
        """Gives whether it was still running. Only such a kill counts."""
        time.sleep(self.chance.uniform(0, seconds))
        process.kill()
        process.communicate()
        self.cli.started.remove(process)
        was_running = process.returncode < 0
        self.counts[kind] += was_running
        self.counts["kills"] += was_running
        return was_running

    def restore(self, direction, task):
        started = time.monotonic()
        ended = self.cli(direction, task)
        self.cli.started.pop()
        assert ended.code == 0, ended
        return time.monotonic() - started

    def kill_a_task(self):
        """Gives the task, if it had started."""
        asked = self.counts["requests"]
        process = self.cli.start("run", "--json", *NO_CEILING, "--max-steps", "999", f"Task {len(self.titles)}")
        # A tenth of the kills come while it starts.
        is_early = self.chance.random() < 0.1
        if not is_early:
            eventually(lambda: self.counts["requests"] > asked)
        self.kill(process, "task", 0.05 if is_early else 0.3)
        listed = self.cli.conversations()
        assert [entry["title"] for entry in listed][: len(self.titles)] == self.titles, "a conversation was lost"
        if len(listed) == len(self.titles):
            assert self.counts["requests"] == asked, "a started task was lost"
            return None
        self.titles.append(listed[-1]["title"])
        return listed[-1]["tasks"][0]

    def kill_a_restore(self, direction, task, states):
        """Leaves the folder as `direction` would. Half of the time it first goes the other way."""
        if self.kill(self.cli.start(direction, task), direction, self.seconds[direction]):
            self.counts["half done"] += state(self.cli.folder) not in states.values()
        if self.chance.random() < 0.5:
            opposite = "redo" if direction == "undo" else "undo"
            self.restore(opposite, task)
            assert state(self.cli.folder) == states[opposite], f"{opposite} after a killed {direction}"
            self.seconds[direction] = self.restore(direction, task)
        else:
            self.restore(direction, task)
        assert state(self.cli.folder) == states[direction], f"{direction} after it was killed"

    def round(self):
        folder = self.cli.folder
        # The person works on between tasks.
        (folder / self.chance.choice(NAMES)).write_text(f"by hand {self.chance.random()}")
        before = state(folder)
        task = self.kill_a_task()
        if task is None:
            assert state(folder) == before
            return
        # This records the call that was cut off, and clears its draft.
        assert self.cli("undo", "--dry-run", task).code == 0
        states = {"undo": before, "redo": state(folder)}
        if states["undo"] != states["redo"]:
            self.counts["changed"] += 1
            self.kill_a_restore("undo", task, states)
            self.kill_a_restore("redo", task, states)
        self.restore("undo", task)
        assert state(folder) == before, "a killed task could not be undone"


def one_history(cli, model, chance, counts):
    trial, goal = Trial(cli, model, chance, counts), min(counts["kills"] + KILLS_IN_A_HISTORY, KILLS)
    while counts["kills"] < goal:
        trial.round()


def main():
    chance, counts = random.Random(1), Counter()
    while counts["kills"] < KILLS:
        in_scratch(one_history, chance, counts)
    print(
        f"{counts['kills']} kills: {counts['task']} of tasks ({counts['changed']} had changed files), {counts['undo']} of undos"
        f" and {counts['redo']} of redos ({counts['half done']} left the folder half done). Nothing was lost."
    )
