/* Lets one source build as OpenCL C and as CUDA C++. docs/kernels.md lists what it offers. */
#ifndef HONE_KERNEL_H
#define HONE_KERNEL_H

#ifdef __OPENCL_VERSION__

#define HONE_OPENCL 1
#define HONE_CUDA 0

#ifdef cl_khr_fp64
#pragma OPENCL EXTENSION cl_khr_fp64 : enable
#endif

#define KERNEL __kernel
#define FOR_GROUP(x, y, z) __attribute__((reqd_work_group_size(x, y, z)))
#define FOR_RESIDENT_GROUPS(x, y, z, groups) FOR_GROUP(x, y, z)
#define INLINE static inline __attribute__((always_inline))

#define GLOBAL __global
#define LOCAL __local
#define LOCAL_ARRAY __local
#define RESTRICT restrict

#define BARRIER() barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE)

#define MAKE_VECTOR(type, ...) ((type)(__VA_ARGS__))

typedef char int8_t;
typedef short int16_t;
typedef int int32_t;
typedef long int64_t;
typedef uchar uint8_t;
typedef ushort uint16_t;
typedef uint uint32_t;
typedef ulong uint64_t;

#else

#define HONE_OPENCL 0
#define HONE_CUDA 1

#define KERNEL extern "C" __global__
#define FOR_GROUP(x, y, z) __launch_bounds__((x) * (y) * (z))
#define FOR_RESIDENT_GROUPS(x, y, z, groups) __launch_bounds__((x) * (y) * (z), groups)
#define INLINE static __device__ __forceinline__

#define GLOBAL
#define LOCAL
#define LOCAL_ARRAY __shared__
#define RESTRICT __restrict__

#define HONE_ALONG(ids, axis) ((size_t)((axis) == 0 ? ids.x : (axis) == 1 ? ids.y : ids.z))
#define get_local_id(axis) HONE_ALONG(threadIdx, axis)
#define get_local_size(axis) HONE_ALONG(blockDim, axis)
#define get_group_id(axis) HONE_ALONG(blockIdx, axis)
#define get_num_groups(axis) HONE_ALONG(gridDim, axis)
#define get_global_id(axis) (get_group_id(axis) * get_local_size(axis) + get_local_id(axis))
#define get_global_size(axis) (get_num_groups(axis) * get_local_size(axis))
#define BARRIER() __syncthreads()

#define HONE_MAKE(type, ...) make_##type(__VA_ARGS__)
#define MAKE_VECTOR(type, ...) HONE_MAKE(type, __VA_ARGS__)

typedef signed char int8_t;
typedef short int16_t;
typedef int int32_t;
typedef long long int64_t;
typedef unsigned char uint8_t;
typedef unsigned short uint16_t;
typedef unsigned int uint32_t;
typedef unsigned long long uint64_t;

#endif

#define ALIGNED(bytes) __attribute__((aligned(bytes)))

/* Before a loop: unroll it fully, or that many times. HONE_UNROLL(1) keeps it a loop. */
#ifdef HONE_RUSTICL
#define HONE_PRAGMA(words) /* these pragmas can abort Mesa's compiler, which unrolls by itself */
#else
#define HONE_PRAGMA(words) _Pragma(#words)
#endif
#define UNROLLED HONE_PRAGMA(unroll)
#define HONE_UNROLL(times) HONE_PRAGMA(unroll times)

/* One wide access, at an address that is a multiple of the vector's size. `space` is GLOBAL or
 * LOCAL. */
#define LOAD_VECTOR(space, type, address) (*(const space type *)(address))
#define STORE_VECTOR(space, type, address, value) (*(space type *)(address) = (value))

#endif
