#include "capture/parameters.h"

#include "capture/source.h"
#include "formats/json_text.h"
#include "formats/t1_draft.h"

#include <ctype.h>
#include <inttypes.h>

enum {
    LARGEST_GROUP = 1024,
    SMALLEST_LINE = 16, /* of a work-group with one axis */
    MACRO_REACH = 4     /* a macro's values go this many times below and above the program's */
};

static proposal *find_proposal(const problem_draft *draft, const char *name, size_t length) {
    for (size_t i = 0; i < draft->proposal_count; i++) {
        if (strlen(draft->proposals[i].name) == length &&
            strncmp(draft->proposals[i].name, name, length) == 0) {
            return (proposal *)&draft->proposals[i];
        }
    }
    return NULL;
}

static void propose_macro(problem_draft *draft, const char *name, int64_t captured) {
    if (draft->proposal_count + 3 >= MAX_PROPOSALS || find_proposal(draft, name, strlen(name))) {
        return;
    }
    const word_list *freed = &draft->freed_macros;
    proposal *made = &draft->proposals[draft->proposal_count++];
    *made = (proposal){.name = name,
                       .captured = captured,
                       .least = captured,
                       .most = captured,
                       .is_macro = true,
                       .sounds_tunable = name_sounds_tunable(name),
                       .in_source = string_index(name, freed->words, freed->count) < freed->count};
    if (captured >= 1 && captured <= LARGEST_GROUP) {
        /* Any other may be a capacity or a number of steps, of which other data need more. */
        made->least = made->sounds_tunable ? (captured + MACRO_REACH - 1) / MACRO_REACH : captured;
        made->most = captured * MACRO_REACH < 8 ? 8 : captured * MACRO_REACH;
    }
}

static void propose_if_tunable(problem_draft *draft, const char *definition) {
    const size_t length = strcspn(definition, "= \t");
    const char *name = draft_format(draft, "%.*s", (int)length, definition);
    char *end = NULL;
    const long captured = definition[length] ? strtol(definition + length + 1, &end, 10) : 0;
    if (captured > 0 && strchr(" \t\n", *end) && name_sounds_tunable(name) &&
        strstr(draft->code, name)) {
        propose_macro(draft, name, captured);
    }
}

static void propose_macros(problem_draft *draft) {
    for (size_t i = 0; i < draft->facts.macro_count; i++) {
        const kernel_macro *macro = &draft->facts.macros[i];
        if (macro->role == MACRO_TUNABLE && macro->origin != MACRO_UNDEFINED) {
            propose_macro(draft, macro->name, macro->value);
        }
    }
    /* Without a compiler, the names are all there is to go by. */
    for (size_t i = 0; !draft->facts.name && i < draft->options.count; i++) {
        if (string_starts(draft->options.words[i], "-D")) {
            propose_if_tunable(draft, draft->options.words[i] + 2);
        }
    }
    for (size_t i = 0; !draft->facts.name && i < draft->freed_macros.count; i++) {
        const char *guard = draft_format(draft, "#ifndef %s\n", draft->freed_macros.words[i]);
        const char *line = strstr(draft->code, guard) + strlen(guard);
        propose_if_tunable(draft, source_directive(line, "define"));
    }
}

static bool group_is(const problem_draft *draft, size_t axis, int64_t extent) {
    bool same = true;
    for (size_t i = 0; i < draft->kernel->size_count; i++) {
        same &= draft_launch(draft, i)->group[axis] == (uint64_t)extent;
    }
    return same;
}

/* 2 for BLOCK_X or LSIZE0 and the first axis, 1 for BLOCK, and 0 for BLOCK_Y. */
static int suits_axis(const char *name, size_t axis) {
    const char *last = strpbrk(name + strlen(name) - 1, "XYZxyz012");
    const int letter = last ? toupper((unsigned char)*last) : 0;
    return !last ? 1 : letter == "XYZ"[axis] || letter == "012"[axis] ? 2 : 0;
}

