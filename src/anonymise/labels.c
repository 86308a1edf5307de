/* Decides what stays of a label, and makes up the words for the rest. */
#include "internal.h"

enum {
    SHORT_RUN = 2,     /* this many digits stay beside letters; this many letters may be initials */
    SHORT_NUMBER = 3,  /* digits that stay as a part of their own, as in mpi-128 */
    NUMERIC_NAME = 5,  /* a shorter one could be a figure, so it goes only from fields for names */
    LONGEST_NAME = 255 /* of a host or a queue */
};

static const char units[] =
    "b k m g t p e w kb mb gb tb pb kib mib gib tib kw mw gw tw mn mc gn gc n c z s h d ms am pm "
    "sec secs second seconds min mins minute minutes hr hrs hour hours day days week weeks";

struct cs_word {
    const char *run; /* folded */
    const char *text;
    size_t sight; /* how many other runs were met before it */
    bool keeps_order;
};

void cs_build(struct cs_arena *arena, struct cs_builder *builder, const char *bytes, size_t length)
{
    if (builder->capacity - builder->length <= length) {
        builder->capacity = 2 * (builder->length + length) + 1;
        char *larger = CS_NEW(arena, char, builder->capacity);
        builder->text = builder->length ? memcpy(larger, builder->text, builder->length) : larger;
    }
    memcpy(builder->text + builder->length, bytes, length);
    builder->text[builder->length += length] = '\0';
}

static bool is_upper(char c)
{
    return c >= 'A' && c <= 'Z';
}

/* Lasts until the next call. */
static char *folded(struct cs_renamer *renamer, const char *text, size_t length)
{
    renamer->folded.length = 0;
    cs_build(renamer->arena, &renamer->folded, text, length);
    for (char *at = renamer->folded.text; *at; at++)
        if (is_upper(*at))
            *at = (char)(*at + 'a' - 'A');
    return renamer->folded.text;
}

static bool has(const struct cs_map *set, const char *key)
{
    return cs_map_get(set, key) != NULL;
}

static void add(struct cs_renamer *renamer, struct cs_map *set, const char *key)
{
    if (!has(set, key))
        cs_map_mark(renamer->arena, set, cs_intern(renamer->arena, key));
}

size_t cs_label_length(const char *text, const char *end)
{
    size_t length = 0;
    for (const char *at = text; at < end && (cs_starts_label(*at) || *at == '-' || *at == '_');)
        if (cs_starts_label(*at++))
            length = (size_t)(at - text);
    return length;
}

/* Of the letters or the digits at `text`; 1 for anything else. */
static size_t run_length(const char *text, const char *end)
{
    const char *at = text + 1;
    while (at < end &&
           (cs_is_letter(*text) ? cs_is_letter(*at) : cs_is_digit(*text) && cs_is_digit(*at)))
        at++;
    return (size_t)(at - text);
}

/* Of the first word in a run such as QOSMaxJobs. */
static size_t hump_length(const char *run, const char *end)
{
    const char *at = run + 1;
    while (at < end &&
           !(is_upper(*at) && (!is_upper(at[-1]) || (at + 1 < end && !is_upper(at[1])))))
        at++;
    return (size_t)(at - run);
}

/* Folded, with one # for digits and ranges of them, up to any wildcard. Lasts as folded() does. */
static char *shape_of(struct cs_renamer *renamer, const char *text, size_t length,
                      size_t *most_digits)
{
    char *shape = folded(renamer, text, length), *to = shape;
    *most_digits = 0;
    for (const char *at = shape; *at && *at != '*' && *at != '?';) {
        size_t digits = cs_digits_at(at);
        if (!digits && *at != '[') {
            *to++ = *at++;
            continue;
        }
        *most_digits = CS_MAX(*most_digits, digits);
        at += digits ? digits : strcspn(at, "]") + 1;
        if (to == shape || to[-1] != '#')
            *to++ = '#';
    }
    *to = '\0';
    return shape;
}

static void add_starts(struct cs_renamer *renamer, struct cs_map *set, char *text)
{
    for (size_t length = strnlen(text, LONGEST_NAME); length; length--) {
        text[length] = '\0';
        add(renamer, set, text);
    }
}

static bool has_letter(const char *text)
{
    while (*text && !cs_is_letter(*text))
        text++;
    return *text;
}

static void add_host(struct cs_renamer *renamer, const char *label, size_t length)
{
    if (!has_letter(label))
        return;
    add(renamer, &renamer->hosts, folded(renamer, label, length));
    size_t digits;
    char *shape = shape_of(renamer, label, length, &digits);
    size_t *most = CS_MAP_ITEM(renamer->arena, &renamer->host_shapes,
                               cs_intern(renamer->arena, shape), size_t);
    *most = CS_MAX(*most, digits);
    if (!has(&renamer->host_starts, shape))
        add_starts(renamer, &renamer->host_starts, shape);
}

