#!/bin/sh
# Has spin search each model in full, and then each mutant that the model's opening comment names.
# The verifier exits with 0 whatever it finds, so this reads its report.
set -eu

models=$(cd "$(dirname "$0")" && pwd)
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
cp "$models"/*.pml "$models"/*.inc "$scratch"
cd "$scratch"

# search MODEL OPTIMISATION [MACRO]. The models end with processes blocked on purpose, hence -E.
# The order of the search changes no verdict; reversed, it reaches the mutants' faults sooner.
search() {
    spin ${3:+"-D$3"} -a "$1" >report 2>&1 &&
        cc "$2" -w -DSAFETY -DNOFAIR -o pan pan.c >report 2>&1 &&
        ./pan ${3:+-t_reverse} -E -n -m100000 -w23 >report 2>&1 || fail "$1 ${3:-}: the search did not run"
}

fail() {
    cat report
    echo "$1"
    exit 1
}

for model in *.pml; do
    search "$model" -O1
    grep -q 'errors: 0' report || fail "$model: spin found an error"
    ! grep -Eq 'depth too small|not completed|out of memory' report ||
        fail "$model: the search was cut short"
    echo "$model: no error in $(awk '/states, stored/ { print $1 }' report) states"

    mutants=$(sed -n 's/^ \* Mutant \([A-Z_]*\):.*/\1/p' "$model")
    [ -n "$mutants" ] || fail "$model: it has no mutant"
    for mutant in $mutants; do
        search "$model" -O0 "$mutant"
        grep -q 'pan:1: assertion violated' report || fail "$model: spin accepted $mutant"
        echo "$model: rejected $mutant"
    done
done
