"""Write the exports and archives in testdata/exports. Needs JAX, flatbuffers and safetensors."""

import sys
from pathlib import Path
from typing import Any

import jax
import jax.numpy as jnp
import numpy as np
from jax import Array, export
from safetensors.numpy import save_file

TABLE = np.arange(128, dtype=np.float32)


def apply_layer(params: dict[str, Any], unused: Array, x: Array) -> tuple[Array, Array]:
    """Closes over an array, and has an unused argument and an unused weight."""
    y = x @ params["layers"][0]["w"] + params["bias"]
    return y, jnp.asarray(TABLE)[y.astype(jnp.int32)]


def combine_ops(x: Array) -> tuple[Array, ...]:
    def step(carry: Array, item: Array) -> tuple[Array, Array]:
        return jax.lax.cond(item > 0, lambda: carry + item, lambda: carry * 2), carry

    smoothed = jnp.convolve(x, jnp.array([1.0, 10.0]), "valid")
    mask = jnp.array([True, False, True, True])
    return (
        jax.lax.scan(step, 0.0, x)[1],
        jnp.sort(x),
        jax.lax.top_k(x, 2)[1],
        smoothed,
        jnp.where(mask, x, 0).at[jnp.array([0, 0])].add(1.5),
        x.astype(jnp.float8_e4m3fn).astype(jnp.int4).astype(jnp.int32),
    )


def main() -> None:
    jax.config.update("jax_traceback_in_locations_limit", 0)
    directory = Path(sys.argv[1])
    w, bias = np.float32([[1, 2], [3, 4]]), np.float32([10, 20])
    params = {"layers": [{"w": w}], "bias": bias, "spare": np.int32([7])}
    x = jax.ShapeDtypeStruct(export.symbolic_shape("b, 2"), np.float32)
    layer = export.export(jax.jit(apply_layer), platforms=["tpu", "cpu"])(params, np.int32(0), x)
    (directory / "layer.jaxexport").write_bytes(layer.serialize())
    ops = export.export(jax.jit(combine_ops))(jax.ShapeDtypeStruct((4,), np.float32))
    (directory / "ops.mlirbc").write_bytes(ops.mlir_module_serialized)

    entries = {"layers.0.w": w, "bias": bias, "spare": np.int32([7])}
    save_file(entries, directory / "layer.safetensors", metadata={"format": "np"})
    save_file({"x": np.float32([[1, 1]]), "extra": bias}, directory / "extra.safetensors")
    save_file({"x": np.int32([[1, 1]])}, directory / "integers.safetensors")
    save_file({"layers.0.w": w[:1], "spare": np.int32([7])}, directory / "misshapen.safetensors")
    arrays: dict[str, Any] = {"params/layers/0/w": np.asfortranarray(w), "bias": bias.astype(">f4")}
    np.savez(directory / "layer.npz", spare=np.int32([7]), **arrays)
    np.savez_compressed(directory / "compressed.npz", x=np.float32([[1, 1], [0, 2]]))


if __name__ == "__main__":
    main()
