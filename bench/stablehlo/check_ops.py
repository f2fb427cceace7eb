"""Check each StableHLO op across its attributes against XLA or NumPy. The cases are in cases.py."""

import argparse
import collections
import fnmatch
import sys
import tempfile
from pathlib import Path

import jax
import runners
from cases import Case, all_cases
from jax.extend.mlir import ir
from jax.interpreters import mlir


def generic_form(text: str) -> str:
    with mlir.make_ir_context():
        module = ir.Module.parse(text)
        return str(module.operation.get_asm(print_generic_op_form=True, enable_debug_info=True))


def check(case: Case, options: argparse.Namespace, folder: Path) -> str | None:
    text, expected = case.prepare()
    paths = runners.save(folder, generic_form(text) if options.generic else text, case.args)
    if options.written:
        written = runners.invoke(options.tupelo, "dump", *paths, "--format", "stablehlo")
        results = runners.run_xla(written, case.args)
    else:
        results = runners.run_files(options.tupelo, options.device, paths)
    if len(results) != len(expected):
        return f"{len(results)} results, expected {len(expected)}"
    for index, (got, want) in enumerate(zip(results, expected, strict=True)):
        if fault := runners.difference(got, want, case.slack):
            return f"result {index}: {fault}"
    return None


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    add = parser.add_argument
    add("--tupelo", default="build/tupelo")
    add("--device", default="cpu")
    add("--only", default="*", help="a glob over the cases' names")
    add("--generic", action="store_true", help="give tupelo the generic form, with locations")
    add("--written", action="store_true", help="run what `dump --format stablehlo` writes, in XLA")
    add("--keep", type=Path, metavar="DIR", help="leave each case's files in DIR/NAME")
    options = parser.parse_args()

    jax.config.update("jax_enable_x64", True)
    jax.config.update("jax_embedded_constants_max_bytes", -1)
    tally: collections.Counter[str] = collections.Counter()
    for case in all_cases():
        if not fnmatch.fnmatch(case.name, options.only):
            continue
        with tempfile.TemporaryDirectory() as scratch:
            try:
                fault = check(case, options, (options.keep or Path(scratch)) / case.name)
                verdict = "wrong" if fault else "passed"
            except runners.Refused as error:
                verdict, fault = "refused", str(error)
            except RuntimeError as error:
                verdict, fault = "failed", str(error)
        tally[verdict] += 1
        if fault:
            print(f"{case.name}: {verdict}: {fault[:300]}", flush=True)
    return runners.report_verdicts(tally)


if __name__ == "__main__":
    sys.exit(main())
