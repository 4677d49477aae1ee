# shellcheck shell=bash
write_small_kernel
write_spaces {A100,A4000,W7800}.csv.gz

# Two ranks on this machine, instead of the page's `-n 16 --bind-to none`.
mpirun() {
    "$SOURCE/tests/tune/simulated/mpirun" -n 2 "${@:5}"
}
run_commands_briefly
