/* Escape sequences that curses does not know. */
#include <criterion/criterion.h>
#include <curses.h>

#include "tui/escape.h"

/* The key that the last byte gives. No earlier byte may give one or end the sequence. */
static int decode(const char *bytes)
{
    struct cs_escape escape = {0};
    for (; bytes[1]; bytes++) {
        cr_assert_eq(cs_escape_take(&escape, *bytes), ERR);
        cr_assert_gt(escape.length, 0);
    }
    int key = cs_escape_take(&escape, *bytes);
    cr_assert_eq(escape.length, 0);
    return key;
}

Test(tui_escape, putty_and_the_linux_console_have_function_keys)
{
    cr_assert_eq(decode("[13~"), KEY_F(3));
    cr_assert_eq(decode("[14~"), KEY_F(4));
    cr_assert_eq(decode("[15~"), KEY_F(5));
    cr_assert_eq(decode("[17~"), KEY_F(6));
    cr_assert_eq(decode("[[E"), KEY_F(5));
}

Test(tui_escape, an_unknown_sequence_of_any_length_is_dropped_at_its_final_byte)
{
    for (int final = '@'; final <= '~'; final++) {
        char bytes[64] = "[99";
        for (size_t length = 3; length + 1 < sizeof bytes; length++) {
            bytes[length] = (char) final;
            cr_assert_eq(decode(bytes), ERR, "%s", bytes);
            bytes[length] = length % 2 ? ';' : '1';
        }
    }
}

Test(tui_escape, a_control_key_ends_a_sequence_and_still_counts)
{
    cr_assert_eq(decode("[1\n"), '\n');
}

static bool reports(const char *bytes, struct cs_mouse expected)
{
    struct cs_escape escape = {0};
    int key = ERR;
    while (*bytes)
        key = cs_escape_take(&escape, (unsigned char)*bytes++);
    return key == KEY_MOUSE && escape.mouse.kind == expected.kind && escape.mouse.x == expected.x &&
           escape.mouse.y == expected.y;
}

Test(tui_escape, both_forms_of_a_mouse_report_are_read)
{
    cr_assert(reports("[<0;1;1M", (struct cs_mouse){CS_MOUSE_CLICK, 0, 0}));
    cr_assert(reports("[<16;300;120M", (struct cs_mouse){CS_MOUSE_CLICK, 299, 119}));
    cr_assert(reports("[<64;5;7M", (struct cs_mouse){CS_MOUSE_WHEEL_UP, 4, 6}));
    cr_assert(reports("[<65;5;7M", (struct cs_mouse){CS_MOUSE_WHEEL_DOWN, 4, 6}));
    cr_assert(reports("[M q!", (struct cs_mouse){CS_MOUSE_CLICK, 80, 0}));
    cr_assert(reports("[Ma\xff\"", (struct cs_mouse){CS_MOUSE_WHEEL_DOWN, 222, 1}));
}

Test(tui_escape, releases_other_buttons_and_broken_reports_are_dropped_whole)
{
    const char *const dropped[] = {"[<0;5;7m",
                                   "[<2;5;7M",
                                   "[<66;5;7M",
                                   "[<0;0;7M",
                                   "[<0;5M",
                                   "[M#qq",
                                   "[<0;99999999999999999999999;7M"};
    for (size_t at = 0; at < sizeof dropped / sizeof *dropped; at++)
        cr_assert_eq(decode(dropped[at]), ERR, "%s", dropped[at]);
}
