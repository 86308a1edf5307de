#include "clusterstat/session/diagnosis.h"

#include "clusterstat/base/text.h"

#define REPORT_IT "record it with 'clusterstat --capture DIR' for a bug report."
#define MANUAL "clusterstat.yaml(5) lists the keys."

/* A broken file must not stop the examination, so the defaults stand in for it. A failure with the
 * defaults too comes from an option. */
static int prepare(struct cs_diagnosis *diagnosis, struct cs_error *error)
{
    struct cs_session *session = diagnosis->session;
    const struct cs_session untouched = *session;
    if (cs_session_prepare(session, error) == 0)
        return 0;
    diagnosis->broken_settings = cs_intern(session->arena, error->text);
    cs_source_free(session->replay);
    *session = untouched;
    session->options.config = "/dev/null";
    if (cs_session_prepare(session, error) < 0)
        return -1;
    session->settings.files = (struct cs_names){0};
    return 0;
}

static void ask(struct cs_diagnosis *diagnosis, struct cs_source *source)
{
    struct cs_session *session = diagnosis->session;
    const struct cs_backend *backend = session->cache.backend;
    struct cs_error error, missing[CS_PART_COUNT] = {{""}};
    session->snapshot = cs_snapshot_new();
    if (!backend)
        backend = cs_backend_detect(source, &error);
    if (backend)
        cs_cache_lend(&session->cache, backend, diagnosis->arena, source);
    if (!backend || cs_backend_collect(backend, source, &session->cache.collect, CS_ALL_PARTS,
                                       session->snapshot, missing, &error) < 0)
        diagnosis->failure = cs_intern(diagnosis->arena, error.text);
    for (enum cs_part part = 0; !diagnosis->failure && part < CS_PART_COUNT; part++)
        if (*missing[part].text)
            diagnosis->missing[part] = cs_intern(diagnosis->arena, missing[part].text);
    cs_session_analyse(session);
}

static void list_answers(struct cs_diagnosis *diagnosis, const struct cs_source *source)
{
    const struct cs_answer *answer;
    for (size_t i = 0; (answer = cs_source_answer(source, i)); i++) {
        if (answer->is_file && answer->outcome == CS_EXITED)
            cs_names_add(diagnosis->arena, &diagnosis->scheduler_files, answer->command);
        /* What a capture does not hold was never run. */
        if (answer->is_file ||
            (cs_source_is_replay(source) && !diagnosis->failure && answer->outcome == CS_NOT_FOUND))
            continue;
        *CS_PUSH(diagnosis->arena, diagnosis->commands) = answer;
        diagnosis->seconds += answer->seconds;
        diagnosis->bytes += cs_answer_bytes(answer);
    }
}

static void add_problem(struct cs_diagnosis *diagnosis, const char *what, const char *advice)
{
    CS_EACH (problem, diagnosis->problems)
        if (cs_equal(problem->what, what))
            return;
    *CS_PUSH(diagnosis->arena, diagnosis->problems) = (struct cs_problem){what, advice};
}

static void find_hidden(struct cs_diagnosis *diagnosis)
{
    const struct cs_snapshot *snapshot = diagnosis->session->snapshot;
    long long gpus_unknown = 0;
    CS_EACH (host, snapshot->hosts.hosts)
        gpus_unknown += host->gpus_unknown;
    const struct {
        bool hidden;
        const char *what;
    } things[] = {
        {snapshot->jobs.partial, "other users' jobs, or some of them"},
        {snapshot->hosts.reservations_hidden, "reservations and coming maintenance"},
        {snapshot->config.hostgroups_hidden, "hostgroups and other configuration"},
        {snapshot->access.accounts_required && snapshot->access.accounts_hidden,
         "who belongs to which account"},
        {snapshot->access.limits_hidden, "quotas, or some of them"},
        {gpus_unknown, cs_format(diagnosis->arena, "the GPUs of %s",
                                 cs_counted(diagnosis->arena, gpus_unknown, "node"))},
    };
    for (size_t i = 0; i < CS_COUNT_OF(things); i++)
        if (things[i].hidden)
            cs_names_add(diagnosis->arena, &diagnosis->hidden, things[i].what);
}

static void judge_settings(struct cs_diagnosis *diagnosis)
{
    const struct cs_session *session = diagnosis->session;
    if (diagnosis->broken_settings)
        add_problem(diagnosis, diagnosis->broken_settings,
                    "Correct the file, or name another with --config. Until then no report runs; "
                    "this examination used the defaults.");
    CS_EACH (warning, session->settings.warnings)
        add_problem(diagnosis, *warning, "Correct or remove that line; " MANUAL);
    CS_EACH (warning, session->warnings)
        add_problem(diagnosis, *warning,
                    "Check the user's name. Access that goes by group shows as unknown.");
}

static const char *advice_on_failure(const struct cs_diagnosis *diagnosis)
{
    bool any_found = false, timed_out = false;
    CS_EACH (answer, diagnosis->commands) {
        any_found |= (*answer)->outcome != CS_NOT_FOUND;
        timed_out |= (*answer)->outcome == CS_TIMED_OUT;
    }
    if (diagnosis->session->replay)
        return "The capture holds this failure. Record another where the scheduler answers.";
    if (!any_found)
        return "Run this on a login node, load the scheduler's module, or set command_dir in the "
               "YAML file. To look around without a cluster, try 'clusterstat --demo'.";
    if (timed_out)
        return "If the scheduler is only slow, raise --timeout, or timeout in the YAML file. If "
               "its own commands hang too, tell the administrators.";
    return "Run that command yourself. If it fails too, tell the administrators; "
           "otherwise " REPORT_IT;
}

