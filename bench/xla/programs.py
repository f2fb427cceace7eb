"""More whole programs: float64, integers, prime sizes, loops and gradients."""

import jax
import jax.numpy as jnp
import numpy as np
from case import Case, Results, Rng, Size, Workload, normal, pick, uniform, weights
from jax import Array, lax


def batch_norm(size: Size, rng: Rng) -> Case:
    """Batch normalization of images, forwards and backwards."""
    shape = pick(size, (4, 7, 7, 12), (32, 31, 31, 72))

    def fn(x: Array, gain: Array, dy: Array) -> Results:
        def forward(x: Array, gain: Array) -> Array:
            return (x - x.mean((0, 1, 2))) * lax.rsqrt(x.var((0, 1, 2)) + 1e-5) * gain

        y, backward = jax.vjp(forward, x, gain)
        return y, *backward(dy)

    return Case(fn, (normal(rng, *shape), uniform(rng, 0.5, 2, shape[-1]), normal(rng, *shape)))


def logistic(size: Size, rng: Rng) -> Case:
    """The loss and gradient of a logistic regression, in float64."""
    rows, columns = pick(size, (101, 13), (50021, 61))

    def fn(w: Array, x: Array, y: Array) -> Results:
        return jax.value_and_grad(lambda w: jnp.logaddexp(0, -y * (x @ w)).mean())(w)

    args = normal(rng, columns, std=0.2), normal(rng, rows, columns), np.sign(normal(rng, rows))
    return Case(fn, tuple(arg.astype(np.float64) for arg in args))


def conjugate_gradient(size: Size, rng: Rng) -> Case:
    """Twenty steps on a shifted Laplacian with wrap-around, in float64."""
    n = pick(size, 23, 401)
    State = tuple[Array, Array, Array, Array]

    def fn(b: Array) -> Results:
        def step(_: Array, state: State) -> State:
            x, r, p, norm = state
            ap = 4.1 * p - sum(jnp.roll(p, shift, axis) for shift in (1, -1) for axis in (0, 1))
            alpha = norm / (p * ap).sum()
            r = r - alpha * ap
            new_norm = (r * r).sum()
            return x + alpha * p, r, r + new_norm / norm * p, new_norm

        x, _, _, norm = lax.fori_loop(0, 20, step, (jnp.zeros_like(b), b, b, (b * b).sum()))
        return x, norm

    return Case(fn, (normal(rng, n, n).astype(np.float64),))


def life(size: Size, rng: Rng) -> Case:
    """Ten generations of the game of life, on bytes."""
    n = pick(size, 47, 1021)

    def fn(grid: Array) -> Results:
        def step(_: Array, g: Array) -> Array:
            wide = jnp.pad(g, 1)
            around = sum(wide[i : i + n, j : j + n] for i in range(3) for j in range(3)) - g
            return ((around == 3) | ((around == 2) & (g == 1))).astype(g.dtype)

        grid = lax.fori_loop(0, 10, step, grid)
        return grid, grid.sum(dtype=jnp.int32)

    return Case(fn, (rng.integers(0, 2, (n, n), np.uint8),))


def lstm(size: Size, rng: Rng) -> Case:
    """A recurrent layer over a sequence."""
    steps, batch, width = pick(size, (12, 2, 12), (64, 24, 160))
    State = tuple[Array, Array]

    def fn(xs: Array, w: Array, bias: Array) -> Results:
        def step(state: State, x: Array) -> tuple[State, Array]:
            h, c = state
            i, f, g, o = jnp.split(jnp.concatenate([x, h], 1) @ w + bias, 4, 1)
            c = jax.nn.sigmoid(f) * c + jax.nn.sigmoid(i) * jnp.tanh(g)
            h = jax.nn.sigmoid(o) * jnp.tanh(c)
            return (h, c), h

        (_, c), hs = lax.scan(step, (jnp.zeros_like(xs[0]),) * 2, xs)
        return hs, c

    args = normal(rng, steps, batch, width), weights(rng, 2 * width, 4 * width)
    return Case(fn, (*args, normal(rng, 4 * width, std=0.1)))


def viterbi(size: Size, rng: Rng) -> Case:
    """The best path through a hidden Markov model with integer scores."""
    steps, states = pick(size, (20, 11), (500, 127))

    def fn(moves: Array, seen: Array) -> Results:
        def step(best: Array, score: Array) -> tuple[Array, Array]:
            paths = best[:, None] + moves
            return paths.max(0) + score, paths.argmax(0)

        return lax.scan(step, seen[0], seen[1:])

    moves = rng.integers(-999, 0, (states, states), np.int32)
    return Case(fn, (moves, rng.integers(-999, 0, (steps, states), np.int32)))


