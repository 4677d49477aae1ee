/* `fault` picks a way to go wrong, or to differ and be right, so that one build serves all. */
#define START int count, int fault
#define EACH                                                                                       \
    const int i = get_global_id(0);                                                                \
    if (i >= count)                                                                                \
    return

typedef struct {
    uchar tag;
    float small, zero;
    int id;
    float2 large;
} record;

typedef struct {
    short offset;
    float2 factors;
} settings;

__kernel void records(START, settings given, __global const record *in, __global record *out) {
    EACH;
    out[i].tag = in[i].tag;
    out[i].small = in[i].small * given.factors.x *
                   (fault == 1   ? 1.000001F
                    : fault == 2 ? 1.01F
                                 : 1);
    out[i].id = in[in[i].id].id + 100000000 + given.offset + (fault == 3 && i == 5);
    out[i].large = in[i].large * given.factors.y;
    if (fault != 4) {
        out[i].zero = 0;
    }
    if (fault == 1) {
        ((__global uchar *)&out[i])[2] = 77;
    }
}

__kernel void shift(START, __read_only image2d_t in, sampler_t edge, __write_only image2d_t out) {
    EACH;
    for (int y = 0; y < 3 - (fault == 3); y++) {
        const float4 error = (float4)(0, i == 2 && fault < 3 ? fault / 255.0F : 0, 0, 0);
        write_imagef(out, (int2)(i, y), read_imagef(in, edge, (int2)(i + 1, y)) + error);
    }
}

__kernel void doubled(START, __global const float *x, __global float *y, __global int *unused) {
    EACH;
    y[i] = (unused ? 3 : 2) * x[i] + (fault == 1);
    if (fault == 2) {
        y[count] = 1;
    }
}

/* Rows of two reals, whose first ones are all but equal. */
__kernel void queued(START, __global const float *x, __global int *length, __global float2 *queue) {
    EACH;
    const int item = fault > 0 ? count - 1 - i : i;
    const int taken = fault == 3 && item == 4 ? 6 : item;
    if (item % 2 == 0 && !(fault == 4 && item == 4)) {
        queue[atomic_inc(length)] = (float2)(1 + (fault == 2 ? item % 3 * 2e-7F : 0), x[taken]);
    }
    if (fault == 1) {
        queue[count - 1] = 9;
    }
}

/* `parts` rows, each of a sum and of 1. */
__kernel void summed(START, int parts, __global const float *x, __global float *partial) {
    const int part = get_global_id(0);
    if (part < parts && !(fault == 1 && part == 2)) {
        float sum = 0;
        for (int i = part; i < count - (fault == 2); i += parts) {
            sum += x[i];
        }
        partial[2 * part] = sum;
        partial[2 * part + 1] = part == 0;
    }
}

__kernel void weighed(START, __global const record *in, __global float *total) {
    if (get_global_id(0) == 0) {
        *total = 0;
        for (int i = 0; i < count; i++) {
            *total += fault == 1 && i == count / 3 ? 0 : in[in[i].id].large.y;
        }
    }
}

__kernel void stepped(START, int pass, __global const int *from, __global int *to) {
    EACH;
    to[i] = from[(i + 1) % count] + pass;
}

/* Any number that differs from its neighbour's and from what was there is right. */
__kernel void coloured(START, __global int *colours) {
    EACH;
    colours[i] = fault == 2 && i == 7 ? colours[i] : i % (2 + fault);
}

__kernel void clashes(START, __global const int *now, __global const int *before,
                      __global uint *errors) {
    EACH;
    if (fault != 3 && (now[i] == before[i] || (i > 0 && now[i] == now[i - 1]))) {
        atomic_inc(errors);
    }
}

#ifdef __x86_64__
__kernel void unsteady(START, __global uint *out) {
    EACH;
    out[i] = __builtin_readcyclecounter();
}
#endif
