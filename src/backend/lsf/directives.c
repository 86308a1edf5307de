/* bsub's options, on its command line and in a script's #BSUB lines. */
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "clusterstat/base/ranges.h"
#include "lsf.h"

/* Options that have no bearing on where or when a job starts, between blanks. */
static const char plain_flags[] = "-B -N -Ne -K -r -rn -ul -XF -Zs -tty -ar -arn -hl -datachk -ti";
static const char plain_options[] =
    "-Jd -o -oo -e -eo -i -is -u -P -G -g -L -E -Ep -f -k -cwd -outdir -env -c -C -D -F -S -T "
    "-p -v -s -sp -We -wa -wt -Q -mig -Lp -notify -ptl -eptl -rnc -alloc_flags -step_cgroup -jsm "
    "-smt -core_isolation -freq -rcacct";
/* Those that can only delay it, */
static const char delaying_options[] =
    "-w -t -ext -extsched -jobaff -cn_cu -cn_mem -ln_mem -ln_slots -stage -data -datagrp -network";
/* and those that may change what it needs, or where it goes. */
static const char opaque_options[] =
    "-app -sla -csm -clusters -hostfile -jsdl -jsdl_strict -json -yaml -pack";
static const char interactive_flags[] = "-I -Ip -Is -IS -ISp -ISs -IX";
static const char read_options[] = "-q -n -W -R -m -gpu -M -U -a -b -nnodes -J";

struct parser {
    struct lsf_draft draft;
    struct cs_script *script;
    struct cs_names given;
    struct cs_names overriding; /* those of the command line, which the script cannot change */
    struct cs_names resources;  /* each -R */
    const char *job_name;
    const char *stray; /* describes the first word that is no option, until an option follows */
    size_t line;
};

static bool takes_value(const char *option)
{
    return cs_is_one_of(option, read_options) || cs_is_one_of(option, plain_options) ||
           cs_is_one_of(option, delaying_options) || cs_is_one_of(option, opaque_options);
}

struct option {
    const char *name, *value; /* the value is NULL for a flag */
};

/* Reads the option at words.at[*next], and moves on past its value. */
static int cut_option(struct cs_arena *arena, struct cs_names words, size_t *next,
                      struct option *option, struct cs_error *error)
{
    const char *word = words.at[(*next)++];
    *option = (struct option){word, NULL};
    if (cs_is_one_of(word, "-x -H") || cs_is_one_of(word, interactive_flags) ||
        cs_is_one_of(word, plain_flags))
        return 0;
    if (!takes_value(word)) { /* as in -n4 */
        option->name = cs_copy_n(arena, word, strnlen(word, 2));
        option->value = word + strlen(option->name);
        return takes_value(option->name) ? 0 : cs_fail(error, "%s is not an option of bsub", word);
    }
    if (*next == words.count)
        return cs_fail(error, "%s needs a value", word);
    option->value = words.at[(*next)++];
    return 0;
}

int lsf_split_line(struct cs_arena *arena, const struct cs_snapshot *snapshot,
                   struct cs_split_line *line, struct cs_error *error)
{
    (void)snapshot;
    line->script = CS_SCRIPT_AS_INPUT;
    while (line->length < line->words.count && *line->words.at[line->length] == '-' &&
           !cs_equal(line->words.at[line->length], "--")) {
        size_t first = line->length;
        struct option option;
        if (cut_option(arena, line->words, &line->length, &option, error) < 0)
            return -1;
        *CS_PUSH(arena, line->options) = (struct cs_typed_option){
            .key = option.name, .words = {line->words.at + first, line->length - first}};
        if (cs_equal(option.name, "-Zs"))
            line->script = CS_SCRIPT_AS_OPERAND;
    }
    return 0;
}

static void note(struct parser *parser, const char *text)
{
    cs_names_add(parser->draft.arena, &parser->script->notes, text);
}

/* [hours:]minutes[/host] */
static bool read_run_limit(struct lsf_draft *draft, const char *text)
{
    char *last = cs_copy_n(draft->arena, text, strcspn(text, "/"));
    int64_t hours = 0, minutes;
    if ((strchr(last, ':') && !cs_parse_count(strsep(&last, ":"), &hours)) ||
        !cs_parse_count(last, &minutes))
        return false;
    draft->request->time_limit = CS_MIN(hours * CS_HOUR + minutes * CS_MINUTE, CS_MAX_TIME);
    return draft->request->time_limit > 0;
}

/* Whole nodes, where LSF is joined to IBM's Cluster Systems Manager. */
static bool read_nodes(struct lsf_draft *draft, const char *text)
{
    lsf_write(draft, "-nnodes", text);
    lsf_write(draft, "span", "ptile=1");
    draft->request->tasks_per_node = 1;
    draft->request->exclusive = true;
    return lsf_read_slots(draft, text);
}

