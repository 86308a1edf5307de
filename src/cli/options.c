/* Reads the command line. Options must be spelt in full: getopt_long() would take abbreviations,
 * and a script that used one would break when a later release adds an option. */
#include "options.h"

#include <string.h>

#include "clusterstat/base/scan.h"
#include "clusterstat/base/text.h"

static const char *where_submit_options_go(const struct cs_options *options)
{
    return options->mode && options->mode->takes_submit_options
               ? "; the scheduler's options go after --"
               : "";
}

static int unknown_option(struct cs_arena *arena, const struct cs_options *options,
                          const char *name, struct cs_error *error)
{
    const char *hint = where_submit_options_go(options);
    struct cs_names known = {0};
    for (size_t i = 0; cs_option_at(i); i++)
        cs_names_add(arena, &known, cs_option_at(i)->name);
    const char *nearest = cs_nearest_name(known, name);
    if (nearest)
        return cs_fail(error, "unknown option '--%s'; did you mean --%s?%s", name, nearest,
                       *hint ? " The scheduler's options go after --" : "");
    return cs_fail(error, "unknown option '--%s'%s", name, hint);
}

static int store(struct cs_arena *arena, struct cs_options *options, const struct cs_option *option,
                 const char *value, struct cs_error *error)
{
    void *field = (char *)options + option->offset;
    if (option->is_list) {
        cs_names_add(arena, field, value);
    } else if (!option->run) {
        *(const char **)field = value ? value : "";
    } else if (options->mode && options->mode != option) {
        return cs_fail(error, "--%s and --%s cannot be combined", options->mode->name,
                       option->name);
    } else if (options->mode && !cs_equal(options->mode_argument, value)) {
        return cs_fail(error, "--%s can be given only once", option->name);
    } else {
        options->mode = option;
        options->mode_argument = value;
    }
    return 0;
}

static int lacks_value(const struct cs_option *option, struct cs_error *error)
{
    return cs_fail(error, "--%s needs a value: --%s %s", option->name, option->name,
                   option->argument);
}

const struct cs_option *cs_option_in(struct cs_arena *arena, const char *word)
{
    return cs_starts_with(word, "--")
               ? cs_option_find(cs_copy_n(arena, word + 2, strcspn(word + 2, "=")))
               : NULL;
}

/* A value starts with -- only where it is the scheduler's options, and no slip for one of ours. */
static bool is_value(struct cs_arena *arena, const struct cs_option *option, const char *word)
{
    if (!cs_starts_with(word, "--"))
        return true;
    return option->takes_submit_options && option->takes_operands &&
           (strstr(word, " -") || (strpbrk(word, "= ") && !cs_option_in(arena, word)));
}

static const char *long_form(struct cs_arena *arena, const struct cs_options *options,
                             const char *word)
{
    bool is_filter = !options->mode || !options->mode->takes_submit_options;
    if (is_filter && (cs_is_one_of(word, "-p --partition") || cs_starts_with(word, "--partition=")))
        return cs_format(arena, "--queue%s", strchrnul(word, '='));
    if (cs_starts_with(word, "-u"))
        return cs_format(arena, "--user%s%s", word[2] ? "=" : "", word + 2);
    return cs_equal(word, "-h") ? "--help" : word;
}

/* Reads the option at argv[*at], and moves *at to its last word. */
static int read_option(struct cs_arena *arena, char **argv, int *at, struct cs_options *options,
                       struct cs_error *error)
{
    const char *word = long_form(arena, options, argv[*at]);
    if (!cs_starts_with(word, "--"))
        return cs_fail(error, "unknown option '%s'%s", word, where_submit_options_go(options));
    const char *equals = strchrnul(word, '=');
    const char *name = cs_copy_n(arena, word + 2, (size_t)(equals - word - 2));
    const char *value = *equals ? equals + 1 : NULL;
    const struct cs_option *option = cs_option_find(name);
    if (!option)
        return unknown_option(arena, options, name, error);
    if (value && !option->argument)
        return cs_fail(error, "--%s takes no value", name);
    if (option->argument && !option->argument_optional) {
        if (!value && argv[*at + 1] && is_value(arena, option, argv[*at + 1]))
            value = argv[++*at];
        if (value ? !*value : !option->takes_operands)
            return lacks_value(option, error);
    }
    if (cs_equal(name, "help"))
        options->mode = NULL; /* people add it to the command that puzzles them */
    return store(arena, options, option, value, error);
}

/* Whether it starts with a job id of any scheduler. */
static bool names_jobs(struct cs_arena *arena, const char *word)
{
    struct cs_names ids = cs_split_ids(arena, word);
    for (size_t i = 0; ids.count && cs_backend_at(i); i++)
        if (cs_backend_at(i)->job_ops->is_job_id(ids.at[0]))
            return true;
    return false;
}