static void add_harmless(struct cs_renamer *renamer, const char *label, size_t length)
{
    const char *end = label + length;
    for (const char *part = label; part < end; part += strcspn(part, "-_") + 1)
        add(renamer, &renamer->harmless, folded(renamer, part, strcspn(part, "-_")));
    for (const char *run = label, *run_end; run < end; run = run_end) {
        run_end = run + run_length(run, end);
        if (!cs_is_letter(*run) || cs_is_digit(*run_end))
            continue;
        for (const char *hump = run; hump < run_end; hump += hump_length(hump, run_end))
            add(renamer, &renamer->harmless, folded(renamer, hump, hump_length(hump, run_end)));
    }
}

static const char *terminated(struct cs_renamer *renamer, const char *label, size_t length)
{
    renamer->label.length = 0;
    cs_build(renamer->arena, &renamer->label, label, length);
    return renamer->label.text;
}

static void add_label(struct cs_renamer *renamer, enum cs_name_kind kind, const char *label,
                      size_t length)
{
    switch (kind) {
    case CS_NAME_OF_PERSON:
        add(renamer, &renamer->names, label);
        add(renamer, &renamer->names_folded, folded(renamer, label, length));
        break;
    case CS_NAME_OF_JOB:
        add(renamer, &renamer->job_names, label);
        break;
    case CS_NAME_OF_HOST:
        add_host(renamer, label, length);
        break;
    case CS_NAME_OF_FACILITY:
        if (has(&renamer->facilities, label))
            break;
        add(renamer, &renamer->facilities, label);
        add_starts(renamer, &renamer->facility_starts, folded(renamer, label, length));
        for (const char *run = label, *end = label + length; run < end; run += length)
            if (has(&renamer->harmless, folded(renamer, run, length = run_length(run, end))))
                add_starts(renamer, &renamer->harmless_starts, folded(renamer, run, length));
        break;
    case CS_NAME_OF_SCHEDULER:
        add(renamer, &renamer->own_names, label);
        break;
    case CS_NAME_RESERVED:
        if (has(&renamer->reserved, label) || !has_letter(label))
            break;
        add(renamer, &renamer->reserved, label);
        add(renamer, &renamer->reserved_folded, folded(renamer, label, length));
        add_harmless(renamer, label, length);
        break;
    case CS_NAME_HARMLESS:
        add_harmless(renamer, label, length);
        break;
    }
}

void cs_renamer_add(struct cs_renamer *renamer, enum cs_name_kind kind, const char *text)
{
    for (const char *end = text ? strchr(text, '\0') : NULL; text && text < end;) {
        size_t length = cs_starts_label(*text) ? cs_label_length(text, end) : 0;
        if (length)
            add_label(renamer, kind, terminated(renamer, text, length), length);
        text += length ? length : 1;
    }
}

void cs_renamer_add_stem(struct cs_renamer *renamer, const char *run, size_t length)
{
    const char *stem = folded(renamer, run, length);
    add(renamer, &renamer->stems, stem);
    if (has(&renamer->harmless_starts, stem)) /* ser* must go on matching serial */
        add(renamer, &renamer->harmless, stem);
}

/* In the case of the run, so that names which differ only in case still do. */
static void put_word(struct cs_renamer *renamer, struct cs_builder *out, const char *run,
                     size_t length)
{
    const char *key = folded(renamer, run, length);
    struct cs_word *word = cs_map_get(&renamer->words, key);
    if (!word) {
        key = cs_intern(renamer->arena, key);
        word = CS_MAP_ITEM(renamer->arena, &renamer->words, key, struct cs_word);
        *word = (struct cs_word){.run = key, .text = "qq", .sight = renamer->runs.count};
        *CS_PUSH(renamer->arena, renamer->runs) = word;
    }
    word->keeps_order |= renamer->is_in_name;
    size_t capitals = 0, start = out->length;
    for (size_t i = 0; i < length; i++)
        capitals += is_upper(run[i]);
    cs_build(renamer->arena, out, word->text, strlen(word->text));
    for (size_t i = 0; start + i < out->length; i++)
        if (capitals == length || (i == 0 ? is_upper(*run) : i == 1 && capitals > is_upper(*run)))
            out->text[start + i] = (char)(out->text[start + i] - 'a' + 'A');
}

static bool is_harmless(struct cs_renamer *renamer, const char *run, size_t length)
{
    return has(&renamer->harmless, folded(renamer, run, length));
}

