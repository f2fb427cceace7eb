"""Check and time real programs against XLA: GPT-2, the gradient of a scan, a Gaussian process and
Fourier transforms. GPT-2 needs model.safetensors of openai-community/gpt2."""

import argparse
import json
import statistics
import sys
import tempfile
import time
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import Any, TypeAlias

import jax
import jax.numpy as jnp
import jax.scipy.linalg
import numpy as np
import runners
from runners import Array

LAYERS, HEADS = 12, 12
TOKENS = 64

Traced: TypeAlias = jax.Array
Program: TypeAlias = tuple[str, Callable[..., Any], str, list[Array]]

rng = np.random.default_rng(3)


def read_safetensors(path: Path) -> dict[str, Array]:
    data = np.fromfile(path, np.uint8)
    start = 8 + int(data[:8].view("<u8")[0])
    tensors = {}
    for name, about in json.loads(data[8:start].tobytes()).items():
        if name != "__metadata__" and not name.endswith(".attn.bias"):
            first, end = about["data_offsets"]
            elements = data[start + first : start + end].copy().view("<f4")
            tensors[name] = elements.reshape(about["shape"])
    return tensors


def gpt2(weights: dict[str, Any], tokens: Traced) -> Traced:
    def norm(x: Traced, name: str) -> Traced:
        scaled = (x - x.mean(-1, keepdims=True)) * jax.lax.rsqrt(x.var(-1, keepdims=True) + 1e-5)
        return scaled * weights[f"{name}.weight"] + weights[f"{name}.bias"]

    def dense(x: Traced, name: str) -> Traced:
        return x @ weights[f"{name}.weight"] + weights[f"{name}.bias"]

    batch, length = tokens.shape
    x = weights["wte.weight"][tokens] + weights["wpe.weight"][:length]
    for layer in (f"h.{i}" for i in range(LAYERS)):
        mixed = dense(norm(x, f"{layer}.ln_1"), f"{layer}.attn.c_attn")
        q, k, v = (part.reshape(batch, length, HEADS, -1) for part in jnp.split(mixed, 3, -1))
        scores = jnp.einsum("bqhd,bkhd->bhqk", q, k) / q.shape[-1] ** 0.5
        chances = jax.nn.softmax(jnp.where(jnp.tri(length, dtype=bool), scores, -1e9))
        heads = jnp.einsum("bhqk,bkhd->bqhd", chances, v).reshape(x.shape)
        x += dense(heads, f"{layer}.attn.c_proj")
        hidden = jax.nn.gelu(dense(norm(x, f"{layer}.ln_2"), f"{layer}.mlp.c_fc"))
        x += dense(hidden, f"{layer}.mlp.c_proj")
    return norm(x, "ln_f") @ weights["wte.weight"].T


def gpt2_programs(path: Path) -> Iterator[Program]:
    """One exported module, with a symbolic batch size, for both sizes."""
    weights = read_safetensors(path)

    def flat(*args: Traced) -> Traced:
        return gpt2(dict(zip(weights, args[:-1], strict=True)), args[-1])

    tokens = jax.ShapeDtypeStruct(jax.export.symbolic_shape(f"b, {TOKENS}"), np.int32)
    text = jax.export.export(jax.jit(flat))(*weights.values(), tokens).mlir_module()
    for batch in 1, 3:
        given = rng.integers(0, 50257, (batch, TOKENS), np.int32)
        yield f"gpt2, batch {batch}", flat, text, [*weights.values(), given]


def recurrent_loss(w: Traced, u: Traced, xs: Traced) -> Traced:
    def step(h: Traced, x: Traced) -> tuple[Traced, Traced]:
        h = jnp.tanh(h @ w + x @ u)
        return h, (h**2).mean()

    return jax.lax.scan(step, jnp.zeros((xs.shape[1], w.shape[0])), xs)[1].sum()


