/* The dot product of x and y in two stages: each group sums its part, then one group sums the
 * parts.
 *
 *   WGS1, WGS2  the group sizes of the stages, powers of two
 *   WORK        the elements of one work-item in the first stage
 *   WIDE        whether they are read four at a time, from buffers that start on 16 bytes */
#include <hone/kernel.h>

/* Leaves the sum of every work-item's `value` in sums[0], for work-item 0 to read. */
INLINE void sum_over_group(float value, LOCAL float *sums, int size) {
    const int item = get_local_id(0);
    sums[item] = value;
    for (int stride = size / 2; stride > 0; stride /= 2) {
        BARRIER();
        if (item < stride) {
            sums[item] += sums[item + stride];
        }
    }
}

KERNEL FOR_GROUP(WGS1, 1, 1)
void dot_partial(uint64_t count, const GLOBAL float *RESTRICT x, const GLOBAL float *RESTRICT y,
                 GLOBAL float *RESTRICT partial) {
    LOCAL_ARRAY float sums[WGS1];
    const uint64_t start = (uint64_t)get_group_id(0) * (WGS1 * WORK);
    const int length = count - start < WGS1 * WORK ? count - start : WGS1 * WORK;
    const int item = get_local_id(0);
    x += start;
    y += start;

    float sum = 0;
    if (WIDE && length == WGS1 * WORK) {
        for (int i = 0; i < WORK / 4; i++) {
            const float4 p = LOAD_VECTOR(GLOBAL, float4, x + 4 * (i * WGS1 + item));
            const float4 q = LOAD_VECTOR(GLOBAL, float4, y + 4 * (i * WGS1 + item));
            sum += p.x * q.x + p.y * q.y + p.z * q.z + p.w * q.w;
        }
    } else {
        for (int i = item; i < length; i += WGS1) {
            sum += x[i] * y[i];
        }
    }
    sum_over_group(sum, sums, WGS1);
    if (item == 0) {
        partial[get_group_id(0)] = sums[0];
    }
}

KERNEL FOR_GROUP(WGS2, 1, 1)
void dot_final(uint64_t count, const GLOBAL float *RESTRICT partial,
               GLOBAL float *RESTRICT result) {
    LOCAL_ARRAY float sums[WGS2];
    const uint64_t parts = (count + WGS1 * WORK - 1) / (WGS1 * WORK);
    float sum = 0;
    for (uint64_t i = get_local_id(0); i < parts; i += WGS2) {
        sum += partial[i];
    }
    sum_over_group(sum, sums, WGS2);
    if (get_local_id(0) == 0) {
        *result = sums[0];
    }
}

/* The reference: one group, with compensated sums, since plain ones drift over so many terms. */
KERNEL void dot_plain(uint64_t count, const GLOBAL float *x, const GLOBAL float *y,
                      GLOBAL float *result) {
    LOCAL_ARRAY float sums[256];
    float sum = 0, lost = 0;
    for (uint64_t i = get_local_id(0); i < count; i += 256) {
        const float term = x[i] * y[i] - lost, next = sum + term;
        lost = (next - sum) - term;
        sum = next;
    }
    sums[get_local_id(0)] = sum;
    BARRIER();
    if (get_local_id(0) == 0) {
        for (int i = 1; i < 256; i++) {
            sum += sums[i];
        }
        *result = sum;
    }
}
