/* The sweep, on simulated devices. */
#include "support/support.h"

#include "batch/simulated.h"

static sweep_outcome outcome;
static sweep_reading reading;

/* Full at 12 steps, with a loop, and neither noise nor cold clocks. */
static simulated quiet_device(growth kind) {
    return (simulated){.kind = kind,
                       .step = 1280,
                       .capacity = 15360,
                       .iterations = 4095,
                       .latency_ms = 0.005,
                       .warming_ms = 1};
}

static void sweep(const sweep_job *job, const sweep_limits *limits) {
    assert_ok(sweep_run(job, limits, &outcome));
    sweep_read(&outcome.curve, limits->tolerance, &reading);
}

static void sweep_device(simulated *device, const sweep_limits *limits) {
    const sweep_job job = simulated_job(device);
    sweep(&job, limits ? limits : &(sweep_limits)SWEEP_DEFAULT_LIMITS);
}

static uint64_t size_at(size_t index) {
    return outcome.curve.points[index].items;
}

static uint64_t largest_size(void) {
    return size_at(outcome.curve.count - 1);
}

static void noisy_devices_with_cold_clocks_get_a_good_peak(void **state) {
    (void)state;
    simulated_score score = {0};
    for (uint64_t seed = 0; seed < 100; seed++) {
        simulated device = simulated_draw((growth)(seed % GROWTH_COUNT), seed % 2, seed);
        assert_ok(simulated_judge(&device, &score));
    }
    assert_in_range(score.good, 95, 100);
    assert_int_equal(score.over_cap, 0);
}

static void the_knee_is_found_between_doublings(void **state) {
    (void)state;
    for (uint64_t steps = 1; steps <= 40; steps++) {
        simulated device = quiet_device(GROWTH_STAIRS);
        device.capacity = steps * device.step;
        sweep_device(&device, NULL);
        assert_int_equal(size_at(reading.knee), device.capacity);
        assert_int_equal(size_at(reading.peak), device.capacity);
        assert_true(reading.saturated);
        assert_int_equal(outcome.stopped, SWEEP_STOP_PLATEAU);
        assert_true(device.largest_items <= 40 * device.capacity);
    }
}

static void the_loop_is_sampled_and_extrapolated(void **state) {
    (void)state;
    simulated device = quiet_device(GROWTH_ROUNDED);
    device.iterations = 10000000;
    sweep_device(&device, NULL);
    assert_true(device.busy_ms < 1000);
    const sweep_point *peak = &outcome.curve.points[reading.peak];
    const sweep_job job = simulated_job(&device);
    double ms = 0;
    double longest = 0;
    device.calls = 0;
    assert_ok(sweep_run_whole(&job, peak->items, sweep_iterations_within(200, peak->iteration_ms),
                              200, &ms, &longest));
    assert_true(ms > 100000 && fabs(ms / peak->ms - 1) < 0.001);
    assert_int_equal(device.calls, peak->launches + 4);
    assert_true(longest > 100 && longest < 200);
}

static void the_tolerance_moves_the_peak(void **state) {
    (void)state;
    sweep_limits limits = SWEEP_DEFAULT_LIMITS;
    const double tolerances[] = {0.02, 0.05, 0.25};
    for (size_t i = 0; i < 3; i++) {
        simulated device = quiet_device(GROWTH_GRADUAL);
        limits.tolerance = tolerances[i];
        sweep_device(&device, &limits);
        const double shortfall = 1 - simulated_true_rate(&device, size_at(reading.peak)) /
                                         simulated_solve(&device).best_rate;
        assert_true(shortfall > 0.6 * tolerances[i] && shortfall < 1.3 * tolerances[i]);
    }
}

static void cold_clocks_and_stalls_change_no_choice(void **state) {
    (void)state;
    for (uint64_t seed = 0; seed < 60; seed++) {
        simulated device = quiet_device(GROWTH_STAIRS);
        device.random = (random_state){seed};
        device.noise = 0.005;
        device.cold = simulated_between(&device.random, 0.2, 3);
        device.warming_ms = simulated_between(&device.random, 5, 400);
        device.stalls = seed % 2 ? 0.005 : 0;
        sweep_device(&device, NULL);
        assert_int_equal(size_at(reading.knee), device.capacity);
        assert_int_equal(size_at(reading.peak), device.capacity);
    }
}

