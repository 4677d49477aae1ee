/* What libhone-cblas exports besides the routines of the table. */
#ifndef COMPAT_CBLAS_EXTRAS_H
#define COMPAT_CBLAS_EXTRAS_H

#include <hone/status.h>
#include <stdint.h>

#ifndef HOST_INTEGER
#define HOST_INTEGER int
#endif

HONE_API float cblas_scabs1(const void *z);
HONE_API double cblas_dcabs1(const void *z);
HONE_API float cblas_sdsdot(HOST_INTEGER n, float alpha, const float *x, HOST_INTEGER x_step,
                            const float *y, HOST_INTEGER y_step);
HONE_API double cblas_dsdot(HOST_INTEGER n, const float *x, HOST_INTEGER x_step, const float *y,
                            HOST_INTEGER y_step);

/* A program may define its own. */
HONE_API void cblas_xerbla(int position, const char *routine, const char *format, ...);

/* While this is set, handlers that were written for Netlib's library exchange the positions that
 * it exchanges in a row-major call. */
HONE_API extern int RowMajorStrg;

#endif
