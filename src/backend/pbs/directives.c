/* #PBS lines and the command line, read as qsub reads them into a job's attributes. */
#include <string.h>

#include "pbs.h"

/* As for getopt(). */
static const char pro_options[] = "a:A:c:C:e:fhIj:J:k:l:m:M:N:o:p:P:q:r:R:S:u:v:VW:Xz";
static const char torque_options[] =
    "a:A:b:c:C:d:D:e:EfF:hi:Ij:J:k:K:l:L:m:M:nN:o:p:P:q:r:S:t:T:u:v:Vw:W:Xxz";

struct reading {
    struct pbs_config config;
    struct cs_arena *arena;
    struct cs_script *script;
    struct pbs_stanza job;
    struct cs_names known; /* resources; none: they are not known */
    int64_t subjobs;
    size_t line, select_line;
    bool overrides;             /* the line is the command line, which is read last */
    struct cs_names overriding; /* the resources and options, such as "-N", that it has */
};

enum {
    MOST_ATTRIBUTES = 1000,
    MOST_CHUNKS = 1000,
    MOST_IN_A_CHUNK = 100
};

static void note(struct reading *reading, const char *text)
{
    cs_names_add(
        reading->arena, &reading->script->notes,
        cs_format(reading->arena, "%s%s.", cs_line_label(reading->arena, reading->line), text));
}

static void set(struct reading *reading, const char *key, const char *value)
{
    pbs_set(reading->arena, &reading->job, key, value);
}

/* qsub drops such a directive before anybody looks at its value. */
static bool is_overridden(const struct reading *reading, const char *name)
{
    return !reading->overrides && cs_names_has(reading->overriding, name);
}

static bool is_valid_amount(const struct pbs_config *config, const char *name, const char *value)
{
    if (pbs_list_has("ncpus,mpiprocs,ompthreads,ppn,procs", name) ||
        cs_equal(name, config->gpu_resource))
        return pbs_count(value, CS_UNKNOWN) >= 0;
    if (pbs_list_has("mem,pmem,vmem,pvmem", name))
        return pbs_size(value, CS_UNKNOWN) >= 0 && (config->torque || !strchr(value, '.'));
    if (!pbs_list_has("walltime,min_walltime,max_walltime,cput", name))
        return true;
    int colons = 0;
    for (const char *at = value; at && *at; at++)
        colons += *at == ':';
    return pbs_duration(value, CS_UNKNOWN) >= 0 && (config->torque || colons <= 2); /* no days */
}

static bool are_few_enough(struct pbs_stanzas chunks)
{
    CS_EACH (chunk, chunks)
        if (chunk->count > MOST_IN_A_CHUNK)
            return false;
    return chunks.count <= MOST_CHUNKS;
}

static bool are_valid_chunks(const struct reading *reading, struct pbs_stanzas chunks,
                             bool is_select)
{
    CS_EACH (chunk, chunks) {
        if (chunk->name && pbs_count(chunk->name, 0) < (is_select ? 1 : CS_UNKNOWN))
            return false;
        CS_EACH (resource, *chunk)
            if ((is_select && (!resource->value || !*resource->value)) ||
                !is_valid_amount(&reading->config, resource->key, resource->value) ||
                (!is_select && !reading->config.torque && resource->value &&
                 !pbs_list_has("ppn,cpp,ncpus", resource->key)))
                return false;
    }
    return chunks.count > 0;
}

static bool is_valid_place(struct cs_arena *arena, const char *text)
{
    struct cs_names words = cs_names_split(arena, text, ":");
    CS_EACH (word, words)
        if (!pbs_list_has("free,pack,scatter,vscatter,excl,exclhost,shared", *word) &&
            !cs_after(*word, "group="))
            return false;
    return true;
}

static int check_name(const struct reading *reading, const char *name, bool in_chunk,
                      struct cs_error *error)
{
    if (!reading->known.count)
        return 0;
    if (cs_names_has(reading->known, name))
        return in_chunk && !pbs_is_per_host(&reading->config, name)
                   ? cs_fail(error, "%s is for the whole job, and cannot be in select", name)
                   : 0;
    const char *nearest = cs_nearest_name(reading->known, name);
    return cs_fail(error, "this cluster has no resource %s%s", name,
                   nearest ? cs_format(reading->arena, "; did you mean %s?", nearest) : "");
}

