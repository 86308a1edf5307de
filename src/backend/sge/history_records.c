/* A line of the accounting file: fields between colons or, from Open Cluster Scheduler, JSON. */
#include <jansson.h>
#include <stdlib.h>
#include <string.h>

#include "history.h"

/* The places of the fields, from 0. */
enum {
    QNAME = 0,
    HOSTNAME = 1,
    OWNER = 3,
    JOB_NAME = 4,
    JOB_NUMBER = 5,
    SUBMISSION_TIME = 8,
    START_TIME = 9,
    END_TIME = 10,
    FAILED = 11,
    EXIT_STATUS = 12,
    RU_WALLCLOCK = 13,
    RU_UTIME = 14,
    RU_STIME = 15,
    RU_MAXRSS = 16,
    GRANTED_PE = 33,
    SLOTS = 34,
    TASK_NUMBER = 35,
    CPU = 36,
    CATEGORY = 39,
    PE_TASKID = 41,
    MAXVMEM = 42,
    AR_SUBMISSION_TIME = 44,
    /* Univa's. The job's command line comes next. */
    QDEL_INFO = 46,
    MAXRSS = 47,
    CWD = 50,
    FIELD_COUNT
};

static int64_t leading_number(const char *text, int64_t most)
{
    int64_t number = 0;
    cs_scan_integer(&text, most, &number);
    return number;
}

static const char *json_value(const char *line, const char *key)
{
    const char *at = strstr(line, key);
    return at ? at + strlen(key) : NULL;
}

bool sge_read_run_key(const char *line, struct sge_run_key *key)
{
    const char *fields[END_TIME + 1] = {line};
    if (*line == '{') { /* within a string, quotes are escaped, so no user can forge a key */
        fields[OWNER] = json_value(line, "\"owner\":\"");
        fields[JOB_NUMBER] = json_value(line, "\"job_number\":");
        fields[END_TIME] = json_value(line, "\"end_time\":");
    } else {
        for (size_t i = 1; i <= END_TIME && (line = strchr(line, ':')); i++)
            fields[i] = ++line;
    }
    if (!fields[OWNER] || !cs_digits_at(fields[JOB_NUMBER]) || !cs_digits_at(fields[END_TIME]))
        return false;
    *key = (struct sge_run_key){
        .number = fields[JOB_NUMBER],
        .number_length = cs_digits_at(fields[JOB_NUMBER]),
        .owner = fields[OWNER],
        .owner_length = strcspn(fields[OWNER], ":\""),
        .ended = sge_epoch_seconds(leading_number(fields[END_TIME], CS_MAX_SIZE)),
    };
    return true;
}

static const char *optional(struct cs_arena *arena, const char *text)
{
    return sge_is_none(text) ? NULL : cs_intern(arena, text);
}

static double seconds_in(const char *text)
{
    double seconds = cs_read_decimal(text, 1000);
    return seconds > (double)CS_MAX_TIME ? -1 : seconds;
}

/* Cuts up `line`. Gives how many bytes of it the fields take, or 0 if there are too few. */
static size_t split(char *line, const char **fields)
{
    size_t colons = 0, count = 0;
    for (const char *at = line; (at = strchr(at, ':')); at++)
        colons++;
    char *cursor = line;
    for (; cursor && count < FIELD_COUNT; count++) {
        char *start = cursor;
        /* A colon in a requested value is written as it is, except by Univa, whose times are the
         * longer ones. */
        if (count == CATEGORY && strlen(fields[END_TIME]) <= 10 &&
            strlen(fields[SUBMISSION_TIME]) <= 10 && colons < CWD)
            for (; colons > AR_SUBMISSION_TIME; colons--)
                cursor = strchr(cursor, ':') + 1;
        strsep(&cursor, ":");
        fields[count] = start;
    }
    return count > MAXVMEM ? (size_t)(fields[count - 1] - line) + strlen(fields[count - 1]) : 0;
}

