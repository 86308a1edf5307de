/* Has the backend shape a request for each queue, and the matcher judge those. */
#include "fits.h"

#include "clusterstat/base/text.h"

enum {
    MOST_DESTINATIONS = 500 /* that are shaped for one routing queue, however its routes branch */
};

static struct cs_fit shaped_for(const struct cs_question *question,
                                const struct cs_request *request, bool is_spec, const char *queue)
{
    struct cs_arena *arena = question->arena;
    const struct cs_queue_use *use = cs_occupancy_queue(question->occupancy, queue);
    struct cs_request *copy = CS_NEW(arena, struct cs_request, 1);
    struct cs_fit fit = {.queue = queue, .request = copy};
    *copy = *request;
    if (use)
        fit.submit = question->job_ops->shape(arena, question->occupancy->snapshot, use->queue,
                                              is_spec, copy);
    copy->queues = (struct cs_names){0};
    cs_names_add(arena, &copy->queues, queue);
    /* What a spec's routing queue could not evaluate, its destinations cannot either. */
    if (question->is_spec && !is_spec)
        CS_EACH (text, request->unevaluated)
            cs_names_add_once(arena, &copy->unevaluated, *text);
    return fit;
}

/* The routing queues that a job has come through, none of which it enters again. */
struct path {
    const char *queue;
    const struct path *from;
};

static void add_destinations(const struct cs_question *question, struct cs_fit *fit,
                             const struct path *from, size_t *shaped)
{
    const struct cs_queue_use *use = cs_occupancy_queue(question->occupancy, fit->queue);
    if (!use || fit->request->refusal)
        return;
    const struct path path = {fit->queue, from};
    CS_EACH (name, use->queue->routes_to) {
        const struct path *passed = &path;
        while (passed && !cs_equal(passed->queue, *name))
            passed = passed->from;
        if (passed)
            continue;
        struct cs_fit *next = CS_PUSH(question->arena, fit->destinations);
        if (++*shaped > MOST_DESTINATIONS) {
            next->queue = "a further queue";
            return;
        }
        *next = shaped_for(question, fit->request, false, *name);
        add_destinations(question, next, &path, shaped);
    }
}

struct cs_fit *cs_add_fit(const struct cs_question *question, struct cs_fits *fits,
                          const struct cs_request *request, const char *queue)
{
    struct cs_fit *fit = CS_PUSH(question->arena, *fits);
    *fit = shaped_for(question, request, question->is_spec, queue);
    add_destinations(question, fit, NULL, &(size_t){0});
    return fit;
}

struct cs_names cs_options_under(const struct cs_question *question, const char *queue,
                                 const char *account, const char *qos)
{
    struct cs_request request = *question->request;
    request.account = account;
    request.qos = qos;
    return cs_add_fit(question, &(struct cs_fits){0}, &request, queue)->submit;
}

void cs_judge_fits(const struct cs_question *question, struct cs_fits fits)
{
    struct cs_map shaped = {0};
    if (!fits.count)
        return;
    CS_EACH (fit, fits)
        cs_map_put(question->arena, &shaped, fit->queue, fit->request);
    cs_fit_all(question->matcher, fits);
    CS_EACH (fit, fits)
        if (fit->request != cs_map_get(&shaped, fit->queue))
            fit->submit =
                cs_options_under(question, fit->queue, fit->request->account, fit->request->qos);
}

struct cs_fit cs_fit_nowhere(struct cs_arena *arena, enum cs_verdict verdict, const char *text)
{
    struct cs_fit fit = {0};
    cs_fit_overrule(arena, &fit, verdict, text);
    return fit;
}
