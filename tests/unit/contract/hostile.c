/* Ids and names are anybody's text. None becomes an option, shell syntax or a terminal's command.
 */
#include <locale.h>
#include <wordexp.h>

#include "clusterstat/base/text.h"
#include "clusterstat/report/life.h"
#include "clusterstat/report/reports.h"
#include "sample.h"

#define TAME "tamename"
/* Escape sequences, a bell, a backspace, a return, DEL, and CSI both as UTF-8 and as one byte. */
#define CONTROLS "\033[2J\033]0;x\a\b\r\177\xc2\x9b\x9b"

static const char *const hostile_names[] = {
    "a b",   "a;b", "a|b&c", "$(a)", "`a`", "${HOME}", "a'b",     "a\"b", "a\\",
    "a>b<c", "*",   "~",     "#a",   "-a",  "--a=b",   "a\n-b c", "%s%n", ("a" CONTROLS),
};

static void check_ids(struct sample *sample)
{
    static const char *const affixes[] = {" ",  "\t", "\n", "\r",   "\033", "\177", "\x9b", ";a",
                                          "|a", "&",  "$a", "$(a)", "`a`",  "'",    "\"",   "\\",
                                          ">a", "<a", "*",  "?",    "(",    "/a",   " -a"};
    static const char *const options[] = {"", "-", "--", "-1", "-u", "--all"};
    bool (*is_job_id)(const char *) = sample->backend->job_ops->is_job_id;
    for (size_t i = 0; i < CS_COUNT_OF(options); i++)
        cr_expect(!is_job_id(options[i]), "%s: '%s' passes for an id", sample->path, options[i]);
    CS_EACH (job, sample->snapshot->jobs.jobs) {
        cr_expect(job->state != CS_JOB_RUNNING || is_job_id(job->id), "%s: the id %s is refused",
                  sample->path, job->id);
        struct cs_names ids = {0};
        cs_names_add(test_arena(), &ids, cs_format(test_arena(), "-%s", job->id));
        /* At every place, since the parts of an id may each have a parser of their own. */
        for (int at = 0; at <= (int)strlen(job->id); at++)
            for (size_t i = 0; i < CS_COUNT_OF(affixes); i++)
                cs_names_add(
                    test_arena(), &ids,
                    cs_format(test_arena(), "%.*s%s%s", at, job->id, affixes[i], job->id + at));
        CS_EACH (id, ids)
            if (is_job_id(*id))
                cr_assert_fail("%s: '%s' passes for an id", sample->path,
                               cs_printable(test_arena(), *id));
    }
}

Test(contract_hostile, an_id_is_no_option_and_holds_no_shell_syntax_or_control)
{
    for_each_sample(check_ids);
}

static const char *replaced(const char *text, const char *from, const char *to)
{
    struct cs_names pieces = {0};
    for (const char *at; (at = strstr(text, from)); text = at + strlen(from))
        cs_names_add(test_arena(), &pieces, cs_copy_n(test_arena(), text, (size_t)(at - text)));
    cs_names_add(test_arena(), &pieces, text);
    return cs_names_join(test_arena(), pieces, to);
}

/* `words` must be `tame` with `name` in place of TAME, and a shell must read them back. */
static void check_words(const struct sample *sample, struct cs_names tame, struct cs_names words,
                        const char *name)
{
    const char *command = cs_shell_command(test_arena(), words);
    const char *shown = cs_printable(test_arena(), command);
    cr_assert_eq(words.count, tame.count, "%s: a name changes the arguments: %s", sample->path,
                 shown);
    wordexp_t read;
    cr_assert(wordexp(command, &read, WRDE_NOCMD) == 0 && read.we_wordc == words.count,
              "%s: a shell misreads %s", sample->path, shown);
    for (size_t i = 0; i < words.count; i++) {
        cr_expect(cs_equal(words.at[i], replaced(tame.at[i], TAME, name)),
                  "%s: a name is altered in %s", sample->path, shown);
        cr_expect(cs_equal(read.we_wordv[i], words.at[i]), "%s: a shell misreads %s", sample->path,
                  shown);
    }
    wordfree(&read);
}

