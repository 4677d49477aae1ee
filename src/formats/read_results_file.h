/* Reading a results file as plain text, however it was saved. */
#ifndef FORMATS_READ_RESULTS_FILE_H
#define FORMATS_READ_RESULTS_FILE_H

#include "base/text.h"

/* Enough for tens of millions of records. */
#define INPUT_LIMIT ((size_t)2 << 30U)

/* Fills an empty text with the file as UTF-8 with \n line ends, unpacked if its content is gzip.
 * HONE_ERROR_INPUT, naming the path, if it is unreadable, damaged, not text, or longer than `limit`
 * bytes packed or unpacked. The caller frees the text whatever the status. */
hone_status input_read(const char *path, size_t limit, text *content);

#endif
