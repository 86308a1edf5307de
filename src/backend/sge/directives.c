/* The files of default requests, a script's #$ lines and the command line, by the rules of qsub. */
#include <string.h>
#include <strings.h>

#include "dry_run.h"
#include "history.h"

enum {
    MAX_REQUESTS = 1000 /* resources and queues in one script */
};

/* All that -clear forgets. */
struct options {
    struct sge_start_options start;
    struct cs_names queues, soft_queues; /* the items of -q */
    struct cs_names verifiers;           /* of -jsv */
    bool is_parallel, has_scope;
    bool queues_are_defaults; /* they come from files, so a script's replace them */
};

struct reading {
    struct sge_submit *submit;
    struct options options;
    struct cs_arena *arena;
    struct cs_error *error;
    struct cs_script *script; /* NULL while files of defaults are read */
    bool skips_queues;        /* the command line has a -q, which replaces every earlier one */
    /* Of the current line. */
    const char *command; /* whose command line it is; NULL: it is a file's */
    bool soft;
    const char *scope; /* "master", "slave", or NULL for the whole job */
};

static const char *fault_of_value(const struct sge_complex *complex, const char *value)
{
    int64_t amount;
    bool parses = sge_parse_amount(value, &amount) && *value != '-';
    /* qsub takes hexadecimal, octal and exponents too. */
    bool is_unusual =
        value[strspn(value, "0123456789.")] && strpbrk(value, CS_DIGITS) && strpbrk(value, "xXeE");
    if (!*value)
        return "has no value";
    if (cs_equal(complex->type, "BOOL"))
        return strcasecmp(value, "true") == 0 || strcasecmp(value, "false") == 0 ||
                       cs_is_one_of(value, "0 1")
                   ? NULL
                   : "is neither true nor false";
    if (parses && amount == CS_UNLIMITED && complex->consumable)
        return "is refused: a consumable cannot be infinite";
    if (parses || is_unusual)
        return NULL;
    if (cs_equal(complex->type, "TIME") || cs_equal(complex->name, "h_rt"))
        return "is not a time: write seconds or HH:MM:SS";
    if (cs_equal(complex->type, "MEMORY") || sge_memory_rank(complex->name))
        return "is not a size: write it like 500M or 4G";
    return complex->type && cs_is_one_of(complex->type, "INT DOUBLE") ? "is not a number" : NULL;
}

static int refuse_resource(const struct reading *reading, const char *item, const char *name)
{
    struct cs_names known = {0};
    CS_EACH (record, reading->submit->config.part->records)
        if (cs_equal(record->kind, SGE_COMPLEX))
            cs_names_add(reading->arena, &known, record->name);
    const char *nearest = cs_nearest_name(known, name);
    return cs_fail(reading->error, "-l %s: this cluster has no resource '%s'%s", item, name,
                   nearest ? cs_format(reading->arena, "; did you mean %s?", nearest) : "");
}

static int read_resource(struct reading *reading, const char *item)
{
    struct sge_config *config = &reading->submit->config;
    const char *name = cs_before(reading->arena, item, "=");
    const char *value = strchr(item, '=') ? strchr(item, '=') + 1 : "true";
    const struct sge_complex *complex = sge_complex(config, name);
    if (!complex->type && !config->qconf_refused)
        return refuse_resource(reading, item, name);
    if (cs_equal(complex->name, "slots"))
        return cs_fail(reading->error, "-l %s: slots are asked for with -pe", item);
    const struct cs_record *record = cs_record_find(config->part, SGE_COMPLEX, complex->name);
    if (cs_equal(cs_record_get(record, "requestable"), "NO"))
        return cs_fail(reading->error, "-l %s: jobs may not ask for %s", item, complex->name);
    const char *fault = fault_of_value(complex, value);
    if (fault)
        return cs_fail(reading->error, "-l %s %s", item, fault);
    if (reading->soft && complex->consumable)
        return cs_fail(reading->error, "-soft -l %s: a consumable cannot be a soft request", item);
    if (reading->soft)
        return 0;
    if (complex->type && cs_is_one_of(complex->type, "INT DOUBLE MEMORY TIME") &&
        sge_quantity(value) == CS_UNKNOWN)
        cs_names_add(reading->arena, &reading->submit->unevaluated,
                     cs_format(reading->arena, "-l %s", item));
    else if (reading->scope)
        sge_submit_scoped(reading->submit, reading->scope, name, value);
    else
        sge_submit_resource(reading->submit, name, value);
    return 0;
}

