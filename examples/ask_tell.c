/* Tunes what is no kernel at all: the block sizes of a transpose on the CPU. Hone chooses the
 * configurations, and the program measures them. */
#include <hone/hone.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

enum {
    SIDE = 1024
};
float from[SIDE][SIDE], to[SIDE][SIDE];

static void check(hone_status status) {
    if (status != HONE_OK) {
        fprintf(stderr, "%s\n", hone_error_message());
        exit(1);
    }
}

static double transpose_ms(int64_t rows, int64_t columns) {
    const clock_t start = clock();
    for (int64_t top = 0; top < SIDE; top += rows) {
        for (int64_t left = 0; left < SIDE; left += columns) {
            for (int64_t y = top; y < top + rows; y++) {
                for (int64_t x = left; x < left + columns; x++) {
                    to[x][y] = from[y][x];
                }
            }
        }
    }
    return 1e3 * (double)(clock() - start) / CLOCKS_PER_SEC;
}

int main(void) {
    hone_space *space = NULL;
    hone_search *search = NULL;
    hone_config *config = NULL;
    check(hone_space_create(&space));
    check(hone_space_add_parameter(space, "ROWS", "[2**i for i in range(11)]"));
    check(hone_space_add_parameter(space, "COLUMNS", "[2**i for i in range(11)]"));
    check(hone_space_add_condition(space, "16 <= ROWS * COLUMNS <= 65536"));
    check(hone_search_create(space, &search));
    check(hone_search_set_budget(search, 30));

    transpose_ms(SIDE, SIDE); /* to warm up */
    for (check(hone_search_ask(search, &config)); config; check(hone_search_ask(search, &config))) {
        int64_t rows = 0, columns = 0;
        check(hone_config_integer(config, "ROWS", &rows));
        check(hone_config_integer(config, "COLUMNS", &columns));
        check(hone_search_tell(search, config, transpose_ms(rows, columns)));
        hone_config_release(config);
    }

    double milliseconds = 0;
    check(hone_search_best(search, &config, &milliseconds));
    printf("%s: %.2f ms\n", hone_config_text(config), milliseconds);
    hone_config_release(config);
    hone_search_release(search);
    hone_space_release(space);
    return 0;
}
