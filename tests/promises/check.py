"""Compares what Hone offers with what it has promised. scripts/promises runs this.

A promise is one line of a file here. One that no longer holds is an error; a new one is only noted.
Only what the public headers or the manual show is promised.
"""

import argparse
import re
import sys
from collections.abc import Callable
from pathlib import Path

import of_commands
import of_libraries

HERE = Path(__file__).resolve().parent


def holds(promise: str, facts: set[str]) -> bool:
    """A JSON field that was recorded as null may have a value of any type."""
    field, _, kind = promise.rpartition(" ")
    return promise in facts or (kind == "null" and any(f.startswith(field + " ") for f in facts))


def manual_shows(root: Path) -> Callable[[str], bool]:
    """Tests a command, flag or JSON field by its last word, leaving out its value or type."""
    pages = [root / "README.md", *root.glob("docs/*.md")]
    words = set(re.findall(r"[\w-]+", "".join(page.read_text() for page in pages)))
    value = r" (VALUE|object|list|string|boolean|null|number)$"
    return lambda fact: re.findall(r"[\w-]+", re.sub(value, "", fact))[-1] in words


def compare(name: str, facts: set[str], shown: Callable[[str], bool], record: bool) -> bool:
    path = HERE / f"{name}.txt"
    promised = set(path.read_text().splitlines())
    broken = sorted(promise for promise in promised if not holds(promise, facts))
    new = sorted(filter(shown, facts - promised))
    for promise in broken:
        print(f"{path.name}: BROKEN: {promise}")
    for fact in new:
        print(f"{path.name}: new: {fact}")
    if new and record and not broken:
        path.write_text("".join(f"{line}\n" for line in sorted(promised | set(new))))
    elif new and not broken:
        print("Run `scripts/promises --record`, and commit the result, to promise these too.")
    print(f"{path.name}: {len(promised) - len(broken)} of {len(promised)} promises hold.")
    return not broken


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("build", type=Path)
    parser.add_argument("scratch", type=Path)
    parser.add_argument("--record", action="store_true", help="add what is new; never removes")
    given = parser.parse_args()
    root = HERE.parent.parent
    in_manual = manual_shows(root)
    kinds: list[tuple[str, set[str], Callable[[str], bool]]] = [
        ("symbols", of_libraries.symbols(given.build), bool),
        ("declarations", of_libraries.declarations(root / "include", given.scratch), bool),
        ("flags", of_commands.flags(given.build), in_manual),
        ("json", of_commands.json_fields(given.build, root, given.scratch), in_manual),
    ]
    if not all([compare(*kind, given.record) for kind in kinds]):
        sys.exit("Programs and scripts rely on the broken ones. Keep them, and add beside them.")


if __name__ == "__main__":
    main()
