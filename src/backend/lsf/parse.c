/* LSF's tables, its ids, dates and states, and the long form of bjobs. */
#include <ctype.h>
#include <string.h>
#include <time.h>

#include "lsf.h"

static size_t column_of(const struct lsf_table *table, const char *title)
{
    size_t column = 0;
    while (column < table->width && strcmp(table->titles[column], title) != 0)
        column++;
    return column;
}

int lsf_table_open(struct cs_arena *arena, const struct cs_answer *answer, const char *titles,
                   struct lsf_table *table, struct cs_error *error)
{
    *table = (struct lsf_table){.command = answer->command,
                                .cursor = cs_whole_output(arena, answer, error)};
    if (!table->cursor)
        return -1;
    return lsf_find_header(arena, table, titles, error);
}

int lsf_find_header(struct cs_arena *arena, struct lsf_table *table, const char *titles,
                    struct cs_error *error)
{
    struct cs_names needed = cs_names_split(arena, titles, " ");
    char *line;
    do
        line = lsf_next_line(table);
    while (line && !cs_equal(cs_next_word(&line), needed.at[0]));
    if (!line)
        return cs_fail(error, "%s: no header that starts with %s", table->command, needed.at[0]);

    for (const char *title = needed.at[0]; title && table->width < LSF_MOST_COLUMNS;
         title = cs_next_word(&line))
        table->titles[table->width++] = title;
    CS_EACH (title, needed)
        if (column_of(table, *title) == table->width)
            return cs_fail(error, "%s: no column %s; lsf.conf may set another output format",
                           table->command, *title);
    return 0;
}

bool lsf_is_retry_note(const char *line)
{
    return cs_starts_with(line, "LSF is ") || cs_starts_with(line, "Cannot connect to LSF") ||
           cs_starts_with(line, "batch system daemon not responding");
}

char *lsf_next_line(struct lsf_table *table)
{
    for (char *line; (line = cs_next_line(&table->cursor));) {
        table->line++;
        if (isdigit((unsigned char)*line) ||
            (line[strspn(line, " \t")] && !lsf_is_retry_note(line)))
            return line;
    }
    return NULL;
}

void lsf_split(struct lsf_table *table, char *line, size_t first)
{
    for (size_t column = first; column < table->width; column++)
        table->cells[column] = cs_next_word(&line);
    table->fits = table->cells[table->width - 1] && !cs_next_word(&line);
}

bool lsf_next_row(struct lsf_table *table)
{
    for (char *line; (line = lsf_next_line(table));) {
        lsf_split(table, line, 0);
        if (table->cells[0] && !cs_equal(table->cells[0], "lost_and_found"))
            return true;
    }
    return false;
}

const char *lsf_cell(const struct lsf_table *table, const char *title)
{
    size_t column = column_of(table, title);
    return column < table->width ? table->cells[column] : NULL;
}

int64_t lsf_count(const struct lsf_table *table, const char *title)
{
    int64_t count = CS_UNKNOWN;
    if (table->fits)
        cs_parse_count(lsf_cell(table, title), &count);
    return count;
}

int64_t lsf_limit(const struct lsf_table *table, const char *title)
{
    const char *cell = lsf_cell(table, title);
    return table->fits && (!cell || cs_equal(cell, "-")) ? CS_UNLIMITED : lsf_count(table, title);
}

int64_t lsf_queue_use(const struct lsf_table *table)
{
    int64_t all = lsf_count(table, "NJOBS"), pending = lsf_count(table, "PEND");
    return all < 0 || pending < 0 ? CS_UNKNOWN : CS_MAX(all - pending, 0);
}

void lsf_warn_row(struct cs_collection *collection, enum cs_part part,
                  const struct lsf_table *table)
{
    cs_part_warn(collection->snapshot, part, "%s, line %zu: cannot read this row", table->command,
                 table->line);
}

bool lsf_is_job_id(const char *text)
{
    size_t length = cs_digits_at(text);
    if (!length || length > 18 || *text == '0') /* 0 means every job */
        return false;
    text += length;
    length = *text == '[' && text[1] != '0' ? cs_digits_at(text + 1) : 0;
    return !*text || (length && length <= 10 && cs_equal(text + 1 + length, "]"));
}

static const int64_t mean_year = 31556952; /* seconds */

/* `weekday` starts with the name of one, or is NULL for any. */
static bool falls_on(const char *weekday, int year, int month, int day)
{
    static const char *const names[] = {"Sun", "Mon", "Tue", "Wed", "Thu", "Fri", "Sat"};
    struct tm date = {.tm_year = year - 1900, .tm_mon = month - 1, .tm_mday = day};
    return !weekday || (timegm(&date) != -1 && cs_starts_with(weekday, names[date.tm_wday]));
}