static int read_resource(struct reading *reading, const char *text, struct cs_error *error)
{
    struct cs_arena *arena = reading->arena;
    const char *name = cs_before(arena, text, "="), *value = cs_after(strchr(text, '='), "=");
    bool is_select = cs_equal(name, "select");
    if (!value && reading->config.torque && cs_equal(name, "advres"))
        value = "any";
    if (!*name)
        return cs_fail(error, "-l %s: a resource is written as NAME=VALUE", text);
    if (is_overridden(reading, name))
        return 0;
    if (check_name(reading, name, false, error) < 0)
        return -1;
    if (is_select && !reading->config.torque && (!value || !*value))
        return cs_fail(error, "-l %s: qsub does not take an empty select", text);
    /* One without a value stays unset, though a site's hook may see it. */
    if (!value || !*value)
        return 0;
    bool has_chunks = is_select || cs_equal(name, "nodes");
    struct pbs_stanzas chunks = pbs_chunks(arena, has_chunks ? value : "");
    if (!are_few_enough(chunks))
        return cs_fail(error, "-l %s: more than %d chunks, or %d resources in one", name,
                       MOST_CHUNKS, MOST_IN_A_CHUNK);
    if (!is_valid_amount(&reading->config, name, value) ||
        (has_chunks && !are_valid_chunks(reading, chunks, is_select)) ||
        (cs_equal(name, "place") && !is_valid_place(arena, value)))
        return cs_fail(error, "-l %s: qsub does not take this value", text);
    CS_EACH (chunk, chunks)
        CS_EACH (resource, *chunk)
            if (is_select && check_name(reading, resource->key, true, error) < 0)
                return -1;
    if (reading->job.count >= MOST_ATTRIBUTES)
        return cs_fail(error, "more than %d resources are asked for", MOST_ATTRIBUTES);
    const char *key = cs_format(arena, PBS_REQUESTED "%s", name);
    const char *earlier = reading->overrides ? NULL : pbs_get(&reading->job, key);
    if (earlier && !cs_equal(earlier, value))
        note(reading, cs_format(arena, "%s is given twice, and qsub takes %s", name,
                                reading->config.torque ? value : earlier));
    if (earlier && !reading->config.torque)
        return 0;
    if (cs_equal(name, "mem") && pbs_count(value, 0) > 0)
        note(reading, cs_format(arena, "%s has no unit, so it means bytes", text));
    if (cs_equal(name, "walltime") && strchr(value, ':') == strrchr(value, ':'))
        note(reading, cs_format(arena, "%s means %s", text,
                                cs_duration_text(arena, pbs_duration(value, CS_UNKNOWN))));
    if (is_select)
        reading->select_line = reading->line;
    set(reading, key, value);
    return 0;
}

static int read_resources(struct reading *reading, const char *text, struct cs_error *error)
{
    struct cs_names items = cs_names_split(reading->arena, text, ",");
    CS_EACH (item, items) {
        const char *resource = *item + strspn(*item, " ");
        /* Its value is a list, which takes the rest. */
        if (cs_after(resource, "preempt_targets"))
            break;
        if (read_resource(reading, resource, error) < 0)
            return -1;
    }
    if (!reading->config.torque && *text && text[strlen(text) - 1] == ',')
        return cs_fail(error, "-l %s: no blank may follow a comma", text);
    return 0;
}

static int read_array(struct reading *reading, char letter, const char *range,
                      struct cs_error *error)
{
    reading->subjobs = cs_ranges_count(range, NULL);
    if (letter == 'J' && (reading->subjobs < 1 || !strchr(range, '-') ||
                          (reading->subjobs == 1 && !strchr(range, ':'))))
        return cs_fail(error, "-J %s: qsub takes FIRST-LAST[:STEP], with LAST above FIRST", range);
    return 0;
}

/* "depend=afterok:7,afterany:8,group_list=a": a comma starts an attribute only before a NAME=. */
static void read_attributes(struct reading *reading, const char *text)
{
    struct cs_arena *arena = reading->arena;
    struct cs_names items = cs_names_split(arena, text, ", ");
    for (size_t i = 0, next; i < items.count; i = next) {
        for (next = i + 1; next < items.count && !strchr(items.at[next], '=');)
            next++;
        const char *name = cs_before(arena, items.at[i], "=");
        const char *whole = cs_names_join(arena, (struct cs_names){items.at + i, next - i}, ",");
        if (cs_is_one_of(name, "depend group_list") && strchr(whole, '='))
            set(reading, name, strchr(whole, '=') + 1);
    }
}

