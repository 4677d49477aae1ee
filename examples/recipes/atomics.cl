/* Queues the index of each number above a half, with one atomic for WORK numbers. */
__kernel void select_large(int count, __global const float *x, __global int *length,
                           __global int *queue) {
    int found[WORK];
    int kept = 0;
    for (int i = get_global_id(0), k = 0; k < WORK && i < count; k++, i += get_global_size(0)) {
        if (x[i] > 0.5F) {
            found[kept++] = i;
        }
    }
    const int start = kept > 0 ? atomic_add(length, kept) : 0;
    for (int k = 0; k < kept; k++) {
        queue[start + k] = found[k];
    }
}
