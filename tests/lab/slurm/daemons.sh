# shellcheck shell=bash
# Starts the Slurm lab's daemons, and fills the accounting database.
# shellcheck disable=SC2154 # dir and the options of `up` are set by slurm-lab

start_accounting() {
    local options=(--no-defaults --user=root "--datadir=$STATE/db" --innodb-log-file-size=32M)
    mariadb-install-db "${options[@]}" --skip-test-db >"$dir/log/mariadb.log" 2>&1
    setsid -f mariadbd "${options[@]}" --socket="$STATE/db.sock" --bind-address=127.0.0.1 \
        --skip-grant-tables >>"$dir/log/mariadb.log" 2>&1
    PATIENCE=60 await mariadb mariadb-admin --no-defaults --socket="$STATE/db.sock" ping
    slurmdbd
    PATIENCE=60 await slurmdbd sacctmgr show cluster
    sacctmgr -i add cluster lab >"$dir/log/sacctmgr.log"
}

knows_gpus() { [[ $(sacctmgr -nP show tres) == *'gres|gpu|'* ]]; }
knows_users() { [[ $(sshare -nP -u erin -A spent -o User) == *erin* ]]; }

# GPU limits can only be set once the controller has announced its TRES.
add_accounts() {
    await 'the GPU TRES' knows_gpus
    sacctmgr -i >>"$dir/log/sacctmgr.log" 2>&1 <<'END' || die "sacctmgr failed; see $dir/log"
add qos onejob MaxJobsPerUser=1
add qos fewcpus MaxTRESPerUser=cpu=4
add qos fewgpus MaxTRESPerUser=gres/gpu=1
add qos pool GrpTRES=cpu=4
add qos brief MaxWall=01:00:00
add account general Fairshare=10 QOS=normal,onejob,fewcpus,fewgpus,pool,brief
add account physics Fairshare=30
add account ml Fairshare=20
add account course GrpTRES=cpu=4
add account section Parent=course
add account trial MaxJobs=1
add account spent GrpTRESMins=cpu=0
add user alice,bob,carol,dave,erin Account=general
add user bob Account=physics
add user carol Account=ml
add user dave,erin Account=section,trial,spent
END
    await 'the accounts' knows_users
}

registered() { [[ $(sinfo -ahN -n "$LIVE_NODES" -o %T) != *unknown* ]]; }
responding() { [[ $(sinfo -h -p bulk,bulk-gpu -o %T) != *'*'* ]]; }

start_daemons() {
    local i node
    mungekey --create --keyfile "$STATE/munge.key"
    munged --force --key-file "$STATE/munge.key" --seed-file "$STATE/munge.seed" \
        --pid-file "$STATE/munged.pid" --log-file "$dir/log/munged.log"
    for i in {0..10}; do
        mknod "$STATE/dev/gpu$i" c 240 "$i"
    done
    ((accounting == 0)) || start_accounting
    ((nodes == 0)) || slurmd -N s00001
    slurmctld -c -i
    PATIENCE=60 await slurmctld sinfo
    ((accounting == 0)) || add_accounts
    for node in $(scontrol show hostnames "$LIVE_NODES"); do
        slurmd -N "$node"
    done
    PATIENCE=120 await 'nodes to register' registered
}
