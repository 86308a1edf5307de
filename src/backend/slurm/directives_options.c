/* The options that sbatch knows, and how it finds them among a directive's words or on a
 * command line, which may be srun's or salloc's. */
#include <string.h>
#include <strings.h>

#include "jobs.h"

/* Those of all releases from 20.11 on. A name ends in = if it needs a value, and in ? if it may
 * have one, which must then be attached. A short form comes first, before a colon. */
static const char *const option_names[SBATCH_MEANING_COUNT] = {
    [SBATCH_HARMLESS] =
        ("acctg-freq= cluster-constraint= comment= container= container-id= container-type= "
         "context= cpu-freq= delay-boot= m:distribution= export= export-file= extra= get-user-env? "
         "gpu-bind= gpu-freq= h:help ignore-pbs i:input= kill-on-invalid-dep= mail-type= "
         "mail-user= "
         "mcs-label= mem-bind= mem-update= network= k:no-kill? no-requeue oom-kill-step? "
         "open-mode= "
         "parsable power= profile= propagate? Q:quiet requeue? resv-ports? runtime= signal= "
         "spread-job stepmgr test-only tres-bind= usage use-min-nodes v:verbose V:version W:wait "
         "wait-all-nodes= wckey= wrap="),
    [SBATCH_CONDITION] = ("batch= consolidate-segments external gid= F:nodefile= reboot resources= "
                          "segment= spread-segments uid="),
    [SBATCH_ACCOUNT] = "A:account=",
    [SBATCH_ARRAY] = "a:array=",
    [SBATCH_BEGIN] = "b:begin=",
    [SBATCH_BURST_BUFFER] = "bb= bbf=",
    [SBATCH_CLUSTERS] = "cluster= M:clusters=",
    [SBATCH_CONSTRAINT] = "C:constraint=",
    [SBATCH_CONTIGUOUS] = "contiguous",
    [SBATCH_CORES_PER_SOCKET] = "cores-per-socket=",
    [SBATCH_CPUS_PER_GPU] = "cpus-per-gpu=",
    [SBATCH_CPUS_PER_TASK] = "c:cpus-per-task=",
    [SBATCH_DEADLINE] = "deadline=",
    [SBATCH_DEPENDENCY] = "d:dependency=",
    [SBATCH_DIRECTORY] = "D:chdir=",
    [SBATCH_ERROR_FILE] = "e:error=",
    [SBATCH_EXCLUDE] = "x:exclude=",
    [SBATCH_EXCLUSIVE] = "exclusive?",
    [SBATCH_GPUS] = "G:gpus=",
    [SBATCH_GPUS_PER_NODE] = "gpus-per-node=",
    [SBATCH_GPUS_PER_SOCKET] = "gpus-per-socket=",
    [SBATCH_GPUS_PER_TASK] = "gpus-per-task=",
    [SBATCH_GRES] = "gres=",
    [SBATCH_GRES_FLAGS] = "gres-flags=",
    [SBATCH_HINT] = "hint=",
    [SBATCH_HOLD] = "H:hold",
    [SBATCH_LEAST_TIME] = "time-min=",
    [SBATCH_LICENCES] = "L:licenses=",
    [SBATCH_MEM] = "mem=",
    [SBATCH_MEM_PER_CPU] = "mem-per-cpu=",
    [SBATCH_MEM_PER_GPU] = "mem-per-gpu=",
    [SBATCH_MIN_CPUS] = "mincpus=",
    [SBATCH_NAME] = "J:job-name=",
    [SBATCH_NICE] = "nice?",
    [SBATCH_NODES] = "N:nodes=",
    [SBATCH_NODE_INFO] = "B:extra-node-info=",
    [SBATCH_NODE_LIST] = "w:nodelist=",
    [SBATCH_OUTPUT_FILE] = "o:output=",
    [SBATCH_OVERCOMMIT] = "O:overcommit",
    [SBATCH_OVERSUBSCRIBE] = "s:oversubscribe",
    [SBATCH_PARTITION] = "p:partition=",
    [SBATCH_PREFER] = "prefer=",
    [SBATCH_PRIORITY] = "priority=",
    [SBATCH_QOS] = "q:qos=",
    [SBATCH_RESERVATION] = "reservation=",
    [SBATCH_SOCKETS] = "sockets-per-node=",
    [SBATCH_SPECIAL_CORES] = "S:core-spec= thread-spec=",
    [SBATCH_SWITCHES] = "switches=",
    [SBATCH_TASKS] = "n:ntasks=",
    [SBATCH_TASKS_PER_CORE] = "ntasks-per-core=",
    [SBATCH_TASKS_PER_GPU] = "ntasks-per-gpu= ntasks-per-tres=",
    [SBATCH_TASKS_PER_NODE] = "ntasks-per-node= tasks-per-node=",
    [SBATCH_TASKS_PER_SOCKET] = "ntasks-per-socket=",
    [SBATCH_THREADS] = "threads-per-core=",
    [SBATCH_TIME] = "t:time=",
    [SBATCH_TMP] = "tmp=",
    [SBATCH_TRES_PER_TASK] = "tres-per-task=",
};

