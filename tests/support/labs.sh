# shellcheck shell=bash
# Starts and stops the labs of a test run. A lab's directory is named KIND.SOMETHING.

labs_scripts=$(cd "$(dirname "${BASH_SOURCE[0]}")/../lab" && pwd)

# lab_up DIR [OPTION...]: starts a lab, and prints its messages only if that fails.
lab_up() {
    local dir=$1 name=${1##*/} command
    shift
    case $name in
    slurm.*) command=("$labs_scripts/slurm-lab" up "$dir" --accounting "$@") ;;
    sge.*) command=("$labs_scripts/sge-lab" up "$@" "$dir") ;;
    *) command=(sh -c "echo 'no such kind of lab'; false") ;;
    esac
    if ! (cd / && env -i PATH=/usr/sbin:/usr/bin:/sbin:/bin TZ=UTC "${command[@]}") \
        >"$dir.log" 2>&1; then
        echo "the ${name%%.*} lab did not start:" >&2
        cat "$dir.log" >&2
        return 1
    fi
}

# labs_down DIR: stops every lab in DIR.
labs_down() {
    local dir name
    for dir in "$1"/{slurm,sge}.*/; do
        name=$(basename "$dir")
        [[ ! -d $dir ]] || "$labs_scripts/${name%%.*}-lab" down "${dir%/}"
    done
}
