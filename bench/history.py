"""Measures a history of 100,000 of the viewer's jobs, behind a stand-in for sacct."""

import os
import pwd
import re
import subprocess
import tempfile
import time
from collections.abc import Callable
from pathlib import Path
from statistics import median

from clusters import slurm as cluster
from dashboard import SAMPLE, SIGN_OF_DATA, Site
from terminal import Dashboard
from timing import side_by_side, verdict

JOBS = 100_000
SPAN = 6 * 86400  # seconds in which they ended, so all are within the default of --since
TARGET = 100  # milliseconds
BETWEEN_QUERIES = 5  # seconds, as in src/history/history.c

# Gives the records that ended from --starttime on.
SACCT = r"""#!/bin/bash
cd "$(dirname "$0")/.." || exit
[[ $* =~ --starttime=uts([0-9]+) ]] || exit 0
since=${BASH_REMATCH[1]}
[[ $* =~ --delimiter=([^ ]+) ]]
awk -F'|' -v since="$since" -v OFS="${BASH_REMATCH[1]}" '$12 >= since {$1 = $1; print}' records |
    tee answer
"""


def records(number: int, user: str, end: int) -> str:
    """A job and its batch step."""
    start, given = end - 600 - number % 900, "cpu=8,mem=16384M,node=1"
    times = f"{start}|{start}|{start}|{end}|{end - start}"
    state = "COMPLETED|0:0" if number % 10 else "FAILED|1:0"
    return (
        f"{number}|{number}|{user}|{os.getuid()}|batch|{state}|0:0|{times}|240|{given}|{given}|"
        f"20:00.000||c{number % 40:03}|/home/{user}/run-{number}|job-{number % 50}|\n"
        f"{number}.batch|{number}.batch||||{state}||{times}|||{given}|"
        f"20:00.000|cpu=00:20:00,mem={2**30 + number}|c{number % 40:03}||batch|\n"
    )


def opening_the_view(site: Site) -> float:
    board = Dashboard(site.command, site.environment)
    try:
        board.await_frame(SIGN_OF_DATA)
        sent = time.perf_counter()
        os.write(board.fd, b"7")
        output = b""
        while b"OUTCOME" not in output:
            output += os.read(board.fd, 1 << 16)
        return (time.perf_counter() - sent) * 1000
    finally:
        board.close()


def measure(program: Path, rounds: int) -> None:
    viewer, now = pwd.getpwuid(os.getuid()).pw_name, int(time.time())
    with tempfile.TemporaryDirectory() as scratch:
        work = Path(scratch) / "site"
        site = Site(program, cluster.sample(SAMPLE, viewer), work)
        (work / "bin" / "sacct").write_text(SACCT)
        (work / "bin" / "sacct").chmod(0o755)
        (work / "bin" / "squeue").write_text("#!/bin/sh\n")
        with (work / "records").open("w") as file:
            file.writelines(records(n + 1, viewer, now - SPAN + n * SPAN // JOBS) for n in range(JOBS))
        command = [*site.command, "--timeout", "120", "--show-history"]

        def wall(*options: str) -> float:
            return side_by_side([[*command, *options]], site.environment).wall

        def jobs_in_answer() -> int:
            return len(re.findall(r"\.batch", (work / "answer").read_text())) // 2

        figures = {"cold, all rows": wall()}
        cold_jobs = jobs_in_answer()
        time.sleep(BETWEEN_QUERIES)
        with (work / "records").open("a") as file:
            file.write(records(JOBS + 1, viewer, int(time.time())))
        figures["update with one new job"] = wall("--since", "1h")
        updated_jobs = jobs_in_answer()
        warm: dict[str, Callable[[], float]] = {
            "warm, the last hour's rows": lambda: wall("--since", "1h"),
            "warm, the dashboard's view": lambda: opening_the_view(site),
            "warm, all rows": wall,
        }
        for name, run in warm.items():
            figures[name] = median([run() for _ in range(rounds)])
        listed = subprocess.check_output([*command, "--no-header"], env=site.environment)
        if len(listed.splitlines()) != JOBS + 1:
            raise RuntimeError("the history lacks jobs")
        size = max(path.stat().st_size for path in (work / ".cache").rglob("*.history-*"))
    print(f"history of {JOBS:,} jobs, {size / 1e6:.0f} MB, in ms")
    for name, figure in figures.items():
        print(f"{name:30}{figure:8.0f}", f" {TARGET} {verdict(figure < TARGET)}" if name in warm else "")
    print(f"accounting sent {cold_jobs:,} jobs when cold, and {updated_jobs:,} for the update")
