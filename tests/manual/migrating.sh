# shellcheck shell=bash
cc -DCL_TARGET_OPENCL_VERSION=120 "$SOURCE/tests/package/clblast.c" -lclblast -lOpenCL -o application

# The solver's own BLAS gives a wrong answer, so it succeeds only on Hone's device.
export HONE_CBLAS_OFFLOAD=always
declaration='double cblas_ddot(int n, const double *x, int incx, const double *y, int incy)'
echo "$declaration { return 0; }" | cc -shared -fPIC -x c - -o libwrong.so
cat >solver.c <<END
$declaration;
int main(void) {
    const double x[] = {3, 4};
    return cblas_ddot(2, x, 1, x, 1) != 25;
}
END
cc solver.c "$PWD/libwrong.so" -o solver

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

run_commands_briefly
./relinked
read -ra flags < <(pkg-config --cflags --libs hone-cblas-static)
cc solver.c "${flags[@]}" -o static
./static
