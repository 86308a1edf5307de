/* Limits, preemption, reservations and other settings, from Slurm's output to the verdict. The
 * verdicts are what 22.05 and 24.11 did on such sites, or follow from their manuals. */
#include "backend/slurm/jobs.h"
#include "clusterstat/match/why.h"
#include "small_site.h"
#include "support/unit.h"

#define QOS_TAIL " Account Limits=No Accounts User Limits=No Users\n"
#define HOUR_AGO "1798196400"
#define IN_HALF_AN_HOUR "1798201800"
#define IN_AN_HOUR "1798203600"
#define BEGUN " StartTime=" HOUR_AGO " EndTime=" IN_AN_HOUR " State=ACTIVE"
#define COMING " StartTime=" IN_HALF_AN_HOUR " EndTime=" IN_AN_HOUR " State=INACTIVE"

static struct cs_request *request;
static struct cs_match match;
static struct cs_occupancy *occupancy;

/* `limits` are those of the QOS q, and `row` is what sacctmgr lists after its name. */
static void set_qos(const char *limits, const char *row)
{
    answer("slurm.associations",
           cs_format(site->arena,
                     "Current Association Manager state\nAssociation Records\n"
                     "ClusterName=c Account=root UserName=\n"
                     "ClusterName=c Account=a UserName= ParentAccount=root(1)\n"
                     "ClusterName=c Account=a UserName=alice(1) DefAssoc=Yes\n"
                     "QOS Records\nQOS=q(1) %s" QOS_TAIL "QOS=low(2)" QOS_TAIL,
                     limits));
    answer("slurm.qos", cs_format(site->arena, "low|||||||\nq|%s\n", *row ? row : "||||||"));
}

/* alice asks for one core for an hour, under the QOS q. */
static void begin(void)
{
    small_site();
    set_setting("ClusterName", "c");
    set_setting("AccountingStorageType", "accounting_storage/slurmdbd");
    set_setting("AccountingStorageEnforce", "associations,limits,qos");
    set_setting("DefMemPerCPU", "100");
    answer("slurm.members", "c|a|alice||low,q|q\n");
    set_qos("", "");
    request = cs_request_new(site->arena);
    request->queues = test_names("p");
    request->time_limit = CS_HOUR;
    request->qos = "q";
}

static void end(void)
{
    cs_occupancy_free(occupancy);
    end_site();
}

TestSuite(slurm_policy, .init = begin, .fini = end);

static void analyse(void)
{
    static const struct cs_site plain;
    static const struct cs_viewer alice = {.name = "alice", .groups_known = true};
    cs_occupancy_free(occupancy);
    occupancy = cs_occupancy_new(collect(), &plain, &alice, FIXTURE_NOW);
}

/* In the best of its partitions. */
static const char *verdict(void)
{
    analyse();
    struct cs_fits fits = {0};
    CS_EACH (name, request->queues) {
        struct cs_request *copy = CS_NEW(site->arena, struct cs_request, 1);
        *copy = *request;
        slurm_shape(site->arena, occupancy->snapshot, cs_index_queue(&occupancy->index, *name),
                    false, copy);
        *CS_PUSH(site->arena, fits) = (struct cs_fit){.queue = *name, .request = copy};
    }
    cs_fit_all(cs_matcher_new(site->arena, occupancy), fits);
    match = fits.at[0].match;
    return cs_fit_verdict(match.verdict);
}

static const char *with_cores(int64_t cores)
{
    request->cores_per_task = cores;
    return verdict();
}

static const char *with_minutes(int64_t minutes)
{
    request->time_limit = minutes * CS_MINUTE;
    return verdict();
}

