/* Replays a question in a child process, and boils its answer down to what renaming must keep. */
#include <errno.h>
#include <fcntl.h>
#include <sys/wait.h>
#include <unistd.h>

#include "clusterstat/base/scan.h"
#include "clusterstat/base/text.h"
#include "modes.h"

static uint64_t hash_of(const char *text)
{
    return cs_hash(text, strlen(text));
}

/* Members are added up, so that their order does not count. */
static uint64_t digest(json_t *value, const char *key)
{
    uint64_t parts[2] = {json_typeof(value), 0};
    const char *name;
    size_t index;
    json_t *member;
    json_array_foreach(value, index, member) parts[1] += digest(member, key);
    json_object_foreach(value, name, member)
    {
        /* Kinds of GPU are the only keys that a site chooses. */
        const uint64_t pair[] = {cs_is_one_of(key, "by_type gpus_by_type") ? 0 : hash_of(name),
                                 digest(member, name)};
        parts[1] += cs_hash(pair, sizeof pair);
    }
    double number = json_number_value(value);
    if (json_is_number(value))
        parts[1] = cs_hash(&number, sizeof number);
    if (json_is_string(value) && cs_is_one_of(key, "verdict status outcome kind access basis"))
        parts[1] = hash_of(json_string_value(value));
    return cs_hash(parts, sizeof parts);
}

/* Each answer's JSON, if it has any, is followed by a list with its status. */
static void end_answer(int status)
{
    printf("[%d]\n", status);
    fflush(stdout);
}

static void answer_in_child(const struct cs_cli *parent, const struct cs_trial *trial)
{
    struct cs_session session = {.arena = parent->arena, .replay_from_memory = trial->original};
    struct cs_cli cli = {.arena = parent->arena, .session = &session, .keeps_data = true};
    if (trial->original) {
        session.settings = parent->session->settings;
        session.settings.site.motd.count = 0; /* the copy has none */
        cli.script = parent->script;
    }
    char **argv = CS_NEW(cli.arena, char *, trial->words.count + 3);
    argv[0] = cs_copy(cli.arena, "clusterstat");
    argv[1] = cs_copy(cli.arena, "--json");
    for (size_t i = 0; i < trial->words.count; i++)
        argv[i + 2] = cs_copy(cli.arena, trial->words.at[i]);
    end_answer(trial->run(&cli, (int)trial->words.count + 2, argv));
    CS_EACH (name, trial->reports) {
        cli.options = (struct cs_options){.mode = cs_option_find(*name), .json = "", .words = ""};
        end_answer(session.replay ? cli.options.mode->run(&cli) : CS_EXIT_USAGE);
    }
}

static void read_figures(struct cs_arena *arena, FILE *output, struct cs_figures *figures,
                         size_t count)
{
    for (json_t *value;
         count && (value = json_loadf(output, JSON_ALLOW_NUL | JSON_DISABLE_EOF_CHECK, NULL));
         json_decref(value)) {
        if (json_is_array(value)) {
            figures->is_whole = true;
            figures++->status = (int)json_integer_value(json_array_get(value, 0));
            count--;
            continue;
        }
        /* These speak of the files as they were saved, and of names that are nearly alike. */
        json_object_del(value, "warnings");
        json_object_del(value, "notes");
        figures->digest = digest(value, "");
        figures->verdict = cs_intern(arena, json_string_value(json_object_get(value, "verdict")));
    }
}

const struct cs_figures *cs_figures_of(const struct cs_cli *cli, const struct cs_trial *trial)
{
    size_t count = 1 + trial->reports.count;
    struct cs_figures *figures = CS_NEW(cli->arena, struct cs_figures, count);
    int ends[2];
    fflush(NULL);
    if (pipe(ends) < 0)
        return figures;
    pid_t child = fork();
    if (child == 0) {
        close(ends[0]);
        dup2(ends[1], STDOUT_FILENO);
        int nowhere = open("/dev/null", O_WRONLY);
        if (nowhere >= 0)
            dup2(nowhere, STDERR_FILENO);
        answer_in_child(cli, trial);
        _exit(0);
    }
    close(ends[1]);
    FILE *output = fdopen(ends[0], "r");
    if (output) {
        read_figures(cli->arena, output, figures, count);
        fclose(output);
    } else {
        close(ends[0]);
    }
    if (child > 0)
        TEMP_FAILURE_RETRY(waitpid(child, NULL, 0));
    return figures;
}
