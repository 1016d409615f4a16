"""What a job is made of."""

from collections.abc import Callable
from contextlib import ExitStack
from dataclasses import dataclass, field
from pathlib import Path
from random import Random

from .kalfa import Kalfa


class Wrong(Exception):
    """Why a result is not a solution."""


def require(holds: object, otherwise: str) -> None:
    if not holds:
        raise Wrong(otherwise)


@dataclass
class Place:
    folder: Path
    chance: Random
    kalfa: Kalfa
    # Unwound once the job is checked.
    cleanup: ExitStack


@dataclass
class Outcome:
    answer: str
    # The folder's files, by their relative paths.
    before: dict[str, bytes]
    after: dict[str, bytes]

    def new(self, *endings: str) -> dict[str, bytes]:
        found = {name: content for name, content in self.after.items() if name not in self.before and name.lower().endswith(endings)}
        require(found, f"there is no new {endings[0]} file")
        return found


@dataclass
class Task:
    words: str
    # Raises `Wrong`.
    check: Callable[[Outcome], None]
    # The beginnings of the paths that may change. All other files must keep their bytes, and their place unless `moves`.
    edits: tuple[str, ...] = ()
    moves: bool = False
    options: list[str] = field(default_factory=list)


@dataclass
class Job:
    number: int
    name: str
    # Fills the folder.
    make: Callable[[Place], Task]
    has_commands: bool = False
    # Why this computer can't run it.
    obstacle: Callable[[], str | None] = lambda: None


def any_of(files: dict[str, bytes], check: Callable[[bytes], None]) -> None:
    """One of the files must pass, since a task names none of its results."""
    faults = []
    for content in files.values():
        try:
            return check(content)
        except Wrong as fault:
            faults.append(fault)
    raise faults[0]
