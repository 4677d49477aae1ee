#include "tune/long_sizes.h"

enum {
    PAST_16_BITS = 70001
};

static double product_of(const hone_problem *problem, const shape *size) {
    double product = 1;
    for (size_t axis = 0; axis < size->rank; axis++) {
        product *= problem->categorical[axis] ? 1 : (double)size->extent[axis];
    }
    return product;
}

static bool outgrows(double checked, double asked) {
    return asked > INT16_MAX && asked > checked && checked <= UINT16_MAX + 1;
}

unsigned long_extents(const hone_problem *problem, const shape *checked, const shape *asked) {
    unsigned found =
        outgrows(product_of(problem, checked), product_of(problem, asked)) ? LONG_PRODUCT : 0;
    for (size_t axis = 0; axis < asked->rank; axis++) {
        if (!problem->categorical[axis] &&
            outgrows((double)checked->extent[axis], (double)asked->extent[axis])) {
            found |= 1U << axis;
        }
    }
    return found;
}

/* The longest that counts and is not among `extents`, or SHAPE_MAX_RANK. */
static size_t longest_other(const hone_problem *problem, unsigned extents, const shape *size) {
    size_t longest = SHAPE_MAX_RANK;
    for (size_t axis = 0; axis < size->rank; axis++) {
        if (!problem->categorical[axis] && !(extents >> axis & 1U) &&
            (longest == SHAPE_MAX_RANK || size->extent[axis] > size->extent[longest])) {
            longest = axis;
        }
    }
    return longest;
}

shape long_size(const hone_problem *problem, unsigned extents, const shape *asked,
                const shape *step) {
    shape size = *asked;
    for (size_t axis = 0; axis < size.rank; axis++) {
        size.extent[axis] = extents >> axis & 1U ? PAST_16_BITS : size.extent[axis];
    }
    size_t axis = longest_other(problem, extents, &size);
    if (axis < SHAPE_MAX_RANK && product_of(problem, &size) < PAST_16_BITS) {
        size.extent[axis] *= 3;
    }
    for (; axis < SHAPE_MAX_RANK && size.extent[axis] > 3 &&
           product_of(problem, &size) >= 2.0 * PAST_16_BITS;
         axis = longest_other(problem, extents, &size)) {
        size.extent[axis] -= size.extent[axis] / 2;
    }
    for (axis = 0; axis < step->rank; axis++) {
        size.extent[axis] +=
            (step->extent[axis] - size.extent[axis] % step->extent[axis]) % step->extent[axis];
    }
    return size;
}
