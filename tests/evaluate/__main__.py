import argparse
import json
import os
import signal
import sys
import tempfile
from decimal import Decimal, InvalidOperation
from pathlib import Path

from support import CLI

from .jobs import JOBS
from .kalfa import KEYS, Kalfa
from .report import as_json, as_table
from .runner import Runner


def dollars(text: str) -> Decimal:
    try:
        if 0 <= Decimal(text) <= 1_000_000:
            return Decimal(text)
    except InvalidOperation:
        pass
    raise argparse.ArgumentTypeError("give US dollars from 0 to 1000000, such as 0.50")


def job_numbers(text: str) -> set[int]:
    chosen = {part.strip() for part in text.split(",")}
    if not chosen <= {str(job.number) for job in JOBS}:
        raise argparse.ArgumentTypeError(f"give numbers from 1 to {len(JOBS)}, such as 1,4,13")
    return set(map(int, chosen))


def read_options() -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="scripts/evaluate", description="Scores a model on the 14 everyday jobs.")
    parser.add_argument("--provider", required=True, choices=KEYS, help="its key comes from its usual variable")
    parser.add_argument("--ceiling", required=True, type=dollars, metavar="USD", help="the most that all jobs together may cost")
    parser.add_argument("--job-ceiling", type=dollars, default=Decimal(2), metavar="USD", help="the most for one job (default: 2)")
    parser.add_argument("--model", metavar="ID", help="default: the provider's Balanced")
    parser.add_argument("--effort", metavar="LEVEL", help="as for kalfa-cli")
    parser.add_argument("--protocol", metavar="NAME", help="as for kalfa-cli")
    parser.add_argument("--jobs", type=job_numbers, metavar="N,N", help="default: all")
    parser.add_argument("--seed", type=int, default=1, help="decides the folders' data (default: 1)")
    parser.add_argument("--keep", type=Path, metavar="DIR", help="a new folder for the jobs' files, transcripts and report")
    parser.add_argument("--json", action="store_true", help="print the report as JSON")
    options = parser.parse_args()

    key, address = KEYS[options.provider], f"{options.provider.upper()}_BASE_URL"
    if options.provider != "local" and not (os.environ.get(key) or os.environ.get(address)):
        parser.error(f"set {key}")
    if not CLI[-1].is_file():
        parser.error(f"{CLI[-1]} is missing")
    if options.keep:
        try:
            options.keep.mkdir(parents=True, exist_ok=True)
        except OSError as error:
            parser.error(f"--keep: {error}")
        if any(options.keep.iterdir()):
            parser.error(f"--keep: {options.keep} is not empty")
    return options


def main() -> int:
    options = read_options()
    passed_on = [f"--{name}={value}" for name in ["provider", "model", "effort", "protocol"] if (value := getattr(options, name))]
    # Not under /tmp, which commands see a private one of.
    with tempfile.TemporaryDirectory(prefix="kalfa-evaluate", dir="/var/tmp") as scratch:
        kalfa = Kalfa(Path(scratch, "data"), passed_on)
        for number in [signal.SIGINT, signal.SIGTERM]:
            signal.signal(number, lambda *_: kalfa.stop())
        runner = Runner(kalfa, Path(scratch), options.ceiling, options.job_ceiling, options.seed, options.keep)
        results = []
        for job in JOBS:
            if not options.jobs or job.number in options.jobs:
                print(f"Job {job.number}: {job.name}", file=sys.stderr)
                results.append(runner.run(job))

    report = as_json(results, options.provider, runner.readiness.model, options.seed, options.ceiling)
    if options.keep:
        (options.keep / "report.json").write_text(json.dumps(report, indent=2) + "\n")
    print(json.dumps(report) if options.json else as_table(report))
    return 130 if kalfa.is_stopped else int(report["solved"] < len(results))


sys.exit(main())
