/* What the files of the command line share. */
#ifndef CLUSTERSTAT_CLI_MODES_H
#define CLUSTERSTAT_CLI_MODES_H

#include "clusterstat/allocation/allocation.h"
#include "clusterstat/backend/command_line.h"
#include "clusterstat/report/reports.h"
#include "options.h"

struct cs_cli {
    struct cs_arena *arena; /* the session's */
    struct cs_session *session;
    struct cs_options options;
    bool colour;
    bool keeps_data; /* it runs several modes, and parts that one has loaded serve the next */
    struct cs_names arguments;   /* as typed, without the program's name */
    const char *script;          /* the text of the one that is checked, once it is read */
    struct cs_command_line line; /* the scheduler's options, as --fit or --check was given them */
    /* Once --fit or --check has answered. */
    const char *verdict; /* as in the JSON */
    const char *script_path;
    struct cs_names implied; /* as in a cs_script */
};

/* A mode gives the exit status, and has said why if that is not 0. */
typedef int cs_mode(struct cs_cli *cli);
cs_mode cs_mode_summary, cs_mode_node, cs_mode_prometheus, cs_mode_capture, cs_mode_refresh;
cs_mode cs_mode_table, cs_mode_history, cs_mode_waits, cs_mode_limits, cs_mode_policy, cs_mode_rank;
cs_mode cs_mode_job, cs_mode_wait, cs_mode_why, cs_mode_fit, cs_mode_check;
/* These two get a session that is not prepared. */
cs_mode cs_mode_allocation, cs_mode_doctor;

/* output.c */

int cs_cli_choose_colour(struct cs_cli *cli, struct cs_error *error);
/* Prints a message, made printable, on standard error, and gives `status`. */
int cs_complain(int status, const char *format, ...) CS_PRINTF(2, 3);
void cs_print_warnings(const struct cs_cli *cli);
/* Each prints the warnings and then the answer. The JSON's keys join the envelope's, and the
 * reference is taken over. */
void cs_print_page(struct cs_cli *cli, const struct cs_page *page);
void cs_print_page_with_age(struct cs_cli *cli, struct cs_page *page);
/* The same for a page without tables, which on a terminal is wrapped to the window. */
void cs_print_prose(struct cs_cli *cli, struct cs_page *page);
void cs_print_json(struct cs_cli *cli, json_t *answer);
void cs_print_table(struct cs_cli *cli, const struct cs_table *table); /* as text or JSON */
/* Gets the session its data, by default the mode's parts. Gives an exit status, as a mode does. */
int cs_cli_load(struct cs_cli *cli, struct cs_cache_request request);

/* job_ids.c. Both give an exit status, as a mode does. */

int cs_cli_read_ids(const struct cs_cli *cli, struct cs_names *ids);
/* Reads the ids, loads the data and calls `answer`, whose commands a capture takes in too. */
int cs_cli_ask_about_jobs(struct cs_cli *cli,
                          int (*answer)(struct cs_cli *cli, struct cs_names ids));

/* why.c */

/* Makes --why --user NAME ask as that user. It comes before the session is prepared. */
int cs_why_choose_viewer(struct cs_cli *cli, struct cs_error *error);

/* statuses.c */

/* Refuses a name that is no status of the table, and no state of any scheduler. */
int cs_check_status(struct cs_arena *arena, const struct cs_table_kind *kind, const char *name,
                    struct cs_error *error);
/* Adds what the name means on this scheduler to the filter. */
int cs_filter_by_status(struct cs_arena *arena, const struct cs_backend *backend,
                        const struct cs_table_kind *kind, const char *name,
                        struct cs_filter *filter, struct cs_error *error);

/* table_options.c: --user, --queue, --env, --status, --sort, --columns and --no-header. */

/* Refuses those that the mode does not know, and names that its table does not have. */
int cs_table_options_check(const struct cs_cli *cli, struct cs_error *error);
/* Whether --columns asks for the list of them, which is then printed. */
bool cs_table_options_help(struct cs_cli *cli, const struct cs_table_kind *kind);
/* cs_cli_load() with what the filter needs. Refuses a queue or environment that does not exist. */
int cs_cli_load_filtered(struct cs_cli *cli, struct cs_filter *filter);
/* Whether a value of --user is one that schedulers' commands take for every user. */
bool cs_names_everyone(struct cs_names users);
/* Sorts the table and chooses its columns. */
void cs_table_options_apply(const struct cs_cli *cli, struct cs_table *table);

/* anonymise.c. `answer` runs the mode, and `run` a whole command line. */

typedef int cs_command(struct cs_cli *cli, int argc, char **argv);
int cs_cli_anonymise(struct cs_cli *cli, cs_mode *answer, cs_command *run);

/* anonymise_question.c */

#define CS_SCRIPT_PLACE "\x01" /* it is no word, so it is not replaced */

struct cs_names cs_joined_words(struct cs_arena *arena, struct cs_names first,
                                struct cs_names second);
/* The arguments that bear on the answer, with CS_SCRIPT_PLACE for a script's path. */
struct cs_names cs_question_words(const struct cs_cli *cli);
/* With `path` in that place, which for --fit is within a line. */
struct cs_names cs_with_script_path(struct cs_arena *arena, struct cs_names question,
                                    const char *path);

/* anonymise_check.c */

/* What an answer's JSON says, apart from names and their order. */
struct cs_figures {
    bool is_whole; /* else the answer did not come */
    int status;
    uint64_t digest;
    const char *verdict; /* NULL: it has none */
};

struct cs_trial {
    cs_command *run;
    struct cs_names words;   /* of a command line with --from */
    struct cs_names reports; /* the names of modes that follow it */
    /* If set, this is what --from replays, under the session's settings. */
    const struct cs_recording *original;
};

/* Runs it in a child process, silently. Gives the command line's figures, then each report's. */
const struct cs_figures *cs_figures_of(const struct cs_cli *cli, const struct cs_trial *trial);

/* bug_report.c */

/* A quiet line with the command that records this question for a bug report. */
void cs_offer_bug_report(const struct cs_cli *cli, struct cs_page *page);

/* allocation_report.c */

void cs_allocation_text(struct cs_page *page, const struct cs_allocation *allocation);
json_t *cs_allocation_json(struct cs_arena *arena, const struct cs_allocation *allocation);

#endif
