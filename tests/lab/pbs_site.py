"""Reads a .pbs file, and plays it against an OpenPBS of its own.

A site has one instruction a line; indented lines belong to the one above. They run in order, with the
users of `pbs-lab`. The first queue is the default one.
  resource NAME TYPE [FLAG]       a resource, which the scheduler checks if it has a flag
  hosts NAME,... SETTING...       hosts; a setting is a resource, as in ncpus=8, or starts with a dot: .queue=lab
  queue NAME SETTING...           an open queue; one with route_destinations routes
  server SETTING...
  root COMMAND                    shell commands, given to `pbs-lab admin`
  running USER OPTIONS            submit a job, which must start
  waiting USER OPTIONS            submit a job, which must not
  check USER OPTIONS              judge --check on a script with these directives and any indented lines
  fit USER SPEC                   judge --fit, submitting with the options that it gives
  why USER VERDICTS KINDS OPTIONS judge --why on such a job, which must not start: its verdict and its
                                  first blocker's kind must be in these lists, written with commas
The job of a request is deleted before the next line.
"""
import json
import re
import shlex
import shutil
import subprocess
import sys
import time
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any, Iterator, Optional, Sequence

from lab_script import LabScript
from site_file import Step, steps_of
from site_trial import Result, reasons_of

lab = LabScript("pbs-lab")
LAB = Path("/run/lab")  # outside the lab as inside
SCRIPT = LAB / "job.sh"
PATIENCE = 3  # seconds for which a job is watched, which is more than a scheduler_iteration
FORMS = {"resource": r"\S+ \S+( \S+)?", "hosts": r"\S+ .+", "queue": r".+", "server": r".+", "root": r".*", "running": r"\S+ .+",
         "waiting": r"\S+ .+", "check": r".+", "fit": r"\S+ \S+", "why": r"\S+ \S+ \S+ .+"}
FITTING: dict[str, list[str]] = {"running": ["now"], "refused": ["never"], "deferred": ["later"], "waiting": []}
# No cycle may be under way: if a preempted job is deleted during one, the scheduler tries to resume it for ever.
EMPTY_AND_OPEN = """qmgr -c 'set server scheduling=False'; end_of_cycle
    qselect | xargs -r qdel -Wforce; pbs_rstat -B | awk '{ print $NF }' | xargs -r pbs_rdel
    pbsnodes -l | awk '{ print "set node", $1, "state=free" }' | qmgr; qenable @head; qstart @head
    qmgr -c 'set server scheduling=True'; idle() { ! pbsnodes -av | grep -E '^ *(jobs|resv) ='; }; await 'idle hosts' idle"""


@dataclass
class Trial:
    label: str
    user: str
    script: str
    question: list[str]
    options: list[str] = field(default_factory=list)  # on qsub's command line
    did: str = ""
    verdicts: list[str] = field(default_factory=list)  # those that are right
    kinds: list[str] = field(default_factory=list)  # likewise, of the first blocker of a --why


@dataclass
class Answer:
    verdict: str
    kind: str
    reasons: str
    options: list[str]
    advice: list[dict[str, Any]]  # that which promises a start


def read_site(path: Path) -> list[Step]:
    steps = steps_of(path, ("root", "check", "queue"))
    for step in steps:
        if step.verb not in FORMS or not re.fullmatch(FORMS[step.verb], step.rest):
            sys.exit(f"{path}:{step.line}: not an instruction: {step.verb} {step.rest}")
    return steps


