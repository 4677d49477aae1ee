"""The device that a call in this process runs on, and its clock."""

import os
import platform
import re
import sys
import time
from collections.abc import Callable, Collection
from pathlib import Path
from typing import Any

from ._arrays import library_of
from ._library import InputError

Call = Callable[[], Any]
_FLUSH_BYTES = 256 << 20


class HostTimer:
    def __init__(self) -> None:
        self.compute_units = len(os.sched_getaffinity(0))

    def identity(self) -> dict[str, str]:
        """The device's fields of a hone_series."""
        about = Path("/proc/cpuinfo").read_text(errors="replace")
        found = re.search(r"(?m)^model name\s*: (.+)", about)
        return _identity(found[1] if found else platform.machine(), "", "cpu", "", "")

    def start(self) -> None:
        """So that no candidate is blamed for what came before."""
        self.finish()

    def finish(self, result: Any = None) -> None:
        """Waits for the device, and so raises if a launch has failed."""
        getattr(result, "block_until_ready", lambda: None)()  # JAX's

    def warm_up(self) -> None:
        pass

    def sample(self, prepare: Call, call: Call, count: int) -> list[float]:
        """The milliseconds of `count` calls, each after `prepare`."""
        times = []
        for _ in range(count):
            prepare()
            self.finish()
            started = time.perf_counter()
            self.finish(call())
            times.append(1000 * (time.perf_counter() - started))
        return times


def _identity(*fields: str) -> dict[str, str]:
    names = ("device", "vendor", "type", "architecture", "driver")
    return dict(zip(names, fields, strict=True), backend="")


class CupyTimer(HostTimer):
    def __init__(self, device: Any) -> None:
        self._device = device
        self.compute_units = device.attributes["MultiProcessorCount"]

    def identity(self) -> dict[str, str]:
        runtime = sys.modules["cupy"].cuda.runtime
        name = runtime.getDeviceProperties(self._device.id)["name"].decode()
        architecture = f"sm_{self._device.compute_capability}"
        return _identity(name, "", "gpu", architecture, f"CUDA {runtime.driverGetVersion()}")

    def finish(self, result: Any = None) -> None:
        self._device.synchronize()


class TorchTimer(HostTimer):
    """Events around each call, with the cache flushed before it, as Triton's do_bench has them."""

    def __init__(self, device: Any) -> None:
        self._torch, self._device = sys.modules["torch"], device
        self._about = self._torch.cuda.get_device_properties(device)
        self.compute_units = self._about.multi_processor_count
        self._flush: Any = None

    def identity(self) -> dict[str, str]:
        about, version = self._about, self._torch.version
        if version.hip:
            return _identity(about.name, "AMD", "gpu", about.gcnArchName, f"ROCm {version.hip}")
        architecture = f"SM{about.major}.{about.minor}"
        return _identity(about.name, "NVIDIA", "gpu", architecture, f"CUDA {version.cuda}")

    def start(self) -> None:
        if self._torch.cuda.is_current_stream_capturing():
            raise InputError("nothing can be tuned while a graph is captured; call it once before")
        self.finish()

    def finish(self, result: Any = None) -> None:
        self._torch.cuda.synchronize(self._device)

    def warm_up(self) -> None:
        """The clocks have fallen while the candidates compiled."""
        if self._flush is None:
            self._flush = self._torch.empty(
                _FLUSH_BYTES // 4, dtype=self._torch.int32, device=self._device
            )
        until = time.perf_counter() + 0.02
        while time.perf_counter() < until:
            self._flush.zero_()
            self.finish()

    def sample(self, prepare: Call, call: Call, count: int) -> list[float]:
        cuda = self._torch.cuda
        stream = cuda.current_stream(self._device)
        pairs = [[cuda.Event(enable_timing=True) for _ in range(2)] for _ in range(count)]
        self._flush.zero_()  # so that the host is ahead from the first call
        for start, end in pairs:
            prepare()
            self._flush.zero_()
            start.record(stream)
            call()
            end.record(stream)
        self.finish()
        return [start.elapsed_time(end) for start, end in pairs]


def timer_for(arrays: Collection[Any]) -> HostTimer:
    for array in arrays:
        if library_of(array) == "torch" and array.is_cuda:
            return TorchTimer(array.device)
        if library_of(array) == "cupy":
            return CupyTimer(array.device)
        if library_of(array) == "pyopencl" or (library_of(array) == "torch" and not array.is_cpu):
            raise InputError(
                f"autotune cannot restore, check or time a {type(array)} on its device"
            )
    return HostTimer()
