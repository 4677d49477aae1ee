#!/usr/bin/env python3
"""Checks T4 exports against Kernel Tuner's schema, and that export then import loses nothing.

It uses the test samples, the public data where present, and any databases that are named. Exits
with 1 on a fault. Installs Kernel Tuner and jsonschema from PyPI into a venv under build/.
"""

import argparse
import importlib
import importlib.metadata
import json
import os
import subprocess
import sys
import tempfile
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
HONE = ROOT / "build" / "hone"
VENV = ROOT / "build" / "venv-t4"
DATA = ROOT.parent / "shared" / "data"
PEER = "kernel_tuner==1.4.0"
SCHEMA = "kernel_tuner/schema/T4/1.0.0/results-schema.json"


def enter_venv() -> None:
    if Path(sys.prefix).resolve() == VENV.resolve():
        return
    python = VENV / "bin" / "python"
    if not python.exists():
        print(f"installing {PEER} and jsonschema into {VENV}", file=sys.stderr)
        subprocess.run([sys.executable, "-m", "venv", VENV], check=True)
    install = [str(python), "-m", "pip", "install", "--quiet", "--disable-pip-version-check"]
    subprocess.run([*install, "--no-deps", PEER], check=True)
    subprocess.run([*install, "--no-warn-conflicts", "jsonschema"], check=True)
    os.execv(python, [str(python), *sys.argv])


def hone_db(db: Path, *words: str | Path, stdin: bytes | None = None) -> bytes:
    done = subprocess.run([HONE, "db", *words, "--db", db], input=stdin, capture_output=True)
    if done.returncode != 0:
        sys.exit(done.stderr.decode(errors="replace"))
    return done.stdout


def check(label: str, db: Path) -> bool:
    schema = importlib.metadata.distribution("kernel_tuner").locate_file(SCHEMA).read_text()
    validator = importlib.import_module("jsonschema").Draft202012Validator(json.loads(schema))
    document = json.loads(hone_db(db, "export", "--format", "t4"))
    faults = [error.message for error in validator.iter_errors(document)]
    if not document["results"]:
        faults.append("there are no results")
    original = hone_db(db, "export")
    for name in ("hone", "t4", "csv"):
        with tempfile.TemporaryDirectory() as folder:
            copy = Path(folder) / "copy.db"
            hone_db(copy, "import", "-", stdin=hone_db(db, "export", "--format", name))
            if hone_db(copy, "export") != original:
                faults.append(f"{name} loses something")
    verdict = "; ".join(faults[:3]) or "valid T4; text, T4 and CSV lose nothing"
    print(f"{label}: {len(document['results'])} records: {verdict}")
    return not faults


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("databases", nargs="*", type=Path)
    databases = parser.parse_args().databases
    enter_venv()
    sources = [ROOT / "tests/formats/samples"]
    if DATA.exists():
        sources += [DATA / "results", DATA / "clblast", DATA / "spaces/gemm/RTX_3090.csv.gz"]
    else:
        print(f"skipped: {DATA} is absent")
    passed = [check(str(db), db) for db in databases]
    for source in sources:
        with tempfile.TemporaryDirectory() as folder:
            db = Path(folder) / "source.db"
            hone_db(db, "import", source, "--kernel", "unnamed", "--device-name", "unnamed")
            passed.append(check(source.name, db))
    return 0 if all(passed) else 1


if __name__ == "__main__":
    sys.exit(main())
