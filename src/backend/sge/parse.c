/* Grid Engine's amounts, lists and states, and the text of qconf. */
#include <string.h>
#include <strings.h>

#include "sge.h"

#define MAX_NUMBER_DIGITS 18

/* Upper case is binary and lower case decimal. */
static int64_t take_multiplier(const char **cursor)
{
    static const char letters[] = "KMGTPkmgtp";
    const char *letter = **cursor ? strchr(letters, **cursor) : NULL;
    if (!letter)
        return 1;
    ++*cursor;
    int64_t multiplier = 1, index = letter - letters;
    for (int64_t power = 0; power <= index % 5; power++)
        multiplier *= index < 5 ? 1024 : 1000;
    return multiplier;
}

static int64_t read_scaled(const char *text, int64_t parts)
{
    int64_t whole = 0;
    if (!cs_scan_integer(&text, CS_MAX_SIZE, &whole) && !(*text == '.' && cs_digits_at(text + 1)))
        return -1;
    double fraction = 0;
    if (*text == '.') {
        double place = 1;
        for (text++; *text >= '0' && *text <= '9'; text++) {
            place /= 10;
            fraction += (*text - '0') * place;
        }
    }
    int64_t multiplier = cs_product(take_multiplier(&text), parts);
    if (multiplier > CS_MAX_SIZE || (*text && *text != '(' && *text != ' '))
        return -1;
    int64_t amount =
        cs_sum(cs_product(whole, multiplier), (int64_t)(fraction * (double)multiplier + 1e-6));
    return amount > CS_MAX_SIZE ? -1 : amount;
}

bool sge_parse_amount(const char *text, int64_t *value)
{
    if (!text)
        return false;
    int64_t amount;
    bool negative = *text == '-';
    if (strcasecmp(text, "infinity") == 0)
        amount = CS_UNLIMITED;
    else if (strcasecmp(text, "true") == 0)
        amount = 1;
    else if (strcasecmp(text, "false") == 0)
        amount = 0;
    else if (text[cs_digits_at(text)] == ':') /* H:M:S, or D:H:M:S from Univa */
        amount = strchr(text, ':') != strrchr(text, ':') ? cs_clock_seconds(text) : -1;
    else
        amount = read_scaled(text + negative, 1);
    if (amount >= 0)
        *value = negative ? -amount : amount;
    return amount >= 0;
}

int64_t sge_quantity(const char *text)
{
    int64_t amount;
    return sge_parse_amount(text, &amount) ? CS_MAX(amount, 0) : CS_UNKNOWN;
}

int64_t sge_scaled_quantity(const char *text, bool in_parts)
{
    int64_t whole = sge_quantity(text);
    if (!in_parts || whole < 0 || whole == CS_UNLIMITED || *text == '-')
        return whole;
    return *text == '.' || cs_digits_at(text) ? read_scaled(text, CS_FRACTION_PARTS)
                                              : whole * CS_FRACTION_PARTS;
}

bool sge_looks_like_size(const char *text)
{
    size_t length = strspn(text, "-.0123456789");
    text += length;
    return length && take_multiplier(&text) > 1 && !*text;
}

bool sge_looks_like_fraction(const char *text)
{
    const char *point = strchr(text, '.');
    return point && cs_digits_at(point + 1) == 6 && !point[7];
}

int64_t sge_epoch_seconds(int64_t time)
{
    while (time > CS_MAX_TIME)
        time /= 1000;
    return time;
}

bool sge_is_none(const char *text)
{
    return !text || !*text || strcasecmp(text, "NONE") == 0;
}

struct cs_names sge_list(struct cs_arena *arena, const char *text)
{
    return cs_names_split(arena, sge_is_none(text) ? NULL : text, ", \t");
}

int64_t sge_scaled_capacity(const char *complex_values, const char *name, bool in_parts)
{
    size_t length = strlen(name);
    for (const char *at = complex_values; at && *at; at += strcspn(at, ", ")) {
        at += strspn(at, ", ");
        if (strncmp(at, name, length) != 0 || at[length] != '=')
            continue;
        char value[32] = "";
        at += length + 1;
        size_t size = strcspn(at, ",( ");
        if (size < sizeof value)
            memcpy(value, at, size);
        return sge_scaled_quantity(value, in_parts);
    }
    return CS_UNKNOWN;
}

int64_t sge_capacity(const char *complex_values, const char *name)
{
    return sge_scaled_capacity(complex_values, name, false);
}

int64_t sge_count_tasks(const char *text)
{
    int64_t count = cs_ranges_count(text, &text);
    return count > 0 && !*text ? count : CS_UNKNOWN;
}

bool sge_tasks_meet(const char *a, const char *b)
{
    return !a || !b || cs_ranges_meet(a, b);
}

/* "12", "12.7", or with tasks as qstat lists them: "12.7,43-100:3". */
bool sge_is_job_id(const char *text)
{
    size_t digits = cs_digits_at(text);
    return digits && digits <= MAX_NUMBER_DIGITS &&
           (!text[digits] || (text[digits] == '.' && sge_count_tasks(text + digits + 1) > 0));
}

