"""One workload for each family of array op, at shapes that are mostly not round."""

import jax
import jax.numpy as jnp
import numpy as np
from case import Case, Results, Rng, Size, Workload, distinct, normal, pick, uniform, weights
from jax import Array, lax


def _product(rng: Rng, rows: int, depth: int, columns: int, dtype: type = np.float32) -> Case:
    def fn(a: Array, b: Array) -> Results:
        return (a @ b,)

    a, b = normal(rng, rows, depth), weights(rng, depth, columns)
    return Case(fn, (a.astype(dtype), b.astype(dtype)))


def matmul_square(size: Size, rng: Rng) -> Case:
    n = pick(size, 48, 1024)
    return _product(rng, n, n, n)


def matmul_prime(size: Size, rng: Rng) -> Case:
    return _product(rng, *pick(size, (31, 37, 41), (701, 809, 997)))


def matmul_float64(size: Size, rng: Rng) -> Case:
    return _product(rng, *pick(size, (30, 40, 50), (600, 500, 700)), np.float64)


def matmul_skinny(size: Size, rng: Rng) -> Case:
    return _product(rng, *pick(size, (3, 64, 200), (8, 2048, 4096)))


def matmul_tall(size: Size, rng: Rng) -> Case:
    return _product(rng, *pick(size, (300, 12, 7), (100003, 48, 20)))


def matmul_deep(size: Size, rng: Rng) -> Case:
    return _product(rng, *pick(size, (8, 900, 8), (64, 60000, 64)))


def matmul_batched(size: Size, rng: Rng) -> Case:
    batch, n = pick(size, (12, 9), (600, 56))

    def fn(a: Array, b: Array) -> Results:
        return (jnp.einsum("bij,bkj->bik", a, b),)

    return Case(fn, (normal(rng, batch, n, n), normal(rng, batch, n, n)))


def matvec(size: Size, rng: Rng) -> Case:
    rows, columns = pick(size, (61, 97), (3001, 4099))

    def fn(a: Array, x: Array, y: Array) -> Results:
        return a @ x, y @ a

    return Case(fn, (normal(rng, rows, columns), normal(rng, columns), normal(rng, rows)))


def conv_channels_last(size: Size, rng: Rng) -> Case:
    batch, side, channels = pick(size, (1, 9, 8), (8, 28, 96))

    def fn(x: Array, kernel: Array) -> Results:
        layout = "NHWC", "HWIO", "NHWC"
        return (lax.conv_general_dilated(x, kernel, (1, 1), "SAME", dimension_numbers=layout),)

    return Case(
        fn, (normal(rng, batch, side, side, channels), weights(rng, 3, 3, channels, channels))
    )


def conv_channels_first(size: Size, rng: Rng) -> Case:
    batch, side, channels = pick(size, (1, 12, 4), (8, 57, 48))

    def fn(x: Array, kernel: Array) -> Results:
        return (lax.conv(x, kernel, (2, 2), "SAME"),)

    kernel = normal(rng, 2 * channels, channels, 3, 3, std=0.1)
    return Case(fn, (normal(rng, batch, channels, side, side), kernel))


def conv_depthwise(size: Size, rng: Rng) -> Case:
    batch, side, channels = pick(size, (1, 10, 16), (8, 56, 96))

    def fn(x: Array, kernel: Array) -> Results:
        layout = "NHWC", "HWIO", "NHWC"
        return (
            lax.conv_general_dilated(
                x, kernel, (1, 1), "SAME", dimension_numbers=layout, feature_group_count=channels
            ),
        )

    return Case(fn, (normal(rng, batch, side, side, channels), weights(rng, 3, 3, 1, channels)))


def fir(size: Size, rng: Rng) -> Case:
    n, taps = pick(size, (1000, 15), (1000003, 63))

    def fn(x: Array, h: Array) -> Results:
        return (jnp.convolve(x, h, "same"),)

    return Case(fn, (normal(rng, n), normal(rng, taps)))


