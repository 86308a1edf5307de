/* A target for each parser. FUZZ_TARGET names it; run.sh sets that and the other variables. */
#include <curses.h>
#include <locale.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/time.h>
#include <unistd.h>

#include "../../bench/swf.h"
#include "backend/sge/dry_run.h"
#include "clusterstat/anonymise/anonymise.h"
#include "clusterstat/backend/identity.h"
#include "clusterstat/backend/script.h"
#include "clusterstat/base/hostlist.h"
#include "clusterstat/base/ranges.h"
#include "clusterstat/base/scan.h"
#include "clusterstat/base/text.h"
#include "clusterstat/cache/cache_dir.h"
#include "clusterstat/model/spec.h"
#include "clusterstat/session/jobs.h"
#include "fuzz.h"
#include "source/index.h"
#include "store/image.h"
#include "tui/escape.h"

enum {
    BACKENDS = 4,
    HANG_SECONDS = 20 /* of CPU time, since libFuzzer's own clock runs on while a machine is busy */
};

/* The input, with a NUL behind it. Text ends at its first NUL. */
struct input {
    struct cs_arena *arena;
    char *text;
    size_t size;
};

static const char *target_name;
static void (*target)(struct input input);
static struct cs_occupancy *sites[BACKENDS]; /* small, and the same for every input */
static struct cs_error error;

void fuzz_require(bool holds, const char *otherwise)
{
    if (holds)
        return;
    fprintf(stderr, "ERROR: %s\n", otherwise);
    abort();
}

static struct cs_snapshot *collect(const struct cs_backend *backend, const char *bundle)
{
    struct cs_error missing[CS_PART_COUNT];
    struct cs_source *source = fuzz_source(bundle);
    struct cs_snapshot *snapshot = cs_snapshot_new();
    backend->recognise(cs_source_ask(source, backend->probe), &error);
    int result = cs_backend_collect(backend, source, NULL, CS_ALL_PARTS, snapshot, missing, &error);
    cs_source_free(source);
    if (getenv("FUZZ_IMAGES")) { /* a seed that is refused would leave most of the code untried */
        fuzz_require(result == 0, error.text);
        fuzz_require(!*missing[CS_JOB_LIST].text, missing[CS_JOB_LIST].text);
        fuzz_require(!*missing[CS_ACCESS].text, missing[CS_ACCESS].text);
    }
    if (result == 0)
        return snapshot;
    cs_snapshot_free(snapshot);
    return NULL;
}

static void use(struct cs_arena *arena, const struct cs_snapshot *snapshot, const char *bundle)
{
    static const char *const specs[] = {"cores=4,mem=8G,gpus=1,time=1h", "tasks=40,mem=1G"};
    struct cs_occupancy *occupancy = fuzz_analyse(snapshot, NULL);
    fuzz_report(arena, occupancy);
    fuzz_why(arena, occupancy, bundle);
    fuzz_lives(arena, occupancy, bundle);
    fuzz_fit(arena, occupancy, cs_spec_parse(arena, specs[snapshot->jobs.jobs.count % 2], &error));
    cs_occupancy_free(occupancy);
}

/* With FUZZ_IMAGES, the stored parts become a seed of the cache target in that directory. */
static void store(struct cs_arena *arena, const struct cs_snapshot *snapshot)
{
    static int count;
    const char *dir = getenv("FUZZ_IMAGES");
    FILE *file = dir ? fopen(cs_format(arena, "%s/%s-%d", dir, target_name, count++), "w") : NULL;
    for (enum cs_part part = 0; part < CS_PART_COUNT; part++) {
        struct cs_image image;
        if (!cs_snapshot_has(snapshot, part))
            continue;
        fuzz_require(cs_store_encode(arena, snapshot, part, &image, &error) == 0, error.text);
        if (file) {
            fwrite(image.bytes, 1, image.length, file);
            fwrite((char[8]){0}, 1, -image.length % 8, file);
        }
    }
    if (file)
        fclose(file);
}

static struct cs_image job_list_image(struct cs_arena *arena, const struct cs_snapshot *snapshot)
{
    struct cs_image image = {"", 0};
    if (snapshot && cs_snapshot_has(snapshot, CS_JOB_LIST))
        fuzz_require(cs_store_encode(arena, snapshot, CS_JOB_LIST, &image, &error) == 0,
                     error.text);
    return image;
}

