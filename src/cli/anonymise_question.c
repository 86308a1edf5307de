/* The command line, as a replay needs it to repeat the question. */
#include "clusterstat/base/scan.h"
#include "clusterstat/base/text.h"
#include "modes.h"

struct cs_names cs_joined_words(struct cs_arena *arena, struct cs_names first,
                                struct cs_names second)
{
    struct cs_names both = {0};
    cs_names_add_all(arena, &both, first);
    cs_names_add_all(arena, &both, second);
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
        const struct cs_option *option = options_ended ? NULL : cs_option_in(cli->arena, word);
        options_ended |= cs_equal(word, "--");
        if (!option || !cs_is_one_of(option->name, left_out))
            cs_names_add(cli->arena, &words, word);
        else if (option->argument && !option->argument_optional && !strchr(word, '='))
            i++;
    }
    return words;
}

/* The submit command and its options. A prompt, a pipe, a comment, and the job's own command and
 * arguments do not bear on the answer, and could hold anything. */
static const char *bare_line(const struct cs_cli *cli)
{
    struct cs_arena *arena = cli->arena;
    const struct cs_command_line *line = &cli->line;
    struct cs_names options = line->words;
    struct cs_split_line split;
    struct cs_error unused; /* the answer has told of it, and the copy is to be refused as well */
    if (cs_command_line_split(arena, cli->session->occupancy->snapshot, line, &split, &unused) == 0)
        options.count = split.length;
    const char *rest = cli->script_path                    ? " < " CS_SCRIPT_PLACE
                       : options.count < line->words.count ? " true"
                                                           : "";
    options = cs_joined_words(arena, cli->implied, options);
    return cs_trim(cs_format(arena, "%s %s%s", line->command ? line->command : "",
                             cs_shell_command(arena, options), rest));
}

/* A replay sees no variables, so it gets the options that they gave. */
struct cs_names cs_question_words(const struct cs_cli *cli)
{
    struct cs_arena *arena = cli->arena;
    bool checks = cli->options.mode == cs_option_find("check");
    if (!checks && !cli->line.command && !cli->line.words.count)
        return typed_words(cli);
    struct cs_names words = {0};
    if (cli->options.session.as)
        cs_names_add(arena, &words, cs_format(arena, "--as=%s", cli->options.session.as));
    cs_names_add(arena, &words, checks ? "--check" : "--fit");
    if (checks) {
        struct cs_names options = cs_joined_words(arena, cli->implied, cli->line.words);
        cs_names_add(arena, &words, CS_SCRIPT_PLACE);
        if (options.count)
            cs_names_add(arena, &words, "--");
        return cs_joined_words(arena, words, options);
    }
    if (!cli->session->occupancy) /* nothing tells where the options end, and they did not count */
        return (struct cs_names){0};
    const char *line = bare_line(cli);
    if (*line == '-' && !strchr(line, ' ')) /* it would pass for an option of ours */
        cs_names_add(arena, &words, "--");
    cs_names_add(arena, &words, line);
    return words;
}

struct cs_names cs_with_script_path(struct cs_arena *arena, struct cs_names question,
                                    const char *path)
{
    struct cs_names words = {0};
    CS_EACH (word, question) {
        size_t length = strcspn(*word, CS_SCRIPT_PLACE);
        const char *place = !(*word)[length] ? ""
                            : length         ? cs_shell_command(arena, (struct cs_names){&path, 1})
                                             : path;
        cs_names_add(arena, &words, cs_format(arena, "%.*s%s", (int)length, *word, place));
    }
    return words;
}
