/* The choice between host and device, over programs on simulated machines. */
#include "support/support.h"

#include "base/random.h"
#include "compat/cblas/crossover.h"

#include <math.h>

typedef struct machine {
    double host_rate, device_rate, copy_rate, open_seconds;
} machine;

static double on_device(const machine *on, crossover_size size) {
    return 1e-4 + size.work / on->device_rate + size.elements / on->copy_rate;
}

/* One process's time, over that on the host alone. A probe is charged two whole calls on the
 * device, up to twice the host's time. */
static double run(const machine *on, crossover_table *table, const crossover_size *sizes,
                  size_t kinds, int calls, random_state *random) {
    crossover_budget budget = {0};
    double spent = 0, alone = 0;
    for (int i = 0; i < calls; i++) {
        const crossover_size size = sizes[random_below(random, kinds)];
        const double host = size.work / on->host_rate, device = on_device(on, size);
        crossover_choice choice =
            crossover_choose(table, &budget, size, spent, random_unit(random));
        double cost = 0;
        if (choice != CROSSOVER_HOST && !budget.is_open) {
            cost = table->open_seconds = (float)on->open_seconds;
            budget.is_open = true;
        }
        if (choice == CROSSOVER_PROBE) {
            cost += 2 * fmin(device, host);
            crossover_record(table, &budget, size, choice, device);
            choice = crossover_is_gain(host, device) ? CROSSOVER_DEVICE : CROSSOVER_HOST;
        }
        budget.allowance -= cost;
        const double seconds = choice == CROSSOVER_HOST ? host : device;
        crossover_record(table, &budget, size, choice, seconds);
        spent += cost + seconds;
        alone += host;
    }
    return spent / alone;
}

static crossover_size product(double m, double n, double k) {
    return (crossover_size){m * n * k, m * n + n * k + m * k};
}

static double between(random_state *random, double least, double most) {
    return least * pow(most / least, random_unit(random));
}

static void once_a_machine_is_known_no_program_loses_a_tenth(void **state) {
    (void)state;
    random_state random = {1};
    for (int round = 0; round < 300; round++) {
        const machine on = {between(&random, 1e10, 1e12), between(&random, 1e9, 3e13),
                            between(&random, 1e8, 3e9), between(&random, 0.05, 3)};
        crossover_size sizes[4];
        for (size_t i = 0; i < 4; i++) {
            sizes[i] = product(between(&random, 512, 8192), between(&random, 512, 8192),
                               between(&random, 32, 8192));
        }
        crossover_table table = {0};
        run(&on, &table, sizes, 4, 3000, &random);
        assert_true(crossover_is_valid(&table));
        for (int calls = 1; calls <= 1000 && table.open_seconds > 0; calls *= 10) {
            assert_true(run(&on, &table, sizes, 4, calls, &random) <= 1.1);
        }
    }
}

static void a_known_gain_is_taken_at_once_and_a_lost_one_given_up(void **state) {
    (void)state;
    random_state random = {2};
    const machine idle = {3e11, 2e13, 1e9, 0.5}, busy = {3e11, 1e11, 1e9, 0.5};
    const crossover_size large = product(8192, 8192, 8192), small = product(2048, 2048, 2048);
    crossover_table table = {0};
    assert_true(run(&idle, &table, &small, 1, 10, &random) == 1); /* too short to measure */
    assert_true(run(&idle, &table, &large, 1, 20, &random) < 0.25);
    assert_true(run(&idle, &table, &large, 1, 1, &random) < 0.5);
    assert_true(run(&idle, &table, &small, 1, 10, &random) == 1); /* too short to open */
    assert_true(run(&busy, &table, &large, 1, 100, &random) < 1.1);
    assert_true(run(&idle, &table, &large, 1, 3000, &random) < 0.5);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(once_a_machine_is_known_no_program_loses_a_tenth),
        cmocka_unit_test(a_known_gain_is_taken_at_once_and_a_lost_one_given_up)};
    return RUN_TESTS(tests);
}
