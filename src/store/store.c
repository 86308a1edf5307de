/* Images' heads, and moving images to and from descriptors. */
#include "clusterstat/store/store.h"

#include <errno.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "clusterstat/base/map.h"
#include "config.h"
#include "image.h"

/* Goes before the parts of a whole snapshot. */
struct preamble {
    uint64_t checksum; /* of the rest */
    uint64_t version, parts;
    char scheduler[32], title[64];
};

static uint64_t hash_text(const char *text)
{
    return cs_hash(text, strlen(text));
}

uint64_t cs_store_version(void)
{
    /* Words are hashed as they lie in memory, after a text whose hash shows the byte order. */
    uint64_t program[] = {hash_text("clusterstat " PACKAGE_VERSION), sizeof(struct cs_image_head),
                          CS_IMAGE_LAYOUT};
    uint64_t version = cs_hash(program, sizeof program);
    for (int type = 0; type < CS_STORED_TYPE_COUNT; type++) {
        const struct cs_schema *schema = cs_schema_of(type);
        for (size_t i = 0; i < schema->field_count; i++) {
            const struct cs_field *field = &schema->fields[i];
            uint64_t facts[] = {version,       schema->size, hash_text(field->name),
                                field->offset, field->size,  field->kind,
                                field->target, field->least, field->most};
            version = cs_hash(facts, sizeof facts);
        }
    }
    return version;
}

static uint64_t checksum_after_first_word(const void *record, size_t size)
{
    return cs_hash((const char *)record + sizeof(uint64_t), size - sizeof(uint64_t));
}

static int damaged(struct cs_error *error)
{
    return cs_fail(error, "the stored snapshot is damaged");
}

static int cut_short(struct cs_error *error)
{
    return cs_fail(error, "the stored snapshot is cut short");
}

static int check_version(uint64_t version, struct cs_error *error)
{
    if (version != cs_store_version())
        return cs_fail(error, "not a snapshot stored by this version of the program");
    return 0;
}

bool cs_write_all(int fd, struct cs_image content)
{
    for (size_t done = 0; done < content.length;) {
        ssize_t count = write(fd, (const char *)content.bytes + done, content.length - done);
        if (count < 0 && errno != EINTR)
            return false;
        done += CS_MAX(count, 0);
    }
    return true;
}

int cs_read_all(int fd, void *bytes, size_t length, struct cs_error *error)
{
    for (size_t done = 0; done < length;) {
        ssize_t count = read(fd, (char *)bytes + done, length - done);
        if (count == 0)
            return cut_short(error);
        if (count < 0 && errno != EINTR)
            return cs_fail(error, "cannot read the stored snapshot: %s", strerror(errno));
        done += CS_MAX(count, 0);
    }
    return 0;
}

/* Into a zeroed array. */
static void copy_text(char *to, size_t size, const char *text)
{
    if (text)
        memcpy(to, text, strnlen(text, size - 1));
}

static struct cs_store_header header_of(const struct cs_part_info *info, const char *scheduler)
{
    struct cs_store_header header = {
        .taken_at = info->taken_at, .stored_at = info->stored_at, .incomplete = info->incomplete};
    copy_text(header.scheduler, sizeof header.scheduler, scheduler);
    copy_text(header.collector, sizeof header.collector, info->collector);
    copy_text(header.restricted, sizeof header.restricted, info->restricted);
    return header;
}

/* Here and below, a `part` that is a number may also be CS_HISTORY_IMAGE or CS_WAITS_IMAGE. */
static enum cs_stored_type root_of(unsigned part)
{
    if (part < CS_PART_COUNT)
        return cs_stored_type_of(part);
    return part == CS_HISTORY_IMAGE ? CS_STORED_history : CS_STORED_wait_record;
}

static int check_head(const struct cs_image_head *head, unsigned part, struct cs_error *error)
{
    bool is_history = part >= CS_PART_COUNT;
    if (check_version(head->version, error) < 0)
        return -1;
    if (head->checksum != checksum_after_first_word(head, sizeof *head))
        return damaged(error);
    if (head->part != part)
        return cs_fail(error, "the stored part is not the %s part",
                       is_history ? "history" : cs_part_name(part));
    for (int type = 0; type < CS_STORED_TYPE_COUNT; type++)
        if (head->counts[type] > CS_MAX_IMAGE)
            return damaged(error);
    const struct cs_store_header *header = &head->header;
    bool sound = head->text_length <= CS_MAX_IMAGE && head->string_count <= head->text_length &&
                 cs_image_body_length(head) <= CS_MAX_IMAGE &&
                 head->counts[CS_STORED_part_info] == !is_history &&
                 head->counts[root_of(part)] == 1 && header->taken_at >= 0 &&
                 header->taken_at <= CS_MAX_TIME && header->stored_at <= CS_MAX_TIME &&
                 !header->scheduler[sizeof header->scheduler - 1] &&
                 !header->collector[sizeof header->collector - 1] &&
                 !header->restricted[sizeof header->restricted - 1];
    return sound ? 0 : damaged(error);
}

