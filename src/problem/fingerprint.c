/* Stored records carry these hashes: a change to what they cover makes every record stale. */
#include "problem/fingerprint.h"

#include "base/number.h"
#include "problem/fill_arguments.h"

#include <string.h>

static void hash_formula(hash *sum, const formula *given) {
    for (const char *at = given->compiled ? expr_source(given->compiled) : ""; *at; at++) {
        if (*at != ' ') {
            hash_bytes(sum, at, 1);
        }
    }
    hash_string(sum, "");
}

static void hash_real(hash *sum, double real) {
    char digits[NUMBER_TEXT_BYTES];
    number_format_real(real, digits);
    hash_string(sum, digits);
}

static void hash_stage(hash *sum, const problem_stage *stage) {
    hash_string(sum, stage->kernel_name);
    hash_integer(sum, stage->divides_problem_size ? 2 : stage->global_counts_groups);
    for (size_t axis = 0; axis < 3; axis++) {
        hash_formula(sum, &stage->local[axis]);
        hash_formula(sum,
                     stage->divides_problem_size ? &stage->divisor[axis] : &stage->global[axis]);
    }
    hash_formula(sum, &stage->shared_bytes);
    hash_integer(sum, (int64_t)stage->argument_count);
    for (size_t i = 0; i < stage->argument_count; i++) {
        hash_integer(sum, (int64_t)stage->arguments[i]);
    }
}

static void hash_fill(hash *sum, const problem_fill *fill) {
    hash_integer(sum, fill->kind);
    hash_formula(sum, &fill->amount);
    hash_integer(sum, fill->seed);
}

static void hash_argument(hash *sum, const problem_argument *argument) {
    hash_string(sum, argument->copied_to_symbol ? argument->name : "");
    hash_integer(sum, argument->type.kind);
    hash_integer(sum, (int64_t)argument->type.bytes);
    hash_integer(sum, (int64_t)argument->type.lanes);
    hash_integer(sum, argument->memory);
    hash_integer(sum, argument->access);
    hash_integer(sum, argument->scratch);
    hash_formula(sum, &argument->size);
    hash_fill(sum, &argument->fill);
    if (argument->memory == MEMORY_SCALAR && argument->fill.kind == FILL_MEMORY) {
        hash_bytes(sum, argument->fill.data, argument->fill.bytes);
    }
}

static void hash_constant(hash *sum, const value *constant) {
    if (constant->kind == VALUE_STRING) {
        hash_string(sum, constant->string);
    } else if (constant->kind == VALUE_REAL) {
        hash_real(sum, constant->real);
    } else {
        hash_integer(sum, constant->integer);
    }
}

/* The first line only names the file. */
static void hash_code(hash *sum, const char *code) {
    hash_string(sum, strchr(code, '\n'));
}

void fingerprint_code(const hone_problem *problem, char digits[HASH_TEXT_BYTES]) {
    hash sum = hash_start();
    hash_code(&sum, problem->code.code);
    hash_string(&sum, problem->options);
    hash_integer(&sum, problem->normal_random);
    for (size_t i = 0; i < problem_first_fact(problem); i++) {
        hash_string(&sum, problem->variable_names[i]);
        if (i < problem->constant_count) {
            hash_constant(&sum, &problem->constants[i]);
        }
    }
    for (size_t i = 0; i < problem->derived_count; i++) {
        if (problem->derived[i].is_macro) {
            hash_string(&sum, problem->derived[i].name);
            hash_formula(&sum, &problem->derived[i].meaning);
        }
    }
    for (size_t i = 0; i < problem->argument_count; i++) {
        hash_argument(&sum, &problem->arguments[i]);
    }
    for (size_t i = 0; i < problem->stage_count; i++) {
        hash_stage(&sum, &problem->stages[i]);
    }
    hash_format(&sum, digits);
}

bool problem_has_expected_data(const hone_problem *problem) {
    for (size_t i = 0; i < problem->argument_count; i++) {
        if (problem->arguments[i].expected.kind != FILL_NONE) {
            return true;
        }
    }
    return false;
}

const char *problem_reference_kind(const hone_problem *problem) {
    return problem->reference ? "kernel" : problem_has_expected_data(problem) ? "data" : "default";
}

bool problem_needs_default_output(const hone_problem *problem) {
    for (size_t i = 0; !problem->reference && i < problem->argument_count; i++) {
        if (problem->arguments[i].output && problem->arguments[i].expected.kind == FILL_NONE) {
            return true;
        }
    }
    return false;
}

hone_status fingerprint_check(const hone_problem *problem, const char *basis,
                              char digits[HASH_TEXT_BYTES]) {
    hash sum = hash_start();
    hash_string(&sum, problem_reference_kind(problem));
    if (problem->reference) {
        hash_code(&sum, problem->reference_code);
        hash_stage(&sum, problem->reference);
    }
    hash_string(&sum, basis);
    for (size_t i = 0; i < problem->argument_count; i++) {
        const problem_argument *argument = &problem->arguments[i];
        TRY(fill_hash_content(&argument->fill, &sum));
        hash_integer(&sum, argument->output);
        if (argument->output) {
            hash_integer(&sum, argument->allowed.method);
            hash_real(&sum, argument->allowed.limit);
            hash_fill(&sum, &argument->expected);
            TRY(fill_hash_content(&argument->expected, &sum));
        }
    }
    hash_format(&sum, digits);
    return HONE_OK;
}
