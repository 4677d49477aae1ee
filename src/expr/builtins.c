#include "expr/builtins.h"

#include "base/array.h"
#include "base/number.h"
#include "expr/arithmetic.h"
#include "expr/sequence.h"

#include <float.h>
#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static hone_status items_of(const builtin_call *call, value *list) {
    *list = value_of_list(NULL, 0);
    if (call->count > 0) {
        TRY(sequence_items(call->run, call->arguments, list));
    }
    return evaluation_spend(call->run, list->count);
}

static hone_status call_range(const builtin_call *call, value *result) {
    const value arguments = value_of_list(call->arguments, call->count);
    return sequence_range(call->run, &arguments, result);
}

static hone_status call_len(const builtin_call *call, value *result) {
    TRY(sequence_items(call->run, call->arguments, result));
    *result = value_of_integer((int64_t)result->count);
    return HONE_OK;
}

static hone_status call_extreme(const builtin_call *call, value *result) {
    value list = value_of_list(call->arguments, call->count);
    if (call->count == 1) {
        TRY(items_of(call, &list));
    }
    if (list.count == 0) {
        return FAIL(HONE_ERROR_INPUT, "the list is empty");
    }
    const value *best = list.items;
    for (size_t i = 1; i < list.count; i++) {
        bool better = false;
        TRY(arithmetic_compare(call->run, call->function->operation, &list.items[i], best,
                               &better));
        best = better ? &list.items[i] : best;
    }
    *result = *best;
    return HONE_OK;
}

static hone_status call_reduce(const builtin_call *call, value *result) {
    const node_kind operation = call->function->operation;
    value list;
    TRY(items_of(call, &list));
    *result = call->count > 1 ? call->arguments[1] : value_of_integer(operation == NODE_MULTIPLY);
    for (size_t i = 0; i < list.count; i++) {
        TRY(arithmetic_binary(call->run, operation, result, &list.items[i], result));
    }
    return HONE_OK;
}

static hone_status call_any_or_all(const builtin_call *call, value *result) {
    const bool sought = call->function->stop == STOP_AT_TRUE;
    value list;
    TRY(items_of(call, &list));
    size_t position = 0;
    while (position < list.count && value_is_true(&list.items[position]) != sought) {
        position++;
    }
    *result = value_of_bool((position < list.count) == sought);
    return HONE_OK;
}

static hone_status call_sorted(const builtin_call *call, value *result) {
    TRY(sequence_sort(call->run, call->arguments, false, result));
    /* Neighbours show whether there were items that Python cannot compare. */
    for (size_t i = 1; i < result->count; i++) {
        bool less = false;
        TRY(arithmetic_compare(call->run, NODE_LESS, &result->items[i - 1], &result->items[i],
                               &less));
    }
    return HONE_OK;
}

static hone_status call_set(const builtin_call *call, value *result) {
    value list;
    TRY(items_of(call, &list));
    return sequence_sort(call->run, &list, true, result);
}

static hone_status call_abs(const builtin_call *call, value *result) {
    const value *number = call->arguments;
    if (value_is_integer(number)) {
        return arithmetic_unary(number->integer < 0 ? NODE_NEGATE : NODE_PLUS, number, result);
    }
    double real = 0;
    TRY(value_to_real(number, &real));
    *result = value_of_real(fabs(real));
    return HONE_OK;
}

static hone_status call_to_whole(const builtin_call *call, value *result) {
    *result = call->arguments[0];
    if (!value_is_integer(result)) {
        double real = 0;
        TRY(value_to_real(result, &real));
        *result = value_of_real(call->function->on_real(real));
    }
    int64_t integer = 0;
    TRY(value_to_integer(result, &integer));
    *result = value_of_integer(integer);
    return HONE_OK;
}

static hone_status call_int(const builtin_call *call, value *result) {
    const value *given = call->arguments;
    if (given->kind != VALUE_STRING) {
        return call_to_whole(call, result);
    }
    TRY(evaluation_spend_on(call->run, given));
    result->kind = VALUE_INTEGER;
    return number_parse_integer(given->string, &result->integer)
               ? HONE_OK
               : FAIL(HONE_ERROR_INPUT, "\"%.40s\" is not a 64-bit integer", given->string);
}

