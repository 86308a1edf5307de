"""Jobs that really run on a volclava of their own, and end in every way that it can show."""
import json
import os
import re
import shlex
import shutil
import signal
import sys
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Iterator, Optional

from lsf_cluster import ETC, Host
from lsf_site import PROGRAM, Site, stage
from processes import HOME, daemons, must, run, until

USER = "alice"
WAIT = "sleep 999"
HOLD_MEMORY = "python3 -c 'import time; held = b\"x\" * (80 << 20); time.sleep(999)'"
SPIN = "python3 -c 'import time\nwhile time.process_time() < 1: pass'"


@dataclass
class Job:
    name: str
    options: str
    body: str
    outcome: Optional[str]
    exit_code: Optional[int] = None
    id: str = ""


# A host's daemon stalls for seconds over each job that it kills, so those have hosts of their own.
JOBS = [
    Job("crashed-node", "-q fragile", WAIT, "node_failure"),
    Job("slow", "-m n1 -W 1", WAIT, "timeout", 140),
    Job("slow-queue", "-q brief", WAIT, "timeout", 140),
    Job("greedy", "-m n2 -M 40", HOLD_MEMORY, "out_of_memory", 130),
    Job("alive", "-m n1 -W 60 -R rusage[mem=200] -o alive-%J.out", f"echo still here; {HOLD_MEMORY}", None),
    Job("busy", "-m 'n1 n2' -n 4 -W 10 -R 'span[ptile=2] rusage[mem=100]'", f"{SPIN}; sleep 10", "completed", 0),
    Job("three", "-m n3 -o logs/ -e three.%J.err", "echo bad input >&2; exit 3", "failed", 3),
    Job("typo", "-m n3", "no-such-command", "failed", 127),
    Job("segfault", "-m n3", "kill -SEGV $$", "failed", 139),
    Job("killed", "-m n4", f"touch doomed; {WAIT}", "cancelled", 130),
    Job("withdrawn", "-m n3 -H", WAIT, "cancelled"),
    Job("requeued", "-m n5", f"test -e again || {{ touch again; {WAIT}; }}", "completed", 0),
    Job("retried", "-q retry", "test -e retried || { touch retried; exit 99; }", "completed", 0),
    Job("modified", "-m n3 -H -W 1", "exit 4", "failed", 4),
    Job("sweep[1-5]", "-m 'n6 n7' -o sweep.%J.%I", "case $LSB_JOBINDEX in 2|3|5) test -e mended;; esac", "failed"),
]
BY_NAME = {job.name: job for job in JOBS}


def state_of(name: str) -> str:
    found = re.search(r"Status <(\w+)>", run("bjobs", "-UF", BY_NAME[name].id).stdout)
    return found[1] if found else "forgotten"


def await_state(name: str, *states: str) -> None:
    until(f"{name} to be {states}", lambda: state_of(name) in states, "head")


def submit(script: str, *options: str) -> str:
    done = run("bsub", *options, user=USER, text=script)
    taken = re.search(r"Job <(\d+)>", done.stdout)
    return taken[1] if taken else sys.exit(f"{script}: {done.stderr}")


def script_of(job: Job) -> str:
    return f"#!/bin/sh\n#BSUB -J {job.name} {job.options}\nTOKEN=SECRET\n{job.body}\n"


def crash(host: str) -> None:
    """Ends the host's batch daemon and its jobs, and starts the daemon again once it has been missed."""
    keeper = daemons[host].pid
    for process in Path("/proc").glob("[0-9]*"):
        try:
            if (process / "ns/uts").samefile(f"/proc/{keeper}/ns/uts") and (process.owner() == USER or (process / "comm").read_text() == "sbatchd\n"):
                os.kill(int(process.name), signal.SIGKILL)
        except OSError:
            pass  # it has ended by itself
    bystander = submit("true", "-q", "fragile")  # the master misses a daemon only when it calls it
    await_state("crashed-node", "UNKWN")
    run("bkill", bystander, user=USER)
    must("nsenter", "-t", keeper, "-m", "-u", "sh", "-c", "ulimit -n 1024; sbatchd >/dev/null 2>&1")


def live() -> None:
    """Returns when all but `alive` have ended. Covers /etc and /run, so it needs namespaces of its own."""
    site = Site([Host(name, 16, 64, "Xeon", []) for name in "n1 n2 n3 n4 n5 n6 n7 n8".split()])
    site.rows.update(queue="normal\nbrief; HOSTS=n1; RUNLIMIT=1\nretry; HOSTS=n3; REQUEUE_EXIT_VALUES=99\nfragile; HOSTS=n8\n",
                     set="DEFAULT_QUEUE=normal\nCLEAN_PERIOD=3600\nJOB_TERMINATE_INTERVAL=1\nRUSAGE_UPDATE_RATE=1\n",
                     conf="LSF_UNIT_FOR_LIMITS=MB\nLSB_JOB_MEMLIMIT=y\nLSB_STDOUT_DIRECT=y\nLSF_PIM_SLEEPTIME=5\n")
    stage(site)
    for job in JOBS:
        job.id = submit(script_of(job))
    until("jobs to start", lambda: (HOME / "again").exists() and (HOME / "doomed").exists(), "head")
    for *command, name in (("bkill", "killed"), ("bkill", "withdrawn"), ("brequeue", "requeued"),
                           ("bmod", "-W", "30", "modified"), ("bresume", "modified")):
        run(*command, BY_NAME[name].id, user=USER)
    crash("n8")
    until("the jobs to end", lambda: len(run("bjobs", "-w", user=USER).stdout.splitlines()) == 2, "head")


