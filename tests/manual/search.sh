# shellcheck shell=bash
write_spaces {A100,A4000,W7800}.csv.gz
run_commands
