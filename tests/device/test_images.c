/* Every kind of image on every device, through the builder: textures and surfaces on CUDA. */
#include "device/each_device.h"
#include "support/run_once.h"

#include "base/array.h"
#include "device/image.h"

#include <hone/hone.h>

enum {
    WIDTH = 8,
    HEIGHT = 4, /* powers of two, as GPUs filter in fixed point */
    DEPTH = 2
};

/* Each pixel of `out` gets one pixel of each input, as decimal digits and channels. */
static const char opencl_source[] =
    "__kernel void gather(image1d_t line, image2d_t plane, image3d_t cube, image1d_buffer_t "
    "linear,\n"
    "    image1d_array_t lines, image2d_array_t planes, sampler_t wrap, __write_only image2d_t "
    "out) {\n"
    "    const int x = get_global_id(0), y = get_global_id(1);\n"
    "    write_imagef(out, (int2)(x, y), (float4)(\n"
    "        read_imagef(line, x).x + 1000 * read_imagei(lines, (int2)(x, y)).x,\n"
    "        read_imagef(plane, wrap, (float2)(1 + (x + 1) / 8.0f, (y + 0.5f) / 4)).x,\n"
    "        read_imagef(cube, (int4)(x, y, 1, 0)).w + 1000 * read_imagef(linear, x).x,\n"
    "        round(255 * read_imagef(planes, (int4)(x, y, 1, 0)).z)));\n"
    "}\n";

static const char cuda_source[] =
    "typedef cudaTextureObject_t image;\n"
    "extern \"C\" __global__ void gather(image line, image plane, image cube, image linear,\n"
    "    image lines, image planes, cudaSurfaceObject_t out) {\n"
    "    const int x = threadIdx.x, y = blockIdx.y;\n"
    "    surf2Dwrite(make_float4(\n"
    "        tex1D<float>(line, x + 0.5f) + 1000 * tex1DLayered<int>(lines, x + 0.5f, y),\n"
    "        tex2D<float>(plane, 1 + (x + 1) / 8.0f, (y + 0.5f) / 4),\n"
    "        tex3D<float4>(cube, x + 0.5f, y + 0.5f, 1.5f).w + 1000 * tex1Dfetch<float>(linear, "
    "x),\n"
    "        roundf(255 * tex2DLayered<float4>(planes, x + 0.5f, y + 0.5f, 1).z)), out, 16 * x, "
    "y);\n"
    "}\n";

/* Its numbers count up from 0. */
static void add_counting(hone_builder *builder, const char *name, hone_type type, size_t count,
                         const hone_image *image) {
    float floats[4 * WIDTH * HEIGHT * DEPTH];
    int32_t integers[COUNT_OF(floats)];
    uint8_t bytes[COUNT_OF(floats)];
    for (size_t i = 0; i < COUNT_OF(floats); i++) {
        floats[i] = (float)i;
        integers[i] = (int32_t)i;
        bytes[i] = (uint8_t)i;
    }
    hone_builder_add_image(builder, name, HONE_USAGE_INPUT, type, image);
    hone_builder_set_input(builder, name, type,
                           type == HONE_TYPE_FLOAT32 ? (const void *)floats
                           : type == HONE_TYPE_INT32 ? (const void *)integers
                                                     : bytes,
                           count);
}

static void expect(float pixels[HEIGHT][WIDTH][4]) {
    for (int y = 0; y < HEIGHT; y++) {
        for (int x = 0; x < WIDTH; x++) {
            const int at = y * WIDTH + x;
            const int behind = 4 * (WIDTH * HEIGHT + at);
            pixels[y][x][0] = (float)(x + 1000 * at);
            pixels[y][x][1] = (float)(at + y * WIDTH + (x + 1) % WIDTH) / 2;
            pixels[y][x][2] = (float)(behind + 3 + 1000 * x);
            pixels[y][x][3] = (float)(behind + 2);
        }
    }
}

static hone_problem *describe(bool cuda, float wanted[HEIGHT][WIDTH][4]) {
    const hone_sampler wrap = {true, "REPEAT", "LINEAR"};
    const hone_type real = HONE_TYPE_FLOAT32;
    const size_t area = (size_t)WIDTH * HEIGHT;
    hone_builder *builder = NULL;
    hone_problem *problem = NULL;
    assert_ok(hone_builder_create("gather", cuda ? HONE_BACKEND_CUDA : HONE_BACKEND_OPENCL,
                                  cuda ? cuda_source : opencl_source, &builder));
    hone_builder_add_parameter(builder, "WG", "[8]", NULL);
    add_counting(builder, "line", real, WIDTH, &(hone_image){.size = {"8"}});
    add_counting(builder, "plane", real, area,
                 &(hone_image){.size = {"8", "4"}, .sampler = cuda ? &wrap : NULL});
    add_counting(builder, "cube", real, 4 * area * DEPTH,
                 &(hone_image){.size = {"8", "4", "2"}, .channel_order = "RGBA"});
    add_counting(builder, "linear", real, WIDTH, &(hone_image){.size = {"8"}, .kind = "1D_BUFFER"});
    add_counting(builder, "lines", HONE_TYPE_INT32, area,
                 &(hone_image){.size = {"8", "4"}, .kind = "1D_ARRAY"});
    add_counting(builder, "planes", HONE_TYPE_UINT8, 4 * area * DEPTH,
                 &(hone_image){{"8", "4", "2"}, "2D_ARRAY", "RGBA", "UNORM_INT8", NULL});
    if (!cuda) {
        hone_builder_add_sampler(builder, "wrap", &wrap);
    }
    hone_builder_add_image(builder, "out", HONE_USAGE_OUTPUT, real,
                           &(hone_image){.size = {"8", "4"}, .channel_order = "RGBA"});
    hone_builder_set_expected(builder, "out", real, wanted, 4 * area);
    hone_builder_set_tolerance(builder, "out", 1e-6);
    hone_builder_add_stage(builder, &(hone_stage){"gather", {"8", "4"}, {"WG"}, NULL});
    assert_ok(hone_builder_finish(builder, &problem));
    hone_builder_release(builder);
    return problem;
}