static struct cs_request *named(const struct cs_request *request, const char *name)
{
    struct cs_request *copy = CS_NEW(test_arena(), struct cs_request, 1);
    *copy = *request;
    copy->queues = (struct cs_names){0};
    cs_names_add(test_arena(), &copy->queues, name);
    copy->account = copy->qos = copy->reservation = name;
    return copy;
}

static struct cs_names options_with(const struct sample *sample, const char *name)
{
    return sample->backend->job_ops->format_request(test_arena(), sample->snapshot,
                                                    named(cs_request_new(test_arena()), name));
}

static struct cs_names shaped_with(const struct sample *sample, const char *name)
{
    struct cs_queue queue = sample->snapshot->hosts.queues.at[0];
    queue.name = name;
    return sample->backend->job_ops->shape(test_arena(), sample->snapshot, &queue, true,
                                           named(sample_parse_spec("cores=1"), name));
}

static struct cs_names change_with(const struct sample *sample, struct cs_job_detail detail,
                                   const char *name)
{
    detail.job.name = name;
    return sample->backend->job_ops->format_change(
        test_arena(), sample->snapshot, &detail, CS_CHANGE_QUEUE, named(detail.job.request, name));
}

static void check_arguments(struct sample *sample)
{
    struct cs_names options = options_with(sample, TAME), shaped = shaped_with(sample, TAME);
    EXPECT_CONTAINS(cs_shell_command(test_arena(), options), TAME);
    EXPECT_CONTAINS(cs_shell_command(test_arena(), shaped), TAME);
    struct cs_job_details details = sample_details(sample, sample_replay(sample));
    for (size_t i = 0; i < CS_COUNT_OF(hostile_names); i++) {
        const char *name = hostile_names[i];
        check_words(sample, options, options_with(sample, name), name);
        check_words(sample, shaped, shaped_with(sample, name), name);
        CS_EACH (detail, details.jobs) {
            struct cs_names command = change_with(sample, *detail, name);
            if (command.count)
                check_words(sample, change_with(sample, *detail, TAME), command, name);
        }
    }
}

Test(contract_hostile, a_name_stays_within_its_argument)
{
    for_each_sample(check_arguments);
}

static const char *page_text(const struct cs_page *page)
{
    struct cs_names spans = {0};
    CS_EACH (line, page->lines)
        CS_EACH (span, line->spans)
            cs_names_add(test_arena(), &spans, span->text);
    return cs_names_join(test_arena(), spans, "");
}

static void check_printed_command(struct sample *sample)
{
    for (size_t i = 0; i < CS_COUNT_OF(hostile_names); i++) {
        struct cs_fit fit = {.queue = hostile_names[i],
                             .request = named(cs_request_new(test_arena()), hostile_names[i]),
                             .match.verdict = CS_WAIT,
                             .submit = options_with(sample, hostile_names[i])};
        struct cs_page page = {.arena = test_arena()};
        cs_fit_report(&page, sample->occupancy,
                      &(struct cs_fit_answer){fit.request, fit, .fits = {&fit, 1}});
        EXPECT_CONTAINS(page_text(&page),
                        cs_printable(test_arena(), cs_shell_command(test_arena(), fit.submit)));
    }
}

Test(contract_hostile, options_are_printed_quoted)
{
    for_each_sample(check_printed_command);
}

/* The text must show the name that starts with TAME, or its absence of controls proves nothing. */
static void check_clean(const struct sample *sample, const char *text)
{
    cr_expect(strstr(text, TAME), "%s: the report lacks the name", sample->path);
    for (const unsigned char *at = (const unsigned char *)text; *at; at++)
        if ((*at < ' ' && *at != '\n') || *at == 0x7f || *at == 0x9b)
            cr_assert_fail("%s: a report holds the byte %#x, before '%.60s'", sample->path, *at,
                           cs_printable(test_arena(), (const char *)at + 1));
}

