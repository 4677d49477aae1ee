"""How close GEMM's shipped answers come to what tuning finds at the same shapes, on one device.

    first_answer.py SECONDS DEVICE [hone-bench's options for a suite]

It times the suite with shipped results alone, tunes those shapes together for SECONDS a precision,
and times the suite again with the fastest configuration that was seen at each shape. Set
HONE_HOLD_TO to ask this of a lesser GPU."""

import json
import os
import statistics
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import Any

BUILD = Path(__file__).resolve().parent.parent / "build"
KERNEL, VARIANT, SIZE, CONFIG, OUTCOME = 0, 1, 8, 12, 13
failures: list[str] = []


def run(program: str, *words: str, **variables: str) -> str:
    """One case or class that fails must not cost the others' results."""
    environment = os.environ | {"HONE_FIRST_USE_CHECK": "0"} | variables
    ran = subprocess.run(
        [BUILD / program, *words], stdout=subprocess.PIPE, text=True, env=environment, check=False
    )
    if ran.returncode != 0:
        failures.append(f"{program} {' '.join(words)} ended with {ran.returncode}")
        if not ran.stdout:
            sys.exit(failures[-1])
    return ran.stdout


def time_suite(database: Path, options: list[str], **variables: str) -> dict[str, Any]:
    words = ["blas", "--no-peers", "--json", "--db", str(database), *options]
    rows = json.loads(run("hone-bench", *words, **variables))["rows"]
    return {row["case"]: row for row in rows}


def fastest_as_winners(exported: str) -> str:
    """A range's timings, as results for their very sizes."""
    best: dict[tuple[str, str], tuple[float, list[str]]] = {}
    for line in exported.splitlines():
        fields = line.split("\t")
        if fields[KERNEL] == "blas_gemm:sizes" and fields[OUTCOME] == "ok":
            time = float(dict(one.split("=", 1) for one in fields[OUTCOME + 1 :])["time_ms"])
            winner = ["blas_gemm", *fields[VARIANT : OUTCOME + 1], f"time_ms={time}", "confirmed=1"]
            key = fields[VARIANT], fields[SIZE]
            best[key] = min(best.get(key, (time, winner)), (time, winner))
    return "#hone-tunings 1\n" + "".join("\t".join(winner) + "\n" for _, winner in best.values())


def main(seconds: str, device: str, *suite: str) -> None:
    options = ["--device", device, *suite]
    with tempfile.TemporaryDirectory() as folder:
        tuned, best, lines = (Path(folder, name) for name in ("tuned.db", "best.db", "best.txt"))
        brief = [] if any(word.startswith("--batch-ms") for word in suite) else ["--batch-ms=0.01"]
        time_suite(tuned, options + brief, HONE_RECORD_WANTED="1")
        # hone-bench checks each result that it times, so the search can have the checks' time.
        tuning = ["--sizes=wanted", "--no-check", "--time", seconds, "--db", str(tuned)]
        report = run("hone", "tune", *tuning)
        print(report, flush=True)
        winners = fastest_as_winners(run("hone", "db", "export", "--db", str(tuned)))
        lines.write_text(winners)
        run("hone", "db", "import", str(lines), "--db", str(best))
        found = time_suite(best, options)
        shipped = time_suite(Path(folder, "empty.db"), options)
    rows = [line.split("\t") for line in winners.splitlines()[1:]]
    answers = {(tuple(row[SIZE].split("x")[:3]), row[CONFIG]) for row in rows}
    shares: dict[str, list[float]] = {}
    for case, row in shipped.items():
        size = tuple(case.split()[1].split("x"))
        if case not in found or (size, found[case]["params"]) not in answers:
            print(f"{case:36} left out, as no result of the tuning ran there")
            continue
        before, after = row["hone_ms"], found[case]["hone_ms"]
        same = row["params"] == found[case]["params"]
        print(f"{case:36} shipped {before:9.4g} ms, tuned {after:9.4g} ms{', the same' * same}")
        # Tuning may keep the shipped answer, so no share is above 1.
        shares.setdefault(case.split()[0], []).append(1 if same else min(after / before, 1))
    for routine, all_shares in shares.items():
        print(
            f"{routine}: the shipped answer's share of the tuned speed, at {len(all_shares)} shapes:"
            f" geometric mean {statistics.geometric_mean(all_shares):.3f},"
            f" worst {min(all_shares):.3f}"
        )
    if failures or not shares:
        sys.exit("\n".join(failures) or "no shape was tuned")


if __name__ == "__main__":
    if len(sys.argv) < 4:
        sys.exit(__doc__)
    main(*sys.argv[1:])
