/* Lets a kernel start while the kernel before it in the queue is ending: CUDA's programmatic
 * dependent launch. docs/kernels.md has the rules. */
#ifndef HONE_OVERLAP_H
#define HONE_OVERLAP_H

#include <hone/kernel.h>

#if HONE_CUDA && __CUDA_ARCH__ >= 900

#define HONE_OVERLAPS 1

/* src/device/cuda/program.c looks for this variable. */
#define OVERLAPPING(kernel)                                                                        \
    extern "C" {                                                                                   \
    __device__ char hone_overlapping_##kernel;                                                     \
    }

/* The next kernel is admitted only as the groups exit. Any sooner, its groups would crowd onto the
 * units that happen to be free, and stay there. */
#define AWAIT_TURN() asm volatile("griddepcontrol.wait;" ::: "memory")

/* RESTRICT would let the compiler treat an input as constant, and load it before the wait. */
#undef RESTRICT
#define RESTRICT

#else

#define HONE_OVERLAPS 0
#define OVERLAPPING(kernel)
#define AWAIT_TURN() ((void)0)

#endif

#endif