static void read_queue(struct reading *reading, const char *place)
{
    struct options *options = &reading->options;
    if (reading->soft) {
        cs_names_add(reading->arena, &options->soft_queues, place);
    } else if (reading->scope) {
        sge_submit_scoped(reading->submit, reading->scope, NULL, place);
    } else {
        if (reading->script && options->queues_are_defaults)
            options->queues = (struct cs_names){0};
        options->queues_are_defaults = !reading->script;
        cs_names_add(reading->arena, &options->queues, place);
    }
}

static int read_list(struct reading *reading, bool of_queues, const char *list)
{
    const struct options *options = &reading->options;
    struct cs_names items = sge_list(reading->arena, list);
    if (items.count + reading->submit->job.fields.count + options->queues.count +
            options->soft_queues.count >
        MAX_REQUESTS)
        return cs_fail(reading->error, "more than %d resources and queues", MAX_REQUESTS);
    if (reading->soft && reading->scope)
        return cs_fail(reading->error, "-scope %s takes no soft requests", reading->scope);
    reading->options.has_scope |= reading->scope != NULL;
    CS_EACH (item, items)
        if (of_queues)
            read_queue(reading, *item);
        else if (read_resource(reading, *item) < 0)
            return -1;
    return 0;
}

/* -masterq and -masterl are older forms of -scope master. */
static int read_masters_list(struct reading *reading, bool of_queues, const char *list)
{
    const struct reading before = *reading;
    reading->scope = "master";
    reading->soft = false;
    int result = read_list(reading, of_queues, list);
    reading->scope = before.scope;
    reading->soft = before.soft;
    return result;
}

static int read_pe(struct reading *reading, const char *name, const char *range)
{
    struct cs_names numbers = cs_names_split(reading->arena, range, "-,:");
    bool good = numbers.count > 0;
    int64_t slots;
    CS_EACH (number, numbers)
        good = good && cs_parse_count(*number, &slots) && slots > 0;
    if (!good)
        return cs_fail(reading->error, "-pe %s %s: slots are a number or a range, as in 8 or 4-16",
                       name, range);
    sge_submit_pe(reading->submit, name, range);
    reading->options.is_parallel = true;
    return 0;
}

/* Where the last argument of an option is kept, for those that need no more. */
static const char **place_of(struct reading *reading, const char *option)
{
    struct sge_start_options *start = &reading->options.start;
    const struct {
        const char *option, **place;
    } places[] = {
        {"-N", &start->name},
        {"-t", &start->tasks},
        {"-tc", &start->task_limit},
        {"-a", &start->not_before},
        {"-p", &start->priority},
        {"-dl", &start->deadline},
        {"-c", &start->occasions},
        {"-ar", &reading->submit->reservation},
        {"-ckpt", &reading->submit->checkpointing},
    };
    for (size_t i = 0; i < CS_COUNT_OF(places); i++)
        if (cs_equal(option, places[i].option))
            return places[i].place;
    return NULL;
}

static int check_argument(struct reading *reading, const char *option, const char *value)
{
    if (cs_is_one_of(option, "-b -j -now -pty -r -R -shell") && strcasecmp(value, "y") != 0 &&
        strcasecmp(value, "yes") != 0 && strcasecmp(value, "n") != 0 &&
        strcasecmp(value, "no") != 0)
        return cs_fail(reading->error, "%s takes y or n, not '%s'", option, value);
    if (cs_equal(option, "-m") && value[strspn(value, "beasn,")])
        return cs_fail(reading->error, "-m takes the letters b, e, a, s and n, not '%s'", value);
    if (cs_equal(option, "-scope") && !cs_is_one_of(value, "global master slave"))
        return cs_fail(reading->error, "-scope takes global, master or slave, not '%s'", value);
    return 0;
}

