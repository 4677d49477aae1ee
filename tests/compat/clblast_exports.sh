#!/usr/bin/env bash
# Holds the drop-in against the installed CLBlast: it exports the routines and nothing else, and
# its C functions have the types of clblast_c.h. The arguments are the drop-in, and then the command
# that compiles its header.
set -euo pipefail
# shellcheck source=tests/conformance/clblast_symbols.sh
source "$(dirname "$0")/../conformance/clblast_symbols.sh"

drop_in=$1
compile=("${@:2}")
real=$("$2" -print-file-name=libclblast.so)
if [[ ! -e $real ]]; then
    echo "skipped: libclblast-dev is not installed"
    exit 77
fi

exports() {
    nm --dynamic --defined-only "$1" | awk '{ print $3 }' | sort
}

readelf --dynamic "$drop_in" | grep -F 'soname: [libclblast.so.1]'
diff <(exports "$real" | grep -E "$clblast_routine" | grep -v '^_ZN7clblast[0-9]*Tune') \
    <(exports "$drop_in" | grep -v '^__odr_asan')
(($(exports "$drop_in" | grep -c '^CLBlast') == 235))

# C refuses two declarations of one function with different types.
"${compile[@]}" -fsyntax-only -include clblast_c.h -x c - <<<'#include "compat/clblast/entries.h"'
