/* The options that qsub and its interactive relatives know, and how they lie among words. */
#include <string.h>

#include "jobs.h"

/* The releases that have only the options of Sun's last one. */
static bool is_classic(const struct cs_config_part *config)
{
    return cs_starts_with(config->version, "SGE 8.1") ||
           cs_starts_with(config->version, "OGS/GE") || cs_starts_with(config->version, "GE 6.") ||
           cs_starts_with(config->version, "SGE 6.");
}

static int count_arguments(const struct cs_config_part *config, const char *option,
                           const char *next)
{
    if (cs_is_one_of(option, "-clear -cwd -h -hard -soft -notify -terse -V -verify -help"))
        return 0;
    if (cs_is_one_of(option,
                     "-@ -a -A -ac -ar -b -c -C -ckpt -dc -display -dl -e -hold_jid "
                     "-hold_jid_ad -i -j -js -jsv -l -m -M -masterq -N -now -o -ot -p -P -pty "
                     "-q -r -R -S -sc -shell -sync -t -tc -v -w -wd"))
        return 1;
    if (cs_equal(option, "-binding"))
        return next && cs_is_one_of(next, "env pe set") ? 2 : 1;
    if (cs_equal(option, "-pe"))
        return 2;
    if (is_classic(config))
        return -1;
    /* Open Cluster Scheduler's, then Univa's. */
    if (cs_is_one_of(option, "-bamount -bfilter -binstance -bsort -bstart -bstop -bstrategy -btype "
                             "-bunit -dept -par -scope "
                             "-jc -masterl -mbind -rdi -rou -si -tcon -umask -xd -xdv"))
        return 1;
    return cs_equal(option, "-clears") ? 2 : cs_is_one_of(option, "-adds -mods") ? 3 : -1;
}

bool sge_is_interactive(const char *command)
{
    return command && !cs_equal(command, "qsub");
}

int sge_cut_option(struct cs_arena *arena, const struct cs_config_part *config, const char *command,
                   struct cs_names *words, struct cs_names *option, struct cs_error *error)
{
    const char *name = words->at[0];
    *option = (struct cs_names){words->at, 1};
    int count = sge_is_interactive(command) && cs_is_one_of(name, "-noshell -nostdin -verbose")
                    ? 0
                    : count_arguments(config, name, words->count > 1 ? words->at[1] : NULL);
    if (count < 0)
        return cs_fail(error, "%s has no option '%s'", command ? command : "qsub", name);
    size_t length = (size_t)count + 1;
    if (length > words->count)
        return cs_fail(error, "%s takes %s", name, cs_counted(arena, count, "argument"));
    option->count = length;
    *words = (struct cs_names){words->at + length, words->count - length};
    return 0;
}

/* A later -l replaces only the resources that it names, so each is an option of its own. */
static void add_resources(struct sge_config *config, struct cs_split_line *line, const char *list)
{
    struct cs_arena *arena = config->arena;
    struct cs_names items = sge_list(arena, list);
    CS_EACH (item, items) {
        struct cs_typed_option *typed = CS_PUSH(arena, line->options);
        typed->key = sge_complex(config, cs_before(arena, *item, "="))->name;
        cs_add_option(arena, &typed->words, "-l", *item);
    }
}

int sge_split_line(struct cs_arena *arena, const struct cs_snapshot *snapshot,
                   struct cs_split_line *line, struct cs_error *error)
{
    struct sge_config config;
    sge_config_of(&config, arena, snapshot);
    bool soft = false, scoped = false, is_binary = sge_is_interactive(line->command);
    for (struct cs_names rest = line->words, option = {0};
         rest.count && *rest.at[0] == '-' && !cs_equal(rest.at[0], "--");) {
        if (sge_cut_option(arena, config.part, line->command, &rest, &option, error) < 0)
            return -1;
        line->length += option.count;
        const char *name = option.at[0], *value = option.at[option.count - 1];
        if (cs_equal(name, "-C") && !cs_equal(value, "#$"))
            return cs_fail(error,
                           "-C makes other lines the directives, and only #$ lines are read");
        if (cs_is_one_of(name, "-soft -hard"))
            soft = name[1] == 's';
        else if (cs_equal(name, "-scope"))
            scoped = !cs_equal(value, "global");
        else if (cs_equal(name, "-b"))
            is_binary = strpbrk(value, "yY") != NULL;
        else if (cs_equal(name, "-clear"))
            line->options.count = 0;
        bool is_plain = !cs_is_one_of(name, "-l -q") || (!soft && !scoped);
        if (is_plain && cs_equal(name, "-l"))
            add_resources(&config, line, value);
        else
            *CS_PUSH(arena, line->options) = (struct cs_typed_option){
                is_plain ? name : NULL, option, .goes_first = cs_equal(name, "-clear")};
    }
    line->script = is_binary ? CS_NO_SCRIPT : CS_SCRIPT_AS_OPERAND;
    return 0;
}