static int link_body(const struct cs_image_head *head, char *body,
                     char *sections[CS_STORED_TYPE_COUNT], struct cs_error *error)
{
    if (cs_hash(body, cs_image_body_length(head)) != head->body_checksum)
        damaged(error);
    else if (cs_image_link(head, body, sections, error) < 0)
        cs_error_prefix(error, "the stored snapshot is not valid");
    else
        return 0;
    return -1;
}

/* On success the snapshot owns `arena`, which holds the body. */
static int install(const struct cs_image_head *head, struct cs_arena *arena, char *body,
                   struct cs_snapshot *snapshot, struct cs_error *error)
{
    if (snapshot->scheduler && strcmp(snapshot->scheduler, head->header.scheduler) != 0)
        return cs_fail(error, "the stored snapshot is another scheduler's");
    char *sections[CS_STORED_TYPE_COUNT] = {0};
    if (link_body(head, body, sections, error) < 0)
        return -1;
    struct cs_part_info info;
    memcpy(&info, sections[CS_STORED_part_info], sizeof info);
    struct cs_store_header header = header_of(&info, head->header.scheduler);
    if (memcmp(&header, &head->header, sizeof header) != 0)
        return damaged(error);

    /* Warnings may still be added, and CS_PUSH can grow only a list that it has built. */
    struct cs_names warnings = {0};
    CS_EACH (warning, info.warnings)
        cs_names_add(arena, &warnings, *warning);
    info.warnings = warnings;
    info.arena = arena;

    enum cs_part part = (enum cs_part)head->part;
    enum cs_stored_type type = cs_stored_type_of(part);
    cs_part_drop(snapshot, part);
    snapshot->info[part] = info;
    memcpy((char *)snapshot + cs_part_offset(part), sections[type], cs_schema_of(type)->size);
    return 0;
}

int cs_store_decode(struct cs_image image, struct cs_snapshot *snapshot, enum cs_part part,
                    struct cs_error *error)
{
    struct cs_image_head head;
    if (image.length < sizeof head)
        return cut_short(error);
    memcpy(&head, image.bytes, sizeof head);
    if (check_head(&head, part, error) < 0)
        return -1;
    size_t length = cs_image_body_length(&head);
    if (image.length - sizeof head < length)
        return cut_short(error);
    struct cs_arena *arena = cs_arena_new();
    char *body = cs_copy_n(arena, (const char *)image.bytes + sizeof head, length);
    if (install(&head, arena, body, snapshot, error) == 0)
        return 0;
    cs_arena_free(arena);
    return -1;
}

/* Gives the body, or NULL with *error set. */
static char *read_image(int fd, unsigned part, struct cs_arena *arena, struct cs_image_head *head,
                        struct cs_error *error)
{
    if (cs_read_all(fd, head, sizeof *head, error) < 0 || check_head(head, part, error) < 0)
        return NULL;
    size_t length = cs_image_body_length(head);
    struct stat file;
    if (fstat(fd, &file) == 0 && S_ISREG(file.st_mode) && (uint64_t)file.st_size < length) {
        cut_short(error); /* before asking for that much memory */
        return NULL;
    }
    char *body = cs_alloc(arena, length, 1);
    return cs_read_all(fd, body, length, error) == 0 ? body : NULL;
}

int cs_store_read_part(int fd, struct cs_snapshot *snapshot, enum cs_part part,
                       struct cs_error *error)
{
    struct cs_image_head head;
    struct cs_arena *arena = cs_arena_new();
    char *body = read_image(fd, part, arena, &head, error);
    if (body && install(&head, arena, body, snapshot, error) == 0)
        return 0;
    cs_arena_free(arena);
    return -1;
}

static int read_root(int fd, unsigned part, struct cs_arena *arena, void *root,
                     struct cs_error *error)
{
    struct cs_image_head head;
    char *sections[CS_STORED_TYPE_COUNT] = {0};
    char *body = read_image(fd, part, arena, &head, error);
    if (!body || link_body(&head, body, sections, error) < 0)
        return -1;
    memcpy(root, sections[root_of(part)], cs_schema_of(root_of(part))->size);
    return 0;
}

int cs_store_read_history(int fd, struct cs_arena *arena, struct cs_history *history,
                          struct cs_error *error)
{
    return read_root(fd, CS_HISTORY_IMAGE, arena, history, error);
}

int cs_store_read_waits(int fd, struct cs_arena *arena, struct cs_wait_record *record,
                        struct cs_error *error)
{
    return read_root(fd, CS_WAITS_IMAGE, arena, record, error);
}

int cs_store_read_header(int fd, enum cs_part part, struct cs_store_header *header,
                         struct cs_error *error)
{
    struct cs_image_head head;
    ssize_t count = TEMP_FAILURE_RETRY(pread(fd, &head, sizeof head, 0));
    if (count < 0)
        return cs_fail(error, "cannot read the stored snapshot: %s", strerror(errno));
    if ((size_t)count < sizeof head)
        return cut_short(error);
    if (check_head(&head, part, error) < 0)
        return -1;
    *header = head.header;
    return 0;
}