/* alice's job 7 under q, with an hour gone and an hour left. */
static void run(int cores, int mebibytes, const char *changes)
{
    set_node(cs_format(site->arena, "CPUAlloc=%d AllocMem=%d State=MIXED", cores, mebibytes));
    add_job(cs_format(site->arena,
                      "JobID=7;State=RUNNING;Account=a;QOS=q;NodeList=n1;StartTime=" HOUR_AGO
                      ";EndTime=" IN_AN_HOUR ";NumCPUs=%d;MinMemory=%dM;"
                      "tres-alloc=cpu=%d,mem=%dM,node=1;%s",
                      cores, mebibytes, cores, mebibytes, changes));
}

static void reserve(const char *fields)
{
    answer("slurm.reservations",
           cs_format(site->arena, "ReservationName=r %s Nodes=n1 Users=alice\n", fields));
}

Test(slurm_policy, a_job_below_the_least_never_starts)
{
    set_qos("MinTRESPJ=cpu=2", "");
    EXPECT_TEXT(with_cores(1), "never");
    EXPECT_TEXT(with_cores(2), "now");
    set_qos("MinTRESPJ=gres/gpu=1", "DenyOnLimit||||||");
    EXPECT_TEXT(verdict(), "never");
    EXPECT_CONTAINS(match.blockers.at->text, "at least 1 GPU, so it would be refused");
}

Test(slurm_policy, run_minutes_count_what_running_jobs_have_left)
{
    set_qos("GrpTRESRunMins=cpu=300(240)", "");
    run(2, 200, "");
    EXPECT_TEXT(with_cores(3), "now");
    EXPECT_TEXT(with_cores(4), "later");
    EXPECT_CONTAINS(match.blockers.at->text, "7 ends first");
    EXPECT_TEXT(with_cores(6), "never");
    set_qos("GrpTRESRunMins=cpu=300(240)", "|||||||||||||0.500000||");
    EXPECT_TEXT(with_cores(4), "now");
}

Test(slurm_policy, minutes_per_job)
{
    set_qos("MaxTRESMinsPJ=cpu=120", "");
    EXPECT_TEXT(with_cores(2), "now");
    EXPECT_TEXT(with_minutes(61), "never");
}

Test(slurm_policy, billing_is_weighed_for_new_and_running_jobs)
{
    set_partition("TRESBillingWeights=CPU=1.0,Mem=2G");
    set_qos("GrpTRES=billing=10(0)", "");
    run(1, 2048, "");
    request->memory = CS_GIB;
    EXPECT_TEXT(with_cores(3), "now"); /* 1 + 4, and 3 + 2 */
    EXPECT_TEXT(with_cores(4), "later");
    set_setting("PriorityFlags", "MAX_TRES");
    EXPECT_TEXT(with_cores(6), "now"); /* 4, and 6 */
    EXPECT_TEXT(with_cores(7), "later");
}

Test(slurm_policy, only_a_safe_budget_must_cover_a_job)
{
    set_qos("GrpTRESMins=cpu=300(100)", "");
    run(2, 200, "");
    EXPECT_TEXT(with_minutes(500), "now");
    EXPECT_CONTAINS(match.caveats.at[0], "200 CPU-minutes left");
    set_setting("AccountingStorageEnforce", "associations,limits,qos,safe");
    EXPECT_TEXT(with_minutes(80), "now");
    EXPECT_TEXT(with_minutes(81), "later");
    EXPECT_NUMBER(match.verdict, CS_WAIT);
    with_minutes(201);
    EXPECT_NUMBER(match.verdict, CS_ACTION);
}

Test(slurm_policy, a_submit_limit_counts_an_arrays_tasks_and_refuses)
{
    set_qos("", "||3||||");
    run(1, 100, "");
    request->array_tasks = 2;
    EXPECT_TEXT(verdict(), "now");
    request->array_tasks = 3;
    EXPECT_TEXT(verdict(), "never");
}

Test(slurm_policy, a_node_counts_once_however_many_jobs_it_has)
{
    set_qos("", "|||node=1|||");
    run(1, 100, "");
    run(2, 200, "JobID=8");
    EXPECT_TEXT(verdict(), "now");
}

