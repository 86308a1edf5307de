# shellcheck shell=bash
# What the live tests of the cache share: a directory, its viewers, and a log of what they ask.

# No lab has this group. Viewers join it for the length of one command.
readonly MEMBERS=61999
# An answer, less what depends on when it was given.
# shellcheck disable=SC2034
readonly FIGURES='del(.taken_at, .age_seconds, ((.jobs | arrays)[] | .elapsed, .priority))'

# as_member USER COMMAND...: runs as root inside a lab, in a home that `home_of` has made.
as_member() {
    local home=$HOMES$1 groups
    groups=$(id -G "$1")
    HOME=$home XDG_CACHE_HOME=$home/.cache XDG_CONFIG_HOME=$home/.config USER=$1 LOGNAME=$1 \
        setpriv --reuid "$1" --regid "$(id -g "$1")" --groups "${groups// /,},$MEMBERS" "${@:2}"
}

# call_in_lab FUNCTION ARG...: as root. Entering a lab for each of many viewers would be slow.
call_in_lab() {
    local home
    home=$(home_of root)
    in_lab root env MEMBERS=$MEMBERS HOMES="${home%root}" CLUSTERSTAT="$CLUSTERSTAT" \
        bash -c "$(declare -f as_member "$1"); \"\$@\"" bash "$@"
}

# view USER ARG...: like run_as, as a member and with the shared directory.
view() {
    home_of "$1" >/dev/null
    run_command call_in_lab as_member "$1" "$CLUSTERSTAT" --cache-dir "$SCRATCH/shared" "${@:2}"
}

make_cooperative_directory() {
    install -d -m 770 -g $MEMBERS shared
}

# log_commands NAME...: each run of one adds a line to the file `commands`.
log_commands() {
    local name
    install -m 666 /dev/null commands
    for name; do
        stand_in "$name" <<<"echo \"$name \$*\" >>'$SCRATCH/commands'; exec $name \"\$@\""
    done
}

# Prints the commands since the last call, sorted, less the separator that squeue is given at random.
take_commands() {
    sed 's/~[[:alnum:]]*[~.]//g' commands | sort
    : >commands
}

# figure TEXT: a measurement, as a TAP comment.
figure() {
    echo "# $*" >&"$figures_fd"
}
exec {figures_fd}>&1

# start_crowd COUNT USER...: viewer N leaves USER.N.out, .err and .status in `crowd`. All wait at a
# lock until the last is ready, and none has a umask that would let the others read its files.
start_crowd() {
    local count=$1 users=("${@:2}") i name gate
    umask 077
    exec {gate}>crowd/gate
    flock "$gate"
    chmod 644 crowd/gate
    for ((i = 0; i < count; i++)); do
        name=${users[i % ${#users[@]}]}
        (
            exec >"crowd/$name.$i.out" 2>"crowd/$name.$i.err" {gate}>&-
            # shellcheck disable=SC2016
            as_member "$name" sh -c 'echo >>crowd/ready; exec flock -s crowd/gate "$@"' sh \
                "$CLUSTERSTAT" --cache-dir "$PWD/shared" --show-jobs --json
            echo $? >"crowd/$name.$i.status"
        ) &
    done
    for ((i = 0; i < 600 && $(wc -l <crowd/ready) < count; i++)); do
        sleep 0.05
    done
    flock -u "$gate"
    wait
}

# crowd COUNT USER...: all of them must answer.
crowd() {
    local user
    for user in "${@:2}"; do
        home_of "$user" >/dev/null
    done
    rm -rf crowd
    mkdir crowd
    install -m 666 /dev/null crowd/ready
    call_in_lab start_crowd "$@"
    [[ $(cat crowd/*.status | grep -cx 0) == "$1" ]] || fail "viewers failed" "$(sort -u crowd/*.err)"
}

# assert_crowd FILTER JSON [USER]: every answer of the last crowd, or of that user in it, gives this.
assert_crowd() {
    local answers=(crowd/"${3-}"*.out)
    assert_equal "${#answers[@]} $(jq -cS . <<<"$2")" \
        "$(jq -cS "$1" "${answers[@]}" | sort | uniq -c | sed 's/^ *//')" "$1"
}

# assert_verdict USER SPEC VERDICT: of the best queue, through the user's default cache.
assert_verdict() {
    run_as "$1" --fit "$2" --json
    assert_json '.queues[0].verdict' "\"$3\""
}

# assert_own_job_shows START SPEC...: alice and bob have warm default caches. The function START
# then runs alice's job "just-now", which leaves no room for any SPEC. Needs `log_commands`.
assert_own_job_shows() {
    local user spec asked_at taken_at
    for user in bob alice; do
        run_as $user --json
        assert_status 0
    done
    for spec in "${@:2}"; do
        assert_verdict alice "$spec" now
    done
    asked_at=$SECONDS
    run_as alice --json
    taken_at=$(json .taken_at)
    "$1"
    # A user's own jobs are asked for at most once in 5 s.
    while ((SECONDS < asked_at + 6)); do sleep 0.2; done

    take_commands >/dev/null
    for user in alice bob; do
        run_as $user --json
        assert_status 0
    done
    assert_equal "" "$(take_commands)" "the commands of the summaries"

    run_as alice --show-jobs --user alice --json
    assert_json '[.jobs[] | select(.name == "just-now") | .state]' '["running"]'
    figure "one's own jobs cost: $(take_commands | cut -d ' ' -f 1 | xargs)"
    for spec in "${@:2}"; do
        assert_verdict alice "$spec" later
    done
    # The hosts are still those from before the job, so no refresh gave these answers.
    assert_equal "$taken_at" "$(json .taken_at)" "the time of the answer"
}