/* The macro that the program probably takes this axis of the work-group from, or NULL. */
static const char *tie_macro(problem_draft *draft, size_t axis) {
    proposal *best = NULL;
    for (proposal *each = draft->proposals; each < draft->proposals + draft->proposal_count;
         each++) {
        if (each->is_macro && each->captured > 1 && name_sounds_like_group(each->name) &&
            group_is(draft, axis, each->captured) &&
            suits_axis(each->name, axis) > (best ? suits_axis(best->name, axis) : 0)) {
            best = each;
        }
    }
    if (best) {
        best->sets_group[axis] = true;
    }
    return best ? best->name : NULL;
}

/* NULL unless all of its names are parameters. */
static const char *tie_required(problem_draft *draft, size_t axis) {
    const char *required =
        t1_expression_from_c(draft->facts.required_group[axis], &draft->facts, draft->pool);
    for (const char *at = required; at && *at;) {
        size_t length = 0;
        while (source_is_word_byte(at[length])) {
            length++;
        }
        proposal *named = find_proposal(draft, at, length);
        if (named) {
            named->sets_group[axis] = named->sounds_tunable = true;
        } else if (length > 0 && !isdigit((unsigned char)*at)) {
            return NULL;
        }
        at += length ? length : 1;
    }
    return !required || string_is_identifier(required) ? required
                                                       : draft_format(draft, "(%s)", required);
}

static const char *propose_group(problem_draft *draft, size_t axis) {
    const recorded_launch *first = draft_launch(draft, 0);
    uint64_t extents[RECORDING_SIZES] = {0};
    for (size_t i = 0; i < draft->kernel->size_count; i++) {
        extents[i] = draft_launch(draft, i)->group[axis];
    }
    const char *captured = draft_count_by_size(draft, extents);
    if (draft->facts.required_group[0] || first->global[axis] == 1) {
        return captured;
    }
    const int64_t extent = (int64_t)extents[0];
    proposal *made = &draft->proposals[draft->proposal_count++];
    *made = (proposal){
        .name = draft_format(draft, GROUP_PARAMETER "%c", "XYZ"[axis]),
        .captured = extent,
        .least = draft->kernel->dimensions == 1 && extent >= SMALLEST_LINE ? SMALLEST_LINE : 1,
        /* A larger group may run past a local array, and no guard bytes would show it. */
        .most = first->declares_local_memory || extent > LARGEST_GROUP ? extent : LARGEST_GROUP,
        .sounds_tunable = true};
    made->sets_group[axis] = true;
    return group_is(draft, axis, extent) ? made->name
                                         : draft_format(draft, "(%s or %s)", made->name, captured);
}

static bool is_given_local_memory(const problem_draft *draft) {
    const recorded_launch *launch = draft_launch(draft, 0);
    bool given = false;
    for (const char *at = draft->code; launch->shared_bytes > 0 && (at = strstr(at, "extern"));
         at++) {
        given |= !string_starts(at, "extern \"C\"");
    }
    for (size_t i = 0; i < launch->argument_count; i++) {
        given |= launch->arguments[i].kind == RECORDED_LOCAL;
    }
    return given;
}

void draft_propose(problem_draft *draft, bool trials_follow) {
    propose_macros(draft);
    for (size_t axis = 0; axis < draft->kernel->dimensions; axis++) {
        const char *tied = draft->facts.required_group[axis] ? tie_required(draft, axis)
                           : draft->driver_chose_group       ? NULL
                                                             : tie_macro(draft, axis);
        draft->group[axis] = tied ? tied : propose_group(draft, axis);
    }
    for (proposal *each = draft->proposals; each < draft->proposals + draft->proposal_count;
         each++) {
        /* The program may size that memory by the macro, in a way that is not known. */
        if (is_given_local_memory(draft) && !proposal_sets_group(each)) {
            each->most = each->captured;
        }
        each->most = trials_follow || each->sounds_tunable ? each->most : each->captured;
    }
}