/* A run is cut where a pattern's wildcard would start, so that the pattern still matches it. */
static void put_cut_word(struct cs_renamer *renamer, struct cs_builder *out, const char *run,
                         size_t length, bool keeps_harmless)
{
    size_t done = 0;
    for (size_t cut = 1; renamer->stems.count && cut < CS_MIN(length, (size_t)LONGEST_NAME);
         cut++) {
        if (!has(&renamer->stems, folded(renamer, run, cut)))
            continue;
        if (keeps_harmless && !done && is_harmless(renamer, run, cut))
            cs_build(renamer->arena, out, run, cut);
        else
            put_word(renamer, out, run + done, cut - done);
        done = cut;
    }
    put_word(renamer, out, run + done, length - done);
}

/* Digits stay, for the sake of ranges. */
void cs_put_host_pattern(struct cs_renamer *renamer, struct cs_builder *out, const char *pattern,
                         size_t length)
{
    for (const char *end = pattern + length; pattern < end; pattern += length) {
        length = run_length(pattern, end);
        if (cs_is_letter(*pattern))
            put_cut_word(renamer, out, pattern, length, false);
        else
            cs_build(renamer->arena, out, pattern, length);
    }
}

static void put_name(struct cs_renamer *renamer, struct cs_builder *out, const char *label,
                     size_t length)
{
    if (cs_is_digit(*label)) /* a scheduler may refuse such a name */
        cs_build(renamer->arena, out, "0", 1);
    for (const char *end = label + length; label < end; label += length) {
        length = run_length(label, end);
        if (cs_starts_label(*label))
            put_word(renamer, out, label, length);
        else
            cs_build(renamer->arena, out, label, length);
    }
}

static bool is_unit(struct cs_renamer *renamer, const char *run, size_t length)
{
    return cs_is_one_of(folded(renamer, run, length), units);
}

/* Such as 16G, 1d12h or 2026-12-25T19. */
static bool is_quantity(struct cs_renamer *renamer, const char *label, size_t length)
{
    for (const char *at = label, *end = label + length; at < end; at += length) {
        length = run_length(at, end);
        if (cs_is_letter(*at) &&
            (at == label || !cs_is_digit(at[-1]) || !is_unit(renamer, at, length)))
            return false;
    }
    return true;
}

/* A key that a later release adds, such as AcctGatherNew, keeps the words that are known. */
static bool put_humps(struct cs_renamer *renamer, struct cs_builder *out, const char *run,
                      size_t length)
{
    const char *end = run + length;
    size_t first = hump_length(run, end);
    if (first == length || !is_harmless(renamer, run, first))
        return false;
    for (; run < end; run += length) {
        length = hump_length(run, end);
        if (is_harmless(renamer, run, length))
            cs_build(renamer->arena, out, run, length);
        else
            put_word(renamer, out, run, length);
    }
    return true;
}

/* What lies between two of - and _ in a label that is no known name. */
static void put_part(struct cs_renamer *renamer, struct cs_builder *out, const char *part,
                     size_t length, bool is_facility)
{
    const char *end = part + length;
    if (cs_digits_at(part) >= length
            ? length <= SHORT_NUMBER
            : is_harmless(renamer, part, length) || is_quantity(renamer, part, length)) {
        cs_build(renamer->arena, out, part, length);
        return;
    }
    for (const char *run = part; run < end; run += length) {
        length = run_length(run, end);
        bool is_alone = run == part && run + length == end;
        if (cs_is_digit(*run) ? length <= SHORT_RUN
                              : length > SHORT_RUN && is_harmless(renamer, run, length))
            cs_build(renamer->arena, out, run, length);
        else if (is_facility && cs_is_letter(*run))
            put_cut_word(renamer, out, run, length, true);
        else if (cs_is_digit(*run) || (!is_alone && length <= SHORT_RUN) ||
                 !put_humps(renamer, out, run, length))
            put_word(renamer, out, run, length);
    }
}

static void put_parts(struct cs_renamer *renamer, struct cs_builder *out, const char *label,
                      bool is_facility)
{
    while (*label) {
        size_t length = strcspn(label, "-_");
        if (length)
            put_part(renamer, out, label, length, is_facility);
        else
            cs_build(renamer->arena, out, label, length = 1);
        label += length;
    }
}

static bool has_host_shape(struct cs_renamer *renamer, const char *text, size_t length)
{
    size_t digits;
    const size_t *most =
        cs_map_get(&renamer->host_shapes, shape_of(renamer, text, length, &digits));
    return most && digits <= *most;
}

bool cs_is_host_pattern(struct cs_renamer *renamer, const char *pattern, size_t length, char lead)
{
    size_t plain = 0, digits;
    while (plain < length && !strchr("*?", pattern[plain]))
        plain++;
    if (plain == length)
        return has_host_shape(renamer, pattern, length);
    /* Where gpu* could mean queues as well, hosts follow an @ or are a resource's value. */
    if (lead != '@' && lead != '=' &&
        has(&renamer->facility_starts, folded(renamer, pattern, plain)))
        return false;
    return has(&renamer->host_starts, shape_of(renamer, pattern, length, &digits));
}

