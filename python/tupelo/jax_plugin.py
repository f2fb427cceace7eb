"""Registers the JAX platform `tupelo`. JAX calls initialize() through an entry point.

A primitive is lowered by its CPU rule if it has one, so programs make the custom calls that tupelo
reads. JAX has no public hook for that or for callbacks, so this package uses its internals.
"""

import dataclasses
import os
from collections import ChainMap
from collections.abc import Callable
from typing import Any

import jax
from jax._src import array, callback, xla_bridge
from jax._src.dlpack import DLDeviceType
from jax._src.export import _export
from jax._src.interpreters import mlir
from jax._src.lax.control_flow import conditionals

from tupelo import PLATFORM, PLUGIN_PATH, callbacks, mjx, select_lapack


def export_through_cpu(array_type: Any) -> None:
    """jaxlib exports DLPack tensors only from the platforms that it was built with."""
    export, get_device = array_type.__dlpack__, array_type.__dlpack_device__

    def export_array(self: Any, **options: Any) -> Any:
        if next(iter(self.devices())).platform == PLATFORM:
            if options.get("copy") is False:
                raise BufferError("an array on tupelo can only be exported to DLPack as a copy")
            self = jax.device_put(self, jax.local_devices(backend="cpu")[0])
        return export(self, **options)

    def get_array_device(self: Any) -> Any:
        is_ours = next(iter(self.devices())).platform == PLATFORM
        return (DLDeviceType.kDLCPU, 0) if is_ours else get_device(self)

    array_type.__dlpack__, array_type.__dlpack_device__ = export_array, get_array_device


def add_cpu_backend(make_client: Callable[[], Any]) -> Callable[[], Any]:
    """Callbacks get their arguments as arrays on JAX's CPU platform, so it must exist as well."""

    def make_clients() -> Any:
        client = make_client()
        platforms = jax.config.jax_platforms
        if platforms and "cpu" not in platforms.split(","):
            xla_bridge._backends["cpu"] = xla_bridge._init_backend("cpu")
        return client

    return make_clients


def lower_exported_call(context: Any, *args: Any, exported: Any) -> Any:
    """A function that was exported for the CPU runs on tupelo."""
    if PLATFORM not in exported.platforms:
        platforms = tuple(PLATFORM if name == "cpu" else name for name in exported.platforms)
        exported = dataclasses.replace(exported, platforms=platforms)
    return _export._call_exported_lowering(context, *args, exported=exported)


def fall_back_to_cpu_branch(primitive: Any, parameter: str) -> None:
    """lax.platform_dependent takes the CPU's branch if it has no default and none for tupelo."""
    entry: Any = mlir._lowerings[primitive]

    def lower(context: Any, *args: Any, **params: Any) -> Any:
        branches = params.get(parameter)
        if branches and all(names and PLATFORM not in names for names in branches):
            params[parameter] = tuple(
                (*names, PLATFORM) if "cpu" in names else names for names in branches
            )
        return entry.rule(context, *args, **params)

    rules: Any = mlir._platform_specific_lowerings
    rules[PLATFORM][primitive] = dataclasses.replace(entry, rule=lower)


def initialize() -> None:
    is_selected = PLATFORM in (jax.config.jax_platforms or "").split(",")
    options: dict[str, str | int] = {
        "host_callback": callbacks.ENTRY_ADDRESS,
        # Opening a GPU takes some of its memory, which a user who has not asked must not lose.
        "gpu": os.environ.get("TUPELO_GPU", "cuda" if is_selected else "none"),
    }
    # The priority is below the CPU platform's, so the default platform stays as it was.
    xla_bridge.register_plugin(
        PLATFORM, priority=-1, library_path=str(PLUGIN_PATH), options=options
    )
    registration = xla_bridge._backend_factories[PLATFORM]
    registration.experimental = False
    registration.factory = add_cpu_backend(registration.factory)
    select_lapack()
    rules: Any = mlir._platform_specific_lowerings
    rules[PLATFORM] = ChainMap(rules[PLATFORM], rules["cpu"])
    # The CPU's rule refuses the dot algorithms that XLA lacks there.
    rules[PLATFORM][jax.lax.dot_general_p] = mlir._lowerings[jax.lax.dot_general_p]
    mlir.register_lowering(_export.call_exported_p, lower_exported_call, platform=PLATFORM)
    fall_back_to_cpu_branch(conditionals.platform_index_p, "platforms")
    fall_back_to_cpu_branch(conditionals.cond_p, "branches_platforms")
    mlir._platforms_with_donation.append(PLATFORM)
    callback.emit_python_callback = callbacks.extend_emitter(callback.emit_python_callback)
    export_through_cpu(array.ArrayImpl)
    mjx.accept_platform()