/* Where the output was cut must make no difference. */
static void compare_with_whole(struct input input, const struct cs_snapshot *from_pieces)
{
    struct cs_snapshot *from_whole = collect(cs_backend_find(target_name), input.text);
    struct cs_image one = job_list_image(input.arena, from_pieces);
    struct cs_image other = job_list_image(input.arena, from_whole);
    fuzz_require(one.length == other.length && memcmp(one.bytes, other.bytes, one.length) == 0,
                 "the job list differs when it comes in pieces");
    cs_snapshot_free(from_whole);
}

static void backend_target(struct input input)
{
    fuzz_start_cutting();
    struct cs_snapshot *snapshot = collect(cs_backend_find(target_name), input.text);
    if (fuzz_stop_cutting())
        compare_with_whole(input, snapshot);
    if (snapshot) {
        store(input.arena, snapshot);
        use(input.arena, snapshot, input.text);
    }
    cs_snapshot_free(snapshot);
}

/* A bundle's first section names its scheduler. Its start also serves as a script and an option. */
static void anonymise_target(struct input input)
{
    struct cs_arena *arena = input.arena;
    struct cs_recording recording = {arena,
                                     {.token = "XXXXXX", .clock = 1, .caller.name = "alice"}};
    const char *start = cs_copy_n(arena, input.text, strnlen(input.text, 500));
    for (const char *at = input.text; (at = strstr(at, "@@")) && strnlen(at, 4) == 4; at += 4) {
        const char *name = cs_before(arena, at + 4, "\n");
        int status = 0;
        const char *out = fuzz_section(arena, at, name, &status);
        if (!out || cs_map_get(&recording.index.entries_by_name, name))
            continue;
        struct cs_index_entry *entry = cs_index_add(arena, &recording.index, name);
        entry->out = out;
        entry->command = entry->err = status ? out : "";
        if (!recording.index.scheduler)
            recording.index.scheduler = cs_before(arena, name, ".");
    }
    const struct cs_original original = {
        &recording, &(struct cs_settings){0}, start, {&start, 1}, ""};
    struct cs_anonymised result = cs_anonymise(arena, &original);
    fuzz_require(result.recording.index.entries.count <= recording.index.entries.count &&
                     result.script && result.question.count == 1,
                 "the copy has other parts than the original");
}

/* Makes the checksums right, as anyone who can write to a shared cache could. Gives the length
 * that the head states, or `size` if that is less. */
static size_t mend(char *image, size_t size, struct cs_image_head *head)
{
    memcpy(head, image, sizeof *head);
    size_t length = CS_MIN(cs_image_body_length(head), size - sizeof *head);
    head->body_checksum = cs_hash(image + sizeof *head, length);
    head->checksum = cs_hash(&head->version, sizeof *head - sizeof head->checksum);
    memcpy(image, head, sizeof *head);
    return sizeof *head + length;
}

/* From a file, as the cache does. */
static void read_part(struct cs_image image, enum cs_part part, struct cs_snapshot *snapshot)
{
    int fd = memfd_create("part", 0);
    fuzz_require(pwrite(fd, image.bytes, image.length, 0) >= 0, "cannot write a part");
    struct cs_store_header header;
    cs_store_read_header(fd, part, &header, &error);
    cs_store_read_part(fd, snapshot, part, &error);
    close(fd);
}

/* The input is a snapshot's parts, each at a multiple of 8. */
static void cache_target(struct input input)
{
    struct cs_snapshot *snapshot = cs_snapshot_new();
    struct cs_image_head head;
    for (size_t at = 0; at + sizeof head <= input.size;) {
        struct cs_image image = {input.text + at, mend(input.text + at, input.size - at, &head)};
        at += (image.length + 7) / 8 * 8;
        const struct cs_backend *backend = cs_backend_find(
            cs_copy_n(input.arena, head.header.scheduler, sizeof head.header.scheduler));
        if (backend && !snapshot->scheduler) {
            snapshot->scheduler = backend->name;
            snapshot->scheduler_title = backend->title;
        }
        if (backend)
            read_part(image, head.part % CS_PART_COUNT, snapshot);
    }
    if (cs_snapshot_has(snapshot, CS_CONFIG) && cs_snapshot_has(snapshot, CS_HOSTS))
        use(input.arena, snapshot, "@@0 why\n1");
    cs_snapshot_free(snapshot);
}

