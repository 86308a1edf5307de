#include <string.h>

#include "lab.h"

TestSuite(sge_hosts, .init = sge_lab_on_master, .fini = sge_lab_free);

Test(sge_hosts, every_state_letter_has_its_cause)
{
    static const enum cs_cause causes[] = {
        CS_CAUSE_ADMIN, CS_CAUSE_ADMIN, CS_CAUSE_WINDOW, CS_CAUSE_LOAD,  CS_CAUSE_LOAD,
        CS_CAUSE_DOWN,  CS_CAUSE_ERROR, CS_CAUSE_DOWN,   CS_CAUSE_ADMIN, CS_CAUSE_WINDOW,
        CS_CAUSE_ADMIN, CS_CAUSE_ERROR, CS_CAUSE_DOWN,   CS_OPEN,
    };
    const struct cs_snapshot *lab = sge_lab_collect();
    for (size_t i = 0; i < CS_COUNT_OF(causes); i++) {
        const char *host = cs_format(sge_lab->arena, "old%02zu", i + 1);
        cr_expect_eq(sge_lab_instance(lab, "legacy.q", host)->cause, causes[i], "%s", host);
    }
    cr_expect(sge_lab_instance(lab, "legacy.q", "old11")->orphaned);
    cr_expect(strstr(sge_lab_instance(lab, "legacy.q", "old04")->detail, "load-threshold=1.75"));
    cr_expect_eq(sge_lab_instance(lab, "legacy.q", "old14")->slots, 0);
    cr_expect_eq(lab->hosts.hosts.count, 109);
    cr_expect_not(fixture_warns(lab, ""));
}

Test(sge_hosts, a_host_that_is_down_keeps_its_jobs_and_processors)
{
    const struct cs_host *host = fixture_host(sge_lab_collect(), "old08");
    cr_expect_eq(host->cause, CS_CAUSE_DOWN);
    cr_expect_eq(host->cores, 8);
    cr_expect_eq(host->cores_used, 4);
    cr_expect_lt(host->load, 0);
}

Test(sge_hosts, a_subordinate_instance_yields)
{
    const struct cs_snapshot *lab = sge_lab_collect();
    const struct cs_instance *instance = sge_lab_instance(lab, "parallel.q", "node001");
    cr_expect(instance->yielding && instance->cause == CS_OPEN && instance->parallel_only);
    cr_expect_eq(instance->pes.count, 7);
    struct cs_names over = cs_queue_find(&lab->hosts, "parallel.q")->yields_to;
    cr_expect(over.count == 2 && cs_names_has(over, "serial.q"));
    cr_expect_str_eq(sge_lab_join(cs_queue_find(&lab->hosts, "serial.q")->hostgroups), "@standard");
}

Test(sge_hosts, subordination_by_slots_overfills_a_host_without_a_state)
{
    const struct cs_snapshot *lab = sge_lab_collect();
    cr_expect_eq(fixture_host(lab, "pre01")->cores_used, 11);
    cr_expect_eq(sge_lab_instance(lab, "high.q", "pre01")->room, 5);
    cr_expect_str_eq(sge_lab_join(cs_queue_find(&lab->hosts, "low.q")->yields_to), "high.q");
    cr_expect_not(cs_queue_find(&lab->hosts, "high.q")->preemptible);
}

Test(sge_hosts, host_slots_exclusive_jobs_and_reservations_leave_no_room)
{
    const struct cs_snapshot *lab = sge_lab_collect();
    cr_expect_eq(sge_lab_instance(lab, "short.q", "gen02")->room, 0);
    cr_expect_eq(sge_lab_instance(lab, "long.q", "gen03")->room, 0);
    cr_expect_eq(fixture_host(lab, "gen03")->cause, CS_CAUSE_EXCLUSIVE);
    cr_expect_eq(sge_lab_instance(lab, "short.q", "gen07")->room, 0);
    cr_expect_eq(fixture_host(lab, "gen07")->cores_reserved, 12);
    cr_expect_eq(sge_lab_instance(lab, "short.q", "gen08")->room, 16);
}