static hone_status call_float(const builtin_call *call, value *result) {
    const value *given = call->arguments;
    result->kind = VALUE_REAL;
    if (given->kind != VALUE_STRING) {
        return value_to_real(given, &result->real);
    }
    TRY(evaluation_spend_on(call->run, given));
    char *end = NULL;
    result->real = number_scan_real(given->string, &end);
    return end > given->string && !end[strspn(end, " \t\n")] && !strpbrk(given->string, "xX(")
               ? HONE_OK
               : FAIL(HONE_ERROR_INPUT, "\"%.40s\" is not a number", given->string);
}

static hone_status call_bool(const builtin_call *call, value *result) {
    *result = value_of_bool(value_is_true(call->arguments));
    return HONE_OK;
}

static hone_status call_str(const builtin_call *call, value *result) {
    const value *given = call->arguments;
    if (given->kind == VALUE_INTEGER) {
        char *digits = NULL;
        TRY(evaluation_new_string(call->run, NUMBER_TEXT_BYTES, &digits));
        snprintf(digits, NUMBER_TEXT_BYTES, "%" PRId64, given->integer);
        *result = value_of_string(digits);
    } else if (given->kind == VALUE_BOOL) {
        *result = value_of_string(given->integer ? "True" : "False");
    } else if (given->kind == VALUE_STRING) {
        *result = *given;
    } else {
        return FAIL(HONE_ERROR_INPUT, "%s is not supported", value_kind_name(given));
    }
    return HONE_OK;
}

/* To a multiple of 10^zeros, with ties to even. */
static hone_status round_integer(int64_t integer, int zeros, value *result) {
    __extension__ __int128 unit = 1;
    for (int i = 0; i < zeros && i < 20; i++) {
        unit *= 10;
    }
    __extension__ const __int128 rest = (integer % unit + unit) % unit;
    __extension__ const __int128 below = integer - rest;
    const bool up = rest * 2 > unit || (rest * 2 == unit && below / unit % 2 != 0);
    result->kind = VALUE_INTEGER;
    return __builtin_add_overflow(below, up ? unit : 0, &result->integer) ? FAIL_OVERFLOW()
                                                                          : HONE_OK;
}

enum {
    MOST_PLACES = 330,
    PRINTING_STEPS = 100
};

/* printf rounds the exact binary value, as Python does, and shares its locale with strtod. */
static double round_real(double real, int places) {
    char digits[DBL_MAX_10_EXP + MOST_PLACES + 16];
    if (places >= 0 || !isfinite(real)) {
        snprintf(digits, sizeof digits, "%.*f", places, real);
        return strtod(digits, NULL);
    }
    const int kept = snprintf(digits, sizeof digits, "%.0f", floor(fabs(real))) + places;
    if (kept <= 0) {
        const double unit = pow(10, -places);
        return copysign(fabs(real) > unit / 2 ? unit : 0, real);
    }
    snprintf(digits, sizeof digits, "%.*e", kept - 1, real);
    return strtod(digits, NULL);
}

static hone_status call_round(const builtin_call *call, value *result) {
    if (call->count == 1) {
        return call_to_whole(call, result);
    }
    int64_t wanted = 0;
    TRY(sequence_integer(&call->arguments[1], &wanted));
    const int places = (int)fmax(-MOST_PLACES, fmin(MOST_PLACES, (double)wanted));
    if (value_is_integer(call->arguments)) {
        return round_integer(call->arguments->integer, -places, result);
    }
    double real = 0;
    TRY(value_to_real(call->arguments, &real));
    *result = value_of_real(round_real(real, places));
    return evaluation_spend(call->run, PRINTING_STEPS);
}

static hone_status call_pow(const builtin_call *call, value *result) {
    return arithmetic_binary(call->run, NODE_POWER, call->arguments, call->arguments + 1, result);
}

static hone_status call_real_pow(const builtin_call *call, value *result) {
    result->kind = VALUE_REAL;
    TRY(value_to_real(call->arguments, &result->real));
    return arithmetic_binary(call->run, NODE_POWER, result, call->arguments + 1, result);
}

static hone_status apply_to_real(double (*function)(double), const value *argument, value *result) {
    double real = 0;
    TRY(value_to_real(argument, &real));
    *result = value_of_real(function(real));
    if ((isnan(result->real) && !isnan(real)) || (isinf(result->real) && isfinite(real))) {
        char digits[NUMBER_TEXT_BYTES];
        number_format_real(real, digits);
        return FAIL(HONE_ERROR_INPUT, "there is no finite result for %s", digits);
    }
    return HONE_OK;
}

