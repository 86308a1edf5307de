"""A throw-away volclava, in private namespaces that have only loopback. Needs root.

Every host has its own daemons, name, address, and made-up CPUs and memory. Jobs really run.
"""
import os
import subprocess
import sys
import time
from dataclasses import dataclass
from pathlib import Path

from processes import HOME, launch, run, until
from site_file import USERS

VARIABLE = "CLUSTERSTAT_VOLCLAVA"
SPEED = 5  # of the lab's clock; the load daemons' five-second period cannot be configured
ETC = Path("/run/lsf")
CONF = """\
LSF_SERVERDIR=/run/volclava/sbin
LSF_BINDIR=/run/volclava/bin
LSF_CONFDIR=/run/lsf
LSB_CONFDIR=/run/lsf
LSB_SHAREDIR=/run/lsf
LSF_LOGDIR=/run/lsf/log
LSF_LIM_PORT=6322
LSF_RES_PORT=6323
LSB_MBD_PORT=6324
LSB_SBD_PORT=6325
LSF_AUTH=eauth
LSB_MAILPROG=/bin/true
# Otherwise PIM sleeps for three real seconds over each job that is killed, and sbatchd waits for it.
LSF_PIM_SLEEPTIME_UPDATE=y
"""
PACE = "MBD_SLEEP_TIME=1\nSBD_SLEEP_TIME=2\nFRESH_PERIOD=1\nJOB_ACCEPT_INTERVAL=0\n"


@dataclass
class Host:
    name: str
    cores: int
    gigabytes: int
    model: str
    resources: list[str]
    is_up: bool = True


def installation() -> Path:
    """Ends the program, with success, if none is named."""
    prefix = os.environ.get(VARIABLE)
    if not prefix:
        print(f"LSF is skipped: set {VARIABLE} to the prefix of an installation of volclava")
        sys.exit(0)
    if not Path(prefix, "sbin/mbatchd").is_file():
        sys.exit(f"{VARIABLE}: {prefix} has no sbin/mbatchd")
    if os.geteuid():
        sys.exit("volclava is started in private namespaces, which needs root")
    return Path(prefix).resolve()


def section(name: str, text: str) -> str:
    return f"Begin {name}\n{text}End {name}\n" if text else ""


def table(name: str, header: str, rows: str) -> str:
    return section(name, rows and f"{header}\n{rows}")


def configuration(hosts: list[Host], rows: dict[str, str]) -> dict[str, str]:
    """`rows` has the site's lines, by the word that introduces them in its file."""
    models = "".join(f"{model} 1 ()\n" for model in sorted({host.model for host in hosts}))
    flags = "".join(f"{name} Boolean () () (flag)\n" for name in sorted({name for host in hosts for name in host.resources}))
    counted = [line.split(" ", 1) for line in rows["resource"].splitlines()]
    return {
        "lsf.conf": CONF + rows["conf"],
        "lsf.shared": table("Cluster", "ClusterName", "lab\n") + table("HostType", "TYPENAME", "linux\n") +
        table("HostModel", "MODELNAME CPUFACTOR ARCHITECTURE", models) +
        table("Resource", "RESOURCENAME TYPE INTERVAL INCREASING DESCRIPTION",
              flags + "".join(f"{name} Numeric () N (counted)\n" for name, _ in counted)),
        "lsf.cluster.lab": section("ClusterAdmins", "Administrators = root\n") +
        section("Parameters", "EXINTERVAL=5\nRETRY_LIMIT=100\n") +
        table("Host", "HOSTNAME model type server r1m RESOURCES",
              "".join(f"{host.name} {host.model} linux 1 - ({' '.join(host.resources)})\n" for host in hosts)) +
        table("ResourceMap", "RESOURCENAME LOCATION", "".join(f"{name} ({where})\n" for name, where in counted)),
        "lsb.params": section("Parameters", PACE + rows["set"]),
        "lsb.hosts": table("Host", "HOST_NAME MXJ", "".join(f"{host.name} {host.cores}\n" for host in hosts)) +
        table("HostGroup", "GROUP_NAME GROUP_MEMBER", rows["hostgroup"]),
        "lsb.users": table("UserGroup", "GROUP_NAME GROUP_MEMBER", rows["usergroup"]) +
        table("User", "USER_NAME MAX_JOBS", rows["user"]),
        "lsb.queues": "".join(section("Queue", "QUEUE_NAME=" + line.replace("; ", "\n") + "\n") for line in rows["queue"].splitlines()),
    }


