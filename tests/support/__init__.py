import os
import shutil
import time
from contextlib import suppress
from pathlib import Path

PROGRAMS = Path(os.environ.get("KALFA_PROGRAMS", Path(__file__).parents[2] / "target" / "debug"))
# The programs are those for Windows, and run under Wine.
IS_WINE = (PROGRAMS / "kalfa-cli.exe").exists()
CLI = [shutil.which("wine"), PROGRAMS / "kalfa-cli.exe"] if IS_WINE else [PROGRAMS / "kalfa-cli"]
# Only ends a test that hangs. No test measures speed.
PATIENCE = int(os.environ.get("KALFA_TEST_PATIENCE", 60))


def eventually(look, what="it"):
    """Returns the first true value that `look` gives."""
    deadline = time.monotonic() + PATIENCE
    while not (found := look()):
        assert time.monotonic() < deadline, f"gave up waiting for {what() if callable(what) else what}"
        time.sleep(0.05)
    return found


def child_of(process, marker):
    """Waits for a child with `marker` in its command line, and gives its id."""

    def find():
        with suppress(OSError):
            children = " ".join(path.read_text() for path in Path(f"/proc/{process.pid}/task").glob("*/children")).split()
            return next((int(own) for own in children if marker in Path(f"/proc/{own}/cmdline").read_text()), None)

    return eventually(find, f"a child with {marker!r}")


def is_running(marker):
    """Whether any process has `marker` in its command line."""
    for process in Path("/proc").glob("[0-9]*"):
        try:
            if marker.encode() in (process / "cmdline").read_bytes():
                return True
        except OSError:
            continue
    return False
