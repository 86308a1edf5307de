"""Plays one site against its Slurm. Runs inside the private namespaces."""
import re
import shlex
import shutil
import sys
import time
from pathlib import Path
from typing import Iterator, Optional, Sequence

from private_slurm import prepare, restart_controller, start
from processes import HOME, check_daemons, must, run, until
from site_file import USERS, Site, Step
from site_trial import Answer, Trial, answer_of

PATIENCE = 9  # seconds, or four backfill cycles
SLEEPER = "#!/bin/sh\n{}sleep 9999\n"


def state_of(job: str) -> str:
    """RUNNING, or the reason for which the job still waits after PATIENCE."""
    deadline, pause = time.monotonic() + PATIENCE, 0.3
    while True:
        rows = run("squeue", "-ah", "-j", job, "-o%T %r").stdout
        if re.search("RUNNING|CONFIGURING", rows):
            return "RUNNING"
        left = deadline - time.monotonic()
        if left <= 0:
            return rows.partition("\n")[0].partition(" ")[2]
        time.sleep(min(pause, left))
        pause *= 1.5


def submit(user: str, options: list[str], script: str = SLEEPER.format(""), variables: Sequence[str] = ()) -> tuple[str, str]:
    """The job's id, or else why it was refused."""
    done = run("env", *variables, "sbatch", "--parsable", "-o/dev/null", *options, user=user, text=script)
    job = done.stdout.strip()
    return job, "" if job else " ".join(re.sub(r"sbatch: |error: |Batch job submission failed: ", "", done.stderr).split())


def withdraw(job: str) -> None:
    run("scancel", job)
    until("the job to go", lambda: not run("squeue", "-ah", "-j", job).stdout and "comp" not in run("sinfo", "-aho%T").stdout,
          "slurmctld")
    time.sleep(2.5 if run("squeue", "-ahtPD").stdout else 0)  # a backfill cycle, so that its plan is as it was


def judge(site: Site, step: Step, record: Optional[Path]) -> tuple[Trial, Answer]:
    user, _, request = step.rest.partition(" ")
    variables = re.findall(r"^[A-Z_]+=\S+", request)
    options = request.removeprefix("".join(variables))
    lines = ([f"#SBATCH {options}"] if options and step.verb == "check" else []) + step.indented
    trial = Trial(line=step.line, verb=step.verb,
                  label=" ".join([step.verb, step.rest, *(line.removeprefix("#SBATCH ") for line in step.indented)]),
                  argument="-" if step.verb == "check" else request,
                  script=SLEEPER.format("".join(f"{line}\n" for line in lines)),
                  live_only="the site has a submit filter" if site.has_filter else "it sets a variable" if variables else "")
    capture = HOME / "capture"
    recording = ["--capture", str(capture)] if record and not trial.live_only else []
    answer = answer_of(trial, run("env", *variables, "/run/clusterstat", *recording, *trial.question(), user=user, text=trial.script))
    if record and recording:
        if not capture.exists():  # the program refused the request before it asked Slurm
            run("/run/clusterstat", "--backend=slurm", *recording, user=user)
        shutil.move(capture, record / str(step.line))
    if step.verb == "check" or answer.options:
        trial.options = answer.options
        job, trial.refusal = submit(user, trial.options, trial.script, variables)
        trial.did = state_of(job) if job else "refused"
        if job:
            withdraw(job)
    check_daemons()
    return trial, answer


def stage(step: Step) -> None:
    user, *options = shlex.split(step.rest)
    for _ in range(int(options.pop(0)) if options and options[0].isdigit() else 1):
        job, refusal = submit(user, options)
        if not job:
            sys.exit(f"{step.rest}: refused: {refusal}")
        if step.verb == "running":
            until(step.rest, lambda: state_of(job) == "RUNNING", "slurmctld")


def play(program: Path, site: Site, tables: Path, record: Optional[Path]) -> Iterator[tuple[Trial, Answer]]:
    """With `record`, leaves each request's capture there, named by its line."""
    prepare(USERS, program, site.files, tables)
    start(USERS, site.accounts)
    for step in site.actions:
        if step.verb == "root":
            must("bash", "-c", step.rest)
            time.sleep(1)
        elif step.verb == "pause":
            time.sleep(float(step.rest))
        elif step.verb == "restart":
            restart_controller()
        elif step.verb in ("running", "waiting"):
            stage(step)
        else:
            yield judge(site, step, record)
