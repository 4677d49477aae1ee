/* The --set option. */
#ifndef CLI_SET_OPTION_H
#define CLI_SET_OPTION_H

#include "cli/cli.h"
#include "problem/instance.h"

#define CLI_SET                                                                                    \
    { "set", "NAME=VALUES...", "other values for a parameter, as in WG=32,64; repeatable" }

/* The list belongs to the pool. */
hone_status cli_overrides(const cli_arguments *arguments, arena *pool, value_override **overrides,
                          size_t *count);

#endif