def sort_long(size: Size, rng: Rng) -> Case:
    def fn(x: Array) -> Results:
        return (jnp.sort(x),)

    return Case(fn, (normal(rng, pick(size, 509, 200003)),))


def argsort_rows(size: Size, rng: Rng) -> Case:
    def fn(x: Array) -> Results:
        return (jnp.argsort(x, axis=1),)

    return Case(fn, (distinct(rng, -1, 1, *pick(size, (8, 50), (2000, 100))),))


def top_many(size: Size, rng: Rng) -> Case:
    n, k = pick(size, (2000, 150), (1000003, 500))

    def fn(x: Array) -> Results:
        return tuple(lax.top_k(x, k))

    return Case(fn, (rng.permutation(n).astype(np.int32),))


def scan_rows(size: Size, rng: Rng) -> Case:
    def fn(x: Array) -> Results:
        return jnp.cumsum(x, 1), lax.cummax(x, 0)

    return Case(fn, (normal(rng, *pick(size, (30, 70), (1500, 1301))),))


def scan_long(size: Size, rng: Rng) -> Case:
    def fn(x: Array) -> Results:
        return (jnp.cumsum(x),)

    return Case(fn, (rng.integers(-9, 9, pick(size, 4001, 3000017)),))


def gather_elements(size: Size, rng: Rng) -> Case:
    n, picks = pick(size, (500, 2000), (100003, 2000003))

    def fn(table: Array, ids: Array) -> Results:
        return (table[ids],)

    return Case(fn, (normal(rng, n), rng.integers(0, n, picks, np.int32)))


def gather_rows(size: Size, rng: Rng) -> Case:
    n, width, picks = pick(size, (100, 24, 150), (30011, 100, 40009))

    def fn(table: Array, ids: Array) -> Results:
        return (table[ids],)

    return Case(fn, (normal(rng, n, width), rng.integers(0, n, picks, np.int32)))


def histogram(size: Size, rng: Rng) -> Case:
    bins, n = pick(size, (32, 2000), (256, 2000003))

    def fn(ids: Array, mass: Array) -> Results:
        return jnp.zeros(bins, jnp.int32).at[ids].add(1), jnp.zeros(bins, mass.dtype).at[ids].add(
            mass
        )

    return Case(fn, (rng.integers(0, bins, n, np.int32), uniform(rng, 0, 1, n)))


def scatter_rows(size: Size, rng: Rng) -> Case:
    segments, n, width = pick(size, (20, 150, 24), (5003, 60013, 40))

    def fn(rows: Array, ids: Array) -> Results:
        return (jax.ops.segment_max(rows, ids, segments),)

    return Case(
        fn, (normal(rng, n, width), rng.permutation(np.arange(n, dtype=np.int32) % segments))
    )


def transpose(size: Size, rng: Rng) -> Case:
    def fn(x: Array) -> Results:
        return (x.T,)

    return Case(fn, (normal(rng, *pick(size, (53, 71), (2003, 1511))),))


def transpose_channels(size: Size, rng: Rng) -> Case:
    batch, side = pick(size, (2, 20), (16, 224))

    def fn(last: Array, first: Array) -> Results:
        return last.transpose(0, 3, 1, 2), first.transpose(0, 2, 3, 1)

    return Case(fn, (normal(rng, batch, side, side, 3), normal(rng, batch, 3, side, side)))


WORKLOADS: tuple[Workload, ...] = (
    matmul_square,
    matmul_prime,
    matmul_float64,
    matmul_skinny,
    matmul_tall,
    matmul_deep,
    matmul_batched,
    matvec,
    conv_channels_last,
    conv_channels_first,
    conv_depthwise,
    fir,
    sort_long,
    argsort_rows,
    top_many,
    scan_rows,
    scan_long,
    gather_elements,
    gather_rows,
    histogram,
    scatter_rows,
    transpose,
    transpose_channels,
)
