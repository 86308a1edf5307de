"""Measures parsing, warm answers and growth, on generated clusters."""

import json
import os
import shlex
import subprocess
import tempfile
from pathlib import Path
from statistics import mean, median

from clusters import ONE_JOB, VIEWER, Cluster, write_capture
from live import Viewer, measure_warm
from timing import Command, footprint, verdict

NODES, JOBS, GROWTH, MOST_GROWTH = 5_000, 50_000, 10, 13
LEAST_RATES = {"slurm": 80, "sge": 30, "lsf": 80, "pbs": 80}  # MB/s; Grid Engine's is XML
REPORTS = "default nodes queues gpus jobs users reservations limits policy".split()

# For the schedulers without a lab: by command, patterns of its arguments and the query to answer.
STAND_INS = {
    "lsf": {
        "lsid": {"*": "id"},
        "bqueues": {"-l": "queue-details", "-w": "queues"},
        "bhosts": {"-gpu*": "gpus", "-w*": "hosts", "-l": "loads", "-s": "counted"},
        "bjobs": {"'-UF -u'*": "details", "-UF*": f"{ONE_JOB}/details", "*": "jobs"},
        "bmgroup": {"*": "hostgroups"},
        "bugroup": {"*": "usergroups"},
        "lshosts": {"*": "hardware"},
        "bparams": {"*": "parameters"},
        "busers": {"*": "users"},
        "blimits": {"*": "limits"},
    },
    "pbs": {
        "qstat": {
            "--version": "version",
            "-Bf": "server",
            "-Qf": "queues",
            "'-f -w'": "jobs",
            "*-f*": f"{ONE_JOB}/details",
        },
        "pbsnodes": {"*": "nodes"},
        "pbs_rstat": {"*": "reservations"},
        "qselect": {"*": "user-jobs"},
    },
}


def generate(
    program: Path, scheduler: str, directory: Path, scale: int, all_different: bool = False
) -> Cluster:
    """Also makes sure that no wrong answer is timed."""
    cluster = write_capture(scheduler, directory, NODES * scale, JOBS * scale, all_different)
    answer = json.loads(subprocess.check_output([program, "--from", directory, "--json"]))
    cores = answer["totals"]["cores"]
    if (cores["total"], cores["used"]) != (cluster.total_cores, cluster.used_cores):
        raise RuntimeError(f"{scheduler}: {cores} does not match {cluster}")
    return cluster


def measure_parsing(parser: Path, scheduler: str, capture: Path, rounds: int) -> None:
    runs = [subprocess.check_output([parser, capture]).split() for _ in range(rounds)]
    size, seconds = int(runs[0][0]) / 1e6, median(float(run[1]) for run in runs)
    rate, least = size / seconds, LEAST_RATES[scheduler]
    print(
        f"  {f'parsing {size:.1f} MB in {seconds * 1000:.0f} ms':50}{rate:9.1f} MB/s{'':27}"
        f"at least {least}: {verdict(rate >= least)}"
    )


def serve(scheduler: str, capture: Path, directory: Path) -> None:
    for name, answers in STAND_INS[scheduler].items():
        script = "#!/bin/sh\ncase $* in\n"
        for pattern, query in answers.items():
            path = (capture / query).with_name(f"{scheduler}.{Path(query).name}.out")
            script += f"{pattern}) exec cat {shlex.quote(str(path))} ;;\n"
        (directory / name).write_text(script + "esac\nexit 2\n")
        (directory / name).chmod(0o755)


def measure_with_stand_ins(
    program: Path, meter: Path, scheduler: str, capture: Path, cluster: Cluster, rounds: int
) -> None:
    with tempfile.TemporaryDirectory() as scratch:
        serve(scheduler, capture, Path(scratch))
        command = [str(program), "--backend", scheduler, "--as", VIEWER]
        viewer = Viewer(command, {"PATH": f"{scratch}:/usr/bin:/bin"}, Path(scratch))
        measure_warm(viewer, meter, rounds, cluster.job_id)


def modes(program: Path, capture: Path, cluster: Cluster) -> dict[str, Command]:
    replay = [str(program), "--from", str(capture)]
    plain = [f"--show-{report}" for report in REPORTS]
    plain += ["--show-jobs --json", "--prometheus", "--rank-queues", "--why", "--why --json"]
    return {mode: replay + mode.split() for mode in plain} | {
        "--node": [*replay, "--node", cluster.node],
        "--fit": [*replay, "--fit", cluster.fit_spec],
        "--why ID": [str(program), "--from", str(capture / ONE_JOB), "--why", cluster.job_id],
    }


def growth_round(small: Command, large: Command) -> tuple[float, ...]:
    """A machine's speed drifts within seconds, so the small size runs for as long as the large."""
    runs = [footprint(small, os.environ) for _ in range(GROWTH // 2)]
    grown = footprint(large, os.environ)
    runs += [footprint(small, os.environ) for _ in range(GROWTH // 2)]
    return (*(mean(column) for column in zip(*runs)), *grown)


def measure_growth(small: dict[str, Command], large: dict[str, Command], rounds: int) -> None:
    for mode in small:
        runs = [growth_round(small[mode], large[mode]) for _ in range(rounds)]
        before, less, after, more = (median(column) for column in zip(*runs))
        time, memory = after / before, more / less
        print(
            f"  x{GROWTH} {mode:20}{after:7.0f} / {before:5.0f} ms = {time:4.1f}"
            f"{more:9.0f} / {less:4.0f} MB = {memory:4.1f}{'':16}"
            f"at most {MOST_GROWTH}: {verdict(max(time, memory) <= MOST_GROWTH)}",
            flush=True,
        )


def measure(
    program: Path, parser: Path, meter: Path, scheduler: str, rounds: int, growth_rounds: int
) -> None:
    print(f"{scheduler}, generated: {NODES:,} nodes, {JOBS:,} jobs", flush=True)
    with tempfile.TemporaryDirectory() as scratch:
        usual, small, large = (Path(scratch, name) for name in ("usual", "small", "large"))
        cluster = generate(program, scheduler, usual, 1)
        measure_parsing(parser, scheduler, usual, rounds)
        if scheduler in STAND_INS:
            measure_with_stand_ins(program, meter, scheduler, usual, cluster, rounds)
        if growth_rounds:
            print("  with all requests different:")
            cluster = generate(program, scheduler, small, 1, all_different=True)
            grown = generate(program, scheduler, large, GROWTH, all_different=True)
            measure_growth(
                modes(program, small, cluster), modes(program, large, grown), growth_rounds
            )
