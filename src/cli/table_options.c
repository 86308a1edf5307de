/* The options that choose and order the rows and columns of a table. */
#include "clusterstat/base/text.h"
#include "clusterstat/model/words.h"
#include "clusterstat/report/life.h"
#include "modes.h"

static struct cs_names words_of(struct cs_arena *arena, struct cs_names values)
{
    return cs_names_split(arena, cs_names_join(arena, values, ","), ", ");
}

static struct cs_sort_key sort_key_of(const struct cs_table_kind *kind, const char *word,
                                      struct cs_error *error)
{
    bool descending = *word == '-';
    return (struct cs_sort_key){cs_column_find(kind, word + (descending || *word == '+'), error),
                                descending};
}

static int check_names(const struct cs_cli *cli, const struct cs_table_kind *kind,
                       struct cs_error *error)
{
    struct cs_names columns = words_of(cli->arena, cli->options.columns);
    struct cs_names sort = words_of(cli->arena, cli->options.sort);
    struct cs_names statuses = words_of(cli->arena, cli->options.statuses);
    if (cli->options.columns.count && !columns.count)
        return cs_fail(error, "--columns names no column");
    CS_EACH (name, columns)
        if (!cs_equal(*name, "help") && !cs_column_find(kind, *name, error))
            return cs_error_prefix(error, "--columns");
    CS_EACH (name, sort)
        if (!sort_key_of(kind, *name, error).column)
            return cs_error_prefix(error, "--sort");
    CS_EACH (name, statuses)
        if (cs_check_status(cli->arena, kind, *name, error) < 0)
            return -1;
    return 0;
}

int cs_table_options_check(const struct cs_cli *cli, struct cs_error *error)
{
    const struct cs_options *options = &cli->options;
    const struct cs_option *mode = options->mode;
    const struct cs_table_kind *kind = mode ? mode->table : NULL;
    unsigned filters = (mode ? mode->filters : 0) | (kind ? kind->filters : 0);
    const struct {
        const char *name;
        bool given, known;
    } uses[] = {
        {"user", options->users.count, filters & CS_FILTER_USER},
        {"me", options->me, filters & CS_FILTER_USER},
        {"queue", options->session.queues.count, filters & CS_FILTER_QUEUE},
        {"env", options->environments.count, filters & CS_FILTER_ENVIRONMENT},
        {"status", options->statuses.count, filters & CS_FILTER_STATUS},
        {"sort", options->sort.count, kind},
        {"columns", options->columns.count, kind},
        {"no-header", options->no_header, kind},
    };
    for (size_t i = 0; i < CS_COUNT_OF(uses); i++)
        if (uses[i].given && !uses[i].known)
            return cs_fail(error, "--%s does not apply to %s%s", uses[i].name, mode ? "--" : "",
                           mode ? mode->name : "this mode");
    return kind ? check_names(cli, kind, error) : 0;
}

bool cs_table_options_help(struct cs_cli *cli, const struct cs_table_kind *kind)
{
    if (!cs_names_has(words_of(cli->arena, cli->options.columns), "help"))
        return false;
    struct cs_page page = {.arena = cli->arena};
    /* Help needs no scheduler, but has its words where a snapshot is at hand. */
    const struct cs_cache_request stored = {.parts = CS_PART_BIT(CS_CONFIG), .stored_only = true};
    if (!cli->options.session.capture)
        cs_session_fill(cli->session, stored, &(struct cs_error){0});
    const struct cs_snapshot *snapshot = cli->session->snapshot;
    for (size_t i = 0; i < kind->column_count; i++)
        cs_page_line(&page, CS_ROLE_PLAIN, "%-18s %-16s %s", kind->columns[i].key,
                     cs_worded(cli->arena, snapshot, kind->columns[i].title),
                     cs_worded(cli->arena, snapshot, kind->columns[i].help));
    cs_print_page(cli, &page);
    return true;
}

