"""Reads a .lsf file, and plays it against a volclava of its own.

A site has one instruction a line; indented lines belong to the one above. These describe it:
  hosts NAME,... CORES GIGABYTES MODEL [RESOURCE...]    with these boolean resources
  down NAME,...          hosts whose daemons are not started
  queue NAME; KEY=VALUE; ...    a section of lsb.queues
  hostgroup NAME (HOST...), usergroup NAME (USER...), user NAME SLOTS    rows of lsb.hosts and lsb.users
  resource NAME LOCATION     a counted resource, as in 2@[all] or 4@[gpu1] 4@[gpu2]
  set KEY=VALUE, conf KEY=VALUE    a line of lsb.params, or of lsf.conf
These then run in order, with the users alice, bob, carol, dave and erin:
  root COMMAND           a shell command
  running USER OPTIONS   submit a job, which must start
and after them these, whose jobs start no other and are then gone or waiting:
  check USER OPTIONS     judge --check on a script with these directives and any indented lines
  fit USER SPEC          judge --fit, submitting with the options that it gives
  why USER VERDICTS KINDS OPTIONS    judge --why on such a job, which must stay pending: its verdict
                         and its first blocker's kind must be in these lists, written with commas
"""
import json
import re
import shlex
import shutil
import sys
import time
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Iterator, Optional, Sequence

from lsf_cluster import ETC, SPEED, Host, start
from processes import HOME, must, run, until
from site_file import Step, steps_of
from site_trial import Result, reasons_of

ROWS = ("queue", "hostgroup", "usergroup", "user", "resource", "set", "conf")
REQUESTS = ("check", "fit", "why")
PROGRAM = "/run/clusterstat"
BODY = "touch started-$LSB_JOBID; exec sleep 9999"
STUCK = 15  # seconds after which a job that is being scheduled or started breaks the site
CYCLES = 3 / SPEED  # seconds in which the scheduler looks at a job three times
NOT_LOOKED_AT = "[Ww]aiting for (re-)?scheduling|postponed for a while"  # pending reasons that are no verdict


@dataclass
class Site:
    hosts: list[Host] = field(default_factory=list)
    rows: dict[str, str] = field(default_factory=lambda: dict.fromkeys(ROWS, ""))
    staging: list[Step] = field(default_factory=list)
    requests: list[Step] = field(default_factory=list)


@dataclass
class Trial:
    step: Step
    user: str
    script: str
    argument: str  # of --check, --fit or --why
    options: list[str] = field(default_factory=list)  # on bsub's command line
    fitting: str = ""  # the verdicts that are right, with commas; for --why, then a blank and the kinds
    did: str = ""
    said: str = ""
    reasons: str = ""


def read_site(path: Path) -> Site:
    site = Site()
    for step in steps_of(path, ("check",)):
        if step.verb == "hosts" and re.fullmatch(r"\S+ \d+ \d+ .+", step.rest):
            names, cores, gigabytes, model, *resources = step.rest.split()
            site.hosts += [Host(name, int(cores), int(gigabytes), model, resources) for name in names.split(",")]
        elif step.verb == "down":
            for host in site.hosts:
                host.is_up &= host.name not in step.rest.split(",")
        elif step.verb in ROWS:
            site.rows[step.verb] += step.rest + "\n"
        elif step.verb in ("root", "running") and not site.requests:
            site.staging.append(step)
        elif step.verb in REQUESTS:
            site.requests.append(step)
        else:
            sys.exit(f"{path}:{step.line}: not an instruction here: {step.verb} {step.rest}")
    return site


def script_of(options: str, indented: Sequence[str] = ()) -> str:
    return "".join(f"{line}\n" for line in ("#!/bin/sh", *([f"#BSUB {options}"] if options else []), *indented, BODY))


