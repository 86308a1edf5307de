"""A throw-away Slurm with accounting, in private namespaces that have only loopback. Needs root."""
import os
import shlex
import shutil
import subprocess
import time
from pathlib import Path
from typing import Optional, Sequence

from processes import HOME, launch, must, run, stop, until

COMMON = """\
ClusterName=lab
SlurmctldHost=head(127.0.0.1)
SlurmUser=root
StateSaveLocation=/run/ctld
SlurmdSpoolDir=/run/spool/%n
SlurmdPidFile=/run/slurmd-%n.pid
SlurmctldLogFile=/dev/null
SlurmdLogFile=/dev/null
MailProg=/bin/true
ProctrackType=proctrack/pgid
MpiDefault=none
SlurmdParameters=config_overrides
SlurmdTimeout=0
AccountingStorageType=accounting_storage/slurmdbd
AccountingStorageHost=localhost
"""
# Each lab needs its own tmpdir: a MariaDB that starts deletes every temporary table that it finds there.
DATABASE = ["--no-defaults", "--user=root", "--datadir=/run/db", "--tmpdir=/run/db-tmp", "--innodb-log-file-size=8M",
            "--innodb-buffer-pool-size=32M", "--innodb-use-native-aio=0"]


def prepare(users: list[str], program: Path, files: dict[str, str], tables: Optional[Path] = None) -> None:
    """Covers /etc and /run, writes /etc/slurm, and starts munged and MariaDB. The program becomes /run/clusterstat.

    `tables` comes from save_tables(), for the same users.
    """
    os.umask(0o022)
    for name in [name for name in os.environ if name.startswith(("SLURM", "SBATCH_", "SQUEUE_", "SINFO_", "SACCT"))]:
        del os.environ[name]  # they could change a job, or name a real cluster's configuration
    os.environ.update(PATH="/usr/bin:/bin:/usr/sbin:/sbin", TZ="UTC", HOME=str(HOME))
    subprocess.run(["sh", "-ec", """
        hostname head; ip link set lo up; ip address add 127.0.0.2/8 dev lo
        mount -t tmpfs -o mode=755 lab /run
        mkdir /run/upper /run/work /run/munge /run/ctld /run/spool /run/db /run/db-tmp
        mkdir -m 1777 "$HOME"
        mount -t overlay -o lowerdir=/etc,upperdir=/run/upper,workdir=/run/work lab /etc
        mount -t tmpfs lab /etc/slurm
        cp "$0" /run/clusterstat
        for i in 0 1 2 3 4 5 6 7; do mknod /run/gpu$i c 240 $i; done""", program], check=True)
    with open("/etc/passwd", "a") as passwd, open("/etc/group", "a") as group:
        for uid, user in enumerate(users, 62001):
            print(f"{user}:x:{uid}:{uid}::{HOME}:/bin/sh", file=passwd)
            print(f"{user}:x:{uid}:", file=group)
        print(f"physics:x:62000:{users[1]}", file=group)
    Path("/etc/hosts").write_text("127.0.0.1 localhost head\n")
    modern = int(run("slurmctld", "-V").stdout.split()[-1][:2]) >= 24
    defaults = {"cgroup.conf": f"CgroupPlugin={'disabled' if modern else 'cgroup/v1'}\n",
                "slurmdbd.conf": "DbdHost=localhost\nSlurmUser=root\nLogFile=/dev/null\nMessageTimeout=900\n"
                                 "StorageType=accounting_storage/mysql\nStorageHost=127.0.0.1\nStorageUser=root\n",
                "slurm.conf": COMMON}
    for name in {**defaults, **files}:
        Path("/etc/slurm", name).write_text(defaults.get(name, "") + files.get(name, ""))
    Path("/etc/slurm/slurmdbd.conf").chmod(0o600)
    must("mungekey", "--create", "--keyfile", "/run/munge.key")
    must("munged", "--force", "--key-file=/run/munge.key", "--seed-file=/run/munge.seed", "--log-file=/run/munged.log")
    if tables:
        shutil.copytree(tables, "/run/db", dirs_exist_ok=True)
    else:
        must("mariadb-install-db", *DATABASE, "--skip-test-db")
    launch("mariadbd", "mariadbd", *DATABASE, "--socket=/run/db.sock", "--bind-address=127.0.0.1", "--skip-grant-tables",
           port=3306)


def speed_up_clock(speed: int) -> int:
    """For every process that starts from now on. Returns the time from which it runs fast."""
    origin = int(time.time())
    subprocess.run(["cc", "-O2", "-shared", "-fPIC", "-D_GNU_SOURCE", f"-DORIGIN={origin}LL", f"-DSPEED={speed}",
                    "-o", "/run/clock.so", str(Path(__file__).with_name("fast-clock.c"))], check=True)
    Path("/etc/ld.so.preload").write_text("/run/clock.so\n")
    return origin


def start_accounting(users: list[str]) -> None:
    """Every user is in the account `general`."""
    is_new = not Path("/run/db/slurm_acct_db").exists()
    launch("slurmdbd", "slurmdbd", "-D", port=6819)
    if is_new:
        for command in ("add cluster lab", "add account general", f"add user {','.join(users)} Account=general"):
            must("sacctmgr", "-i", *command.split())


def save_tables(users: list[str], program: Path, tables: Path) -> None:
    """Makes MariaDB's and slurmdbd's tables, which is most of the work of a start, for many labs to copy."""
    prepare(users, program, {})
    start_accounting(users)
    stop("slurmdbd")
    stop("mariadbd")
    shutil.copytree("/run/db", tables, dirs_exist_ok=True)


def start_controller(*options: str) -> None:
    launch("slurmctld", "slurmctld", "-D", "-i", *options, port=6817)
    until("slurmctld", lambda: not run("sinfo").returncode, "slurmctld")


def node_states() -> set[str]:
    return set(run("sinfo", "-ah", "-o%T").stdout.split())


def restart_controller() -> None:
    """Keeps the jobs. A controller that starts works out fair shares, which it otherwise does every five minutes."""
    stop("slurmctld")
    start_controller()
    until("the nodes", lambda: all(state != "unknown" and state[-1] != "*" for state in node_states()), "slurmctld")


def start(users: list[str], accounts: Sequence[str] = ()) -> None:
    """Starts Slurm's daemons. `accounts` are commands for sacctmgr, whose results slurm.conf may name."""
    start_accounting(users)
    if accounts:
        # A limit can name a TRES only after a controller has registered it, and a partition only a QOS that exists.
        lines = Path("/etc/slurm/slurm.conf").read_text().splitlines(keepends=True)
        Path("/etc/slurm/first.conf").write_text(
            "".join(line for line in lines if not line.startswith("PartitionName=")) + "PartitionName=all Nodes=ALL\n")
        start_controller("-c", "-f", "/etc/slurm/first.conf")
        stop("slurmctld")
        for command in accounts:
            must("sacctmgr", "-i", *shlex.split(command))
    start_controller("-c")
    until("the accounts", lambda: users[-1] in run("sshare", "-anP").stdout, "slurmctld")
    for node in set(run("sinfo", "-ahN", "-o%N").stdout.split()):
        launch(f"slurmd-{node}", "slurmd", "-D", "-N", node)
    until("the nodes", lambda: node_states() == {"idle"}, "slurmctld")
