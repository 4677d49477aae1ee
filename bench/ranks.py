#!/usr/bin/env python3
"""How much faster many MPI ranks tune than one, on simulated GPUs that take 100 ms a candidate.

Both runs do the same number of tries of the SGEMM example, from an empty database, and are timed
from outside, with mpirun's start. Needs a build with the tests, and Open MPI.
"""

import argparse
import json
import os
import subprocess
import tempfile
import time
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent


def seconds_to_tune(ranks: int, options: argparse.Namespace) -> float:
    build: Path = options.build.resolve()
    environment = os.environ | {
        "OCL_ICD_VENDORS": str(build / "tests/libsimulated-driver.so"),
        "HONE_WORKER": str(build / "tests/simulated-worker"),
        "SIMULATED_DEVICES": "A" * ranks,
        "SIMULATED_TIME_MS": "100",
    }
    environment.pop("OCL_ICD_FILENAMES", None)
    with tempfile.TemporaryDirectory() as folder:
        command = [ROOT / "tests/tune/simulated/mpirun", "-n", ranks, build / "hone", "tune"]
        command += [ROOT / "examples/sgemm/sgemm.json", "--db", f"{folder}/hone.db", "--json"]
        command += ["--device", "opencl", "--no-check", "--budget", options.tries]
        command += ["--strategy", options.strategy]
        start = time.monotonic()
        output = subprocess.check_output([str(word) for word in command], env=environment)
        seconds = time.monotonic() - start
    report = json.loads(output)
    if report["counts"]["ok"] != options.tries:
        raise SystemExit(f"not every try was timed: {report['counts']}")
    print(f"{ranks:3} ranks: {seconds:6.1f} s, of which {report['seconds']:.1f} s tuning")
    return seconds


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--ranks", type=int, default=16, choices=range(2, 65), metavar="N")
    parser.add_argument("--tries", type=int, default=3200)
    parser.add_argument("--strategy", default="model")
    parser.add_argument("--build", type=Path, default=ROOT / "build")
    options = parser.parse_args()
    many = seconds_to_tune(options.ranks, options)
    one = seconds_to_tune(1, options)
    print(f"{options.ranks} ranks are {one / many:.1f} times as fast as one")


if __name__ == "__main__":
    main()
