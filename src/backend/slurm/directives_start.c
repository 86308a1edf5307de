/* What bears on a script's start apart from its resources: its array, holds, dependencies, times,
 * priority and log files. */
#include <errno.h>
#include <inttypes.h>
#include <string.h>
#include <strings.h>
#include <sys/stat.h>
#include <time.h>

#include "directives.h"

enum {
    DEFAULT_NICE = 100,
    SOON = 60 /* seconds; a start within this is as good as now */
};

static void defer(struct sbatch_reader *reader, const char *clause)
{
    if (!reader->request->deferral)
        reader->request->deferral = clause;
}

static void read_array(struct sbatch_reader *reader)
{
    const struct sbatch_choice *array = &reader->chosen[SBATCH_ARRAY];
    const struct cs_config_part *config = &reader->snapshot->config;
    if (!array->number)
        return;
    reader->request->array_tasks = CS_MIN(array->number, CS_MAX_COUNT);
    cs_names_add(reader->arena, &reader->script->notes, "The answer is for one task of the array.");
    int64_t size, most;
    const char *limit =
        slurm_option(slurm_setting(config, "SchedulerParameters"), "max_array_tasks");
    if (cs_parse_count(slurm_setting(config, "MaxArraySize"), &size) && array->most >= size)
        slurm_refuse(reader,
                     "its array goes up to index %" PRId64 ", and indexes must be below %" PRId64
                     " (MaxArraySize)",
                     array->most, size);
    if (cs_scan_integer(&limit, CS_MAX_COUNT, &most) && array->number > most)
        slurm_refuse(reader, "its array has %" PRId64 " tasks, and max_array_tasks allows %" PRId64,
                     array->number, most);
}

/* What a dependency does to a new job, from best to worst. */
enum wait {
    IS_MET,
    MAY_WAIT,
    WAITS,
    IS_MALFORMED
};

/* Without --job-name a job is named after its file, whose name we do not have. */
static enum wait wait_for_namesakes(const struct sbatch_reader *reader)
{
    const char *name = slurm_value_of(reader, SBATCH_NAME), *user = reader->script->submitter.user;
    enum wait wait = user && cs_jobs_visible(reader->snapshot, user) ? IS_MET : MAY_WAIT;
    CS_EACH (job, reader->snapshot->jobs.jobs)
        if (job->state != CS_JOB_OTHER && cs_equal(job->user, user) &&
            (!name || cs_equal(job->name, name)))
            wait = name ? WAITS : MAY_WAIT;
    return wait;
}

/* How a job that is no longer listed ended is not known here. */
static enum wait wait_for_job(const struct sbatch_reader *reader, const char *kind,
                              const char *word)
{
    const char *id = cs_before(reader->arena, word, strchr(word, '*') ? "_" : "+");
    if (!slurm_is_job_id(id))
        return IS_MALFORMED;
    CS_EACH (job, reader->snapshot->jobs.jobs)
        if (cs_equal(job->id, id) || cs_equal(job->array_id, id))
            return job->state == CS_JOB_PENDING ||
                           (job->state != CS_JOB_OTHER &&
                            cs_is_one_of(kind, "afterok afterany afternotok"))
                       ? WAITS
                       : MAY_WAIT;
    bool any_end_will_do = cs_is_one_of(kind, "after afterany");
    return any_end_will_do && cs_jobs_visible(reader->snapshot, NULL) ? IS_MET : MAY_WAIT;
}

static enum wait wait_for(const struct sbatch_reader *reader, const char *item)
{
    static const char kinds[] =
        "after,afterany,afterok,afternotok,aftercorr,afterburstbuffer,expand";
    if (strcasecmp(item, "singleton") == 0)
        return wait_for_namesakes(reader);
    if (cs_digits_at(item))
        return cs_equal(item, "0") ? IS_MET : wait_for_job(reader, "afterany", item);
    struct cs_names words = cs_names_split(reader->arena, item, ":");
    if (words.count < 2 || !slurm_option(kinds, words.at[0]))
        return IS_MALFORMED;
    enum wait worst = IS_MET;
    for (size_t i = 1; i < words.count; i++) {
        enum wait wait = wait_for_job(reader, words.at[0], words.at[i]);
        worst = CS_MAX(worst, wait);
    }
    return worst;
}