/* How the other submit commands differ, in the same form. */
static const char only_sbatch[] =
    "array batch export-file ignore-pbs kill-on-invalid-dep no-requeue requeue wait wrap";
static const char only_srun[] =
    "accel-bind= async bcast? bcast-exclude= compress? cpu-bind= cpu_bind= X:disable-status "
    "epilog= exact external-launcher? het-group= ignore-signals= I:immediate? K:kill-on-bad-exit? "
    "l:label mpi= msg-timeout= multi-prog overlap? E:preserve-env prolog= pty? quit-on-interrupt "
    "r:relative= send-libs? slurmd-debug= task-epilog= task-prolog= T:threads= treewidth= "
    "u:unbuffered W:wait= wait-for-children whole x11?";
static const char only_salloc[] = "bell I:immediate? K:kill-command? no-bell no-shell x11?";

/* Options that an earlier sbatch refuses. */
static const struct {
    int release;
    const char *names;
} additions[] = {
    {2108, "container"}, {2205, "prefer"},          {2302, "container-id tres-per-task"},
    {2311, "tres-bind"}, {2405, "segment stepmgr"}, {2411, "oom-kill-step"},
};

/* What people write who know other schedulers, or guess. No plugin is likely to have these. */
static const char *const guesses[][2] = {
    {"memory ram mem-per-node mem-per-task", "mem"},
    {"walltime timelimit time-limit", "time"},
    {"queue", "partition"},
    {"name", "job-name"},
    {"project", "account"},
    {"workdir", "chdir"},
    {"ncpus ncores cpus-per-node", "cpus-per-task"},
    {"tasks", "ntasks"},
    {"email", "mail-user"},
};

struct known {
    const char *name;
    char letter;
    char takes; /* '=', '?' or NUL */
    enum sbatch_meaning meaning;
    bool is_sruns;
};

struct scanner {
    struct cs_arena *arena, *scratch;
    CS_LIST(struct known) known;
    struct cs_names words;
    size_t next, line;   /* line 0 is a command line, */
    const char *command; /* of this command; NULL: of sbatch, until an option is srun's */
    int release;
    struct sbatch_options *options;
    struct cs_error *error;
};

static void add_known(struct scanner *scanner, const char *names, enum sbatch_meaning meaning,
                      bool is_sruns, const char *left_out)
{
    struct cs_names words = cs_names_split(scanner->scratch, names, " ");
    CS_EACH (word, words) {
        const char *name = (*word)[1] == ':' ? *word + 2 : *word;
        size_t length = strcspn(name, "=?");
        const struct known known = {cs_intern_n(scanner->arena, name, length),
                                    *(name == *word ? "" : *word), name[length], meaning, is_sruns};
        if (!left_out || !cs_is_one_of(known.name, left_out))
            *CS_PUSH(scanner->scratch, scanner->known) = known;
    }
}

static bool is_interactive(const struct scanner *scanner)
{
    return scanner->command && !cs_equal(scanner->command, "sbatch");
}

static void list_known(struct scanner *scanner)
{
    for (int meaning = 0; meaning < SBATCH_MEANING_COUNT; meaning++)
        add_known(scanner, option_names[meaning], (enum sbatch_meaning)meaning, false,
                  is_interactive(scanner) ? only_sbatch : NULL);
    if (cs_equal(scanner->command, "salloc")) {
        add_known(scanner, only_salloc, SBATCH_HARMLESS, false, NULL);
    } else if (!cs_equal(scanner->command, "sbatch")) {
        add_known(scanner, only_srun, SBATCH_HARMLESS, true, scanner->command ? NULL : "wait");
        add_known(scanner, "jobid= Z:no-allocate", SBATCH_CONDITION, true, NULL);
    }
}

static bool is_too_new(const struct scanner *scanner, const char *name)
{
    for (size_t i = 0; scanner->release && i < CS_COUNT_OF(additions); i++)
        if (cs_is_one_of(name, additions[i].names))
            return scanner->release < additions[i].release;
    return false;
}

static int add(struct scanner *scanner, const struct known *known, const char *value)
{
    if (is_too_new(scanner, known->name))
        return cs_fail(scanner->error, "--%s came with a later release of Slurm than this one",
                       known->name);
    if (known->is_sruns)
        scanner->command = "srun";
    if (value && !known->takes)
        return cs_fail(scanner->error, "--%s takes no value", known->name);
    if (!value && known->takes == '=') {
        if (scanner->next == scanner->words.count)
            return cs_fail(scanner->error, "--%s needs a value", known->name);
        value = scanner->words.at[scanner->next++];
    }
    *CS_PUSH(scanner->arena, *scanner->options) =
        (struct sbatch_option){known->meaning, known->name, value, scanner->line, NULL};
    return 0;
}

