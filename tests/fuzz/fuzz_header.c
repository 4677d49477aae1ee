/* No text may make the reader of CLBlast's headers crash, hang or leak, and a refusal must be of
 * the input. The .hpp files in tests/formats/samples make a good corpus. */
#include "formats/import.h"
#include "formats/readers.h"

#include <stdlib.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t bytes) {
    text content = {0};
    text_append_bytes(&content, data, bytes);
    importer in;
    if (import_open(&in) == HONE_OK) {
        const hone_status status = clblast_header_read(&in, text_string(&content));
        if (status != HONE_OK && (status != HONE_ERROR_INPUT || in.line < 1)) {
            abort();
        }
    }
    import_close(&in);
    text_free(&content);
    return 0;
}
