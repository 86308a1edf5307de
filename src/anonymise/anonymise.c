/* Renames a whole capture, with its question and its settings. */
#include <inttypes.h>

#include "internal.h"

/* A query, with its texts marked. */
struct answer {
    const struct cs_index_entry *entry;
    struct cs_marked out, err;
    struct cs_marked command; /* without a text where no replay needs it */
};

struct work {
    struct cs_renamer renamer;
    const struct cs_original *original;
    const struct cs_backend *backend; /* NULL where none answered */
    const struct cs_privacy *privacy;
    CS_LIST(struct answer) answers;
    CS_LIST(struct cs_marked) question;
    struct cs_marked script;
};

static const struct cs_backend *backend_of(const struct cs_recording *recording)
{
    struct cs_error unused;
    struct cs_source *source = cs_source_replay_recording(recording);
    const struct cs_backend *backend = cs_backend_detect(source, &unused);
    cs_source_free(source);
    const char *named = recording->index.scheduler;
    return backend || !named ? backend : cs_backend_find(named);
}

static void add_words(struct work *work)
{
    struct cs_renamer *renamer = &work->renamer;
    cs_renamer_add(renamer, CS_NAME_RESERVED, cs_common_words);
    cs_renamer_add(renamer, CS_NAME_RESERVED, work->privacy->words);
    cs_renamer_add(renamer, CS_NAME_OF_SCHEDULER, "root all"); /* as in --user all */
    cs_renamer_add(renamer, CS_NAME_OF_SCHEDULER, work->privacy->own_names);
    cs_renamer_add(renamer, CS_NAME_HARMLESS, cs_common_other_words);
    cs_renamer_add(renamer, CS_NAME_HARMLESS, work->privacy->other_words);
    cs_renamer_add_phrase(renamer, "/dev/null");
    cs_renamer_add_phrase(renamer,
                          cs_format(renamer->arena, "~%s", work->original->recording->index.token));
    for (const char *const *phrase = work->privacy->phrases; phrase && *phrase; phrase++)
        cs_renamer_add_phrase(renamer, *phrase);
}

/* The one of these stems that the query's name starts with, or NULL. */
static const char *stem_of(struct cs_arena *arena, const char *query, const char *stems)
{
    struct cs_names list = cs_names_split(arena, stems, " ");
    CS_EACH (stem, list)
        if (cs_starts_with(query, *stem))
            return *stem;
    return NULL;
}

/* A name that the program did not make could hold anything, and no replay would ask for it. Other
 * schedulers' probes would keep none of their words. */
static bool is_needed(const struct work *work, const char *query)
{
    if (query[strspn(query, "abcdefghijklmnopqrstuvwxyz.-" CS_DIGITS)])
        return false;
    for (size_t i = 0; cs_backend_at(i); i++)
        if (cs_after(cs_after(query, cs_backend_at(i)->name), "."))
            return !work->backend || work->backend == cs_backend_at(i);
    return false;
}

static struct cs_marked marked_answer(struct work *work, const char *query, const char *text)
{
    struct cs_marked out = cs_marked_copy(work->renamer.arena, text, CS_MARK_NONE);
    if (work->privacy->unwrap)
        work->privacy->unwrap(query, out.text);
    if (work->privacy->mark)
        work->privacy->mark(query, work->original->recording->index.token, out);
    cs_renamer_learn(&work->renamer, out);
    return out;
}

static struct cs_marked marked_options(struct work *work, const char *text)
{
    struct cs_marked out = cs_mark_options(&work->renamer, work->privacy, text, "");
    cs_renamer_learn(&work->renamer, out);
    return out;
}

static void read_answers(struct work *work)
{
    struct cs_arena *arena = work->renamer.arena;
    CS_EACH (each, work->original->recording->index.entries) {
        const struct cs_index_entry *entry = *each;
        if (!is_needed(work, entry->name))
            continue;
        struct answer *answer = CS_PUSH(arena, work->answers);
        answer->entry = entry;
        answer->out = marked_answer(work, entry->name, entry->out);
        answer->err = cs_marked_copy(arena, entry->err, CS_MARK_NONE);
        if (cs_equal(entry->name + strcspn(entry->name, "."), ".version"))
            cs_mark_release(answer->err, answer->err.text);
        if (entry->command && (strstr(entry->name, CS_DRY_RUN_QUERY) ||
                               stem_of(arena, entry->name, work->privacy->hashed_queries)))
            answer->command = marked_options(work, entry->command);
    }
}

static void read_question(struct work *work)
{
    struct cs_arena *arena = work->renamer.arena;
    const struct cs_original *original = work->original;
    const char *last = "";
    CS_EACH (word, original->question) {
        struct cs_marked marked = cs_mark_options(&work->renamer, work->privacy, *word, last);
        const char *option = cs_before(arena, *word, "=");
        if (*option == '-' && cs_is_one_of(option, original->own_words))
            cs_mark(marked, marked.text, marked.text + strlen(option), CS_MARK_SYNTAX);
        cs_renamer_learn(&work->renamer, marked);
        *CS_PUSH(arena, work->question) = marked;
        last = *word;
    }
    if (original->script)
        work->script =
            marked_options(work, cs_directives_only(arena, work->backend, original->script));
}

