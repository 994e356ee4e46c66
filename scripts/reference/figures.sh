# shellcheck shell=sh
# The figures that a page can quote from the reference run. In a page,
#
#     <!--= ratio . spawn gmp/128 gm/128 -->107x (82.6 to 148)<!--=-->
#
# says that the text between the comments is what this shell command prints. FOLDER is relative to
# the run, and a case is POLICY/P. Every ratio and verdict comes from the schedlab command.

# ---- From report.html ----

# rows FOLDER COLUMN...: from the first table with these columns, its first column and then these,
# with tabs between them.
rows() {
    folder=$1
    shift
    sed -n '/^<tr>/{ s/^<tr><th/@&/; s,</t[dh]>,\t,g; s/<[^>]*>//g; p; }' \
        "$fresh/$folder/report.html" | unescaped | COLUMNS_WANTED=$(printf '%s\n' "$@") awk -F '\t' '
        BEGIN { count = split(ENVIRON["COLUMNS_WANTED"], wanted, "\n") }
        sub(/^@/, "") {
            if (found) exit
            split("", place)
            for (i = 1; i <= NF; i++) place[$i] = i
            found = 1
            for (i = 1; i <= count; i++) found = found && wanted[i] in place
            next
        }
        found {
            row = $1
            for (i = 1; i <= count; i++) row = row "\t" $place[wanted[i]]
            print row
        }
        END { exit !found }' || die "no table in the report of '$folder' has the columns: $*"
}

# row FOLDER ROW COLUMN...: one of those rows
row() {
    folder=$1 name=$2
    shift 2
    rows "$folder" "$@" | awk -F '\t' -v name="$name" '$1 == name' | grep . ||
        die "the report of '$folder' has no row '$name' with the columns: $*"
}

# cell FOLDER ROW COLUMN
cell() {
    row "$@" | cut -f 2
}

# quote FOLDER EXPRESSION: the first group of this extended expression, from the report's text
quote() {
    grep -E '^<(p|div)>' "$fresh/$1/report.html" | sed 's,</dt>,: ,; s/<[^>]*>//g' | unescaped |
        sed -En "s@.*$2.*@\\1@p" | grep -m 1 . || die "the report of '$1' does not say '$2'"
}

unescaped() {
    sed "s/&#39;/'/g; s/&quot;/\"/g; s/&lt;/</g; s/&gt;/>/g; s/&amp;/\\&/g"
}

# ---- From the logs and the manifests ----

log_of() {
    gzip -dc "$fresh/$1/samples.jsonl.gz"
}

# samples FOLDER WORKLOAD CASE. grep only spares jq most of the log.
samples() {
    log_of "$1" | grep -F "\"$2\"" | grep -F "\"${3%/*}\"" |
        jq -c --arg case "$2/$3" 'select("\(.workload)/\(.policy)/\(.procs)" == $case)' | grep . ||
        die "'$1' has no samples of $2 under $3"
}

# ratio FOLDER WORKLOAD CASE CASE: how many times as fast the first is, or how many times lower its
# p99, with the interval. `schedlab compare` is given the two as one case in two folders, with the
# repetitions that both have.
ratio() {
    mkdir -p "$work/top" "$work/bottom"
    as_one='s/"policy":"[^"]*"/"policy":"either"/; s/"procs":[0-9]*/"procs":1/'
    samples "$1" "$2" "$3" | sed "$as_one" >"$work/top.all"
    samples "$1" "$2" "$4" | sed "$as_one" >"$work/bottom.all"
    head -n "$(wc -l <"$work/bottom.all")" "$work/top.all" >"$work/top/samples.jsonl"
    head -n "$(wc -l <"$work/top.all")" "$work/bottom.all" >"$work/bottom/samples.jsonl"
    "$schedlab" compare --json "$work/bottom" "$work/top" 2>/dev/null | jq -r '.[0] |
        select(.low > 0 and .high > 0) |
        if .metric == "latency_ns.p99" then [1 / .ratio, 1 / .high, 1 / .low]
        else [.ratio, .low, .high] end | @tsv' |
        awk "$digits"'{ print factor($1) "x (" factor($2) " to " factor($3) ")" }'
}

