"""Slurm's output for a workload, and stand-in commands that serve it."""

import re
import shlex
import time
from collections.abc import Callable, Iterator
from functools import cache
from pathlib import Path
from typing import Optional

from .capture import SAMPLES, TOKEN, Answers
from .workload import HOUR, KINDS, Job, Node, Request, Workload, is_eligible, make_workload

BETWEEN = f"~{TOKEN}~"
# The columns that --why asks for before the others, from exit_code to BurstBuffer.
EXTRAS = BETWEEN.join("0:0 0 0:00 N/A * N/A * * N/A 0 0 0 (null) ".split(" "))
MOST_SINGLE_QUERIES = 8

# A capture's outputs by the query's name, without "slurm.".
Outputs = dict[str, str]


def tres(request: Request) -> str:
    text = f"cpu={request.cores * request.nodes},mem={request.megabytes * request.nodes}M"
    if request.gpus:
        text += f",gres/gpu={request.gpus},gres/gpu:{request.kind.name}={request.gpus}"
    return text


def rewriter(line: str) -> Callable[..., str]:
    """Gives a function that gives new values to keys of this line of scontrol's."""
    words = [(word.partition("=")[0], word) for word in line.split(" ")]
    return lambda **new: " ".join([f"{k}={new[k]}" if k in new else word for k, word in words])


def node_line(rewrite: Callable[..., str], node: Node) -> str:
    kind, used = node.kind, node.cores_used
    state = "ALLOCATED" if used == kind.cores else "MIXED" if used else "IDLE"
    cards = f"0-{node.gpus_used - 1}" if node.gpus_used else "N/A"
    line = rewrite(
        NodeName=node.name,
        NodeHostName=node.name,
        CoresPerSocket=kind.cores // 2,
        CPUAlloc=used,
        CPUEfctv=kind.cores,
        CPUTot=kind.cores,
        CPULoad=f"{used * 0.93:.2f}",
        Gres=f"gpu:{kind.name}:{kind.gpus}(S:0-1)" if kind.gpus else "(null)",
        GresUsed=f"gpu:{kind.name}:{node.gpus_used}(IDX:{cards})" if kind.gpus else "gpu:0",
        RealMemory=kind.megabytes,
        AllocMem=node.megabytes_used,
        FreeMem=kind.megabytes - node.megabytes_used,
        State=state + "+DRAIN" * node.closed,
        Partitions=kind.name,
        CfgTRES=tres(Request(kind, kind.cores, kind.megabytes, kind.gpus)),
        AllocTRES=tres(Request(kind, used, node.megabytes_used, node.gpus_used)) if used else "",
    )
    return line + f" Reason=fan failing [root@1700000000~{TOKEN}]" * node.closed + "\n"


@cache
def request_columns(request: Request) -> tuple[str, str]:
    """From TimeLimit to OverSubscribe, and from NumTasks to mem-per-tres."""
    nodes, cores = request.nodes, request.cores
    gres = f"gres:gpu:{request.kind.name}:{request.gpus}" if request.gpus else "N/A"
    first = [f"{request.hours}:00:00", nodes, nodes * cores, cores, f"{request.megabytes}M"]
    first += [f"{tres(request)},node={nodes}", gres, "N/A", "N/A", "OK"]
    second = [nodes, cores, nodes, "N/A", "N/A", "N/A"]
    return BETWEEN.join(map(str, first)), BETWEEN.join(map(str, second))


def reason(job: Job) -> str:
    if is_eligible(job):
        return "Resources" if job.priority > 99_000 else "Priority"
    return "None" if job.host else "JobHeldUser" if job.held else "Dependency"


def job_line(job: Job) -> str:
    """In the order of squeue's fields in the sample's index."""
    number, submitted = str(job.number), str(job.submitted)
    first, second = request_columns(job.request)
    end = job.started + job.request.hours * HOUR
    fields = [
        *(number, number, f"1-{job.tasks}" if job.tasks else "N/A", "N/A", "N/A"),
        *("RUNNING" if job.host else "PENDING", job.user, "general", "normal"),
        *(job.request.kind.name, "0" if job.held else str(job.priority), reason(job)),
        *(submitted, "N/A" if job.held or job.after else submitted),
        *((str(job.started), str(end)) if job.host else ("N/A", "N/A")),
        *(first, job.host, "(null)", "", "(null)", "(null)", "(null)"),
        *(f"afterok:{job.after}(unfulfilled)" if job.after else "(null)", second, job.name),
    ]
    return BETWEEN.join(fields) + f"~{TOKEN}.\n"


def sample(directory: Path, viewer: str) -> Outputs:
    """The Slurm sample, in which the viewer takes the recorded user's place."""
    index = dict(re.findall(r"^(token|user) (\S+)", (directory / "index.txt").read_text(), re.M))
    return {
        path.name.split(".")[1]: path.read_text("utf-8", "surrogateescape")
        .replace(index["token"], TOKEN)
        .replace(index["user"], viewer)
        for path in directory.glob("slurm.*.out")
    }


