/* No file may crash, hang or leak, whichever format it is taken for, and a refusal must name the
 * file and a line that it has. tests/formats/samples makes a good corpus. */
#include "base/file.h"
#include "formats/import.h"

#include <stdlib.h>
#include <string.h>

static void check_refusal(hone_status status, size_t lines) {
    const char *message = hone_error_message();
    const size_t line = strncmp(message, "f:", 2) == 0 ? strtoul(message + 2, NULL, 10) : 0;
    if (status != HONE_ERROR_INPUT || line < 1 || line > lines) {
        abort();
    }
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t bytes) {
    text content = {0};
    text_append_bytes(&content, data, bytes);
    importer in;
    if (import_open(&in) == HONE_OK && file_normalise_text(&content) == HONE_OK &&
        strlen(text_string(&content)) == content.length) {
        size_t lines = 1;
        for (size_t i = 0; i < content.length; i++) {
            lines += content.data[i] == '\n';
        }
        in.supplied.series.kernel = "kernel";
        in.supplied.series.device.name = "device";
        const hone_status status = import_content(&in, "f", &content);
        if (status != HONE_OK) {
            check_refusal(status, lines);
        }
    }
    import_close(&in);
    text_free(&content);
    return 0;
}
