#!/usr/bin/env python3
"""Gives Kernel Tuner's strategies a minute each on its own examples, and Hone a fifth of that.

The first tune_kernel call of each example is the problem. All start with no compiled kernels, and
Kernel Tuner times every winner afresh, in turns.
"""

import argparse
import contextlib
import os
import runpy
import statistics
import tempfile
import time
from pathlib import Path
from typing import Any

import kernel_tuner
from kernel_tuner_examples import copy_examples

import hone

STRATEGIES = ["bayes_opt", "genetic_algorithm", "dual_annealing", "pso", "greedy_ils"]


class Called(Exception):
    pass


def first_call(example: str) -> tuple[list[Any], dict[str, Any]]:
    def stop(*args: Any, **options: Any) -> None:
        raise Called(list(args), options)

    real, kernel_tuner.tune_kernel = kernel_tuner.tune_kernel, stop
    try:
        runpy.run_path(example, run_name="__main__")
    except Called as call:
        return call.args[0], call.args[1] | {"verbose": False, "quiet": True}
    finally:
        kernel_tuner.tune_kernel = real
    raise SystemExit(f"{example} tunes nothing")


def compare(example: str, options: argparse.Namespace) -> None:
    args, given = first_call(example)
    given |= {"lang": options.lang} if options.lang else {}
    entrants = [(name, kernel_tuner, name, options.seconds) for name in options.strategies]
    winners, seconds = {}, {}
    for name, tuner, strategy, limit in [
        *entrants,
        ("hone", hone, "bayes_opt", options.seconds / 5),
    ]:
        started = time.perf_counter()
        limits = {"time_limit": limit, "max_fevals": 10**9}
        best = tuner.tune_kernel(*args, **given, strategy=strategy, strategy_options=limits)[1]
        seconds[name] = time.perf_counter() - started
        winners[name] = {key: [best["best_config"][key]] for key in args[4]}
    times: dict[str, list[float]] = {name: [] for name in winners}
    for _ in range(3):
        for name, only in winners.items():
            times[name].append(kernel_tuner.tune_kernel(*args[:4], only, **given)[0][0]["time"])
    medians = {name: statistics.median(taken) for name, taken in times.items()}
    for name, median in medians.items():
        print(f"{example}: {name} found {median:.4g} ms in {seconds[name]:.1f} s")
    ratio = medians.pop("hone") / min(medians.values())
    print(f"{example}: Hone's time is {ratio:.3f} of the best strategy's")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("examples", nargs="+", type=Path, help="such as examples/cuda/matmul.py")
    parser.add_argument("--seconds", type=float, default=60)
    parser.add_argument("--strategies", nargs="+", default=STRATEGIES)
    parser.add_argument("--lang", help="such as cupy, where PyCUDA is missing")
    parser.add_argument("--small", action="store_true", help="make the problems smaller")
    options = parser.parse_args()
    os.environ.update(CUDA_CACHE_DISABLE="1", POCL_KERNEL_CACHE="0", PYOPENCL_NO_CACHE="1")
    os.environ.update(PYCUDA_DISABLE_CACHE="1", CUPY_CACHE_IN_MEMORY="1")
    for example in [path.resolve() for path in options.examples]:
        with tempfile.TemporaryDirectory() as scratch:
            os.environ.update(HONE_DB=f"{scratch}/hone.db", HONE_CACHE_DIR=f"{scratch}/cache")
            copy_examples(example.parent, Path(scratch, "examples"), options.small)
            with contextlib.chdir(Path(scratch, "examples")):
                compare(example.name, options)


if __name__ == "__main__":
    main()
