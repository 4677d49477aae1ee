/* A C header that answers lookups by itself. Its code is c_header.h.in, in which @p stands for the
 * prefix, @P for that in capitals, @rules for c_header_rules.h.in, and @tables and @rule_tables
 * for what is made here. */
#include "formats/export.h"

#include "base/embedded.h"
#include "base/number.h"
#include "formats/c_header_rules.h"
#include "lookup/fallback_levels.h"
#include "lookup/portfolio_snapshot.h"
#include "space/config.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

_Static_assert(SHAPE_MAX_RANK == 8, "the template's sizes hold 8 extents");

/* Hardware, sizes and configurations are many rows' alike, so each is written once. */
typedef struct header_tables {
    const export_request *request;
    string_set hardware, sizes, configs;
    text kernels, rows, exclusions, portfolios, item;
    rule_tables rules;
    size_t row_count, exclusion_count;
} header_tables;

/* A question mark could start a trigraph, and an at sign is the template's. */
static void put_string(text *out, const char *string) {
    text_append(out, "\"");
    for (const unsigned char *at = (const unsigned char *)string; *at; at++) {
        if (*at < ' ' || *at > '~' || strchr("\"\\?@", *at)) {
            text_format(out, "\\%03o", *at);
        } else {
            text_append_bytes(out, at, 1);
        }
    }
    text_append(out, "\"");
}

static void put_strings(text *out, const char *const *strings, size_t count) {
    for (size_t i = 0; i < count; i++) {
        text_append(out, i > 0 ? ", " : "");
        put_string(out, strings[i]);
    }
}

static hone_status share_item(header_tables *made, string_set *set, size_t *index) {
    TRY(text_status(&made->item));
    TRY(string_set_add(set, text_string(&made->item), index));
    text_clear(&made->item);
    return HONE_OK;
}

/* The fields of a default's device are keys already. */
static hone_status share_hardware(header_tables *made, const device_identity *device,
                                  size_t *index) {
    device_keys keys;
    device_keys_make(device, &keys);
    const bool own = *keys.name;
    const char *const names[] = {device->name,
                                 keys.name,
                                 own ? keys.vendor : device->vendor,
                                 own ? keys.type : device->type,
                                 own ? keys.architecture : device->architecture,
                                 device->backend};
    put_strings(&made->item, names, sizeof names / sizeof *names);
    return share_item(made, &made->hardware, index);
}

static hone_status share_size(header_tables *made, const shape *size, size_t *index) {
    text_format(&made->item, "%zu, {", size->rank);
    for (size_t i = 0; i == 0 || i < size->rank; i++) {
        text_format(&made->item, "%s%" PRId64, i > 0 ? ", " : "", size->extent[i]);
    }
    text_append(&made->item, "}");
    return share_item(made, &made->sizes, index);
}

static hone_status add_row(header_tables *made, const snapshot_row *row,
                           const exclusion_list *exclusions) {
    size_t hardware = 0;
    size_t size = 0;
    size_t config = 0;
    for (size_t i = 0; i < row->exclusion_count; i++) {
        const exclusion *rule = &exclusions->items[row->first_exclusion + i];
        TRY(share_hardware(made, &rule->device, &hardware));
        TRY(share_size(made, &rule->size, &size));
        text_format(&made->exclusions, "    {%zu, %zu, '%c'},\n", hardware, size,
                    rule->kind == EXCLUSION_ALL_SIZES  ? '*'
                    : rule->kind == EXCLUSION_ONE_SIZE ? '+'
                                                       : '-');
    }
    TRY(share_hardware(made, &row->device, &hardware));
    TRY(share_size(made, &row->size, &size));
    TRY(string_set_add(&made->configs, row->config, &config));
    text_format(&made->rows, "    {%zu, %zu, %zu, %zu, %zu, %zu, %d, %d},\n", hardware, size,
                config, row->precedence, row->exclusion_count > 0 ? made->exclusion_count : 0,
                row->exclusion_count, (int)row->level, row->stale);
    made->exclusion_count += row->exclusion_count;
    made->row_count++;
    return HONE_OK;
}