def commands_of(step: Step, is_first_queue: bool) -> str:
    """The shell commands for a step that configures the site."""
    if step.verb == "root":
        return "\n".join([step.rest, *step.indented])
    name, *words = " ".join([step.rest, *step.indented]).split()
    if step.verb == "resource":
        lines = [f"create resource {name} type={',flag='.join(words)}"]
    elif step.verb == "hosts":
        lines = [f"set node {name} {word[1:] if word[0] == '.' else 'resources_available.' + word}" for word in words]
    elif step.verb == "server":
        lines = [f"set server {word}" for word in (name, *words)]
    else:
        kind = "route" if any(word.startswith("route_destinations") for word in words) else "execution"
        lines = [f"create queue {name} queue_type={kind}", *(f"set queue {name} {word}" for word in words),
                 *(f"set queue {name} {key}=True" for key in ("enabled", "started") if f"{key}=False" not in words),
                 *[f"set server default_queue={name}"] * is_first_queue]
    qmgr = "qmgr -a <<<" + shlex.quote("\n".join(re.sub(r"=([^=\[]*,[^=]*|\[.*)$", r'="\1"', line) for line in lines))
    return qmgr + (f"; schedule_by {name}" if step.verb == "resource" and words[1:] else "")


def script_of(options: str, indented: Sequence[str] = ()) -> str:
    return "".join(f"{line}\n" for line in ("#!/bin/sh", *([f"#PBS {options}"] if options else []), *indented, "sleep 9999"))


def outcome_of(job: str, was_changed: bool = False) -> str:
    """`running`, `deferred`, `waiting` with the scheduler's comment, or `refused` if the job was thrown out.
    The comment of a job that was changed may be older than the change. A scheduler that hangs breaks the site,
    since it has judged nothing."""
    deadline = time.monotonic() + PATIENCE
    while True:
        time.sleep(0.1)
        is_late = time.monotonic() > deadline
        if is_late:
            lab.must("admin", LAB, "end_of_cycle")
        found = dict(re.findall(r"^ +(job_state|comment) = (.*)", lab("run", LAB, "qstat", "-fw", job).stdout, re.M))
        state, comment = found.get("job_state"), found.get("comment", "")
        if state in ("R", "B"):
            return "running"
        if not state:
            return "refused: no destination takes it"
        if state in ("H", "W") and not was_changed:
            return "deferred"
        if is_late or comment.startswith(("Not Running", "Can Never Run")) and not was_changed:
            return f"waiting: {comment}"


def submit(user: str, script: str, options: Sequence[str] = ()) -> tuple[str, str]:
    """The job's id, if it is taken, and what became of it. Without -f, qsub would leave a daemon."""
    SCRIPT.write_text(script)
    done = lab("run", "--user", user, LAB, "qsub", "-f", *options, SCRIPT)
    job = done.stdout.strip()
    return ("", "refused: " + done.stderr.strip().partition("\n")[0]) if done.returncode else (job, outcome_of(job))


def withdraw(job: str) -> None:
    """Returns once its hosts are free again."""
    if job:
        number = re.split(r"\D", job)[0]
        lab.must("admin", LAB, f"qdel -Wforce '{job}' || true; gone() {{ ! pbsnodes -av | grep -E ' {number}(\\[[0-9]+])?\\.head/'; }}; "
                           f"await 'job {job} to end' gone")


def expect(starts: bool, user: str, options: str, step: Step) -> tuple[str, str]:
    job, did = submit(user, script_of(options))
    if (did == "running") != starts or did.startswith("refused"):
        sys.exit(f"line {step.line}: {step.verb} {step.rest}: {did}")
    return job, did


def ask(trial: Trial, capture: Optional[Path]) -> Answer:
    SCRIPT.write_text(trial.script)
    done = lab("run", "--user", trial.user, LAB, "sh", "-c", f'exec "$@" <{SCRIPT}', "-", LAB / "clusterstat", "--backend=pbs", "--no-cache",
               "--json", *(["--capture", LAB / "tmp/capture"] if capture else []), *trial.question)
    if done.returncode not in range(4):
        sys.exit(f"{trial.label}: status {done.returncode}: {done.stderr}")
    if capture:
        shutil.move(str(LAB / "tmp/capture"), capture)
    report: dict[str, Any] = json.loads(done.stdout) if done.stdout.startswith("{") else {}
    best: dict[str, Any] = (report.get("jobs") or report.get("queues") or [{}])[0]
    return Answer(report.get("verdict") or best.get("verdict") or ("never" if done.returncode == 2 else "unknown"),
                  (best.get("blockers") or [{}])[0].get("kind", ""), " ".join(reasons_of(report, best, done.stderr).split()),
                  best.get("submit") or [],
                  best.get("advice") or [advice for advice in report.get("advice", []) if "start now" in advice["text"]])


