/* Running Grid Engine's clients, and telling how they failed. */
#include <inttypes.h>
#include <pwd.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "sge.h"

enum {
    /* Bytes of arguments for one qconf, pointers included: half of what Linux takes. */
    ARGUMENT_ROOM = 1 << 20
};

/* Only what finds the qmaster: other SGE_* variables change the output, or crash qstat. */
const char *const sge_environment[] = {
    "SGE_ROOT",     "SGE_CELL",    "SGE_ARCH",   "SGE_QMASTER_PORT",  "SGE_EXECD_PORT",
    "SGE_CERTFILE", "SGE_KEYFILE", "KRB5CCNAME", "SGE_SINGLE_LINE=1", NULL,
};

void sge_start(struct cs_collection *collection, const char *name, const char *const *argv)
{
    cs_source_start(collection->source,
                    &(struct cs_query){.name = name, .argv = argv, .environment = sge_environment});
}

struct cs_answer *sge_ask_optional(struct cs_collection *collection, const char *name,
                                   const char *const *argv)
{
    return cs_source_ask_optional(
        collection->source,
        &(struct cs_query){.name = name, .argv = argv, .environment = sge_environment});
}

struct cs_answer *sge_wait_optional(struct cs_collection *collection, const char *started)
{
    return sge_ask_optional(collection, started, NULL);
}

bool sge_failed(const struct cs_answer *answer)
{
    return answer->outcome != CS_EXITED || answer->status;
}

bool sge_names_a_deleted_object(const struct cs_answer *answer)
{
    return answer->outcome == CS_EXITED && answer->status &&
           (strstr(answer->err, "\" does not exist") ||
            strstr(answer->err, "is not a parallel environment") ||
            strstr(answer->err, "is not known as a") || strstr(answer->err, "is not a calendar") ||
            strstr(answer->err, "is not an execution host") || strstr(answer->out, "<ar_unknown>"));
}

bool sge_fails_for_good(const struct cs_answer *answer)
{
    return !sge_names_a_deleted_object(answer) && cs_answer_is_refusal(answer);
}

void sge_do_without(struct cs_collection *collection, enum cs_part part, const char *what,
                    const struct cs_answer *answer)
{
    struct cs_error why = {""};
    cs_answer_check(answer, &why);
    if (sge_names_a_deleted_object(answer))
        collection->saw_change = true;
    if (sge_fails_for_good(answer))
        cs_part_warn(collection->snapshot, part, "%s cannot be known: %s", what, why.text);
    else
        cs_part_lacks(collection->snapshot, part, what, why.text);
}

struct cs_names sge_object_options(struct cs_arena *arena, const char *option,
                                   struct cs_names names)
{
    struct cs_names options = {0};
    for (size_t i = 0, size = 0; i < names.count && size < ARGUMENT_ROOM; i++) {
        size += strlen(names.at[i]) + 3 * sizeof(char *);
        cs_names_add(arena, &options, option);
        cs_names_add(arena, &options, names.at[i]);
    }
    return options;
}

void sge_start_qconf(struct cs_collection *collection, const char *name, struct cs_names options)
{
    sge_start(collection, name, cs_argv(collection->scratch, CS_ARGV("qconf"), options));
}

bool sge_means_nothing(const char *words)
{
    return (cs_starts_with(words, "no ") && strstr(words, " defined")) ||
           strstr(words, "No resource quota set") || strstr(words, "no queues remaining");
}

bool sge_lists_nothing(const struct cs_answer *answer)
{
    return answer->outcome == CS_EXITED && answer->status == 1 && !answer->out_length &&
           (!*answer->err || sge_means_nothing(answer->err));
}

int sge_read_names(struct cs_arena *arena, struct cs_answer *answer, struct cs_names *names,
                   struct cs_error *error)
{
    if (!sge_lists_nothing(answer) && cs_answer_check(answer, error) < 0)
        return -1;
    *names = cs_names_split(arena, answer->out, "\r\n");
    return cs_check_last_line(answer, error);
}

void sge_warn_unreadable(struct cs_collection *collection, enum cs_part part,
                         const struct cs_answer *answer, unsigned long line, const char *why)
{
    cs_part_warn(collection->snapshot, part, "%s: line %lu: %s", answer->command, line, why);
}

static void note_option(struct cs_arena *arena, struct sge_defaults *defaults, const char *option,
                        const char *file)
{
    /* These add columns, or give way to our own. */
    if (cs_is_one_of(option, "-u -s -r -xml -ext -urg -pri -cb -ncb -ne -t"))
        return;
    if (cs_equal(option, "-g")) {
        defaults->grouping = true;
        return;
    }
    defaults->hides_jobs = cs_format(arena, "%s in %s", option, file);
    if (cs_equal(option, "-q"))
        defaults->queue_filter = true;
    else if (!cs_is_one_of(option, "-f -F -explain"))
        defaults->hides_queues = defaults->hides_jobs;
}

