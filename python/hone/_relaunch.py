"""The short way to repeat a launch on PyTorch's or CuPy's arrays."""

import ctypes
import functools
import struct
from collections.abc import Callable, Sequence
from typing import Any

from . import _library, _problem
from ._arrays import cuda_ordinal, is_array, library_of
from ._launch import Launcher, Queue, argument_bytes, current_stream_of
from ._library import Handle, bare_launch, c, failure

_FORMATS = "?bBhHiIlLqQefd"  # NumPy and struct agree on these

# For each library, an array's address; and all else that a launch depends on.
_ADDRESS = {"torch": "{0}.data_ptr()", "cupy": "{0}.data.ptr"}
_LAYOUT = {
    "torch": "{0}.dtype, {0}.{1}, {0}.is_contiguous(), {0}.get_device()",
    "cupy": "{0}.dtype, {0}.{1}, {0}._c_contiguous, {0}.data.device_id",
}
_RELAUNCH = """
def relaunch({names}):
    try:
        slots, launch = known[current_stream(), {key}]
        slot, table = held = slots.pop()
    except (LookupError, AttributeError, TypeError):
        return False
    try:
        pack(slot, 0, {values})
        if status := launch(table, count):
            raise failure(status)
    except (error, OverflowError):
        return False
    finally:
        slots.append(held)
    return True
"""


class Relauncher:
    """Repeats, on other CUDA arrays of the same layout, launches that have been checked in full.

    `relaunch(*arguments)` says whether it could. It is generated for the kernel's arguments, as
    a loop over them would cost as much as the launch.
    """

    MOST_KNOWN = 4096

    def __init__(self, launcher: Launcher, given: Sequence[Any], by_shape: bool) -> None:
        self._launcher = launcher
        self._known: dict[Any, Any] = {}
        key, values, form = [], [], "@"
        for index, (argument, value) in enumerate(zip(launcher.passed, given, strict=True)):
            name = f"a{index}"
            if argument.usage is None:
                key += [name] * bool(argument.expression)
                values.append(name)
                form += argument.data.dtype.char + "0Q"
            else:
                key.append(
                    _LAYOUT[library_of(value)].format(name, "shape" if by_shape else "nbytes")
                )
                values.append(_ADDRESS[library_of(value)].format(name))
                form += "Q"
        array = next(filter(is_array, given))
        scope: dict[str, Any] = {
            "known": self._known,
            "current_stream": current_stream_of(array, cuda_ordinal(array) or 0),
            "pack": struct.Struct(form).pack_into,
            "error": struct.error,
            "failure": failure,
            "count": ctypes.c_size_t(len(launcher.arguments)),
        }
        names, keyed = ", ".join(f"a{index}" for index in range(len(given))), ", ".join(key)
        exec(_RELAUNCH.format(names=names, key=keyed, values=", ".join(values)), scope)
        self.relaunch: Callable[..., bool] = scope["relaunch"]
        self._key = eval(f"lambda {names}: (current_stream(), {keyed})", scope)

    @staticmethod
    def suits(launcher: Launcher, given: Sequence[Any]) -> bool:
        return any(map(is_array, given)) and all(
            argument.data.dtype.char in _FORMATS
            if argument.usage is None
            else library_of(value) in _ADDRESS and cuda_ordinal(value) is not None
            for argument, value in zip(launcher.passed, given, strict=True)
        )

    def learn(self, given: Sequence[Any], plan: Handle, queue: Queue) -> None:
        key = self._key(*given)
        if key[0] != queue.stream:
            return
        # A thread takes the slot, 8 bytes for each argument, for as long as it launches.
        slot = (ctypes.c_uint64 * len(given))()
        table = (_library.Argument * len(self._launcher.arguments))()
        places = iter(range(ctypes.addressof(slot), ctypes.addressof(slot) + 8 * len(given), 8))
        for entry, argument in zip(table, self._launcher.arguments, strict=True):
            if argument.usage == _problem.LOCAL:
                entry.bytes = argument_bytes(plan, argument.name)
            else:
                entry.value = next(places)
                entry.bytes = argument.data.nbytes if argument.usage is None else 8
        kernel = ctypes.c_void_p(c.plan_kernel(plan, 0))
        geometry = ctypes.c_void_p(c.plan_geometry(plan, 0))
        launch = functools.partial(bare_launch, queue.handle, kernel, geometry)
        launch.plan = plan  # type: ignore[attr-defined]
        if len(self._known) >= self.MOST_KNOWN:
            self._known.clear()
        self._known[key] = ([(slot, table)], launch)
