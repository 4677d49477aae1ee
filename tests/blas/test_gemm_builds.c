/* The methods for NVIDIA's chips build, which needs NVRTC but no GPU. */
#include "support/support.h"

#include "addon/addon.h"
#include "device/cuda/nvrtc.h"
#include "problem/instance.h"

static void build_problem(const char *path, const char *architecture, const char *variant,
                          const char *params, const char *target) {
    const device_identity chip = {"", "", "gpu", architecture, "cuda", ""};
    hone_problem *problem = NULL;
    instance *sized = NULL;
    hone_config *given = NULL;
    hone_config *config = NULL;
    launch_spec spec;
    text log = {0};
    text binary = {0};
    assert_ok(hone_problem_load(path, variant, &problem));
    assert_ok(instance_create_remote(problem, NULL, &chip, &sized));
    assert_ok(hone_config_parse(params, &given));
    assert_ok(instance_adapt(sized, given, NULL, &config));
    assert_ok(instance_launch_spec(sized, config, HONE_BACKEND_CUDA, &spec));
    spec.recipe.want_log = true;
    const char aim[] = {'S', 'M', target[3], '.', target[4], '\0'};
    assert_ok(program_compile_cuda(aim, &spec.recipe, &log, &binary));
    assert_contains(log.data, target);

    /* ptxas only warns when it has to run wgmma one at a time, or ignores setmaxnreg. */
    assert_null(strstr(log.data, "serialized"));
    assert_null(strstr(log.data, "ignored"));
    text_free(&log);
    text_free(&binary);
    launch_spec_free(&spec);
    hone_config_release(config);
    hone_config_release(given);
    instance_release(sized);
    hone_problem_release(problem);
}

static void build(const char *architecture, const char *variant, const char *params,
                  const char *target) {
    build_problem("hone/blas/gemm.json", architecture, variant, params, target);
}

static void each_method_builds_for_its_chips(void **state) {
    (void)state;
    assert_ok(addon_register(blas_files));
    build("SM7.5", "16", "METHOD=MMA,TILE_K=32,STAGES=3", "sm_75");
    build("SM8.0", "32", "METHOD=ASYNC,STAGES=3", "sm_80");
    build("SM8.0", "16", "METHOD=MMA,TILE_K=32,STAGES=3", "sm_80");
    build("SM8.0", "64", "METHOD=MMA,TILE_K=16,STAGES=3", "sm_80");
    build("SM9.0", "6464", "METHOD=MMA,TILE_K=16,STAGES=3,MMA_K=8", "sm_90a");
    build("SM9.0", "16",
          "METHOD=WGMMA,TILE_M=128,TILE_N=128,TILE_K=64,WARPS_M=1,STAGES=3,CLUSTER=2", "sm_90a");
    build("SM9.0", "16", "METHOD=WGMMA,TILE_K=64,WARPS_M=1,STAGES=12", "sm_90a");
    build_problem("hone/blas/matmul.json", "SM8.0", "int8", "METHOD=MMA,STAGES=3", "sm_80");
    build_problem("hone/blas/matmul.json", "SM9.0", "fp8",
                  "METHOD=WGMMA,TILE_M=256,TILE_N=128,WARPS_N=8,STAGES=4", "sm_90a");
}

/* NVRTC before 11.8 knows no Hopper, and compiles for the nearest chip that it does know. */
static void an_old_compiler_can_aim_lower(void **state) {
    (void)state;
    build("SM9.0", "64", "METHOD=MMA,TILE_K=16,STAGES=3", "sm_86");
    build_problem("hone/blas/matmul.json", "SM9.0", "fp8", "METHOD=MMA,STAGES=3", "sm_86");
}

int main(void) {
    if (nvrtc_load() || nvrtc.major * 10 + nvrtc.minor < 125) {
        print_message("skipped: this needs NVRTC 12.5 or later\n");
        return EXIT_SKIPPED;
    }
    const struct CMUnitTest tests[] = {cmocka_unit_test(each_method_builds_for_its_chips),
                                       cmocka_unit_test(an_old_compiler_can_aim_lower)};
    return RUN_TESTS(tests);
}
