# shellcheck shell=bash
run_commands_briefly
build_kernel blocks/one-source-for-both-back-ends.c scale -DWG=64
