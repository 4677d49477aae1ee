# shellcheck shell=bash
hone db import "$SOURCE/tests/db/version1.txt"
run_commands
grep -q 'GeForce X' report.html
