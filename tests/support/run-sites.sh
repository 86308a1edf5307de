#!/usr/bin/env bash
# Usage: run-sites.sh PROGRAM [NAME...]
#
# Gives each named site of tests/sites, or all of them, to its scheduler's site lab. All labs run,
# even if one fails.
set -euo pipefail

program=$(realpath "$1")
shift
cd "$(dirname "$0")/../sites"

declare -A labs=([site]=site-lab [sge]=sge-site-lab [lsf]=lsf-site-lab [pbs]=pbs-site-lab)

for name; do
    if ! compgen -G "$name.*" >/dev/null; then
        echo "run-sites.sh: tests/sites has no site $name" >&2
        exit 2
    fi
done

status=0
for kind in "${!labs[@]}"; do
    sites=()
    for file in *."$kind"; do
        if [[ $# == 0 || " $* " == *" ${file%.*} "* ]]; then sites+=("$file"); fi
    done
    if ((${#sites[@]} > 0)); then python3 -B "../lab/${labs[$kind]}" "$program" "${sites[@]}" || status=1; fi
done
exit $status
