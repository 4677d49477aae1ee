#include "capture/preload/nvrtc_hooks.h"

#include "capture/preload/real_functions.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* One process may hold several releases of NVRTC, whose programs must not be mixed. */
#define CALLERS(name) ((__typeof__(name) *)real_function_for(__builtin_return_address(0), #name))

int nvrtcGetCUBINSize(void *program, size_t *bytes);
int nvrtcGetPTXSize(void *program, size_t *bytes);

/* The lists here only grow, at their heads, so reading them needs no lock. */
typedef struct lowered_name {
    struct lowered_name *next;
    char *lowered, *expression;
} lowered_name;

struct compilation {
    char *source, *headers;
    size_t header_bytes;
    const traced_program *program;
    lowered_name *_Atomic names;
};

typedef struct known_image {
    struct known_image *next;
    const compilation *from;
    size_t bytes;
    char content[];
} known_image;

static handle_map compilations;
static known_image *_Atomic images;

static compilation *find_compilation(int error, const void *program) {
    return !error && table_get() ? handle_find(&compilations, program) : NULL;
}

HOOK int nvrtcCreateProgram(void **program, const char *source, const char *name, int header_count,
                            const char *const *headers, const char *const *header_names) {
    const int error =
        CALLERS(nvrtcCreateProgram)(program, source, name, header_count, headers, header_names);
    if (error || !table_get()) {
        return error;
    }
    compilation *made = calloc(1, sizeof *made);
    FILE *joined = made ? open_memstream(&made->headers, &made->header_bytes) : NULL;
    for (int i = 0; joined && i < header_count; i++) {
        fprintf(joined, "%s%c%s%c", header_names[i], 0, headers[i], 0);
    }
    if (joined && fclose(joined) == 0) {
        made->source = strdup(source);
    }
    handle_set(&compilations, *program, made);
    return error;
}

/* As Hone splits options: quotes keep spaces, and a backslash keeps a quote. */
static void write_option(FILE *joined, const char *option) {
    const bool has_flag = option[0] == '-' && option[1] && option[2] == ' ';
    fprintf(joined, " %.*s\"", has_flag ? 3 : 0, option);
    for (const char *at = option + (has_flag ? 3 : 0); *at; at++) {
        fprintf(joined, "%s%c", *at == '"' || *at == '\\' ? "\\" : "", *at);
    }
    fputc('"', joined);
}

HOOK int nvrtcCompileProgram(void *program, int option_count, const char *const *options) {
    const int error = CALLERS(nvrtcCompileProgram)(program, option_count, options);
    compilation *compiled = find_compilation(error, program);
    char *words = NULL;
    size_t bytes = 0;
    FILE *joined = compiled && compiled->source ? open_memstream(&words, &bytes) : NULL;
    for (int i = 0; joined && i < option_count; i++) {
        write_option(joined, options[i]);
    }
    if (joined && fclose(joined) == 0) {
        compiled->program =
            table_program(compiled->source, words, compiled->headers, compiled->header_bytes);
    }
    free(words);
    return error;
}

HOOK int nvrtcGetLoweredName(void *program, const char *expression, const char **lowered) {
    const int error = CALLERS(nvrtcGetLoweredName)(program, expression, lowered);
    compilation *compiled = find_compilation(error, program);
    lowered_name *name = compiled ? malloc(sizeof *name) : NULL;
    if (name) {
        *name = (lowered_name){compiled->names, strdup(*lowered), strdup(expression)};
        compiled->names = name;
    }
    return error;
}

static void keep_image(const compilation *from, const char *content, size_t bytes) {
    known_image *image = from && from->program && bytes > 1 ? malloc(sizeof *image + bytes) : NULL;
    if (image) {
        /* CuPy drops the last byte. */
        *image = (known_image){images, from, bytes - 1};
        memcpy(image->content, content, bytes);
        while (!atomic_compare_exchange_weak(&images, &image->next, image)) {
        }
    }
}

HOOK int nvrtcGetCUBIN(void *program, char *cubin) {
    const int error = CALLERS(nvrtcGetCUBIN)(program, cubin);
    size_t bytes = 0;
    CALLERS(nvrtcGetCUBINSize)(program, &bytes);
    keep_image(find_compilation(error, program), cubin, bytes);
    return error;
}

HOOK int nvrtcGetPTX(void *program, char *ptx) {
    const int error = CALLERS(nvrtcGetPTX)(program, ptx);
    size_t bytes = 0;
    CALLERS(nvrtcGetPTXSize)(program, &bytes);
    keep_image(find_compilation(error, program), ptx, bytes);
    return error;
}

const compilation *compilation_of(const void *image) {
    for (const known_image *known = images; known; known = known->next) {
        /* The image's length is unknown, so nothing past a difference may be read. */
        size_t same = 0;
        while (same < known->bytes && known->content[same] == ((const char *)image)[same]) {
            same++;
        }
        if (same == known->bytes) {
            return known->from;
        }
    }
    return NULL;
}

const traced_program *compilation_program(const compilation *compiled) {
    return compiled->program;
}

const char *compilation_name(const compilation *compiled, const char *lowered) {
    for (const lowered_name *name = compiled->names; name; name = name->next) {
        if (name->lowered && name->expression && strcmp(name->lowered, lowered) == 0) {
            return name->expression + (*name->expression == '&');
        }
    }
    return lowered;
}
