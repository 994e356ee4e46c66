# shellcheck shell=sh disable=SC2016 # the backticks are Markdown's
# The tables that the pages quote from the reference run, made of the figures in figures.sh.

# table HEADING...: Markdown, from rows with tabs. A heading that ends in : is set to the right.
table() {
    (IFS='|' && echo "|$*|") | sed 's/:|/|/g; s/|/ | /g; s/^ //; s/ $//'
    for heading; do
        case $heading in *:) printf '|--:' ;; *) printf '|---' ;; esac
    done
    echo '|'
    sed -E 's/([0-9.]+x \((no clear difference|unclear: [^)]*)\)|no clear difference)/unclear/g
        s/([0-9.]+x \(same within 10%\)|same within 10%)/same/g
        s/\(([0-9.]+)-([0-9.]+)\)/(\1 to \2)/g
        s/\t-(\t|$)/\tnot run\1/g
        s/\t/ | /g; s/.*/| & |/; s/  +/ /g' | grep . || die "the table of $* has no rows"
}

# Sets the name that begins each row as code.
named() {
    sed -E 's/^[^\t, ]+/`&`/'
}

# Writes a cell such as gmp/128 as "`gmp`, P=128".
spell_out_case() {
    sed -E 's,\t([^\t/]+)/([0-9]+)\t,\t`\1`\, P=\2\t,'
}

# cells TEXT...
cells() {
    (IFS=$(printf '\t') && printf '%s\n' "$*")
}

# against_aim COLUMN AIM: adds the aim after that column, whose estimate is bold if it is short.
against_aim() {
    awk -F '\t' -v OFS='\t' -v at="$1" -v aim="$2" '{
        if ($at ~ /^[0-9]/ && $at + 0 < aim + 0) sub(/^[^ ]*/, "**&**", $at)
        $at = $at "\t" aim
        print
    }'
}

# at_procs P...: the rows whose second column is one of these
at_procs() {
    awk -F '\t' -v wanted=" $* " 'index(wanted, " " $2 " ")'
}

runs_table() {
    for name; do
        cells "\`$name\`" \
            "$(log_of "$name" | jq '.withheld_share > 0.1' |
                awk '/true/ { disturbed++ } END { printf "%d\t%.0f%%", NR, 100 * disturbed / NR }')" \
            "$(quote "$name" 'Noise floor ([0-9.]+% in [a-z0-9]+)' | sed 's/ in throughput//')"
    done | table Folder Samples: Disturbed: 'Noise floor:'
}

policies_table() {
    p=$(fact . .options.default_procs)
    rows . 'gmp / gm' 'gmp-runnext / gmp' "gmp-runnext, P=128 / $p" | named |
        table Workload "\`gmp\` / \`gm\`, P=$p" "\`gmp-runnext\` / \`gmp\`, P=$p" \
            "\`gmp-runnext\`, P=128 / P=$p"
}

# causes_table P...
causes_table() {
    rows . P 'gmp / gm' variant 'its switch' 'the rest' | at_procs "$@" | named |
        sed -E 's/\t(gmp?:[^\t]+)/\t`\1`/' |
        table Workload P: '`gmp` / `gm`' Variant 'From its switch' 'From the rest'
}

# go_history_table P...
go_history_table() {
    rows . P 'gmp / gm, here' 'Go 1.1 / Go 1.0, elsewhere' | at_procs "$@" | named |
        sed 's/ at P=.*//' | table Workload P: '`gmp` / `gm`' 'Go 1.1 / Go 1.0:'
}

dgraph_table() {
    rows dgraph 'default P' '128 Ps' gain | sed 's/, go\t/, Go\t/; s/gmp-runnext/`&`/
        s/^dgraph, published/[dgraph'\''s own figures](studies.md#dgraph), on 4 cores/' |
        table 'Reads per second' 'Default P:' '128 Ps:' Gain
}

# gaps_table FOLDER...: every workload that ran under both gmp-runnext and Go. A p99 that is
# compared as it is has a row of its own.
gaps_table() {
    for name; do
        rows "$name" aim 'largest gap in shape' "shape's aim" 'largest gap in p99' "p99's aim"
    done | sort |
        awk -F '\t' -v OFS='\t' '
            function gap(name, at) {
                if ($at != "-")
                    print name, $2, $at ": " ($(at + 1) == "missed" ? "**missed**" : $(at + 1))
            }
            { gap($1, 3); sub(/ .*/, "", $1); gap($1 ", p99 undivided", 5) }' |
        named | table Workload Aim: 'Largest gap'
}

# speed_table WORKLOAD/AIM/AIM...: the aims of gmp-runnext at P=2, and of adaptive
speed_table() {
    for entry; do
        aims=${entry#*/}
        row peers "${entry%%/*}" 'gmp-runnext / go, P=1' 'gmp-runnext / go, P=2' 'faster peer' \
            'adaptive / it, P=1' | against_aim 5 "${aims#*/}" | against_aim 3 "${aims%/*}"
    done | named | table Workload '`gmp-runnext` / Go, P=1' 'The same, P=2' Aim: 'Faster peer' \
        '`adaptive` / it, P=1' Aim:
}

# faster_peer FOLDER WORKLOAD
faster_peer() {
    log_of "$1" | jq -rs --arg workload "$2" 'map(select(.workload == $workload and .status == "ok" and
        .runner != "runtime")) | group_by(.policy) |
        max_by(map(.ops_per_second) | sort | .[length / 2 | floor]) | .[0].policy'
}

# more_speed_table WORKLOAD/AIM...
more_speed_table() {
    for entry; do
        peer=$(faster_peer speed "${entry%/*}")
        cells "${entry%/*}" "$peer" "$(ratio speed "${entry%/*}" adaptive/1 "$peer/1")" |
            against_aim 3 "${entry#*/}"
    done | named | table 'Workload, from `speed`' 'Faster peer' '`adaptive` / it, P=1' Aim:
}

# The drawn shapes on which adaptive is short of 90%.
losses_table() {
    rows shapes 'best policy/P' adaptive/best | sed -n 's/ !$//p' | named | spell_out_case |
        table Shape 'Best case' '`adaptive` / best'
}

# second_p_table WORKLOAD/AIM...
second_p_table() {
    for entry; do
        row peers "${entry%/*}" 'adaptive, P=2 / 1' | against_aim 2 "${entry#*/}"
    done | named | table '`adaptive`, from `peers`' 'P=2 / P=1' Aim:
}

tuned_table() {
    rows tuned 'best policy/P' adaptive/best 1024/default | named | spell_out_case |
        sed -E 's/([0-9]+%) (\([^)]*\)) !/**\1** \2/g' |
        table Workload 'Best case' '`adaptive` / best' '`adaptive`, P=1024 / default'
}

# fio_table POLICY...
fio_table() {
    p=$(fact peers .options.default_procs)
    {
        cells '`fio`' "$(median peers randread "fio/$p" .ops_per_second | as_count)" '' ''
        for policy; do
            cells "\`$policy\`" "$(median peers randread "$policy/$p" .ops_per_second | as_count)" \
                "$(ratio peers randread "$policy/$p" "fio/$p")" \
                "$(cell peers "$policy" threads)"
        done
    } | table Policy 'Reads per second:' 'Over fio' Threads:
}

claims_table() {
    jq -r '.[] | "[`\(.id)`](#\(.id))\t\(.claim)\t" +
        if .chart then "[\(.verdict)](../results/reference/\(.chart))" else .verdict end' \
        "$fresh/claims.json" | table Name Claim Verdict
}
