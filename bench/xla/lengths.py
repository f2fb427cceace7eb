"""Networks of 10 and of 100 layers, to see how the time to compile grows with length."""

import jax.numpy as jnp
from case import Case, Results, Rng, Size, Workload, normal, pick, weights
from jax import Array


def _network(rng: Rng, widths: list[int]) -> Case:
    def fn(x: Array, *matrices: Array) -> Results:
        for matrix in matrices:
            x = jnp.tanh(x @ matrix)
            x = x - x.mean(1, keepdims=True)
        return (x,)

    shapes = zip(widths, widths[1:], strict=False)
    return Case(fn, (normal(rng, 32, widths[0]), *(weights(rng, *shape) for shape in shapes)))


def same_layers(size: Size, rng: Rng) -> Case:
    return _network(rng, [96] * pick(size, 11, 101))


def different_layers(size: Size, rng: Rng) -> Case:
    return _network(rng, list(range(64, 64 + pick(size, 11, 101))))


WORKLOADS: tuple[Workload, ...] = (same_layers, different_layers)
