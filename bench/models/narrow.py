"""Products of narrow operands: one token through weights that exceed the cache, in each way that
people store them, and large products of 16-bit floats and 8-bit integers."""

from collections.abc import Callable
from typing import Any

import jax.numpy as jnp
import numpy as np
from jax import Array
from model import (
    BFLOAT16,
    Model,
    Rng,
    Size,
    apply_convolution,
    apply_rms_norm,
    sample_normal,
    sample_weights,
    select_size,
)

GROUP_LENGTH = 64
type Builder = Callable[[Size, Rng], Model]
type Encoder = Callable[[Rng, int, int], Any]


def define_decode(name: str, bits: int, encode: Encoder, apply: Callable[..., Array]) -> Builder:
    def build(size: Size, rng: Rng) -> Model:
        width, hidden = select_size(size, (1152, 3072), (4096, 11008))
        layers = [
            (encode(rng, width, hidden), encode(rng, hidden, width)) for _ in range(128 // bits)
        ]

        def decode_token(layers: Any, x: Array) -> tuple[Array]:
            for up, down in layers:
                x = x + apply_rms_norm(apply(jnp.tanh(apply_rms_norm(apply(x, up))), down))
            return (x,)

        dtype = np.float16 if name == "float16" else BFLOAT16
        return Model(decode_token, (layers, sample_normal(rng, dtype, 1, width)))

    build.__name__ = f"build_decode_{name}"
    return build


def encode_as(dtype: Any, std: float, transposed: bool = False) -> Encoder:
    def encode(rng: Rng, rows: int, columns: int) -> Any:
        shape = (columns, rows) if transposed else (rows, columns)
        weights = sample_normal(rng, np.float32, *shape, std=std).clip(-3 * std, 3 * std)
        return weights.astype(dtype), sample_normal(rng, BFLOAT16, columns, std=0.03 / std)

    return encode


def apply_scaled(x: Array, weights: Any) -> Array:
    return (x @ weights[0].astype(x.dtype)) * weights[1].astype(x.dtype)


def apply_transposed(x: Array, weights: Any) -> Array:
    return apply_scaled(x, (weights[0].T, weights[1]))


def encode_nibbles(packs_rows: bool, transposed: bool = False, grouped: bool = False) -> Encoder:
    def encode(rng: Rng, rows: int, columns: int) -> Any:
        shape = (rows // 2, columns) if packs_rows else (rows, columns // 2)
        scale_shape: tuple[int, ...] = (rows // GROUP_LENGTH, columns) if grouped else (columns,)
        order = slice(None, None, -1 if transposed else 1)
        scales = sample_normal(rng, BFLOAT16, *scale_shape[order], std=0.01)
        return rng.integers(0, 256, shape[order], np.uint8), scales

    return encode


def unpack_nibbles(packed: Array, axis: int, interleaves: bool) -> Array:
    halves = [packed & 15, packed >> 4]
    shape = [length * (2 if d == axis else 1) for d, length in enumerate(packed.shape)]
    return jnp.stack(halves, axis + interleaves).reshape(shape).astype(np.int8) - 8


def define_nibbles(name: str, axis: int, interleaves: bool, transposed: bool = False) -> Builder:
    def apply(x: Array, weights: Any) -> Array:
        matrix = unpack_nibbles(weights[0], axis, interleaves)
        return apply_scaled(x, (matrix.T if transposed else matrix, weights[1]))

    return define_decode(name, 4, encode_nibbles(axis == transposed, transposed), apply)


def apply_groups(x: Array, weights: Any) -> Array:
    packed, scales = weights
    groups = unpack_nibbles(packed, 0, True).reshape(len(scales), GROUP_LENGTH, -1)
    return x @ (groups.astype(x.dtype) * scales[:, None]).reshape(x.shape[1], -1)


def apply_transposed_groups(x: Array, weights: Any) -> Array:
    packed, scales = weights
    groups = unpack_nibbles(packed, 1, True).reshape(*scales.shape, GROUP_LENGTH)
    return x @ (groups.astype(x.dtype) * scales[..., None]).reshape(len(scales), -1).T


def define_product(name: str, dtypes: tuple[Any, Any], shape: tuple[int, int, int]) -> Builder:
    def build(size: Size, rng: Rng) -> Model:
        rows, depth, columns = (select_size(size, 1, 4) * length for length in shape)
        is_integer = np.issubdtype(dtypes[0], np.integer)

        def sample(dtype: Any, *shape: int) -> Any:
            if is_integer:
                return rng.integers(0, 256, shape, np.uint8).view(dtype)
            return sample_weights(rng, dtype, *shape)

        def multiply(a: Array, b: Array) -> tuple[Array]:
            return (jnp.matmul(a, b, preferred_element_type=np.int32 if is_integer else None),)

        return Model(multiply, (sample(dtypes[0], rows, depth), sample(dtypes[1], depth, columns)))

    build.__name__ = f"build_product_{name}"
    return build


def build_convolution_bfloat16(size: Size, rng: Rng) -> Model:
    images = sample_normal(rng, BFLOAT16, select_size(size, 8, 256), 28, 28, 96)
    kernel = sample_weights(rng, BFLOAT16, 3, 3, 96, 96)
    return Model(lambda x, kernel: (apply_convolution(x, kernel),), (images, kernel))


SQUARE = 768, 768, 768
MODELS = (
    define_decode("bfloat16", 16, encode_as(BFLOAT16, 1), apply_scaled),
    define_decode("bfloat16_transposed", 16, encode_as(BFLOAT16, 1, True), apply_transposed),
    define_decode("float16", 16, encode_as(np.float16, 1), apply_scaled),
    define_decode("int8", 8, encode_as(np.int8, 40), apply_scaled),
    define_decode("int8_transposed", 8, encode_as(np.int8, 40, True), apply_transposed),
    define_decode("float8", 8, encode_as(jnp.float8_e4m3fn, 40), apply_scaled),
    define_decode("int4", 8, encode_as(jnp.int4, 2.3), apply_scaled),
    define_nibbles("nibbles_in_rows", 0, interleaves=True),
    define_nibbles("nibbles_in_columns", 1, interleaves=True),
    define_nibbles("nibbles_in_halves", 0, interleaves=False),
    define_nibbles("nibbles_transposed", 1, interleaves=True, transposed=True),
    define_decode("groups", 4, encode_nibbles(True, grouped=True), apply_groups),
    define_decode(
        "groups_transposed", 4, encode_nibbles(True, True, True), apply_transposed_groups
    ),
    define_product("float32", (np.float32, np.float32), SQUARE),
    define_product("bfloat16", (BFLOAT16, BFLOAT16), SQUARE),
    define_product("bfloat16_prime", (BFLOAT16, BFLOAT16), (211, 1009, 503)),
    define_product("bfloat16_skinny", (BFLOAT16, BFLOAT16), (16, 2048, 2048)),
    define_product("float16", (np.float16, np.float16), SQUARE),
    define_product("int8", (np.int8, np.int8), SQUARE),
    define_product("int8_prime", (np.int8, np.int8), (211, 1009, 503)),
    define_product("uint8_by_int8", (np.uint8, np.int8), SQUARE),
    build_convolution_bfloat16,
)
