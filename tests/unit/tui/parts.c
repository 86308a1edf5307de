/* Meters, wrapping, scrolling and keys. */
#include <criterion/criterion.h>
#include <locale.h>

#include "clusterstat/base/text.h"
#include "tui/meter.h"
#include "tui/scroll.h"

static struct cs_arena *arena;

static void set_up(void)
{
    cr_assert(setlocale(LC_CTYPE, "C.UTF-8"));
    arena = cs_arena_new();
}

static void tear_down(void)
{
    cs_arena_free(arena);
}

TestSuite(tui_parts, .init = set_up, .fini = tear_down);

static const char *meter(int64_t total, int64_t used, int64_t available, int64_t blocked,
                         size_t width)
{
    struct cs_amount amount = {.total = total, .used = used, .available = available};
    amount.blocked[CS_CAUSE_ADMIN] = blocked;
    size_t cells[CS_METER_PARTS];
    cs_meter_cells(&amount, width, cells);
    return cs_format(arena, "%zu %zu %zu %zu", cells[CS_METER_USED], cells[CS_METER_AVAILABLE],
                     cells[CS_METER_BLOCKED], cells[CS_METER_UNKNOWN]);
}

Test(tui_parts, a_meter_is_in_proportion)
{
    cr_assert_str_eq(meter(100, 50, 30, 20, 10), "5 3 2 0");
    cr_assert_str_eq(meter(252, 252, 0, 0, 20), "20 0 0 0");
    cr_assert_str_eq(meter(0, 0, 0, 0, 20), "0 0 0 0");
}

Test(tui_parts, a_small_part_still_gets_a_cell)
{
    cr_assert_str_eq(meter(100000, 99998, 1, 1, 10), "8 1 1 0");
    cr_assert_str_eq(meter(100000, 1, 99999, 0, 10), "1 9 0 0");
}

Test(tui_parts, what_is_unknown_is_not_drawn_as_free)
{
    cr_assert_str_eq(meter(100, 40, CS_UNKNOWN, 0, 10), "4 0 0 6");
    cr_assert_str_eq(meter(CS_UNKNOWN, 40, 10, 0, 10), "0 0 0 10");
}

/* The lines joined by '|'. */
static const char *wrapped(const char *text, size_t width)
{
    struct cs_page page = {.arena = arena};
    cs_page_line(&page, CS_ROLE_PLAIN, "%s", text);
    page = cs_wrap(&page, width, false);
    const char *joined = "";
    CS_EACH (line, page.lines) {
        CS_EACH (span, line->spans)
            joined = cs_format(arena, "%s%s", joined, span->text);
        joined = cs_format(arena, "%s|", joined);
    }
    return joined;
}

Test(tui_parts, lines_break_between_items_then_words_then_characters)
{
    cr_assert_str_eq(wrapped("GPUs  11 used   6 free   3 idle", 27),
                     "GPUs  11 used   6 free|      3 idle|");
    cr_assert_str_eq(wrapped("one two three", 9), "one two|three|");
    cr_assert_str_eq(wrapped("abcdefgh", 3), "abc|def|gh|");
    cr_assert_str_eq(wrapped("exact", 5), "exact|");
    cr_assert_str_eq(wrapped("", 5), "|");
}

Test(tui_parts, a_line_without_a_label_goes_on_below_its_own_start)
{
    cr_assert_str_eq(wrapped("      1 admin (closed)  c07: a fan", 27),
                     "      1 admin (closed)|      c07: a fan|");
}

Test(tui_parts, a_column_of_single_words_is_kept_clear)
{
    cr_assert_str_eq(wrapped("q  no  it needs more cores", 21),
                     "q  no  it needs more|       cores|");
}

Test(tui_parts, a_wide_character_is_never_split)
{
    cr_assert_str_eq(wrapped("計算機", 5), "計算|機|");
    cr_assert_str_eq(wrapped("計算", 1), "計|算|");
}

Test(tui_parts, the_cursor_stays_in_the_list_and_in_sight)
{
    struct cs_scroll window = {.has_cursor = true};
    cs_scroll_fit(&window, 10, 4);
    cs_scroll_move(&window, CS_DO_UP);
    cr_assert_eq(window.cursor, 0);
    cs_scroll_move(&window, CS_DO_PAGE_DOWN);
    cr_assert_eq(window.cursor, 4);
    cr_assert_str_eq(cs_scroll_position(arena, &window), "2-5 of 10");
    cs_scroll_move(&window, CS_DO_LAST);
    cs_scroll_move(&window, CS_DO_DOWN);
    cr_assert_eq(window.cursor, 9);
    cs_scroll_fit(&window, 3, 4);
    cr_assert_eq(window.cursor, 2);
    cr_assert_eq(window.top, 0);
}

Test(tui_parts, a_text_scrolls_no_further_than_its_last_screen)
{
    struct cs_scroll window = {0};
    cs_scroll_fit(&window, 10, 4);
    cs_scroll_move(&window, CS_DO_LAST);
    cr_assert_str_eq(cs_scroll_position(arena, &window), "7-10 of 10");
    cs_scroll_fit(&window, 10, 10);
    cr_assert_not(cs_scroll_can_move(&window));
}

Test(tui_parts, the_help_has_a_line_for_every_action)
{
    struct cs_page page = {.arena = arena};
    cs_keys_help(&page, 18);
    size_t keyed = 0;
    CS_EACH (line, page.lines)
        keyed += line->spans.count && line->spans.at[0].role == CS_ROLE_COMMAND;
    cr_assert_eq(keyed, CS_DO_COUNT - 1);
}

Test(tui_parts, every_action_has_a_key_that_is_no_function_key)
{
    for (int action = CS_DO_NOTHING + 1; action < CS_DO_COUNT; action++) {
        int key = 1;
        while (key < 128 && (int)cs_key_action(key) != action)
            key++;
        cr_assert_lt(key, 128, "action %d", action);
    }
}
