/* Job scripts as people save them. */
#ifndef CLUSTERSTAT_BACKEND_SCRIPT_H
#define CLUSTERSTAT_BACKEND_SCRIPT_H

#include "clusterstat/backend/job_ops.h"

#define CS_MAX_SCRIPT (4 * CS_MIB)

/* The text of a file, or for "-" of standard input. NULL with *error set if it cannot be read, is
 * empty, is not text or is too large. Errors here do not name the file. */
const char *cs_script_load(struct cs_arena *arena, const char *path, struct cs_error *error);
/* Finds the directives that this backend's scheduler obeys, and has the backend read them. Lines
 * that look like one and are not get a note. The notes are filled even on failure. `text` is
 * NULL for a job that has only the submitter's options. */
int cs_script_read(struct cs_arena *arena, const struct cs_backend *backend,
                   const struct cs_snapshot *snapshot, struct cs_submitter submitter,
                   const char *text, struct cs_script *script, struct cs_error *error);

#endif