Test(slurm_policy, hidden_jobs_leave_a_distant_limit_of_an_account_sure)
{
    set_setting("PrivateData", "jobs");
    set_setting("SchedulerType", "sched/backfill");
    set_qos("Account Limits= a={MaxJobsPA=N(1) MaxTRESPA=cpu=10(2)} b={MaxJobsPA=N(1) "
            "MaxTRESPA=cpu=10(6)}",
            "");
    EXPECT_TEXT(with_cores(4), "now");
    EXPECT_TEXT(with_cores(5), "unknown");
}

Test(slurm_policy, percentages_and_factors)
{
    set_qos("", "Relative|||cpu=50|||");
    EXPECT_TEXT(with_cores(4), "now");
    EXPECT_TEXT(with_cores(5), "never");
    set_qos("", "|||||||||||||||2.000000");
    fixture_edit(site, "slurm.associations", "DefAssoc=Yes", "DefAssoc=Yes MaxTRESPJ=cpu=3");
    EXPECT_TEXT(with_cores(6), "now");
    EXPECT_TEXT(with_cores(7), "never");
}

Test(slurm_policy, a_qos_lifts_the_partitions_time_limit)
{
    set_partition("MaxTime=30:00");
    EXPECT_TEXT(verdict(), "never");
    set_qos("", "PartitionTimeLimit||||||");
    EXPECT_TEXT(verdict(), "now");
    fixture_set(site, "slurm.qos", 1, NULL, "sacctmgr: error: Connection refused\n");
    EXPECT_TEXT(verdict(), "unknown");
}

Test(slurm_policy, a_least_time_excuses_a_long_job_unless_the_partitions_limits_are_enforced)
{
    set_partition("MaxTime=30:00");
    request->least_time = 20 * CS_MINUTE;
    EXPECT_TEXT(verdict(), "now");
    set_setting("EnforcePartLimits", "ANY");
    EXPECT_TEXT(verdict(), "never");
}

Test(slurm_policy, a_job_without_a_time_has_the_default_or_else_the_limit)
{
    request->time_limit = CS_UNKNOWN;
    reserve("Flags=MAINT" COMING);
    EXPECT_TEXT(verdict(), "later");
    set_qos("MaxWallPJ=20", "");
    EXPECT_TEXT(verdict(), "now");
    set_partition("DefaultTime=25:00");
    EXPECT_TEXT(verdict(), "never");
    set_partition("MaxTime=10:00");
    EXPECT_TEXT(verdict(), "never");
    set_qos("", "");
    EXPECT_TEXT(verdict(), "now");
    set_qos("MaxTRESMinsPJ=cpu=1000", "");
    EXPECT_TEXT(verdict(), "never");
}

Test(slurm_policy, one_partition_may_stop_a_job_that_names_several)
{
    append("slurm.partitions", "PartitionName=s MaxTime=10:00" PARTITION_BODY "\n"
                               "PartitionName=g AllowGroups=physics" PARTITION_BODY "\n");
    set_node("Partitions=p,s,g");
    request->queues = test_names("s p");
    set_setting("EnforcePartLimits", "ALL");
    EXPECT_TEXT(verdict(), "never");
    set_setting("EnforcePartLimits", "ANY");
    EXPECT_TEXT(verdict(), "now");
    request->queues = test_names("p g");
    EXPECT_TEXT(verdict(), "now");
    set_setting("SLURM_VERSION", "22.05.8");
    EXPECT_TEXT(verdict(), "never");
    set_setting("EnforcePartLimits", "NO");
    EXPECT_TEXT(verdict(), "now");
    request->queues = test_names("g p");
    EXPECT_TEXT(verdict(), "never");
    request->written = test_names(SLURM_GIVES_NODES);
    EXPECT_TEXT(verdict(), "now");
}

Test(slurm_policy, a_partitions_accounts_cover_those_below_from_23_02)
{
    set_partition("AllowAccounts=root");
    EXPECT_TEXT(verdict(), "now");
    set_setting("SLURM_VERSION", "22.05.8");
    EXPECT_TEXT(verdict(), "never");
}

