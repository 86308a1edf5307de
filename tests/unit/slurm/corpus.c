/* Other sites' output, in the formats that we read. */
#include <stdio.h>

#include "small_site.h"

/* Where the corpus is absent, asking for it frees the fixture and skips the test. */
static const char *corpus_file(const char *name)
{
    small_site();
    const char *text = fixture_corpus(site, name);
    /* Some were taken from strings, which lack the last newline. */
    return cs_format(site->arena, "%s\n", text);
}

static size_t occurrences(const char *text, const char *part)
{
    size_t count = 0;
    for (; (text = strstr(text, part)); text++)
        count++;
    return count;
}

Test(slurm_corpus, a_whole_site_on_24_05)
{
    const char *nodes = corpus_file("slurm/kfbatch-24.05/scontrol-show-node-o.txt");
    answer("slurm.nodes", nodes);
    answer("slurm.partitions",
           fixture_corpus(site, "slurm/kfbatch-24.05/scontrol-show-partition-o.txt"));
    const struct cs_snapshot *snapshot = collect();
    cr_expect(!fixture_warns(snapshot, ", line "));
    size_t by_cause[CS_CAUSE_COUNT] = {0};
    CS_EACH (host, snapshot->hosts.hosts) {
        by_cause[host->cause]++;
        cr_expect(host->cores > 0 && host->cores_used <= host->cores && host->memory_free >= 0);
    }
    cr_expect_eq(snapshot->hosts.hosts.count, occurrences(nodes, "NodeName="));
    cr_expect_eq(by_cause[CS_CAUSE_RESERVED], occurrences(nodes, "+RESERVED"));
    cr_expect_eq(by_cause[CS_CAUSE_DOWN], occurrences(nodes, "State=DOWN"));
    cr_expect_eq(by_cause[CS_CAUSE_UNKNOWN], 0);
    end_site();
}

Test(slurm_corpus, partitions)
{
    static const char *const sites[] = {"gcm", "kfbatch-24.05", "ood-core"};
    for (size_t i = 0; i < CS_COUNT_OF(sites); i++) {
        char name[80];
        snprintf(name, sizeof name, "slurm/%s/scontrol-show-partition-o.txt", sites[i]);
        const char *partitions = corpus_file(name);
        answer("slurm.partitions", partitions);
        answer("slurm.nodes", "No nodes in the system\n");
        const struct cs_snapshot *snapshot = collect();
        cr_expect(!fixture_warns(snapshot, ", line "), "%s", name);
        size_t open = 0;
        CS_EACH (queue, snapshot->hosts.queues)
            open += queue->accepting && queue->dispatching;
        cr_expect_eq(snapshot->hosts.queues.count, occurrences(partitions, "PartitionName="));
        cr_expect_eq(open, occurrences(partitions, " State=UP"));
        end_site();
    }
}

/* sinfo's columns, whose Gres and GresUsed are those of a node's record. */
Test(slurm_corpus, gres_values)
{
    const char *text = corpus_file("slurm/ood-core/sinfo-gres.txt");
    char *cursor = cs_copy_n(site->arena, text, strlen(text));
    struct cs_names records = {0};
    for (char *line; (line = cs_next_line(&cursor));) {
        const char *name = cs_next_word(&line), *offered = cs_next_word(&line);
        const char *used = cs_next_word(&line);
        if (name && used)
            cs_names_add(site->arena, &records,
                         cs_format(site->arena, "NodeName=n%zu Gres=%s GresUsed=%s" NODE_BODY "\n",
                                   records.count, offered, used));
    }
    answer("slurm.nodes", cs_names_join(site->arena, records, ""));
    const struct cs_snapshot *snapshot = collect();
    cr_expect_eq(snapshot->info[CS_HOSTS].warnings.count, 0);
    size_t with_gpus = 0;
    CS_EACH (host, snapshot->hosts.hosts) {
        with_gpus += host->gpus.count > 0;
        CS_EACH (gpus, host->gpus)
            cr_expect(gpus->used >= 0 && gpus->used + gpus->idle == gpus->total);
    }
    cr_expect_gt(with_gpus, 0);
    end_site();
}
