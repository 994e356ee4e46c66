#!/bin/sh
# From the source archive to an outside policy and workload on a chart, as an ordinary user meets
# it: the source tree deleted, folders with spaces and non-ASCII letters, and a decimal comma.
set -eu
. tests/package/support.sh

if [ "${1:-}" != --from ]; then
    exits 0 make dist BUILD="$scratch"
    cp -r --parents tests/package "$scratch"
    # Go's standard library is not under test, and need not be compiled a second time.
    [ ! -d build/go-cache ] || cp -r --parents build/go-cache "$scratch"
    cd "$scratch"
    chmod -R a+rX .
    as_user=
    [ "$(id -u)" != 0 ] || as_user='setpriv --reuid=nobody --regid=nogroup --clear-groups'
    $as_user env -u TMPDIR sh tests/package/install.sh --from "$scratch"/*.tar.gz
    exit
fi

export HOME="$scratch/Jürgen Müller"
unset XDG_CACHE_HOME GOCACHE GOPATH
prefix="$HOME/meine Werkzeuge"
mkdir -p "$HOME/Quellen ä" "$HOME/Übung 1" "$scratch/locales"

# ---- Install, and delete the sources ----

cd "$HOME/Quellen ä"
tar -xzf "$2" --strip-components=1
holds test -s results/reference/samples.jsonl.gz -a ! -e results/reference/benchstat.txt
holds test "$(du -sk --apparent-size results | cut -f 1)" -lt 15000
[ ! -d "${2%/*}/build" ] || cp -r "${2%/*}/build" .
exits 0 make install NO_INSTALL=1 PREFIX="$prefix" CFLAGS=-O1 # which compiles a quarter faster

exits 0 make install DESTDIR="$HOME/stage 1" PREFIX=/usr
holds grep -qx 'prefix=/usr' "$HOME/stage 1/usr/lib/pkgconfig/schedlab.pc"
holds test -x "$HOME/stage 1/usr/bin/schedlab" -a -s "$HOME/stage 1/usr/share/man/man1/schedlab.1"
exits 0 make uninstall DESTDIR="$HOME/stage 1" PREFIX=/usr
holds test -z "$(find "$HOME/stage 1" ! -type d -o -name 'schedlab*')"

# The tutorials' commands, with short sweeps, since their figures do not matter here. A still
# shorter window would starve whenever the machine stalls.
for page in own-policy own-workload; do
    # shellcheck disable=SC2016 # these are Markdown's backticks
    sed -n '/^```sh$/,/^```$/{/^```/!p}' "docs/$page.md" |
        sed 's/^schedlab sweep/& --reps 1 --time 200ms/' >"$scratch/$page.sh"
done
cd "$HOME/Übung 1"
rm -rf "$HOME/Quellen ä"

localedef -i de_DE -f UTF-8 "$scratch/locales/de_DE.UTF-8"
export LOCPATH="$scratch/locales" LC_ALL=de_DE.UTF-8 LANGUAGE=en
holds test "$(env printf %.1f 1)" = 1,0
export PATH="$prefix/bin:$PATH" PKG_CONFIG_PATH="$prefix/lib/pkgconfig"

# ---- The main job ----

exits 0 schedlab sweep --workloads cpu --procs 1,2 --reps 2 --time 10.5ms --out 'erste Messung'
holds test -s 'erste Messung/report.html' -a -s 'erste Messung/charts/overview.png'
holds grep -q '"seconds": *0\.0' 'erste Messung/samples.jsonl'

# Each manual entry names a command, and each command has an entry.
schedlab --help | sed -n 's/^  \([a-z][a-z]*\)  .*/\1/p' | sort >commands
sed -n 's/^\.SS \([a-z]*\).*/\1/p' "$prefix/share/man/man1/schedlab.1" | sort >entries
exits 0 diff commands entries

# ---- The tutorials ----

