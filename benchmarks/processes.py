"""Running a command, and what it cost."""

import os
import subprocess
import sys
import time
from pathlib import Path
from typing import NamedTuple

PEERS = Path(__file__).parent / "peers"
"""Scripts that run in an environment of their own."""


class Cost(NamedTuple):
    wall: float
    cpu: float
    """Of the process and the children that it waited for."""
    megabytes: float
    """The peak of the largest of them."""

    def __str__(self) -> str:
        return f"{self.wall:7.2f} s, {self.cpu:7.2f} s of CPU, {self.megabytes:5.0f} MB"


def parakh(workspace: Path, *arguments: object) -> list[str]:
    return [sys.executable, "-m", "parakh", "-C", str(workspace), *map(str, arguments)]


def cost(command: list[str]) -> Cost:
    started = time.perf_counter()
    with subprocess.Popen(command, stdout=subprocess.DEVNULL) as process:
        _, status, usage = os.wait4(process.pid, 0)
    if status:
        raise subprocess.CalledProcessError(status, command)
    return Cost(time.perf_counter() - started, usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1024)
