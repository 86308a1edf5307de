# An example of clusterstat's configuration. Every key is optional, and so is the file.
# Copy the keys that you need to /etc/clusterstat.yaml (clusterstat --doctor lists the files
# that are read) or to ~/.config/clusterstat.yaml. Indent with spaces.

# The name in titles. By default, the scheduler's own name for the cluster.
cluster: csf

# The scheduler and where its commands are. By default, what is found on PATH.
#backend: sge
#command_dir: /opt/sge/bin/lx-amd64

# Variables that your wrappers around those commands need.
#pass_environment: [SITE_TOKEN]

# Keeps --check and --fit from asking your submit filters with a dry run.
#dry_run: false

# Lets the mouse scroll and select in the dashboard. Copying text then needs Shift.
#mouse: true

# How long to wait for the scheduler.
timeout: 15s

cache:
  # A directory that users share. By default, each has a private one.
  #dir: /var/cache/clusterstat
  # How long hosts and jobs stay fresh. Users cannot shorten this for a shared cache.
  ttl: 60s
  # The same for what seldom changes, such as access lists and limits.
  config_ttl: 10m
  # false keeps jobs out of the shared directory.
  share_jobs: true

# Kinds of host. The first match wins, and other hosts are grouped as usual.
# hosts, hostgroup and feature each take one name or a list.
environments:
  - name: Standard (4 GB/core)
    hostgroup: "@standard"      # YAML needs quotes round a leading @
  - name: A100 nodes
    hosts: "a100-[01-04]"
  - name: Big memory
    feature: [bigmem, hugemem]

# Grid Engine's complex, or PBS's resource, that counts GPUs.
gpu_resource: gpu

# Queues to leave out of listings and of "free for you", unless --queue names them.
hidden_queues: [admin, test.q]

# What --rank-queues ranks when it is given no list.
default_queues: [gpu.q]

# Shown under "Free for you".
motd: |
  Scratch is purged on the first Monday of each month.
  Help: hpc@example.org

# A condominium's rules. The first four values are the defaults.
#policy:
#  active_min_node_equivalents: 5
#  active_years: 4
#  preempt_after: 2h
#  fair_share_window: 14d
#  contributors:
#    - {group: physics, hosts: "lab[01-04]", node_equivalents: 6, in_production: 2024-03-01, sharing: true}
