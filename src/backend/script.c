#include "clusterstat/backend/script.h"

#include <errno.h>
#include <stdio.h>
#include <string.h>
#include <strings.h>

#include "clusterstat/base/text.h"
#include "clusterstat/model/words.h"

#define BLANKS " \t"
#define BYTE_ORDER_MARK "\xef\xbb\xbf"
#define NO_BREAK_SPACE "\xc2\xa0"

enum {
    MOST_DIRECTIVE_WORDS = 10000,
    MOST_DIRECTIVE_KIB = 64, /* one word can be a list, whose items are compared with each other */
    LINES_NAMED = 6,
    LONGEST_PREFIX = 16
};

static int check_text(const char *text, size_t length, struct cs_error *error)
{
    if (length > CS_MAX_SCRIPT)
        return cs_fail(error, "it is larger than the %dM that a job script may have",
                       (int)(CS_MAX_SCRIPT / CS_MIB));
    if (!length)
        return cs_fail(error, "it is empty");
    if (memchr(text, '\0', length))
        return cs_fail(error, "it is not a text file, or is saved as UTF-16; a job script must be "
                              "plain text, such as UTF-8");
    return 0;
}

const char *cs_script_load(struct cs_arena *arena, const char *path, struct cs_error *error)
{
    FILE *file = cs_equal(path, "-") ? stdin : fopen(path, "re");
    if (!file) {
        cs_fail(error, "%s", strerror(errno));
        return NULL;
    }
    char *text = CS_NEW(arena, char, CS_MAX_SCRIPT + 2);
    size_t length = fread(text, 1, CS_MAX_SCRIPT + 1, file);
    int result =
        ferror(file) ? cs_fail(error, "%s", strerror(errno)) : check_text(text, length, error);
    if (file != stdin)
        fclose(file);
    return result < 0 ? NULL : text;
}

/* Lines of which the same is to be said. */
struct remark {
    const char *text;
    size_t count, lines[LINES_NAMED];
};

struct scan {
    struct cs_arena *arena;
    const struct cs_backend *backend;
    size_t line, first_command;           /* counted from 1; 0: none yet */
    size_t words, bytes;                  /* of the directives so far */
    struct cs_names also_obeyed, foreign; /* prefixes, and those of them that were met */
    CS_LIST(struct remark) remarks;
};

static void CS_PRINTF(2, 3) remark(struct scan *scan, const char *format, ...)
{
    char text[256];
    va_list args;
    va_start(args, format);
    vsnprintf(text, sizeof text, format, args);
    va_end(args);
    struct remark *same = NULL;
    CS_EACH (earlier, scan->remarks)
        if (cs_equal(earlier->text, text))
            same = earlier;
    if (!same) {
        same = CS_PUSH(scan->arena, scan->remarks);
        same->text = cs_intern(scan->arena, text);
    }
    if (same->count < LINES_NAMED)
        same->lines[same->count] = scan->line;
    same->count++;
}

static const char *remark_text(struct cs_arena *arena, const struct remark *remark)
{
    const char *lines =
        cs_format(arena, "Line%s %zu", remark->count > 1 ? "s" : "", *remark->lines);
    for (size_t i = 1; i < CS_MIN(remark->count, LINES_NAMED); i++)
        lines = cs_format(arena, "%s, %zu", lines, remark->lines[i]);
    if (remark->count > LINES_NAMED)
        lines = cs_format(arena, "%s and %zu more", lines, remark->count - LINES_NAMED);
    return cs_format(arena, "%s: %s.", lines, remark->text);
}

static bool is_typographic_quote(const char *at)
{
    return cs_starts_with(at, "\xe2\x80") && (unsigned char)at[2] >= 0x98 &&
           (unsigned char)at[2] <= 0x9f;
}

static bool leads_to_option(const char *at)
{
    at += strspn(at, BLANKS);
    return *at == '-' || cs_is_typographic_dash(at);
}

