/* From what a user typed for --fit and --check to the job that is judged. */
#include <stdlib.h>
#include <sys/stat.h>

#include "clusterstat/backend/script.h"
#include "clusterstat/base/text.h"
#include "clusterstat/model/spec.h"
#include "fits.h"
#include "inquiry.h"

/* A job as a command line and a script give it. */
struct submission {
    struct cs_arena *arena;
    const struct cs_session *session;
    struct cs_split_line split;
    struct cs_names operands;
    const char *path, *text; /* of its script; NULL: there is none */
    bool to_any_queue;
    const char *variable; /* an option's word with a $ in it, or NULL */
    struct cs_names notes;
};

int cs_typed_request_parse(struct cs_arena *arena, const char *text, struct cs_typed_request *typed,
                           struct cs_error *error)
{
    *typed = (struct cs_typed_request){.spec = cs_spec_parse(arena, text, error)};
    if (typed->spec)
        return 0;
    return cs_is_command_line(text) ? cs_command_line_parse(arena, text, &typed->line, error) : -1;
}

static int split_line(struct submission *job, const struct cs_command_line *line,
                      struct cs_error *error)
{
    struct cs_split_line *split = &job->split;
    if (cs_command_line_split(job->arena, job->session->occupancy->snapshot, line, split, error) <
        0)
        return -1;
    for (size_t i = split->length; i < line->words.count; i++)
        if (i > split->length || !cs_equal(line->words.at[i], "--"))
            cs_names_add(job->arena, &job->operands, line->words.at[i]);
    /* A word with blanks is a command, whose variables are the job's own. */
    for (size_t i = 0; i < split->length; i++)
        if (strchr(line->words.at[i], '$') && !strchr(line->words.at[i], ' ')) {
            job->variable = line->words.at[i];
            cs_names_add(job->arena, &job->notes,
                         cs_format(job->arena, "No variable is expanded: %.60s is taken as it is.",
                                   job->variable));
        }
    return 0;
}

/* A shell would have put a value in its place, so such a `never` proves nothing. */
static bool fails_on_variable(const struct cs_fit_answer *answer)
{
    const struct cs_match *match = &answer->outcome.match;
    const char *texts[] = {match->blockers.count ? match->blockers.at[0].text : NULL,
                           answer->request->account, answer->request->qos};
    for (size_t i = 0; match->verdict == CS_NEVER && i < CS_COUNT_OF(texts); i++)
        if (texts[i] && strchr(texts[i], '$'))
            return true;
    return false;
}

static int judge(const struct submission *job, struct cs_fit_answer *answer, struct cs_error *error)
{
    struct cs_arena *arena = job->arena;
    const struct cs_session *session = job->session;
    const struct cs_submitter submitter = {.user = session->viewer.name,
                                           .now = session->occupancy->now,
                                           .is_local = !session->replay,
                                           .is_caller = !session->replay && !session->options.as,
                                           .command = job->split.command,
                                           .options = {job->split.words.at, job->split.length},
                                           .to_any_queue = job->to_any_queue};
    *answer = (struct cs_fit_answer){.notes = job->notes};
    int result = cs_script_read(arena, cs_session_backend(session), session->occupancy->snapshot,
                                submitter, job->text, &answer->script, error);
    CS_EACH (note, answer->script.notes)
        cs_names_add(arena, &answer->notes, *note);
    if (result < 0)
        return -1;
    answer->script.path = job->path;
    answer->request = answer->script.request;
    cs_answer_script(arena, session, answer);
    if (job->variable && fails_on_variable(answer)) {
        answer->notes = job->notes;
        return cs_fail(error, "the answer depends on a variable; type its value");
    }
    return 0;
}

/* Only a regular file is opened: a pipe or a device could block for ever. NULL if there is none. */
static const char *find_file(struct cs_arena *arena, const char *name)
{
    const char *home = getenv("HOME");
    struct stat status;
    if (home && cs_starts_with(name, "~/"))
        name = cs_format(arena, "%s%s", home, name + 1);
    return stat(name, &status) == 0 && S_ISREG(status.st_mode) && !cs_equal(name, "-") ? name
                                                                                       : NULL;
}

static const char *first_option(struct cs_names words)
{
    CS_EACH (word, words)
        if (**word == '-' && (*word)[1])
            return *word;
    return NULL;
}

/* A line from a manual names a script that is not there. So does one with a stray word, which must
 * not hide the options after it. */