static void read_file(struct cs_collection *collection, struct sge_defaults *defaults,
                      const char *name, const char *path, const char *shown_as)
{
    struct cs_arena *arena = collection->scratch;
    const struct cs_answer *answer = cs_source_read_file(collection->source, name, path);
    if (answer->outcome != CS_EXITED)
        return;
    char *cursor = cs_copy_n(arena, answer->out, answer->out_length);
    for (char *line; (line = cs_next_line(&cursor));)
        for (char *word; (word = cs_next_word(&line)) && *word != '#';)
            if (*word == '-')
                note_option(arena, defaults, word, shown_as);
}

static const char *variable(const char *name, const char *fallback)
{
    const char *value = getenv(name);
    return value && *value ? value : fallback;
}

const char *sge_cell_file(struct cs_arena *arena, const char *name)
{
    /* Debian's wrappers supply this root where the variable is not set. */
    return cs_format(arena, "%s/%s/common/%s", variable("SGE_ROOT", "/var/lib/gridengine"),
                     variable("SGE_CELL", "default"), name);
}

struct sge_defaults sge_read_defaults(struct cs_collection *collection)
{
    struct cs_arena *arena = collection->scratch;
    struct sge_defaults defaults = {0};
    const char *cell = sge_cell_file(arena, "sge_qstat");
    read_file(collection, &defaults, "sge.cell-defaults", cell, "the cell's sge_qstat");

    /* qstat takes the home directory from the user database, not from HOME. */
    const struct passwd *user = getpwuid(getuid());
    const char *own = user ? cs_format(arena, "%s/.sge_qstat", user->pw_dir) : NULL;
    read_file(collection, &defaults, "sge.user-defaults", own, "~/.sge_qstat");
    return defaults;
}

const char *sge_qstat_resources(const struct cs_config_part *config)
{
    CS_EACH (record, config->records)
        if (cs_equal(record->kind, SGE_QSTAT_RESOURCES))
            return record->name;
    return NULL;
}

#define CONFIG_CHECK "sge.config-check"

/* The listing shows only the resources that the configuration names, and means little without the
 * complexes' and queues' settings. So where those are older, they are looked at again. */
static const char *digest_to_check(const struct cs_collection *collection)
{
    if (collection->parts & CS_PART_BIT(CS_CONFIG) || cs_source_is_replay(collection->source))
        return NULL;
    CS_EACH (record, collection->snapshot->config.records)
        if (cs_equal(record->kind, SGE_DIGEST))
            return record->name;
    return NULL;
}

bool sge_config_has_changed(struct cs_collection *collection)
{
    const char *digest = digest_to_check(collection);
    const struct cs_answer *answer = digest ? sge_wait_optional(collection, CONFIG_CHECK) : NULL;
    return answer && !sge_failed(answer) &&
           !cs_equal(digest, sge_digest(collection->scratch, answer->out));
}

const char *sge_digest(struct cs_arena *arena, const char *text)
{
    return cs_format(arena, "%016" PRIx64, cs_hash(text, strlen(text)));
}

void sge_start_listing(struct cs_collection *collection)
{
    if (digest_to_check(collection))
        sge_start(collection, CONFIG_CHECK, CS_ARGV("qconf", "-sc", "-sq", "*"));
    /* Jobs are asked for apart: together the two take thirty times as long. -q and -g only
     * replace what a file of defaults may give. A NULL after -F ends the arguments. */
    sge_start(collection, "sge.queues",
              CS_ARGV("qstat", "-xml", "-f", "-u", "nobody", "-explain", "aAcE", "-q", "*", "-g",
                      "d", "-F", sge_qstat_resources(&collection->snapshot->config)));
    sge_start(collection, "sge.hosts", CS_ARGV("qhost", "-xml", "-F", "-q"));
}

void sge_cancel_listing(struct cs_collection *collection)
{
    cs_source_cancel(collection->source, "sge.queues");
    cs_source_cancel(collection->source, "sge.hosts");
}

const char *sge_viewer(const struct cs_collection *collection)
{
    const char *viewer = collection->options.viewer;
    return viewer ? viewer : cs_source_caller(collection->source)->name;
}

/* Named after the user, so that a replay cannot give one user's answer for another. */
const char *sge_grants_query(const struct cs_collection *collection)
{
    const char *viewer = sge_viewer(collection);
    return cs_format(collection->scratch, "sge.grants.%016" PRIx64,
                     cs_hash(viewer, strlen(viewer)));
}

void sge_start_access(struct cs_collection *collection)
{
    if (collection->snapshot->config.queue_rules_hidden)
        sge_start(collection, sge_grants_query(collection),
                  CS_ARGV("qselect", "-U", sge_viewer(collection)));
    else
        sge_start(collection, SGE_QUOTAS, CS_ARGV("qconf", "-srqs"));
}

