/* A capture that is held in memory, so that it can be changed before any of it is written. */
#ifndef CLUSTERSTAT_SOURCE_RECORDING_H
#define CLUSTERSTAT_SOURCE_RECORDING_H

#include "clusterstat/base/map.h"
#include "clusterstat/source/source.h"

/* Zeroed, it is this process's zone. */
struct cs_zone {
    /* What a capture says of it. Either string may be NULL. */
    const char *name; /* "Europe/London" */
    const char *rule; /* "GMT0BST,M3.5.0/1,M10.5.0" */
    bool has_offset;
    int64_t offset; /* seconds east of UTC, at the capture's clock */

    const char *tz;            /* the value of TZ that stands for it; NULL: the process's own */
    struct cs_numbering dates; /* those converted so far; the number is an index into `days` */
    CS_LIST(struct cs_zone_day) days;
};

struct cs_index_entry {
    const char *name;
    const char *command; /* may be NULL */
    enum cs_outcome outcome;
    int status;
    double seconds;
    const char *err;
    const char *file; /* NULL: the output is empty */
    const char *out;  /* in a recording, the output itself */
    int64_t size;     /* may be CS_UNKNOWN */
    size_t line;      /* of the index that it was read from */
};

struct cs_index {
    const char *scheduler; /* may be NULL */
    const char *token;
    int64_t clock;
    struct cs_zone zone;
    struct cs_viewer caller;
    CS_LIST(struct cs_index_entry *) entries;
    struct cs_map entries_by_name;
};

/* Appends an entry that exited with 0 and said nothing. */
struct cs_index_entry *cs_index_add(struct cs_arena *arena, struct cs_index *index,
                                    const char *name);

/* Starts zeroed but for its arena, and has no token until it is filled. */
struct cs_recording {
    struct cs_arena *arena;
    struct cs_index index;
};

int cs_recording_load(struct cs_recording *recording, const char *dir, struct cs_error *error);
/* The recording must outlive the source. */
struct cs_source *cs_source_replay_recording(const struct cs_recording *recording);

/* A file that goes with a capture, and that no replay reads. */
struct cs_attachment {
    const char *name, *text;
};

struct cs_attachments {
    struct cs_attachment *at;
    size_t count;
};

/* Makes a directory that only its owner can read, or takes one that is empty. */
int cs_capture_claim(const char *dir, struct cs_error *error);
/* Writes a capture into such a directory. */
int cs_recording_save(const struct cs_recording *recording, struct cs_attachments attachments,
                      const char *dir, struct cs_error *error);

#endif
