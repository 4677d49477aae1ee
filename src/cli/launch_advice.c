#include "cli/launch_advice.h"

#include "base/file.h"
#include "capture/parameters.h"
#include "capture/run_problem.h"
#include "db/store.h"
#include "problem/problem.h"
#include "tune/result.h"

#include <stdio.h>

enum {
    MAX_PROBLEM_BYTES = 4 << 20
};

/* The problem's Hone.Capture, or NULL. It says nothing of the kernel, so the model leaves it out.
 */
static json_t *read_capture(const hone_problem *problem) {
    text content = {0};
    const char *path = problem_path(problem);
    const bool read = *path == '/' && file_read(path, MAX_PROBLEM_BYTES, &content) == HONE_OK &&
                      file_normalise_text(&content) == HONE_OK;
    json_t *document = read ? json_loads(text_string(&content), 0, NULL) : NULL;
    json_t *capture = json_incref(json_object_get(json_object_get(document, "Hone"), "Capture"));
    json_decref(document);
    text_free(&content);
    return capture;
}

static json_t *options_json(const char *options) {
    text kept = {0};
    for (const char *at = options + strspn(options, " "); *at; at += strspn(at, " ")) {
        const size_t length = strcspn(at, " ");
        if (!string_starts(at, "-D" GROUP_PARAMETER)) {
            text_format(&kept, "%s%.*s", kept.length ? " " : "", (int)length, at);
        }
        at += length;
    }
    json_t *string = json_string_lenient(text_string(&kept));
    text_free(&kept);
    return string;
}

static json_t *stage_json(const hone_problem *problem, const launch_spec *spec,
                          const launch_spec_stage *stage) {
    const hone_geometry *geometry = &stage->geometry;
    json_t *global = json_array(), *groups = json_array(), *group = json_array();
    for (size_t axis = 0; axis < 3; axis++) {
        const json_int_t count = (json_int_t)geometry->groups[axis];
        const json_int_t extent = (json_int_t)geometry->group_size[axis];
        json_array_append_new(global, json_integer(count * extent));
        json_array_append_new(groups, json_integer(count));
        json_array_append_new(group, json_integer(extent));
    }
    json_t *local = json_array();
    for (size_t i = 0; i < stage->argument_count; i++) {
        const launch_spec_argument *argument = &spec->arguments[stage->arguments[i]];
        if (problem->arguments[stage->arguments[i]].memory == MEMORY_LOCAL) {
            json_array_append_new(local,
                                  json_pack("{so sI}", "name", json_string_lenient(argument->name),
                                            "bytes", (json_int_t)argument->bytes));
        }
    }
    return json_pack("{so so so so sI so sI}", "kernel", json_string_lenient(stage->kernel_name),
                     "global_size", global, "groups", groups, "group_size", group, "shared_bytes",
                     (json_int_t)geometry->shared_bytes, "local_arguments", local, "launches",
                     (json_int_t)stage->loop.launches);
}

static shape captured_size_of(const json_t *entry) {
    const json_t *extents = json_object_get(entry, "Size");
    shape size = {0};
    for (; size.rank < json_array_size(extents) && size.rank < SHAPE_MAX_RANK; size.rank++) {
        size.extent[size.rank] = json_integer_value(json_array_get(extents, size.rank));
    }
    return size;
}

static json_t *gain_json(const json_t *capture, const shape *size, double speedup) {
    const json_t *sizes = json_object_get(capture, "Sizes");
    for (size_t i = 0; speedup > 0 && i < json_array_size(sizes); i++) {
        const json_t *entry = json_array_get(sizes, i);
        const double share = json_number_value(json_object_get(entry, "Share"));
        const double all = json_number_value(json_object_get(capture, "Share"));
        const shape captured = captured_size_of(entry);
        if (shape_equal(&captured, size)) {
            return json_pack("{sf sf sf sf sO?}", "speedup", speedup, "size_share", share, "saved",
                             share * (1 - 1 / speedup), "saved_at_all_sizes",
                             all * (1 - 1 / speedup), "defined_in_source",
                             json_object_get(capture, "DefinedInSource"));
        }
    }
    return json_null();
}

