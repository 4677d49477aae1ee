#!/usr/bin/env python3
"""Tunes three kernels at many sizes with triton.autotune and with hone.autotune, on the same lists.

Each tuner has a new process and no compiled kernels. Triton's do_bench then times their choices in
turns. A further process shows what Hone tunes again, and whether a wrong configuration wins.
With TRITON_INTERPRET=1 it runs on the CPU, which tries the script and measures nothing of use.
"""

import argparse
import json
import os
import statistics
import subprocess
import sys
import tempfile
import time
import timeit
from collections.abc import Callable
from typing import Any

INTERPRETED = os.environ.get("TRITON_INTERPRET") == "1"


def on_host(call: Callable[[], Any], **_: Any) -> list[float]:
    return [1000 * timeit.timeit(call, number=1)] * 3


def play(options: argparse.Namespace) -> dict[str, Any]:
    """One process's part."""
    import torch
    import triton
    from triton_kernels import CASES

    import hone

    case, device = CASES[options.kernels[0]], "cpu" if INTERPRETED else "cuda"
    configs = case.configs[: options.configs]
    sizes = case.sizes(options.sizes, 64 if INTERPRETED else 1)
    tuner = triton.autotune if options.role == "triton" else hone.autotune
    timing: dict[str, Any] = {"do_bench": on_host} if INTERPRETED else {}
    tuned: Any = tuner(configs, case.key, **timing)(case.kernel)
    found: dict[str, Any] = {"seconds": 0, "measured": 0, "chosen": [], "ratios": []}
    for index, size in enumerate(sizes):
        launch = case.launcher(size, device)
        started = time.perf_counter()
        launch(tuned)
        if not INTERPRETED:
            torch.cuda.synchronize()
        found["seconds"] += time.perf_counter() - started
        found["chosen"].append(configs.index(tuned.best_config))
        found["measured"] += len(configs) if options.role == "triton" else tuned.result.measured
        if options.role == "again":
            pair = [tuned.best_config, configs[options.rival[index]]]
            found["ratios"].append(time_ratio(launch, case.kernel, pair))
    if options.role == "again":
        wrong = triton.Config(configs[0].kwargs | {"FAULT": 1})
        with_wrong = hone.autotune([wrong, *configs], case.key, **timing)(case.kernel)
        found["wrong_wins"] = 0
        for size in sizes:
            case.launcher(size, device)(with_wrong)
            found["wrong_wins"] += with_wrong.best_config is wrong
    return found


def time_ratio(launch: Callable[..., Any], kernel: Any, pair: list[Any]) -> float:
    from triton.testing import do_bench

    def once(config: Any) -> float:
        bench: Any = on_host if INTERPRETED else do_bench
        call = lambda: launch(kernel, **config.all_kwargs())  # noqa: E731
        return float(bench(call, warmup=5, rep=20, quantiles=(0.5, 0.2, 0.8))[0])

    if pair[0] is pair[1]:
        return 1
    return statistics.median(once(pair[0]) / once(pair[1]) for _ in range(3))


def compare(kernel: str, options: argparse.Namespace, scratch: str) -> None:
    def run(role: str, cache: str, *more: str) -> Any:
        words = [
            kernel,
            f"--role={role}",
            f"--sizes={options.sizes}",
            f"--configs={options.configs}",
        ]
        folders = {"HONE_DB": f"{scratch}/hone.db", "TRITON_CACHE_DIR": f"{scratch}/{cache}"}
        command = [sys.executable, __file__, *words, *more]
        found = json.loads(subprocess.check_output(command, env=os.environ | folders))
        print(
            f"{kernel}: {role}: {found['measured']} tries in {found['seconds']:.1f} s", flush=True
        )
        return found

    ours, theirs = run("hone", "hone"), run("triton", "triton")
    again = run("again", "triton", "--rival", *map(str, theirs["chosen"]))
    print(
        f"{kernel}: Hone takes {ours['seconds'] / theirs['seconds']:.2f} of the time, and loses "
        f"{statistics.geometric_mean(again['ratios']) - 1:.1%} ({max(again['ratios']) - 1:.1%} at "
        f"worst); a wrong configuration wins at {again['wrong_wins']} of {options.sizes} sizes"
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("kernels", nargs="*", default=["matmul", "attention", "rms_norm"])
    parser.add_argument("--sizes", type=int, default=20)
    parser.add_argument("--configs", type=int, default=100, help="at most so many of each list")
    parser.add_argument("--role", help=argparse.SUPPRESS)
    parser.add_argument("--rival", type=int, nargs="+", help=argparse.SUPPRESS)
    options = parser.parse_args()
    if options.role:
        print(json.dumps(play(options)))
        return
    for kernel in options.kernels:
        with tempfile.TemporaryDirectory() as scratch:
            compare(kernel, options, scratch)


if __name__ == "__main__":
    main()
