/* Where Slurm's output holds names and free text. */
#include <ctype.h>
#include <stdio.h>

#include "history.h"
#include "privacy.h"

static void mark_config(struct cs_marked out)
{
    for (char *line = out.text; *line; line = cs_line_after(line)) {
        const char *end = strchrnul(line, '\n'), *value = memchr(line, '=', (size_t)(end - line));
        const char *key_end = line + strcspn(line, " [=\n");
        for (const char *const *kind = CS_ARGV("Host", "Addr", "User", "Domain", "Machine", "Name");
             value && *kind; kind++)
            if (key_end - line > (ptrdiff_t)strlen(*kind) &&
                cs_after(key_end - strlen(*kind), *kind))
                cs_mark(out, value, end, CS_MARK_NAME);
    }
    static const struct cs_span spans[] = {{"(", ")", CS_MARK_ID}, {0}};
    cs_mark_spans(out, spans);
}

/* The " [root@1798227276~token]" of a reason, and the keys of the remarks that follow it. */
static void unmark_syntax(struct cs_marked out, const char *from, const char *end)
{
    for (const char *at = from, *open = NULL; at < end; at++) {
        if (cs_after(at, " Comment=") || cs_after(at, " Extra="))
            cs_mark(out, at, strchr(at, '='), CS_MARK_NONE);
        if (*at == '[' || *at == ' ')
            open = *at == '[' ? at : NULL;
        if (*at != '@' || !open || !isdigit((unsigned char)at[1]))
            continue;
        cs_mark(out, open, at, CS_MARK_NAME);
        cs_mark(out, at, at + strspn(at, "@-T:" CS_DIGITS), CS_MARK_NONE);
        open = NULL;
    }
}

/* A reason, a comment and an extra end a node's record, and may have more lines. */
static void mark_nodes(struct cs_marked out)
{
    static const struct cs_span spans[] = {
        {" NodeAddr=", " ", CS_MARK_NAME},      {" NodeHostName=", " ", CS_MARK_NAME},
        {" Owner=", " ", CS_MARK_NAME},         {" MCS_label=", " ", CS_MARK_NAME},
        {" OS=", " RealMemory=", CS_MARK_TEXT}, {0}};
    cs_mark_spans(out, spans);
    bool in_remarks = false;
    for (char *line = out.text; *line; line = cs_line_after(line)) {
        const char *end = strchrnul(line, '\n'), *at = line;
        in_remarks &= !cs_after(line, "NodeName=");
        for (; !in_remarks && at < end; at++)
            if (*at == ' ' && (cs_after(at, " Reason=") || cs_after(at, " Comment=") ||
                               cs_after(at, " Extra="))) {
                in_remarks = true;
                at = strchr(at, '=');
            }
        cs_mark(out, at, end, CS_MARK_TEXT);
        unmark_syntax(out, at, end);
    }
}

static bool starts_field(const char *at)
{
    if (*at != ' ' || !isupper((unsigned char)at[1]))
        return false;
    for (at++; isalpha((unsigned char)*at);)
        at++;
    return *at == '=';
}

/* Free text has blanks, so it ends only where the next field starts. */
static void mark_free_field(struct cs_marked out, const char *key, bool has_lines)
{
    for (const char *at = out.text; (at = strstr(at, key));) {
        const char *value = at += strlen(key);
        while (*at && !starts_field(at) && (has_lines || *at != '\n'))
            at++;
        cs_mark(out, value, at, CS_MARK_TEXT);
    }
}

/* Partitions, reservations and associations. */
static void mark_access(struct cs_marked out)
{
    for (const char *const *key =
             CS_ARGV("Account=", "Accounts=", "Groups=", "Users=", "UserName=", "ClusterName=");
         *key; key++)
        cs_mark_values(out, *key, " (\n", CS_MARK_NAME);
    /* A QOS lists its accounts' and users' limits under their names. */
    for (const char *at = out.text; (at = strstr(at, "={MaxJobsP")); at++) {
        const char *name = at;
        while (name > out.text && !strchr(" =\n", name[-1]))
            name--;
        size_t length = strcspn(name, "(=");
        bool is_uid = cs_after(at, "={MaxJobsPU") && name + cs_digits_at(name) == at;
        cs_mark(out, name, name + length, is_uid ? CS_MARK_ID : CS_MARK_NAME);
        cs_mark(out, name + length, at, CS_MARK_ID);
    }
    mark_free_field(out, " Comment=", false);
}

static void mark_job_record(struct cs_marked out)
{
    static const struct cs_span spans[] = {{" JobName=", " UserId=", CS_MARK_JOB},
                                           {" UserId=", " ", CS_MARK_NAME},
                                           {" GroupId=", " ", CS_MARK_NAME},
                                           {" Account=", " ", CS_MARK_NAME},
                                           {" AllocNode:Sid=", ":", CS_MARK_NAME},
                                           {" MCS_label=", " ", CS_MARK_NAME},
                                           {0}};
    cs_mark_spans(out, spans);
    for (const char *const *key =
             CS_ARGV("Comment=", " Extra=", " Command=", " SubmitLine=", " MailUser=", " WCKey=",
                     " WorkDir=", " StdIn=", " StdOut=", " StdErr=", " Container=");
         *key; key++)
        mark_free_field(out, *key, true);
}

