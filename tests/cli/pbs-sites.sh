#!/usr/bin/env bash
# PBS: replays each request of tests/sites/*.pbs, as tests/lab/pbs-site-lab recorded it. What is
# expected is what OpenPBS then did with the job.
source "$(dirname "$0")/../support/check.sh"

# assert_site NAME [MISS...]: every answer is right, but for the requests that contain a MISS.
assert_site() {
    local trial label options question miss
    require xz
    tar -xf "$SRCDIR/tests/fixtures/pbs/sites.tar.xz" "$1"
    for trial in "$1"/*/trial.json; do
        { read -r label && read -r options && read -ra question; } \
            < <(jq -r '.label, (.options | join(" ")), (.question | join(" "))' "$trial")
        for miss in "${@:2}"; do
            [[ $label != *"$miss"* ]] || continue 2
        done
        run --from "${trial%/*}" --json "${question[@]}" < <(jq -j .script "$trial")
        [[ $STATUS != 2 ]] || echo '{"verdict": "never"}' >"$OUT"
        jq -e --slurpfile trial "$trial" --arg options "$options" '$trial[0] as $t | (.jobs[0] // .)
            | (.verdict | IN($t.verdicts[])) and ($t.kinds == [] or (.blockers[0].kind | IN($t.kinds[])))
            and ($options == "" or (.queues[0].submit | join(" ")) == $options)' "$OUT" >/dev/null ||
            fail "$label" "$(jq -c '{did, verdicts, kinds, options}' "$trial")"
    done
}

# doc/developers/accuracy.md gives the reason for each miss.
test_campus() { assert_site campus; }
test_condominium() { assert_site condominium '-q urgent -l select=1:ncpus=16'; }
test_directives() { assert_site directives; }
test_models() { assert_site models; }
test_partitions() { assert_site partitions; }
test_projects() { assert_site projects ncpus=96; }
test_shared_nodes() { assert_site shared-nodes; }
test_size_classes() { assert_site size-classes; }
test_whole_nodes() { assert_site whole-nodes; }

# qsub refuses a resource that the site has not defined, and a QOS is one like any other.
test_a_spec_cannot_ask_for_a_qos_that_is_no_resource() {
    require xz
    tar -xf "$SRCDIR/tests/fixtures/pbs/sites.tar.xz" campus
    local captures=(campus/*/)
    run --from "${captures[0]}" --json --fit cores=1,time=10m
    assert_json .verdict '"now"'
    run --from "${captures[0]}" --json --fit cores=1,time=10m,qos=high
    assert_json .verdict '"never"'
    assert_stdout_has 'no resource qos'
}

run_tests
