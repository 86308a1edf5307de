/* Shell scripts as stand-ins for a scheduler's commands. */
#ifndef CLUSTERSTAT_TESTS_SHELL_H
#define CLUSTERSTAT_TESTS_SHELL_H

#include <criterion/criterion.h>
#include <string.h>

#include "support/fixture.h"

#define EXPECT_CONTAINS(text, part)                                                                \
    cr_expect(strstr(text, part) != NULL, "'%s' is not in '%s'", part, text)

/* A suite's .init and .fini: a fixture, whose directory is the current one. */
extern struct fixture *shell_fixture;
void shell_set_up(void);
void shell_tear_down(void);

/* Sources made by these two are freed by shell_tear_down(). */
struct cs_source *shell_live(struct cs_source_options options);
struct cs_source *shell_replay(const char *dir);

void shell_start(struct cs_source *source, const char *name, const char *script);
struct cs_answer *shell_ask(struct cs_source *source, const char *name, const char *script);
const char *shell_complaint(const struct cs_answer *answer); /* from cs_answer_check() */

/* Waits for a script to do `echo PID >file`. */
int shell_pid_in(const char *file);
/* Whether the process is dead, or dies within some seconds. */
bool shell_dies(int pid);

#endif