static int read_option(struct reading *reading, char letter, const char *value,
                       struct cs_error *error)
{
    static const char in_name[] =
        CS_DIGITS "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ+-_.";
    struct cs_arena *arena = reading->arena;
    bool torque = reading->config.torque;
    if (letter == 'l')
        return read_resources(reading, value, error);
    if (is_overridden(reading, cs_format(arena, "-%c", letter)))
        return 0;
    if (letter == (torque ? 't' : 'J'))
        return read_array(reading, letter, value, error);
    if (letter == 'N' && !torque && value[strspn(value, in_name)])
        return cs_fail(error, "-N %s: a name may have only letters, digits and +-_.", value);
    if (letter == 'q')
        set(reading, "queue", cs_before(arena, value, "@"));
    else if (letter == 'N')
        reading->script->name = value;
    else if (letter == 'A')
        set(reading, "Account_Name", value);
    else if (letter == 'P' && !torque)
        set(reading, "project", value);
    else if (letter == 'n')
        set(reading, "node_exclusive", "True");
    else if (letter == 'L' || (letter == 'W' && cs_after(value, "x=")))
        set(reading, "x", letter == 'L' ? value : cs_after(value, "x="));
    else if (letter == 'r')
        set(reading, "Rerunable", value);
    else if (letter == 'h')
        set(reading, "Hold_Types", "u");
    else if (letter == 'a')
        set(reading, "Execution_Time", value);
    else if (letter == 'W')
        read_attributes(reading, value);
    return 0;
}

struct option {
    char letter;
    const char *value; /* NULL for a flag */
};

struct options {
    struct option *at;
    size_t count;
};

static bool is_option(const char *word)
{
    return word[0] == '-' && word[1];
}

/* Gives the options of the word at words.at[*next], and moves on past the last one's value. */
static int cut_options(const struct pbs_config *config, struct cs_names words, size_t *next,
                       struct options *options, struct cs_error *error)
{
    const char *word = words.at[(*next)++];
    *options = (struct options){0};
    for (const char *letter = word + 1; *letter; letter++) {
        const char *known =
            *letter == ':' ? NULL : strchr(config->torque ? torque_options : pro_options, *letter);
        if (!known)
            return cs_fail(error, "qsub has no option %s", word);
        struct option *option = CS_PUSH(config->scratch, *options);
        option->letter = *letter;
        if (known[1] != ':')
            continue;
        if (!letter[1] && *next == words.count)
            return cs_fail(error, "-%c needs a value", *letter);
        option->value = letter[1] ? letter + 1 : words.at[(*next)++];
        break;
    }
    return 0;
}

static int read_line(struct reading *reading, struct cs_names words, struct cs_error *error)
{
    for (size_t i = 0; i < words.count;) {
        struct options options = {0};
        if (!is_option(words.at[i]) && !reading->config.torque)
            return cs_fail(error, "'%s' is not an option of qsub", words.at[i]);
        if (!is_option(words.at[i]))
            note(reading,
                 cs_format(reading->arena, "qsub ignores '%s', which is no option", words.at[i++]));
        else if (cut_options(&reading->config, words, &i, &options, error) < 0)
            return -1;
        CS_EACH (option, options)
            if (read_option(reading, option->letter, option->value ? option->value : "", error) < 0)
                return -1;
    }
    return 0;
}

/* A later -l replaces only the resources that it names, so each is an option of its own. */
static void add_typed(struct cs_arena *arena, struct cs_split_line *line, struct option option)
{
    const char *name = cs_format(arena, "-%c", option.letter);
    bool is_list = option.letter == 'l' && !strstr(option.value, "preempt_targets");
    struct cs_names values =
        is_list ? cs_names_split(arena, option.value, ",") : (struct cs_names){&option.value, 1};
    CS_EACH (value, values) {
        struct cs_typed_option *typed = CS_PUSH(arena, line->options);
        typed->key = is_list                       ? cs_before(arena, *value, "=")
                     : strchr("lW", option.letter) ? NULL
                                                   : name;
        cs_names_add(arena, &typed->words, name);
        if (*value)
            cs_names_add(arena, &typed->words, *value);
    }
}

int pbs_split_line(struct cs_arena *arena, const struct cs_snapshot *snapshot,
                   struct cs_split_line *line, struct cs_error *error)
{
    const struct pbs_config config = pbs_config_recall(arena, snapshot);
    struct cs_names words = line->words;
    line->script = CS_SCRIPT_AS_OPERAND;
    while (line->length < words.count && is_option(words.at[line->length])) {
        struct options options;
        if (cs_equal(words.at[line->length], "--")) { /* a program follows */
            line->script = CS_NO_SCRIPT;
            return 0;
        }
        if (cut_options(&config, words, &line->length, &options, error) < 0)
            return -1;
        CS_EACH (option, options) {
            if (option->letter == 'C' && !cs_equal(option->value, "#PBS"))
                return cs_fail(error,
                               "-C makes other lines the directives, and only #PBS lines are read");
            add_typed(arena, line, *option);
        }
    }
    /* A script takes no arguments here, and whether options may follow it depends on the build. */
    if (line->length + 1 < words.count)
        return cs_fail(error, "'%.60s' is no option, so it must be the script and come last",
                       words.at[line->length]);
    return 0;
}

