/* Heat spreads along a ring. One launch takes FUSED steps, or as many as are left. */
__kernel void diffuse(int count, int steps, int pass, __global const float *from,
                      __global float *to) {
    const int i = get_global_id(0);
    if (i >= count) {
        return;
    }
    const int taken = min(FUSED, steps - pass * FUSED);
    float window[2 * FUSED + 1];
    for (int k = 0; k <= 2 * taken; k++) {
        window[k] = from[(i + k + (count - 1) * taken) % count];
    }
    for (int width = 2 * taken - 1; width > 0; width -= 2) {
        for (int k = 0; k < width; k++) {
            window[k] = (window[k] + 2 * window[k + 1] + window[k + 2]) / 4;
        }
    }
    to[i] = window[0];
}
