/* A snapshot's stored form: for each part one flat, checksummed image that loads without parsing.
 * Images are untrusted: one that loads holds nothing that breaks the model's stated bounds. */
#ifndef CLUSTERSTAT_STORE_STORE_H
#define CLUSTERSTAT_STORE_STORE_H

#include "clusterstat/base/error.h"
#include "clusterstat/model/history.h"
#include "clusterstat/model/snapshot.h"

/* Follows from the model's layout, the byte order and the program's version. An image of another
 * version is refused, so a file's name should hold it. */
uint64_t cs_store_version(void);

/* What an image says of itself. A text that is too long is cut, and an absent one is empty. */
struct cs_store_header {
    int64_t taken_at, stored_at;
    int64_t incomplete; /* 0 or 1 */
    char scheduler[32];
    char collector[256];
    char restricted[256];
};

struct cs_image {
    const void *bytes;
    size_t length;
};

/* False with errno set on failure. */
bool cs_write_all(int fd, struct cs_image content);

/* Each of these gives 0, or -1 with *error set. Those that take a descriptor block, go on after
 * a signal, and read nothing beyond what their counterpart wrote. */

int cs_read_all(int fd, void *bytes, size_t length, struct cs_error *error);

/* The part must be present. Fails only if it is beyond the limits of an image. */
int cs_store_encode(struct cs_arena *arena, const struct cs_snapshot *snapshot, enum cs_part part,
                    struct cs_image *image, struct cs_error *error);

/* These replace the part, or on failure leave the snapshot as it was. If the snapshot names its
 * scheduler, another scheduler's image is refused. */
int cs_store_decode(struct cs_image image, struct cs_snapshot *snapshot, enum cs_part part,
                    struct cs_error *error);
int cs_store_read_part(int fd, struct cs_snapshot *snapshot, enum cs_part part,
                       struct cs_error *error);

/* The same for what is no part of a snapshot, and is read into `arena`. */
int cs_store_encode_history(struct cs_arena *arena, const struct cs_history *history,
                            struct cs_image *image, struct cs_error *error);
int cs_store_read_history(int fd, struct cs_arena *arena, struct cs_history *history,
                          struct cs_error *error);
int cs_store_encode_waits(struct cs_arena *arena, const struct cs_wait_record *record,
                          struct cs_image *image, struct cs_error *error);
int cs_store_read_waits(int fd, struct cs_arena *arena, struct cs_wait_record *record,
                        struct cs_error *error);

/* Reads the start of a file and leaves its position alone. Damage further on goes unnoticed. */
int cs_store_read_header(int fd, enum cs_part part, struct cs_store_header *header,
                         struct cs_error *error);

/* Writes the caller's `lead`, which may be empty, and then the scheduler's name and title and every
 * part that is present. All is encoded first, so that a reader who sees the lead need not wait. */
int cs_store_write_snapshot(int fd, struct cs_image lead, const struct cs_snapshot *snapshot,
                            struct cs_error *error);
/* For cs_snapshot_free(), which also frees the name and title. NULL with *error set on failure. */
struct cs_snapshot *cs_store_read_snapshot(int fd, struct cs_error *error);

#endif