bool sge_lists_slots(const char *name)
{
    return cs_equal(name, SGE_OWN_JOBS) || cs_equal(name, SGE_ASKED_JOBS);
}

static void start_list(struct cs_collection *collection, const char *name, const char *users,
                       const char *states, bool with_projects)
{
    struct sge_defaults defaults = sge_read_defaults(collection);
    bool by_slot = sge_lists_slots(name);
    const char *argv[13] = {"qstat", "-xml", "-r", "-u", users, "-s", states};
    size_t count = 7;
    if (with_projects)
        argv[count++] = "-ext";
    /* These override the same option in a file of defaults. With -g each waiting task gets a row,
     * and with -q a waiting job that fits no queue is left out. */
    if (by_slot || defaults.grouping) {
        argv[count++] = "-g";
        argv[count++] = by_slot ? "t" : "d";
    }
    if (defaults.queue_filter) {
        argv[count++] = "-q";
        argv[count] = "*";
    }
    sge_start(collection, name, argv);
}

void sge_start_job_list(struct cs_collection *collection, const char *name, const char *users,
                        const char *states)
{
    bool has_projects = false;
    CS_EACH (record, collection->snapshot->config.records)
        has_projects = has_projects || cs_equal(record->kind, SGE_PROJECT);
    start_list(collection, name, users, states, has_projects);
}

void sge_restart_job_list(struct cs_collection *collection)
{
    const char *owner = collection->options.jobs_of, *name = owner ? SGE_OWN_JOBS : SGE_ALL_JOBS;
    cs_source_cancel(collection->source, name);
    sge_start_job_list(collection, name, owner ? owner : "*", "a");
}

void sge_start_extended_job_list(struct cs_collection *collection, const char *name,
                                 const char *users)
{
    start_list(collection, name, users, "a", true);
}

void sge_start_reservations(struct cs_collection *collection)
{
    sge_start(collection, SGE_RESERVATION_IDS, CS_ARGV("qrstat", "-xml", "-u", "*"));
}

enum {
    /* qmaster tests every job against every number, so for many numbers '*' is quicker. */
    FEW_NUMBERS = 1000,
    MOST_JOBS_FOR_ALL = 50000, /* a job takes 4 kB */
    MOST_NUMBERS = 10000       /* one argument holds 128 kB */
};

/* The end of what is to be left out at this '<', or NULL. Values have their own '<' escaped. */
static const char *end_of_private(const char *at)
{
    /* The messages are those of schedd_job_info, which are long and not read. */
    static const char private_tags[] =
        "JB_env_list JB_context JB_job_args JB_mail_list JB_cred JB_tgt "
        "JB_submission_command_line JAT_task_list messages";
    char tag[32], closing[sizeof "</>" + sizeof tag] = ">";
    size_t length = strcspn(at + 1, "<>");
    /* Some versions write tags such as <JATASK:  34.>, which are not XML. */
    if (!cs_after(at, "<JATASK:") && !cs_after(at, "</JATASK:")) {
        if (at[1] == '/' || length >= sizeof tag || at[1 + length] != '>')
            return NULL;
        *(char *)mempcpy(tag, at + 1, length) = '\0';
        if (!cs_is_one_of(tag, private_tags))
            return NULL;
        snprintf(closing, sizeof closing, "</%s>", tag);
    }
    const char *end = strstr(at, closing);
    return end ? end + strlen(closing) : at + strlen(at);
}

size_t sge_redact_job_records(char *out)
{
    char *to = out;
    for (const char *from = out; *from;) {
        const char *end = *from == '<' ? end_of_private(from) : NULL;
        if (end)
            from = end;
        else
            *to++ = *from++;
    }
    *to = '\0';
    return (size_t)(to - out);
}

static bool may_reserve(const void *context, const char *value, size_t length)
{
    (void)context;
    return length != strlen("false") || memcmp(value, "false", length) != 0;
}

static size_t redact_all_but_reserving(char *out)
{
    sge_xml_filter(out, out,
                   &(struct sge_xml_filter){"element", "<JB_reserve>", may_reserve, NULL});
    return sge_redact_job_records(out);
}

void sge_start_job_records(struct cs_collection *collection, const char *name,
                           struct cs_names numbers, enum sge_records which)
{
    bool all =
        numbers.count > FEW_NUMBERS && collection->snapshot->jobs.jobs.count <= MOST_JOBS_FOR_ALL;
    numbers.count = CS_MIN(numbers.count, MOST_NUMBERS);
    const char *list = all ? "*" : cs_names_join(collection->scratch, numbers, ",");
    struct cs_query query = {
        .name = name,
        .argv = CS_ARGV("qstat", "-xml", "-j", list),
        .environment = sge_environment,
        .redact = which == SGE_EVERY_RECORD ? sge_redact_job_records : redact_all_but_reserving,
    };
    cs_source_start(collection->source, &query);
}
