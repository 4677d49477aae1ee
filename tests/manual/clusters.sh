# shellcheck shell=bash
write_small_kernel
hone init kernel.cl

# Two ranks on this machine, instead of the page's `-n 16 --bind-to none`.
mpirun() {
    "$SOURCE/tests/tune/simulated/mpirun" -n 2 "${@:5}"
}
run_commands_briefly

run_program hone <<'END'
int main(void) {
    hone_problem *problem = NULL;
    hone_tuner *tuner = NULL;
    hone_db *db = NULL;
    hone_problem_load("kernel.json", NULL, &problem);
    hone_tuner_create(problem, &tuner);
    hone_tuner_set_budget(tuner, 2);
#include "blocks/from-c.c"
    assert(results);
}
END
