"""What a linker and a compiler see of the libraries."""

import json
import re
import subprocess
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import Any


def output(*command: str | Path) -> str:
    return subprocess.run(command, check=True, stdout=subprocess.PIPE, text=True).stdout


def exported(library: Path, table: str) -> set[str]:
    lines = output("nm", table, "--defined-only", "--format=posix", library).splitlines()
    return {line.split()[0] for line in lines if line and not line.endswith(":")}


def promised_by(shared: Path) -> set[str]:
    soname = re.findall(r"SONAME\s+(\S+)", output("objdump", "-p", shared))[0]
    return {f"{soname} {symbol}" for symbol in exported(shared, "--dynamic")}


def symbols(build: Path) -> set[str]:
    facts = set()
    for name in ("libhone", "libhone-blas", "libhone-kdf"):
        shared = build / f"{name}.so"
        names = exported(shared, "--dynamic")
        stray = names ^ exported(build / f"{name}.a", "--extern-only")
        stray |= {symbol for symbol in names if not symbol.startswith("hone_")}
        if stray:
            sys.exit(f"{name} must export only hone_*, and the same in both forms: {sorted(stray)}")
        facts |= promised_by(shared)
    return facts | promised_by(build / "libhone-cblas.so")


def type_of(node: dict[str, Any]) -> str:
    """Spelled alike by every version of clang."""
    return re.sub(r"\b(enum|struct) ", "", node["type"]["qualType"]).replace("_Bool", "bool")


def statements(node: dict[str, Any]) -> Iterator[str]:
    """C statements that each print one fact of a declaration."""
    kind, name, members = node["kind"], node.get("name", ""), node.get("inner", [])
    if kind == "EnumDecl":
        for each in (member["name"] for member in members):
            if each.startswith("HONE_"):
                yield f'printf("enum {name} {each} = %d\\n", {each});'
    elif not name.startswith("hone_"):
        return
    elif kind in ("FunctionDecl", "TypedefDecl", "VarDecl"):
        yield f'puts("{kind.removesuffix("Decl").lower()} {name}: {type_of(node)}");'
    elif kind == "RecordDecl" and node.get("completeDefinition"):
        record = f"{node['tagUsed']} {name}"
        yield f'printf("{record}: %zu bytes\\n", sizeof({record}));'
        for field in (member for member in members if member["kind"] == "FieldDecl"):
            place = f"offsetof({record}, {field['name']})"
            yield f'printf("{record}.{field["name"]}: {type_of(field)} at %zu\\n", {place});'


def declarations(include: Path, scratch: Path) -> set[str]:
    headers = sorted(str(path.relative_to(include)) for path in include.rglob("*.h"))
    includes = "".join(f"#include <{header}>\n" for header in ["stdio.h", *headers])
    source, program = scratch / "declarations.c", scratch / "declarations"
    clang = ("clang", "-std=c17", f"-I{include}", str(source))
    source.write_text(includes)
    tree = json.loads(output(*clang, "-fsyntax-only", "-Xclang", "-ast-dump=json"))
    macros = re.findall(r"#define (HONE_\w+(?<!_H))[ (]", output(*clang, "-E", "-dM"))
    body = "\n".join(line for node in tree["inner"] for line in statements(node))
    source.write_text(f"{includes}int main(void) {{\n{body}\n}}\n")
    output(*clang, "-o", program)
    return {
        *output(program).splitlines(),
        *(f"header {header}" for header in headers),
        *(f"macro {macro}" for macro in macros),
    }
