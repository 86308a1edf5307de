#include "scroll.h"

void cs_scroll_fit(struct cs_scroll *window, size_t count, size_t height)
{
    window->count = count;
    window->height = height;
    window->top = CS_MIN(window->top, cs_less(count, height));
    if (!window->has_cursor)
        return;
    window->cursor = CS_MIN(window->cursor, cs_less(count, 1));
    window->top = CS_MAX(window->top, cs_less(window->cursor + 1, height));
    window->top = CS_MIN(window->top, window->cursor);
}

static size_t moved(size_t row, const struct cs_scroll *window, enum cs_action action)
{
    size_t page = CS_MAX(window->height, 1), half = CS_MAX(page / 2, 1);
    switch (action) {
    case CS_DO_DOWN:
        return row + 1;
    case CS_DO_UP:
        return cs_less(row, 1);
    case CS_DO_PAGE_DOWN:
        return row + page;
    case CS_DO_PAGE_UP:
        return cs_less(row, page);
    case CS_DO_HALF_DOWN:
        return row + half;
    case CS_DO_HALF_UP:
        return cs_less(row, half);
    case CS_DO_FIRST:
        return 0;
    case CS_DO_LAST:
        return window->count;
    default:
        return row;
    }
}

void cs_scroll_move(struct cs_scroll *window, enum cs_action action)
{
    size_t *row = window->has_cursor ? &window->cursor : &window->top;
    *row = moved(*row, window, action);
    cs_scroll_fit(window, window->count, window->height);
}

bool cs_scroll_can_move(const struct cs_scroll *window)
{
    return window->height > 0 && window->count > (window->has_cursor ? 1 : window->height);
}

const char *cs_scroll_position(struct cs_arena *arena, const struct cs_scroll *window)
{
    if (window->height == 0 || window->count <= window->height)
        return "";
    return cs_format(arena, "%zu-%zu of %zu", window->top + 1, window->top + window->height,
                     window->count);
}
