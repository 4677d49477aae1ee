# shellcheck shell=bash
printf '%s\n' kernel,precision,vendor,device,params 'Xdot,32,NVIDIA,default,WGS1=128;WGS2=32' |
    hone db import -
hone db export | hone db import - --db damaged.db
dd if=/dev/zero of=damaged.db bs=4096 count=1 conv=notrunc status=none
printf '%s\n' '#!/bin/sh' 'exec build/examples/use_tuned' >application
chmod +x application
hone db import "$SOURCE/tests/db/version1.txt"
run_commands_briefly
[[ $(hone lookup examples/stencil/stencil.json) == *"match: device"* ]]
grep -q 'GeForce X' report.html
