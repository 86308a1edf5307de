# shellcheck shell=bash
# What the labs have in common.

die() {
    printf '%s: %s\n' "${SELF##*/}" "$*" >&2
    exit 1
}

require_root() { ((EUID == 0)) || die 'must be run as root'; }

# await WHAT COMMAND...: poll until COMMAND succeeds, for PATIENCE seconds (default 30).
# On giving up it points to LOGS, if that is set.
await() {
    local what=$1 deadline=$((SECONDS + ${PATIENCE:-30}))
    shift
    until "$@" >/dev/null 2>&1; do
        ((SECONDS < deadline)) || die "gave up waiting for $what${LOGS:+; see $LOGS}"
        sleep 0.2
    done
}
