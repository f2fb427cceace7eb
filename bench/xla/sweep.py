"""Each op family over awkward shapes and types, to find cliffs. Every case is generated, so add a
shape to a list to try it. The small size divides each long dimension by 16."""

from collections.abc import Callable
from functools import partial
from typing import Any

import jax
import jax.numpy as jnp
from case import Case, Results, Rng, Size, Workload, normal
from jax import Array, lax

Shape = tuple[int, ...]
MIN_SCALED_LENGTH = 128


def make_workload(name: str, function: Callable[..., Array], *shapes: Shape) -> Workload:
    def compute(*args: Array) -> Results:
        return (function(*args),)

    def build(size: Size, rng: Rng) -> Case:
        divisor = 16 if size == "small" else 1
        scaled = [[n // divisor if n >= MIN_SCALED_LENGTH else n for n in s] for s in shapes]
        return Case(compute, tuple(normal(rng, *shape, std=0.3) for shape in scaled))

    build.__name__ = name + "_" + "x".join(map(str, shapes[0]))
    return build


def attend(query: Array, key: Array, value: Array, **options: Any) -> Array:  # noqa: ANN401
    return jax.nn.dot_product_attention(query, key, value, **options)


def differentiate_attention(*args: Array) -> Array:
    def compute_loss(*args: Array) -> Array:
        return jnp.square(attend(*args, is_causal=True)).sum()

    return jnp.stack(jax.grad(compute_loss, (0, 1, 2))(*args))


def convolve(stride: int, dilation: int, image: Array, kernel: Array) -> Array:
    return lax.conv_general_dilated(
        image, kernel, (stride, stride), "SAME", rhs_dilation=(dilation, dilation),
        dimension_numbers=("NHWC", "HWIO", "NHWC"),
    )  # fmt: skip


def differentiate_kernel(stride: int, dilation: int, image: Array, kernel: Array) -> Array:
    return jax.grad(lambda k: jnp.square(convolve(stride, dilation, image, k)).sum())(kernel)


def convolve_transposed(stride: int, image: Array, kernel: Array) -> Array:
    return lax.conv_transpose(image, kernel, (stride, stride), "SAME")


def hash_indices(count: int, limit: int) -> Array:
    mixed = jnp.arange(count, dtype=jnp.uint32) * jnp.uint32(2654435761)
    return ((mixed ^ mixed >> 15) % limit).astype(jnp.int32)


def gather_rows(table: Array, other: Array) -> Array:
    return table[hash_indices(len(other), len(table))] + other


def scatter_rows(table: Array, updates: Array) -> Array:
    return table.at[hash_indices(len(updates), len(table))].add(updates)


def pool_maximum(x: Array) -> Array:
    return lax.reduce_window(x, -jnp.inf, lax.max, (3, 3), (2, 2), "SAME")


def transform_complex(rank: int, x: Array) -> Array:
    """The last dimension holds the parts of complex numbers, as it does in the result."""
    spectrum = jnp.fft.fftn(lax.complex(x[..., 0], x[..., 1]), axes=range(-rank, 0))
    return jnp.stack([spectrum.real, spectrum.imag], -1)


def transform_real(rank: int, x: Array) -> Array:
    spectrum = jnp.fft.rfftn(x, axes=range(-rank, 0))
    return jnp.stack([spectrum.real, spectrum.imag], -1)


def invert_real(rank: int, x: Array) -> Array:
    return jnp.fft.irfftn(lax.complex(x[..., 0], x[..., 1]), axes=range(-rank, 0))


MATRIX_SHAPES = (2048, 1024), (1021, 2039), (700001, 3), (3, 700001)
MATRIX_FUNCTIONS: dict[str, Callable[[Array], Array]] = {
    "column_sum": lambda x: jnp.abs(x).sum(0),
    "row_sum": lambda x: jnp.abs(x).sum(1),
    "column_cumsum": lambda x: jnp.cumsum(jnp.abs(x), 0),
    "row_cumsum": lambda x: jnp.cumsum(jnp.abs(x), 1),
    "column_softmax": lambda x: jax.nn.softmax(x, 0),
    "transpose_add": lambda x: x.T + 1,
    "reverse_rows": lambda x: x[:, ::-1] * 2,
    "max_pool": pool_maximum,
}
PRODUCTS = (
    ("mk,nk->mn", (509, 1021), (257, 1021)),
    ("km,kn->mn", (2048, 256), (2048, 512)),
    ("mbk,kbn->nbm", (130, 12, 64), (64, 12, 257)),
    ("k,kn->n", (1536,), (1536, 4099)),
    ("mk,kn->mn", (4096, 4), (4, 1024)),
)
ATTENTION_SHAPES = (1, 1531, 3, 80), (2, 1024, 4, 128), (1, 4096, 1, 32)
# The rank of each transform, and the shape of its signals.
TRANSFORMS = (
    (1, (8192, 32)),
    (1, (3000, 400)),
    (1, (256, 1024)),
    (1, (1000, 131)),
    (1, (128, 1009)),
    (1, (16, 59049)),
    (1, (65537,)),
    (1, (262144,)),
    (2, (512, 512)),
    (2, (1000, 1500)),
    (3, (64, 64, 64)),
)
MATH_FUNCTIONS: dict[str, Callable[[Array, Array], Array]] = {
    "pow": lambda x, y: (jnp.abs(x) + 0.1) ** y,
    "cbrt": lambda x, y: jnp.cbrt(x) + y,
    "tan": lambda x, y: jnp.tan(0.5 * x) + y,
    "atan2": jnp.arctan2,
    "fmod": lambda x, y: jnp.abs(lax.rem(jnp.abs(8 * x), y * y + 1) - (y * y + 1) / 2),
}
# The input's shape, the kernel's (height, width, input, output), the stride and the dilation.
CONVOLUTIONS = (
    ((1, 224, 224, 3), (7, 7, 3, 64), 2, 1),
    ((4, 56, 56, 64), (1, 1, 64, 256), 1, 1),
    ((2, 7, 7, 512), (3, 3, 512, 512), 1, 1),
    ((3, 61, 67, 19), (3, 3, 19, 37), 1, 2),
    ((16, 32, 32, 32), (5, 5, 32, 3), 1, 1),
    ((2, 48, 48, 96), (4, 4, 96, 48), 4, 1),
)
# The target's shape, and the number of rows that are gathered or scattered.
INDEXED = ((1000003,), 1000003), ((4096,), 2000000), ((200003, 3), 300007), ((20011, 64), 50021)

WORKLOADS = (
    *(
        make_workload("conv", partial(convolve, stride, dilation), image, kernel)
        for image, kernel, stride, dilation in CONVOLUTIONS
    ),
    *(
        make_workload("conv_gradient", partial(differentiate_kernel, stride, dilation), x, kernel)
        for x, kernel, stride, dilation in CONVOLUTIONS
    ),
    *(
        make_workload("conv_transposed", partial(convolve_transposed, stride + 1), image, kernel)
        for image, kernel, stride, _ in CONVOLUTIONS[1:]
    ),
    *(make_workload("gather", gather_rows, s, (n, *s[1:])) for s, n in INDEXED),
    *(make_workload("scatter", scatter_rows, s, (n, *s[1:])) for s, n in INDEXED),
    *(
        make_workload("attention_gradient", differentiate_attention, s, s, s)
        for s in ATTENTION_SHAPES
    ),
    *(make_workload(name, f, s) for name, f in MATRIX_FUNCTIONS.items() for s in MATRIX_SHAPES),
    *(make_workload("einsum", partial(jnp.einsum, spec), *shapes) for spec, *shapes in PRODUCTS),
    *(
        make_workload("attention", partial(attend, is_causal=True), s, s, s)
        for s in ATTENTION_SHAPES
    ),
    *(make_workload("fft", partial(transform_complex, r), (*s, 2)) for r, s in TRANSFORMS),
    *(make_workload("rfft", partial(transform_real, r), s) for r, s in TRANSFORMS),
    *(
        make_workload("irfft", partial(invert_real, r), (*s[:-1], s[-1] // 2 + 1, 2))
        for r, s in TRANSFORMS
    ),
    *(make_workload(name, f, (1021, 1024), (1021, 1024)) for name, f in MATH_FUNCTIONS.items()),
)