/* As in alice(1001). */
static void mark_ids_of_names(struct cs_marked out)
{
    for (const char *const *key = CS_ARGV("UserName=", "UserId=", "GroupId=", "Owner="); *key;
         key++)
        for (const char *at = out.text; (at = strstr(at, *key));) {
            at += strcspn(at, "( \n");
            if (*at == '(')
                cs_mark(out, at, at + 1 + cs_digits_at(at + 1), CS_MARK_ID);
        }
}

static void mark_rows(const char *query, const char *token, struct cs_marked out)
{
    char separator[32], row_end[32];
    snprintf(separator, sizeof separator, SLURM_FIELD_END, token);
    snprintf(row_end, sizeof row_end, SLURM_ROW_END, token);
    if (strstr(out.text, row_end)) {
        bool has_lives = cs_is_one_of(query, "slurm.lives slurm.recent");
        size_t extras = has_lives ? LIFE_COUNT : cs_after(query, "slurm.details") ? EXTRA_COUNT : 0;
        cs_mark_field(out, separator, row_end, extras + COLUMN_USER, CS_MARK_NAME);
        cs_mark_field(out, separator, row_end, extras + COLUMN_ACCOUNT, CS_MARK_NAME);
        cs_mark_field(out, separator, row_end, CS_LAST_FIELD, CS_MARK_JOB);
        if (!has_lives)
            return;
        cs_mark_field(out, separator, row_end, LIFE_COMMAND, CS_MARK_TEXT);
        for (size_t field = LIFE_DIRECTORY; field <= LIFE_STDERR; field++)
            cs_mark_field(out, separator, row_end, field, CS_MARK_TEXT);
    } else if (strstr(out.text, separator)) {
        snprintf(row_end, sizeof row_end, SLURM_FIELD_END "\n", token);
        cs_mark_field(out, separator, row_end, ACCT_USER, CS_MARK_NAME);
        cs_mark_field(out, separator, row_end, ACCT_UID, CS_MARK_ID);
        for (size_t field = ACCT_DIRECTORY; field < ACCT_COUNT; field++)
            cs_mark_field(out, separator, row_end, field,
                          field == ACCT_NAME ? CS_MARK_JOB : CS_MARK_TEXT);
    }
}

static void mark(const char *query, const char *token, struct cs_marked out)
{
    if (cs_equal(query, "slurm.config"))
        mark_config(out);
    else if (cs_equal(query, "slurm.nodes"))
        mark_nodes(out);
    else if (cs_after(query, "slurm.job-"))
        mark_job_record(out);
    else if (cs_is_one_of(query, "slurm.partitions slurm.reservations slurm.associations"))
        mark_access(out);
    else if (cs_equal(query, "slurm.default-logs"))
        cs_mark(out, out.text, strchr(out.text, '\0'), CS_MARK_TEXT);
    else if (cs_after(query, "slurm.user-") || cs_equal(query, "slurm.host-names"))
        cs_mark(out, out.text, strchr(out.text, '\0'), CS_MARK_NAME);
    else if (cs_is_one_of(query, "slurm.submissions slurm.history"))
        cs_mark_field(out, "|", "\n", cs_equal(query, "slurm.history") ? 2 : 1, CS_MARK_NAME);
    else
        mark_rows(query, token, out);
    /* A cluster, an account and a user: other clusters' are listed too. */
    for (size_t field = 0; field < 3 && cs_equal(query, "slurm.members"); field++)
        cs_mark_field(out, "|", "\n", field, CS_MARK_NAME);
    mark_ids_of_names(out);
    for (const char *at = out.text; (at = cs_after(strstr(at, "CANCELLED by "), "CANCELLED by "));)
        cs_mark(out, at, at + cs_digits_at(at), CS_MARK_ID);
}

const struct cs_privacy slurm_privacy = {
    .words = slurm_words,
    .own_names = "ALL",
    .other_words = slurm_other_words,
    .phrases = CS_ARGV("slurm-*.out", "slurm-*_*.out", "slurm-%j.out", "slurm-%A_%a.out", "(null)",
                       "--wrap=true", "Reason=Reboot ASAP", "Reason=Not responding"),
    .text_options = "-J --job-name --comment --extra --export --mail-user --wrap --wckey -o "
                    "--output -e --error -i --input -D --chdir --container --bbf -F --nodefile "
                    "--export-file --prolog --epilog --task-prolog --task-epilog",
    .name_options = "-A --account -M --cluster --clusters --uid --gid --mcs-label",
    .id_queries = "slurm.user-",
    .mark = mark,
};
