/* The part of a backend that deals with single jobs: it reads them, and formats requests. */
#ifndef CLUSTERSTAT_BACKEND_JOB_OPS_H
#define CLUSTERSTAT_BACKEND_JOB_OPS_H

#include "clusterstat/backend/backend.h"
#include "clusterstat/model/brief.h"
#include "clusterstat/model/inquiry.h"

struct cs_inquiry {
    struct cs_names ids; /* each has passed `is_job_id` */
    const char *user;    /* without ids: all of this user's pending jobs */
};

/* The words of one directive line, behind its prefix, split and unquoted as a shell would. */
struct cs_directive {
    size_t line; /* from 1; where a reader keeps a line, 0 stands for the command line */
    struct cs_names words;
    bool has_comment; /* after them */
};

struct cs_directives {
    struct cs_directive *at;
    size_t count;
};

/* One option of a command line, with its values. */
struct cs_typed_option {
    const char *key; /* the same for options that replace each other; NULL: none replaces it */
    struct cs_names words;
    bool goes_first; /* it undoes the options before it */
};

/* Where a submit command finds the script whose directives it reads. */
enum cs_script_place {
    CS_NO_SCRIPT,
    CS_SCRIPT_AS_INPUT,
    CS_SCRIPT_AS_OPERAND /* or else as its input */
};

struct cs_split_line {
    const char *command; /* NULL: none is named, unless the backend can tell it by an option */
    struct cs_names words;
    /* The backend's to fill. */
    size_t length; /* the words that the options take; the job's script or command follows */
    CS_LIST(struct cs_typed_option) options;
    enum cs_script_place script;
};

/* Whether to ask the scheduler what it would make of a new job. */
struct cs_dry_run_plan {
    /* What only a dry run can tell of: "the site's submit filter". NULL: nothing, so none is made.
     */
    const char *subject;
    const char *command;   /* for people */
    const char *obstacle;  /* why none may be made, as a clause; or NULL */
    bool only_refuses;     /* the subject changes no job */
    bool opens_all_queues; /* a job that names no queue may be given any */
};

enum cs_dry_run_outcome {
    CS_DRY_RUN_FAILED, /* it tells nothing of the job */
    CS_DRY_RUN_ACCEPTED,
    CS_DRY_RUN_NO_HOSTS, /* no open hosts suit it, which a real submission may wait out */
    CS_DRY_RUN_REFUSED
};

struct cs_dry_run {
    enum cs_dry_run_outcome outcome;
    const char *message; /* the site's and the scheduler's, raw; NULL only if it is accepted */
    const char *queue;   /* where an accepted job would go; NULL: not told */
    const struct cs_ruling *ruling; /* from `rule`, where it is accepted */
};

struct cs_dry_run_order {
    const char *name;        /* of its query, or the stem of its queries' names */
    struct cs_names options; /* the backend's own: a script's, those of `shape`, or both */
    const struct cs_request *request;
    bool surveys; /* it asks only which queues hidden rules bar, whichever the options name */
};

struct cs_job_ops {
    /* As users write them. None that passes can be taken for an option. */
    bool (*is_job_id)(const char *text);
    /* With a number of commands that does not grow with the jobs. The collection's snapshot is
     * complete, perhaps a minute old, and not to be changed. All results live in `arena`. */
    int (*read_details)(struct cs_collection *collection, const struct cs_inquiry *inquiry,
                        struct cs_arena *arena, struct cs_job_details *details,
                        struct cs_error *error);
    /* What a pending row of the job list says of its wait. Callers reuse the answer, so it may rest
     * only on the reason, `state_text`, `ineligible`, and whether the job has `awaits`, a priority
     * above 0 and several queues. */
    struct cs_brief (*brief)(struct cs_arena *arena, const struct cs_job *job);

    const char *directive_prefix; /* "#SBATCH" */
    bool reads_whole_script;      /* directives count after the first command too */
    bool reads_indented;          /* and after blanks at the start of their line */
    bool reads_spaced;            /* and with blanks behind their # */
    bool continues_lines; /* a backslash at the end of a directive joins the next line to it */
    bool comments_within_words;  /* an unquoted # starts a comment anywhere, unlike in a shell */
    const char *also_obeys;      /* other schedulers' prefixes, between blanks; may be NULL */
    const char *submit_commands; /* between blanks; the first is the one for scripts */
    /* Finds the options among a command line's words, and does not read their values. */
    int (*split_line)(struct cs_arena *arena, const struct cs_snapshot *snapshot,
                      struct cs_split_line *line, struct cs_error *error);
    /* Fills script->request, which starts as cs_request_new() gives it, from the directives and the
     * submitter's options. A bad directive is an error that starts with its line: "line 3: ...". */
    int (*read_directives)(struct cs_arena *arena, const struct cs_snapshot *snapshot,
                           struct cs_directives directives, struct cs_script *script,
                           struct cs_error *error);
    /* A job that names no queue may run in any; otherwise it goes to the default one. */
    bool takes_any_queue;
    bool always_shows_default; /* so where no queue is marked as that, there is none */
    /* May be NULL. A resource that has a submit option of its own, so users never name it. */
    const char *unnamed_resource;

    /* NULL where the scheduler has no dry run. With it goes either `dry_run` or `rule`. */
    struct cs_dry_run_plan (*plan_dry_run)(struct cs_arena *arena,
                                           const struct cs_snapshot *snapshot);
    /* One command, as the query `name`, that can never submit. Only for a plan with a subject and
     * no obstacle. `options` are the backend's own: a script's, those of `shape`, or both. */
    struct cs_dry_run (*dry_run)(struct cs_arena *arena, struct cs_source *source, const char *name,
                                 struct cs_names options);
    /* The same for a scheduler whose dry run is its own match of the job. A few commands. */
    struct cs_dry_run (*rule)(struct cs_arena *arena, struct cs_source *source,
                              const struct cs_snapshot *snapshot,
                              const struct cs_dry_run_order *order);
    /* May be NULL. What on this host could make a dry run submit the job, as a clause; or NULL. */
    const char *(*dry_run_hazard)(struct cs_arena *arena, const struct cs_source_options *options);

    /* Turns a copy of a --fit spec (see cs_spec_parse) or of a script's request into what the
     * scheduler would make of it in `queue`: its defaults, and for a spec its own terms, such as
     * a PE and amounts per slot. The copy shares its lists, so replace any that you change. Gives
     * the options that submit it there, one argument each and without the command. */
    struct cs_names (*shape)(struct cs_arena *arena, const struct cs_snapshot *snapshot,
                             const struct cs_queue *queue, bool is_spec,
                             struct cs_request *request);
    /* The options that submit a complete request anew. */
    struct cs_names (*format_request)(struct cs_arena *arena, const struct cs_snapshot *snapshot,
                                      const struct cs_request *request);
    /* The one command by which its owner makes these changes to a pending job, so that it asks for
     * `changed`. Empty where there is none or it would ruin the job: it must be submitted again. */
    struct cs_names (*format_change)(struct cs_arena *arena, const struct cs_snapshot *snapshot,
                                     const struct cs_job_detail *detail, unsigned changes,
                                     const struct cs_request *changed);
};

#endif
