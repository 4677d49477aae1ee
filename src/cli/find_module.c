#include "cli/find_module.h"

#include "base/array.h"
#include "base/text.h"

#include <stdlib.h>
#include <unistd.h>

char *find_module(const char *file) {
    static const char *const places[] = {".", MODULES_FROM_COMMAND};
    char *command = realpath("/proc/self/exe", NULL);
    char *found = NULL;
    for (size_t i = 0; command && !found && i < COUNT_OF(places); i++) {
        found = string_format("%.*s/%s/%s", (int)(strrchr(command, '/') - command), command,
                              places[i], file);
        if (found && access(found, F_OK) != 0) {
            free(found);
            found = NULL;
        }
    }
    free(command);
    return found;
}
