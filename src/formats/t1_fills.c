/* Reading how an argument, a field or an expected output is filled. */
#include "formats/t1_reader.h"

static hone_status read_distribution(const t1_reader *reader, const json_field *at,
                                     element_type type, problem_fill *fill) {
    static const char *const names[] = {"Index", "Permutation", "Offsets", NULL};
    int position = 0;
    TRY(field_choice(at, names, &position));
    TRY_AT(at, builder_set_distribution(fill, type,
                                        (fill_distribution)(DISTRIBUTION_INDEX + position)));
    return t1_where(reader, at, &fill->where);
}

static hone_status read_source(const t1_reader *reader, const json_field *at, problem_fill *fill) {
    static const char *const kinds[] = {"Constant", "Random",    "Generator", "BinaryRaw",
                                        "Script",   "BinaryHDF", NULL};
    hone_problem *problem = reader->problem;
    const json_field type = field_member(at, "FillType");
    json_field amount;
    const json_field data = field_member(at, "DataSource");
    const json_field seed = field_member(at, "RandomSeed");
    int kind = FILL_CONSTANT;
    TRY(t1_either(at, "FillValue", "FillExpression", &amount));
    TRY(field_choice(&type, kinds, &kind));
    if (kind > FILL_FILE) {
        return FAIL_AT(&type, "%s fills are refused (%s); save the data as a BinaryRaw file",
                       kinds[kind],
                       kind == FILL_FILE + 1 ? "a problem file never runs host code"
                                             : "Hone does not read HDF");
    }
    if (data.json && !type.json) {
        return FAIL_AT(&type, "a DataSource needs the FillType Generator or BinaryRaw");
    }
    fill->kind = (fill_kind)kind;
    fill->seed = -1;
    TRY(field_integer(&seed, 0, &fill->seed));
    if (kind == FILL_CONSTANT || kind == FILL_RANDOM) {
        return t1_formula(reader, &amount, problem_index_variable(problem), &fill->amount);
    }
    TRY(field_require(&data));
    if (kind == FILL_GENERATOR) {
        return t1_formula(reader, &data, problem_index_variable(problem) + 1, &fill->amount);
    }
    char path[FIELD_PATH_BYTES];
    const char *name = "";
    TRY(field_string(&data, &name));
    return builder_set_file(reader->builder, field_path(&data, path), name, fill);
}

hone_status t1_read_fill(const t1_reader *reader, const json_field *at, element_type type,
                         problem_fill *fill) {
    const json_field distribution = field_member(at, "Distribution");
    TRY(read_source(reader, at, fill));
    return distribution.json ? read_distribution(reader, &distribution, type, fill) : HONE_OK;
}
