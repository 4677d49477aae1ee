/* Finding the libraries that only the command loads. */
#ifndef CLI_FIND_MODULE_H
#define CLI_FIND_MODULE_H

/* Beside the command in a build tree, or beside the installed worker. NULL if it is absent. The
 * caller frees it. */
char *find_module(const char *file);

#endif
