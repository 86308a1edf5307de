# shellcheck shell=bash
# Starts, enters and stops the Slurm lab's namespaces.
# shellcheck disable=SC2154 # dir and the options of `up` are set by slurm-lab

# Print the host PID of the lab's first process. The command line is checked so
# that a stale PID file never leads to an unrelated process.
lab_pid() {
    local pid
    local -a argv
    read -r pid 2>/dev/null <"$dir/init.pid" || return 1
    mapfile -d '' argv 2>/dev/null <"/proc/$pid/cmdline" || return 1
    [[ ${argv[-2]-} == _init && ${argv[-1]-} == "$dir" ]] 2>/dev/null || return 1
    echo "$pid"
}

lab_gone() { ! lab_pid; }

# PID 1 of the lab. When it dies the kernel ends every other process inside.
init() {
    local name
    (($$ == 1)) || die '_init is internal'
    hostname head
    ip link set lo up
    # The resolver ignores IPv4 on a host whose only address is 127.0.0.1.
    ip address add 127.0.0.2/8 dev lo
    for name in passwd group hosts slurm; do
        mount --bind "$dir/etc/$name" "/etc/$name"
    done
    mount -t tmpfs -o mode=755 lab /run
    mkdir -p /run/munge "$STATE"/{ctld,spool,dev,db}
    touch "$dir/ready"
    while :; do
        sleep 3600 &
        wait || :
    done
}

run() {
    local pid become=()
    pid=$(lab_pid) || die "no lab is running in $dir"
    if [[ ${1-} == --user ]]; then
        (($# > 1)) || die '--user needs a name'
        become=(setpriv --reuid "$2" --regid "$2" --init-groups env "USER=$2" "LOGNAME=$2" HOME=/tmp)
        shift 2
    fi
    (($#)) || die 'run needs a command'
    exec nsenter --target "$pid" --mount --net --uts --pid --wdns="$PWD" \
        env SLURM_CONF=/etc/slurm/slurm.conf "${become[@]}" "$@"
}

down() {
    local pid
    pid=$(lab_pid) || return 0
    kill -KILL "$pid"
    await 'the lab to stop' test ! -e "/proc/$pid"
    rm -f "$dir/init.pid" "$dir/ready"
}
