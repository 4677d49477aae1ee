# shellcheck shell=bash
# Tells CLBlast's routines from its other symbols, and where the loader found them.

# A C function, a template that returns a status, or one of the four plain C++ functions. The
# tuners are such templates too.
clblast_routine='^(CLBlast|_ZN7clblast([0-9]+[A-Za-z0-9]+I(St7complexI.E)?[fdt]?EENS_10StatusCodeE|[0-9]+(ClearCache|FillCache|OverrideParameters|RetrieveParameters)E))'

# Reads LD_DEBUG=bindings, and prints "LIBRARY SYMBOL" for each binding of a symbol of CLBlast that
# a file whose name matches the pattern needs.
clblast_bindings() {
    sed -n -E "s/.*binding file [^[]*$1[^[]* \[[0-9]+\] to (.*) \[[0-9]+\]: normal symbol .([^']*)'.*/\1 \2/p" |
        { grep -E ' (CLBlast|_ZN7clblast)[^ ]*$' || true; } | sort -u
}

# Reads those lines, and prints three counts: routines bound to the drop-in, routines bound
# elsewhere, and other symbols.
count_bindings() {
    awk -v drop_in="$1" -v routine="$clblast_routine" '
        $NF !~ routine { others++; next }
        $0 == drop_in " " $NF { ours++; next }
        { fallen++ }
        END { print ours + 0, fallen + 0, others + 0 }'
}
