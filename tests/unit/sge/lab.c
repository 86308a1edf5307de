#include "lab.h"

#include <string.h>

struct fixture *sge_lab;

void sge_lab_on_master(void)
{
    sge_lab = fixture_copy("samples/sge");
}

void sge_lab_on_submit_host(void)
{
    sge_lab = fixture_copy("samples/sge-submit-host");
}

void sge_lab_free(void)
{
    fixture_free(sge_lab);
}

const struct cs_snapshot *sge_lab_collect(void)
{
    return fixture_collect(sge_lab, &cs_sge, CS_ALL_PARTS);
}

void sge_lab_expect_error(const char *words)
{
    const char *said = sge_lab->error.text;
    if (fixture_try_collect(sge_lab, &cs_sge, CS_ALL_PARTS))
        said = cs_format(sge_lab->arena, "%s%s", sge_lab->missing[CS_ACCESS].text,
                         sge_lab->missing[CS_JOB_LIST].text);
    cr_assert(strstr(said, words), "expected '%s' in '%s'", words, said);
}

const struct cs_instance *sge_lab_instance(const struct cs_snapshot *snapshot, const char *queue,
                                           const char *host)
{
    const struct cs_host *found = fixture_host(snapshot, host);
    CS_EACH (instance, found->instances)
        if (cs_equal(snapshot->hosts.queues.at[instance->queue].name, queue))
            return instance;
    cr_assert_fail("no %s on %s", queue, host);
    return NULL;
}

const struct cs_job *sge_lab_job_named(const struct cs_snapshot *snapshot, const char *name)
{
    CS_EACH (job, snapshot->jobs.jobs)
        if (cs_equal(job->name, name))
            return job;
    cr_assert_fail("no job called %s", name);
    return NULL;
}

const char *sge_lab_join(struct cs_names names)
{
    return cs_names_join(sge_lab->arena, names, ",");
}

const char *sge_lab_rules(struct cs_rules rules)
{
    static const char *const marks[CS_PRINCIPAL_KIND_COUNT] = {
        [CS_USER] = "",     [CS_PRIMARY_GROUP] = "@", [CS_ACCOUNT] = "%",
        [CS_UNCLEAR] = "?", [CS_GRANT] = "grant:",
    };
    struct cs_arena *arena = sge_lab->arena;
    struct cs_names texts = {0};
    CS_EACH (rule, rules) {
        struct cs_names who = {0};
        CS_EACH (each, rule->who)
            cs_names_add(arena, &who, cs_format(arena, "%s%s", marks[each->kind], each->name));
        cs_names_add(arena, &texts,
                     cs_format(arena, "%c%s", rule->deny ? '-' : '+', sge_lab_join(who)));
    }
    return cs_names_join(arena, texts, " ");
}