def outcome_of(job: str, patience: float = CYCLES) -> str:
    """`running`, or `pending` with the reasons, once the scheduler has looked at it and `patience` seconds are over."""
    deadline = time.monotonic() + patience
    while True:
        time.sleep(0.2)
        text = run("bjobs", "-UF", job).stdout
        if "Status <RUN>" in text and (HOME / f"started-{job}").exists():
            return "running"
        if not re.search("Status <(RUN|P)", text) or time.monotonic() > deadline + STUCK:
            state = run("sh", "-c", f"ps -eo user,pid,ppid,stat,wchan,args; tail -n 5 {ETC}/log/*batchd*").stdout
            sys.exit(f"job {job} neither runs nor waits: {text}{state}")
        if time.monotonic() > deadline and not re.search(f"Status <RUN>|{NOT_LOOKED_AT}", text):
            return "pending: " + " ".join(text.partition("PENDING REASONS:")[2].partition("\n\n")[0].split())


def release_dependent(job: str, queue: str) -> None:
    """volclava takes a new job to be ready until its periodic look at dependencies, which passes over held jobs.
    So the queue starts nothing until that look."""
    must("badmin", "qinact", queue)
    must("bresume", job)
    time.sleep(3 * CYCLES)
    must("badmin", "qact", queue)


def submit(user: str, script: str, options: Sequence[str] = ()) -> tuple[str, str]:
    """The job's id, if it is taken, and what became of it."""
    depends = " -w " in script
    done = run("bsub", *options, *(["-H"] if depends else []), user=user, text=script)
    taken = re.search(r"Job <(\d+)> is submitted to .*<(.+)>", done.stdout)
    if taken and depends:
        release_dependent(taken[1], taken[2])
    return (taken[1], outcome_of(taken[1])) if taken else ("", "refused: " + done.stderr.strip().partition("\n")[0])


def kill_any(jobs: Sequence[str]) -> bool:
    """Whether any of them was left."""
    left = set(jobs) & {row.partition(" ")[0] for row in run("bjobs", "-u", "all", "-w").stdout.splitlines()} - {""}
    for job in left:
        run("bkill", "-s", "KILL", job)
    return bool(left)


def withdraw(*jobs: str) -> None:
    """Kills again and again, since an array's elements that are just being started can outlive a bkill."""
    until("jobs to end", lambda: not kill_any(jobs), "head")
    time.sleep(CYCLES / 2)  # until what they had reserved shows as free


def stage(site: Site) -> list[str]:
    """Starts the cluster, and gives its running jobs. Covers /etc and /run, so it needs namespaces of its own."""
    start(site.hosts, site.rows)
    jobs = []
    for step in site.staging:
        if step.verb == "root":
            must("sh", "-ec", step.rest)
            continue
        user, _, options = step.rest.partition(" ")
        job, did = submit(user, script_of(options))
        if did != "running":
            sys.exit(f"line {step.line}: {step.rest}: {did}")
        jobs.append(job)
    time.sleep(CYCLES)
    return jobs


def ask(trial: Trial) -> dict[str, Any]:
    """Fills in what the program says. Gives the part of its report that has the advice."""
    done = run(PROGRAM, "--backend=lsf", "--no-cache", "--json", f"--{trial.step.verb}", trial.argument, user=trial.user, text=trial.script)
    if done.returncode not in range(4):
        sys.exit(f"line {trial.step.line}: status {done.returncode}: {done.stderr}")
    report: dict[str, Any] = json.loads(done.stdout) if done.stdout.startswith("{") else {}
    best: dict[str, Any] = (report.get("jobs") or report.get("queues") or [{}])[0]
    trial.reasons = " ".join(reasons_of(report, best, done.stderr).split())
    trial.said = report.get("verdict") or best.get("verdict") or ("never" if done.returncode == 2 else "unknown")
    if trial.step.verb == "why":
        trial.said += " " + (best.get("blockers") or [{"kind": "none"}])[0]["kind"]
    return report if trial.step.verb == "check" else best


