# shellcheck shell=bash
run_commands_briefly
run_program hone-kdf <<'END'
#include <hone/kdf.h>
int main(void) {
#include "blocks/deriving-keys.c"
    assert(memcmp(keys[0], "\x44\xbc\xf4\xb8", 4) == 0);
}
END
