"""Arguments for each function in kernels.go, given a seeded generator and a size n."""

from collections.abc import Callable
from math import isqrt
from typing import Any

import numpy as np
from numpy.random import Generator
from numpy.typing import NDArray

Arguments = list[NDArray[Any] | int | float]

APPROXIMATE: set[str] = set()
REDUCTIONS = {"Project", "Classify", "MovingAverage"}


def make_bytes(rng: Generator, n: int, limit: int = 256) -> NDArray[np.uint8]:
    return rng.integers(0, limit, n, np.uint8)


def make_projection(rng: Generator, n: int) -> Arguments:
    count = n // 4
    return [np.zeros(2 * count, np.float32), *(rng.random(k, np.float32) for k in (3 * count, 16))]


def make_clusters(rng: Generator, n: int) -> Arguments:
    count, dimension = n // 64, 6
    points, centers = (rng.random(k * dimension, np.float32) for k in (count, 20))
    return [np.zeros(count, np.int32), points, centers, dimension]


def make_board(rng: Generator, n: int) -> Arguments:
    width, height = isqrt(n) + 7, isqrt(n) - 7
    return [np.zeros(width * height, np.uint8), make_bytes(rng, width * height, 2), width, height]


def make_scene(rng: Generator, n: int) -> Arguments:
    directions = rng.standard_normal((n // 32, 3))
    directions /= np.linalg.norm(directions, axis=1, keepdims=True)
    spheres = np.column_stack([rng.normal(0, 5, (24, 3)), rng.uniform(0.5, 2, 24)])
    return [np.zeros(len(directions)), directions.ravel(), spheres.ravel()]


def make_items(rng: Generator, n: int) -> Arguments:
    capacity = 4 * isqrt(n)
    weights, values = rng.integers(1, capacity // 4, (2, n // capacity), np.int32)
    return [np.zeros(capacity, np.int32), weights, values]


def make_graph(rng: Generator, n: int) -> Arguments:
    side = round(n ** (1 / 3)) + 3
    return [np.zeros(side * side, np.int32), rng.integers(1, 999, side * side, np.int32), side]


def make_table(rng: Generator, n: int) -> Arguments:
    keys, table = (rng.integers(0, 10**6, k, np.int32) for k in (n // 16, 3000))
    return [np.zeros(len(keys), np.int32), keys, np.sort(table)]


CASES: dict[str, Callable[[Generator, int], Arguments]] = {
    "Project": make_projection,
    "Chebyshev": lambda rng, n: [np.zeros(n // 4), rng.uniform(-1, 1, n // 4)],
    "Median5": lambda rng, n: [np.zeros(n // 4, np.int16), rng.integers(-999, 999, n // 4, "i2")],
    "CounterRandom": lambda rng, n: [np.zeros(n // 4, np.uint32), 12345],
    "Classify": make_clusters,
    "MovingAverage": lambda rng, n: [np.zeros(n // 8), rng.random(n // 8 + 20), 20],
    "Life": make_board,
    "CastRays": make_scene,
    "Hex": lambda rng, n: [np.zeros(2 * n, np.uint8), make_bytes(rng, n)],
    "Knapsack": make_items,
    "ShortestPaths": make_graph,
    "Search": make_table,
    "Moments": lambda rng, n: [rng.integers(-99, 99, n, np.int32)],
    "Blend": lambda rng, n: [np.zeros(n, np.uint8), make_bytes(rng, n), make_bytes(rng, n)],
    "Diffuse": lambda rng, n: [np.zeros(n // 2), rng.random(n // 2), 0.1],
    "EditDistance": lambda rng, n: [make_bytes(rng, isqrt(n), 4) for _ in range(2)],
}