/* The input is the file "input" in the directory FUZZ_SCRATCH. */
static struct cs_cache_dir dir_holding(struct input input)
{
    struct cs_cache_dir dir = cs_cache_dir_shared(input.arena, getenv("FUZZ_SCRATCH"));
    struct cs_image content = {input.text, input.size};
    fuzz_require(cs_cache_dir_put(&dir, "input", content) == 0, "cannot write in FUZZ_SCRATCH");
    return dir;
}

/* The two small files by which a cache is found and judged: a note, and a scheduler's settings. */
static void notes_target(struct input input)
{
    static const char *const keys[] = {"ClusterName", "PBS_SERVER", NULL};
    struct cs_cache_dir dir = dir_holding(input);
    struct cs_identity identity = {.arena = input.arena};
    cs_identity_add_file(&identity, cs_format(input.arena, "%s/input", dir.path),
                         input.size % 2 ? keys : NULL);

    struct cs_note note = cs_note_read(&dir, input.arena, "input");
    fuzz_require(note.time >= 0 && note.time <= CS_MAX_TIME && note.number >= 0 &&
                     note.number <= CS_MAX_COUNT,
                 "a note is out of bounds");
    fuzz_require(cs_note_write(&dir, "input", note) == 0, "cannot write a note");
    struct cs_note again = cs_note_read(&dir, input.arena, "input");
    fuzz_require(again.time == note.time && again.number == note.number,
                 "a note changed when it was written again");
    cs_cache_dir_close(&dir);
}

/* What qsub -w p, qsub -w v and qquota print, in this order. */
static void qsub_target(struct input input)
{
    struct cs_arena *arena = input.arena;
    struct cs_request *request = cs_request_new(arena);
    struct sge_evidence evidence = {.request = request, .is_survey = input.size % 3 == 0};
    for (size_t i = 0; i < BACKENDS; i++)
        if (cs_backend_at(i) == &cs_sge)
            evidence.snapshot = sites[i]->snapshot;
    request->pe = input.size % 2 ? "smp.pe" : NULL;
    evidence.now = sge_read_verification(arena, &input.text);
    evidence.idle = sge_read_verification(arena, &input.text);
    evidence.quotas = sge_read_quota_uses(arena, input.text ? input.text : "");
    const struct cs_ruling *ruling = sge_ruling(arena, &evidence);
    if (!ruling)
        return;
    fuzz_require(ruling->verdict < CS_WAIT ||
                     ruling->objections.count == evidence.snapshot->hosts.queues.count,
                 "a queue has no objection, though the job has no room");
    CS_EACH (objection, ruling->objections)
        fuzz_require(objection->blocker.text && objection->blocker.verdict != CS_NOW,
                     "an objection has no reason");
}

/* The answers that a feed lends. The source lacks the query, which counts as a refusal. */
static void loans_target(struct input input)
{
    struct cs_source *source = fuzz_source("");
    cs_source_lend(source, input.text, input.size);
    const struct cs_answer *answer =
        cs_source_ask(source, &(struct cs_query){.name = "q", .argv = CS_ARGV("qconf")});
    fuzz_require(strlen(answer->out) == answer->out_length && answer->out_length <= input.size,
                 "a lent answer is out of bounds");
    cs_source_free(source);
}

static void log_target(struct input input)
{
    struct cs_names lines = cs_log_lines(input.arena, input.text, input.size, 5);
    fuzz_require(lines.count <= 5, "a log has too many lines");
    CS_EACH (line, lines)
        for (const char *at = *line; *at; at++)
            fuzz_require((unsigned char)*at >= ' ', "a log's line has a control character");
}

static void swf_target(struct input input)
{
    struct swf_log log;
    FILE *stream = fmemopen(input.text, input.size, "r");
    fuzz_require(stream != NULL, "cannot open the input as a stream");
    swf_read(input.arena, stream, &log, &error);
    fclose(stream);
    CS_EACH (job, log.jobs)
        fuzz_require(job->wait >= 0 && job->run >= 0 && job->cores > 0 && job->limit > 0 &&
                         job->submit + job->wait + job->run <= 3 * CS_MAX_TIME,
                     "a job of a log is out of bounds");
}

