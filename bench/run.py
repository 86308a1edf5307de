"""Runs the benchmark. See doc/developers/performance.md."""

import argparse
import os
import shutil
import subprocess
import sys
import tempfile
from io import TextIOWrapper
from pathlib import Path
from typing import cast

import dashboard
import forecasts
import history
import replay
from clusters import SCHEDULERS

BENCH = Path(__file__).resolve().parent
LABS = BENCH.parent / "tests" / "lab"
PARTS = ("dashboard", "history", "forecasts", *SCHEDULERS, "labs")


def measure_in_lab(enter: list[str], program: Path, meter: Path, rounds: int) -> None:
    """From copies, since the lab's users may not be able to read the build."""
    with tempfile.TemporaryDirectory(dir="/var/tmp") as scratch:
        os.chmod(scratch, 0o755)
        for path in program, meter, *BENCH.glob("*.py"):
            shutil.copy(path, scratch)
        script = ["/usr/bin/python3", "-B", "live.py", program.name, meter.name, f"--rounds={rounds}"]
        subprocess.run([*enter, "env", "-C", scratch, *script], check=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("program", type=Path)
    parser.add_argument("parser", type=Path, help="bench/parse, as built")
    parser.add_argument("meter", type=Path, help="bench/meter, likewise")
    parser.add_argument("--only", nargs="+", choices=PARTS, default=PARTS)
    parser.add_argument("--rounds", type=int, default=5)
    parser.add_argument("--growth-rounds", type=int, default=1, help="0 leaves out the tenfold size")
    parser.add_argument("--slurm-lab", metavar="DIR", help="a large lab that is up")
    parser.add_argument("--sge-lab", metavar="DIR", help="likewise")
    options = parser.parse_args()
    if options.rounds < 1 or options.growth_rounds < 0:
        parser.error("--rounds must be at least 1, and --growth-rounds at least 0")
    program, meter, rounds = options.program.resolve(), options.meter.resolve(), options.rounds
    cast(TextIOWrapper, sys.stdout).reconfigure(line_buffering=True)
    print(f"{os.cpu_count()} CPUs, load {os.getloadavg()[0]:.1f}; medians of {rounds} rounds")

    if "labs" in options.only:
        slurm, sge = options.slurm_lab, options.sge_lab
        if slurm:
            enter = [f"{LABS}/slurm-lab", "run", slurm, "--user", "bob"]
            measure_in_lab(enter, program, meter, rounds)
        if sge:
            enter = [f"{LABS}/sge-lab", "run", "--user", "erin", sge]
            measure_in_lab(enter, program, meter, rounds)
        if not slurm or not sge:
            print("A scheduler's native commands are measured only with --slurm-lab or --sge-lab.")
    if "dashboard" in options.only:
        dashboard.measure(program, rounds)
    if "history" in options.only:
        history.measure(program, rounds)
    if "forecasts" in options.only:
        forecasts.measure(program, meter, rounds)
    for scheduler in SCHEDULERS:
        if scheduler in options.only:
            replay.measure(
                program, options.parser.resolve(), meter, scheduler, rounds, options.growth_rounds
            )


if __name__ == "__main__":
    main()
