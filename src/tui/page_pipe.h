/* Pages on their way from a child process. A message is some pages, and arrives whole. */
#ifndef CLUSTERSTAT_TUI_PAGE_PIPE_H
#define CLUSTERSTAT_TUI_PAGE_PIPE_H

#include <stdint.h>

#include "clusterstat/report/page.h"

struct cs_pages {
    struct cs_page *at;
    size_t count;
};

/* Sends nothing if the pages are those of the last message, whose hash is kept in *last. */
bool cs_pages_send(int fd, struct cs_pages pages, uint64_t *last);
/* Blocks. No pages at the end of the pipe, or if the message is cut short. */
struct cs_pages cs_pages_receive(int fd, struct cs_arena *arena);

#endif
