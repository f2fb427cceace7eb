"""The cases of check_ops.py. Lengths are awkward, and long enough to cross tiles and threads."""

import itertools
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from types import ModuleType
from typing import Any, TypeAlias

import jax
import jax.numpy as jnp
import ml_dtypes
import numpy as np
import scipy.special
from jax import lax
from jax.experimental import sparse
from jax.experimental.ode import odeint
from runners import Array, run_xla

Traced: TypeAlias = jax.Array
Tree: TypeAlias = Any  # arrays, in any nesting of tuples and lists

f16, bf16, f32, f64 = np.float16, ml_dtypes.bfloat16, np.float32, np.float64
c64, c128, i32, u32 = np.complex64, np.complex128, np.int32, np.uint32
INTEGERS = (np.int8, np.uint8, np.int16, np.uint16, i32, u32, np.int64, np.uint64)
FLOATS, COMPLEX = (f16, bf16, f32, f64), (c64, c128)

rng = np.random.default_rng(7)


@dataclass
class Case:
    """A JAX function or a module's text. XLA gives the expected results unless `oracle` does."""

    name: str
    program: Callable[..., Any] | str
    args: Sequence[Array]
    slack: float = 1
    oracle: Callable[..., Any] | None = None
    shapes: Sequence[str | None] | None = None  # symbolic, as jax.export spells them

    def prepare(self) -> tuple[str, list[Array]]:
        if isinstance(self.program, str):
            return self.program, run_xla(self.program, self.args)
        jitted = jax.jit(self.program, keep_unused=True)
        if self.shapes:
            specs = jax.export.symbolic_args_specs(
                tuple(self.args), tuple(self.shapes), constraints=["b >= 3"]
            )
            text = jax.export.export(jitted)(*specs).mlir_module()
        else:
            text = jitted.lower(*self.args).as_text()
        results = jax.tree.leaves((self.oracle or jitted)(*self.args))
        return text, [np.asarray(result) for result in results]


def values(dtype: type, *shape: int, low: float = -3, high: float = 3) -> Array:
    """Floats between the bounds; integers over their whole range."""
    if dtype in INTEGERS:
        limits = np.iinfo(dtype)
        return np.asarray(rng.integers(limits.min, limits.max, shape, dtype, endpoint=True))
    if dtype is np.bool_:
        return np.asarray(rng.random(shape) < 0.5)
    real = rng.uniform(low, high, shape)
    if dtype in COMPLEX:
        return np.asarray(real + 1j * rng.uniform(low, high, shape), dtype)
    return np.asarray(real).astype(dtype)


def between(low: int, high: int, *shape: int, dtype: type = i32) -> Array:
    return np.asarray(rng.integers(low, high, shape), dtype)


def name_of(*parts: object) -> str:
    return "_".join(str(getattr(part, "__name__", part)).replace(" ", "") for part in parts)


def each(functions: Sequence[Callable[..., Any]]) -> Callable[..., Any]:
    return lambda *args: [function(*args) for function in functions]


def in_double(function: Callable[..., Any]) -> Callable[..., Any]:
    """The function on widened arguments, with its results rounded once."""

    def oracle(*args: Array) -> Tree:
        wide = [arg.astype(c128 if arg.dtype.kind == "c" else f64) for arg in args]
        with np.errstate(all="ignore"):
            return jax.tree.map(lambda r: np.asarray(r).astype(args[0].dtype), function(*wide))

    return oracle


