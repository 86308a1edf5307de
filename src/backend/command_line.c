#include "clusterstat/backend/command_line.h"

#include <string.h>

#include "clusterstat/backend/shared.h"

#define BLANKS " \t\r\n"

enum {
    LONGEST_COMMAND = 16
};

/* The titles of the schedulers that have this submit command. */
static struct cs_names owners_of(struct cs_arena *arena, const char *command)
{
    struct cs_names titles = {0};
    for (size_t i = 0; cs_backend_at(i); i++)
        if (cs_is_one_of(command, cs_backend_at(i)->job_ops->submit_commands))
            cs_names_add(arena, &titles, cs_backend_at(i)->title);
    return titles;
}

/* Where the name of a submit command starts in the word at `word`, behind a path; or NULL. */
static const char *command_in(const char *word)
{
    const char *end = word + strcspn(word, "<" BLANKS), *start = end;
    while (start > word && !strchr("/$(`", start[-1]))
        start--;
    char name[LONGEST_COMMAND];
    if (start == end || end - start >= LONGEST_COMMAND)
        return NULL;
    *(char *)mempcpy(name, start, (size_t)(end - start)) = '\0';
    for (size_t i = 0; cs_backend_at(i); i++)
        if (cs_is_one_of(name, cs_backend_at(i)->job_ops->submit_commands))
            return start;
    return NULL;
}

static const char *next_word(const char *at)
{
    at += strcspn(at, BLANKS);
    return at + strspn(at, BLANKS);
}

/* The length of a directive's prefix that is the whole word at `word`, or 0. */
static size_t prefix_length(const char *word)
{
    for (size_t i = 0; cs_backend_at(i); i++) {
        const char *prefix = cs_backend_at(i)->job_ops->directive_prefix;
        if (cs_starts_with(word, prefix) && strchr(BLANKS, word[strlen(prefix)]))
            return strlen(prefix);
    }
    return 0;
}

static bool starts_options(const char *word)
{
    return *word == '-' || cs_starts_with(word, "'--") || cs_is_typographic_dash(word) ||
           prefix_length(word);
}

/* A copy with plain blanks and quotes where a web page has others, and without what is invisible.
 */
static char *plain_copy(struct cs_arena *arena, const char *text)
{
    static const char *const changes[][2] = {
        {"\u00a0", " "},  {"\u202f", " "},  {"\u2009", " "}, {"\u200b", ""},
        {"\ufeff", ""},   {"\u2018", "'"},  {"\u2019", "'"}, {"\u201c", "\""},
        {"\u201d", "\""}, {"\u201e", "\""}, {"\r\n", "\n"},
    };
    char *copy = cs_alloc(arena, strlen(text) + 1, 1), *to = copy;
    while (*text) {
        size_t i = 0;
        while (i < CS_COUNT_OF(changes) && !cs_starts_with(text, changes[i][0]))
            i++;
        if (i == CS_COUNT_OF(changes)) {
            *to++ = *text++;
        } else {
            to = stpcpy(to, changes[i][1]);
            text += strlen(changes[i][0]);
        }
    }
    *to = '\0';
    return copy + strspn(copy, BLANKS);
}

bool cs_is_command_line(const char *text)
{
    struct cs_arena *arena = cs_arena_new();
    const char *word =
        plain_copy(arena, cs_copy_n(arena, text, strnlen(text, CS_MAX_COMMAND_LINE)));
    bool found = starts_options(word);
    for (; *word && !found; word = next_word(word))
        found = command_in(word) != NULL;
    cs_arena_free(arena);
    return found;
}

/* Moves on past the command. Only a prompt, time, nohup or the start of id=$(...) may come before
 * it. */
static int read_command(struct cs_arena *arena, const char **cursor, struct cs_command_line *line,
                        struct cs_error *error)
{
    const char *word = *cursor, *name = NULL;
    bool follows_prompt = true;
    for (; *word && !(name = command_in(word)); word = next_word(word)) {
        size_t length = strcspn(word, BLANKS);
        follows_prompt =
            strchr("$%#>", word[length - 1]) || cs_starts_with(word, "\u276f") ||
            (follows_prompt && cs_is_one_of(cs_copy_n(arena, word, length), "time nohup"));
    }
    if (!name)
        return cs_fail(error, "'%.60s' starts with no option, and with no submit command", *cursor);
    line->command = cs_before(arena, name, "<" BLANKS);
    if (!follows_prompt)
        return cs_fail(error, "what comes before %s cannot be followed; start the line there",
                       line->command);
    *cursor = name + strlen(line->command);
    const char *end = strrchr(*cursor, name > word && name[-1] == '`' ? '`' : ')');
    if (name > word && strchr("(`", name[-1]) && end)
        *cursor = cs_copy_n(arena, *cursor, (size_t)(end - *cursor));
    return 0;
}

/* Passes blanks, and a backslash that continued a line, whose end may have been lost. */
static const char *skip_blanks(const char *at)
{
    while (*at && (strchr(BLANKS, *at) || (*at == '\\' && strchr(BLANKS, at[1]))))
        at++;
    return at;
}

/* Unquotes the word at *cursor, and moves on past it. Unlike in a shell, only a ; ends it besides a
 * blank: people leave a100|h100 and select[mem>100] bare within the quotes around the whole. */
