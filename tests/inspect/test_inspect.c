#include "base/array.h"
#include "inspect/inspect.h"
#include "support/support.h"

static arena pool;

static hone_status try_inspect(const char *code, const char *options, const char *name,
                               kernel_facts *facts) {
    arena_free(&pool);
    return kernel_inspect(&(kernel_request){"k.cl", code, options, name, false}, &pool, facts);
}

static kernel_facts inspect(const char *code, const char *options, const char *name) {
    kernel_facts facts;
    assert_ok(try_inspect(code, options, name, &facts));
    return facts;
}

static void append_count(text *out, const char *before, const char *after, size_t count) {
    if (count > 1) {
        text_format(out, "%s%zu%s", before, count, after);
    }
}

static void spell_type(const kernel_type *type, text *out) {
    if (type->kind == TYPE_NUMBER || type->kind == TYPE_IMAGE) {
        text_append(out, element_name(type->number));
        append_count(out, "x", "", type->number.lanes);
        if (type->image_kind) {
            text_format(out, "/%s", type->image_kind);
        }
    } else if (type->kind == TYPE_SAMPLER) {
        text_append(out, "sampler");
    } else {
        text_format(out, "%zu{", type->bytes);
        for (size_t i = 0; i < type->field_count; i++) {
            const kernel_field *field = &type->fields[i];
            text_format(out, "%s%s@%zu:", i ? " " : "", field->name, field->offset);
            spell_type(&field->type, out);
            append_count(out, "[", "]", field->count);
        }
        text_append(out, "}");
    }
}

/* Such as "in:const float*, n:int32". */
static void assert_arguments(kernel_facts facts, const char *wanted) {
    static const char *const endings[] = {"", "*", " local", " symbol"};
    text out = {0};
    for (size_t i = 0; i < facts.argument_count; i++) {
        const kernel_argument *argument = &facts.arguments[i];
        text_format(&out, "%s%s:%s%s", i ? ", " : "", argument->name,
                    argument->read_only ? "const " : "", argument->write_only ? "out " : "");
        spell_type(&argument->type, &out);
        append_count(&out, "[", "]", argument->count);
        text_append(&out, endings[argument->passing]);
    }
    assert_string_equal(text_string(&out), wanted);
    text_free(&out);
}

static void assert_macros(kernel_facts facts, macro_role role, const char *wanted) {
    text out = {0};
    for (size_t i = 0; i < facts.macro_count; i++) {
        if (facts.macros[i].role == role) {
            text_format(&out, "%s%s", out.length ? " " : "", facts.macros[i].name);
        }
    }
    assert_string_equal(text_string(&out), wanted);
    text_free(&out);
}

static void typedefs_macros_and_includes_are_resolved(void **state) {
    (void)state;
    write_file("headers/real.h", "\xEF\xBB\xBFtypedef SCALAR real;\r\ntypedef real pair[2];\r\n");
    const char *code = "#include <real.h>\n#define IN(type, name) const __global type *name\n"
                       "typedef __global ushort *shorts;\nenum mode { FAST };\n"
                       "kernel void k(IN(real, a), shorts b, local int8 *c, global pair *d,\n"
                       "  constant long e[], global void *f, half g, enum mode h, uchar3 i,\n"
                       "  unsigned long int j, global volatile atomic_int *l) {}\n";
    assert_arguments(inspect(code, "-Iheaders -D SCALAR=double -cl-std=CL2.0 -cl-nv-verbose", NULL),
                     "a:const double*, b:uint16*, c:int32x8 local, d:double[2]*, e:const int64*, "
                     "f:1{}*, g:half, h:uint32, i:uint8x3, j:uint64, l:int32*");
}

static void a_parameter_list_follows_its_conditions(void **state) {
    (void)state;
    const char *code = "__kernel void k(\n#ifdef BIAS\n__global float *bias,\n#else\nint none,\n"
                       "#endif\n__global float *y) {}\n";
    assert_arguments(inspect(code, "-DBIAS", NULL), "bias:float*, y:float*");
    const kernel_facts facts = inspect(code, "", NULL);
    assert_arguments(facts, "none:int32, y:float*");
    assert_macros(facts, MACRO_SWITCH, "BIAS");
}