static void await_jobs(struct sbatch_reader *reader, const char *text)
{
    struct cs_job_detail detail = {0};
    slurm_read_dependencies(reader->arena, text, &detail);
    CS_EACH (dependency, detail.dependencies)
        *CS_PUSH(reader->arena, reader->script->dependencies) = *dependency;
    reader->script->waits_otherwise |= detail.any_dependency;
    defer(reader, cs_format(reader->arena, "it waits for other jobs (--dependency=%.200s)", text));
}

static void read_dependency(struct sbatch_reader *reader)
{
    const char *text = slurm_value_of(reader, SBATCH_DEPENDENCY);
    struct cs_names items = cs_names_split(reader->arena, text, ",?");
    enum wait worst = IS_MET, best = IS_MALFORMED;
    CS_EACH (item, items) {
        enum wait wait = wait_for(reader, *item);
        worst = CS_MAX(worst, wait);
        best = CS_MIN(best, wait);
    }
    enum wait wait = items.count && strchr(text, '?') && worst != IS_MALFORMED ? best : worst;
    if (wait == IS_MALFORMED)
        slurm_refuse(reader, "'%.60s' is not a dependency%s", text,
                     strchr(text, '$') ? ": variables are not expanded in a directive" : "");
    else if (wait == WAITS)
        await_jobs(reader, text);
    else if (wait == MAY_WAIT)
        slurm_add_condition(reader, reader->chosen[SBATCH_DEPENDENCY].option);
}

/* "now+2hours", a date or a time of day, in this machine's zone. 0 for the other forms. */
static int64_t begin_time(const char *text, int64_t now)
{
    static const char *const forms[] = {"%Y-%m-%dT%H:%M:%S", "%Y-%m-%dT%H:%M", "%Y-%m-%d",
                                        "%H:%M:%S", "%H:%M"};
    int64_t seconds;
    if (strncasecmp(text, "now+", 4) == 0)
        return cs_parse_duration(text + 4, 1, &seconds) ? now + seconds : 0;
    for (size_t i = 0; i < CS_COUNT_OF(forms); i++) {
        struct tm time = {0};
        localtime_r(&(time_t){(time_t)now}, &time);
        time.tm_hour = time.tm_min = time.tm_sec = 0;
        time.tm_isdst = -1;
        if (!cs_equal(strptime(text, forms[i], &time), ""))
            continue;
        int64_t at = mktime(&time);
        return at > now ? at : at + CS_DAY;
    }
    return 0;
}

/* A time of day is the next such. A date is in the submitter's zone, and so vague by a day. */
static void read_begin(struct sbatch_reader *reader)
{
    struct cs_arena *arena = reader->arena;
    const char *text = slurm_value_of(reader, SBATCH_BEGIN);
    if (!text || !strcasecmp(text, "now") || !strcasecmp(text, "today"))
        return;
    int64_t now = reader->script->submitter.now, amount;
    const char *unit = strncasecmp(text, "now+", 4) == 0 ? text + 4 : NULL;
    bool is_date = cs_digits_at(text) == 4 && text[4] == '-' && now > CS_DAY;
    bool is_later = slurm_option("tomorrow,midnight,noon,elevenses,fika,teatime", text) ||
                    (cs_digits_at(text) && text[cs_digits_at(text)] == ':');
    if (cs_scan_integer(&unit, CS_MAX_COUNT, &amount)) {
        if (!amount || (amount <= SOON && (!*unit || strncasecmp(unit, "sec", 3) == 0)))
            return;
        is_later = true;
    }
    if (is_date && strcmp(text, cs_iso_time(arena, now - CS_DAY)) < 0)
        return;
    if (is_later || (is_date && strcmp(text, cs_iso_time(arena, now + CS_DAY)) > 0)) {
        defer(reader, cs_format(arena, "it is not to begin before %.60s", text));
        reader->script->not_before = begin_time(text, now);
    } else {
        slurm_add_condition(reader, reader->chosen[SBATCH_BEGIN].option);
    }
    reader->script->waits_otherwise |= !reader->script->not_before;
}