/* Unquotes the word at *cursor in place, and moves on past it. */
static int cut_word(struct scan *scan, char **cursor, struct cs_error *error)
{
    char *at = *cursor, *out = at, quote = '\0';
    bool curly = false;
    if (cs_is_typographic_dash(at + (*at == '-')))
        return cs_fail(error, "'%.*s' starts with a typographic dash; type plain hyphens (-)",
                       (int)CS_MIN(strcspn(at, BLANKS), 80), at);
    for (; *at && (quote || !strchr(BLANKS, *at)); at++) {
        if (!quote && cs_starts_with(at, NO_BREAK_SPACE))
            return cs_fail(error, "it holds a no-break space; type a plain blank");
        if (!quote && *at == '#' && scan->backend->job_ops->comments_within_words) {
            remark(scan, "a # starts a comment even within a word; quote it to keep the rest");
            *at = '\0';
            break;
        }
        curly = curly || (!quote && is_typographic_quote(at));
        if (*at == quote)
            quote = '\0';
        else if (!quote && (*at == '"' || *at == '\''))
            quote = *at;
        else if (*at == '\\' && at[1] && (!quote || (quote == '"' && strchr("\"\\$`", at[1]))))
            *out++ = *++at;
        else
            *out++ = *at;
    }
    if (quote)
        return cs_fail(error, "the quote %c is not closed", quote);
    if (curly)
        remark(scan, "typographic quotes do not quote; they become part of the value");
    *cursor = *at ? at + 1 : at;
    *out = '\0';
    return 0;
}

static int add_directive(struct scan *scan, char *rest, struct cs_directives *directives,
                         struct cs_error *error)
{
    struct cs_directive directive = {.line = scan->line};
    for (char *word; *(word = rest += strspn(rest, BLANKS)) && *word != '#';) {
        if (++scan->words > MOST_DIRECTIVE_WORDS)
            return cs_fail(error, "the directives have more than %d words", MOST_DIRECTIVE_WORDS);
        if (cut_word(scan, &rest, error) < 0)
            return -1;
        scan->bytes += strlen(word);
        if (scan->bytes > (size_t)MOST_DIRECTIVE_KIB * 1024)
            return cs_fail(error, "the directives have more than %dK", MOST_DIRECTIVE_KIB);
        cs_names_add(scan->arena, &directive.words, word);
    }
    directive.has_comment = *rest == '#';
    if (directive.words.count)
        *CS_PUSH(scan->arena, *directives) = directive;
    return 0;
}

static bool remark_on_foreign(struct scan *scan, const char *text)
{
    const struct cs_backend *own = scan->backend, *other;
    for (size_t i = 0; (other = cs_backend_at(i)); i++) {
        const char *prefix = other->job_ops ? other->job_ops->directive_prefix : NULL;
        if (!prefix || !cs_starts_with(text, prefix) || !leads_to_option(text + strlen(prefix)))
            continue;
        if (cs_names_has(scan->also_obeyed, prefix)) {
            remark(scan,
                   "%s is for %s; %s obeys some such directives and ignores the rest, so rewrite "
                   "them with %s",
                   prefix, other->title, own->title, own->job_ops->directive_prefix);
            cs_names_add_once(scan->arena, &scan->foreign, prefix);
        } else {
            remark(scan, "ignored, since %s is for %s and this cluster runs %s", prefix,
                   other->title, own->title);
        }
        return true;
    }
    return false;
}

/* "# SBATCH -", "#sbatch -", "#SBTACH -" or "SBATCH -". A doubled # is meant, and "# sbatch -" is
 * advice on how to submit. */
static bool is_near_miss(const char *prefix, const char *text)
{
    const char *name = prefix + 1, *word = text + (*text == '#');
    word += strspn(word, "!" BLANKS);
    size_t length = strcspn(word, "-" BLANKS);
    if (length >= LONGEST_PREFIX || !leads_to_option(word + length))
        return false;
    char typed[LONGEST_PREFIX] = "";
    memcpy(typed, word, length);
    if (cs_equal(typed, name))
        return true;
    if (*text != '#' || word != text + 1 || strchr(typed, '#'))
        return false;
    return strcasecmp(typed, name) == 0 ||
           (length > 2 && cs_nearest_name((struct cs_names){&name, 1}, typed));
}

static int scan_line(struct scan *scan, char *line, struct cs_directives *directives,
                     struct cs_error *error)
{
    const struct cs_job_ops *job_ops = scan->backend->job_ops;
    const char *prefix = job_ops->directive_prefix;
    char *text = line + strspn(line, BLANKS);
    if (job_ops->reads_spaced && *text == '#') {
        char *name = text + 1 + strspn(text + 1, BLANKS);
        if (cs_starts_with(name, prefix + 1) && leads_to_option(name + strlen(prefix + 1)))
            return add_directive(scan, name + strlen(prefix + 1), directives, error);
    }
    if (!cs_starts_with(text, prefix)) {
        if (!remark_on_foreign(scan, text) && is_near_miss(prefix, text))
            remark(scan, "ignored, since a directive starts with exactly %s", prefix);
        if (*text && *text != '#' && !scan->first_command)
            scan->first_command = scan->line;
    } else if (scan->first_command && !job_ops->reads_whole_script) {
        remark(scan, "ignored, since directives end at the first command, on line %zu",
               scan->first_command);
    } else if (text > line && !job_ops->reads_indented) {
        remark(scan, "ignored, since %s must not be indented", prefix);
    } else {
        return add_directive(scan, text + strlen(prefix), directives, error);
    }
    return 0;
}