static void structs_images_and_samplers_are_described(void **state) {
    (void)state;
    const char *code =
        "typedef struct { char c; float3 p; struct { short a; long b; } in; int m[2][3];\n"
        "  union { int i; float f; } u; } body;\n"
        "struct __attribute__((packed)) tight { char c; int i; };\n"
        "kernel void k(global body *a, struct tight b, read_only image2d_t c,\n"
        "  write_only image3d_t d, image1d_buffer_t e, sampler_t f) {\n"
        "  write_imagei(d, (int4)(0), as_int4(read_imageui(c, f, (int2)(0))));\n}\n";
    const kernel_facts facts = inspect(code, "", NULL);
    assert_arguments(facts, "a:80{c@0:int8 p@16:floatx3 in@32:16{a@0:int16 b@8:int64} "
                            "m@48:int32[6] u@72:4{}}*, b:5{c@0:int8 i@1:int32}, "
                            "c:const uint32x4/2D*, d:out int32x4/3D*, e:const floatx4/1D_BUFFER*, "
                            "f:sampler");
    assert_null(facts.first_error);
}

/* OpenCL's rule: a vector is aligned to its size, and one of three has the size of four. */
static void random_structs_are_laid_out_by_the_rules(void **state) {
    (void)state;
    static const struct {
        const char *name;
        size_t bytes;
    } types[] = {{"char", 1}, {"ushort", 2},  {"float", 4},  {"double", 8}, {"uchar3", 4},
                 {"int2", 8}, {"float3", 16}, {"half8", 16}, {"long4", 32}};
    unsigned seed = 1;
    for (int round = 0; round < 8; round++) {
        size_t offsets[6];
        size_t end = 0;
        size_t alignment = 1;
        text code = {0};
        text_append(&code, "struct s {");
        for (size_t i = 0; i < COUNT_OF(offsets); i++) {
            const size_t pick = (size_t)rand_r(&seed) % COUNT_OF(types);
            const size_t count = 1 + (size_t)rand_r(&seed) % 3;
            const size_t bytes = types[pick].bytes;
            text_format(&code, "%s f%zu[%zu];", types[pick].name, i, count);
            offsets[i] = (end + bytes - 1) / bytes * bytes;
            end = offsets[i] + count * bytes;
            alignment = bytes > alignment ? bytes : alignment;
        }
        text_append(&code, "};\nkernel void k(global struct s *a) {}\n");
        const kernel_type type = inspect(text_string(&code), "", NULL).arguments[0].type;
        assert_int_equal(type.bytes, (end + alignment - 1) / alignment * alignment);
        assert_int_equal(type.field_count, COUNT_OF(offsets));
        for (size_t i = 0; i < COUNT_OF(offsets); i++) {
            assert_int_equal(type.fields[i].offset, offsets[i]);
        }
        text_free(&code);
    }
}

static void each_kernel_has_its_own_macros_and_dimensions(void **state) {
    (void)state;
    const char *code =
        "// kernel void comment(int x)\n#if 0\nkernel void off(int x) {}\n#endif\n"
        "kernel void second(global int *);\n"
        "int row(void) { return get_global_id(1) * ROWS; }\n"
        "kernel void first(global int *second) { second[row()] = 0; }\n"
        "#define MAKE(name, T) kernel void name(global T *y) { y[get_global_id(0)] = STEP; }\n"
        "MAKE(second, int)\nMAKE(third, char)\n";
    kernel_facts facts = inspect(code, "", NULL);
    assert_string_equal(facts.name, "first");
    assert_int_equal(facts.kernels.count, 3);
    assert_int_equal(facts.dimensions, 2);
    assert_macros(facts, MACRO_TUNABLE, "ROWS");
    assert_macros(facts, MACRO_OTHER, "STEP");
    facts = inspect(code, "", "second");
    assert_arguments(facts, "y:int32*");
    assert_int_equal(facts.dimensions, 1);
    assert_macros(facts, MACRO_TUNABLE, "STEP");
    assert_fails(try_inspect(code, "", "off", &facts), HONE_ERROR_INPUT, "first, second, third");
}