/* A filter on the device leaves the defaults, for all the devices that it drops. */
static bool is_wanted(const db_filter *filter, const snapshot_row *row) {
    const db_series series = {row->kernel, row->variant, .device = row->device};
    return db_filter_passes(
        row->level == HONE_MATCH_DEVICE ? filter : &(db_filter){.variant = filter->variant},
        &series);
}

static hone_status add_answers(header_tables *made, const lookup_snapshot *table) {
    size_t first_row = made->row_count;
    for (size_t i = 0; i < table->count; i++) {
        const snapshot_row *row = &table->rows[i];
        if (is_wanted(&made->request->filter, row)) {
            TRY(add_row(made, row, &table->exclusions));
        }
        const bool last = i + 1 == table->count || strcmp(row->variant, row[1].variant) != 0;
        if (last && made->row_count > first_row) {
            text_append(&made->kernels, "    {");
            put_strings(&made->kernels, (const char *const[]){row->kernel, row->variant}, 2);
            text_format(&made->kernels, ", %zu, %zu},\n", first_row, made->row_count - first_row);
            first_row = made->row_count;
        }
    }
    return HONE_OK;
}

static hone_status add_portfolio_level(header_tables *made, const portfolio_snapshot *one,
                                       const snapshot_row *rows, size_t first_model) {
    const portfolio *folio = one->folio;
    unsigned categorical = 0;
    unsigned long answering = 0;
    const size_t first_row = made->row_count;
    for (size_t e = 0; e < folio->low.rank; e++) {
        categorical |= (unsigned)folio->categorical[e] << e;
    }
    for (size_t i = 0; i < folio->count; i++) {
        snapshot_row row = rows[i];
        answering |= (unsigned long)(row.config != NULL) << i;
        row.config = hone_config_text(folio->members[i].config);
        TRY(add_row(made, &row, &one->exclusions));
    }
    size_t size = 0;
    TRY(share_size(made, &folio->low, &size));
    text_append(&made->portfolios, "    {");
    put_strings(&made->portfolios, (const char *const[]){rows->kernel, rows->variant}, 2);
    text_format(&made->portfolios, ", %zu, %u, %zu, %d, %zu, %zu, %zu, 0x%lxUL},\n", size,
                categorical, folio->units, one->standing, first_row, first_model, folio->count,
                answering);
    return HONE_OK;
}

static hone_status add_portfolio(const portfolio_snapshot *one, void *context) {
    header_tables *made = context;
    const size_t first_model = made->rules.model_count;
    bool wanted = false;
    for (size_t level = 0; level < one->levels; level++) {
        if (is_wanted(&made->request->filter, one->rows[level])) {
            TRY(add_portfolio_level(made, one, one->rows[level], first_model));
            wanted = true;
        }
    }
    for (size_t i = 0; wanted && i < one->folio->count; i++) {
        rule_tables_add(&made->rules, &one->folio->members[i].model);
    }
    return HONE_OK;
}

/* A kernel may have nothing but portfolios. */
static hone_status list_kernels(const export_request *request, string_set *kernels) {
    if (request->filter.kernel) {
        return string_set_add(kernels, request->filter.kernel, NULL);
    }
    TRY(db_list_names(request->db, NULL, false, kernels));
    hone_status status = HONE_OK;
    for (size_t i = 0, stored = kernels->count; status == HONE_OK && i < stored; i++) {
        const char *name = kernels->strings[i];
        if (kernel_has_suffix(name, DB_PORTFOLIO_SUFFIX)) {
            char *plain = strndup(name, strlen(name) - strlen(DB_PORTFOLIO_SUFFIX));
            status = plain ? string_set_add(kernels, plain, NULL) : FAIL_MEMORY();
            free(plain);
        }
    }
    return status;
}

