#include "site.h"

struct fixture *lsf;
static struct cs_occupancy *view;

void lsf_answer(const char *query, const char *out)
{
    fixture_set(lsf, query, 0, out, NULL);
}

void lsf_begin(void)
{
    lsf = fixture_new();
    lsf_answer("lsf.id", "IBM Spectrum LSF 10.1.0.9, Oct 16 2019\n\nMy cluster name is small\n");
    lsf_answer("lsf.hosts", HOSTS_HEADER "boss closed_Full - 0 0 0 0 0 0\n"
                                         "c1 ok 4 16 6 4 0 0 2\n"
                                         "c2 ok - 16 0 0 0 0 0\n"
                                         "g1 ok - 8 2 2 0 0 0\n");
    lsf_answer("lsf.queues",
               "QUEUE_NAME PRIO STATUS MAX JL/U JL/P JL/H NJOBS PEND RUN SUSP RSV PJOBS\n"
               "cpu 30 Open:Active - - - - 46 40 4 0 2 1\n"
               "gpu 50 Open:Active - - - - 2 0 2 0 0 0\n");
    lsf_answer("lsf.queue-details",
               "QUEUE: cpu\n  -- Work.  This is the default queue.\n\nPARAMETERS/STATISTICS\n\n"
               "DEFAULT LIMITS:\n RUNLIMIT\n 30.0 min\n\n"
               "MAXIMUM LIMITS:\n CPULIMIT     RUNLIMIT\n 9.0 min of c1  120.0 min of c1\n\n"
               "USERS: all  \nHOSTS:  plain/ \n\n-----\n\n"
               "QUEUE: gpu\n  -- Cards.\n\nPARAMETERS/STATISTICS\n\nUSERS: all\nHOSTS:  g1\n");
    lsf_answer("lsf.hostgroups", "GROUP_NAME HOSTS GROUP_ADMIN\nplain c1 c2 ( g1 )\n");
    lsf_answer("lsf.hardware", "HOST_NAME type model cpuf ncpus maxmem maxswp server RESOURCES\n"
                               "boss X M 1.0 4 16G - Yes (mg)\n"
                               "c1 X M 1.0 32 64G - Yes (avx ib)\n"
                               "c2 X M 1.0 32 64G - Yes (avx ib)\n"
                               "g1 X M 1.0 8 1.5T - Dyn ()\n");
    lsf_answer("lsf.gpus", "HOST_NAME GPU_ID MODEL MUSED MRSV NJOBS RUN SUSP RSV\n"
                           "g1 0 A100 2G 0M 7 7 0 0\n"
                           "   1 A100 273M 0M 0 0 0 0\n"
                           "   2 A100 0M 0M 0 0 0 1\n");
    lsf_answer("lsf.jobs", JOBS_HEADER "1 bob RUN cpu boss 4*c1 one Dec 25 09:00\n"
                                       "2 alice RUN gpu boss g1:g1 two Dec 25 09:00\n"
                                       "3 bob PEND cpu boss    -    three Dec 25 09:00\n");
    lsf_answer("lsf.parameters", "\tMBD_SLEEP_TIME = 10\n\tSECURE_JOB_INFO_LEVEL = 0\n");
}

void lsf_end(void)
{
    cs_occupancy_free(view);
    fixture_free(lsf);
}

const struct cs_occupancy *lsf_view(void)
{
    static const struct cs_site no_site;
    static const struct cs_viewer alice = {.name = "alice"};
    cs_occupancy_free(view);
    view = cs_occupancy_new(fixture_collect(lsf, &cs_lsf, CS_ALL_PARTS), &no_site, &alice,
                            FIXTURE_NOW);
    return view;
}
