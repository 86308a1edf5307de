/* A message is its length and then strings, each with its NUL: a role and a span's text, a line's
 * end, or a page's start. */
#include "page_pipe.h"

#include <stdlib.h>
#include <string.h>

#include "clusterstat/base/map.h"
#include "clusterstat/store/store.h"

enum {
    PAGE_START = '\f',
    LINE_END = '\n',
    FIRST_ROLE = 'a'
};

bool cs_pages_send(int fd, struct cs_pages pages, uint64_t *last)
{
    char *bytes = NULL;
    size_t length = 0;
    FILE *stream = open_memstream(&bytes, &length);
    if (!stream)
        return false;
    CS_EACH (page, pages) {
        fprintf(stream, "%c%c", PAGE_START, '\0');
        CS_EACH (line, page->lines) {
            CS_EACH (span, line->spans)
                fprintf(stream, "%c%s%c", FIRST_ROLE + (int)span->role, span->text, '\0');
            fprintf(stream, "%c%c", LINE_END, '\0');
        }
    }
    bool sent = fclose(stream) == 0;
    uint64_t hash = cs_hash(bytes, length);
    if (sent && hash != *last)
        sent = cs_write_all(fd, (struct cs_image){&length, sizeof length}) &&
               cs_write_all(fd, (struct cs_image){bytes, length});
    *last = hash;
    free(bytes);
    return sent;
}

struct cs_pages cs_pages_receive(int fd, struct cs_arena *arena)
{
    struct cs_pages pages = {0};
    struct cs_error unused;
    size_t length;
    if (cs_read_all(fd, &length, sizeof length, &unused) < 0)
        return pages;
    char *bytes = cs_alloc(arena, length + 1, 1);
    if (cs_read_all(fd, bytes, length, &unused) < 0)
        return pages;
    for (const char *at = bytes; at < bytes + length; at += strlen(at) + 1)
        if (*at == PAGE_START || !pages.count)
            CS_PUSH(arena, pages)->arena = arena;
        else if (*at >= FIRST_ROLE && *at < FIRST_ROLE + CS_ROLE_COUNT)
            cs_page_text(&pages.at[pages.count - 1], (enum cs_role)(*at - FIRST_ROLE), at + 1);
        else
            cs_page_end_line(&pages.at[pages.count - 1]);
    return pages;
}
