/* Where PBS's output holds names and free text. */
#include "privacy.h"
#include "pbs.h"

#define ATTRIBUTE(key, mark)                                                                       \
    {                                                                                              \
        key " = ", "\n", CS_MARK_##mark                                                            \
    }

static const struct cs_span attributes[] = {
    ATTRIBUTE(" Hold_Types", SYNTAX),
    ATTRIBUTE(" Join_Path", SYNTAX),
    ATTRIBUTE(" Mail_Points", SYNTAX),
    ATTRIBUTE(" flag", SYNTAX),
    ATTRIBUTE(" Keep_Files", SYNTAX),
    ATTRIBUTE("_Owner", NAME),
    ATTRIBUTE(" euser", NAME),
    ATTRIBUTE(" egroup", NAME),
    ATTRIBUTE(" group_list", NAME),
    ATTRIBUTE(" project", NAME),
    ATTRIBUTE(" Account_Name", NAME),
    ATTRIBUTE("Submit_Host", NAME),
    ATTRIBUTE(" submit_host", NAME),
    ATTRIBUTE(" server_host", NAME),
    ATTRIBUTE(" Mom", NAME),
    ATTRIBUTE(" managers", NAME),
    ATTRIBUTE(" operators", NAME),
    ATTRIBUTE(" acl_users", NAME),
    ATTRIBUTE(" acl_groups", NAME),
    ATTRIBUTE(" acl_roots", NAME),
    ATTRIBUTE(" acl_resv_users", NAME),
    ATTRIBUTE(" acl_resv_groups", NAME),
    ATTRIBUTE(" User_List", NAME),
    ATTRIBUTE("Authorized_Users", NAME),
    ATTRIBUTE("Authorized_Groups", NAME),
    {"[u:", "=", CS_MARK_NAME}, /* whom a limit binds */
    {"[g:", "=", CS_MARK_NAME},
    {"[p:", "=", CS_MARK_NAME},
    {"exceed user ", "'", CS_MARK_NAME},
    {"exceed group ", "'", CS_MARK_NAME},
    {"exceed project ", "'", CS_MARK_NAME},
    {"terminated by ", "@", CS_MARK_NAME},
    ATTRIBUTE(" Job_Name", JOB),
    ATTRIBUTE("Reserve_Name", JOB),
    ATTRIBUTE("Mail_Users", TEXT),
    ATTRIBUTE(" mail_from", TEXT),
    ATTRIBUTE(" Variable_List", TEXT),
    ATTRIBUTE(" Submit_arguments", TEXT),
    ATTRIBUTE(" Output_Path", TEXT),
    ATTRIBUTE(" Error_Path", TEXT),
    ATTRIBUTE(" jobdir", TEXT),
    ATTRIBUTE(" init_work_dir", TEXT),
    {0},
};

/* A job's comment is the scheduler's; the others are an administrator's. */
static const struct cs_span remarks[] = {
    ATTRIBUTE(" comment", TEXT), ATTRIBUTE(" note", TEXT), {0}};

static void unwrap(const char *query, char *out)
{
    (void)query;
    char *to = out;
    for (const char *from = out; *from; from++) {
        size_t mark = *from == '\n' ? pbs_continuation(from + 1) : 0;
        if (!mark)
            *to++ = *from;
        from += mark;
    }
    *to = '\0';
}

static void mark(const char *query, const char *token, struct cs_marked out)
{
    (void)token;
    if (cs_is_one_of(query, "pbs.users pbs.groups")) {
        cs_mark_field(out, ":", "\n", 0, CS_MARK_NAME);
        cs_mark_field(out, ":", "\n", 1, CS_MARK_ID);
        return;
    }
    cs_mark_spans(out, attributes);
    cs_mark_release(
        out, strcasestr(out.text, cs_equal(query, "pbs.version") ? "version" : "pbs_version"));
    if (cs_is_one_of(query, "pbs.nodes pbs.queues pbs.server"))
        cs_mark_spans(out, remarks);
}

const struct cs_privacy pbs_privacy = {
    .words = pbs_words,
    .own_names = "PBS_ALL PBS_GENERIC pbs_project_default Scheduler",
    .other_words = pbs_other_words,
    /* A reservation's id starts with its kind. */
    .phrases = CS_ARGV("R*", "S*", "M*", ".o*.*", ".e*.*", ".o*", ".e*", "^array_index^"),
    .text_options = "-N -M -v -o -e -S -d -w -F",
    .name_options = "-A -P group_list=",
    .letter_options = "-m -j -k -R -c",
    .unwrap = unwrap,
    .mark = mark,
};
