#!/usr/bin/env python3
"""Scores the search on recorded spaces, beside Kernel Tuner's recorded scores.

The score is the best time in a space over the best time found, as a mean over spaces and seeds.
Exits with 1 if a target is missed.
"""

import argparse
import csv
import gzip
import itertools
import json
import math
import os
import random
import subprocess
import sys
import tempfile
from collections import defaultdict
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path
from statistics import fmean

ROOT = Path(__file__).resolve().parent.parent
TRIES = [1, 5, 10, 25, 50, 100, 200, 400]
TARGETS = {
    "cold": {25: 0.88, 50: 0.93, 100: 0.97, 200: 0.987, 400: 0.997},
    "warm": {1: 0.81, 5: 0.86, 10: 0.93, 25: 0.965, 50: 0.978, 100: 0.99},
    "cold, 16 in flight": {100: 0.95},
}
MOST_HARM_BY_SHUFFLED_PRIORS = 0.02
PEER = "Kernel Tuner 1.4, its best at each"

# The score after so many tries.
Curve = dict[int, float]
Table = list[dict[str, str]]


@dataclass
class Bench:
    hone: Path
    spaces: list[Path]
    first_seed: int
    seeds: int
    jobs: int

    def tried(self, space: Path, options: list[str]) -> list[list[int]]:
        """For each run, the rows in the order tried."""
        command = [str(self.hone), "replay", str(space), "--json", f"--seed={self.first_seed}"]
        runs = json.loads(subprocess.check_output(command + options))["runs"]
        return [run["rows"] for run in runs]

    def replay(self, space: Path, options: list[str]) -> list[list[float]]:
        """For each seed, the score after each try."""
        runs = self.tried(space, [f"--repeat={self.seeds}", *options])
        times = [float(row["time_ms"] or "inf") for row in read_table(space)]
        best = min(times)
        return [list(itertools.accumulate((best / times[row] for row in run), max)) for run in runs]

    def replay_all(self, options: list[str], priors: list[Path]) -> list[list[float]]:
        """A space's priors are those of the same kernel and another device."""

        def replay_one(space: Path) -> list[list[float]]:
            kin = [p for p in priors if p.parent.name == space.parent.name and p.name != space.name]
            return self.replay(space, options + [f"--prior={path}" for path in kin])

        with ThreadPoolExecutor(self.jobs) as pool:
            return [run for runs in pool.map(replay_one, self.spaces) for run in runs]

    def curve(self, budget: int, options: list[str], priors: list[Path]) -> Curve:
        runs = self.replay_all([f"--budget={budget}", *options], priors)
        return {n: fmean(run[min(n, len(run)) - 1] for run in runs) for n in range(1, budget + 1)}


def read_table(path: Path) -> Table:
    with gzip.open(path, "rt", newline="") as file:
        return list(csv.DictReader(file))


def shuffle_times(bench: Bench, space: Path) -> Table:
    rows = read_table(space)
    results = [{"time_ms": row["time_ms"], "status": row["status"]} for row in rows]
    random.Random(f"{bench.first_seed} {space.parent.name} {space.name}").shuffle(results)
    return [row | result for row, result in zip(rows, results)]


def keep_one_search(bench: Bench, space: Path) -> Table:
    """What a tuning run leaves in a database. Its seed is none of those that are scored."""
    rows = read_table(space)
    seed = bench.first_seed + bench.seeds + bench.spaces.index(space)
    return [rows[row] for row in bench.tried(space, [f"--seed={seed}"])[0]]


def keep_winner(_: Bench, space: Path) -> Table:
    return [min(read_table(space), key=lambda row: float(row["time_ms"] or "inf"))]


def derive_priors(bench: Bench, folder: str, derive: Callable[[Bench, Path], Table]) -> list[Path]:
    copies = [Path(folder, derive.__name__, *space.parts[-2:]) for space in bench.spaces]
    for space, copy in zip(bench.spaces, copies):
        rows = derive(bench, space)
        copy.parent.mkdir(parents=True, exist_ok=True)
        with gzip.open(copy, "wt", newline="") as file:
            writer = csv.DictWriter(file, list(rows[0]))
            writer.writeheader()
            writer.writerows(rows)
    return copies


def read_baseline(path: Path) -> Curve:
    scores = defaultdict(list)
    with path.open(newline="") as file:
        for row in csv.DictReader(file):
            scores[int(row["budget"]), row["strategy"]].append(float(row["mean_fraction"]))
    curve: Curve = {}
    for (budget, _), fractions in sorted(scores.items()):
        curve[budget] = max(curve.get(budget, 0), fmean(fractions))
    return curve


def print_row(name: str, curve: Curve) -> None:
    cells = [f"{curve[n]:.3f}".lstrip("0") if n in curve else "" for n in TRIES]
    print(f"| {name:34} |" + "".join(f" {cell:>5} |" for cell in cells), flush=True)