# $(pkg-config ...) cannot carry a space, so they reach the installation through a link.
ln -s "$prefix" "$scratch/prefix"
follow() {
    sed "s|pkg-config|& --define-variable=prefix=$scratch/prefix|" "$scratch/$1.sh" | sh -e
}

exits 0 follow own-policy
says 'lanes:shared_every=7 against gmp-runnext'
says 'lanes keeps the contract on a simulated graviton3 with 64 CPUs'
says 'lanes against gmp-runnext (simulated graviton3)'
holds grep -q 'lanes:shared_every=7' results/2*/charts/overview.svg
exits 0 follow own-workload
holds grep -q pipeline results/latest/report.html
holds test "$(grep -c '"status": *"ok"' results/latest/samples.jsonl)" -ge 9

# ---- The headers and the library, with the flags as pkg-config escapes them ----

compile() {
    eval "cc -Wall -Wextra -Werror \"\$@\" $(pkg-config --cflags --libs schedlab)"
}

for header in "$prefix"/include/schedlab/*.h; do
    exits 0 compile -fsyntax-only -x c "$header"
done
exits 0 schedlab scene steal --html steal.html
holds test -s "$prefix/share/schedlab/scenes.html"
exits 0 compile "$prefix/share/schedlab/examples/hello.c" -o hello
exits 0 ./hello
says 'The sum is 5050.'

# Linking a policy with the library is needless, and must not bring in a second runtime.
exits 0 compile -shared -fPIC lanes.c -o linked.so
exits 0 schedlab run pipeline --policy lanes --load linked.so --load pipeline.so

# ---- The simulator, with a policy and a workload from outside ----

compile_for_simulator() {
    eval "$1 -O2 -Wall -Wextra -Werror -shared -fPIC $2.c -o $2-sim.so $(pkg-config --cflags schedlab-sim)"
}

simulate() {
    schedlab run pipeline --policy lanes --machine Graviton3 --cpus 4 --time 1ms --json "$@"
}

for compiler in clang cc; do
    exits 0 compile_for_simulator $compiler lanes
    exits 0 compile_for_simulator $compiler pipeline
    exits 0 simulate --load lanes-sim.so --load pipeline-sim.so
    says '"status": "ok"'
done
cp "$output" first.json
cp lanes-sim.so 'the same under a longer name.so'
exits 0 simulate --load pipeline-sim.so --load 'the same under a longer name.so'
holds cmp -s "$output" first.json

exits 2 simulate --load lanes.so --load pipeline-sim.so
says 'pkg-config --cflags schedlab-sim) lanes.c'
exits 2 schedlab check lanes --load lanes-sim.so
says 'pkg-config --cflags schedlab) lanes-sim.c'

sed 's/^#include <inttypes.h>/&\n#include <unistd.h>/; s/sl_work_do(&work)/usleep(1)/' pipeline.c >sleeps.c
exits 0 compile_for_simulator cc sleeps
exits 0 simulate --load lanes-sim.so --load sleeps-sim.so
says 'no model of usleep'

# ---- What must be refused ----

# The mistake that the tutorial suggests making.
sed 's/tick % shared_every == 0/tick \&\& false/' lanes.c >unfair.c
exits 0 cc -shared -fPIC -I"$prefix/include/schedlab" unfair.c -o unfair.so
exits 1 schedlab check lanes --load unfair.so
says starve

exits 0 compile -shared -fPIC lanes.c -o twin.so
cp twin.so other-twin.so
exits 2 schedlab list --load twin.so --load other-twin.so
says 'already a policy named'

exits 0 compile -shared -fPIC pipeline.c -o twin.so
cp twin.so other-twin.so
exits 2 schedlab list --load twin.so --load other-twin.so
says 'already a workload named'

cp -r "$prefix/include/schedlab" other
sed -i 's/define SL_ABI_VERSION .*/define SL_ABI_VERSION 999/' other/settings.h
for example in lanes pipeline; do
    exits 0 cc -shared -fPIC -Iother $example.c -o other.so
    exits 2 schedlab list --load other.so
    says 999
done

passed
