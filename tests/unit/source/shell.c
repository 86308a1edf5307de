#include "shell.h"

#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

enum {
    TRIES = 2000,
    NAP_MICROSECONDS = 5000
};

struct fixture *shell_fixture;
static CS_LIST(struct cs_source *) sources;

void shell_set_up(void)
{
    shell_fixture = fixture_new();
    cr_assert_eq(chdir(shell_fixture->dir), 0);
}

void shell_tear_down(void)
{
    CS_EACH (source, sources)
        cs_source_free(*source);
    fixture_free(shell_fixture);
}

static struct cs_source *keep(struct cs_source *source)
{
    cr_assert_not_null(source, "%s", shell_fixture->error.text);
    return *CS_PUSH(shell_fixture->arena, sources) = source;
}

struct cs_source *shell_live(struct cs_source_options options)
{
    return keep(cs_source_live(&options, &shell_fixture->error));
}

struct cs_source *shell_replay(const char *dir)
{
    return keep(cs_source_replay(dir, &shell_fixture->error));
}

void shell_start(struct cs_source *source, const char *name, const char *script)
{
    const char *const argv[] = {"/bin/sh", "-c", script, NULL};
    cs_source_start(source, &(struct cs_query){.name = name, .argv = argv});
}

struct cs_answer *shell_ask(struct cs_source *source, const char *name, const char *script)
{
    shell_start(source, name, script);
    return cs_source_wait(source, name);
}

const char *shell_complaint(const struct cs_answer *answer)
{
    struct cs_error error;
    cr_assert_eq(cs_answer_check(answer, &error), -1);
    return cs_intern(shell_fixture->arena, error.text);
}

static bool first_line(const char *path, char *line, int size)
{
    FILE *file = fopen(path, "re");
    bool whole = file && fgets(line, size, file) && strchr(line, '\n');
    if (file)
        fclose(file);
    return whole;
}

int shell_pid_in(const char *file)
{
    char line[32];
    for (int i = 0; !first_line(file, line, sizeof line); i++) {
        cr_assert_lt(i, TRIES, "nothing wrote %s", file);
        usleep(NAP_MICROSECONDS);
    }
    return (int)strtol(line, NULL, 10);
}

bool shell_dies(int pid)
{
    const char *path = cs_format(shell_fixture->arena, "/proc/%d/stat", pid);
    char line[2048];
    for (int i = 0; i < TRIES; i++) {
        /* An orphan stays a zombie where init does not reap, as in many containers. */
        if (!first_line(path, line, sizeof line) || strstr(line, ") Z "))
            return true;
        usleep(NAP_MICROSECONDS);
    }
    return false;
}
