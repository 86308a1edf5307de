"""OpenPBS's output for a workload, after the sample's records."""

import re
import time
from collections import Counter
from collections.abc import Iterator

from .capture import Answers, recorded, unchanged
from .workload import KINDS, Job, Node, Workload

MOST_IDS = 2000  # as in src/backend/pbs: for more, --why lists all jobs


def date(seconds: int) -> str:
    return time.asctime(time.gmtime(seconds))


def state(job: Job) -> str:
    return "R" if job.host else "H" if job.held or job.after else "Q"


def job_id(job: Job) -> str:
    return f"{job.number}{'[]' if job.tasks else ''}.head"


def census(jobs: list[Job]) -> str:
    states = Counter(map(state, jobs))
    running = [job.request for job in jobs if job.host]
    return f"""\
    total_jobs = {len(jobs)}
    state_count = Transit:0 Queued:{states["Q"]} Held:{states["H"]} Waiting:0 \
Running:{states["R"]} Exiting:0 Begun:0
    resources_assigned.mem = {sum(request.megabytes for request in running)}mb
    resources_assigned.ncpus = {sum(request.cores for request in running)}
    resources_assigned.nodect = {len(running)}
"""


def server(jobs: list[Job]) -> str:
    stale = r"(?m)^    (total_jobs|state_count|resources_assigned).*\n(\t.*\n)*"
    text = re.sub(stale, "", recorded("pbs", "server")).replace("= submit", f"= {KINDS[0].name}")
    return text.replace("    default_queue", census(jobs) + "    default_queue")


def queues(jobs: list[Job]) -> Iterator[str]:
    for kind in KINDS:
        yield f"""\
Queue: {kind.name}
    queue_type = Execution
{census([job for job in jobs if job.request.kind is kind])}\
    resources_max.walltime = 72:00:00
    resources_default.walltime = 24:00:00
    default_chunk.Qlist = {kind.name}
    enabled = True
    started = True

"""


def node_text(node: Node, since: str) -> str:
    kind = node.kind
    status = "offline" if node.closed else "job-busy" if node.cores_used == kind.cores else "free"
    ids = [name for job in node.jobs for name in [job_id(job)] * job.request.cores]
    jobs = ", ".join([f"{name}/{core}" for core, name in enumerate(ids)])
    optional = [f"jobs = {jobs}"] * bool(jobs) + ["comment = fan failing"] * node.closed
    if kind.gpus:
        optional += [f"resources_available.gpu_model = {kind.name}"]
        optional += [f"resources_available.ngpus = {kind.gpus}"]
        optional += [f"resources_assigned.ngpus = {node.gpus_used}"]
    lines = "".join(f"     {line}\n" for line in optional)
    return f"""\
{node.name}
     Mom = {node.name}
     ntype = PBS
     state = {status}
     pcpus = {kind.cores}
{lines}\
     resources_available.arch = linux
     resources_available.host = {node.name}
     resources_available.mem = {kind.megabytes}mb
     resources_available.ncpus = {kind.cores}
     resources_available.Qlist = {kind.name}
     resources_available.vnode = {node.name}
     resources_assigned.accelerator_memory = 0kb
     resources_assigned.hbmem = 0kb
     resources_assigned.mem = {node.megabytes_used * 1024}kb
     resources_assigned.naccelerators = 0
     resources_assigned.ncpus = {node.cores_used}
     resources_assigned.vmem = 0kb
     resv_enable = True
     sharing = default_shared
     license = l
     last_state_change_time = {since}
     last_used_time = {since}

"""


def state_lines(job: Job, submitted: str, now: int) -> str:
    request = job.request
    if job.after:
        return f"    depend = afterok:{job.after}.head@head\n    substate = 22\n"
    if job.held:
        return "    substate = 20\n"
    if not job.host:
        return f"""\
    substate = 10
    comment = Not Running: Insufficient amount of resource: ncpus
    etime = {submitted}
"""
    gpus = f":ngpus={request.gpus}" if request.gpus else ""
    vnode = f"({job.host}:ncpus={request.cores}:mem={request.megabytes * 1024}kb{gpus})"
    elapsed = time.strftime("%H:%M:%S", time.gmtime(now - job.started))
    return f"""\
    resources_used.cpupercent = 93
    resources_used.cput = {elapsed}
    resources_used.mem = {request.megabytes * 512}kb
    resources_used.ncpus = {request.cores}
    resources_used.vmem = {request.megabytes * 768}kb
    resources_used.walltime = {elapsed}
    exec_host = {job.host}/0*{request.cores}
    exec_vnode = {vnode}
    stime = {date(job.started)}
    session_id = {job.priority}
    jobdir = /home/{job.user}
    substate = 42
    comment = Job run at {time.strftime("%a %b %d at %H:%M", time.gmtime(job.started))} on {vnode}
    etime = {submitted}
    run_count = 1
"""


def job_text(job: Job, now: int) -> str:
    """Without the job's environment, which a capture never holds."""
    _, cores, megabytes, gpus, hours, nodes = job.request
    submitted, path = date(job.submitted), f"head:/home/{job.user}/{job.name}"
    optional = f"    Resource_List.ngpus = {gpus}\n" if gpus else ""
    if job.tasks:
        optional += f"""\
    array = True
    array_state_count = Queued:{job.tasks} Running:0 Exiting:0 Expired:0
    array_indices_submitted = 1-{job.tasks}
    array_indices_remaining = 1-{job.tasks}
"""
    return f"""\
Job Id: {job_id(job)}
    Job_Name = {job.name}
    Job_Owner = {job.user}@head
    job_state = {state(job)}
    queue = {job.request.kind.name}
    server = head
    Checkpoint = u
    ctime = {submitted}
    Error_Path = {path}.e{job.number}
    Hold_Types = {"u" if job.held else "s" if job.after else "n"}
    Join_Path = n
    Keep_Files = n
    Mail_Points = a
    mtime = {submitted}
    Output_Path = {path}.o{job.number}
    Priority = 0
    qtime = {submitted}
    Rerunable = True
    Resource_List.mem = {megabytes * nodes}mb
    Resource_List.ncpus = {cores * nodes}
    Resource_List.nodect = {nodes}
    Resource_List.place = free
    Resource_List.select = {nodes}:ncpus={cores}:mem={megabytes}mb{f":ngpus={gpus}" if gpus else ""}
    Resource_List.walltime = {hours:02}:00:00
{optional}{state_lines(job, submitted, now)}\
    project = _pbs_project_default
    Submit_Host = head

"""


def refresh(work: Workload) -> Answers:
    since = date(work.now - 600)
    return {
        **unchanged("pbs", "version"),
        "server": [server(work.jobs)],
        "queues": queues(work.jobs),
        "nodes": (node_text(node, since) for node in work.nodes),
        "reservations": [],
        "jobs": (job_text(job, work.now) for job in work.jobs),
    }


def why(work: Workload, asked: list[Job]) -> Answers:
    ids = {"user-jobs": (f"{job_id(job)}\n" for job in work.jobs if job.user == work.viewer)}
    if len(asked) > MOST_IDS:
        return ids
    return ids | {"details": (job_text(job, work.now) for job in asked)}
