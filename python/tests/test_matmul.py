import numpy as np
import pytest

import hone

random = np.random.default_rng(1)


def halves(*shape):
    return random.standard_normal(shape).astype(np.float16)


def wide(array):
    return array.astype(np.float64)


def test_scales_bias_and_activation(opencl):
    x, w, bias = halves(7, 48), halves(33, 48), halves(33)
    rows, columns = (random.random(shape, np.float32) for shape in ((7, 1), (33,)))
    got = hone.matmul(
        x, w.T, alpha=2, scale_a=rows, scale_b=columns, bias=bias, activation="silu", out_dtype="f4"
    )
    right = 2 * rows * columns * (wide(x) @ wide(w).T) + bias
    np.testing.assert_allclose(got, right / (1 + np.exp(-right)), atol=1e-4)

    by_row = halves(7, 1)
    got = hone.matmul(x, w.T, scale_a=0.5, scale_b=np.array(4, np.float32), bias=by_row)
    assert got.dtype == np.float16
    np.testing.assert_allclose(got, 2 * wide(x) @ wide(w).T + by_row, rtol=1e-3, atol=1e-4)


def test_a_group_writes_into_views_of_one_array(opencl):
    xs = [halves(9, 64)[:, ::2], halves(9, 48)[::-1, :16], halves(9, 0), halves(9, 16)]
    ws = [halves(5, 32).T, halves(20, 16).T, halves(2, 0).T, halves(0, 16).T]
    whole = np.ones((9, 29), np.float32)
    outs = [whole[:, :5], whole[:, 5:25], whole[:, 25:27], whole[:, 27:27]]
    assert hone.matmul(xs, ws, out=outs, beta=3)[1] is outs[1]
    right = [wide(x) @ wide(w) + 3 for x, w in zip(xs, ws, strict=True)]
    np.testing.assert_allclose(whole, np.hstack([*right, np.ones((9, 2))]), atol=1e-4)
    assert hone.matmul([], []) == []


def test_alpha_may_be_an_array_and_is_left_alone(opencl):
    x, w, alpha = halves(9, 32), halves(5, 32).T, np.array(2.0)
    for got in hone.matmul([x, x], w, alpha=alpha, scale_a=0.5, out_dtype="f4"):
        np.testing.assert_allclose(got, wide(x) @ wide(w), atol=1e-4)
    assert alpha == 2


def test_an_alpha_of_0_ignores_the_inputs_and_their_scales(opencl):
    x, bias = np.full((4, 16), np.nan, np.float16), halves(4)
    got = hone.matmul(x, x.T, alpha=0, scale_a=np.inf, scale_b=np.float32([np.nan]), bias=bias)
    assert (got == bias).all()


def test_inputs_are_read_before_any_output_is_written(opencl):
    x, y, w, bias = halves(7, 16), halves(7, 16), halves(16, 16).T, halves(7, 1)
    right = [wide(x) @ wide(w), wide(y) @ wide(w) + bias]
    hone.matmul([x, y], w, out=[y, x], bias=[None, bias])  # in two launches
    np.testing.assert_allclose([y, x], right, rtol=1e-3, atol=1e-4)


@pytest.mark.parametrize(
    "k, dtype, scale, words",
    [
        (4, np.float32, None, "the type of a"),
        (4, np.int8, np.ones(1, np.float32), "out is of int32"),
        (2**17, np.int8, None, "k is 131072"),
    ],
)
def test_a_refused_group_writes_nothing(opencl, k, dtype, scale, words):
    xs = [np.ones((4, 4), np.int8).T, np.ones((4, k), dtype)]
    outs = [np.full((4, 4), 7, np.int32) for _ in xs]
    with pytest.raises(hone.InputError, match=words):
        hone.matmul(xs, [x.T for x in xs], out=outs, beta=1, scale_a=[None, scale])
    assert (np.array(outs) == 7).all()


