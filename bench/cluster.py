"""A large Slurm cluster, made from a seed, and stand-in commands that serve it."""

import random
import re
import shlex
import time
from dataclasses import dataclass
from pathlib import Path

SEED = 1
JOBS = 50_000
RUNNING = 10_000
USERS = 600
TOKEN = "BENCHx"
HOUR = 3600
WORDS = "align relax train sweep md vasp_run blast mesh infer Snakemake.call wrf modèle".split()
REASONS = ["Priority"] * 12 + ["Resources", "Dependency", "JobHeldUser", "QOSMaxJobsPerUserLimit"]

# A capture's outputs by the query's name, without "slurm.".
Outputs = dict[str, str]


@dataclass(frozen=True)
class Partition:
    name: str
    nodes: int
    cores: int
    megabytes: int
    gpus: int = 0  # their type is the partition's name

    @property
    def hosts(self) -> str:
        return f"{self.name}-[0001-{self.nodes:04}]"


PARTITIONS = [
    Partition("batch", 3000, 64, 256_000),
    Partition("wide", 1200, 128, 512_000),
    Partition("highmem", 300, 64, 2_048_000),
    Partition("a100", 350, 64, 512_000, gpus=4),
    Partition("h100", 150, 96, 1_024_000, gpus=8),
]


@dataclass
class Node:
    name: str
    partition: Partition
    drained: bool
    cores_used: int = 0
    megabytes_used: int = 0
    gpus_used: int = 0


@dataclass(frozen=True)
class Request:
    partition: Partition
    cores: int
    megabytes: int
    gpus: int


def tres(request: Request) -> str:
    text = f"cpu={request.cores},mem={request.megabytes}M"
    if request.gpus:
        text += f",gres/gpu={request.gpus},gres/gpu:{request.partition.name}={request.gpus}"
    return text


def rewrite(line: str, **values: object) -> str:
    """Gives new values to keys of a line of scontrol's."""
    return re.sub(r"(?<!\S)(\w+)=(\S*)", lambda m: f"{m[1]}={values.get(m[1], m[2])}", line)


def node_line(model: str, node: Node) -> str:
    kind, used = node.partition, node.cores_used
    state = "ALLOCATED" if used == kind.cores else "MIXED" if used else "IDLE"
    cards = f"0-{node.gpus_used - 1}" if node.gpus_used else "N/A"
    line = rewrite(
        model,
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
        State=state + "+DRAIN" * node.drained,
        Partitions=kind.name,
        CfgTRES=tres(Request(kind, kind.cores, kind.megabytes, kind.gpus)),
        AllocTRES=tres(Request(kind, used, node.megabytes_used, node.gpus_used)) if used else "",
    )
    return line + f" Reason=fan failing [root@1700000000~{TOKEN}]" * node.drained


def random_request(rng: random.Random, partition: Partition) -> Request:
    cores = rng.choice([1, 2, 4, 8, 16, 16, 32, 32, 64])
    gpus = rng.choice([1, 1, 2, 4]) if partition.gpus else 0
    return Request(partition, cores, cores * rng.choice([1000, 2000, 4000]), gpus)


def allocate(node: Node, request: Request) -> bool:
    kind = node.partition
    if (
        node.drained
        or node.cores_used + request.cores > kind.cores
        or node.megabytes_used + request.megabytes > kind.megabytes
        or node.gpus_used + request.gpus > kind.gpus
    ):
        return False
    node.cores_used += request.cores
    node.megabytes_used += request.megabytes
    node.gpus_used += request.gpus
    return True