/* A copy to cut up, as a Unix editor would have saved it. */
static char *plain_copy(struct cs_arena *arena, const char *text, struct cs_names *notes)
{
    if (cs_starts_with(text, BYTE_ORDER_MARK)) {
        text += strlen(BYTE_ORDER_MARK);
        cs_names_add(arena, notes,
                     "The file starts with a byte order mark, which hides its first line from the "
                     "scheduler. Remove it with dos2unix; this answer is for the mended file.");
    }
    char *copy = cs_copy(arena, text);
    if (strstr(copy, "\r\n")) {
        cs_names_add(arena, notes,
                     "The file has DOS line ends (CRLF), so it will be refused or will fail. "
                     "Convert it with dos2unix; this answer is for the mended file.");
    } else if (strchr(copy, '\r') && !strchr(copy, '\n')) {
        for (char *at = copy; (at = strchr(at, '\r'));)
            *at = '\n';
        cs_names_add(arena, notes,
                     "The file has old Mac line ends (CR), so it reads as one line. Convert it "
                     "with mac2unix; this answer is for the mended file.");
    }
    return copy;
}

/* Joins the lines that continue a directive to it, in place. Gives their number. */
static size_t join_continued(const struct cs_job_ops *job_ops, char *line, char **rest)
{
    size_t joined = 0;
    if (!job_ops->continues_lines ||
        !cs_starts_with(line + strspn(line, BLANKS), job_ops->directive_prefix))
        return 0;
    for (char *end = strchr(line, '\0'), *next;; joined++) {
        while (strchr(BLANKS, end[-1]))
            end--;
        if (end[-1] != '\\' || !(next = cs_next_line(rest)))
            return joined;
        size_t length = strlen(next);
        end = (char *)memmove(end - 1, next, length + 1) + length;
    }
}

static int scan_script(struct scan *scan, const char *text, struct cs_directives *directives,
                       struct cs_names *notes, struct cs_error *error)
{
    char *rest = plain_copy(scan->arena, text, notes);
    int result = 0;
    for (char *line; result == 0 && (line = cs_next_line(&rest));) {
        scan->line++;
        size_t joined = join_continued(scan->backend->job_ops, line, &rest);
        if (scan_line(scan, line, directives, error) < 0)
            result = cs_error_prefix(error, "line %zu", scan->line);
        scan->line += joined;
    }
    CS_EACH (remark, scan->remarks)
        cs_names_add(scan->arena, notes, remark_text(scan->arena, remark));
    return result;
}

int cs_script_read(struct cs_arena *arena, const struct cs_backend *backend,
                   const struct cs_snapshot *snapshot, struct cs_submitter submitter,
                   const char *text, struct cs_script *script, struct cs_error *error)
{
    struct scan scan = {.arena = arena,
                        .backend = backend,
                        .also_obeyed = cs_names_split(arena, backend->job_ops->also_obeys, " ")};
    struct cs_directives directives = {0};
    *script = (struct cs_script){.submitter = submitter, .request = cs_request_new(arena)};
    if ((text && scan_script(&scan, text, &directives, &script->notes, error) < 0) ||
        backend->job_ops->read_directives(arena, snapshot, directives, script, error) < 0)
        return -1;
    CS_EACH (prefix, scan.foreign)
        cs_names_add(arena, &script->request->unevaluated,
                     cs_format(arena, "%s directives", *prefix));
    if (text && !directives.count && !scan.foreign.count && !submitter.options.count)
        cs_names_add(arena, &script->notes,
                     cs_format(arena, "No %s directive counts, so the job gets the defaults.",
                               backend->job_ops->directive_prefix));
    if (script->request->time_limit == CS_UNKNOWN && !scan.foreign.count)
        cs_names_add(
            arena, &script->notes,
            cs_worded(arena, snapshot,
                      "There is no time limit, so the {queue}'s own applies. With a short one, "
                      "backfill can start the job in a gap before a larger one."));
    return 0;
}
