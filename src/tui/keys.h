/* Keys are bound to actions in one table, from which the key bar and the help are made too. */
#ifndef CLUSTERSTAT_TUI_KEYS_H
#define CLUSTERSTAT_TUI_KEYS_H

#include <stdint.h>

#include "canvas.h"

enum cs_action {
    CS_DO_NOTHING,
    CS_DO_DOWN,
    CS_DO_UP,
    CS_DO_PAGE_DOWN,
    CS_DO_PAGE_UP,
    CS_DO_HALF_DOWN,
    CS_DO_HALF_UP,
    CS_DO_FIRST,
    CS_DO_LAST,
    CS_DO_DETAIL_DOWN,
    CS_DO_DETAIL_UP,
    CS_DO_LEFT,
    CS_DO_RIGHT,
    CS_DO_OPEN,
    CS_DO_WHY,
    CS_DO_MAP,
    CS_DO_EVERYONE,
    CS_DO_USER,
    CS_DO_SORT_PREVIOUS,
    CS_DO_SORT_NEXT,
    CS_DO_REVERSE,
    CS_DO_FILTER,
    CS_DO_SEARCH,
    CS_DO_NEXT,
    CS_DO_PREVIOUS,
    CS_DO_FIT,
    CS_DO_TAB,
    CS_DO_NEXT_TAB,
    CS_DO_PREVIOUS_TAB,
    CS_DO_PAUSE,
    CS_DO_MOUSE,
    CS_DO_WARNINGS,
    CS_DO_REFRESH,
    CS_DO_REPAINT,
    CS_DO_HELP,
    CS_DO_BACK,
    CS_DO_CLOSE,
    CS_DO_QUIT,
    CS_DO_COUNT
};

#define CS_ACTION_BIT(action) (UINT64_C(1) << (action))
#define CS_CONTROL(letter) ((letter) - '@')
#define CS_ESCAPE CS_CONTROL('[')

/* `key` is as curses gives it. */
enum cs_action cs_key_action(int key);

/* One row with those of the `offered` actions that have a label: their own, or the one in `labels`.
 * If few fit, the ways out and to the help stay, and then what is special to the view. */
void cs_keys_bar(struct cs_canvas *canvas, uint64_t offered, const char *const labels[CS_DO_COUNT]);
/* Under headings, a line for each action, with all its keys, and its explanation from `cell` on. */
void cs_keys_help(struct cs_page *page, size_t cell);

#endif
