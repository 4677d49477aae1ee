#include "capture/arguments.h"

#include "base/file.h"
#include "base/number.h"
#include "capture/images.h"
#include "formats/json_text.h"
#include "formats/t1_draft.h"

#include <errno.h>
#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <unistd.h>

/* One argument at all of the kernel's sizes. */
typedef struct argument_draft {
    problem_draft *problem;
    size_t size_count;
    const recorded_argument *at[RECORDING_SIZES];
    const char *name;
    kernel_type type;
    json_t *json;
} argument_draft;

static const kernel_type byte_type = {
    .kind = TYPE_NUMBER, .bytes = 1, .number = {.kind = ELEMENT_UNSIGNED, .bytes = 1, .lanes = 1}};

/* What the compiler says; else what the driver calls it, if that is a built-in type; else bytes. */
static kernel_type find_type(const argument_draft *argument, size_t index) {
    const kernel_facts *facts = &argument->problem->facts;
    const recorded_argument *first = argument->at[0];
    kernel_type type = byte_type;
    if (index < facts->argument_count && first->kind != RECORDED_SYMBOL) {
        type = facts->arguments[index].type;
    } else if (element_parse(draft_format(argument->problem, "%.*s",
                                          (int)strcspn(first->type, "0123456789*"), first->type),
                             &type.number) == HONE_OK) {
        type.bytes = type.number.bytes;
    }
    bool fits = type.kind <= TYPE_BYTES && type.bytes > 0;
    for (size_t i = 0; i < argument->size_count; i++) {
        const uint64_t bytes = argument->at[i]->bytes;
        fits &= first->kind == RECORDED_VALUE ? bytes == type.bytes : bytes >= type.bytes;
    }
    return fits ? type : byte_type;
}

static hone_status data_path(const problem_draft *draft, size_t size, const char *file,
                             const char **path) {
    char spelling[SHAPE_TEXT_BYTES];
    shape_format(&draft->kernel->sizes[size].size, spelling);
    *path = draft_format(draft, "%s/%s.data/%s/%s", draft->folder, draft->stem, spelling, file);
    return file_make_parents(*path);
}

static void set_file(const problem_draft *draft, json_t *json, const char *file) {
    const char *path = draft_format(draft, "%s.data/", draft->stem);
    for (size_t axis = 0; axis < draft->kernel->sizes[0].size.rank; axis++) {
        path = draft_format(draft, "%s%s{%s}", path, axis ? "x" : "", draft_size_name(draft, axis));
    }
    json_object_update_new(json, json_pack("{ss ss}", "FillType", "BinaryRaw", "DataSource",
                                           draft_format(draft, "%s/%s", path, file)));
}

/* Whole memories are moved, since the disk may have no room for a copy. */
static hone_status save_memory(const problem_draft *draft, size_t size, const char *from,
                               uint64_t bytes, const char *file) {
    const char *path = NULL;
    TRY(data_path(draft, size, file, &path));
    return rename(from, path) == 0 && truncate(path, (off_t)bytes) == 0
               ? HONE_OK
               : FAIL(HONE_ERROR_SYSTEM, "cannot write %s: %s", path, strerror(errno));
}

static hone_status save_slice(const problem_draft *draft, size_t size, const char *from,
                              uint64_t offset, uint64_t bytes, const char *file) {
    const char *path = NULL;
    TRY(data_path(draft, size, file, &path));
    text whole = {0};
    hone_status status = file_read(from, SIZE_MAX / 2, &whole);
    if (status == HONE_OK) {
        status = offset + bytes <= whole.length
                     ? file_replace(path, whole.data + offset, bytes)
                     : FAIL(HONE_ERROR_SYSTEM, "%s has been cut short", from);
    }
    text_free(&whole);
    return status;
}

static const char *sample_file(const problem_draft *draft, size_t size, uint32_t memory,
                               const char *ending) {
    return draft_format(draft, "%s/%u.%s", draft->kernel->sizes[size].folder, memory, ending);
}

/* NULL if an expression cannot hold it exactly. */
static const char *spell_number(const argument_draft *argument, const unsigned char *data) {
    const element_type type = argument->type.number;
    if (argument->type.kind != TYPE_NUMBER || type.lanes != 1 ||
        argument->at[0]->bytes != type.bytes) {
        return NULL;
    }
    uint64_t aligned = 0;
    memcpy(&aligned, data, type.bytes);
    const double number = element_load(type, &aligned, 0);
    char digits[NUMBER_TEXT_BYTES];
    number_format_real(number, digits);
    return type.kind == ELEMENT_REAL
               ? (isfinite(number) ? draft_format(argument->problem, "%s", digits) : NULL)
           : fabs(number) < 0x1p53 ? draft_format(argument->problem, "%.0f", number)
                                   : NULL;
}