Test(slurm_policy, why_names_the_qos_that_has_room)
{
    set_qos("", "|1|||||");
    run(1, 100, "");
    analyse();
    request->account = "a";
    struct cs_job_details details = {0};
    *CS_PUSH(site->arena, details.jobs) = (struct cs_job_detail){
        .asked = "9",
        .job = {.id = "9", .user = "alice", .state = CS_JOB_PENDING, .request = request}};
    const char *summary = cs_explain(site->arena, occupancy, &details, NULL).at->summary;
    EXPECT_CONTAINS(summary, "7 ends first");
    EXPECT_CONTAINS(summary, "under QOS low it would fit now");
}

/* q preempts low, whose mode, exempt time and grace time these are. */
static void set_victim(const char *columns)
{
    set_setting("PreemptType", "preempt/qos");
    set_setting("PreemptMode", "REQUEUE");
    answer("slurm.qos", cs_format(site->arena,
                                  "q||||||||||low|cluster||00:00:00|1.000000||\n"
                                  "low|||||||||||%s|1.000000||\n",
                                  columns));
}

Test(slurm_policy, preemption_by_qos_waits_for_exemption_and_grace)
{
    run(8, 800, "UserName=bob;QOS=low");
    EXPECT_TEXT(verdict(), "later");
    set_victim("cluster|00:59:00|00:00:00");
    EXPECT_TEXT(verdict(), "now");
    cr_expect(match.preempts && !match.guest_hosts.count);
    set_victim("cancel|01:10:00|00:05:00");
    EXPECT_TEXT(verdict(), "later");
    EXPECT_NUMBER(match.room_at, FIXTURE_NOW + 15 * CS_MINUTE);
}

Test(slurm_policy, a_job_under_a_preemptible_qos_is_a_guest)
{
    set_victim("cluster||00:00:00");
    request->qos = "low";
    EXPECT_TEXT(verdict(), "now");
    EXPECT_NAMES(match.guest_hosts, "n1");
}

Test(slurm_policy, a_suspended_job_keeps_its_memory)
{
    run(8, 6000, "UserName=bob;QOS=low");
    set_victim("suspend||00:05:00");
    request->memory = 2000 * CS_MIB;
    EXPECT_TEXT(verdict(), "now");
    request->memory = 2001 * CS_MIB;
    EXPECT_TEXT(verdict(), "later");
}

Test(slurm_policy, a_magnetic_reservation_draws_in_those_whom_it_admits)
{
    reserve(BEGUN);
    EXPECT_TEXT(verdict(), "later");
    reserve("Flags=MAGNETIC" BEGUN);
    EXPECT_TEXT(with_minutes(61), "now");
    EXPECT_CONTAINS(match.caveats.at[1], "may be killed");
    reserve("Flags=MAGNETIC Users=bob" BEGUN);
    EXPECT_TEXT(verdict(), "later");
}

Test(slurm_policy, a_flexible_reservation_binds_to_no_time)
{
    request->reservation = "r";
    reserve(COMING);
    EXPECT_TEXT(verdict(), "later");
    reserve("Flags=FLEX" COMING);
    EXPECT_TEXT(verdict(), "now");
}

Test(slurm_policy, a_reservation_of_cores_has_what_its_jobs_leave)
{
    request->reservation = "r";
    reserve("CoreCnt=4" BEGUN);
    run(3, 300, "Reservation=r");
    EXPECT_TEXT(with_cores(1), "now");
    EXPECT_TEXT(with_cores(2), "later");
    EXPECT_TEXT(with_cores(5), "never");
}

Test(slurm_policy, a_floating_reservation_has_not_begun_whatever_the_nodes_say)
{
    reserve("Flags=TIME_FLOAT" COMING);
    set_node("State=IDLE+RESERVED");
    EXPECT_TEXT(with_minutes(20), "now");
    EXPECT_TEXT(with_minutes(40), "later");
    request->least_time = 20 * CS_MINUTE;
    EXPECT_TEXT(verdict(), "now");
}

