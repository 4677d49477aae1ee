"""Calls each routine of pyclblast in each of its precisions, and compares with numpy."""

import sys
from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np
import pyclblast
import pyopencl
import pyopencl.array

Array = Any
M, N, K, BAND = 37, 29, 19, 3
ALPHA, BETA = 0.5, -1.5
SCALED = {"alpha": ALPHA, "beta": BETA}

# pyclblast 1.4.0 fails before it calls the library: it has no size for float16, and allocates half
# of what complex128 scalars need.
LISTED_BATCHES = ("axpyBatched", "gemmBatched")
BROKEN_IN_LISTED_BATCHES = ("float16", "complex128")


class Case(NamedTuple):
    routine: str
    arguments: list[Any]  # after the queue; arrays go to the device, and the last is the result
    options: dict[str, Any]
    expected: Array


class Numbers:
    """Random arrays of one type's values, held in the widest type so that numpy is exact enough."""

    def __init__(self, dtype: str) -> None:
        self.dtype = np.dtype(dtype)
        self.is_complex = self.dtype.kind == "c"
        self.random = np.random.default_rng(1)

    def __call__(self, *shape: int) -> Array:
        values = self.random.uniform(-1, 1, shape)
        if self.is_complex:
            values = values + 1j * self.random.uniform(-1, 1, shape)
        return values.astype(self.dtype).astype(values.dtype)

    def hermitian(self, order: int) -> Array:
        upper = np.triu(self(order, order), 1)
        return upper + upper.conj().T + np.diag(self(order).real)

    def solvable(self, order: int) -> Array:
        return np.triu(self(order, order), 1) / 8 + 2 * np.eye(order)


def packed(matrix: Array) -> Array:
    return matrix[np.triu_indices(len(matrix))][np.newaxis]


def banded(matrix: Array, below: int, above: int) -> Array:
    padded = np.pad(matrix, ((0, 0), (below, above + len(matrix))))
    return np.array([row[i : i + below + above + 1] for i, row in enumerate(padded)])


def level1(make: Numbers) -> Iterator[Case]:
    x, y, result = make(N), make(N), 0 * make(1, 1)
    index = np.zeros((1, 1), np.uint32)
    magnitudes = abs(x.real) + abs(x.imag)
    yield Case("swap", [N, x, y], {}, x)
    yield Case("copy", [N, x, y], {}, x)
    yield Case("scal", [N, x], {"alpha": ALPHA}, ALPHA * x)
    yield Case("axpy", [N, x, y], {"alpha": ALPHA}, ALPHA * x + y)
    yield Case("dotu" if make.is_complex else "dot", [N, x, y, result], {}, x @ y)
    if make.is_complex:
        yield Case("dotc", [N, x, y, result], {}, x.conj() @ y)
    yield Case("nrm2", [N, x, result], {}, np.linalg.norm(x))
    yield Case("asum", [N, x, result], {}, magnitudes.sum())
    yield Case("sum", [N, x, result], {}, x.sum())
    yield Case("amax", [N, x, index], {}, magnitudes.argmax())
    yield Case("amin", [N, x, index], {}, magnitudes.argmin())
    yield Case("max", [N, x, index], {}, x.real.argmax())
    yield Case("min", [N, x, index], {}, x.real.argmin())
    both = np.concatenate([ALPHA * x[10:20] + y[:10], BETA * x[:10] + y[10:20], y[20:]])
    yield Case("axpyBatched", [10, x, y, [ALPHA, BETA], [10, 0], [0, 10]], {}, both)


def level2_products(make: Numbers) -> Iterator[Case]:
    a, x, y, z = make(M, N), make(N), make(M), make(N)
    yield Case("gemv", [M, N, a, x, y, N], SCALED, ALPHA * a @ x + BETA * y)
    yield Case("gemv", [M, N, a, y, x, N], {"a_transp": True}, a.T @ y)
    band = np.tril(np.triu(a, -2), BAND)
    yield Case("gbmv", [M, N, 2, BAND, banded(band, 2, BAND), x, y, BAND + 3], {}, band @ x)

    whole = make.hermitian(N)
    band = np.tril(np.triu(whole, -BAND), BAND)
    stored = banded(band, 0, BAND)
    names = ("hemv", "hbmv", "hpmv") if make.is_complex else ("symv", "sbmv", "spmv")
    yield Case(names[0], [N, np.triu(whole), x, z, N], SCALED, ALPHA * whole @ x + BETA * z)
    yield Case(names[1], [N, BAND, stored, x, z, BAND + 1], {}, band @ x)
    yield Case(names[2], [N, packed(whole), x, z, N], {}, whole @ x)
    yield Case("trmv", [N, whole, x, N], {"lower_triangle": True}, np.tril(whole) @ x)
    yield Case("tbmv", [N, BAND, stored, x, BAND + 1], {}, np.triu(band) @ x)
    yield Case("tpmv", [N, packed(whole), x, N], {}, np.triu(whole) @ x)
    if make.dtype != np.float16:
        upper = make.solvable(N)
        yield Case("trsv", [N, upper, x, N], {}, np.linalg.solve(upper, x))


