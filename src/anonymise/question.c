/* What the user wrote: a job script, and options. */
#include "clusterstat/backend/job_ops.h"
#include "internal.h"

#define BLANKS " \t\r"
#define OWN_NAME_OPTIONS "--as --user -u account=" /* clusterstat's, and a spec's */

enum {
    MOST_LETTERS = 4 /* as in -m beas */
};

/* Behind the word at `at`, as a shell would read it. */
static const char *word_end(const char *at)
{
    for (char quote = '\0'; *at && *at != '\n' && (quote || !strchr(BLANKS, *at)); at++)
        if (*at == quote)
            quote = '\0';
        else if (!quote && (*at == '"' || *at == '\''))
            quote = *at;
        else if (*at == '\\' && at[1] && at[1] != '\n' && quote != '\'')
            at++;
    return at;
}

/* Of any scheduler, since one may obey another's, and then the answer says so. */
static bool is_directive(const struct cs_backend *own, const char *text)
{
    if (*text != '#')
        return false;
    if (own && own->job_ops->reads_spaced) {
        const char *rest =
            cs_after(text + 1 + strspn(text + 1, BLANKS), own->job_ops->directive_prefix + 1);
        if (rest && rest[strspn(rest, BLANKS)] == '-')
            return true;
    }
    for (size_t i = 0; cs_backend_at(i); i++)
        if (cs_starts_with(text, cs_backend_at(i)->job_ops->directive_prefix))
            return true;
    return false;
}

/* That it has a comment can matter, so the # stays. */
static void cut_comment(char *directive)
{
    const char *at = word_end(directive);
    while (*(at += strspn(at, BLANKS)) && *at != '#')
        at = word_end(at);
    if (*at)
        directive[at + 1 - directive] = '\0';
}

/* A comment becomes "#" and a command "true": line numbers and the first command's place count. */
const char *cs_directives_only(struct cs_arena *arena, const struct cs_backend *backend,
                               const char *script)
{
    static const char byte_order_mark[] = "\xef\xbb\xbf";
    char *rest = cs_copy(arena, cs_after(script, byte_order_mark) ? script + strlen(byte_order_mark)
                                                                  : script);
    for (char *at = strchr(rest, '\n') ? NULL : rest; at && (at = strchr(at, '\r'));)
        *at = '\n';
    struct cs_builder out = {0};
    size_t needed = 0;
    bool continues = false;
    for (char *line; (line = cs_next_line(&rest));) {
        char *text = line + strspn(line, BLANKS);
        bool stays = continues || is_directive(backend, text);
        if (stays)
            cut_comment(text);
        const char *kept = stays                                 ? line
                           : !out.length && cs_after(line, "#!") ? "#!"
                           : *text == '#'                        ? "#"
                           : *text                               ? "true"
                                                                 : "";
        cs_build(arena, &out, kept, strlen(kept));
        cs_build(arena, &out, "\n", 1);
        needed = stays ? out.length : needed;
        const char *backslash = strrchr(line, '\\');
        continues = stays && backend && backend->job_ops->continues_lines && backslash &&
                    !backslash[1 + strspn(backslash + 1, BLANKS)];
    }
    return cs_format(arena, "%.*strue\n", (int)needed, needed ? out.text : "");
}

static enum cs_mark mark_of_value(const struct cs_privacy *privacy, const char *option)
{
    if (privacy->text_options && cs_is_one_of(option, privacy->text_options))
        return CS_MARK_TEXT;
    if (cs_is_one_of(option, OWN_NAME_OPTIONS) ||
        (privacy->name_options && cs_is_one_of(option, privacy->name_options)))
        return CS_MARK_NAME;
    return privacy->letter_options && cs_is_one_of(option, privacy->letter_options) ? CS_MARK_SYNTAX
                                                                                    : CS_MARK_NONE;
}

static void mark_value(struct cs_marked out, const char *value, const char *end, enum cs_mark mark)
{
    if (mark != CS_MARK_SYNTAX || end - value <= MOST_LETTERS)
        cs_mark(out, value, end, mark);
}

static void mark_keys(struct cs_arena *arena, struct cs_marked out, const char *options)
{
    struct cs_names keys = cs_names_split(arena, options, " ");
    CS_EACH (key, keys)
        if (strchr(*key, '='))
            cs_mark_values(out, *key, BLANKS ",\n", CS_MARK_NAME);
}

struct cs_marked cs_mark_options(struct cs_renamer *renamer, const struct cs_privacy *privacy,
                                 const char *text, const char *argument_before)
{
    struct cs_arena *arena = renamer->arena;
    struct cs_marked out = cs_marked_copy(arena, text, CS_MARK_NONE);
    enum cs_mark next = mark_of_value(privacy, argument_before);
    if (next) {
        mark_value(out, out.text, strchr(out.text, '\0'), next);
        return out;
    }
    for (const char *word = out.text, *end; *(word += strspn(word, BLANKS "\n")); word = end) {
        end = word_end(word);
        const char *option = word + (*word == '\'');
        if (next || *option != '-' || option + 1 >= end) {
            mark_value(out, word, end, next);
            next = CS_MARK_NONE;
            continue;
        }
        const char *value = option + strcspn(option, "=" BLANKS "\n'");
        const char *name = cs_copy_n(arena, option, (size_t)(value - option));
        /* As in -pgpu, where the value follows the option's letter. */
        if (name[1] && name[1] != '-' && !cs_map_get(&renamer->reserved, name + 1)) {
            name = cs_copy_n(arena, option, 2);
            cs_mark(out, option, value = option + 2, CS_MARK_SYNTAX);
        }
        if (value == end)
            next = mark_of_value(privacy, name);
        else
            mark_value(out, value, end, mark_of_value(privacy, name));
    }
    mark_keys(arena, out, OWN_NAME_OPTIONS);
    mark_keys(arena, out, privacy->name_options);
    return out;
}
