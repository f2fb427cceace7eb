#!/usr/bin/env python3
"""Compare verdicts with go/types, on the errorcheck programs or on mutants of valid ones."""

import argparse
import random
import re
import subprocess
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

TOKEN = re.compile(
    r"//[^\n]*|/\*.*?\*/|\"(?:\\.|[^\"\\\n])*\"|`[^`]*`"
    r"|'(?:\\.|[^'\\])*'|[\w.]*\d[\w.]*|\w+|[-+*/%&|^<>=!:]+",
    re.S,
)
WORDS = """nil 0 1.5 -1 true "" _ int uint8 float32 string any error []int *int iota len new make
1i struct{} 'a'""".split()
OPERATORS = "+ - * / % & | ^ << >> == != < && || = := += <- !".split()


def programs(test: Path, kind: str) -> list[Path]:
    header = re.compile(rf"// (?:{kind})\s*\n")
    found = (path for path in test.rglob("*.go") if path.is_file() and ".dir" not in str(path))
    return sorted(path for path in found if header.match(path.read_text(errors="replace")))


def mutate(text: str, rng: random.Random) -> str:
    tokens = [match for match in TOKEN.finditer(text) if not match[0].startswith(("//", "/*"))][2:]
    at = rng.randrange(len(tokens))
    old = tokens[at]
    nearby = [match[0] for match in tokens[max(0, at - 40) : at + 40] if match[0][0].isalnum()]
    if old[0] in OPERATORS:
        new = rng.choice(OPERATORS)
    else:
        new = rng.choice(
            [
                rng.choice(WORDS),
                rng.choice(nearby or WORDS),
                rng.choice("*&-") + old[0],
                f"({old[0]})",
            ]
        )
    return text[: old.start()] + new + text[old.end() :]


def compare(build: Path, tupelo: str, files: list[Path]) -> int:
    given = "".join(f"{path}\n" for path in files)
    lines = subprocess.run(
        [build / "go-verdicts"], input=given, stdout=subprocess.PIPE, text=True, check=True
    ).stdout

    def check(path: Path) -> subprocess.CompletedProcess[str]:
        return subprocess.run(
            [tupelo, "check", path], capture_output=True, text=True, errors="replace", check=False
        )

    invalid = rejected = wrongly = crashed = 0
    with ThreadPoolExecutor(2) as pool:
        for path, line, ours in zip(files, lines.splitlines(), pool.map(check, files), strict=True):
            theirs = line.partition("\t")[2]
            crash = (
                ours.returncode not in (0, 1, 3)
                or "Sanitizer" in ours.stderr
                or ".c:" in ours.stderr
            )
            invalid += bool(theirs)
            rejected += bool(theirs) and ours.returncode != 0
            wrongly += not theirs and ours.returncode == 1
            crashed += crash
            if crash or bool(theirs) != (ours.returncode != 0):
                print(
                    f"{path}\n  go/types: {theirs[:200]}\n  tupelo:   {ours.stderr[:400].strip()}"
                )
    print(
        f"rejected {rejected} of {invalid} invalid "
        f"and {wrongly} of {len(files) - invalid} valid; {crashed} crashes"
    )
    return 1 if crashed or rejected < 0.95 * invalid else 0


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("build", type=Path, help="the build folder")
    parser.add_argument("--tupelo", help="default: the one in the build folder")
    parser.add_argument(
        "--mutants", type=int, help="so many mutants instead of the errorcheck programs"
    )
    parser.add_argument("--seed", type=int, default=1)
    args = parser.parse_args()
    tupelo = args.tupelo or str(args.build / "tupelo")
    test = Path(subprocess.check_output(["go", "env", "GOROOT"], text=True).strip(), "test")
    if not args.mutants:
        return compare(args.build, tupelo, programs(test, "errorcheck"))
    rng = random.Random(args.seed)
    texts = [path.read_text(errors="replace") for path in programs(test, "run|compile")]
    texts = [
        text
        for text in texts
        if 400 < len(text) < 20000 and "go:" not in text and '"C"' not in text
    ]
    folder = Path(tempfile.mkdtemp(prefix="mutants"))
    files = [folder / f"m{index}.go" for index in range(args.mutants)]
    for path in files:
        path.write_text(mutate(rng.choice(texts), rng))
    return compare(args.build, tupelo, files)


if __name__ == "__main__":
    sys.exit(main())
