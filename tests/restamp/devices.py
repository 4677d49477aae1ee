"""The devices that have shipped results: what problems and kernels can learn of each."""

from dataclasses import dataclass

# Every macro of a compiler that a kernel tests must be listed, here or with a device that has it.
UNDEFINED_MACROS = {"__AMDGCN__", "__NVPTX__"}

OPENCL_MACROS = ("__OPENCL_VERSION__=300", "cl_khr_fp64=1")


@dataclass(frozen=True)
class Device:
    backend: str
    type: str
    architecture: str
    cuda_version: int
    compute_units: int
    group_size: int
    local_bytes: int
    macros: tuple[str, ...]
    clang_target: tuple[str, ...]  # stands in for an OpenCL driver's compiler


HOPPER_CUDA = Device(
    backend="cuda",
    type="gpu",
    architecture="SM9.0",
    cuda_version=130,
    compute_units=132,
    group_size=1024,
    local_bytes=232448,
    macros=("__CUDA_ARCH__=900",),
    clang_target=(),
)
HOPPER_OPENCL = Device(
    backend="opencl",
    type="gpu",
    architecture="SM9.0",
    cuda_version=130,
    compute_units=132,
    group_size=1024,
    local_bytes=49152,
    macros=(*OPENCL_MACROS, "__NV_CL_C_VERSION=120"),
    clang_target=("--target=nvptx64-nvidia-nvcl",),
)
XEON_POCL = Device(
    backend="opencl",
    type="cpu",
    architecture="",
    cuda_version=0,
    compute_units=2,
    group_size=4096,
    local_bytes=2097152,
    macros=OPENCL_MACROS,
    clang_target=("--target=x86_64-linux-gnu", "-march=skylake-avx512"),
)

# By a result's device name and back end.
DEVICES = {
    ("NVIDIA H100 80GB HBM3", "cuda"): HOPPER_CUDA,
    ("NVIDIA H100 80GB HBM3", "opencl"): HOPPER_OPENCL,
    ("NVIDIA H200", "cuda"): HOPPER_CUDA,
    ("NVIDIA H200", "opencl"): HOPPER_OPENCL,
    ("pthread-skylake-avx512-Intel(R) Xeon(R) Processor @ 2.60GHz", "opencl"): XEON_POCL,
}
