# shellcheck shell=bash
samples=$SOURCE/tests/formats/samples
mkdir -p CLBlast/src/database/kernels results-from-users
cp "$samples/positional.hpp" CLBlast/src/database/kernels
cp "$samples/tuner.json" results-from-users
printf '%s\n' kernel,precision,device,params 'Xdot,32,GeForce GTX 1070,WGS1=128;WGS2=32' \
    >results-from-users/winners.csv
write_spaces A100.csv.gz
run_commands
run_program hone <<'END'
#include "tuned.h"
int main(void) {
#include "blocks/the-c-header.c"
    assert(group == 128);
}
END
