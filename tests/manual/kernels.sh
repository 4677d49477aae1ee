# shellcheck shell=bash
run_commands
build_kernel blocks/one-source-for-both-back-ends.c scale -DWG=64
build_kernel blocks/integer-primitives.c stir '-DWIDTH=2 -DROTATE=HONE_FUNNEL'
