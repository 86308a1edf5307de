"""Measures the dashboard on a large cluster and on the sample."""

import json
import os
import pwd
import re
import subprocess
import tempfile
from collections import defaultdict
from pathlib import Path
from statistics import median

from clusters import slurm as cluster
from terminal import Cost, Dashboard

FIRST_FRAME = "first frame"
FIRST_FRAME_TARGET, KEY_TARGET = 50, 16  # milliseconds
SIGN_OF_DATA = "Free for you"
REFRESH = r"^sinfo|^scontrol.* node$|^squeue(?!.*--(user|jobs)=)"
ENTER, BACKSPACE = "\r", "\x7f"
SAMPLE = Path(__file__).resolve().parent.parent / "samples" / "slurm"


def table_steps(table: str, columns: int, word: str) -> list[tuple[str, str]]:
    return [
        (f"{table}: move", "jjjkGg"),
        (f"{table}: sort", ">" * columns + "I"),
        (f"{table}: filter", "\\" + word + BACKSPACE * len(word) + ENTER),
    ]


# Each step names its keys. All views are opened for the first time before any is opened again.
STEPS = [
    ("open a view", "23456"),
    ("change view", "123465"),
    ("jobs: everyone's", "a"),
    *table_steps("jobs", 12, "ar"),
    ("change view", "3"),
    *table_steps("nodes", 12, "h10"),
    ("nodes: map", "m"),
    ("nodes: move on map", "jk"),
]

# The costs of each step, by the key's place in STEPS, with one cost for each round.
Costs = dict[str, dict[tuple[int, int], list[Cost]]]


class Site:
    """A cluster behind stand-in commands, and a private cache filled from them."""

    def __init__(self, program: Path, outputs: cluster.Outputs, directory: Path) -> None:
        cluster.serve(outputs, directory)
        settings = directory / "settings.yaml"
        settings.write_text("cache: {ttl: 1h, config_ttl: 1h}\n")
        self.command = [str(program), "--backend", "slurm", "--config", str(settings)]
        self.environment = {
            "PATH": f"{directory}/bin:/usr/bin:/bin",
            "HOME": str(directory),
            "TERM": "xterm-256color",
            "LC_ALL": "C.UTF-8",
        }
        self.costs: Costs = defaultdict(lambda: defaultdict(list))
        self.size = ", ".join(f"{self._count(table):,} {table}" for table in ("nodes", "jobs"))
        self._log = directory / "commands"
        self._log.unlink()

    def _count(self, table: str) -> int:
        command = [*self.command, f"--show-{table}", "--json", "--timeout", "120"]
        return len(json.loads(subprocess.check_output(command, env=self.environment))[table])

    def measure_first_frame(self) -> None:
        board = Dashboard(self.command, self.environment)
        try:
            wall = (board.await_frame(SIGN_OF_DATA) - board.started) * 1000
        finally:
            cpu = board.close()
        self.costs[FIRST_FRAME][0, 0].append(Cost(wall, cpu))

    def measure_keys(self) -> None:
        board = Dashboard(self.command, self.environment)
        try:
            board.await_frame(SIGN_OF_DATA)
            for step, (name, keys) in enumerate(STEPS):
                for at, key in enumerate(keys):
                    self.costs[name][step, at].append(board.press(key))
        finally:
            board.close()
        # The Jobs view asks about the viewer's jobs, and for nothing else.
        if self._log.exists() and re.search(REFRESH, self._log.read_text(), re.MULTILINE):
            raise RuntimeError("the cache was not warm: the dashboard asked the scheduler")

    def medians(self, name: str) -> list[Cost]:
        """One for each key of the step."""
        return [middle(rounds) for rounds in self.costs[name].values()]


def middle(costs: list[Cost]) -> Cost:
    return Cost(median(cost.wall for cost in costs), median(cost.cpu for cost in costs))


def report(large: Site, small: Site) -> None:
    print(f"dashboard, in ms; large: {large.size}; baseline: {small.size}")
    print(f"{'':20}{'large':>16}{'slowest key':>16}{'baseline':>16}{'ratio':>16}")
    print(f"{'':20}{'    wall     CPU' * 4}  target")
    for name in large.costs:
        keys = large.medians(name)
        usual, base = middle(keys), middle(small.medians(name))
        slowest = Cost(max(key.wall for key in keys), max(key.cpu for key in keys))
        figures = [*usual, *slowest, *base, usual.wall / base.wall, usual.cpu / base.cpu]
        target = FIRST_FRAME_TARGET if name == FIRST_FRAME else KEY_TARGET
        verdict = "met" if slowest.wall < target else "MISSED"
        print(f"{name:20}{''.join(f'{each:8.1f}' for each in figures)}  {target} {verdict}")


def measure(program: Path, rounds: int) -> None:
    viewer = pwd.getpwuid(os.getuid()).pw_name
    sample, workload = cluster.sample(SAMPLE, viewer), cluster.large_workload(viewer, 400)
    with tempfile.TemporaryDirectory() as scratch:
        work = Path(scratch)
        large = Site(program, cluster.outputs_of(workload, sample), work / "large")
        small = Site(program, sample, work / "small")
        # In turns, so that a change in the machine's load falls on both.
        for _ in range(rounds):
            for site in large, small:
                site.measure_first_frame()
                site.measure_keys()
        report(large, small)