def gaussian_process(x: Traced, y: Traced, test: Traced) -> tuple[Traced, Traced]:
    """Ten gradient steps on the marginal likelihood, then the mean at the test points."""

    def kernel(theta: Traced, a: Traced, b: Traced) -> Traced:
        return jnp.exp(theta[0] - ((a[:, None] - b) ** 2).sum(-1) * jnp.exp(theta[1]))

    def solve(theta: Traced) -> tuple[Traced, Traced]:
        factor = jnp.linalg.cholesky(kernel(theta, x, x) + jnp.exp(theta[2]) * jnp.eye(len(x)))
        return factor, jax.scipy.linalg.cho_solve((factor, True), y)

    def loss(theta: Traced) -> Traced:
        factor, alpha = solve(theta)
        return (y @ alpha / 2 + jnp.log(jnp.diag(factor)).sum()) / len(x)

    theta = jax.lax.fori_loop(0, 10, lambda _, t: t - 0.3 * jax.grad(loss)(t), jnp.zeros(3))
    return theta, kernel(theta, test, x) @ solve(theta)[1]


def other_programs() -> Iterator[Program]:
    def normal(*shape: int) -> Array:
        return rng.standard_normal(shape, np.float32)

    x = normal(256, 3)
    programs: list[tuple[str, Callable[..., Any], list[Array]]] = [
        (
            "scan gradient",
            jax.value_and_grad(recurrent_loss, (0, 1)),
            [normal(128, 128) / 16, normal(32, 128) / 6, normal(200, 16, 32)],
        ),
        (
            "gaussian process",
            gaussian_process,
            [x, np.sin(x.sum(1)) + normal(256) / 9, normal(99, 3)],
        ),
        ("fft, 256 x 1024", jnp.fft.fft, [normal(256, 1024) + 1j * normal(256, 1024)]),
        ("fft, 2^18", jnp.fft.fft, [normal(1 << 18) + 1j * normal(1 << 18)]),
    ]
    for name, function, args in programs:
        yield name, function, jax.jit(function).lower(*args).as_text(), args


def time_xla(function: Callable[..., Any], args: Sequence[Array]) -> tuple[list[Array], float]:
    jitted, placed, samples = jax.jit(function), jax.device_put(args), []
    for _ in range(8):
        start = time.perf_counter()
        results = jax.block_until_ready(jitted(*placed))
        samples.append(time.perf_counter() - start)
    return [np.asarray(r) for r in jax.tree.leaves(results)], statistics.median(samples[1:])


def main() -> int:
    jax.config.update("jax_embedded_constants_max_bytes", -1)
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--tupelo", default="build/tupelo")
    parser.add_argument("--gpt2", type=Path, metavar="FILE", help="left out if not given")
    parser.add_argument("--keep", type=Path, metavar="DIR", help="leave the programs' files here")
    options = parser.parse_args()

    failed = False
    print(f"{'':18}{'XLA ms':>10}{'ours ms':>10}{'XLA/ours':>10}{'compile ms':>12}{'error':>10}")
    for name, function, text, args in (
        *other_programs(),
        *(gpt2_programs(options.gpt2) if options.gpt2 else ()),
    ):
        with tempfile.TemporaryDirectory() as scratch:
            folder = (options.keep or Path(scratch)) / name.replace(", ", "_").replace(" ", "_")
            paths = runners.save(folder, text, args)
            results = runners.run_files(options.tupelo, "cpu", paths)
            expected, xla = time_xla(function, args)
            report = runners.bench_files(options.tupelo, paths)
        pairs = zip(results, expected, strict=True)
        error = np.max([np.abs(got - want).max() / np.abs(want).max() for got, want in pairs])
        failed |= not error < 1e-4
        ours = report["run_us"] / 1e6
        print(f"{name:18}{1e3 * xla:10.2f}{1e3 * ours:10.2f}{xla / ours:10.2f}", end="")
        print(f"{report['compile_ms']:12.0f}{error:10.1e}", flush=True)
    return int(failed)


if __name__ == "__main__":
    sys.exit(main())