/* Only log takes a second argument: its base. */
static hone_status call_on_real(const builtin_call *call, value *result) {
    TRY(apply_to_real(call->function->on_real, call->arguments, result));
    if (call->count == 1) {
        return HONE_OK;
    }
    value divisor;
    TRY(apply_to_real(call->function->on_real, &call->arguments[1], &divisor));
    return arithmetic_binary(call->run, NODE_DIVIDE, result, &divisor, result);
}

static hone_status call_gcd(const builtin_call *call, value *result) {
    uint64_t divisor = 0;
    for (size_t i = 0; i < call->count; i++) {
        int64_t integer = 0;
        TRY(sequence_integer(&call->arguments[i], &integer));
        for (uint64_t other = integer < 0 ? 0 - (uint64_t)integer : (uint64_t)integer; other;) {
            const uint64_t rest = divisor % other;
            divisor = other;
            other = rest;
        }
    }
    *result = value_of_integer((int64_t)divisor);
    return divisor <= INT64_MAX ? HONE_OK : FAIL_OVERFLOW();
}

/* Python's own, and then from FIRST_OF_MATH those of its math module. */
static const builtin builtins[] = {
    {"range", 1, 3, .apply = call_range},
    {"list", 0, 1, .apply = items_of},
    {"tuple", 0, 1, .apply = items_of},
    {"set", 0, 1, .apply = call_set},
    {"sorted", 1, 1, .apply = call_sorted},
    {"len", 1, 1, .apply = call_len},
    {"min", 1, SIZE_MAX, call_extreme, .operation = NODE_LESS},
    {"max", 1, SIZE_MAX, call_extreme, .operation = NODE_GREATER},
    {"sum", 1, 2, call_reduce, .operation = NODE_ADD},
    {"any", 1, 1, call_any_or_all, .stop = STOP_AT_TRUE},
    {"all", 1, 1, call_any_or_all, .stop = STOP_AT_FALSE},
    {"abs", 1, 1, .apply = call_abs},
    {"int", 1, 1, call_int, .on_real = trunc},
    {"float", 1, 1, .apply = call_float},
    {"bool", 1, 1, .apply = call_bool},
    {"str", 1, 1, .apply = call_str},
    {"round", 1, 2, call_round, .on_real = nearbyint},
    {"pow", 2, 2, .apply = call_pow},

    {"pow", 2, 2, .apply = call_real_pow},
    {"prod", 1, 1, call_reduce, .operation = NODE_MULTIPLY},
    {"gcd", 0, SIZE_MAX, .apply = call_gcd},
    {"ceil", 1, 1, call_to_whole, .on_real = ceil},
    {"floor", 1, 1, call_to_whole, .on_real = floor},
    {"sqrt", 1, 1, call_on_real, .on_real = sqrt},
    {"log", 1, 2, call_on_real, .on_real = log},
    {"log2", 1, 1, call_on_real, .on_real = log2},
    {"exp", 1, 1, call_on_real, .on_real = exp},
    {"sin", 1, 1, call_on_real, .on_real = sin},
    {"cos", 1, 1, call_on_real, .on_real = cos},
};

enum {
    FIRST_OF_MATH = 18
};

hone_status builtin_find(const char *name, bool in_math, const builtin **function) {
    const char *names[COUNT_OF(builtins)];
    size_t count = 0;
    for (size_t i = in_math ? FIRST_OF_MATH : 0; i < COUNT_OF(builtins); i++) {
        if (strcmp(builtins[i].name, name) == 0) {
            *function = &builtins[i];
            return HONE_OK;
        }
        names[count++] = builtins[i].name;
    }
    const char *nearest = string_nearest(name, names, count);
    return FAIL(HONE_ERROR_INPUT, "unknown function %s%.80s%s%s%s", in_math ? "math." : "", name,
                nearest ? "; did you mean " : "", nearest ? nearest : "", nearest ? "?" : "");
}

bool builtin_is_call(const node *tree, const char *name) {
    return tree->kind == NODE_CALL && strcmp(tree->function->name, name) == 0;
}

bool builtin_constant(const char *name, value *constant) {
    static const struct {
        const char *name;
        double real;
    } constants[] = {{"pi", M_PI}, {"e", M_E}, {"inf", INFINITY}};
    for (size_t i = 0; i < COUNT_OF(constants); i++) {
        if (strcmp(constants[i].name, name) == 0) {
            *constant = value_of_real(constants[i].real);
            return true;
        }
    }
    return false;
}
