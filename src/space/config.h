/* Making configurations, and reading them by position. */
#ifndef SPACE_CONFIG_H
#define SPACE_CONFIG_H

#include <hone/config.h>

/* Names in any order, each once. Values are taken as they are. */
hone_status config_create(const char *const *names, const char *const *values, size_t count,
                          hone_config **config);

/* The value of hone_config_name(config, index). */
const char *config_value_at(const hone_config *config, size_t index);

#endif
