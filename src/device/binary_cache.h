/* The binary cache on disk, shared between processes. A failure only costs a compilation. */
#ifndef DEVICE_BINARY_CACHE_H
#define DEVICE_BINARY_CACHE_H

#include "base/hash.h"
#include "base/text.h"

/* Appends the entry to `binary`. False if there is none, or it is damaged. */
bool cache_load(const hash *key, text *binary);

/* Makes room by dropping the entries that were used longest ago. */
void cache_store(const hash *key, const void *binary, size_t bytes);

#endif
