/* An image is a head, the strings end to end, and a section for each stored type in order.
 * A section is an array of the model's own structs, with zeroes for padding. In place of a pointer
 * stands an index into the target's section or, counting from 1, the number of a string. */
#ifndef CLUSTERSTAT_STORE_IMAGE_H
#define CLUSTERSTAT_STORE_IMAGE_H

#include "clusterstat/store/store.h"
#include "schema.h"

#define CS_IMAGE_LAYOUT 3                /* of all that the schema does not describe */
#define CS_MAX_IMAGE (UINT64_C(1) << 31) /* bytes */

/* In place of a part. */
#define CS_HISTORY_IMAGE CS_PART_COUNT
#define CS_WAITS_IMAGE (CS_PART_COUNT + 1)

struct cs_image_head {
    uint64_t checksum; /* of the rest of the head */
    uint64_t version, part;
    uint64_t body_checksum;
    uint64_t counts[CS_STORED_TYPE_COUNT];
    uint64_t string_count, text_length;
    struct cs_store_header header;
};

/* A CS_LIST in memory, and in an image. */
struct cs_live_list {
    const char *at;
    size_t count;
};

struct cs_stored_list {
    uintptr_t first;
    size_t count;
};

/* Sections start at multiples of 8. */
static inline uint64_t cs_section_length(enum cs_stored_type type, uint64_t count)
{
    return (count * cs_schema_of(type)->size + 7) / 8 * 8;
}

static inline uint64_t cs_text_room(const struct cs_image_head *head)
{
    return (head->text_length + 7) / 8 * 8;
}

static inline uint64_t cs_image_body_length(const struct cs_image_head *head)
{
    uint64_t length = cs_text_room(head);
    for (int type = 0; type < CS_STORED_TYPE_COUNT; type++)
        length += cs_section_length(type, head->counts[type]);
    return length;
}

/* Fills in the head's counts, and gives the body with room for the head before it. `root` is of
 * `root_type`, and `info` may be NULL. NULL if that would be more than CS_MAX_IMAGE. */
char *cs_image_flatten(struct cs_arena *arena, const struct cs_part_info *info,
                       enum cs_stored_type root_type, const void *root, struct cs_image_head *head);

/* Checks a body of the length that the head states, and turns it into the model in place.
 * `sections` receives the start of each. */
int cs_image_link(const struct cs_image_head *head, char *body,
                  char *sections[CS_STORED_TYPE_COUNT], struct cs_error *error);

#endif
