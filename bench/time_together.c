/* Times configurations of one problem in turn, by the host's clock and apart from the tuner's own
 * sampling. Prints one median in milliseconds a line.
 *
 *   time_together PROBLEM DEVICE SIZE CONFIG... */
#include "base/clock.h"
#include "measure/timing_samples.h"
#include "measure/trial.h"

#include <stdio.h>
#include <stdlib.h>

enum {
    ROUNDS = 31
};

static const double BATCH_SECONDS = 0.02;

static void need(hone_status status) {
    if (status != HONE_OK) {
        fprintf(stderr, "time_together: %s\n", hone_error_message());
        exit(1);
    }
}

static double launch_ms(test_harness *harness, const loaded_candidate *candidate, size_t launches) {
    const double start = clock_seconds();
    for (size_t i = 0; i < launches; i++) {
        need(harness_launch(harness, candidate));
    }
    need(hone_queue_finish(harness->queue));
    return (clock_seconds() - start) * 1e3 / (double)launches;
}

int main(int count, char **words) {
    if (count < 5 || count > 4 + MAX_FINALISTS) {
        fprintf(stderr, "usage: time_together PROBLEM DEVICE SIZE CONFIG...\n");
        return 2;
    }
    static hone_problem *problem;
    static instance *sized;
    static workload data;
    static test_harness harness;
    static launch_spec launch_specs[MAX_FINALISTS];
    static loaded_candidate candidates[MAX_FINALISTS];
    static timing samples[MAX_FINALISTS];
    const hone_device *device = NULL;
    shape size;
    need(hone_problem_load(words[1], NULL, &problem));
    need(problem_find_device(problem, words[2], &device));
    need(problem_parse_size(problem, words[3], &size));
    need(instance_create(problem, &size, device, NULL, 0, &sized));
    need(workload_create(sized, NULL, device, false, false, &data));
    need(harness_open(&harness, device, &data));

    const size_t entrants = (size_t)count - 4;
    for (size_t i = 0; i < entrants; i++) {
        hone_config *config = NULL;
        need(hone_config_parse(words[4 + i], &config));
        need(instance_launch_spec(sized, config, hone_device_backend(device), &launch_specs[i]));
        hone_config_release(config);
        candidates[i].spec = &launch_specs[i];
        need(program_build(harness.queue, &launch_specs[i].recipe, NULL, &candidates[i].program));
        need(harness_load(&harness, &candidates[i]));
        need(harness_reset(&harness, &candidates[i]));
        launch_ms(&harness, &candidates[i], 2);
    }
    const size_t launches = 1 + (size_t)(BATCH_SECONDS * 1e3 / launch_ms(&harness, candidates, 3));
    for (size_t step = 0; step < ROUNDS * entrants; step++) {
        const size_t i = (step + step / entrants) % entrants;
        timing_add(&samples[i], launch_ms(&harness, &candidates[i], launches));
    }
    for (size_t i = 0; i < entrants; i++) {
        printf("%.6f\n", timing_median(&samples[i]));
    }
    return 0;
}
