"""Measures forecasts on a large Slurm cluster with a full record of past submissions."""

import os
import pwd
import random
import tempfile
from pathlib import Path
from statistics import median

from clusters import slurm as cluster
from clusters.workload import Workload, is_eligible
from dashboard import SAMPLE
from live import MOST_ANSWER, MOST_FOR_ALL_JOBS, Viewer, show

OWN_JOBS, PAST_JOBS = 8_000, 30_000
SPAN = 11 * 3600  # seconds in which the past jobs ended, so that one query gives them all
WAITING_SPEC = "nodes=200,cores=32,mem=32G,time=4h"


def past_submissions(work: Workload) -> str:
    """As sacct lists them."""
    rng, lines = random.Random(1), []
    for number, job in enumerate(rng.choices(work.jobs, k=PAST_JOBS), 10_000_000):
        end = work.now - rng.randrange(SPAN)
        start = end - rng.randrange(60, 7200)
        times = f"{start - rng.randrange(3600)}|{start}|{end}"
        size = cluster.tres(job.request)
        lines.append(f"{number}|{job.user}|{job.request.kind.name}|COMPLETED|{times}|240|{size}|{size}\n")
    return "".join(lines)


def measure(program: Path, meter: Path, rounds: int) -> None:
    user = pwd.getpwuid(os.getuid()).pw_name
    work = cluster.large_workload(user, OWN_JOBS)
    job = str([job for job in work.jobs if job.user == user and is_eligible(job)][-1].number)
    with tempfile.TemporaryDirectory() as scratch:
        site = Path(scratch)
        outputs = cluster.outputs_of(work, cluster.sample(SAMPLE, user))
        cluster.serve(outputs | {"submissions": past_submissions(work)}, site)
        sacct = site / "bin" / "sacct"
        sacct.write_text(f"#!/bin/sh\ncase $* in *--endtime=now*) exec cat '{site}/submissions' ;; esac\n")
        sacct.chmod(0o755)
        viewer = Viewer([str(program), "--backend", "slurm"], {"PATH": f"{site}/bin:/usr/bin:/bin"}, site)
        waiting = viewer.ask("--why")["jobs"]
        forecasts = sum(each["forecast"] is not None for each in waiting)
        one = viewer.ask("--why", job)["jobs"][0]["forecast"]
        new = viewer.ask("--fit", WAITING_SPEC)["queues"][0]["forecast"]
        if not (one and new and one["samples"] and new["samples"]):
            raise RuntimeError("the forecasts that would be timed rest on no history")
        print(f"forecasts: {len(work.nodes):,} nodes, {len(work.jobs):,} jobs, {PAST_JOBS:,} past ones")
        for title, options in ("--fit", ["--fit", WAITING_SPEC]), ("--why ID", ["--why", job]):
            cpu = median(viewer.cpu_apart_from_calls(meter, *options) for _ in range(rounds))
            show(f"warm {title}, CPU apart from its calls", cpu, "ms", MOST_ANSWER)
        every = median(viewer.time("--why").wall for _ in range(rounds))
        show(f"--why for {len(waiting):,} jobs, {forecasts:,} forecast", every, "ms", MOST_FOR_ALL_JOBS)
