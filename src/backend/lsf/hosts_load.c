/* What hosts have beside slots: their load and free memory from bhosts -l, and counted resources,
 * such as licences, from bhosts -s. */
#include <string.h>

#include "lsf.h"

const char *lsf_host_term(struct cs_arena *arena, const struct cs_host *host, const char *name)
{
    size_t length = strlen(name);
    for (const char *at = host->terms; at && (at = strchr(at, ' '));)
        if (strncmp(++at, name, length) == 0 && at[length] == '=')
            return cs_before(arena, at + length + 1, " ");
    return NULL;
}

/* The totals are what the scheduler goes by: the load, less what jobs have reserved. */
static void read_totals(struct cs_collection *collection, struct cs_host *host, char *names,
                        char *values)
{
    struct cs_arena *scratch = collection->scratch;
    struct cs_names terms = {0};
    cs_names_add(scratch, &terms, host->terms ? host->terms : "");
    cs_next_word(&values);
    for (const char *name, *value;
         (name = cs_next_word(&names)) && (value = cs_next_word(&values));) {
        value += *value == '*'; /* past its threshold */
        /* Older releases have dozens of indices for each GPU. */
        if (cs_equal(value, "-") || cs_starts_with(name, "gpu_"))
            continue;
        cs_names_add(scratch, &terms, cs_format(scratch, "%s=%s", name, value));
        int64_t free = cs_equal(name, "mem") ? lsf_rounded_size(value, &host->free_rounding) : -1;
        /* It may have been rounded up. None at all would close the host, which still takes jobs
         * that reserve no memory. */
        if (free >= 0)
            host->memory_free = CS_MAX(free - host->free_rounding / 2, 1);
    }
    host->terms = cs_names_join(collection->snapshot->info[CS_HOSTS].arena, terms, " ");
}

void lsf_read_loads(struct cs_collection *collection, const struct cs_map *hosts)
{
    const struct cs_answer *answer = lsf_ask_optional(collection, LSF_LOADS);
    struct cs_error why;
    char *text = cs_whole_output(collection->scratch, answer, &why);
    if (!text && !lsf_is_unavailable(answer))
        cs_part_lacks(collection->snapshot, CS_HOSTS, "the hosts' free memory and load", why.text);
    struct cs_host *host = NULL;
    for (char *line, *above = NULL; text && (line = cs_next_line(&text)); above = line)
        if (cs_starts_with(line, "HOST "))
            host = cs_map_get(hosts, cs_trim(line + strlen("HOST ")));
        else if (host && cs_starts_with(line, LSF_TOTALS))
            read_totals(collection, host, above, line);
}

/* One that several hosts share, but not all, counts for each as if it were its own. */
static void add_resource(struct cs_collection *collection, const struct cs_map *hosts,
                         struct cs_names row)
{
    struct cs_arena *arena = collection->snapshot->info[CS_HOSTS].arena;
    struct cs_hosts_part *part = &collection->snapshot->hosts;
    if (row.count <= 3)
        return;
    double left = cs_read_decimal(row.at[1], 1);
    if (left < 0) /* a text, or not reported */
        return;
    const struct cs_resource resource = {.name = cs_intern(arena, row.at[0]),
                                         .total = CS_UNKNOWN,
                                         .left = CS_MIN((int64_t)left, CS_MAX_COUNT)};
    const struct cs_names location = {row.at + 3, row.count - 3};
    size_t known = 0;
    CS_EACH (name, location)
        known += cs_map_get(hosts, *name) != NULL;
    if (cs_equal(location.at[0], "ALL") || known >= part->hosts.count) {
        *CS_PUSH(arena, part->resources) = resource;
        return;
    }
    CS_EACH (name, location) {
        struct cs_host *host = cs_map_get(hosts, *name);
        if (host)
            *CS_PUSH(arena, host->resources) = resource;
    }
}

/* "RESOURCE TOTAL RESERVED LOCATION", where TOTAL is what is left, and LOCATION runs on. */
void lsf_read_counted(struct cs_collection *collection, const struct cs_map *hosts)
{
    const struct cs_answer *answer = lsf_ask_optional(collection, LSF_COUNTED);
    struct lsf_table table;
    struct cs_error why;
    if (lsf_table_open(collection->scratch, answer, "RESOURCE TOTAL LOCATION", &table, &why) < 0) {
        if (!lsf_is_unavailable(answer) && !lsf_has_none(answer, "resource"))
            cs_part_lacks(collection->snapshot, CS_HOSTS, "shared resources", why.text);
        return;
    }
    struct cs_names row = {0};
    for (char *line; (line = lsf_next_line(&table));) {
        if (*line != ' ') {
            add_resource(collection, hosts, row);
            row = (struct cs_names){0};
        }
        for (const char *word; (word = cs_next_word(&line));)
            cs_names_add(collection->scratch, &row, word);
    }
    add_resource(collection, hosts, row);
}
