"""Arguments for each function in kernels.go, given a seeded generator and a size n."""

from collections.abc import Callable
from math import isqrt
from typing import Any

import numpy as np
from numpy.random import Generator
from numpy.typing import NDArray

Arguments = list[NDArray[Any] | int | float]

APPROXIMATE: set[str] = set()
REDUCTIONS = {"Dense", "Correlate", "PresentValue", "Normalize"}


def make_image(rng: Generator, n: int) -> Arguments:
    width, height = isqrt(n // 4) + 9, isqrt(n // 4) - 9
    pixels = rng.integers(0, 256, width * height, np.uint8)
    return [np.zeros_like(pixels), pixels, width, height]


def make_layer(rng: Generator, n: int) -> Arguments:
    inputs, units = isqrt(n // 4) - 1, isqrt(n // 4) + 1
    operands = (rng.standard_normal(k, np.float32) for k in (inputs, inputs * units, units))
    return [np.zeros(units, np.float32), *operands]


def make_system(rng: Generator, n: int) -> Arguments:
    side = round((3 * n) ** (1 / 3))
    return [np.zeros(side * side), (rng.random((side, side)) + side * np.eye(side)).ravel(), side]


def make_rows(rng: Generator, n: int) -> Arguments:
    size = n // 200 * 100
    return [np.zeros(size, np.float32), rng.standard_normal(size, np.float32), 100]


CASES: dict[str, Callable[[Generator, int], Arguments]] = {
    "Sobel": make_image,
    "Dense": make_layer,
    "Pan": lambda rng, n: [np.zeros(n, np.int16), rng.standard_normal(n // 2, np.float32), 0.25],
    "Correlate": lambda rng, n: [np.zeros(n // 64), rng.random(n // 64 + 50), rng.random(50)],
    "Base64": lambda rng, n: [np.zeros(n, np.uint8), rng.integers(0, 256, n // 4 * 3, np.uint8)],
    "InternetChecksum": lambda rng, n: [rng.integers(0, 256, n, np.uint8)],
    "PresentValue": lambda rng, n: [np.zeros(n // 32), rng.random(n // 32) / 9, rng.random(30)],
    "Julia": lambda rng, n: [np.zeros(n // 32, np.int32), -0.8, 0.156],
    "Bounds": lambda rng, n: [rng.standard_normal(n // 3 * 3, np.float32)],
    "Eliminate": make_system,
    "Sieve": lambda rng, n: [np.zeros(n // 4, np.bool_)],
    "Reverse": lambda rng, n: [rng.integers(0, 999, n // 2, np.int32)],
    "VarintSize": lambda rng, n: [rng.integers(-(10**9), 10**9, n // 2)],
    "Normalize": make_rows,
}
