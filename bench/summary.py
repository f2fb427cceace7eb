"""Run every benchmark that has a peer, and list the worst ratios first. Above 1, tupelo is faster.

Each benchmark's own output is kept in BUILD/bench/results, and one that is there is not run again.
"""

import argparse
import json
import re
import statistics
import subprocess
import sys
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

HERE = Path(__file__).parent
ARRAY_SETS = "workloads", "programs", "families"
GO_SETS = "kernels", "programs", "applications", "utilities"
CONTRACTIONS = "matmul", "matvec", "conv", "fir"
BUSY = 0.25  # of the arithmetic peak: work that threads should speed up

Ratio = tuple[str, str, float]  # a feature, a case, and the peer's time over ours
Rows = list[dict[str, Any]]


@dataclass(frozen=True)
class Bench:
    build: Path

    @property
    def tupelo(self) -> Path:
        return self.build / "tupelo"

    def output(self, name: str, *command: str | Path) -> str:
        kept = self.build / "bench" / "results" / f"{name}.txt"
        if not kept.exists():
            print("running", *command, file=sys.stderr)
            done = subprocess.run(command, stdout=subprocess.PIPE, text=True, check=True)
            kept.parent.mkdir(parents=True, exist_ok=True)
            kept.write_text(done.stdout)
        return kept.read_text()

    def script(self, name: str, path: str, *args: str | Path) -> dict[str, Rows]:
        text = self.output(name, sys.executable, HERE / path, "--tupelo", self.tupelo, *args)
        return dict(json.loads(text))

    def arrays(self, group: str, size: str) -> Rows:
        given = "--workloads", HERE / f"xla/{group}.py", "--size", size, "--json"
        return self.script(f"xla-{group}-{size}", "xla/compare.py", *given)["workloads"]

    def costs(self, group: str, size: str) -> Rows:
        given = "--workloads", HERE / f"xla/{group}.py", "--size", size
        return self.script(f"costs-{group}-{size}", "xla/costs.py", *given)["workloads"]

    def go(self, group: str, size: str, *more: str) -> Rows:
        given = "--kernels", HERE / "go" / group, "--size", size, "--json"
        name = f"go-{group}-{size}{''.join(more)}"
        return self.script(name, "go/time_kernels.py", *given, *more)["kernels"]

    def peak(self, *footprint: int) -> float:
        words = [str(size) for size in footprint]
        name = "-".join(["peak", *words])
        return float(self.output(name, self.build / "bench" / "peak", *words))


def array_ratios(bench: Bench) -> Iterator[Ratio]:
    for group in ARRAY_SETS:
        for size, kind in ("small", "net"), ("large", "run"):
            for row in bench.arrays(group, size):
                name, feature = row["name"], f"JAX {group}"
                if group == "families":
                    feature = "Contractions" if name.startswith(CONTRACTIONS) else "Data movement"
                yield f"{feature}, {size}", name, row["ratios"][kind]
                yield f"Cold compile, {group}", f"{name}, {size}", row["ratios"]["compile"]


def start_ratios(bench: Bench) -> Iterator[Ratio]:
    for size in "small", "large":
        rows = zip(bench.arrays("workloads", size), bench.costs("workloads", size), strict=True)
        for peer, row in rows:
            name = row["name"]
            yield "Warm compile", f"{name}, {size}", peer["xla"]["compile_ms"] / row["warm_ms"]
            for cache in ("cold", "warm") if size == "small" else ():
                yield f"New process, {cache}", name, row["jax"]["ms"] / row[cache]["ms"]
                yield f"Its memory, {cache}", name, row["jax"]["mb"] / row[cache]["mb"]


def length_ratios(bench: Bench) -> Iterator[Ratio]:
    for short, long in zip(*(bench.arrays("lengths", s) for s in ("small", "large")), strict=True):
        growth = long["tupelo"]["compile_ms"] / short["tupelo"]["compile_ms"]
        yield "Compiling, beside linear growth", long["name"], 10 / growth


def go_ratios(bench: Bench) -> Iterator[Ratio]:
    for group in GO_SETS:
        for size, *more in ("small",), ("large",), ("large", "--reassociate"):
            for row in bench.go(group, size, *more):
                yield f"Go {group}, {' '.join([size, *more])}", row["kernel"], row["ratio"]


