#!/usr/bin/env python3
"""Time programs that allocate, and measure their peak memory, beside `go build`'s binaries.

Both sides are whole processes. tupelo's includes reading the source, with a warm code cache."""

import argparse
import os
import subprocess
import tempfile
import time
from dataclasses import dataclass
from pathlib import Path

PROGRAM_DIRECTORY = Path(__file__).resolve().parent / "heap"


@dataclass
class Measurement:
    seconds: float
    cpu_seconds: float
    peak_mib: float
    output: bytes


def measure(command: list[str]) -> Measurement:
    start = time.perf_counter()
    with subprocess.Popen(command, stderr=subprocess.PIPE) as process:
        output = process.stderr.read() if process.stderr else b""
        _, status, usage = os.wait4(process.pid, 0)
    if status:
        raise SystemExit(f"{command} failed: {output.decode(errors='replace')}")
    cpu_seconds = usage.ru_utime + usage.ru_stime
    return Measurement(time.perf_counter() - start, cpu_seconds, usage.ru_maxrss / 1024, output)


def compare(source: Path, tupelo: str, repeat_count: int, directory: str) -> str:
    binary = f"{directory}/{source.stem}"
    subprocess.run(["go", "build", "-o", binary, source], check=True)
    command = [tupelo, "run", str(source), "--cache-dir", f"{directory}/cache"]
    measure(command)
    pairs = [(measure([binary]), measure(command)) for _ in range(repeat_count)]
    if any(go.output != ours.output for go, ours in pairs):
        raise SystemExit(f"{source.name}: the output differs from Go's")
    go, ours = (min(side, key=lambda run: run.seconds) for side in zip(*pairs, strict=True))
    return (
        f"| {source.stem} | {go.seconds:.2f} | {ours.seconds:.2f} "
        f"| {go.seconds / ours.seconds:.2f} "
        f"| {go.cpu_seconds / ours.cpu_seconds:.2f} | {go.peak_mib:.0f} | {ours.peak_mib:.0f} |"
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--tupelo", required=True)
    parser.add_argument("--repeat", type=int, default=3)
    parser.add_argument("programs", nargs="*", type=Path)
    options = parser.parse_args()
    print("| Program | Go, s | tupelo, s | Ratio | Ratio of CPU time | Go, MiB | tupelo, MiB |")
    print("| --- | ---: | ---: | ---: | ---: | ---: | ---: |")
    with tempfile.TemporaryDirectory() as directory:
        for source in options.programs or sorted(PROGRAM_DIRECTORY.glob("*.go")):
            print(compare(source, options.tupelo, options.repeat, directory), flush=True)


if __name__ == "__main__":
    main()