/* Its clocks stay low until it has been given a large batch, so no warm-up can help. */
static hone_status run_lazily(const hone_stage_call *call, double *ms, void *context) {
    const simulated *device = context;
    TRY(simulated_run(call, ms, context));
    *ms *= device->largest_items < 2 * device->capacity ? 2 : 1;
    return HONE_OK;
}

static void going_back_down_corrects_clocks_that_rose_late(void **state) {
    (void)state;
    simulated device = quiet_device(GROWTH_STAIRS);
    sweep_job job = simulated_job(&device);
    job.run = run_lazily;
    sweep(&job, &(sweep_limits)SWEEP_DEFAULT_LIMITS);
    assert_int_equal(size_at(reading.knee), device.capacity);
    assert_true(fabs(reading.rate[0] / simulated_true_rate(&device, device.step) - 1) < 0.01);
}

static double bus_slowdown;

/* Modelled on PBKDF2 on an H200: steady kernels, one slow size, and transfers of 5% of the time
 * that jitter, partly for a while. Growing the buffers takes time too. */
static hone_status run_jittery(const hone_stage_call *call, double *ms, void *context) {
    simulated *device = context;
    const double steps = (double)call->items / (double)device->step;
    const bool transfers = call->stage == 0 || call->stage == 4;
    if (random_unit(&device->random) < 0.02) {
        bus_slowdown = simulated_between(&device->random, 0.8, 1.4);
    }
    *ms = transfers
              ? 0.05 + 0.3 * steps * bus_slowdown * simulated_between(&device->random, 0.75, 1.33)
          : call->stage == 2
              ? 0.015 + 0.0033 * ((double)call->count + 2) * (steps + (steps == 2 ? 0.12 : 0.04))
              : 0.02 + 0.01 * steps;
    device->busy_ms += *ms;
    return HONE_OK;
}

static hone_status prepare_slowly(uint64_t items, double *ms, void *context) {
    simulated *device = context;
    *ms = 0.2 + (items > device->largest_items ? (double)items * 1e-4 : 0);
    device->largest_items = items > device->largest_items ? items : device->largest_items;
    device->busy_ms += *ms;
    return HONE_OK;
}

static void jittery_transfers_do_not_prolong_the_sweep(void **state) {
    (void)state;
    double longest_ms = 0;
    for (uint64_t seed = 0; seed < 100; seed++) {
        simulated device = {.step = 67584, .iterations = 4095, .random = {seed}};
        sweep_job job = simulated_job(&device);
        job.prepare = prepare_slowly;
        job.run = run_jittery;
        bus_slowdown = 1;
        sweep(&job, &(sweep_limits)SWEEP_DEFAULT_LIMITS);
        assert_true(reading.saturated);
        longest_ms = fmax(longest_ms, device.busy_ms);
    }
    assert_true(longest_ms < 2000);
}

static double power;

static hone_status run_steeply(const hone_stage_call *call, double *ms, void *context) {
    simulated *device = context;
    *ms = device->latency_ms * pow((double)call->items / (double)device->step, power);
    device->longest_launch_ms = fmax(device->longest_launch_ms, *ms);
    return HONE_OK;
}

static void a_size_that_would_pass_the_cap_is_never_launched(void **state) {
    (void)state;
    sweep_limits limits = SWEEP_DEFAULT_LIMITS;
    limits.max_launch_ms = 500;
    limits.seconds = 1000;
    random_state random = {1};
    for (int i = 0; i < 200; i++) {
        /* With a power of 5, the size after 300 ms takes 10 s. */
        power = i % 2 ? 5 : simulated_between(&random, 0.3, 3);
        simulated device = quiet_device(GROWTH_SHARP);
        device.latency_ms = i == 1 ? 300.0 / 32 : simulated_between(&random, 0.01, 12);
        sweep_job job = simulated_job(&device);
        job.stages[0].kind = HONE_STAGE_KERNEL;
        job.stage_count = 1;
        job.run = run_steeply;
        sweep(&job, &limits);
        assert_true(device.longest_launch_ms <= 500);
        assert_true(outcome.longest_launch_ms == device.longest_launch_ms);
        assert_true(i != 1 ||
                    (outcome.stopped == SWEEP_STOP_MAX_LAUNCH && outcome.curve.count == 2));
    }
}

