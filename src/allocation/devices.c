#include "devices.h"

#include <stdlib.h>
#include <string.h>

#include "clusterstat/text.h"

#define VISIBLE "CUDA_VISIBLE_DEVICES"

static int64_t number_of(const char *token)
{
    int64_t number = CS_UNKNOWN;
    cs_parse_count(token, &number);
    return number;
}

static bool is_uuid(const char *token, const char *prefix)
{
    return cs_starts_with(token, prefix) && token[strlen(prefix)];
}

struct cs_devices cs_devices_parse(struct cs_arena *arena, const char *list, const char **invalid)
{
    struct cs_devices devices = {0};
    *invalid = NULL;
    if (!*list || cs_equal(list, "NoDevFiles"))
        return devices;
    char *rest = cs_copy(arena, list);
    while (rest && *rest) {
        const char *token = cs_trim(strsep(&rest, ","));
        struct cs_device device = {(int64_t)devices.count, token, .slice = is_uuid(token, "MIG-")};
        const char *card = device.slice ? token + strlen("MIG-") : token;
        if (is_uuid(card, "GPU-"))
            device.physical = cs_copy_n(arena, card, strcspn(card, "/"));
        if (!device.slice && !device.physical && number_of(token) < 0) {
            *invalid = token;
            break;
        }
        *CS_PUSH(arena, devices) = device;
    }
    return devices;
}

/* A site's id may be a name that ends in the card's number, such as gpu3. */
static bool is_card(const char *id, const char *token)
{
    const char *digits = id + strcspn(id, "0123456789");
    return number_of(digits) == number_of(token);
}

/* A scheduler writes its own ids, or counts up from 0. Any other list is somebody's rewriting,
 * after which a position proves nothing. */
static bool is_rewritten(struct cs_devices devices, struct cs_names ids)
{
    bool same = true, from_zero = true;
    for (size_t i = 0; i < devices.count; i++) {
        int64_t number = number_of(devices.at[i].token);
        same &= number < 0 || is_card(ids.at[i], devices.at[i].token);
        from_zero &= number < 0 || number == (int64_t)i;
    }
    return !same && !from_zero;
}

static void pair(struct cs_in_job *job, struct cs_gpu_grant granted, struct cs_devices devices)
{
    if (granted.count.amount != (int64_t)devices.count)
        cs_job_note(job, "%s gives %s, but " VISIBLE " lists %zu; they are not paired.",
                    granted.count.source, cs_counted(job->arena, granted.count.amount, "GPU"),
                    devices.count);
    else if (granted.ids.count && is_rewritten(devices, granted.ids))
        cs_job_note(job, VISIBLE " neither repeats %s nor counts up from 0; they are not paired.",
                    granted.count.source);
    else
        for (size_t i = 0; granted.ids.count && i < devices.count; i++)
            if (!devices.at[i].slice) /* the scheduler's number for a slice is no card's */
                devices.at[i].physical = granted.ids.at[i];
}

static void read_visible(struct cs_in_job *job, const char *list, struct cs_gpu_grant granted,
                         struct cs_allocation *allocation)
{
    const char *invalid;
    allocation->devices = cs_devices_parse(job->arena, list, &invalid);
    if (invalid)
        cs_job_note(job, VISIBLE " ends at '%s', which names no device.", invalid);
    if (granted.count.source && !granted.count.job_wide)
        pair(job, granted, allocation->devices);
    if (!granted.ids.count)
        allocation->gpus =
            (struct cs_grant){.amount = (int64_t)allocation->devices.count, .source = VISIBLE};
    CS_EACH (device, allocation->devices)
        if (device->slice)
            cs_job_note(job, "A MIG slice counts as a GPU here, but is only part of a card.");
}

void cs_devices_settle(struct cs_in_job *job, struct cs_gpu_grant granted,
                       struct cs_allocation *allocation)
{
    const char *list = getenv(VISIBLE);
    cs_names_add_once(job->arena, &job->variables, VISIBLE);
    allocation->gpus = granted.count;
    allocation->physical_ids = granted.ids;
    allocation->devices_known = list || granted.ids.count;
    if (list) {
        read_visible(job, list, granted, allocation);
    } else if (granted.ids.count) {
        CS_EACH (id, granted.ids)
            *CS_PUSH(job->arena, allocation->devices) =
                (struct cs_device){.index = CS_UNKNOWN, .physical = *id};
        cs_job_note(job, "The job's own numbers for its cards are not known, and its programs may "
                         "see other jobs' cards too.");
    }
    if (allocation->gpus.job_wide)
        cs_job_note(job, "%s counts the GPUs of the whole job, not of this host.",
                    allocation->gpus.source);
    if (allocation->backend && allocation->gpus.amount > 0)
        cs_job_note(job, "CPU-only work should drop the GPU request: with it, no more jobs run at "
                         "once than there are cards.");
}
