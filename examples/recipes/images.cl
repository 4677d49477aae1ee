/* A 3x3 box blur. Each work-item does ROWS pixels of a column. */
__kernel void blur(__read_only image2d_t photo, sampler_t edge, __write_only image2d_t blurred) {
    for (int k = 0; k < ROWS; k++) {
        const int2 at = (int2)(get_global_id(0), get_global_id(1) * ROWS + k);
        if (all(at < get_image_dim(blurred))) {
            float4 sum = 0;
            for (int i = 0; i < 9; i++) {
                sum += read_imagef(photo, edge, at + (int2)(i % 3 - 1, i / 3 - 1));
            }
            write_imagef(blurred, at, sum / 9);
        }
    }
}
