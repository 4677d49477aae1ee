/* Unfolds images into columns, and adds columns back to images. A plane is one channel of one
 * image. Neighbouring work-items write neighbouring elements. */
#include "number.h"

/* As in src/blas/convolution.c. */
typedef struct axis {
    int64_t size, window, padding, stride, dilation, positions;
} axis;

typedef struct sliding {
    axis down, across;
    int64_t planes, flipped;
    int64_t first, taken; /* the positions that the columns hold */
} sliding;

#define EACH_ITEM(item, count)                                                                     \
    for (int64_t item = get_global_id(0); item < (count); item += get_global_size(0))

/* Each element of the window has a line of the columns. Lines are `leading` apart. */
INLINE int64_t line_of(sliding s, int64_t plane, int64_t i, int64_t j) {
    const int64_t area = s.down.window * s.across.window;
    const int64_t within = i * s.across.window + j;
    return plane * area + (s.flipped ? area - 1 - within : within);
}

/* The pixel under the window's element i, which is outside the image in the padding. */
INLINE int64_t pixel_at(axis along, int64_t position, int64_t i) {
    return position * along.stride + i * along.dilation - along.padding;
}

/* The position that puts the window's element i over the pixel, or -1. */
INLINE int64_t position_at(axis along, int64_t pixel, int64_t i) {
    const int64_t start = pixel + along.padding - i * along.dilation;
    const int64_t position = along.stride == 1 ? start : start / along.stride;
    return start >= 0 && position * along.stride == start && position < along.positions ? position
                                                                                        : -1;
}

KERNEL FOR_RESIDENT_GROUPS(GROUP, 1, 1, 4)
void im2col(sliding s, int64_t leading, GLOBAL const element *RESTRICT image, int64_t image_offset,
            GLOBAL element *RESTRICT columns, int64_t columns_offset) {
    EACH_ITEM(item, s.planes * s.taken) {
        const int64_t plane = item / s.taken;
        const int64_t place = item - plane * s.taken;
        const int64_t down = (s.first + place) / s.across.positions;
        const int64_t across = s.first + place - down * s.across.positions;
        for (int64_t i = 0; i < s.down.window; i++) {
            const int64_t row = pixel_at(s.down, down, i);
            for (int64_t j = 0; j < s.across.window; j++) {
                const int64_t column = pixel_at(s.across, across, j);
                element value = narrow(ZERO);
                if (row >= 0 && row < s.down.size && column >= 0 && column < s.across.size) {
                    value =
                        image[image_offset + (plane * s.down.size + row) * s.across.size + column];
                }
                columns[columns_offset + line_of(s, plane, i, j) * leading + place] = value;
            }
        }
    }
}

/* Each pixel gathers its own terms, so there are no atomics. */
KERNEL FOR_RESIDENT_GROUPS(GROUP, 1, 1, 4)
void col2im(sliding s, int64_t leading, GLOBAL element *RESTRICT image, int64_t image_offset,
            GLOBAL const element *RESTRICT columns, int64_t columns_offset) {
    EACH_ITEM(item, s.planes * s.down.size * s.across.size) {
        const int64_t line = item / s.across.size;
        const int64_t plane = line / s.down.size;
        number sum = widen(image[image_offset + item]);
        for (int64_t i = 0; i < s.down.window; i++) {
            const int64_t down = position_at(s.down, line - plane * s.down.size, i);
            for (int64_t j = 0; down >= 0 && j < s.across.window; j++) {
                const int64_t across = position_at(s.across, item - line * s.across.size, j);
                if (across >= 0) {
                    sum =
                        add(sum, widen(columns[columns_offset + line_of(s, plane, i, j) * leading +
                                               down * s.across.positions + across]));
                }
            }
        }
        image[image_offset + item] = narrow(sum);
    }
}
