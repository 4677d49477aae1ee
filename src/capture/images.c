#include "capture/images.h"

#include <CL/cl.h>

typedef struct named_number {
    uint32_t number;
    const char *name, *type;
    size_t axes;
} named_number;

#define NAMED(word) .number = CL_##word, .name = #word
#define KIND(word, count) .number = CL_MEM_OBJECT_IMAGE##word, .name = #word, .axes = (count)

static const named_number kinds[] = {{KIND(1D, 1)},
                                     {KIND(1D_BUFFER, 1)},
                                     {KIND(2D, 2)},
                                     {KIND(1D_ARRAY, 2)},
                                     {KIND(2D_ARRAY, 3)},
                                     {KIND(3D, 3)},
                                     {0}};
static const named_number orders[] = {{NAMED(R)},
                                      {NAMED(A)},
                                      {NAMED(RG)},
                                      {NAMED(RA)},
                                      {NAMED(RGBA)},
                                      {NAMED(BGRA)},
                                      {NAMED(ARGB)},
                                      {NAMED(INTENSITY)},
                                      {NAMED(LUMINANCE)},
                                      {0x10BD, "DEPTH", NULL, 0},
                                      {0}};
static const named_number channels[] = {{NAMED(FLOAT), .type = "float"},
                                        {NAMED(HALF_FLOAT), .type = "half"},
                                        {NAMED(SIGNED_INT8), .type = "int8"},
                                        {NAMED(SIGNED_INT16), .type = "int16"},
                                        {NAMED(SIGNED_INT32), .type = "int32"},
                                        {NAMED(UNSIGNED_INT8), .type = "uint8"},
                                        {NAMED(UNSIGNED_INT16), .type = "uint16"},
                                        {NAMED(UNSIGNED_INT32), .type = "uint32"},
                                        {NAMED(SNORM_INT8), .type = "int8"},
                                        {NAMED(SNORM_INT16), .type = "int16"},
                                        {NAMED(UNORM_INT8), .type = "uint8"},
                                        {NAMED(UNORM_INT16), .type = "uint16"},
                                        {0}};

/* The list's last entry if there is none. */
static const named_number *find(const named_number *list, uint32_t number) {
    while (list->name && list->number != number) {
        list++;
    }
    return list;
}

hone_status draft_describe_image(const problem_draft *draft,
                                 const recorded_argument *const at[RECORDING_SIZES], json_t *json) {
    const named_number *kind = find(kinds, at[0]->image_type);
    const named_number *order = find(orders, at[0]->channel_order);
    const named_number *channel = find(channels, at[0]->channel_type);
    if (!kind->name || !order->name || !channel->name) {
        return FAIL(HONE_ERROR_INPUT,
                    "a problem cannot hold the image %s, of channel order %#x and type %#x",
                    at[0]->name, at[0]->channel_order, at[0]->channel_type);
    }
    json_t *size = json_array();
    for (size_t axis = 0; axis < kind->axes; axis++) {
        uint64_t extents[RECORDING_SIZES];
        for (size_t i = 0; i < RECORDING_SIZES; i++) {
            extents[i] = at[i]->extent[axis];
        }
        json_array_append_new(size, json_string(draft_count_by_size(draft, extents)));
    }
    json_object_update_new(json, json_pack("{ss s{ss so ss ss}}", "Type", channel->type, "Image",
                                           "Kind", kind->name, "Size", size, "ChannelOrder",
                                           order->name, "ChannelType", channel->name));
    return HONE_OK;
}

void draft_describe_sampler(const recorded_argument *sampler, json_t *json) {
    static const char *const modes[] = {"NONE", "CLAMP_TO_EDGE", "CLAMP", "REPEAT",
                                        "MIRRORED_REPEAT"};
    const uint32_t mode = sampler->addressing - CL_ADDRESS_NONE;
    json_object_update_new(
        json, json_pack("{ss ss s{sb ss ss}}", "Type", "custom", "MemoryType", "Scalar", "Sampler",
                        "Normalized", sampler->normalized, "Addressing",
                        modes[mode < sizeof modes / sizeof *modes ? mode : 0], "Filter",
                        sampler->filter == CL_FILTER_LINEAR ? "LINEAR" : "NEAREST"));
}
