#include "keys.h"

#include <curses.h>
#include <string.h>

#define MOST_KEYS 7
#define BAR_GAP 2

static const struct binding {
    int keys[MOST_KEYS + 1]; /* ends in 0. Terminals intercept function keys: give each a twin. */
    const char *help;
    const char *label; /* in the key bar, after the first key; NULL: not shown there */
    bool and_next;     /* the label covers the next action too, which is its opposite */
} bindings[CS_DO_COUNT] = {
    [CS_DO_DOWN] = {.keys = {'j', KEY_DOWN},
                    .help = "move down",
                    .label = "move",
                    .and_next = true},
    [CS_DO_UP] = {.keys = {'k', KEY_UP}, .help = "move up"},
    [CS_DO_PAGE_DOWN] = {.keys = {' ', KEY_NPAGE}, .help = "a page down"},
    [CS_DO_PAGE_UP] = {.keys = {'b', KEY_PPAGE}, .help = "a page up"},
    [CS_DO_HALF_DOWN] = {.keys = {CS_CONTROL('D')}, .help = "half a page down"},
    [CS_DO_HALF_UP] = {.keys = {CS_CONTROL('U')}, .help = "half a page up"},
    [CS_DO_FIRST] = {.keys = {'g', KEY_HOME}, .help = "to the top"},
    [CS_DO_LAST] = {.keys = {'G', KEY_END, 'F'}, .help = "to the bottom, where a log is followed"},
    [CS_DO_DETAIL_DOWN] = {.keys = {'J', KEY_SF},
                           .help = "scroll the detail down",
                           .label = "scroll detail",
                           .and_next = true},
    [CS_DO_DETAIL_UP] = {.keys = {'K', KEY_SR}, .help = "scroll the detail up"},
    [CS_DO_LEFT] = {.keys = {KEY_LEFT, ','}, .help = "scroll or move left", .and_next = true},
    [CS_DO_RIGHT] = {.keys = {KEY_RIGHT, '.'}, .help = "scroll or move right"},
    [CS_DO_OPEN] = {.keys = {'\n'},
                    .help = "open: a row's nodes or jobs, or a job's page",
                    .label = "open"},
    [CS_DO_WHY] = {.keys = {'w'},
                   .help = "why the job waits; from elsewhere, your jobs",
                   .label = "why"},
    [CS_DO_MAP] = {.keys = {'m'}, .help = "nodes as a map or as a table", .label = "map"},
    [CS_DO_EVERYONE] = {.keys = {'a'},
                        .help = "everyone's jobs, or only yours",
                        .label = "all/yours"},
    [CS_DO_USER] = {.keys = {'u'}, .help = "one user's jobs"},
    [CS_DO_SORT_PREVIOUS] = {.keys = {'<'},
                             .help = "sort by the previous column",
                             .label = "sort",
                             .and_next = true},
    [CS_DO_SORT_NEXT] = {.keys = {'>', KEY_F(6)}, .help = "sort by the next column"},
    [CS_DO_REVERSE] = {.keys = {'I'}, .help = "reverse the order"},
    [CS_DO_FILTER] = {.keys = {'\\', KEY_F(4)},
                      .help = "filter: keep the rows with a text, as you type",
                      .label = "filter"},
    [CS_DO_SEARCH] = {.keys = {'/', KEY_F(3)},
                      .help = "search: go to a row with a text",
                      .label = "search"},
    [CS_DO_NEXT] = {.keys = {'n'}, .help = "to the next such row"},
    [CS_DO_PREVIOUS] = {.keys = {'N'}, .help = "to the previous one"},
    [CS_DO_FIT] = {.keys = {'f'}, .help = "fit: where a request would start now", .label = "fit"},
    [CS_DO_TAB] = {.keys = {'1', '2', '3', '4', '5', '6', '7'},
                   .help = "the view with that number"},
    [CS_DO_NEXT_TAB] = {.keys = {'\t', ']'}, .help = "the next view"},
    [CS_DO_PREVIOUS_TAB] = {.keys = {KEY_BTAB, '['}, .help = "the previous view"},
    [CS_DO_PAUSE] = {.keys = {'Z'}, .help = "pause or resume refreshing"},
    [CS_DO_MOUSE] = {.keys = {'M'},
                     .help = "mouse on or off: the wheel scrolls, and a click selects a row, a tab "
                             "or the column to sort by"},
    [CS_DO_WARNINGS] = {.keys = {'!'}, .help = "all warnings and notes", .label = "warnings"},
    [CS_DO_REFRESH] = {.keys = {'R', KEY_F(5)},
                       .help = "refresh now, unless this is a recording",
                       .label = "refresh"},
    [CS_DO_REPAINT] = {.keys = {CS_CONTROL('L')}, .help = "repaint the screen"},
    [CS_DO_HELP] = {.keys = {'?', 'h', KEY_F(1)}, .help = "this help", .label = "help"},
    [CS_DO_BACK] = {.keys = {CS_ESCAPE},
                    .help = "cancel a prompt, then a filter, then go back",
                    .label = "back"},
    [CS_DO_CLOSE] = {.keys = {'q'}, .help = "go back; at the top, quit", .label = "quit"},
    [CS_DO_QUIT] = {.keys = {'Q', KEY_F(10), CS_CONTROL('C')}, .help = "quit", .label = "quit"},
};

