"""A product, an attention and a normalisation in Triton, each with its list of configurations.

A configuration with FAULT=1 leaves out half of a sum, and so is the fastest.
"""

import random
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import torch
import triton
import triton.language as tl


@triton.jit  # type: ignore[misc]
def matmul(  # type: ignore[no-untyped-def]
    a, b, c, M, N, K, TM: tl.constexpr, TN: tl.constexpr, TK: tl.constexpr, FAULT: tl.constexpr
):
    rows = tl.program_id(0) * TM + tl.arange(0, TM)[:, None]
    columns = tl.program_id(1) * TN + tl.arange(0, TN)[None, :]
    total = tl.zeros((TM, TN), tl.float32)
    for start in range(0, K // (1 + FAULT), TK):
        k = start + tl.arange(0, TK)
        left = tl.load(a + rows * K + k[None, :], mask=(rows < M) & (k[None, :] < K), other=0)
        right = tl.load(
            b + k[:, None] * N + columns, mask=(k[:, None] < K) & (columns < N), other=0
        )
        total = tl.dot(left, right, total)
    tl.store(c + rows * N + columns, total.to(tl.float16), mask=(rows < M) & (columns < N))


@triton.jit  # type: ignore[misc]
def attention(  # type: ignore[no-untyped-def]
    q, k, v, out, HEADS, LENGTH, TQ: tl.constexpr, TK: tl.constexpr, FAULT: tl.constexpr
):
    head = tl.program_id(1) * LENGTH * 64 + tl.arange(0, 64)[None, :]
    rows = tl.program_id(0) * TQ + tl.arange(0, TQ)[:, None]
    queries = tl.load(q + head + rows * 64, mask=rows < LENGTH, other=0)
    peak = tl.full((TQ,), -1e30, tl.float32)
    weight, total = tl.zeros((TQ,), tl.float32), tl.zeros((TQ, 64), tl.float32)
    for start in range(0, LENGTH // (1 + FAULT), TK):
        at = start + tl.arange(0, TK)
        keys = tl.load(k + head + at[:, None] * 64, mask=at[:, None] < LENGTH, other=0)
        values = tl.load(v + head + at[:, None] * 64, mask=at[:, None] < LENGTH, other=0)
        scores = tl.where(at[None, :] < LENGTH, tl.dot(queries, tl.trans(keys)) / 8, -1e30)
        higher = tl.maximum(peak, tl.max(scores, 1))
        shares, fade = tl.exp(scores - higher[:, None]), tl.exp(peak - higher)
        weight, peak = weight * fade + tl.sum(shares, 1), higher
        total = tl.dot(shares.to(tl.float16), values, total * fade[:, None])
    tl.store(out + head + rows * 64, (total / weight[:, None]).to(tl.float16), mask=rows < LENGTH)


@triton.jit  # type: ignore[misc]
def rms_norm(x, y, ROWS, WIDTH, TILE: tl.constexpr, FAULT: tl.constexpr):  # type: ignore[no-untyped-def]
    row = tl.program_id(0) * WIDTH
    squares = tl.zeros((TILE,), tl.float32)
    for start in range(0, WIDTH // (1 + FAULT), TILE):
        at = start + tl.arange(0, TILE)
        part = tl.load(x + row + at, mask=at < WIDTH // (1 + FAULT), other=0).to(tl.float32)
        squares += part * part
    scale = 1 / tl.sqrt(tl.sum(squares) / WIDTH)
    for start in range(0, WIDTH, TILE):
        at = start + tl.arange(0, TILE)
        part = tl.load(x + row + at, mask=at < WIDTH).to(tl.float32)
        tl.store(y + row + at, (part * scale).to(tl.float16), mask=at < WIDTH)


@dataclass
class Case:
    kernel: Any
    key: list[str]
    configs: list[Any]
    extents: list[tuple[int, int, int]]  # each one's least, most and step
    shapes: Callable[..., list[tuple[int, ...]]]  # of the arrays; the output is the last
    grid: Callable[..., tuple[int, ...]]

    def sizes(self, count: int, divisor: int) -> list[tuple[int, ...]]:
        draw = random.Random(1)

        def extent(least: int, most: int, step: int) -> int:
            drawn: float = least * (most / least) ** draw.random()
            return max(round(drawn / divisor / step), 1) * step

        return [tuple(extent(*limits) for limits in self.extents) for _ in range(count)]

    def launcher(self, size: tuple[int, ...], device: str) -> Callable[..., Any]:
        arrays = [torch.randn(shape, device=device).half() for shape in self.shapes(*size)]
        return lambda kernel, **config: kernel[lambda meta: self.grid(meta, *size)](
            *arrays, *size, **config
        )


def config(warps: int, stages: int, **tiles: int) -> Any:
    return triton.Config(tiles | {"FAULT": 0}, num_warps=warps, num_stages=stages)


CASES = {
    "matmul": Case(
        matmul,
        ["M", "N", "K"],
        [
            config(8 if m * n >= 128 * 128 else 4, 3 if m * n > 128 * 128 else 4, TM=m, TN=n, TK=k)
            for m, n in [
                (64, 64),
                (128, 128),
                (128, 256),
                (32, 32),
                (64, 128),
                (128, 64),
                (256, 128),
                (32, 64),
            ]
            for k in (64, 32)
        ],
        [(128, 8192, 16)] * 3,
        lambda m, n, k: [(m, k), (k, n), (m, n)],
        lambda meta, m, n, k: (triton.cdiv(m, meta["TM"]), triton.cdiv(n, meta["TN"])),
    ),
    "attention": Case(
        attention,
        ["HEADS", "LENGTH"],
        [
            config(warps, stages, TQ=q, TK=k)
            for stages in (3, 2)
            for q, warps in [(64, 4), (128, 8), (128, 4)]
            for k in (32, 64, 128)
        ],
        [(16, 128, 16), (128, 4096, 16)],
        lambda heads, length: [(heads, length, 64)] * 4,
        lambda meta, heads, length: (triton.cdiv(length, meta["TQ"]), heads),
    ),
    "rms_norm": Case(
        rms_norm,
        ["ROWS", "WIDTH"],
        [
            config(warps, 1, TILE=tile)
            for warps in (4, 8, 2, 16)
            for tile in (256, 1024, 2048, 8192)
        ],
        [(256, 16384, 16), (512, 16384, 16)],
        lambda rows, width: [(rows, width)] * 2,
        lambda meta, rows, width: (rows,),
    ),
}