static int64_t parse_date(struct cs_source *source, const char *text, int month,
                          const char *weekday, int64_t latest)
{
    int64_t fields[5] = {0}; /* day, hour, minute, second, year */
    size_t count = 0;
    text += strspn(text, " ");
    for (; *text && count < CS_COUNT_OF(fields); count++) {
        size_t length = cs_digits_at(text);
        if (!length || length > 4)
            return 0;
        if (count == 3 && length == 4)
            count++;
        cs_scan_integer(&text, 9999, &fields[count]);
        text += strspn(text, " :");
    }
    if (*text || count < 3)
        return 0;
    /* Three days cover any zone and the drift of a mean year. The 29th of February may be four
     * years back. */
    int last_year = (int)(fields[4] ? fields[4] : 1970 + (latest + 3 * CS_DAY) / mean_year);
    for (int year = last_year; year >= last_year - 5; year--) {
        int64_t time = cs_source_local_time(source, year, month, (int)fields[0], (int)fields[1],
                                            (int)fields[2], (int)fields[3]);
        if (fields[4] || (time && time <= latest && falls_on(weekday, year, month, (int)fields[0])))
            return time;
    }
    return 0;
}

int64_t lsf_take_date(struct cs_source *source, char *text, int64_t latest)
{
    size_t end = strlen(text);
    while (end && !isalpha((unsigned char)text[end - 1]))
        end--;
    int month = end >= 3 ? cs_month_number(text + end - 3) : 0;
    int64_t time = month ? parse_date(source, text + end, month, NULL, latest) : 0;
    if (time)
        text[end - 3] = '\0';
    return time;
}

int64_t lsf_event_time(struct cs_source *source, const char *line)
{
    char date[sizeof "Tue May 10 21:09:22 2026"] = "";
    const char *colon = strstr(line, ": ");
    if (!colon || (size_t)(colon - line) >= sizeof date)
        return 0;
    memcpy(date, line, (size_t)(colon - line));
    int month = cs_month_number(date + strlen("Tue "));
    int64_t latest = cs_source_now(source) + CS_HOUR;
    return month ? parse_date(source, date + strlen("Tue May"), month, date, latest) : 0;
}

const char *lsf_event_words(const char *colon)
{
    return colon + strspn(colon, ": ,[]" CS_DIGITS);
}

/* strspn() with so many letters would take a tenth of the job list's time. */
size_t lsf_state_length(const char *text)
{
    size_t length = 0;
    while ((text[length] >= 'A' && text[length] <= 'Z') || text[length] == '_')
        length++;
    return length;
}

enum cs_job_state lsf_state_of(const char *word)
{
    if (cs_is_one_of(word, "PEND PSUSP FWD_PEND WAIT"))
        return CS_JOB_PENDING;
    if (cs_equal(word, "RUN"))
        return CS_JOB_RUNNING;
    return cs_is_one_of(word, "USUSP SSUSP") ? CS_JOB_SUSPENDED : CS_JOB_OTHER;
}

/* Each value starts with a number, and goes on with words: "9.0 min of c1", "250 G". TASKLIMIT
 * and PROCLIMIT come last, and have up to three numbers. */
const char *lsf_limit_in(struct cs_arena *arena, const char *names, const char *values,
                         const char *wanted)
{
    struct cs_names titles = cs_names_split(arena, names, " \t"), value = {0};
    struct cs_names words = cs_names_split(arena, values, " \t");
    size_t column = 0;
    for (size_t i = 0; i < words.count && titles.count; i++) {
        bool is_host = i && cs_equal(words.at[i - 1], "of");
        column += i && !is_host && column + 1 < titles.count && cs_digits_at(words.at[i]);
        if (cs_equal(titles.at[column], wanted) && !is_host && !cs_is_one_of(words.at[i], "min of"))
            cs_names_add(arena, &value, words.at[i]);
    }
    return value.count                    ? cs_names_join(arena, value, " ")
           : cs_names_has(titles, wanted) ? "?"
                                          : NULL;
}

int64_t lsf_rounded_size(const char *text, int64_t *rounding)
{
    size_t length = text ? strlen(text) : 0;
    int64_t size, step = 0;
    *rounding = 0;
    /* A bare number is in a unit that no command prints. */
    if (!length || !isalpha((unsigned char)text[length - 1]) || !cs_parse_size(text, 1, &size))
        return CS_UNKNOWN;
    cs_parse_size((const char[]){'1', text[length - 1], '\0'}, 1, &step);
    if (step > CS_MIB)
        *rounding = strchr(text, '.') ? step / 10 : step;
    return size;
}

enum {
    SHORT_INDENT = 21,
    LONG_INDENT = 26 /* where dates carry a year */
};

/* -l breaks lines inside words, so a blank behind the indent is data. */
void lsf_unwrap(char *text)
{
    size_t indent = LONG_INDENT;
    for (const char *line = text; (line = strchr(line, '\n'));) {
        size_t blanks = strspn(++line, " ");
        if (blanks >= SHORT_INDENT && blanks < LONG_INDENT && !isspace((unsigned char)line[blanks]))
            indent = SHORT_INDENT;
    }
    char *to = text;
    for (const char *from = text; *from; from++) {
        if (*from == '\n' && strspn(from + 1, " ") >= indent)
            from += indent;
        else if (*from != '\r')
            *to++ = *from;
    }
    *to = '\0';
}