def judge(step: Step) -> tuple[Trial, list[dict[str, Any]]]:
    """The trial, and the advice that promises a start."""
    user, _, request = step.rest.partition(" ")
    if step.verb == "why":
        verdicts, kinds, options = request.split(" ", 2)
        job, did = submit(user, script_of(options))
        if not did.startswith("pending"):
            sys.exit(f"line {step.line}: {step.rest}: {did}")
        trial = Trial(step, user, script_of(options), job, fitting=f"{verdicts} {kinds}", did=did)
        return trial, ask(trial).get("advice", [])
    is_spec = step.verb == "fit"
    trial = Trial(step, user, script_of("" if is_spec else request, step.indented), request if is_spec else "-")
    answer = ask(trial)
    trial.options = answer.get("submit") or [] if is_spec else []
    job, trial.did = submit(user, trial.script, trial.options)
    trial.fitting = "now" if trial.did == "running" else "later,never" if job else "never"
    withdraw(job)
    return trial, [advice for advice in answer.get("advice", []) if "start now" in advice["text"]]


def follow(trial: Trial, advice: dict[str, Any], tried: set[str]) -> Iterator[Result]:
    """Does as advised, as the owner of a new job like the trial's, unless such a command has been tried at this site."""
    command = advice.get("command") or ["bsub", *advice["submit"]]
    kind = " ".join([command[0], *(word for word in command if word.startswith("-"))])
    if kind in tried:
        return
    tried.add(kind)
    if command[0] == "bsub":
        job, did = submit(trial.user, trial.script if trial.step.verb == "check" else script_of(""), command[1:])
    else:
        job, _ = submit(trial.user, trial.script)
        run("btop", job, user=trial.user)  # or volclava would go on giving it the pending reason of its twin
        done = run(*command[:-1], job, user=trial.user)
        did = "refused: " + done.stderr.strip() if done.returncode else outcome_of(job, 5 * CYCLES)
    withdraw(job)
    yield Result("right" if did == "running" else "wrong", f"{trial.step.rest}\t{shlex.join(command)}\tLSF: {did}", "advice")


def result_of(trial: Trial) -> Result:
    right = all(said in fitting.split(",") for said, fitting in zip(trial.said.split(), trial.fitting.split()))
    label = " ".join([trial.step.verb, trial.step.rest, *trial.step.indented])
    return Result("right" if right else "unknown" if trial.said.startswith("unknown") else "wrong",
                  f"{label}\tsaid {trial.said}, for {trial.fitting}\tLSF: {trial.did}\t{trial.reasons}")


def outcome_row(trial: Trial) -> str:
    script = trial.script.replace(BODY, "true").replace("\n", "\\n") if trial.step.verb == "check" else "-"
    return "\t".join([trial.user, trial.step.verb, trial.argument, script, trial.fitting, trial.did]) + "\n"


def play(program: Path, site: Site, record: Optional[Path]) -> Iterator[Result]:
    """With `record`, leaves there a capture, and in it outcomes.tsv."""
    running = stage(site)
    shutil.copy(program, PROGRAM)
    trials: list[Trial] = []
    tried: set[str] = set()
    for step in site.requests:
        trial, advised = judge(step)
        trials.append(trial)
        for advice in advised:
            yield from follow(trial, advice, tried)
    waiting = [trial.argument for trial in trials if trial.step.verb == "why"]
    if record:
        must("setpriv", "--reuid=alice", "--regid=alice", "--init-groups", PROGRAM, "--backend=lsf", "--capture", HOME / "capture", "--why", *waiting)
        shutil.copytree(HOME / "capture", record, copy_function=shutil.copyfile, dirs_exist_ok=True)
    # A job that starts once the cluster is empty was not impossible.
    withdraw(*waiting, *running)
    for trial in trials:
        if trial.fitting == "later,never":
            job, did = submit(trial.user, trial.script, trial.options)
            trial.fitting = "later" if did == "running" else trial.fitting
            withdraw(job)
        yield result_of(trial)
    if record:
        (record / "outcomes.tsv").write_text("".join(map(outcome_row, trials)))
