/* A submit command's line as people type or paste it, or only its options. */
#ifndef CLUSTERSTAT_BACKEND_COMMAND_LINE_H
#define CLUSTERSTAT_BACKEND_COMMAND_LINE_H

#include "clusterstat/backend/job_ops.h"

#define CS_MAX_COMMAND_LINE 16384 /* bytes */

struct cs_command_line {
    const char *command;   /* any scheduler's, without its path; NULL: there are only options */
    struct cs_names words; /* after it, unquoted; nothing in them is expanded */
    const char *input;     /* the file behind a <, or NULL */
};

/* Whether the text starts with an option or a directive, or has a submit command in it. */
bool cs_is_command_line(const char *text);
/* Splits it as a shell would, up to the end of its first command, and drops a prompt before it. */
int cs_command_line_parse(struct cs_arena *arena, const char *text, struct cs_command_line *line,
                          struct cs_error *error);
/* Has the backend find the options in it. Fails for another scheduler's command. */
int cs_command_line_split(struct cs_arena *arena, const struct cs_snapshot *snapshot,
                          const struct cs_command_line *line, struct cs_split_line *split,
                          struct cs_error *error);
/* One list of options for `command`: `changes`, and those of `given` that they do not replace. */
struct cs_names cs_change_options(struct cs_arena *arena, const struct cs_snapshot *snapshot,
                                  const char *command, struct cs_names given,
                                  struct cs_names changes);

#endif
