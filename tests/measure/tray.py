"""What Kalfa costs in the tray with a routine saved, beside its open window."""

import tempfile
from contextlib import closing

from support import PROGRAMS, eventually
from support.cli import Cli
from support.desktop import Bus, Display
from support.model import Model

from . import fill, in_scratch
from .window import all_processes, idle


def measure(cli: Cli, _model: Model, display: Display) -> None:
    fill(cli.folder, 2_000)
    assert cli("routine", "add", "Report", "--cron", "0 9 1 1 *", "Make the report").code == 0
    cli.environment.update(DISPLAY=display.name, NO_AT_BRIDGE="1", GSETTINGS_BACKEND="memory")
    with closing(Bus(cli.environment)) as bus:
        tray = bus.start_tray()
        bus.start_notifications()
        kalfa = bus.start(PROGRAMS / "kalfa", cli.folder)

        def family() -> dict:
            return {path: stat for path, stat in all_processes().items() if kalfa.pid in (int(path.name), int(stat[1]))}

        eventually(lambda: display.find("Kalfa"))
        shown, _ = idle(family)
        display.close_window("Kalfa")
        tray.stdout.readline()
        hidden, load = idle(family)
        print(f"In the tray: {hidden:.0f} MiB, {hidden / shown:.2f} x the open window's {shown:.0f} MiB, and {load:.2f}% of a core")


def main() -> None:
    with tempfile.TemporaryDirectory() as home, closing(Display(home)) as display:
        in_scratch(measure, display)