def prepare(prefix: Path, addresses: dict[str, str]) -> None:
    """Covers /etc and /run."""
    os.umask(0o022)
    for name in [name for name in os.environ if name.startswith(("LSF_", "LSB_"))]:
        del os.environ[name]  # they could change a job, or name a real cluster
    subprocess.run(["sh", "-ec", f"""
        hostname head; domainname {addresses["head"]}; ip link set lo up
        mount -t tmpfs -o mode=755 lab /run
        mkdir -p /run/upper /run/work /run/volclava {ETC}/logdir {ETC}/log
        mkdir -m 1777 {HOME}
        mount -t overlay -o lowerdir=/etc,upperdir=/run/upper,workdir=/run/work lab /etc
        mount --bind -o ro "$0" /run/volclava
        cc -shared -fPIC -D_GNU_SOURCE -DORIGIN={int(time.time())}LL -DSPEED={SPEED} -o /run/lab.so "$1"/fast-clock.c "$1"/lsf-hosts.c
        echo /run/lab.so >/etc/ld.so.preload""", prefix, Path(__file__).parent], check=True)
    os.environ.update(PATH="/run/volclava/bin:/run/volclava/sbin:/usr/bin:/bin:/usr/sbin:/sbin", TZ="UTC", HOME=str(HOME),
                      LSF_ENVDIR=str(ETC), LSB_NTRIES="1")
    with open("/etc/passwd", "a") as passwd, open("/etc/group", "a") as group:
        for uid, user in enumerate(USERS, 62001):
            print(f"{user}:x:{uid}:{uid}::{HOME / user}:/bin/sh", file=passwd)
            print(f"{user}:x:{uid}:", file=group)
            (HOME / user).mkdir()
            os.chown(HOME / user, uid, uid)
    Path("/etc/hosts").write_text("127.0.0.1 localhost\n" + "".join(f"{address} {name}\n" for name, address in addresses.items()))


def boot(host: Host, address: str, up: int) -> None:
    """The system takes a fiftieth of the memory, and uses a gigabyte of the rest. The batch daemon starts once `up`
    hosts have told their sizes, or it would not learn them for minutes."""
    total = host.gigabytes * 1024 * 1024 * 49 // 50
    proc = Path("/run/proc", host.name)
    proc.mkdir(parents=True)
    (proc / "meminfo").write_text(f"MemTotal: {total} kB\nMemFree: {total - 1024 * 1024} kB\n")
    (proc / "cpuinfo").write_text("processor\n" * max(host.cores, 1))
    (proc / "loadavg").write_text("0.00 0.00 0.00 1/1 1\n")
    launch(host.name, "unshare", "--mount", "--uts", "sh", "-ec", f"""
        hostname {host.name}; domainname {address}; ulimit -n 1024; mount -t tmpfs lab /tmp
        for file in {proc}/*; do mount --bind $file /proc/${{file##*/}}; done
        /run/volclava/sbin/lim
        until [ $(lsload | grep -c ' -\\?ok ') = {up} ]; do sleep 0.5; done
        /run/volclava/sbin/res; /run/volclava/sbin/sbatchd
        tail -F {ETC}/log/lim.log.{host.name} {ETC}/log/mbatchd.log.{host.name}""")


def start(nodes: list[Host], rows: dict[str, str]) -> None:
    hosts = [Host("head", 0, 16, nodes[0].model, ["mg"]), *nodes]
    addresses = {host.name: f"127.0.1.{number}" for number, host in enumerate(hosts, 1)}
    prepare(installation(), addresses)
    for name, text in configuration(hosts, rows).items():
        (ETC / name).write_text(text)
    up = [host for host in hosts if host.is_up]
    for host in up:
        boot(host, addresses[host.name], len(up))
    until("the hosts to open", lambda: run("bhosts").stdout.split().count("ok") == len(up) - 1, "head")