static int add_dependencies(struct reading *reading, struct cs_names *all, const char *list)
{
    struct cs_names items = sge_list(reading->arena, list);
    CS_EACH (item, items)
        cs_names_add(reading->arena, all, *item);
    return all->count > MAX_REQUESTS
               ? cs_fail(reading->error, "more than %d jobs to wait for", MAX_REQUESTS)
               : 0;
}

/* Those that are not evaluated. Any other option has no bearing on a job's start. */
static void note_doubt(struct reading *reading, struct cs_names words)
{
    struct sge_submit *submit = reading->submit;
    const char *option = words.at[0], *value = words.at[words.count - 1];
    /* In a file, -C and -b y change which lines of the script count. */
    bool hides_script = !reading->script && ((cs_equal(option, "-C") && !cs_equal(value, "#$")) ||
                                             (cs_equal(option, "-b") && strpbrk(value, "yY")));
    /* One core for each slot is what the slots give anyway. */
    bool binds_more = (cs_equal(option, "-bamount") && !cs_is_one_of(value, "0 1")) ||
                      (cs_equal(option, "-bunit") && !cs_is_one_of(value, "C T")) ||
                      cs_is_one_of(option, "-bfilter -bstart -bstop");
    const char *text = cs_names_join(reading->arena, words, " ");
    if (hides_script || cs_is_one_of(option, "-@ -adds -clears -jc -mods -par"))
        cs_names_add(reading->arena, &submit->unevaluated, text);
    else if (binds_more || cs_is_one_of(option, "-dept -mbind -tcon"))
        cs_names_add(reading->arena, &submit->conditions, text);
    else if (cs_equal(option, "-jsv"))
        cs_names_add(reading->arena, &reading->options.verifiers, text);
}

/* `words` are the option and all its arguments. */
static int read_option(struct reading *reading, struct cs_names words)
{
    struct sge_submit *submit = reading->submit;
    struct sge_start_options *start = &reading->options.start;
    const char *option = words.at[0], *value = words.at[words.count - 1];
    const char **place = place_of(reading, option);
    if (reading->skips_queues && cs_equal(option, "-q"))
        return 0;
    if (reading->script) /* qsub reads the files of defaults itself */
        sge_note_for_dry_run(reading->arena, reading->script, words, reading->soft);
    if (check_argument(reading, option, value) < 0)
        return -1;
    if (cs_is_one_of(option, "-l -q"))
        return read_list(reading, option[1] == 'q', value);
    if (cs_is_one_of(option, "-masterl -masterq"))
        return read_masters_list(reading, cs_equal(option, "-masterq"), value);
    if (cs_equal(option, "-pe"))
        return read_pe(reading, words.at[1], value);
    if (cs_starts_with(option, "-hold_jid"))
        return add_dependencies(
            reading, cs_equal(option, "-hold_jid") ? &start->after : &start->after_tasks, value);
    if (place) {
        *place = value;
    } else if (cs_is_one_of(option, "-soft -hard")) {
        reading->soft = option[1] == 's';
    } else if (cs_equal(option, "-scope")) {
        reading->scope = cs_equal(value, "global") ? NULL : value;
    } else if (cs_equal(option, "-clear")) {
        *submit = (struct sge_submit){.config = submit->config};
        reading->options = (struct options){.verifiers = reading->options.verifiers};
    } else if (cs_equal(option, "-P")) {
        sge_submit_project(submit, value);
    } else if (cs_equal(option, "-now")) {
        submit->immediate = strpbrk(value, "yY") != NULL;
    } else if (cs_equal(option, "-h")) {
        start->held = true;
    } else if (cs_is_one_of(option, "-verify -w")) {
        start->only_verifies = cs_is_one_of(value, "-verify v p");
    } else {
        note_doubt(reading, words);
    }
    return 0;
}

