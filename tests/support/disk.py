"""Looks at folders, and damages Kalfa's own data as a disk or a person might."""

import sqlite3
import subprocess
from contextlib import closing

from . import PROGRAMS


def files(folder):
    return {str(path.relative_to(folder)): path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def size_of(folder):
    return sum(path.stat().st_size for path in folder.rglob("*") if path.is_file())


def execute(database, *statements):
    """Gives the last statement's rows."""
    with closing(sqlite3.connect(database, isolation_level=None)) as db:
        return [db.execute(statement).fetchall() for statement in statements][-1]


def remove_database(database):
    for path in database.parent.glob(f"{database.name}*"):
        path.unlink()


def damage_database(database):
    remove_database(database)
    database.write_bytes(b"rubbish " * 1000)


def on_a_small_disk(path, script, environment, folder, megabytes=8):
    """Runs a script, in which `$0` is `kalfa-cli`, with a small disk at `path`."""
    path.mkdir(parents=True, exist_ok=True)
    disk = ["bwrap", "--dev-bind", "/", "/", "--size", str(megabytes << 20), "--tmpfs", path, "--chdir", folder]
    command = [*disk, "bash", "-c", script, PROGRAMS / "kalfa-cli"]
    return subprocess.run(command, env={**environment, "KALFA_KEEP_FREE_MB": "0"}, capture_output=True, text=True)
