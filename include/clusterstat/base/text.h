/* Strings, and making other people's text safe to show. */
#ifndef CLUSTERSTAT_BASE_TEXT_H
#define CLUSTERSTAT_BASE_TEXT_H

#include <stdbool.h>
#include <string.h>

#include "clusterstat/base/names.h"

/* NULL equals only NULL, and starts with nothing. */
static inline bool cs_equal(const char *a, const char *b)
{
    return a == b || (a && b && *a == *b && strcmp(a, b) == 0);
}

bool cs_starts_with(const char *text, const char *prefix);
/* Orders runs of digits by value, so that n9 comes before n10. NULL comes last. */
int cs_natural_compare(const char *a, const char *b);
/* Fills `size` bytes. Where two texts' keys differ, memcmp() puts them in that same order. */
void cs_natural_key(const char *text, unsigned char *key, size_t size);

/* For parsers, which own their input and cut it up in place. */
char *cs_trim(char *text);
/* The next line without its LF or CRLF, or NULL at the end. Advances *cursor. */
char *cs_next_line(char **cursor);
/* The next run of characters other than blanks and tabs, or NULL. Advances *cursor. */
char *cs_next_word(char **cursor);

/* Text for a terminal: whatever the locale cannot print (controls, invalid bytes, direction
 * overrides) becomes '?', and a tab or newline a blank. May return `text` itself. */
const char *cs_printable(struct cs_arena *arena, const char *text);
/* Valid UTF-8 in any locale: each invalid byte becomes U+FFFD. May return `text` itself. */
const char *cs_valid_utf8(struct cs_arena *arena, const char *text);
/* Of printable text: its width in terminal cells, and how many bytes fit in `cells`. */
size_t cs_cells(const char *text);
size_t cs_bytes_in_cells(const char *text, size_t cells);

/* A command line that a POSIX shell reads back as these arguments. */
const char *cs_shell_command(struct cs_arena *arena, struct cs_names arguments);

/* The one of `known` that `name` may be a slip for, or NULL if none is close. */
const char *cs_nearest_name(struct cs_names known, const char *name);
/* For a name that is not known: "did you mean gpu? The queues are batch, gpu", or only "the queues
 * are ...". A long list is cut short. The noun's plural adds an s. */
const char *cs_suggestion(struct cs_arena *arena, const char *noun, struct cs_names known,
                          const char *name);
/* What word processors and web pages make of a hyphen: U+2010 to U+2015, and the minus sign. */
bool cs_is_typographic_dash(const char *at);

/* "1 core", "2 cores": for nouns whose plural adds an s. */
const char *cs_counted(struct cs_arena *arena, long long count, const char *noun);

#endif