static json_t *parameter_json(const problem_draft *draft, const proposal *each) {
    size_t axis = 0;
    while (!each->is_macro && !each->sets_group[axis]) {
        axis++;
    }
    /* Where the program's group differs between sizes, 0 stands for it. */
    const bool varies = !each->is_macro && !group_is(draft, axis, each->captured);
    const char *values = varies ? "0" : draft_format(draft, "%" PRId64, each->captured);
    if (!each->is_macro && draft->driver_chose_group) {
        /* Such a kernel has had no need to check its bounds. */
        values = draft_format(
            draft, "%s[g for g in range(%" PRId64 ", %" PRId64 ") if %s %% g == 0]",
            varies ? "[0] + " : "", each->least, each->most + 1, draft_size_name(draft, axis));
    } else {
        const char *below = "", *above = "";
        for (int64_t power = 1; power <= each->most && each->least < each->most; power *= 2) {
            if (power >= each->least && power < each->captured && !varies) {
                below = draft_format(draft, "%s%" PRId64 ", ", below, power);
            } else if (power >= each->least && (power > each->captured || varies)) {
                above = draft_format(draft, "%s, %" PRId64, above, power);
            }
        }
        values = draft_format(draft, "[%s%s%s]", below, values, above);
    }
    return json_pack("{ss ss ss sI}", "Name", each->name, "Type", "int", "Values", values,
                     "Default", (json_int_t)(varies ? 0 : each->captured));
}

json_t *draft_space(const problem_draft *draft) {
    json_t *parameters = json_array();
    for (size_t i = 0; i < draft->proposal_count; i++) {
        json_array_append_new(parameters, parameter_json(draft, &draft->proposals[i]));
    }
    return json_pack("{so s[{ss s[]}]}", "TuningParameters", parameters, "Conditions", "Expression",
                     draft_format(draft, "1 <= %s <= DeviceGroupSize", draft_group_items(draft)),
                     "Parameters");
}

static const char *global_size(const problem_draft *draft, size_t axis) {
    const char *name = draft_size_name(draft, axis);
    const char *scaled =
        draft->halved_axis == (int)axis + 1 ? draft_format(draft, "%s / 2", name) : name;
    for (size_t i = 0; i < draft->proposal_count; i++) {
        const proposal *each = &draft->proposals[i];
        if (each->scales_global[axis] < 0 && each->captured == 1) {
            scaled = draft_format(draft, "%s / %s", scaled, each->name);
        } else if (each->scales_global[axis] < 0) {
            scaled =
                draft_format(draft, "%s * %" PRId64 " / %s", scaled, each->captured, each->name);
        } else if (each->scales_global[axis] > 0) {
            scaled = draft_format(draft, "%s * %s / %" PRId64, scaled, each->name, each->captured);
        }
    }
    return scaled == name ? name : draft_format(draft, "ceil(%s)", scaled);
}

void draft_describe_launch(const problem_draft *draft, json_t *kernel) {
    json_t *options = json_array(), *global = json_object(), *local = json_object();
    for (size_t i = 0; i < draft->options.count; i++) {
        const char *word = draft->options.words[i];
        if (!string_starts(word, "-D") || !find_proposal(draft, word + 2, strcspn(word + 2, "="))) {
            json_array_append_new(options, json_string_lenient(draft_quote_option(draft, word)));
        }
    }
    for (size_t axis = 0; axis < draft->kernel->dimensions; axis++) {
        const char key[] = {"XYZ"[axis], '\0'};
        json_object_set_new(global, key, json_string(global_size(draft, axis)));
        json_object_set_new(local, key, json_string(draft->group[axis]));
    }
    json_object_update_new(kernel,
                           json_pack("{so ss so so}", "CompilerOptions", options, "GlobalSizeType",
                                     "OpenCL", "GlobalSize", global, "LocalSize", local));
    uint64_t shared[RECORDING_SIZES] = {0}, any = 0;
    for (size_t i = 0; i < draft->kernel->size_count; i++) {
        any |= shared[i] = draft_launch(draft, i)->shared_bytes;
    }
    if (any) {
        json_object_set_new(kernel, "SharedMemory", json_string(draft_local_count(draft, shared)));
    }
}
