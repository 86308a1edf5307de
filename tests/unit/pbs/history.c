/* What the lab cannot show of jobs' lives: Torque, older releases, other sites' ways, and faults.
 */
#include "clusterstat/backend/life_ops.h"
#include "clusterstat/base/scan.h"
#include "server.h"

TestSuite(pbs_history, .init = server_begin, .fini = server_end);

#define RAN "job_state = F; exec_host = n1/0; "
#define DONE "job_state = C; exec_host = n1/0; "
#define MIB (INT64_C(1) << 20)

static struct cs_life_reading reading;
static struct cs_error error;

static struct cs_collection collection_now(void)
{
    struct cs_snapshot *snapshot = fixture_collect(server, &cs_pbs, CS_PART_BIT(CS_HOSTS));
    return (struct cs_collection){
        .source = fixture_source(server), .snapshot = snapshot, .scratch = server->arena};
}

static int read_ids(const char *ids)
{
    struct cs_collection collection = collection_now();
    return cs_pbs.life_ops->read_jobs(&collection, test_names(ids), CS_LIFE_USE, server->arena,
                                      &reading, &error);
}

static int read_since(const char *user, int64_t since)
{
    struct cs_collection collection = collection_now();
    return cs_pbs.life_ops->read_finished(&collection, user, since, server->arena, &reading,
                                          &error);
}

/* Moves the jobs that have been given so far into this query's answer. */
static void answer_with_jobs(const char *query)
{
    fixture_set(server, query, 0, fixture_output(server, "pbs.jobs"), NULL);
    fixture_set(server, "pbs.jobs", 0, NULL, NULL);
}

static const struct cs_life *life_of(const char *id, const char *attributes)
{
    server_job(id, attributes);
    answer_with_jobs("pbs.lives");
    cr_assert(read_ids(id) == 0, "%s", error.text);
    cr_assert(reading.lives.count == 1);
    return reading.lives.at;
}

static void be_torque(void)
{
    fixture_set(server, "pbs.version", 0, NULL, "Version: 6.1.2\n");
}

#define EXPECT_ENDING(attributes, expected, inferred)                                              \
    do {                                                                                           \
        const struct cs_life *ended = life_of("1", attributes);                                    \
        EXPECT_TEXT(cs_ending_name(ended->ending), expected);                                      \
        cr_expect(ended->ending_inferred == (inferred));                                           \
    } while (0)

Test(pbs_history, the_families_number_their_own_statuses_differently)
{
    EXPECT_ENDING(RAN "Exit_status = -10", "failed", false);
    EXPECT_ENDING(RAN "Exit_status = -14", "node_failure", false);
    EXPECT_ENDING(RAN "Exit_status = -28", "failed", false);
    EXPECT_ENDING(RAN "Exit_status = what", "unknown", false);
    EXPECT_ENDING(RAN, "unknown", false);
    EXPECT_ENDING("job_state = M", "unknown", false);
    be_torque();
    EXPECT_ENDING(DONE "exit_status = -10", "out_of_memory", false);
    EXPECT_ENDING(DONE "exit_status = -11", "timeout", false);
    EXPECT_ENDING(DONE "exit_status = 271", "failed", false);
    cr_expect(reading.lives.at->signal == 15 && reading.lives.at->exit_code == CS_UNKNOWN);
    EXPECT_ENDING("job_state = C; exit_status = 271", "cancelled", false);
}

Test(pbs_history, a_kill_at_a_limit_is_put_down_to_it)
{
#define LIMITED                                                                                    \
    RAN "Resource_List.select = 1:mem=100mb; Resource_List.walltime = 01:00:00;"                   \
        "resources_used.walltime = "
    EXPECT_ENDING(LIMITED "00:10:00; resources_used.mem = 99mb; Exit_status = 137", "out_of_memory",
                  true);
    EXPECT_ENDING(LIMITED "00:10:00; resources_used.mem = 50mb; Exit_status = 137", "failed",
                  false);
    EXPECT_ENDING(LIMITED "00:10:00; resources_used.mem = 99mb; Exit_status = 1", "failed", false);
    EXPECT_ENDING(LIMITED "01:00:09; Exit_status = 271", "timeout", true);
    EXPECT_ENDING(LIMITED "01:00:09; Exit_status = 0; substate = 91", "cancelled", false);
    cr_expect(reading.lives.at->exit_code == CS_UNKNOWN);
}

Test(pbs_history, what_was_not_sampled_is_unknown)
{
    const struct cs_life *life =
        life_of("1", RAN "resources_used.walltime = 00:00:02; resources_used.mem = 4mb; "
                         "resources_used.cput = 00:00:00");
    cr_expect(life->used.seconds == 2 && life->used.memory < 0 && life->used.cpu_seconds < 0);
    life = life_of("1", RAN "resources_used.walltime = 00:01:00; resources_used.mem = 0kb; "
                            "resources_used.cput = 00:00:00");
    cr_expect(life->used.memory < 0 && life->used.cpu_seconds < 0);
}

