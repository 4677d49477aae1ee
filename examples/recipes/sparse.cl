/* y = A x for a matrix in CSR form. LANES work-items share a row. */
__kernel void spmv(int rows, __global const int *starts, __global const int *columns,
                   __global const float *values, __global const float *x, __global float *y) {
    __local float sums[WG];
    const int row = get_global_id(0) / LANES;
    const int lane = get_global_id(0) % LANES;
    float sum = 0;
    if (row < rows) {
        for (int i = starts[row] + lane; i < starts[row + 1]; i += LANES) {
            sum += values[i] * x[columns[i]];
        }
    }
    sums[get_local_id(0)] = sum;
    barrier(CLK_LOCAL_MEM_FENCE);
    if (row < rows && lane == 0) {
        for (int i = 1; i < LANES; i++) {
            sum += sums[get_local_id(0) + i];
        }
        y[row] = sum;
    }
}
