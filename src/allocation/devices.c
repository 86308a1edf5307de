/* The job's numbering of its GPUs, kept apart from the machine's. */
#include <stdlib.h>
#include <string.h>

#include "clusterstat/base/text.h"
#include "internal.h"

/* NVIDIA's, AMD's and Intel's. Slurm sets all three alike unless it is told the maker. */
static const struct maker {
    const char *variable;
    bool empty_is_unset;
    bool has_tiles; /* "1.0" is tile 0 of card 1 */
} makers[] = {
    {.variable = "CUDA_VISIBLE_DEVICES"},
    {.variable = "ROCR_VISIBLE_DEVICES"},
    {.variable = "ZE_AFFINITY_MASK", .empty_is_unset = true, .has_tiles = true},
};

/* What one maker's variable lists. */
struct visible {
    const char *variable; /* NULL if it is not set */
    struct cs_devices devices;
    const char *invalid; /* the token that ended the list early, or NULL */
};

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

static bool is_tile(const char *token)
{
    size_t card = strspn(token, "0123456789");
    return card && token[card] == '.' && token[card + 1] && !token[strspn(token, "0123456789.")];
}

/* Programs see the tiles of one card as one device. */
static void add_tile(struct cs_arena *arena, struct cs_devices *devices, const char *token)
{
    CS_EACH (device, *devices)
        if (strncmp(device->token, token, strcspn(token, ".") + 1) == 0) {
            device->token = cs_format(arena, "%s,%s", device->token, token);
            return;
        }
    struct cs_device device = {(int64_t)devices->count, token, .slice = true};
    *CS_PUSH(arena, *devices) = device;
}

static struct visible parse(struct cs_arena *arena, const struct maker *maker)
{
    const char *list = getenv(maker->variable);
    if (!list || (!*list && maker->empty_is_unset))
        return (struct visible){0};
    struct visible visible = {.variable = maker->variable};
    if (cs_equal(list, "NoDevFiles"))
        return visible;
    char *rest = cs_copy(arena, list);
    while (rest && *rest) {
        const char *token = cs_trim(strsep(&rest, ","));
        if (maker->has_tiles && is_tile(token)) {
            add_tile(arena, &visible.devices, token);
            continue;
        }
        struct cs_device device = {(int64_t)visible.devices.count, token,
                                   .slice = is_uuid(token, "MIG-")};
        const char *card = device.slice ? token + strlen("MIG-") : token;
        if (is_uuid(card, "GPU-"))
            device.physical = cs_copy_n(arena, card, strcspn(card, "/"));
        if (!device.slice && !device.physical && number_of(token) < 0) {
            visible.invalid = token;
            break;
        }
        *CS_PUSH(arena, visible.devices) = device;
    }
    return visible;
}

/* The first variable that lists a device, else the first that is set: a job with one maker's cards
 * may have another maker's variable empty. */
static struct visible find_visible(struct cs_in_job *job)
{
    struct visible found = {0};
    for (size_t i = 0; i < CS_COUNT_OF(makers); i++) {
        cs_names_add_once(job->arena, &job->variables, makers[i].variable);
        struct visible visible = parse(job->arena, &makers[i]);
        if (!found.variable || (!found.devices.count && visible.devices.count))
            found = visible;
    }
    return found;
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

static void pair(struct cs_in_job *job, struct cs_allocated_gpus granted, struct visible visible)
{
    struct cs_devices devices = visible.devices;
    if (granted.count.amount != (int64_t)devices.count)
        cs_job_note(job, "%s gives %s, but %s lists %zu; they are not paired.",
                    granted.count.source, cs_counted(job->arena, granted.count.amount, "GPU"),
                    visible.variable, devices.count);
    else if (granted.ids.count && is_rewritten(devices, granted.ids))
        cs_job_note(job, "%s neither repeats %s nor counts up from 0; they are not paired.",
                    visible.variable, granted.count.source);
    else
        for (size_t i = 0; granted.ids.count && i < devices.count; i++)
            if (!devices.at[i].slice) /* the scheduler's number for a slice is no card's */
                devices.at[i].physical = granted.ids.at[i];
}

static void read_visible(struct cs_in_job *job, struct visible visible,
                         struct cs_allocated_gpus granted, struct cs_allocation *allocation)
{
    allocation->devices = visible.devices;
    if (visible.invalid)
        cs_job_note(job, "%s ends at '%s', which names no device.", visible.variable,
                    visible.invalid);
    if (granted.count.source && !granted.count.job_wide)
        pair(job, granted, visible);
    if (!granted.ids.count)
        allocation->gpus = (struct cs_allocated){.amount = (int64_t)allocation->devices.count,
                                                 .source = visible.variable};
    CS_EACH (device, allocation->devices)
        if (device->slice)
            cs_job_note(job, "%s as a GPU here, but may be only part of a card.",
                        is_uuid(device->token, "MIG-") ? "A MIG slice counts"
                                                       : "A card's tiles count");
}

void cs_devices_settle(struct cs_in_job *job, struct cs_allocated_gpus granted,
                       struct cs_allocation *allocation)
{
    struct visible visible = find_visible(job);
    allocation->gpus = granted.count;
    allocation->physical_ids = granted.ids;
    allocation->devices_known = visible.variable || granted.ids.count;
    if (visible.variable) {
        read_visible(job, visible, granted, allocation);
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
    bool hides_all = visible.variable && !visible.devices.count && !visible.invalid;
    if (hides_all && granted.count.amount > 0 && !granted.count.job_wide)
        cs_job_note(job, "Its programs see no GPU. CPU-only work should drop the GPU request: with "
                         "it, no more jobs run at once than there are cards.");
}
