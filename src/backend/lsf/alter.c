/* The bmod or bresume command by which an owner changes a pending job. */
#include "lsf.h"

static void add_flag(struct cs_arena *arena, struct cs_names *words, bool wanted, const char *flag)
{
    if (wanted)
        cs_names_add(arena, words, flag);
}

struct cs_names lsf_format_change(struct cs_arena *arena, const struct cs_snapshot *snapshot,
                                  const struct cs_job_detail *detail, unsigned changes,
                                  const struct cs_request *changed)
{
    const struct lsf_native *native = detail->native;
    struct cs_names words = {0};
    if (changes == CS_CHANGE_RELEASE) {
        cs_add_option(arena, &words, "bresume", detail->job.id);
        return words;
    }
    /* -R and -gpu replace all that was given with them. */
    const char *resources = lsf_resources_text(arena, snapshot, changed);
    bool new_resources =
        !cs_equal(resources, lsf_resources_text(arena, snapshot, detail->job.request));
    bool new_gpus = changes & (CS_CHANGE_GPUS | CS_CHANGE_GPU_TYPE);
    /* volclava's -bn moves the start time to the year 2106. */
    if ((changes & (CS_CHANGE_RELEASE | CS_CHANGE_ADD_FLAG)) ||
        (changes & CS_CHANGE_START_NOW && lsf_is_openlava(snapshot)) ||
        (new_resources && native->resources_lossy) || (new_gpus && native->gpus_lossy))
        return words;
    cs_names_add(arena, &words, "bmod");
    add_flag(arena, &words, changes & CS_CHANGE_START_NOW, "-bn");
    add_flag(arena, &words, changes & CS_CHANGE_DROP_DEPENDENCY, "-wn");
    cs_add_option(arena, &words, "-q",
                  changes & CS_CHANGE_QUEUE ? cs_join_or_null(arena, changed->queues, " ") : NULL);
    cs_add_option(arena, &words, "-n",
                  changes & (CS_CHANGE_CORES | CS_CHANGE_NODES) ? lsf_slots_text(arena, changed)
                                                                : NULL);
    cs_add_option(arena, &words, "-W",
                  changes & CS_CHANGE_TIME ? lsf_time_text(arena, changed) : NULL);
    cs_add_option(arena, &words, "-R", new_resources ? resources : NULL);
    add_flag(arena, &words, new_resources && !resources, "-Rn");
    cs_add_option(arena, &words, "-gpu", new_gpus ? lsf_gpu_text(arena, snapshot, changed) : NULL);
    add_flag(arena, &words, new_gpus && changed->gpus <= 0, "-gpun");
    add_flag(arena, &words, changes & CS_CHANGE_DROP_HOSTS, "-mn");
    add_flag(arena, &words, changes & CS_CHANGE_DROP_EXCLUSIVE, "-xn");
    cs_names_add(arena, &words, detail->job.id);
    return words;
}
