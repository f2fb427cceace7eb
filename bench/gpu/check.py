"""Check and time tupelo on one GPU, from the directory that `make gpu-bundle` writes.

Steps run in order of importance. Each one's output is appended to the report as it is printed, so
an interrupted run keeps what it had. A step is killed when the total time limit is reached.
"""

import argparse
import os
import shutil
import signal
import subprocess
import sys
import sysconfig
import threading
import time
from pathlib import Path
from typing import TextIO

BUNDLE = Path(__file__).resolve().parent
TUPELO = str(BUNDLE / "tupelo")
JOB_COUNT = str(min(os.cpu_count() or 1, 12))
SANITIZER_TOOLS = "memcheck", "racecheck", "synccheck"

Command = list[str]


def list_steps(sample_size: int) -> dict[str, list[Command]]:
    """The commands of each step. Those of one step run concurrently."""
    python, device = sys.executable, ["--tupelo", TUPELO, "--device", "cuda"]
    cases = BUNDLE / "stablehlo-cases"
    suite = [python, "bench/stablehlo/suite.py", *device, "--cases", str(cases)]
    sanitizer = ["compute-sanitizer", "--error-exitcode=1", "--target-processes=all"]
    tests = ["./accel-tests", "--filter", "gpu*/*"]
    return {
        "devices": [[TUPELO, "devices"]],
        "tests": [[*tests, "--jobs", JOB_COUNT]],
        "suite": [[*suite, "--sample", str(sample_size), "--jobs", JOB_COUNT]] * cases.exists(),
        "workloads": [[python, "bench/xla/gpu.py", *device]],
        "models": [[python, "bench/models/compare_models.py", *device, "--jobs", JOB_COUNT]],
        "sanitizer": [
            [*sanitizer, f"--tool={tool}", *tests, "--jobs", "4"]
            for tool in SANITIZER_TOOLS
            if shutil.which("compute-sanitizer")
        ],
    }


def build_environment() -> dict[str, str]:
    """Add the directories of NVIDIA's Python wheels, where JAX finds NVRTC, cuBLAS and cuDNN."""
    wheels = sorted(Path(sysconfig.get_path("purelib")).glob("nvidia/*/lib"))
    directories = [os.environ.get("LD_LIBRARY_PATH", ""), *map(str, wheels)]
    return os.environ | {
        "LD_LIBRARY_PATH": ":".join(filter(None, directories)),
        "PYTHONUNBUFFERED": "1",
        "TUPELO": TUPELO,
        "TUPELO_CACHE_DIR": str(BUNDLE / "cache"),
    }


def write_line(report: TextIO, line: str) -> None:
    for stream in report, sys.stdout:
        stream.write(line)
        stream.flush()


def run_command(command: Command, deadline: float, report: TextIO, statuses: list[int]) -> None:
    with subprocess.Popen(
        command,
        cwd=BUNDLE,
        env=build_environment(),
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        text=True,
        errors="replace",
        start_new_session=True,
    ) as process:
        timer = threading.Timer(deadline - time.time(), os.killpg, (process.pid, signal.SIGKILL))
        timer.start()
        for line in process.stdout or ():
            write_line(report, line)
        statuses.append(process.wait())
        timer.cancel()


def run_step(commands: list[Command], deadline: float, report: TextIO) -> str:
    if not commands:
        return "skipped"
    if time.time() >= deadline:
        return "timed out"
    statuses: list[int] = []
    arguments = [(command, deadline, report, statuses) for command in commands]
    threads = [threading.Thread(target=run_command, args=each) for each in arguments]
    for thread in threads:
        thread.start()
    for thread in threads:
        thread.join()
    if statuses == [0] * len(commands):
        return "passed"
    return "timed out" if time.time() >= deadline else "FAILED"


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--report", type=Path, default=Path("report.txt"))
    parser.add_argument("--seconds", type=float, default=480, help="the total time limit")
    parser.add_argument("--sample", type=int, default=200, help="StableHLO programs to run")
    parser.add_argument("--only", action="append", choices=list(list_steps(0)), help="repeatable")
    options = parser.parse_args()

    deadline, verdicts = time.time() + options.seconds, {}
    with options.report.open("w") as report:
        for name, commands in list_steps(options.sample).items():
            if options.only and name not in options.only:
                continue
            start = time.time()
            write_line(report, f"== {name}\n")
            verdicts[name] = run_step(commands, deadline, report)
            write_line(report, f"== {name}: {verdicts[name]} in {time.time() - start:.0f} s\n")
    return int(any(verdict not in ("passed", "skipped") for verdict in verdicts.values()))


if __name__ == "__main__":
    sys.exit(main())
