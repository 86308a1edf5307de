"""Calls one of the labs that are shell scripts."""
import subprocess
import sys
from pathlib import Path


class LabScript:
    def __init__(self, name: str) -> None:
        self.path = Path(__file__).resolve().with_name(name)

    def __call__(self, *arguments: object) -> "subprocess.CompletedProcess[str]":
        return subprocess.run([self.path, *map(str, arguments)], stdin=subprocess.DEVNULL, capture_output=True, text=True,
                              errors="replace", cwd="/")

    def must(self, *arguments: object) -> None:
        done = self(*arguments)
        if done.returncode:
            sys.exit(f"{arguments[-1]}: {done.stdout}{done.stderr}")