static void check_reports(struct sample *sample)
{
    static const char name[] = TAME CONTROLS;
    struct cs_job_details details = sample_details(sample, sample_replay(sample));
    CS_EACH (job, sample->snapshot->jobs.jobs) {
        job->name = job->user = job->reason = name;
        if (job->state == CS_JOB_PENDING)
            job->request = named(job->request, name);
    }
    CS_EACH (host, sample->snapshot->hosts.hosts)
        host->detail = host->closed_by = name;
    CS_EACH (reservation, sample->snapshot->hosts.reservations)
        reservation->name = reservation->holders = name;
    sample->snapshot->hosts.queues.at[0].name = name;
    const struct cs_occupancy *occupancy = sample_analyse(sample, sample->snapshot);
    struct reports reports = sample_reports(occupancy);
    check_clean(sample, reports.text);
    /* JSON leaves DEL unescaped, and terminals ignore it. */
    check_clean(sample, replaced(reports.json, "\177", ""));

    CS_EACH (detail, details.jobs) {
        detail->job.name = detail->job.reason = name;
        detail->job.request = named(detail->job.request, name);
    }
    struct cs_page page = {.arena = test_arena()};
    cs_why_report(&page, occupancy, cs_explain(test_arena(), occupancy, &details, NULL), true);
    struct cs_request *request = named(sample_parse_spec("cores=1"), name);
    struct cs_fit fit = sample_fit(sample, occupancy, name, request, true);
    cs_fit_report(&page, occupancy, &(struct cs_fit_answer){request, fit, .fits = {&fit, 1}});
    check_clean(sample, page_text(&page));
}

Test(contract_hostile, reports_hold_no_control_characters)
{
    cr_assert(setlocale(LC_CTYPE, "C.UTF-8"));
    for_each_sample(check_reports);
}

static int renamed;

/* Gives a finished job another name in each answer that the backend reads. */
static void check_renamed(const struct sample *sample, struct cs_names ids, const char *name)
{
    struct cs_source *asked = sample_replay(sample);
    struct cs_lives truth = sample_lives(sample, asked, ids).lives;
    const char *old = "";
    CS_EACH (life, truth)
        if (life->ending && !life->array_id && life->name && strlen(life->name) > strlen(old))
            old = life->name;
    if (!*old)
        return;
    struct fixture *fixture = fixture_copy(sample->path);
    const struct cs_answer *answer;
    for (size_t i = 0; (answer = cs_source_answer(asked, i)); i++)
        if (answer->outcome == CS_EXITED && answer->out_length)
            fixture_set(fixture, answer->name, answer->status,
                        replaced(fixture_output(fixture, answer->name), old, name), answer->err);
    struct cs_lives seen = sample_lives(sample, fixture_source(fixture), ids).lives;
    cr_assert_eq(seen.count, truth.count, "%s: a name changes the number of jobs", sample->path);
    struct cs_page page = {.arena = test_arena()};
    for (size_t i = 0; i < seen.count; i++) {
        cr_expect_eq(seen.at[i].ending, truth.at[i].ending, "%s: a name changes how %s ended",
                     sample->path, truth.at[i].id);
        cs_job_page_report(&page, sample->occupancy,
                           &(struct cs_job_page){.job = cs_whole_job_of(&seen.at[i])}, true);
    }
    check_clean(sample, page_text(&page));
    fixture_free(fixture);
    renamed++;
}

static void check_lives(struct sample *sample)
{
    static const char name[] = TAME "|a;b,$(c)'%s%n=\033[2J\a\b\177\xc2\x9b";
    check_renamed(sample, (struct cs_names){0}, name);
    check_renamed(sample, sample_life_ids(sample), name);
}

Test(contract_hostile, lives_keep_their_endings_under_any_name)
{
    for_each_sample(check_lives);
    cr_expect_geq(renamed, 8, "too few samples have finished jobs");
}
