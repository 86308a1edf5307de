"""Runs commands and watches daemons, inside a lab that has covered /run."""
import shlex
import subprocess
import sys
import time
from pathlib import Path
from typing import Callable, NoReturn, Optional

HOME = Path("/run/home")  # where commands start; every user may write there

daemons: dict[str, "subprocess.Popen[bytes]"] = {}


def run(*argv: object, user: Optional[str] = None, text: str = "") -> "subprocess.CompletedProcess[str]":
    become = ["setpriv", "--reuid", user, "--regid", user, "--init-groups", "env", f"USER={user}"] if user else []
    return subprocess.run([*become, *map(str, argv)], input=text, capture_output=True, text=True, cwd=HOME)


def must(*argv: object) -> None:
    done = run(*argv)
    if done.returncode:
        sys.exit(f"{shlex.join(map(str, argv))} failed: {done.stdout}{done.stderr}")


def give_up(problem: str, daemon: str) -> NoReturn:
    sys.exit(f"{problem}; the log of {daemon} ends:\n" + run("tail", f"/run/{daemon}.log").stdout)


def check_daemons() -> None:
    for name, process in daemons.items():
        if process.poll() is not None:
            give_up(f"{name} ended with status {process.returncode}", name)


def until(what: str, holds: Callable[[], object], daemon: str) -> None:
    """Asks less and less often. Gives up, with the end of a log, if a daemon ends or two minutes pass."""
    deadline, pause = time.monotonic() + 120, 0.1
    while not holds():
        check_daemons()
        if time.monotonic() > deadline:
            give_up(f"gave up waiting for {what}", daemon)
        time.sleep(pause)
        pause = min(pause * 1.5, 1)


def launch(name: str, *argv: str, port: Optional[int] = None) -> None:
    """Waits for the port without a client, which may spend many seconds on a daemon that has died."""
    with open(f"/run/{name}.log", "a") as log:
        daemons[name] = subprocess.Popen(argv, stdin=subprocess.DEVNULL, stdout=log, stderr=log, cwd="/run")
    if port:
        until(name, lambda: f":{port:04X} 00000000:0000 0A" in Path("/proc/net/tcp").read_text(), name)


def stop(name: str) -> None:
    process = daemons.pop(name)
    process.terminate()
    until(f"{name} to end", lambda: process.poll() is not None, name)
