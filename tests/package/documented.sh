#!/bin/sh
# Usage: documented.sh SCHEDLAB
#
# Tries every command in the code blocks of README.md and docs/. Each is run, on tiny settings or
# as far as its plan, or else is listed in `try` with the reason why not. Any other line fails.
set -eu
. tests/package/support.sh

sources=$PWD
REAL=$(realpath "$1") WORK=$scratch/work
export REAL WORK XDG_CACHE_HOME="$scratch/cache"
mkdir "$WORK" "$scratch/bin"

# Prints "PAGE<tab>COMMAND". Two spaces start a remark, and after a "$ " line comes its output.
documented_commands() {
    awk '
        function command(line) {
            sub(/^ +/, "", line)
            if (sub(/^\$ /, "", line)) passing_over = 1
            sub(/  .*/, "", line)
            if (sub(/\\$/, "", line)) { begun = begun line; return }
            print FILENAME (fence ? " (tutorial)" : "") "\t" begun line
            begun = ""
        }
        /^```/ { fence = fence ? "" : $0; passing_over = fence ~ /^```(c|go)$/; next }
        /^ *$/ { after_blank = 1; next }
        !fence && !(/^    / && (after_blank || in_block)) { in_block = passing_over = after_blank = 0; next }
        { in_block = !fence; after_blank = 0 }
        !passing_over { command($0) }
    ' "$@"
}

# ---- The command, made quick ----

cat >"$scratch/bin/schedlab" <<'END'
#!/bin/sh
cd "$WORK"

# A folder that cannot be made is refused only once the options are read and the cases planned.
plans() {
    "$REAL" "$@" --out data/no-folder 2>refusal
    cat refusal
    grep -q data/no-folder refusal
}

# So short a window may starve on a busy machine.
samples() {
    "$REAL" "$@" --time 10ms --file data --json >record || grep '"status": *"starved"' record
}

case " $* " in
' tune '*) # the programs of the examples need not be here, so --prepare excuses their absence
    shift
    "$REAL" tune --prepare true --out data/no-folder "$@" 2>&1 | grep data/no-folder ;;
' explain '*) "$REAL" "$@" --out "$(mktemp -d explain.XXXXXX)" ;; # results/latest stays a sweep
*' --resume '* | ' claims --list '* | ' claims --from '*) "$REAL" "$@" ;;
*' --cpu-quota'* | ' sweep --machine '*) plans "$@" ;;
' sweep '*--workloads*--procs*)
    "$REAL" "$@" --reps 1 --max-reps 1 --time 1ms --out "$(mktemp -d sweep.XXXXXX)" ;;
' sweep '* | ' claims '* | ' advise '* | ' dgraph '* | ' ablation '* | ' tuned '* | ' scaling '*)
    plans "$@" ;;
' calibrate '*) "$REAL" "$@" --out data/no-folder/profile 2>&1 | grep data/no-folder ;;
' validate --machine '*) "$REAL" "$@" --out data/no-folder/table 2>&1 | grep data/no-folder ;;
' run '*' --machine '*) "$REAL" "$@" --time 10ms ;; # it has a disk of its own
' run '*) samples "$@" ;;
*) "$REAL" "$@" ;;
esac
END
chmod +x "$scratch/bin/schedlab"
PATH=$scratch/bin:$PATH

make() {
    command make -C "$sources" --assume-old=programs BUILD="$scratch/bin" BADGER=no "$@"
}

# ---- What the examples take for granted ----

documented_commands README.md docs/*.md >"$scratch/commands"
cd "$WORK"
ln -s "$sources/plot" plot
ln -s "$sources/tests" tests
gzip -dc tests/gotrace/traces/blocking.gz >trace.out
head -c 1M /dev/zero >data
cp "$sources/simulator/machines/graviton3.txt" mine.txt
job=skynet:leaves=10

without_charts() {
    exits 0 env PATH=/nonexistent "$REAL" "$@"
}

for name in a b; do
    without_charts sweep --workloads $job --policies gm,gmp --procs 1 --reps 2 \
        --out results/$name --benchmark_out $name.json
done
cp -r results/a DIR
cp -r results/a results/measured
without_charts sweep --machine graviton3 --workloads $job --policies gm --cpus 1,2 --procs 1 \
    --reps 1 --out results/simulated
cores=$("$REAL" procs | sed -n 's/^Default P count: //p')
without_charts sweep --workloads blocking,$job --policies gmp,adaptive --procs "1,2,3,$cores" \
    --reps 1 --time 1ms
exits 0 "$REAL" claims runnext --reps 1 --time 1ms --out results/latest

# ---- Each command ----

runs() {
    exits 0 eval "$(printf '%s\n' "$1" |
        sed 's|/var/lib/app/data.db|data|; s|/data/my table.db|data|; s|/mnt/nvme/scratch|disk|')"
    ran=$((ran + 1))
}

# try PAGE COMMAND
try() {
    case $1 in
    docs/own-*' (tutorial)') return ;; # install.sh follows these, against an installed copy
    esac
    [ "$1" != docs/tour.md ] || return 0 # tests/browser/tour_test.py runs these as they are
    case $2 in
    # Not commands: samples of output or of a page's source.
    BenchmarkSchedlab/* | *'<!--='*) ;;

    # install.sh does the same, in folders of its own.
    'make install '* | 'make uninstall '* | 'export PATH='* | 'cc hello.c '*) ;;

    # `make test` is running, and has built and run these programs whole.
    'make test' | 'make VARIANT=tsan build/tsan/test-runtime') ;;
    CK_RUN_SUITE=*' build/tsan/test-runtime')
        suite=${2%% *}
        holds grep -rqF "SUITE(${suite#*=})" "$sources/tests/runtime"
        ;;

    'benchstat '*)
        if command -v benchstat >/dev/null; then
            runs "$2"
            says blocking
        else
            echo "$0: skipped, since benchstat is not installed: $2"
        fi
        ;;
    *'/compare.py '*)
        runs "$2"
        for policy in gm gmp; do
            holds grep -qE "$job/$policy/P:1/iterations:1/manual_time(_median)? .*[-+][0-9]" "$output"
        done
        ;;
    'gnuplot '*' > '*)
        runs "$2"
        holds test -s "${2##* > }"
        ;;
    'schedlab '* | 'make bench'* | PATH=*' make bench'* | 'make dgraph'* | 'make claims'* | \
        'make ablation'* | 'make tuned'* | 'make scaling'* | 'make help')
        runs "$2"
        ;;
    *) fail "$1 has a command that this test neither runs nor lists: $2" ;;
    esac
}

ran=0
while IFS='	' read -r page line <&3; do
    try "$page" "$line"
done 3<"$scratch/commands"
holds test "$ran" -ge 30

# The test must be able to fail: on an option, a name or a program that does not exist.
for wrong in 'schedlab advise --cpu 1ms --disk 1ms' 'make bench WORKLOADS=nap' 'frobnicate a'; do
    if (trap - EXIT && try README.md "$wrong") 2>/dev/null; then
        fail "'$wrong' passed"
    fi
done

passed