static hone_status describe_value(argument_draft *argument) {
    const problem_draft *draft = argument->problem;
    const char *numbers[RECORDING_SIZES] = {"", "", ""};
    bool spelled = true;
    for (size_t i = 0; i < argument->size_count; i++) {
        numbers[i] =
            spell_number(argument, draft_launch(draft, i)->values + argument->at[i]->offset);
        spelled &= numbers[i] != NULL;
    }
    if (argument->type.bytes == argument->at[0]->bytes) {
        t1_describe_type(argument->json, &argument->type);
    } else {
        json_object_update_new(argument->json, json_pack("{ss sI}", "Type", "custom", "TypeSize",
                                                         (json_int_t)argument->at[0]->bytes));
    }
    json_object_set_new(argument->json, "MemoryType", json_string("Scalar"));
    if (spelled) {
        const char *expression = draft_by_size(draft, numbers);
        json_t *number = json_loads(expression, JSON_DECODE_ANY, NULL);
        json_object_set_new(argument->json, "FillValue", number ? number : json_string(expression));
        return HONE_OK;
    }
    const char *file = draft_format(draft, "%s.in", draft_file_name(draft->pool, argument->name));
    set_file(draft, argument->json, file);
    for (size_t i = 0; i < argument->size_count; i++) {
        const char *path = NULL;
        TRY(data_path(draft, i, file, &path));
        TRY(file_replace(path, draft_launch(draft, i)->values + argument->at[i]->offset,
                         argument->at[i]->bytes));
    }
    return HONE_OK;
}

static json_t *count_json(const problem_draft *draft, const uint64_t counts[RECORDING_SIZES]) {
    const char *expression = draft_count_by_size(draft, counts);
    return *expression == '[' ? json_string(expression) : json_integer((json_int_t)counts[0]);
}

static void describe_local(argument_draft *argument) {
    uint64_t counts[RECORDING_SIZES] = {0};
    for (size_t i = 0; i < argument->size_count; i++) {
        counts[i] = (argument->at[i]->bytes + argument->type.bytes - 1) / argument->type.bytes;
    }
    t1_describe_type(argument->json, &argument->type);
    json_object_update_new(argument->json, json_pack("{ss ss}", "MemoryType", "Local", "Size",
                                                     draft_local_count(argument->problem, counts)));
}

static bool is_alias(const argument_draft *argument) {
    bool alias = false;
    for (size_t i = 0; i < argument->size_count; i++) {
        const recorded_launch *launch = draft_launch(argument->problem, i);
        const recorded_argument *own = argument->at[i];
        alias |= own->bytes != launch->memory_bytes[own->memory];
        for (const recorded_argument *other = launch->arguments;
             other < launch->arguments + launch->argument_count; other++) {
            alias |= other != own && other->kind >= RECORDED_BUFFER && other->memory == own->memory;
        }
    }
    return alias;
}

/* Adds the memory that an alias is part of, if no earlier one has. */
static hone_status describe_alias(argument_draft *argument) {
    problem_draft *draft = argument->problem;
    const uint32_t memory = argument->at[0]->memory;
    const char *name = draft_format(draft, "memory %u", memory);
    const char *file = draft_format(draft, "memory-%u.in", memory);
    uint64_t offsets[RECORDING_SIZES] = {0}, bytes[RECORDING_SIZES] = {0};
    const bool is_first = access(sample_file(draft, 0, memory, "in"), F_OK) == 0;
    for (size_t i = 0; i < argument->size_count; i++) {
        offsets[i] = argument->at[i]->offset;
        bytes[i] = draft_launch(draft, i)->memory_bytes[memory];
        TRY(is_first ? save_memory(draft, i, sample_file(draft, i, memory, "in"), bytes[i], file)
                     : HONE_OK);
    }
    if (is_first) {
        json_t *whole =
            json_pack("{ss ss ss ss sb so}", "Name", name, "Type", "uint8", "MemoryType", "Vector",
                      "AccessType", "ReadOnly", "Passed", false, "Size", count_json(draft, bytes));
        set_file(draft, whole, file);
        json_array_insert_new(draft->arguments, json_array_size(draft->arguments) - 1, whole);
    }
    json_object_set_new(argument->json, "Alias",
                        json_pack("{ss so}", "Of", name, "Offset", count_json(draft, offsets)));
    return HONE_OK;
}

