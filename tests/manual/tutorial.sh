# shellcheck shell=bash
run_commands

# What its text says of those commands.
[[ $(hone tune transpose.json --budget 12) == *"12 reused: 12 ok"* ]]
grep -q 'Which parameters matter' report.html
[[ $(hone lookup transpose.json --device-name "Radeon RX 7900 XTX") == *"match: global"* ]]