def elementwise() -> Iterator[Case]:
    compare = [lax.eq, lax.ne, lax.lt, lax.le, lax.gt, lax.ge, lax.max, lax.min]
    shifts = [lax.shift_left, lax.shift_right_logical, lax.shift_right_arithmetic]
    bits = [lax.bitwise_and, lax.bitwise_or, lax.bitwise_xor]
    for t in INTEGERS:
        x, y, small = values(t, 3, 347), values(t, 3, 347), between(-3, 70, 3, 347).astype(t)
        binary = [lax.add, lax.sub, lax.mul, *compare, *bits, lax.mulhi]
        yield Case(name_of("integer", t), each(binary), [x, y])
        yield Case(name_of("shift_divide", t), each([*shifts, lax.div, lax.rem]), [x, small])
        unary = [lax.neg, lax.sign, jnp.abs, lax.population_count, lax.clz, lax.bitwise_not]
        yield Case(name_of("integer_unary", t), each(unary), [x >> small % 7])
    yield Case("bool", each([*compare, *bits]), [values(np.bool_, 131), values(np.bool_, 131)])
    special = [0.0, -0.0, np.inf, -np.inf, np.nan, 0.5, -0.5, 1.5, 2.5, -2.5, 1, -1]
    for t in FLOATS:
        x = np.concatenate([np.repeat(special, 12), values(f64, 997)]).astype(t)
        y = np.concatenate([np.tile(special, 12), values(f64, 997)]).astype(t)
        binary = [lax.add, lax.sub, lax.mul, lax.div, lax.rem, lax.atan2, lax.pow, *compare]
        yield Case(name_of("float", t), each(binary), [x, y])
        yield Case(name_of("next_after", t), lax.nextafter, [x[24:], y[24:]], 0)
        exact = [lax.floor, lax.ceil, lax.round, jnp.round, lax.sign, lax.abs, lax.is_finite]
        exact += [partial(lax.reduce_precision, exponent_bits=e, mantissa_bits=3) for e in (2, 5)]
        yield Case(name_of("float_exact", t), each(exact), [x], 0)
        names = "exp expm1 log log1p sqrt rsqrt cbrt sin cos tan tanh logistic erf erfc asin acos"
        for name in (names + " atan sinh cosh asinh acosh atanh square bessel_i1e").split():
            function = getattr(lax, name)
            args = [np.concatenate([x, x[144:] * t(9)])]
            # XLA's own arc tangent goes wrong on long arrays.
            oracle = np.arctan if name == "atan" else function
            yield Case(name_of(name, t), function, args, oracle=in_double(oracle))
    for t in f32, f64:
        x = values(t, 2001, low=-12, high=40)
        edge = np.concatenate([1 - 2.0 ** -np.arange(1, 54), np.linspace(-1, 1, 999)]).astype(t)
        order, q = between(0, 6, 2001).astype(t), np.abs(x)
        for name, function, oracle, args in [
            ("lgamma", lax.lgamma, scipy.special.gammaln, [x]),
            ("digamma", lax.digamma, scipy.special.digamma, [x]),
            ("erf_inv", lax.erf_inv, scipy.special.erfinv, [edge]),
            ("zeta", lax.zeta, scipy.special.zeta, [order + t(1.25), q]),
            ("polygamma", lax.polygamma, scipy.special.polygamma, [order, q]),
        ]:
            yield Case(name_of(name, t), function, args, 16, in_double(oracle))
    for t in COMPLEX:
        z, w = values(t, 1031), values(t, 1031)
        binary = [lax.add, lax.sub, lax.mul, lax.div, lax.pow, lax.atan2, lax.eq, lax.ne]
        yield Case(name_of("complex", t), each(binary), [z, w], 4)
        yield Case(name_of("parts", t), each([lax.real, lax.imag, lax.conj, lax.abs]), [z])
        names = "exp expm1 log log1p sqrt rsqrt sin cos tan tanh logistic asin acos atan sinh cosh"
        for name in (names + " asinh acosh atanh square sign neg").split():
            function = getattr(lax, name)
            yield Case(name_of(name, t), function, [z], 2, oracle=in_double(function))


