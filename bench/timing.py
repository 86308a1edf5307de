"""Times whole processes, with their output thrown away."""

import os
import subprocess
import time
from collections.abc import Callable, Mapping
from statistics import median
from typing import NamedTuple

from terminal import cpu_seconds

Command = list[str]


class Time(NamedTuple):
    """In milliseconds."""

    wall: float
    own_cpu: float  # without that of the processes that it starts


def side_by_side(commands: list[Command], env: Mapping[str, str]) -> Time:
    """Statuses up to 1 pass: --fit gives 1 for a request that must wait."""
    silence = [(os.POSIX_SPAWN_OPEN, fd, os.devnull, os.O_RDWR, 0) for fd in range(3)]
    started, cpu = time.perf_counter(), 0.0
    pids = [os.posix_spawnp(each[0], each, env, file_actions=silence) for each in commands]
    for pid, command in zip(pids, commands):
        os.waitid(os.P_PID, pid, os.WEXITED | os.WNOWAIT)
        cpu += cpu_seconds(pid)
        if os.waitstatus_to_exitcode(os.waitpid(pid, 0)[1]) not in (0, 1):
            raise RuntimeError(f"{' '.join(command)[:200]} failed")
    return Time((time.perf_counter() - started) * 1000, cpu * 1000)


def in_turns(rounds: int, *tasks: Callable[[], Time]) -> list[Time]:
    """Each task's medians. They take turns, so that a change in the machine's load falls on all."""
    results = [[task() for task in tasks] for _ in range(rounds)]
    return [Time(*(median(column) for column in zip(*times))) for times in zip(*results)]


class Footprint(NamedTuple):
    milliseconds: float
    megabytes: float  # resident, at the peak


def footprint(command: Command, env: Mapping[str, str]) -> Footprint:
    """By GNU time: a child of Python's would inherit Python's peak."""
    started = time.perf_counter()
    report = subprocess.run(
        ["time", "--format", "%M", *command],
        env=env,
        stdout=subprocess.DEVNULL,
        stderr=subprocess.PIPE,
    )
    if report.returncode not in (0, 1):
        raise RuntimeError(f"{' '.join(command)} failed: {report.stderr!r}")
    kibibytes = int(report.stderr.split()[-1])
    return Footprint((time.perf_counter() - started) * 1000, kibibytes * 1024 / 1e6)


def verdict(met: bool) -> str:
    return "met" if met else "MISSED"
