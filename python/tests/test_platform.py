"""The installed package, with JAX_PLATFORMS=tupelo. JAX's CPU platform is the reference."""

import os
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import jax
import jax.numpy as jnp
import numpy as np
import pytest
from jax.experimental import io_callback, serialize_executable

COMMAND = Path(sys.executable).with_name("tupelo")
MATRIX = np.random.default_rng(0).normal(size=(12, 12)).astype(np.float32)


def compute_loss(w, x):
    return jax.lax.scan(lambda h, row: (jnp.tanh(h @ w + row), h.sum()), x[0], x)[1].sum()


@pytest.mark.parametrize(
    "function",
    [
        lambda x: jax.grad(compute_loss)(x / 8, x),
        lambda x: jnp.linalg.solve(x @ x.T + 12 * jnp.eye(12), x),
        lambda x: jax.scipy.special.gammaln(jnp.abs(x)),
        lambda x: jnp.fft.rfft(jnp.sort(x)),
        lambda x: jax.random.normal(jax.random.key(1), x.shape),
        lambda x: (x.astype(jnp.float8_e4m3fn) * 3).astype(jnp.int4).astype(jnp.float32),
    ],
)
def test_results_equal_those_of_xla(function):
    actual = jax.jit(function)(MATRIX.T)
    with jax.default_device("cpu"):
        expected = jax.jit(function)(MATRIX.T)
    assert actual.device.platform == "tupelo" and expected.device.platform == "cpu"
    np.testing.assert_allclose(actual, expected, rtol=1e-4, atol=1e-5)


def test_donation_reuses_the_buffer():
    x = jnp.ones(1000)
    address = x.unsafe_buffer_pointer()
    y = jax.jit(lambda a: a + 1, donate_argnums=0)(x)
    assert x.is_deleted() and y.unsafe_buffer_pointer() == address == np.asarray(y).ctypes.data


def test_callbacks_run_in_order(capsys):
    seen = []

    def step(i, total):
        io_callback(lambda value: seen.append(int(value)), None, i, ordered=True)
        return total + jax.pure_callback(lambda value: 2 * value, total, i)

    jax.jit(lambda: jax.debug.print("total {}", jax.lax.fori_loop(0, 3, step, jnp.int32(0))))()
    jax.effects_barrier()
    assert seen == [0, 1, 2] and capsys.readouterr().out == "total 6\n"


def test_an_exception_in_a_callback_reaches_the_caller():
    with pytest.raises(jax.errors.JaxRuntimeError, match="ZeroDivisionError"):
        jax.jit(lambda x: jax.pure_callback(lambda _: 1 / 0, x, x))(jnp.ones(2))


def test_arrays_move_by_dlpack():
    x = jax.dlpack.from_dlpack(MATRIX, device=jax.devices()[0])
    assert x.device.platform == "tupelo"
    np.testing.assert_array_equal(np.from_dlpack(x), MATRIX)


def test_a_serialized_executable_runs_on_many_threads():
    compiled = jax.jit(lambda x: x @ x).lower(MATRIX).compile()
    loaded = serialize_executable.deserialize_and_load(*serialize_executable.serialize(compiled))
    with ThreadPoolExecutor(4) as pool:
        for scale, result in enumerate(pool.map(lambda i: loaded(i * MATRIX), range(32))):
            np.testing.assert_allclose(
                result / max(scale, 1) ** 2, bool(scale) * MATRIX @ MATRIX, atol=1e-4
            )


def test_installing_leaves_the_default_platform():
    environment = {k: v for k, v in os.environ.items() if k != "JAX_PLATFORMS"}
    script = "import jax; print(jax.default_backend(), jax.devices('tupelo')[0].platform)"
    output = subprocess.check_output([sys.executable, "-c", script], env=environment, text=True)
    assert output == "cpu tupelo\n"


def test_the_manuals_export_recipe(tmp_path):
    """The function closes over a large array, and has an unused argument."""
    table = jnp.arange(100_000.0)

    def look_up(unused, index):
        return table[index]

    exported = jax.export.export(jax.jit(look_up), platforms=["cpu"])(0.0, 5)
    (tmp_path / "f.jaxexport").write_bytes(exported.serialize())
    command = [COMMAND, "run", tmp_path / "f.jaxexport", "0", "77"]
    assert subprocess.check_output(command, text=True) == "77\n"


@pytest.mark.parametrize("prologue", ["", "jax.devices()"])
def test_mjx_accepts_the_device_whenever_it_is_imported(tmp_path: Path, prologue: str):
    package = tmp_path / "mujoco/mjx/_src"
    package.mkdir(parents=True)
    (package / "io.py").write_text(
        "class types:\n    class Impl:\n        JAX = 'jax'\n"
        "def _resolve_impl(device):\n    return 'original'\n"
    )
    script = f"""import jax
{prologue}
from mujoco.mjx._src import io
devices = jax.devices()[0], jax.devices("cpu")[0]
assert [io._resolve_impl(device) for device in devices] == ["jax", "original"]
"""
    (tmp_path / "mujoco/__init__.py").touch()
    subprocess.run([sys.executable, "-c", script], cwd=tmp_path, check=True)


def test_an_export_for_the_cpu_is_callable():
    def scale(x):
        return jax.lax.platform_dependent(x, cpu=lambda x: 2 * x, default=lambda x: 3 * x)

    exported = jax.export.export(jax.jit(scale), platforms=["tpu", "cpu"])(np.float32(0))
    result = exported.call(np.float32(5))
    assert (result.device.platform, result) == ("tupelo", 10)
    assert jax.config.jax_platforms == "tupelo"


def test_platform_dependent_prefers_the_default_to_the_cpu_branch():
    def select(x):
        branches = {"tpu": lambda x: 1 * x, "cpu": lambda x: 2 * x}
        return (
            jax.lax.platform_dependent(x, **branches),
            jax.lax.platform_dependent(x, **branches, default=lambda x: 3 * x),
        )

    assert select(np.float32(5)) == jax.jit(select)(np.float32(5)) == (10, 15)
