"""Reads a .sge file, and plays it against a Grid Engine of its own.

A site has one instruction a line; indented lines belong to the one above. It starts from the queues
of `sge-lab up --idle`, unless it has nodes of its own. Then it has no queue until it makes one.
  nodes PATTERN FIRST LAST CORES GIGABYTES    nodes named by seq's format, as in node%02g 1 4 16 64
These run in order, with the users alice, bob, carol and dmitri (list physics), and erin (list undergrads):
  file NAME TEXT        more lines of an executable file in the cell's directory `common`
  root COMMAND          shell commands, given to `sge-lab admin`
  running USER OPTIONS  submit a job and wait until it runs
  waiting USER OPTIONS  submit a job, which must stay pending
  check USER OPTIONS    judge --check on a script with these directives and any indented lines, by then
                        submitting it: refused is `never`, running is `now`, and pending is `later` or `never`
  why USER VERDICTS KINDS OPTIONS    judge --why on such a job, which must stay pending: its verdict
                        and its first blocker's kind must be in these lists, written with commas
The job of a `check` or a `why` is deleted before the next line.
"""
import json
import os
import re
import shutil
import subprocess
import sys
import time
from pathlib import Path
from typing import Any, Iterator

from lab_script import LabScript
from site_file import Step, steps_of
from site_trial import Result, reasons_of

lab = LabScript("sge-lab")
LAB = Path("/run/lab")
ROOT = "/var/lib/gridengine"  # where LAB/root is, seen from inside
SCRIPT = f"{ROOT}/job.sh"
HOSTS = ("master", "login")
LOOKS = (0.6, 1.2, 2.4, 6)  # seconds after a submission; the last allows three scheduler cycles
FITTING = {"running": ("now",), "refused": ("never",), "pending": ("later", "never")}
FORMS = {"nodes": r"\S*%\d*g\S*( \d+){4}", "file": r".+", "root": r".*", "running": r".+", "waiting": r".+", "check": r".+",
         "why": r"\S+ \S+ .+"}


def read_site(path: Path) -> list[Step]:
    steps = steps_of(path, ("file", "root", "check", "why"))
    for step in steps:
        if step.verb not in FORMS or not re.fullmatch(FORMS[step.verb], step.rest):
            sys.exit(f"{path}:{step.line}: not an instruction: {step.verb} {step.rest}")
    return steps


def client(name: str, *arguments: str) -> str:
    """Runs a Grid Engine command as root on the master, for a third of the CPU that going through sge-lab takes."""
    pid = (LAB / "pid").read_text().split()[0]
    done = subprocess.run(["nsenter", "-t", pid, "-m", "-n", "-u", name, *arguments], capture_output=True, text=True,
                          env={"PATH": os.environ["PATH"], "SGE_ROOT": ROOT, "SGE_QMASTER_PORT": "6444", "SGE_EXECD_PORT": "6445"})
    if done.returncode:
        sys.exit(f"{name}: {done.stdout}{done.stderr}")
    return done.stdout


def write_script(options: str, indented: list[str]) -> None:
    lines = ["#!/bin/sh", *([f"#$ {options}"] if options else []), *indented, "sleep $1"]
    (LAB / "root/job.sh").write_text("".join(f"{line}\n" for line in lines))


def submit(user: str) -> tuple[str, str, str]:
    """The script's job number; whether it is running, refused, or pending at the last look; and any refusal."""
    done = lab("run", "--user", user, "--host", "login", LAB, "qsub", "-terse", SCRIPT, 999999)
    if done.returncode:
        return "", "refused", " (" + " ".join((done.stdout + done.stderr).split())[:200] + ")"
    job, submitted = done.stdout.split()[-1].partition(".")[0], time.monotonic()
    for look in LOOKS:
        time.sleep(max(0, submitted + look - time.monotonic()))
        if any(row.split()[0] == job for row in client("qstat", "-s", "r", "-u", user).splitlines()):
            return job, "running", ""
    return job, "pending", ""


