#!/usr/bin/env bash
# Types lines into an interactive bash and zsh, presses Tab, and compares the words that result.
source "$(dirname "$0")/../support/check.sh"

# The key that inserts every match: readline's own, and bound to the same in zsh below.
ALL=$'\e*'
TAB=$'\t'
LEFT=$'\cB'

setup() {
    mkdir bin
    ln -s "$CLUSTERSTAT" bin/clusterstat
    keys=() expected=()
}

# expect KEYS [WORD...]: after "clusterstat KEYS", the command's arguments are the words.
expect() {
    keys+=("$1")
    expected+=("$(printf '[%s]' "${@:2}")")
}

drive_bash() {
    require setsid
    printf 'source %q\nset -u\n' "$SRCDIR/completion/bash/clusterstat" >>start
    # Without a session of its own, an interactive bash would take over the caller's terminal.
    INPUTRC=/dev/null setsid -w timeout -s KILL 60 "$BASH" --rcfile start -i <typing
}

drive_zsh() {
    require zsh
    cat >>start <<'EOF'
fpath=($SRCDIR/completion/zsh $fpath)
autoload -Uz compinit
compinit -u -d $ZSH_DUMP
zstyle ':completion:*' matcher-list '' 'm:{a-z}={A-Z}'
insert_all() { _main_complete; compstate[insert]=all }
zle -C insert-all complete-word insert_all
bindkey -e
bindkey '\e*' insert-all
EOF
    cp start .zshrc
    # A line at a time: a terminal drops or cooks what is typed while the editor is not reading.
    ZDOTDIR=$SCRATCH ZSH_DUMP=$check_root/zcompdump timeout -s KILL 60 zsh -f /dev/fd/3 3<<'EOF'
zmodload zsh/zpty
zpty shell zsh -d -i
for line in "${(@f)$(<typing)}"; do
    zpty -r -m shell screen $'*ready>*\e\\[\\?2004h'
    print -r -- $screen
    zpty -w shell $line
done
zpty -r shell
exit 0
EOF
}

# Types what `expect` has gathered. Each line is run, with "record" put before it, so that a name
# that was not quoted would take effect.
check_in() {
    cat >start <<'EOF'
PS1='ready>'
PATH=$SCRATCH/bin:$PATH
record() { shift; { printf '[%s]' "$@"; echo; } >>"$SCRATCH/recorded"; }
EOF
    printf 'clusterstat %s\001record \n' "${keys[@]}" >typing
    echo exit >>typing
    touch recorded
    export SRCDIR SCRATCH TERM=xterm
    "drive_$1" >screen 2>&1 || fail "$1 did not finish" "lines run: $(wc -l <recorded)"
    local i actual
    mapfile -t actual <recorded
    for i in "${!keys[@]}"; do
        if [[ ${keys[i]} == *"$ALL" ]]; then # in any order
            expected[i]=$(tr '[]' '\n' <<<"${expected[i]}" | sort -u | xargs)
            actual[i]=$(tr '[]' '\n' <<<"${actual[i]-}" | sed 's/[=,]$//' | sort -u | xargs)
        fi
        assert_equal "${expected[i]}" "${actual[i]-}" "in $1, the result of '${keys[i]}'"
    done
}

program_options() {
    "$CLUSTERSTAT" --help | grep -oE '^  --[a-z-]+' | tr -d ' ' | sort
}

# listed_by ARG...: the names that end the program's complaint about a wrong one.
listed_by() {
    run --demo "$@"
    assert_status 2
    sed -E 's/.* (are|one of) //; s/,//g' "$ERR"
}

# shellcheck disable=SC2046 # lists of plain words
expect_what_the_program_takes() {
    local mode
    expect "--$ALL" $(program_options)
    expect "--backend $ALL" --backend $(listed_by --backend x)
    expect "--fit $ALL" --fit $(listed_by --fit zzzzzzzz=1)
    for mode in --show-{nodes,gpus,queues,jobs,reservations}; do
        expect "$mode --status $ALL" "$mode" --status $(listed_by "$mode" --status x)
    done
}

# Only the Slurm sample has "scavenge" and "oversub", and only the Grid Engine one "serial.q".
expect_queues() {
    echo "hidden_queues: $("$CLUSTERSTAT" --demo --show-queues --columns name --no-header |
        grep -vx viz | xargs)" >one.yaml
    expect "--demo --queue sca$TAB" --demo --queue scavenge
    expect "--demo --queue=sca$TAB" --demo --queue=scavenge
    expect "--demo --queue batch,ov$TAB" --demo --queue batch,oversub
    expect "--demo --queue=batch,long,ov$TAB" --demo --queue=batch,long,oversub
    expect "--demo --queue g$ALL" --demo --queue gpu gpu-h100-large-models-only
    expect "--demo --config one.yaml --queue=$TAB" --demo --config one.yaml --queue=viz
    expect "--demo --config one.yaml --queue a,$TAB" --demo --config one.yaml --queue a,viz
    expect "--demo --config one.yaml --fit queue=$TAB" --demo --config one.yaml --fit queue=viz
    expect "--demo --rank-queues=gpu,sca$TAB" --demo --rank-queues=gpu,scavenge
    expect "--demo --rank-queues gpu sca$TAB" --demo --rank-queues gpu scavenge
    expect "--demo --fit gpus=a100:1,queue=sca$TAB" --demo --fit gpus=a100:1,queue=scavenge
    expect "--demo --fit=partition=long,ov$TAB" --demo --fit=partition=long,oversub
    expect "--demo --fit cores=2 queue=sca$TAB" --demo --fit cores=2 queue=scavenge
    expect "--demo --fit queue=long,pe=sca$TAB" --demo --fit queue=long,pe=sca
    expect "--demo --fit cores=2,sca$TAB" --demo --fit cores=2,sca
}

