"""Runs what the manual shows, taken from the Markdown itself. scripts/manual runs this.

Each page gets an empty folder and home, and one shell for all its commands.

- Commands are the lines of `sh` blocks, and those after `$ ` in `console` blocks. There, the lines
  that follow one must be in its output, with `...` for anything. not-run.txt lists the exceptions.
- A block after the words "save this as `NAME`:" is written to that file at that point.
- Any other block is written to blocks/HEADING.LANGUAGE (then HEADING-2...), and JSON must parse.
- PAGE.sh, if there is one, makes what the page takes for granted, calls `run_commands`, and builds
  the blocks into programs. shared.sh has its helpers. The default is `run_commands_briefly`.
"""

import json
import re
import shlex
import subprocess
import sys
import time
from collections.abc import Iterator
from pathlib import Path

HERE = Path(__file__).resolve().parent
PIECE = re.compile(
    r"^#+ (?P<heading>[^\n]*)|(?:[Ss]ave\sthis\sas\s`(?P<file>[^`]+)`:\s*)?"
    r"^ *```(?P<language>\w*)\n(?P<body>.*?)^ *```",
    re.MULTILINE | re.DOTALL,
)


def patterns(path: Path) -> list[str]:
    return [line for line in path.read_text().splitlines() if line and not line.startswith("#")]


def commands(language: str, body: str) -> Iterator[tuple[str, list[str]]]:
    """Each command, with the lines that it is said to print."""
    body = re.sub(r"\\\n\s*", "", body)
    if language == "sh":
        lines = (line.strip() for line in body.splitlines())
        yield from ((line, []) for line in lines if line and not line.startswith("#"))
        return
    for part in re.split(r"^\$ ", body, flags=re.MULTILINE)[1:]:
        command, *printed = part.splitlines()
        yield command, [line for line in printed if line]


def shell_lines(command: str, printed: list[str]) -> Iterator[str]:
    if any(re.search(pattern, command) for pattern in patterns(HERE / "not-run.txt")):
        print(f"  not run: {command}")
        return
    yield f"echo {shlex.quote('$ ' + command)}"
    yield f"{{ {command}\n}} >~/printed\ncat ~/printed" if printed else command
    for line in printed:
        pattern = "*".join(shlex.quote(part) for part in f"...{line}...".split("..."))
        yield f"[[ $(<~/printed) == {pattern} ]] || fail_to_print {shlex.quote(line)}"


def translate(page: Path, blocks: Path) -> Iterator[str]:
    """Writes the page's blocks, and gives its commands as a shell script."""
    heading = ""
    for piece in PIECE.finditer(page.read_text()):
        language, body = piece["language"], piece["body"]
        if piece["heading"]:
            heading = "-".join(re.findall(r"[a-z0-9_]+", piece["heading"].lower()))
        elif piece["file"]:
            yield f"printf %s {shlex.quote(body)} >{shlex.quote(piece['file'])}"
        elif language in ("sh", "console") or body.startswith("$ "):
            for command, printed in commands(language, body):
                yield from shell_lines(command, printed)
        elif language == "json":
            json.loads(f"{{{body}}}" if body.startswith('"') else f"[{body}]")
        elif language:
            earlier = len(list(blocks.glob(f"{heading}*.{language}")))
            name = f"{heading}-{earlier + 1}" if earlier else heading
            (blocks / f"{name}.{language}").write_text(body)


def passes(page: Path, home: Path) -> bool:
    print(page, flush=True)
    blocks = home / "work/blocks"
    blocks.mkdir(parents=True)
    (home / "commands.sh").write_text("\n".join(translate(page, blocks)) + "\n")
    script = HERE / f"{page.stem}.sh"
    steps = script.read_text() if script.exists() else "run_commands_briefly"
    for block in sorted(blocks.iterdir()):
        if f"blocks/{block.name}" not in steps:
            print(f"  not run: the block {block.name}")
    start = time.monotonic()
    done = subprocess.run(
        ["bash", "-c", f'source "$0" "$1"\n{steps}', HERE / "shared.sh", home],
        stdin=subprocess.DEVNULL,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        text=True,
        check=False,
    )
    count = len(re.findall(r"^\$ ", done.stdout, re.MULTILINE))
    if done.returncode != 0:
        print(f"{done.stdout}\nFAILED: {page}. tests/manual/run.py says how pages are run.")
    elif count or script.exists():
        print(f"  passed, with {count} commands, in {time.monotonic() - start:.0f} s")
    return done.returncode == 0


def main() -> None:
    scratch, *pages = map(Path, sys.argv[1:])
    failed = [str(page) for page in pages if not passes(page, scratch / "pages" / page.stem)]
    if failed:
        sys.exit(f"Failed: {' '.join(failed)}")
    print("The manual passed.")


if __name__ == "__main__":
    main()
