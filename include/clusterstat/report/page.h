/* Lines of text in roles, for a stream or for the screen. All that is added is made printable,
 * so nothing that passes through a page can control a terminal. */
#ifndef CLUSTERSTAT_REPORT_PAGE_H
#define CLUSTERSTAT_REPORT_PAGE_H

#include <stdbool.h>
#include <stdio.h>

#include "clusterstat/base/arena.h"

enum cs_role {
    CS_ROLE_PLAIN,
    CS_ROLE_HEADING,
    CS_ROLE_QUIET,
    CS_ROLE_FREE,
    CS_ROLE_BUSY,
    CS_ROLE_WAITING, /* closed or blocked, but it clears without an administrator */
    CS_ROLE_BROKEN,
    CS_ROLE_COMMAND,
    CS_ROLE_COUNT
};

struct cs_span {
    const char *text;
    enum cs_role role;
};

struct cs_line {
    CS_LIST(struct cs_span) spans;
};

struct cs_page {
    struct cs_arena *arena; /* the caller's */
    CS_LIST(struct cs_line) lines;
    bool line_open;
};

/* Adds to the last line. cs_page_text() may keep the pointer. */
void cs_page_add(struct cs_page *page, enum cs_role role, const char *format, ...) CS_PRINTF(3, 4);
void cs_page_text(struct cs_page *page, enum cs_role role, const char *text);
void cs_page_blanks(struct cs_page *page, size_t count);
/* Starts a line with an indented label, and tabs to `cell` for what follows. */
void cs_page_label(struct cs_page *page, const char *indent, const char *label, size_t cell);
/* Adds blanks up to this cell of the line, and at least `least` of them. */
void cs_page_tab(struct cs_page *page, size_t cell, size_t least);
/* Ends the line; where none is open, adds an empty one. */
void cs_page_end_line(struct cs_page *page);
/* Adds and ends the line. */
void cs_page_line(struct cs_page *page, enum cs_role role, const char *format, ...) CS_PRINTF(3, 4);

/* A copy, in the page's arena, with no line wider than `width` (or than one character).
 * Two or more blanks set a line's label and its items apart: a line breaks between items if it
 * can, else between words, and goes on below its first item, or its second if the first is one
 * word. With `keeps_commands`, text in CS_ROLE_COMMAND stays whole, however wide it is. */
struct cs_page cs_wrap(const struct cs_page *page, size_t width, bool keeps_commands);

/* The caller checks the stream for errors. */
void cs_page_write(const struct cs_page *page, FILE *stream, bool colour);

#endif
