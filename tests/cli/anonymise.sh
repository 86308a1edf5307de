#!/usr/bin/env bash
# --anonymise: no name survives, and the answers do not change.
source "$(dirname "$0")/../support/check.sh"
source "$(dirname "$0")/../support/stand-ins.sh"
source "$(dirname "$0")/../support/anonymity.sh"

fixtures=$SRCDIR/tests/fixtures

# copy RAW [ARG...]: into ./copy. The program's own check must pass.
copy() {
    rm -rf copy
    run --from "$1" --capture copy --anonymise "${@:2}"
    assert grep -q 'It gives the same answers' "$OUT" "$ERR"
}

# try RAW MODE...
try() {
    local mode
    copy "$1"
    assert_anonymous "$1" copy
    for mode in "${@:2}"; do
        assert_same_answer "$1" copy "$mode"
    done
}

# ask RAW ARG...
ask() {
    copy "$@"
    renamed_question copy
    assert_same_answer "$1" copy "${@:2}" vs "${QUESTION[@]}"
}

editable() {
    cp -r "$SRCDIR/samples/$1" raw
    chmod -R u+w raw
    sed -i '/^  size /d' raw/index.txt
}

refute_in_copy() {
    assert_equal '' "$(grep -rahoiE -e "$1" copy | sort -u || true)" "what survives"
}

# The program's own check compares six reports of each. Here each report is compared twice or more.
test_every_sample() {
    local sample turn=0 modes=(--show-{jobs,nodes,queues,limits,reservations,history} --why)
    for sample in "$SRCDIR"/samples/*/; do
        try "$sample" "${modes[turn++ % 7]}" "${modes[turn++ % 7]}"
    done
}

test_recorded_lives() {
    require xz
    local archive index ids
    for archive in lsf-life slurm/life sge/lives; do
        mkdir -p "raw/$archive"
        tar -C "raw/$archive" -xf "$fixtures/$archive.tar.xz"
    done
    for index in $(find raw -name index.txt) "$fixtures/pbs/endings/index.txt"; do
        try "${index%/*}"
        run --from "${index%/*}" --show-history --json
        ids=$(json '[.jobs[]?.id | sub("[^0-9].*"; "")] | unique | join(",")')
        [[ -z $ids ]] || assert_same_answer "${index%/*}" copy "--job=$ids"
    done
}

test_recorded_lsf_sites() {
    local site script
    for site in "$fixtures"/lsf/*/; do
        script=$(awk -F '\t' '$2 == "check" && ++n == 3 { print $4 }' "$site/outcomes.tsv")
        printf '%b' "${script:-true}" >job.sh
        ask "$site" --check job.sh
        rm copy/job.sh # its #!/bin/sh is a path of the site's too
        assert_anonymous "$site" copy
    done
}

test_recorded_pbs_sites() {
    require xz
    local trial
    tar -xf "$fixtures/pbs/sites.tar.xz"
    while IFS= read -r trial; do
        jq -j .script "$trial" >job.sh
        ask "${trial%/*}" --check job.sh
        assert_anonymous "${trial%/*}" copy
    done < <(grep -l '"--check"' ./*/*/trial.json | awk 'NR % 40 == 1')
}

test_odd_names_and_unknown_fields_of_slurm() {
    editable slurm
    sed -i 's/\bbob\b/s1234567/g; s/\bcarol\b/zoë.müller/g; s/\bdave\b/test/g; s/\berin\b/7654321/g
        s/\bphysics\b/project_2009876/g; s/\bcondo\b/smith_lab/g' raw/*
    sed -i '/^NodeName=c001 /s/$/ Comment=ring Featherstone on 555-0199\nat the long table/
        s/NodeAddr=127.0.0.1/NodeAddr=192.0.2.77/' raw/slurm.nodes.out
    printf '%s\n' 'SiteThing = ops@uni.example [2001:db8:85::7334] 27000@flexlm.example /scratch/test' \
        >>raw/slurm.config.out
    sed -i '1s/~mpi~/~RUNNING~/; 2s/~exclusive~/~1~/; 3s/~all-memory~/~my long Thesis run~/' raw/slurm.jobs.out
    sed -i 's/^query slurm.qos$/&\n  stderr cannot reach dbhost.example as Wilhelmina/' raw/index.txt
    try raw --show-nodes --show-jobs
    refute_in_copy '1234567|zoë|müller|\btest\b|7654321|2009876|smith|feather|0199|long table|192\.0|\.77'
    refute_in_copy 'ops@|example|db8|7334|flexlm|/scratch|thesis|dbhost|wilhelmina|\b6[12]00[0-9]\b'
}