def draw(curves: dict[str, Curve]) -> str:
    """Scores from one half up, against tries on a logarithmic axis."""

    def x(tries: int) -> float:
        return round(60 + 620 * math.log(tries) / math.log(TRIES[-1]), 1)

    def y(score: float) -> float:
        return round(20 + 640 * (1 - score), 1)

    def label(left: float, top: float, words: str, anchor: str = "middle") -> str:
        return f'<text x="{left}" y="{top}" text-anchor="{anchor}">{words}</text>'

    parts = [
        '<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 700 390" width="700" height="390" '
        'font-family="sans-serif" font-size="13">',
        "<title>Fraction of the optimum against tries</title>",
        '<rect width="700" height="390" fill="white"/>',
        label(370, 380, "configurations tried"),
        f'<g transform="rotate(-90)">{label(-180, 18, "fraction of the optimum")}</g>',
    ]
    for tenth in range(5, 11):
        parts.append(f'<path d="M60 {y(tenth / 10)}H680" stroke="#ddd"/>')
        parts.append(label(52, y(tenth / 10) + 4, f"{tenth / 10}", "end"))
    for tries in TRIES:
        parts.append(f'<path d="M{x(tries)} 20V340" stroke="#ddd"/>')
        parts.append(label(x(tries), 358, str(tries)))
    lines = [
        ("warm", "Hone, warm", "#009e73"),
        ("cold", "Hone, cold", "#0072b2"),
        (PEER, "Kernel Tuner, best strategy", "#d55e00"),
        ("random", "random", "#888"),
    ]
    for place, (name, legend, colour) in enumerate(lines):
        shown = [(x(n), y(score)) for n, score in curves[name].items() if score >= 0.5]
        points = " ".join(f"{left},{top}" for left, top in shown)
        stroke = f'fill="none" stroke="{colour}" stroke-width="2.5"'
        parts.append(f'<polyline points="{points}" {stroke}/>')
        if name == PEER:
            parts += [f'<circle cx="{a}" cy="{b}" r="4" fill="{colour}"/>' for a, b in shown]
        parts.append(f'<path d="M440 {250 + 22 * place}h28" {stroke}/>')
        parts.append(label(476, 254 + 22 * place, legend, "start"))
    return "\n".join([*parts, "</svg>\n"])


def score(bench: Bench, baseline: Path) -> dict[str, Curve]:
    print(f"| {'Tries':34} |" + "".join(f" {n:5} |" for n in TRIES))
    print("|---" * (len(TRIES) + 1) + "|")
    curves = {PEER: read_baseline(baseline)} if baseline.is_file() else {PEER: {}}
    print_row(PEER, curves[PEER])
    with tempfile.TemporaryDirectory() as folder:
        cases: list[tuple[str, int, list[str], list[Path]]] = [
            ("cold", 400, [], []),
            ("warm", 100, [], bench.spaces),
            ("warm, from one search each", 100, [], derive_priors(bench, folder, keep_one_search)),
            ("warm, from winners only", 100, [], derive_priors(bench, folder, keep_winner)),
            ("shuffled priors", 100, [], derive_priors(bench, folder, shuffle_times)),
            ("cold, 16 in flight", 100, ["--in-flight=16"], []),
            ("genetic", 400, ["--strategy=genetic"], []),
            ("random", 400, ["--strategy=random"], []),
        ]
        for name, budget, options, priors in cases:
            curves[name] = bench.curve(budget, options, priors)
            print_row(name, curves[name])
    return curves


def score_efforts(bench: Bench) -> None:
    print("\n| Effort   | Tries | Score |\n|---|---|---|")
    for effort in ["quick", "normal", "thorough"]:
        runs = bench.replay_all([f"--effort={effort}"], [])
        tries, reached = fmean(map(len, runs)), fmean(run[-1] for run in runs)
        print(f"| {effort:8} | {tries:5.0f} | {reached:.3f} |", flush=True)


def find_misses(curves: dict[str, Curve]) -> list[str]:
    harmless = {n: curves["cold"][n] - MOST_HARM_BY_SHUFFLED_PRIORS for n in (25, 50, 100)}
    return [
        f"missed: {name} at {tries} tries scores {curves[name][tries]:.4f}, under {least:.3f}"
        for name, targets in (TARGETS | {"shuffled priors": harmless}).items()
        for tries, least in targets.items()
        if curves[name][tries] < least
    ]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    data = ROOT.parent / "shared" / "data" / "spaces"
    parser.add_argument("--spaces", type=Path, default=data, help="holds KERNEL/DEVICE.csv.gz")
    parser.add_argument("--hone", type=Path, default=ROOT / "build" / "hone")
    parser.add_argument("--seed", type=int, default=0, help="the first seed")
    parser.add_argument("--seeds", type=int, default=20)
    parser.add_argument("--jobs", type=int, default=os.cpu_count())
    parser.add_argument("--plot", type=Path, help="write an SVG here")
    arguments = parser.parse_args()
    spaces = sorted(arguments.spaces.glob("*/*.csv.gz"))
    if not spaces:
        parser.error(f"{arguments.spaces} holds no KERNEL/DEVICE.csv.gz; see --spaces")
    if not arguments.hone.is_file():
        parser.error(f"{arguments.hone} is missing; build it first")
    hone = arguments.hone.resolve()
    bench = Bench(hone, spaces, arguments.seed, arguments.seeds, arguments.jobs)
    curves = score(bench, arguments.spaces / "kernel_tuner_baseline.csv")
    score_efforts(bench)
    if arguments.plot:
        arguments.plot.write_text(draw(curves))
    misses = find_misses(curves)
    print("", *misses or ["Every target is met."], sep="\n")
    sys.exit(1 if misses else 0)


if __name__ == "__main__":
    main()
