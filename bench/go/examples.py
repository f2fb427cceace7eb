#!/usr/bin/env python3
"""Run the standard library's examples with tupelo, and compare with the output that each states."""

import argparse
import os
import re
import subprocess
import sys
import tempfile
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

EXAMPLE = re.compile(r"^func (Example\w*)\(\) \{\n(.*?)^\}", re.M | re.S)
OUTPUT = re.compile(r"^\s*// (Unordered o|O)utput:(.*(?:\n\s*//.*)*)", re.M)
REFUSED = 3
EXAMPLE_TIME_ZONE = "America/Los_Angeles"  # package time's tests make it the local one
NEED_OTHER_FILES = ("context", "cookiejar")


def lines_of(text: str) -> list[str]:
    return [line.strip() for line in text.strip().split("\n")]


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("tupelo")
    parser.add_argument("--device", default="interp")
    args = parser.parse_args()
    source = Path(subprocess.check_output(["go", "env", "GOROOT"], text=True).strip(), "src")
    cases = []
    for path in sorted(source.rglob("example*_test.go")):
        text = path.read_text()
        if re.search(r"^package \w+_test$", text, re.M) and not re.search(
            r"go:build|go:embed|internal/|/cmd/", text + str(path)
        ):
            cases += [
                (path, name, stated)
                for name, body in EXAMPLE.findall(text)
                if (stated := OUTPUT.search(body))
            ]

    def judge(case: tuple[Path, str, re.Match[str]]) -> str:
        path, name, stated = case
        with tempfile.NamedTemporaryFile(suffix=".go") as copy:
            Path(copy.name).write_bytes(path.read_bytes())
            command = [
                args.tupelo,
                "run",
                copy.name,
                "--func",
                name,
                "--device",
                args.device,
                "--timeout",
                "20",
            ]
            run = subprocess.run(
                command,
                capture_output=True,
                text=True,
                errors="replace",
                check=False,
                env=os.environ | {"TZ": EXAMPLE_TIME_ZONE},
            )
        if run.returncode == REFUSED:
            return "refused"
        if ": undefined: " in run.stderr and path.parent.name in NEED_OTHER_FILES:
            return "skipped"
        want, got = lines_of(re.sub(r"(?m)^\s*//", "", stated[2])), lines_of(run.stdout)
        if not run.returncode and (
            want == got if stated[1] == "O" else sorted(want) == sorted(got)
        ):
            return "passed"
        differences = [pair for pair in zip(want, got, strict=False) if pair[0] != pair[1]]
        print(f"{path.relative_to(source)} {name}: {run.stderr[:200] or differences[:1]}")
        return "failed"

    with ThreadPoolExecutor(2) as pool:
        counts = Counter(pool.map(judge, cases))
    print(
        ", ".join(
            f"{counts[verdict]} {verdict}" for verdict in ("passed", "refused", "skipped", "failed")
        )
    )
    return 1 if counts["failed"] else 0


if __name__ == "__main__":
    sys.exit(main())
