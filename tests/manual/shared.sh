# shellcheck shell=bash
# What every page's shell starts with. $1 is its home, $SOURCE a copy of the checkout and $BUILD a
# build.
# shellcheck source=scripts/common.sh
source "$(dirname "${BASH_SOURCE[0]}")/../../scripts/common.sh"
use_home "$1"
cd ~/work

fail_to_print() {
    echo "That did not print: $1"
    exit 1
}

run_commands() {
    # shellcheck source=/dev/null
    source ~/commands.sh
}

# The same, as if in a built checkout, and with every search and sweep cut short.
run_commands_briefly() {
    mkdir -p build
    ln -s "$SOURCE"/{examples,bench} .
    ln -s "$BUILD"/{bench,examples,hone-bench} build/
    cat >build/hone <<'END'
#!/bin/bash
case "$*" in
"tune blas"*) limits=(--budget 1 --time 20) ;;
tune*) limits=(--budget 3) ;;
batch*) limits=(--budget 2 --sweep-time 1) ;;
esac

# An option may not be given twice, so these replace the page's own.
words=()
while (($#)); do
    if [[ $1 == --* && " ${limits[*]} " == *" $1 "* ]]; then shift; else words+=("$1"); fi
    shift
done
exec "$BUILD/hone" "${words[@]}" "${limits[@]}"
END
    chmod +x build/hone
    PATH=$PWD/build:$PATH run_commands
}

# Builds the C program on the standard input against these pkg-config modules, and runs it.
run_program() {
    local flags
    read -ra flags < <(pkg-config --cflags --libs "$@")
    cat >program.c
    cc -I. -Wall -Werror -Wno-unused -include assert.h -include math.h -include stdio.h \
        -include string.h -include hone/hone.h program.c "${flags[@]}" -lm -o program
    ./program
}

write_small_kernel() {
    cat >kernel.cl <<'END'
__kernel void add_one(__global float *x) {
    x[get_global_id(0) / WG * WG + get_local_id(0)] += 1;
}
END
}

# A recorded space, under each of these names.
write_spaces() {
    local name x
    for name in "$@"; do
        {
            echo x,time_ms
            for x in {1..120}; do echo "$x,$(((x - 70) ** 2 + 1))"; done
        } | gzip >"$name"
    done
}

# Compiles a file's kernel of this name with these options.
build_kernel() {
    run_program hone <<END
int main(void) {
    static char source[1 << 16];
    const hone_device *device = NULL;
    hone_queue *queue = NULL;
    hone_program *program = NULL;
    assert(fread(source, 1, sizeof source - 1, fopen("$1", "r")) > 0);
    hone_device_find(NULL, &device);
    hone_queue_create(device, &queue);
    hone_program_build(queue, source, "$3", (const char *[]){"$2"}, 1, &program);
    puts(program ? "built" : hone_error_message());
    return !program;
}
END
}