# median FOLDER WORKLOAD CASE KEY, such as .counters.threads. Every sample must be ok.
median() {
    samples "$1" "$2" "$3" | jq -s "select(all(.status == \"ok\" and $4 != null)) | map($4) | sort |
        (.[(length - 1) / 2 | floor] + .[length / 2 | floor]) / 2" | grep . ||
        die "not every sample of $2 under $3 in '$1' is ok and has $4"
}

# fact FOLDER KEY, from run.json
fact() {
    jq -er "$2" "$fresh/$1/run.json" || die "the run.json of '$1' has no $2"
}

# evidence CLAIM
evidence() {
    jq -er --arg id "$1" '.[] | select(.id == $id).evidence' "$fresh/claims.json" ||
        die "the run has no claim '$1'"
}

# ---- Filters ----

digits='
function rounded(x, digits,    text) {
    text = sprintf("%." digits - 1 "e", x)
    digits -= 1 + substr(text, index(text, "e") + 1)
    return sprintf("%." (digits > 0 ? digits : 0) "f", text)
}
function factor(x) { return x >= 0.1 && x < 1 ? sprintf("%.2f", x) : rounded(x, 3) }
function with_unit(x, step, units,    unit, i) {
    if (x < 1000 && x == int(x)) return x
    split(units, unit, ",")
    for (i = 1; x >= 999.5; i++) x /= step
    return rounded(x, 3) unit[i]
}'

as_count() { awk "$digits"'{ print with_unit($1, 1000, ",k,M,G") }'; }
as_ms() { awk "$digits"'{ print rounded($1 / 1e6, 3) " ms" }'; }
as_size() { awk "$digits"'{ print with_unit($1, 1024, " B, KiB, MiB, GiB") }'; }

# These two drop a ratio's interval, and so refuse a ratio that has no clear difference.
estimate() { sed -n 's/^\([0-9.]*x\) ([0-9].*/\1/p'; }
roughly() { estimate | awk "$digits"'{ print rounded($1 + 0, 2) "x" }'; }

# ---- Pages ----

figure() {
    text=$(eval "$1" </dev/null) && [ -n "$text" ] && [ ! -e "$work/failed" ] ||
        die "$page: '$1' gives no figure"
    printf '%s' "$text"
}

# Prints the page with each figure worked out again. A comment that has a line to itself opens a
# table. Indented lines are examples.
with_fresh_figures() {
    page=$1 in_table=false
    while IFS= read -r line || [ -n "$line" ]; do
        if $in_table; then
            case $line in
            '<!--=-->') in_table=false ;;
            '|'*) continue ;;
            *) die "$page: a table has no <!--=--> after it" ;;
            esac
        fi
        case $line in
        '    '*) ;;
        '<!--= '*'<!--=-->'*) die "$page: Markdown ends a paragraph at a line that starts so: $line" ;;
        '<!--= '*' -->')
            command=${line#'<!--= '}
            printf '%s\n' "$line"
            figure "${command%' -->'}"
            line='' in_table=true
            ;;
        *) print_inline_figures ;;
        esac
        printf '%s\n' "$line"
    done <"$page"
    ! $in_table || die "$page: a table has no <!--=--> after it"
}

# Leaves in $line what follows the last figure.
print_inline_figures() {
    while :; do
        case $line in
        *'<!--= '*' -->'*'<!--=-->'*) ;;
        *'<!--='[!-]*) die "$page: a figure must be <!--= COMMAND -->TEXT<!--=--> on one line: $line" ;;
        *) return ;;
        esac
        rest=${line#*'<!--= '}
        command=${rest%%' -->'*}
        printf '%s<!--= %s -->' "${line%%'<!--= '*}" "$command"
        figure "$command"
        printf '<!--=-->'
        line=${rest#*'<!--=-->'}
    done
}
