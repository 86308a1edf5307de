"""Runs the dashboard in a pseudo-terminal, and times its frames."""

import fcntl
import os
import select
import signal
import struct
import termios
import time
from pathlib import Path
from typing import NamedTuple

COLUMNS, ROWS = 160, 50
QUIET = 0.01  # seconds of silence after which a sleeping program's frame is complete
PATIENCE = 10  # seconds


class Cost(NamedTuple):
    """In milliseconds."""

    wall: float
    cpu: float


def cpu_seconds(pid: int) -> float:
    # What clock_getcpuclockid() gives on Linux; Python does not wrap it.
    return time.clock_gettime(~pid << 3 | 2)


class Dashboard:
    def __init__(self, command: list[str], environment: dict[str, str]) -> None:
        self.fd, inner = os.openpty()
        fcntl.ioctl(inner, termios.TIOCSWINSZ, struct.pack("4H", ROWS, COLUMNS, 0, 0))
        streams = [(os.POSIX_SPAWN_DUP2, inner, fd) for fd in range(3)]
        self.started = time.perf_counter()
        self.pid = os.posix_spawn(command[0], command, environment, file_actions=streams)
        os.close(inner)

    def _is_asleep(self) -> bool:
        return Path(f"/proc/{self.pid}/stat").read_text().rpartition(") ")[2][0] == "S"

    def await_frame(self, text: str = "") -> float:
        """Reads until `text` is drawn and the program rests. Gives the time of the last byte."""
        output, last = b"", time.perf_counter()
        while time.perf_counter() - last < PATIENCE:
            asleep = self._is_asleep()
            if select.select([self.fd], [], [], QUIET)[0]:
                output += os.read(self.fd, 1 << 16)
                last = time.perf_counter()
            elif asleep and output and text.encode() in output:
                return last
        raise TimeoutError(f"no frame with {text!r} came; the output ended with {output[-300:]!r}")

    def press(self, key: str) -> Cost:
        """The key must change the screen."""
        cpu, sent = cpu_seconds(self.pid), time.perf_counter()
        os.write(self.fd, key.encode())
        try:
            drawn = self.await_frame()
        except TimeoutError as error:
            raise TimeoutError(f"the key {key!r} drew nothing") from error
        return Cost((drawn - sent) * 1000, (cpu_seconds(self.pid) - cpu) * 1000)

    def close(self) -> float:
        """Gives the CPU milliseconds of the whole run, with those of the program's children."""
        os.kill(self.pid, signal.SIGTERM)
        usage = os.wait4(self.pid, 0)[2]
        os.close(self.fd)
        return float(usage.ru_utime + usage.ru_stime) * 1000