/* `speedup` is over the default, or 0 if unknown. */
static json_t *advice_json(const instance *sized, const hone_device *device,
                           const hone_config *config, const json_t *capture, double speedup) {
    const hone_problem *problem = sized ? instance_problem(sized) : NULL;
    launch_spec spec;
    if (!problem || problem->stage_count == 0 ||
        instance_launch_spec(sized, config,
                             device ? hone_device_backend(device) : problem->language,
                             &spec) != HONE_OK) {
        return json_pack("{sn sn sn}", "build_options", "geometry", "gain");
    }
    json_t *stages = json_array();
    for (size_t i = 0; i < spec.stage_count; i++) {
        json_array_append_new(stages, stage_json(problem, &spec, &spec.stages[i]));
    }
    json_t *advice =
        json_pack("{so so so}", "build_options", options_json(spec.recipe.options), "geometry",
                  stages, "gain", gain_json(capture, instance_size(sized), speedup));
    launch_spec_free(&spec);
    return advice;
}

/* A program's build options apply at all of its sizes. */
static json_t *check_other_sizes(const hone_problem *problem, const hone_result *result,
                                 const json_t *capture) {
    const json_t *sizes = json_object_get(capture, "Sizes");
    json_t *checks = json_array();
    for (size_t i = 0; i < json_array_size(sizes); i++) {
        const shape other = captured_size_of(json_array_get(sizes, i));
        char size[SHAPE_TEXT_BYTES];
        shape_format(&other, size);
        if (!shape_equal(&other, &result->size)) {
            const bool right = run_problem(problem_path(problem), result->device, size,
                                           hone_config_text(result->config), NULL) == HONE_OK;
            json_array_append_new(
                checks, json_pack("{ss so}", "size", size, "error",
                                  right ? json_null() : json_string_lenient(hone_error_message())));
        }
    }
    return checks;
}

json_t *advice_of_result(const hone_problem *problem, const hone_result *result) {
    /* The winner's values may have come from --set. */
    value_override values[SPACE_MAX_PARAMETERS];
    size_t count = 0;
    for (size_t i = 0; result->config && i < problem->parameter_count; i++) {
        const problem_parameter *parameter = &problem->parameters[i];
        values[count] =
            (value_override){parameter->name, hone_config_value(result->config, parameter->name)};
        count += values[count].values != NULL;
    }
    instance *sized = NULL;
    if (result->config && !result->folio &&
        (instance_create(problem, &result->size, result->device, NULL, 0, &sized) != HONE_OK ||
         !instance_allows(sized, result->config))) {
        instance_release(sized);
        sized = NULL;
        instance_create(problem, &result->size, result->device, values, count, &sized);
    }
    json_t *capture = read_capture(problem);
    json_t *advice =
        advice_json(sized, result->device, result->config, capture,
                    sized ? result->baseline.time_ms.median / result->best.time_ms.median : 0);
    if (capture && sized && !result->slots && strcmp(result->stopped, "interrupted") != 0) {
        json_object_set_new(advice, "captured_sizes", check_other_sizes(problem, result, capture));
    }
    json_decref(capture);
    instance_release(sized);
    return advice;
}

typedef struct default_search {
    const lookup_answer *answer;
    db_series series;
    bool found;
    double default_ms;
    arena pool;
} default_search;

static hone_status find_series(const db_series *series, const db_record *record, void *context) {
    default_search *search = context;
    if (search->found || record_time_ms(record) != search->answer->time_ms ||
        strcmp(record->config, hone_config_text(search->answer->config)) != 0) {
        return HONE_OK;
    }
    search->found = true;
    return series_copy(series, &search->pool, &search->series);
}

static hone_status find_default(const db_series *series, const db_record *record, void *context) {
    (void)series;
    default_search *search = context;
    search->default_ms = record->is_default ? record_time_ms(record) : search->default_ms;
    return HONE_OK;
}

