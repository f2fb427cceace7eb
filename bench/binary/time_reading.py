"""Runs programs that read one binary in turn, and prints each one's best time and peak memory.

usage: time_reading.py BINARY PROGRAM...
"""

import os
import subprocess
import sys
import time

ROUNDS = 15


def measure(program: str, binary: str) -> tuple[float, float, float]:
    """Returns wall seconds, CPU seconds and peak resident MiB."""
    start = time.perf_counter()
    process = subprocess.Popen([program, binary], stdout=subprocess.DEVNULL)
    _, status, usage = os.wait4(process.pid, 0)
    process.returncode = status
    if status:
        sys.exit(f"{program} failed")
    return time.perf_counter() - start, usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1024


if __name__ == "__main__":
    programs = sys.argv[2:]
    rounds = [[measure(program, sys.argv[1]) for program in programs] for _ in range(ROUNDS)]
    for program, samples in zip(programs, zip(*rounds, strict=True), strict=True):
        wall, cpu, memory = (min(column) for column in zip(*samples, strict=True))
        print(f"{program}: {wall * 1e3:.0f} ms, {cpu * 1e3:.0f} ms of CPU, {memory:.1f} MiB")
