#!/usr/bin/env python3
"""Times `hone report` on 100,000 records in several shapes, and Chromium on each page.

Usage: bench/report.py [HONE]. Needs Debian's chromium.
"""

import os
import random
import shutil
import subprocess
import sys
import tempfile
import time
from pathlib import Path

# Devices, sizes and configurations.
SHAPES = [(1, 1, 100_000), (100, 1, 1000), (10, 100, 100), (100, 100, 10), (2, 5000, 10)]
REPEATS = 3
CHROMIUM = [
    "chromium",
    "--headless",
    "--no-sandbox",
    "--disable-gpu",
    "--disable-background-networking",
    "--disable-component-update",
    "--no-proxy-server",
    "--host-resolver-rules=MAP * ~NOTFOUND",
    "--user-data-dir=profile",
    "--window-size=1280,1000",
    "--screenshot=page.png",
]


def write_records(path: Path, devices: int, sizes: int, configurations: int) -> None:
    dice = random.Random(1)
    with path.open("w") as out:
        out.write("#hone-tunings 1\n")
        for device in range(devices):
            for size in range(1, sizes + 1):
                series = f"k\t\tDevice {device}\tv\tgpu\t\topencl\t1\t{size}\tsource\tcheck\twarm"
                for index in range(configurations):
                    config = ",".join(f"P{i}={index >> 2 * i & 3}" for i in range(10))
                    result = (
                        f"compile\tlog=line {dice.randrange(50)}: error"
                        if dice.random() < 0.05
                        else f"ok\ttime_ms={dice.lognormvariate(index % 4 / 2, 0.5):.5f}"
                    )
                    out.write(f"{series}\t{config}\t{result}\n")


def seconds(command: list[str]) -> float:
    """The shortest of a few runs."""
    times = []
    for _ in range(REPEATS):
        started = time.monotonic()
        subprocess.run(command, check=True, capture_output=True)
        times.append(time.monotonic() - started)
    return min(times)


def measure(hone: str, label: str, database: str) -> None:
    writing = seconds([hone, "report", "--db", database, "-o", "page.html"])
    page = Path("page.html").resolve()
    showing = seconds([*CHROMIUM, page.as_uri()])
    kilobytes = page.stat().st_size / 1000
    print(f"{label:>16} {writing:8.2f} s {kilobytes:8.0f} kB {showing:8.2f} s", flush=True)


def main() -> None:
    hone = os.path.abspath(sys.argv[1] if len(sys.argv) > 1 else "build/hone")
    if not shutil.which("chromium"):
        sys.exit("This needs Chromium: apt-get install chromium")
    with tempfile.TemporaryDirectory() as folder:
        os.chdir(folder)
        print(f"{'':>16} {'writing':>10} {'page':>11} {'Chromium':>10}")
        measure(hone, "empty", "empty.db")
        for shape in SHAPES:
            label = "x".join(map(str, shape))
            write_records(Path("records.txt"), *shape)
            command = [hone, "db", "import", "records.txt", "--db", f"{label}.db"]
            subprocess.run(command, check=True, capture_output=True)
            measure(hone, label, f"{label}.db")


if __name__ == "__main__":
    main()
