"""The short way of launching on CUDA arrays, with stand-ins for the arrays and for the launch."""

import ctypes
import struct
import sys
from types import SimpleNamespace

import numpy as np
import pytest

import hone
from hone._launch import default_queue
from hone._relaunch import Relauncher

SOURCE = "__kernel void k(__global float *y, float f, __local int *t, char c, long n) {}"


class Array:
    __module__ = "cupy"

    def __init__(self, address, length=9, dtype="f", contiguous=True, device=0):
        self.data, self.dtype = SimpleNamespace(ptr=address, device_id=device), np.dtype(dtype)
        self.shape, self.nbytes, self._c_contiguous = (length,), 4 * length, contiguous

    def __dlpack_device__(self):
        return 2, self.data.device_id


class Tensor:
    __module__ = "torch"
    shape, nbytes, dtype = (9,), 36, "torch.float32"

    def data_ptr(self):
        return 256

    def is_contiguous(self):
        return True

    def get_device(self):
        return 0

    def __dlpack_device__(self):
        return 2, 0


def test_each_library_is_checked_in_full_once(opencl, monkeypatch):
    cuda = SimpleNamespace(get_current_stream=lambda device: SimpleNamespace(ptr=0))
    monkeypatch.setitem(sys.modules, "cupy", SimpleNamespace(cuda=cuda))
    streams = SimpleNamespace(_cuda_getCurrentRawStream=lambda device: 0)
    monkeypatch.setitem(sys.modules, "torch", SimpleNamespace(_C=streams))
    source, args = "__kernel void k(__global float *y) {}", [np.zeros(9, "f")]
    kernel = hone.Kernel(source, "k", args, {}, global_size=9, local_size=1, device="opencl")
    queue, full, short = default_queue([], None, kernel.device), [], []
    plan = kernel._launcher.prepare(queue, [])

    def launch(queue, kernel, geometry, table, count):
        short.append(ctypes.c_uint64.from_address(table[0].value).value)

    monkeypatch.setattr("hone._kernel.default_queue", lambda *_: queue)
    monkeypatch.setattr(kernel._launcher, "call", lambda given, *_: full.extend(given) or plan)
    monkeypatch.setattr("hone._relaunch.bare_launch", launch)
    arrays = [Array(64), Tensor()]
    for array in 3 * arrays:
        kernel(array)
    assert full == arrays and short == [64, 256, 64, 256]


def test_only_a_launch_like_a_checked_one_is_repeated(opencl, monkeypatch):
    stream, launches = SimpleNamespace(ptr=0), []
    cuda = SimpleNamespace(get_current_stream=lambda device: stream)
    monkeypatch.setitem(sys.modules, "cupy", SimpleNamespace(cuda=cuda))

    def launch(queue, kernel, geometry, table, count):
        entries = table[: count.value]
        launches.append(
            [ctypes.string_at(e.value, e.bytes) if e.value else e.bytes for e in entries]
        )
        return 8 * (len(launches) == 2)

    monkeypatch.setattr("hone._relaunch.bare_launch", launch)
    args = {
        "y": np.zeros(9, "f"),
        "f": 1.0,
        "t": hone.Local("i", 3),
        "c": np.int8(1),
        "n": np.int64(9),
    }
    kernel = hone.Kernel(SOURCE, "k", args, {}, global_size="n", local_size=1, device="opencl")
    queue, given = default_queue([], None, kernel.device), [Array(64), 2.0, 3, 9]
    assert Relauncher.suits(kernel._launcher, given)
    short = Relauncher(kernel._launcher, given, by_shape=False)
    assert not short.relaunch(*given)
    short.learn(given, kernel._launcher.prepare(queue, [9]), queue)

    assert short.relaunch(Array(128), 0.5, -1, 9)
    pack = struct.pack
    assert launches == [[pack("Q", 128), pack("f", 0.5), 12, b"\xff", pack("q", 9)]]
    unlike = [Array(64, 8), Array(64, dtype="i"), Array(64, contiguous=False), Array(64, device=1)]
    for array in [*unlike, np.zeros(9, "f")]:
        assert not short.relaunch(array, 2.0, 3, 9)
    assert not short.relaunch(Array(64), 2.0, 3, 10) and not short.relaunch(Array(64), 2.0, 999, 9)
    with pytest.raises(hone.DeviceError):
        short.relaunch(*given)
    assert short.relaunch(*given)
    stream.ptr = 5
    assert not short.relaunch(*given) and len(launches) == 3
