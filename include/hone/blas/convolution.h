/* Convolution of images in two dimensions. <hone/blas.h> has the rules. */
#ifndef HONE_BLAS_CONVOLUTION_H
#define HONE_BLAS_CONVOLUTION_H

#include <hone/blas/types.h>

HONE_BEGIN

/* A window that slides over an image. Along each axis it has
 * (size + 2 * padding - dilation * (window - 1) - 1) / stride + 1 positions, or one if it is
 * larger than the padded image. Pairs are the height, then the width. Channels and padding may be
 * 0, and the rest is 1 at least. */
typedef struct hone_convolution {
    int64_t channels;
    int64_t size[2], window[2], padding[2], stride[2], dilation[2];
    bool flipped; /* true convolution, which reverses the window; otherwise cross-correlation */
} hone_convolution;

/* columns[channel][window row][window column][position row][position column] = the element of
 * image[channel][row][column] that lies there, or 0 in the padding. */
HONE_API hone_status hone_blas_im2col(hone_blas *blas, hone_precision precision,
                                      const hone_convolution *shape, hone_place image,
                                      hone_place columns, const hone_sync *sync);

/* Adds each element of `columns` to the one of `image` that im2col would take it from. Repeatable
 * like dot. */
HONE_API hone_status hone_blas_col2im(hone_blas *blas, hone_precision precision,
                                      const hone_convolution *shape, hone_place columns,
                                      hone_place image, const hone_sync *sync);

/* Sets results[image][filter][position row][position column] from
 * images[image][channel][row][column] and filters[filter][channel][window row][window column]. */
HONE_API hone_status hone_blas_convgemm(hone_blas *blas, hone_precision precision,
                                        const hone_convolution *shape, int64_t filter_count,
                                        int64_t image_count, hone_place images, hone_place filters,
                                        hone_place results, const hone_sync *sync);

HONE_END

#endif
