/* What a backend tells the anonymiser: its scheduler's words, and where its output holds names.
 * A word that is not listed is replaced, so an omission can change a figure but not leak a name. */
#ifndef CLUSTERSTAT_BACKEND_PRIVACY_H
#define CLUSTERSTAT_BACKEND_PRIVACY_H

#include <stddef.h>

enum cs_mark {
    CS_MARK_NONE,   /* the scheduler's words and numbers stay, and other words are replaced */
    CS_MARK_TEXT,   /* anybody's: every word and number is replaced */
    CS_MARK_JOB,    /* a job's name: the same, and its words are replaced elsewhere too */
    CS_MARK_NAME,   /* a user, group, account or submit host, which is replaced everywhere */
    CS_MARK_ID,     /* a uid or gid, which gets another number */
    CS_MARK_PUBLIC, /* a product's name, such as a GPU's model, which stays everywhere */
    CS_MARK_SYNTAX, /* a code that no list could hold, such as a state; it stays here */
};

struct cs_marked {
    char *text;
    unsigned char *marks; /* one enum cs_mark for each byte of the text */
};

/* What follows each `open`, up to `close` or the end of the line. A table ends in a zeroed row. */
struct cs_span {
    const char *open, *close;
    enum cs_mark mark;
};

/* The strings are lists with blanks between, and may be NULL. */
struct cs_privacy {
    /* Those that a parser compares with, in their case. A name that is one of them is replaced only
     * under CS_MARK_NAME, so every field that holds it must have that mark. */
    const char *words;
    /* Those of them that the scheduler gives a meaning as names, besides root. They always stay. */
    const char *own_names;
    /* Others of the scheduler's, in any case. They, and the parts of both kinds, stay unless they
     * are a name. */
    const char *other_words;
    /* Ends in NULL. These stay even in paths and free text, but for one that is a single label,
     * such as R*. A * stands for digits. */
    const char *const *phrases;
    const char *text_options;   /* the submit command's, whose value is free text */
    const char *name_options;   /* those whose value is a name; or a key within a value, with = */
    const char *letter_options; /* and those whose value is a few letters, each with a meaning */
    /* Queries whose name is one of these and then the last word of the command: as a uid, or as
     * the sixteen hexadecimal digits of its cs_hash(). */
    const char *id_queries, *hashed_queries;
    /* May be NULL. Joins the lines that the scheduler has broken in mid-word, in place. */
    void (*unwrap)(const char *query, char *out);
    void (*mark)(const char *query, const char *token, struct cs_marked out);
};

/* A later mark replaces an earlier one. */
void cs_mark(struct cs_marked out, const char *from, const char *end, enum cs_mark mark);
void cs_mark_spans(struct cs_marked out, const struct cs_span *spans);
/* Marks what follows each `key`, up to one of the characters in `ends`. */
void cs_mark_values(struct cs_marked out, const char *key, const char *ends, enum cs_mark mark);
/* Keeps the first number in the line at `from`, which may be NULL: 10.1.0.15 is no address. */
void cs_mark_release(struct cs_marked out, const char *from);
/* Marks one field of each row, counted from 0. CS_LAST_FIELD is what follows the last separator. */
#define CS_LAST_FIELD ((size_t)-1)
void cs_mark_field(struct cs_marked out, const char *separator, const char *row_end, size_t field,
                   enum cs_mark mark);

#endif
