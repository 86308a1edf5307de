/* What bears on a script's start apart from its resources: its name, array, holds, dependencies,
 * times and priority. */
#include <fnmatch.h>
#include <inttypes.h>
#include <strings.h>
#include <time.h>

#include "jobs.h"

enum {
    SOON = 60 /* seconds; a start within this is as good as now */
};

static void defer(struct sge_submit *submit, const char *clause)
{
    if (!submit->deferral)
        submit->deferral = clause;
}

static void add_condition(struct sge_submit *submit, const char *option, const char *value)
{
    struct cs_arena *arena = submit->config.arena;
    cs_names_add(arena, &submit->conditions, cs_format(arena, "%s %.200s", option, value));
}

static void judge_name(struct sge_submit *submit, const char *name)
{
    const char *barred = strpbrk(name, "/:@\\*?\t"), *unprintable = name;
    while (*unprintable > ' ' && *unprintable <= '~')
        unprintable++;
    if (cs_digits_at(name))
        sge_submit_refuse(submit, "its name %.60s starts with a digit, which qsub refuses", name);
    else if (barred)
        sge_submit_refuse(submit, "its name %.60s has '%c' in it, which qsub refuses", name,
                          *barred);
    else if (!strcasecmp(name, "none") || !strcasecmp(name, "all") || !strcasecmp(name, "template"))
        sge_submit_refuse(submit, "its name %s is a keyword, which qsub refuses", name);
    else if (*unprintable && cs_starts_with(submit->config.part->version, "SGE 8.1"))
        sge_submit_refuse(
            submit, "its name %.60s has a blank or a letter outside ASCII, which this qsub refuses",
            name);
}

/* "n[-m[:s]]", whose ends may come in either order. */
static void judge_array(struct sge_submit *submit, const char *text, struct cs_script *script)
{
    const char *at = text;
    int64_t first = 0, step = 1;
    bool good = cs_scan_integer(&at, CS_MAX_COUNT, &first);
    int64_t last = first;
    if (cs_scan_char(&at, '-') && cs_scan_integer(&at, CS_MAX_COUNT, &last) &&
        cs_scan_char(&at, ':'))
        good = good && cs_scan_integer(&at, CS_MAX_COUNT, &step);
    if (!good || *at || !first || !last || !step) {
        sge_submit_refuse(submit, "-t %.60s is not one range of tasks from 1 up, as in 1-100:2",
                          text);
        return;
    }
    submit->array_tasks = (CS_MAX(first, last) - CS_MIN(first, last)) / step + 1;
    cs_names_add(submit->config.arena, &script->notes, "The answer is for one task of the array.");
    int64_t most = sge_quantity(cs_record_get(submit->config.cluster, "max_aj_tasks"));
    if (most > 0 && submit->array_tasks > most)
        sge_submit_refuse(submit,
                          "its array has %" PRId64 " tasks, and max_aj_tasks allows %" PRId64,
                          submit->array_tasks, most);
}

/* A number is anybody's job, and a name or pattern only the user's own. With `task`, only that one
 * of an array counts. */
static const struct cs_job *awaited(const struct cs_snapshot *snapshot, const char *user,
                                    const char *item, const char *task)
{
    CS_EACH (job, snapshot->jobs.jobs) {
        bool is_named = cs_digits_at(item)
                            ? cs_equal(sge_job_number(job), item)
                            : cs_equal(job->user, user) && fnmatch(item, job->name, 0) == 0;
        if (is_named && sge_tasks_meet(task, cs_after(strchr(job->id, '.'), ".")))
            return job;
    }
    return NULL;
}

