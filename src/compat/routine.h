/* A row of routines.def as C sees it, and one call of it. An interface fills a compat_call, has it
 * measured, checks it by its own rules, gives each operand a buffer, and runs it. */
#ifndef COMPAT_ROUTINE_H
#define COMPAT_ROUTINE_H

#include <hone/blas.h>

/* Options and sizes. */
typedef enum compat_value {
    COMPAT_LAYOUT,
    COMPAT_SIDE,
    COMPAT_TRIANGLE,
    COMPAT_OP_A,
    COMPAT_OP_B,
    COMPAT_DIAGONAL,
    COMPAT_M,
    COMPAT_N,
    COMPAT_K,
    COMPAT_BELOW,
    COMPAT_ABOVE,
    COMPAT_COUNT,
    COMPAT_FILTERS,
    COMPAT_PIXELS,    /* of an image, in all its channels */
    COMPAT_PATCH,     /* the pixels under the window */
    COMPAT_POSITIONS, /* of the window */
    COMPAT_VALUES
} compat_value;

typedef enum compat_form {
    COMPAT_FORM_VECTOR,   /* (length) */
    COMPAT_FORM_MATRIX,   /* (rows, columns) */
    COMPAT_FORM_TRIANGLE, /* (order): a square of which one triangle is used */
    COMPAT_FORM_BAND,     /* (rows, columns, diagonals below, diagonals above) */
    COMPAT_FORM_PACKED,   /* (order) */
    COMPAT_FORM_BLOCK,    /* (three extents), without gaps */
    COMPAT_FORM_PLACE,    /* (count), without gaps */
    COMPAT_FORM_REALS,    /* likewise, of real numbers */
    COMPAT_FORM_INDICES   /* likewise, of int64_t */
} compat_form;

typedef struct compat_argument {
    const char *name;
    enum {
        COMPAT_OPTION,
        COMPAT_SIZE,
        COMPAT_SHAPE,
        COMPAT_SCALAR,
        COMPAT_OPERAND
    } role;
    size_t slot; /* in the call's values, or its operands */
    compat_form form;
    enum {
        COMPAT_IN = 1,
        COMPAT_OUT = 2,
        COMPAT_INOUT = COMPAT_IN | COMPAT_OUT
    } access;
} compat_argument;

/* `lines` runs of `line` elements, `step` apart. A vector's runs are its elements. */
typedef struct compat_operand {
    void *memory; /* the interface's own: a cl_mem, or a host address */
    hone_buffer *buffer;
    int64_t offset;
    int64_t step;        /* the increment or leading dimension, if it has one */
    int64_t stride;      /* between the members of a strided batch */
    int64_t line, lines; /* set by measuring; INT64_MAX if more */
} compat_operand;

enum {
    COMPAT_MOST_OPERANDS = 5
};

typedef struct compat_routine compat_routine;

typedef struct compat_call {
    const compat_routine *routine;
    hone_precision precision;
    int64_t values[COMPAT_VALUES];
    hone_scalar alpha, beta;
    compat_operand operands[COMPAT_MOST_OPERANDS];
    const hone_convolution *shape;
    const void *items; /* of a batch, as the native function takes them */
} compat_call;

struct compat_routine {
    const char *name;
    const compat_argument *arguments;
    size_t argument_count;
    void (*measure)(compat_call *call); /* no size may be negative */
    hone_status (*run)(hone_blas *blas, const compat_call *call);
};

/* For the `measure` functions. */
void compat_measure(compat_call *call, size_t slot, compat_form form, const int64_t *extents);

/* The elements from a measured operand's first to its last, or INT64_MAX if more. */
int64_t compat_span(const compat_operand *operand);

size_t compat_element_bytes(hone_precision precision, compat_form form);

/* Whether an option holds one of its enumeration's values. */
bool compat_option_is_valid(compat_value option, int64_t value);

/* Of numbers that are not negative, stopping at INT64_MAX. */
int64_t compat_plus(int64_t a, int64_t b);
int64_t compat_times(int64_t a, int64_t b);

#endif
