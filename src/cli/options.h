/* What was asked for on the command line. */
#ifndef CLUSTERSTAT_CLI_OPTIONS_H
#define CLUSTERSTAT_CLI_OPTIONS_H

#include "clusterstat/report/table.h"
#include "clusterstat/session/session.h"

enum cs_exit {
    CS_EXIT_ANSWERED = 0,
    CS_EXIT_NO = 1,
    CS_EXIT_USAGE = 2,
    CS_EXIT_NO_DATA = 3
};

struct cs_cli;
struct cs_option;

struct cs_options {
    const struct cs_option *mode; /* NULL: none was named */
    const char *mode_argument;
    struct cs_names operands;
    const char *words; /* that argument and the operands, with blanks between */
    struct cs_session_options session;
    /* As typed; NULL where not given, and "" for a flag. */
    const char *json, *colour, *ascii, *mouse, *no_header, *no_cycle, *ranks, *export, *since, *me,
        *anonymise;
    /* One entry for each time the option was given. */
    struct cs_names users, queues, environments, statuses, sort, columns;
};

struct cs_option {
    const char *name;
    const char *argument; /* its name in the help; NULL: it takes none */
    const char *help;
    const char *heading; /* of the part of the help that it opens */
    bool argument_optional;

    /* A mode has `run`, which gives the exit status. */
    int (*run)(struct cs_cli *cli);
    const struct cs_table_kind *table; /* the one that it prints, if that is all it does */
    unsigned parts;                    /* of the snapshot, that it needs */
    unsigned filters;                  /* that it knows besides its table's */
    bool takes_operands;
    bool takes_submit_options; /* as operands, after -- */

    /* Any other is stored in struct cs_options, as a string or added to a list. */
    size_t offset;
    bool is_list;
    const char *only_with; /* the one mode that it applies to, or NULL */
};

/* NULL past the last. */
const struct cs_option *cs_option_at(size_t index);
const struct cs_option *cs_option_find(const char *name);
/* The option of ours that a word such as --name=value names, or NULL. */
const struct cs_option *cs_option_in(struct cs_arena *arena, const char *word);
/* Between blanks or commas. A comma within brackets belongs to the id: 9_[1,4-6]. */
struct cs_names cs_split_ids(struct cs_arena *arena, const char *text);
int cs_options_parse(struct cs_arena *arena, int argc, char **argv, struct cs_options *options,
                     struct cs_error *error);

#endif
