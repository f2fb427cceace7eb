"""Compares what tupelo reads from Go binaries with what it computes from their source.

usage: check_against_source.py TUPELO GOROOT BINARY...
"""

import json
import os
import subprocess
import sys


def run_tupelo(tupelo: str, goroot: str, *arguments: str) -> str:
    environment = {**os.environ, "GOROOT": goroot}
    command = [tupelo, *arguments]
    return subprocess.run(command, env=environment, capture_output=True, text=True).stdout


def index_rows(table: str) -> dict[str, str]:
    rows = (line.partition("\t") for line in table.splitlines())
    return {name: columns for name, _, columns in rows}


def ignore_empty_parameters(rows: dict[str, str]) -> dict[str, str]:
    """Before Go 1.22, DWARF omits or misplaces parameters of size zero, which share an offset."""
    split = {name: columns.partition("\t") for name, columns in rows.items()}
    return {
        name: " ".join(sorted({*parameters.split(), "@0"} - {"-"})) + "\t" + rest
        for name, (parameters, _, rest) in split.items()
    }


def count_differences(label: str, actual: dict[str, str], expected: dict[str, str]) -> int:
    shared = [name for name in actual if name in expected and "?" not in actual[name]]
    different = [name for name in shared if actual[name] != expected[name]]
    for name in different[:5]:
        print(f"  {name}: binary {actual[name]!r}, source {expected[name]!r}")
    print(f"{label}: {len(actual)} read, {len(shared)} also in source, {len(different)} differ")
    return len(different) + (not shared)


def check_binary(tupelo: str, goroot: str, path: str) -> int:
    header = run_tupelo(tupelo, goroot, "layout", "--binary", path, "--type", "g")
    target = ["--arch", header.split(", ")[1]]
    layouts = index_rows(run_tupelo(tupelo, goroot, "layout", "--tsv", "--binary", path))
    source = index_rows(run_tupelo(tupelo, goroot, "layout", "--tsv", *target, "std"))
    failures = count_differences(f"{path}: types", layouts, source)
    failures += sum(columns.startswith("error") for columns in layouts.values())
    if "without DWARF" in header:
        return failures
    # An assembly function's signature comes from source, and its wrapper has the same name.
    listing = json.loads(run_tupelo(tupelo, goroot, "abi", "--json", "--binary", path))
    assembly = {function["input"] for function in listing if function.get("from_source")}
    calls = index_rows(run_tupelo(tupelo, goroot, "abi", "--tsv", "--binary", path))
    calls = {name: columns for name, columns in calls.items() if name not in assembly}
    packages = ["bufio", "fmt", "net/http", "os", "reflect", "strconv", "time", "crypto/tls"]
    source = index_rows(run_tupelo(tupelo, goroot, "abi", "--tsv", *target, *packages))
    if int(header.split(".")[1]) < 22:
        calls, source = ignore_empty_parameters(calls), ignore_empty_parameters(source)
    return failures + count_differences(f"{path}: functions", calls, source)


if __name__ == "__main__":
    sys.exit(sum(check_binary(sys.argv[1], sys.argv[2], path) for path in sys.argv[3:]) > 0)