/* Shipped results lie beneath the user's, as in a lookup, but bring no kernels of their own. */
static hone_status add_kernels(header_tables *made) {
    const export_request *request = made->request;
    string_set kernels = {0};
    hone_status status = list_kernels(request, &kernels);
    for (size_t i = 0; status == HONE_OK && i < kernels.count; i++) {
        lookup_snapshot table = {0};
        status = snapshot_take_with_fallbacks(request->db, kernels.strings[i], &table);
        status = status == HONE_OK ? add_answers(made, &table) : status;
        snapshot_free(&table);
        if (status == HONE_OK) {
            status = portfolio_snapshot_visit(request->db, kernels.strings[i], add_portfolio, made);
        }
    }
    string_set_free(&kernels);
    return status;
}

static void put_words(text *out, const char *name, const char *const *words) {
    text_format(out, "static const char *const @p_%s_[] = {", name);
    for (; *words; words++) {
        put_string(out, *words);
        text_append(out, ", ");
    }
    text_append(out, "NULL};\n");
}

static void put_name_rules(text *out) {
    text_format(out, "enum { @P_KEY_BYTES_ = %d, @P_CUT_LENGTH_ = %d };\n", KEY_BYTES,
                CUT_NAME_LENGTH);
    const char *backends[MAX_BACKENDS + 1] = {0};
    for (size_t i = 0; backend_at(i); i++) {
        backends[i] = backend_at(i)->name;
    }
    put_words(out, "backends", backends);
    put_words(out, "marks", name_marks);
    put_words(out, "driver_prefixes", name_driver_prefixes);
    put_words(out, "vendor_prefixes", name_vendor_prefixes);
    text_append(out, "static const char *const @p_vendor_words_[] = {\n");
    for (const vendor_word *rule = name_vendor_words; rule->word; rule++) {
        text_append(out, "    ");
        put_strings(out, (const char *const[]){rule->word, rule->vendor}, 2);
        text_append(out, ",\n");
    }
    text_append(out, "    NULL};\n");
}

static void put_table(text *out, const char *type, const char *name, const text *rows,
                      const char *blank) {
    text_format(out, "\nstatic const @p_%s @p_%s_table_[] = {\n", type, name);
    text_append(out, text_string(rows));
    text_format(out, "    {%s}};\n", blank);
    out->failed = out->failed || rows->failed;
}

static void put_shared(text *out, const char *type, const char *name, const string_set *items,
                       const char *blank) {
    text rows = {0};
    for (size_t i = 0; i < items->count; i++) {
        text_format(&rows, "    {%s},\n", items->strings[i]);
    }
    put_table(out, type, name, &rows, blank);
    text_free(&rows);
}

static void put_params(text *out, const hone_config *config) {
    text_append(out, "   ");
    for (size_t i = 0; i < hone_config_count(config); i++) {
        const char *const pair[] = {hone_config_name(config, i), config_value_at(config, i)};
        int64_t integer = 0;
        const bool is_integer = number_parse_integer(pair[1], &integer);
        text_append(out, " {");
        put_strings(out, pair, 2);
        /* C has no literal for the least integer. */
        const bool least = is_integer && integer == INT64_MIN;
        text_format(out, ", %d, %" PRId64 "%s},", is_integer, is_integer ? integer + least : 0,
                    least ? " - 1" : "");
    }
    text_append(out, "\n");
}

static hone_status put_configs(text *out, const string_set *spellings) {
    text configs = {0};
    text params = {0};
    size_t first_param = 0;
    hone_status status = HONE_OK;
    for (size_t i = 0; status == HONE_OK && i < spellings->count; i++) {
        hone_config *config = NULL;
        status = hone_config_parse(spellings->strings[i], &config);
        put_params(&params, config);
        text_append(&configs, "    {");
        put_string(&configs, spellings->strings[i]);
        text_format(&configs, ", %zu, %zu},\n", first_param, hone_config_count(config));
        first_param += hone_config_count(config);
        hone_config_release(config);
    }
    put_table(out, "param", "param", &params, "NULL, NULL, 0, 0");
    put_table(out, "config_", "config", &configs, "NULL, 0, 0");
    text_free(&configs);
    text_free(&params);
    return status;
}

