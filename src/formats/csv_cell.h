/* Text in a CSV cell, such that a spreadsheet takes it for text and Hone reads it back whole. */
#ifndef FORMATS_CSV_CELL_H
#define FORMATS_CSV_CELL_H

#include "base/text.h"

/* Appends a cell, quoted if need be. What could be taken for a formula or a fraction gets an
 * apostrophe before it. So does text with a carriage return, which is then spelled %0D. */
void cell_write(text *row, const char *string);

/* Appends a configuration's text as a cell, with semicolons between the parameters. */
void cell_write_params(text *row, const char *config);

/* These undo the two in place, on a cell without its quotes. */
char *cell_read(char *cell);
char *cell_read_params(char *cell);

#endif