def job_line(rng: random.Random, number: int, user: str, request: Request, host: str) -> str:
    """In the order of squeue's fields in the sample's index. Without a host, the job waits."""
    now, hours = int(time.time()), rng.choice([1, 4, 8, 12, 23])
    start = now - rng.randrange(hours * HOUR - 900)
    submit = start - rng.randrange(48 * HOUR)
    reason = "None" if host else rng.choice(REASONS)
    tasks = f"1-{rng.randrange(2, 200)}" if not host and rng.random() < 0.02 else "N/A"
    gres = f"gres:gpu:{request.partition.name}:{request.gpus}" if request.gpus else "N/A"
    fields = [
        *(number, number, tasks, "N/A", "N/A", "RUNNING" if host else "PENDING"),
        *(user, "general", "normal", request.partition.name),
        *(0 if reason == "JobHeldUser" else rng.randrange(1, 100_000), reason, submit, submit),
        *((start, start + hours * HOUR) if host else ("N/A", "N/A")),
        *(f"{hours}:00:00", 1, request.cores, request.cores, f"{request.megabytes}M"),
        *(tres(request) + ",node=1", gres, "N/A", "N/A", "OK", host, "(null)", ""),
        *("(null)", "(null)", "(null)"),
        f"afterok:{number - 1}(unfulfilled)" if reason == "Dependency" else "(null)",
        *(1, request.cores, 1, "N/A", "N/A", "N/A"),
        f"{rng.choice(WORDS)}_{rng.randrange(20_000)}",
    ]
    return f"~{TOKEN}~".join(map(str, fields)) + f"~{TOKEN}."


def job_lines(rng: random.Random, nodes: list[Node], users: list[str]) -> list[str]:
    """Also allocates the running jobs on the nodes. A few users own most jobs."""
    owners = rng.choices(users, [1 / (rank + 5) for rank in range(len(users))], k=JOBS)
    running = set(rng.sample(range(JOBS), RUNNING))
    lines: list[str] = []
    while (at := len(lines)) < JOBS:
        node = rng.choice(nodes)
        request = random_request(rng, node.partition)
        if at not in running:
            lines.append(job_line(rng, 4_000_000 + at, owners[at], request, ""))
        elif allocate(node, request):
            lines.append(job_line(rng, 4_000_000 + at, owners[at], request, node.name))
    return lines


def sample(directory: Path, viewer: str) -> Outputs:
    """The Slurm sample, in which the viewer takes the recorded user's place."""
    index = dict(re.findall(r"^(token|user) (\S+)", (directory / "index.txt").read_text(), re.M))
    return {
        path.name.split(".")[1]: path.read_text("utf-8", "surrogateescape")
        .replace(index["token"], TOKEN)
        .replace(index["user"], viewer)
        for path in directory.glob("slurm.*.out")
    }


def large(small: Outputs, viewer: str) -> Outputs:
    """Keeps the sample's settings and accounts, and takes its lines as models."""
    rng = random.Random(SEED)
    users = [f"{rng.choice(['bio', 'chem', 'ml', 'phys'])}{n:03}" for n in range(USERS - 1)]
    users.insert(20, viewer)
    nodes = [
        Node(f"{kind.name}-{n + 1:04}", kind, drained=rng.random() < 0.02)
        for kind in PARTITIONS
        for n in range(kind.nodes)
    ]
    jobs = job_lines(rng, nodes, users)
    node_model, partition_model = (small[name].split("\n")[0] for name in ("nodes", "partitions"))
    partitions = [
        rewrite(
            partition_model,
            PartitionName=kind.name,
            Default="YES" if kind is PARTITIONS[0] else "NO",
            Nodes=kind.hosts,
            TotalCPUs=kind.nodes * kind.cores,
            TotalNodes=kind.nodes,
            TRES=f"cpu={kind.nodes * kind.cores},node={kind.nodes}",
        )
        for kind in PARTITIONS
    ]
    lines = {
        "jobs": jobs,
        "nodes": [node_line(node_model, node) for node in nodes],
        "node-names": [",".join(kind.hosts for kind in PARTITIONS)],
        "partitions": partitions,
        "reservations": ["No reservations in the system"],
    }
    return small | {name: "\n".join(each) + "\n" for name, each in lines.items()}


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
    "squeue": f'all=$*; token=${{all#*JobID:~}}; exec sed "s/{TOKEN}/${{token%%~*}}/g" jobs',
}


def serve(outputs: Outputs, directory: Path) -> None:
    """Makes directory/bin, whose commands add their names to directory/commands as they run."""
    (directory / "bin").mkdir(parents=True)
    for name, text in outputs.items():
        (directory / name).write_text(text, "utf-8", "surrogateescape")
    for name, body in STAND_INS.items():
        command = directory / "bin" / name
        command.write_text(
            f"#!/bin/sh\ncd {shlex.quote(str(directory))}\necho {name} >>commands\n{body}\n"
        )
        command.chmod(0o755)