static const struct {
    int key;
    const char *name;
} key_names[] = {
    {KEY_DOWN, "Down"},     {KEY_UP, "Up"},       {KEY_NPAGE, "PgDn"},     {KEY_PPAGE, "PgUp"},
    {KEY_HOME, "Home"},     {KEY_END, "End"},     {' ', "Space"},          {CS_ESCAPE, "Esc"},
    {KEY_SF, "Shift-Down"}, {KEY_SR, "Shift-Up"}, {KEY_LEFT, "Left"},      {KEY_RIGHT, "Right"},
    {'\n', "Enter"},        {'\t', "Tab"},        {KEY_BTAB, "Shift-Tab"},
};

enum cs_action cs_key_action(int key)
{
    if (key == KEY_ENTER || key == '\r')
        key = '\n';
    for (int action = 0; action < CS_DO_COUNT; action++)
        for (const int *bound = bindings[action].keys; *bound; bound++)
            if (*bound == key)
                return action;
    return CS_DO_NOTHING;
}

static const char *name_of(struct cs_arena *arena, int key)
{
    for (size_t at = 0; at < CS_COUNT_OF(key_names); at++)
        if (key_names[at].key == key)
            return key_names[at].name;
    if (key > KEY_F0)
        return cs_format(arena, "F%d", key - KEY_F0);
    return key < ' ' ? cs_format(arena, "Ctrl-%c", key + '@') : cs_format(arena, "%c", key);
}

static const char *bar_keys(struct cs_arena *arena, const struct binding *binding)
{
    const char *name = name_of(arena, binding->keys[0]);
    if (!binding->and_next)
        return name;
    return cs_format(arena, "%s/%s", name, name_of(arena, binding[1].keys[0]));
}

void cs_keys_bar(struct cs_canvas *canvas, uint64_t offered, const char *const labels[CS_DO_COUNT])
{
    static const enum cs_action by_need[] = {
        CS_DO_QUIT,    CS_DO_CLOSE,       CS_DO_BACK, CS_DO_HELP, CS_DO_WARNINGS,      CS_DO_OPEN,
        CS_DO_WHY,     CS_DO_EVERYONE,    CS_DO_MAP,  CS_DO_FIT,  CS_DO_SEARCH,        CS_DO_FILTER,
        CS_DO_REFRESH, CS_DO_DETAIL_DOWN, CS_DO_DOWN, CS_DO_LEFT, CS_DO_SORT_PREVIOUS,
    };
    const char *shown[CS_DO_COUNT] = {0};
    size_t room = cs_less(canvas->width + BAR_GAP, CS_MARGIN);
    for (size_t at = 0; at < CS_COUNT_OF(by_need); at++) {
        enum cs_action action = by_need[at];
        const char *label = labels[action] ? labels[action] : bindings[action].label;
        if (!label || !(offered & CS_ACTION_BIT(action)))
            continue;
        size_t cells =
            strlen(bar_keys(canvas->arena, &bindings[action])) + 1 + strlen(label) + BAR_GAP;
        if (cells <= room) {
            shown[action] = label;
            room -= cells;
        }
    }
    size_t gap = CS_MARGIN;
    for (int action = 0; action < CS_DO_COUNT; action++) {
        if (!shown[action])
            continue;
        cs_canvas_repeat(canvas, 0, CS_ROLE_PLAIN, " ", gap);
        cs_canvas_add(canvas, 0, CS_ROLE_COMMAND, bar_keys(canvas->arena, &bindings[action]));
        cs_canvas_add(canvas, 0, CS_ROLE_PLAIN, " ");
        cs_canvas_add(canvas, 0, CS_ROLE_PLAIN, shown[action]);
        gap = BAR_GAP;
    }
}

static void explain_binding(struct cs_page *page, const struct binding *binding, size_t cell)
{
    bool is_range = binding == &bindings[CS_DO_TAB];
    if (is_range)
        cs_page_add(page, CS_ROLE_COMMAND, "%c to %c", binding->keys[0],
                    binding->keys[MOST_KEYS - 1]);
    for (const int *key = binding->keys; *key && !is_range; key++) {
        cs_page_text(page, CS_ROLE_COMMAND, name_of(page->arena, *key));
        cs_page_text(page, CS_ROLE_PLAIN, key[1] ? ", " : "");
    }
    cs_page_tab(page, cell, 2);
    cs_page_line(page, CS_ROLE_PLAIN, "%s", binding->help);
}

void cs_keys_help(struct cs_page *page, size_t cell)
{
    /* What nobody would guess comes first. */
    static const struct {
        const char *title;
        enum cs_action first, last;
    } groups[] = {
        {"Nodes and jobs", CS_DO_OPEN, CS_DO_USER},
        {"Tables", CS_DO_SORT_PREVIOUS, CS_DO_PREVIOUS},
        {"Everywhere", CS_DO_FIT, CS_DO_QUIT},
        {"Moving", CS_DO_DOWN, CS_DO_RIGHT},
    };
    for (size_t at = 0; at < CS_COUNT_OF(groups); at++) {
        cs_page_line(page, CS_ROLE_HEADING, "%s", groups[at].title);
        for (size_t action = groups[at].first; action <= groups[at].last; action++)
            explain_binding(page, &bindings[action], cell);
        cs_page_end_line(page);
    }
}