/* Puts the head, with its checksums, into the room before the body. */
static struct cs_image seal(struct cs_image_head *head, char *body)
{
    size_t length = cs_image_body_length(head);
    head->body_checksum = cs_hash(body, length);
    head->checksum = checksum_after_first_word(head, sizeof *head);
    return (struct cs_image){memcpy(body - sizeof *head, head, sizeof *head),
                             sizeof *head + length};
}

static int encode_root(struct cs_arena *arena, unsigned part, const void *root,
                       struct cs_image *image, struct cs_error *error)
{
    struct cs_image_head head = {.version = cs_store_version(), .part = part};
    char *body = cs_image_flatten(arena, NULL, root_of(part), root, &head);
    if (!body)
        return cs_fail(error, "the history is too large to store");
    *image = seal(&head, body);
    return 0;
}

int cs_store_encode_history(struct cs_arena *arena, const struct cs_history *history,
                            struct cs_image *image, struct cs_error *error)
{
    return encode_root(arena, CS_HISTORY_IMAGE, history, image, error);
}

int cs_store_encode_waits(struct cs_arena *arena, const struct cs_wait_record *record,
                          struct cs_image *image, struct cs_error *error)
{
    return encode_root(arena, CS_WAITS_IMAGE, record, image, error);
}

int cs_store_encode(struct cs_arena *arena, const struct cs_snapshot *snapshot, enum cs_part part,
                    struct cs_image *image, struct cs_error *error)
{
    struct cs_image_head head = {
        .version = cs_store_version(),
        .part = part,
        .header = header_of(&snapshot->info[part], snapshot->scheduler),
    };
    char *body = cs_image_flatten(arena, &snapshot->info[part], cs_stored_type_of(part),
                                  (const char *)snapshot + cs_part_offset(part), &head);
    if (!body)
        return cs_fail(error, "the %s part is too large to store", cs_part_name(part));
    *image = seal(&head, body);

    /* Better to fail here, with the reason, than to leave a file that every reader rebuilds. */
    struct cs_snapshot *trial = cs_snapshot_new();
    int result = cs_store_decode(*image, trial, part, error);
    cs_snapshot_free(trial);
    return result < 0 ? cs_error_prefix(error, "cannot store the %s part", cs_part_name(part)) : 0;
}

int cs_store_write_snapshot(int fd, struct cs_image lead, const struct cs_snapshot *snapshot,
                            struct cs_error *error)
{
    struct preamble preamble = {.version = cs_store_version()};
    for (int part = 0; part < CS_PART_COUNT; part++)
        if (cs_snapshot_has(snapshot, part))
            preamble.parts |= CS_PART_BIT(part);
    copy_text(preamble.scheduler, sizeof preamble.scheduler, snapshot->scheduler);
    copy_text(preamble.title, sizeof preamble.title, snapshot->scheduler_title);
    preamble.checksum = checksum_after_first_word(&preamble, sizeof preamble);
    struct cs_arena *arena = cs_arena_new();
    struct cs_image images[2 + CS_PART_COUNT] = {lead, {&preamble, sizeof preamble}};
    int result = 0;
    for (int part = 0; part < CS_PART_COUNT && result == 0; part++)
        if (cs_snapshot_has(snapshot, part))
            result = cs_store_encode(arena, snapshot, part, &images[2 + part], error);
    for (size_t i = 0; i < CS_COUNT_OF(images) && result == 0; i++)
        if (!cs_write_all(fd, images[i]))
            result = cs_fail(error, "cannot store the snapshot: %s", strerror(errno));
    cs_arena_free(arena);
    return result;
}

struct cs_snapshot *cs_store_read_snapshot(int fd, struct cs_error *error)
{
    struct preamble preamble;
    if (cs_read_all(fd, &preamble, sizeof preamble, error) < 0 ||
        check_version(preamble.version, error) < 0)
        return NULL;
    if (preamble.checksum != checksum_after_first_word(&preamble, sizeof preamble) ||
        preamble.scheduler[sizeof preamble.scheduler - 1] ||
        preamble.title[sizeof preamble.title - 1]) {
        damaged(error);
        return NULL;
    }
    /* The names lie behind the snapshot, so that they outlive any one part. */
    struct cs_snapshot *snapshot =
        cs_realloc(cs_snapshot_new(), 1, sizeof *snapshot + sizeof preamble);
    const struct preamble *kept = memcpy(snapshot + 1, &preamble, sizeof preamble);
    snapshot->scheduler = kept->scheduler;
    snapshot->scheduler_title = kept->title;
    for (int part = 0; part < CS_PART_COUNT; part++)
        if (preamble.parts & CS_PART_BIT(part) &&
            cs_store_read_part(fd, snapshot, part, error) < 0) {
            cs_snapshot_free(snapshot);
            return NULL;
        }
    return snapshot;
}