static hone_status put_tables(header_tables *made, text *out) {
    TRY(add_kernels(made));
    put_name_rules(out);
    TRY(put_configs(out, &made->configs));
    put_shared(out, "hardware_", "hardware", &made->hardware, "\"\", \"\", \"\", \"\", \"\", \"\"");
    put_shared(out, "size_", "size", &made->sizes, "0, {0}");
    put_table(out, "exclusion_", "exclusion", &made->exclusions, "0, 0, 0");
    put_table(out, "row_", "row", &made->rows, "0, 0, 0, 0, 0, 0, 0, 0");
    put_table(out, "kernel_", "kernel", &made->kernels, "NULL, NULL, 0, 0");
    return text_status(out);
}

static hone_status put_rule_tables(const header_tables *made, text *out) {
    put_table(out, "term_", "term", &made->rules.terms, "0, 0, 0, {0}");
    put_table(out, "step_", "step", &made->rules.steps, "0, 0, 0");
    put_table(out, "model_", "model", &made->rules.models,
              "0, 0, 0, 0, 0, 0, {{0, 0}}, {0, 0, 0, 0, 0, 0, 0}");
    put_table(out, "portfolio_", "portfolio", &made->portfolios,
              "NULL, NULL, 0, 0, 0, 0, 0, 0, 0, 0");
    return text_status(out);
}

/* A list of them ends with a NULL mark. */
typedef struct template_part {
    const char *mark, *content;
} template_part;

static void expand(const char *at, const template_part *parts, const export_request *request) {
    while (*at) {
        const size_t plain = strcspn(at, "@");
        fwrite(at, 1, plain, request->out);
        at += plain;
        const template_part *part = parts;
        while (part->mark && !string_starts(at, part->mark)) {
            part++;
        }
        if (part->mark) {
            expand(part->content, parts, request);
            at += strlen(part->mark);
        } else if (*at) {
            for (const char *letter = request->prefix; *letter; letter++) {
                const bool raise = at[1] == 'P' && *letter >= 'a' && *letter <= 'z';
                fputc(raise ? *letter - 'a' + 'A' : *letter, request->out);
            }
            at += 2;
        }
    }
}

hone_status export_c_header(const export_request *request) {
    if (!string_is_identifier(request->prefix)) {
        return FAIL(HONE_ERROR_ARGUMENT, "the prefix \"%s\" is not a name in C", request->prefix);
    }
    const char *pattern = embedded_content(embedded_files, "src/formats/c_header.h.in");
    const char *rules = embedded_content(embedded_files, "src/formats/c_header_rules.h.in");
    REQUIRE(pattern != NULL && rules != NULL);
    header_tables made = {.request = request};
    text code = {0};
    text rule_code = {0};
    hone_status status = put_tables(&made, &code);
    status = status == HONE_OK ? put_rule_tables(&made, &rule_code) : status;
    if (status == HONE_OK) {
        const template_part parts[] = {{"@tables", text_string(&code)},
                                       {"@rules\n", rules},
                                       {"@rule_tables", text_string(&rule_code)},
                                       {0}};
        expand(pattern, parts, request);
    }
    string_set_free(&made.hardware);
    string_set_free(&made.sizes);
    string_set_free(&made.configs);
    text_free(&made.kernels);
    text_free(&made.rows);
    text_free(&made.exclusions);
    text_free(&made.item);
    text_free(&made.portfolios);
    rule_tables_free(&made.rules);
    text_free(&code);
    text_free(&rule_code);
    return status;
}