/* It reserves nothing, but a queue may refuse it. */
static void read_memory_limit(struct lsf_draft *draft, const char *text)
{
    int64_t bytes;
    bool is_known =
        lsf_parse_memory_limit(draft->snapshot, cs_before(draft->arena, text, "!"), &bytes);
    lsf_write(draft, "-M", is_known ? cs_format(draft->arena, "%" PRId64, bytes) : "?");
}

/* For the options that take any value. */
static void read_plainly(struct lsf_draft *draft, const char *option, const char *value)
{
    struct cs_request *request = draft->request;
    if (cs_equal(option, "-M"))
        read_memory_limit(draft, value);
    else if (cs_equal(option, "-U"))
        request->reservation = value;
    else if (cs_equal(option, "-b"))
        request->deferral = cs_format(draft->arena, "it may not start before %s", value);
    else
        cs_names_add(draft->arena, &request->caveats,
                     cs_format(draft->arena, "The esub %s may refuse or change the job.", value));
}

/* Gives what the value should have been, or NULL. */
static const char *read_option(struct parser *parser, const char *option, const char *value)
{
    struct lsf_draft *draft = &parser->draft;
    if (cs_equal(option, "-R")) {
        cs_names_add(draft->arena, &parser->resources, value);
        return lsf_read_resources(draft, value) ? NULL : "sections such as span[hosts=1]";
    }
    if (cs_names_has(parser->given, option)) {
        bool first_counts = cs_is_one_of(option, "-n -W -M -b");
        note(parser, cs_format(draft->arena, "%s repeats %s; the %s one is taken to count.",
                               parser->line ? cs_format(draft->arena, "Line %zu", parser->line)
                                            : "The command line",
                               option, first_counts ? "first" : "last"));
        if (first_counts)
            return NULL;
    }
    cs_names_add_once(draft->arena, &parser->given, option);
    if (cs_equal(option, "-J")) {
        parser->job_name = value;
        return NULL;
    }
    if (cs_equal(option, "-n"))
        return lsf_read_slots(draft, value) ? NULL : "a number of slots, or least,most";
    if (cs_equal(option, "-W"))
        return read_run_limit(draft, value) ? NULL : "[hours:]minutes";
    if (cs_equal(option, "-nnodes"))
        return read_nodes(draft, value) ? NULL : "a number of nodes";
    if (cs_equal(option, "-gpu")) {
        lsf_write(draft, option, value);
        return lsf_read_gpu_option(draft, value) ? NULL : "settings such as num=2";
    }
    if (!cs_is_one_of(option, "-q -m")) {
        read_plainly(draft, option, value);
        return NULL;
    }
    struct cs_names names = cs_names_split(draft->arena, value, " \t");
    if (cs_equal(option, "-q"))
        draft->request->queues = names;
    else
        lsf_read_host_list(draft, names);
    return names.count ? NULL : "a name";
}

/* bsub may stop reading at a word that is no option, which matters only if options follow it. */
static bool is_stray(struct parser *parser, const char *word)
{
    if (*word == '-' && parser->stray) {
        lsf_leave_unevaluated(&parser->draft, parser->stray);
        parser->stray = NULL;
    } else if (*word != '-' && !parser->stray) {
        parser->stray = cs_format(parser->draft.arena, "'%s' on line %zu, which is no option", word,
                                  parser->line);
    }
    return *word != '-';
}

static int read_directive(struct parser *parser, struct cs_names words, struct cs_error *error)
{
    struct lsf_draft *draft = &parser->draft;
    for (size_t i = 0; i < words.count && *words.at[i] != '#';) {
        if (!i && *words.at[i] != '-') {
            note(parser, cs_format(draft->arena, "Line %zu is ignored: it starts with no option.",
                                   parser->line));
            break;
        }
        if (is_stray(parser, words.at[i])) {
            i++;
            continue;
        }
        struct option found;
        if (cut_option(draft->arena, words, &i, &found, error) < 0)
            return -1;
        const char *option = found.name, *value = found.value;
        if (!parser->line)
            cs_names_add_once(draft->arena, &parser->overriding, option);
        else if (cs_names_has(parser->overriding, option))
            continue;
        if (cs_equal(option, "-x"))
            draft->request->exclusive = true;
        else if (cs_equal(option, "-H"))
            draft->request->deferral = "it is submitted on hold, until bresume releases it";
        else if (cs_is_one_of(option, interactive_flags))
            lsf_write(draft, "-I", option);
        const char *wanted = NULL;
        if (value && cs_is_one_of(option, opaque_options))
            lsf_leave_unevaluated(draft, cs_format(draft->arena, "%s %s", option, value));
        else if (value && cs_is_one_of(option, delaying_options))
            lsf_doubt(draft, cs_format(draft->arena, "%s %s", option, value));
        else if (value && cs_is_one_of(option, read_options))
            wanted = read_option(parser, option, value);
        if (wanted)
            return cs_fail(error, "%s %s: it takes %s", option, value, wanted);
    }
    return 0;
}

