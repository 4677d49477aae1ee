/* Reading an argument's Image, Sampler and Alias. */
#include "formats/t1_reader.h"

static hone_status read_word(const json_field *object, const char *key, const char **word) {
    const json_field member = field_member(object, key);
    *word = NULL;
    return field_string(&member, word);
}

static hone_status read_image(const t1_reader *reader, const json_field *at,
                              problem_argument *argument) {
    const json_field size = field_member(at, "Size");
    const char *kind = NULL;
    const char *order = NULL;
    const char *channel = NULL;
    size_t rank = 0;
    TRY(field_object(at));
    TRY(field_require(&size));
    TRY(field_list(&size, 3, &rank));
    for (size_t axis = 0; axis < rank; axis++) {
        const json_field extent = field_item(&size, axis);
        TRY(t1_formula(reader, &extent, problem_index_variable(reader->problem),
                       &argument->image_size[axis]));
    }
    TRY(read_word(at, "Kind", &kind));
    TRY(read_word(at, "ChannelOrder", &order));
    TRY(read_word(at, "ChannelType", &channel));
    TRY_AT(at, builder_set_image(argument, rank, kind, order, channel));
    return HONE_OK;
}

static hone_status read_sampler(const json_field *at, problem_argument *argument) {
    const json_field coordinates = field_member(at, "Normalized");
    const char *addressing = NULL;
    const char *filter = NULL;
    bool normalized = false;
    TRY(field_object(at));
    TRY(field_switch(&coordinates, &normalized));
    TRY(read_word(at, "Addressing", &addressing));
    TRY(read_word(at, "Filter", &filter));
    TRY_AT(at, builder_set_sampler(argument, normalized, addressing, filter));
    return HONE_OK;
}

static hone_status read_alias(const t1_reader *reader, const json_field *at,
                              problem_argument *argument) {
    const json_field parent = field_member(at, "Of");
    const json_field offset = field_member(at, "Offset");
    const char *name = "";
    TRY(field_object(at));
    TRY(field_required_string(&parent, &name));
    if (argument->fill.kind != FILL_CONSTANT || argument->fill.amount.compiled) {
        return FAIL_AT(at, "an alias holds the data of %s, and has no fill of its own", name);
    }
    TRY_AT(at, builder_set_alias(reader->builder, argument, name));
    return t1_formula(reader, &offset, problem_first_fact(reader->problem), &argument->offset);
}

hone_status t1_read_image_and_alias(const t1_reader *reader, const json_field *at,
                                    problem_argument *argument) {
    const json_field image = field_member(at, "Image");
    const json_field sampler = field_member(at, "Sampler");
    const json_field alias = field_member(at, "Alias");
    TRY(image.json ? read_image(reader, &image, argument) : HONE_OK);
    TRY(sampler.json ? read_sampler(&sampler, argument) : HONE_OK);
    return alias.json ? read_alias(reader, &alias, argument) : HONE_OK;
}
