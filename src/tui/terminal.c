#include "terminal.h"

#include <curses.h>
#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/ioctl.h>
#include <term.h>
#include <unistd.h>

#include "clusterstat/base/units.h"
#include "clusterstat/tui/tui.h"
#include "keys.h"

#define ESCAPE_DELAY_MS 25
/* A slow link may split a sequence, but Alt-[ starts one that never ends. */
#define SEQUENCE_DELAY_SECONDS 1

/* Blocked except while waiting, so that none can slip in between a check and the wait. */
static const int watched[] = {SIGHUP, SIGINT, SIGQUIT, SIGTERM, SIGTSTP, SIGCONT, SIGWINCH};

static volatile sig_atomic_t ending_signal, stop_wanted, size_may_differ;

static struct {
    SCREEN *screen;
    FILE *input;
    int attributes[CS_ROLE_COUNT];
    struct cs_escape escape;
    double escape_deadline; /* by cs_monotonic_seconds */
    bool reports_mouse;
    sigset_t former_mask;
    struct sigaction former_actions[CS_COUNT_OF(watched)];
} terminal;

static void note_signal(int number)
{
    if (number == SIGTSTP)
        stop_wanted = true;
    else if (number == SIGWINCH || number == SIGCONT)
        size_may_differ = true;
    else
        ending_signal = number;
}

/* Before curses starts, or it would install handlers of its own. */
static void watch_signals(void)
{
    struct sigaction action = {.sa_handler = note_signal};
    sigemptyset(&action.sa_mask);
    for (size_t at = 0; at < CS_COUNT_OF(watched); at++)
        sigaddset(&action.sa_mask, watched[at]);
    sigprocmask(SIG_BLOCK, &action.sa_mask, &terminal.former_mask);
    for (size_t at = 0; at < CS_COUNT_OF(watched); at++) {
        sigaction(watched[at], NULL, &terminal.former_actions[at]);
        if (terminal.former_actions[at].sa_handler != SIG_IGN)
            sigaction(watched[at], &action, NULL);
    }
}

static void unwatch_signals(void)
{
    sigprocmask(SIG_SETMASK, &terminal.former_mask, NULL);
    for (size_t at = 0; at < CS_COUNT_OF(watched); at++)
        sigaction(watched[at], &terminal.former_actions[at], NULL);
}

/* Asks the terminal itself: curses would believe a LINES or COLUMNS left in the environment. */
static void take_size(void)
{
    struct winsize size;
    size_may_differ = false;
    if (ioctl(STDOUT_FILENO, TIOCGWINSZ, &size) == 0 && size.ws_row > 0 && size.ws_col > 0)
        resize_term(size.ws_row, size.ws_col);
    cs_terminal_invalidate();
}

/* xterm's modes for reports of buttons, and for their newer form. */
static void report_mouse(bool wanted)
{
    static const char on[] = "\033[?1000h\033[?1006h", off[] = "\033[?1006l\033[?1000l";
    if (wanted != terminal.reports_mouse &&
        write(STDOUT_FILENO, wanted ? on : off, sizeof on - 1) > 0)
        terminal.reports_mouse = wanted;
}

static void restore_screen(void)
{
    if (terminal.screen && !isendwin()) {
        report_mouse(false);
        endwin();
    }
}

int cs_terminal_close(void)
{
    restore_screen();
    if (terminal.screen)
        delscreen(terminal.screen);
    terminal.screen = NULL;
    if (terminal.input != stdin)
        fclose(terminal.input);
    unwatch_signals();
    /* Ctrl-C is one of the keys that quit. */
    return ending_signal == SIGINT ? 0 : ending_signal;
}

bool cs_tui_can_draw(void)
{
    int cause; /* without it, a failure would end the process */
    bool can = setupterm(NULL, STDOUT_FILENO, &cause) == OK && tigetstr("cup");
    if (cur_term)
        del_curterm(cur_term);
    return can;
}

int cs_terminal_open(bool colour, struct cs_error *error)
{
    terminal.input = isatty(STDIN_FILENO) ? stdin : fopen("/dev/tty", "re");
    if (!terminal.input)
        return cs_fail(error, "the dashboard has no terminal to read keys from; "
                              "--show-default prints a report");
    watch_signals();
    terminal.screen = newterm(NULL, stdout, terminal.input);
    if (!terminal.screen) {
        cs_terminal_close();
        return cs_fail(error, "the dashboard cannot set up the terminal; "
                              "--show-default prints a report");
    }
    atexit(restore_screen); /* running out of memory exits from anywhere */
    cs_theme_start(colour, terminal.attributes);
    cbreak();
    noecho();
    keypad(stdscr, TRUE);
    /* Curses would take only the start of a mouse report, and know the sequences of Home, End and
     * F10 by a VT220's names. Without these keys, the whole sequences reach read_key. */
    static const int misread[] = {KEY_MOUSE, KEY_FIND, KEY_SELECT, KEY_F(0)};
    for (size_t at = 0; at < CS_COUNT_OF(misread); at++)
        keyok(misread[at], FALSE);
    nodelay(stdscr, TRUE);
    set_escdelay(ESCAPE_DELAY_MS);
    curs_set(0);
    take_size();
    return 0;
}

