/* The BLAS that would serve the program without this library. */
#ifndef COMPAT_CBLAS_SYSTEM_BLAS_H
#define COMPAT_CBLAS_SYSTEM_BLAS_H

#include <stdbool.h>

typedef void (*system_function)(void);

typedef struct system_symbol {
    system_function function; /* NULL if no BLAS has it */
    const char *library;      /* its path; it stays loaded */
    bool has_wide_integers;   /* ILP64 */
    bool is_loaded_by_hone;   /* the program brought no BLAS */
} system_symbol;

system_symbol system_blas_find(const char *name);

/* An empty variable counts as unset. */
const char *host_variable(const char *name);

#endif
