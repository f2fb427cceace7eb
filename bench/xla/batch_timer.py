"""Times a compiled JAX program without waiting for each call."""

import statistics
import time
from typing import Any

import jax

BATCH_SECONDS = 0.005
MIN_SAMPLE_COUNT = 5


def time_batches(
    program: jax.stages.Compiled, arguments: tuple[Any, ...], donated_count: int, seconds: float
) -> float:
    """The median microseconds of a call, in batches that are synchronized only at their end."""
    samples: list[float] = []
    call_count, deadline = 1, time.perf_counter() + seconds
    while len(samples) < MIN_SAMPLE_COUNT or time.perf_counter() < deadline:
        start = time.perf_counter()
        for _ in range(call_count):
            results = program(*arguments)
            arguments = (*results[:donated_count], *arguments[donated_count:])
        jax.block_until_ready(results)
        elapsed = time.perf_counter() - start
        if elapsed < BATCH_SECONDS:
            call_count *= 2
        else:
            samples.append(elapsed / call_count)
    return 1e6 * statistics.median(samples)
