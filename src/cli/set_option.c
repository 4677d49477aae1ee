#include "cli/set_option.h"

#include <string.h>

hone_status cli_overrides(const cli_arguments *arguments, arena *pool, value_override **overrides,
                          size_t *count) {
    *count = 0;
    *overrides = arena_allocate(pool, arguments->option_count, sizeof **overrides);
    REQUIRE_MEMORY(*overrides);
    for (const char *given = NULL; (given = cli_text_at(arguments, "set", *count)); ++*count) {
        const char *equals = strchr(given, '=');
        if (!equals) {
            return FAIL(HONE_ERROR_ARGUMENT, "--set needs NAME=VALUES, as in WG=32,64, not \"%s\"",
                        given);
        }
        const char *name = arena_substring(pool, given, (size_t)(equals - given));
        REQUIRE_MEMORY(name);
        for (size_t i = 0; i < *count; i++) {
            if (strcmp((*overrides)[i].name, name) == 0) {
                return FAIL(HONE_ERROR_ARGUMENT,
                            "--set %s is given twice; list its values once, as in %s=32,64", name,
                            name);
            }
        }
        (*overrides)[*count] = (value_override){name, equals + 1};
    }
    return HONE_OK;
}
