/* Where LSF's output holds names and free text. */
#include "privacy.h"
#include "lsf.h"

/* Nothing is escaped, so a field ends at ">," or with its line. */
#define FIELD(label, mark)                                                                         \
    {                                                                                              \
        label " <", ">,", CS_MARK_##mark                                                           \
    }

static const struct cs_span jobs[] = {
    FIELD("User", NAME),
    FIELD("User Group", NAME),
    FIELD("Project", NAME),
    FIELD("user name", NAME),
    {"from host <", ">", CS_MARK_NAME},
    {"by user or administrator <", ">", CS_MARK_NAME},
    FIELD("CWD", TEXT),
    FIELD("File", TEXT),
    FIELD("(overwrite)", TEXT),
    FIELD("Directory", TEXT),
    FIELD("Job Group", TEXT),
    FIELD("Job Description", TEXT),
    FIELD("Mail", TEXT),
    FIELD("Command", TEXT),
    {"Job Name <", ">, User <", CS_MARK_JOB},
    {0},
};

static const struct cs_span others[] = {
    {"\n  -- ", "\n", CS_MARK_TEXT}, /* a queue's description */
    {"My master name is ", "\n", CS_MARK_NAME},
    {"My cluster name is ", "\n", CS_MARK_NAME},
    {"\nUSERS:", "\n", CS_MARK_NAME},
    {"ADMINISTRATORS:", "\n", CS_MARK_NAME},
    {"ADMIN ACTION COMMENT: ", "\n", CS_MARK_TEXT},
    {0},
};

static const struct cs_span limit_sections[] = {
    {"USERS", "\n", CS_MARK_NAME},
    {"PER_USER", "\n", CS_MARK_NAME},
    {"PROJECTS", "\n", CS_MARK_NAME},
    {"PER_PROJECT", "\n", CS_MARK_NAME},
    {0},
};

static bool describes_jobs(const char *out)
{
    return cs_starts_with(out, "Job <") || strstr(out, "\nJob <");
}

static void unwrap(const char *query, char *out)
{
    (void)query;
    if (describes_jobs(out))
        lsf_unwrap(out);
}

/* The model is the word behind a GPU's number. Its vendor's name shows that it is one. */
static void mark_models(struct cs_marked out)
{
    for (const char *at = out.text; *(at += strspn(at, " \n"));) {
        const char *word = at;
        at += strcspn(at, " \n");
        for (const char *const *vendor = CS_ARGV("NVIDIA", "Tesla", "Quadro", "GeForce", "AMD");
             *vendor; vendor++)
            if (word > out.text && word[-1] == ' ' && cs_starts_with(word, *vendor))
                cs_mark(out, word, at, CS_MARK_PUBLIC);
    }
}

/* Marks the column under `heading` in each table, which an empty line ends. */
static void mark_column(struct cs_marked out, const char *heading)
{
    size_t column = SIZE_MAX;
    for (char *line = out.text; *line; line = cs_line_after(line)) {
        size_t count = 0, length;
        for (const char *at = line; (length = strcspn(at += strspn(at, " "), " \n")); count++) {
            if (length == strlen(heading) && cs_starts_with(at, heading))
                column = count;
            else if (count == column)
                cs_mark(out, at, at + length, CS_MARK_NAME);
            at += length;
        }
        if (!count)
            column = SIZE_MAX;
    }
}

/* As in "USER_SHARES:  [layout, 10] [default, 1]". */
static void mark_shares(struct cs_marked out)
{
    for (const char *at = out.text; (at = strstr(at, "USER_SHARES:"));)
        while (*(at += strcspn(at, "[\n")) == '[') {
            const char *name = ++at;
            cs_mark(out, name, at += strcspn(at, ",\n"), CS_MARK_NAME);
        }
}

static void mark_people(const char *query, struct cs_marked out)
{
    if (cs_is_one_of(query, "lsf.jobs lsf.own-jobs lsf.reservations")) {
        mark_column(out, "USER");
    } else if (cs_is_one_of(query, "lsf.users lsf.queue-details")) {
        mark_column(out, "USER/GROUP");
        mark_shares(out);
    } else if (cs_equal(query, "lsf.limits")) {
        mark_column(out, "USERS");
        mark_column(out, "PROJECTS");
    } else if (cs_equal(query, "lsf.limit-sections")) {
        cs_mark_spans(out, limit_sections);
    } else if (cs_equal(query, LSF_USERGROUPS_QUERY) && strstr(out.text, "GROUP_NAME")) {
        cs_mark(out, cs_line_after(strstr(out.text, "GROUP_NAME")), strchr(out.text, '\0'),
                CS_MARK_NAME);
    } else if (cs_equal(query, "lsf.hostgroups")) {
        cs_mark_values(out, "( ", ")\n", CS_MARK_NAME); /* their administrators */
    }
}

static void mark(const char *query, const char *token, struct cs_marked out)
{
    (void)token;
    mark_people(query, out);
    if (cs_is_one_of(query, "lsf.jobs lsf.own-jobs"))
        lsf_mark_table(out);
    else
        cs_mark_spans(out, describes_jobs(out.text) ? jobs : others);
    if (cs_equal(query, "lsf.gpus"))
        mark_models(out);
    if (cs_equal(query, "lsf.id"))
        cs_mark_release(out, out.text);
}

const struct cs_privacy lsf_privacy = {
    .words = lsf_words,
    .own_names = "default others",
    .other_words = lsf_other_words,
    /* The last four have words that could be names, and so are not among `words`. */
    .phrases = CS_ARGV("$HOME", "all users", "This is the default queue",
                       "This is one of the default queues", "will not finish", "long enough",
                       "is low", "his/her"),
    .text_options = "-J -Jd -u -env -E -Ep -g -o -oo -e -eo -i -is -cwd -outdir -f",
    .name_options = "-P -G -Lp",
    .unwrap = unwrap,
    .mark = mark,
};
