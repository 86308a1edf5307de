/* Accounting files that the lab cannot write: other releases', long ones and damaged ones. */
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>

#include "backend/sge/history.h"
#include "lab.h"

TestSuite(sge_history, .init = sge_lab_on_master, .fini = sge_lab_free);

#define T0 1798220000

struct record {
    const char *owner, *times, *ending, *category, *pe_task, *more;
    int number, slots;
    double cpu;
};

/* As accounting(5) orders the fields. Every run takes 100 s, with a `maxvmem` of 2G. */
static const char *line(struct record r)
{
    return cs_format(sge_lab->arena,
                     "serial.q:node001.hpc.example.org:users:%s:job:%d:sge:0:%s:%s:100:7.0:1.0:"
                     "1000.0:0:0:0:0:0:0:0:0:0:0:0:0:0:0:NONE:dept:%s:%d:0:%f:0:0:%s:0:%s:"
                     "2147483648.0:0:0%s\n",
                     r.owner ? r.owner : "alice", r.number ? r.number : 900,
                     r.times ? r.times : "1798220000:1798220010:1798220110",
                     r.ending ? r.ending : "0:0", r.slots ? "smp.pe" : "NONE", CS_MAX(r.slots, 1),
                     r.cpu, r.category ? r.category : "-l h_rt=600", r.pe_task ? r.pe_task : "NONE",
                     r.more ? r.more : "");
}
#define LINE(...) line((struct record){__VA_ARGS__})
#define BOTH(newer, older) cs_format(sge_lab->arena, "%s%s", newer, older)

static struct cs_life life_in(const char *query, const char *records)
{
    fixture_remove(sge_lab, "sge.job-accounting");
    fixture_set(sge_lab, query, 0, records, NULL);
    struct cs_collection collection = {.snapshot = fixture_collect(sge_lab, &cs_sge, CS_ALL_PARTS),
                                       .source = fixture_source(sge_lab),
                                       .scratch = sge_lab->arena};
    struct cs_life_reading reading = {0};
    struct cs_error error;
    cr_assert_eq(sge_life_ops.read_jobs(&collection, cs_names_split(sge_lab->arena, "900", " "),
                                        CS_LIFE_USE, sge_lab->arena, &reading, &error),
                 0, "%s", error.text);
    cr_assert_eq(reading.lives.count, 1);
    return *reading.lives.at;
}

static struct cs_life life_of(const char *records)
{
    return life_in("sge.job-accounting", records);
}

static const char *const univa_more = ":NONE:bob@login:1048576:0:login:/work:qsub -v KEY=x:100:0";

Test(sge_history, univa_has_milliseconds_and_names_who_deleted)
{
    struct cs_life life =
        life_of(LINE(.times = "1798220000123:1798220010123:1798220110123", .ending = "100:137",
                     .category = "-l m_mem_free=4G", .more = univa_more));
    cr_assert_eq(life.ended, T0 + 110);
    cr_assert_eq(life.ending, CS_ENDED_CANCELLED);
    cr_assert_str_eq(life.cancelled_by, "bob");
    cr_assert_str_eq(life.directory, "/work");
    cr_assert(life.used.memory == CS_MIB && !life.memory_is_virtual);
}

static const char json_record[] =
    "{\"job_number\":900,\"task_number\":0,\"start_time\":1798220010000001,"
    "\"end_time\":1798220110000001,\"owner\":\"alice\",\"qname\":\"serial.q\",\"hostname\":\"n1\","
    "\"slots\":1,\"job_name\":\"job\",\"submission_time\":1798220000000001,"
    "\"submit_cmd_line\":\"qsub -v KEY=x\",\"pe_taskid\":\"NONE\",\"category\":\"-l h_rt=100\","
    "\"failed\":100,\"exit_status\":137,\"deleted_by\":\"execd@n1\",\"usage\":{\"rusage\":"
    "{\"ru_wallclock\":100,\"ru_utime\":1.0,\"ru_stime\":0.5,\"ru_maxrss\":10},"
    "\"eusage\":{\"cpu\":42.5,\"maxvmem\":9000000.0,\"maxrss\":5000000.0}}}\n";

Test(sge_history, open_cluster_scheduler_writes_json)
{
    struct cs_life life = life_in("sge.job-accounting.jsonl", json_record);
    cr_assert(life.submitted == T0 && life.ended == T0 + 110);
    cr_assert(life.ending == CS_ENDED_TIMEOUT && life.ending_inferred && !life.cancelled_by);
    cr_assert_float_eq(life.used.cpu_seconds, 42.5, 1e-9);
    cr_assert_eq(life.used.memory, 5000000);
}

Test(sge_history, no_command_line_is_kept)
{
    const char *const records[] = {json_record, LINE(.times = "0:0:0", .more = univa_more)};
    for (size_t i = 0; i < CS_COUNT_OF(records); i++) {
        struct sge_run run;
        const char *kept = sge_read_run(sge_lab->arena, cs_copy(sge_lab->arena, records[i]), &run);
        cr_assert(kept && strstr(kept, "alice") && !strstr(kept, "KEY"));
    }
}

