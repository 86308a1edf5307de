/* Takes jobs' commands and scripts out of bjobs and bhist. Nothing in their output is escaped, so
 * the end of a command cannot be found. What is read is kept instead, and the rest goes. */
#include <ctype.h>
#include <string.h>

#include "lsf.h"
#include "privacy.h"

/* A text that is rewritten in place: `to` never passes what is being read. */
struct output {
    char *to;
};

/* What a job's description is read for. */
enum purpose {
    FOR_DETAILS,
    FOR_LIFE,      /* which has its paths too */
    FOR_SUBMISSION /* which has no name, path or command */
};

static void keep(struct output *output, const char *from, const char *end)
{
    if (output->to != from)
        memmove(output->to, from, (size_t)(end - from));
    output->to += end - from;
}

/* In the text from `from` up to `end`; NULL if it is not there. */
static char *find(char *from, const char *end, const char *words)
{
    return memmem(from, (size_t)(end - from), words, strlen(words));
}

/* Output that was cut off must still look it. */
static void keep_newline(struct output *output, const char *next)
{
    if (next[-1] == '\n')
        *output->to++ = '\n';
}

/* A command's first word, without the value if that sets a variable. */
static char *program_end(char *command)
{
    return command + strcspn(command, " \t\r\n;=>,");
}

static char *word_after(char *word)
{
    word += strcspn(word, " \n");
    return word + strspn(word, " ");
}

/* Where a row of bjobs -w has the job's name; NULL if the line is no row. */
static char *name_in(char *line)
{
    char *id = line + strspn(line, " "), *user = word_after(id), *state = word_after(user);
    char *from_host = word_after(word_after(state)), *hosts = word_after(from_host);
    if (!isdigit((unsigned char)*id) || id[strspn(id, CS_DIGITS "[]")] != ' ' ||
        state[lsf_state_length(state)] != ' ' || hosts == from_host)
        return NULL;
    /* Some releases leave a waiting job's EXEC_HOST blank. */
    bool waits = cs_starts_with(state, "PEND") || cs_starts_with(state, "PSUSP") ||
                 cs_starts_with(state, "FWD_PEND");
    return waits && !cs_starts_with(hosts, "- ") ? hosts : word_after(hosts);
}

/* The blank before the "Dec 25 09:00" that ends a line; NULL if there is none. */
static char *date_in(char *line, char *end)
{
    char *at = end;
    while (at > line && (isdigit((unsigned char)at[-1]) || strchr(": \r", at[-1])))
        at--;
    if (at - line < 4 || at[-4] != ' ' || !memchr(at, ':', (size_t)(end - at)))
        return NULL;
    return cs_month_number(at - 3) ? at - 4 : NULL;
}

/* A job without a name has its command for one, and nothing tells the two apart but their look. */
static bool is_command(char *name, const char *end, bool strictly)
{
    if (name + strcspn(name, " \t;\n") >= end)
        return false;
    return strictly || name + strcspn(name, "=/$#.\n") < end || find(name, end, " -");
}

static void keep_name(struct output *output, char *name, char *end, bool runs_on, bool strictly)
{
    static const char mark[] = " ...";
    char *last = end;
    while (last > name && last[-1] == ' ')
        last--;
    if (!runs_on && !is_command(name, last, strictly)) {
        keep(output, name, end);
        return;
    }
    /* An array's element ends in its index. */
    char *index = last > name && last[-1] == ']' ? memrchr(name, '[', (size_t)(last - name)) : NULL;
    if (!index || index + 1 + cs_digits_at(index + 1) != last - 1)
        index = last;
    char *cut = CS_MIN(program_end(name), index);
    keep(output, name, cut);
    if ((size_t)(index - cut) >= strlen(mark))
        keep(output, mark, mark + strlen(mark));
    keep(output, index, last);
}