Test(sge_hosts, a_job_beside_a_reservation_is_not_taken_for_one_of_its_own)
{
    fixture_edit_after(sge_lab, "sge.queues", "long.q@gen07", "<slots_resv>16", "<slots_resv>8");
    cr_expect_eq(sge_lab_instance(sge_lab_collect(), "long.q", "gen07")->room, 16 - 8 - 4);
}

Test(sge_hosts, a_future_reservation_names_its_hosts)
{
    const struct cs_snapshot *lab = sge_lab_collect();
    cr_assert_eq(lab->hosts.reservations.count, 2);
    const struct cs_reservation *later = &lab->hosts.reservations.at[1];
    cr_expect(lab->hosts.reservations.at[0].active && !later->active);
    cr_expect_eq(later->end - later->start, CS_DAY);
    cr_expect_str_eq(later->hosts.at[0].host, "gen08.hpc.example.org");
    cr_expect_eq(later->hosts.at[0].cores, 16);
    cr_expect_str_eq(sge_lab_rules(later->access), "+carol");
}

Test(sge_hosts, a_reservation_holds_gpus_for_each_slot)
{
    fixture_edit(sge_lab, "sge.reservations", "long.q@gen07.hpc.example.org\" slots=\"16\"/>",
                 "gpu.q@gpu03.hpc.example.org\" slots=\"3\"/><resource name='gpu' type='1'/>");
    cr_expect_eq(fixture_host(sge_lab_collect(), "gpu03")->gpus.at[0].reserved, 3);
}

Test(sge_hosts, resources_are_what_is_left_and_count_once_per_host)
{
    const struct cs_snapshot *lab = sge_lab_collect();
    const struct cs_host *host = fixture_host(lab, "gpu04");
    cr_assert_eq(host->gpus.count, 1);
    cr_expect(host->gpus.at[0].total == 8 && host->gpus.at[0].used == 6);
    cr_expect_eq(host->memory_free, CS_UNKNOWN);
    cr_expect(cs_resource_find(host->resources, "gpu")->forced);

    host = fixture_host(lab, "himem01");
    cr_expect_eq(host->memory_total, 512 * CS_GIB);
    cr_expect_eq(host->memory_free, (512 - 4 * 125) * CS_GIB);
    cr_expect(cs_resource_find(host->instances.at[0].resources, "highmem")->forced);

    const struct cs_resource *licence = cs_resource_find(lab->hosts.resources, "matlab");
    cr_expect(licence->total == 2 && licence->left == 0);
}

Test(sge_hosts, a_tighter_queue_limit_does_not_hide_the_hosts_memory)
{
    fixture_edit_after(sge_lab, "sge.queues", "highmem.q@himem03", "type=\"hc\">512.000G",
                       "type=\"qf\">8.000G");
    const struct cs_host *host = fixture_host(sge_lab_collect(), "himem03");
    cr_expect_eq(host->memory_free, 512 * CS_GIB);
    cr_expect_eq(cs_resource_find(host->instances.at[0].resources, "h_vmem")->total, 8 * CS_GIB);
}

Test(sge_hosts, gpus_may_be_counted_by_a_queue)
{
    fixture_edit_after(sge_lab, "sge.queue-config", "legacy.q", "legacy=true", "legacy=true,gpu=3");
    fixture_edit_after(sge_lab, "sge.queues", "legacy.q@old02", "<resource ",
                       "<resource name='gpu' type='qc'>1</resource><resource ");
    const struct cs_host *host = fixture_host(sge_lab_collect(), "old02");
    cr_assert_eq(host->gpus.count, 1);
    cr_expect(host->gpus.at[0].total == 3 && host->gpus.at[0].used == 2);
}

Test(sge_hosts, the_site_may_name_its_gpu_complex)
{
    sge_lab->options.gpu_resource = "cards";
    const struct cs_snapshot *lab = sge_lab_collect();
    cr_expect_eq(fixture_host(lab, "gpu01")->gpus.count, 0);
    cr_expect(fixture_warns(lab, "cards is not a consumable"));
}

