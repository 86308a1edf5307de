/* Where Grid Engine's output holds names and free text. */
#include "privacy.h"
#include "sge.h"

#define ELEMENT(tag, mark)                                                                         \
    {                                                                                              \
        "<" tag ">", "<", CS_MARK_##mark                                                           \
    }
#define MEMBER(key, mark)                                                                          \
    {                                                                                              \
        "\"" key "\":\"", "\",", CS_MARK_##mark                                                    \
    }

static const struct cs_span xml[] = {
    ELEMENT("state", SYNTAX),
    ELEMENT("qtype", SYNTAX),
    {"name='state_string'>", "<", CS_MARK_SYNTAX},
    {"name='qtype_string'>", "<", CS_MARK_SYNTAX},
    {" dominance='", "'", CS_MARK_SYNTAX},
    {"\" type=\"", "\"", CS_MARK_SYNTAX},
    ELEMENT("JB_owner", NAME),
    ELEMENT("JB_group", NAME),
    ELEMENT("JB_account", NAME),
    ELEMENT("JB_project", NAME),
    ELEMENT("JB_department", NAME),
    ELEMENT("owner", NAME),
    ELEMENT("group", NAME),
    ELEMENT("account", NAME),
    ELEMENT("JB_uid", ID),
    ELEMENT("JB_gid", ID),
    {" [", ":", CS_MARK_ID}, /* an error's message starts with the uid */
    ELEMENT("JB_name", JOB),
    ELEMENT("JB_job_name", JOB),
    ELEMENT("full_job_name", JOB),
    ELEMENT("JB_script_file", TEXT),
    ELEMENT("JB_cwd", TEXT),
    ELEMENT("PN_path", TEXT),
    {0},
};

static const struct cs_span json[] = {
    MEMBER("owner", NAME),
    MEMBER("group", NAME),
    MEMBER("account", NAME),
    MEMBER("project", NAME),
    MEMBER("department", NAME),
    MEMBER("job_name", JOB),
    {0},
};

static const struct cs_span settings[] = {
    {"   description ", "\n", CS_MARK_TEXT}, {"administrator_mail ", "\n", CS_MARK_NAME}, {0}};

/* A replaced word would spoil an escape of JSON's, such as \u00e9. */
static void unwrap(const char *query, char *out)
{
    for (char *at = out; strstr(query, "accounting") && (at = strchr(at, '\\')) && at[1]; at += 2)
        if (!strchr("\"\\", at[1]))
            *at = '_';
}

static void mark_accounting(struct cs_marked out)
{
    enum {
        GROUP = 2,
        OWNER = 3,
        JOB_NAME = 4,
        ACCOUNT = 6,
        PROJECT = 31,
        DEPARTMENT = 32,
        COMMAND_LINE = 51
    };
    static const size_t names[] = {GROUP, OWNER, ACCOUNT, PROJECT, DEPARTMENT};
    if (*out.text == '{') {
        cs_mark_spans(out, json);
        return;
    }
    for (size_t i = 0; i < CS_COUNT_OF(names); i++)
        cs_mark_field(out, ":", "\n", names[i], CS_MARK_NAME);
    cs_mark_field(out, ":", "\n", JOB_NAME, CS_MARK_JOB);
    cs_mark_field(out, ":", "\n", COMMAND_LINE, CS_MARK_TEXT);
}

static void mark(const char *query, const char *token, struct cs_marked out)
{
    (void)token;
    if (strstr(query, "accounting"))
        mark_accounting(out);
    else if (cs_equal(query, "sge.version"))
        cs_mark_release(out, out.text);
    else if (cs_equal(query, "sge.cluster-name"))
        cs_mark(out, out.text, strchr(out.text, '\0'), CS_MARK_NAME);
    else if (cs_equal(query, "sge.logs")) /* a letter for the kind of file, and its path */
        for (char *line = out.text; *line; line = cs_line_after(line))
            cs_mark(out, line + 1, strchrnul(line, '\n'), CS_MARK_TEXT);
    else
        cs_mark_spans(out, strstr(out.text, "<?xml") ? xml : settings);
}

const struct cs_privacy sge_privacy = {
    .words = sge_words,
    .other_words = sge_other_words,
    .phrases = CS_ARGV("</", "&amp;", "&lt;", "&gt;", "&quot;", "&apos;", "&#*;", ".o*.*", ".e*.*",
                       ".o*", ".e*", "$HOME", "$USER", "$JOB_ID", "$JOB_NAME", "$HOSTNAME",
                       "$TASK_ID", "no-such-host"),
    .text_options = "-N -M -v -ac -sc -o -e -i -wd -S",
    .letter_options = "-m -c",
    .hashed_queries = "sge.grants. sge.pe-instances.",
    .unwrap = unwrap,
    .mark = mark,
};
