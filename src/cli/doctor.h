/* What --doctor found out, and the two ways to show it. All of it lives in the session. */
#ifndef CLUSTERSTAT_CLI_DOCTOR_H
#define CLUSTERSTAT_CLI_DOCTOR_H

#include "session.h"

struct cs_problem {
    const char *what; /* may have several lines */
    const char *advice;
};

struct cs_diagnosis {
    struct cs_session *session;
    struct cs_arena *arena;

    const char *broken_settings;        /* why the YAML file was not used, or NULL */
    const char *failure;                /* why there is no data, or NULL */
    const char *missing[CS_PART_COUNT]; /* why a part alone is absent, or NULL */
    CS_LIST(const struct cs_answer *) commands;
    double seconds; /* of all commands, added up */
    int64_t bytes;
    struct cs_names scheduler_files;
    bool has_cache; /* a replay has none */
    struct cs_cache_status cache;

    /* Set by cs_doctor_judge(). */
    struct cs_names hidden;
    CS_LIST(struct cs_problem) problems;
};

void cs_doctor_judge(struct cs_diagnosis *diagnosis);

void cs_doctor_text(const struct cs_diagnosis *diagnosis, struct cs_page *page);
json_t *cs_doctor_json(const struct cs_diagnosis *diagnosis);

/* Words that the text and the JSON share. */
const char *cs_doctor_result_name(const struct cs_answer *answer);
const char *cs_doctor_mode_name(enum cs_cache_mode mode);
/* What a command that failed said, or what became of it. NULL for one that succeeded. */
const char *cs_doctor_complaint(struct cs_arena *arena, const struct cs_answer *answer);

#endif