Test(sge_history, a_colon_in_a_request_moves_no_field)
{
    struct cs_life life = life_of(LINE(.category = "-l os=a:b:c,h_vmem=4G -soft -l h_rt=5"));
    cr_assert(life.requested.memory == 4 * CS_GIB && life.used.memory == 2 * CS_GIB);
    cr_assert_eq(life.requested.seconds, CS_UNKNOWN);
}

Test(sge_history, an_earlier_job_of_the_same_number_is_no_earlier_run)
{
    struct cs_life life = life_of(
        BOTH(LINE(.cpu = 5), LINE(.times = "1700000000:1700000010:1700000110", .ending = "25:99")));
    cr_assert(life.submitted == T0 && life.requeues == 0);
}

Test(sge_history, a_requeue_without_a_later_run_is_no_ending)
{
    cr_assert_eq(life_of(LINE(.ending = "25:99")).ending, CS_ENDED_UNKNOWN);
}

Test(sge_history, the_tasks_of_a_pe_add_up)
{
    struct cs_life life = life_of(
        BOTH(LINE(.slots = 4, .cpu = 10), LINE(.slots = 4, .cpu = 90, .pe_task = "1.node002")));
    cr_assert_float_eq(life.used.cpu_seconds, 100, 1e-9);
    cr_assert_eq(life.used.memory, 4 * CS_GIB);
}

Test(sge_history, reserved_usage_is_not_taken_for_use)
{
    struct cs_life life = life_of(LINE(.slots = 4, .cpu = 400));
    cr_assert_float_eq(life.used.cpu_seconds, 8, 1e-9);
    cr_assert_eq(life.used.memory, CS_UNKNOWN);
}

Test(sge_history, no_limit_is_blamed_that_the_figures_do_not_reach)
{
    cr_assert_eq(
        life_of(LINE(.ending = "37:137", .category = "-l h_rt=600,h_vmem=1G", .slots = 4)).ending,
        CS_ENDED_FAILED);
    cr_assert_eq(life_of(LINE(.ending = "100:137", .category = "-l mem_free=1G")).ending,
                 CS_ENDED_FAILED);
}

static const char *amount(struct cs_life life, enum cs_change what, int64_t total)
{
    return cs_names_join(sge_lab->arena,
                         sge_format_amount(sge_lab->arena, sge_lab_collect(), &life, what, total),
                         " ");
}

Test(sge_history, memory_is_advised_by_the_slot_and_under_its_own_name)
{
    struct cs_life by_slot = life_of(LINE(.slots = 4, .category = "-l h_vmem=4G"));
    cr_assert_str_eq(amount(by_slot, CS_CHANGE_MEMORY, 2 * CS_GIB), "-l h_vmem=512M");
    cr_assert_str_eq(amount(by_slot, CS_CHANGE_CORES, 2), "");
    struct cs_life by_host = life_of(LINE(.slots = 4, .category = "-l mem_free=4G"));
    cr_assert_str_eq(amount(by_host, CS_CHANGE_MEMORY, 2 * CS_GIB), "-l mem_free=2G");
    cr_assert_str_eq(amount(by_host, CS_CHANGE_CORES, 2), "-pe smp.pe 2");
}

/* One job a minute for 14 days, every seventh of them alice's, over many blocks. A damaged line
 * lies at each end of the file, and only the last is reached. */
Test(sge_history, a_long_file_is_read_only_as_far_as_the_window)
{
    struct cs_arena *arena = sge_lab->arena;
    cr_assert_eq(mkdir(cs_format(arena, "%s/common", sge_lab->dir), 0700), 0);
    FILE *file = fopen(cs_format(arena, "%s/common/accounting", sge_lab->dir), "w");
    cr_assert(file);
    fputs("damaged\n", file);
    for (int i = 1; i <= 20000; i++) {
        int end = T0 + 60 * i;
        fputs(LINE(.number = i, .owner = i % 7 ? "bob" : "alice",
                   .times = cs_format(arena, "%d:%d:%d", end - 110, end - 100, end)),
              file);
    }
    fprintf(file, "%600000s\ndamaged\nserial.q:half:a:alice:line", "too long");
    cr_assert_eq(fclose(file), 0);
    setenv("SGE_ROOT", sge_lab->dir, 1);
    setenv("SGE_CELL", ".", 1);

    struct cs_error error;
    struct cs_collection collection = {
        .source = cs_source_live(&(struct cs_source_options){.timeout = 600}, &error),
        .snapshot = &(struct cs_snapshot){0},
        .scratch = arena};
    struct sge_search search = {
        .collection = &collection, .user = "alice", .since = T0 + 60 * 6001};
    struct cs_life_reading reading = {0};
    sge_search_accounting(&search, arena, &reading);
    cr_assert_eq(search.trails.count, 2000);
    cr_assert_eq(reading.warnings.count, 1);
    cr_assert(strstr(*reading.warnings.at, ": 1 line could not"), "%s", *reading.warnings.at);
    cr_assert_null(strstr(cs_source_wait(collection.source, "sge.user-accounting")->out, "bob"));
    cs_source_free(collection.source);
}
