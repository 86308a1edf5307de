#include "meter.h"

#include <string.h>

static const struct {
    const char *name;
    enum cs_role role;
} parts[CS_METER_PARTS] = {
    [CS_METER_USED] = {"used", CS_ROLE_BUSY},
    [CS_METER_AVAILABLE] = {"free", CS_ROLE_FREE},
    [CS_METER_BLOCKED] = {"blocked", CS_ROLE_WAITING},
    [CS_METER_UNKNOWN] = {"unknown", CS_ROLE_QUIET},
};

static const char *glyph_of(const struct cs_glyphs *glyphs, enum cs_meter_part part)
{
    const char *by_part[] = {glyphs->used, glyphs->available, glyphs->blocked, glyphs->unknown};
    return by_part[part];
}

/* Gives their sum. */
static int64_t split(const struct cs_amount *amount, int64_t sizes[CS_METER_PARTS])
{
    int64_t blocked = cs_amount_blocked(amount);
    sizes[CS_METER_USED] = CS_MAX(amount->used, 0);
    sizes[CS_METER_AVAILABLE] = CS_MAX(amount->available, 0);
    sizes[CS_METER_BLOCKED] = CS_MAX(blocked, 0);
    int64_t known = sizes[CS_METER_USED] + sizes[CS_METER_AVAILABLE] + sizes[CS_METER_BLOCKED];
    sizes[CS_METER_UNKNOWN] = CS_MAX(amount->total - known, 0);
    if (amount->total == CS_UNKNOWN) {
        /* Without a total there are no proportions to show. */
        memset(sizes, 0, CS_METER_PARTS * sizeof *sizes);
        return sizes[CS_METER_UNKNOWN] = 1;
    }
    return known + sizes[CS_METER_UNKNOWN];
}

void cs_meter_cells(const struct cs_amount *amount, size_t width, size_t cells[CS_METER_PARTS])
{
    int64_t sizes[CS_METER_PARTS];
    int64_t total = split(amount, sizes);
    memset(cells, 0, CS_METER_PARTS * sizeof *cells);
    for (size_t given = 0; total > 0 && given < width; given++) {
        /* Each cell goes to a part that has none, or else to the one most short of its share. */
        int neediest = 0;
        double greatest = -(double)width;
        for (int part = 0; part < CS_METER_PARTS; part++) {
            double share = (double)sizes[part] / (double)total * (double)width;
            double need = cells[part] ? share - (double)cells[part] : share + (double)width;
            if (sizes[part] > 0 && need > greatest) {
                neediest = part;
                greatest = need;
            }
        }
        cells[neediest]++;
    }
}

void cs_meter_draw(struct cs_canvas *canvas, size_t row, const struct cs_amount *amount,
                   size_t width)
{
    size_t cells[CS_METER_PARTS];
    cs_meter_cells(amount, width, cells);
    for (int part = 0; part < CS_METER_PARTS; part++)
        cs_canvas_repeat(canvas, row, parts[part].role, glyph_of(canvas->glyphs, part),
                         cells[part]);
}

void cs_meter_legend(struct cs_canvas *canvas, size_t row, size_t cell)
{
    size_t needed = 0;
    for (int part = 0; part < CS_METER_UNKNOWN; part++)
        needed += strlen("# ") + strlen(parts[part].name) + strlen("  ");
    if (needed > cs_canvas_room(canvas, row))
        return;
    cs_canvas_tab(canvas, row, CS_MIN(cell, canvas->width - needed));
    for (int part = 0; part < CS_METER_UNKNOWN; part++) {
        cs_canvas_add(canvas, row, parts[part].role, glyph_of(canvas->glyphs, part));
        cs_canvas_add(canvas, row, CS_ROLE_QUIET,
                      cs_format(canvas->arena, " %s  ", parts[part].name));
    }
}