char *lsf_field(struct cs_arena *arena, const char *line, const char *label)
{
    size_t length = strlen(label);
    while (line && (line = strstr(line, label)) && !cs_starts_with(line + length, " <"))
        line += length;
    if (!line)
        return NULL;
    const char *value = line + length + 2;
    /* Nothing is escaped: "mem>100" and a name with "<b>;" in it are both whole values. */
    for (const char *end = value; (end = strchr(end, '>')); end++)
        if (!end[1] || end[1] == ',' || cs_equal(end + 1, ";"))
            return cs_trim(cs_copy_n(arena, value, (size_t)(end - value)));
    return NULL;
}

const char *lsf_slots_in(struct cs_arena *arena, const char *submission)
{
    const char *end = strstr(submission, " Task(s)");
    if (!end && !(end = strstr(submission, " Processors Requested")))
        return "1";
    const char *start = end;
    while (start > submission && (isdigit((unsigned char)start[-1]) || start[-1] == '-'))
        start--;
    return cs_copy_n(arena, start, (size_t)(end - start));
}

void lsf_read_placement(struct cs_arena *arena, const char *text, struct cs_job *job)
{
    const char *list = text + strcspn(text, "<");
    struct cs_names words =
        cs_names_split(arena, cs_copy_n(arena, list, strcspn(list, ",;")), "<> ");
    CS_EACH (word, words) {
        const char *star = strchr(*word, '*'), *host = star ? star + 1 : *word;
        int64_t slots = 1;
        if (star)
            cs_parse_count(cs_copy_n(arena, *word, (size_t)(star - *word)), &slots);
        if (!job->shares.count || !cs_equal(job->shares.at[job->shares.count - 1].host, host))
            CS_PUSH(arena, job->shares)->host = host;
        job->shares.at[job->shares.count - 1].cores += slots;
    }
    job->nodes = (int64_t)job->shares.count;
}

static void add_reasons(struct cs_arena *arena, struct lsf_job_text *job, char *line)
{
    for (char *reason; (reason = strsep(&line, ";"));)
        if (*(reason = cs_trim(reason)))
            cs_names_add(arena, &job->reasons, reason);
}

/* "Tue May 10 21:09:22: what happened" */
static void read_event(struct cs_arena *arena, struct lsf_job_text *job, const char *line)
{
    const char *event = strstr(line, ": ");
    if (!event)
        return;
    if (job->submission)
        cs_names_add(arena, &job->events, line);
    if (!job->submission && strstr(event, "ubmitted from host"))
        job->submission = line;
    else if (cs_starts_with(event, ": Done") || cs_starts_with(event, ": Exited") ||
             (cs_starts_with(event, ": Completed <exit>") &&
              (!job->ending || strstr(line, "TERM_"))))
        job->ending = event + 2;
    else if (!job->start && (strstr(event, "tarted ") || strstr(event, "ispatched ")))
        job->start = line;
}

enum section {
    OTHER,
    REASONS,
    GPU_DETAILS
};

static enum section read_job_line(struct cs_arena *arena, struct lsf_job_text *job, char *line,
                                  char **rest, enum section section)
{
    bool is_event = isalpha((unsigned char)*line);
    line = cs_trim(line);
    if (cs_starts_with(line, "PENDING REASONS:")) {
        add_reasons(arena, job, line + strlen("PENDING REASONS:"));
        return REASONS;
    }
    if (cs_starts_with(line, "Combined:")) {
        const char *value = cs_trim(line + strlen("Combined:"));
        if (*value && !cs_equal(value, "-"))
            *(section == GPU_DETAILS ? &job->gpus : &job->resources) = value;
    } else if (cs_starts_with(line, "MAX MEM:")) {
        job->peak = line + strlen("MAX MEM:");
    } else if (is_event) {
        read_event(arena, job, line);
    } else if (cs_starts_with(line, "GPU REQUIREMENT DETAILS")) {
        return GPU_DETAILS;
    } else if (strstr(line, "LIMIT") && !strchr(line, ':')) {
        const char *values = cs_next_line(rest);
        if (!job->run_limit)
            job->run_limit = lsf_limit_in(arena, line, values, "RUNLIMIT");
        if (!job->memory_limit)
            job->memory_limit = lsf_limit_in(arena, line, values, "MEMLIMIT");
    } else if (section == REASONS && strchr(line, ';')) {
        add_reasons(arena, job, line);
        return REASONS;
    } else if (section == REASONS && (!*line || strstr(line, "host pending reasons"))) {
        return REASONS;
    }
    return OTHER;
}

void lsf_split_jobs(struct cs_arena *arena, char *output, struct lsf_job_texts *texts)
{
    struct lsf_job_text *job = NULL;
    enum section section = OTHER;
    lsf_unwrap(output);
    for (char *line; (line = cs_next_line(&output));) {
        const char *id = cs_starts_with(line, "Job <") ? lsf_field(arena, line, "Job") : NULL;
        if (id && lsf_is_job_id(id)) {
            job = CS_PUSH(arena, *texts);
            *job = (struct lsf_job_text){.id = id, .head = cs_trim(line)};
            section = OTHER;
        } else if (job) {
            section = read_job_line(arena, job, line, &output, section);
        }
    }
}