static int read_line(struct reading *reading, struct cs_names words)
{
    /* The manual has -soft last until -hard, but qsub forgets it at the end of the line. */
    reading->soft = false;
    reading->scope = NULL;
    while (words.count && *words.at[0] != '#') {
        struct cs_names option;
        if (sge_cut_option(reading->arena, reading->submit->config.part, reading->command, &words,
                           &option, reading->error) < 0 ||
            read_option(reading, option) < 0)
            return -1;
    }
    return 0;
}

static int read_lines(struct reading *reading, struct cs_directives directives)
{
    CS_EACH (directive, directives)
        if (read_line(reading, directive->words) < 0)
            return cs_error_prefix(reading->error, "line %zu", directive->line);
    return 0;
}

static int read_command_line(struct reading *reading, const struct cs_submitter *submitter)
{
    const char *at_once[] = {"-now", "y"};
    reading->command = submitter->command;
    reading->skips_queues = false;
    if (read_line(reading, submitter->options) < 0)
        return -1;
    if (!sge_is_interactive(submitter->command) || cs_names_has(submitter->options, "-now"))
        return 0;
    cs_names_add(reading->arena, &reading->script->notes,
                 cs_format(reading->arena, "Without -now n, %s gives up unless it starts at once.",
                           submitter->command));
    return read_line(reading, (struct cs_names){at_once, CS_COUNT_OF(at_once)});
}

/* Notes the files that ask for resources, queues or a project. */
static int read_files(struct reading *reading, const struct cs_submitter *submitter,
                      struct cs_names *notes)
{
    struct sge_request_files files = sge_request_files(&reading->submit->config, submitter);
    CS_EACH (file, files) {
        if (read_lines(reading, file->directives) < 0)
            return cs_error_prefix(reading->error, "%s", file->name);
        struct cs_names lines = {0};
        CS_EACH (directive, file->directives)
            CS_EACH (word, directive->words)
                if (cs_is_one_of(*word, "-l -q -pe -P")) {
                    cs_names_add(reading->arena, &lines,
                                 cs_names_join(reading->arena, directive->words, " "));
                    break;
                }
        if (lines.count)
            cs_names_add(reading->arena, notes,
                         cs_format(reading->arena,
                                   "Where the script does not say otherwise, %s gives it %.300s.",
                                   file->name, cs_names_join(reading->arena, lines, " ")));
    }
    return 0;
}

void sge_submit_defaults(struct sge_submit *submit)
{
    struct cs_arena *arena = submit->config.arena;
    struct cs_error error;
    struct reading reading = {.submit = submit, .arena = arena, .error = &error};
    if (read_files(&reading, &(struct cs_submitter){0}, &(struct cs_names){0}) < 0)
        cs_names_add(arena, &submit->unevaluated, cs_intern(arena, error.text));
    if (reading.options.verifiers.count)
        cs_names_add(arena, &submit->caveats,
                     "This leaves out the JSV in the cell's sge_request, which may refuse or "
                     "change the job.");
}

static bool names_an_instance(struct sge_config *config, const struct cs_hosts_part *part,
                              const char *place)
{
    bool *named = CS_NEW(config->arena, bool, part->queues.count);
    for (size_t i = 0; i < part->queues.count; i++)
        named[i] = sge_place_names(config, place, part->queues.at[i].name, NULL);
    CS_EACH (host, part->hosts)
        CS_EACH (instance, host->instances)
            if (named[instance->queue] &&
                sge_place_names(config, place, part->queues.at[instance->queue].name, host->name))
                return true;
    return false;
}

