#include "canvas.h"

#include <string.h>

#include "clusterstat/base/text.h"

struct cs_canvas cs_canvas_new(struct cs_arena *arena, const struct cs_glyphs *glyphs, size_t width,
                               size_t height)
{
    return (struct cs_canvas){.arena = arena,
                              .glyphs = glyphs,
                              .width = width,
                              .height = height,
                              .rows = CS_NEW(arena, struct cs_canvas_row, height + 1)};
}

struct cs_canvas cs_canvas_take_top(struct cs_canvas *canvas, size_t height)
{
    struct cs_canvas top = *canvas;
    top.height = CS_MIN(height, canvas->height);
    canvas->rows += top.height;
    canvas->height -= top.height;
    return top;
}

struct cs_canvas cs_canvas_take_bottom(struct cs_canvas *canvas, size_t height)
{
    struct cs_canvas bottom = *canvas;
    *canvas = cs_canvas_take_top(&bottom, cs_less(canvas->height, height));
    return bottom;
}

size_t cs_canvas_room(const struct cs_canvas *canvas, size_t row)
{
    return row < canvas->height ? canvas->width - canvas->rows[row].cells : 0;
}

const char *cs_canvas_fit(const struct cs_canvas *canvas, const char *text, size_t cells)
{
    text = cs_printable(canvas->arena, text);
    if (!text[cs_bytes_in_cells(text, cells)])
        return text;
    if (cells == 0)
        return "";
    int kept = (int)cs_bytes_in_cells(text, cells - 1);
    return cs_format(canvas->arena, "%.*s%s", kept, text, canvas->glyphs->cut);
}

void cs_canvas_add(struct cs_canvas *canvas, size_t row, enum cs_role role, const char *text)
{
    size_t room = cs_canvas_room(canvas, row);
    if (room == 0)
        return;
    struct cs_canvas_row *target = &canvas->rows[row];
    text = cs_canvas_fit(canvas, text, room);
    *CS_PUSH(canvas->arena, target->line.spans) = (struct cs_span){.text = text, .role = role};
    target->cells += cs_cells(text);
}

void cs_canvas_repeat(struct cs_canvas *canvas, size_t row, enum cs_role role, const char *glyph,
                      size_t count)
{
    count = CS_MIN(count, cs_canvas_room(canvas, row));
    char *text = cs_alloc(canvas->arena, count + 1, strlen(glyph));
    for (char *end = text; count > 0; count--)
        end = stpcpy(end, glyph);
    cs_canvas_add(canvas, row, role, text);
}

void cs_canvas_tab(struct cs_canvas *canvas, size_t row, size_t cell)
{
    if (row < canvas->height)
        cs_canvas_repeat(canvas, row, CS_ROLE_PLAIN, " ", cs_less(cell, canvas->rows[row].cells));
}

void cs_canvas_page(struct cs_canvas *canvas, const struct cs_page *page, size_t first)
{
    for (size_t row = 0; row < canvas->height && first + row < page->lines.count; row++) {
        cs_canvas_tab(canvas, row, CS_MARGIN);
        CS_EACH (span, page->lines.at[first + row].spans)
            cs_canvas_add(canvas, row, span->role, span->text);
    }
}

void cs_canvas_target(struct cs_canvas *canvas, size_t row, struct cs_target target)
{
    if (row < canvas->height)
        *CS_PUSH(canvas->arena, canvas->rows[row].targets) = target;
}

void cs_canvas_row_target(struct cs_canvas *canvas, size_t row, size_t index)
{
    cs_canvas_target(canvas, row, (struct cs_target){CS_TARGET_ROW, index, 0, canvas->width});
}
