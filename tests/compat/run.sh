#!/bin/sh
# Usage: run.sh COMMAND LIBRARY
#
# What was compiled against a release still loads and runs, and what the release wrote still opens.
# Each folder beside this file is frozen from one release:
#
#   include/         its public headers
#   src/             its examples, and its policies that use the helper headers, renamed old-NAME
#   *.symbols        the names in those headers that its command and its library exported
#   results.tar.gz   a small results folder of each kind, with the summary.csv that it wrote
set -eu
. tests/package/support.sh

schedlab=$(realpath "$1")
library=$(realpath "$2")
tree=$PWD

compile() {
    exits 0 cc -O2 -I"$release/include" "$@"
}

# Nothing here looks at a chart, and gnuplot would take most of the time.
without_charts() {
    exits 0 env PATH=/nonexistent "$schedlab" "$@"
}

# exports BINARY LIST
exports() {
    nm -D --defined-only "$1" | awk '{ print $3 }' >exported
    exits 1 grep -vxFf exported "$2"
}

# Later releases may add columns at the end.
same_summary() {
    awk '{ sub(/\r$/, "") }
         NR == FNR { old[++rows] = $0; next }
         index($0 ",", old[++seen] ",") != 1 { print "was " old[seen] "\nnow " $0; differs = 1 }
         END { exit differs || seen != rows }' "$1" "$2"
}

claim_ids() {
    jq -r '.[].id' "$1" | sort
}

try_programs() {
    exports "$schedlab" "$release/command.symbols"
    exports "$library" "$release/library.symbols"

    # By name, as the loader does, so that a new soname fails here too.
    compile "$release/src/hello.c" -o hello -L"${library%/*}" -l:libschedlab.so.1
    exits 0 env LD_LIBRARY_PATH="${library%/*}" ./hello
    says 'The sum is 5050.'

    for name in pipeline lanes gm gmp_runnext adaptive; do
        compile -shared -fPIC "$release/src/$name.c" -o $name.so
    done
    for pair in lanes=lanes gm=old-gm gmp_runnext=old-gmp-runnext adaptive=old-adaptive; do
        set -- --load "./${pair%=*}.so"
        exits 0 "$schedlab" check "${pair#*=}" "$@"
        # A whole job, which a stall of the machine cannot starve.
        exits 0 "$schedlab" run parked:tasks=1000 --policy "${pair#*=}" --procs 2 --time 10ms "$@"
    done
    set -- run pipeline:stages=3 --policy lanes:shared_every=7 --load ./lanes.so --load ./pipeline.so
    # A stall of the machine can starve the short window.
    "$schedlab" "$@" --json --time 50ms >record || "$schedlab" "$@" --json --time 5s >record || true
    exits 0 jq -e '.ops > 0 and .settings.stages == 3 and .policy_settings.shared_every == 7' record

    for source in "$release"/src/*.c; do
        exits 0 cc -fsyntax-only -Werror=implicit-function-declaration \
            -I"$tree/runtime" -I"$tree/policies" -I"$tree/workloads" "$source"
    done
}

# A plug-in keeps a name that has since been built in. The release's own names stand in for those
# that later releases will add.
try_taken_names() {
    sed 's/\.name = "lanes"/.name = "tokio"/' "$release/src/lanes.c" >tokio.c
    compile -shared -fPIC tokio.c -o tokio.so
    for name in select pingpong; do
        sed "s/\.name = \"pipeline\"/.name = \"$name\"/" "$release/src/pipeline.c" >$name.c
        compile -shared -fPIC $name.c -o $name.so
        set -- run $name:stages=3 --policy tokio:shared_every=7 --load tokio.so --load $name.so
        "$schedlab" "$@" --json --time 50ms >record 2>notes || true # a stall can starve it
        exits 0 jq -e '.settings.stages == 3 and .policy_settings.shared_every == 7 and
            .policy_settings.budget == null and .counters != null' record
    done
    exits 0 cat notes
    says "the policy 'tokio' of tokio.so replaces the built-in one"
    says "the workload 'pingpong' of pingpong.so replaces the built-in one"
    "$schedlab" run pingpong --policy go --load pingpong.so >"$output" 2>&1 || true
    says 'no twin of the loaded pingpong'

    # The same in a program that uses the library. The built-in tokio would refuse the setting.
    sed 's/\.policy = "[^"]*"/.policy = "tokio:shared_every=7"/' "$release/src/hello.c" >own.c
    holds grep -q shared_every own.c
    compile own.c tokio.c -o own -L"${library%/*}" -l:libschedlab.so.1
    exits 0 env LD_LIBRARY_PATH="${library%/*}" ./own
}

try_results() {
    tar -xzf "$release/results.tar.gz"
    for kind in sweep dgraph ablation tuned advise; do
        mv $kind/summary.csv written.csv
        without_charts report $kind
        exits 0 same_summary written.csv $kind/summary.csv
        holds test -s $kind/report.html
    done

    for id in $(claim_ids claims/claims.json); do
        without_charts report claims
        says "$id"
        mv "claims/claims/$id/summary.csv" written.csv
        without_charts report "claims/claims/$id"
        exits 0 same_summary written.csv "claims/claims/$id/summary.csv"
    done
    mv claims/claims.json written.json
    without_charts claims --from claims
    holds test "$(claim_ids claims/claims.json)" = "$(claim_ids written.json)"
}

for release in "$tree"/tests/compat/*/; do
    cd "$(mktemp -d -p "$scratch")"
    try_programs
    try_taken_names
    try_results
done

passed
