"""LSF's output for a workload, after the sample's records."""

import re
import time
from collections import Counter
from collections.abc import Iterator

from .capture import Answers, recorded, unchanged
from .workload import KINDS, Job, Kind, Node, Workload

GPU_MODELS = {"a100": "NVIDIAA100_SXM4_80GB", "h100": "NVIDIAH10080GBHBM3"}
RULE = "-" * 79 + "\n"


def table(name: str, rows: Iterator[str]) -> Iterator[str]:
    yield recorded("lsf", name).partition("\n")[0] + "\n"
    yield from rows


def columns(width: int, *values: object) -> str:
    return "".join(f" {value:>{width}}" for value in values)


def host_row(node: Node) -> str:
    cores, used = node.kind.cores, node.cores_used
    status = "closed_Adm" if node.closed else "closed_Full" if used == cores else "ok"
    return f"{node.name:18} {status:15}{columns(6, '-', cores, used, used, 0, 0, 0)}\n"


def hardware_row(node: Node) -> str:
    cores, memory = node.kind.cores, node.kind.megabytes / 1024
    return f"{node.name:29} X86_64 Intel_EM64T  60.0 {cores:5} {memory:5.1f}G      -    Yes ()\n"


def load_rows(node: Node) -> str:
    """What is kept of bhosts -l."""
    return (
        f"HOST  {node.name}\n            r15s   r1m  r15m    ut    pg    io   ls    it   tmp   swp   mem\n"
        f" Total       0.0   0.0   0.0    0%   0.0     1    0   500   90G    4G {node.kind.megabytes // 1024 - 1:4}G\n"
    )


def gpu_rows(node: Node) -> Iterator[str]:
    for card in range(node.kind.gpus):
        jobs = int(card < node.gpus_used)
        yield (
            f"{'' if card else node.name:20} {card:6} {GPU_MODELS[node.kind.name]:>20}"
            f"{columns(9, '17.2G' if jobs else '412M', '0M')}{columns(6, jobs, jobs, 0, 0)}\n"
        )


def state(job: Job) -> str:
    return "RUN" if job.host else "PSUSP" if job.held else "PEND"


def job_row(job: Job) -> str:
    """bjobs has a row for each element of an array, so here every job is a single one."""
    cores = job.request.cores
    hosts = "   -" if not job.host else f"{cores}*{job.host}" if cores > 1 else job.host
    return (
        f"{job.number} {job.user:7} {state(job):5} {job.request.kind.name:10} login01     "
        f"{hosts:11} {job.name:10} {time.strftime('%b %e %H:%M', time.gmtime(job.submitted))}\n"
    )


def refresh(work: Workload) -> Answers:
    running: Counter[Kind] = Counter()
    waiting: Counter[Kind] = Counter()
    for job in work.jobs:
        request = job.request
        (running if job.host else waiting)[request.kind] += request.cores * request.nodes
    waiting_jobs = Counter(job.request.kind for job in work.jobs if not job.host)

    def counts(kind: Kind, zeros: int) -> str:
        slots = (running[kind] + waiting[kind], waiting[kind], running[kind])
        return "Open:Active       -    -    -    -" + columns(
            5, *slots, *[0] * zeros, waiting_jobs[kind]
        )

    def details(kind: Kind) -> str:
        text = next(q for q in recorded("lsf", "queue-details").split(RULE) if "QUEUE: normal" in q)
        text = text.replace("normal", kind.name).replace("cpu_nodes", f"{kind.name}_nodes")
        if kind is not KINDS[0]:
            text = text.replace("  This is the default queue.", "")
        return re.sub("Open:Active.*", counts(kind, zeros=3), text)

    groups = (f"{kind.name}_nodes {' '.join(work.hosts(kind))}  ( - )\n" for kind in KINDS)
    teams = (work.users[at : at + 20] for at in range(0, len(work.users), 20))
    return {
        **unchanged("lsf", "id users limits conf"),
        "parameters": [f"\tDEFAULT_QUEUE = {KINDS[0].name}\n\tSECURE_JOB_INFO_LEVEL = 0\n"],
        "queue-details": [RULE.join(map(details, KINDS))],
        "queues": table("queues", (f"{k.name:15}   30  {counts(k, zeros=2)}\n" for k in KINDS)),
        "hostgroups": table("hostgroups", groups),
        "usergroups": table("usergroups", (f"team_{t[0]} {' '.join(t)}  ( - )\n" for t in teams)),
        "hardware": table("hardware", map(hardware_row, work.nodes)),
        "hosts": table("hosts", map(host_row, work.nodes)),
        "loads": map(load_rows, work.nodes),
        "counted": ["RESOURCE TOTAL RESERVED LOCATION\n"],
        "gpus": table("gpus", (row for node in work.nodes for row in gpu_rows(node))),
        "jobs": table("jobs", map(job_row, work.jobs)),
    }


def job_text(job: Job, hosts: int) -> str:
    request = job.request
    span = f"ptile={request.cores}" if request.nodes > 1 else "hosts=1"
    resources = f"rusage[mem={request.megabytes}] span[{span}]"
    tasks = request.cores * request.nodes
    asked = [f"{tasks} Task(s)"] * (tasks > 1) + [f"Requested Resources <{resources}>"]
    asked += [f"Dependency Condition <done({job.after})>"] * bool(job.after)
    asked += [f"Requested GPU <num={request.gpus}:j_exclusive=yes>"] * bool(request.gpus)
    if job.held:
        reason = "The job was suspended by the user while pending"
    elif job.after:
        reason = "Job dependency condition not satisfied"
    else:
        reason = f"Not enough job slot(s): {hosts} hosts"
    return f"""
Job <{job.number}>, Job Name <{job.name}>, User <{job.user}>, Project <default>, \
Status <{state(job)}>, Queue <{request.kind.name}>, Command <./{job.name}.sh>
{time.strftime("%a %b %e %H:%M:%S", time.gmtime(job.submitted))}: \
Submitted from host <login01>, CWD <$HOME>, {", ".join(asked)};
 PENDING REASONS:
 {reason};

 RUNLIMIT
 {request.hours * 60}.0 min

 RESOURCE REQUIREMENT DETAILS:
 Combined: select[{"(ngpus>0) && " * bool(request.gpus)}(type == local)] order[r15s:pg] {resources}
"""


def why(work: Workload, asked: list[Job]) -> Answers:
    hosts = Counter(node.kind for node in work.nodes)
    return {"details": [RULE.join(job_text(job, hosts[job.request.kind]) for job in asked)]}
