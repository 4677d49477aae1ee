import json
import math

import numpy as np
import pytest

import hone
from hone.kernel_tuner import file_utils, kernelbuilder, util

pytestmark = pytest.mark.usefixtures("opencl")

SOURCE = """
__kernel void add(__global float *c, __global float *a, int n) {
    #pragma unroll loop_unroll_factor
    for (int k = 0; k < tile; k++) {
        int i = (get_group_id(0) * block_size_x + get_local_id(0)) * tile + k;
        if (i < n) c[i] = a[i] + (tile == 3 ? 2 : block_size_y);
    }
}
"""
A = np.linspace(1, 2, 100, dtype=np.float32)
PARAMS = {"block_size_x": [8, 1 << 20], "tile": [1, 2, 3], "loop_unroll_factor": [0]}


def tune(source=SOURCE, **options):
    args = [np.zeros_like(A), A, np.int32(A.size)]
    usual = dict(grid_div_x=["block_size_x", "tile"], restrictions=["tile != 2"])
    return hone.tune_kernel("add", source, A.size, args, PARAMS, **usual | options)


def test_results_metrics_and_files(capsys):
    metrics = {"rate": lambda p: 1 / p["time"], "double": "2 * rate"}
    results, env = tune(answer=[A + 1, None, None], metrics=metrics, cache="cache")
    right, wrong = results
    assert env["best_config"] is right is util.get_best_config(results, "time")
    assert (right["tile"], right["double"]) == (1, 2 / right["time"])
    assert (wrong["tile"], wrong["time"], wrong["__error__"]) == (3, math.inf, "ValidationFailed")
    assert "block_size_x=8, tile=3, loop_unroll_factor=0: wrong" in capsys.readouterr().out

    file_utils.store_output_file("t4", results, PARAMS)
    file_utils.store_metadata_file("about")
    assert env["device_name"] in open("about.json").read()
    for file in ("t4.json", "cache.json"):
        counts = hone.import_results(file, kernel="add", device_name="x", db=f"{file}.db")
        assert counts["added"] == 2


def test_an_interrupted_cache_keeps_its_entries_and_a_foreign_one_is_refused():
    tune(cache="cache.json", quiet=True)
    text = open("cache.json").read().replace('"8,1,0"', '"16,1,0"')
    open("cache.json", "w").write("\ufeff" + text[:-2] + ",\r\n")
    tune(cache="cache.json", quiet=True)
    assert json.load(open("cache.json"))["cache"].keys() == {"16,1,0", "8,1,0", "8,3,0"}
    for foreign in (text.replace('"add"', '"other"'), "[1]", "notes"):
        open("cache.json", "w").write(foreign)
        with pytest.raises(hone.InputError, match="cache.json"):
            tune(cache="cache.json")
        assert open("cache.json").read() == foreign


def test_a_verify_function_rejects_candidates():
    def verify(answer, outputs, atol=None):
        return outputs[1] is None and np.isclose(outputs[0].sum(), answer[0])

    results, env = tune(answer=[(A + 2).sum(), None, None], verify=verify)
    assert ["__error__" in result for result in results] == [True, False]
    assert env["best_config"]["tile"] == 3


def test_a_generator_may_write_an_array_that_has_no_answer():
    def generate(params):
        assert params["tile"] != 2
        added = f"if (i < n) c[i] = a[i] + {params['tile']}; if (i < n) a[i] = 0;"
        return SOURCE.replace("if (i < n) c[i] = a[i] + (tile == 3 ? 2 : block_size_y);", added)

    results, _ = tune(generate, answer=[A + 3, None, None], restrictions=lambda p: p["tile"] != 2)
    assert [result["tile"] for result in results if "__error__" not in result] == [3]


def test_run_kernel_gives_copies_and_knows_the_grid():
    source = "__kernel void k(__global int *a) { a[get_global_id(0)] += grid_size_x * STEP; }"
    a = np.asfortranarray(np.zeros((2, 3), np.int32))
    (got,) = hone.run_kernel("k", source, "2 * w", [a], {"w": 2}, block_size_names=["w"],
                             compiler_options=["-DSTEP=5"])  # fmt: skip
    assert got.tolist() == [[10, 10, 0], [10, 10, 0]] and not a.any()


def test_python_kernel():
    params = {"block_size_x": 8, "tile": 1, "loop_unroll_factor": 0}
    args = [np.zeros_like(A), A, np.int32(A.size)]
    add = kernelbuilder.PythonKernel("add", SOURCE, A.size, args, params, outputs=[1, 0, 0])
    assert np.array_equal(add(args[0], 2 * A, args[2]), [2 * A + 1])
    with pytest.raises(hone.InputError, match="arg1"):
        add(args[0], A.astype(np.float16), args[2])


@pytest.mark.parametrize(
    "name, value",
    [
        ("observers", [object()]),
        ("texmem_args", {"t": A}),
        ("cmem_args", {"t": A}),
        ("simulation_mode", True),
        ("lang", "C"),
        ("strategy", "mine"),
        ("objective", "energy"),
        ("restrictions", [object()]),
    ],
)
def test_what_is_unsupported_is_refused_by_name(name, value):
    with pytest.raises(NotImplementedError, match=name):
        tune(**{name: value})
