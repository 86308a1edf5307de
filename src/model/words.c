#include "clusterstat/model/words.h"

#include <ctype.h>
#include <string.h>
#include <strings.h>

static const struct noun {
    const char *mark;
    const char *(*of)(const struct cs_snapshot *snapshot);
    const char *known[2]; /* the plain word first */
} nouns[] = {
    {"{queue}", cs_queue_noun, {"queue", "partition"}},
    {"{core}", cs_core_noun, {"core", "CPU"}},
    {"{slot}", cs_slot_noun, {"slot", "CPU"}},
};

static const struct noun *noun_at(const char *text)
{
    for (size_t i = 0; *text == '{' && i < CS_COUNT_OF(nouns); i++)
        if (strncasecmp(text, nouns[i].mark, strlen(nouns[i].mark)) == 0)
            return &nouns[i];
    return NULL;
}

const char *cs_worded(struct cs_arena *arena, const struct cs_snapshot *snapshot, const char *text)
{
    const char *mark = strchr(text, '{');
    const struct noun *noun = mark ? noun_at(mark) : NULL;
    if (!noun)
        return text;
    char *word = cs_format(arena, "%s", snapshot ? noun->of(snapshot) : noun->known[0]);
    for (size_t i = 0; word[i]; i++)
        if (isupper((unsigned char)mark[i ? 2 : 1]) && word[i] >= 'a' && word[i] <= 'z')
            word[i] = (char)(word[i] - 'a' + 'A');
    return cs_format(arena, "%.*s%s%s", (int)(mark - text), text, word,
                     cs_worded(arena, snapshot, mark + strlen(noun->mark)));
}

bool cs_is_wording_of(const char *typed, const char *text)
{
    size_t length = strcspn(text, "{");
    const struct noun *noun = noun_at(text + length);
    if (!noun)
        return strcasecmp(typed, text) == 0;
    if (strncasecmp(typed, text, length) != 0)
        return false;
    for (size_t i = 0; i < CS_COUNT_OF(noun->known); i++) {
        const char *word = noun->known[i];
        if (strncasecmp(typed + length, word, strlen(word)) == 0 &&
            cs_is_wording_of(typed + length + strlen(word), text + length + strlen(noun->mark)))
            return true;
    }
    return false;
}