static void only_integers_that_the_kernel_computes_with_are_tunable(void **state) {
    (void)state;
    const char *code =
        "#ifndef GUARD\n#define GUARD\n#define MIX(P, Q) ((P) + (Q))\n#define FIXED 2\n"
        "#ifndef T\n#define T float\n#endif\n#ifndef SCALE\n#define SCALE 0.5f\n#endif\n"
        "#if !defined(UNROLL)\n#define UNROLL (4u)\n#endif\n"
        "#ifndef CACHED\n#define CACHED 1\n#endif\n#ifndef LANES\n#define LANES 4\n#endif\n"
        "typedef struct { T part[LANES]; } CPLX;\n"
        "kernel __attribute__((reqd_work_group_size(TILE, TILE / WORK, 1)))\n"
        "void k(global CPLX *z) {\n  CPLX Z = *z;\n#pragma unroll UNROLL\n"
        "  for (int I = 0; I < GIVEN; I++) Z.part[0] += MIX(FIXED, SCALE) * M_PI_F + FLT_MAX;\n"
        "  if (CACHED && !EXACT) *z = Z;\n#if TWICE || LEVEL > 2\n  z[SKIPPED] = Z;\n#endif\n"
        "  if (ON) z[1] = Z;\n}\n#endif\n";
    const kernel_facts facts = inspect(code, "-DGIVEN=12 -DLEVEL=1 -DON=1", NULL);
    assert_macros(facts, MACRO_TUNABLE, "TILE WORK GIVEN UNROLL");
    assert_macros(facts, MACRO_SWITCH, "EXACT ON LEVEL CACHED TWICE");
    assert_macros(facts, MACRO_TYPE, "LANES");
    assert_macros(facts, MACRO_OTHER, "T SCALE");
    assert_string_equal(facts.required_group[1], "TILE / WORK");
    assert_null(facts.first_error);
}

static void a_type_that_is_not_known_is_never_guessed(void **state) {
    (void)state;
    static const char *const cases[][2] = {
        {"kernel void k(global REAL *x) {}", "nothing defines REAL"},
        {"typedef REAL real;\nkernel void k(int n, real x) {}", "argument 2 of k, x"},
        {"struct s { REAL a; };\nkernel void k(global struct s *x) {}", "nothing defines REAL"},
        {"struct s;\nkernel void k(global struct s *x) {}", "has no size"},
        {"#ifdef SINGLE\n#define T float\n#endif\nkernel void k(global T *x) {}", "SINGLE"},
        {"#include \"gone.h\"\nkernel void k(global real *x) {}", "'gone.h' file not found"},
        {"kernel void k(global int *x MORE_ARGUMENTS, int n) {}", "k.cl:1: expected"},
        {"template <class T> __global__ void k(T *x) {}", "name one with all its arguments"},
        {"__global__ void k(thrust::complex<float> *x) {}", "'thrust'"},
        {"typedef my::real real;\n__global__ void k(real *x) {}", "'my'"},
        {"using real = my::real;\nstruct s { real a; };\n__global__ void k(s *x) {}", "real"},
        {"template <class T> struct of { typedef typename my::to<T>::type type; };\n__global__ "
         "void k(of<int>::type x) {}",
         "argument 1 of k"},
        {"typedef my::real real;\ntemplate <class T = real> __global__ void k(T *x) {}", "'my'"},
        {"int f(void) { return 0; }", "found no __kernel"}};
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        kernel_facts facts;
        assert_fails(try_inspect(cases[i][0], "", NULL, &facts), HONE_ERROR_INPUT, cases[i][1]);
    }
    const kernel_facts facts =
        inspect("kernel void k(int n) {\n  REAL x = n;\n  x++;\n}", "", NULL);
    assert_contains(facts.first_error, "k.cl:2:");
    assert_int_equal(facts.macro_count, 0);
}