/* Slurm ignores an ordinary user's --priority, unless it is 0. */
static void read_priority(struct sbatch_reader *reader)
{
    const struct sbatch_option *nice = reader->chosen[SBATCH_NICE].option;
    if (reader->chosen[SBATCH_HOLD].option ||
        cs_equal(slurm_value_of(reader, SBATCH_PRIORITY), "0")) {
        defer(reader, "it is submitted on hold, until you release it");
        reader->script->waits_otherwise = true;
    }
    if (!nice)
        return;
    const char *text = nice->value;
    int64_t amount = text ? 0 : DEFAULT_NICE;
    bool raises = cs_scan_char(&text, '-');
    cs_scan_char(&text, '+');
    cs_scan_integer(&text, CS_MAX_COUNT, &amount);
    if (raises && amount && !cs_equal(reader->script->submitter.user, "root"))
        slurm_refuse(reader, "only an administrator may give a negative --nice");
    reader->request->priority = raises ? amount : -amount;
}

static bool is_missing(const char *path)
{
    struct stat status;
    return stat(path, &status) < 0 && errno == ENOENT;
}

/* The directory of a log file, as far as it can be told before the job exists. A job's own id
 * stays as it is written, since no directory of that name can have been made. */
static const char *directory_of(const struct sbatch_reader *reader, const char *pattern)
{
    struct cs_arena *arena = reader->arena;
    const char *name = slurm_value_of(reader, SBATCH_NAME), *user = reader->script->submitter.user;
    struct cs_names parts = cs_names_split(arena, pattern, "/"), known = {0};
    for (size_t i = 0; i + 1 < parts.count; i++) {
        struct cs_names pieces = {0};
        const char *part = parts.at[i];
        for (const char *mark; part && (mark = strchr(part, '%'));) {
            const char *value = mark[1] == 'u'                     ? user
                                : mark[1] == 'x'                   ? name
                                : mark[1] && strchr("jA", mark[1]) ? cs_copy_n(arena, mark, 2)
                                                                   : NULL;
            cs_names_add(arena, &pieces, cs_copy_n(arena, part, (size_t)(mark - part)));
            cs_names_add(arena, &pieces, value);
            part = value ? mark + 2 : NULL;
        }
        if (!part)
            break;
        cs_names_add(arena, &pieces, part);
        cs_names_add(arena, &known, cs_names_join(arena, pieces, ""));
    }
    const char *directory = cs_names_join(arena, known, "/");
    const char *start = *pattern == '/' ? "" : slurm_value_of(reader, SBATCH_DIRECTORY);
    return start ? cs_format(arena, "%s/%s", start, directory) : directory;
}

/* A file system that this host lacks altogether may be one that only the nodes have. */
static void check_log(struct sbatch_reader *reader, const char *pattern)
{
    struct cs_arena *arena = reader->arena;
    const char *directory = directory_of(reader, pattern);
    if (!*directory || !is_missing(directory))
        return;
    if (*directory == '/' &&
        is_missing(cs_copy_n(arena, directory, 1 + strcspn(directory + 1, "/"))))
        cs_names_add_once(arena, &reader->request->caveats,
                          cs_format(arena,
                                    "Its log directory %.200s does not exist here. Unless the "
                                    "nodes have it, the job fails without a trace.",
                                    directory));
    else
        slurm_refuse(
            reader,
            "its log directory %.200s does not exist, so the job would fail without a trace",
            directory);
}

void slurm_read_start(struct sbatch_reader *reader)
{
    read_array(reader);
    read_priority(reader);
    read_dependency(reader);
    read_begin(reader);
    const char *deadline = slurm_value_of(reader, SBATCH_DEADLINE);
    if (deadline)
        cs_names_add(
            reader->arena, &reader->request->caveats,
            cs_format(reader->arena, "Slurm drops it unless it can end by %.60s.", deadline));
    if (!reader->script->submitter.is_caller || !slurm_is_before_rework(reader) ||
        !slurm_is_batch_job(reader))
        return;
    const char *output = slurm_value_of(reader, SBATCH_OUTPUT_FILE);
    const char *errors = slurm_value_of(reader, SBATCH_ERROR_FILE);
    check_log(reader, output ? output : "slurm-%j.out");
    if (errors)
        check_log(reader, errors);
}
