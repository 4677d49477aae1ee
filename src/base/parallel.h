/* Running a loop on all cores. */
#ifndef BASE_PARALLEL_H
#define BASE_PARALLEL_H

#include <stddef.h>

/* The cores that this process may run on. */
size_t parallel_core_count(void);

/* Calls `work` on ranges that together cover 0 to count, each starting at a multiple of `grain`,
 * from as many threads as help and can be had. */
void parallel_for(size_t count, size_t grain, void (*work)(size_t start, size_t end, void *context),
                  void *context);

#endif