static void script_target(struct input input)
{
    for (size_t i = 0; i < BACKENDS; i++) {
        const struct cs_backend *backend = cs_backend_at(i);
        struct cs_script script;
        /* Matching is slow, so a script without this scheduler's directives is only read. */
        if (strstr(input.text, backend->job_ops->directive_prefix))
            fuzz_check(input.arena, sites[i], input.text);
        else
            cs_script_read(input.arena, backend, sites[i]->snapshot, (struct cs_submitter){0},
                           input.text, &script, &error);
    }
}

static void spec_target(struct input input)
{
    const struct cs_request *request = cs_spec_parse(input.arena, input.text, &error);
    for (size_t i = 0; request && i < BACKENDS; i++)
        fuzz_fit(input.arena, sites[i], request);
}

/* What is split must come out the same when it is quoted and split again. */
static void line_target(struct input input)
{
    struct cs_arena *arena = input.arena;
    struct cs_command_line line, again;
    if (!cs_is_command_line(input.text) ||
        cs_command_line_parse(arena, input.text, &line, &error) < 0)
        return;
    const char *quoted = cs_format(arena, "qsub %s", cs_shell_command(arena, line.words));
    bool is_plain = true;
    for (const char *at = input.text; *at; at++)
        is_plain &= (*at >= ' ' && *at <= '~') || *at == '\n';
    if (is_plain && strlen(quoted) <= CS_MAX_COMMAND_LINE && !strchr(quoted, '\n')) {
        fuzz_require(cs_command_line_parse(arena, quoted, &again, &error) == 0, error.text);
        fuzz_require(again.words.count == line.words.count, "quoting changed the number of words");
        for (size_t i = 0; i < line.words.count; i++)
            fuzz_require(cs_equal(line.words.at[i], again.words.at[i]), "quoting changed a word");
    }
    for (size_t i = 0; i < BACKENDS; i++)
        fuzz_line(arena, sites[i], line);
}

/* The list starts nearly full, so that the limit is reached without a million names. */
static void hostlist_target(struct input input)
{
    static const char *names[CS_MAX_HOSTS];
    const size_t taken = CS_MAX_HOSTS - 500;
    struct cs_names hosts = {names, taken}, again = {0};
    if (cs_hostlist_expand(input.arena, input.text, &hosts, &error) < 0)
        return;
    hosts = (struct cs_names){hosts.at + taken, hosts.count - taken};
    const char *folded = cs_hostlist_fold(input.arena, hosts);
    fuzz_require(cs_hostlist_expand(input.arena, folded, &again, &error) == 0, error.text);
    fuzz_require(again.count == hosts.count, "folding changed the number of hosts");
    for (size_t i = 0; i < hosts.count; i++)
        fuzz_require(cs_equal(hosts.at[i], again.at[i]), "folding changed a host");
}

/* Two lists, with a blank between them. Where the first is short, its ids are tried one by one. */
static void ranges_target(struct input input)
{
    const char *list = input.text, *other = strchr(list, ' ');
    other = other ? other + 1 : list;
    int64_t count = cs_ranges_count(list, NULL), listed = 0;
    bool meet = cs_ranges_meet(list, other), shared = false;
    fuzz_require(meet == cs_ranges_meet(other, list), "the order of two lists matters");
    fuzz_require(cs_ranges_limit(list) >= 0, "a limit is negative");
    if (count < 0 || count > 1000)
        return;
    for (struct cs_range range; cs_range_next(&list, &range);)
        for (int64_t id = range.first; id <= range.last; id += range.step, listed++) {
            fuzz_require(cs_ranges_have(input.text, id), "a list lacks one of its ids");
            shared |= cs_ranges_have(other, id);
        }
    fuzz_require(listed == count && shared == meet, "a list differs from its ids");
}

static void index_target(struct input input)
{
    struct cs_index index = {0};
    if (cs_index_read(input.arena, input.text, &index, &error) == 0)
        cs_zone_moment(input.arena, &index.zone, 2027, 3, 28, 2 * CS_HOUR);
}

static void yaml_target(struct input input)
{
    const struct cs_settings_file file = {"site.yaml", "/etc", input.text, input.size};
    struct cs_settings settings = {0};
    if (cs_settings_parse(input.arena, &file, cs_names_split(input.arena, "slurm sge", " "),
                          &settings, &error) < 0)
        return;
    struct cs_occupancy *occupancy =
        fuzz_analyse(sites[input.size % BACKENDS]->snapshot, &settings.site);
    fuzz_report(input.arena, occupancy);
    cs_occupancy_free(occupancy);
}

