/* The files whose options qsub reads before a script's: the cell's sge_request, and .sge_request in
 * the user's home and in the current directory. */
#include <pwd.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

#include "jobs.h"

enum {
    MOST_WORDS = 10000,
    MOST_BYTES = 1 << 20
};

/* A # ends its line wherever it stands. Quotes keep blanks, and nothing is escaped. */
static struct cs_names words_of(struct cs_arena *arena, char *line)
{
    struct cs_names words = {0};
    line[strcspn(line, "#")] = '\0';
    while (*(line += strspn(line, " \t"))) {
        char *word = line, *end = line, quote = '\0';
        for (; *line && (quote || !strchr(" \t", *line)); line++)
            if (*line == quote)
                quote = '\0';
            else if (!quote && strchr("\"'", *line))
                quote = *line;
            else
                *end++ = *line;
        line += *line != '\0';
        *end = '\0';
        cs_names_add(arena, &words, word);
    }
    return words;
}

static void add_file(struct cs_arena *arena, struct sge_request_files *files, const char *name,
                     const char *text)
{
    if (!text)
        return;
    struct sge_request_file file = {.name = name};
    char *cursor = cs_copy(arena, text);
    size_t number = 0, words = 0;
    for (char *line; words < MOST_WORDS && (line = cs_next_line(&cursor));) {
        struct cs_directive directive = {.line = ++number, .words = words_of(arena, line)};
        words += directive.words.count;
        if (directive.words.count)
            *CS_PUSH(arena, file.directives) = directive;
    }
    *CS_PUSH(arena, *files) = file;
}

/* NULL unless it is a regular file, and another than the one that *last describes. */
static const char *load(struct cs_arena *arena, const char *path, struct stat *last)
{
    struct stat status;
    if (stat(path, &status) < 0 || !S_ISREG(status.st_mode) ||
        (status.st_ino == last->st_ino && status.st_dev == last->st_dev))
        return NULL;
    *last = status;
    FILE *file = fopen(path, "re");
    if (!file)
        return NULL;
    size_t size = (size_t)CS_MIN(status.st_size, MOST_BYTES);
    char *text = CS_NEW(arena, char, size + 1);
    text[fread(text, 1, size, file)] = '\0';
    fclose(file);
    return text;
}

struct sge_request_files sge_request_files(const struct sge_config *config,
                                           const struct cs_submitter *submitter)
{
    struct cs_arena *arena = config->arena;
    struct sge_request_files files = {0};
    struct stat last = {0};
    add_file(arena, &files, "the cell's sge_request",
             submitter->is_local ? load(arena, sge_cell_file(arena, "sge_request"), &last)
                                 : config->default_requests);
    if (!submitter->is_caller)
        return files;
    /* qsub takes the home directory from the user database, not from HOME. */
    const struct passwd *user = getpwuid(getuid());
    if (user)
        add_file(arena, &files, "~/.sge_request",
                 load(arena, cs_format(arena, "%s/.sge_request", user->pw_dir), &last));
    add_file(arena, &files, "./.sge_request", load(arena, ".sge_request", &last));
    return files;
}
