# shellcheck shell=bash
# Compares the dashboard's rows with a sample's reports, word by word, whatever the spacing. Source
# it after screen.sh.
#
#     on_each_scheduler FUNCTION    call it with SAMPLE set to each scheduler's sample in turn
#     open_sample COLUMNSxROWS      open the dashboard on SAMPLE
#     report MODE FILTER [ARG...]   print a jq filter of SAMPLE's --show-MODE --json
#     await_rows ROWS               lines begin with these words, in this order; * is any text
#     await_cursor WORD             the selected row begins with it

on_each_scheduler() {
    local top=$SCRATCH
    for SAMPLE in slurm sge lsf pbs; do
        echo "on the sample $SAMPLE"
        SCRATCH=$top/$SAMPLE
        mkdir "$SCRATCH"
        cd "$SCRATCH" || exit
        "$1"
        screen_close
    done
}

open_sample() {
    screen_open "$1" --from "$SRCDIR/samples/$SAMPLE"
    await ENVIRONMENT
}

report() {
    run --from "$SRCDIR/samples/$SAMPLE" "--show-$1" --json "${@:3}"
    assert_status 0
    json "$2"
}

# Without the cursor, meters and rules, which are not ASCII.
screen_words() {
    screen_text | LC_ALL=C tr -cs '!-~\n' ' '
}

screen_has_rows() {
    local line rows found=0
    mapfile -t rows <<<"${1//[/\\[}"
    while read -r line; do
        # shellcheck disable=SC2053 # a row is a pattern
        if [[ "$line " == ${rows[found]}" "* ]]; then
            ((++found < ${#rows[@]})) || return 0
        fi
    done <<<"$(screen_words)"
    return 1
}

await_rows() {
    [[ -n $1 ]] || fail "no rows to wait for"
    await_that screen_has_rows "$1"
}

screen_has_cursor() {
    [[ $(screen_text | tr -s ' ') =~ ▸\ ?"$1"[[:space:]] ]]
}

await_cursor() { await_that screen_has_cursor "$1"; }
