#include "inspect/usage.h"

bool usage_has_host_code(const token_list *tokens) {
    for (size_t at = 0; at < tokens->count; at++) {
        if (token_is(tokens, at, "<<") && token_is(tokens, at + 1, "<") &&
            !token_is(tokens, at - 1, "operator")) {
            return true;
        }
    }
    return false;
}

size_t usage_dimensions(const token_list *tokens) {
    size_t dimensions = 1;
    for (size_t at = 0; at < tokens->count; at++) {
        if (tokens->items[at].reached &&
            token_is(tokens, at, "get_global_id get_group_id get_local_id blockIdx threadIdx")) {
            const size_t used = token_is(tokens, at + 2, "2 2u z")   ? 3
                                : token_is(tokens, at + 2, "1 1u y") ? 2
                                                                     : 1;
            dimensions = used > dimensions ? used : dimensions;
        }
    }
    return dimensions;
}

bool usage_dynamic_shared_memory(const token_list *tokens) {
    for (size_t at = 0; at < tokens->count; at++) {
        if (tokens->items[at].reached && token_is(tokens, at, "__shared__") &&
            (token_is(tokens, at - 1, "extern") || token_is(tokens, at + 1, "extern"))) {
            return true;
        }
    }
    return false;
}

bool usage_mentions(const token_list *tokens, const char *name) {
    for (size_t at = 0; at < tokens->count; at++) {
        if (tokens->items[at].reached && strcmp(tokens->items[at].word, name) == 0) {
            return true;
        }
    }
    return false;
}

/* As in read_imageui(image, ...). */
static bool refine_by_opencl_call(const char *function, kernel_type *type) {
    const char *suffix = strstr(function, "_image");
    if (!suffix || !word_is(suffix, "_imagef _imageh _imagei _imageui")) {
        return false;
    }
    type->number.kind = word_is(suffix, "_imagei")    ? ELEMENT_SIGNED
                        : word_is(suffix, "_imageui") ? ELEMENT_UNSIGNED
                                                      : ELEMENT_REAL;
    type->number.bytes = word_is(suffix, "_imageh") ? 2 : 4;
    return true;
}

/* As in tex2D<float4>(texture, ...). */
static bool refine_by_cuda_call(const char *function, const char *pixel, kernel_type *type) {
    if (!string_starts(function, "tex") && !string_starts(function, "surf")) {
        return false;
    }
    element_type named;
    if (element_parse(pixel, &named) == HONE_OK) {
        type->number = named;
    }
    const bool layered = strstr(function, "Layered");
    type->image_kind = strstr(function, "1Dfetch") ? "1D_BUFFER"
                       : strstr(function, "1D")    ? (layered ? "1D_ARRAY" : "1D")
                       : strstr(function, "3D")    ? "3D"
                                                   : (layered ? "2D_ARRAY" : "2D");
    return true;
}

void usage_refine_image(const token_list *tokens, kernel_argument *image) {
    for (size_t at = 0; at < tokens->count; at++) {
        if (!tokens->items[at].reached || strcmp(tokens->items[at].word, image->name) != 0 ||
            !token_is(tokens, at - 1, "(")) {
            continue;
        }
        if (token_is(tokens, at - 2, ">")
                ? refine_by_cuda_call(token_word(tokens, at - 5), token_word(tokens, at - 3),
                                      &image->type)
                : refine_by_opencl_call(token_word(tokens, at - 2), &image->type)) {
            return;
        }
    }
}