/* Its first iteration is free, and from `capacity` on they cost three times as much. */
static hone_status run_unevenly(const hone_stage_call *call, double *ms, void *context) {
    simulated *device = context;
    *ms = 0.001;
    for (uint64_t i = call->first; i < call->first + call->count; i++) {
        *ms += i == 0 ? 0 : device->latency_ms * (i < device->capacity ? 1 : 3);
    }
    device->longest_launch_ms = fmax(device->longest_launch_ms, *ms);
    device->calls += *ms > 20;
    return HONE_OK;
}

static void iterations_of_unequal_cost_keep_the_cap(void **state) {
    (void)state;
    sweep_limits limits = SWEEP_DEFAULT_LIMITS;
    limits.max_launch_ms = 20;
    limits.max_items = 4;
    simulated device = {.step = 1, .capacity = 500, .iterations = 1000, .latency_ms = 1};
    sweep_job job = {{{"loop", HONE_STAGE_LOOP, 1000}},
                     1,
                     1,
                     simulated_prepare,
                     run_unevenly,
                     .context = &device};
    sweep(&job, &limits);
    assert_true(device.longest_launch_ms <= 20);

    /* Nothing foretells the later iterations, but a whole run learns from the first of them. */
    double ms = 0;
    double longest = 0;
    assert_ok(sweep_run_whole(&job, 1, 14, 20, &ms, &longest));
    assert_true(ms > 1999 && ms < 2000);
    assert_in_range(device.calls, 1, 2);
}

static void a_tight_cap_ends_the_sweep_unsaturated(void **state) {
    (void)state;
    sweep_limits limits = SWEEP_DEFAULT_LIMITS;
    simulated device = quiet_device(GROWTH_SHARP);
    limits.max_launch_ms = 0.045;
    sweep_device(&device, &limits);
    assert_int_equal(outcome.stopped, SWEEP_STOP_MAX_LAUNCH);
    assert_false(reading.saturated);

    limits.max_launch_ms = 0.001;
    const sweep_job job = simulated_job(&device);
    assert_fails(sweep_run(&job, &limits, &outcome), HONE_ERROR_NO_RESULT,
                 "even the smallest batch");
}

static struct {
    hone_status status;
    uint64_t from_items;
    bool in_launch, sticks;
    int seen;
} fault;

static hone_status strike(uint64_t items, bool in_launch) {
    if (in_launch == fault.in_launch &&
        (items >= fault.from_items || (fault.sticks && fault.seen))) {
        fault.seen++;
        return FAIL(fault.status, "the driver's words");
    }
    return HONE_OK;
}

static hone_status prepare_faultily(uint64_t items, double *ms, void *context) {
    TRY(strike(items, false));
    return simulated_prepare(items, ms, context);
}

static hone_status run_faultily(const hone_stage_call *call, double *ms, void *context) {
    TRY(call->stage == 2 ? strike(call->items, true) : HONE_OK);
    return simulated_run(call, ms, context);
}

static void running_out_ends_the_sweep_with_the_sizes_before(void **state) {
    (void)state;
    const hone_status statuses[] = {HONE_ERROR_MEMORY, HONE_ERROR_LAUNCH, HONE_ERROR_DEVICE};
    simulated device = quiet_device(GROWTH_SHARP);
    sweep_job job = simulated_job(&device);
    const sweep_limits limits = SWEEP_DEFAULT_LIMITS;
    job.prepare = prepare_faultily;
    job.run = run_faultily;
    for (size_t i = 0; i < 12; i++) {
        fault.status = statuses[i % 3];
        fault.in_launch = i % 2;
        fault.sticks = i >= 6;
        fault.from_items = 10000;
        fault.seen = 0;
        sweep(&job, &limits);
        assert_int_equal(outcome.stopped, i % 3 ? SWEEP_STOP_RESOURCES : SWEEP_STOP_MEMORY);
        assert_contains(outcome.reason, i % 3
                                            ? "out of resources at 10240 items: the driver's words"
                                            : "out of memory at 10240 items: the driver's words");
        assert_int_equal(largest_size(), 5120);
        assert_int_equal(fault.seen, 1 + fault.sticks);
        assert_false(reading.saturated);
    }
    fault.from_items = 0;
    assert_fails(sweep_run(&job, &limits, &outcome), HONE_ERROR_DEVICE, "at 1280 items");
    fault.from_items = 10000;
    fault.seen = 0;
    fault.status = HONE_ERROR_INTERRUPTED;
    assert_fails(sweep_run(&job, &limits, &outcome), HONE_ERROR_INTERRUPTED, "the driver's words");
}