# rename OLD NEW...: edits ./raw, and keeps the original as ./plain.
rename() {
    cp -r raw plain
    sed -i "$(printf 's/\\b%s\\b/%s/g\n' "$@")" raw/*.out
    sed -i -E "/^(user|groups) /{$(printf 's/\\b%s\\b/%s/g;' "$@")}" raw/index.txt
}

# The scheduler's own uses of such a word stay, so the copy must have it just as often as the copy
# of a capture in which nobody has that name.
assert_no_more_often() {
    local counts
    counts=$(cat copy/* | grep -aowE -e "$1" | sort | uniq -c || true)
    copy plain
    assert_equal "$(cat copy/* | grep -aowE -e "$1" | sort | uniq -c || true)" "$counts" "the words' counts"
}

test_names_that_are_slurms_words_or_short_numbers() {
    editable slurm
    sed -i 's/^ReservationName=workshop .*/& Comment=long test for 4242/' raw/slurm.reservations.out
    rename alice admin bob slurm dave gpu general project physics 4711
    sed -i 's/^lab|/cluster|/; s/\(ClusterName *= *\)lab/\1cluster/' raw/*.out
    copy raw --as slurm --fit '-A 4711 -p batch'
    assert grep -qE -e "--as=q[a-z]+ --fit '-A 0q[a-z]+ -p batch'" copy/replay.txt
    copy raw --why -u gpu
    copy raw
    assert_stdout_matches 'Look for these names.*: .*gpu'
    refute_in_copy 'long test|4242'
    assert_no_more_often 'admin|slurm|gpu|project|4711|cluster'
}

test_names_that_are_the_other_schedulers_words() {
    require xz
    local sample
    for sample in pbs lsf sge; do
        rm -rf raw plain
        if [[ $sample == sge ]]; then # this one has many answers from one qconf
            tar -xf "$fixtures/sge/lives.tar.xz" --one-top-level=raw --strip-components=1 jobs
            sed -i '/^  size /d' raw/index.txt
        else
            editable $sample
        fi
        rename alice admin carol hold vision power undergrads token
        copy raw
        assert_no_more_often 'admin|hold|power|token'
    done
}

test_a_gpu_type_of_the_sites_own_changes_no_answer() {
    editable slurm
    sed -i 's/gpu:h100/gpu:zorbex/g' raw/*.out
    run --from raw --show-users --json
    assert_json '.users[] | select(.name == "carol") | .gpus_by_type.zorbex' 11
    copy raw
    assert_status 0
    refute_in_copy zorbex
}

test_numbers_that_are_somebodys() {
    editable pbs
    sed -i 's/mpi_run/S1234567/; s,^    jobdir = /home/bob,&/M7654321/my long test,' raw/pbs.jobs.out
    sed -i '0,/^     state = .*/s//&\n     comment = ticket [8675309]\n     status = macaddr=00:25:90:77:0c:31/' raw/pbs.nodes.out
    sed -i 's/^query pbs.queues$/&\n  stderr ring +44 20 7946 0958 or 617-555-0199/' raw/index.txt
    copy raw
    assert grep -q '8675309' raw/pbs.nodes.out
    refute_in_copy '1234567|7654321|long test|8675309|25:90|:0c:|7946|0958|555-|0199'
}

test_a_name_that_the_scheduler_wraps_stays_whole() {
    editable pbs
    sed -i 's/^    Job_Owner = alice@head/    Job_Owner = al\n\tice@head\n    site_tag = Feather\n\tstone/' raw/pbs.jobs.out
    copy raw
    assert_same_answer raw copy --show-users
    refute_in_copy 'feather|stone|ice@'
}

test_patterns_still_match() {
    local options
    for options in '-q *@him* -l highmem -m bea' '-q ser* -l h=node0[1-3]*' '-pe orte* 24'; do
        printf '%s\n' "#\$ $options" >job.sh
        copy "$SRCDIR/samples/sge" --check job.sh --json
        assert_json '.verdict != "never"'
    done
    ask "$SRCDIR/samples/slurm" --node c001
    assert_status 0
}

