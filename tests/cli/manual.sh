#!/usr/bin/env bash
# Holds the man pages and the guides to the program.
source "$(dirname "$0")/../support/check.sh"

COMMAND_PAGE=$SRCDIR/man/clusterstat.1.in
FILE_PAGE=$SRCDIR/man/clusterstat.yaml.5.in

# assert_same_names WHAT PROGRAM PAGE: each has a name on a line, in any order.
assert_same_names() {
    assert test -n "$2"
    assert_equal "" "$(diff <(sort <<<"$2") <(sort <<<"$3"))" "$1 (< the page lacks, > it adds)"
}

# section PAGE TITLE
section() {
    sed -n "/^\.Sh $2\$/,/^\.Sh /p" "$1"
}

program_options() {
    "$CLUSTERSTAT" --help | sed -nE 's/^  --([a-z-]+).*/\1/p'
}

use_built_pages() {
    pages=("${CLUSTERSTAT%/*}"/man/clusterstat.{1,yaml.5})
    [[ -e ${CLUSTERSTAT%/*}/Makefile ]] || skip "the program is not in its build directory"
}

# guides TOP: the Markdown pages, by their paths below TOP.
guides() {
    (cd "$1" && find README.md doc -name '*.md' | sort)
}

# prose PAGE: all but its blocks of code.
prose() {
    awk '/^```/ { code = !code; next } !code' "$1"
}

# anchors PAGE: those that GitHub makes from its headings.
anchors() {
    prose "$1" | sed -nE '/^#+ /{s/^#+ //; s/[^[:alnum:] _-]//g; s/ /-/g; s/.*/\L&/p}'
}

# broken_links TOP: each relative link that leads to no file or no heading, after its page.
broken_links() {
    local page link file
    for page in $(guides "$1"); do
        for link in $(prose "$1/$page" | grep -oE '\]\([^):]+\)' | sed -E 's/^..(.*).$/\1/'); do
            file=$1/$page
            [[ $link == '#'* ]] || file=${file%/*}/${link%%#*}
            if [[ ! -e $file ]]; then
                echo "$page: $link"
            elif [[ $link == *'#'* ]] && ! grep -qxFe "${link#*#}" <<<"$(anchors "$file")"; then
                echo "$page: $link"
            fi
        done
    done
}

# make_in_build ARG...: apart from any make that runs the tests.
make_in_build() {
    [[ -e ${CLUSTERSTAT%/*}/Makefile ]] || skip "the program is not in its build directory"
    run_command env -u MAKEFLAGS make -s -C "${CLUSTERSTAT%/*}" "$@"
    assert_status 0
}

test_every_option_has_one_entry() {
    assert_same_names options "$(program_options)" \
        "$(sed -nE '/ Ta /!s/^\.It Fl -([a-z-]+).*/\1/p' "$COMMAND_PAGE")"
}

test_no_page_mentions_an_option_that_does_not_exist() {
    grep -ohE -e '(Fl -|--)[a-z][a-z-]*' "$COMMAND_PAGE" "$FILE_PAGE" | sed -E 's/^(Fl -|--)//' |
        grep -vxE 'show-|partition|anonymize' | sort -u >mentioned
    assert_same_names "options mentioned" "$(program_options)" "$(<mentioned)"
    # --help leaves out these other spellings.
    run --demo --show-nodes --partition gpu --capture copy --anonymize
    assert_status 0
}

# A key counts once for each mapping that has it, and so does its other spelling.
test_every_yaml_key_has_an_entry() {
    local keys
    keys=$(sed -n '/^static const struct cs_key .*\[\] = /,/^};/p' "$SRCDIR"/src/config/*.c |
        grep -oE '"[^"]+"' | tr -d '"')
    assert_same_names keys "$keys" \
        "$(sed -nE 's/^\.It Ic ([^:]+) :.*/\1/p' "$FILE_PAGE" | sed 's/ , /\n/g')"
}

test_every_key_of_a_request_has_an_entry() {
    run --demo --fit zzzzzzzz=1
    assert_same_names "keys of a spec" "$(sed 's/.* one of //; s/, /\n/g' "$ERR")" \
        "$(section "$COMMAND_PAGE" REQUESTS | sed -nE 's/^\.It Cm ([a-z]+).*/\1/p')"
}

test_every_status_of_a_node_is_named() {
    run --demo --show-nodes --status x
    assert_same_names statuses "$(sed 's/.* are //; s/open, closed, //; s/, /\n/g' "$ERR")" \
        "$(section "$COMMAND_PAGE" 'NODE STATUS' | sed -nE 's/^\.(It )?Cm //p')"
}

test_every_variable_of_ours_has_an_entry() {
    assert_same_names variables \
        "$(grep -rohE --include='*.c' '"CLUSTERSTAT_[A-Z_]+"' "$SRCDIR/src" | tr -d '"' | sort -u)" \
        "$(grep '^\.It Ev ' "$COMMAND_PAGE" | grep -oE 'CLUSTERSTAT_[A-Z_]+')"
}

test_the_table_of_filters_is_true() {
    local mode filter row rows=
    for mode in $(program_options | grep '^show-'); do
        row=".It Fl -$mode"
        for filter in user queue env status; do
            # The wrong colour ends the run once the filter has been judged.
            run "--$mode" "--$filter" x --color=x
            if grep -q 'does not apply' "$ERR"; then row+=" Ta no"; else row+=" Ta yes"; fi
        done
        [[ $row != *yes* ]] || rows+=$row$'\n'
    done
    assert_same_names rows "${rows%$'\n'}" "$(grep '^\.It Fl .* Ta ' "$COMMAND_PAGE")"
}

test_the_example_commands_run() {
    local words count=0
    while read -ra words; do
        run --demo "${words[@]}"
        assert test "$STATUS" -le 1
        assert test -s "$OUT"
        ((count += 1))
    done < <(sed -nE 's/^\.Dl clusterstat ([^|]*).*/\1/p' "$COMMAND_PAGE")
    assert_equal 4 "$count" "the number of examples"
}

test_the_example_file_is_read_without_a_warning() {
    sed -n '/^\.Bd/,/^\.Ed/{/^\./!p}' "$FILE_PAGE" >example.yaml
    run --demo --config example.yaml --json
    assert_status 0
    assert_json .cluster '"csf"'
    assert_stderr_lacks example.yaml
}

test_the_paths_are_those_in_the_program() {
    local pages path paths
    use_built_pages
    mapfile -t paths < <(sed -nE 's/^\.It Pa "(.*)"$/\1/p' "${pages[@]}")
    assert_equal 4 "${#paths[@]}" "the number of configured paths"
    for path in "${paths[@]:0:3}"; do
        assert grep -aqF "$path" "$CLUSTERSTAT"
    done
    assert_equal "${paths[1]%/samples}/clusterstat.yaml" "${paths[3]}" "the commented example"
}

test_mandoc_finds_no_fault() {
    local pages
    require mandoc
    use_built_pages
    cp "${pages[@]}" . # where mandoc looks for the pages that they refer to
    run_command mandoc -Tlint "${pages[@]##*/}"
    assert_stdout ""
    assert_status 0
}

test_every_link_of_the_guides_resolves() {
    assert_equal "" "$(broken_links "$SRCDIR")" "the list of broken links"
}

test_a_broken_link_is_found() {
    mkdir doc
    echo "[a](doc/a.md#its---fit) [b](doc/b.md) [c](doc/a.md#code) [d](https://example.org)" >README.md
    printf '%s\n' "## It's --fit" '```' '# code' '```' '[e](../README.md) [f](#f)' >doc/a.md
    assert_same_names links $'README.md: doc/b.md\nREADME.md: doc/a.md#code\ndoc/a.md: #f' \
        "$(broken_links .)"
}

test_every_page_is_linked_from_the_first_page_of_its_guide() {
    local page
    for page in "$SRCDIR"/doc/*/*.md; do
        [[ $page == */README.md ]] || assert grep -qF "](${page##*/})" "${page%/*}/README.md"
    done
}

test_every_page_is_installed_with_what_it_links_to() {
    make_in_build install-data DESTDIR="$SCRATCH" docdir=/manual
    assert_same_names pages "$(guides "$SRCDIR")" "$(guides manual)"
    assert_equal "" "$(broken_links manual)" "the list of broken links"
}

test_every_page_is_distributed() {
    # shellcheck disable=SC2016  # make expands it
    make_in_build --eval 'list: ; @printf "%s\n" $(DISTFILES)' list
    assert_same_names pages "$(guides "$SRCDIR")" \
        "$(grep -oE '(^|doc/.*|\.\./)(README|[a-z-]+)\.md$' "$OUT" | sed 's|^\.\./||' | sort -u)"
}

# A console block is a command and lines of its output, with "..." where some are left out.
test_the_guides_show_real_output() {
    local line words count=0
    while IFS= read -r line; do
        if [[ $line == '$ clusterstat '* ]]; then
            mapfile -t words < <(xargs printf '%s\n' <<<"$line")
            run "${words[@]:2}"
            ((count += 1))
        elif [[ $line && $line != ... ]]; then
            assert grep -qxFe "$line" "$OUT"
        fi
    done < <(awk '/^```/ { shown = /console/; next } shown' "$SRCDIR"/README.md "$SRCDIR"/doc/*/*.md)
    assert test "$count" -gt 0
}

run_tests
