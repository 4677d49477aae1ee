/* Which source NVRTC made a binary from. */
#ifndef CAPTURE_PRELOAD_NVRTC_HOOKS_H
#define CAPTURE_PRELOAD_NVRTC_HOOKS_H

#include "capture/preload/table.h"

typedef struct compilation compilation;

/* NULL unless this process got the cubin or PTX from NVRTC. */
const compilation *compilation_of(const void *image);
const traced_program *compilation_program(const compilation *compiled);

/* The C++ name for which NVRTC gave this one, or else this one. */
const char *compilation_name(const compilation *compiled, const char *lowered);

#endif
