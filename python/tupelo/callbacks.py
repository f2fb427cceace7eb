"""Python callbacks, for jax.debug.print, pure_callback and io_callback.

JAX numbers a module's callbacks from zero. Here each gets a number that is unique in the process,
which the plugin passes back with the buffers of a call.
"""

import copy
import ctypes
import dataclasses
import functools
import itertools
import math
import re
import secrets
import threading
import traceback
import weakref
from collections.abc import Callable
from typing import Any

import numpy as np
from jax._src import xla_bridge
from jax._src.interpreters import mlir

from tupelo import PLATFORM


class Buffer(ctypes.Structure):
    """A tp_custom_buffer."""

    _fields_ = (
        ("data", ctypes.c_void_p),
        ("dims", ctypes.POINTER(ctypes.c_int64)),
        ("rank", ctypes.c_int32),
        ("kind", ctypes.c_int32),
    )

    def view(self, dtype: np.dtype[Any]) -> Any:
        shape = self.dims[: self.rank]
        size = math.prod(shape) * dtype.itemsize
        memory = (ctypes.c_char * size).from_address(self.data) if size else bytearray()
        return np.frombuffer(memory, dtype).reshape(shape)


@dataclasses.dataclass
class Callback:
    """Stands in for a module's list of callbacks, so that JAX emits `number` as the index."""

    number: int
    has_token: bool
    operand_dtypes: list[np.dtype[Any]]
    result_dtypes: list[np.dtype[Any]]
    function: Callable[..., Any] = tuple

    def append(self, function: Callable[..., Any]) -> None:
        self.function = function

    def __len__(self) -> int:
        return self.number + 1

    def run(self, buffers: list[Buffer]) -> None:
        views = map(Buffer.view, buffers, self.operand_dtypes + self.result_dtypes)
        # The function may keep its arguments, and the buffers last only for the call.
        operands = [next(views).copy() for _ in self.operand_dtypes]
        results = self.function(None, *operands)[1:] if self.has_token else self.function(*operands)
        for view, result in zip(views, results, strict=True):
            view[...] = result


# An executable keeps its callbacks alive. The random start keeps one that another process saved
# from reaching a different callback.
registry: weakref.WeakValueDictionary[int, Callback] = weakref.WeakValueDictionary()
numbers = itertools.count(secrets.randbits(62))
thread_state = threading.local()


def get_dtypes(avals: Any) -> list[np.dtype[Any]]:
    """JAX stores a float0 as a bool."""
    return [aval.dtype if aval.dtype.itemsize else np.dtype(bool) for aval in avals]


def extend_emitter(emit: Callable[..., Any]) -> Callable[..., Any]:
    """Make JAX's emit_python_callback treat this platform as it treats the CPU."""

    @functools.wraps(emit)
    def emit_callback(
        ctx: mlir.LoweringRuleContext,
        callback: Callable[..., Any],
        token: Any,
        operands: Any,
        operand_avals: Any,
        result_avals: Any,
        **options: Any,
    ) -> Any:
        if tuple(ctx.module_context.platforms) == (PLATFORM,):
            dtypes = get_dtypes(operand_avals), get_dtypes(result_avals)
            registered = Callback(next(numbers), token is not None, *dtypes)
            registry[registered.number] = registered
            ctx.module_context.add_keepalive(registered)
            context: Any = copy.copy(ctx.module_context)
            context.platforms, context.host_callbacks = ("cpu",), registered
            context.backend = xla_bridge.get_backend("cpu")
            ctx = dataclasses.replace(ctx, module_context=context)
            options["partitioned"] = False
        return emit(ctx, callback, token, operands, operand_avals, result_avals, **options)

    return emit_callback


def run_callback(buffers: Any, operand_count: int, result_count: int, config: bytes) -> int | None:
    """A tp_pjrt_host_callback. Returns the address of an error message, or None."""
    try:
        number = int(re.findall(rb"\d+", config)[0])
        registry[number].run(buffers[: operand_count + result_count])
    except BaseException:  # an exception cannot cross the plugin's frames
        text = traceback.format_exc().encode(errors="replace")
        thread_state.message = ctypes.create_string_buffer(text)
        return ctypes.addressof(thread_state.message)
    return None


ENTRY = ctypes.CFUNCTYPE(
    ctypes.c_void_p, ctypes.POINTER(Buffer), ctypes.c_int32, ctypes.c_int32, ctypes.c_char_p
)(run_callback)
ENTRY_ADDRESS = ctypes.cast(ENTRY, ctypes.c_void_p).value or 0