/* Plugins name their options after real ones, as in --container-image, so a slip is one that
 * leaves the name nearly as it was. */
static const char *option_meant(struct cs_names all, const char *name)
{
    for (size_t i = 0; i < CS_COUNT_OF(guesses); i++)
        if (cs_is_one_of(name, guesses[i][0]))
            return guesses[i][1];
    const char *nearest = cs_starts_with(name, "container-") ? NULL : cs_nearest_name(all, name);
    if (!nearest)
        return NULL;
    size_t length = strlen(name), other = strlen(nearest), head = 0, tail = 0;
    size_t shorter = CS_MIN(length, other);
    while (head < shorter && name[head] == nearest[head])
        head++;
    while (head + tail < shorter && name[length - tail - 1] == nearest[other - tail - 1])
        tail++;
    size_t differing = CS_MAX(length, other) - head - tail;
    return differing <= (length > 4 ? 2 : 1) || length > 9 || strcasecmp(name, nearest) == 0
               ? nearest
               : NULL;
}

/* Whether it takes the next word is not known. In a directive no other word can stand there. */
static int add_plugins(struct scanner *scanner, const char *name, const char *value)
{
    const char *next =
        scanner->next < scanner->words.count ? scanner->words.at[scanner->next] : "-";
    if (!scanner->line && !value && *next != '-')
        return cs_fail(scanner->error,
                       "unknown option --%.60s; if a plugin adds it, join its value to it with =, "
                       "or leave it out",
                       name);
    const struct known known = {cs_intern(scanner->arena, name), '\0', *next == '-' ? '?' : '=',
                                SBATCH_PLUGIN, false};
    return add(scanner, &known, value);
}

static int scan_long(struct scanner *scanner, const char *word)
{
    const char *equals = strchr(word, '='), *value = equals ? equals + 1 : NULL;
    const char *name = cs_copy_n(scanner->scratch, word, strcspn(word, "="));
    const struct known *found = NULL;
    struct cs_names all = {0}, begun = {0};
    CS_EACH (known, scanner->known) {
        if (cs_equal(known->name, name))
            return add(scanner, known, value);
        cs_names_add(scanner->scratch, &all, known->name);
        if (*name && cs_starts_with(known->name, name) && !is_too_new(scanner, known->name)) {
            cs_names_add(scanner->scratch, &begun, known->name);
            found = known;
        }
    }
    if (is_interactive(scanner) && cs_is_one_of(name, only_sbatch))
        return cs_fail(scanner->error, "--%s is for sbatch, and not for %s", name,
                       scanner->command);
    if (begun.count > 1)
        return cs_fail(scanner->error, "--%s is ambiguous: it may be --%s", name,
                       cs_names_join(scanner->scratch, begun, ", --"));
    if (found)
        return add(scanner, found, value);
    const char *nearest = option_meant(all, name);
    if (nearest)
        return cs_fail(scanner->error, "unknown option --%s; did you mean --%s?", name, nearest);
    if (!*name || *name == '-')
        return cs_fail(scanner->error, "unknown option --%.60s", name);
    return add_plugins(scanner, name, value);
}

/* Letters that take no value may share a word: -HQn4. */
static int scan_short(struct scanner *scanner, const char *letters)
{
    for (const char *at = letters; *at; at++) {
        const struct known *found = NULL;
        CS_EACH (known, scanner->known)
            if (known->letter == *at)
                found = known;
        if (!found)
            return cs_fail(scanner->error, "unknown option in -%.60s", letters);
        if (found->takes)
            return add(scanner, found, at[1] ? at + 1 : NULL);
        add(scanner, found, NULL);
    }
    return 0;
}

static int scan_word(struct scanner *scanner, const char *word)
{
    static const struct known separator = {.name = "hetjob", .meaning = SBATCH_NEXT_COMPONENT};
    if (cs_starts_with(word, "--"))
        return scan_long(scanner, word + 2);
    if (word[0] == '-' && word[1])
        return scan_short(scanner, word + 1);
    if (!scanner->line || strcasecmp(word, "hetjob") == 0 || strcasecmp(word, "packjob") == 0)
        return add(scanner, &separator, NULL);
    return cs_fail(scanner->error, "'%.60s' is not an option, nor the value of one", word);
}

/* On a command line, a colon parts the components of a heterogeneous job. */
static bool ends_options(const struct scanner *scanner, const char *word)
{
    return !scanner->line && !cs_equal(word, ":") && (*word != '-' || cs_is_one_of(word, "- --"));
}