static int load_script(struct submission *job, const char *name, struct cs_error *error)
{
    struct cs_arena *arena = job->arena;
    const char *late = first_option(job->operands);
    if ((job->path = find_file(arena, name))) {
        if (late)
            cs_names_add(arena, &job->notes,
                         cs_format(arena,
                                   "%.60s comes after %.200s, so it is the script's argument and "
                                   "no option of the job.",
                                   late, name));
        job->text = cs_script_load(arena, job->path, error);
        return job->text ? 0 : cs_error_prefix(error, "%.200s", name);
    }
    if (late || !job->split.length || job->to_any_queue)
        return cs_fail(error, "'%.200s' is no option, no value of one, and no script that is here",
                       name);
    cs_names_add(arena, &job->notes,
                 cs_format(arena,
                           "There is no script %.200s here, so this answer is for the options "
                           "alone. Its directives may change it.",
                           name));
    return 0;
}

static void note_unread_script(struct submission *job, const char *name)
{
    const struct cs_job_ops *job_ops = cs_session_backend(job->session)->job_ops;
    struct cs_error unused; /* a program, then */
    const char *path = find_file(job->arena, name);
    const char *text = path ? cs_script_load(job->arena, path, &unused) : NULL;
    if (text && strstr(text, cs_format(job->arena, "\n%s ", job_ops->directive_prefix)))
        cs_names_add(
            job->arena, &job->notes,
            cs_format(job->arena, "%.200s is run as a command, so its %s lines do not count%s.",
                      name, job_ops->directive_prefix,
                      job->split.script == CS_SCRIPT_AS_INPUT ? " unless it follows a <" : ""));
}

static int find_script(struct submission *job, const struct cs_command_line *line,
                       struct cs_error *error)
{
    enum cs_script_place place = job->split.script;
    if (!job->operands.count)
        return line->input && place != CS_NO_SCRIPT ? load_script(job, line->input, error) : 0;
    const char *first = job->operands.at[0];
    if (place == CS_SCRIPT_AS_OPERAND)
        return load_script(job, first, error);
    /* Among options alone, a word is more likely a slip than a command. */
    if (!job->split.command)
        return cs_fail(error, "'%.200s' is no option, and no value of one", first);
    note_unread_script(job, first);
    return 0;
}

int cs_session_fit_typed(struct cs_arena *arena, const struct cs_session *session,
                         const struct cs_typed_request *typed, struct cs_fit_answer *answer,
                         struct cs_error *error)
{
    *answer = (struct cs_fit_answer){0};
    const struct cs_snapshot *snapshot = session->occupancy->snapshot;
    if (typed->spec && typed->spec->pe && cs_snapshot_has(snapshot, CS_CONFIG) &&
        !snapshot->config.has_pes)
        return cs_fail(error,
                       "pe=%.60s: %s has no parallel environments; for a parallel job write "
                       "tasks=N, or nodes=N",
                       typed->spec->pe, snapshot->scheduler_title);
    if (typed->spec) {
        *answer = cs_session_fit(arena, session, typed->spec);
        return 0;
    }
    struct submission job = {arena, session, .to_any_queue = !typed->line.command};
    if (split_line(&job, &typed->line, error) < 0 || find_script(&job, &typed->line, error) < 0)
        return -1;
    if (!typed->line.command && !job.split.length && !job.text)
        return cs_fail(error, "it asks for nothing");
    job.to_any_queue &= !job.text;
    if (judge(&job, answer, error) < 0)
        return job.path ? cs_error_prefix(error, "%.200s with these options", job.path) : -1;
    return 0;
}

int cs_session_check(struct cs_arena *arena, const struct cs_session *session, const char *path,
                     const char *text, struct cs_names options, struct cs_fit_answer *answer,
                     struct cs_error *error)
{
    struct submission job = {arena, session, .path = path, .text = text};
    const char *commands = cs_session_backend(session)->job_ops->submit_commands;
    const struct cs_command_line line = {cs_copy_n(arena, commands, strcspn(commands, " ")),
                                         options, NULL};
    *answer = (struct cs_fit_answer){0};
    if (split_line(&job, &line, error) < 0)
        return -1;
    if (job.operands.count)
        return cs_fail(error, "'%.200s' is no option, and no value of one", job.operands.at[0]);
    if (job.split.script == CS_NO_SCRIPT)
        return cs_fail(error, "%s would not read the script's directives", line.command);
    return judge(&job, answer, error);
}
