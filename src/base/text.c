#include "clusterstat/base/text.h"

#include <limits.h>
#include <string.h>

enum {
    LONGEST_COMPARED = 48
};

bool cs_starts_with(const char *text, const char *prefix)
{
    for (; text && *prefix && *text == *prefix; text++)
        prefix++;
    return text && !*prefix;
}

static bool is_digit(char c)
{
    return c >= '0' && c <= '9';
}

/* Compares the runs of digits at *a and *b by value, and moves past them if they are equal. */
static int compare_numbers(const char **a, const char **b)
{
    const char *x = *a, *y = *b;
    while (*x == '0')
        x++;
    while (*y == '0')
        y++;
    int order = 0;
    for (; is_digit(*x) && is_digit(*y); x++, y++)
        if (!order)
            order = *x - *y;
    if (is_digit(*x) || is_digit(*y))
        return is_digit(*x) ? 1 : -1;
    *a = x;
    *b = y;
    return order;
}

int cs_natural_compare(const char *a, const char *b)
{
    if (a == b)
        return 0;
    if (!a || !b)
        return a ? -1 : 1;
    const char *x = a, *y = b;
    while (*x || *y) {
        int order = is_digit(*x) && is_digit(*y) ? compare_numbers(&x, &y)
                                                 : (unsigned char)*x++ - (unsigned char)*y++;
        if (order)
            return order;
    }
    return strcmp(a, b); /* n01 and n1 are not the same name */
}

/* A number becomes '0', its length and its digits, without leading zeros. */
void cs_natural_key(const char *text, unsigned char *key, size_t size)
{
    memset(key, 0, size);
    for (size_t at = 0; *text && at < size;) {
        if (!is_digit(*text)) {
            key[at++] = (unsigned char)*text++;
            continue;
        }
        while (*text == '0')
            text++;
        size_t digits = 0;
        while (digits < UCHAR_MAX && is_digit(text[digits]))
            digits++;
        key[at++] = '0';
        if (at < size)
            key[at++] = (unsigned char)digits;
        if (digits == UCHAR_MAX)
            return; /* it may be longer still, so its digits tell nothing */
        for (; digits > 0 && at < size; digits--)
            key[at++] = (unsigned char)*text++;
    }
}

static bool is_space(char c)
{
    return c == ' ' || c == '\t' || c == '\r' || c == '\n';
}

char *cs_trim(char *text)
{
    while (is_space(*text))
        text++;
    size_t length = strlen(text);
    while (length && is_space(text[length - 1]))
        text[--length] = '\0';
    return text;
}

char *cs_next_line(char **cursor)
{
    char *line = *cursor;
    if (!line || !*line)
        return NULL;
    char *end = strchrnul(line, '\n');
    *cursor = *end ? end + 1 : end;
    if (end > line && end[-1] == '\r')
        end--;
    *end = '\0';
    return line;
}

char *cs_next_word(char **cursor)
{
    char *word = *cursor;
    while (*word == ' ' || *word == '\t')
        word++;
    char *end = word;
    while ((unsigned char)*end > ' ' || (*end && *end != ' ' && *end != '\t'))
        end++;
    *cursor = *end ? end + 1 : end;
    *end = '\0';
    return *word ? word : NULL;
}

static const char *shell_word(struct cs_arena *arena, const char *word)
{
    static const char plain[] =
        "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-+=:,./@%";
    /* zsh expands a word that starts with '='. */
    if (*word && *word != '=' && !word[strspn(word, plain)])
        return word;
    char *quoted = cs_alloc(arena, 4 * strlen(word) + 3, 1);
    char *end = quoted;
    *end++ = '\'';
    for (; *word; word++)
        if (*word == '\'')
            end = stpcpy(end, "'\\''");
        else
            *end++ = *word;
    *end = '\'';
    return quoted;
}

const char *cs_shell_command(struct cs_arena *arena, struct cs_names arguments)
{
    struct cs_names words = {0};
    CS_EACH (argument, arguments)
        cs_names_add(arena, &words, shell_word(arena, *argument));
    return cs_names_join(arena, words, " ");
}

const char *cs_counted(struct cs_arena *arena, long long count, const char *noun)
{
    return cs_format(arena, "%lld %s%s", count, noun, count == 1 ? "" : "s");
}

/* The edits between two short words, a swap of neighbours counting as one. */
static size_t edit_distance(const char *a, size_t a_length, const char *b, size_t b_length)
{
    size_t cost[LONGEST_COMPARED + 1][LONGEST_COMPARED + 1];
    for (size_t i = 0; i <= a_length; i++)
        for (size_t j = 0; j <= b_length; j++) {
            if (!i || !j) {
                cost[i][j] = i + j;
                continue;
            }
            cost[i][j] = CS_MIN(CS_MIN(cost[i - 1][j], cost[i][j - 1]) + 1,
                                cost[i - 1][j - 1] + ((a[i - 1] | 0x20) != (b[j - 1] | 0x20)));
            if (i > 1 && j > 1 && a[i - 1] == b[j - 2] && a[i - 2] == b[j - 1])
                cost[i][j] = CS_MIN(cost[i][j], cost[i - 2][j - 2] + 1);
        }
    return cost[a_length][b_length];
}

const char *cs_nearest_name(struct cs_names known, const char *name)
{
    size_t length = strnlen(name, LONGEST_COMPARED), best = length / 3 + 2, fewest_edits = 0;
    const char *nearest = NULL;
    CS_EACH (each, known) {
        size_t edits = edit_distance(name, length, *each, strnlen(*each, LONGEST_COMPARED));
        size_t distance = length > 2 && strstr(*each, name) ? CS_MIN(edits, 2) : edits;
        if (distance < best || (distance == best && edits < fewest_edits)) {
            best = distance;
            fewest_edits = edits;
            nearest = *each;
        }
    }
    return nearest;
}

const char *cs_suggestion(struct cs_arena *arena, const char *noun, struct cs_names known,
                          const char *name)
{
    const size_t most_listed = 30;
    if (!known.count)
        return cs_format(arena, "there are no %ss", noun);
    const char *nearest = cs_nearest_name(known, name);
    struct cs_names listed = {known.at, CS_MIN(known.count, most_listed)};
    size_t more = known.count - listed.count;
    return cs_format(arena, "%s %ss are %s%s",
                     nearest ? cs_format(arena, "did you mean %s? The", nearest) : "the", noun,
                     cs_names_join(arena, listed, ", "),
                     more ? cs_format(arena, " and %zu more", more) : "");
}

bool cs_is_typographic_dash(const char *at)
{
    return (cs_starts_with(at, "\xe2\x80") && (unsigned char)at[2] >= 0x90 &&
            (unsigned char)at[2] <= 0x95) ||
           cs_starts_with(at, "\xe2\x88\x92");
}
