"""Check and time generated C against `tupelo run`, from the C alone.

Each folder holds module.mlir and a0.npy, a1.npy, ..., as bench/xla/compare.py --export writes them.
With --go FILE, the functions of that file that inputs.py beside it names are run as well.
The C must compile without a warning, and give the bits that `tupelo run` gives or be close to them.
"""

import argparse
import json
import runpy
import shlex
import subprocess
import tempfile
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np

# Reads the arguments, calls once, writes results and arguments back, and prints the best time.
DRIVER = r"""
#include <stdio.h>
#include <stdlib.h>
#include <time.h>
#include "f.h"
static struct { void *at; int64_t length, capacity; size_t size; } in[64], out[64];
static const void *args[64];
static void *results[64];
/* On a cache line for timing, as tupelo's own buffers are, and otherwise off one. */
static void *room(size_t size) {
    return (void *)((((uintptr_t)calloc(1, size + 128) + 63) & -64) + (SECONDS > 0 ? 0 : 8));
}
static void take(int i, size_t size, int64_t length) {
    char name[16];
    sprintf(name, "in%d", i);
    in[i].at = room(in[i].size = size);
    in[i].length = in[i].capacity = length;
    if (fread(in[i].at, 1, size, fopen(name, "rb")) != size) exit(3);
    args[i] = length < 0 ? in[i].at : (void *)&in[i];
}
static void give(const char *role, int i, const void *at, size_t size) {
    char name[16];
    sprintf(name, "%s%d.out", role, i);
    fwrite(at, 1, size, fopen(name, "wb"));
}
static double now(void) {
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return (double)time.tv_sec + (double)time.tv_nsec / 1e9;
}
int main(void) {
    void *workspace = (char *)malloc(f_workspace_size() + 1) + 1;
    BEFORE
    if (f_run(args, results, workspace)) return 2;
    AFTER
    double best = 1e9;
    for (double start = now(), last = start; last - start < SECONDS;) {
        int calls = 0;
        do calls += !f_run(args, results, workspace); while (calls % 4 || now() - last < 1e-3);
        double each = (now() - last) / calls;
        best = each < best ? each : best;
        last = now();
    }
    printf("%f\n", best * 1e6);
    (void)out;
    return 0;
}
"""

Case = tuple[str, list[str], list[Any], bool]


def call(command: list[str], folder: Path) -> str:
    done = subprocess.run(command, cwd=folder, capture_output=True, text=True, check=False)
    if done.returncode:
        raise RuntimeError(f"{command[0]}: status {done.returncode}: {done.stderr[:600]}")
    return done.stdout


def cases(options: argparse.Namespace) -> Iterator[Case]:
    for folder in options.folders:
        count = len(list(folder.glob("a*.npy")))
        args = [np.load(folder / f"a{i}.npy") for i in range(count)]
        yield folder.name, [str(folder.resolve() / "module.mlir")], args, False
    if options.go:
        for name, make in runpy.run_path(str(options.go.with_name("inputs.py")))["CASES"].items():
            args = make(np.random.default_rng(1), 4099)
            yield name, [str(options.go.resolve()), "--func", name], args, True


def write_driver(folder: Path, args: list[Any], wanted: list[Any], is_go: bool) -> None:
    header = (folder / "f.h").read_text()
    members = [header.split(f"struct f_{role}s {{")[1].split("}")[0] for role in ("arg", "result")]
    arg_types, result_types = ([line.split()[0] for line in m.split(";")[:-1]] for m in members)
    before, after = [], []
    for i, arg in enumerate(args):
        is_slice = is_go and isinstance(arg, np.ndarray)
        scalar = {"float": "f4", "double": "f8"}.get(arg_types[i], arg_types[i].removesuffix("_t"))
        data = np.asarray(arg, None if isinstance(arg, np.ndarray) else scalar).tobytes()
        (folder / f"in{i}").write_bytes(data)
        before.append(f"take({i}, {len(data)}, {len(arg) if is_slice else -1});")
        after.append(f'give("arg", {i}, in[{i}].at, in[{i}].size);')
    for i, result in enumerate(wanted):
        before.append(f"results[{i}] = room(F_RESULT{i}_BYTES);")
        at = f"*(void **)results[{i}]" if result_types[i].endswith("slice") else f"results[{i}]"
        after.append(f'give("", {i}, {at}, {result.nbytes});')
    text = DRIVER.replace("BEFORE", "\n".join(before)).replace("AFTER", "\n".join(after))
    (folder / "driver.c").write_text(text)


def check(options: argparse.Namespace, case: Case, folder: Path) -> str:
    _, program, args, is_go = case
    tupelo = str(options.tupelo.resolve())
    words = []
    for i, arg in enumerate(args):
        np.save(folder / f"a{i}.npy", arg)
        words.append(f"a{i}.npy" if isinstance(arg, np.ndarray) else str(arg))
    call([tupelo, "run", *program, *words, "--out", "wanted"], folder)
    call([tupelo, "aot", *program, "--name", "f", "-o", ".", *shlex.split(options.aot)], folder)
    wanted = {path.stem: np.load(path) for path in (folder / "wanted").iterdir()}
    count = sum(name.isdigit() for name in wanted)
    write_driver(folder, args, [wanted[str(i)] for i in range(count)], is_go)
    flags = ["-Wall", "-Wextra", "-Werror", f"-DSECONDS={0.3 if options.time else 0}"]
    call([*shlex.split(options.cc), *flags, "f.c", "driver.c", "-lm", "-o", "driver"], folder)
    micros = float(call([*shlex.split(options.runner), "./driver"], folder))
    verdict = "same"
    for name, value in wanted.items():
        data = (folder / f"{name}.out").read_bytes()
        if data == value.tobytes():
            continue
        got = np.frombuffer(data, value.dtype).reshape(value.shape)
        if value.dtype.kind != "f" or not np.abs(got - value).max() <= 1e-3 * np.abs(value).max():
            raise RuntimeError(f"{name} differs")
        verdict = "close"
    if not options.time:
        return verdict
    timed = json.loads(call([tupelo, "bench", *program, *words, "--json", "--threads=1"], folder))
    return f"{verdict}, {micros / timed['best_us']:.2f} times the time of tupelo run"


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folders", nargs="*", type=Path)
    parser.add_argument("--go", type=Path)
    parser.add_argument("--tupelo", type=Path, default=Path("build/tupelo"))
    parser.add_argument("--cc", default="cc -O2 -march=native")
    parser.add_argument("--runner", default="", help="such as qemu-aarch64")
    parser.add_argument("--aot", default="", help="more options for tupelo aot")
    parser.add_argument("--time", action="store_true", help="on one thread")
    options = parser.parse_args()
    failures = 0
    for case in cases(options):
        with tempfile.TemporaryDirectory() as folder:
            try:
                print(f"{case[0]}: {check(options, case, Path(folder))}", flush=True)
            except RuntimeError as error:
                print(f"{case[0]}: FAILED: {error}", flush=True)
                failures += 1
    return int(failures > 0)


if __name__ == "__main__":
    raise SystemExit(main())
