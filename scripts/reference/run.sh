#!/bin/sh
# Usage: run.sh take|refresh|check COMMAND FOLDER STEPS [PAGE...]
#
#   take      runs the STEPS into FOLDER.partial, or goes on with them, and then refreshes from there
#   refresh   makes all that is kept in FOLDER, and the figures in the PAGEs, again from the logs
#   check     changes nothing, and fails if a summary, a verdict or a figure disagrees with the logs
#
# FOLDER/.gitignore is the list of what is kept; `make dist` reads it too.
set -eu
export LC_ALL=C

action=$1 schedlab=$2 stored=${3%/} steps=$4
shift 4
partial=$stored.partial
work=$(mktemp -d)
fresh=$work/fresh # the logs, and all that the command makes of them
trap 'rm -rf "$work"' EXIT
trap 'exit 130' HUP INT TERM

# It leaves a mark, since an exit inside a pipeline or $(...) does not end the script.
die() {
    echo "reference: $*" >&2
    : >"$work/failed"
    exit 1
}

# shellcheck source=scripts/reference/figures.sh
. "$(dirname "$0")/figures.sh"
# shellcheck source=scripts/reference/tables.sh
. "$(dirname "$0")/tables.sh"

take_steps() {
    mkdir -p "$partial"
    touch "$partial/steps-done"
    while read -r folder arguments <&3; do
        case $folder in '' | '#'*) continue ;; esac
        ! grep -qxF "$folder $arguments" "$partial/steps-done" || continue
        echo "== schedlab $arguments"
        # shellcheck disable=SC2086 # the arguments are several words
        "$schedlab" $arguments --resume --out "$partial/$folder" 3<&- ||
            die "'schedlab $arguments' did not end well, and $stored is as it was." \
                "Run this again to go on, or remove $partial to begin afresh."
        echo "$folder $arguments" >>"$partial/steps-done"
    done 3<"$steps"
}

# find_in FOLDER EXPRESSION...
find_in() {
    (cd "$1" && shift && find . -type f \( "$@" \)) | sed 's,^\./,,' | sort
}

# copy FROM TO, with the list of files on standard input
copy() {
    mkdir -p "$2"
    tar -C "$1" -cf "$work/copy.tar" -T -
    tar -C "$2" -xf "$work/copy.tar"
}

records_in() {
    find_in "$1" -name run.json -o -name 'samples.jsonl*' -o -name untestable.txt
}

# A check looks at no chart of a report, so it saves their time by hiding gnuplot.
report_on() {
    [ "$action" = check ] || {
        "$schedlab" report "$1"
        return
    }
    PATH=/nonexistent "$schedlab" report "$1" 2>"$work/complaints" || ! cat "$work/complaints" >&2
}

derive_from() {
    [ -f "$1/run.json" ] || die "'$1' holds no run"
    records_in "$1" | copy "$1" "$fresh"
    find "$fresh" -name samples.jsonl -exec gzip -9nf {} +
    if [ -d "$fresh/claims" ]; then
        "$schedlab" claims --from "$fresh" >/dev/null || die "cannot judge the claims of '$1'"
    fi
    for manifest in "$fresh"/run.json "$fresh"/*/run.json; do
        folder=${manifest%/*}
        [ ! -f "$manifest" ] || [ -f "$folder/summary.csv" ] ||
            report_on "$folder" >/dev/null || die "cannot report on '$1${folder#"$fresh"}'"
    done
}

linked_from() {
    cat /dev/null "$@" | grep -o 'results/reference/[^ )]*)' | sed 's,^results/reference/,,; s,)$,,'
}

summaries() {
    find_in "$fresh" -name summary.csv -o -name claims.json
}

kept_files() {
    {
        records_in "$fresh"
        summaries
        find_in "$fresh" -path ./report.html -o -path ./scenes.html -o -path './charts/claim-*.svg'
        linked_from "$@"
    } | sort -u
}

# The old folder stands until the new one is whole.
store() {
    kept_files "$@" >"$work/kept"
    while read -r file; do
        [ -f "$fresh/$file" ] || die "a page links to $file, which this run does not make"
    done <"$work/kept"
    rm -rf "$stored.new"
    copy "$fresh" "$stored.new" <"$work/kept"
    {
        printf '%s\n' '# What "make reference" keeps. "schedlab report" makes the rest.' '*' '!*/'
        echo .gitignore | cat - "$work/kept" | sed 's,^,!/,'
    } >"$stored.new/.gitignore"
    rm -rf "$stored.old"
    [ ! -e "$stored" ] || mv "$stored" "$stored.old"
    mv "$stored.new" "$stored"
    rm -rf "$stored.old"
}

# A page's picture in docs/ that has the name of one of the run's charts is a copy of that chart.
redraw_pictures_of() {
    grep -o '](docs/[^ )/]*\.png)' "$1" | sed 's,^](docs/,,; s,)$,,' | while read -r name; do
        [ ! -f "$fresh/charts/$name" ] || cp "$fresh/charts/$name" "$(dirname "$1")/docs/$name"
    done
}

# Every figure is worked out before anything is replaced.
refresh() {
    count=0
    for page; do
        count=$((count + 1))
        with_fresh_figures "$page" >"$work/page$count"
    done
    find "$work" -maxdepth 1 -name 'page*' -exec cat {} + >"$work/all-pages"
    store "$work/all-pages"
    count=0
    for page; do
        count=$((count + 1))
        redraw_pictures_of "$page"
        cmp -s "$work/page$count" "$page" && continue
        cp "$work/page$count" "$page"
        echo "The figures in $page changed: read the sentences around them."
    done
}

check() {
    agrees=true
    for file in $(summaries); do
        diff -u "$stored/$file" "$fresh/$file" || agrees=false
    done
    for file in $(kept_files "$@"); do
        [ -f "$stored/$file" ] && grep -qxF "!/$file" "$stored/.gitignore" && continue
        echo "$stored does not keep $file"
        agrees=false
    done
    for page; do
        with_fresh_figures "$page" >"$work/page"
        diff -U0 --label "$page" --label 'the logs' "$page" "$work/page" || agrees=false
    done
    $agrees || die "the above disagrees with the logs in $stored; see 'make reference-refresh'"
    echo "reference: the summaries and $(cat /dev/null "$@" | grep -v '^    ' | grep -o '<!--= ' |
        wc -l) figures and tables agree with the logs in $stored"
}

if [ "$action" != check ] && [ -n "$(ls -A "$stored" 2>/dev/null)" ] &&
    [ ! -f "$stored/samples.jsonl.gz" ]; then
    die "'$stored' is not a reference run, so it will not be replaced"
fi

case $action in
take)
    take_steps
    derive_from "$partial"
    refresh "$@"
    rm -rf "$partial"
    echo "The reference run is in $stored."
    ;;
refresh | check)
    derive_from "$stored"
    "$action" "$@"
    ;;
*) die "there is no action '$action'" ;;
esac
