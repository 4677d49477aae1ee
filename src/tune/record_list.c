#include "tune/record_list.h"

#include "base/array.h"

#include <stdlib.h>
#include <string.h>

hone_status record_list_put(record_list *tried, size_t index, const hone_config *config,
                            const db_record *record) {
    TRY(ARRAY_RESERVE(tried->records, tried->record_capacity, index + 1));
    TRY(ARRAY_RESERVE(tried->configs, tried->config_capacity, index + 1));
    db_record kept = *record;
    kept.config = "";
    TRY(record_copy(&kept, &tried->strings, &kept));
    if (index == tried->count) {
        tried->configs[tried->count++] = hone_config_retain(config);
    }
    kept.config = hone_config_text(tried->configs[index]);
    tried->records[index] = kept;
    return HONE_OK;
}

size_t record_list_find(const record_list *tried, const hone_config *config) {
    size_t index = 0;
    while (index < tried->count &&
           strcmp(tried->records[index].config, hone_config_text(config)) != 0) {
        index++;
    }
    return index;
}

size_t record_list_winner(const record_list *tried) {
    const db_record *winner = db_winner(tried->records, tried->count);
    return winner ? (size_t)(winner - tried->records) : tried->count;
}

void record_list_free(record_list *tried) {
    for (size_t i = 0; i < tried->count; i++) {
        hone_config_release(tried->configs[i]);
    }
    free(tried->records);
    free(tried->configs);
    arena_free(&tried->strings);
    *tried = (record_list){0};
}