def library_ratios(bench: Bench) -> Iterator[Ratio]:
    table = bench.output("types", sys.executable, HERE / "types/beside_go.py", bench.build)
    for name, ratio in re.findall(r"^(.*?) +[\d.]+ +[\d.]+ +([\d.]+)x$", table, re.MULTILINE):
        yield "Types", name, float(ratio)
    beside_llvm = bench.output("ssa", bench.build / "bench" / "ssa-llvm")
    yield "SSA library", "building and passes", float(beside_llvm.split()[-1])
    times = bench.output("std", "sh", HERE / "go/whole_library.sh", bench.tupelo)
    first, go, second = (float(wall) for wall in re.findall(r"^([\d.]+) s,", times, re.MULTILINE))
    yield "Reading Go", "check std", go / min(first, second)


def shares_of_peak(bench: Bench) -> Iterator[tuple[str, float, float, float]]:
    """Each large program's shares of the two peaks, and for arrays its gain from threads."""
    for group in ARRAY_SETS:
        for row in bench.costs(group, "large"):
            rate = 1e6 / row["best_us"]
            # XLA counts a running sum as a whole sum for each element, which nothing computes.
            operations = 0 if row["name"].startswith("scan") else row["float32_operations"]
            yield (
                row["name"],
                rate * row["bytes"] / bench.peak(row["footprint"]),
                rate * operations / bench.peak(),
                row["one_thread_us"] / row["best_us"],
            )
    for group in GO_SETS:
        for row in bench.go(group, "large"):
            yield row["kernel"], 1e6 / row["run_us"] * row["bytes"] / bench.peak(row["bytes"]), 0, 0


def features(bench: Bench) -> dict[str, dict[str, float]]:
    found: dict[str, dict[str, float]] = defaultdict(dict)
    for source in array_ratios, start_ratios, length_ratios, go_ratios, library_ratios:
        for feature, case, ratio in source(bench):
            found[feature][case] = ratio
    for name, _, arithmetic, gain in shares_of_peak(bench):
        if arithmetic >= BUSY:
            found["All threads over one"][name] = gain
    return found


def report(bench: Bench) -> None:
    found = features(bench)
    print(f"{'':34}{'cases':>6}{'mean':>8}{'median':>8}   the worst (the mean is geometric)")
    for feature, cases in sorted(found.items(), key=lambda item: min(item[1].values())):
        mean, median = statistics.geometric_mean(cases.values()), statistics.median(cases.values())
        worst = (f"{cases[case]:.2f} {case}" for case in sorted(cases, key=cases.__getitem__)[:3])
        print(f"{feature:34}{len(cases):6}{mean:8.2f}{median:8.2f}   {'; '.join(worst)}")
    print(f"\nOf the peaks: reading as many bytes, and {bench.peak() / 1e9:.0f} GFLOPS")
    for name, memory, arithmetic, _ in sorted(shares_of_peak(bench), key=lambda s: max(s[1:3])):
        print(f"{name:34}{memory:6.0%}" + (f"{arithmetic:8.0%}" if arithmetic else ""))


def draw(bench: Bench, path: Path) -> None:
    from matplotlib import pyplot, ticker

    shown = {
        feature: list(cases.values())
        for feature, cases in features(bench).items()
        if feature.endswith(("small", "large")) or feature == "Cold compile, workloads"
    }
    figure, axes = pyplot.subplots(figsize=(8, 0.33 * len(shown) + 0.9), layout="constrained")
    for row, ratios in enumerate(shown[feature] for feature in sorted(shown)):
        colours = ["#c4452d" if ratio < 1 else "#2a6fb0" for ratio in ratios]
        axes.scatter(ratios, [row] * len(ratios), c=colours, alpha=0.6, linewidths=0)
        axes.scatter(statistics.median(ratios), row, c="black", marker="|", s=220)
    axes.axvline(1, color="grey", linewidth=1)
    axes.set_yticks(range(len(shown)), sorted(shown))
    axes.invert_yaxis()
    axes.set_xscale("log")
    axes.xaxis.set_major_locator(ticker.LogLocator(subs=(1, 2, 5)))
    axes.xaxis.set_major_formatter("{x:g}")
    axes.set_xlabel("The time of XLA or go build over tupelo's: each case, and the median")
    axes.spines[["top", "right"]].set_visible(False)
    figure.savefig(path, dpi=120)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("build", type=Path, help="the build folder")
    parser.add_argument("--chart", type=Path, metavar="FILE", help="also draw; needs matplotlib")
    options = parser.parse_args()
    report(Bench(options.build))
    if options.chart:
        draw(Bench(options.build), options.chart)


if __name__ == "__main__":
    main()