static sweep_job relapsing;

/* After the first crash it crashes at a smaller size too. */
static hone_status run_and_relapse(const hone_stage_call *call, double *ms, void *context) {
    if (call->items >= (fault.seen ? 5120 : 10000)) {
        relapsing.fault = fault.seen++ ? SWEEP_FAULT_TIMEOUT : SWEEP_FAULT_CRASH;
        return FAIL(HONE_ERROR_DEVICE, "fault %d", fault.seen);
    }
    return simulated_run(call, ms, context);
}

static void no_size_that_has_had_a_fault_is_kept(void **state) {
    (void)state;
    simulated device = quiet_device(GROWTH_SHARP);
    relapsing = simulated_job(&device);
    relapsing.run = run_and_relapse;
    fault.seen = 0;
    sweep(&relapsing, &(sweep_limits)SWEEP_DEFAULT_LIMITS);
    assert_int_equal(outcome.stopped, SWEEP_STOP_TIMEOUT);
    assert_string_equal(outcome.reason, "at 5120 items: fault 2");
    assert_int_equal(largest_size(), 2560);
}

static void limits_on_items_and_time_are_kept_and_named(void **state) {
    (void)state;
    sweep_limits limits = SWEEP_DEFAULT_LIMITS;
    simulated device = quiet_device(GROWTH_GRADUAL);
    limits.max_items = 30000;
    sweep_device(&device, &limits);
    assert_int_equal(outcome.stopped, SWEEP_STOP_MAX_ITEMS);
    assert_int_equal(device.largest_items, 23 * device.step);
    assert_false(reading.saturated);

    limits = (sweep_limits)SWEEP_DEFAULT_LIMITS;
    for (int i = 0; i < 20; i++) {
        device = quiet_device(GROWTH_GRADUAL);
        device.noise = 0.1;
        limits.seconds = 0.02 * pow(1.3, i);
        sweep_device(&device, &limits);
        assert_true(device.busy_ms < 1200 * limits.seconds);
        assert_true(i > 0 || outcome.stopped == SWEEP_STOP_TIME);
    }

    device.calls = 0;
    sweep_job distant = simulated_job(&device);
    distant.overhead_ms = 10;
    sweep(&distant, &limits);
    assert_true(10 * (double)device.calls < 1200 * limits.seconds);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(noisy_devices_with_cold_clocks_get_a_good_peak),
        cmocka_unit_test(the_knee_is_found_between_doublings),
        cmocka_unit_test(the_loop_is_sampled_and_extrapolated),
        cmocka_unit_test(the_tolerance_moves_the_peak),
        cmocka_unit_test(cold_clocks_and_stalls_change_no_choice),
        cmocka_unit_test(going_back_down_corrects_clocks_that_rose_late),
        cmocka_unit_test(a_size_that_would_pass_the_cap_is_never_launched),
        cmocka_unit_test(jittery_transfers_do_not_prolong_the_sweep),
        cmocka_unit_test(iterations_of_unequal_cost_keep_the_cap),
        cmocka_unit_test(a_tight_cap_ends_the_sweep_unsaturated),
        cmocka_unit_test(running_out_ends_the_sweep_with_the_sizes_before),
        cmocka_unit_test(no_size_that_has_had_a_fault_is_kept),
        cmocka_unit_test(limits_on_items_and_time_are_kept_and_named),
    };
    return RUN_TESTS(tests);
}