Test(sge_hosts, time_limits_differ_by_host)
{
    const struct cs_snapshot *lab = sge_lab_collect();
    cr_expect_eq(sge_lab_instance(lab, "gpu.q", "gpu04")->time_limit, 96 * CS_HOUR);
    cr_expect_eq(cs_queue_find(&lab->hosts, "gpu.q")->time_limit, CS_UNLIMITED);
    cr_expect_eq(cs_queue_find(&lab->hosts, "short.q")->time_limit, 12 * CS_HOUR);
}

Test(sge_hosts, an_unknown_state_closes_and_an_unknown_element_is_ignored)
{
    fixture_edit_after(sge_lab, "sge.queues", "gpu.q@gpu03", "<arch>",
                       "<novel><slots_used>9</slots_used></novel><state>Z</state><arch>");
    const struct cs_instance *instance = sge_lab_instance(sge_lab_collect(), "gpu.q", "gpu03");
    cr_expect_eq(instance->cause, CS_CAUSE_UNKNOWN);
    cr_expect_str_eq(instance->detail, "Z");
    cr_expect_eq(instance->used, 0);
}

Test(sge_hosts, an_unreadable_record_is_reported_and_closes_its_host)
{
    fixture_edit(sge_lab, "sge.queues", "<slots_used>", "<slots_used>x");
    fixture_edit_after(sge_lab, "sge.queues", "gpu.q@gpu03", "type=\"hc\">4", "type=\"hc\">four");
    const struct cs_snapshot *lab = sge_lab_collect();
    cr_expect(fixture_warns(lab, "qstat -xml -f"));
    cr_expect(fixture_warns(lab, "line 4: cannot read the used slots of serial.q@node001"));
    cr_expect_eq(fixture_host(lab, "node001")->cause, CS_CAUSE_UNKNOWN);
    cr_expect_eq(fixture_host(lab, "node001")->cores_used, CS_UNKNOWN);
    cr_expect_eq(sge_lab_instance(lab, "serial.q", "node001")->room, 0);
    cr_expect_eq(fixture_host(lab, "gpu03")->cause, CS_CAUSE_UNKNOWN);
}

Test(sge_hosts, a_host_in_no_queue_is_closed)
{
    fixture_edit(sge_lab, "sge.hosts", "</qhost>",
                 "<host name='spare'><resourcevalue name='num_proc' dominance='hl'>4.0"
                 "</resourcevalue></host><host name='never-seen'/></qhost>");
    const struct cs_snapshot *lab = sge_lab_collect();
    cr_expect_eq(lab->hosts.hosts.count, 110);
    cr_expect_eq(fixture_host(lab, "spare")->cause, CS_CAUSE_ADMIN);
}

Test(sge_hosts, instances_that_default_options_hide_come_from_qhost)
{
    fixture_set(sge_lab, "sge.user-defaults", 0, "# mine\n-u * -pe smp.pe\n", NULL);
    fixture_set(sge_lab, "sge.queues", 0, "<job_info><queue_info/></job_info>\n", NULL);
    const struct cs_snapshot *lab = sge_lab_collect();
    cr_expect_eq(lab->hosts.hosts.count, 109);
    cr_expect_eq(sge_lab_instance(lab, "short.q", "gen02")->room, 0);
    cr_expect_eq(sge_lab_instance(lab, "serial.q", "node001")->used, 4);
    cr_expect_eq(fixture_host(lab, "gen07")->cores_reserved, 12);
    cr_expect_eq(fixture_host(lab, "gen08")->cores_reserved, 0); /* until tomorrow */
    cr_expect(fixture_warns(lab, "229 queue instances because of -pe in ~/.sge_qstat"));
    cr_expect(lab->info[CS_HOSTS].restricted && lab->info[CS_JOB_LIST].restricted);
    cr_expect(lab->jobs.partial);
}

Test(sge_hosts, harmless_default_options_pass_in_silence)
{
    fixture_set(sge_lab, "sge.cell-defaults", 0, "-u * -s rs -ext # -q all.q\n", NULL);
    cr_expect_not(fixture_warns(sge_lab_collect(), ""));
}
