#!/usr/bin/env python3
"""Counts the OpenCL kernels for which `hone init` gets every argument's type right.

    bench/init_types.py build/hone rodinia/opencl 'shoc/src=-DSINGLE_PRECISION'

Each operand is a folder of .cl files, with the build options for them after a `=`. The judge is the
first OpenCL device. clGetKernelArgInfo gives each argument's address space, access and type name,
and the device's compiler then tests static assertions about that type, made from the draft.
"""

import argparse
import ctypes
import json
import re
import subprocess
import tempfile
from collections import Counter
from pathlib import Path
from typing import Any, NamedTuple

Entry = dict[str, Any]

CL = ctypes.CDLL("libOpenCL.so.1")
for function in ("clCreateContext", "clCreateProgramWithSource", "clCreateKernel"):
    getattr(CL, function).restype = ctypes.c_void_p
BUILD_LOG, KERNEL_NAMES, ARGUMENT_COUNT = 0x1183, 0x1168, 0x1191
ADDRESS_SPACE, ACCESS, TYPE_NAME = 0x1196, 0x1197, 0x1198
MEMORY_TYPES = {0x119B: "Vector", 0x119C: "Local", 0x119D: "Vector", 0x119E: "Scalar"}
ACCESS_TYPES = {0x11A0: "ReadOnly", 0x11A1: "WriteOnly", 0x11A2: "ReadWrite"}
INTEGERS = {"int8": "char", "int16": "short", "int32": "int", "int64": "long"}
INTEGERS |= {"u" + name: "u" + c_name for name, c_name in INTEGERS.items()}


class Declared(NamedTuple):
    memory: str
    access: str | None
    type: str


def query(name: str, *arguments: Any) -> bytes:
    size = ctypes.c_size_t()
    getattr(CL, name)(*arguments, ctypes.c_size_t(0), None, ctypes.byref(size))
    answer = ctypes.create_string_buffer(size.value)
    if getattr(CL, name)(*arguments, size, answer, None):
        raise RuntimeError(f"{name} failed")
    return answer.raw


def number(answer: bytes) -> int:
    return int.from_bytes(answer, "little")


def string(answer: bytes) -> str:
    return answer.rstrip(b"\0").decode(errors="replace")


class Device:
    def __init__(self) -> None:
        platform, self.id = ctypes.c_void_p(), ctypes.c_void_p()
        CL.clGetPlatformIDs(1, ctypes.byref(platform), None)
        if CL.clGetDeviceIDs(platform, ctypes.c_uint64(0xFFFFFFFF), 1, ctypes.byref(self.id), None):
            raise SystemExit("There is no OpenCL device.")
        made = CL.clCreateContext(None, 1, ctypes.byref(self.id), None, None, None)
        self.context = ctypes.c_void_p(made)

    def build(self, code: bytes, options: str) -> tuple[dict[str, list[Declared]], str]:
        """The kernels, which are none if the build fails, and the log."""
        source = ctypes.byref(ctypes.c_char_p(code))
        program = ctypes.c_void_p(CL.clCreateProgramWithSource(self.context, 1, source, None, None))
        words = f"-cl-kernel-arg-info -w {options}".encode()
        failed = CL.clBuildProgram(program, 1, ctypes.byref(self.id), words, None, None)
        names = "" if failed else string(query("clGetProgramInfo", program, KERNEL_NAMES))
        kernels = {name: self.arguments(program, name) for name in names.split(";") if name}
        log = string(query("clGetProgramBuildInfo", program, self.id, BUILD_LOG))
        CL.clReleaseProgram(program)
        return kernels, log

    @staticmethod
    def arguments(program: ctypes.c_void_p, name: str) -> list[Declared]:
        kernel = ctypes.c_void_p(CL.clCreateKernel(program, name.encode(), None))
        declared = [
            Declared(
                MEMORY_TYPES[number(query("clGetKernelArgInfo", kernel, i, ADDRESS_SPACE))],
                ACCESS_TYPES.get(number(query("clGetKernelArgInfo", kernel, i, ACCESS))),
                string(query("clGetKernelArgInfo", kernel, i, TYPE_NAME)),
            )
            for i in range(number(query("clGetKernelInfo", kernel, ARGUMENT_COUNT)))
        ]
        CL.clReleaseKernel(kernel)
        return declared


def is_numbers(place: str, name: str, count: int) -> str:
    """That the place holds `count` of the type: as a vector, an array, or an array of either."""
    name = INTEGERS.get(name, name)
    types = []
    for lanes in (1, 2, 3, 4, 8, 16) if name[-1].isalpha() else (1,):
        if count % lanes == 0:
            item, items = name + str(lanes) * (lanes > 1), count // lanes
            types += [item] * (items == 1) + [f"{item}[{items}]"]
            types += [f"{item}[{n}][{items // n}]" for n in range(2, items) if items % n == 0]
    types += ["signed " + each for each in types if re.match(r"char\b", each)]
    return " || ".join(f"__builtin_types_compatible_p(__typeof__({place}), {t})" for t in types)