static void cuda_templates_are_instantiated(void **state) {
    (void)state;
    const char *code =
        "#include <cuda_fp16.h>\n#include <cooperative_groups.h>\n"
        "namespace cg = cooperative_groups;\n"
        "template <class T> struct pair { T a; __half2 h; float3 p; };\n"
        "__constant__ float filter[3][3], unused[2];\n__constant__ int given[2] = {1, 2};\n"
        "namespace ns { template <class T, int N = 2> __global__ __launch_bounds__(block_size_x)\n"
        "void scale(const T *__restrict__ x, pair<T> *y, cudaTextureObject_t t, size_t n) {\n"
        "  extern __shared__ float part[];\n  cg::thread_block block = cg::this_thread_block();\n"
        "  cg::sync(block);\n  __syncthreads();\n"
        "  y[threadIdx.y].a = filter[0][0] * given[0] * tex3D<float4>(t, 0, 0, 0).x * warpSize;\n"
        "} }\nextern \"C\" __global__ void plain(pair<char> p, int4 *v) {}\n"
        "template __global__ void ns::scale<double, 4>(const double *, pair<double> *,\n"
        "  cudaTextureObject_t, size_t);\n";
    kernel_facts facts = inspect(code, "", NULL);
    assert_true(facts.cuda && facts.dynamic_shared_memory);
    assert_string_equal(facts.name, "ns::scale<double, 4>");
    assert_arguments(facts, "x:const double*, y:24{a@0:double h@8:halfx2 p@12:floatx3}*, "
                            "t:const floatx4/3D*, n:uint64, filter:float[9] symbol");
    assert_string_equal(facts.most_threads, "block_size_x");
    assert_int_equal(facts.dimensions, 2);
    facts = inspect(code, "", "scale<half, UNROLL>");
    assert_string_equal(facts.name, "ns::scale<half, UNROLL>");
    assert_int_equal(facts.arguments[1].type.bytes, 20);
    assert_macros(facts, MACRO_TUNABLE, "block_size_x UNROLL");
    assert_arguments(inspect(code, "", "plain"),
                     "p:20{a@0:int8 h@4:halfx2 p@8:floatx3}, v:int32x4*");
}

static void host_code_is_noted_and_names_an_instance(void **state) {
    (void)state;
    const char *code = "template <class T, int N> __global__ void k(T *x) {}\n"
                       "template <class T> void run(T *x) { k<T, 2><<<1, 1>>>(x); }\n"
                       "int main() { k<unsigned char, 4><<<1, 1>>>(0); return EXIT_SUCCESS; }\n";
    const kernel_facts facts = inspect(code, "", NULL);
    assert_string_equal(facts.name, "k<unsigned char, 4>");
    assert_contains(facts.first_error, "host code");
    assert_int_equal(facts.macro_count, 0);
}

static void a_cuda_source_may_define_the_headers_types_itself(void **state) {
    (void)state;
    const char *code =
        "typedef long long int64_t;\ntypedef unsigned short half;\n"
        "__global__ void k(int64_t a, half *b, uint8_t *c, std::size_t d, cuComplex e) {}\n";
    assert_arguments(inspect(code, "", NULL), "a:int64, b:uint16*, c:uint8*, d:uint64, e:floatx2");
}

static void a_portable_source_reads_in_both_languages(void **state) {
    (void)state;
    const char *code = "#include <hone/kernel.h>\nKERNEL FOR_GROUP(WG, 1, 1)\n"
                       "void k(uint32_t n, const GLOBAL int64_t *RESTRICT x) { BARRIER(); }\n";
    for (int cuda = 0; cuda < 2; cuda++) {
        kernel_facts facts;
        assert_ok(kernel_inspect(&(kernel_request){"k.cu", code, "", NULL, cuda}, &pool, &facts));
        assert_int_equal(facts.cuda, cuda);
        assert_arguments(facts, "n:uint32, x:const int64*");
        assert_macros(facts, MACRO_TUNABLE, "WG");
        assert_macros(facts, MACRO_SWITCH, "");
        assert_null(facts.first_error);
    }
    arena_free(&pool);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(typedefs_macros_and_includes_are_resolved),
        cmocka_unit_test(a_parameter_list_follows_its_conditions),
        cmocka_unit_test(structs_images_and_samplers_are_described),
        cmocka_unit_test(random_structs_are_laid_out_by_the_rules),
        cmocka_unit_test(each_kernel_has_its_own_macros_and_dimensions),
        cmocka_unit_test(only_integers_that_the_kernel_computes_with_are_tunable),
        cmocka_unit_test(a_type_that_is_not_known_is_never_guessed),
        cmocka_unit_test(cuda_templates_are_instantiated),
        cmocka_unit_test(a_cuda_source_may_define_the_headers_types_itself),
        cmocka_unit_test(host_code_is_noted_and_names_an_instance),
        cmocka_unit_test(a_portable_source_reads_in_both_languages),
    };
    return RUN_TESTS(tests);
}