static const char *advice_on_warning(const struct cs_snapshot *snapshot, enum cs_part part)
{
    if (part == CS_CONFIG && snapshot->config.hostgroups_hidden)
        return "Ask the administrators to feed a shared cache from a host that is told "
               "everything; see doc/admins/cache.md.";
    if (snapshot->info[part].restricted)
        return "If it names a file of yours, take the option out of it. What the site keeps "
               "private, only the administrators can open.";
    return "If it lasts, " REPORT_IT;
}

static void judge_scheduler(struct cs_diagnosis *diagnosis)
{
    struct cs_session *session = diagnosis->session;
    if (diagnosis->failure) {
        add_problem(diagnosis, diagnosis->failure, advice_on_failure(diagnosis));
        return;
    }
    for (enum cs_part part = 0; part < CS_PART_COUNT; part++) {
        if (diagnosis->missing[part])
            add_problem(diagnosis,
                        cs_format(diagnosis->arena, "%s could not be read: %s", cs_part_name(part),
                                  diagnosis->missing[part]),
                        advice_on_failure(diagnosis));
        CS_EACH (warning, session->snapshot->info[part].warnings)
            add_problem(diagnosis, *warning, advice_on_warning(session->snapshot, part));
    }
    const char *privileged = cs_backend_find(session->snapshot->scheduler)->privileged_command;
    if (privileged && session->snapshot->config.queue_rules_hidden &&
        !session->snapshot->info[CS_CONFIG].incomplete)
        add_problem(diagnosis,
                    cs_format(diagnosis->arena,
                              "this host is refused %s, so hostgroups, parallel environments, "
                              "quotas and forced resources are not known",
                              privileged),
                    advice_on_warning(session->snapshot, CS_CONFIG));
    CS_EACH (warning, session->occupancy->warnings) {
        add_problem(diagnosis, *warning,
                    "Compare the YAML file with the cluster. If it is right, " REPORT_IT);
        cs_session_warn(session, "%s", *warning);
    }
}

static void judge_directory(struct cs_diagnosis *diagnosis,
                            const struct cs_cache_dir_status *directory, const char *trouble,
                            const char *advice)
{
    if (trouble)
        add_problem(diagnosis,
                    cs_format(diagnosis->arena, "cache directory %s: %s", directory->path, trouble),
                    advice);
}

static void judge_cache(struct cs_diagnosis *diagnosis)
{
    const struct cs_cache_dir_status *shared = &diagnosis->cache.shared,
                                     *own = &diagnosis->cache.own;
    judge_directory(diagnosis, shared, shared->problem,
                    "Correct cache.dir or --cache-dir, or have its owner make it with mode 755 "
                    "(fed) or 2770 (cooperative). The private cache serves meanwhile.");
    judge_directory(diagnosis, shared, diagnosis->cache.feed_trouble,
                    "Ask its owner to run this version's 'clusterstat --refresh' from a timer or, "
                    "if it is cooperative, join its group. The private cache serves meanwhile.");
    if (diagnosis->cache.feed_is_refused)
        judge_directory(diagnosis, shared,
                        cs_format(diagnosis->arena, "its feed runs on a host that is refused %s",
                                  diagnosis->cache.backend->privileged_command),
                        "Ask its owner to run 'clusterstat --refresh' on an admin host.");
    judge_directory(diagnosis, own, own->problem,
                    "Make it yours alone (chmod 700), or point XDG_CACHE_HOME at a directory that "
                    "is. Until then runs ask the scheduler each time.");
    const struct cs_cache_dir_status *const both[] = {shared, own};
    for (size_t i = 0; i < CS_COUNT_OF(both); i++)
        if (both[i]->lock_problem)
            judge_directory(
                diagnosis, both[i],
                cs_format(diagnosis->arena, "cannot lock or write (%s)", both[i]->lock_problem),
                "Put the cache on a file system that has room and locks; Lustre has "
                "them with the mount option flock or localflock.");
    for (size_t i = 0; i < CS_COUNT_OF(both); i++)
        for (enum cs_part part = 0; part < CS_PART_COUNT; part++) {
            const char *failure = both[i]->parts[part].failure;
            if (failure && !diagnosis->failure)
                judge_directory(diagnosis, both[i],
                                cs_format(diagnosis->arena, "its last refresh failed: %s", failure),
                                "It is tried again within a period, and --no-cache asks now. If "
                                "it lasts, its collector should run 'clusterstat --doctor'.");
        }
}

int cs_session_diagnose(struct cs_session *session, struct cs_diagnosis *diagnosis,
                        struct cs_error *error)
{
    *diagnosis = (struct cs_diagnosis){.session = session, .arena = session->arena};
    if (prepare(diagnosis, error) < 0)
        return -1;
    struct cs_source_options options = session->cache.source;
    options.capture_dir = session->options.capture;
    options.recording = session->capture_in_memory;
    if (!session->replay && !(session->recording = cs_source_live(&options, error)))
        return -1;
    struct cs_source *source = session->replay ? session->replay : session->recording;
    ask(diagnosis, source);
    if (cs_source_finish_capture(source, session->snapshot->scheduler, error) < 0)
        return -1;
    list_answers(diagnosis, source);
    diagnosis->borrowed = cs_source_borrowed(source);
    if (!diagnosis->failure)
        diagnosis->dry_run = cs_session_dry_run_plan(diagnosis->arena, session);
    find_hidden(diagnosis);
    judge_settings(diagnosis);
    judge_scheduler(diagnosis);
    if (!session->replay) {
        diagnosis->cache = cs_cache_inspect(&session->cache, session->arena);
        judge_cache(diagnosis);
    }
    return 0;
}
