#!/bin/sh
# seeds.sh SCHEDLAB SEED [SETTING...]: checks each built-in policy on simulated machines, as it comes
# and with each of the settings that it takes. The seed also picks the machines and their sizes.
set -eu
schedlab=$1 seed=$2
shift 2

# pick NUMBER WORD...
pick() {
    shift $(($1 % ($# - 1) + 1))
    echo "$1"
}

# takes POLICY SETTING: a policy may lack a setting, or refuse it as meaningless beside its others.
takes() {
    "$schedlab" sweep --workloads yield --policies "$1:$2" --benchmark_list_tests >/dev/null 2>&1
}

policies=$("$schedlab" list | sed -n '1,/^$/s/^  \([a-z][^ ]*\) .*/\1/p')
[ -n "$policies" ]
for setting; do
    for policy in $policies; do
        ! takes "$policy" "$setting" || continue 2
    done
    echo "No policy takes the setting '$setting'." >&2
    exit 2
done
turn=$seed
for policy in $policies; do
    for setting in '' "$@"; do
        [ -z "$setting" ] || takes "$policy" "$setting" || continue
        turn=$((turn + 1))
        cpus=$(pick $turn 3 256 2 16 4 64 8)
        output=$("$schedlab" check "$policy${setting:+:$setting}" --cpus "$cpus" \
            --machine "$(pick $turn simulator/machines/*.txt)" --seed "$seed" --seeds $((cpus > 8 ? 1 : 3))) || {
            printf '%s\n' "$output"
            exit 1
        }
        printf '%s\n' "$output" | tail -n 1
    done
done
