#!/usr/bin/env python3
"""Times the enumeration of T1 spaces beside Kernel Tuner's, and the start of vast spaces.

Exits with 1 if a target is missed. Installs Kernel Tuner from PyPI into a venv under build/.
"""

import argparse
import importlib
import json
import os
import statistics
import subprocess
import sys
import time
from dataclasses import dataclass
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
BUILD = ROOT / "build"
VENV = BUILD / "venv-enumerate"
PEER = "kernel_tuner==1.4.0"
LEAST_RATIO = 20
MOST_SECONDS_TO_START = 1


@dataclass
class Space:
    name: str
    values: dict[str, str]
    conditions: list[str]


def enter_venv() -> None:
    if Path(sys.prefix).resolve() == VENV.resolve():
        return
    python = VENV / "bin" / "python"
    if not python.exists():
        print(f"installing {PEER} into {VENV}", file=sys.stderr)
        subprocess.run([sys.executable, "-m", "venv", VENV], check=True)
    subprocess.run([python, "-m", "pip", "install", "--quiet", PEER], check=True)
    os.execv(python, [str(python), *sys.argv])


def read_t1(path: Path) -> Space:
    described = json.loads(path.read_text())["ConfigurationSpace"]
    return Space(
        path.stem,
        {item["Name"]: str(item["Values"]) for item in described["TuningParameters"]},
        [item["Expression"] for item in described.get("Conditions", [])],
    )


def vast_spaces() -> list[Space]:
    """Each has 10^15 points."""
    names = [f"p{i}" for i in range(15)]
    values = dict.fromkeys(names, "range(1, 11)")
    mixed = " + ".join(f"{name} * {7**i % 10000}" for i, name in enumerate(names))
    return [
        Space(
            "1 in 10,000, four conditions",
            values,
            [f"p{i} == p{i + 4}" for i in range(4)],
        ),
        Space("1 in 10,000, one over all", values, [f"({mixed}) % 10000 == 0"]),
        Space("product of all <= 1024", values, [" * ".join(names) + " <= 1024"]),
    ]


def run_hone(space: Space) -> dict[str, float]:
    words = [word for pair in space.values.items() for word in pair]
    command = [str(BUILD / "bench" / "enumerate"), *words, "--", *space.conditions]
    figures: dict[str, float] = json.loads(subprocess.check_output(command))
    return figures


def run_peer(space: Space) -> tuple[int, float]:
    searchspace = importlib.import_module("kernel_tuner.searchspace")
    values = {name: list(eval(source)) for name, source in space.values.items()}
    start = time.perf_counter()
    # The conditions hold the problem's own limit on threads.
    built = searchspace.Searchspace(values, list(space.conditions), max_threads=2**31)
    return built.size, time.perf_counter() - start


def compare(space: Space, repeats: int) -> bool:
    ours, theirs = [], []
    for _ in range(repeats):
        figures = run_hone(space)
        count, seconds = run_peer(space)
        if count != figures["listed"]:
            sys.exit(
                f"{space.name}: Hone lists {figures['listed']}, Kernel Tuner {count}"
            )
        ours.append(figures["enumerate_s"])
        theirs.append(seconds)
    hone_s, peer_s = statistics.median(ours), statistics.median(theirs)
    print(
        f"{space.name:30} {count:9,} valid   Hone {hone_s * 1e3:6.1f} ms   "
        f"Kernel Tuner {peer_s * 1e3:6.0f} ms   {peer_s / hone_s:4.0f} times faster"
    )
    return peer_s / hone_s >= LEAST_RATIO


def start(space: Space, repeats: int) -> bool:
    runs = [run_hone(space) for _ in range(repeats)]
    median = {key: statistics.median(run[key] for run in runs) for key in runs[0]}
    first_s = median["enumerate_s"] + median["sample_s"]
    print(
        f"{space.name:30} {median['valid']:9.3g} valid ({'exact' if median['exact'] else 'estimate'}"
        f" in {median['count_s'] * 1e3:.0f} ms)   first sample after {first_s * 1e3:.1f} ms, "
        f"then {median['sample_s'] * 1e6:.1f} us each"
    )
    return first_s < MOST_SECONDS_TO_START


def main() -> None:
    data = ROOT.parent / "shared" / "data" / "t1"
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "problems",
        nargs="*",
        type=Path,
        default=[data / "gemm_milo.json", data / "hotspot_milo.json"],
        help="trusted T1 files: Python evaluates their expressions for Kernel Tuner",
    )
    parser.add_argument("--repeats", type=int, default=7)
    arguments = parser.parse_args()
    for path in arguments.problems:
        if not path.is_file():
            parser.error(f"{path} is missing; name the T1 files to enumerate")
    enter_venv()
    build = ["cmake", "--build", str(BUILD), "--target", "bench_enumerate"]
    subprocess.run(build, check=True, stdout=sys.stderr)
    met = [compare(read_t1(path), arguments.repeats) for path in arguments.problems]
    met += [start(space, arguments.repeats) for space in vast_spaces()]
    sys.exit(0 if all(met) else 1)


if __name__ == "__main__":
    main()
