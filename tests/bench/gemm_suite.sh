#!/usr/bin/env bash
# Tests `hone-bench blas --suite`. The argument is the program.
set -euo pipefail
bench=("$1" blas --db absent.db --suite)
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
cd "$scratch"
export HONE_FIRST_USE_CHECK=0 # it has a test of its own, and compiles twice more

"${bench[@]}" random --seed 7 --count 2000 --list >drawn
awk -F '[ x]' '
    { operations = ($1 ~ /^[cz]/ ? 8 : 2) * $2 * $3 * $4
      if (operations < 1e8 || operations > 1e12) bad = $0
      for (i = 2; i <= 4; i++) if ($i < 8 || $i > 16384) bad = $0
      kinds[$1 $5]++
      eights += $2 % 8 + $3 % 8 + $4 % 8 == 0 }
    END { for (kind in kinds) if (kinds[kind] != 100) bad = kind
          if (NR != 2000 || eights < 1000 || eights > 1020) bad = "the counts"
          if (bad) { print "wrong: " bad; exit 1 } }' drawn

# A seed repeats, another differs, and the list reads back.
"${bench[@]}" random --seed 7 --count 400 --precision d --list | diff - <(grep ^d drawn)
[[ $("${bench[@]}" random --seed 8 --count 2000 --list) != "$(<drawn)" ]]
"${bench[@]}" drawn --list | diff - drawn

printf '\xef\xbb\xbf# shapes\r\n40x9x33 TN \r\n\r\nsgemm 7x50x20 TN batch 3\r\ndgemm 8x8x8' >file
"${bench[@]}" file --precision hs --list |
    diff - <(printf '%s\n' 'hgemm 40x9x33 TN' 'sgemm 40x9x33 TN' 'sgemm 7x50x20 TN batch 3')

refuses() {
    local cause=$1 status=0
    shift
    "${bench[@]}" "$@" --list 2>message || status=$?
    [[ $status == 2 ]]
    grep -q -e "$cause" message
}
printf '8x8x8\n8x8 NN\n' >bad
refuses 'bad, line 2' bad
refuses '--precision sx' random --precision sx
refuses '--seed' file --seed 1

# The suite checks each result, here on operands that are longer than the case.
"${bench[@]}" file --precision s --batch-ms 0.1 --json >result
[[ $(grep -o '"params": "[A-Z]' result | wc -l) == 2 ]]
grep -q '"single_programs_TN": [12]' result
grep -q '"single_programs_NN": 0' result