/* At a size where the launch changed nothing in it, the input is what is expected. */
static hone_status save_expected(const argument_draft *argument, size_t size, uint64_t bytes,
                                 bool alias, const char *file) {
    const problem_draft *draft = argument->problem;
    const recorded_argument *own = argument->at[size];
    const char *from = sample_file(draft, size, own->memory, "out");
    if (own->changed && !alias) {
        return save_memory(draft, size, from, bytes, file);
    }
    if (!own->changed) {
        const char *input = alias ? draft_format(draft, "memory-%u.in", own->memory)
                                  : draft_format(draft, "%.*s.in", (int)strlen(file) - 4, file);
        TRY(data_path(draft, size, input, &from));
    }
    return save_slice(draft, size, from, own->offset, bytes, file);
}

static hone_status describe_memory(argument_draft *argument) {
    problem_draft *draft = argument->problem;
    const recorded_kind kind = argument->at[0]->kind;
    uint64_t counts[RECORDING_SIZES] = {0};
    bool changed = false;
    for (size_t i = 0; i < argument->size_count; i++) {
        counts[i] = argument->at[i]->bytes / argument->type.bytes;
        changed |= argument->at[i]->changed && kind != RECORDED_SYMBOL;
    }
    if (kind == RECORDED_IMAGE) {
        TRY(draft_describe_image(draft, argument->at, argument->json));
    } else {
        t1_describe_type(argument->json, &argument->type);
        json_object_set_new(argument->json, "Size", count_json(draft, counts));
    }
    json_object_update_new(argument->json,
                           json_pack("{ss ss}", "MemoryType",
                                     kind == RECORDED_SYMBOL ? "Symbol" : "Vector", "AccessType",
                                     changed ? "ReadWrite" : "ReadOnly"));
    const bool alias = is_alias(argument);
    const char *stem = draft_file_name(draft->pool, argument->name);
    const char *input = draft_format(draft, "%s.in", stem);
    const char *output = draft_format(draft, "%s.out", stem);
    if (alias) {
        TRY(describe_alias(argument));
    } else {
        set_file(draft, argument->json, input);
    }
    for (size_t i = 0; i < argument->size_count; i++) {
        const uint64_t bytes = counts[i] * argument->type.bytes;
        const char *from = sample_file(draft, i, argument->at[i]->memory, "in");
        TRY(alias ? HONE_OK : save_memory(draft, i, from, bytes, input));
        TRY(changed ? save_expected(argument, i, bytes, alias, output) : HONE_OK);
    }
    if (changed) {
        json_t *expected =
            json_pack("{ss so}", "Name", output, "TargetName", json_string_lenient(argument->name));
        set_file(draft, expected, output);
        json_array_append_new(draft->expected, expected);
    }
    return HONE_OK;
}

static hone_status describe_argument(problem_draft *draft, size_t index) {
    argument_draft argument = {.problem = draft, .size_count = draft->kernel->size_count};
    for (size_t i = 0; i < RECORDING_SIZES; i++) {
        argument.at[i] = &draft_launch(draft, i < argument.size_count ? i : 0)->arguments[index];
    }
    const kernel_facts *facts = &draft->facts;
    const bool declared = index < facts->argument_count && *facts->arguments[index].name &&
                          argument.at[0]->kind != RECORDED_SYMBOL;
    argument.name = declared                ? facts->arguments[index].name
                    : *argument.at[0]->name ? argument.at[0]->name
                                            : draft_format(draft, "argument%zu", index);
    argument.type = find_type(&argument, index);
    argument.json = json_pack("{so}", "Name", json_string_lenient(argument.name));
    REQUIRE_MEMORY(json_array_append_new(draft->arguments, argument.json) == 0);
    switch (argument.at[0]->kind) {
    case RECORDED_VALUE:
        return describe_value(&argument);
    case RECORDED_LOCAL:
        describe_local(&argument);
        return HONE_OK;
    case RECORDED_SAMPLER:
        draft_describe_sampler(argument.at[0], argument.json);
        return HONE_OK;
    default:
        return describe_memory(&argument);
    }
}

hone_status draft_describe_arguments(problem_draft *draft) {
    for (size_t i = 0; i < draft_launch(draft, 0)->argument_count; i++) {
        TRY(describe_argument(draft, i));
    }
    return HONE_OK;
}