def judge(step: Step, capture: Optional[Path]) -> tuple[Trial, Answer]:
    """Leaves `verdicts` empty for a new job that waits."""
    user, _, request = step.rest.partition(" ")
    label = " ".join([step.verb, step.rest, *step.indented])
    if step.verb == "why":
        verdicts, kinds, options = request.split(" ", 2)
        job, did = expect(False, user, options, step)
        trial = Trial(label, user, script_of(options), ["--why", job], [], did, verdicts.split(","), kinds.split(","))
        answer = ask(trial, capture)
    else:
        is_spec = step.verb == "fit"
        trial = Trial(label, user, script_of("" if is_spec else request, step.indented), [f"--{step.verb}", request if is_spec else "-"])
        answer = ask(trial, capture)
        trial.options = answer.options if is_spec else []
        job, trial.did = submit(user, trial.script, trial.options)
        trial.verdicts = FITTING[trial.did.partition(":")[0]]
    withdraw(job)
    return trial, answer


def follow(trial: Trial, advice: dict[str, Any]) -> Result:
    """Does as advised, as the owner of a new job like the trial's."""
    command = advice.get("command") or ["qsub", *advice["submit"]]
    if command[0] == "qsub":
        job, did = submit(trial.user, script_of("") if trial.kinds else trial.script, command[1:])
    else:
        job, _ = submit(trial.user, trial.script)
        done = lab("run", "--user", trial.user, LAB, *command[:-1], re.sub(r"^\d+", re.split(r"\D", job)[0], command[-1]))
        did = "refused: " + done.stderr.strip() if done.returncode else outcome_of(job, was_changed=True)
    withdraw(job)
    return Result("right" if did == "running" else "wrong", f"{trial.label}\t{shlex.join(command)}\tPBS: {did}", "advice")


def result_of(trial: Trial, answer: Answer) -> Result:
    right = answer.verdict in trial.verdicts and (not trial.kinds or answer.kind in trial.kinds)
    return Result("right" if right else "unknown" if answer.verdict == "unknown" else "wrong",
                  f"{trial.label}\tsaid {answer.verdict} {answer.kind}, for {','.join(trial.verdicts)}\tPBS: {trial.did}\t{answer.reasons}")


def play(program: Path, steps: list[Step], record: Optional[Path]) -> Iterator[Result]:
    """Covers /run, so it needs namespaces of its own. With `record`, leaves there for each request, under
    its line's number, a capture with the trial in trial.json."""
    subprocess.run(["mount", "-t", "tmpfs", "-o", "mode=755", "lab", "/run"], check=True)
    lab.must("up", LAB, *dict.fromkeys(host for step in steps if step.verb == "hosts" for host in step.rest.split()[0].split(",")))
    shutil.copy(program, LAB / "clusterstat")
    first_queue = next((step for step in steps if step.verb == "queue"), None)
    judged = {}
    if record:
        record.mkdir(parents=True)
    for step in steps:
        if step.verb in ("check", "fit", "why"):
            trial, answer = judged[str(step.line)] = judge(step, record / str(step.line) if record else None)
            yield from (follow(trial, advice) for advice in answer.advice)
        elif step.verb in ("running", "waiting"):
            user, _, options = step.rest.partition(" ")
            expect(step.verb == "running", user, options, step)
        else:
            lab.must("admin", LAB, commands_of(step, step is first_queue))
    # A job that waited was not impossible if it starts once the cluster is empty and open.
    lab.must("admin", LAB, EMPTY_AND_OPEN)
    for line, (trial, answer) in judged.items():
        if not trial.verdicts:
            job, did = submit(trial.user, trial.script, trial.options)
            trial.verdicts = ["later" if did == "running" else "never"]
            withdraw(job)
        if record:
            (record / line / "trial.json").write_text(json.dumps(asdict(trial)) + "\n")
        yield result_of(trial, answer)
