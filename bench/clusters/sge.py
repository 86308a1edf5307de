"""Grid Engine's output for a workload, after the sample's records."""

import re
import time
from collections.abc import Iterable, Iterator
from functools import cache
from itertools import chain

from .capture import Answers, recorded, unchanged
from .workload import KINDS, Job, Node, Request, Workload, is_eligible

DOMAIN = ".hpc.example.org"
SHORT = "short.q"  # shares the first kind's hosts with that kind's queue

# As in src/backend/sge, where they decide what is asked.
ARGUMENT_ROOM = 1 << 20
MANY_JOBS, MOST_AHEAD = 200, 500

# What -ext adds to a job.
TICKETS = "tickets JB_override_tickets JB_jobshare otickets ftickets stickets".split()
EXTENSION = (
    "      <JAT_ntix>0.50000</JAT_ntix>\n      <JB_project></JB_project>\n"
    "      <JB_department>defaultdepartment</JB_department>\n"
    + "".join(f"      <{tag}>0</{tag}>\n" for tag in TICKETS)
    + "      <JAT_share>0.00000</JAT_share>\n"
)


def model(name: str, pattern: str) -> str:
    return str(re.findall(pattern, recorded("sge", name), re.S | re.M)[0])


def opening(name: str) -> str:
    """The XML declaration and the root's tag."""
    return "".join(recorded("sge", name).splitlines(keepends=True)[:2])


def queue_of(request: Request) -> str:
    return SHORT if request.kind is KINDS[0] and request.hours == 1 else f"{request.kind.name}.q"


def slots_used(node: Node) -> dict[str, int]:
    used = {f"{node.kind.name}.q": 0} | ({SHORT: 0} if node.kind is KINDS[0] else {})
    for job in node.jobs:
        used[queue_of(job.request)] += job.request.cores
    return used


def loads(node: Node) -> dict[str, str]:
    kind, load, used = node.kind, node.cores_used * 0.93, node.megabytes_used // 2
    return {
        **{"arch": "lx-amd64", "num_proc": str(kind.cores), "mem_total": size(kind.megabytes)},
        **{"load_avg": f"{load:.6f}", "np_load_avg": f"{load / kind.cores:.6f}"},
        **{"mem_used": size(used), "mem_free": size(kind.megabytes - used)},
        **{"m_core": str(kind.cores), "m_thread": str(kind.cores), "m_socket": "2"},
    }


def size(megabytes: int) -> str:
    return f"{megabytes / 1024:.3f}G"


def resources(node: Node) -> list[tuple[str, str, object]]:
    """The name, the source and the value of each, but for slots."""
    kind = node.kind
    return [
        ("matlab", "gc", 2),
        *((name, "hl", value) for name, value in loads(node).items()),
        ("h_vmem", "hc", size(kind.megabytes - node.megabytes_used)),
        *([("gpu", "hc", kind.gpus - node.gpus_used)] if kind.gpus else []),
    ]


def host_config(node: Node) -> str:
    kind = node.kind
    capacity = f"slots={kind.cores},h_vmem={kind.megabytes}M"
    capacity += f",gpu={kind.gpus}" if kind.gpus else ""
    values = ",".join(f"{name}={value}" for name, value in loads(node).items())
    return (
        f"hostname              {node.name}{DOMAIN}\nload_scaling          NONE\n"
        f"complex_values        {capacity}\nload_values           {values}\n"
        f"processors            {kind.cores}\n"
    )


def host_configs(nodes: list[Node]) -> Answers:
    """One call of qconf takes as many hosts as fit on a command line."""
    first = model("host-config.1", r"\A.*?^report_variables.*?\n")
    rest = first[first.index("user_lists") :]
    calls: list[list[Node]] = [[]]
    room = ARGUMENT_ROOM - len("global") - 24
    for node in nodes:
        if room <= 0:
            calls.append([])
            room = ARGUMENT_ROOM
        calls[-1].append(node)
        room -= len(node.name + DOMAIN) + 24
    return {
        f"host-config.{at}": chain([first] * (at == 1), (host_config(node) + rest for node in call))
        for at, call in enumerate(calls, 1)
    }


def queue_config() -> Iterator[str]:
    lines = model("queue-config", r"\A.*?^h_vmem.*?\n").splitlines()
    for name, kind in [*((f"{kind.name}.q", kind) for kind in KINDS), (SHORT, KINDS[0])]:
        new = {"qname": name, "hostlist": f"@{kind.name}", "slots": kind.cores}
        new |= {"pe_list": "smp.pe orte.pe", "subordinate_list": "NONE", "complex_values": "NONE"}
        new |= {"h_rt": time_limit(name), "qtype": "BATCH"}
        for line in lines:
            key = line.split()[0]
            yield f"{key:21} {new[key]}\n" if key in new else line + "\n"
        yield "\n"


def time_limit(queue: str) -> str:
    return "01:00:00" if queue == SHORT else "23:59:00"


