/* The extended GEMM's products by wgmma, a stage of the pipeline at a time.
 *
 * With FP8, wgmma keeps only about 14 bits of a sum. So each stage's products start from zero, PART
 * rows at a time, and are then added to the sums in FP32 (promotion). While one warpgroup adds, the
 * other has the tensor cores. */
#define PROMOTES IS_FP8
#define PART (PROMOTES && TILE_M == 256 ? 128 : TILE_M)

#if TYPE_A == I8
#undef SUMS_4
#define SUMS_4(s, i) "+r"(s[i][0]), "+r"(s[i][1]), "+r"(s[i][2]), "+r"(s[i][3])
#define TYPES "k32.s32.s8.s8"
#define MODIFIERS ""
#elif PROMOTES
#define FP8_4 ".e4m3"
#define FP8_5 ".e5m2"
#define FP8_NAMED(type) FP8_##type
#define FP8(type) FP8_NAMED(type)
#define TYPES "k32.f32" FP8(TYPE_B) FP8(TYPE_A)
#define MODIFIERS ", 1, 1"
#else
#if TYPE_A == BF16
#define TYPES "k16.f32.bf16.bf16"
#else
#define TYPES "k16.f32.f16.f16"
#endif
#define TRANSPOSED_0 ", 1"
#define TRANSPOSED_1 ", 0"
#define TRANSPOSED_IF(along_k) TRANSPOSED_##along_k
#define TRANSPOSED(along_k) TRANSPOSED_IF(along_k)
#define MODIFIERS ", 1, 1" TRANSPOSED(B_ALONG_K) TRANSPOSED(A_ALONG_K)
#endif

#if PART == 64
#define PART_OPERANDS "n64" TYPES " {" TEN() TEN(1) TEN(2) "%30, %31}, %32, %33"
#define PART_SUMS(s) SUMS_32(s, 0)
#elif PART == 128
#define PART_OPERANDS "n128" TYPES " {" SIXTY "%60, %61, %62, %63}, %64, %65"
#define PART_SUMS(s) SUMS_32(s, 0), SUMS_32(s, 8)
#elif PART == 192
#define PART_OPERANDS                                                                              \
    "n192" TYPES " {" SIXTY TEN(6) TEN(7) TEN(8) "%90, %91, %92, %93, %94, %95}, %96, %97"
#define PART_SUMS SUMS
#else
#define PART_OPERANDS                                                                              \
    "n256" TYPES " {" SIXTY TEN(6) TEN(7) TEN(8) TEN(9) TEN(10)                                    \
        TEN(11) "%120, %121, %122, %123, %124, %125, %126, %127}, %128, %129"
#define PART_SUMS SUMS
#endif

/* Starts one stage's products for PART rows. The whole warpgroup must call it. */
INLINE void issue_part(uint32_t box_b, uint32_t boxes_a, number sums[PART / 8][4]) {
#define WGMMA_STEP(adds)                                                                           \
    asm volatile(SM90A("wgmma.mma_async.sync.aligned.m64" PART_OPERANDS ", " adds MODIFIERS ";")   \
                 : PART_SUMS(sums)                                                                 \
                 : "l"(matrix_descriptor(box_b, B_ALONG_K, p)),                                    \
                   "l"(matrix_descriptor(boxes_a, A_ALONG_K, p))                                   \
                 : "memory")
    asm volatile(SM90A("wgmma.fence.sync.aligned;")::: "memory");
    UNROLLED for (int p = 0; p < BOX; p += 16) {
        if (PROMOTES && p == 0) {
            WGMMA_STEP("0");
        } else {
            WGMMA_STEP("1");
        }
    }
    asm volatile(SM90A("wgmma.commit_group.sync.aligned;")::: "memory");
}

INLINE void await_part(number sums[PART / 8][4]) {
    asm volatile(SM90A("wgmma.wait_group.sync.aligned 0;") : PART_SUMS(sums)::"memory");
}

typedef struct {
    uint32_t pipeline;
    pipeline_state state;
    unsigned warp;
    int p;             /* how much of the task's depth is issued */
    unsigned previous; /* the stage that was issued last */
} main_loop;

/* Without promotion it leaves the stage's products running. */
INLINE void multiply_stage(main_loop *loop, unsigned lane, number sums[TILE_M / 8][4]) {
    const uint32_t stage = loop->pipeline + loop->state.stage * STAGE_BYTES;
    const uint32_t box_b = stage + (BOXES_A + loop->warp / 4) * BOX_BYTES;
    mbarrier_wait(loop->pipeline + FULL_BARRIER(loop->state.stage), loop->state.phase);
#if PROMOTES
    float part[PART / 8][4];
    UNROLLED for (int at = 0; at < PART / 2; at++) {
        asm volatile("" : "=f"(part[at / 4][at % 4]));
    }
    UNROLLED for (int first = 0; first < TILE_M; first += PART) {
        issue_part(box_b, stage + first / BOX * BOX_BYTES, part);
        await_part(part);
        if (first + PART == TILE_M) {
            consumer_release(loop->pipeline, loop->state.stage, lane);
        }
        UNROLLED for (int at = 0; at < PART / 2; at++) {
            sums[first / 8 + at / 4][at % 4] += part[at / 4][at % 4];
        }
    }
#else
    issue_part(box_b, stage, sums);
    wgmma_wait_previous();
    if (loop->p > 0) {
        consumer_release(loop->pipeline, loop->previous, lane);
    }
#endif
    loop->previous = loop->state.stage;
    loop->p += BOX;
    advance(&loop->state);
}

INLINE void multiply_up_to(main_loop *loop, int depth, unsigned lane, number sums[TILE_M / 8][4]) {
    HONE_UNROLL(1)
    while (loop->p < depth) {
        multiply_stage(loop, lane, sums);
    }
}
