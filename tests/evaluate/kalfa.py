"""Drives kalfa-cli, with a data folder of its own."""

import json
import os
import pty
import subprocess
import tempfile
import threading
from dataclasses import dataclass
from decimal import Decimal
from pathlib import Path
from typing import Any, BinaryIO

from support import CLI

KEYS = {"anthropic": "ANTHROPIC_API_KEY", "openrouter": "OPENROUTER_API_KEY", "openai": "OPENAI_API_KEY", "local": "KALFA_LOCAL_API_KEY"}
# With no sandbox and nobody to ask, no command runs.
OFFICE_LAPTOP = {"PATH": "", "SHELL": "/nonexistent", "KALFA_SANDBOX": "native", "KALFA_BWRAP": "/nonexistent"}
NO_REQUEST = ["--budget", "0", "--token-budget", "0"]
MOST_SECONDS = 1200

# kalfa-cli says these only in words, on standard error.
NO_PRICE = "no ceiling in dollars can hold"
NO_SANDBOX = "There is no sandbox on this computer"
QUESTION = b"[y/N] "
COMMIT_QUESTION = b"change the project's history. Undo takes that back.\nAllow this? " + QUESTION


@dataclass
class Run:
    out: str
    err: str

    @property
    def last(self) -> dict[str, Any]:
        try:
            return json.loads(self.out.rstrip("\n").rpartition("\n")[2], parse_float=Decimal)
        except ValueError:
            return {}

    @property
    def receipt(self) -> dict[str, Any] | None:
        return self.last if self.last.get("type") == "receipt" else None

    def remark(self, words: str) -> str | None:
        return next((line for line in self.err.splitlines() if words in line), None)


class Kalfa:
    def __init__(self, data: Path, model_options: list[str]) -> None:
        self.data = data
        self.model_options = model_options
        self.is_stopped = False
        self.process: subprocess.Popen[bytes] | None = None

    def stop(self) -> None:
        self.is_stopped = True
        if self.process:
            self.process.terminate()

    def task(self, folder: Path, text: str, *options: str, has_commands: bool = False) -> Run:
        return self.call(folder, "run", *self.model_options, *options, text, has_commands=has_commands)

    def add_routine(self, folder: Path, name: str, *options: str) -> Run:
        """The routine can replay a script, and can never reach the model."""
        return self.call(folder, "routine", "add", name, *self.model_options, *NO_REQUEST, *options, name)

    def call(self, folder: Path, *arguments: str, has_commands: bool = False) -> Run:
        environment = {**os.environ, "KALFA_HOME": str(self.data), **({} if has_commands else OFFICE_LAPTOP)}
        keyboard, terminal = pty.openpty()
        with open(keyboard, "wb", buffering=0) as person, open(terminal, "rb") as stdin, tempfile.TemporaryFile() as out:
            pipes = {"stdin": stdin if has_commands else subprocess.DEVNULL, "stdout": out, "stderr": subprocess.PIPE}
            with subprocess.Popen([*CLI, *arguments, "--json"], cwd=folder, env=environment, **pipes) as process:
                self.process = process
                if self.is_stopped:
                    process.terminate()
                limit = threading.Timer(MOST_SECONDS, process.terminate)
                limit.daemon = True
                limit.start()
                err = attend(process, person)
                limit.cancel()
            out.seek(0)
            return Run(without_keys(out.read()), without_keys(err))


def attend(process: subprocess.Popen[bytes], person: BinaryIO) -> bytes:
    """Says yes to one commit and no to all else, until the process ends. Gives its standard error."""
    said, may_commit = b"", True
    while piece := os.read(process.stderr.fileno(), 1 << 16):
        said += piece
        # A price that was known at the start can go, if a provider's list can't be fetched again.
        if NO_PRICE.encode() in piece and "--token-budget" not in process.args:
            process.terminate()
        if may_commit and said.endswith(COMMIT_QUESTION):
            may_commit = False
            person.write(b"y\n")
        else:
            person.write(b"n\n" * (said.count(QUESTION) - said[: -len(piece)].count(QUESTION)))
    return said


def without_keys(raw: bytes) -> str:
    text = raw.decode(errors="replace")
    for name in KEYS.values():
        # A short one is a placeholder for a server that wants none, and may be any word.
        if len(key := os.environ.get(name, "").strip()) >= 8:
            text = text.replace(key, "[key]")
    return text
