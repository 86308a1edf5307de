#include "escape.h"

#include <curses.h>
#include <limits.h>
#include <string.h>

#include "clusterstat/base/scan.h"
#include "clusterstat/base/text.h"

enum {
    MOUSE_MODIFIERS = 4 | 8 | 16, /* Shift, Meta and Ctrl, added to a button's number */
    WHEEL_UP = 64,
    WHEEL_DOWN = 65,
    OLD_REPORT_LENGTH = 5, /* "[M", and a byte each for the button, the column and the row */
    LAST_CELL = 9999,
    DELETE = 127
};

/* Of xterm, PuTTY, rxvt, screen and the Linux console. Only keys that are bound are listed. */
static const struct {
    int key;
    const char *sequences[4];
} known[] = {
    {KEY_UP, {"[A", "OA"}},
    {KEY_DOWN, {"[B", "OB"}},
    {KEY_RIGHT, {"[C", "OC"}},
    {KEY_LEFT, {"[D", "OD"}},
    {KEY_SR, {"[1;2A", "[a"}},
    {KEY_SF, {"[1;2B", "[b"}},
    {KEY_HOME, {"[H", "OH", "[1~", "[7~"}},
    {KEY_END, {"[F", "OF", "[4~", "[8~"}},
    {KEY_PPAGE, {"[5~"}},
    {KEY_NPAGE, {"[6~"}},
    {KEY_BTAB, {"[Z"}},
    {KEY_ENTER, {"OM"}},
    {KEY_F(1), {"OP", "[11~", "[[A"}},
    {KEY_F(3), {"OR", "[13~", "[[C"}},
    {KEY_F(4), {"OS", "[14~", "[[D"}},
    {KEY_F(5), {"[15~", "[[E"}},
    {KEY_F(6), {"[17~"}},
    {KEY_F(10), {"[21~"}},
};

static int key_of(const char *sequence)
{
    for (size_t at = 0; at < CS_COUNT_OF(known); at++)
        for (size_t form = 0; form < CS_COUNT_OF(known[at].sequences); form++)
            if (cs_equal(known[at].sequences[form], sequence))
                return known[at].key;
    return ERR;
}

/* ECMA-48 ends a sequence at a byte from '@' on. The Linux console goes on after "[[", and rxvt
 * ends a shifted key's number with '$'. */
static bool is_final(const struct cs_escape *escape, int byte)
{
    if (!escape->length || (byte == '[' && cs_equal(escape->text, "[")))
        return false;
    if (byte == '$')
        return escape->length > 1 && strspn(escape->text + 1, "0123456789") == escape->length - 1;
    return byte >= '@';
}

bool cs_escape_starts(int key)
{
    return key == '[' || key == 'O';
}

/* xterm's report of a press is "[<BUTTON;COLUMN;ROWM". A terminal that lacks that form sends the
 * old one, whose bytes are 32 above their values. */
static bool read_mouse(const char *text, struct cs_mouse *mouse)
{
    int64_t button, x, y;
    const char *at = cs_after(text, "[<");
    if (cs_starts_with(text, "[M")) {
        button = (unsigned char)text[2] - ' ';
        x = text[3] ? (unsigned char)text[3] - ' ' : LAST_CELL;
        y = (unsigned char)text[4] - ' ';
    } else if (!at || !cs_scan_integer(&at, UCHAR_MAX, &button) || !cs_scan_char(&at, ';') ||
               !cs_scan_integer(&at, LAST_CELL, &x) || !cs_scan_char(&at, ';') ||
               !cs_scan_integer(&at, LAST_CELL, &y) || *at != 'M') {
        return false;
    }
    button &= ~MOUSE_MODIFIERS;
    *mouse = (struct cs_mouse){button == WHEEL_UP     ? CS_MOUSE_WHEEL_UP
                               : button == WHEEL_DOWN ? CS_MOUSE_WHEEL_DOWN
                                                      : CS_MOUSE_CLICK,
                               (size_t)(x - 1), (size_t)(y - 1)};
    return x > 0 && y > 0 && (!button || mouse->kind != CS_MOUSE_CLICK);
}

int cs_escape_take(struct cs_escape *escape, int key)
{
    struct cs_mouse mouse = {0};
    bool in_old_report = cs_starts_with(escape->text, "[M");
    /* In an old report, column 95 is the byte of Backspace, and any beyond 223 is a NUL. */
    if (in_old_report && key == KEY_BACKSPACE)
        key = DELETE;
    if (in_old_report ? key == '\0' || (key >= ' ' && key <= UCHAR_MAX)
                      : key >= ' ' && key <= '~') {
        bool final = is_final(escape, key);
        if (escape->length + 1 < sizeof escape->text)
            escape->text[escape->length++] = (char)key;
        if (cs_starts_with(escape->text, "[M") ? escape->length < OLD_REPORT_LENGTH : !final)
            return ERR;
        key = read_mouse(escape->text, &mouse) ? KEY_MOUSE : key_of(escape->text);
    }
    *escape = (struct cs_escape){.mouse = mouse};
    return key;
}
