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
        const uint64_t pair[] = {cs_equal(key, "by_type") ? 0 : hash_of(name),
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

static int answer_in_child(const struct cs_cli *parent, cs_command *run, struct cs_names words,
                           const struct cs_recording *original)
{
    struct cs_session session = {.arena = parent->arena, .replay_from_memory = original};
    struct cs_cli cli = {.arena = parent->arena, .session = &session};
    if (original) {
        session.settings = parent->session->settings;
        session.settings.site.motd.count = 0; /* the copy has none */
        cli.script = parent->script;
    }
    char **argv = CS_NEW(cli.arena, char *, words.count + 3);
    argv[0] = cs_copy(cli.arena, "clusterstat");
    argv[1] = cs_copy(cli.arena, "--json");
    for (size_t i = 0; i < words.count; i++)
        argv[i + 2] = cs_copy(cli.arena, words.at[i]);
    int status = run(&cli, (int)words.count + 2, argv);
    fflush(stdout);
    return status;
}

struct cs_figures cs_figures_of(const struct cs_cli *cli, cs_command *run, struct cs_names words,
                                const struct cs_recording *original)
{
    struct cs_figures figures = {.status = -1};
    int ends[2], status;
    fflush(NULL);
    if (pipe(ends) < 0)
        return figures;
    pid_t child = fork();
    if (child == 0) {
        close(ends[0]);
        dup2(ends[1], STDOUT_FILENO);
        dup2(open("/dev/null", O_WRONLY), STDERR_FILENO);
        _exit(answer_in_child(cli, run, words, original));
    }
    close(ends[1]);
    FILE *output = fdopen(ends[0], "r");
    json_t *answer = output ? json_loadf(output, JSON_ALLOW_NUL, NULL) : NULL;
    if (output)
        fclose(output);
    else
        close(ends[0]);
    if (child > 0 && TEMP_FAILURE_RETRY(waitpid(child, &status, 0)) == child && WIFEXITED(status))
        figures.status = WEXITSTATUS(status);
    if (!answer)
        return figures;
    json_object_del(answer, "warnings"); /* some are about the YAML file, and repeats are merged */
    figures.digest = digest(answer, "");
    figures.verdict = cs_intern(cli->arena, json_string_value(json_object_get(answer, "verdict")));
    json_decref(answer);
    return figures;
}