Test(slurm_policy, reserved_licences_are_for_the_reservations_jobs)
{
    *CS_PUSH(site->arena, request->needs) =
        (struct cs_need){.name = "cad", .text = "1", .amount = 1, .per = CS_PER_JOB};
    answer("slurm.licenses", "LicenseName=cad Total=2 Used=0 Free=2 Reserved=0\n");
    reserve("Nodes=(null) Flags=ANY_NODES Licenses=cad:2" COMING);
    EXPECT_TEXT(with_minutes(20), "now");
    EXPECT_TEXT(with_minutes(40), "later");
    answer("slurm.licenses", "LicenseName=cad Total=2 Used=0 Free=2 Reserved=2\n");
    reserve("Nodes=(null) Flags=ANY_NODES Licenses=cad:2" BEGUN);
    EXPECT_TEXT(verdict(), "later");
    request->reservation = "r";
    EXPECT_TEXT(verdict(), "now");
}

Test(slurm_policy, what_has_no_place_casts_doubt_only_if_it_is_set)
{
    set_setting("NewLimit", "(null)");
    set_setting("SchedulerParameters", "bf_continue,bf_misspelt");
    EXPECT_TEXT(verdict(), "now");
    set_qos("", "NewFlag||||||");
    EXPECT_TEXT(verdict(), "unknown");
    set_qos("", "NoDecay||||||");
    set_setting("SLURM_VERSION", "40.05.0");
    EXPECT_TEXT(verdict(), "unknown");
    set_setting("SchedulerParameters", "bf_continue");
    EXPECT_TEXT(verdict(), "now");
    set_partition("NewKey=4");
    EXPECT_TEXT(verdict(), "unknown");
    EXPECT_CONTAINS(match.blockers.at->text, "NewKey=4");
    EXPECT_TEXT(with_cores(9), "never");
}

Test(slurm_policy, labels_cast_doubt_only_beside_jobs_that_have_none)
{
    set_setting("MCSPlugin", "mcs/account");
    set_setting("MCSParameters", "enforced,select,privatedata");
    EXPECT_TEXT(verdict(), "now");
    run(2, 200, "");
    EXPECT_TEXT(verdict(), "unknown");
}

Test(slurm_policy, doubt_falls_only_on_the_jobs_that_it_bears_on)
{
    set_setting("TopologyPlugin", "topology/block");
    EXPECT_TEXT(verdict(), "now");
    request->tasks = 2;
    EXPECT_TEXT(verdict(), "unknown");
}

static void expect_no_doubt(void)
{
    const struct cs_snapshot *snapshot = collect();
    cr_assert(snapshot->hosts.queues.count);
    CS_EACH (queue, snapshot->hosts.queues) {
        struct cs_request *plain = cs_request_new(site->arena);
        plain->tasks = 4;
        slurm_apply_settings(site->arena, snapshot, queue, (struct cs_names){0}, plain);
        EXPECT_NAMES(plain->conditions, "");
    }
    cr_expect(!fixture_warns(snapshot, "billing weight"));
    end_site();
}

Test(slurm_settings, the_samples_cast_no_doubt)
{
    lab_site();
    expect_no_doubt();
    newer_lab_site();
    expect_no_doubt();
}

Test(slurm_settings, other_sites_partitions_cast_no_doubt)
{
    static const char *const sites[] = {"gcm", "kfbatch-24.05", "ood-core"};
    for (size_t i = 0; i < CS_COUNT_OF(sites); i++) {
        small_site();
        const char *name =
            cs_format(site->arena, "slurm/%s/scontrol-show-partition-o.txt", sites[i]);
        answer("slurm.partitions", cs_format(site->arena, "%s\n", fixture_corpus(site, name)));
        answer("slurm.nodes", "No nodes in the system\n");
        expect_no_doubt();
    }
}
