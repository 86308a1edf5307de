/* From the model to an image's body. */
#include <stdlib.h>
#include <string.h>

#include "clusterstat/base/map.h"
#include "image.h"

struct buffer {
    char *bytes;
    size_t length, capacity;
};

struct placed_list {
    const char *at;
    size_t first; /* its index in the section */
};

/* Strings and lists are known by their addresses, so what the model shares is written once. */
struct flattener {
    struct cs_arena *scratch;
    struct buffer sections[CS_STORED_TYPE_COUNT], text;
    struct cs_numbering strings, lists[CS_STORED_TYPE_COUNT];
    CS_LIST(struct placed_list) placed[CS_STORED_TYPE_COUNT]; /* by the number in `lists` */
    uint64_t length;
    bool too_large;
};

/* Zeroed, and valid until the buffer next grows. NULL once the image is too large. */
static char *extend(struct flattener *flattener, struct buffer *buffer, uint64_t bytes)
{
    flattener->length += bytes;
    flattener->too_large |= flattener->length > CS_MAX_IMAGE;
    if (flattener->too_large)
        return NULL;
    buffer->length += bytes;
    if (buffer->length > buffer->capacity) {
        buffer->capacity = CS_MAX(2 * buffer->capacity, buffer->length);
        buffer->bytes = cs_realloc(buffer->bytes, buffer->capacity, 1);
    }
    return memset(buffer->bytes + buffer->length - bytes, 0, bytes);
}

static uintptr_t add_text(struct flattener *flattener, const char *text)
{
    if (!text)
        return 0;
    size_t known = flattener->strings.count;
    size_t number = cs_number_of(flattener->scratch, &flattener->strings, text);
    if (number == known) {
        size_t length = strlen(text) + 1;
        char *copy = extend(flattener, &flattener->text, length);
        if (copy)
            memcpy(copy, text, length);
    }
    return number + 1;
}

static uintptr_t add_list(struct flattener *flattener, enum cs_stored_type type,
                          struct cs_live_list list);

static void copy_reference(struct flattener *flattener, const struct cs_field *field,
                           const char *from, char *to)
{
    struct cs_live_list list = {.count = 1};
    memcpy(&list, from, field->size);
    struct cs_stored_list stored = {.count = list.count};
    if (field->kind == CS_FIELD_TEXT || field->kind == CS_FIELD_NAME)
        stored.first = add_text(flattener, list.at || field->kind == CS_FIELD_TEXT ? list.at : "");
    else if (list.count)
        stored.first = list.at ? add_list(flattener, field->target, list) : UINTPTR_MAX;
    memcpy(to, &stored, field->size);
}

static void copy_field(struct flattener *flattener, const struct cs_field *field, const char *from,
                       char *to)
{
    int64_t number;
    double real;
    switch (field->kind) {
    case CS_FIELD_TEXT:
    case CS_FIELD_NAME:
    case CS_FIELD_LIST:
    case CS_FIELD_TABLE:
    case CS_FIELD_POINTER:
        copy_reference(flattener, field, from, to);
        break;
    case CS_FIELD_INDEX:
    case CS_FIELD_ENUM:
    case CS_FIELD_BOOL:
        memcpy(to, from, field->size);
        break;
    case CS_FIELD_NUMBER:
    case CS_FIELD_BOUND:
        memcpy(&number, from, sizeof number);
        number = cs_field_admits_number(field, number) ? number : field->least;
        memcpy(to, &number, sizeof number);
        break;
    case CS_FIELD_REAL:
        memcpy(&real, from, sizeof real);
        real = cs_field_admits_real(field, real) ? real : (double)field->least;
        memcpy(to, &real, sizeof real);
        break;
    case CS_FIELD_UNSTORED:
        break;
    }
}

static uintptr_t add_list(struct flattener *flattener, enum cs_stored_type type,
                          struct cs_live_list list)
{
    const struct cs_schema *schema = cs_schema_of(type);
    struct buffer *section = &flattener->sections[type];
    size_t first = section->length / schema->size;
    size_t number = cs_number_of_key(flattener->scratch, &flattener->lists[type],
                                     (uintptr_t)list.at + list.count);
    /* Only lists that overlap can have the same key. The later one is then written anew. */
    if (number == flattener->placed[type].count)
        *CS_PUSH_MOVING(flattener->scratch, flattener->placed[type]) =
            (struct placed_list){list.at, first};
    else if (flattener->placed[type].at[number].at == list.at)
        return flattener->placed[type].at[number].first;
    /* This stays valid: a type's fields add only to earlier sections. */
    char *to = extend(flattener, section, (uint64_t)list.count * schema->size);
    for (size_t at = 0; to && at < list.count * schema->size; at += schema->size)
        for (size_t i = 0; i < schema->field_count; i++) {
            const struct cs_field *field = &schema->fields[i];
            copy_field(flattener, field, list.at + at + field->offset, to + at + field->offset);
        }
    return first;
}

static char *join(struct cs_arena *arena, const struct flattener *flattener,
                  struct cs_image_head *head)
{
    for (int type = 0; type < CS_STORED_TYPE_COUNT; type++)
        head->counts[type] = flattener->sections[type].length / cs_schema_of(type)->size;
    head->string_count = flattener->strings.count;
    head->text_length = flattener->text.length;

    char *body =
        (char *)cs_alloc(arena, sizeof *head + cs_image_body_length(head), 1) + sizeof *head;
    if (head->text_length)
        memcpy(body, flattener->text.bytes, head->text_length);
    char *end = body + cs_text_room(head);
    for (int type = 0; type < CS_STORED_TYPE_COUNT; type++) {
        if (head->counts[type])
            memcpy(end, flattener->sections[type].bytes, flattener->sections[type].length);
        end += cs_section_length(type, head->counts[type]);
    }

    return body;
}

char *cs_image_flatten(struct cs_arena *arena, const struct cs_part_info *info,
                       enum cs_stored_type root_type, const void *root, struct cs_image_head *head)
{
    struct flattener flattener = {.scratch = cs_arena_new()};
    if (info)
        add_list(&flattener, CS_STORED_part_info, (struct cs_live_list){(const char *)info, 1});
    add_list(&flattener, root_type, (struct cs_live_list){root, 1});
    cs_arena_free(flattener.scratch);
    char *body = flattener.too_large ? NULL : join(arena, &flattener, head);
    for (int type = 0; type < CS_STORED_TYPE_COUNT; type++)
        free(flattener.sections[type].bytes);
    free(flattener.text.bytes);
    return body;
}
