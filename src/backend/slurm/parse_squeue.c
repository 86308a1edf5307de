/* Splits what squeue prints into rows and fields, at separators that no user can guess. */
#include <string.h>

#include "jobs.h"

static int take_text(struct slurm_rows *rows, const struct cs_answer *answer,
                     struct cs_error *error)
{
    if (cs_answer_check(answer, error) < 0)
        return -1;
    rows->command = answer->command;
    rows->running = answer->is_partial ? answer->name : NULL;
    rows->cursor = cs_source_spend(rows->source, answer);
    rows->end = rows->cursor + answer->out_length;
    return 0;
}

int slurm_open_rows(struct slurm_rows *rows, struct cs_collection *collection,
                    const struct cs_query *query, bool as_it_runs, struct cs_error *error)
{
    struct cs_source *source = collection->source;
    *rows = (struct slurm_rows){
        .source = source,
        .separator = cs_format(collection->scratch, SLURM_FIELD_END, cs_source_token(source)),
        .row_end = cs_format(collection->scratch, SLURM_ROW_END, cs_source_token(source)),
        .next_line_number = 1,
    };
    cs_source_start(source, query);
    return take_text(rows,
                     as_it_runs ? cs_source_next_piece(source, query->name, rows->row_end)
                                : cs_source_wait(source, query->name),
                     error);
}

/* The next `mark`, which starts with a tilde, before `end`. Tildes are rare in fields. */
static char *find_mark(char *at, const char *end, const char *mark, size_t length)
{
    for (; (at = memchr(at, '~', (size_t)(end - at))); at++)
        if ((size_t)(end - at) >= length && memcmp(at, mark, length) == 0)
            return at;
    return NULL;
}

static bool split_row(const struct slurm_rows *rows, char *text, char *end, struct slurm_row *row)
{
    *row = (struct slurm_row){0};
    size_t digits = rows->extras ? cs_digits_at(text) : 0;
    if (digits && text[digits] == *SLURM_RESTARTS_END) {
        row->restarts = text;
        text[digits] = '\0';
        text += digits + 1;
    }
    size_t length = strlen(rows->separator), extras = rows->extras, count = 0;
    for (char *mark; (mark = find_mark(text, end, rows->separator, length)); text = mark + length) {
        *mark = '\0';
        if (count < extras + COLUMN_NAME && !slurm_is_nothing(text))
            *(count < extras ? &row->extra[count] : &row->at[count - extras]) = text;
        count++;
    }
    *end = '\0';
    row->at[COLUMN_NAME] = text;
    return count >= extras + COLUMN_FIRST_OPTIONAL && count <= extras + COLUMN_NAME;
}

/* A row starts with a number, so a line before its first separator is not part of it: the banner
 * of a site's wrapper, perhaps. Stops after one that is not blank. */
static bool skip_to_stray_line(struct slurm_rows *rows)
{
    for (;;) {
        rows->line_number = rows->next_line_number;
        const char *line = rows->cursor;
        size_t length = strcspn(line, "~\n");
        if (line[length] != '\n')
            return false;
        rows->cursor += length + 1;
        rows->next_line_number++;
        if (strspn(line, " \r") < length)
            return true;
    }
}

int slurm_next_row(struct slurm_rows *rows, struct slurm_row *row, struct cs_error *error)
{
    if (rows->running && rows->cursor == rows->end &&
        take_text(rows, cs_source_next_piece(rows->source, rows->running, rows->row_end), error) <
            0)
        return -1;
    if (skip_to_stray_line(rows))
        return SLURM_STRAY_TEXT;
    char *start = rows->cursor;
    if (start == rows->end)
        return 0;
    size_t mark_length = strlen(rows->row_end);
    char *mark = memmem(start, (size_t)(rows->end - start), rows->row_end, mark_length);
    if (!mark)
        return cs_fail(error, "%s, line %zu: the output is cut off", rows->command,
                       rows->line_number);
    for (const char *at = start; (at = memchr(at, '\n', (size_t)(mark - at))); at++)
        rows->next_line_number++;
    rows->cursor = mark + mark_length;
    return split_row(rows, start, mark, row) ? SLURM_ROW : SLURM_STRAY_TEXT;
}
