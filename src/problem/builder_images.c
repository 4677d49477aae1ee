/* The builder's steps for images and samplers. */
#include "problem/builder.h"

#include "base/array.h"

#include <strings.h>

/* Each is in the order of its enumeration. */
static const char *const kinds[] = {"1D", "2D", "3D", "1D_BUFFER", "1D_ARRAY", "2D_ARRAY"};
static const size_t ranks[] = {1, 2, 3, 1, 2, 3};
static const char *const orders[] = {"R",  "A",  "INTENSITY", "LUMINANCE", "DEPTH",
                                     "RG", "RA", "RGBA",      "BGRA",      "ARGB"};
static const char *const channels[] = {"FLOAT",          "HALF_FLOAT",     "SIGNED_INT8",
                                       "SIGNED_INT16",   "SIGNED_INT32",   "UNSIGNED_INT8",
                                       "UNSIGNED_INT16", "UNSIGNED_INT32", "SNORM_INT8",
                                       "SNORM_INT16",    "UNORM_INT8",     "UNORM_INT16"};
static const char *const stored_as[] = {"float",  "half",   "int8", "int16", "int32", "uint8",
                                        "uint16", "uint32", "int8", "int16", "uint8", "uint16"};
static const char *const addressings[] = {"CLAMP_TO_EDGE", "NONE", "CLAMP", "REPEAT",
                                          "MIRRORED_REPEAT"};
static const char *const filters[] = {"NEAREST", "LINEAR"};

/* A NULL word leaves the position alone. */
static hone_status choose(const char *word, const char *const *names, size_t count,
                          size_t *position) {
    for (size_t i = 0; word && i < count; i++) {
        if (strcasecmp(word, names[i]) == 0) {
            *position = i;
            return HONE_OK;
        }
    }
    if (!word) {
        return HONE_OK;
    }
    hone_set_error_message("\"%s\" is not one of %s", word, names[0]);
    for (size_t i = 1; i < count; i++) {
        hone_set_error_message("%s, %s", hone_error_message(), names[i]);
    }
    return HONE_ERROR_INPUT;
}
#define CHOOSE(word, names, position) choose((word), (names), COUNT_OF(names), (position))

hone_status builder_set_image(problem_argument *argument, size_t rank, const char *kind_name,
                              const char *order_name, const char *channel_name) {
    const element_type type = argument->type;
    if (argument->memory != MEMORY_VECTOR || argument->copied_to_symbol || argument->is_record) {
        return FAIL(HONE_ERROR_INPUT, "an image must be a buffer of numbers in global memory");
    }
    size_t kind = rank > 0 ? rank - 1 : 0;
    size_t order = type.lanes == 1 ? ORDER_R : type.lanes == 2 ? ORDER_RG : ORDER_RGBA;
    size_t channel = string_index(element_name(type), stored_as, COUNT_OF(stored_as));
    TRY(CHOOSE(kind_name, kinds, &kind));
    TRY(CHOOSE(order_name, orders, &order));
    TRY(CHOOSE(channel_name, channels, &channel));
    if (rank != ranks[kind]) {
        return FAIL(HONE_ERROR_INPUT, "the size of a %s image has %zu extents, not %zu",
                    kinds[kind], ranks[kind], rank);
    }
    if (channel == COUNT_OF(channels)) {
        return FAIL(HONE_ERROR_INPUT, "no image holds %s", element_name(type));
    }
    if (strcmp(stored_as[channel], element_name(type)) != 0) {
        return FAIL(HONE_ERROR_INPUT, "%s is stored as %s, but the argument's type is %s",
                    channels[channel], stored_as[channel], element_name(type));
    }
    if (type.lanes != 1 && type.lanes != image_channels((channel_order)order)) {
        return FAIL(HONE_ERROR_INPUT, "%s does not have the %zu channels of the argument's type",
                    orders[order], type.lanes);
    }
    argument->image.kind = (image_kind)(IMAGE_1D + kind);
    argument->image.order = (channel_order)order;
    argument->image.type = (channel_type)channel;
    /* The least difference in a real can round to the next step. */
    if (channel_is_normalized(argument->image.type)) {
        argument->allowed = (tolerance){TOLERANCE_EACH, 1};
    }
    return HONE_OK;
}

hone_status builder_set_sampler(problem_argument *argument, bool normalized,
                                const char *addressing_name, const char *filter_name) {
    size_t addressing = ADDRESS_CLAMP_TO_EDGE;
    size_t linear = 0;
    TRY(CHOOSE(addressing_name, addressings, &addressing));
    TRY(CHOOSE(filter_name, filters, &linear));
    if (addressing >= ADDRESS_REPEAT && !normalized) {
        return FAIL(HONE_ERROR_INPUT, "%s needs normalized coordinates", addressings[addressing]);
    }
    argument->is_sampler = argument->image.kind == IMAGE_NONE;
    if (argument->is_sampler && argument->memory != MEMORY_SCALAR) {
        return FAIL(HONE_ERROR_INPUT, "only a Scalar or an image has a sampler");
    }
    argument->image.sampler = (sampler_spec){(addressing_mode)addressing, normalized, linear};
    return HONE_OK;
}
