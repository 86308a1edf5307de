#include <stdlib.h>

#include "backend/slurm/jobs.h"
#include "small_site.h"
#include "support/unit.h"

TestSuite(slurm_submit, .init = small_site, .fini = end_site);

static struct cs_script script;
static struct cs_submitter submitter;
static struct cs_error error;

/* Semicolons end the lines. NULL if they are refused. */
static struct cs_request *read_lines(const char *text)
{
    struct cs_directives directives = {0};
    struct cs_names lines = cs_names_split(site->arena, text, ";");
    for (size_t i = 0; i < lines.count; i++)
        *CS_PUSH(site->arena, directives) =
            (struct cs_directive){.line = i + 1, .words = test_names(lines.at[i])};
    script = (struct cs_script){.submitter = submitter, .request = cs_request_new(site->arena)};
    return slurm_read_directives(site->arena, collect(), directives, &script, &error) < 0
               ? NULL
               : script.request;
}

static struct cs_names shape(struct cs_request *request, bool is_spec)
{
    const struct cs_snapshot *snapshot = collect();
    return slurm_shape(site->arena, snapshot, snapshot->hosts.queues.at, is_spec, request);
}

static struct cs_request *shaped(const char *text)
{
    struct cs_request *request = read_lines(text);
    cr_assert(request, "%s", error.text);
    shape(request, false);
    return request;
}

Test(slurm_submit, options_are_read_and_spelled_back)
{
    static const char *const cases[][2] = {
        {"-J x -Qn4 -c 2;--part p --ntasks=8", "--partition=p --ntasks=8 --cpus-per-task=2"},
        {"-N2 --tasks-per-node 3", "--nodes=2 --ntasks=6 --ntasks-per-node=3"},
        {"-N2-4 -n9 --mem-per-cpu=1500", "--nodes=2-4 --ntasks=9 --mem-per-cpu=1500M"},
        {"-N4 -n2 --mem=0 --exclusive", "--nodes=2 --ntasks=2 --mem=0 --exclusive"},
        {"-G 4 --gpus-per-task=2 --mem=2gb", "--ntasks=2 --mem=2G --gpus-per-task=2"},
        {"-w n[1-2] -x n7", "--nodes=2 --ntasks=2 --nodelist=n[1-2] --exclude=n7"},
        {"--gres=gpu:a100:2,fast --mem-per-gpu=8G --cpus-per-gpu=3 -L cad:2",
         "--nodes=1 --ntasks=1 --mincpus=6 --mem=16G --gres=gpu:a100:2,fast:1 --licenses=cad:2"},
        {"-n2 --gpus-per-task=1 -C a,b -A x -q y",
         "--account=x --qos=y --ntasks=2 --gpus-per-task=1 --constraint=a&b"},
    };
    for (size_t i = 0; i < CS_COUNT_OF(cases); i++) {
        const struct cs_request *request = read_lines(cases[i][0]);
        cr_assert(request, "%s", error.text);
        EXPECT_NAMES(slurm_format_request(site->arena, collect(), request), cases[i][1]);
        EXPECT_NAMES(request->unevaluated, "");
    }
}

Test(slurm_submit, times)
{
    EXPECT_NUMBER(shaped("-t 90")->time_limit, 90 * CS_MINUTE);
    EXPECT_NUMBER(shaped("-t 4:01")->time_limit, 5 * CS_MINUTE);
    EXPECT_NUMBER(shaped("-t 36:00:00")->time_limit, 36 * CS_HOUR);
    EXPECT_NUMBER(shaped("-t 2-12")->time_limit, 60 * CS_HOUR);
    EXPECT_NUMBER(shaped("-t 1-0:30")->time_limit, CS_DAY + 30 * CS_MINUTE);
    EXPECT_NUMBER(shaped("-t 0")->time_limit, CS_UNLIMITED);
}

Test(slurm_submit, a_bad_directive_is_named)
{
    static const char *const cases[][2] = {
        {"-n1;--partiton=p", "line 2: unknown option --partiton; did you mean --partition?"},
        {"--ntask=2", "ambiguous"},
        {"--memory=4G", "did you mean --mem?"},
        {"--mail-type=ALLL", "--mail-type needs"},
        {"-m bogus", "--distribution needs"},
        {"--array=5-1", "--array needs"},
        {"--segment=2", "a later release"},
        {"--mem=1.5G;--mem=1G", "line 1: --mem needs a whole size"},
        {"--mem=2GiB", "--mem needs"},
        {"--time=4h", "--time needs a time"},
        {"-t 1:2:3:4:5", "--time needs a time"},
        {"-N 4-2", "--nodes needs"},
        {"--mem = 4G", "'4G' is not an option"},
        {"-p", "--partition needs a value"},
        {"--hold=1", "takes no value"},
        {"--mem=1G;--mem-per-cpu=1G", "line 2: --mem and --mem-per-cpu exclude each other"},
        {"-n1;hetjob;-n x", "line 3: --ntasks needs"},
    };
    for (size_t i = 0; i < CS_COUNT_OF(cases); i++) {
        cr_expect(!read_lines(cases[i][0]), "%s", cases[i][0]);
        EXPECT_CONTAINS(error.text, cases[i][1]);
    }
}

