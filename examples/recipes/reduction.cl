/* Each group leaves one partial sum, and the host adds them. */
__kernel void sum(int count, __global const float *x, __global float *partial) {
    __local float sums[WG];
    const int me = get_local_id(0);
    sums[me] = 0;
    for (int i = get_global_id(0); i < count; i += WG * GROUPS) {
        sums[me] += x[i];
    }
    for (int active = WG / 2; active > 0; active /= 2) {
        barrier(CLK_LOCAL_MEM_FENCE);
        if (me < active) {
            sums[me] += sums[me + active];
        }
    }
    if (me == 0) {
        partial[get_group_id(0)] = sums[0];
    }
}
