/* A program that knows only CBLAS. */
#include <stdio.h>

float cblas_sdot(int n, const float *x, int x_increment, const float *y, int y_increment);

int main(void) {
    const float x[] = {1, 2, 3};
    const float dot = cblas_sdot(3, x, 1, x, 1);
    printf("the dot product is %g\n", dot);
    return dot != 14;
}
