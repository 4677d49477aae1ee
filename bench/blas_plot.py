#!/usr/bin/env python3
"""Draws speed over cuBLAS's as an SVG, from `hone-bench blas --json` on CUDA and on OpenCL."""

import argparse
import json
from pathlib import Path

LEFT, UNIT, TOP, ROW = 200, 300, 50, 26
MOST = 1.6

# Speed over cuBLAS's, by case.
Speeds = dict[str, float]


def read_speeds(path: Path, peer: str | None = None) -> Speeds:
    """Hone's, or a peer's."""
    speeds = {}
    for row in json.loads(path.read_text())["rows"]:
        ms = row["peers"].get(peer) if peer else row["hone_ms"]
        if ms and "cublas" in row["peers"]:
            speeds[row["case"]] = row["peers"]["cublas"] / ms
    return speeds


def label(x: float, y: float, words: str, anchor: str = "start", size: int = 12) -> str:
    return f'<text x="{x:g}" y="{y:g}" text-anchor="{anchor}" font-size="{size}">{words}</text>'


def draw(series: list[tuple[str, str, Speeds]]) -> str:
    cases = list(series[0][2])
    bottom = TOP + ROW * len(cases)
    size = f'width="730" height="{bottom + 44}"'
    parts = [
        f'<svg xmlns="http://www.w3.org/2000/svg" {size} font-family="sans-serif">',
        "<title>Speed over cuBLAS's</title>",
        f'<rect {size} fill="white"/>',
        label(LEFT + UNIT * MOST / 2, bottom + 36, "speed over cuBLAS's", "middle"),
    ]
    for tick in (0, 0.25, 0.5, 0.75, 1, 1.25, 1.5):
        colour = "#000" if tick == 1 else "#ddd"
        parts.append(f'<path d="M{LEFT + UNIT * tick:g} {TOP - 6}V{bottom}" stroke="{colour}"/>')
        parts.append(label(LEFT + UNIT * tick, bottom + 16, f"{tick:g}", "middle"))
    parts += [label(LEFT - 8, TOP + ROW * i + 14, case, "end") for i, case in enumerate(cases)]
    for place, (name, colour, speeds) in enumerate(series):
        left = LEFT + 150 * place
        parts.append(f'<rect x="{left}" y="16" width="20" height="10" fill="{colour}"/>')
        parts.append(label(left + 26, 25, name))
        for i, case in enumerate(cases):
            speed, y = speeds.get(case, 0), TOP + ROW * i + 7 * place
            width = UNIT * min(speed, MOST)
            parts.append(f'<path d="M{LEFT} {y}h{width:.1f}v6H{LEFT}z" fill="{colour}"/>')
            if speed > MOST:
                parts.append(label(LEFT + width + 4, y + 6, f"{speed:.2f}", size=8))
    return "\n".join([*parts, "</svg>\n"])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("cuda", type=Path)
    parser.add_argument("opencl", type=Path)
    parser.add_argument("svg", type=Path)
    paths = parser.parse_args()
    series = [
        ("Hone on CUDA", "#0072b2", read_speeds(paths.cuda)),
        ("Hone on OpenCL", "#009e73", read_speeds(paths.opencl)),
        ("CLBlast", "#d55e00", read_speeds(paths.opencl, "clblast")),
    ]
    paths.svg.write_text(draw([one for one in series if one[2]]))


if __name__ == "__main__":
    main()
