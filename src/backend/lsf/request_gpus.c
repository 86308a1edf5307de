/* What -gpu asks for, and GPU_REQ likewise. */
#include <string.h>

#include "lsf.h"

static bool has_gpu_model(const struct cs_snapshot *snapshot, const char *model)
{
    CS_EACH (host, snapshot->hosts.hosts)
        CS_EACH (gpus, host->gpus)
            if (cs_equal(gpus->type, model))
                return true;
    return false;
}

bool lsf_read_gpu_option(struct lsf_draft *draft, const char *text)
{
    struct cs_request *request = draft->request;
    struct cs_names items = cs_names_split(draft->arena, text, ": \"");
    bool one_process = false, one_job = false;
    if (request->gpus <= 0) {
        request->gpus = 1;
        request->gpus_per = lsf_reserved_per(draft->snapshot, "ngpus_physical", NULL, CS_PER_NODE);
    }
    CS_EACH (item, items) {
        char *value = cs_copy(draft->arena, *item);
        const char *key = strsep(&value, "=");
        if (!value && !cs_equal(key, "-"))
            return false;
        if (cs_equal(key, "num")) {
            if (!cs_parse_count(strsep(&value, "/"), &request->gpus))
                return false;
            request->gpus_per =
                lsf_reserved_per(draft->snapshot, "ngpus_physical", value, CS_PER_NODE);
        } else if (cs_equal(key, "gmodel") && has_gpu_model(draft->snapshot, value)) {
            request->gpu_type = value;
        } else if (cs_is_one_of(key, "mode j_exclusive mps gvendor aff block gpack")) {
            one_process = cs_equal(key, "mode") ? !cs_equal(value, "shared") : one_process;
            one_job = cs_equal(key, "j_exclusive") ? cs_equal(value, "yes") : one_job;
            draft->gpus_lossy |= !cs_equal(*item, LSF_WHOLE_CARDS);
        } else if (value) { /* LSF also takes a part of a model's name */
            draft->gpus_lossy = true;
            lsf_doubt(draft, *item);
        }
    }
    request->shares_gpus = !one_process && !one_job;
    return true;
}