def ask(*arguments: object) -> str:
    done = run("env", f"HOME={HOME / USER}", PROGRAM, "--backend=lsf", "--no-cache", *arguments, user=USER)
    return done.stdout or sys.exit(f"{arguments}: status {done.returncode}: {done.stderr}")


def jobs_in(*arguments: object) -> dict[str, Any]:
    return {job["id"]: job for job in json.loads(ask("--json", *arguments))["jobs"]}


def differs(what: str, said: object, truth: object) -> Iterator[str]:
    if said != truth:
        yield f"{what}: said {said}, for {truth}"


def judge_pages(when: str, captures: Path) -> Iterator[str]:
    """Leaves a capture named `when`, with the true outcomes in its outcomes.tsv."""
    pages = jobs_in("--capture", captures / when, "--job", *(job.id for job in JOBS))
    rows = ""
    for job in JOBS:
        # volclava logs neither why it killed a job nor the job's memory.
        outcome = "failed" if job.outcome == "out_of_memory" and when == "forgotten" else job.outcome
        yield from differs(f"{when} {job.name}", pages[job.id]["outcome"], outcome)
        if job.exit_code is not None:
            yield from differs(f"{when} {job.name}", pages[job.id]["exit_code"], job.exit_code)
        rows += f"{job.id}\t{job.name}\t{outcome or 'null'}\n"
    (captures / when / "outcomes.tsv").write_text(rows)
    for name, words in (("killed", USER), ("requeued", "requeued"), ("retried", "requeued"), ("three", "| bad input"), ("alive", "| still here")):
        yield from differs(f"{when} {name}: {words}", words in ask(BY_NAME[name].id), True)
    tasks = pages[BY_NAME["sweep[1-5]"].id]["tasks"]
    yield from differs(f"{when} tasks", (tasks["completed"], tasks["failed"]), (2, 3))
    busy, log = pages[BY_NAME["busy"].id], re.sub(r"\n {21}", "", run("bhist", "-l", BY_NAME["busy"].id).stdout)
    cpu = float(re.findall(r"CPU time used is ([\d.]+)", log)[0])
    seconds = int(log.split()[-5])  # its RUN column
    print(f"{when}: bhist has {cpu} s of CPU in {seconds} s on 4 slots; said {busy['used']}, {busy['efficiency']}")
    yield from differs(f"{when} use", (busy["used"]["cpu_seconds"], busy["used"]["seconds"]), (cpu, seconds))
    yield from differs(f"{when} efficiency", abs(busy["efficiency"]["cpu"] - cpu / seconds / 4) < 0.001, True)
    yield from differs(f"{when} request", busy["requested"], {"cores": 4, "memory": 200 << 20, "gpus": 0, "seconds": 600})
    if when == "remembered":  # a master that has been reconfigured waits for the next sample
        yield from differs("memory in use", 80 << 20 < pages[BY_NAME["alive"].id]["used"]["memory"] < 120 << 20, True)


def judge_resubmission() -> Iterator[str]:
    sweep = BY_NAME["sweep[1-5]"]
    options = shlex.split(re.findall(r"-J .*\]'?", ask(sweep.id))[0])
    (HOME / "mended").touch()
    again = submit(script_of(sweep), *options)
    until("the failed tasks", lambda: run("bjobs", "-a", again).stdout.count("DONE") == 3, "head")
    yield from differs("tasks run again", sorted(log.suffix for log in HOME.glob(f"sweep.{again}.*")), [".2", ".3", ".5"])


def forget() -> None:
    parameters = ETC / "lsb.params"
    parameters.write_text(parameters.read_text().replace("CLEAN_PERIOD=3600", "CLEAN_PERIOD=1"))
    must("badmin", "reconfig", "-f")
    until("bjobs to forget", lambda: run("bjobs", "-a", "-w", user=USER).stdout.count("\n") == 2, "head")


def play(program: Path, record: Optional[Path]) -> Iterator[str]:
    """Gives each thing that the program gets wrong."""
    live()
    shutil.copy(program, PROGRAM)
    captures = HOME / USER
    yield from judge_pages("remembered", captures)
    history = jobs_in("--capture", captures / "history", "--show-history")
    for job in JOBS:
        yield from differs(f"{job.name} in the history", history.get(job.id, {}).get("outcome"), job.outcome)
    yield from judge_resubmission()
    forget()
    yield from judge_pages("forgotten", captures)
    if record:
        must("tar", "-C", captures, "--owner=0", "--group=0", "-cJf", record, "remembered", "forgotten", "history")