static size_t redact_table(char *text, bool strictly)
{
    struct output output = {text};
    bool has_rows = false;
    for (char *line = text, *next; *line; line = next) {
        next = cs_line_after(line);
        char *name = name_in(line), *end = strchrnul(line, '\n');
        if (!name) {
            /* Among the rows it is a client's note, or else a row that cannot be read. */
            if (!has_rows || line + strspn(line, " \t\r") == end || lsf_is_retry_note(line))
                keep(&output, line, end);
            else
                *output.to++ = '?';
            keep_newline(&output, next);
            continue;
        }
        has_rows = true;
        /* A name with newlines runs on up to the next row, and the date follows its last line. */
        char *date = date_in(name - 1, end), *name_end = date ? date : end, *date_end = end;
        bool runs_on = !date;
        for (; runs_on && *next && !name_in(next); next = cs_line_after(next)) {
            char *later_end = strchrnul(next, '\n'), *later = date_in(next, later_end);
            if (later) {
                date = later;
                date_end = later_end;
            }
        }
        name = CS_MIN(name, name_end);
        keep(&output, line, name);
        keep_name(&output, name, name_end, runs_on, strictly);
        if (date)
            keep(&output, date, date_end);
        keep_newline(&output, next);
    }
    *output.to = '\0';
    return (size_t)(output.to - text);
}

size_t lsf_redact_table(char *text)
{
    return redact_table(text, false);
}

size_t lsf_redact_table_for_capture(char *text)
{
    return redact_table(text, true);
}

void lsf_mark_table(struct cs_marked out)
{
    for (char *line = out.text; *line; line = cs_line_after(line)) {
        char *name = name_in(line), *end = strchrnul(line, '\n');
        if (!name || name > end)
            continue;
        char *from_host = word_after(word_after(word_after(word_after(line + strspn(line, " ")))));
        char *date = date_in(name - 1, end);
        cs_mark(out, from_host, from_host + strcspn(from_host, " \n"), CS_MARK_NAME);
        cs_mark(out, name, date ? date : end, CS_MARK_JOB);
    }
}

/* The ": " behind the date that opens an event's line; NULL for another line. */
static char *event_in(char *line)
{
    static const char days[] = "Mon Tue Wed Thu Fri Sat Sun ";
    char *end = strchrnul(line, '\n');
    bool is_dated = end - line > 4 && line[3] == ' ' && memmem(days, sizeof days - 1, line, 4);
    return is_dated ? find(line, end, ": ") : NULL;
}

static bool is_submission(char *line)
{
    char *event = event_in(line);
    return event && find(event, strchrnul(event, '\n'), "ubmitted from host");
}

static bool is_head(const char *line)
{
    return cs_starts_with(line, "Job <") && isdigit((unsigned char)line[strlen("Job <")]);
}

/* Behind the ">" that closes a field, as lsf_field() finds it. */
static char *field_end(char *field, char *end)
{
    for (char *at = field; (at = memchr(at, '>', (size_t)(end - at))); at++)
        if (at + 1 == end || at[1] == ',' || (at[1] == ';' && at + 2 == end))
            return at + 1;
    return end;
}

/* The command and the description follow the queue or, as bhist names none, the project. The
 * command's first word names a job that has no other name. */
static void keep_head(struct output *output, char *line, enum purpose purpose)
{
    static const char label[] = ", Command <";
    char *end = strchrnul(line, '\n'), *next = cs_line_after(line);
    char *user = find(line, end, ", User <");
    char *command = find(user ? user : line, end, label), *limit = command ? command : end;
    char *last = find(line, limit, ", Queue <");
    if (!last)
        last = find(line, limit, ", Project <");
    char *kept_end = last ? field_end(last, limit) : limit;
    if (purpose == FOR_SUBMISSION) {
        char *id_end = line + strcspn(line, ",\n");
        keep(output, line, id_end);
        line = user && user < kept_end ? user : kept_end;
    }
    keep(output, line, kept_end);
    char *cut = command && purpose != FOR_SUBMISSION ? program_end(command + strlen(label)) : end;
    if (cut < end) {
        keep(output, command, cut);
        *output->to++ = '>';
    }
    keep_newline(output, next);
}