static const char *read_fields(struct cs_arena *arena, char *line, struct sge_run *run)
{
    const char *fields[FIELD_COUNT] = {0};
    size_t length = split(line, fields);
    if (!length)
        return NULL;
    *run = (struct sge_run){
        .queue = cs_intern(arena, fields[QNAME]),
        .host = cs_intern(arena, fields[HOSTNAME]),
        .owner = cs_intern(arena, fields[OWNER]),
        .name = cs_intern(arena, fields[JOB_NAME]),
        .category = cs_intern(arena, fields[CATEGORY]),
        .pe = optional(arena, fields[GRANTED_PE]),
        .deleted_by = optional(arena, fields[QDEL_INFO]),
        .directory = optional(arena, fields[CWD]),
        .task = leading_number(fields[TASK_NUMBER], CS_MAX_COUNT),
        .submitted = sge_epoch_seconds(leading_number(fields[SUBMISSION_TIME], CS_MAX_SIZE)),
        .started = sge_epoch_seconds(leading_number(fields[START_TIME], CS_MAX_SIZE)),
        .ended = sge_epoch_seconds(leading_number(fields[END_TIME], CS_MAX_SIZE)),
        .slots = leading_number(fields[SLOTS], CS_MAX_COUNT),
        .is_pe_task = !sge_is_none(fields[PE_TASKID]),
        .wall_seconds = seconds_in(fields[RU_WALLCLOCK]),
        .usage = {seconds_in(fields[CPU]), leading_number(fields[MAXVMEM], CS_MAX_SIZE),
                  leading_number(fields[MAXRSS], CS_MAX_SIZE)},
        .process_seconds = seconds_in(fields[RU_UTIME]) + seconds_in(fields[RU_STIME]),
        .process_size = leading_number(fields[RU_MAXRSS], CS_MAX_SIZE / CS_KIB) * CS_KIB,
    };
    if (!cs_parse_count(fields[FAILED], &run->failed) || !*fields[EXIT_STATUS])
        return NULL;
    if (!cs_parse_count(fields[EXIT_STATUS], &run->exit_status))
        run->exit_status = CS_UNKNOWN;
    for (char *at = line; (at += strlen(at)) < line + length;)
        *at = ':';
    return line;
}

/* -1 unless it is a number from 0 to `most`. */
static double number_at(const json_t *object, const char *key, int64_t most)
{
    const json_t *value = json_object_get(object, key);
    double number = json_is_number(value) ? json_number_value(value) : -1;
    return number >= 0 && number <= (double)most ? number : -1;
}

static int64_t amount_at(const json_t *object, const char *key, int64_t most)
{
    return (int64_t)CS_MAX(number_at(object, key, most), 0);
}

static const char *text_at(struct cs_arena *arena, const json_t *object, const char *key)
{
    const char *text = json_string_value(json_object_get(object, key));
    return cs_intern(arena, text ? text : "");
}

static const char *read_json(struct cs_arena *arena, const char *line, struct sge_run *run)
{
    json_t *record = json_loads(cs_valid_utf8(arena, line), 0, NULL);
    const json_t *usage = json_object_get(record, "usage");
    const json_t *rusage = json_object_get(usage, "rusage");
    const json_t *sampled = json_object_get(usage, "eusage");
    if (!sampled) /* the earlier name */
        sampled = json_object_get(usage, "usage");
    *run = (struct sge_run){
        .queue = text_at(arena, record, "qname"),
        .host = text_at(arena, record, "hostname"),
        .owner = text_at(arena, record, "owner"),
        .name = text_at(arena, record, "job_name"),
        .category = text_at(arena, record, "category"),
        .pe = optional(arena, text_at(arena, record, "granted_pe")),
        .deleted_by = optional(arena, text_at(arena, record, "deleted_by")),
        .task = amount_at(record, "task_number", CS_MAX_COUNT),
        .submitted = sge_epoch_seconds(amount_at(record, "submission_time", CS_MAX_SIZE)),
        .started = sge_epoch_seconds(amount_at(record, "start_time", CS_MAX_SIZE)),
        .ended = sge_epoch_seconds(amount_at(record, "end_time", CS_MAX_SIZE)),
        .failed = (int64_t)number_at(record, "failed", CS_MAX_COUNT),
        .exit_status = (int64_t)number_at(record, "exit_status", CS_MAX_COUNT),
        .slots = amount_at(record, "slots", CS_MAX_COUNT),
        .is_pe_task = !sge_is_none(text_at(arena, record, "pe_taskid")),
        .wall_seconds = number_at(rusage, "ru_wallclock", CS_MAX_TIME),
        .usage = {number_at(sampled, "cpu", CS_MAX_TIME),
                  amount_at(sampled, "maxvmem", CS_MAX_SIZE),
                  amount_at(sampled, "maxrss", CS_MAX_SIZE)},
        .process_seconds =
            number_at(rusage, "ru_utime", CS_MAX_TIME) + number_at(rusage, "ru_stime", CS_MAX_TIME),
        .process_size = amount_at(rusage, "ru_maxrss", CS_MAX_SIZE / CS_KIB) * CS_KIB,
    };
    json_object_del(record, "submit_cmd_line");
    char *text = run->failed < 0 ? NULL : json_dumps(record, JSON_COMPACT);
    const char *kept = cs_copy(arena, text);
    free(text);
    json_decref(record);
    return kept;
}

const char *sge_read_run(struct cs_arena *scratch, char *line, struct sge_run *run)
{
    return *line == '{' ? read_json(scratch, line, run) : read_fields(scratch, line, run);
}