def rotary(size: Size, rng: Rng) -> Case:
    """RMS normalization and interleaved rotary position embedding."""
    length, heads, depth = pick(size, (13, 2, 32), (1531, 12, 96))

    def fn(x: Array, rates: Array) -> Results:
        scale = lax.rsqrt(jnp.square(x).mean(-1, keepdims=True) + 1e-6)
        angle = (jnp.arange(length, dtype=x.dtype)[:, None] * rates)[:, None, :]
        even, odd = (x * scale)[..., ::2], (x * scale)[..., 1::2]
        cos, sin = jnp.cos(angle), jnp.sin(angle)
        turned = jnp.stack([even * cos - odd * sin, even * sin + odd * cos], -1)
        return turned.reshape(x.shape), scale

    return Case(fn, (normal(rng, length, heads, depth), uniform(rng, 0, 0.01, depth // 2)))


def mixture(size: Size, rng: Rng) -> Case:
    """One expectation-maximization step of a Gaussian mixture."""
    n, k, dims = pick(size, (211, 5, 3), (40009, 12, 6))

    def fn(x: Array, means: Array, spreads: Array) -> Results:
        z = (x[:, None, :] - means) / spreads
        scores = -0.5 * (z * z).sum(-1) - jnp.log(spreads).sum(-1)
        total = jax.nn.logsumexp(scores, 1, keepdims=True)
        share = jnp.exp(scores - total)
        return share.T @ x / share.sum(0)[:, None], share.mean(0), total.sum()

    return Case(fn, (normal(rng, n, dims), normal(rng, k, dims), uniform(rng, 0.7, 2, k, dims)))


def hashing(size: Size, rng: Rng) -> Case:
    """Mix 64-bit keys, and summarize the hashes."""

    def fn(keys: Array) -> Results:
        for factor, shift in (0xBF58476D1CE4E5B9, 30), (0x94D049BB133111EB, 27):
            keys = (keys ^ (keys >> shift)) * np.uint64(factor)
        return keys % 1009, lax.population_count(keys).sum(), keys.min()

    return Case(fn, (rng.integers(0, 1 << 63, pick(size, 1009, 1000003), np.uint64),))


def edges(size: Size, rng: Rng) -> Case:
    """Grey levels and Sobel gradients of a colour image of bytes."""
    height, width = pick(size, (37, 53), (1080, 1920))

    def fn(image: Array, mix: Array) -> Results:
        grey = (image.astype(mix.dtype) * mix).sum(-1)
        g = jnp.pad(grey, 1, mode="edge")
        dx, dy = g[:, 2:] - g[:, :-2], g[2:] - g[:-2]
        dx, dy = dx[:-2] + 2 * dx[1:-1] + dx[2:], dy[:, :-2] + 2 * dy[:, 1:-1] + dy[:, 2:]
        strength = jnp.sqrt(dx * dx + dy * dy)
        return strength, strength.max(), grey.mean()

    return Case(fn, (rng.integers(0, 256, (height, width, 3), np.uint8), uniform(rng, 0, 0.5, 3)))


def page_rank(size: Size, rng: Rng) -> Case:
    """Five power iterations over a list of edges."""
    nodes, links = pick(size, (101, 700), (50021, 400009))

    def fn(source: Array, target: Array, share: Array) -> Results:
        def step(_: Array, rank: Array) -> Array:
            return 0.15 / nodes + jax.ops.segment_sum(rank[source] * share, target, nodes)

        rank = lax.fori_loop(0, 5, step, jnp.full(nodes, 1 / nodes, share.dtype))
        return rank, rank.max()

    source, target = rng.integers(0, nodes, (2, links), np.int32)
    return Case(fn, (source, target, (0.85 / np.bincount(source)[source]).astype(np.float32)))


def rigid_bodies(size: Size, rng: Rng) -> Case:
    """Rotate points by quaternions and by matrices of their own."""
    n = pick(size, 199, 300007)

    def fn(q: Array, points: Array, frames: Array) -> Results:
        q = q / jnp.linalg.norm(q, axis=1, keepdims=True)
        twice = 2 * jnp.cross(q[:, 1:], points)
        turned = points + q[:, :1] * twice + jnp.cross(q[:, 1:], twice)
        return q, jnp.einsum("nij,nj->ni", frames, turned)

    return Case(fn, (normal(rng, n, 4), normal(rng, n, 3), normal(rng, n, 3, 3)))


WORKLOADS: tuple[Workload, ...] = (
    batch_norm,
    logistic,
    conjugate_gradient,
    life,
    lstm,
    viterbi,
    rotary,
    mixture,
    hashing,
    edges,
    page_rank,
    rigid_bodies,
)
