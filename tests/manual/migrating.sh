# shellcheck shell=bash
cc -DCL_TARGET_OPENCL_VERSION=120 "$SOURCE/tests/package/clblast.c" -lclblast -lOpenCL -o application
run_commands_briefly
