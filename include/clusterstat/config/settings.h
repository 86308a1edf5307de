/* The YAML file; clusterstat.yaml(5) describes it. What it does not give is NULL or 0. */
#ifndef CLUSTERSTAT_CONFIG_SETTINGS_H
#define CLUSTERSTAT_CONFIG_SETTINGS_H

#include <stdint.h>

#include "clusterstat/base/error.h"
#include "clusterstat/model/site.h"

struct cs_settings {
    struct cs_site site;
    const char *backend; /* one of the known names */
    const char *gpu_resource;
    const char *command_dir;
    struct cs_names passed_variables;
    struct cs_names default_queues; /* to rank */
    int64_t timeout;                /* seconds, as are all durations here */
    bool no_dry_run;                /* dry_run: false, which no later file undoes */
    bool mouse;
    struct {
        const char *dir;
        int64_t ttl, config_ttl;
        /* What the site's own file sets, even where --config replaces that. */
        int64_t site_ttl;
        bool private_jobs; /* share_jobs: false, which no other file can undo for the site's */
    } cache;

    struct cs_names files; /* those read, in order */
    struct cs_names warnings;
};

/* Reads `named` or, if that is NULL, what CLUSTERSTAT_CONFIG names, or else the site's file and
 * then the user's. `backends` are the names that `backend:` may take. */
int cs_settings_read(struct cs_arena *arena, const char *site_path, const char *named,
                     struct cs_names backends, struct cs_settings *settings,
                     struct cs_error *error);

#define CS_LARGEST_SETTINGS_FILE (1 << 20)

struct cs_settings_file {
    const char *name;      /* for messages */
    const char *directory; /* where relative paths start; NULL leaves them as they are */
    const char *bytes;
    size_t length;
};

/* Lays one file, from memory, over `settings`. Keeps no pointer into `file`. */
int cs_settings_parse(struct cs_arena *arena, const struct cs_settings_file *file,
                      struct cs_names backends, struct cs_settings *settings,
                      struct cs_error *error);

#endif
