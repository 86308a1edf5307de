/* Recording answers, in a directory or in memory. */
#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "clusterstat/base/text.h"
#include "internal.h"

enum {
    STEM_BYTES = 100
};

/* 0, or an errno. */
static int check_empty(const char *path)
{
    DIR *dir = opendir(path);
    if (!dir)
        return errno;
    const struct dirent *entry;
    do
        entry = readdir(dir);
    while (entry && (cs_equal(entry->d_name, ".") || cs_equal(entry->d_name, "..")));
    int problem = entry ? ENOTEMPTY : 0;
    closedir(dir);
    return problem;
}

static int claim_dir(struct cs_source *source)
{
    if (mkdir(source->dir_name, S_IRWXU) < 0 && errno != EEXIST)
        return errno;
    int problem = check_empty(source->dir_name);
    if (problem)
        return problem;
    source->dir = open(source->dir_name, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    return source->dir < 0 || fchmod(source->dir, S_IRWXU) < 0 ? errno : 0;
}

int cs_capture_open(struct cs_source *source, struct cs_error *error)
{
    int problem = source->recording ? 0 : claim_dir(source);
    if (problem)
        return cs_fail(error, "cannot capture into %s: %s", source->dir_name,
                       problem == ENOTEMPTY ? "it is not empty; name a new directory"
                                            : strerror(problem));
    cs_zone_describe(source->arena, &source->index.zone, source->index.clock);
    return 0;
}

static FILE *create(const struct cs_source *source, const char *name)
{
    int fd = openat(source->dir, name, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, S_IRUSR | S_IWUSR);
    FILE *file = fd < 0 ? NULL : fdopen(fd, "w");
    if (fd >= 0 && !file)
        close(fd);
    return file;
}

/* Takes the NULL of a create() that has just failed. */
static void complete(struct cs_source *source, FILE *file, const char *name)
{
    bool failed = !file || ferror(file);
    if (file && fclose(file) != 0)
        failed = true;
    if (failed && !*source->capture_error.text)
        cs_fail(&source->capture_error, "cannot write %s/%s: %s", source->dir_name, name,
                strerror(errno));
}

/* A query's name may hold a user name or a job id, in any bytes. */
static const char *file_stem(struct cs_arena *arena, const char *name)
{
    static const char plain[] = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789.-";
    char *stem = cs_copy_n(arena, name, strnlen(name, STEM_BYTES));
    for (char *c = stem; *c; c++)
        if (!strchr(plain, *c) || (c == stem && strchr(".-", *c)))
            *c = '_';
    return stem;
}

static const char *write_output(struct cs_source *source, const struct cs_answer *answer)
{
    const char *stem = file_stem(source->arena, answer->name);
    const char *name = cs_format(source->arena, "%s.out", stem);
    FILE *file;
    for (int copy = 2; !(file = create(source, name)) && errno == EEXIST; copy++)
        name = cs_format(source->arena, "%s-%d.out", stem, copy);
    if (file)
        fwrite(answer->out, 1, answer->out_length, file);
    complete(source, file, name);
    return name;
}

void cs_capture_record(struct cs_source *source, const struct cs_call *call)
{
    const struct cs_answer *answer = &call->answer;
    struct cs_index_entry *entry = cs_map_get(&source->index.entries_by_name, answer->name);
    if (!entry)
        entry = cs_index_add(source->arena, &source->index, answer->name);
    else if (entry->file) /* it was asked again, and the last answer is the one that counts */
        unlinkat(source->dir, entry->file, 0);
    entry->command = call->command;
    entry->outcome = answer->outcome;
    entry->status = answer->status;
    entry->seconds = answer->seconds;
    entry->err = answer->err;
    entry->size = (int64_t)answer->out_length;
    if (source->recording)
        entry->out = cs_copy_n(source->recording->arena, answer->out, answer->out_length);
    else
        entry->file = answer->out_length ? write_output(source, answer) : NULL;
}

void cs_recording_fill(struct cs_recording *recording, const struct cs_index *index)
{
    struct cs_arena *arena = recording->arena;
    struct cs_index *copy = &recording->index;
    *copy = (struct cs_index){.scheduler = cs_intern(arena, index->scheduler),
                              .token = cs_intern(arena, index->token),
                              .clock = index->clock,
                              .zone = {.name = cs_intern(arena, index->zone.name),
                                       .rule = cs_intern(arena, index->zone.rule),
                                       .has_offset = index->zone.has_offset,
                                       .offset = index->zone.offset},
                              .caller = {.name = cs_intern(arena, index->caller.name),
                                         .groups_known = index->caller.groups_known}};
    CS_EACH (group, index->caller.groups)
        cs_names_add(arena, &copy->caller.groups, cs_intern(arena, *group));
    CS_EACH (each, index->entries) {
        const struct cs_index_entry *from = *each;
        struct cs_index_entry *entry = cs_index_add(arena, copy, from->name);
        entry->command = cs_intern(arena, from->command);
        entry->outcome = from->outcome;
        entry->status = from->status;
        entry->seconds = from->seconds;
        entry->err = cs_copy(arena, from->err);
        entry->out = from->out ? from->out : "";
    }
}

/* A capture that lacks an output gets no index, so it cannot pass for whole. */
int cs_capture_write_index(struct cs_source *source, struct cs_error *error)
{
    if (source->recording) {
        cs_recording_fill(source->recording, &source->index);
        source->recording = NULL;
        return 0;
    }
    if (!*source->capture_error.text) {
        FILE *file = create(source, CS_INDEX_FILE);
        if (file)
            cs_index_write(file, source->arena, &source->index);
        complete(source, file, CS_INDEX_FILE);
    }
    close(source->dir);
    source->dir = -1;
    return *source->capture_error.text ? cs_fail(error, "%s", source->capture_error.text) : 0;
}

int cs_capture_claim(const char *dir, struct cs_error *error)
{
    struct cs_source source = {.arena = cs_arena_new(), .dir = -1, .dir_name = dir};
    int result = cs_capture_open(&source, error);
    if (source.dir >= 0)
        close(source.dir);
    cs_arena_free(source.arena);
    return result;
}

static int save(struct cs_source *source, const struct cs_index *index,
                struct cs_attachments attachments, struct cs_error *error)
{
    if (cs_capture_open(source, error) < 0)
        return -1;
    struct cs_recording copy = {.arena = source->arena};
    cs_recording_fill(&copy, index);
    source->index = copy.index;
    CS_EACH (each, source->index.entries) {
        struct cs_index_entry *entry = *each;
        struct cs_answer answer = {.name = entry->name, .out_length = strlen(entry->out)};
        answer.out = (char *)entry->out;
        entry->size = (int64_t)answer.out_length;
        entry->file = answer.out_length ? write_output(source, &answer) : NULL;
    }
    CS_EACH (attachment, attachments) {
        FILE *file = create(source, attachment->name);
        if (file)
            fputs(attachment->text, file);
        complete(source, file, attachment->name);
    }
    return cs_capture_write_index(source, error);
}

int cs_recording_save(const struct cs_recording *recording, struct cs_attachments attachments,
                      const char *dir, struct cs_error *error)
{
    struct cs_source source = {.arena = cs_arena_new(), .dir = -1, .dir_name = dir};
    int result = save(&source, &recording->index, attachments, error);
    if (source.dir >= 0)
        close(source.dir);
    cs_arena_free(source.arena);
    return result;
}