struct sge_state sge_instance_state(const char *letters)
{
    /* In falling precedence. A host that is down is in alarm too, which is then no overload. */
    static const struct {
        char letter;
        enum cs_cause cause;
        const char *meaning;
    } states[] = {
        {'u', CS_CAUSE_DOWN, "its execution daemon does not answer"},
        {'E', CS_CAUSE_ERROR, "in error after a job failed"},
        {'c', CS_CAUSE_ERROR, "ambiguous configuration"},
        {'o', CS_CAUSE_ADMIN, "removed from the queue"},
        {'d', CS_CAUSE_ADMIN, "disabled"},
        {'s', CS_CAUSE_ADMIN, "suspended by an administrator"},
        {'D', CS_CAUSE_WINDOW, "disabled by calendar"},
        {'C', CS_CAUSE_WINDOW, "suspended by calendar"},
        {'A', CS_CAUSE_LOAD, "over its suspend threshold"},
        {'a', CS_CAUSE_LOAD, "over its load threshold"},
    };
    struct sge_state state = {.orphaned = strchr(letters, 'o') != NULL};
    for (size_t i = 0; i < CS_COUNT_OF(states) && !state.cause; i++)
        if (strchr(letters, states[i].letter)) {
            state.cause = states[i].cause;
            state.meaning = states[i].meaning;
        }
    if (letters[strspn(letters, "uEcodsDCAaSP")] && state.cause < CS_CAUSE_UNKNOWN) {
        state.cause = CS_CAUSE_UNKNOWN;
        state.meaning = letters;
    }
    state.yielding = *letters && state.cause == CS_OPEN;
    return state;
}

enum cs_job_state sge_job_state(const char *letters)
{
    if (letters[strspn(letters, "dEhqwrRtsST")])
        return CS_JOB_OTHER;
    if (strpbrk(letters, "qw"))
        return CS_JOB_PENDING;
    if (strpbrk(letters, "sST"))
        return CS_JOB_SUSPENDED;
    return strpbrk(letters, "rt") ? CS_JOB_RUNNING : CS_JOB_OTHER;
}

static char *take_line(struct sge_lines *lines)
{
    char *line = cs_next_line(&lines->cursor);
    lines->number += line != NULL;
    return line ? cs_trim(line) : NULL;
}

char *sge_next_line(struct sge_lines *lines)
{
    char *line;
    while ((line = take_line(lines)) && !*line)
        continue;
    if (!line)
        return NULL;
    char *end = line + strlen(line);
    for (char *next; end > line && end[-1] == '\\' && (next = take_line(lines));) {
        size_t length = strlen(next);
        memmove(--end, next, length + 1);
        end += length;
    }
    return line;
}

int sge_read_objects(struct cs_arena *arena, struct cs_answer *answer,
                     const struct sge_object_type *type, struct cs_config_part *into,
                     struct cs_error *error)
{
    if (cs_check_last_line(answer, error) < 0)
        return -1;
    struct sge_lines lines = {.cursor = answer->out};
    struct cs_record *record = NULL;
    bool whole = true;
    for (char *line; (line = sge_next_line(&lines));) {
        const char *key = cs_next_word(&line), *value = line ? cs_trim(line) : "";
        if (cs_equal(key, type->first_key)) {
            if (!whole)
                break;
            record = cs_record_add(arena, into, type->kind, value);
            whole = false;
        } else if (record) {
            whole = whole || cs_equal(key, type->last_key);
            if (!sge_is_none(value) && (!type->keys || cs_is_one_of(key, type->keys)))
                cs_record_set(arena, record, key, value);
        }
    }
    if (record && !whole)
        return cs_fail(error, "%s: line %lu: %s %s is cut off", answer->command, lines.number,
                       type->kind, record->name);
    return 0;
}

/* The columns differ between versions, so they are read by the header. */
int sge_read_complexes(struct cs_arena *arena, struct cs_answer *answer,
                       struct cs_config_part *into, struct cs_error *error)
{
    if (cs_check_last_line(answer, error) < 0)
        return -1;
    struct sge_lines lines = {.cursor = answer->out};
    struct cs_names columns = {0};
    bool has_slots = false;
    for (char *line; (line = sge_next_line(&lines));) {
        if (cs_starts_with(line, "#name"))
            columns = cs_names_split(arena, line + strlen("#name"), " \t");
        if (*line == '#')
            continue;
        struct cs_record *record = cs_record_add(arena, into, SGE_COMPLEX, cs_next_word(&line));
        has_slots = has_slots || cs_equal(record->name, "slots");
        CS_EACH (column, columns) {
            const char *value = cs_next_word(&line);
            if (value)
                cs_record_set(arena, record, *column, value);
        }
        if (!cs_record_get(record, "consumable"))
            return cs_fail(error, "%s: line %lu: cannot read the complex %s", answer->command,
                           lines.number, record->name);
    }
    /* Every cluster has this one, near the end of the table. */
    return has_slots ? 0 : cs_fail(error, "%s: the output is cut off", answer->command);
}