/* "name[1-200]%20" */
static void check_array(struct parser *parser)
{
    struct lsf_draft *draft = &parser->draft;
    const char *list = cs_after(parser->job_name ? strchr(parser->job_name, '[') : NULL, "[");
    int64_t jobs = cs_ranges_count(list, NULL), most;
    if (!cs_parse_count(lsf_setting(draft->snapshot, "MAX_JOB_ARRAY_SIZE"), &most) || jobs <= most)
        return;
    const char *excess =
        cs_format(draft->arena,
                  "its array has %" PRId64 " jobs, and MAX_JOB_ARRAY_SIZE is %" PRId64, jobs, most);
    if (lsf_is_openlava(draft->snapshot))
        note(parser, cs_format(draft->arena, "volclava would run it only once: %s.", excess));
    else
        draft->request->refusal = excess;
}

/* bsub may take a part of a model's name, so one that no host lists only casts doubt. */
static void note_unlisted_model(struct parser *parser)
{
    struct cs_arena *arena = parser->draft.arena;
    CS_EACH (condition, parser->draft.request->conditions) {
        const char *model = cs_after(*condition, "gmodel=");
        if (!model)
            continue;
        struct cs_names models = {0};
        CS_EACH (host, parser->draft.snapshot->hosts.hosts)
            CS_EACH (gpus, host->gpus)
                cs_names_add_once(arena, &models, gpus->type);
        note(parser, cs_format(arena, "No GPU model has the full name '%.60s'; %s.", model,
                               cs_suggestion(arena, "model", models, model)));
        return;
    }
}

static void note_surprises(struct parser *parser)
{
    struct cs_arena *arena = parser->draft.arena;
    const struct cs_request *request = parser->draft.request;
    if (parser->stray)
        note(parser, cs_format(arena, "bsub ignores %s.", parser->stray));
    if (request->tasks > 1 && request->memory > 0 && request->memory_per == CS_PER_TASK)
        note(parser,
             cs_format(arena, "rusage[mem] is per slot here: %" PRId64 " slots of %s make %s.",
                       request->tasks, cs_size_text(arena, request->memory),
                       cs_size_text(arena, cs_product(request->tasks, request->memory))));
    if (request->tasks > 1 && !lsf_written(request, "span") && !request->unevaluated.count)
        note(parser, "Without -R 'span[hosts=1]' its slots may be spread over several hosts.");
}

/* Of several queues, named or default, the job goes to the first that takes it. */
static void choose_queue(struct parser *parser)
{
    struct cs_arena *arena = parser->draft.arena;
    const struct cs_snapshot *snapshot = parser->draft.snapshot;
    struct cs_request *request = parser->draft.request;
    const struct cs_submitter *submitter = &parser->script->submitter;
    if (!request->queues.count && submitter->to_any_queue)
        return;
    if (!request->queues.count && submitter->is_caller)
        request->queues = cs_names_split(arena, getenv("LSB_DEFAULTQUEUE"), " \t");
    struct cs_names names =
        request->queues.count
            ? request->queues
            : cs_names_split(arena, lsf_setting(snapshot, "DEFAULT_QUEUE"), " \t");
    const char *first =
        names.count > 1 ? lsf_first_queue(arena, snapshot, request, names, submitter->user) : NULL;
    if (!first)
        return;
    note(parser, cs_format(arena, "It goes to %s, the first of %s queues that takes it.", first,
                           request->queues.count ? "its" : "the default"));
    request->queues = cs_names_split(arena, first, "");
}

int lsf_read_directives(struct cs_arena *arena, const struct cs_snapshot *snapshot,
                        struct cs_directives directives, struct cs_script *script,
                        struct cs_error *error)
{
    struct lsf_config config = lsf_config_of(arena, &snapshot->config);
    struct parser parser = {.draft = {.arena = arena,
                                      .snapshot = snapshot,
                                      .hostgroups = &config.hostgroups,
                                      .request = script->request},
                            .script = script};
    if (read_directive(&parser, script->submitter.options, error) < 0)
        return -1;
    CS_EACH (directive, directives) {
        parser.line = directive->line;
        if (read_directive(&parser, directive->words, error) < 0)
            return cs_error_prefix(error, "line %zu", directive->line);
    }
    lsf_finish_request(&parser.draft);
    choose_queue(&parser);
    check_array(&parser);
    if (parser.job_name)
        script->name = cs_before(arena, parser.job_name, "[");
    script->native = cs_format(arena, "%s%s", cs_names_has(parser.given, "-M") ? LSF_HAS_LIMIT : "",
                               cs_names_join(arena, parser.resources, " "));
    note_surprises(&parser);
    note_unlisted_model(&parser);
    return 0;
}
