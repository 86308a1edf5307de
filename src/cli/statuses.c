/* --status, in our words or the scheduler's. */
#include <strings.h>

#include "clusterstat/base/text.h"
#include "clusterstat/report/life.h"
#include "modes.h"

static const char *names_for(const struct cs_backend *backend, const struct cs_table_kind *kind)
{
    const struct cs_state_names *names = &backend->state_names;
    if (kind == &cs_nodes_table || kind == &cs_gpus_table)
        return names->hosts;
    return kind == &cs_jobs_table      ? names->jobs
           : kind == &cs_history_table ? names->endings
           : kind == &cs_queues_table  ? names->queues
                                       : NULL;
}

/* The entry of that name, or NULL. Case decides only between entries that differ in nothing else.
 */
static const char *find(struct cs_arena *arena, const char *entries, const char *name)
{
    struct cs_names all = cs_names_split(arena, entries, ", ");
    const char *found = NULL;
    size_t length = strlen(name);
    CS_EACH (entry, all)
        if (strcspn(*entry, "=~") == length &&
            (found ? strncmp(*entry, name, length) : strncasecmp(*entry, name, length)) == 0)
            found = *entry;
    return found;
}

static int refuse(struct cs_arena *arena, const struct cs_table_kind *kind, const char *name,
                  struct cs_error *error)
{
    const char *nearest = cs_nearest_name(cs_names_split(arena, kind->statuses, ", "), name);
    const char *hint = nearest ? cs_format(arena, "did you mean %s? The", nearest) : "the";
    bool is_ending = find(arena, cs_history_table.statuses, name);
    for (size_t i = 0; cs_backend_at(i); i++)
        is_ending |= find(arena, cs_backend_at(i)->state_names.endings, name) != NULL;
    if (is_ending && kind == &cs_jobs_table)
        hint = "jobs that have ended are in --show-history. Here the";
    return cs_fail(error, "--status: no status '%.60s'; %s statuses are %s", name, hint,
                   kind->statuses);
}

int cs_check_status(struct cs_arena *arena, const struct cs_table_kind *kind, const char *name,
                    struct cs_error *error)
{
    bool is_known = find(arena, kind->statuses, name);
    for (size_t i = 0; cs_backend_at(i); i++)
        is_known |= find(arena, names_for(cs_backend_at(i), kind), name) != NULL;
    return is_known ? 0 : refuse(arena, kind, name, error);
}

int cs_filter_by_status(struct cs_arena *arena, const struct cs_backend *backend,
                        const struct cs_table_kind *kind, const char *name,
                        struct cs_filter *filter, struct cs_error *error)
{
    const char *entry = find(arena, kind->statuses, name);
    if (!entry && !(entry = find(arena, names_for(backend, kind), name)))
        return refuse(arena, kind, name, error);
    const char *mark = strpbrk(entry, "=~");
    struct cs_names meanings = cs_names_split(arena, mark ? mark + 1 : entry, "|");
    if (mark && *mark == '~')
        return cs_fail(error, "--status: no status means just what %s's '%s' does; try --status %s",
                       backend->title, name, cs_names_join(arena, meanings, ","));
    CS_EACH (meaning, meanings) {
        const char *ours = find(arena, kind->statuses, *meaning);
        cs_names_add(arena, ours ? &filter->statuses : &filter->scheduler_states,
                     ours ? ours : *meaning);
    }
    return 0;
}
