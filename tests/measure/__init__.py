import os
import tempfile
from pathlib import Path

from support.cli import Cli
from support.model import KEY, Model

NO_CEILING = ["--budget", "1000", "--month-budget", "100000"]


def in_scratch(work, *arguments):
    with tempfile.TemporaryDirectory(prefix="kalfa", dir="/var/tmp") as scratch, Model() as model:
        for name in ["folder", "home", "run"]:
            Path(scratch, name).mkdir(mode=0o700)
        environment = {
            "PATH": os.environ["PATH"],
            "LANG": "C.UTF-8",
            "HOME": f"{scratch}/home",
            "XDG_RUNTIME_DIR": f"{scratch}/run",
            "KALFA_HOME": f"{scratch}/data",
            "ANTHROPIC_API_KEY": KEY,
        }
        cli = Cli({**environment, **model.environment}, Path(scratch, "folder"))
        try:
            work(cli, model, *arguments)
        finally:
            cli.close()
            model.shutdown()


def fill(folder, files):
    for number in range(files):
        path = folder / f"{number // 100}" / f"{number}.txt"
        path.parent.mkdir(exist_ok=True)
        path.write_text(f"file {number}\n" + "a line of ordinary words\n" * 20)
    os.sync()
