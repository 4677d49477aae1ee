/* Hopper's barriers in shared memory, tensor copies and warpgroup products. Addresses of 32 bits
 * are in shared memory. */
#ifndef HONE_BLAS_HOPPER_H
#define HONE_BLAS_HOPPER_H

#if HONE_CUDA
#define SM90A(ptx) ptx
#else
#define SM90A(ptx) "/*sm_90a " ptx " sm_90a*/"
#endif

INLINE void barrier_create(uint32_t at, int arrivals) {
    asm volatile("mbarrier.init.shared.b64 [%0], %1;" ::"r"(at), "r"(arrivals) : "memory");
}

/* Returns once the latest phase that is complete has this parity. A new barrier counts as 1. */
INLINE void barrier_await(uint32_t at, unsigned parity) {
    uint32_t done = 0;
    do {
        asm volatile("{ .reg .pred p; mbarrier.try_wait.parity.shared.b64 p, [%1], %2;"
                     "selp.u32 %0, 1, 0, p; }"
                     : "=r"(done)
                     : "r"(at), "r"(parity)
                     : "memory");
    } while (!done);
}

/* Arrives, and keeps the phase open until copies have brought these bytes. */
INLINE void barrier_expect(uint32_t at, int bytes) {
    asm volatile("mbarrier.arrive.expect_tx.shared.b64 _, [%0], %1;" ::"r"(at), "r"(bytes)
                 : "memory");
}

/* Arrives at this barrier of the cluster's group `rank`. */
INLINE void barrier_arrive(uint32_t at, unsigned rank) {
#if CLUSTER > 1
    asm volatile("{ .reg .b32 there; mapa.shared::cluster.u32 there, %0, %1;"
                 "mbarrier.arrive.shared::cluster.b64 _, [there]; }" ::"r"(at),
                 "r"(rank)
                 : "memory");
#else
    asm volatile("mbarrier.arrive.shared.b64 _, [%0];" ::"r"(at) : "memory");
#endif
}

INLINE void cluster_meet(void) {
#if CLUSTER > 1
    asm volatile("barrier.cluster.arrive; barrier.cluster.wait;" ::: "memory");
#else
    BARRIER();
#endif
}

INLINE void publish_barriers(void) {
    asm volatile("fence.mbarrier_init.release.cluster; fence.proxy.async;" ::: "memory");
}

/* A copy moves a box of 64 lines of 64 halves. In shared memory its 16-byte pieces are swizzled
 * within each 1024 bytes, and what lies outside the matrix is zero. */
#define BOX 64
#define BOX_BYTES (BOX * BOX * 2)
#define MAP_BYTES 128

/* Drafts the tensor map of `count` matrices of halves, in zeroed shared memory. Made here, a map
 * needs no help from the host, to which OpenCL would not give a buffer's address. */
INLINE void map_draft(uint32_t at, const GLOBAL void *first, uint32_t line, uint32_t lines,
                      uint32_t count, uint64_t line_bytes, uint64_t matrix_bytes) {
#define SET(field, type, operands)                                                                 \
    "tensormap.replace.tile." field ".shared::cta.b1024." type " [%0], " operands ";"
#define SET_AXIS(axis, extent, box)                                                                \
    SET("global_dim", "b32", axis ", " extent)                                                     \
    SET("box_dim", "b32", axis ", " box) SET("element_stride", "b32", axis ", 1")
#define SET_PLACE                                                                                  \
    SET("global_address", "b64", "%1")                                                             \
    SET("global_stride", "b64", "0, %5") SET("global_stride", "b64", "1, %6")
#define SET_FORMAT                                                                                 \
    SET("rank", "b32", "2")                                                                        \
    SET("elemtype", "b32", "6")                                                                    \
    SET("interleave_layout", "b32", "0")                                                           \
    SET("swizzle_mode", "b32", "3") SET("fill_mode", "b32", "0")
    asm volatile(SM90A(SET_FORMAT SET_PLACE SET_AXIS("0", "%2", "64") SET_AXIS("1", "%3", "64")
                           SET_AXIS("2", "%4", "1"))
                 :
                 : "r"(at), "l"(first), "r"(line), "r"(lines), "r"(count), "l"(line_bytes),
                   "l"(matrix_bytes)
                 : "memory");
}

/* For a whole warp. Copies a drafted map to global memory, ready for this warp's use. */
INLINE void map_publish(GLOBAL uint8_t *map, uint32_t draft) {
    asm volatile(
        SM90A("bar.warp.sync -1;"
              "tensormap.cp_fenceproxy.global.shared::cta.tensormap::generic.release.gpu.sync."
              "aligned [%0], [%1], 128;"
              "cp.async.bulk.commit_group; cp.async.bulk.wait_group.read 0;"
              "fence.proxy.tensormap::generic.acquire.gpu [%0], 128;")
        :
        : "l"(map), "r"(draft)
        : "memory");
}

