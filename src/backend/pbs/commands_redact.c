/* Takes what is private out of answers: people's details, and job environments. Without -w a
 * value's newlines are printed raw, so its lines can pass for attributes and headers, and its end
 * has to be judged. */
#include <string.h>

#include "pbs.h"

enum {
    LOOK_BACK = 16 << 10 /* bytes of a record that are searched for a repeated key */
};

/* The length of "    key = ", or 0 if the line is no attribute with this indent. */
static size_t attribute_length(const char *line, size_t indent)
{
    if (pbs_indent(line) != indent)
        return 0;
    size_t length = indent + strcspn(line + indent, " \t\n=,");
    return length > indent && cs_after(line + length, " = ") ? length + 3 : 0;
}

static bool has_key(const char *line, const char *key)
{
    return cs_after(cs_after(line + pbs_indent(line), key), " = ");
}

/* The arguments of qsub are among them for the sake of -v NAME=value, and so is the command of
 * `qsub -- COMMAND`. */
static bool is_private(const char *line)
{
    line += pbs_indent(line);
    return has_key(line, "Variable_List") || has_key(line, "Submit_arguments") ||
           has_key(line, "submit_args") || has_key(line, "executable") ||
           has_key(line, "argument_list") || has_key(line, "job_arguments");
}

static bool opens_record(char *line)
{
    if (cs_after(line, "Resv ID: "))
        return has_key(cs_line_after(line), "Reserve_Name");
    if (!cs_after(line, "Job Id: ") || !has_key(line = cs_line_after(line), "Job_Name"))
        return false;
    do
        line = cs_line_after(line);
    while (*line == '\t' || cs_after(line, "        "));
    return has_key(line, "Job_Owner");
}

/* A value ends at a new record, or at an attribute that the record does not have yet. `kept` is the
 * record so far. */
static char *value_end(char *line, const char *kept, size_t kept_length)
{
    size_t indent = pbs_indent(line);
    for (char *blank = NULL; *(line = cs_line_after(line));) {
        size_t length = attribute_length(line, indent);
        if (length && !memmem(kept, CS_MIN(kept_length, (size_t)LOOK_BACK), line, length))
            return line;
        if (opens_record(line))
            return blank ? blank : line;
        blank = *line == '\n' ? line : NULL;
    }
    return line;
}

size_t pbs_redact(char *text)
{
    char *to = text, *record = text;
    for (char *line = text, *next; *line; line = next) {
        if (is_private(line)) {
            next = value_end(line, record, (size_t)(to - record));
            /* Output that was cut off must still look it. */
            if (next[-1] != '\n')
                *to++ = '?';
            continue;
        }
        if (opens_record(line))
            record = to;
        next = cs_line_after(line);
        if (to != line)
            memmove(to, line, (size_t)(next - line));
        to += next - line;
    }
    *to = '\0';
    return (size_t)(to - text);
}

static bool describes_submission(const char *line)
{
    static const char *const keys[] = {"Job_Owner", "job_state",  "queue",    "exec_host",
                                       "ctime",     "etime",      "stime",    "mtime",
                                       "obittime",  "start_time", "comp_time"};
    const char *key = line + pbs_indent(line);
    for (size_t i = 0; i < CS_COUNT_OF(keys); i++)
        if (has_key(line, keys[i]))
            return true;
    return *line == '\n' || cs_after(line, "Job Id: ") || cs_after(key, PBS_REQUESTED) ||
           cs_after(key, "req_information.");
}

size_t pbs_redact_submissions(char *text)
{
    char *to = text;
    bool is_kept = false;
    pbs_redact(text);
    for (char *line = text, *next; *line; line = next) {
        next = cs_line_after(line);
        if (*line != '\t') /* else it continues the line before */
            is_kept = describes_submission(line);
        if (is_kept)
            to = (char *)memmove(to, line, (size_t)(next - line)) + (next - line);
        else if (next[-1] != '\n')
            *to++ = '?';
    }
    *to = '\0';
    return (size_t)(to - text);
}

/* Keeps the first of each line's fields, and the one at `kept`, counted from 0. A replay
 * redacts its answers again, so lines that have only two fields stay. */
static size_t keep_name_and(char *text, size_t kept)
{
    char *to = text;
    size_t field = 0;
    const char *colon = strchr(text, ':');
    if (colon && colon[1 + strcspn(colon + 1, ":\n")] != ':')
        return strlen(text);
    for (const char *at = text; *at; at++) {
        field = *at == '\n' ? 0 : field + (*at == ':');
        if (!field || field == kept)
            *to++ = *at;
    }
    *to = '\0';
    return (size_t)(to - text);
}

size_t pbs_redact_users(char *text)
{
    return keep_name_and(text, 3);
}

size_t pbs_redact_groups(char *text)
{
    return keep_name_and(text, 2);
}