/* A bundle of a job's files and qstat's answer, with its variables in the section "environment". */
static void allocation_target(struct input input)
{
    int unused;
    struct cs_source *source = fuzz_source(input.text);
    struct cs_names variables = cs_names_split(
        input.arena, fuzz_section(input.arena, input.text, "environment", &unused), "\n");
    cs_names_add(input.arena, &variables, NULL);
    char **own = environ;
    environ = (char **)variables.at;
    fuzz_allocation(input.arena, source);
    environ = own;
    cs_source_free(source);
}

/* Bytes from a terminal, passed on as the dashboard does. */
static void escape_target(struct input input)
{
    struct cs_escape escape = {0};
    for (size_t i = 0; i < input.size; i++) {
        int byte = (unsigned char)input.text[i];
        if (!escape.length && !(i && input.text[i - 1] == '\033' && cs_escape_starts(byte)))
            continue;
        /* The mouse's old report has a byte for each number, which is NUL or a blank and above. */
        bool is_number = cs_starts_with(escape.text, "[M") && (!byte || byte >= ' ');
        int key = cs_escape_take(&escape, byte);
        fuzz_require(escape.length < sizeof escape.text && !escape.text[escape.length],
                     "a sequence outgrew its text");
        fuzz_require(key == ERR || !escape.length, "a sequence went on after its key");
        if (!is_number && (byte < ' ' || byte > '~'))
            fuzz_require(key == byte, "a key that ended a sequence was lost");
        else
            fuzz_require(key == ERR || key >= KEY_MIN, "a part of a sequence was taken for a key");
    }
}

static void load_sites(void)
{
    struct cs_arena *arena = cs_arena_new();
    for (size_t i = 0; i < BACKENDS; i++) {
        const struct cs_backend *backend = cs_backend_at(i);
        const char *bundle = cs_script_load(
            arena, cs_format(arena, "%s/%s", getenv("FUZZ_SITES"), backend->name), &error);
        const struct cs_snapshot *snapshot = bundle ? collect(backend, bundle) : NULL;
        fuzz_require(snapshot != NULL, error.text);
        sites[i] = fuzz_analyse(snapshot, NULL);
    }
    cs_arena_free(arena);
}

/* NOLINTNEXTLINE(readability-non-const-parameter): libFuzzer's signature */
int LLVMFuzzerInitialize(int *argc, char ***argv)
{
    static const struct {
        const char *name;
        void (*run)(struct input input);
    } targets[] = {
        {"cache", cache_target}, {"anonymise", anonymise_target}, {"script", script_target},
        {"spec", spec_target},   {"line", line_target},           {"hostlist", hostlist_target},
        {"index", index_target}, {"yaml", yaml_target},           {"allocation", allocation_target},
        {"notes", notes_target}, {"escape", escape_target},       {"ranges", ranges_target},
        {"qsub", qsub_target},   {"loans", loans_target},         {"swf", swf_target},
        {"log", log_target}};
    (void)argc;
    (void)argv;
    setlocale(LC_CTYPE, "C.UTF-8");
    target_name = getenv("FUZZ_TARGET");
    target = cs_backend_find(target_name) ? backend_target : NULL;
    for (size_t i = 0; i < CS_COUNT_OF(targets); i++)
        if (cs_equal(targets[i].name, target_name))
            target = targets[i].run;
    fuzz_require(target != NULL, "FUZZ_TARGET names no target");
    if (target == script_target || target == spec_target || target == yaml_target ||
        target == qsub_target || target == line_target)
        load_sites();
    return 0;
}

static void report_hang(int number)
{
    (void)number;
    abort();
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    struct cs_arena *arena = cs_arena_new();
    signal(SIGVTALRM, report_hang);
    setitimer(ITIMER_VIRTUAL, &(struct itimerval){.it_value.tv_sec = HANG_SECONDS}, NULL);
    target((struct input){arena, cs_copy_n(arena, (const char *)data, size), size});
    cs_arena_free(arena);
    return 0;
}

size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t room, unsigned seed)
{
    srandom(seed);
    return target == cache_target ? fuzz_mutate_image(data, size)
                                  : fuzz_mutate_text(data, size, room);
}