json_t *advice_of_lookup(hone_db *db, const instance *sized, const hone_device *device,
                         const lookup_answer *answer) {
    json_t *capture = sized ? read_capture(instance_problem(sized)) : NULL;
    default_search search = {.answer = answer};
    if (capture && answer->exact_size && answer->time_ms > 0 &&
        db_visit_kernel(db, instance_problem(sized)->name, find_series, &search) == HONE_OK &&
        search.found) {
        db_visit_series(db, &search.series, find_default, &search);
    }
    json_t *advice = advice_json(sized, device, answer->config, capture,
                                 search.found ? search.default_ms / answer->time_ms : 0);
    arena_free(&search.pool);
    json_decref(capture);
    return advice;
}

static void print_extents(const char *before, const json_t *extents, size_t axes) {
    for (size_t axis = 0; axis < axes; axis++) {
        printf("%s%" JSON_INTEGER_FORMAT, axis ? "x" : before,
               json_integer_value(json_array_get(extents, axis)));
    }
}

static void print_stage(const json_t *stage) {
    const json_t *global = json_object_get(stage, "global_size");
    size_t axes = 3;
    while (axes > 1 && json_integer_value(json_array_get(global, axes - 1)) == 1) {
        axes--;
    }
    printf("  launch   %s", json_string_value(json_object_get(stage, "kernel")));
    print_extents(" with ", global, axes);
    print_extents(" work-items: ", json_object_get(stage, "groups"), axes);
    print_extents(" groups of ", json_object_get(stage, "group_size"), axes);
    const json_int_t shared = json_integer_value(json_object_get(stage, "shared_bytes"));
    if (shared > 0) {
        printf(", %" JSON_INTEGER_FORMAT " bytes of shared memory", shared);
    }
    const json_t *local = json_object_get(stage, "local_arguments");
    for (size_t i = 0; i < json_array_size(local); i++) {
        const json_t *argument = json_array_get(local, i);
        printf(", %" JSON_INTEGER_FORMAT " bytes for %s",
               json_integer_value(json_object_get(argument, "bytes")),
               json_string_value(json_object_get(argument, "name")));
    }
    const json_int_t launches = json_integer_value(json_object_get(stage, "launches"));
    if (launches != 1) {
        printf(", %" JSON_INTEGER_FORMAT " times", launches);
    }
    putchar('\n');
}

static void print_gain(const json_t *gain) {
    const json_t *defined = json_object_get(gain, "defined_in_source");
    for (size_t i = 0; i < json_array_size(defined); i++) {
        const char *name = json_string_value(json_array_get(defined, i));
        printf("%s%s%s", i ? ", " : "  edit     the program's own #define of ", name ? name : "?",
               i + 1 == json_array_size(defined) ? "\n" : "");
    }
    const double saved = 100 * json_number_value(json_object_get(gain, "saved"));
    const double all = 100 * json_number_value(json_object_get(gain, "saved_at_all_sizes"));
    printf("  gain     %.1f%% of the program's device time", saved);
    if (all > saved + 0.1) {
        printf(", or %.1f%% if the kernel's other sizes gain as much", all);
    }
    putchar('\n');
}

void advice_print(json_t *advice) {
    const char *options = json_string_value(json_object_get(advice, "build_options"));
    if (options && *options) {
        printf("  options  %s\n", options);
    }
    const json_t *stages = json_object_get(advice, "geometry");
    for (size_t i = 0; i < json_array_size(stages); i++) {
        print_stage(json_array_get(stages, i));
    }
    if (json_is_object(json_object_get(advice, "gain"))) {
        print_gain(json_object_get(advice, "gain"));
    }
    const json_t *checks = json_object_get(advice, "captured_sizes");
    for (size_t i = 0; i < json_array_size(checks); i++) {
        const char *size = json_string_value(json_object_get(json_array_get(checks, i), "size"));
        const char *error = json_string_value(json_object_get(json_array_get(checks, i), "error"));
        if (error) {
            printf("  not at   %s, which needs its own tuning: %s\n", size, error);
        } else {
            printf("  also     right at the program's size %s\n", size);
        }
    }
    json_decref(advice);
}
