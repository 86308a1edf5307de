/* The queues' settings, from bqueues -l. */
#include <string.h>

#include "lsf.h"

/* Every "KEY: value" is kept, or has no bearing on when a job starts, or else casts doubt. */
static const char kept_keys[] = "HOSTS USERS RES_REQ GPU_REQ RESRSV_LIMIT USER_SHARES RC_HOSTS "
                                "SEND_JOBS_TO HOSTLIMIT_PER_JOB PREEMPTION RUN_WINDOW "
                                "SCHEDULING_POLICIES";
static const char harmless_keys[] =
    "ADMINISTRATORS ADMIN_ACTION_COMMENT APS_PRIORITY CHKPNTDIR CHKPNTPERIOD CHUNK_JOB_SIZE "
    "COMMITTED_RUN_TIME_FACTOR CPU_TIME_FACTOR DEFAULT_HOST_SPECIFICATION DISPATCH_ORDER "
    "DISPATCH_WINDOW ENABLE_GPU_HIST_RUN_TIME ENABLE_HIST_RUN_TIME FAIRSHARE_ADJUSTMENT_FACTOR "
    "FAIRSHARE_QUEUES GPU_RUN_TIME_FACTOR HIST_HOURS HOST_POST_EXEC HOST_PRE_EXEC "
    "JOB_ACTION_WARNING_TIME JOB_CONTROLS JOB_EXCEPTION_PARAMETERS JOB_STARTER JOB_WARNING_ACTION "
    "MAX_JOB_PREEMPT MAX_JOB_REQUEUE MAX_PREEXEC_RETRY MAX_TOTAL_TIME_PREEMPT NO_PREEMPT_INTERVAL "
    "POST_EXEC PREEMPT_DELAY PRE_EXEC PRE_POST_EXEC_USER RC_ACCOUNT RECEIVE_JOBS_FROM "
    "REQUEUE_EXIT_VALUES RERUNNABLE RESUME_COND ROUN_ROBIN_SCHEDULING RUN_JOB_FACTOR "
    "RUN_TIME_DECAY RUN_TIME_FACTOR SHARE_INFO_FOR STOP_COND SUCCESS_EXIT_VALUES";

/* One queue in the output. */
struct block {
    struct cs_arena *arena, *scratch;
    struct cs_record *record;
    bool described;   /* the free text at its head is behind us */
    bool in_defaults; /* under DEFAULT LIMITS: */
};

static void append(const struct block *block, const char *key, const char *separator,
                   const char *text)
{
    CS_EACH (setting, block->record->settings)
        if (cs_equal(setting->key, key)) {
            setting->value = cs_format(block->arena, "%s%s%s", setting->value, separator, text);
            return;
        }
    cs_record_set(block->arena, block->record, key, text);
}

static void read_limits(const struct block *block, const char *names, const char *values)
{
    static const char *const keys[][3] = {{"RUNLIMIT", "run_limit", "default_run_limit"},
                                          {"MEMLIMIT", "memory_limit"},
                                          {"TASKLIMIT", "task_limit"},
                                          {"PROCLIMIT", "task_limit"}};
    for (size_t i = 0; i < CS_COUNT_OF(keys); i++) {
        const char *key = keys[i][1 + block->in_defaults];
        const char *value = lsf_limit_in(block->scratch, names, values, keys[i][0]);
        if (key && value)
            cs_record_set(block->arena, block->record, key, value);
    }
}

/* The load past which it starts no job on a host, as terms of select[]. */
static void read_thresholds(const struct block *block, char *names, char *values)
{
    for (const char *name, *value;
         (name = cs_next_word(&names)) && (value = cs_next_word(&values));)
        if (!cs_equal(value, "-") && cs_is_one_of(name, "r15s r1m r15m ut pg io ls it tmp swp mem"))
            append(block, "thresholds", "&&",
                   cs_format(block->scratch, "%s%s%s", name,
                             cs_is_one_of(name, "it tmp swp mem") ? ">=" : "<=", value));
}

static void read_setting(const struct block *block, char *line)
{
    char *key = cs_trim(strsep(&line, ":"));
    for (char *blank = key; (blank = strchr(blank, ' '));)
        *blank = '_';
    if (cs_is_one_of(key, kept_keys))
        cs_record_set(block->arena, block->record, key, cs_trim(line));
    else if (!cs_is_one_of(key, harmless_keys))
        append(block, "doubts", ", ", key);
}

static void read_line(struct block *block, char *above, char *line, char **rest)
{
    size_t capitals = strspn(line, "ABCDEFGHIJKLMNOPQRSTUVWXYZ_ ");
    if (!block->described) {
        block->described = cs_starts_with(line, "PARAMETERS/STATISTICS");
        if (strstr(line, "This is the default queue") ||
            strstr(line, "This is one of the default queues"))
            cs_record_set(block->arena, block->record, "default", "yes");
    } else if (cs_starts_with(line, "DEFAULT LIMITS:") || cs_starts_with(line, "MAXIMUM LIMITS:")) {
        block->in_defaults = *line == 'D';
    } else if (capitals && *line != ' ' && line[capitals] == ':') {
        read_setting(block, line);
    } else if (*line == ' ' && !line[capitals] && strstr(line, "LIMIT")) {
        read_limits(block, line, cs_next_line(rest));
    } else if (cs_starts_with(line, " loadSched")) {
        read_thresholds(block, above, line + strlen(" loadSched"));
    } else if (strstr(line, ":Inact_Win")) {
        cs_record_set(block->arena, block->record, "status", "Inact_Win");
    }
}

int lsf_read_queue_settings(struct cs_collection *collection, struct cs_error *error)
{
    struct cs_arena *arena = collection->snapshot->info[CS_CONFIG].arena;
    const struct cs_answer *answer = lsf_ask(collection, LSF_QUEUE_DETAILS);
    char *text = cs_whole_output(collection->scratch, answer, error);
    if (!text)
        return -1;
    struct block block = {0};
    for (char *line, *above = NULL; (line = cs_next_line(&text)); above = line) {
        if (cs_starts_with(line, "QUEUE: "))
            block = (struct block){.arena = arena,
                                   .scratch = collection->scratch,
                                   .record =
                                       cs_record_add(arena, &collection->snapshot->config,
                                                     LSF_QUEUE, cs_trim(line + strlen("QUEUE: ")))};
        else if (block.record)
            read_line(&block, above, line, &text);
    }
    if (!block.record)
        return cs_fail(error, "%s: it describes no queue", answer->command);
    if (!cs_record_get(block.record, "HOSTS") && !cs_record_get(block.record, "USERS"))
        return cs_fail(error, "%s: the output is cut off", answer->command);
    return 0;
}