test_only_a_scripts_directives_are_kept() {
    printf '%s\n' '#!/home/alice/bin/sh' '# Wilhelmina wrote this' '#SBATCH -poversub -w lab[01-02] # for Bob' \
        '#SBATCH -J "long test" --mail-user=a@uni.example -t 10' 'export TOKEN=hunter2' \
        '#SBATCH --mem=1T' 'secret --command' >private.sh
    ask "$SRCDIR/samples/slurm" --check private.sh
    refute_in_copy 'wilhelmina|bob|oversub\b|long test|example|TOKEN=|hunter|secret|private\.sh'
    assert_equal $'#!/bin/sh\n#\n#SBATCH -pW -w W[01-02] #\n#SBATCH -J "W W" --mail-user=W@W.W -t 10\ntrue\n#SBATCH --mem=1T\ntrue' \
        "$(sed -E 's/q[aeiou][a-z]{2,}/W/g' copy/job.sh)"
    run --demo --capture piped --anonymise --check - <private.sh
    assert cmp copy/job.sh piped/job.sh
}

test_the_printed_command_repeats_the_question_with_the_sites_settings() {
    printf '%s\n' 'cluster: Hogwarts' 'motd: ask Wilhelmina' 'hidden_queues: [oversub]' \
        'environments: [{name: Smith nodes, hosts: "lab[01-04]"}]' \
        'policy: {contributors: [{group: physics, hosts: "lab[01-04]", in_production: 2024-03-01}]}' >site.yaml
    run --demo --config site.yaml --capture "it's here" --anonymize --as bob --fit cores=2,account=general --json
    assert_status 0
    assert_stderr_has 'It gives the same answers'
    cp "$OUT" first.json
    eval "run $(sed -n 's/^  clusterstat //p' "$ERR") --json"
    assert_equal '' "$(jq -cs "$anonymity_comparison" first.json "$OUT")"
    mv "it's here" copy
    refute_in_copy 'hogwarts|wilhelmina|oversub\b|smith|physics|bob|general|s here'
    assert_same_answer "$SRCDIR/samples/slurm" copy --config site.yaml --show-policy vs --show-policy
}

test_the_schedulers_own_options() {
    local slurm=$SRCDIR/samples/slurm
    printf '%s\n' '#!/bin/sh' '#SBATCH -p batch -w c007 -t 10' 'secret --command' >'smith run.sh'
    ask "$slurm" --fit '-p oversub -A general -c2 -J test -t 1:00:00'
    ask "$slurm" --fit -poversub -w c024 -t 10
    ask "$slurm" --check 'smith run.sh' -- -p oversub -w c024 -J 'long test'
    ask "$slurm" --why -ubob
    ask "$slurm" --fit "sbatch --mem=1T 'smith run.sh' Wilhelmina 314159 | tee data/test"
    assert_json .verdict '"never"'
    assert grep -q '^#SBATCH -p batch' copy/job.sh
    refute_in_copy 'smith|secret|wilhelmina|314159|data/test'
    ask "$slurm" --fit '[max@login test]$ srun -p batch ./long/run --pin 314159 # for you'
    assert_equal '--fit srun -p batch true' "${QUESTION[*]}"
    copy "$SRCDIR/samples/sge" --fit '-pe orte-12-ib.pe 24 -l h_rt=4:00:00 -N 2nd_step'
    ask "$SRCDIR/samples/lsf" --fit 'bsub -q normal -n 4 -m cpu03 -W 1:00 ./smith'
    ask "$SRCDIR/samples/pbs" --fit '-q batch -l select=1:ncpus=2:host=c03 -j oe'
}

test_a_variable_that_overrides_the_script_is_recorded() {
    serve_slurm
    touch fail-details
    sed -i 's/^\(AccountingStorageEnforce\) .*/\1 = none/' lab/slurm.config.out
    printf '%s\n' '#!/bin/sh' '#SBATCH -p batch -t 10' >job.sh
    SBATCH_PARTITION=smith run --backend slurm --capture copy --anonymise --check job.sh -- -c 2
    assert_stderr_has 'It gives the same answers'
    refute_in_copy smith
    renamed_question copy
    run_command "$(type -P env)" -C copy "$CLUSTERSTAT" --from . --json "${QUESTION[@]}"
    assert_json .verdict '"never"'
    SBATCH_PARTITION=smith run --backend slurm --capture line --anonymise --fit 'sbatch -c 2 job.sh' --json
    assert_json .verdict '"never"'
    assert_stderr_has 'It gives the same answers'
}