Test(slurm_submit, what_a_request_cannot_hold_is_named)
{
    EXPECT_NAMES(shaped("-n2 --contiguous --hint=nomultithread -C a*2")->conditions,
                 "--constraint=a*2 --contiguous");
    EXPECT_NUMBER(shaped("-n2;hetjob;-n4")->tasks, 2);
    EXPECT_CONTAINS(script.request->conditions.at[0], "heterogeneous");
    EXPECT_NUMBER(shaped("--container-image x.sqsh -n3")->tasks, 3);
    EXPECT_CONTAINS(script.request->caveats.at[0], "--container-image");
    EXPECT_TEXT(shaped("-C a|b&c")->features, "(a|b)&c");
    shaped("-n4 -c2 --mem-per-cpu=16G");
    EXPECT_CONTAINS(script.notes.at[0], "8 CPUs: 128G");
}

Test(slurm_submit, a_partition_sets_defaults_before_the_cluster)
{
    cr_expect(shaped("-n1")->memory == 2000 * CS_MIB && script.request->memory_per == CS_PER_CORE);
    set_partition("DefMemPerNode=512 JobDefaults=DefCpuPerGPU=3,DefMemPerGPU=1024");
    cr_expect(shaped("-n1")->memory == 512 * CS_MIB && script.request->memory_per == CS_PER_NODE);
    cr_expect(shaped("--gres=gpu:2")->memory == 2 * CS_GIB && script.request->cores_per_node == 6);
    set_partition("OverSubscribe=EXCLUSIVE MinNodes=2");
    cr_expect(shaped("-n4")->exclusive && script.request->nodes == 2);
    set_setting("DefMemPerCPU", "UNLIMITED");
    EXPECT_NUMBER(shaped("-n1")->memory, CS_UNLIMITED);
}

Test(slurm_submit, memory_over_the_most_per_cpu_takes_more_cpus)
{
    set_setting("MaxMemPerNode", "4096");
    EXPECT_NUMBER(collect()->hosts.queues.at->max_node_memory, 4 * CS_GIB);
    set_partition("MaxMemPerCPU=1024");
    EXPECT_NUMBER(collect()->hosts.queues.at->max_node_memory, 0);
    EXPECT_NUMBER(shaped("--mem=4500")->cores_per_node, 5);
    cr_expect(shaped("-c2 --mem-per-cpu=3G")->cores_per_task == 6 &&
              script.request->memory == CS_GIB);
}

Test(slurm_submit, a_spec_is_put_into_slurms_terms)
{
    struct cs_request *request = cs_request_new(site->arena);
    request->pe = "smp";
    request->time_limit = CS_DAY + 1;
    *CS_PUSH(site->arena, request->needs) =
        (struct cs_need){.name = "scratch", .text = "ssd:2", .amount = CS_UNKNOWN};
    EXPECT_NAMES(shape(request, true),
                 "--partition=p --nodes=1 --ntasks=1 --gres=scratch:ssd:2 --time=1-00:01:00");
    EXPECT_TEXT(request->needs.at->name, "scratch:ssd");
    EXPECT_NAMES(request->unevaluated, "pe=smp");
}

Test(slurm_submit, only_the_callers_variables_override_a_script)
{
    setenv("SBATCH_QOS", "long", 1);
    setenv("SBATCH_MEM_PER_NODE", "8G", 1);
    EXPECT_TEXT(shaped("-q short")->qos, "short");
    submitter.is_local = true;
    EXPECT_TEXT(shaped("-q short")->qos, "short");
    EXPECT_CONTAINS(script.notes.at[1], "SBATCH_QOS");
    submitter.is_caller = true;
    EXPECT_TEXT(shaped("-q short")->qos, "long");
    EXPECT_NUMBER(shaped("--mem=1G")->memory, 8 * CS_GIB);
    EXPECT_NUMBER(shaped("--mem-per-cpu=1G")->memory, CS_GIB);
}

Test(slurm_submit, older_releases_need_the_log_directory)
{
    submitter = (struct cs_submitter){.user = "alice", .is_caller = true};
    cr_expect(!shaped("-o /dev/no-logs/%j.out")->refusal);
    set_setting("SLURM_VERSION", "22.05.8");
    EXPECT_CONTAINS(shaped("-o /dev/no-logs/%j.out")->refusal, "/dev/no-logs does not exist");
    EXPECT_CONTAINS(shaped("-D /dev -e %u-logs/e")->refusal, "/dev/alice-logs");
    cr_expect(!shaped("-o /dev/%a/out")->refusal);
    cr_expect(!shaped("-o /only-on-nodes/out")->refusal && script.request->caveats.count == 1);
}

Test(slurm_submit, switches_that_are_not_connected_make_islands)
{
    set_setting("TopologyPlugin", "topology/tree");
    append("slurm.nodes", "NodeName=n2" NODE_BODY "\nNodeName=n3" NODE_BODY "\n");
    answer("slurm.topology",
           "SwitchName=a Level=0 Nodes=n1\nSwitchName=b Level=0 Nodes=n2\n"
           "SwitchName=c Level=0 Nodes=n3\nSwitchName=top Level=1 Nodes=n[1-2]\n");
    int64_t first = host_named("n1")->island;
    cr_expect(host_named("n2")->island == first && host_named("n3")->island != first);
}