def claims(place: str, entry: Entry) -> list[str]:
    """What must hold if the entry describes the object at `place`."""
    count, fields = entry.get("Count", 1), entry.get("Fields", [])
    if entry["Type"] != "custom":
        return [is_numbers(place, entry["Type"], count)]
    found = [f"sizeof({place}) == {entry['TypeSize'] * count}"]
    place += "[0]" * (count > 1)
    if not fields:  # Only a union or a pointer may be left as bytes.
        kind = f"__builtin_classify_type({place})"
        return [*found, f"{kind} == 13 || {kind} == 5"]
    if [(field["Name"], field["Offset"]) for field in fields] == [("s", 0)]:
        return [*found, is_numbers(place, fields[0]["Type"], fields[0].get("Count", 1))]
    # Each field must start where the one before ends, but for alignment. One that is missing
    # shows, unless it would fit in such a gap.
    end = "0"
    for field in fields:
        if re.fullmatch(r"field\d+", field["Name"]):  # It has no name to ask by.
            found.append(f"{field['Offset']} - ({end}) < {field['TypeSize']}ul")
            end = str(field["Offset"] + field["TypeSize"])
            continue
        member = f"{place}.{field['Name']}"
        offset = f"__builtin_offsetof(__typeof__({place}), {field['Name']})"
        found += [f"{offset} == {field['Offset']}", f"{offset} - ({end}) < __alignof__({member})"]
        found += claims(member, field)
        end = f"{offset} + sizeof({member})"
    return [*found, f"sizeof({place}) - ({end}) < __alignof__({place})"]


def argument_claims(declared: Declared, entry: Entry) -> list[str]:
    image = re.search(r"\bimage(\dd\w*?)(_depth)?_t$", declared.type)
    if image:
        kind = entry.get("Image", {}).get("Kind")
        right = kind == image[1].upper() and entry.get("AccessType") == declared.access
        return [str(int(right))]
    if declared.type == "sampler_t":
        return [str(int("Sampler" in entry))]
    if declared.memory != entry["MemoryType"] or "Image" in entry or "Sampler" in entry:
        return ["0"]
    if declared.type == "void*":
        return [str(int(entry.get("TypeSize") == 1))]
    pointer = declared.type + "*" * (declared.memory == "Scalar")
    return claims(f"(*({pointer})0)", entry)


def judge(device: Device, hone: str, path: Path, options: str, drafts: Path) -> Counter[str]:
    code, own_options = path.read_bytes(), f"{options} -I{path.parent}"
    kernels, _ = device.build(code, own_options)
    wrong: dict[str, str] = {}
    assertions: dict[str, str] = {}
    for name, declared in kernels.items():
        draft = drafts / f"{len(list(drafts.iterdir()))}-{path.stem}-{name}.json"
        command = [hone, "init", str(path), "--kernel", name, "-o", str(draft)]
        ran = subprocess.run(command + ["--options", options] * bool(options), capture_output=True)
        if ran.returncode:
            wrong[name] = string(ran.stderr).strip()
            continue
        entries = json.loads(draft.read_text())["KernelSpecification"]["Arguments"]
        if len(entries) != len(declared):
            wrong[name] = f"{len(entries)} arguments for {len(declared)}"
            continue
        all_claims = [c for pair in zip(declared, entries) for c in argument_claims(*pair)]
        joined = " && ".join(f"({claim})" for claim in all_claims) or "1"
        assertions[name] = f'\n#line 1 "judged_{name}"\n_Static_assert({joined}, "");'
    while assertions:
        # The last error saves generating code, and shows that the compiler came that far.
        ending = "".join(assertions.values()) + '\n#line 1 "end"\n_Static_assert(0, "all_judged");\n'
        _, log = device.build(code + ending.encode(), own_options)
        failed = [name for name in assertions if f"judged_{name}:1:" in log]
        if "all_judged" in log:
            wrong |= dict.fromkeys(failed, "an assertion fails")
            break
        for name in failed or list(assertions):
            wrong[name] = "an assertion fails" if failed else "the compiler did not judge it"
            del assertions[name]
    for name, cause in wrong.items():
        print(f"  {path}: {name}: {cause}", flush=True)
    return Counter(files=1, built=int(bool(kernels)), kernels=len(kernels), wrong=len(wrong))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("hone")
    parser.add_argument("projects", nargs="+", metavar="FOLDER[=OPTIONS]")
    parser.add_argument("--keep", type=Path, help="an existing folder for the drafts")
    arguments = parser.parse_args()
    device = Device()
    with tempfile.TemporaryDirectory() as scratch:
        for project in arguments.projects:
            folder, _, options = project.partition("=")
            total: Counter[str] = Counter()
            for path in sorted(Path(folder).resolve().rglob("*.cl")):
                drafts = arguments.keep or Path(scratch)
                total += judge(device, arguments.hone, path, options, drafts)
            print(
                f"{folder}: {total['built']} of {total['files']} files compile; "
                f"{total['kernels'] - total['wrong']} of their {total['kernels']} kernels are right",
                flush=True,
            )


if __name__ == "__main__":
    main()
