#include "expr/arithmetic.h"

#include "expr/sequence.h"

#include <math.h>
#include <string.h>

static hone_status divided_by_zero(evaluation *run) {
    run->divided_by_zero = true;
    run->located = run->quiet;
    return run->quiet ? HONE_ERROR_INPUT : FAIL(HONE_ERROR_INPUT, "division by zero");
}

static hone_status mismatch(node_kind kind, const value *a, const value *b) {
    return FAIL(HONE_ERROR_INPUT, "\"%s\" does not apply to %s and %s", syntax_symbol(kind),
                value_kind_name(a), value_kind_name(b));
}

static hone_status real_power(evaluation *run, double base, double exponent, value *result) {
    const bool finite = isfinite(base) && isfinite(exponent);
    if (finite && base == 0 && exponent < 0) {
        return divided_by_zero(run);
    }
    *result = value_of_real(pow(base, exponent));
    if (finite && !isfinite(result->real)) {
        return FAIL(HONE_ERROR_INPUT, "the power is %s",
                    isnan(result->real) ? "a complex number" : "too large for a float");
    }
    return HONE_OK;
}

/* The remainder takes the divisor's sign, and the quotient agrees with that remainder. */
static double real_floor_division(node_kind kind, double a, double b) {
    const double truncated = fmod(a, b);
    const bool wraps = truncated != 0 && (truncated < 0) != (b < 0);
    if (kind == NODE_MODULO) {
        return truncated == 0 ? copysign(0, b) : wraps ? truncated + b : truncated;
    }
    const double quotient = (a - truncated) / b - wraps;
    const double below = floor(quotient);
    return quotient == 0 ? copysign(0, a / b) : quotient - below > 0.5 ? below + 1 : below;
}

static hone_status on_reals(evaluation *run, node_kind kind, double a, double b, value *result) {
    if (kind == NODE_POWER) {
        return real_power(run, a, b, result);
    }
    if (kind <= NODE_MULTIPLY) {
        *result = value_of_real(arithmetic_quick_real(kind, a, b));
        return HONE_OK;
    }
    if (b == 0) {
        return divided_by_zero(run);
    }
    *result = value_of_real(kind == NODE_DIVIDE ? a / b : real_floor_division(kind, a, b));
    return HONE_OK;
}

static bool integer_power(int64_t base, int64_t exponent, int64_t *power) {
    *power = 1;
    for (; exponent > 0; exponent /= 2) {
        if ((exponent % 2 == 1 && __builtin_mul_overflow(*power, base, power)) ||
            (exponent > 1 && __builtin_mul_overflow(base, base, &base))) {
            return false;
        }
    }
    return true;
}

static bool integer_floor_division(node_kind kind, int64_t a, int64_t b, int64_t *result) {
    if (b == -1) {
        return !__builtin_mul_overflow(a, kind == NODE_MODULO ? 0 : -1, result);
    }
    const bool wraps = a % b != 0 && (a < 0) != (b < 0);
    *result = kind == NODE_MODULO ? a % b + (wraps ? b : 0) : a / b - wraps;
    return true;
}

/* False on overflow. */
static bool integer_result(node_kind kind, int64_t a, int64_t b, int64_t *result) {
    switch (kind) {
    case NODE_FLOOR_DIVIDE:
    case NODE_MODULO:
        return integer_floor_division(kind, a, b, result);
    case NODE_POWER:
        return integer_power(a, b, result);
    case NODE_SHIFT_LEFT:
        *result = 0;
        return a == 0 || (b < 64 && !__builtin_mul_overflow(a, (uint64_t)1 << b, result));
    case NODE_SHIFT_RIGHT:
        *result = a >> (b < 63 ? b : 63);
        return true;
    case NODE_BIT_AND:
    case NODE_BIT_OR:
    case NODE_BIT_XOR:
        *result = kind == NODE_BIT_AND ? a & b : kind == NODE_BIT_OR ? a | b : a ^ b;
        return true;
    default:
        return arithmetic_quick(kind, a, b, result);
    }
}

static bool fits_a_double(int64_t integer) {
    return integer >= -((int64_t)1 << 53) && integer <= (int64_t)1 << 53;
}

static hone_status on_integers(evaluation *run, node_kind kind, int64_t a, int64_t b,
                               value *result) {
    if (b == 0 && kind >= NODE_DIVIDE && kind <= NODE_MODULO) {
        return divided_by_zero(run);
    }
    if (b < 0 && (kind == NODE_SHIFT_LEFT || kind == NODE_SHIFT_RIGHT)) {
        return FAIL(HONE_ERROR_INPUT, "the shift count is negative");
    }
    if (b < 0 && kind == NODE_POWER) {
        return real_power(run, (double)a, (double)b, result);
    }
    if (kind == NODE_DIVIDE) {
        *result = value_of_real(fits_a_double(a) && fits_a_double(b)
                                    ? (double)a / (double)b
                                    : (double)((long double)a / (long double)b));
        return HONE_OK;
    }
    result->kind = VALUE_INTEGER;
    return integer_result(kind, a, b, &result->integer) ? HONE_OK : FAIL_OVERFLOW();
}