Test(pbs_history, todays_defaults_do_not_change_what_a_job_was_given)
{
    server_set("default_chunk.mem = 2gb");
    cr_expect(life_of("1", RAN "Resource_List.select = 1:ncpus=1; Resource_List.mem = 1gb")
                  ->requested.memory == 1024 * MIB);
}

Test(pbs_history, a_job_that_waits_again_has_no_run)
{
    const struct cs_life *life = life_of(
        "1", "job_state = Q; run_count = 1; Exit_status = -20; stime = Fri Dec 25 11:00:00 2026");
    cr_expect(!life->ending && !life->started && life->exit_code == CS_UNKNOWN);
    cr_expect(life->requeues == 1 && life->requeued_for == CS_ENDED_NODE_FAILURE);
}

Test(pbs_history, a_subjob_without_a_record_never_takes_its_arrays_status)
{
#define SHOWN "job_state = X; Exit_status = 0; comment = Subjob finished; ctime = "
    cr_expect(life_of("1[2]", SHOWN "Fri Dec 25 11:00:00 2026")->ending == CS_ENDED_UNKNOWN);
    server_set("job_history_enable = True; pbs_version = 2022.1.7");
    cr_expect(life_of("1[2]", SHOWN "Fri Dec 25 11:00:00 2026")->ending == CS_ENDED_CANCELLED);
    cr_expect(life_of("1[2]", SHOWN "Tue Dec  1 11:00:00 2026")->ending == CS_ENDED_UNKNOWN);
    cr_expect(reading.lives.at->exit_code == CS_UNKNOWN);
}

Test(pbs_history, logs_are_where_the_options_put_them)
{
#define PATHS RAN "jobdir = /h; Output_Path = login:/w/a:b; Error_Path = login:/w/logs/;"
    const struct cs_life *life = life_of("1", PATHS);
    EXPECT_TEXT(life->stdout_path, "/w/a:b");
    EXPECT_TEXT(life->stderr_path, "/w/logs/1.head.ER");
    cr_expect(life->log_comes_at_end);
    life = life_of("1[2]", PATHS "Keep_Files = oe; Join_Path = eo; array_index = 2");
    EXPECT_TEXT(life->stdout_path, "/h/job.e1.2");
    cr_expect(!life->log_comes_at_end);
    EXPECT_TEXT(life_of("1", PATHS "Keep_Files = doe; Join_Path = oe")->stderr_path, "/w/a:b");
    cr_expect_null(life_of("1", PATHS "interactive = True")->stdout_path);
}

Test(pbs_history, history_is_off_by_default_and_is_then_not_asked_for)
{
    cr_assert(read_since("alice", 0) == 0);
    cr_expect(strstr(reading.no_accounting, "job_history_enable"));
    cr_expect(!reading.accounting_may_return);
}

Test(pbs_history, only_the_users_jobs_that_ended_in_the_window_are_finished)
{
    server_set("job_history_enable = True");
    server_job("1", RAN "Exit_status = 0; obittime = Fri Dec 25 10:59:59 2026");
    server_job("2[]", "job_state = B; array_indices_remaining = 3");
    server_job("2[1]", "job_state = X; exec_host = n1/0; array_index = 1; Exit_status = 1;"
                       "obittime = Fri Dec 25 11:00:00 2026");
    server_job("2[2]", "job_state = R; exec_host = n1/0; array_index = 2");
    answer_with_jobs("pbs.finished");
    fixture_set(server, "pbs.finished-ids", 0, "1.head\n2[].head\n", NULL);
    cr_assert(read_since("alice", FIXTURE_NOW - 3600) == 0 && reading.lives.count == 1);
    EXPECT_TEXT(reading.lives.at->id, "2[1]");
    cr_expect(read_since("bob", 0) == 0 && !reading.lives.count);
    fixture_set(server, "pbs.finished-ids", 0, "1.head\n2", NULL);
    cr_expect(read_since("alice", 0) < 0);
}

Test(pbs_history, a_server_that_does_not_answer_is_not_one_without_the_job)
{
    fixture_set(server, "pbs.lives", 255, NULL, "Connection refused\n");
    cr_expect(read_ids("1") < 0);
    fixture_set(server, "pbs.lives", 153, NULL, "qstat: Unknown Job Id 1.head\n");
    cr_expect(read_ids("1") == 0 && !reading.lives.count);
}

