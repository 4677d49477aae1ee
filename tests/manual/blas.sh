# shellcheck shell=bash
run_program hone-blas <<'END'
#include <hone/blas.h>
int main(void) {
    const int m = 1, n = 2;
    const hone_device *device = NULL;
    hone_queue *queue = NULL;
    hone_buffer *a = NULL, *y = NULL;
    float values[] = {3, 4};
    hone_device_find(NULL, &device);
    hone_queue_create(device, &queue);
    hone_buffer_create(queue, sizeof values, &a);
    hone_buffer_create(queue, sizeof values, &y);
    hone_buffer_write(queue, a, 0, values, sizeof values);
    hone_buffer *x = a;
#include "blocks/using-the-blas.c"
    assert(hone_buffer_read(queue, y, 0, values, sizeof *values) == HONE_OK && values[0] == 25);
}
END
mv program application
run_commands_briefly