def expect(state: str, user: str, step: Step) -> str:
    job, did, refusal = submit(user)
    if did != state:
        sys.exit(f"line {step.line}: {step.verb} {step.rest}: {did}{refusal}, not {state}")
    return job


def ask(user: str, host: str, *question: str) -> tuple[dict[str, Any], str]:
    """The report, and its reasons. Where the status says that there is no answer, the report has only a verdict."""
    done = lab("run", "--user", user, "--host", host, LAB, f"{ROOT}/clusterstat", "--backend=sge", "--no-cache", "--json", *question)
    answered = done.returncode in (0, 1) and done.stdout
    report: dict[str, Any] = json.loads(done.stdout) if answered or done.returncode in (2, 3) and done.stdout[:1] == "{" else {}
    reasons = reasons_of(report, (report.get("jobs" if "--why" in question else "queues") or [{}])[0], done.stderr)
    return report if answered else {"verdict": {2: "never", 3: "unknown"}.get(done.returncode, f"status {done.returncode}")}, reasons


def result_of(step: Step, host: str, right: bool, said: str, grounds: str, reasons: str) -> Result:
    label = " ".join([step.verb, step.rest, *(line.removeprefix("#$").strip() for line in step.indented if line.startswith("#$"))])
    return Result("right" if right else "unknown" if said == "unknown" else "wrong",
                  f"{label}\tsaid {said}{grounds}\t" + " ".join(reasons.split()), host)


def check(step: Step) -> tuple[str, list[Result]]:
    """The job, and the result for each host."""
    user, _, options = step.rest.partition(" ")
    write_script(options, step.indented)
    answers = [ask(user, host, "--check", SCRIPT) for host in HOSTS]
    job, did, refusal = submit(user)
    results = []
    for host, (report, reasons) in zip(HOSTS, answers):
        said = report.get("verdict") or (report.get("queues") or [{}])[0].get("verdict", "never")
        results.append(result_of(step, host, said in FITTING[did], said, f"\tGrid Engine: {did}{refusal}", reasons))
    return job, results


def why(step: Step) -> tuple[str, list[Result]]:
    """The same for --why."""
    user, verdicts, kinds, options = (step.rest + " ").split(" ", 3)
    write_script(options.strip(), step.indented)
    job, results = expect("pending", user, step), []
    for host in HOSTS:
        report, reasons = ask(user, host, "--why", job)
        answer = (report.get("jobs") or [report])[0]
        said, kind = answer.get("verdict"), (answer.get("blockers") or [{}])[0].get("kind")
        results.append(result_of(step, host, said in verdicts.split(",") and kind in kinds.split(","), said, f", {kind}", reasons))
    return job, results


def start(program: Path, nodes: list[str]) -> None:
    os.umask(0o022)
    # Debian's /usr/bin/qstat and the like are shell scripts, which cost more than the commands that they start.
    os.environ["PATH"] = "/usr/lib/gridengine:/usr/bin:/bin:/usr/sbin:/sbin"
    subprocess.run(["mount", "-t", "tmpfs", "-o", "mode=755", "lab", "/run"], check=True)
    lab.must("up", "--idle", *(word for each in nodes for word in ("--nodes", each)), LAB)
    shutil.copy(program, LAB / "root/clusterstat")


def play(program: Path, steps: list[Step]) -> Iterator[Result]:
    """Covers /run, so it needs namespaces of its own."""
    start(program, [step.rest for step in steps if step.verb == "nodes"])
    for step in steps:
        name, _, text = step.rest.partition(" ")
        if step.verb == "file":
            with (LAB / "root/default/common" / name).open("a") as file:
                file.writelines(f"{line}\n" for line in (text, *step.indented) if line)
            Path(file.name).chmod(0o755)
        elif step.verb == "root":
            lab.must("admin", LAB, "\n".join([step.rest, *step.indented]))
        elif step.verb in ("running", "waiting"):
            write_script(text, [])
            expect("running" if step.verb == "running" else "pending", name, step)
        elif step.verb in ("check", "why"):
            job, results = (check if step.verb == "check" else why)(step)
            yield from results
            if job:
                client("qdel", "-f", job)