Test(pbs_history, an_old_capture_answers_from_its_job_list)
{
    server_set("job_history_enable = True");
    server_job("1", "job_state = R; exec_host = n1/0+n2/0+n1/1");
    server_job(
        "2[]",
        "job_state = B; array_indices_remaining = 3-9; array_state_count = Queued:7 Running:2");
    cr_assert(read_ids("1.head 1.elsewhere 1[] 7") == 0 && reading.lives.count == 1);
    EXPECT_TEXT(reading.lives.at->hosts, "n[1-2]");
    cr_expect(reading.no_accounting);
    cr_assert(read_ids("2 2[4]") == 0 && reading.lives.count == 2);
    cr_expect(reading.lives.at[0].state == CS_JOB_RUNNING && reading.lives.at[0].copies == 2);
    cr_expect(reading.lives.at[1].state == CS_JOB_PENDING && reading.lives.at[1].copies == 7);
}

static const char *options_for(const char *attributes, enum cs_change what, int64_t amount)
{
    const struct cs_life *life = life_of("1", attributes);
    return cs_names_join(
        server->arena,
        cs_pbs.life_ops->format_amount(server->arena, server_collect(), life, what, amount), " ");
}

Test(pbs_history, another_amount_keeps_the_rest_of_the_request)
{
#define MPI RAN "Resource_List.select = 2:ncpus=8:mpiprocs=4:mem=8gb:model=x"
    EXPECT_TEXT(options_for(MPI, CS_CHANGE_MEMORY, 2048 * MIB),
                "-l select=2:ncpus=8:mpiprocs=4:mem=1gb:model=x");
    EXPECT_TEXT(options_for(MPI, CS_CHANGE_CORES, 8),
                "-l select=2:ncpus=4:mpiprocs=4:mem=8gb:model=x");
    EXPECT_TEXT(options_for(MPI, CS_CHANGE_CORES, 2), "");
    EXPECT_TEXT(options_for(MPI "+1:ncpus=1", CS_CHANGE_MEMORY, MIB), "");
    EXPECT_TEXT(options_for(MPI, CS_CHANGE_TIME, 5400), "-l walltime=01:30:00");
    EXPECT_TEXT(options_for(RAN "Resource_List.select = 1:ncpus=2; Resource_List.place = pack",
                            CS_CHANGE_MEMORY, 3 * MIB),
                "-l mem=3mb");
    be_torque();
    EXPECT_TEXT(options_for(DONE "Resource_List.nodes = 2:ppn=2; Resource_List.pmem = 5gb",
                            CS_CHANGE_MEMORY, 4096 * MIB),
                "-l pmem=1gb");
}

static const char *options_for_tasks(void)
{
    static const int64_t indices[] = {1, 2, 3, 10, 15, 20, 99};
    struct cs_option_sets sets = cs_pbs.life_ops->format_tasks(
        server->arena, server_collect(), &(struct cs_life){0}, indices, CS_COUNT_OF(indices));
    struct cs_names texts = {0};
    CS_EACH (set, sets)
        cs_names_add(server->arena, &texts, cs_names_join(server->arena, *set, " "));
    return cs_names_join(server->arena, texts, "; ");
}

Test(pbs_history, tasks_are_named_as_qsub_takes_them)
{
    EXPECT_TEXT(options_for_tasks(), "-J 1-3; -J 10-20:5; -J 99-100:2");
    be_torque();
    EXPECT_TEXT(options_for_tasks(), "-t 1-3,10,15,20,99");
}

/* The expected figures were counted in the file with grep. */
Test(pbs_history, a_real_torques_finished_jobs)
{
    be_torque();
    char *jobs = fixture_corpus(server, "pbs/torque-leuven/qstat-f.txt");
    struct cs_names ids = {0};
    for (const char *at = jobs; (at = strstr(at, "Job Id: ")); at++)
        cs_names_add(server->arena, &ids, cs_before(server->arena, at + strlen("Job Id: "), "."));
    size_t kept = 0;
    CS_EACH (id, ids)
        if (!strchr(*id, '['))
            ids.at[kept++] = *id;
    ids.count = kept;
    fixture_set(server, "pbs.lives", 0, jobs, NULL);
    cr_assert(read_ids(cs_names_join(server->arena, ids, " ")) == 0, "%s", error.text);
    int ended[CS_ENDING_COUNT] = {0};
    CS_EACH (life, reading.lives) {
        ended[life->ending]++;
        if (!cs_equal(life->id, "50318782"))
            continue;
        cr_expect(life->requeues == 1 && life->requested.cores == 36);
        cr_expect(life->requested.memory == 36 * 5120 * MIB);
        cr_expect(life->used.memory == INT64_C(65438120) * 1024 && life->used.seconds == 345605);
        cr_expect(life->ended - life->started == 345606);
    }
    cr_expect(ended[CS_ENDED_COMPLETED] == 13 && ended[CS_ENDED_FAILED] == 9);
    cr_expect(ended[CS_ENDED_TIMEOUT] == 3 && !ended[CS_ENDED_UNKNOWN]);
}