/* A hash of a name could be undone by trying names. */
static const char *query_name(struct work *work, const char *name, const char *command)
{
    struct cs_renamer *renamer = &work->renamer;
    struct cs_arena *arena = renamer->arena;
    const char *stem = stem_of(arena, name, work->privacy->id_queries);
    if (stem)
        return cs_format(
            arena, "%s%s", stem,
            cs_rename(renamer, arena, cs_marked_copy(arena, name + strlen(stem), CS_MARK_ID)));
    if (!(stem = stem_of(arena, name, work->privacy->hashed_queries)))
        return name;
    struct cs_names words = cs_names_split(arena, command, " '");
    const char *subject =
        words.count ? words.at[words.count - 1]
                    : cs_rename_person(renamer, work->original->recording->index.caller.name);
    return cs_format(arena, "%s%016" PRIx64, stem, cs_hash(subject, strlen(subject)));
}

static void write_index(struct work *work, struct cs_arena *arena, struct cs_index *index)
{
    struct cs_renamer *renamer = &work->renamer;
    const struct cs_index *old = &work->original->recording->index;
    *index = (struct cs_index){.scheduler = work->backend ? work->backend->name : NULL,
                               .token = old->token,
                               .clock = old->clock,
                               .zone = old->zone,
                               .caller.groups_known = old->caller.groups_known};
    /* A zone's name is a city's, or a path. */
    if (old->zone.rule || old->zone.has_offset)
        index->zone.name = NULL;
    index->caller.name = cs_copy(arena, cs_rename_person(renamer, old->caller.name));
    CS_EACH (group, old->caller.groups)
        cs_names_add(arena, &index->caller.groups,
                     cs_copy(arena, cs_rename_person(renamer, *group)));
    CS_EACH (answer, work->answers) {
        const char *command =
            answer->command.text ? cs_rename(renamer, arena, answer->command) : NULL;
        const char *name = query_name(work, answer->entry->name, command);
        if (cs_map_get(&index->entries_by_name, name))
            continue;
        struct cs_index_entry *entry = cs_index_add(arena, index, name);
        entry->command = command;
        entry->outcome = answer->entry->outcome;
        entry->status = answer->entry->status;
        entry->seconds = answer->entry->seconds;
        entry->err = cs_rename(renamer, arena, answer->err);
        entry->out = cs_rename(renamer, arena, answer->out);
    }
}

static struct cs_anonymised write_all(struct work *work, struct cs_arena *arena)
{
    struct cs_renamer *renamer = &work->renamer;
    struct cs_anonymised result = {.recording.arena = arena};
    write_index(work, arena, &result.recording.index);
    result.settings = cs_copy(arena, cs_rename_settings(renamer, work->original->settings));
    if (work->script.text) {
        const char *script = cs_rename(renamer, arena, work->script);
        result.script =
            cs_after(script, "#!\n") ? cs_format(arena, "#!/bin/sh%s", script + 2) : script;
    }
    CS_EACH (word, work->question)
        cs_names_add(arena, &result.question, cs_rename(renamer, arena, *word));
    return result;
}

static struct cs_names survivors_in(struct work *work, struct cs_arena *arena,
                                    const struct cs_anonymised *result)
{
    struct cs_renamer *renamer = &work->renamer;
    const struct cs_index *index = &result->recording.index;
    struct cs_names found = {0}, survivors = {0};
    CS_EACH (entry, index->entries) {
        cs_find_survivors(renamer, (*entry)->command, &found);
        cs_find_survivors(renamer, (*entry)->out, &found);
        cs_find_survivors(renamer, (*entry)->err, &found);
    }
    cs_find_survivors(renamer, index->caller.name, &found);
    cs_find_survivors(renamer, cs_names_join(renamer->arena, index->caller.groups, " "), &found);
    cs_find_survivors(renamer, cs_names_join(renamer->arena, result->question, " "), &found);
    cs_find_survivors(renamer, result->script, &found);
    CS_EACH (name, found)
        cs_names_add(arena, &survivors, cs_copy(arena, *name));
    cs_names_sort(survivors);
    return survivors;
}

struct cs_anonymised cs_anonymise(struct cs_arena *arena, const struct cs_original *original)
{
    static const struct cs_privacy none;
    struct work work = {.renamer.arena = cs_arena_new(),
                        .original = original,
                        .backend = backend_of(original->recording)};
    work.privacy = work.backend ? work.backend->privacy : &none;
    add_words(&work);
    cs_add_known_names(&work.renamer, work.backend, original);
    read_answers(&work);
    read_question(&work);

    struct cs_arena *draft = cs_arena_new();
    write_all(&work, draft);
    cs_arena_free(draft);
    cs_renamer_settle(&work.renamer);
    struct cs_anonymised result = write_all(&work, arena);
    result.survivors = survivors_in(&work, arena, &result);
    cs_arena_free(work.renamer.arena);
    return result;
}
