import json
import subprocess
from dataclasses import dataclass

from . import CLI, PATIENCE, eventually
from .replies import say


@dataclass
class Ended:
    code: int
    out: str
    err: str

    @property
    def lines(self):
        return [json.loads(line) for line in self.out.splitlines()]

    @property
    def receipt(self):
        return self.lines[-1]


class Cli:
    def __init__(self, environment, folder):
        self.environment = environment
        self.folder = folder
        self.started = []

    def start(self, *arguments, stdin=subprocess.DEVNULL, **more):
        command = [*CLI, *map(str, arguments)]
        pipes = {"stdin": stdin, "stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
        self.started.append(subprocess.Popen(command, env=self.environment, cwd=self.folder, text=True, **pipes, **more))
        return self.started[-1]

    def finish(self, process):
        out, err = process.communicate(timeout=PATIENCE)
        return Ended(process.returncode, out, err)

    def __call__(self, *arguments, **more):
        return self.finish(self.start(*arguments, **more))

    def run(self, *options, task="Do it", **more):
        return self("run", "--json", *options, task, **more)

    def results(self, model, *calls, options=()):
        """Runs a task of these calls to its end, and gives what the model was told. `self.receipt` is the task's."""
        model.will(*calls, say("Done"))
        self.receipt = self.run(*options).receipt
        assert self.receipt["status"] == "done", self.receipt
        return model.results

    def crash_in(self, is_under_way, *options):
        """Kills a task once `is_under_way` holds, and gives its conversation."""
        process = self.start("run", "--json", *options, "Do it")
        eventually(is_under_way)
        process.kill()
        process.wait()
        return self.conversations()[-1]

    def conversations(self):
        return self("list", "--json").lines

    def close(self):
        for process in self.started:
            process.kill()
            process.wait()
