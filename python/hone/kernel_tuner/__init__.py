"""Kernel Tuner's interface, over Hone. docs/python.md says what differs."""

from . import file_utils, kernelbuilder, strategies, util
from ._interface import run_kernel, tune_kernel

__all__ = ["file_utils", "kernelbuilder", "run_kernel", "strategies", "tune_kernel", "util"]