def level2_updates(make: Numbers) -> Iterator[Case]:
    a, x, y, z = make(M, N), make(N), make(M), make(N)
    yield Case("geru" if make.is_complex else "ger", [M, N, y, x, a, N], {}, a + np.outer(y, x))
    if make.is_complex:
        yield Case("gerc", [M, N, y, x, a, N], {}, a + np.outer(y, x.conj()))
    upper = np.triu(make.hermitian(N))
    once = upper + np.triu(np.outer(x, x.conj()))
    twice = upper + np.triu(np.outer(x, z.conj()) + np.outer(z, x.conj()))
    whole, in_packs = ("her", "hpr") if make.is_complex else ("syr", "spr")
    yield Case(whole, [N, x, upper, N], {}, once)
    yield Case(in_packs, [N, x, packed(upper), N], {}, packed(once))
    yield Case(whole + "2", [N, x, z, upper, N], {}, twice)
    yield Case(in_packs + "2", [N, x, z, packed(upper), N], {}, packed(twice))


def level3(make: Numbers) -> Iterator[Case]:
    a, b, c, other = make(M, K), make(K, N), make(M, N), make(M, K)
    yield Case("gemm", [M, N, K, a, b, c, K, N, N], SCALED, ALPHA * a @ b + BETA * c)
    twice, results = np.vstack([b, -b]), np.vstack([c, c])
    yield Case(
        "gemmStridedBatched",
        [M, N, K, 2, a, twice, results, K, N, N, 0, K * N, M * N],
        {},
        np.vstack([a @ b, -a @ b]),
    )
    yield Case(
        "gemmBatched",
        [
            M,
            N,
            K,
            a,
            twice,
            results,
            [1, ALPHA],
            [0, BETA],
            K,
            N,
            N,
            [0, 0],
            [K * N, 0],
            [0, M * N],
        ],
        {},
        np.vstack([-a @ b, ALPHA * a @ b + BETA * c]),
    )
    whole = make.hermitian(M)
    upper = np.triu(whole)
    yield Case("symm", [M, N, upper, c, c, M, N, N], {}, (upper + np.triu(whole, 1).T) @ c)
    yield Case("syrk", [M, K, a, upper, K, M], {}, np.triu(a @ a.T))
    yield Case("syr2k", [M, K, a, other, upper, K, K, M], {}, np.triu(a @ other.T + other @ a.T))
    if make.is_complex:
        half = a @ other.conj().T
        yield Case("hemm", [M, N, upper, c, c, M, N, N], {}, whole @ c)
        yield Case("herk", [M, K, a, upper, K, M], {}, np.triu(a @ a.conj().T))
        yield Case(
            "herk", [M, K, a.conj().T, upper, M, M], {"a_transp": True}, np.triu(a @ a.conj().T)
        )
        yield Case("her2k", [M, K, a, other, upper, K, K, M], {}, np.triu(half + half.conj().T))
    yield Case("trmm", [M, N, whole, c, M, N], {"alpha": ALPHA}, ALPHA * upper @ c)
    if make.dtype != np.float16:
        upper = make.solvable(M)
        yield Case("trsm", [M, N, upper, c, M, N], {}, np.linalg.solve(upper, c))


def passes(queue: Any, dtype: Any, case: Case) -> bool:
    def on_device(array: Array) -> Any:
        stored = array if array.dtype == np.uint32 else np.ascontiguousarray(array, dtype)
        return pyopencl.array.to_device(queue, stored)

    arguments = [on_device(one) if isinstance(one, np.ndarray) else one for one in case.arguments]
    getattr(pyclblast, case.routine)(queue, *arguments, **case.options).wait()
    result = [one for one in arguments if isinstance(one, pyopencl.array.Array)][-1].get()
    error = abs(result - case.expected).max()
    allowed = (
        0 if result.dtype == np.uint32 else 16 * np.finfo(dtype).eps * abs(case.expected).max()
    )
    if not error <= allowed:
        print(
            f"FAILED: {case.routine} in {dtype} is off by {error:.3g}, and may be by {allowed:.3g}"
        )
    return bool(error <= allowed)


def main() -> None:
    queue = pyopencl.CommandQueue(pyopencl.create_some_context(interactive=False))
    pyclblast.override_parameters(queue.device, "Xaxpy", 32, {"VW": 1, "WGS": 64, "WPT": 1})
    verdicts, routines = [], set()
    for dtype in ("float16", "float32", "float64", "complex64", "complex128"):
        make = Numbers(dtype)
        for group in (level1, level2_products, level2_updates, level3):
            for case in group(make):
                if case.routine in LISTED_BATCHES and dtype in BROKEN_IN_LISTED_BATCHES:
                    continue
                verdicts.append(passes(queue, make.dtype, case))
                routines.add(case.routine)
    print(
        f"{sum(verdicts)} of {len(verdicts)} calls of {len(routines)} routines agree with numpy"
        f" on {queue.device.name}."
    )
    sys.exit(not all(verdicts))


if __name__ == "__main__":
    main()
