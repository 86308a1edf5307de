/* From commands' output to the model: the steps that all backends share. */
#include "clusterstat/backend/shared.h"

int cs_check_last_line(const struct cs_answer *answer, struct cs_error *error)
{
    if (answer->out_length && answer->out[answer->out_length - 1] != '\n')
        return cs_fail(error, "%s: the output is cut off", answer->command);
    return 0;
}

int cs_check_whole(const struct cs_answer *answer, struct cs_error *error)
{
    return cs_answer_check(answer, error) < 0 ? -1 : cs_check_last_line(answer, error);
}

char *cs_whole_output(struct cs_arena *arena, const struct cs_answer *answer,
                      struct cs_error *error)
{
    if (cs_check_whole(answer, error) < 0)
        return NULL;
    return cs_copy_n(arena, answer->out, answer->out_length);
}

int64_t cs_read_local_time(struct cs_source *source, const char *text)
{
    static const char separators[] = "--T::";
    int parts[sizeof separators];
    for (size_t i = 0; i < CS_COUNT_OF(parts); i++) {
        int64_t number;
        if (!cs_scan_integer(&text, 9999, &number) ||
            (separators[i] && !cs_scan_char(&text, separators[i])))
            return 0;
        parts[i] = (int)number;
    }
    return cs_source_local_time(source, parts[0], parts[1], parts[2], parts[3], parts[4], parts[5]);
}

double cs_read_decimal(const char *text, int64_t parts)
{
    int64_t count;
    return cs_parse_size(text, parts, &count) ? (double)count / (double)parts : -1;
}

void cs_add_rule(struct cs_arena *arena, struct cs_rules *rules, const char *label, bool deny,
                 enum cs_principal_kind kind, struct cs_names names)
{
    struct cs_rule *rule = CS_PUSH(arena, *rules);
    rule->label = cs_intern(arena, label);
    rule->deny = deny;
    CS_EACH (name, names)
        *CS_PUSH(arena, rule->who) = (struct cs_principal){kind, cs_intern(arena, *name)};
}

void cs_request_unshare(struct cs_arena *arena, struct cs_request *request)
{
    const struct cs_request shared = *request;
    memset(&request->needs, 0, sizeof request->needs);
    request->unevaluated = (struct cs_names){0};
    CS_EACH (need, shared.needs)
        *CS_PUSH(arena, request->needs) = *need;
    CS_EACH (text, shared.unevaluated)
        cs_names_add(arena, &request->unevaluated, *text);
}

void cs_set_hint(struct cs_job_detail *detail, struct cs_reason reason)
{
    detail->hint =
        (struct cs_blocker){.kind = reason.kind, .verdict = reason.verdict, .text = reason.text};
    detail->hint_is_proof = reason.is_proof;
}

void cs_add_submission(struct cs_arena *arena, struct cs_submissions *list,
                       const struct cs_life *life, const char *gpu_type)
{
    int64_t began = life->started ? life->started : life->eligible;
    if (!began || began > life->ended || !life->user || !life->queue || life->requested.cores <= 0)
        return;
    *CS_PUSH_MOVING(arena, *list) = (struct cs_submission){
        .id = cs_copy(arena, life->id),
        .user = cs_intern(arena, life->user),
        .queue = cs_intern(arena, life->queue),
        .gpu_type = cs_intern(arena, gpu_type),
        .cores = CS_MIN(life->requested.cores, CS_MAX_COUNT),
        .nodes = life->requested.nodes,
        .gpus = life->requested.gpus,
        .memory = life->requested.memory,
        .seconds = life->requested.seconds,
        .eligible = CS_MIN(life->eligible, began), /* a node's clock may be behind */
        .started = life->started,
        .ended = life->ended,
    };
}