/* The end of the field that starts here, if it is one that is read; else NULL. */
static char *request_field_end(char *field, char *end, enum purpose purpose)
{
    static const char *const places[] = {"to Queue <",   "CWD <",       "Specified CWD <",
                                         "Output File ", "Error File ", "Output Directory <"};
    static const char *const labels[] = {"Requested Resources <",  "Requested GPU <",
                                         "Specified Hosts <",      "Specified Start Time <",
                                         "Dependency Condition <", "Reservation <"};
    static const char *const phrases[] = {" Task(s)", " Processors Requested",
                                          "Exclusive Execution"};
    char *words = field + strspn(field, CS_DIGITS "-");
    for (size_t i = 0; i < CS_COUNT_OF(phrases); i++)
        if (cs_starts_with(words, phrases[i]))
            return words + strlen(phrases[i]);
    /* A condition may name jobs. */
    if (purpose == FOR_SUBMISSION && cs_starts_with(field, "Dependency Condition <"))
        return strchr(field, '<') + 1;
    for (size_t i = 0; purpose == FOR_LIFE && i < CS_COUNT_OF(places); i++)
        if (cs_starts_with(field, places[i]))
            return field_end(field, end);
    for (size_t i = 0; i < CS_COUNT_OF(labels); i++) {
        if (!cs_starts_with(field, labels[i]))
            continue;
        char *last = field_end(field, end);
        while (cs_starts_with(field, "Specified Hosts") && last < end &&
               cs_starts_with(last, ", <"))
            last = field_end(last, end);
        return last;
    }
    return NULL;
}

/* "Tue May 10 21:09:22: Submitted from host <h>, CWD <d>, Pre-execute Command <c>, 4 Task(s);" */
static char *keep_submission(struct output *output, char *line, const char *job_end,
                             enum purpose purpose)
{
    char *end = strchrnul(line, '\n');
    /* It ends in a semicolon, unless a command in it has more lines. */
    char *command = find(line, end, "Command <");
    while (command && end + 1 < job_end && *end && !event_in(end + 1) &&
           (end[-1] != ';' || !memchr(command, '>', (size_t)(end - command))))
        end = strchrnul(end + 1, '\n');
    char *next = cs_line_after(end);
    while (end > line && end[-1] == ' ')
        end--;
    bool is_closed = end[-1] == ';';
    char *at = find(line, end, ", ");
    keep(output, line, at ? at : end - is_closed);
    while (at) {
        char *last = request_field_end(at + 2, end, purpose);
        if (last)
            keep(output, at, last);
        at = find(last ? last : at + 2, end, ", ");
    }
    if (is_closed && output->to[-1] != ';')
        *output->to++ = ';';
    keep_newline(output, next);
    return next;
}

/* Events and sections stay, but for what bpost has attached and bmod has changed. */
static bool is_history(char *line, const char *end)
{
    char *event = event_in(line);
    if (event)
        return !find(event, end, "External Message") && !find(event, end, "Command <") &&
               !find(event, end, "ommand change");
    return strchr(" \t\n-" CS_DIGITS, *line) || cs_starts_with(line, "PENDING REASONS:") ||
           cs_starts_with(line, "Combined:");
}

static void keep_history(struct output *output, char *line, const char *job_end)
{
    bool in_messages = false;
    for (char *next; line < job_end; line = next) {
        next = cs_line_after(line);
        if (line[strspn(line, " ")] == '\n')
            in_messages = false;
        else if (find(line, next, "EXTERNAL MESSAGES"))
            in_messages = true;
        if (!in_messages && is_history(line, next))
            keep(output, line, next);
        else if (next[-1] != '\n')
            *output->to++ = '?';
    }
}

/* The end of what is read of an event, or NULL. The text of a bmod or a bpost is not. */
static const char *event_end(const char *words, const char *end)
{
    static const char modified[] = "Parameters";
    static const char *const known[] = {
        "Dispatched ",    "Started ",   "The batch job ", "The pre-exec ",    "Running",
        "Suspended",      "Pending:",   "Unknown;",       "Signal <",         "Delete requested",
        "Done success",   "Exited",     "Completed <",    "Terminated:",      "Resource usage",
        "Execution host", "RUNLIMIT t", "MEMLIMIT t",     "Switched to Queue"};
    for (size_t i = 0; i < CS_COUNT_OF(known); i++)
        if (strncasecmp(words, known[i], strlen(known[i])) == 0)
            return end;
    return cs_starts_with(words, modified) ? words + strlen(modified) : NULL;
}