/* One item that names nothing gets the whole job refused. */
static void check_places(struct reading *reading, const struct cs_snapshot *snapshot,
                         struct cs_names places)
{
    if (!cs_snapshot_has(snapshot, CS_HOSTS) || snapshot->info[CS_HOSTS].incomplete)
        return;
    CS_EACH (place, places)
        if (!reading->submit->refusal &&
            !names_an_instance(&reading->submit->config, &snapshot->hosts, *place))
            sge_submit_refuse(reading->submit, "there is no queue %.200s, so qsub refuses it",
                              *place);
}

static void check_reservation(const struct cs_snapshot *snapshot, struct cs_script *script)
{
    struct cs_request *request = script->request;
    CS_EACH (reservation, snapshot->hosts.reservations)
        if (request->reservation && cs_equal(reservation->id, request->reservation) &&
            reservation->end && !request->refusal &&
            cs_sum(CS_MAX(script->submitter.now, reservation->start), request->time_limit) >
                reservation->end)
            request->refusal = "its h_rt runs past the end of its reservation, so qsub refuses it";
}

static void note_multiplied(struct sge_config *config, struct cs_script *script)
{
    struct cs_arena *arena = config->arena;
    const struct cs_request *request = script->request;
    CS_EACH (need, request->needs) {
        if (request->tasks < 2 || need->per != CS_PER_CORE || need->amount <= 0 ||
            need->amount == CS_UNLIMITED || need->by_default)
            continue;
        const struct sge_complex *complex = sge_complex(config, need->name);
        int64_t amount = cs_product(need->amount, request->tasks);
        const char *total = complex->is_fraction ? cs_fraction_text(arena, amount)
                                                 : sge_amount_text(config, need->name, amount);
        cs_names_add(arena, &script->notes,
                     cs_format(arena, "%s=%s %s per slot: with %s the job asks for %s in all.",
                               need->name, need->text, complex->per_known ? "is" : "is probably",
                               cs_counted(arena, request->tasks, "slot"), total));
    }
}

int sge_read_directives(struct cs_arena *arena, const struct cs_snapshot *snapshot,
                        struct cs_directives directives, struct cs_script *script,
                        struct cs_error *error)
{
    struct sge_submit submit = {0};
    struct reading reading = {.submit = &submit,
                              .arena = arena,
                              .error = error,
                              .skips_queues = cs_names_has(script->submitter.options, "-q")};
    const struct options *options = &reading.options;
    sge_config_of(&submit.config, arena, snapshot);
    if (read_files(&reading, &script->submitter, &script->notes) < 0)
        return -1;
    reading.script = script;
    bool files_name_jsv = options->verifiers.count > 0;
    reading.options.verifiers = (struct cs_names){0};
    if (read_lines(&reading, directives) < 0 || read_command_line(&reading, &script->submitter) < 0)
        return -1;

    CS_EACH (place, options->queues)
        sge_submit_queue(&submit, *place);
    /* A JSV in a file of defaults sees every job, as the server's does, and passes most. */
    if (files_name_jsv)
        cs_names_add(arena, &submit.caveats,
                     "This leaves out the JSV in an sge_request file, which may refuse or change "
                     "the job.");
    CS_EACH (verifier, options->verifiers)
        cs_names_add(arena, &submit.unevaluated, *verifier);
    if (options->queues.count > 1) /* the matcher tells of a single one, and offers others */
        check_places(&reading, snapshot, options->queues);
    check_places(&reading, snapshot, options->soft_queues);
    if (options->has_scope && !options->is_parallel)
        sge_submit_refuse(&submit, "it has requests for its master or slave tasks, and no -pe");
    sge_judge_start(&submit, &options->start, snapshot, script);
    script->name = options->start.name;
    *script->request = sge_submit_request(&submit);
    const char *memory = sge_memory_complex(&submit.config, script->request);
    script->native = sge_sizing(arena, memory, script->request->pe);
    script->memory_is_virtual = sge_is_address_space(memory);
    check_reservation(snapshot, script);
    note_multiplied(&submit.config, script);
    return 0;
}