static const char *read_word(struct cs_arena *arena, const char **cursor, char *buffer,
                             struct cs_error *error)
{
    const char *at = *cursor;
    char *to = buffer, quote = '\0';
    for (; *at && (quote || !strchr(";" BLANKS, *at)); at++) {
        if (!quote && (*at == '`' || cs_starts_with(at, "$("))) {
            cs_fail(error, "'%.60s' is for a shell to run; type its result", at);
            return NULL;
        }
        if (*at == quote)
            quote = '\0';
        else if (!quote && (*at == '"' || *at == '\''))
            quote = *at;
        else if (quote != '\'' && cs_starts_with(at, "\\\n"))
            at++;
        else if (*at == '\\' && at[1] && (!quote || (quote == '"' && strchr("\"\\$`", at[1]))))
            *to++ = *++at;
        else
            *to++ = *at;
    }
    if (quote) {
        cs_fail(error, "the quote %c is not closed", quote);
        return NULL;
    }
    *cursor = at;
    return cs_copy_n(arena, buffer, (size_t)(to - buffer));
}

/* A page may have made one dash of one hyphen or of two, so none is guessed. */
static int check_dashes(const char *word, struct cs_error *error)
{
    size_t name = *word == '-' ? strcspn(word, "= ") : 1;
    for (size_t i = 0; i < name; i++)
        if (cs_is_typographic_dash(word + i))
            return cs_fail(error, "'%.60s' has a typographic dash; type plain hyphens (- or --)",
                           word);
    return 0;
}

/* The length of "<", ">", "2>>", "&>" or "2>&" at the start of a word; or 0. */
static size_t redirection_length(const char *at)
{
    size_t before = *at == '&' ? 1 : cs_digits_at(at), arrows = strspn(at + before, "<>");
    return arrows ? before + arrows + (at[before + arrows] == '&') : 0;
}

static int read_words(struct cs_arena *arena, const char *at, struct cs_command_line *line,
                      struct cs_error *error)
{
    char *buffer = cs_alloc(arena, strlen(at) + 1, 1);
    while (*(at = skip_blanks(at))) {
        const char *start = at;
        size_t redirection = redirection_length(at);
        if (*at == '#') {
            at += !line->command && prefix_length(at) ? prefix_length(at) : strcspn(at, "\n");
            continue;
        }
        if (!redirection && strchr(";|&", *at))
            break;
        if (cs_starts_with(at, "<<"))
            return cs_fail(error,
                           "a script behind << is not read; save it, or give it to --check -");
        at = skip_blanks(at + redirection);
        const char *word = read_word(arena, &at, buffer, error);
        if (!word || check_dashes(word, error) < 0)
            return -1;
        if (*start == '<' && strchr(word, '>'))
            return cs_fail(error, "<%.60s stands for a value; type that in its place", word);
        if (*start == '<')
            line->input = word;
        else if (!redirection)
            cs_names_add(arena, &line->words, word);
    }
    return 0;
}

int cs_command_line_parse(struct cs_arena *arena, const char *text, struct cs_command_line *line,
                          struct cs_error *error)
{
    *line = (struct cs_command_line){0};
    if (strlen(text) > CS_MAX_COMMAND_LINE)
        return cs_fail(error, "a command line has at most %d bytes", CS_MAX_COMMAND_LINE);
    const char *at = plain_copy(arena, text);
    if (*at && !starts_options(at) && read_command(arena, &at, line, error) < 0)
        return -1;
    return read_words(arena, at, line, error);
}

int cs_command_line_split(struct cs_arena *arena, const struct cs_snapshot *snapshot,
                          const struct cs_command_line *line, struct cs_split_line *split,
                          struct cs_error *error)
{
    const struct cs_backend *backend = cs_backend_find(snapshot->scheduler);
    *split = (struct cs_split_line){.command = line->command, .words = line->words};
    if (line->command && !cs_is_one_of(line->command, backend->job_ops->submit_commands))
        return cs_fail(error, "%s is for %s, and this cluster runs %s", line->command,
                       cs_names_join(arena, owners_of(arena, line->command), " or "),
                       backend->title);
    return backend->job_ops->split_line(arena, snapshot, split, error);
}

/* The changes come first, since an option may qualify those after it. */
struct cs_names cs_change_options(struct cs_arena *arena, const struct cs_snapshot *snapshot,
                                  const char *command, struct cs_names given,
                                  struct cs_names changes)
{
    struct cs_split_line old, new;
    struct cs_error unused; /* the one has been read before, and the other is the backend's own */
    if (!given.count || !changes.count)
        return changes;
    cs_command_line_split(arena, snapshot, &(struct cs_command_line){command, given, NULL}, &old,
                          &unused);
    cs_command_line_split(arena, snapshot, &(struct cs_command_line){command, changes, NULL}, &new,
                          &unused);
    struct cs_names words = {0}, changed = {0};
    CS_EACH (option, new.options)
        if (option->key)
            cs_names_add(arena, &changed, option->key);
    CS_EACH (option, old.options)
        if (option->goes_first)
            cs_names_add_all(arena, &words, option->words);
    cs_names_add_all(arena, &words, changes);
    CS_EACH (option, old.options)
        if (!option->goes_first && !cs_names_has(changed, option->key))
            cs_names_add_all(arena, &words, option->words);
    return words;
}
