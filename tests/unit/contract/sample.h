/* The contract's subjects: each capture in samples/, with the backend that it names. The checks
 * go by the table of backends, so a new one is tested as soon as it has a sample. */
#ifndef CLUSTERSTAT_TESTS_CONTRACT_SAMPLE_H
#define CLUSTERSTAT_TESTS_CONTRACT_SAMPLE_H

#include "clusterstat/backend/job_ops.h"
#include "clusterstat/backend/life_ops.h"
#include "clusterstat/match/why.h"
#include "support/fixture.h"
#include "support/unit.h"

struct sample {
    const char *path; /* from the top of the source tree, for fixture_copy() */
    const struct cs_backend *backend;
    const struct cs_source *source; /* from which the snapshot was read */
    struct cs_viewer viewer;        /* who recorded it */
    int64_t now;                    /* and when */
    /* With every part. A test may change the snapshot, and then calls sample_analyse(). */
    struct cs_snapshot *snapshot;
    const struct cs_occupancy *occupancy;
};

/* Calls `check` for each sample of each backend. A backend without a sample fails the test. */
void for_each_sample(void (*check)(struct sample *sample));

/* All results below last until that call of `check` returns. */

/* The sample's answers, none of them read yet. */
struct cs_source *sample_replay(const struct sample *sample);
/* A snapshot as the sample's viewer sees it. */
const struct cs_occupancy *sample_analyse(const struct sample *sample,
                                          const struct cs_snapshot *snapshot);
/* The viewer's pending jobs, as --why asks for them. None where the backend gives an error. */
struct cs_job_details sample_details(const struct sample *sample, struct cs_source *source);
/* The jobs with these ids or, with none, the viewer's finished ones. A failure gives no lives, and
 * its reason as `no_accounting`. */
struct cs_life_reading sample_lives(const struct sample *sample, struct cs_source *source,
                                    struct cs_names ids);
/* The ids of the viewer's finished and running jobs. */
struct cs_names sample_life_ids(const struct sample *sample);
/* One queue's part in the answer of --fit or --check. */
struct cs_fit sample_fit(const struct sample *sample, const struct cs_occupancy *occupancy,
                         const char *queue, const struct cs_request *request, bool is_spec);
/* A --fit spec from the seeded sequence, sized after a host of the queue that it names. */
const char *sample_random_spec(const struct sample *sample);
struct cs_request *sample_parse_spec(const char *spec);

struct reports {
    const char *text; /* without colour, and with the metrics */
    const char *json;
};

/* The summary, each host and each table. */
struct reports sample_reports(const struct cs_occupancy *occupancy);

#endif
