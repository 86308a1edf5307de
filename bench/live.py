"""Measures clusterstat beside the native commands, on the cluster that they reach.

Run it as a user with waiting jobs. It refreshes a few dozen times, so spare a production cluster.
"""

import argparse
import json
import math
import os
import shutil
import subprocess
import tempfile
from collections.abc import Mapping
from pathlib import Path
from statistics import median
from typing import Any

from timing import Command, Time, footprint, in_turns, side_by_side, verdict

MOST_MEGABYTES, MOST_COLD_RATIO = 30, 1.25
MOST_ANSWER, MOST_FOR_ALL_JOBS = 150, 2000  # milliseconds
FIT_SPEC = "cores=16,mem=32G,time=4h"
QUICK_ROUNDS = 5  # for each round of a slow measure

SQUEUE_FIELDS = """JobID ArrayJobID ArrayTaskID HetJobID HetJobOffset State UserName Account QOS
    Partition PriorityLong Reason SubmitTime EligibleTime StartTime EndTime TimeLimit NumNodes
    NumCPUs MinCpus MinMemory tres-alloc tres-per-node tres-per-job tres-per-task OverSubscribe
    NodeList SchedNodes ReqNodes Feature Reservation Licenses Dependency Name""".split()

# The native summary, and the share of its time that a warm report may take.
SUMMARIES = {"slurm": ("sinfo -s", 1 / 3), "sge": ("qstat -g c", 1 / 10)}


def least_refresh(scheduler: str) -> list[Command]:
    """The commands that any tool needs for the state of hosts and jobs."""
    if scheduler == "slurm":
        fields = ",".join(f"{field}:~BENCHx~" for field in SQUEUE_FIELDS)
        lines = [
            "scontrol -a -d -o show node",
            "scontrol -a -o show partition",
            "scontrol -o show reservation",
            f"squeue -a -h --noconvert -S i -O {fields}",
        ]
    else:
        lines = [
            "qstat -xml -f -F -u nobody -explain aAcE",
            "qstat -xml -r -u * -s a",
            "qconf -shgrpl -spl -sul",
            "qconf -sc -sq * -ssconf -srqs",
            "qhost -xml -F -q",
            "qrstat -xml -u *",
        ]
    return [line.split() for line in lines]


def host_configuration() -> Command:
    """Grid Engine's listing of hosts' capacities and access lists: a request for each host."""
    hosts = subprocess.check_output(["qconf", "-sel"], text=True).split()
    return ["qconf", *(word for host in hosts for word in ("-se", host))]


class Viewer:
    """The program, with a private cache of its own that stays fresh."""

    def __init__(self, command: Command, env: Mapping[str, str], directory: Path) -> None:
        settings = directory / "settings.yaml"
        settings.write_text("cache: {ttl: 1h, config_ttl: 1h}\n")
        self.command = [*command, "--config", str(settings), "--timeout", "120"]
        self.env = {**env, "XDG_CACHE_HOME": str(directory)}
        self.cache = directory / "clusterstat"

    def ask(self, *options: str) -> Any:
        command = [*self.command, *options, "--json"]
        return json.loads(subprocess.run(command, env=self.env, stdout=subprocess.PIPE).stdout)

    def time(self, *options: str) -> Time:
        return side_by_side([[*self.command, *options]], self.env)

    def cpu_apart_from_calls(self, meter: Path, *options: str) -> float:
        command = [str(meter), *self.command[1:], *options]
        report = subprocess.run(command, env=self.env, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE)
        if report.returncode not in (0, 1):  # --fit gives 1 for a request that must wait
            raise RuntimeError(f"{' '.join(options)} failed: {report.stderr!r}")
        return float(report.stderr.split()[-1])

    def time_without_state(self) -> Time:
        for part in "hosts", "jobs":
            (path,) = self.cache.glob(f"*.{part}")
            path.unlink()
        return self.time("--show-default")

    def time_without_cache(self) -> Time:
        shutil.rmtree(self.cache)
        return self.time("--show-default")