/* `to_all` sends the box to the same place in every group of the cluster. */
INLINE void copy_box(bool to_all, uint32_t to, const GLOBAL uint8_t *map, int along, int line,
                     int matrix, uint32_t arrival) {
#define COPY_BOX(how, more)                                                                        \
    asm volatile("cp.async.bulk.tensor.3d.shared::cluster.global.mbarrier::complete_tx::bytes" how \
                 " [%0], [%1, {%2, %3, %4}], [%5]" more ";"                                        \
                 :                                                                                 \
                 : "r"(to), "l"(map), "r"(along), "r"(line), "r"(matrix), "r"(arrival),            \
                   "h"((uint16_t)((1 << CLUSTER) - 1))                                             \
                 : "memory")
    if (CLUSTER > 1 && to_all) {
        COPY_BOX(".multicast::cluster", ", %6");
    } else {
        COPY_BOX("", "");
    }
}

/* Describes 16 p of the boxes that start at `at`: 128-byte swizzle, 1024 bytes from eight lines to
 * the next eight, and BOX_BYTES from 64 i to the next 64 where lines run along i. */
INLINE uint64_t describe_boxes(uint32_t at, bool along_k, int p) {
    const uint32_t first = (at & 0x3ffff) / 16 | (along_k ? 1 : BOX_BYTES / 16) << 16;
    const uint32_t low = first + (along_k ? p * 2 : p * BOX * 2) / 16;
    return (uint64_t)(1024 / 16 | 1 << 30) << 32 | low;
}

#define SUMS_4(s, i) "+f"(s[i][0]), "+f"(s[i][1]), "+f"(s[i][2]), "+f"(s[i][3])
#define SUMS_16(s, i) SUMS_4(s, i), SUMS_4(s, i + 1), SUMS_4(s, i + 2), SUMS_4(s, i + 3)
#define SUMS_32(s, i) SUMS_16(s, i), SUMS_16(s, i + 4)
#define TEN(tens)                                                                                  \
    "%" #tens "0, %" #tens "1, %" #tens "2, %" #tens "3, %" #tens "4, %" #tens "5, %" #tens        \
    "6, %" #tens "7, %" #tens "8, %" #tens "9, "
#define SIXTY TEN() TEN(1) TEN(2) TEN(3) TEN(4) TEN(5)

/* The instruction's shape and operands, and the registers that hold its sums. */
#if TILE_M == 64
#define PRODUCT                                                                                    \
    "m64n64k16.f32.f16.f16 {" TEN() TEN(1) TEN(2) "%30, %31}, %32, %33, 1, 1, 1, %34, %35;"
#define SUMS(s) SUMS_32(s, 0)
#elif TILE_M == 128
#define PRODUCT "m64n128k16.f32.f16.f16 {" SIXTY "%60, %61, %62, %63}, %64, %65, 1, 1, 1, %66, %67;"
#define SUMS(s) SUMS_32(s, 0), SUMS_32(s, 8)
#else
#define PRODUCT                                                                                    \
    "m64n256k16.f32.f16.f16 {" SIXTY TEN(6) TEN(7) TEN(8) TEN(9) TEN(10) TEN(                      \
        11) "%120, %121, %122, %123, %124, %125, %126, %127}, %128, %129, 1, 1, 1, %130, %131;"
#define SUMS(s) SUMS_32(s, 0), SUMS_32(s, 8), SUMS_32(s, 16), SUMS_32(s, 24)
#endif

/* For four warps. Starts adding the products of 64 p to 64 columns by TILE_M rows of sums. */
INLINE void start_products(uint32_t box_b, uint32_t boxes_a, float sums[TILE_M / 8][4]) {
    asm volatile(SM90A("wgmma.fence.sync.aligned;")::: "memory");
    UNROLLED for (int p = 0; p < BOX; p += 16) {
        asm volatile(SM90A("wgmma.mma_async.sync.aligned." PRODUCT)
                     : SUMS(sums)
                     : "l"(describe_boxes(box_b, B_ALONG_K, p)),
                       "l"(describe_boxes(boxes_a, A_ALONG_K, p)), "n"(B_ALONG_K ? 0 : 1),
                       "n"(A_ALONG_K ? 0 : 1)
                     : "memory");
    }
    asm volatile(SM90A("wgmma.commit_group.sync.aligned;")::: "memory");
}

INLINE void await_all_but_latest_products(void) {
    asm volatile(SM90A("wgmma.wait_group.sync.aligned 1;")::: "memory");
}

INLINE void await_products(float sums[TILE_M / 8][4]) {
    asm volatile(SM90A("wgmma.wait_group.sync.aligned 0;") : SUMS(sums)::"memory");
}

#endif
