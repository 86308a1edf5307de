/* What the files of the anonymiser share.
 *
 * Text is cut into labels, such as gpu_long or c001: letters and digits, with - and _ among them.
 * A label is cut into runs of letters and runs of digits. A run that has to go gets the same
 * made-up word wherever it is, so c001, c[001-004] and c0* still agree. */
#ifndef CLUSTERSTAT_ANONYMISE_INTERNAL_H
#define CLUSTERSTAT_ANONYMISE_INTERNAL_H

#include "clusterstat/anonymise/anonymise.h"
#include "clusterstat/backend/backend.h"
#include "clusterstat/backend/privacy.h"
#include "clusterstat/base/scan.h"
#include "clusterstat/base/text.h"

/* Every byte of a character outside ASCII counts as a letter. */
static inline bool cs_is_letter(char c)
{
    return ((c | 0x20) >= 'a' && (c | 0x20) <= 'z') || (c & 0x80);
}

static inline bool cs_is_digit(char c)
{
    return c >= '0' && c <= '9';
}

static inline bool cs_starts_label(char c)
{
    return cs_is_letter(c) || cs_is_digit(c);
}

/* A string that grows in an arena. It starts zeroed, and ends in NUL once anything is added. */
struct cs_builder {
    char *text;
    size_t length, capacity;
};

/* Each map is a set, unless it says otherwise. "Folded" is in lower case. */
struct cs_renamer {
    struct cs_arena *arena;

    struct cs_map reserved, reserved_folded; /* the labels that parsers compare with */
    struct cs_map harmless;                  /* folded: runs that stay unless they are in a name */

    struct cs_map names, names_folded; /* the labels of users, groups and accounts */
    struct cs_map own_names;           /* those that mean something to the scheduler */
    struct cs_map job_names;
    struct cs_map hosts;       /* folded */
    struct cs_map host_shapes; /* folded, with # for digits: the most digits in a row, as size_t */
    struct cs_map host_starts; /* every start of such a shape */
    struct cs_map facilities, facility_starts; /* the labels of queues, PEs and the like */
    struct cs_map harmless_starts;             /* every start of a harmless run in those */
    struct cs_map stems;                       /* folded: the runs that come before a wildcard */
    struct cs_map watched;                     /* the names that are looked for in the result */

    struct cs_names phrases;
    bool starts_phrase[256];

    struct cs_map words; /* from a folded run to its `struct cs_word` */
    CS_LIST(struct cs_word *) runs;
    bool is_in_name;        /* the label at hand is that of a host, a facility or a person */
    struct cs_map known[3]; /* from a label to what it becomes, for each enum cs_place */
    struct cs_numbering ids;
    struct cs_builder label, folded; /* scratch */
};

enum cs_place {
    CS_IN_OUTPUT,
    CS_IN_FREE_TEXT,
    CS_BEFORE_WILDCARD,
    CS_IN_NAME_FIELD /* comes to one of the first two */
};

enum cs_name_kind {
    CS_NAME_OF_PERSON, /* or of a group, an account or a cluster */
    CS_NAME_OF_JOB,
    CS_NAME_OF_HOST,
    CS_NAME_OF_FACILITY,  /* keeps its harmless parts */
    CS_NAME_OF_SCHEDULER, /* such as root */
    CS_NAME_RESERVED,
    CS_NAME_HARMLESS
};

/* words.c: those that all schedulers share, as in struct cs_privacy. */
extern const char cs_common_words[], cs_common_other_words[];

/* labels.c */
void cs_build(struct cs_arena *arena, struct cs_builder *builder, const char *bytes, size_t length);
size_t cs_label_length(const char *text, const char *end);
/* Takes note of every label in `text`, which may be NULL. */
void cs_renamer_add(struct cs_renamer *renamer, enum cs_name_kind kind, const char *text);
void cs_renamer_add_stem(struct cs_renamer *renamer, const char *run, size_t length);
/* Whether "c[001-004]" or "c0*" stands for hosts. `lead` is the character before it. */
bool cs_is_host_pattern(struct cs_renamer *renamer, const char *pattern, size_t length, char lead);
void cs_put_host_pattern(struct cs_renamer *renamer, struct cs_builder *out, const char *pattern,
                         size_t length);
const char *cs_rename_label(struct cs_renamer *renamer, const char *label, size_t length,
                            enum cs_place place);
/* The words are given out in the order of the runs, so all text is renamed twice: once before this
 * call, to no other end than that its runs are met, and once after. */
void cs_renamer_settle(struct cs_renamer *renamer);

/* text.c */
struct cs_marked cs_marked_copy(struct cs_arena *arena, const char *text, enum cs_mark mark);
void cs_renamer_add_phrase(struct cs_renamer *renamer, const char *phrase);
/* Takes note of what the marks and the wildcards tell. This comes before any renaming. */
void cs_renamer_learn(struct cs_renamer *renamer, struct cs_marked in);
char *cs_rename(struct cs_renamer *renamer, struct cs_arena *arena, struct cs_marked in);
/* A name from the model; the second is for a user's or a group's. NULL gives NULL. */
const char *cs_rename_name(struct cs_renamer *renamer, const char *name);
const char *cs_rename_person(struct cs_renamer *renamer, const char *name);
void cs_find_survivors(struct cs_renamer *renamer, const char *text, struct cs_names *survivors);

/* names.c: takes note of the names that the backend, which may be NULL, finds in the capture. */
void cs_add_known_names(struct cs_renamer *renamer, const struct cs_backend *backend,
                        const struct cs_original *original);

/* question.c */
const char *cs_directives_only(struct cs_arena *arena, const struct cs_backend *backend,
                               const char *script);
/* Marks the options in a script, a command or an argument. `argument_before` may be "". */
struct cs_marked cs_mark_options(struct cs_renamer *renamer, const struct cs_privacy *privacy,
                                 const char *text, const char *argument_before);

/* settings.c: those that bear on an answer, renamed, as a YAML file. */
const char *cs_rename_settings(struct cs_renamer *renamer, const struct cs_settings *settings);

#endif
