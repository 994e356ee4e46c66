#!/bin/sh
# Every relative link in README.md and docs/ leads to a file, and to a heading if it names one.
# Every page that the sources mention exists, and the README links to every page.
set -eu
. tests/package/support.sh

# The anchors that GitHub makes of a page's headings.
anchors_of() {
    sed -n 's/^##* //p' "$1" | tr 'A-Z ' 'a-z-' | tr -cd 'a-z0-9_\n-'
}

# Prints the links of these pages that lead nowhere.
broken_links() {
    for page; do
        grep -o ']([^) ]*)' "$page" | sed 's/^](//; s/)$//; /^https:/d' | while read -r link; do
            case $link in
            '#'*) target=$page ;;
            *) target=$(dirname "$page")/${link%%#*} ;;
            esac
            [ -e "$target" ] && case $target:$link in
            *.md:*'#'*) anchors_of "$target" | grep -qxF -- "${link#*#}" ;;
            esac || echo "$page: $link"
        done
    done
}

broken=$(broken_links README.md docs/*.md)
[ -z "$broken" ] || fail "these links lead nowhere: $broken"

for page in $(grep -rhoIE 'docs/[a-z-]+\.md' Makefile bench docs examples make plot policies runtime \
    scripts simulator tests workloads --exclude-dir=compat | sort -u); do
    holds test -f "$page"
done

for page in docs/*.md; do
    holds grep -qF "]($page" README.md
done

# The test must be able to fail: on a file, and on a heading here or in another page.
echo '# A `--heading`' >"$scratch/other.md"
echo '[](other.md#a---heading) [](gone.md) [](other.md#gone) [](#a---heading)' >"$scratch/page.md"
holds test "$(broken_links "$scratch/page.md" | sed 's/.*: //' | xargs)" = \
    'gone.md other.md#gone #a---heading'

passed