def associations(text: str, users: list[str]) -> Iterator[str]:
    """Adds the users to the account "general". It has no limits, so the counters can stay."""
    before, title, after = text.partition("QOS Records")
    rewrite = rewriter(re.findall(r"^.* Account=general UserName=\S.*\n", before, re.M)[0])
    counters = re.findall(r"User Limits= \d+(={.*?} )", after)[0]
    yield before
    for uid, user in enumerate(users, 70_000):
        yield rewrite(UserName=f"{user}({uid})", ID=uid, Lft=uid)
    added = "".join(f"{uid}{counters}" for uid, _ in enumerate(users, 70_000))
    yield title + after.replace("User Limits= ", "User Limits= " + added, 1)


def refresh(work: Workload, small: Optional[Outputs] = None) -> Answers:
    """Keeps the sample's settings and accounts, and takes its lines as models."""
    small = small or sample(SAMPLES / "slurm", work.viewer)
    node, partition = (rewriter(small[name].split("\n")[0]) for name in ("nodes", "partitions"))
    sizes = {kind: len(work.hosts(kind)) for kind in KINDS}
    hosts = {kind: f"{kind.name}-[00001-{size:05}]" for kind, size in sizes.items()}
    partitions = [
        partition(
            PartitionName=kind.name,
            Default="YES" if kind is KINDS[0] else "NO",
            Nodes=hosts[kind],
            TotalCPUs=size * kind.cores,
            TotalNodes=size,
            TRES=f"cpu={size * kind.cores},node={size}\n",
        )
        for kind, size in sizes.items()
    ]
    return {name: [text] for name, text in small.items()} | {
        "associations": associations(small["associations"], work.users),
        "members": [small["members"], *(f"lab|general|{user}||normal|\n" for user in work.users)],
        "jobs": map(job_line, work.jobs),
        "nodes": (node_line(node, each) for each in work.nodes),
        "node-names": [",".join(hosts.values()) + "\n"],
        "partitions": partitions,
        "reservations": ["No reservations in the system\n"],
    }


def why(work: Workload, asked: list[Job]) -> Answers:
    spanning = [job for job in asked if job.request.nodes > 1][:MOST_SINGLE_QUERIES]
    return {
        "details": (EXTRAS + job_line(job) for job in asked),
        "excluded": (f"{job.number}|\n" for job in asked),
        "priorities": (
            f"{job.number}|{job.priority}|{job.priority - 1}|1|0|0|0|0|0|0|\n"
            for job in filter(is_eligible, asked)
        ),
    } | {
        f"job-{job.number}": [
            f"JobId={job.number} JobName={job.name} SubmitTime={job.submitted}~{TOKEN} "
            f"NumNodes={job.request.nodes}-{job.request.nodes}\n"
        ]
        for job in spanning
    }


def large_workload(viewer: str, own_jobs: int) -> Workload:
    """5,000 nodes and 50,000 jobs at the present time."""
    return make_workload(5_000, 50_000, int(time.time()), viewer, own_jobs, all_different=False)


def outputs_of(work: Workload, small: Outputs) -> Outputs:
    """For the stand-in commands."""
    own = [job for job in work.jobs if job.user == work.viewer]
    answers: Answers = {**refresh(work, small), **why(work, own), "own-jobs": map(job_line, own)}
    return {name: "".join(pieces) for name, pieces in answers.items()}


STAND_INS = {
    "scontrol": """case $* in
*config) exec cat config ;;
*node) exec cat nodes ;;
*partition) exec cat partitions ;;
*reservation) exec cat reservations ;;
*licenses) exec cat licenses ;;
*assoc_mgr*) exec cat associations ;;
esac""",
    "sacctmgr": "case $* in *'show qos'*) exec cat qos ;; *) exec cat members ;; esac",
    "sinfo": "exec cat node-names",
    "squeue": f"""all=$*; token=${{all#*JobID:~}}
case $all in
*NTPerNode*--jobs=*) grep -F "{EXTRAS}${{all##*--jobs=}}~" details ;;
*NTPerNode*) cat details ;;
*JobID:~*--user=*) cat own-jobs ;;
*JobID:~*) cat jobs ;;
esac | sed "s/{TOKEN}/${{token%%~*}}/g"
""",
}


def serve(outputs: Outputs, directory: Path) -> None:
    """Makes directory/bin, whose commands add their arguments to directory/commands as they run."""
    (directory / "bin").mkdir(parents=True)
    for name, text in outputs.items():
        (directory / name).write_text(text, "utf-8", "surrogateescape")
    for name, body in STAND_INS.items():
        command = directory / "bin" / name
        command.write_text(
            f"#!/bin/sh\ncd {shlex.quote(str(directory))}\necho {name} \"$*\" >>commands\n{body}\n"
        )
        command.chmod(0o755)
