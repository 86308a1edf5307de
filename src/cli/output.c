/* Printing answers, warnings and errors. */
#include <stdlib.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include "clusterstat/base/text.h"
#include "modes.h"

enum {
    YOUNG = 10 /* seconds up to which the age of the data is not mentioned */
};

int cs_cli_choose_colour(struct cs_cli *cli, struct cs_error *error)
{
    const char *when = cli->options.colour, *no_colour = getenv("NO_COLOR");
    if (!when || cs_equal(when, "auto"))
        cli->colour = isatty(STDOUT_FILENO) && !(no_colour && *no_colour) &&
                      !cs_equal(getenv("TERM"), "dumb");
    else if (!*when || cs_equal(when, "always"))
        cli->colour = true;
    else if (!cs_equal(when, "never"))
        return cs_fail(error, "--color is always, never or auto, not '%s'", when);
    return 0;
}

int cs_complain(int status, const char *format, ...)
{
    struct cs_arena *arena = cs_arena_new();
    va_list args;
    va_start(args, format);
    char *rest = cs_vformat(arena, format, args);
    va_end(args);
    const char *lead = "clusterstat: ";
    for (const char *line; (line = cs_next_line(&rest)); lead = "  ")
        fprintf(stderr, "%s%s\n", lead, cs_printable(arena, line));
    cs_arena_free(arena);
    return status;
}

void cs_print_warnings(const struct cs_cli *cli)
{
    CS_EACH (warning, cli->session->warnings)
        cs_complain(0, "warning: %s", cs_printable(cli->arena, *warning));
}

void cs_print_page(struct cs_cli *cli, const struct cs_page *page)
{
    cs_print_warnings(cli);
    cs_page_write(page, stdout, cli->colour);
}

/* NULL while the figures are young. */
static const char *age_sentence(const struct cs_cli *cli)
{
    int64_t age = cli->session->occupancy->now - cs_snapshot_taken_at(cli->session->snapshot);
    if (age <= YOUNG || !cs_snapshot_has(cli->session->snapshot, CS_HOSTS))
        return NULL;
    return cs_format(cli->arena, "The cluster's figures are from %s ago.",
                     cs_duration_text(cli->arena, age));
}

/* On standard error, for an answer whose lines are all rows. */
static void print_age(const struct cs_cli *cli)
{
    const char *sentence = age_sentence(cli);
    fflush(stdout);
    if (sentence)
        fprintf(stderr, "%s\n", sentence);
}

void cs_print_page_with_age(struct cs_cli *cli, struct cs_page *page)
{
    const char *sentence = cli->options.no_header ? NULL : age_sentence(cli);
    if (sentence)
        cs_page_line(page, CS_ROLE_QUIET, "%s", sentence);
    cs_print_page(cli, page);
    if (cli->options.no_header)
        print_age(cli);
}

void cs_print_prose(struct cs_cli *cli, struct cs_page *page)
{
    struct winsize size;
    if (ioctl(STDOUT_FILENO, TIOCGWINSZ, &size) == 0 && size.ws_col)
        *page = cs_wrap(page, size.ws_col, true);
    cs_print_page_with_age(cli, page);
}

void cs_print_json(struct cs_cli *cli, json_t *answer)
{
    cs_print_warnings(cli);
    json_t *document =
        cs_json_envelope(cli->arena, cli->session->occupancy, cli->session->warnings);
    json_object_update(document, answer);
    cs_json_write(document, stdout);
    json_decref(document);
    json_decref(answer);
}

void cs_print_table(struct cs_cli *cli, const struct cs_table *table)
{
    cs_print_warnings(cli);
    if (cli->options.json) {
        json_t *envelope =
            cs_json_envelope(cli->arena, cli->session->occupancy, cli->session->warnings);
        cs_json_write_with_table(envelope, table, stdout);
        json_decref(envelope);
    } else {
        cs_table_write(table, stdout, !cli->options.no_header, cli->colour);
        print_age(cli);
    }
}

int cs_cli_load(struct cs_cli *cli, struct cs_cache_request request)
{
    struct cs_error error;
    if (!request.parts)
        request.parts = cli->options.mode->parts;
    bool has_all = cli->keeps_data && cli->session->occupancy;
    for (enum cs_part part = 0; has_all && part < CS_PART_COUNT; part++)
        has_all =
            !(request.parts & CS_PART_BIT(part)) || cs_snapshot_has(cli->session->snapshot, part);
    if (has_all)
        return CS_EXIT_ANSWERED;
    if (cs_session_fill(cli->session, request, &error) < 0) {
        cs_print_warnings(cli);
        return cs_complain(CS_EXIT_NO_DATA, "%s", error.text);
    }
    cs_session_update(cli->session);
    return CS_EXIT_ANSWERED;
}
