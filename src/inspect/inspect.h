/* What a compiler, libclang, says about a kernel: its arguments, macros and work-group size. */
#ifndef INSPECT_INSPECT_H
#define INSPECT_INSPECT_H

#include "base/arena.h"
#include "device/prepare_source.h"
#include "problem/element_type.h"

typedef enum kernel_type_kind {
    TYPE_NUMBER, /* or a vector of them */
    TYPE_STRUCT,
    TYPE_BYTES, /* only the size is known: void, a union, a pointer within data */
    TYPE_IMAGE,
    TYPE_SAMPLER
} kernel_type_kind;

typedef struct kernel_type {
    kernel_type_kind kind;
    const char *spelling; /* for messages */
    size_t bytes;         /* of one element; 1 for void */
    element_type number;  /* of a TYPE_NUMBER, whose lanes may be 3; a guess for an image's pixel */
    const struct kernel_field *fields;
    size_t field_count;
    const char *image_kind; /* as Image.Kind has it, such as "2D_ARRAY" */
    bool depth;             /* whether it is a depth image */
} kernel_type;

typedef struct kernel_field {
    const char *name;
    size_t offset, count; /* in bytes; an array's elements, else 1 */
    kernel_type type;
} kernel_field;

typedef enum kernel_passing {
    PASS_VALUE,  /* also a sampler */
    PASS_BUFFER, /* also an image */
    PASS_LOCAL,
    PASS_SYMBOL /* CUDA's __constant__ variable, which is not passed */
} kernel_passing;

typedef struct kernel_argument {
    const char *name;
    kernel_passing passing;
    kernel_type type; /* behind a pointer, the element's */
    size_t count;     /* elements of a symbol, or of the array that a pointer points to; else 1 */
    bool read_only, write_only;
} kernel_argument;

typedef enum macro_role {
    MACRO_TUNABLE, /* an integer that this kernel computes with */
    MACRO_SWITCH,  /* only ever tested */
    MACRO_TYPE,    /* an integer that changes an argument's type */
    MACRO_OTHER    /* no integer, or only other kernels use it */
} macro_role;

typedef enum macro_origin {
    MACRO_FROM_OPTION,
    MACRO_FROM_FALLBACK, /* #ifndef NAME, #define NAME */
    MACRO_UNDEFINED
} macro_origin;

/* A macro that build options can set. */
typedef struct kernel_macro {
    const char *name;
    macro_role role;
    macro_origin origin;
    bool missing;  /* the source does not compile until it is defined; `value` is made up */
    int64_t value; /* if it is an integer */
} kernel_macro;

typedef struct kernel_request {
    const char *path; /* includes are sought beside it; it need not exist if there is `code` */
    const char *code; /* or NULL to read the file */
    const char *options;
    const char *name; /* C++ for CUDA, as in ns::scale<float>; NULL for the first kernel */
    bool cuda;        /* if false, the source decides */
} kernel_request;

typedef struct kernel_facts {
    const char *name;
    const char *code; /* with its includes pasted in */
    bool cuda;
    word_list kernels;                /* all that the source defines */
    const kernel_argument *arguments; /* the parameters in order, then the symbols */
    size_t argument_count;
    const kernel_macro *macros;
    size_t macro_count;
    size_t dimensions;             /* the highest axis whose index it reads */
    const char *required_group[3]; /* C expressions of macros, or NULL */
    const char *most_threads;      /* from __launch_bounds__, likewise */
    bool dynamic_shared_memory;
    const char *first_error; /* the compiler's, if it has one that leaves the arguments known */
} kernel_facts;

/* The facts belong to the pool. Fails with HONE_ERROR_INPUT if the kernel is not there or an
 * argument's type is unknown, and with HONE_ERROR_SYSTEM if libclang is not installed. */
hone_status kernel_inspect(const kernel_request *request, arena *pool, kernel_facts *facts);

#endif
