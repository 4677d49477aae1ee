#!/usr/bin/env python3
"""Measures the processor time and peak memory of `hone db import` at two sizes, in each format.

Exits with 1 if either grows over 1.5 times as fast as the number of records.
"""

import argparse
import json
import os
import random
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path

HONE = Path(__file__).resolve().parent.parent / "build" / "hone"
STEP = 10
MOST_EXCESS = 1.5
DEVICES = 100


def trials(count: int) -> Iterator[tuple[int, int, float]]:
    chance = random.Random(1)
    for index in range(count):
        yield index // 1000, index % 1000, round(chance.uniform(1, 9), 6)


def table(count: int) -> Iterator[str]:
    yield "kernel,device,x,y,time_ms\n"
    for device in range(DEVICES):
        for x, y, time in trials(count // DEVICES):
            yield f"k,GeForce {device},{x},{y},{time + device}\n"


def cache(count: int) -> Iterator[str]:
    yield '{"kernel_name": "k", "device_name": "d", "tune_params_keys": ["x", "y"], "cache": {'
    for x, y, time in trials(count):
        yield f'\n"{x},{y}": {json.dumps({"x": x, "y": y, "time": time, "times": [time] * 3})},'


def header(count: int) -> Iterator[str]:
    for kernel in range(count // DEVICES):
        yield f'const DatabaseEntry e{kernel} = {{"k{kernel}", kSingle, {{"X", "Y"}}, {{\n'
        yield '{kDeviceTypeGPU, "NVIDIA", {{"SM9.0", {\n'
        for device, (x, y, _) in enumerate(trials(DEVICES)):
            yield f'{{Name{{"GeForce {device}"}}, Params{{{x}, {y}, 0, 0}}}},\n'
        yield "}}}}}};\n"


def measure(path: Path, count: int) -> tuple[float, float]:
    """Imports into PATH.db, and gives seconds and MiB."""
    words = [str(HONE), "db", "import", str(path), "--db", f"{path}.db", "--json"]
    with subprocess.Popen(words, stdout=subprocess.PIPE) as child:
        assert child.stdout is not None
        output = child.stdout.read()
        _, status, usage = os.wait4(child.pid, 0)
    if status != 0 or json.loads(output)["added"] != count:
        sys.exit(f"{path.name} did not import as {count} records")
    return usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1024


def measure_all(count: int) -> dict[str, tuple[int, float, float]]:
    figures = {}
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        # Each row of a header is a series of its own, which costs more than a record.
        for write, records in ((table, count), (cache, count), (header, count // STEP)):
            path = folder / write.__name__
            with path.open("w") as file:
                file.writelines(write(records))
            figures[write.__name__] = (records, *measure(path, records))
        for form in ("hone", "csv", "t4"):
            path = folder / form
            export = [str(HONE), "db", "export", "--format", form, "-o", str(path)]
            subprocess.run([*export, "--db", str(folder / "table.db")], check=True)
            figures[form] = (count, *measure(path, count))
            path.unlink()
    return figures


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--thousands", type=int, default=1000, help="of records at the large size")
    count = parser.parse_args().thousands * 1000
    small, large = measure_all(count // STEP), measure_all(count)
    print(f"{'format':8}{'records':>9}{'s':>7}{'MiB':>7}   growth of each from a tenth of that")
    growths = []
    for form, (records, seconds, memory) in large.items():
        growths += [seconds / small[form][1], memory / small[form][2]]
        print(f"{form:8}{records:9}{seconds:7.1f}{memory:7.0f}   {growths[-2]:.1f}x", end=" ")
        print(f"{growths[-1]:.1f}x")
    return 0 if max(growths) <= STEP * MOST_EXCESS else 1


if __name__ == "__main__":
    sys.exit(main())
