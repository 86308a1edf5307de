# shellcheck shell=bash
# Starts the Grid Engine lab's namespaces, and acts there as any of its users and hosts.

# Process 1 of the lab. /proc is still the outer one when it starts.
inner_init() {
    local dir=$1 pid born file
    read -r pid _ </proc/self/stat
    born=$(start_time "$pid")
    mount -t proc proc /proc
    mount --bind "$dir/root" "$ROOT"
    mount -t tmpfs tmpfs "$ROOT/spool/db"
    for file in hosts passwd group; do mount --bind "$ROOT/etc/$file" "/etc/$file"; done
    ip link set lo up
    echo "master.$DOMAIN" >/proc/sys/kernel/hostname
    echo "$pid $born" >"$dir/pid"
    while :; do sleep 86400 & wait; done
}

# inner_exec CWD USER HOST COMMAND...
inner_exec() {
    local cwd=$1 user=$2 host=$3
    shift 3
    if [[ $host != master ]]; then
        [[ -f $ROOT/etc/hosts.$host ]] || die "cannot act as host $host"
        exec unshare -mu "$BASH" "$SELF" _become "$cwd" "$user" "$host" "$@"
    fi
    cd "$cwd" 2>/dev/null || cd /
    [[ $user == root ]] && exec "$@"
    [[ -d $ROOT/home/$user ]] || die "no such lab user: $user"
    export HOME=$ROOT/home/$user USER=$user LOGNAME=$user
    exec setpriv --reuid "$user" --regid users --clear-groups -- "$@"
}

# qmaster checks a client's name against its source address. Each host we can
# act as knows the master under an address of its own, and the route to that
# address sets the source.
inner_become() {
    local cwd=$1 user=$2 host=$3 address
    shift 3
    address=$(awk -v h="$host" '$3 == h { print $1 }' /etc/hosts)
    ip route replace local "127.2.${address#127.1.}" dev lo src "$address" table local
    mount --bind "$ROOT/etc/hosts.$host" /etc/hosts
    echo "$host.$DOMAIN" >/proc/sys/kernel/hostname
    inner_exec "$cwd" "$user" master "$@"
}
