#!/usr/bin/env python3
"""Measures the tuner itself on the SGEMM example. Every run starts from an empty database."""

import argparse
import json
import os
import subprocess
import tempfile
import time
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
PROBLEM = str(ROOT / "examples/sgemm/sgemm.json")


@dataclass
class Run:
    device: str
    config: str
    measured: int
    correct: int
    seconds: float
    verification_seconds: float

    @property
    def rate(self) -> float:
        return self.measured / self.seconds


@dataclass
class Bench:
    build: Path
    device: str
    scratch: Path

    def environment(self, name: str, cache: str) -> dict[str, str]:
        """Hone's cache is the folder `cache`; the drivers' own caches are off."""
        return os.environ | {
            "HONE_DB": str(self.scratch / f"{name}.db"),
            "HONE_CACHE_DIR": str(self.scratch / cache),
            "CUDA_CACHE_DISABLE": "1",
            "POCL_KERNEL_CACHE": "0",
        }

    def tune(self, name: str, size: str, flags: Sequence[str], cache: str = "") -> Run:
        command = [str(self.build / "hone"), "tune", PROBLEM, "--json", "--device", self.device]
        start = time.monotonic()
        output = subprocess.check_output(
            [*command, "--size", size, *flags], env=self.environment(name, cache or name)
        )
        seconds = time.monotonic() - start
        report = json.loads(output)
        config = ",".join(f"{key}={value}" for key, value in report["best"]["params"].items())
        counts = report["measured"], report["counts"]["ok"]
        run = Run(report["device"], config, *counts, seconds, report["verification_seconds"])
        print(
            f"{name}: {run.measured} candidates ({run.correct} ok) in {seconds:.1f} s on "
            f"{run.device} ({self.device}); {report['best']['time_ms']:.4g} ms with {config}",
            flush=True,
        )
        return run

    def time_together(self, size: str, runs: Sequence[Run]) -> list[float]:
        command = [str(self.build / "bench/time_together"), PROBLEM, self.device, size]
        output = subprocess.check_output(
            command + [run.config for run in runs], env=self.environment("together", "together")
        )
        times = [float(line) for line in output.split()]
        print("timed together, ms:", *times)
        return times


def parallel(bench: Bench, options: argparse.Namespace) -> None:
    """Uncached candidates a second on all cores over --jobs 1, start-up and finals included."""
    flags = ["--strategy", "random", "--time", "30"]
    size = options.size or "1024x1024x1024"
    one = bench.tune("one-job", size, [*flags, "--jobs", "1"])
    many = bench.tune("all-cores", size, flags)
    print(f"{many.rate:.2f} over {one.rate:.2f} a second: {many.rate / one.rate:.2f} times")


def repeat(bench: Bench, options: argparse.Namespace) -> None:
    """How far apart the winners of five runs with different seeds are."""
    size = options.size or "1024x1024x1024"
    flags = ["--budget", str(options.budget)] if options.budget else []
    runs = [
        bench.tune(f"seed-{seed}", size, [*flags, *options.flags, "--seed", str(seed)], "shared")
        for seed in range(5)
    ]
    times = bench.time_together(size, runs)
    print(f"the slowest winner is {(max(times) / min(times) - 1) * 100:.2f}% behind the fastest")


def quick(bench: Bench, options: argparse.Namespace) -> None:
    """The winners of 30-second runs against that of a long run, which is then set beside peers."""
    size = options.size or "4096x4096x4096"
    runs = [
        bench.tune(f"30s-seed-{seed}", size, ["--time", "30", "--seed", str(seed)])
        for seed in range(options.seeds)
    ]
    long = bench.tune("long", size, ["--budget", str(options.budget or 2000), "--seed", "99"])
    *times, best = bench.time_together(size, [*runs, long])
    print("behind the long run:", *(f"{(each / best - 1) * 100:.2f}%" for each in times))
    command = [str(bench.build / "bench/sgemm_example"), PROBLEM, bench.device, size]
    subprocess.check_call(command, env=bench.environment("long", "long"))


def checks(bench: Bench, options: argparse.Namespace) -> None:
    """the share of a default run that goes to the winner's checks"""
    for seed in range(options.seeds):
        run = bench.tune(f"seed{seed}", options.size or "384x384x384", ["--seed", str(seed)])
        share = run.verification_seconds / run.seconds
        print(f"checks: {run.verification_seconds:.1f} s, or {share:.1%}")


def peers(bench: Bench, options: argparse.Namespace) -> None:
    """A 30-second run's winner beside CLBlast and cuBLAS."""
    size = options.size or "4096x4096x4096"
    bench.tune("tuned", size, ["--time", "30"])
    command = [str(bench.build / "bench/sgemm_example"), PROBLEM, bench.device, size]
    subprocess.check_call(command, env=bench.environment("tuned", "tuned"))


def main() -> None:
    cases = {case.__name__: case for case in (parallel, repeat, quick, checks, peers)}
    parser = argparse.ArgumentParser(
        description=__doc__,
        epilog="\n".join(f"{name}: {case.__doc__}" for name, case in cases.items()),
        formatter_class=argparse.RawDescriptionHelpFormatter,
    )
    parser.add_argument("case", choices=cases)
    parser.add_argument("device")
    parser.add_argument("--build", type=Path, default=ROOT / "build")
    parser.add_argument("--size")
    parser.add_argument("--budget", type=int)
    parser.add_argument("--seeds", type=int, default=3)
    parser.add_argument("--flags", nargs=argparse.REMAINDER, default=[], help="for hone tune")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        cases[options.case](Bench(options.build, options.device, Path(scratch)), options)


if __name__ == "__main__":
    main()
