# shellcheck shell=bash
# Saves the raw output of Grid Engine's read-only commands, with what each one cost.

# save FILE COMMAND...: keep the output, and log status, milliseconds and bytes.
save() {
    local began=${EPOCHREALTIME/[.,]/} status=0
    as alice env HOME=/ SGE_SINGLE_LINE=1 LC_ALL=C "${@:2}" >"$1" 2>>stderr.txt || status=$?
    printf '%s\t%s\t%s\t%s\t%s\n' "$1" "$status" $(((${EPOCHREALTIME/[.,]/} - began) / 1000)) \
        "$(wc -c <"$1")" "${*:2}" >>index.tsv
}

# The master is an admin host, which qconf needs; alice has no special rights.
inner_capture() {
    local args ids
    export PATH=$BIN:$PATH
    cd "$1" || exit
    printf 'file\tstatus\tms\tbytes\tcommand\n' >index.tsv
    : >stderr.txt
    save qstat-queues.xml qstat -xml -f -F -u nobody -explain aAcE
    save qstat-jobs.xml qstat -xml -r -u '*' -s a
    save qhost.xml qhost -xml -F -q
    if ! grep -q ^bulk "$ROOT/etc/nodes"; then # too slow on a large cluster
        save qstat-both.xml qstat -xml -f -F -r -u '*' -s a -explain aAcE
    fi
    save qconf-lists.txt qconf -shgrpl -spl -sul
    save qconf-sq.txt qconf -sq '*'
    save qconf-sc.txt qconf -sc
    mapfile -t args < <(qconf -shgrpl | sed 's/^/-shgrp\n/')
    save qconf-shgrp.txt qconf "${args[@]}"
    mapfile -t args < <(qconf -spl | sed 's/^/-sp\n/')
    save qconf-sp.txt qconf "${args[@]}"
    save qconf-su.txt qconf -su "$(qconf -sul | paste -sd,)"
    save qconf-srqs.txt qconf -srqs
    save qconf-ssconf.txt qconf -ssconf
    save qquota.xml qquota -xml -u '*'
    save qrstat.xml qrstat -xml -u '*'
    save qrstat-ar.xml qrstat -xml -ar 1,2
    ids=$(cut -f1 "$ROOT/pending.tsv" | paste -sd,)
    save qstat-j.xml qstat -xml -j "$ids"
    save qstat-j.txt qstat -j "$ids"
    save qstat-gc.txt qstat -g c
    cp "$ROOT/pending.tsv" .
}