@pytest.mark.parametrize(
    "changes, words",
    [
        ({"b": halves(3, 4)}, "m by k and k by n"),
        ({"b": None}, "b must be an array"),
        ({"b": np.ones((4, 4))}, "the type of b is 'float64'"),
        ({"a": np.ones((0, 4), np.float32)}, "the type of a is 'float32'"),
        ({"b": np.ones((4, 4), np.int8)}, "the type of b is 'int8', and must be one of: float16$"),
        ({"bias": np.ones(4, np.int32)}, "the type of bias is 'int32'"),
        ({"out_dtype": "int32"}, "the type of out is 'int32'"),
        ({"out_dtype": "real"}, "out_dtype is 'real'"),
        ({"alpha": [1, 2]}, "alpha must be one real number"),
        ({"beta": "1"}, "beta must be one real number"),
        ({"a": [halves(2, 4)] * 2, "out": [halves(2, 4)] * 2}, "two products have the same out"),
        ({"bias": halves(2)}, "the shape of bias"),
        ({"scale_a": halves(2)}, "must be of float32"),
        ({"activation": "tanh"}, "one of: none, relu"),
        ({"out": halves(2, 4), "out_dtype": "f4"}, "out_dtype must not be given"),
        ({"beta": 1}, "out must be given"),
        ({"out": np.broadcast_to(halves(4), (2, 4))}, "read-only"),
        ({"a": [halves(2, 4)] * 2, "b": [halves(4, 4)]}, "lists 2 products, and b 1"),
    ],
)
def test_mistakes_are_named(opencl, changes, words):
    with pytest.raises(hone.InputError, match=words):
        hone.matmul(**{"a": halves(2, 4), "b": halves(4, 4)} | changes)


@pytest.mark.parametrize("name", ["bfloat16", "float8_e4m3fn", "int8"])
def test_torch(opencl, name):
    torch = pytest.importorskip("torch")
    where = "cuda" if torch.cuda.is_available() else "cpu"
    shapes = [(40, 64), (0, 64), (3, 64), (24, 64), (16, 64), (72, 64)]
    arrays = [(9 * torch.randn(shape, device=where)).to(getattr(torch, name)) for shape in shapes]
    xs, ws = arrays[:3], [w.T for w in arrays[3:]]
    got = hone.matmul(xs, ws, out_dtype=None if name == "int8" else torch.float32)
    for x, w, y in zip(xs, ws, got, strict=True):
        assert y.device == x.device and y.dtype == (
            torch.int32 if name == "int8" else torch.float32
        )
        right = x.double() @ w.double()
        torch.testing.assert_close(y.double(), right, rtol=0, atol=2 if "e4m3" in name else 0.01)


def test_a_whole_layer_in_torchs_current_stream():
    """Large enough that each compute unit takes several tiles."""
    torch = pytest.importorskip("torch")
    if not torch.cuda.is_available():
        pytest.skip("there is no CUDA device")
    with torch.cuda.stream(torch.cuda.Stream()):
        x, w, bias = (
            torch.randn(shape, device="cuda").bfloat16()
            for shape in ((4090, 1024), (4360, 1024), (4360,))
        )
        got = hone.matmul(x, w.T, alpha=1 / 32, bias=bias, activation="gelu_tanh")
        right = x.double() @ w.double().T / 32 + bias.double()
        right = torch.nn.functional.gelu(right, approximate="tanh")
        torch.testing.assert_close(got.double(), right, rtol=2**-8, atol=1e-4)


def test_cupy_in_its_current_stream():
    if not any(device.backend == "cuda" for device in hone.devices()):
        pytest.skip("there is no CUDA device")
    cupy = pytest.importorskip("cupy")
    x, w = halves(50, 64), halves(24, 64)
    with cupy.cuda.Stream(non_blocking=True):
        got = hone.matmul(cupy.asarray(x)[3:], cupy.asarray(w).T, activation="relu").get()
    np.testing.assert_allclose(got, np.maximum(wide(x[3:]) @ wide(w).T, 0), rtol=1e-3, atol=1e-4)