/* Without a mode, operands are job ids. */
static int check_operands(struct cs_arena *arena, struct cs_options *options, size_t before_dashes,
                          struct cs_error *error)
{
    const struct cs_option *mode = options->mode;
    struct cs_names own = options->operands;
    if (mode && mode->takes_submit_options)
        own.count = before_dashes;
    CS_EACH (word, own)
        if (mode ? !mode->takes_operands : !names_jobs(arena, *word))
            return cs_fail(
                error, "unexpected argument '%s'%s", *word,
                cs_equal(options->session.demo, "") ? "; a sample is named as --demo=NAME" : "");
    if (!mode && options->operands.count)
        options->mode = cs_option_find("job");
    if (mode && mode->argument && !mode->argument_optional && !options->mode_argument &&
        !options->operands.count)
        return lacks_value(mode, error);
    return 0;
}

/* As in `--fit -p gpu` or `--fit srun a.out`. */
static bool has_unquoted_request(const struct cs_options *options)
{
    const char *first = options->mode_argument;
    return options->mode == cs_option_find("fit") && first && !strchr(first, ' ') &&
           cs_is_command_line(first);
}

/* What is not ours is the scheduler's, as are two names that mean nothing of ours beside --fit. */
static bool continues_request(struct cs_arena *arena, const struct cs_options *options,
                              const char *word)
{
    const struct cs_option *ours = cs_option_in(arena, word);
    return has_unquoted_request(options) && (!ours || cs_is_one_of(ours->name, "export wait"));
}

/* In `--fit srun train.py --config a.yaml` the option is the job's, but it could be ours. */
static int check_owner(struct cs_arena *arena, const struct cs_options *options, const char *word,
                       struct cs_error *error)
{
    const struct cs_option *ours = cs_option_in(arena, word);
    if (!has_unquoted_request(options) || *options->mode_argument == '-' || !ours ||
        !ours->argument || ours->argument_optional)
        return 0;
    return cs_fail(error, "--%s may be the job's or clusterstat's; put the %s line in quotes",
                   ours->name, options->mode_argument);
}

/* One of ours among the scheduler's options would pass for a plugin's, and be lost. Those that a
 * scheduler has too are modes, filters, options of one mode, or mean the same. */
static int check_submit_options(struct cs_arena *arena, const struct cs_options *options,
                                struct cs_error *error)
{
    struct cs_names words = options->operands;
    if (!options->mode || !options->mode->takes_submit_options || !words.count ||
        *words.at[0] != '-')
        return 0;
    CS_EACH (word, words) {
        const struct cs_option *ours = cs_option_in(arena, *word);
        if (ours && !ours->run && !ours->is_list && !ours->only_with &&
            !cs_equal(ours->name, "cluster"))
            return cs_fail(error, "--%s is clusterstat's, so it goes before --", ours->name);
    }
    return 0;
}

/* The mode that an option alone stands for, or NULL. */
static const struct cs_option *implied_mode(const struct cs_options *options)
{
    if (options->ranks)
        return cs_option_find("allocation");
    bool names_users = options->me || options->users.count;
    return names_users && !options->operands.count ? cs_option_find("show-jobs") : NULL;
}

int cs_options_parse(struct cs_arena *arena, int argc, char **argv, struct cs_options *options,
                     struct cs_error *error)
{
    bool options_ended = false;
    size_t before_dashes = 0;
    for (int at = 1; at < argc; at++) {
        if (options_ended || argv[at][0] != '-' || continues_request(arena, options, argv[at]))
            cs_names_add(arena, &options->operands, argv[at]);
        else if (cs_equal(argv[at], "--"))
            options_ended = true;
        else if (check_owner(arena, options, argv[at], error) < 0 ||
                 read_option(arena, argv, &at, options, error) < 0)
            return -1;
        if (!options_ended)
            before_dashes = options->operands.count;
        if (options->mode == cs_option_find("help")) {
            *options = (struct cs_options){.mode = options->mode};
            return 0;
        }
    }
    if (!options->mode)
        options->mode = implied_mode(options);
    const struct cs_option *option;
    for (size_t i = 0; (option = cs_option_at(i)); i++)
        if (option->only_with && *(const char **)((char *)options + option->offset) &&
            options->mode != cs_option_find(option->only_with))
            return cs_fail(error, "--%s goes with --%s", option->name, option->only_with);
    if (check_operands(arena, options, before_dashes, error) < 0 ||
        check_submit_options(arena, options, error) < 0)
        return -1;
    options->words = cs_format(arena, "%s %s", options->mode_argument ? options->mode_argument : "",
                               cs_names_join(arena, options->operands, " "));
    return 0;
}
