#!/usr/bin/env bash
# Usage: run-live.sh SCRIPT...
#
# Starts one lab of each kind, side by side, for the scripts to share; runs the scripts with
# run-tests.sh; and takes the labs down. It starts no lab that the environment already names.
set -uo pipefail

here=$(dirname "${BASH_SOURCE[0]}")
# shellcheck source=labs.sh
source "$here/labs.sh"

if ((EUID != 0)); then
    echo "the live tests start schedulers in private namespaces, which needs root" >&2
    exit 1
fi

# A lab that was still starting may not have been there to stop, hence the second round.
clean_up() {
    trap '' INT TERM HUP
    labs_down "$labs"
    wait
    labs_down "$labs"
    rm -rf "$labs"
}

labs=$(mktemp -d /tmp/clusterstat-labs.XXXXXX) || exit
trap clean_up EXIT
trap 'exit 130' INT TERM HUP
chmod 755 "$labs"

starting=()
for kind in slurm sge; do
    variable=CLUSTERSTAT_${kind^^}_LAB
    if [[ -z ${!variable-} ]]; then
        echo "starting the $kind lab"
        export "$variable=$labs/$kind.shared"
        lab_up "${!variable}" &
        starting+=($!)
    fi
done
for pid in "${starting[@]}"; do
    wait "$pid" || exit
done

bash "$here/run-tests.sh" "$@"