/* A name may hold commas or blanks itself, so the value is tried whole first. */
static int resolve(struct cs_arena *arena, const char *what, struct cs_names known,
                   struct cs_names values, struct cs_names *names, struct cs_error *error)
{
    CS_EACH (value, values) {
        struct cs_names words =
            cs_names_split(arena, *value, cs_names_has(known, *value) ? "" : ",");
        CS_EACH (word, words) {
            const char *name = cs_trim(cs_format(arena, "%s", *word));
            if (!cs_names_has(known, name))
                return cs_fail(error, "no %s '%.200s'; %s", what, name,
                               cs_suggestion(arena, what, known, name));
            cs_names_add(arena, names, name);
        }
    }
    return 0;
}

static int resolve_filter(const struct cs_cli *cli, struct cs_filter *filter,
                          struct cs_error *error)
{
    struct cs_arena *arena = cli->arena;
    const struct cs_options *options = &cli->options;
    struct cs_names queues = {0}, environments = {0};
    CS_EACH (use, cli->session->occupancy->queues)
        cs_names_add(arena, &queues, use->queue->name);
    CS_EACH (environment, cli->session->occupancy->environments)
        cs_names_add(arena, &environments, environment->name);
    const struct cs_snapshot *snapshot = cli->session->snapshot;
    struct cs_names statuses = words_of(arena, options->statuses);
    CS_EACH (name, statuses)
        if (cs_filter_by_status(arena, cs_backend_find(snapshot->scheduler), options->mode->table,
                                *name, filter, error) < 0)
            return -1;
    if (resolve(arena, cs_queue_noun(snapshot), queues, options->session.queues, &filter->queues,
                error) < 0)
        return -1;
    return resolve(arena, "environment", environments, options->environments, &filter->environments,
                   error);
}

bool cs_names_everyone(struct cs_names users)
{
    return cs_names_has(users, "*") || cs_names_has(users, "all");
}

int cs_cli_load_filtered(struct cs_cli *cli, struct cs_filter *filter)
{
    const struct cs_table_kind *kind = cli->options.mode->table;
    struct cs_names users = words_of(cli->arena, cli->options.users);
    if (cli->options.me)
        cs_names_add_once(cli->arena, &users, cli->session->viewer.name);
    if (kind != &cs_history_table && cs_names_everyone(users))
        users.count = 0;
    *filter = (struct cs_filter){.users = users};
    struct cs_cache_request request = {0};
    request.needs_jobs = kind == &cs_jobs_table || kind == &cs_users_table;
    bool by_jobs = users.count && kind != &cs_history_table;
    if (by_jobs) {
        bool is_own = cs_names_has(users, cli->session->viewer.name);
        request.parts = CS_ALL_PARTS;
        request.needs_jobs = !is_own || users.count > 1;
        request.own_jobs = is_own ? CS_OWN_JOBS_ASKED : CS_OWN_JOBS_IGNORED;
    }
    int status = cs_cli_load(cli, request);
    if (status != CS_EXIT_ANSWERED)
        return status;
    if (by_jobs && !cs_snapshot_has(cli->session->snapshot, CS_JOB_LIST)) {
        cs_print_warnings(cli);
        return cs_complain(CS_EXIT_NO_DATA, "the scheduler did not list the jobs");
    }
    struct cs_error error;
    if (resolve_filter(cli, filter, &error) < 0)
        return cs_complain(CS_EXIT_USAGE, "%s", error.text);
    return CS_EXIT_ANSWERED;
}

void cs_table_options_apply(const struct cs_cli *cli, struct cs_table *table)
{
    struct cs_error unused; /* the names have been checked */
    struct cs_names sort = words_of(cli->arena, cli->options.sort);
    struct cs_names columns = words_of(cli->arena, cli->options.columns);
    for (size_t i = sort.count; i-- > 0;)
        cs_table_sort(table, sort_key_of(table->kind, sort.at[i], &unused));
    if (columns.count) {
        table->columns_chosen = true;
        table->columns.count = 0;
        CS_EACH (name, columns)
            *CS_PUSH(cli->arena, table->columns) = cs_column_find(table->kind, *name, &unused);
    }
}