test_a_hash_of_a_name_does_not_survive() {
    copy "$SRCDIR/samples/sge-submit-host"
    refute_in_copy "$(sed -n 's/^query sge.grants.//p' "$SRCDIR/samples/sge-submit-host/index.txt")"
    assert grep -q '^query sge.grants.' copy/index.txt
}

serve_filtering_slurm() {
    serve_slurm
    touch fail-details
    sed -i 's/^JobSubmitPlugins .*/JobSubmitPlugins = lua/; s/^\(AccountingStorageEnforce\) .*/\1 = none/' \
        lab/slurm.config.out
    scheduler_stand_in sbatch <<'EOF'
ls copy >>seen
printf 'sbatch: error: ask Wilhelmina\nallocation failure: Unspecified error\n' >&2
exit 1
EOF
    printf '%s\n' '#!/bin/sh' "#SBATCH -p batch -t 10 -J 'test 2' --comment=zoë" >job.sh
}

test_dry_runs_are_replayed_for_their_own_question_only() {
    serve_filtering_slurm
    run --backend slurm --check job.sh --capture copy --anonymise --json
    assert_json .verdict '"never"'
    assert_stderr_has 'It gives the same answers'
    assert_equal '' "$(<seen)" 'what was on disk while the scheduler was asked'
    refute_in_copy 'wilhelmina|zoë|test 2'
    run --from copy --check copy/job.sh --json
    assert_json .verdict '"never"'
    run --from copy --fit cores=1,time=5m,queue=batch --json
    assert_json .verdict '"now"'
}

test_a_signal_leaves_nothing() {
    serve_slurm
    touch hang-squeue
    PATH=$check_run_path "$CLUSTERSTAT" --backend slurm --capture copy --anonymise &
    until [[ -s hung ]]; do sleep 0.05; done
    kill -KILL $!
    wait $! || true
    assert_equal '' "$(ls copy)"
}

test_a_failure_is_recorded_without_names() {
    stand_in scontrol <<<'echo "cannot reach ctl.uni.example" >&2; exit 1'
    only_on_path
    run --capture copy --anonymise
    assert_status 3
    refute_in_copy 'example'
    assert grep -q 'stderr cannot' copy/index.txt
}

# A class of letters cannot follow a word that is replaced whole.
test_a_changed_answer_is_owned_up_to() {
    printf '%s\n' '#$ -l h=[m-o]ode0*' >job.sh
    run --demo=sge --capture copy --anonymise --check job.sh
    assert_status 3
    assert_stderr_has 'has changed the answer to your question'
    assert_stderr_lacks 'same answers'
}

test_an_unknown_verdict_gives_the_command() {
    printf '%s\n' '#$ -q serial.q' >'my job.sh'
    run --demo=sge-submit-host --check 'my job.sh'
    assert_stdout_has "clusterstat --capture report --anonymise --demo=sge-submit-host --check 'my job.sh'"
    mkdir report && touch report/earlier
    run --demo=sge-submit-host --check - -- -N "it's" <'my job.sh'
    eval "run $(sed -n 's/^To report it, pipe the script into: clusterstat //p' "$OUT")" <'my job.sh'
    assert_stderr_has 'Recorded in report-2, with names and free text replaced. It gives the same answers.'
    run --demo=sge --check 'my job.sh'
    assert_stdout_lacks anonymise
}

test_bad_usage() {
    run --demo --anonymise
    assert_status 2
    assert_stderr_has 'goes with --capture'
    mkdir full && touch full/file
    run --demo --anonymise --capture full
    assert_status 2
    assert_stderr_has 'not empty'
    run --demo --anonymise --capture new --wait 1
    assert_status 2
    run --demo --anonymise --capture new --json
    assert_json '[.capture, .same_answers, .names_kept]' '["new", true, []]'
}

run_tests
