/* A configuration: one value for each tuning parameter. */
#ifndef HONE_CONFIG_H
#define HONE_CONFIG_H

#include <hone/status.h>

HONE_BEGIN

/* Immutable, and independent of the space it came from. Parameters are sorted by name. */
typedef struct hone_config hone_config;

/* Reads "NAME=VALUE,NAME=VALUE" in any order. In a value, %XX stands for that byte. */
HONE_API hone_status hone_config_parse(const char *spelling, hone_config **config);

/* Adds an owner, who releases it too. Returns its argument. */
HONE_API hone_config *hone_config_retain(const hone_config *config);
HONE_API void hone_config_release(hone_config *config);

/* The form that hone_config_parse reads. Equal configurations have equal text. */
HONE_API const char *hone_config_text(const hone_config *config);

HONE_API size_t hone_config_count(const hone_config *config);

/* NULL if index is past the end. */
HONE_API const char *hone_config_name(const hone_config *config, size_t index);

/* The value as the kernel's preprocessor sees it (booleans are 0 and 1), or NULL if there is no
 * such parameter. */
HONE_API const char *hone_config_value(const hone_config *config, const char *name);

/* HONE_ERROR_NOT_FOUND for an unknown name, HONE_ERROR_ARGUMENT for a value of another type. */
HONE_API hone_status hone_config_integer(const hone_config *config, const char *name,
                                         int64_t *value);
HONE_API hone_status hone_config_real(const hone_config *config, const char *name, double *value);

HONE_END

#endif
