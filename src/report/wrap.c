/* Folding a page to the width of the screen. */
#include <string.h>

#include "clusterstat/base/text.h"
#include "clusterstat/report/page.h"

static const char *whole_text(struct cs_arena *arena, const struct cs_line *line)
{
    size_t length = 0;
    CS_EACH (span, line->spans)
        length += strlen(span->text);
    char *text = cs_alloc(arena, length + 1, 1);
    char *end = text;
    CS_EACH (span, line->spans)
        end = stpcpy(end, span->text);
    return text;
}

/* Where the text goes on after the single word at `at`, if a gap follows it; otherwise `at`. */
static size_t past_column(const char *text, size_t at)
{
    size_t end = at + strcspn(text + at, " ");
    size_t blanks = strspn(text + end, " ");
    return blanks >= 2 ? end + blanks : at;
}

static size_t hanging_indent(struct cs_arena *arena, const char *text, size_t width)
{
    size_t lead = strspn(text, " ");
    const char *gap = strstr(text + lead, "  ");
    size_t label = gap ? (size_t)(gap - text) + strspn(gap, " ") : lead;
    const size_t starts[] = {past_column(text, label), label};
    for (size_t at = 0; at < CS_COUNT_OF(starts); at++) {
        size_t cells = cs_cells(cs_copy_n(arena, text, starts[at]));
        if (cells <= width / 3)
            return cells;
    }
    /* No label, then: the gap is between items, and the line may continue the one above. */
    return CS_MIN(CS_MAX(lead, 2), width / 3);
}

/* The bytes of `text` for a line of `cells`: at least one character's. */
static size_t bytes_before_break(const char *text, size_t cells)
{
    size_t fit = cs_bytes_in_cells(text, cells);
    if (!text[fit])
        return fit;
    for (size_t at = fit; at > fit / 3; at--)
        if (text[at] == ' ' && text[at + 1] == ' ' && text[at - 1] != ' ')
            return at;
    for (size_t at = fit; at > fit / 3; at--)
        if (text[at] == ' ' && text[at - 1] != ' ')
            return at;
    return fit ? fit : cs_bytes_in_cells(text, 2);
}

/* Adds these bytes of the line's whole text, each in its role. */
static void add_slice(struct cs_page *page, const struct cs_line *line, size_t from, size_t to)
{
    size_t start = 0;
    CS_EACH (span, line->spans) {
        size_t end = start + strlen(span->text);
        size_t first = CS_MAX(start, from), last = CS_MIN(end, to);
        if (first < last)
            cs_page_text(page, span->role,
                         cs_copy_n(page->arena, span->text + first - start, last - first));
        start = end;
    }
}

/* Moves a break at `end` out of a command: before it, or past it if it is the row's first item,
 * which starts at `from`. */
static size_t outside_command(const struct cs_line *line, const char *text, size_t from, size_t end)
{
    size_t start = 0;
    CS_EACH (span, line->spans) {
        size_t stop = start + strlen(span->text);
        if (span->role == CS_ROLE_COMMAND && start < end && end < stop) {
            if (start <= from)
                return stop + strcspn(text + stop, " ");
            while (start > from + 1 && text[start - 1] == ' ')
                start--;
            return start;
        }
        start = stop;
    }
    return end;
}

static void wrap_line(struct cs_page *page, const struct cs_line *line, size_t width,
                      bool keeps_commands)
{
    const char *text = whole_text(page->arena, line);
    size_t hanging = hanging_indent(page->arena, text, width);
    size_t indent = 0, at = 0;
    do {
        size_t end = at + bytes_before_break(text + at, width - indent);
        if (keeps_commands)
            end = outside_command(line, text, CS_MAX(at, hanging), end);
        cs_page_tab(page, indent, 0);
        add_slice(page, line, at, end);
        cs_page_end_line(page);
        at = end + strspn(text + end, " ");
        indent = hanging;
    } while (text[at]);
}

struct cs_page cs_wrap(const struct cs_page *page, size_t width, bool keeps_commands)
{
    struct cs_page wrapped = {.arena = page->arena};
    CS_EACH (line, page->lines)
        wrap_line(&wrapped, line, width, keeps_commands);
    return wrapped;
}