/* Pro takes the resources of a chunk either in select, or for the job and with no place. */
static int check_style(const struct reading *reading, const char *remark, struct cs_error *error)
{
    const char *newer = pbs_requested(&reading->job, "select")  ? "select"
                        : pbs_requested(&reading->job, "place") ? "place"
                                                                : NULL;
    CS_EACH (attribute, reading->job) {
        const char *name = cs_after(attribute->key, PBS_REQUESTED);
        if (newer && name && (cs_equal(name, "nodes") || pbs_is_per_host(&reading->config, name))) {
            cs_fail(error, "-l %s cannot be used with -l %s%s", newer, name, remark);
            return cs_blame_line(error,
                                 reading->select_line ? reading->select_line : reading->line);
        }
    }
    if (reading->subjobs && cs_equal(pbs_get(&reading->job, "Rerunable"), "n")) {
        cs_fail(error, "an array cannot have -r n");
        return cs_blame_line(error, reading->line);
    }
    return 0;
}

static void note_total_memory(struct reading *reading)
{
    struct pbs_stanzas chunks = pbs_chunks(reading->arena, pbs_requested(&reading->job, "select"));
    if (!chunks.count)
        return;
    int64_t count = pbs_count(chunks.at->name, 1), each = pbs_size(pbs_get(chunks.at, "mem"), 0);
    reading->line = reading->select_line;
    if (count > 1 && each > 0)
        note(reading,
             cs_format(reading->arena, "mem is for each chunk, so %lld chunks take %s",
                       (long long)count, cs_size_text(reading->arena, cs_product(count, each))));
}

void pbs_add_default_arguments(const struct pbs_config *config, struct pbs_stanza *job)
{
    struct cs_arena *arena = config->scratch;
    struct cs_script unheard = {0};
    struct reading defaults = {.config = *config, .arena = arena, .script = &unheard};
    struct cs_error ignored; /* the server checks them when they are set */
    read_line(&defaults,
              cs_names_split(arena, pbs_get(config->server, "default_qsub_arguments"), " \t\"'"),
              &ignored);
    CS_EACH (attribute, defaults.job)
        if (!pbs_get(job, attribute->key))
            *CS_PUSH(arena, *job) = *attribute;
}

/* A fault in the options is reported when they are read. */
static struct cs_names keys_of(struct cs_arena *arena, const struct cs_snapshot *snapshot,
                               struct cs_names options)
{
    struct cs_split_line line = {.words = options};
    struct cs_names keys = {0};
    struct cs_error ignored;
    if (options.count)
        pbs_split_line(arena, snapshot, &line, &ignored);
    CS_EACH (option, line.options)
        if (option->key)
            cs_names_add(arena, &keys, option->key + strspn(option->key, " "));
    return keys;
}

int pbs_read_directives(struct cs_arena *arena, const struct cs_snapshot *snapshot,
                        struct cs_directives directives, struct cs_script *script,
                        struct cs_error *error)
{
    struct reading reading = {
        .config = pbs_config_recall(arena, snapshot), .arena = arena, .script = script};
    reading.known = pbs_resource_names(&reading.config);
    reading.overriding = keys_of(arena, snapshot, script->submitter.options);
    CS_EACH (directive, directives) {
        reading.line = directive->line;
        if (directive->has_comment && !reading.config.torque)
            return cs_fail(error,
                           "line %zu: qsub refuses a comment after a directive; give it a "
                           "line of its own",
                           directive->line);
        if (read_line(&reading, directive->words, error) < 0)
            return cs_error_prefix(error, "line %zu", directive->line);
    }
    if (script->submitter.options.count) {
        reading.line = 0;
        reading.overrides = true;
        if (read_line(&reading, script->submitter.options, error) < 0)
            return -1;
    }
    note_total_memory(&reading);
    if (!reading.config.torque && check_style(&reading, "", error) < 0)
        return -1;
    pbs_add_default_arguments(&reading.config, &reading.job);
    if (!reading.config.torque &&
        check_style(&reading, ", and the site's default_qsub_arguments add one of them", error) < 0)
        return -1;
    script->native = pbs_sizing(&reading.config, &reading.job);
    const char *queue = pbs_get(&reading.job, "queue");
    *script->request =
        *pbs_submit(&reading.config, snapshot, &reading.job, queue && *queue ? queue : NULL);
    script->request->array_tasks = CS_MAX(reading.subjobs, 0);
    pbs_defer(arena, snapshot, &reading.job, script);
    return 0;
}
