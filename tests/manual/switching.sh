# shellcheck shell=bash
cat >square.cl <<'END'
__kernel void square(__global float *y, __global const float *x, int n) {
    for (int i = get_global_id(0) * tile, end = min(i + tile, n); i < end; i++) {
        y[i] = x[i] * x[i];
    }
}
END
cat >cache.json <<'END'
{"device_name": "GeForce X", "kernel_name": "square", "problem_size": 100000,
 "tune_params_keys": ["block_size_x", "tile"],
 "cache": {"128,2": {"block_size_x": 128, "tile": 2, "time": 0.5}}}
END
run_commands
