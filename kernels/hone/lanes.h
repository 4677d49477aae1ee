/* Integer vectors of HONE_LANES lanes with C's operators, on both back ends. */
#ifndef HONE_LANES_H
#define HONE_LANES_H

#include <hone/kernel.h>

#ifndef HONE_LANES
#define HONE_LANES 1
#endif

#if HONE_LANES == 1

typedef uint32_t lanes32;
typedef uint64_t lanes64;

#elif HONE_LANES != 2 && HONE_LANES != 4 && HONE_LANES != 8 && HONE_LANES != 16
#error "HONE_LANES must be 1, 2, 4, 8 or 16"
#elif HONE_OPENCL

#define HONE_PASTE(type, lanes) type##lanes
#define HONE_VECTOR(type, lanes) HONE_PASTE(type, lanes)
typedef HONE_VECTOR(uint, HONE_LANES) lanes32;
typedef HONE_VECTOR(ulong, HONE_LANES) lanes64;

#else

struct lanes32 {
    uint32_t hone_at[HONE_LANES];
};
struct lanes64 {
    uint64_t hone_at[HONE_LANES];
};

#define HONE_LANEWISE(type, expression)                                                            \
    type result_;                                                                                  \
    UNROLLED for (int i_ = 0; i_ < HONE_LANES; i_++) {                                             \
        result_.hone_at[i_] = expression;                                                          \
    }                                                                                              \
    return result_

#define HONE_OPERATOR(type, scalar, sign)                                                          \
    INLINE type operator sign(type a_, type b_) {                                                  \
        HONE_LANEWISE(type, a_.hone_at[i_] sign b_.hone_at[i_]);                                   \
    }                                                                                              \
    INLINE type operator sign(type a_, scalar b_) {                                                \
        HONE_LANEWISE(type, a_.hone_at[i_] sign b_);                                               \
    }                                                                                              \
    INLINE type operator sign(scalar a_, type b_) {                                                \
        HONE_LANEWISE(type, a_ sign b_.hone_at[i_]);                                               \
    }                                                                                              \
    template <typename hone_operand> INLINE type &operator sign##=(type &a_, hone_operand b_) {    \
        return a_ = a_ sign b_;                                                                    \
    }

#define HONE_OPERATORS(type, scalar)                                                               \
    HONE_OPERATOR(type, scalar, +)                                                                 \
    HONE_OPERATOR(type, scalar, -)                                                                 \
    HONE_OPERATOR(type, scalar, *)                                                                 \
    HONE_OPERATOR(type, scalar, &)                                                                 \
    HONE_OPERATOR(type, scalar, |)                                                                 \
    HONE_OPERATOR(type, scalar, ^)                                                                 \
    HONE_OPERATOR(type, scalar, <<)                                                                \
    HONE_OPERATOR(type, scalar, >>)                                                                \
    INLINE type operator~(type a_) {                                                               \
        HONE_LANEWISE(type, ~a_.hone_at[i_]);                                                      \
    }

HONE_OPERATORS(lanes32, uint32_t)
HONE_OPERATORS(lanes64, uint64_t)

#endif

typedef union hone_parts32 {
    lanes32 whole;
    uint32_t lanes[HONE_LANES];
} hone_parts32;

typedef union hone_parts64 {
    lanes64 whole;
    uint64_t lanes[HONE_LANES];
} hone_parts64;

/* Returns the vector whose lane `lane` is `expression`. */
#define HONE_RETURN_LANES(bits, expression)                                                        \
    do {                                                                                           \
        hone_parts##bits result;                                                                   \
        UNROLLED for (int lane = 0; lane < HONE_LANES; lane++) {                                   \
            result.lanes[lane] = (expression);                                                     \
        }                                                                                          \
        return result.whole;                                                                       \
    } while (0)

INLINE uint32_t lane32(lanes32 x, int lane) {
    const hone_parts32 parts = {x};
    return parts.lanes[lane];
}

INLINE uint64_t lane64(lanes64 x, int lane) {
    const hone_parts64 parts = {x};
    return parts.lanes[lane];
}

INLINE lanes32 splat32(uint32_t value) {
#if HONE_OPENCL
    return (lanes32)(value);
#else
    HONE_RETURN_LANES(32, value);
#endif
}

INLINE lanes64 splat64(uint64_t value) {
#if HONE_OPENCL
    return (lanes64)(value);
#else
    HONE_RETURN_LANES(64, value);
#endif
}

#endif
