#!/usr/bin/env python3
"""numpy's `a @ b` with libhone-cblas preloaded and without, in two processes that take turns.

Fails if the results differ, or if a size is more than 10% plus 0.2 microseconds slower. The sizes
start with the largest, whose savings pay for trying the others on the device. `first_s` has the
calls that come before the timed ones, and so what opening and compiling took.
"""

import argparse
import json
import os
import signal
import subprocess
import sys
import time
from pathlib import Path

SIZES = (8192, 4096, 3000, 2048, 1500, 1024, 700, 512, 384, 256, 200, 128, 64, 32, 16, 8, 4, 2, 1)
BATCH_SECONDS = 0.015
SIZE_SECONDS = 5  # of the host's time, for learning and again for the turns


def serve() -> None:
    """Answers each line `n calls` with a call's seconds, and a weighted sum of the result."""
    import numpy

    a = b = numpy.empty(0)
    for line in sys.stdin:
        n, calls = map(int, line.split())
        if len(a) != n:
            a, b = numpy.random.default_rng(n).random((2, n, n))
        start = time.perf_counter()
        for _ in range(calls):
            c = a @ b
        seconds = (time.perf_counter() - start) / calls
        print(seconds, a[0] @ c @ b[0], flush=True)


class Player:
    def __init__(self, preload: str) -> None:
        self.process = subprocess.Popen(
            [sys.executable, __file__, "--serve"],
            env=os.environ | {"LD_PRELOAD": preload},
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            text=True,
        )
        self.checksum = 0.0

    def time(self, n: int, calls: int) -> float:
        """It is stopped between turns, as an idle OpenBLAS spins."""
        assert self.process.stdin and self.process.stdout
        self.process.send_signal(signal.SIGCONT)
        print(n, calls, file=self.process.stdin, flush=True)
        seconds, self.checksum = map(float, self.process.stdout.readline().split())
        self.process.send_signal(signal.SIGSTOP)
        return seconds

    def close(self) -> None:
        self.process.send_signal(signal.SIGCONT)
        self.process.communicate()


def compare(hone: Player, plain: Player, n: int, turns: int) -> bool:
    first = plain.time(n, 1)
    calls = 1 + int(BATCH_SECONDS / (plain.time(n, 3) if first < BATCH_SECONDS else first))
    learning = [hone.time(n, 1) for _ in range(2 + min(int(SIZE_SECONDS / first), 4))]
    turns = max(min(turns, int(SIZE_SECONDS / first)), 3)
    ours, theirs = zip(*[(hone.time(n, calls), plain.time(n, calls)) for _ in range(turns)])
    # Other work only adds time, and the two processes may not get equally busy cores.
    hone_s, plain_s = min(ours), min(theirs)
    agrees = abs(hone.checksum - plain.checksum) <= 1e-12 * plain.checksum
    quick = hone_s <= 1.1 * plain_s + 0.2e-6
    row = {"n": n, "speedup": round(plain_s / hone_s, 3), "agrees": agrees, "quick": quick}
    times = {"calls": calls, "first_s": learning, "hone_s": ours, "plain_s": theirs}
    print(json.dumps(row | times), flush=True)
    return agrees and quick


def require_arrival(library: str) -> None:
    """Otherwise both processes would run the same code, and every size would pass."""
    said = subprocess.run(
        [sys.executable, __file__, "--serve"],
        env=os.environ | {"LD_PRELOAD": library, "HONE_CBLAS_VERBOSE": "1"},
        input="3 1\n",
        capture_output=True,
        text=True,
        check=False,
    ).stderr
    if "cblas_dgemm" not in said:
        sys.exit(f"{said}numpy's product does not reach {library}")


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("library", type=Path, help="libhone-cblas.so")
    parser.add_argument("sizes", type=int, nargs="*", default=SIZES)
    parser.add_argument("--turns", type=int, default=15, help="batches a size; the quickest counts")
    arguments = parser.parse_args()
    library = str(arguments.library.resolve(strict=True))
    require_arrival(library)
    hone, plain = Player(library), Player("")
    try:
        return sum(not compare(hone, plain, n, arguments.turns) for n in arguments.sizes) > 0
    finally:
        hone.close()
        plain.close()


if __name__ == "__main__":
    if sys.argv[1:] == ["--serve"]:
        serve()
    else:
        sys.exit(main())
