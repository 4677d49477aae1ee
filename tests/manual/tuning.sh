# shellcheck shell=bash
write_small_kernel
run_commands_briefly
