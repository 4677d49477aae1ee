#include "formats/recorded_sweep.h"

#include "formats/read_results_file.h"
#include "formats/sweep_import.h"

#include <string.h>

enum {
    MAX_RECORDING_BYTES = 64 << 20
};

/* Web pages keep columns with no-break spaces, and spreadsheets group digits with them. */
static void make_spaces_plain(char *content) {
    const char *from = content;
    for (; *from; from++, content++) {
        const size_t more = strncmp(from, "\xc2\xa0", 2) == 0       ? 1
                            : strncmp(from, "\xe2\x80\xaf", 3) == 0 ? 2
                                                                    : 0;
        *content = (char)(more > 0 ? ' ' : *from);
        from += more;
    }
    *content = '\0';
}

hone_status recorded_sweep_read(const char *path, hone_batch *batch) {
    text content = {0};
    hone_status status = input_read(path, MAX_RECORDING_BYTES, &content);
    if (status == HONE_OK) {
        if (content.data) {
            make_spaces_plain(content.data);
        }
        const char *all = text_string(&content);
        sweep_import_stop(batch, SWEEP_STOP_RECORDING, "the recording ends");
        status = strstr(all, "gws:") && (strstr(all, "c/s") || strstr(all, "crypt_all"))
                     ? sweep_read_john_log(content.data, batch)
                     : sweep_read_csv(all, batch);
        if (status == HONE_OK && batch->outcome.curve.count == 0) {
            status = FAIL(HONE_ERROR_INPUT, "it has no measurements");
        }
        status = status == HONE_OK ? HONE_OK : FAIL_WITHIN(status, "%s", path);
    }
    text_free(&content);
    return status;
}
