"""Arguments for each function in kernels.go, given a seeded generator and a size n."""

from collections.abc import Callable
from math import isqrt
from typing import Any

import numpy as np
from numpy.random import Generator
from numpy.typing import NDArray

Arguments = list[NDArray[Any] | int | float]

APPROXIMATE = {"Softmax"}
REDUCTIONS = {"Blur", "Filter", "Softmax", "MatVec", "Sparse"}


def floats(rng: Generator, n: int) -> NDArray[np.float32]:
    return rng.standard_normal(n, np.float32)


def image(rng: Generator, n: int) -> Arguments:
    width, height = isqrt(n) + 5, isqrt(n) - 5
    return [np.zeros(width * height, np.float32), floats(rng, width * height), width, height]


def mat_vec(rng: Generator, n: int) -> Arguments:
    rows, columns = isqrt(n) - 3, isqrt(n) + 3
    return [np.zeros(rows), rng.random(rows * columns), rng.random(columns)]


def row_product(rng: Generator, n: int) -> Arguments:
    side = round(2 * n ** (1 / 3)) - 1
    return [np.zeros(side * side), *rng.random((2, side * side)), side]


def nearest(rng: Generator, n: int) -> Arguments:
    return [np.zeros(n // 8, np.int32), *(floats(rng, k) for k in (n // 8, n // 8, 23, 23))]


def sparse(rng: Generator, n: int) -> Arguments:
    rows = n // 32
    starts = np.concatenate([[0], rng.integers(1, 16, rows).cumsum()]).astype(np.int32)
    columns = rng.integers(0, rows, starts[-1], np.int32)
    return [np.zeros(rows), starts, columns, rng.random(len(columns)), rng.random(rows)]


CASES: dict[str, Callable[[Generator, int], Arguments]] = {
    "Grey": lambda rng, n: [np.zeros(n, np.uint8), rng.integers(0, 256, 3 * n, np.uint8)],
    "Blur": image,
    "Filter": lambda rng, n: [np.zeros(n // 4, np.float32), floats(rng, n), floats(rng, 31)],
    "Softmax": lambda rng, n: [np.zeros(n // 4), rng.normal(0, 2, n // 4)],
    "MatVec": mat_vec,
    "RowProduct": row_product,
    "Nearest": nearest,
    "Hamming": lambda rng, n: [*rng.integers(0, 2**64, (2, n // 2), np.uint64)],
    "Quantize": lambda rng, n: [np.zeros(n, np.int16), floats(rng, n), 12000.0],
    "PrefixSum": lambda rng, n: [np.zeros(n, np.int64), rng.integers(-99, 99, n)],
    "Upper": lambda rng, n: [np.zeros(n, np.uint8), rng.integers(32, 127, n, np.uint8)],
    "Collatz": lambda rng, n: [rng.integers(1, 10**6, n // 64, np.uint32)],
    "Sparse": sparse,
    "Keep": lambda rng, n: [np.zeros(n, np.int32), rng.integers(0, 100, n, np.int32), 70],
    "Transpose": image,
}
