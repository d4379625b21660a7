"""The time and peak memory of one command, for the benchmarks."""

import os
import subprocess
import sys
import time
from collections.abc import Iterable, Sequence
from typing import NamedTuple


class Usage(NamedTuple):
    cpu: float
    wall: float
    mebibytes: float

    def __str__(self) -> str:
        return f"{self.cpu:.1f} s of CPU, {self.wall:.1f} s in all, {self.mebibytes:.0f} MiB"


def measure(command: Sequence[object], stdin: Iterable[bytes] = ()) -> Usage:
    """A child's peak memory is never reported below its parent's, so keep the caller small."""
    words, start = list(map(str, command)), time.perf_counter()
    with subprocess.Popen(words, stdin=subprocess.PIPE) as process:
        assert process.stdin
        with process.stdin:
            process.stdin.writelines(stdin)
        _, status, usage = os.wait4(process.pid, 0)
    if status:
        sys.exit(f"failed: {' '.join(words)}")
    return Usage(usage.ru_utime + usage.ru_stime, time.perf_counter() - start, usage.ru_maxrss / 1024)
