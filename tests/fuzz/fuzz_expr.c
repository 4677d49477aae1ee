/* No expression may crash, hang or leak, and as a condition it must select the same points in a
 * walk, with its tables and intervals, as when each point is checked alone. */
#include "base/array.h"
#include "space/space.h"

#include <stdlib.h>
#include <string.h>

static const char *const parameters[][2] = {
    {"x", "[-3, 0, 1, 64]"},
    {"y", "[True, 2, 7, 2**62]"},
    {"z", "[-0.5, 0.1, 3, 1e300]"},
};

enum {
    WIDTH = COUNT_OF(parameters),
    POINTS = 4 * 4 * 4
};

static void require(bool truth) {
    if (!truth) {
        abort();
    }
}

static hone_space *create_space(void) {
    const value sizes[] = {value_of_integer(4096), value_of_integer(17)};
    const value list = value_of_list(sizes, COUNT_OF(sizes));
    const value name = value_of_string("fl\xC3\xB6t");
    hone_space *space = NULL;
    require(hone_space_create(&space) == HONE_OK);
    require(space_add_constant(space, "sizes", &list) == HONE_OK);
    require(space_add_constant(space, "name", &name) == HONE_OK);
    for (size_t i = 0; i < WIDTH; i++) {
        require(hone_space_add_parameter(space, parameters[i][0], parameters[i][1]) == HONE_OK);
    }
    return space;
}

static void compare_counts(hone_space *space) {
    double checked = 0;
    for (unsigned i = 0; i < POINTS; i++) {
        const value_index point[WIDTH] = {i >> 4U & 3U, i >> 2U & 3U, i & 3U};
        bool valid = false;
        if (space_check(space, point, &valid, NULL) != HONE_OK) {
            require(strstr(hone_error_message(), "column ") != NULL);
            return;
        }
        checked += valid;
    }
    double walked = 0;
    bool exact = false;
    require(hone_space_count(space, NULL, &walked, &exact) == HONE_OK);
    require(!exact || walked == checked);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t bytes) {
    char *source = strndup((const char *)data, bytes);
    require(source != NULL);
    hone_space *space = create_space();
    if (hone_space_add_condition(space, source) == HONE_OK) {
        compare_counts(space);
        hone_space_release(space);
        space = create_space();
        hone_space_add_parameter(space, "values", source);
    }
    hone_space_release(space);
    free(source);
    return 0;
}
