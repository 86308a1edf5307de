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
    ELEMENT("users", NAME),
    ELEMENT("xusers", NAME),
    ELEMENT("projects", NAME),
    ELEMENT("xprojects", NAME),
    {" user=\"", "\"", CS_MARK_NAME},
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

/* As in "physics,[@gpu=vision]", where hosts come between a [ and an =. */
static void mark_list(struct cs_marked out, const char *at)
{
    while (*at && *at != '\n') {
        size_t names = strcspn(at, "[\n");
        cs_mark(out, at, at + names, CS_MARK_NAME);
        at += names;
        at += strcspn(at, "=\n");
    }
}

/* One qconf may give many answers, so most lines are known by their keys. The bare lists of names
 * in sge.config are known by their place: each follows a copy of the output's first line. */
static void mark_settings(const char *query, struct cs_marked out)
{
    enum {
        PROJECTS = 6,
        USERSETS = 10,
        USERS = 11
    };
    static const char keys[] =
        "name entries user_lists xuser_lists projects xprojects owner_list acl xacl "
        "default_project auto_user_default_project administrator_mail";
    bool is_list = cs_is_one_of(query, "sge.project-names sge.userset-names sge.user-names");
    size_t first_length = (size_t)(cs_line_after(out.text) - out.text), copies = 0;
    for (char *line = out.text; *line; line = cs_line_after(line)) {
        if (cs_equal(query, "sge.config") && strncmp(line, out.text, first_length) == 0) {
            copies++;
            is_list = copies == PROJECTS || copies == USERSETS || copies == USERS;
        }
        char *end = line + strcspn(line, " \n"), next = *end;
        *end = '\0';
        bool has_names = cs_is_one_of(line, keys);
        *end = next;
        if (next == ' ' ? has_names : is_list)
            mark_list(out, next == ' ' ? end : line);
    }
    cs_mark_values(out, " users ", " \n", CS_MARK_NAME); /* in a quota's rule */
    cs_mark_values(out, " projects ", " \n", CS_MARK_NAME);
    cs_mark_values(out, "   description ", "\n", CS_MARK_TEXT);
}

/* In a file of default options, or a finished job's category. */
static void mark_options(struct cs_marked out)
{
    for (const char *const *option = CS_ARGV("-P ", "-A ", "-U "); *option; option++)
        cs_mark_values(out, *option, " :\"\n", CS_MARK_NAME);
}

static void mark_defaults(struct cs_marked out)
{
    mark_options(out);
    cs_mark_values(out, "#", "\n", CS_MARK_TEXT);
}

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
    mark_options(out);
    cs_mark_values(out, "-u ", " :\"\n", CS_MARK_NAME);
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
    else if (cs_is_one_of(query, "sge.cell-requests sge.cell-defaults sge.user-defaults"))
        mark_defaults(out);
    else if (strstr(out.text, "<?xml"))
        cs_mark_spans(out, xml);
    else
        mark_settings(query, out);
}

const struct cs_privacy sge_privacy = {
    .words = sge_words,
    .own_names = "NONE none arusers deadlineusers defaultdepartment sge",
    .other_words = sge_other_words,
    .phrases = CS_ARGV("</", "&amp;", "&lt;", "&gt;", "&quot;", "&apos;", "&#*;", ".o*.*", ".e*.*",
                       ".o*", ".e*", "$HOME", "$USER", "$JOB_ID", "$JOB_NAME", "$HOSTNAME",
                       "$TASK_ID", "no-such-host"),
    .text_options = "-N -M -v -ac -sc -o -e -i -wd -S",
    .name_options = "-P -A -U",
    .letter_options = "-m -c",
    .hashed_queries = "sge.grants. sge.pe-instances.",
    .unwrap = unwrap,
    .mark = mark,
};
