/* What libhone-cblas exports besides the routines of the table. */
#ifndef COMPAT_CBLAS_EXTRAS_H
#define COMPAT_CBLAS_EXTRAS_H

#include <hone/status.h>

HONE_API float cblas_scabs1(const void *z);
HONE_API double cblas_dcabs1(const void *z);
HONE_API float cblas_sdsdot(int n, float alpha, const float *x, int x_increment, const float *y,
                            int y_increment);
HONE_API double cblas_dsdot(int n, const float *x, int x_increment, const float *y,
                            int y_increment);

/* A program may define its own. */
HONE_API void cblas_xerbla(int position, const char *routine, const char *format, ...);

/* While this is set, handlers that were written for Netlib's library exchange the positions that
 * it exchanges in a row-major call. */
HONE_API extern int RowMajorStrg;

#endif