static bool is_known_name(struct cs_renamer *renamer, const char *label, size_t length)
{
    if (!has_letter(label))
        return length >= NUMERIC_NAME && has(&renamer->names, label);
    if (has(&renamer->names, label))
        return length >= NUMERIC_NAME || !is_quantity(renamer, label, length);
    /* A parser may ignore the case of its words. */
    if (is_quantity(renamer, label, length) ||
        has(&renamer->reserved_folded, folded(renamer, label, length)))
        return false;
    if (has(&renamer->names_folded, folded(renamer, label, length)))
        return true;
    /* A job may be called what a queue is, or what the scheduler calls a reason. */
    size_t first = hump_length(label, label + run_length(label, label + length));
    return has(&renamer->job_names, label) && !has(&renamer->facilities, label) &&
           !(is_upper(*label) && is_harmless(renamer, label, first));
}

static void put_label(struct cs_renamer *renamer, struct cs_builder *out, const char *label,
                      size_t length, enum cs_place place)
{
    bool is_reserved = has(&renamer->reserved, label) || (length == 1 && !(*label & 0x80));
    bool is_host = has(&renamer->hosts, folded(renamer, label, length));
    renamer->is_in_name = is_host || has(&renamer->facilities, label) ||
                          has(&renamer->names_folded, folded(renamer, label, length));
    /* a100 may be one of a[001-200], and then cannot stay as a kind of GPU. */
    is_host = is_host && (!is_reserved || strpbrk(label, CS_DIGITS));
    if (!is_host &&
        (place == CS_IN_FREE_TEXT || (!is_reserved && is_known_name(renamer, label, length))))
        put_name(renamer, out, label, length);
    else if (!is_host && (is_reserved || is_quantity(renamer, label, length)))
        cs_build(renamer->arena, out, label, length);
    else if (is_host || has_host_shape(renamer, label, length))
        cs_put_host_pattern(renamer, out, label, length);
    else
        put_parts(renamer, out, label,
                  place == CS_BEFORE_WILDCARD || has(&renamer->facilities, label));
}

/* A host must be called the same in every field, and a single character is syntax, as in N/A. */
static enum cs_place place_in_name_field(struct cs_renamer *renamer, const char *label,
                                         size_t length)
{
    return length == 1 || has(&renamer->own_names, label) ||
                   has(&renamer->hosts, folded(renamer, label, length))
               ? CS_IN_OUTPUT
               : CS_IN_FREE_TEXT;
}

const char *cs_rename_label(struct cs_renamer *renamer, const char *label, size_t length,
                            enum cs_place place)
{
    label = terminated(renamer, label, length);
    if (place == CS_IN_NAME_FIELD)
        place = place_in_name_field(renamer, label, length);
    /* Most labels are figures, and most figures occur once. */
    if (place != CS_IN_FREE_TEXT && !has_letter(label) && !is_known_name(renamer, label, length))
        return label;
    const char *known = cs_map_get(&renamer->known[place], label);
    if (known)
        return known;
    struct cs_builder out = {0};
    put_label(renamer, &out, label, length, place);
    renamer->is_in_name = false;
    cs_map_put(renamer->arena, &renamer->known[place], cs_intern(renamer->arena, label), out.text);
    return out.text;
}

/* Only names keep their order. Were a word that anybody can guess, such as the bin of a path,
 * sorted among them, it would give away their first letters. */
static int compare_runs(const void *first, const void *second)
{
    const struct cs_word *a = *(struct cs_word *const *)first,
                         *b = *(struct cs_word *const *)second;
    if (a->keeps_order != b->keeps_order)
        return a->keeps_order ? -1 : 1;
    return a->keeps_order ? cs_natural_compare(a->run, b->run)
                          : (a->sight > b->sight) - (a->sight < b->sight);
}

/* A word is a q and then vowels and consonants by turns. It follows from its run's rank alone, and
 * all have one length. */
void cs_renamer_settle(struct cs_renamer *renamer)
{
    static const char *const letters[] = {"bdfghkmnprstz", "aeiou"};
    size_t length = 1, room = 1;
    for (; length < 4 || room < renamer->runs.count; length++)
        room *= strlen(letters[length % 2]);
    CS_SORT(renamer->runs, compare_runs);
    for (size_t rank = 0; rank < renamer->runs.count; rank++) {
        char *text = CS_NEW(renamer->arena, char, length + 1);
        *text = 'q';
        for (size_t at = length - 1, rest = rank * (room / renamer->runs.count); at; at--) {
            text[at] = letters[at % 2][rest % strlen(letters[at % 2])];
            rest /= strlen(letters[at % 2]);
        }
        renamer->runs.at[rank]->text = text;
    }
    memset(renamer->known, 0, sizeof renamer->known);
}
