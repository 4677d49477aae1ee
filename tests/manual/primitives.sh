# shellcheck shell=bash
run_commands
build_kernel blocks/integer-primitives.c stir '-DWIDTH=2 -DROTATE=HONE_FUNNEL'