static void each_kind_gives_the_right_pixels(void **state) {
    (void)state;
    float wanted[HEIGHT][WIDTH][4];
    expect(wanted);
    hone_problem *problem = describe(testing_cuda(), wanted);
    assert_string_equal(run_default(problem, tested_device, NULL), "ok");
    hone_problem_release(problem);
    wanted[3][7][3]++;
    problem = describe(testing_cuda(), wanted);
    assert_contains(run_default(problem, tested_device, NULL),
                    "out[127] is 254, but should be 255");
    hone_problem_release(problem);
}

static hone_status copy_in_and_out(hone_queue *queue, hone_buffer *pixels,
                                   const hone_buffer *image) {
    int32_t sent[WIDTH * HEIGHT * DEPTH];
    int32_t received[COUNT_OF(sent)];
    const size_t bytes = hone_buffer_bytes(pixels);
    for (size_t i = 0; i < COUNT_OF(sent); i++) {
        sent[i] = (int32_t)i;
    }
    TRY(hone_buffer_write(queue, pixels, 0, sent, bytes));
    TRY(image_load(queue, image));
    TRY(hone_buffer_fill(queue, pixels, 0, bytes, "", 1));
    TRY(image_store(queue, image));
    TRY(hone_buffer_read(queue, pixels, 0, received, bytes));
    return memcmp(sent, received, bytes) == 0 ? HONE_OK : FAIL(HONE_ERROR_DEVICE, "pixels changed");
}

static void each_kind_keeps_its_pixels(void **state) {
    static const struct {
        const char *name;
        image_kind kind;
        size_t height, depth;
    } kinds[] = {{"1D", IMAGE_1D, 1, 1},
                 {"2D", IMAGE_2D, HEIGHT, 1},
                 {"3D", IMAGE_3D, HEIGHT, DEPTH},
                 {"1D_ARRAY", IMAGE_1D_ARRAY, HEIGHT, 1},
                 {"2D_ARRAY", IMAGE_2D_ARRAY, HEIGHT, DEPTH}};
    hone_buffer *whole = filled_buffer(*state, 2048, 0);
    size_t failures = 0;
    for (size_t i = 0; i < COUNT_OF(kinds); i++) {
        const image_spec spec = {kinds[i].kind, .type = CHANNEL_INT32,
                                 .size = {WIDTH, kinds[i].height, kinds[i].depth}};
        hone_buffer *pixels = NULL;
        hone_buffer *image = NULL;
        assert_ok(buffer_slice(whole, 4096, sizeof(int32_t) * WIDTH * spec.size[1] * spec.size[2],
                               &pixels));
        if (image_create(pixels, &spec, &image) != HONE_OK ||
            copy_in_and_out(*state, pixels, image) != HONE_OK) {
            print_error("%s: %s\n", kinds[i].name, hone_error_message());
            failures++;
        }
        hone_buffer_release(image);
        hone_buffer_release(pixels);
    }
    hone_buffer_release(whole);
    assert_int_equal(failures, 0);
}

static void an_image_is_no_buffer(void **state) {
    hone_queue *queue = *state;
    hone_buffer *pixels = filled_buffer(queue, WIDTH, 1);
    hone_buffer *image = NULL;
    assert_ok(image_create(pixels, &(image_spec){IMAGE_1D, .size = {WIDTH, 1, 1}}, &image));
    assert_fails(hone_buffer_fill(queue, image, 0, 0, "", 1), HONE_ERROR_ARGUMENT, "an image");
    if (!testing_cuda()) {
        hone_buffer *adopted = NULL;
        hone_program *program = NULL;
        const hone_geometry one = {{1, 1, 1}, {1, 1, 1}, 0};
        hone_argument arguments[8] = {{.buffer = pixels}};
        assert_ok(hone_buffer_adopt(queue, hone_buffer_native(image), 0, &adopted));
        assert_ok(hone_program_build(queue, opencl_source, NULL, (const char *[]){"gather"}, 1,
                                     &program));
        assert_fails(hone_launch(queue, hone_program_kernel(program, 0), &one, arguments, 8),
                     HONE_ERROR_ARGUMENT, "argument 0 is a buffer, and the kernel takes an image");
        arguments[0].buffer = adopted;
        assert_fails(hone_launch(queue, hone_program_kernel(program, 0), &one, arguments, 8),
                     HONE_ERROR_ARGUMENT, "argument 1 is");
        hone_program_release(program);
        hone_buffer_release(adopted);
    }
    hone_buffer_release(pixels);
    hone_buffer_release(image);
}

/* So that a machine without a GPU still tests this much. */
static void the_cuda_source_compiles(void **state) {
    (void)state;
    const program_recipe recipe = {cuda_source, .kernel_names = (const char *[]){"gather"},
                                   .kernel_count = 1};
    text binary = {0};
    const hone_status status = program_compile_cuda("SM9.0", &recipe, NULL, &binary);
    text_free(&binary);
    if (status == HONE_ERROR_NO_DEVICE) {
        skip();
    }
    assert_ok(status);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        DEVICE_TEST(each_kind_gives_the_right_pixels), DEVICE_TEST(each_kind_keeps_its_pixels),
        DEVICE_TEST(an_image_is_no_buffer), DEVICE_TEST(the_cuda_source_compiles)};
    return RUN_ON_EACH_DEVICE(tests);
}
