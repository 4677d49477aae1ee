/* The parts of an output that are compared each by itself: a struct's fields, or else the whole. */
#ifndef MEASURE_OUTPUT_PART_H
#define MEASURE_OUTPUT_PART_H

#include "measure/workload.h"

/* `count` numbers of one type, without gaps. */
typedef struct output_part {
    const workload_argument *argument;
    const struct_field *field; /* NULL for the whole */
    element_type type;
    tolerance allowed;
    size_t count;
    const void *wanted;
    const void *initial; /* NULL for poison */
    arena pool;
} output_part;

static inline size_t output_part_count(const workload_argument *argument) {
    return argument->field_count > 0 ? argument->field_count : 1;
}

/* Close it whatever the status. */
hone_status output_part_open(const workload *data, size_t index, size_t position,
                             output_part *part);
void output_part_close(output_part *part);

/* The part's numbers in a canonical output. They last until it is closed or `output` changes. */
hone_status output_part_gather(output_part *part, const void *output, const void **numbers);

enum {
    PLACE_BYTES = 256
};

/* Names a number, as in "bodies[3].velocity[1]"; with SIZE_MAX the part, as "bodies.velocity". */
const char *output_part_place(const output_part *part, size_t number, char place[PLACE_BYTES]);

/* How many numbers the reference left as they were. It is 0 for an output that may differ. */
size_t output_count_untouched(const workload *data, size_t index);

#endif
