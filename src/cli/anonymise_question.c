/* The command line, as a replay needs it to repeat the question. */
#include <stdlib.h>

#include "clusterstat/backend/command_line.h"
#include "clusterstat/base/scan.h"
#include "clusterstat/base/text.h"
#include "modes.h"

struct cs_names cs_joined_words(struct cs_arena *arena, struct cs_names first,
                                struct cs_names second)
{
    struct cs_names both = {0};
    CS_EACH (word, first)
        cs_names_add(arena, &both, *word);
    CS_EACH (word, second)
        cs_names_add(arena, &both, *word);
    return both;
}

static struct cs_names typed_words(const struct cs_cli *cli)
{
    static const char left_out[] =
        "capture anonymise from demo backend cluster timeout config "
        "cache-dir no-cache json color ascii status sort columns no-header";
    struct cs_names words = {0};
    bool options_ended = false;
    for (size_t i = 0; i < cli->arguments.count; i++) {
        const char *word = cli->arguments.at[i];
        const char *name = options_ended ? NULL : cs_after(word, "--");
        const struct cs_option *option =
            name ? cs_option_find(cs_before(cli->arena, name, "=")) : NULL;
        options_ended |= cs_equal(word, "--");
        if (!option || !cs_is_one_of(option->name, left_out))
            cs_names_add(cli->arena, &words, word);
        else if (option->argument && !option->argument_optional && !strchr(word, '='))
            i++;
    }
    return words;
}

/* A replay sees no variables, so the options that they gave follow --check's `--`. */
static struct cs_names with_implied(const struct cs_cli *cli, struct cs_names question)
{
    if (!cli->implied.count || cli->options.mode != cs_option_find("check"))
        return question;
    struct cs_names own = question, given = {0};
    for (own.count = 0; own.count < question.count && !cs_equal(own.at[own.count], "--");)
        own.count++;
    if (own.count < question.count)
        given = (struct cs_names){own.at + own.count + 1, question.count - own.count - 1};
    struct cs_error unused; /* they have been read before */
    struct cs_command_line line;
    if (given.count == 1 && strstr(given.at[0], " -") &&
        cs_command_line_parse(cli->arena, given.at[0], &line, &unused) == 0)
        given = line.words;
    own = cs_joined_words(cli->arena, own, cs_names_split(cli->arena, "--", ""));
    return cs_joined_words(cli->arena, cs_joined_words(cli->arena, own, cli->implied), given);
}

struct cs_names cs_question_words(const struct cs_cli *cli)
{
    return with_implied(cli, typed_words(cli));
}

/* The last place where `path` is a word of its own in `text`, or NULL. */
static const char *find_path(const char *text, const char *path)
{
    const char *found = NULL;
    for (const char *at = text; (at = strstr(at, path)); at++)
        if ((at == text || strchr(" \t=<'\"", at[-1])) && strchr(" \t\n;)`'\"", at[strlen(path)]))
            found = at;
    return found;
}

struct cs_names cs_without_script_path(const struct cs_cli *cli, struct cs_names question)
{
    struct cs_arena *arena = cli->arena;
    bool checks = cli->options.mode == cs_option_find("check");
    const char *path = checks ? cli->options.mode_argument : cli->script_path,
               *home = getenv("HOME");
    const char *below_home = home && *home ? cs_after(path, home) : NULL;
    const char *typed[] = {path, below_home ? cs_format(arena, "~%s", below_home) : NULL};
    question = cs_joined_words(arena, question, (struct cs_names){0});
    for (size_t form = 0; form < CS_COUNT_OF(typed) && typed[form]; form++)
        for (size_t i = 0; i < question.count; i++) {
            const char **word = &question.at[checks ? i : question.count - 1 - i];
            const char *at = find_path(*word, typed[form]);
            if (!at)
                continue;
            const char *rest = at + strlen(typed[form]);
            int is_quoted = at > *word && strchr("'\"", at[-1]) && *rest == at[-1];
            *word = cs_format(arena, "%.*s" CS_SCRIPT_PLACE "%s", (int)(at - *word) - is_quoted,
                              *word, rest + is_quoted);
            return question;
        }
    return question;
}
