/* Mutations that know words, lines and extreme numbers. One execution parses a whole cluster, so
 * few can be spent on inputs that the first check refuses. The caller seeds random(). */
#include <ctype.h>
#include <stdlib.h>
#include <string.h>

#include "fuzz.h"

struct text {
    uint8_t *at;
    size_t size, room;
};

struct span {
    size_t from, to;
};

static size_t below(size_t bound)
{
    return bound ? (size_t)random() % bound : 0;
}

static int is_in_word(int byte)
{
    return isalnum(byte) || byte == '_';
}

static int is_in_line(int byte)
{
    return byte != '\n';
}

/* The run of such bytes at a random place, or the next one. */
static struct span pick(const struct text *text, int (*belongs)(int))
{
    size_t from = below(text->size);
    while (from < text->size && !belongs(text->at[from]))
        from++;
    size_t to = from;
    while (from && belongs(text->at[from - 1]))
        from--;
    while (to < text->size && belongs(text->at[to]))
        to++;
    return (struct span){from, to};
}

static void replace(struct text *text, struct span old, const void *bytes, size_t length)
{
    size_t size = text->size - (old.to - old.from) + length;
    if (size > text->room)
        return;
    void *copy = memcpy(cs_realloc(NULL, length, 1), bytes, length);
    memmove(text->at + old.from + length, text->at + old.to, text->size - old.to);
    memcpy(text->at + old.from, copy, length);
    free(copy);
    text->size = size;
}

/* Round the model's bounds (units.h), also in KiB and MiB. */
static const char *const extremes[] = {"0",
                                       "1",
                                       "2",
                                       "-1",
                                       "",
                                       "0.001",
                                       "1e300",
                                       "nan",
                                       "1073741824",
                                       "2147483647",
                                       "4294967295",
                                       "253402300799",
                                       "1099511627776",
                                       "1125899906842624",
                                       "1152921504606846976",
                                       "9223372036854775807"};

/* Every number that follows the same few bytes as one of them: it takes many to overflow a sum. */
static void replace_field(struct text *text, const char *number)
{
    uint8_t key[6];
    size_t from = pick(text, isdigit).from;
    if (from < sizeof key)
        return;
    memcpy(key, text->at + from - sizeof key, sizeof key);
    from = 0;
    for (const uint8_t *at; (at = memmem(text->at + from, text->size - from, key, sizeof key));) {
        size_t to = from = (size_t)(at - text->at) + sizeof key;
        while (to < text->size && isdigit(text->at[to]))
            to++;
        if (to > from)
            replace(text, (struct span){from, to}, number, strlen(number));
    }
}

static void mutate_once(struct text *text)
{
    struct span word = pick(text, is_in_word), other = pick(text, is_in_word);
    struct span line = pick(text, is_in_line), place = pick(text, is_in_line);
    const char *number = extremes[below(CS_COUNT_OF(extremes))];
    uint8_t piece[96];
    size_t length = CS_MIN(word.to - word.from, sizeof piece);
    line.to += line.to < text->size;
    switch (below(8)) {
    case 0:
        replace_field(text, number);
        break;
    case 1:
        replace(text, pick(text, isdigit), number, strlen(number));
        break;
    case 2:
        replace(text, word, text->at + other.from, other.to - other.from);
        break;
    case 3: /* which puts a word of the dictionary in its place, among other things */
        memcpy(piece, text->at + word.from, length);
        replace(text, word, piece, LLVMFuzzerMutate(piece, below(2) * length, sizeof piece));
        break;
    case 4:
        replace(text, below(2) ? word : line, "", 0);
        break;
    case 5:
        replace(text, (struct span){place.from, place.from}, text->at + line.from,
                line.to - line.from);
        break;
    default:
        text->size = LLVMFuzzerMutate(text->at, text->size, text->room);
    }
}

size_t fuzz_mutate_text(uint8_t *data, size_t size, size_t room)
{
    struct text text = {data, size, room};
    for (size_t count = 1 + below(2 + size / 4096); count; count--)
        mutate_once(&text);
    return text.size;
}

/* In place, since an image of another length is only cut short. */
size_t fuzz_mutate_image(uint8_t *data, size_t size)
{
    static const int64_t words[] = {
        0, 1, 2, 3, CS_UNKNOWN, CS_MAX_COUNT, CS_MAX_TIME, CS_MAX_SIZE, CS_UNLIMITED};
    const size_t word = sizeof *words;
    if (size < word || !below(32))
        return LLVMFuzzerMutate(data, size, CS_MAX(size, 1));
    for (size_t count = 1 + below(3); count; count--) {
        uint8_t *at = data + below(size / word) * word;
        int64_t old, new = words[below(CS_COUNT_OF(words))];
        memcpy(&old, at, word);
        if (!below(4))
            LLVMFuzzerMutate(at, word, word);
        else if (old && !below(3))
            memset(at, 0, word); /* a text that is absent, or a divisor */
        else if (old < CS_KIB || below(2))
            memcpy(at, &new, word);
        else /* a size or a time, in all records that have it */
            for (at = data; at + word <= data + size; at += word)
                if (memcmp(at, &old, word) == 0)
                    memcpy(at, &new, word);
    }
    return size;
}