static int scan(struct scanner *scanner)
{
    scanner->scratch = cs_arena_new();
    list_known(scanner);
    int result = 0;
    while (result == 0 && scanner->next < scanner->words.count &&
           !ends_options(scanner, scanner->words.at[scanner->next]))
        result = scan_word(scanner, scanner->words.at[scanner->next++]);
    cs_arena_free(scanner->scratch);
    return result < 0 ? cs_blame_line(scanner->error, scanner->line) : 0;
}

int slurm_scan_options(struct cs_arena *arena, int release, struct cs_names words, size_t line,
                       struct sbatch_options *options, struct cs_error *error)
{
    return scan(&(struct scanner){arena, .words = words, .line = line, .command = "sbatch",
                                  .release = release, .options = options, .error = error});
}

int slurm_scan_command_line(struct cs_arena *arena, int release,
                            const struct cs_submitter *submitter, struct sbatch_options *options,
                            struct cs_error *error)
{
    return scan(&(struct scanner){arena, .words = submitter->options, .command = submitter->command,
                                  .release = release, .options = options, .error = error});
}

int slurm_split_line(struct cs_arena *arena, const struct cs_snapshot *snapshot,
                     struct cs_split_line *line, struct cs_error *error)
{
    struct sbatch_options options = {0};
    struct scanner scanner = {arena,
                              .words = line->words,
                              .command = line->command,
                              .release = slurm_config_of(arena, &snapshot->config).release,
                              .options = &options,
                              .error = error};
    if (scan(&scanner) < 0)
        return -1;
    line->command = scanner.command;
    line->length = scanner.next;
    line->script = is_interactive(&scanner) ? CS_NO_SCRIPT : CS_SCRIPT_AS_OPERAND;
    bool in_first = true;
    CS_EACH (option, options) {
        bool is_separator = option->meaning == SBATCH_NEXT_COMPONENT;
        struct cs_typed_option *typed = CS_PUSH(arena, line->options);
        in_first &= !is_separator;
        if (in_first) /* the forms of memory exclude each other */
            typed->key = cs_starts_with(option->name, "mem-per-") ? "mem" : option->name;
        cs_names_add(arena, &typed->words,
                     is_separator
                         ? ":"
                         : cs_format(arena, "--%s%s%s", option->name, option->value ? "=" : "",
                                     option->value ? option->value : ""));
        if (cs_equal(option->name, "wrap"))
            line->script = CS_NO_SCRIPT;
    }
    if (line->length < line->words.count && !is_interactive(&scanner) &&
        line->script == CS_NO_SCRIPT)
        return cs_fail(error, "'%.60s' follows --wrap, whose command must be quoted as one word",
                       line->words.at[line->length]);
    return 0;
}

bool slurm_parse_time_limit(const char *text, int64_t *seconds)
{
    static const struct {
        const char *marks;
        int64_t units[4];
    } forms[] = {
        {"", {CS_MINUTE}},
        {":", {CS_MINUTE, 1}},
        {"::", {CS_HOUR, CS_MINUTE, 1}},
        {"-", {CS_DAY, CS_HOUR}},
        {"-:", {CS_DAY, CS_HOUR, CS_MINUTE}},
        {"-::", {CS_DAY, CS_HOUR, CS_MINUTE, 1}},
    };
    if (!strcasecmp(text, "infinite") || !strcasecmp(text, "unlimited") || cs_equal(text, "-1"))
        text = "0";
    char marks[4] = "";
    int64_t numbers[4] = {0};
    for (size_t count = 0;; count++) {
        if (!cs_scan_integer(&text, 999999999, &numbers[count]) || (*text && count == 3))
            return false;
        if (!(marks[count] = *text++))
            break;
    }
    for (size_t i = 0; i < CS_COUNT_OF(forms); i++)
        if (cs_equal(marks, forms[i].marks)) {
            int64_t total = CS_MINUTE - 1;
            for (size_t part = 0; part < CS_COUNT_OF(numbers); part++)
                total += numbers[part] * forms[i].units[part];
            *seconds = total < CS_MINUTE ? CS_UNLIMITED : total - total % CS_MINUTE;
            return total <= CS_MAX_TIME;
        }
    return false;
}

bool slurm_parse_memory(const char *text, int64_t *bytes)
{
    const char *unit = text + cs_digits_at(text);
    if ((*unit && (!strchr("kKmMgGtT", *unit) || (unit[1] && strcasecmp(unit + 1, "B") != 0))) ||
        !cs_parse_size(text, CS_MIB, bytes))
        return false;
    *bytes = cs_divide_up(*bytes, CS_MIB) * CS_MIB;
    return true;
}