/* What names no unfinished job holds nothing. */
static void judge_dependencies(struct sge_submit *submit, const char *option, struct cs_names items,
                               const char *task, const struct cs_snapshot *snapshot,
                               struct cs_script *script)
{
    const char *user = script->submitter.user;
    CS_EACH (item, items) {
        bool is_number = cs_digits_at(*item) > 0;
        const struct cs_job *job = submit->deferral ? NULL : awaited(snapshot, user, *item, task);
        /* A name may stand for several jobs. */
        script->waits_otherwise |= !is_number || task;
        *CS_PUSH(submit->config.arena, script->dependencies) = (struct cs_dependency){.job = *item};
        if (is_number && strchr(*item, '.'))
            sge_submit_refuse(submit, "%s takes whole jobs, and %.60s is a task", option, *item);
        else if (job)
            defer(submit, cs_format(submit->config.arena, "it waits for job %s (%s %.200s)",
                                    sge_job_number(job), option, *item));
        else if (!user || !cs_jobs_visible(snapshot, is_number ? NULL : user))
            add_condition(submit, option, *item);
    }
}

/* "[[CC]YY]MMDDhhmm[.SS]", in this machine's zone. 0 if it is no such time. */
static int64_t read_date(const char *text, int64_t now)
{
    size_t digits = cs_digits_at(text);
    struct tm date;
    if ((digits != 8 && digits != 10 && digits != 12) ||
        (text[digits] && (text[digits] != '.' || cs_digits_at(text + digits + 1) != 2)) ||
        !localtime_r(&(time_t){(time_t)now}, &date))
        return 0;
    int pairs[6] = {20};
    for (size_t i = 0; i < digits / 2; i++)
        pairs[6 - digits / 2 + i] = (text[2 * i] - '0') * 10 + text[2 * i + 1] - '0';
    if (!pairs[2] || pairs[2] > 12 || !pairs[3] || pairs[3] > 31 || pairs[4] > 23 || pairs[5] > 59)
        return 0;
    date = (struct tm){.tm_year = digits == 8 ? date.tm_year : pairs[0] * 100 + pairs[1] - 1900,
                       .tm_mon = pairs[2] - 1,
                       .tm_mday = pairs[3],
                       .tm_hour = pairs[4],
                       .tm_min = pairs[5],
                       .tm_isdst = -1};
    int64_t time = mktime(&date);
    return CS_MAX(time, 1);
}

static void judge_start_time(struct sge_submit *submit, const char *text, struct cs_script *script)
{
    struct cs_arena *arena = submit->config.arena;
    int64_t now = script->submitter.now, time = script->not_before = read_date(text, now);
    if (!time)
        sge_submit_refuse(submit, "-a %.60s is not a time in the form [[CC]YY]MMDDhhmm[.SS]", text);
    else if (time > now + SOON)
        defer(submit,
              cs_format(arena, "it is not to begin before %s", cs_time_text(arena, time, now)));
}

void sge_judge_start(struct sge_submit *submit, const struct sge_start_options *options,
                     const struct cs_snapshot *snapshot, struct cs_script *script)
{
    const char *user = script->submitter.user;
    int64_t priority;
    if (options->only_verifies)
        sge_submit_refuse(submit,
                          "with -verify, -w v or -w p, qsub only checks it and submits nothing");
    if (options->name)
        judge_name(submit, options->name);
    if (options->tasks)
        judge_array(submit, options->tasks, script);
    else if (options->task_limit || options->after_tasks.count)
        sge_submit_refuse(submit, "%s is only for an array, and it has no -t",
                          options->task_limit ? "-tc" : "-hold_jid_ad");
    if (options->occasions && !submit->checkpointing && !cs_equal(options->occasions, "n"))
        sge_submit_refuse(submit, "-c tells when to checkpoint, and it has no -ckpt");
    if (cs_parse_count(options->priority, &priority) && priority > 0 && !cs_equal(user, "root"))
        sge_submit_refuse(submit, "only an operator may give -p a priority above 0");
    if (options->deadline)
        add_condition(submit, "who may use -dl", options->deadline);
    script->waits_otherwise = options->held;
    if (options->held)
        defer(submit, "it is submitted on hold, until you release it");
    judge_dependencies(submit, "-hold_jid", options->after, NULL, snapshot, script);
    if (options->tasks)
        judge_dependencies(submit, "-hold_jid_ad", options->after_tasks,
                           cs_before(submit->config.arena, options->tasks, "-"), snapshot, script);
    if (options->not_before)
        judge_start_time(submit, options->not_before, script);
}