def show(measure: str, figure: float, unit: str, most: float) -> None:
    print(f"  {measure:50}{figure:9.1f} {unit}{'':29}under {most:g}: {verdict(figure < most)}")


def compare(measure: str, ours: Time, baseline: Time, most: float) -> None:
    ratio = ours.wall / baseline.wall
    target = f"       at most {most:.3g}: {verdict(ratio <= most)}" if most < math.inf else ""
    print(f"  {measure:50}{ours.wall:9.1f} ms / {baseline.wall:7.1f} ms = {ratio:6.3f}{target}")


def compare_with_native(viewer: Viewer, scheduler: str, rounds: int) -> None:
    summary, share = SUMMARIES[scheduler]
    ours, native = in_turns(
        rounds * QUICK_ROUNDS,
        lambda: viewer.time("--show-default"),
        lambda: side_by_side([summary.split()], viewer.env),
    )
    compare(f"warm --show-default / {summary}", ours, native, share)
    stale, empty, native = in_turns(
        rounds,
        viewer.time_without_state,
        viewer.time_without_cache,
        lambda: side_by_side(least_refresh(scheduler), viewer.env),
    )
    compare("cold, configuration cached / refresh commands", stale, native, MOST_COLD_RATIO)
    compare("cold, nothing cached / refresh commands", empty, native, math.inf)
    if scheduler == "sge":
        commands = [*least_refresh(scheduler), host_configuration()]
        empty, native = in_turns(
            rounds, viewer.time_without_cache, lambda: side_by_side(commands, viewer.env)
        )
        compare("cold, nothing cached / those and qconf -se", empty, native, math.inf)


def measure_warm(viewer: Viewer, meter: Path, rounds: int, job_id: str = "") -> None:
    waiting = viewer.ask("--why")["jobs"]
    job_id = job_id or waiting[len(waiting) // 2]["id"]
    summary, fit = in_turns(
        rounds * QUICK_ROUNDS,
        lambda: viewer.time("--show-default"),
        lambda: viewer.time("--fit", FIT_SPEC),
    )
    one, every = in_turns(rounds, lambda: viewer.time("--why", job_id), lambda: viewer.time("--why"))
    apart = median(viewer.cpu_apart_from_calls(meter, "--why", job_id) for _ in range(rounds))
    memory = footprint([*viewer.command, "--show-default"], viewer.env).megabytes
    print(f"  {'warm --show-default':50}{summary.wall:9.1f} ms")
    show("warm --show-default, resident", memory, "MB", MOST_MEGABYTES)
    show("warm --fit", fit.wall, "ms", MOST_ANSWER)
    show("--why ID, CPU apart from its calls", apart, "ms", MOST_ANSWER)
    print(f"  {'the same, with starting and reading them':50}{one.own_cpu:9.1f} ms")
    show(f"--why for {len(waiting):,} jobs, with its calls", every.wall, "ms", MOST_FOR_ALL_JOBS)
    print(f"  {'the same, own CPU':50}{every.own_cpu:9.1f} ms")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("program", type=Path)
    parser.add_argument("meter", type=Path, help="bench/meter, as built")
    parser.add_argument("--rounds", type=int, default=5)
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        viewer = Viewer([str(options.program.resolve())], os.environ, Path(scratch))
        jobs = viewer.ask("--show-jobs")
        nodes, scheduler = len(viewer.ask("--show-nodes")["nodes"]), jobs["scheduler"]
        print(f"{scheduler}, live: {nodes:,} nodes, {len(jobs['jobs']):,} jobs")
        del jobs
        if scheduler in SUMMARIES:
            compare_with_native(viewer, scheduler, options.rounds)
        measure_warm(viewer, options.meter.resolve(), options.rounds)


if __name__ == "__main__":
    main()