/* An event of a job's start ends in its directories. */
static const char *before_paths(char *event, const char *end)
{
    static const char *const marks[] = {" with execution home", ", Execution "};
    for (size_t i = 0; i < CS_COUNT_OF(marks); i++) {
        const char *mark = find(event, end, marks[i]);
        end = mark ? mark : end;
    }
    return end;
}

static void keep_events(struct output *output, char *line, const char *job_end,
                        enum purpose purpose)
{
    bool follows_limits = false;
    for (char *next; line < job_end; line = next) {
        next = cs_line_after(line);
        char *event = event_in(line), *end = strchrnul(line, '\n');
        char *words = line + strspn(line, " ");
        const char *last = event ? event_end(lsf_event_words(event), end) : NULL;
        bool names_limits =
            line + strspn(line, " ABCDEFGHIJKLMNOPQRSTUVWXYZ") == end && find(line, end, "LIMIT");
        if (names_limits || (follows_limits && isdigit((unsigned char)*words)) ||
            cs_starts_with(words, "MAX MEM:") || cs_starts_with(words, "Combined:") ||
            cs_starts_with(words, "GPU REQUIREMENT DETAILS"))
            last = end;
        follows_limits = names_limits;
        if (last) {
            keep(output, line, purpose == FOR_SUBMISSION ? before_paths(line, last) : last);
            keep_newline(output, next);
        } else if (next[-1] != '\n') {
            *output->to++ = '?';
        }
    }
}

static size_t redact_jobs(char *text, enum purpose purpose)
{
    struct output output = {text};
    lsf_unwrap(text);
    char *line = text;
    while (*line && !is_head(line))
        line = cs_line_after(line);
    output.to = line;
    for (char *job_end; *line; line = job_end) {
        /* A command's own lines come first, so of several submissions the last is LSF's. A head
         * before any submission is the command's too, unless a rule has ended the job. */
        char *submission = NULL;
        bool is_over = false;
        for (job_end = cs_line_after(line); *job_end && !(is_over && is_head(job_end));
             job_end = cs_line_after(job_end)) {
            if (is_submission(job_end))
                submission = job_end;
            is_over = is_over || submission || cs_starts_with(job_end, "--------");
        }
        bool is_cut_off = job_end[-1] != '\n';
        keep_head(&output, line, purpose);
        char *rest = submission ? keep_submission(&output, submission, job_end, purpose) : NULL;
        if (rest && purpose == FOR_DETAILS)
            keep_history(&output, rest, job_end);
        else if (rest)
            keep_events(&output, rest, job_end, purpose);
        else if (is_cut_off && output.to[-1] == '\n')
            output.to--;
    }
    *output.to = '\0';
    return (size_t)(output.to - text);
}

size_t lsf_redact_details(char *text)
{
    return redact_jobs(text, FOR_DETAILS);
}

size_t lsf_redact_history(char *text)
{
    return redact_jobs(text, FOR_LIFE);
}

size_t lsf_redact_submissions(char *text)
{
    return redact_jobs(text, FOR_SUBMISSION);
}

size_t lsf_redact_loads(char *text)
{
    char *to = text;
    for (char *line = text, *next; *line; line = next) {
        next = cs_line_after(line);
        if (cs_starts_with(line, "HOST ") || cs_starts_with(line, LSF_TOTALS) ||
            cs_starts_with(next, LSF_TOTALS))
            to = (char *)memmove(to, line, (size_t)(next - line)) + (next - line);
        else if (next[-1] != '\n') /* output that was cut off must still look it */
            *to++ = '?';
    }
    *to = '\0';
    return (size_t)(to - text);
}