expect_the_cluster_on_the_line() {
    ln -s "$SRCDIR/samples/sge" "$HOME/my capture"
    echo 'hidden_queues: [short.q]' >hide.yaml
    expect "--demo=sge --queue se$TAB" --demo=sge --queue serial.q
    expect "--demo --backend sge --queue se$TAB" --demo --backend sge --queue serial.q
    expect "--from ~/my\\ capture --queue se$TAB" --from "$HOME/my capture" --queue serial.q
    expect "--from='$HOME/my capture' --queue se$TAB" "--from=$HOME/my capture" --queue serial.q
    expect "--demo=sge --config hide.yaml --queue s$TAB" --demo=sge --config hide.yaml --queue serial.q
    expect "--queue se --demo=sge$(printf "$LEFT%.0s" {1..11})$TAB" --queue serial.q --demo=sge
    expect "--demo --capture new --queue sca$TAB" --demo --capture new --queue scavenge
}

expect_other_values() {
    mkdir place
    touch plan.sh
    expect "--demo=sge --env @st$TAB" --demo=sge --env @standard
    expect "--demo --user bob,ali$TAB" --demo --user bob,alice
    expect "--show-queues --sort name,-time$TAB" --show-queues --sort name,-time_limit
    expect "--show-queues --columns=disp$TAB" --show-queues --columns=dispatching
    expect "--demo=pb$TAB" --demo=pbs
    expect "--color=n$TAB" --color=never
    expect "--fit cores=2,ti${TAB}4h" --fit cores=2,time=4h
    expect "--check plan$TAB" --check plan.sh
    expect "--config=plan$TAB" --config=plan.sh
    expect "--from pla${TAB}x" --from place/x
}

# shellcheck disable=SC2016 # the point is that nothing expands
expect_names_to_stay_text() {
    local name names=('a$(touch ran)' 'b`touch ran`' 'c;touch ran' 'd*' "e'f\"g\\" 'h!!' 'i{j}&' 'k l')
    touch dog
    printf '%s\n' "${names[@]}" >names
    rm bin/clusterstat
    printf '#!/bin/sh\ncat "$SCRATCH/names"\n' >bin/clusterstat
    chmod +x bin/clusterstat
    for name in "${names[@]}"; do
        expect "--queue=x,${name:0:1}$TAB" "--queue=x,$name"
    done
    expect "--queue k\\ $TAB" --queue 'k l'
    # Ctrl-U drops the line unrun.
    expect "--from \$(touch\\ ran) --queue $TAB"$'\cE\cU'"clusterstat dropped" dropped
}

# shellcheck disable=SC2016
expect_to_give_up_once() {
    rm bin/clusterstat
    printf '#!/bin/sh\necho "$1 $2" >>"$SCRATCH/calls"\nexec sleep 100\n' >bin/clusterstat
    chmod +x bin/clusterstat
    expect "--cache-dir shared --queue a$TAB" --cache-dir shared --queue a
}

# This needs no zsh, and also sees an option that is named but never offered.
test_both_files_name_the_options_of_the_program_and_no_other() {
    local file
    assert test "$(program_options | wc -l)" -ge 40
    for file in bash/clusterstat zsh/_clusterstat; do
        assert_equal "" "$(diff <(program_options) <(grep -v '^ *#' "$SRCDIR/completion/$file" |
            grep -oE -e '--[a-z][a-z-]*' | grep -vx -e --show- | sort -u))" "$file (< lacks, > adds)"
    done
}

check_words_in() {
    expect_what_the_program_takes
    expect_other_values
    check_in "$1"
}

check_queues_in() {
    expect_queues
    expect_the_cluster_on_the_line
    check_in "$1"
    refute test -e new
}

check_text_in() {
    expect_names_to_stay_text
    if [[ $1 == bash ]]; then # zsh does its own quoting
        expect "--queue 'x,k$TAB" --queue 'x,k l'
        expect "--queue \"a$TAB\"" --queue a
    fi
    check_in "$1"
    refute test -e ran
}

check_hang_in() {
    expect_to_give_up_once
    check_in "$1"
    assert_equal "--cache-dir shared" "$(<calls)"
}

test_bash_completes_options_and_their_values() { check_words_in bash; }
test_bash_completes_queues() { check_queues_in bash; }
test_bash_keeps_names_as_text() { check_text_in bash; }
test_bash_gives_up_on_a_program_that_hangs() { check_hang_in bash; }
test_zsh_completes_options_and_their_values() { check_words_in zsh; }
test_zsh_completes_queues() { check_queues_in zsh; }
test_zsh_keeps_names_as_text() { check_text_in zsh; }
test_zsh_gives_up_on_a_program_that_hangs() { check_hang_in zsh; }

run_tests
