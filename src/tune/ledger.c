#include "tune/ledger.h"

#include "base/array.h"
#include "db/store.h"

#include <stdlib.h>
#include <string.h>

hone_status ledger_put(ledger *book, size_t index, const hone_config *config,
                       const db_record *record) {
    TRY(ARRAY_RESERVE(book->records, book->record_capacity, index + 1));
    TRY(ARRAY_RESERVE(book->configs, book->config_capacity, index + 1));
    db_record kept = *record;
    kept.config = "";
    TRY(record_copy(&kept, &book->strings, &kept));
    if (index == book->count) {
        book->configs[book->count++] = hone_config_retain(config);
    }
    kept.config = hone_config_text(book->configs[index]);
    book->records[index] = kept;
    return HONE_OK;
}

size_t ledger_find(const ledger *book, const hone_config *config) {
    size_t index = 0;
    while (index < book->count &&
           strcmp(book->records[index].config, hone_config_text(config)) != 0) {
        index++;
    }
    return index;
}

size_t ledger_winner(const ledger *book) {
    const db_record *winner = db_winner(book->records, book->count);
    return winner ? (size_t)(winner - book->records) : book->count;
}

void ledger_free(ledger *book) {
    for (size_t i = 0; i < book->count; i++) {
        hone_config_release(book->configs[i]);
    }
    free(book->records);
    free(book->configs);
    arena_free(&book->strings);
    *book = (ledger){0};
}
