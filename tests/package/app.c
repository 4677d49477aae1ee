/* An application outside the checkout: it tunes a kernel, looks it up and launches it, runs a GEMM
 * and derives a key. It reads no file, and is both C and C++. */
#include <hone/blas.h>
#include <hone/hone.h>
#include <hone/kdf.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum {
    COUNT = 256
};

/* The default is slow, and the quickest candidate is wrong. */
static const char kernel[] = "#include <hone/kernel.h>\n"
                             "KERNEL void twice(GLOBAL float *x) {\n"
                             "    for (volatile int i = 0; i < DELAY; i++) {}\n"
                             "    x[get_global_id(0)] *= DELAY ? 2 : 3;\n"
                             "}\n";

static const char description[] =
    "{\"ConfigurationSpace\": {\"TuningParameters\": ["
    "  {\"Name\": \"DELAY\", \"Type\": \"int\", \"Values\": [0, 1, 50000], \"Default\": 50000}]},"
    " \"KernelSpecification\": {\"Language\": \"OpenCL\", \"KernelFile\": \"app/twice.cl\","
    "  \"KernelName\": \"twice\", \"GlobalSize\": {\"X\": 256}, \"LocalSize\": {\"X\": 16},"
    "  \"Arguments\": [{\"Type\": \"float\", \"MemoryType\": \"Vector\", \"Size\": 256,"
    "   \"AccessType\": \"ReadWrite\", \"FillType\": \"Random\", \"FillValue\": 1}]}}";

static void expect(bool holds, const char *otherwise) {
    if (!holds) {
        fprintf(stderr, "app: %s\n", otherwise);
        exit(1);
    }
}

static void check(hone_status status) {
    expect(status == HONE_OK, hone_error_message());
}

static hone_buffer *upload(hone_queue *queue, const float *values, size_t bytes) {
    hone_buffer *buffer = NULL;
    check(hone_buffer_create(queue, bytes, &buffer));
    check(hone_buffer_write(queue, buffer, 0, values, bytes));
    return buffer;
}

static void tune(const hone_problem *problem) {
    hone_tuner *tuner = NULL;
    hone_result *result = NULL;
    check(hone_tuner_create(problem, &tuner));
    check(hone_tuner_set_strategy(tuner, "exhaustive"));
    check(hone_tune(tuner, NULL, &result));
    expect(hone_result_measured(result) == 3, "not all candidates were measured");
    expect(hone_result_count(result, HONE_OUTCOME_WRONG) == 1, "the wrong one was not caught");
    hone_result_release(result);
    hone_tuner_release(tuner);
}

static void look_up_and_launch(const hone_problem *problem, hone_queue *queue) {
    hone_plan *plan = NULL;
    check(hone_prepare(NULL, problem, queue, NULL, 0, &plan));
    expect(hone_plan_match(plan) == HONE_MATCH_DEVICE, "the lookup missed the tuning");
    expect(strcmp(hone_config_text(hone_plan_config(plan)), "DELAY=1") == 0, "another winner");
    float x[COUNT] = {21};
    hone_buffer *buffer = upload(queue, x, sizeof x);
    const hone_argument argument = {buffer, NULL, 0};
    check(hone_launch(queue, hone_plan_kernel(plan, 0), hone_plan_geometry(plan, 0), &argument, 1));
    check(hone_buffer_read(queue, buffer, 0, x, sizeof x));
    expect(x[0] == 42, "the tuned kernel is wrong");
    hone_buffer_release(buffer);
    hone_plan_release(plan);
}

static void multiply(hone_queue *queue) {
    const float left[] = {1, 2, 3, 4, 5, 6}, right[] = {7, 8, 9, 10, 11, 12};
    float out[4] = {0};
    const hone_matrix a = {upload(queue, left, sizeof left), 0, 3};
    const hone_matrix b = {upload(queue, right, sizeof right), 0, 2};
    const hone_matrix c = {upload(queue, out, sizeof out), 0, 2};
    const hone_scalar one = {1, 0}, zero = {0, 0};
    hone_blas *blas = NULL;
    check(hone_blas_create(queue, NULL, &blas));
    check(hone_blas_gemm(blas, HONE_SINGLE, HONE_ROW_MAJOR, HONE_NO_TRANSPOSE, HONE_NO_TRANSPOSE, 2,
                         2, 3, one, a, b, zero, c, NULL));
    check(hone_buffer_read(queue, c.buffer, 0, out, sizeof out));
    expect(out[0] == 58 && out[1] == 64 && out[2] == 139 && out[3] == 154, "the product is wrong");
    hone_blas_release(blas);
    hone_buffer_release(a.buffer);
    hone_buffer_release(b.buffer);
    hone_buffer_release(c.buffer);
}

/* The start of RFC 6070's second key. */
static void derive(void) {
    const hone_kdf_input input = {"password", 8, "salt", 4};
    unsigned char key[4];
    hone_pbkdf2 *kdf = NULL;
    check(hone_pbkdf2_create(NULL, NULL, HONE_KDF_SHA1, &kdf));
    check(hone_pbkdf2_derive(kdf, &input, 1, 2, key, sizeof key));
    expect(memcmp(key, "\xea\x6c\x01\x4d", sizeof key) == 0, "the key is wrong");
    hone_pbkdf2_release(kdf);
}

int main(void) {
    const hone_device *device = NULL;
    hone_problem *problem = NULL;
    hone_queue *queue = NULL;
    check(hone_register_file("app/twice.cl", kernel, strlen(kernel)));
    check(hone_problem_parse(description, strlen(description), NULL, NULL, &problem));
    check(hone_device_find(NULL, &device));
    check(hone_queue_create(device, &queue));
    tune(problem);
    look_up_and_launch(problem, queue);
    multiply(queue);
    derive();
    hone_queue_release(queue);
    hone_problem_release(problem);
    puts("tuned, looked up, multiplied and derived");
    return 0;
}
