/* Keeps control characters in names, logs and errors from acting on the terminal. */
#ifndef CLI_ESCAPE_CONTROL_CHARACTERS_H
#define CLI_ESCAPE_CONTROL_CHARACTERS_H

#include "base/error.h"

#include <stdio.h>

/* Replaces stdout and stderr with streams that spell out each control character but line feed and
 * tab. ESC becomes \u001b, so JSON keeps its meaning, and a byte that is not UTF-8 becomes \x9b.
 * The new streams have no file descriptor. */
hone_status terminal_protect(void);

/* Where to write a file's content for the standard output: byte for byte, unless to a terminal. */
FILE *terminal_data_stream(void);

/* Flushes the standard output. False if any write to it has failed. */
bool terminal_flush(void);

/* Erases the current line of the standard error, which must be a terminal. */
void terminal_erase_line(void);

#endif
