#include "db/size_distance.h"

#include <math.h>

static double doublings(int64_t extent) {
    return extent > 1 ? log2((double)extent) : 0;
}

static double volume_of(const shape *size) {
    double sum = 0;
    for (size_t i = 0; i < size->rank; i++) {
        sum += doublings(size->extent[i]);
    }
    return sum;
}

int64_t size_volume(const shape *size) {
    return llround(volume_of(size) * DISTANCE_DOUBLING);
}

static double separation(const shape *asked, const shape *stored) {
    if (asked->rank == 0) {
        return 2000 - volume_of(stored);
    }
    if (stored->rank == 0) {
        return 3000;
    }
    if (asked->rank != stored->rank) {
        return 1000 + fabs(volume_of(asked) - volume_of(stored));
    }
    double squares = 0;
    for (size_t i = 0; i < asked->rank; i++) {
        const double step = doublings(asked->extent[i]) - doublings(stored->extent[i]);
        squares += step * step;
    }
    return sqrt(squares);
}

int64_t size_distance(const shape *asked, const shape *stored, bool stale) {
    if (shape_equal(asked, stored)) {
        return 0;
    }
    return llround(separation(asked, stored) * DISTANCE_DOUBLING) + 1 +
           (stale ? DISTANCE_DOUBLING : 0);
}