void cs_terminal_leave(void)
{
    terminal.screen = NULL;
    setsid();
    int nowhere = open("/dev/null", O_RDWR);
    for (int fd = STDIN_FILENO; nowhere >= 0 && fd <= STDERR_FILENO; fd++)
        dup2(nowhere, fd);
    if (nowhere > STDERR_FILENO)
        close(nowhere);

    sigset_t none;
    sigemptyset(&none);
    for (size_t at = 0; at < CS_COUNT_OF(watched); at++)
        signal(watched[at], SIG_DFL);
    sigprocmask(SIG_SETMASK, &none, NULL);
}

/* Returns when the job is continued. The next paint takes the terminal back. */
static void stop_process(void)
{
    struct sigaction ours, stopping = {.sa_handler = SIG_DFL};
    sigset_t blocked;
    stop_wanted = false;
    restore_screen();
    sigaction(SIGTSTP, &stopping, &ours);
    sigprocmask(SIG_SETMASK, &terminal.former_mask, &blocked);
    raise(SIGTSTP);
    sigprocmask(SIG_SETMASK, &blocked, NULL);
    sigaction(SIGTSTP, &ours, NULL);
}

static enum cs_event answer_signals(void)
{
    if (stop_wanted && !ending_signal)
        stop_process();
    if (ending_signal)
        return CS_EVENT_END;
    if (size_may_differ)
        take_size();
    return CS_EVENT_REDRAW;
}

/* The next key, or ERR. It never gives the bytes of an escape sequence. */
static int read_key(void)
{
    for (int key; (key = getch()) != ERR;) {
        if (key == CS_ESCAPE) {
            /* Curses has already waited for what follows. */
            terminal.escape = (struct cs_escape){0};
            if (!cs_escape_starts(key = getch())) {
                if (key != ERR)
                    ungetch(key);
                return CS_ESCAPE;
            }
        } else if (!terminal.escape.length || cs_monotonic_seconds() > terminal.escape_deadline) {
            return key;
        }
        terminal.escape_deadline = cs_monotonic_seconds() + SEQUENCE_DELAY_SECONDS;
        if ((key = cs_escape_take(&terminal.escape, key)) != ERR)
            return key;
    }
    return ERR;
}

static enum cs_event event_of(int key)
{
    return key == KEY_MOUSE ? CS_EVENT_MOUSE : CS_EVENT_KEY;
}

struct cs_mouse cs_terminal_mouse(void)
{
    return terminal.escape.mouse;
}

enum cs_event cs_terminal_wait(int fd, int view_fd, double seconds, int *key)
{
    /* Curses may hold keys that it has already read, of which poll knows nothing. */
    if ((*key = read_key()) != ERR)
        return event_of(*key);

    struct pollfd fds[] = {{.fd = fileno(terminal.input), .events = POLLIN},
                           {.fd = fd, .events = POLLIN},
                           {.fd = view_fd, .events = POLLIN}};
    int64_t microseconds = (int64_t)(CS_MIN(seconds, (double)CS_DAY) * 1e6);
    struct timespec limit = {microseconds / 1000000, microseconds % 1000000 * 1000};
    if (ppoll(fds, CS_COUNT_OF(fds), &limit, &terminal.former_mask) < 0)
        return errno == EINTR ? answer_signals() : CS_EVENT_END;

    if (fds[0].revents & (POLLHUP | POLLERR | POLLNVAL))
        return CS_EVENT_END;
    if (fds[0].revents) {
        /* An orphaned job is told of input that it may never read. */
        errno = 0;
        if ((*key = read_key()) != ERR)
            return event_of(*key);
        if (errno == EIO)
            return CS_EVENT_END;
    }
    if (fds[2].revents)
        return CS_EVENT_VIEW_READABLE;
    return fds[1].revents ? CS_EVENT_READABLE : CS_EVENT_REDRAW;
}

struct cs_canvas cs_terminal_canvas(struct cs_arena *arena, const struct cs_glyphs *glyphs)
{
    return cs_canvas_new(arena, glyphs, (size_t)COLS, (size_t)LINES);
}

void cs_terminal_paint(const struct cs_canvas *canvas, bool mouse)
{
    erase();
    for (int y = 0; y < (int)canvas->height; y++) {
        const struct cs_canvas_row *row = &canvas->rows[y];
        move(y, 0);
        CS_EACH (span, row->line.spans) {
            attrset(terminal.attributes[span->role]);
            addstr(span->text);
        }
        if (row->highlighted)
            mvchgat(y, 0, (int)row->highlighted, A_REVERSE, 0, NULL);
    }
    refresh();
    report_mouse(mouse);
}

void cs_terminal_invalidate(void)
{
    clearok(curscr, TRUE);
}
