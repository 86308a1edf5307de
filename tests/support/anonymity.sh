# shellcheck shell=bash disable=SC2034,SC2153
# Judges an anonymised capture without the program's help. Source it after check.sh.
#
#     names_in RAW                            the names and paths that grep finds in a capture
#     assert_anonymous RAW COPY [NAME...]     none of those, nor of these, is in the copy
#     assert_same_answer RAW COPY ARG...      the two give the same JSON, but for names
#     renamed_question COPY                   set QUESTION to the arguments in its replay.txt

# These are the schedulers' own, or a word of theirs as well. The manual says that they stay.
anonymity_kept='root|users|nobody|default|defaultdepartment|arusers|deadlineusers|global|NONE|sge|all'
anonymity_kept+='|_pbs_project_default|/dev/null|N/A|\(null\)|[0-9]+|.'

anonymity_values() {
    cat "${@:2}" 2>/dev/null | grep -aoP -e "$1" || true
}

names_in() {
    local dir=$1
    {
        sed -n 's/^\(user\|groups\) //p' "$dir/index.txt" | tr ' ' '\n'
        anonymity_values '(?<![\w./-])/[a-z][\w.-]*/[\w./-]+' "$dir"/*.out
        anonymity_values '\b(NodeName|NodeAddr|UserName|Account|ClusterName|Users)(=| += )\K[\w.-]+' "$dir"/slurm.*.out
        cat "$dir"/slurm.jobs*.out 2>/dev/null | awk -F '~[A-Za-z0-9]+~' 'NF > 8 { print $7; print $8 }'
        anonymity_values "(<(JB_owner|JB_group|JB_project|owner)>|<host name='|^hostname +)\K[\w.-]+" "$dir"/sge.*.out |
            sed 'p; s/\..*//'
        anonymity_values '^entries +\K.*' "$dir"/sge.*.out | tr ', @' '\n'
        anonymity_values '(User|Project|from host) <\K[^>]+|My (cluster|master) name is \K\S+' "$dir"/lsf.*.out
        cat "$dir"/lsf.hosts*.out "$dir"/lsf.usergroups.out 2>/dev/null | awk '!/^[A-Z_]+ / { print $1 }'
        cat "$dir"/lsf.jobs*.out 2>/dev/null | awk '/^[0-9]/ { print $2; print $5 }'
        anonymity_values '(Owner|euser|egroup|project|acl_users|acl_groups|Mom|server_host) = \K\S+' "$dir"/pbs.*.out |
            tr ',@+' '\n'
        anonymity_values '^[a-z]\S*$' "$dir"/pbs.nodes.out
    } | sort -u | grep -vxE -e "$anonymity_kept" -e ''
}

assert_anonymous() {
    local names
    names=$(names_in "$1" && printf '%s\n' "${@:3}")
    (($(grep -c . <<<"$names") > 3)) || fail "too few names were found in $1"
    # To grep -w, a - ends a word, but gpu-ids does not hold a host called ids.
    assert_equal '' "$({ ls "$2" && cat "$2"/*; } | sed -E 's/([a-zA-Z])-([a-zA-Z])/\1_\2/g' |
        grep -aowFf <(sed -E '/^$/d; s/([a-zA-Z])-([a-zA-Z])/\1_\2/g' <<<"$names") | sort -u || true)" \
        "what survives in $2"
}

# Each value must be the same, or for a text, have the same figures between its words. Each name of
# a node, a queue or a user must stand for one other. A job's name must have changed.
# shellcheck disable=SC2016
anonymity_comparison='
    def leaves: del(.warnings) | walk(if type == "object" and (.by_type | type) == "object"
        then .by_type |= ([.[]] | sort) else . end) | [tostream | select(length == 2)];
    def key: [.[0][] | strings] | last;
    def figures: [sub("(?<a>^Job [^ ]+ \\().*\\)"; .a; "p") | scan("(?<![\\w.\\[,/-])[0-9][0-9.]*")];
    def is_free: key | IN("name", "detail", "reason", "stdout", "stderr", "lacks");
    def is_job_name: key == "name" and (.[0][0] == "jobs") and (.[0] | length) == 3;
    def is_name: key | IN("name", "user", "queue", "host", "node", "account");
    [(.[0] | leaves), (.[1] | leaves)] | transpose |
    (.[] | select(
        .[0][0] != .[1][0] or (.[0][1] | type) != (.[1][1] | type) or
        if (.[0][1] | type) != "string" or (.[0] | key | IN("verdict", "status", "state", "kind", "outcome", "likely", "by"))
        then .[0][1] != .[1][1]
        elif .[0] | is_job_name then .[0][1] == .[1][1] and (.[0][1] | test("\\w"))
        elif .[0] | is_free or is_name then false
        else (.[0][1] | figures) != (.[1][1] | figures) end)),
    (map(select((.[0] | is_name) and (.[0] | is_job_name | not)) | [.[0][1], .[1][1]]) | unique |
        (group_by(.[0]), group_by(.[1]))[] | select(length > 1))'

renamed_question() {
    local words
    eval "words=($(<"$1/replay.txt"))"
    QUESTION=("${words[@]:5}")
}

# The copy gets the same arguments, or with `ARG... vs ARG...` the later ones.
assert_same_answer() {
    local before=() word status
    for word in "${@:3}"; do
        [[ $word != vs ]] || break
        before+=("$word")
    done
    local after=("${@:4+${#before[@]}}")
    ((${#after[@]})) || after=("${before[@]}")
    run --json --from "$1" "${before[@]}"
    status=$STATUS
    cp "$OUT" "$SCRATCH/before.json"
    run_command env -C "$2" "$CLUSTERSTAT" --json --from . --config clusterstat.yaml "${after[@]}"
    assert_status "$status"
    [[ -s $OUT || -s $SCRATCH/before.json ]] || return 0
    assert_equal '' "$(jq -cs "$anonymity_comparison" "$SCRATCH/before.json" "$OUT" 2>&1 | head -n 4)" \
        "the answer to ${before[*]} from $2"
}