def hosts(nodes: list[Node]) -> Iterator[str]:
    yield model("hosts", r"\A.*?</host>\n").replace(">0.000000<", ">2.000000<")
    for node in nodes:
        load, cores = loads(node), node.kind.cores
        values = {"arch_string": load["arch"], "num_proc": cores, "m_socket": 2, "m_core": cores}
        values |= {key: load[key] for key in ("m_thread", "load_avg", "mem_total", "mem_used")}
        values |= {"swap_total": "-", "swap_used": "-"}
        lines = [f" <host name='{node.name}{DOMAIN}'>\n"]
        lines += [f"   <hostvalue name='{k}'>{v}</hostvalue>\n" for k, v in values.items()]
        lines += [
            f"   <resourcevalue name='{name}' dominance='{source}'>{value}</resourcevalue>\n"
            for name, source, value in (*resources(node), ("slots", "hc", cores - node.cores_used))
        ]
        for queue, used in slots_used(node).items():
            values = {"qtype_string": "BP", "slots_used": used, "slots": cores, "slots_resv": 0}
            lines.append(f" <queue name='{queue}'>\n")
            lines += [
                f"   <queuevalue qname='{queue}' name='{key}'>{value}</queuevalue>\n"
                for key, value in (*values.items(), ("state_string", "d" * node.closed))
            ]
            lines.append(" </queue>\n")
        yield "".join(lines) + " </host>\n"
    yield "</qhost>\n"


def queue_instances(nodes: list[Node]) -> Iterator[str]:
    fixed = model("queues", r'^ *<resource name="tmpdir".*?"min_cpu_interval".*?\n')
    fixed = re.sub(r'.*"h_(rt|vmem)".*\n', "", fixed)
    yield opening("queues") + "  <queue_info>\n"
    for node in nodes:
        host, cores, shared = node.name + DOMAIN, node.kind.cores, resources(node)
        for queue, used in slots_used(node).items():
            own = [("qname", "qf", queue), ("hostname", "qf", host)]
            slots = ("slots", "hc" if used < node.cores_used else "qc", cores - node.cores_used)
            listed = "".join(
                f'      <resource name="{name}" type="{source}">{value}</resource>\n'
                for name, source, value in (*shared, *own, slots, ("h_rt", "qf", time_limit(queue)))
            )
            state = "      <state>d</state>\n" * node.closed
            yield f"""\
    <Queue-List>
      <name>{queue}@{host}</name>
      <qtype>BP</qtype>
      <slots_used>{used}</slots_used>
      <slots_resv>0</slots_resv>
      <slots_total>{cores}</slots_total>
      <load_avg>{node.cores_used * 0.93:.5f}</load_avg>
      <arch>lx-amd64</arch>
{state}{listed}{fixed}    </Queue-List>
"""
    yield "  </queue_info>\n  <job_info>\n  </job_info>\n</job_info>\n"


def needs(request: Request) -> list[tuple[str, str, int]]:
    """The name, the value and the code for how it is consumed: not, by slot or by job."""
    memory = ("h_vmem", f"{request.megabytes // request.cores}M", 1)
    gpus = [("gpu", str(request.gpus), 2)] if request.gpus else []
    return [("h_rt", str(request.hours * 3600), 0), memory, *gpus]


def pe_of(request: Request) -> str:
    return "orte.pe" if request.nodes > 1 else "smp.pe" if request.cores > 1 else ""


@cache
def request_lines(request: Request, running: bool) -> str:
    pe, slots = pe_of(request), request.cores * request.nodes
    tags = ["requested_pe", "granted_pe"][: 1 + running] if pe else []
    lines = [f'<{tag} name="{pe}">{slots}</{tag}>' for tag in tags]
    lines += [
        f'<hard_request name="{name}" resource_contribution="0.000000">{value}</hard_request>'
        for name, value, _ in needs(request)
    ]
    lines.append(f"<hard_req_queue>{queue_of(request)}</hard_req_queue>")
    return "".join(f"      {line}\n" for line in lines)


def job_element(job: Job) -> str:
    request, running = job.request, bool(job.host)
    tag = "JAT_start_time" if running else "JB_submission_time"
    when = time.strftime("%Y-%m-%dT%H:%M:%S", time.gmtime(job.started or job.submitted))
    tasks = f"      <tasks>1-{job.tasks}:1</tasks>\n" if job.tasks else ""
    after = "".join(
        f"      <{name}>{job.after}</{name}>\n"
        for name in (("predecessor_jobs_req", "predecessor_jobs") if job.after else ())
    )
    return f"""\
    <job_list state="{"running" if running else "pending"}">
      <JB_job_number>{job.number}</JB_job_number>
      <JAT_prio>0.{0 if job.held or job.after else job.priority:05}</JAT_prio>
      <JB_name>{job.name}</JB_name>
      <JB_owner>{job.user}</JB_owner>
      <state>{"r" if running else "hqw" if job.held or job.after else "qw"}</state>
      <{tag}>{when}</{tag}>
      <queue_name>{f"{queue_of(request)}@{job.host}{DOMAIN}" if running else ""}</queue_name>
      <slots>{request.cores * request.nodes}</slots>
{tasks}      <full_job_name>{job.name}</full_job_name>
{request_lines(request, running)}{after}      <binding>NONE</binding>
    </job_list>
"""


