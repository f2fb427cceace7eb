"""MuJoCo's MJX refuses a device unless its platform is named cpu, gpu or tpu.

Its `jax` implementation runs on any device, so that is made the default on tupelo.
"""

import sys
from collections.abc import Sequence
from importlib.machinery import ModuleSpec, PathFinder, SourceFileLoader
from types import ModuleType
from typing import Any

from tupelo import PLATFORM

MODULE_NAME = "mujoco.mjx._src.io"


def patch_module(module: Any) -> None:
    original = getattr(module, "_resolve_impl", None)
    if original:
        module._resolve_impl = lambda device: (
            module.types.Impl.JAX if device.platform == PLATFORM else original(device)
        )


class PatchingLoader(SourceFileLoader):
    def exec_module(self, module: ModuleType) -> None:
        super().exec_module(module)
        patch_module(module)


class PatchingFinder:
    def find_spec(
        self, name: str, path: Sequence[str] | None, target: ModuleType | None = None
    ) -> ModuleSpec | None:
        spec = PathFinder.find_spec(name, path, target) if name == MODULE_NAME else None
        if not spec or not isinstance(spec.loader, SourceFileLoader):
            return None
        spec.loader = PatchingLoader(name, spec.loader.path)
        return spec


def accept_platform() -> None:
    """Patches MJX now if it has been imported, and otherwise when it is."""
    if MODULE_NAME in sys.modules:
        patch_module(sys.modules[MODULE_NAME])
    else:
        sys.meta_path.insert(0, PatchingFinder())
