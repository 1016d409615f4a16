import argparse

from . import kills, soak, stage, steps, tray, window, work

PARTS = {"steps": steps, "work": work, "window": window, "stage": stage, "tray": tray, "soak": soak, "kills": kills}

parser = argparse.ArgumentParser(prog="scripts/bench", description="Measures a release build.")
parser.add_argument("part", nargs="?", choices=PARTS, help="default: all")
chosen = parser.parse_args().part
for name in [chosen] if chosen else PARTS:
    PARTS[name].main()