hone_status arithmetic_binary(evaluation *run, node_kind kind, const value *a, const value *b,
                              value *result) {
    if (value_is_integer(a) && value_is_integer(b)) {
        const bool logical = kind >= NODE_BIT_AND && a->kind == VALUE_BOOL && b->kind == VALUE_BOOL;
        TRY(on_integers(run, kind, a->integer, b->integer, result));
        if (logical) {
            result->kind = VALUE_BOOL;
        }
        return HONE_OK;
    }
    if (value_is_number(a) && value_is_number(b)) {
        return kind <= NODE_POWER ? on_reals(run, kind, value_real(a), value_real(b), result)
                                  : mismatch(kind, a, b);
    }
    if (kind == NODE_ADD && a->kind == b->kind) {
        const value parts[] = {*a, *b};
        return sequence_join(run, parts, 2, 1, result);
    }
    if (kind == NODE_MULTIPLY && (value_is_integer(a) || value_is_integer(b))) {
        const value part = value_is_integer(a) ? *b : *a;
        const int64_t times = value_is_integer(a) ? a->integer : b->integer;
        return sequence_join(run, &part, 1, times < 0 ? 0 : (uint64_t)times, result);
    }
    return mismatch(kind, a, b);
}

hone_status arithmetic_unary(node_kind kind, const value *a, value *result) {
    if (kind == NODE_NOT) {
        *result = value_of_bool(!value_is_true(a));
    } else if (value_is_integer(a)) {
        const int64_t integer = a->integer;
        if (kind == NODE_NEGATE && integer == INT64_MIN) {
            return FAIL_OVERFLOW();
        }
        *result = value_of_integer(kind == NODE_NEGATE ? -integer
                                   : kind == NODE_PLUS ? integer
                                                       : ~integer);
    } else if (a->kind == VALUE_REAL && kind != NODE_INVERT) {
        *result = value_of_real(kind == NODE_NEGATE ? -a->real : a->real);
    } else {
        return FAIL(HONE_ERROR_INPUT, "\"%c\" does not apply to %s", "-+~"[kind - NODE_NEGATE],
                    value_kind_name(a));
    }
    return HONE_OK;
}

static hone_status contains(const value *whole, const value *part, bool *found) {
    *found = false;
    if (whole->kind == VALUE_STRING && part->kind == VALUE_STRING) {
        *found = strstr(whole->string, part->string) != NULL;
        return HONE_OK;
    }
    if (whole->kind != VALUE_LIST) {
        return mismatch(NODE_IN, part, whole);
    }
    for (size_t i = 0; i < whole->count && !*found; i++) {
        *found = value_equal(&whole->items[i], part);
    }
    return HONE_OK;
}

static hone_status compare_order(evaluation *run, node_kind kind, const value *a, const value *b,
                                 bool *holds) {
    if (value_is_number(a) && value_is_number(b)) {
        *holds = !isnan(value_real(a)) && !isnan(value_real(b)) &&
                 order_satisfies(kind, value_order(a, b));
        return HONE_OK;
    }
    if (a->kind != b->kind) {
        return mismatch(kind, a, b);
    }
    for (size_t i = 0; a->kind == VALUE_LIST && i < a->count && i < b->count; i++) {
        if (!value_equal(&a->items[i], &b->items[i])) {
            return arithmetic_compare(run, kind, &a->items[i], &b->items[i], holds);
        }
    }
    *holds = order_satisfies(kind, value_order(a, b));
    return HONE_OK;
}

hone_status arithmetic_compare(evaluation *run, node_kind kind, const value *a, const value *b,
                               bool *holds) {
    if (kind == NODE_IN_RANGE || kind == NODE_NOT_IN_RANGE) {
        TRY(sequence_range_has(b, a, holds));
        *holds = *holds == (kind == NODE_IN_RANGE);
        return HONE_OK;
    }
    TRY(evaluation_spend_on(run, b));
    if (kind == NODE_IN || kind == NODE_NOT_IN) {
        TRY(contains(b, a, holds));
        *holds = *holds == (kind == NODE_IN);
        return HONE_OK;
    }
    if (kind == NODE_EQUAL || kind == NODE_UNEQUAL) {
        *holds = value_equal(a, b) == (kind == NODE_EQUAL);
        return HONE_OK;
    }
    return compare_order(run, kind, a, b, holds);
}