def conversions() -> Iterator[Case]:
    numbers = (*INTEGERS, *FLOATS)
    for t in (np.bool_, *numbers):
        x = values(t, 531, low=-300, high=300)
        casts = [partial(lax.convert_element_type, new_dtype=u) for u in (np.bool_, *numbers, c64)]
        yield Case(name_of("convert", t), each(casts), [x], 0.25)
    for t, u in itertools.product([np.uint8, np.int16, f32, np.uint64], [np.int8, u32, np.int64]):
        x = values(t, 37, 3, max(1, np.dtype(u).itemsize // np.dtype(t).itemsize))
        yield Case(name_of("bitcast", t, u), partial(lax.bitcast_convert_type, new_dtype=u), [x])


def movement() -> Iterator[Case]:
    def moves(x: Traced, i: Traced) -> Tree:
        return (
            x.transpose(2, 0, 1).reshape(-1, 7)[::-1],
            x[1:6:2, ::3, 5:],
            lax.pad(x, x[0, 0, 0], [(1, -2, 1), (-3, 4, 0), (2, 2, 2)]),
            jnp.concatenate([x, x[:, :0], x[:, 3:9]], 1),
            lax.dynamic_slice(x, (i[0], i[1], i[2]), (3, 20, 33)),
            lax.dynamic_update_slice(x, x[:2, 5:30, :17], (i[2], i[0], i[1])),
            jnp.broadcast_to(x[:, :1, None], (7, 5, 3, 67)),
            x[:0],
            x[3, 4, 5],
        )

    for t in np.bool_, np.int8, bf16, f32, np.int64, c64:
        yield Case(name_of("moves", t), moves, [values(t, 7, 45, 67), np.array([2, 900, -50], i32)])


def indexing() -> Iterator[Case]:
    gather, scatter = lax.GatherDimensionNumbers, lax.ScatterDimensionNumbers
    layouts = [
        # window dims, dropped, indexed, batch, paired, the indices' shape, the window
        ((1,), (0, 2), (0, 2), (), (), (301, 2), (1, 19, 1)),
        ((0, 2, 4), (), (2, 0), (), (), (5, 7, 2), (2, 3, 17)),
        ((2,), (1,), (1,), (0,), (1,), (23, 9, 1), (1, 1, 40)),
        ((), (2,), (2,), (0, 1), (2, 0), (19, 6, 9, 1), (1, 1, 1)),
        ((0, 1, 2), (), (1,), (), (), (1,), (9, 4, 40)),
    ]
    for k, (window, dropped, indexed, batch, paired, shape, sizes) in enumerate(layouts):
        for t in f32, np.int16, c64:
            x, at = values(t, 9, 19, 40), between(-3, 22, *shape)
            take = partial(
                lax.gather,
                dimension_numbers=gather(window, dropped, indexed, batch, paired),
                slice_sizes=sizes,
                mode="promise_in_bounds",
            )
            yield Case(name_of("gather", k, t), take, [x, at])
            updates = values(t, *jax.eval_shape(take, x, at).shape)
            numbers = scatter(window, dropped, indexed, batch, paired)
            ways = [lax.scatter_add, lax.scatter] + [lax.scatter_max] * (t is not c64)
            put = each([partial(way, dimension_numbers=numbers, mode="drop") for way in ways])
            yield Case(name_of("scatter", k, t), put, [x, at, updates], 2)
    yield Case(
        "scatter_apply",
        lambda x, at: x.at[at].apply(lambda v: v * 3 + 1),
        [values(i32, 5000), between(0, 5000, 70001, dtype=np.uint16)],
    )


def reductions() -> Iterator[Case]:
    for t, axes in itertools.product([f32, i32, np.uint8], [0, 1, 2, (0, 2), None]):
        x = values(t, 37, 53, 71, low=0.5)
        ways = [jnp.sum, jnp.max, jnp.min, jnp.any, jnp.all]
        ways += [jnp.argmax, jnp.argmin] * (not isinstance(axes, tuple))
        yield Case(name_of("reduce", t, axes), each([partial(f, axis=axes) for f in ways]), [x], 16)
    yield Case("reduce_complex", lambda z: (z.sum(0), z[:5].prod(0)), [values(c64, 301, 33)], 4)
    yield Case("reduce_empty", lambda x: (x.sum(0), x.prod(1)), [values(f32, 0, 3)])
    for t, axis, reverse in itertools.product([f32, i32], [0, 1], [False, True]):
        ways = [lax.cumsum, lax.cummax, lax.cummin] + [lax.cumlogsumexp] * (t is f32)
        scans = each([partial(f, axis=axis, reverse=reverse) for f in ways])
        yield Case(name_of("scan", t, axis, reverse), scans, [values(t, 131, 259, low=0)], 8)
    windows = [
        ((1, 2, 2), (1, 2, 2), "VALID", None, None),
        ((2, 3, 3), (1, 2, 1), "SAME", None, None),
        ((1, 3, 4), (2, 1, 3), [(0, 1), (2, 2), (3, 0)], (1, 2, 1), (1, 2, 3)),
    ]
    for k, window in enumerate(windows):
        x = values(f32, 5, 47, 83)

        def pool(x: Traced, window: Sequence[Any] = window) -> Tree:
            return [
                lax.reduce_window(x, *how, *window) for how in [(0.0, lax.add), (-np.inf, lax.max)]
            ]

        yield Case(name_of("window", k), pool, [x], 2)
        if k < 2:
            gradient = jax.grad(lambda x, pool=pool: (pool(x)[1] ** 2).sum())
            yield Case(name_of("select_and_scatter", k), gradient, [x])


def contractions() -> Iterator[Case]:
    sums = [
        ("ik,kj->ij", (67, 301), (301, 131)),
        ("ki,jk->ij", (129, 17), (257, 129)),
        ("bik,bkj->bij", (5, 13, 33), (5, 33, 47)),
        ("ibkl,lbjk->bij", (11, 3, 5, 7), (7, 3, 19, 5)),
        ("ik,k->i", (517, 263), (263,)),
        ("k,k->", (70001,), (70001,)),
        ("ik,kj->ij", (3, 0), (0, 5)),
    ]
    for (k, (spec, left, right)), t in itertools.product(enumerate(sums), [f32, f64, i32, c64]):
        args = [values(t, *left, low=0), values(t, *right, low=0)]
        yield Case(name_of("dot", k, t), partial(jnp.einsum, spec), args, 8)
    for t, u in (bf16, bf16), (f16, f32), (np.int8, i32), (np.bool_, np.bool_):
        args = [values(t, 35, 130, low=0), values(t, 130, 49, low=0)]
        yield Case(name_of("dot_into", t, u), partial(lax.dot, preferred_element_type=u), args)
    nchw, nhwc = ("NCHW", "OIHW", "NCHW"), ("NHWC", "HWIO", "NHWC")
    convolutions: list[tuple[Any, ...]] = [
        # input, filters, strides, padding, dilations of each, layouts, feature and batch groups
        ((2, 19, 23, 5), (3, 3, 5, 37), (1, 1), "SAME", None, None, nhwc, 1, 1),
        ((3, 6, 21, 17), (20, 6, 2, 5), (2, 3), "VALID", None, (2, 1), nchw, 1, 1),
        ((2, 9, 11, 4), (3, 2, 4, 6), (1, 1), [(2, -1), (0, 3)], (2, 3), None, nhwc, 1, 1),
        ((2, 15, 15, 24), (3, 3, 1, 48), (2, 2), "SAME", None, None, nhwc, 24, 1),
        ((2, 12, 9, 9), (18, 4, 3, 3), (1, 1), "SAME", None, None, nchw, 3, 1),
        ((6, 4, 9, 9), (15, 4, 3, 3), (1, 1), "VALID", None, None, nchw, 1, 3),
        ((4, 3, 517), (5, 3, 7), (1,), "SAME", None, None, None, 1, 1),
        ((1, 2, 7, 8, 9), (3, 2, 2, 3, 2), (1, 2, 1), "SAME", None, None, None, 1, 1),
        ((5, 7), (3, 7), (), "VALID", None, None, None, 1, 1),
    ]
    for (k, (left, right, *how)), t in itertools.product(enumerate(convolutions), [f32, i32, c64]):

        def convolve(x: Traced, y: Traced, how: Sequence[Any] = how) -> Tree:
            return lax.conv_general_dilated(x, y, *how)

        args = [values(t, *left), values(t, *right)]
        yield Case(name_of("conv", k, t), convolve, args, 4)
        if t is f32:
            gradient = jax.grad(lambda x, y, f=convolve: jnp.sin(f(x, y) / 50).sum(), (0, 1))
            yield Case(name_of("conv_gradient", k), gradient, args, 16)


def sorting() -> Iterator[Case]:
    for t, axis in itertools.product([f32, bf16, np.int8, c64], [0, 1]):
        both = each([partial(jnp.sort, axis=axis), partial(jnp.argsort, axis=axis)])
        yield Case(name_of("sort", t, axis), both, [values(t, 19, 1031)], 0)
    keys = [between(0, 9, 20011), values(f64, 20011), values(np.uint8, 20011)]
    yield Case("sort_keys", lambda *xs: lax.sort(xs, num_keys=2), keys, 0)
    for t, k in itertools.product([f32, np.uint8, f16], [1, 7, 300]):
        yield Case(name_of("top_k", t, k), partial(lax.top_k, k=k), [values(t, 5, 3, 517)], 0)
    ways = [partial(lax.approx_max_k, k=9), partial(lax.approx_min_k, k=4, reduction_dimension=0)]
    yield Case("approx_top_k", each(ways), [values(f32, 33, 301)], 0)


def random_bits() -> Iterator[Case]:
    shapes = [(), (7,), (3, 6, 5), (5, 9, 3), (40001,)]
    for algorithm, t in itertools.product(lax.RandomAlgorithm, [np.uint8, u32, np.uint64]):
        ways = [
            partial(lax.rng_bit_generator, shape=s, dtype=t, algorithm=algorithm) for s in shapes
        ]
        yield Case(name_of("bits", algorithm.name, t), each(ways), [values(u32, 4)])

    def draw(seed: Traced) -> Tree:
        a, b, c = jax.random.split(jax.random.key(seed), 3)
        return (
            jax.random.normal(a, (999,), f32),
            jax.random.permutation(b, 77),
            jax.random.gamma(c, 2.5, (9,)),
        )

    yield Case("jax_random", draw, [np.array(42, u32)], 16)


def transforms() -> Iterator[Case]:
    for n, t in itertools.product([1, 2, 12, 37, 64, 210, 257, 1024, 1369, 5003, 40960], COMPLEX):

        def all_four(z: Traced, fft: ModuleType = jnp.fft, n: int = n) -> Tree:
            return fft.fft(z), fft.ifft(z), fft.rfft(z.real), fft.irfft(z[:, : n // 2 + 1], n)

        yield Case(
            name_of("fft", n, t), all_four, [values(t, 3, n)], 2, partial(all_four, fft=np.fft)
        )
    ways = [jnp.fft.fftn, lambda z: jnp.fft.rfftn(z.real), jnp.fft.irfft2, jnp.fft.ifft2]
    yield Case("fft_3d", each(ways), [values(c64, 6, 35, 17)], 2)


def linear_algebra() -> Iterator[Case]:
    def adjoint(a: Traced) -> Tree:
        return a.conj().swapaxes(-1, -2)

    for t, n in itertools.product([f32, f64, c64, c128], [1, 3, 8, 9, 70]):
        a, tall, b = values(t, 2, n, n), values(t, 2, n + 2, n), values(t, 2, n, 5)
        definite = (a @ adjoint(a) / n + np.eye(n)).astype(t)
        slack = 16 + 4 * n
        yield Case(
            name_of("cholesky", t, n),
            lambda a: (jnp.linalg.cholesky(a), jnp.linalg.cholesky(-a).real),
            [definite],
            slack,
        )
        yield Case(
            name_of("lu", t, n),
            lambda a: (lax.linalg.lu(a), lax.linalg.lu(adjoint(a))),
            [tall],
            slack,
        )
        yield Case(
            name_of("solve", t, n),
            lambda a, b: (jnp.linalg.solve(a, b), jnp.linalg.slogdet(a)),
            [definite, b],
            slack,
        )
        yield Case(name_of("qr", t, n), jnp.linalg.qr, [tall], slack)

        def solves(a: Traced, b: Traced) -> Tree:
            return [
                lax.linalg.triangular_solve(
                    a / 8, b if left else adjoint(b), left_side=left, lower=lower,
                    transpose_a=how > 0, conjugate_a=how > 1, unit_diagonal=how == 1,
                )
                for left, lower, how in itertools.product([False, True], [False, True], range(3))
            ]  # fmt: skip

        yield Case(name_of("trsm", t, n), solves, [definite, b], slack)

        def spectra(a: Traced, definite: Traced, tall: Traced) -> Tree:
            """Vectors are only fixed up to a factor, so the matrices are put together again."""
            w, v = jnp.linalg.eigh(definite)
            u, s, vh = jnp.linalg.svd(tall, full_matrices=False)
            full = jnp.linalg.svd(adjoint(tall))[2]
            roots, x = jnp.linalg.eig(a)
            return (
                w,
                (v * w[:, None]) @ adjoint(v),
                s,
                (u * s[:, None]) @ vh,
                full @ adjoint(full) + 1,
                jnp.linalg.svd(tall, compute_uv=False),
                jnp.sort(abs(roots)),
                a @ x - x * roots[:, None] + 1,
                jnp.linalg.svd(tall * np.nan, compute_uv=False),
            )

        yield Case(name_of("spectra", t, n), spectra, [a, definite, tall], 4 * slack)


def control() -> Iterator[Case]:
    def branches(x: Traced, k: Traced) -> Tree:
        ways = [lambda v: (v + x, k), lambda v: (v[::-1], k + 1), lambda v: (v * v.sum(), -k)]
        return lax.cond(k > 0, jnp.sin, lambda v: v @ x.T @ x, x), lax.switch(k, ways, 2 * x)

    for k in -1, 1, 5:
        yield Case(
            name_of("branches", k), branches, [values(f32, 37, 41, low=0), np.array(k, i32)], 8
        )

    def collatz(n: Traced) -> Tree:
        def step(state: tuple[Traced, Traced]) -> Tree:
            return lax.cond(
                state[0] % 2 == 0, lambda n: n // 2, lambda n: 3 * n + 1, state[0]
            ), state[1] + 1

        return lax.while_loop(lambda state: state[0] != 1, step, (n, 0))

    yield Case("while_cond", lambda ns: lax.map(collatz, ns), [between(1, 999, 33)])

    def recurrence(w: Traced, xs: Traced) -> Tree:
        last, all_states = lax.scan(lambda h, x: (jnp.tanh(h @ w + x),) * 2, xs[0] * 0, xs)
        return last.sum() + (all_states**2).mean()

    args = [values(f32, 33, 33) / 12, values(f32, 50, 5, 33)]
    yield Case("scan_gradient", jax.value_and_grad(recurrence, (0, 1)), args, 256)
    swap = partial(lax.fori_loop, 0, 5, lambda i, s: (s[1][::-1], s[0] + s[1] * i))
    yield Case("loop_swap", lambda a, b: swap((a, b)), [values(c64, 9001), values(c64, 9001)], 2)
    scaled = lax.composite(lambda x, y: (x * y, x + y), "my.op")
    yield Case("composite", lambda x: scaled(*lax.optimization_barrier((x, -x))), [values(f32, 9)])


def symbolic() -> Iterator[Case]:
    def shapes(x: Traced, key: Traced) -> Tree:
        b = x.shape[0]
        return (
            jnp.cumsum(x, 0),
            lax.top_k(x.T, b - 1),
            x[1:].reshape(-1),
            jnp.pad(x, ((0, b), (1, 0))),
            lax.rng_bit_generator(key, (b, 2)),
            lax.approx_max_k(x.T, b - 2),
            x[:, jnp.array([3, 1])],
            lax.conv(x[None, None], x[None, None], (1, 1), "SAME"),
            jnp.arange(b),
            x.mean(0),
            lax.dynamic_slice(x, (key[0] % 2, key[1] % 3), (b - 1, 2)),
            lax.reduce_window(x, 0.0, lax.add, (b - 1, 1), (1, 1), "SAME"),
            jnp.linalg.cholesky(x @ x.T + jnp.eye(b, dtype=f32)),
            jnp.sort(x, 0),
            lax.scan(lambda c, row: (c + row.sum() + x.shape[0], c), x[:, 0], x),
        )

    for b in 3, 10, 67:
        args = [values(f32, b, 4), values(u32, 4)]
        yield Case(name_of("symbolic", b), shapes, args, 64, shapes=["b, 4", None])


def library() -> Iterator[Case]:
    """Functions of JAX's libraries, for the mixtures of ops that people really export."""
    x, square, key = values(f32, 37, 12), values(f64, 12, 12), np.array([1, 2], u32)
    draws = jax.random
    on_rows: dict[str, Callable[..., Tree]] = {
        "unique": lambda x: jnp.unique(x.round(), size=9, return_counts=True),
        "searchsorted": lambda x: jnp.searchsorted(jnp.sort(x[:, 0]), x),
        "histogram": lambda x: jnp.histogram(x, 7),
        "quantile": lambda x: (jnp.quantile(x, 0.3, 0), jnp.nanmedian(x), jnp.argpartition(x, 3)),
        "interp": lambda x: jnp.interp(x, jnp.arange(12.0) - 6, x[0]),
        "nonzero": lambda x: jnp.nonzero(x > 2, size=50),
        "packbits": lambda x: jnp.unpackbits(jnp.packbits(x > 0)),
        "pad_modes": lambda x: [jnp.pad(x, 3, mode) for mode in ("reflect", "wrap", "edge")],
        "resize": lambda x: jax.image.resize(x, (50, 7), "cubic"),
        "map_coordinates": lambda x: jax.scipy.ndimage.map_coordinates(x, abs(x[:2]) * 3, 1),
        "correlate": lambda x: (jnp.convolve(x[0], x[1]), jax.scipy.signal.fftconvolve(x, x[:5])),
        "dct": lambda x: jax.scipy.fft.dctn(x),
        "associative_scan": lambda x: lax.associative_scan(jnp.maximum, x, reverse=True),
        "incomplete": lambda x: (lax.igamma(abs(x), x * x), lax.betainc(abs(x), x * x, abs(x) / 3)),
        "normal_cdf": lambda x: (jax.scipy.special.log_ndtr(x), jax.scipy.special.i0e(x)),
        "attention": lambda x: jax.nn.dot_product_attention(
            *[x.reshape(1, 37, 2, 6)] * 3, is_causal=True
        ),
        "checkpoint": jax.grad(lambda x: jax.checkpoint(lambda v: jax.nn.gelu(v).std())(x)),
        "hessian": lambda x: jax.hessian(lambda v: jax.nn.logsumexp(v * v))(x[0] / 3),
        "sparse": lambda x: sparse.BCOO.fromdense(x * (x > 2), nse=120) @ x.T,
        "ragged_dot": lambda x: lax.ragged_dot(
            x, x[:36].reshape(3, 12, 12), jnp.array([5, 0, 32], i32)
        ),
        "loops_mapped": jax.vmap(
            lambda v: lax.while_loop(lambda u: u.sum() < 99, lambda u: 2 * abs(u), v)
        ),
    }
    on_square: dict[str, Callable[..., Tree]] = {
        "inverse": lambda a: (jnp.linalg.inv(a), jnp.linalg.det(a), jnp.linalg.pinv(a[:5])),
        "least_squares": lambda a: jnp.linalg.lstsq(a[:, :4], a[0]),
        "expm": jax.scipy.linalg.expm,
        "eigh_gradient": jax.grad(lambda a: jnp.linalg.eigvalsh(a + a.T)[0]),
        "conjugate_gradients": lambda a: jax.scipy.sparse.linalg.cg(
            a @ a.T + jnp.eye(12), a[0], tol=1e-15
        )[0],
        "odeint": lambda a: odeint(lambda y, t: jnp.sin(a @ y), a[0], jnp.arange(3.0) / 9),
        "pivoted_qr": lambda a: jax.scipy.linalg.qr(a, pivoting=True),
        "tridiagonal_solve": lambda a: lax.linalg.tridiagonal_solve(
            a[0].at[0].set(0), a[1] + 7, a[2].at[-1].set(0), a
        ),
        "hessenberg": lambda a: (
            jax.scipy.linalg.hessenberg(a),
            lax.linalg.tridiagonal(a + a.T)[1:],
        ),
        "complex_forms": lambda a: [
            form(a + 1j * a[::-1])
            for form in (
                lax.linalg.hessenberg,
                lax.linalg.tridiagonal,
                partial(lax.linalg.qr, pivoting=True),
            )
        ],
        "reflect": lambda a: lax.linalg.ormqr(
            a[:, :5], a[0, :5], a[:3], left=False, transpose=True
        ),
        "schur": lambda a: (lambda t, q: q @ t @ q.T)(*lax.linalg.schur(a)),
        "svd_by_qr": lambda a: [
            abs(part)
            for part in lax.linalg.svd(
                a[:7], full_matrices=False, algorithm=lax.linalg.SvdAlgorithm.QR
            )
        ],
        "sqrtm": lambda a: jax.scipy.linalg.sqrtm(a @ a.T + a),
    }
    on_key: dict[str, Callable[..., Tree]] = {
        "discrete": lambda k: (draws.poisson(k, 30.0, (9,)), draws.choice(k, 99, (9,), False)),
        "continuous": lambda k: (
            draws.beta(k, 2.0, 3.0, (9,)),
            draws.truncated_normal(k, -1, 2, (9,)),
        ),
    }
    for functions, arg in (on_rows, x), (on_square, square), (on_key, key):
        for name, function in functions.items():
            yield Case(f"library_{name}", function, [arg], 64)


def texts() -> Iterator[Case]:
    """The ops that JAX never prints, from the modules beside this file."""
    types = {"f32": f32, "f64": f64, "i32": i32, "i1": np.bool_}
    for path in sorted(Path(__file__).with_name("modules").glob("*.mlir")):
        text = path.read_text()
        signature = text.split("@main(")[1].split(")")[0]
        args = []
        for tensor in signature.split("tensor<")[1:]:
            *shape, element = tensor.split(">")[0].split("x")
            lengths = map(int, shape)
            small = element == "i32"
            args.append(between(0, 5, *lengths) if small else values(types[element], *lengths))
        yield Case(path.stem, text, args, 32)


def all_cases() -> Iterator[Case]:
    for group in (
        elementwise,
        conversions,
        movement,
        indexing,
        reductions,
        contractions,
        sorting,
        random_bits,
        transforms,
        linear_algebra,
        control,
        symbolic,
        library,
        texts,
    ):
        yield from group()
