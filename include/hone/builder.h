/* Making a problem in memory, with no file. examples/tune_arrays.c is a whole program.
 *
 * Add the sizes, then parameters and conditions, then the arguments, then the stages. Expressions
 * are Python, as in a problem file, over the sizes and the parameters added so far.
 *
 * After a failure every later call on the builder fails in the same way, so it is enough to check
 * hone_builder_finish. */
#ifndef HONE_BUILDER_H
#define HONE_BUILDER_H

#include <hone/device.h>
#include <hone/problem.h>

HONE_BEGIN

typedef struct hone_builder hone_builder;

/* The type of each number of an argument. A float4 is four HONE_TYPE_FLOAT32. */
typedef enum hone_type {
    HONE_TYPE_BYTES = 0, /* structs and other types: fits any declaration, and compares exactly */
    HONE_TYPE_BOOL = 1,
    HONE_TYPE_INT8 = 2,
    HONE_TYPE_UINT8 = 3,
    HONE_TYPE_INT16 = 4,
    HONE_TYPE_UINT16 = 5,
    HONE_TYPE_INT32 = 6,
    HONE_TYPE_UINT32 = 7,
    HONE_TYPE_INT64 = 8,
    HONE_TYPE_UINT64 = 9,
    HONE_TYPE_FLOAT16 = 10,
    HONE_TYPE_FLOAT32 = 11,
    HONE_TYPE_FLOAT64 = 12
} hone_type;

typedef enum hone_usage {
    HONE_USAGE_INPUT = 0,
    HONE_USAGE_OUTPUT = 1,       /* starts poisoned, and is checked */
    HONE_USAGE_INPUT_OUTPUT = 2, /* restored before each launch, and checked */
    HONE_USAGE_SCRATCH = 3,      /* passes data between stages, and is not checked */
    HONE_USAGE_LOCAL = 4         /* local memory; on CUDA it adds to the dynamic shared memory */
} hone_usage;

/* One launch. Sizes are expressions, and NULL in unused dimensions. */
typedef struct hone_stage {
    const char *kernel_name;
    const char *global_size[3]; /* in work-items on both back ends, rounded up to whole groups */
    const char *local_size[3];
    const char *const *arguments; /* names, ending with NULL; NULL passes all, in their order */
} hone_stage;

/* Results are stored under `name`. Headers are sought from the current folder. */
HONE_API hone_status hone_builder_create(const char *name, hone_backend language,
                                         const char *source, hone_builder **builder);
HONE_API void hone_builder_release(hone_builder *builder);

/* Compiler options, -I among them. Double quotes keep spaces in one. */
HONE_API hone_status hone_builder_add_options(hone_builder *builder, const char *options);

/* The next extent of the problem's size, and its name in expressions. */
HONE_API hone_status hone_builder_add_size(hone_builder *builder, const char *name, int64_t extent);

/* The kernel sees a parameter as a macro. `values` is an expression for a list, and `default_value`
 * is spelled as in a configuration; NULL is the first value. */
HONE_API hone_status hone_builder_add_parameter(hone_builder *builder, const char *name,
                                                const char *values, const char *default_value);
HONE_API hone_status hone_builder_add_condition(hone_builder *builder, const char *condition);

/* An argument that is passed by value: one number from an expression, or a copy of `count` numbers,
 * which make a vector or a struct. */
HONE_API hone_status hone_builder_add_scalar(hone_builder *builder, const char *name,
                                             hone_type type, const char *expression);
HONE_API hone_status hone_builder_add_value(hone_builder *builder, const char *name, hone_type type,
                                            const void *data, size_t count);

/* A buffer whose `length`, in numbers, is an expression. An input gets random numbers. For scratch
 * and local memory a parameter stands for its value, and otherwise for its list: "max(WG)". */
HONE_API hone_status hone_builder_add_buffer(hone_builder *builder, const char *name,
                                             hone_usage usage, hone_type type, const char *length);

/* These copy `count` numbers for a buffer, whose type and length they must have: what it holds
 * before a launch, and what it must hold afterwards. They fit only the problem's own size, so with
 * inputs from memory the winner is not checked, or given by a lookup, at any other. */
HONE_API hone_status hone_builder_set_input(hone_builder *builder, const char *name, hone_type type,
                                            const void *data, size_t count);
HONE_API hone_status hone_builder_set_expected(hone_builder *builder, const char *name,
                                               hone_type type, const void *data, size_t count);

/* For an output, as docs/checking.md defines it. The default suits its type. */
HONE_API hone_status hone_builder_set_tolerance(hone_builder *builder, const char *name,
                                                double limit);

/* The stages run in order, and are timed as one candidate. */
HONE_API hone_status hone_builder_add_stage(hone_builder *builder, const hone_stage *stage);

/* A kernel that gives the outputs which have no expected data; without one, the default
 * configuration does. A NULL `source` is the problem's own. */
HONE_API hone_status hone_builder_set_reference(hone_builder *builder, const char *source,
                                                const hone_stage *stage);

/* Hands over the problem; the builder can then only be released. An argument is refused if the
 * kernel declares it with another built-in type, or as a value where it is a buffer or the reverse.
 * Signed and unsigned integers of one width fit each other. */
HONE_API hone_status hone_builder_finish(hone_builder *builder, hone_problem **problem);

HONE_END

#endif