def job_list(jobs: list[Job]) -> Iterator[str]:
    yield opening("jobs") + "  <queue_info>\n"
    yield from (job_element(job) for job in jobs if job.host)
    yield "  </queue_info>\n  <job_info>\n"
    yield from (job_element(job) for job in jobs if not job.host)
    yield "  </job_info>\n</job_info>\n"


def fill(text: str, **values: object) -> str:
    """Gives new text to the first element of each name."""
    for tag, value in values.items():
        text = re.sub(f"(?<=<{tag}>)[^<]*", str(value), text, count=1)
    return text


def job_records(jobs: Iterable[Job]) -> Iterator[str]:
    """Without jobs' environments, which a capture never holds."""
    record = model("job-records", r"^    <element>\n *<JB_job_number>83<.*?^    </element>\n")
    need = model("job-records", r"^ *<qstat_l_requests>.*?</qstat_l_requests>\n")
    record = fill(record, JB_job_number="{0.number}", JB_exec_file="job_scripts/{0.number}")
    record = fill(record, JB_submission_time="{0.submitted}", JB_owner="{0.user}")
    record = fill(record, JB_job_name="{0.name}", JB_priority=1024)
    before, pe, after = re.split(r"( *<JB_pe>.*</JB_pe_range>\n)", record, flags=re.S)

    @cache
    def rest(request: Request) -> str:
        slots = request.cores * request.nodes
        listed = "".join(
            fill(need, CE_name=name, CE_stringval=value, CE_consumable=consumed)
            for name, value, consumed in needs(request)
        )
        parallel = fill(pe, JB_pe=pe_of(request), RN_min=slots, RN_max=slots) * (slots > 1)
        tag = "JB_hard_resource_list"
        return f"      <{tag}>\n{listed}      </{tag}>\n{parallel}{after}"

    yield opening("job-records") + "  <djob_info>\n"
    for job in jobs:
        tail = rest(job.request)
        if job.tasks:
            tail = tail.replace("<RN_max>1<", f"<RN_max>{job.tasks}<")
        yield before.format(job) + tail
    yield "  </djob_info>\n</detailed_job_info>\n"


def refresh(work: Workload) -> Answers:
    groups = {kind.name: " ".join(host + DOMAIN for host in work.hosts(kind)) for kind in KINDS}
    groups["allhosts"] = " ".join(f"@{kind.name}" for kind in KINDS)
    gpus = sum(node.kind.gpus for node in work.nodes)
    return {
        **unchanged("sge", "probe pe-names userset-names usersets cluster-config"),
        **host_configs(work.nodes),
        "complexes": [re.sub(r"(?m)^(gpu .*FORCED +)YES", r"\1JOB", recorded("sge", "complexes"))],
        "pes": [recorded("sge", "pes").replace("99999", "9999999")],
        "hostgroup-names": [f"@{name}\n" for name in groups],
        "hostgroups": [f"group_name @{name}\nhostlist {each}\n" for name, each in groups.items()],
        "host-names": (f"{node.name}{DOMAIN}\n" for node in work.nodes),
        "queue-config": queue_config(),
        "quotas": [
            "{\n   name         gpu_per_user\n   description  NONE\n   enabled      TRUE\n"
            f"   limit        users {{*}} to gpu={gpus // 2}\n}}\n"
        ],
        "queues": queue_instances(work.nodes),
        "hosts": hosts(work.nodes),
        "reservation-ids": [opening("reservation-ids") + "</qrstat>\n"],
        "jobs": job_list(work.jobs),
    }


def why(work: Workload, asked: list[Job]) -> Answers:
    own = job_list([job for job in work.jobs if job.user == work.viewer])
    recorded_jobs, delayed = asked, {}
    if len(asked) > MANY_JOBS:
        own = (text.replace("      <state>", EXTENSION + "      <state>") for text in own)
        firsts = {job.number if job.tasks else job.request: job for job in reversed(asked)}
        recorded_jobs, delayed = list(firsts.values()), {"delayed-jobs": job_list([])}
    line = sorted(filter(is_eligible, work.jobs), key=lambda job: -job.priority)
    return {
        **unchanged("sge", "scheduler-config"),
        **delayed,
        "owners-jobs": own,
        "owner-holds": job_list([job for job in asked if job.held]),
        "admin-holds": job_list([]),
        "job-records": job_records(recorded_jobs),
        "jobs-ahead": job_records(line[:MOST_AHEAD]),
    }
